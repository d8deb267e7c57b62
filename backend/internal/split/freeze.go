package split

import (
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// promises are the flags of integer operations that give poison if they do not hold.
const promises = ir.NUW | ir.NSW | ir.Exact | ir.Disjoint | ir.NonNeg

// withdrawPromises prepares for dropping every freeze. A promise behind a freeze may be
// broken without harm, so the freeze's users must not come to rely on it.
func withdrawPromises(f *ir.Function) {
	var work []*ir.Inst
	for inst := range f.Insts() {
		if inst.Op == ir.Freeze {
			work = append(work, inst)
		}
	}
	seen := make([]bool, f.NumIDs())
	for ; len(work) > 0; work = work[1:] {
		inst := work[0]
		if seen[inst.ID()] || inst.Meta.Get("noundef") != nil {
			continue
		}
		seen[inst.ID()] = true
		if inst.Flags&promises != 0 || inst.Meta.Get("range") != nil {
			props := inst.Props
			props.Flags, props.Meta = props.Flags&^promises, props.Meta.With("range", nil)
			rewrite.Step(f, "freeze", inst, func() { inst.SetProps(props) }, "%v loses its flags and range, since a freeze lets it break them", inst)
		}
		if inst.Address() != nil { // A poison address is undefined behaviour.
			continue
		}
		for _, operand := range inst.Operands() {
			if source, ok := operand.(*ir.Inst); ok {
				work = append(work, source)
			}
		}
	}
}
