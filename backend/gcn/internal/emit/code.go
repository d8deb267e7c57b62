// Package emit turns finished machine IR into lines of assembly with their bytes, and
// writes the directives, descriptors, metadata and variables that make a file of them.
package emit

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"wavestep/analysis"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/trace"
)

// assembler lays out one function.
type assembler struct {
	// current is room for the instruction at hand, which would otherwise escape each time.
	current isa.Inst

	f *machine.Function
	// tag tells the function's labels from all others in the file.
	tag      string
	lines    []code.Line
	bytes    []byte
	offset   int
	pc       int   // the offset that the last s_getpc_b64 gave
	starts   []int // by block ID
	branches []branch
	// long holds the branches that have proved too far for 16 bits.
	long map[*mir.Inst]bool
	// padded holds those that an s_nop follows, for [machine.BranchBy63].
	padded map[*mir.Inst]bool
}

// branch is an instruction whose bytes wait for the offset of its target.
type branch struct {
	inst   *mir.Inst
	line   int
	form   isa.Inst
	target *mir.Block
	// from is the offset that the distance counts from.
	from int
}

// Function returns the code of a function whose instructions are all real.
// widestCallee gives the registers to allow for a callee whose code is not known.
func Function(f *machine.Function, sections *Sections, widestCallee func() analysis.Registers) (*code.Function, error) {
	a := &assembler{f: f, tag: tagOf(f.IR.Global()), starts: make([]int, f.NumBlocks()),
		long: map[*mir.Inst]bool{}, padded: map[*mir.Inst]bool{}}
	// Lengthening a branch can put others out of reach, but never back within it.
	for done := false; !done; done = a.resolve() {
		if err := a.layOut(); err != nil {
			return nil, err
		}
	}
	out := &code.Function{Global: f.IR.Global(), CPU: f.CPU, Lines: code.NewListing(a.lines...)}
	var borrowed mir.RegSet
	if len(a.long) > 0 {
		borrowed.Add(f.Resources.Spare, 2)
	}
	measure(f, out, borrowed, widestCallee)
	out.Stats.CodeBytes = a.offset
	if out.Stats.ScratchBytes > f.Set.MaxScratchBytes() {
		return nil, code.Refuse(nil, "a stack of %d bytes, with the frames of its callees; a work-item can have %d",
			out.Stats.ScratchBytes, f.Set.MaxScratchBytes())
	}
	if most, _ := f.CPU.Budget(f.CPU.LeastWaves(f.IR.Global())); f.StartsWave() && out.Numbered.AGPRs > 0 && out.Stats.VGPRs > most {
		return nil, code.Refuse(nil, "a kernel that needs %d VGPRs and %d AGPRs with its callees; its largest work-group leaves room for %d in all",
			out.Numbered.VGPRs, out.Numbered.AGPRs, most)
	}
	describe(f, out, a.tag, sections)
	return out, nil
}

// tagOf returns a function's place among the globals, which are in the order of the file.
func tagOf(g *ir.Global) string {
	if g.SplitFrom != nil {
		return tagOf(g.SplitFrom) + "b"
	}
	globals := g.Module.Globals
	i, _ := slices.BinarySearchFunc(globals, g.Pos, func(other *ir.Global, pos ir.Pos) int {
		return cmp.Or(cmp.Compare(other.Pos.Line, pos.Line), cmp.Compare(other.Pos.Column, pos.Column))
	})
	if i == len(globals) || globals[i].Name != g.Name {
		i = slices.Index(globals, g.Module.Lookup(g.Name))
	}
	return strconv.Itoa(i)
}

func (a *assembler) label(b *mir.Block) string {
	return ".LBB" + a.tag + "_" + strconv.Itoa(int(b.ID()))
}

func (a *assembler) layOut() error {
	targeted, count := make([]bool, a.f.NumBlocks()), 0
	for inst := range a.f.Insts() {
		count++
		for k := range inst.Args() {
			if b, ok := inst.Unit().Target(inst.Args()[k]).(*mir.Block); ok {
				targeted[b.ID()] = true
			}
		}
	}
	a.lines, a.bytes = make([]code.Line, 0, count+len(a.f.Blocks())), make([]byte, 0, 8*count)
	a.offset, a.branches = 0, nil
	a.addPreloader()
	for _, b := range a.f.Blocks() {
		a.starts[b.ID()] = a.offset
		if targeted[b.ID()] {
			a.addLine(nil, code.Label, a.label(b)+":")
		}
		for inst := range b.Insts() {
			if err := a.add(inst); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *assembler) addLine(inst *mir.Inst, kind code.LineKind, text string) *code.Line {
	line := code.Line{Kind: kind, Text: text, Offset: a.offset}
	if inst != nil {
		line.Inst = inst.ID()
		if inst.Source() != nil {
			line.Source, line.Place = inst.Source().ID(), inst.Source().Meta.Get(ir.DebugLocation)
		}
	}
	a.lines = append(a.lines, line)
	return &a.lines[len(a.lines)-1]
}

func (a *assembler) addInst(inst *mir.Inst, in *isa.Inst, text string) {
	start := len(a.bytes)
	a.bytes = in.Encode(a.bytes)
	a.addLine(inst, code.Instruction, text).Bytes = slices.Clip(a.bytes[start:])
	a.offset += len(a.bytes) - start
}

func (a *assembler) add(inst *mir.Inst) error {
	if inst.Op == machine.InlineAsm {
		return a.addAsm(inst)
	}
	if inst.Extra == (machine.Epilog{}) {
		a.addLine(inst, code.Verbatim, "; the epilog follows")
		return nil
	}
	if inst.Op.IsPseudo() {
		return fmt.Errorf("internal error: %v is no real instruction", inst)
	}
	in := &a.current
	*in = machine.Hardware(inst)
	if in.Src[0].Kind == isa.Label {
		if target, ok := inst.Unit().Target(inst.Args()[0]).(*mir.Block); ok {
			a.addBranch(inst, in.Op, target)
			return nil
		}
	}
	switch symbol := &in.Src[1]; {
	case in.Op == isa.SGetpcB64:
		a.pc = a.offset + 4
	case symbol.Kind == isa.Symbol && symbol.Reloc >= isa.Rel32Lo:
		symbol.Value += int64(a.offset + 4 - a.pc)
	}
	if in.Y == nil {
		machine.Shorten(in)
	}
	if err := in.Validate(); err != nil {
		return fmt.Errorf("internal error: the hardware cannot run %v: %w", inst, err)
	}
	a.addInst(inst, in, in.String())
	return nil
}

func (a *assembler) addAsm(inst *mir.Inst) error {
	lines, err := machine.ExpandAsm(inst, a.label, fmt.Sprintf("%s_%d", a.tag, inst.ID()))
	a.addLine(inst, code.Verbatim, ";;#ASMSTART")
	for _, line := range lines {
		// Only an assembler knows how far it is to a label of the text's own.
		if line.Inst.Op != isa.Invalid && line.Inst.Src[0].Kind != isa.Label && line.Bytes == line.Inst.Size() {
			a.addInst(inst, &line.Inst, line.Text)
		} else {
			a.addLine(inst, code.Verbatim, line.Text)
			a.offset += line.Bytes
		}
	}
	a.addLine(inst, code.Verbatim, ";;#ASMEND")
	return err
}

// opposites pairs each conditional branch with the one that is taken when it is not.
var opposites = map[isa.Op]isa.Op{
	isa.SCbranchScc0: isa.SCbranchScc1, isa.SCbranchScc1: isa.SCbranchScc0,
	isa.SCbranchVccz: isa.SCbranchVccnz, isa.SCbranchVccnz: isa.SCbranchVccz,
	isa.SCbranchExecz: isa.SCbranchExecnz, isa.SCbranchExecnz: isa.SCbranchExecz,
}

// addBranch adds a branch. A long one adds its distance to the program counter in the
// spare SGPRs, which the frame has saved if they need that.
func (a *assembler) addBranch(inst *mir.Inst, op isa.Op, target *mir.Block) {
	add := func(in isa.Inst) { a.addInst(inst, &in, in.String()) }
	addPending := func(in isa.Inst, from int) {
		a.branches = append(a.branches, branch{inst, len(a.lines), in, target, from})
		add(in)
	}
	if !a.long[inst] {
		addPending(a.f.Set.New(op, isa.To(a.label(target))), a.offset+4)
		if a.padded[inst] {
			add(a.f.Set.New(isa.SNop, isa.Imm(0)))
		}
		return
	}
	base, past := fmt.Sprintf(".Lpost_getpc%s_%d", a.tag, inst.ID()), fmt.Sprintf(".Lnot_taken%s_%d", a.tag, inst.ID())
	pair, set := isa.Reg(a.f.Resources.Spare), a.f.Set
	low, high := isa.R(pair, 1), isa.R(pair+1, 1)
	half := func(reloc isa.Reloc) isa.Operand {
		return isa.Operand{Kind: isa.Symbol, Name: a.label(target), Base: base, Reloc: reloc}
	}
	var settle []isa.Inst // comes between a write of the pair and a read
	if a.f.Suffers(machine.StaleSGPR) || a.f.Suffers(machine.StaleMask) {
		settle = append(settle, set.Drain(isa.SALUWritesSGPR))
	}
	var extend, start []isa.Inst
	if a.f.Suffers(machine.UnsignedPC) {
		extend = append([]isa.Inst{set.New(isa.SSextI32I16, high, high)}, settle...)
	}
	if a.f.Suffers(machine.MemoryReadsLate) {
		start = append(start, set.Drain(isa.VMEMReadsSource))
	}
	jump := slices.Concat(start, []isa.Inst{set.New(isa.SGetpcB64, isa.R(pair, 2))}, settle, extend,
		[]isa.Inst{set.New(isa.SAddU32, low, low, half(isa.DiffLo)), set.New(isa.SAddcU32, high, high, half(isa.DiffHi))},
		settle, []isa.Inst{set.New(isa.SSetpcB64, isa.R(pair, 2))})
	opposite, conditional := opposites[op]
	if conditional {
		const literals = 2
		add(set.New(opposite, isa.Operand{Kind: isa.Label, Name: past, Value: int64(len(jump) + literals)}))
	}
	from := 0
	for _, in := range jump {
		if in.Src[1].Kind == isa.Symbol {
			addPending(in, from)
		} else {
			add(in)
		}
		if in.Op == isa.SGetpcB64 {
			from = a.addLine(inst, code.Label, base+":").Offset
		}
	}
	if conditional {
		a.addLine(inst, code.Label, past+":")
	}
}

// resolve fills in the distances of branches, and reports whether all of them fit.
func (a *assembler) resolve() (fit bool) {
	fit = true
	for _, b := range a.branches {
		distance, bytes := a.starts[b.target.ID()]-b.from, a.lines[b.line].Bytes
		switch {
		case b.form.Src[1].Reloc == isa.DiffLo:
			binary.LittleEndian.PutUint32(bytes[4:], uint32(distance))
		case b.form.Src[1].Reloc == isa.DiffHi:
			binary.LittleEndian.PutUint32(bytes[4:], uint32(int64(distance)>>32))
		case distance == 4*63 && a.f.Suffers(machine.BranchBy63) && !a.padded[b.inst]:
			a.f.Recorder().Say(trace.Rewrite, b.inst.Ref(), "%v is 63 dwords away, which %v gets wrong: s_nop follows the branch", b.target, a.f.CPU)
			a.padded[b.inst], fit = true, false
		case max(distance, -distance) <= machine.BranchReach:
			b.form.Src[0].Value = int64(distance / 4)
			b.form.Encode(bytes[:0])
		default:
			a.f.Recorder().Say(trace.Rewrite, b.inst.Ref(), "%v is %d bytes away, too far for %s: the branch goes through %s",
				b.target, distance, b.inst.OpName(), isa.Reg(a.f.Resources.Spare).Range(2))
			a.long[b.inst], fit = true, false
		}
	}
	return fit
}
