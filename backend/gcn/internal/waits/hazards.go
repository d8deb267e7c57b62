package waits

import (
	"wavestep/backend/gcn/internal/isa"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
	"wavestep/ir/trace"
)

// hazards applies the instruction set's rules on wait states.
type hazards struct {
	f *machine.Function
	isa.Hazards
}

func entryHazards(f *machine.Function) *hazards {
	h := &hazards{f: f}
	if !f.IsKernel() {
		// The caller may have reloaded any scalar argument just before its call.
		const first = machine.ScratchRegs + 4
		h.Issue(&isa.Inst{Op: isa.VReadlaneB32, Dst: [2]isa.Operand{isa.R(first, int(machine.ScalarArgRegs.End-first))}})
		h.Wait(1)
	}
	return h
}

func (h *hazards) clone() *hazards { return new(*h) }

func (h *hazards) merge(other *hazards) bool {
	before := h.Hazards
	h.Merge(&other.Hazards)
	return h.Hazards != before
}

func (h *hazards) step(inst *mir.Inst, insert bool) {
	if inst.Op != machine.InlineAsm {
		in := machine.Hardware(&inst.Content)
		h.pad(inst, h.Check(&in), insert)
		h.Issue(&in)
		return
	}
	// Hazards within the text are its author's concern; those that reach into it are ours.
	lines, outside := machine.MeasureAsm(inst), h.Hazards
	var worst isa.Hazard
	for _, line := range lines {
		if line.Inst.Op != isa.Invalid {
			if hazard := outside.Check(&line.Inst); hazard.Missing > worst.Missing {
				worst = hazard
			}
			outside.Wait(1)
		}
	}
	h.pad(inst, worst, insert)
	for _, line := range lines {
		if line.Inst.Op != isa.Invalid {
			h.Issue(&line.Inst)
		}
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

// breakClauses parts neighbouring memory instructions of one kind where they could not
// all be run again. With XNACK on, the hardware does that after a page fault.
func breakClauses(f *machine.Function) {
	var scalar bool
	var reads, writes mir.RegSet
	for inst := range f.Insts() {
		info := machine.Opcode(inst).Info()
		inMemory := info.Format == isa.SMEM || info.Format.IsVMEM()
		if !inMemory || scalar != (info.Format == isa.SMEM) {
			scalar, reads, writes = info.Format == isa.SMEM, mir.RegSet{}, mir.RegSet{}
		}
		if !inMemory {
			continue
		}
		var ownReads, ownWrites mir.RegSet
		machine.AddRegs(&ownReads, inst.Args)
		machine.AddRegs(&ownWrites, inst.Defs)
		loaded := writes != mir.RegSet{}
		reads, writes = reads.Union(ownReads), writes.Union(ownWrites)
		if loaded && (info.Access.Kind != isa.Load || reads.Intersect(writes) != mir.RegSet{}) {
			insertNop(f, inst, isa.Hazard{Missing: 1, Reason: "must start a new clause, or a replay after a page fault would find its inputs changed"})
			reads, writes = ownReads, ownWrites
		}
	}
}
