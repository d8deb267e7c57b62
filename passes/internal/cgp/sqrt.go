package cgp

import (
	"math"

	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

const denormals = fp.NegSubnormal | fp.PosSubnormal

// denormalsHarmless says why it does no harm that sqrt and rsq flush their operand, if it does none.
func (p *pass) denormalsHarmless(at *ir.Inst, v ir.Value) string {
	switch {
	case p.flushesDenormals():
		return "denormals are flushed anyway"
	case p.facts.At(at).Classes(v)&denormals == 0:
		return "the operand is never denormal"
	}
	return ""
}

// belowNormal tests for what has to be scaled up first. Negative numbers pass, harmlessly.
func belowNormal(b *ir.Builder, x ir.Value) ir.Value {
	return b.Compare(ir.FloatOLT, x, ir.ConstFloat(ir.Float, 0x1p-126))
}

// sqrt uses the hardware's square root, which is good to 1 ulp, where !fpmath allows it.
func (p *pass) sqrt(root *ir.Inst) bool {
	t := root.Type().Scalar()
	mistaken := t == ir.Half && !p.cpu.Has(target.Insts16) && p.options.Bugs.Has(target.SqrtHalf)
	if t != ir.Float && !mistaken {
		return false
	}
	try := p.rec.Try("sqrt", root.Ref())
	defer try.End()
	allowed, x := allowedError(root), root.Arg(0)
	switch {
	case root.Flags.Has(ir.ApproxFunc):
		return try.Decline("%v has afn, so the back end will use the bare instruction", root)
	case allowed < 1:
		return try.Decline("%v must be correctly rounded: it has no !fpmath of at least 1 ulp", root)
	}
	b := before(root)
	if why := p.denormalsHarmless(root, x); why != "" {
		return try.Fire("%v allows %g ulp and %s, so the bare instruction will do", root, allowed, why) &&
			p.replace(root, mapLanes(b, x, func(lane ir.Value) ir.Value { return b.Intrinsic(ir.GCNSqrt, ir.Float, lane) }))
	}
	if allowed < 2 {
		return try.Decline("%v may be denormal; scaling it needs 2 ulp, and %v allows %g", x, root, allowed)
	}
	return try.Fire("%v allows %g ulp; %v may be denormal, so it is scaled by 2^32 and the root by 2^-16", root, allowed, x) &&
		p.replace(root, mapLanes(b, x, func(lane ir.Value) ir.Value {
			tiny := belowNormal(b, lane)
			scaled := unary(b, ir.GCNSqrt, ldexp(b, lane, b.Select(tiny, i32(32), i32(0))))
			return ldexp(b, scaled, b.Select(tiny, i32(-16), i32(0)))
		}))
}

// rsq covers 1/sqrt(x) and -1/sqrt(x).
func (q quotient) rsq(try trace.Attempt) ir.Value {
	if q.root == nil {
		return nil
	}
	sign, x := unitSign(q.x), q.radicand
	if sign == 0 {
		try.Decline("the numerator is %v, not 1 or -1", q.x)
		return nil
	}
	b := *q.b
	inherited := q.root.Flags & ir.FastMath
	if !q.options.Bugs.Has(target.RsqNoInfs) {
		inherited &^= ir.NoInfs // the root of 0 is finite, but its rsq is not
	}
	b.FastMath |= inherited
	if x.Type() == ir.Double {
		if !try.Fire("%v and %v both have contract, so they become rsq and one step of refinement", q.div, q.root) {
			return nil
		}
		return q.refinedRsq(&b, sign)
	}
	why := "afn lets it flush denormals"
	if !(q.div.Flags & q.root.Flags).Has(ir.ApproxFunc) {
		why = q.denormalsHarmless(q.div, x)
	}
	const fused = "%v is %g/sqrt with contract on both and allows %g ulp, so rsq will do; %v"
	if why != "" {
		if !try.Fire(fused, q.div, sign, allowedError(q.div), why) {
			return nil
		}
		if sign < 0 {
			return b.FNeg(unary(&b, ir.GCNRsq, x))
		}
		return unary(&b, ir.GCNRsq, x)
	}
	if !try.Fire(fused, q.div, sign, allowedError(q.div), trace.Say("%v may be denormal, so it is scaled first", x)) {
		return nil
	}
	tiny := belowNormal(&b, x)
	scale := func(v ir.Value, ifTiny, otherwise float64) ir.Value {
		return b.Binary(ir.FMul, v, b.Select(tiny, ir.ConstFloat(ir.Float, ifTiny), ir.ConstFloat(ir.Float, otherwise)))
	}
	return scale(unary(&b, ir.GCNRsq, scale(x, 0x1p24, 1)), sign*0x1p12, sign)
}

// refinedRsq improves the double estimate r: with e = 1 - x*r*r, the result is
// r + r*e*(1/2 + 3e/8).
func (q quotient) refinedRsq(b *ir.Builder, sign float64) ir.Value {
	constant := func(v float64) ir.Value { return ir.ConstFloat(ir.Double, v) }
	fma := func(x, y, z ir.Value) ir.Value { return b.Intrinsic(ir.LLVMFma, ir.Double, x, y, z) }
	x := q.radicand
	estimate := unary(b, ir.GCNRsq, x)
	if special := q.zeroOrInfinite(b, x); special != nil {
		x = b.Select(special, estimate, x) // x*r would be NaN
	}
	negated := b.FNeg(estimate)
	residual := fma(b.Binary(ir.FMul, x, negated), estimate, constant(1))
	if sign < 0 {
		estimate = negated
	}
	return fma(b.Binary(ir.FMul, residual, estimate), fma(residual, constant(0.375), constant(0.5)), estimate)
}

// zeroOrInfinite tests a double for zero and +inf, as far as flags and classes leave
// them possible. It returns nil if neither is.
func (q quotient) zeroOrInfinite(b *ir.Builder, x ir.Value) ir.Value {
	if q.div.Flags.Has(ir.NoInfs) {
		return nil
	}
	input, zeros := target.Denormals(q.fn.Global(), ir.Double).Input, fp.AnyZero
	if input != target.IEEE {
		zeros |= denormals
	}
	classes := q.facts.At(q.div).Classes(x)
	zero := classes&zeros != 0
	infinite := classes&fp.PosInf != 0 && !q.root.Flags.Has(ir.NoInfs)
	equals := func(v float64) ir.Value { return b.Compare(ir.FloatOEQ, x, ir.ConstFloat(ir.Double, v)) }
	switch {
	case zero && infinite && input == target.Dynamic: // only a comparison follows the mode register
		return b.Binary(ir.Or, equals(0), equals(math.Inf(1)))
	case zero && infinite:
		return b.Intrinsic(ir.LLVMIsFpclass, ir.I1, x, i32(int(zeros|fp.PosInf)))
	case zero:
		return equals(0)
	case infinite:
		return equals(math.Inf(1))
	}
	return nil
}
