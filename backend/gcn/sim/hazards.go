package sim

import (
	"fmt"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
)

// Waves mostly reach an instruction with the same hazards pending. So a set of hazards never
// changes once it is made, and each instruction remembers the last that it passed and what it left.

type transition struct{ from, to *isa.Hazards }

var noHazards = new(isa.Hazards)

// passHazards moves past an instruction, and returns an error if it comes too early.
func (w *Wave) passHazards(in *inst) error {
	last := in.passed.Load()
	if last != nil && last.from == w.hazards {
		w.hazards = last.to
		return nil
	}
	if hazard := w.hazards.Check(&in.Inst.Inst); hazard.Missing > 0 {
		return errorf(launch.ErrHazard, "missing wait states: it %s, and needs %s before it", hazard.Reason, remedy(in.Set, hazard))
	}
	after := *w.hazards
	after.Issue(&in.Inst.Inst)
	next := &transition{from: w.hazards}
	switch {
	case after.Equal(noHazards):
		next.to = noHazards
	case last != nil && after.Equal(last.to):
		next.to = last.to // which the next instruction knows
	default:
		next.to = new(after)
	}
	in.passed.Store(next)
	w.hazards = next.to
	return nil
}

// remedy names the instructions that would clear a hazard.
func remedy(set *isa.Set, hazard isa.Hazard) string {
	const longestNop = 16
	switch {
	case hazard.Cure == isa.CureVALU:
		return "v_nop"
	case hazard.Cure == isa.CureMove:
		return "a VALU instruction other than v_nop"
	case hazard.Cure == isa.CureDrain:
		drain := set.Drain(isa.VALUWritesVGPR)
		return drain.String()
	case hazard.Missing > longestNop:
		return fmt.Sprintf("s_nop %d and s_nop %d", longestNop-1, hazard.Missing-longestNop-1)
	}
	return fmt.Sprintf("s_nop %d", hazard.Missing-1)
}
