// Package emit writes the control-flow program of a packed function, and prints it with its clauses.
package emit

import (
	"slices"
	"strings"

	"wavestep/analysis"
	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/backend/r600/internal/machine"
	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/trace"
)

// safePushes is how deep ALU_PUSH_BEFORE may be used. Most Evergreen CPUs get it
// wrong when it starts a new stack entry, so deeper ifs have a PUSH of their own.
const safePushes = 3

type emitter struct {
	isa.Kernel
	origin isa.Origin
	// pending holds, for each open if, the JUMP or ELSE that still lacks its target.
	pending []int
	loops   []openLoop
	bundle  isa.Bundle
}

type openLoop struct {
	start  int
	breaks []int
}

// Function returns the finished code of a function.
func Function(f *machine.Function) (*code.Function, error) {
	g := f.IR.Global()
	e := &emitter{Kernel: isa.Kernel{Name: machine.Symbol(g), Params: f.Params}}
	for inst := range f.Insts() {
		e.origin = isa.Origin(inst.ID())
		e.instruction(inst)
	}
	if e.Stack > isa.MaxStack {
		return nil, code.Refuse(nil, "control flow on R600 that needs %d stack entries; the limit is %d", e.Stack, isa.MaxStack)
	}
	e.Registers = max(1, (int(f.UsedChannels().End())+isa.Channels-1)/isa.Channels)

	lines, slots := e.Listing()
	finished := &code.Function{Global: g, CPU: f.CPU, Before: e.Header(), After: e.Footer(),
		Stats: code.Stats{Registers: analysis.Registers{VGPRs: e.Registers}, CodeBytes: slots * isa.SlotBytes}}
	occupancy := analysis.NewResidency(f.CPU, finished.Global, 0).Occupancy(analysis.Registers{VGPRs: e.Registers})
	finished.Stats.Occupancy, finished.Stats.LimitedBy = occupancy.Waves, occupancy.Limit
	var listed []code.Line
	for _, l := range lines {
		line := code.Line{Kind: code.Verbatim, Text: l.Text, Offset: l.Address * isa.SlotBytes, Inst: trace.ID(l.Origin)}
		if l.Kind == isa.InstructionLine {
			line.Kind = code.Instruction
			finished.Stats.Instructions++
		}
		if inst := f.Inst(line.Inst); inst != nil && inst.Source() != nil {
			line.Source = inst.Source().ID()
		}
		listed = append(listed, line)
	}
	finished.Lines = code.NewListing(listed...)
	return finished, nil
}

// add appends an instruction to the control-flow program, and returns its place.
func (e *emitter) add(c isa.Control) int {
	c.Origin = e.origin
	e.Program = append(e.Program, c)
	return len(e.Program) - 1
}

func (e *emitter) last() *isa.Control { return &e.Program[len(e.Program)-1] }

func (e *emitter) instruction(inst *mir.Inst) {
	switch inst.Op {
	case mir.Entry:
	case machine.Fetch:
		access := inst.Extra.(machine.Access)
		if access.Opens {
			e.add(isa.Control{Op: isa.RunFetches})
		}
		e.last().Fetches = append(e.last().Fetches, isa.Fetch{Bytes: access.Bytes, Result: isa.Reg(inst.Defs()[0].Reg),
			Address: isa.Reg(inst.Args()[0].Reg), Offset: access.Offset, Buffer: access.Buffer, Origin: e.origin})
	case machine.Store, machine.MaskedStore:
		e.add(isa.Control{Op: isa.Store, Index: isa.Reg(inst.Args()[0].Reg), Data: isa.Reg(inst.Args()[1].Reg), Words: len(inst.Args()) - 1})
		if inst.Op == machine.MaskedStore {
			e.last().Op = isa.MaskedStore
		}
	case machine.Else:
		jump := &e.pending[len(e.pending)-1]
		at := e.add(isa.Control{Op: isa.Else, Pops: 1})
		e.Program[*jump].Target, e.Program[*jump].Pops, *jump = at, 0, at
	case machine.EndIf:
		e.closeIf()
	case machine.Loop:
		e.loops = append(e.loops, openLoop{start: e.add(isa.Control{Op: isa.LoopStart})})
		e.measureStack()
	case machine.Break:
		loop := &e.loops[len(e.loops)-1]
		loop.breaks = append(loop.breaks, e.add(isa.Control{Op: isa.LoopBreak}))
	case machine.EndLoop:
		e.closeLoop()
	case machine.Return:
		if len(e.Program) > 0 && e.last().Op == isa.Store {
			e.last().EndsProgram = true
		}
		if e.add(isa.Control{Op: isa.End})%2 == 0 {
			e.add(isa.Control{Op: isa.Pad})
		}
	default:
		e.alu(inst.Extra.(machine.Packed))
	}
}

func (e *emitter) alu(packed machine.Packed) {
	if packed.OpensClause {
		e.add(isa.Control{Op: isa.RunALU})
	}
	clause := e.last()
	for _, s := range packed.Sources {
		if s.Kind == isa.Cached {
			const constants = isa.LockedWords / isa.Channels
			bank := int(s.Reg / isa.LockedWords)
			clause.Locks[bank] = isa.Lock{From: bank * constants, To: (bank + 1) * constants}
		}
	}
	packed.Origin = e.origin
	e.bundle = append(e.bundle, packed.ALU)
	if packed.EndsBundle {
		clause.Bundles, e.bundle = append(clause.Bundles, e.bundle), nil
	}
	if packed.Result.Kind == isa.ExecMask {
		e.openIf()
	}
}

// openIf follows the clause that ends in the test.
func (e *emitter) openIf() {
	if at := len(e.Program) - 1; len(e.pending) < safePushes {
		e.last().Op = isa.PushBeforeALU
	} else {
		e.Program = slices.Insert(e.Program, at, isa.Control{Op: isa.Push, Target: at + 1, Origin: e.origin})
	}
	e.pending = append(e.pending, e.add(isa.Control{Op: isa.Jump, Pops: 1}))
	e.measureStack()
}

func (e *emitter) closeIf() {
	if e.last().Op == isa.RunALU {
		e.last().Op = isa.PopAfterALU
	} else {
		e.add(isa.Control{Op: isa.Pop, Pops: 1, Target: len(e.Program) + 1})
	}
	n := len(e.pending) - 1
	e.Program[e.pending[n]].Target, e.pending = len(e.Program), e.pending[:n]
}

func (e *emitter) closeLoop() {
	n := len(e.loops) - 1
	loop := e.loops[n]
	end := e.add(isa.Control{Op: isa.LoopEnd, Target: loop.start + 1})
	e.Program[loop.start].Target, e.loops = end+1, e.loops[:n]
	for _, at := range loop.breaks {
		e.Program[at].Target = end
	}
}

// measureStack allows for one push more, which the hardware takes for itself.
func (e *emitter) measureStack() {
	e.Stack = max(e.Stack, isa.StackEntries(len(e.loops), len(e.pending)+1))
}

// Data prints the constant variables of a module.
func Data(m *ir.Module) (string, error) {
	var text strings.Builder
	evaluator := interp.New(m, nil, interp.Options{})
	for _, g := range m.Globals {
		if machine.Unplaceable(g) != "" {
			continue
		}
		initial, err := evaluator.Initial(g)
		if err != nil {
			return "", err
		}
		text.WriteString((&isa.Data{Name: machine.Symbol(g), Bytes: initial.Data}).String())
	}
	return text.String(), nil
}
