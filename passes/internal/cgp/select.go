package cgp

import (
	"slices"

	"wavestep/ir"
	"wavestep/ir/target"
)

// selectBehind returns the select that v is, or that v is a cast of.
func selectBehind(v ir.Value) (sel, cast *ir.Inst) {
	if inst, ok := v.(*ir.Inst); ok && inst.Op.IsCast() {
		return ir.As(inst.Operand(0), ir.Select), inst
	}
	return ir.As(v, ir.Select), nil
}

func hasConstantArms(sel *ir.Inst) bool {
	return sel != nil && ir.IsConstant(sel.Operand(1)) && ir.IsConstant(sel.Operand(2))
}

// foldIntoSelect applies an operator with a constant to both arms of a select of
// constants: (c ? 4 : 8) + 1 becomes c ? 5 : 9.
func (p *pass) foldIntoSelect(inst *ir.Inst) bool {
	side := 0
	if ir.IsConstant(inst.Operand(0)) {
		side = 1
	}
	sel, cast := selectBehind(inst.Operand(side))
	if !hasConstantArms(sel) {
		return false
	}
	try := p.rec.Try("select-fold", inst.Ref())
	defer try.End()
	if other := inst.Operand(1 - side); !ir.IsConstant(other) {
		return try.Decline("%v chooses between constants, but %v is not one", sel, other)
	}
	for _, link := range []*ir.Inst{sel, cast} {
		if link != nil && !hasOneUse(link) {
			return try.Decline("%v has %d uses, so it would have to stay", link, len(link.Uses()))
		}
	}
	if cond := sel.Operand(0).Type(); cond.IsVector() && cond != inst.Type().WithScalar(ir.I1) {
		return try.Decline("%v regroups the lanes that %v chooses one by one", cast, sel)
	}
	var arms [2]ir.Value
	for i := range arms {
		operands := inst.Operands()
		operands[side] = sel.Operand(1 + i)
		flushed := p.readsAsZero(operands[side])
		if cast != nil {
			operands[side] = ir.Fold(cast.Props(), cast.Type(), operands[side])
		}
		if flushed || slices.ContainsFunc(operands, p.readsAsZero) {
			return try.Decline("with %v an operand is denormal, and the function may read it as zero", sel.Operand(1+i))
		}
		arms[i] = ir.Fold(inst.Props(), inst.Type(), operands...)
		if arms[i] == nil {
			return try.Decline("the %v does not fold to a number for %v", inst.Op, sel.Operand(1+i))
		}
	}
	if !try.Fire("%v chooses between constants, so %v is %v or %v", sel, inst, arms[0], arms[1]) {
		return false
	}
	b := before(inst)
	b.FastMath = inst.Flags & ir.FastMath
	p.replace(inst, b.Select(sel.Operand(0), arms[0], arms[1]))
	if cast != nil {
		p.dead.Absorb(cast)
	}
	p.dead.Absorb(sel)
	return true
}

// readsAsZero reports whether a constant may be a denormal that the function flushes,
// which folding would not do.
func (p *pass) readsAsZero(v ir.Value) bool {
	return v != nil && v.Type().Scalar().IsFloat() && !p.options.Bugs.Has(target.FoldDenormal) &&
		target.Denormals(p.fn.Global(), v.Type()).Input != target.IEEE && p.facts.Classes(v)&denormals != 0
}
