package cgp

import (
	"math"

	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// allowedError returns the error in ulps that !fpmath allows; 0 asks for correct rounding.
func allowedError(inst *ir.Inst) float64 {
	if c := inst.Meta.Get("fpmath").Const(0); c != nil && c.Type().IsFloat() {
		return c.Float()
	}
	return 0
}

// flushesDenormals reports whether the function treats float denormals as rcp, rsq and sqrt do.
func (p *pass) flushesDenormals() bool {
	return target.Denormals(p.fn.Global(), ir.Float) == target.DenormalMode{Output: target.PreserveSign, Input: target.PreserveSign}
}

// unitSign returns v if it is the scalar 1 or -1, and otherwise 0.
func unitSign(v ir.Value) float64 {
	if c := ir.Number(v); c != nil && math.Abs(c.Float()) == 1 {
		return c.Float()
	}
	return 0
}

// quotient is one lane of an fdiv.
type quotient struct {
	*pass
	div      *ir.Inst
	root     *ir.Inst // the sqrt that may fuse with the division, or nil
	b        *ir.Builder
	x, y     ir.Value
	radicand ir.Value // root's operand
	deliver  func(ir.Value)
}

// floatDivision replaces an fdiv that need not be correctly rounded by the cheapest
// sequence that is accurate enough.
func (p *pass) floatDivision(div *ir.Inst) bool {
	t := div.Type().Scalar()
	if t != ir.Float && t != ir.Double || p.options.KeepFloatDivision {
		return false
	}
	q := quotient{pass: p, div: div, root: p.fusableRoot(div), b: ir.NewBuilder(ir.After(div), div)}
	if t == ir.Double && q.root == nil || t == ir.Float && !q.mayApproximate() {
		return false
	}
	q.b.FastMath = div.Flags & ir.FastMath
	if div.Type().IsVector() {
		return q.byLanes()
	}
	q.x, q.y = div.Operand(0), div.Operand(1)
	if q.root != nil {
		q.radicand = q.root.Arg(0)
	}
	q.deliver = func(result ir.Value) {
		p.replace(div, result)
		if q.root != nil {
			p.dead.Absorb(q.root)
		}
	}
	return q.expand()
}

// fusableRoot returns the sqrt that an fdiv divides by, if both allow one rsq in their place.
func (p *pass) fusableRoot(div *ir.Inst) *ir.Inst {
	divisor, ok := div.Operand(1).(*ir.Inst)
	if !ok {
		return nil
	}
	root := divisor
	if origin := divisor.Origin(); origin != nil && p.dead.Has(origin) {
		root = origin
	}
	if root.Intrinsic() != ir.LLVMSqrt {
		return nil
	}
	try := p.rec.Try("rsq", div.Ref())
	defer try.End()
	switch {
	case root != divisor:
		try.Decline("the walk came to %v first and expanded it, so no square root is left to fuse with", root)
	case !hasOneUse(root):
		try.Decline("%v has %d uses, so the square root is needed anyway", root, len(root.Uses()))
	case !div.Flags.Has(ir.AllowContract):
		try.Decline("%v lacks the contract flag", div)
	case !root.Flags.Has(ir.AllowContract):
		try.Decline("%v lacks the contract flag", root)
	default:
		return root
	}
	return nil
}

func (q quotient) mayApproximate() bool {
	try := q.rec.Try("fdiv", q.div.Ref())
	defer try.End()
	switch {
	case q.root == nil && q.div.Flags.Has(ir.ApproxFunc):
		return try.Decline("%v has afn, so the back end will use a bare rcp", q.div)
	case allowedError(q.div) < 1:
		return try.Decline("%v must be correctly rounded: it has no !fpmath of at least 1 ulp", q.div)
	}
	return true
}

func (q quotient) byLanes() bool {
	try := q.rec.Try("fdiv-lanes", q.div.Ref())
	defer try.End()
	t := q.div.Type()
	if !try.Fire("%v divides %d lanes, and each may take a different form", q.div, t.Len) {
		return false
	}
	xs, ys := split(q.b, q.div.Operand(0)), split(q.b, q.div.Operand(1))
	radicands, results := make([]ir.Value, t.Len), make([]ir.Value, t.Len)
	if q.root != nil {
		radicands = split(q.b, q.root.Arg(0))
	}
	for i := range results {
		q.x, q.y, q.radicand = xs[i], ys[i], radicands[i]
		q.deliver = func(result ir.Value) { results[i] = result }
		if !q.expand() {
			results[i] = q.b.Compute(q.div.Props(), t.Elem, q.x, q.y)
		}
	}
	return q.replace(q.div, join(q.b, t, results))
}

// expand tries the forms from the cheapest on.
func (q quotient) expand() bool {
	return q.try("rsq", quotient.rsq) ||
		q.x.Type() == ir.Float && (q.try("rcp", quotient.rcp) || q.try("fdiv-fast", quotient.fast) || q.try("fdiv-frexp", quotient.byFrexp))
}

// try delivers the result of a form, unless that is nil.
func (q quotient) try(rule trace.Rule, form func(quotient, trace.Attempt) ir.Value) bool {
	try := q.rec.Try(rule, q.div.Ref())
	defer try.End()
	result := form(q, try)
	if result != nil {
		q.deliver(result)
	}
	return result != nil
}

// rcp covers 1/y and -1/y, and x/y as x * (1/y) where arcp allows that.
func (q quotient) rcp(try trace.Attempt) ir.Value {
	sign, why := unitSign(q.x), "the numerator is ±1"
	if sign == 0 {
		why = "it has arcp"
		if !q.div.Flags.Has(ir.AllowReciprocal) {
			return nil
		}
	}
	bare, denormals := true, "denormals are flushed anyway"
	switch {
	case q.flushesDenormals():
	case q.div.Flags.Has(ir.ApproxFunc):
		denormals = "afn lets it flush denormals"
	default:
		bare, denormals = false, "frexp and ldexp keep it clear of denormals"
	}
	if !try.Fire("%v allows %g ulp and %s, so rcp will do; %s", q.div, allowedError(q.div), why, denormals) {
		return nil
	}
	b, y := q.b, q.y
	if sign < 0 {
		y = b.FNeg(y)
	}
	var inverse ir.Value
	if bare {
		inverse = unary(b, ir.GCNRcp, y)
	} else {
		fraction, exponent := q.frexp(y)
		scale := b.Binary(ir.Sub, i32(0), exponent)
		inverse = ldexp(b, unary(b, ir.GCNRcp, fraction), scale)
	}
	if sign == 0 {
		return b.Binary(ir.FMul, q.x, inverse)
	}
	return inverse
}

// fast uses fdiv.fast, which flushes denormals.
func (q quotient) fast(try trace.Attempt) ir.Value {
	const fastError = 2.5
	switch allowed := allowedError(q.div); {
	case !q.flushesDenormals():
		if allowed >= fastError {
			try.Decline("%v allows %g ulp, but fdiv.fast needs denormals flushed, and the function may keep them", q.div, allowed)
		}
	case allowed < fastError:
		try.Decline("%v allows %g ulp, and fdiv.fast needs %g", q.div, allowed, fastError)
	case try.Fire("%v allows %g ulp and denormals are flushed, so fdiv.fast will do", q.div, allowed):
		return q.b.Intrinsic(ir.GCNFdivFast, ir.Float, q.x, q.y)
	}
	return nil
}

// byFrexp divides the fractions and subtracts the exponents, so that rcp meets no denormal.
func (q quotient) byFrexp(try trace.Attempt) ir.Value {
	if q.cpu.Has(target.FractBug) && !q.cpu.Has(target.FastFMA) && !q.div.Flags.Has(ir.NoNaNs|ir.NoInfs) {
		try.Decline("without nnan and ninf, frexp on %v needs a fix-up that costs more than it saves", q.cpu)
		return nil
	}
	if !try.Fire("%v allows %g ulp, so it becomes a multiply by rcp, scaled by frexp and ldexp", q.div, allowedError(q.div)) {
		return nil
	}
	b := q.b
	yFraction, yExponent := q.frexp(q.y)
	inverse := unary(b, ir.GCNRcp, yFraction)
	xFraction, xExponent := q.frexp(q.x)
	return ldexp(b, b.Binary(ir.FMul, xFraction, inverse), b.Binary(ir.Sub, xExponent, yExponent))
}

func (q quotient) frexp(v ir.Value) (fraction, exponent ir.Value) {
	pair := q.b.Intrinsic(ir.LLVMFrexp, ir.Struct(false, v.Type(), ir.I32), v)
	fraction = q.b.ExtractValue(pair, 0)
	if q.cpu.Has(target.FractBug) { // the exponent of an infinity does not matter, so it skips the fix-up
		return fraction, q.b.Intrinsic(ir.GCNFrexpExp, ir.I32, v)
	}
	return fraction, q.b.ExtractValue(pair, 1)
}

func ldexp(b *ir.Builder, x, exponent ir.Value) ir.Value {
	return b.Intrinsic(ir.LLVMLdexp, ir.Float, x, exponent)
}
