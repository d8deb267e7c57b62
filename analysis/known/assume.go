package known

import (
	"iter"
	"slices"

	"wavestep/ir"
)

// topic is a value that an llvm.assume in a block may say something about.
type topic struct {
	value ir.Value
	block *ir.Block
}

// indexAssume files an assume under the values that its condition is made from, so
// that a query does not read every assume of a block.
func (f Facts) indexAssume(assume *ir.Inst, v ir.Value, depth int) {
	if ir.Number(v) != nil {
		return
	}
	key := topic{v, assume.Block()}
	if filed := f.assumes[key]; len(filed) == 0 || filed[len(filed)-1] != assume {
		f.assumes[key] = append(filed, assume)
	}
	// Below the logic, a comparison may test an operator that was applied to the value.
	const comparisonDepth = 2
	inst, ok := v.(*ir.Inst)
	if !ok || inst.Op == ir.Phi || depth == maxDepth+comparisonDepth {
		return
	}
	if inst.Type() != ir.I1 {
		depth = maxDepth + comparisonDepth - 1
	}
	for _, operand := range inst.Operands() {
		f.indexAssume(assume, operand, depth+1)
	}
}

// assumptions yields the conditions on v that llvm.assume promises where the query
// stands: in the entry block, in a block's only predecessor, and in the block itself.
func (q query) assumptions(v ir.Value) iter.Seq[ir.Value] {
	return func(yield func(ir.Value) bool) {
		if len(q.assumes) == 0 || q.at == nil || q.at.Block() == nil {
			return
		}
		here := q.at.Block()
		blocks := []*ir.Block{here, q.fn.Entry()}
		if uses := here.Uses(); len(uses) == 1 {
			blocks = append(blocks, uses[0].User.Block())
		}
		for _, b := range blocks {
			assumes := q.assumes[topic{v, b}]
			if inst, ok := v.(*ir.Inst); ok && assumes == nil && inst.Origin() != nil {
				assumes = q.assumes[topic{inst.Origin(), b}] // v may have replaced it since
			}
			for _, assume := range assumes {
				holds := assume.Block() == b && (b != here || assume.Precedes(q.at) || leadsTo(q.at, assume))
				if holds && !yield(assume.Arg(0)) {
					return
				}
			}
		}
	}
}

// leadsTo reports whether an assume is sure to run soon after inst, and is not all that inst is for.
func leadsTo(inst, assume *ir.Inst) bool {
	const reach = 15
	serves := slices.ContainsFunc(inst.Uses(), func(use ir.Use) bool { return use.User == assume.Arg(0) })
	if serves && len(inst.Uses()) == 1 || inst == assume.Arg(0) {
		return false
	}
	for range reach {
		if inst == nil || inst == assume || mayNotReturn(inst) {
			break
		}
		inst = inst.Next()
	}
	return inst == assume
}

func mayNotReturn(inst *ir.Inst) bool {
	if inst.Op == ir.Call && inst.Intrinsic() > ir.UnknownIntrinsic {
		return inst.HasSideEffects() && !inst.Intrinsic().IsHint()
	}
	return inst.Op == ir.Call && (!inst.CallHas("willreturn") || !inst.CallHas("nounwind"))
}
