package interp

// LLVM turns a read under a condition into a read by all lanes and a select. The lanes that
// throw the value away have not read it in the source, and so take no part in a race.

import (
	"slices"

	"wavestep/ir"
)

// guard is the condition of the select that is the only use of a load.
type guard struct {
	condition column
	// discards is the value of the condition that chooses the other operand.
	discards uint64
}

// guardOf returns nil unless a load reaches only a select, through arithmetic, whose condition is known before it.
func (d *decoder) guardOf(load *ir.Inst) *guard {
	const reach = 32
	if !load.IsSimple() || d.options.Visible {
		return nil
	}
	carrier, later := load, []ir.Value{load}
	for inst := load.Next(); inst != nil && len(later) < reach && len(carrier.Uses()) == 1; inst = inst.Next() {
		switch use := carrier.Uses()[0]; {
		case use.User != inst:
		case inst.Op == ir.Select && use.Index > 0:
			if condition := inst.Operand(0); condition.Type() == ir.I1 && !slices.Contains(later, condition) {
				return &guard{d.value(condition)[0], uint64(use.Index - 1)}
			}
			return nil
		case inst.Op.IsCall() || inst.Address() != nil:
			return nil
		default:
			carrier = inst
		}
		later = append(later, inst)
	}
	return nil
}

// drops reports whether a lane throws its value away. The guard may be nil.
func (g *guard) drops(w *wave, lane int) bool {
	if g == nil {
		return false
	}
	c := w.at(g.condition)[lane]
	return c.kind < undef && c.bits&1 == g.discards
}
