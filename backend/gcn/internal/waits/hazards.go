package waits

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/trace"
)

// hazards applies the instruction set's rules on wait states.
type hazards struct {
	f *machine.Function
	isa.Hazards
}

// Hazards reach across calls and returns, and the other side may be llc's code, which
// leaves them pending. So the side that is jumped to assumes the worst, except of the
// registers that address the stack: nearly every function uses those at once, and
// they are seldom written, so the side that jumps sees to them.
var stackPointers = isa.R(machine.StackPointer, 2)

func afterJump(set *isa.Set) isa.Hazards {
	pending := set.AnyHazards(func(r isa.Reg) bool {
		return r < machine.ScratchRegs+4 || r == machine.StackPointer || r == machine.FramePointer
	})
	pending.Cautious = true
	return pending
}

func entryHazards(f *machine.Function) *hazards {
	if f.IsKernel() {
		return &hazards{f, isa.Hazards{Cautious: true}}
	}
	return &hazards{f, afterJump(f.Set)}
}

func (h *hazards) clone() *hazards { return new(*h) }

func (h *hazards) merge(other *hazards) bool { return h.Merge(&other.Hazards) }

func (h *hazards) step(inst *mir.Inst, insert bool) {
	if inst.Op != machine.InlineAsm {
		in := machine.Hardware(machine.SetOf(inst), &inst.Content)
		h.pad(inst, h.check(&in), insert)
		h.issue(&in)
		return
	}
	// Hazards within the text are its author's concern; those that reach into it are ours.
	code, outside := hardwareOf(inst), h.Hazards
	var worst isa.Hazard
	for i := range code {
		if hazard := outside.Check(&code[i]); hazard.Missing > worst.Missing {
			worst = hazard
		}
		outside.Wait(1)
	}
	h.pad(inst, worst, insert)
	for i := range code {
		h.issue(&code[i])
	}
}

func (h *hazards) check(in *isa.Inst) isa.Hazard {
	if in.Op != isa.SSwappcB64 && in.Op != isa.SSetpcB64 {
		return h.Check(in)
	}
	reload := h.f.Set.New(isa.GlobalLoadDword, isa.Operand{}, isa.Operand{}, stackPointers)
	missing := max(h.Check(&reload).Missing-1, 0) // the jump is one
	return isa.Hazard{Missing: missing, Reason: "leads to code that may use the stack pointer that a VALU instruction wrote"}
}

func (h *hazards) issue(in *isa.Inst) {
	h.Issue(in)
	if in.Info().Is(isa.Call) {
		h.Hazards = afterJump(h.f.Set)
	}
}

func (h *hazards) pad(inst *mir.Inst, hazard isa.Hazard, insert bool) {
	if h.Wait(hazard.Missing); insert && hazard.Missing > 0 {
		insertNop(h.f, inst, hazard)
	}
}

func insertNop(f *machine.Function, before *mir.Inst, hazard isa.Hazard) {
	f.Recorder().Say(trace.Wait, before.Ref(), "pads with s_nop %d: %s %s", hazard.Missing-1, before.OpName(), hazard.Reason)
	f.Recorder().Fold(func() {
		mir.Insert(mir.Before(before), before.Source(), machine.Effect(isa.SNop, mir.Imm(int64(hazard.Missing-1), 1)))
	})
}
