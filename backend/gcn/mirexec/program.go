// Package mirexec executes LLVM's machine IR for AMDGPU, as it is after any of llc's passes.
//
// It is a guest of the simulator. A real instruction is mapped to its opcode in package isa and
// executed there: in place if its registers are physical, and otherwise on copies of its operands.
// This package adds what only machine IR has: virtual registers, phis, frame indexes, pseudo
// instructions and GlobalISel's generic opcodes. Each instruction becomes a few steps when the file is loaded.
// One that is not known becomes a step that refuses it by name. docs/machine-ir.md gives the meanings.
package mirexec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/mirexec/mirtext"
	"wavestep/backend/gcn/object"
	"wavestep/backend/gcn/sim"
	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/lazy"
	"wavestep/ir/target"
)

// Source is machine IR with what it needs to run.
type Source struct {
	File *mirtext.File
	// Module is the file's IR, which has the signatures and the CPU.
	Module  *ir.Module
	Options *target.Options
	// Assembly defines the module's variables, and may add functions and kernels that call or are called.
	Assembly string
	Demands  sim.Demands
}

// Program is machine IR that is ready to run. Several launches may run at once.
type Program struct {
	Source
	linked *object.Program
	// own starts the file's kernels, whose OS may not be that of the assembly's.
	own, others *sim.Program
	kernels     map[string]bool
	// steps has an entry for each place in the linked code, which is nil for those of the assembly.
	steps   []*step
	symbols map[string]symbol
}

// step is an instruction, or a part of one.
type step struct {
	run      func(*wave) error
	function *function
	inst     *mirtext.Inst // nil for what precedes a function's code
	// completes is set for the last step of an instruction.
	completes bool
}

// symbol is a name that the code uses, with the address of its entry in the global offset table.
type symbol struct{ address, entry uint64 }

const (
	tableSymbol = "wavestep.mir.symbols"
	allVGPRs    = 256
)

var targetLine = lazy.MustCompile(`(?m)^\s*\.amdgcn_target.*`)

// Load links machine IR. An error that only shows a gap here wraps errors.ErrUnsupported.
func Load(source Source) (*Program, error) {
	p := &Program{Source: source, kernels: map[string]bool{}, symbols: map[string]symbol{}}
	var functions []*function
	for _, text := range source.File.Functions {
		f, err := p.newFunction(text)
		if err != nil {
			return nil, err
		}
		functions = append(functions, f)
	}
	if len(functions) == 0 {
		return nil, fmt.Errorf("%s has no machine function", source.File.Name)
	}
	if err := p.link(functions); err != nil {
		return nil, err
	}
	for _, k := range p.linked.Kernels {
		allowAll(k.Settings, p.linked.Target.CPU)
	}
	p.steps = make([]*step, len(p.linked.Code))
	for _, f := range functions {
		p.add(f)
	}
	var places []int
	for index, s := range p.steps {
		if s != nil {
			places = append(places, index)
		}
	}
	own := *p.linked
	own.ABI = target.ABIOf(source.Module)
	p.own, p.others = sim.Host(&own, places), sim.Host(p.linked, places)
	return p, nil
}

// link assembles the data with a stub for each function, and a table of the symbols that the code uses.
func (p *Program) link(functions []*function) (err error) {
	var text strings.Builder
	text.WriteString(targetLine.ReplaceAllString(p.Assembly, "") + "\n\t.text\n")
	var names []string
	for _, f := range functions {
		fmt.Fprintf(&text, "%q:\n\ts_endpgm\n", f.Name)
		names = append(append(names, f.Name), f.symbols()...)
	}
	for _, g := range p.Module.Globals {
		if g.Kind == ir.VariableGlobal && g.Init != nil && !g.Constant && g.Space == ir.GlobalSpace && g.Name.Text != "" {
			names = append(names, g.Name.Text) // so that a write to it can be traced
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	fmt.Fprintf(&text, "\t.section .rodata.symbols\n\t.balign 8\n%s:\n", tableSymbol)
	for _, name := range names {
		fmt.Fprintf(&text, "\t.quad %q\n", name)
	}
	if p.linked, err = object.AssembleFor(functions[0].set.CPU, "the data of "+p.File.Name, text.String()); err != nil {
		return unsupported("linking it (%v)", err)
	}
	p.linked.File = p.File.Name
	features := functions[0].global.Attrs.Value("target-features")
	if strings.Contains(features, "-xnack") {
		p.linked.Target.XNACK = object.Off
	}
	if strings.Contains(features, "-sramecc") {
		p.linked.Target.SRAMECC = object.Off
	}
	table := p.linked.Symbols[slices.IndexFunc(p.linked.Symbols, func(s object.Symbol) bool { return s.Name == tableSymbol })].Address
	section := p.linked.Data[slices.IndexFunc(p.linked.Data, func(s *object.Section) bool { return table-s.Address < s.Size })]
	entries := section.Contents()[table-section.Address:]
	for i, name := range names {
		p.symbols[name] = symbol{address: le.Uint64(entries[8*i:]), entry: table + 8*uint64(i)}
	}
	return nil
}

// add appends a function's steps to the code, and makes its stub lead to them.
func (p *Program) add(f *function) {
	first, address := len(p.steps), p.symbols[f.Name].address
	stub, _ := p.linked.Find(address)
	p.steps[stub] = &step{function: f, run: func(w *wave) error {
		w.Goto(first)
		return nil
	}}
	f.lower()
	if f.global.IsKernel() {
		p.kernels[f.Name] = true
		p.linked.Kernels = append(p.linked.Kernels, f.kernel(address))
	}
}

// allowAll gives a kernel every register and a stack of any size, since its needs are counted last.
func allowAll(s object.Settings, cpu *target.CPU) {
	s[object.NextFreeVGPR], s[object.NextFreeSGPR] = allVGPRs, uint32(isa.For(cpu).SGPRs)
	s[object.ReserveVCC], s[object.ReserveFlatScratch], s[object.DynamicStack] = 1, 1, 1
	if cpu.SharesVectorFile() {
		s[object.NextFreeVGPR], s[object.AccumOffset] = 2*allVGPRs, allVGPRs
	}
}

// Run executes one launch on fresh memory. An error in the running code is a *launch.Fault.
func (p *Program) Run(l launch.Launch, limits launch.Limits) (*launch.Result, error) {
	return (&run{Program: p}).launch(l, limits, nil)
}

// run is one launch.
type run struct {
	*Program
	waves []*wave
	// after, if set, is told of each step that has been taken.
	after func(*wave, *step)
	// stored, if set, is told of each write to memory that the simulator does not make.
	stored func(w *wave, lane int, address uint64, size int)

	// The waves take turns, so they share the room for one instruction's work.
	operands [4]values
	staging  [allVGPRs]sim.Lanes
}

func (r *run) launch(l launch.Launch, limits launch.Limits, observer launch.Observer) (*launch.Result, error) {
	host := r.others
	if r.kernels[l.Kernel] {
		host = r.own
	}
	limits.Timed = false // what is not yet code has no cycles
	// The simulator follows values only through real instructions.
	limits.Sanitized = limits.Sanitized && r.Demands >= sim.DemandWaits
	result, err := host.RunGuest(l, limits, r, observer)
	if errors.Is(err, sim.ErrNoFlatScratch) && host == r.own && target.ABIOf(r.Module).OS == target.UnknownOS {
		return nil, unsupported("a flat access to private memory without an OS, where nothing says who sets flat_scratch up,")
	}
	if fault, ok := errors.AsType[*launch.Fault](err); ok {
		if index, found := r.linked.Find(fault.Address + object.Base); found && r.steps[index] != nil {
			fault.Inst = r.steps[index].String()
		}
	}
	return result, err
}

func (s *step) String() string {
	if s.inst == nil {
		return "@" + s.function.Name
	}
	return s.inst.Text
}

// Step implements [sim.Guest].
func (r *run) Step(hardware *sim.Wave, index int) error {
	for len(r.waves) <= hardware.Index() {
		r.waves = append(r.waves, &wave{run: r})
	}
	w, s := r.waves[hardware.Index()], r.steps[index]
	w.Wave = hardware
	err := s.run(w)
	if r.after != nil && err == nil {
		r.after(w, s)
	}
	return err
}

// Digest implements [sim.Guest].
func (r *run) Digest(d *launch.Digest) {
	for _, w := range r.waves {
		d.Add(uint64(w.depth))
		for _, f := range w.frames[:w.depth] {
			d.Add(uint64(f.incoming), uint64(f.locals), f.thenLanes, f.nextExec)
			d.AddDwords(f.scalars)
			for i := range f.vectors {
				d.AddDwords(f.vectors[i][:])
			}
		}
	}
}

// refusal is something that cannot be executed here.
type refusal string

func (r refusal) Error() string { return string(r) + " is not supported" }
func (refusal) Unwrap() error   { return errors.ErrUnsupported }

func unsupported(format string, args ...any) refusal { return refusal(fmt.Sprintf(format, args...)) }
