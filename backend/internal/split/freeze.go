package split

import (
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// promises are the flags that give poison if they do not hold.
const promises = ir.NUW | ir.NSW | ir.Exact | ir.Disjoint | ir.NonNeg | ir.SameSign | ir.NoNaNs | ir.NoInfs

// withdrawPromises prepares for dropping every freeze. A promise behind a freeze may be
// broken without harm, so the freeze's users must not come to rely on it. Attributes may
// belong to the module, so they stay, and known.Facts.Unfrozen passes over them.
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
		if inst.Flags&promises != 0 || inst.Meta.Get("range") != nil || inst.Meta.Get("align") != nil {
			props := inst.Props()
			props.Flags, props.Meta = props.Flags&^promises, props.Meta.With("range", nil).With("align", nil)
			rewrite.Step(f, "freeze", inst, func() { inst.SetProps(props) }, "%v loses its flags, range and alignment, since a freeze lets it break them", inst)
		}
		if in := inst.Intrinsic(); (in == ir.LLVMAbs || in == ir.LLVMCtlz || in == ir.LLVMCttz) && ir.Same(inst.Arg(1), ir.ConstBool(true)) {
			rewrite.Step(f, "freeze", inst, func() { inst.SetOperand(2, ir.ConstBool(false)) }, "%v must take any argument, since it is frozen", inst)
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
