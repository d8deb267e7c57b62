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
	// current is room for the instruction at hand, which would otherwise escape each time.
	current *isa.Inst
}

// Hazards reach across calls and returns, and the other side may be llc's code, which
// leaves them pending. So the side that is jumped to assumes the worst, except of the
// registers that address the stack: nearly every function uses those at once, and
// they are seldom written, so the side that jumps sees to them. It also lets its vector results arrive.
var stackPointers = isa.R(machine.StackPointer, 2)

func afterJump(f *machine.Function) isa.Hazards {
	settled := f.Scratch().Descriptor()
	settled.Add(mir.Reg(machine.StackPointer), 2)
	pending := f.Set.AnyHazards(func(r isa.Reg) bool { return settled.Has(mir.Reg(r)) })
	pending.Cautious = true
	return pending
}

func entryHazards(f *machine.Function) *hazards {
	if f.StartsWave() {
		return &hazards{f, isa.Hazards{Cautious: true}, new(isa.Inst)}
	}
	return &hazards{f, afterJump(f), new(isa.Inst)}
}

func (h *hazards) clone() *hazards { return new(*h) }

func (h *hazards) become(other *hazards) { *h = *other }

func (h *hazards) merge(other *hazards) bool { return h.Merge(&other.Hazards) }

func (h *hazards) step(inst *mir.Inst, insert bool) {
	if inst.Op != machine.InlineAsm {
		in := h.current
		*in = machine.Hardware(inst)
		for hazard := h.check(in); hazard.Missing > 0; hazard = h.check(in) {
			h.pad(inst, hazard, insert)
		}
		h.issue(in)
		return
	}
	// Hazards within the text are its author's concern; those that reach into it are ours.
	code, outside := appendHardware(nil, inst), h.Hazards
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
	var worst isa.Hazard
	consider := func(next isa.Inst, reason string) {
		hazard := h.Check(&next)
		if hazard.Cure == isa.CureNop {
			hazard.Missing-- // the jump is one
		}
		if hazard.Missing > worst.Missing {
			worst, worst.Reason = hazard, reason
		}
	}
	consider(h.f.Set.New(isa.GlobalLoadDword, isa.Operand{}, isa.Operand{}, stackPointers),
		"leads to code that may use the stack pointer that a VALU instruction wrote")
	const span = 128
	for r := isa.V0; r < isa.NumRegs; r += span {
		consider(h.f.Set.New(isa.VMovB32, isa.Operand{}, isa.R(r, span)), "leads to code that may read a result that is still under way")
	}
	return worst
}

func (h *hazards) issue(in *isa.Inst) {
	h.Issue(in)
	if in.Info().Is(isa.Call) {
		h.Hazards = afterJump(h.f)
	}
}

// longestNop is the most wait states that one s_nop gives.
const longestNop = 16

// pad puts before an instruction what cures a hazard.
func (h *hazards) pad(inst *mir.Inst, hazard isa.Hazard, insert bool) {
	set := h.f.Set
	for left := hazard.Missing; left > 0; {
		var cure isa.Inst
		steps := 1
		switch hazard.Cure {
		case isa.CureNop:
			steps = min(left, longestNop)
			cure = set.New(isa.SNop, isa.Imm(int64(steps-1)))
		case isa.CureVALU:
			cure = set.New(isa.VNop)
		case isa.CureMove:
			cure = set.New(isa.VMovB32, isa.R(isa.V0, 1), isa.R(isa.V0, 1))
		case isa.CureDrain:
			cure, steps = set.Drain(isa.VALUWritesVGPR), left
		}
		h.Issue(&cure)
		if insert {
			insertCure(h.f, inst, cure, hazard.Reason)
		}
		left -= steps
	}
}

func insertCure(f *machine.Function, before *mir.Inst, cure isa.Inst, reason string) {
	if f.Explains() {
		f.Recorder().Say(trace.Wait, before.Ref(), "pads with %s: %s %s", cure.String(), before.OpName(), reason)
	}
	f.Recorder().Fold(func() { mir.Insert(mir.Before(before), before.Source(), machine.FromHardware(&cure)) })
}
