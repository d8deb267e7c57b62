package cgp

import (
	"math/bits"

	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/passes/expand"
)

// floatBits is the width of the integers that a float holds exactly.
const floatBits = 24

// division is the rewrite of one udiv, sdiv, urem or srem. Its methods take scalar
// operands.
type division struct {
	*pass
	inst   *ir.Inst
	b      *ir.Builder
	signed bool
}

// intDivision expands division, for which the hardware has no instruction, while known
// bits can still choose a short form.
func (p *pass) intDivision(inst *ir.Inst) bool {
	if inst.Type().Scalar().Bits > 64 || p.options.KeepIntDivision {
		return false
	}
	d := division{p, inst, before(inst), inst.Op == ir.SDiv || inst.Op == ir.SRem}
	if inst.Type().IsVector() {
		return d.byLanes()
	}
	return d.scalar(inst.Operand(0), inst.Operand(1), func(result ir.Value) { p.replace(inst, result) }) || p.divisionLoop(inst)
}

func (d division) byLanes() bool {
	try := d.rec.Try("div-lanes", d.inst.Ref())
	defer try.End()
	t := d.inst.Type()
	if !try.Fire("%v divides %d lanes, and each may take a different form", d.inst, t.Len) {
		return false
	}
	var vector ir.Value = ir.Poison(t)
	var unexpanded []*ir.Inst
	for i := range t.Len {
		var lane ir.Value
		x, y := d.b.ExtractElement(d.inst.Operand(0), i), d.b.ExtractElement(d.inst.Operand(1), i)
		if !d.scalar(x, y, func(result ir.Value) { lane = result }) {
			lane = d.b.Compute(ir.Props{Op: d.inst.Op, Flags: d.inst.Flags}, t.Elem, x, y)
			if inst, ok := lane.(*ir.Inst); ok {
				unexpanded = append(unexpanded, inst)
			}
		} else if shift := ir.As(lane, ir.AShr); shift != nil && d.inst.Flags.Has(ir.Exact) {
			props := shift.Props() // it undoes a shl, so it is exact; LLVM says so here only
			props.Flags |= ir.Exact
			shift.SetProps(props)
		}
		vector = d.b.InsertElement(vector, lane, i)
	}
	d.replace(d.inst, vector)
	for _, inst := range unexpanded {
		d.divisionLoop(inst)
	}
	return true
}

// scalar expands one division and, while its event is still open, delivers the result.
func (d division) scalar(x, y ir.Value, deliver func(ir.Value)) bool {
	t := x.Type()
	if t.Bits > 32 {
		return d.shrink(x, y, deliver)
	}
	try := d.rec.Try("div32", d.inst.Ref())
	defer try.End()
	if kind := easyDivisor(y); kind != "" {
		return try.Decline("the divisor %v is %s, which the back end handles better", y, kind)
	}
	if !try.Fire("no instruction divides by %v, so it goes through a reciprocal", y) {
		return false
	}
	d.b.FastMath = ir.FastMath
	x, y = d.resize(x, ir.I32), d.resize(y, ir.I32)
	result := d.inFloat(x, y, measure(x, y, d.width))
	if result == nil {
		result = d.inIntegers(x, y)
	}
	deliver(d.resize(result, t))
	return true
}

func (d division) resize(v ir.Value, t *ir.Type) ir.Value {
	return d.b.Resize(ir.Extension(d.signed), v, t)
}

func (d division) width(v ir.Value) int {
	if d.signed {
		return d.facts.At(d.inst).SignedWidth(v)
	}
	return d.facts.At(d.inst).UnsignedWidth(v)
}

// easyDivisor says why a multiply or a shift can stand in for dividing by y, if one can.
func easyDivisor(y ir.Value) string {
	isPowerOfTwo := func(v ir.Value) bool { c := ir.Number(v); return c != nil && bits.OnesCount64(c.Bits()) <= 1 }
	switch shift := ir.As(y, ir.Shl); {
	case ir.IsConstant(y) && y.Type().Bits <= 32:
		return "a constant"
	case isPowerOfTwo(y), shift != nil && isPowerOfTwo(shift.Operand(0)):
		return "a power of two"
	}
	return ""
}

// shrink divides in 32 bits where wider operands fit.
func (d division) shrink(x, y ir.Value, deliver func(ir.Value)) bool {
	try := d.rec.Try("div64-shrink", d.inst.Ref())
	defer try.End()
	kind := easyDivisor(y)
	if kind != "" && !d.options.ExpandDiv64 {
		return try.Decline("the divisor %v is %s, which the back end handles better", y, kind)
	}
	w := measure(x, y, d.width)
	switch {
	case w.most > 32:
		return try.Decline("%v needs %d bits, the limit is 32", w.widest, w.most)
	case w.most > floatBits && kind != "":
		return try.Decline("%v needs %d bits, the limit is %d when the divisor is %s", w.widest, w.most, floatBits, kind)
	case d.inst.Op == ir.SDiv && w.first == 32 && !d.options.Bugs.Has(target.Div64Shrink) && d.mayBeMinusOne(y):
		return try.Decline("%v may be -2^31 and %v may be -1, and that quotient needs 33 bits", x, y)
	case !try.Fire("the operands fit in %d bits, the limit is 32", w.most):
		return false
	}
	result := d.inFloat(x, y, w)
	if result == nil {
		d.b.FastMath = ir.FastMath
		result = d.inIntegers(d.resize(x, ir.I32), d.resize(y, ir.I32))
	}
	deliver(d.resize(result, x.Type()))
	return true
}

func (d division) mayBeMinusOne(v ir.Value) bool { return d.facts.At(d.inst).Bits(v).Zero == 0 }

// inFloat divides small operands in floating point, and returns an i32.
func (d division) inFloat(x, y ir.Value, w widths) ir.Value {
	try := d.rec.Try("div24", d.inst.Ref())
	defer try.End()
	exactBits := expand.SmallDividendBits
	if d.signed {
		exactBits++
	}
	switch {
	case w.most > floatBits:
		try.Decline("%v needs %d bits, the limit is %d", w.widest, w.most, floatBits)
		return nil
	case w.first > exactBits && !d.options.Bugs.Has(target.Div24Inexact):
		try.Decline("%v needs %d bits, and a float reciprocal is only exact enough for %d", x, w.first, exactBits)
		return nil
	case !try.Fire("the operands fit in %d bits, so a float holds them", w.most):
		return nil
	}
	b := d.b
	result := expand.DivideSmall(b, d.cpu, d.inst.Op, d.resize(x, ir.I32), d.resize(y, ir.I32))

	// Restate the result's width, which known bits cannot see through the floats.
	needed := w.most
	if d.inst.Op == ir.SDiv && !d.options.Bugs.Has(target.DivNarrowSign) {
		needed = max(needed, w.first+1) // -128 / -1 is 128
	}
	switch {
	case d.signed:
		return b.Binary(ir.AShr, b.Binary(ir.Shl, result, i32(32-needed)), i32(32-needed))
	case needed > 0:
		return b.Binary(ir.And, result, i32(1<<needed-1))
	}
	return result
}

// inIntegers divides any two i32.
func (d division) inIntegers(x, y ir.Value) ir.Value {
	if d.signed {
		return expand.DivideSigned(d.b, d.inst.Op, x, y, d.sign(x), d.sign(y))
	}
	return expand.Divide(d.b, d.inst.Op, x, y)
}

// sign returns -1 for a negative i32 and otherwise 0.
func (d division) sign(v ir.Value) ir.Value {
	switch known := d.facts.Bits(v); {
	case known.Negative():
		return i32(-1)
	case known.NonNegative():
		return i32(0)
	}
	return d.b.Binary(ir.AShr, v, i32(31))
}
