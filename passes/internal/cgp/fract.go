package cgp

import (
	"math"

	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// fraction is min(x - floor(x), limit).
type fraction struct {
	x                      ir.Value
	floor, difference, min *ir.Inst
}

func matchFraction(v ir.Value) (f fraction, ok bool) {
	f.min = ir.As(v, ir.Call)
	if f.min == nil {
		return f, false
	}
	if in := f.min.Intrinsic(); in != ir.LLVMMinnum && in != ir.LLVMMinimum && in != ir.LLVMMinimumnum {
		return f, false
	}
	f.difference = ir.As(f.min.Arg(0), ir.FSub)
	if f.difference == nil {
		return f, false
	}
	f.x, f.floor = f.difference.Operand(0), ir.AsIntrinsic(f.difference.Operand(1), ir.LLVMFloor)
	return f, f.floor != nil && ir.Same(f.floor.Arg(0), f.x)
}

// guardedFract turns isnan(x) ? x : min(x - floor(x), limit) into fract.
func (p *pass) guardedFract(sel *ir.Inst) bool {
	cmp := ir.As(sel.Operand(0), ir.FCmp)
	if cmp == nil || cmp.Pred != ir.FloatUNO && cmp.Pred != ir.FloatORD {
		return false
	}
	ifNaN, otherwise := sel.Operand(1), sel.Operand(2)
	if cmp.Pred == ir.FloatORD {
		ifNaN, otherwise = otherwise, ifNaN
	}
	f, ok := matchFraction(otherwise)
	against := ir.Number(cmp.Operand(1))
	if !ok || against == nil || math.IsNaN(against.Float()) || !ir.Same(cmp.Operand(0), f.x) || !ir.Same(ifNaN, f.x) {
		return false
	}
	try := p.rec.Try("fract", sel.Ref())
	defer try.End()
	if !p.fractApplies(try, f) || !p.safeForInfinity(try, f) ||
		!try.Fire("%v is the fraction of %v, and passes a NaN on as fract does", sel, f.x) {
		return false
	}
	p.emitFract(sel, f.x, sel.Flags)
	p.dead.Absorb(f.min)
	return true
}

// bareFract turns min(x - floor(x), limit) into fract where x is no NaN.
func (p *pass) bareFract(call *ir.Inst) bool {
	f, ok := matchFraction(call)
	if !ok {
		return false
	}
	try := p.rec.Try("fract", call.Ref())
	defer try.End()
	if !p.fractApplies(try, f) {
		return false
	}
	if !call.Flags.Has(ir.NoNaNs) && p.facts.At(call).Classes(f.x)&fp.AnyNaN != 0 {
		return try.Decline("%v may be NaN, and %v has neither nnan nor a select that tests for it", f.x, call)
	}
	return p.safeForInfinity(try, f) && try.Fire("%v is the fraction of %v, which cannot be NaN", call, f.x) &&
		p.emitFract(call, f.x, call.Flags|ir.NoNaNs)
}

func (p *pass) fractApplies(try trace.Attempt, f fraction) bool {
	t := f.x.Type().Scalar()
	format, _ := t.Format()
	switch limit := ir.Number(f.min.Arg(1)); {
	case t != ir.Float && t != ir.Double && (t != ir.Half || !p.cpu.Has(target.Insts16)):
		return try.Decline("%v has no fract for %v", p.cpu, t)
	case limit == nil || limit.Bits() != format.One()-1:
		return try.Decline("the limit %v is not the largest %v below 1", f.min.Arg(1), t)
	case p.cpu.Has(target.FractBug):
		return try.Decline("fract on %v can return 1", p.cpu)
	}
	return true
}

// safeForInfinity guards against the one input on which the two differ: inf - inf is NaN,
// which the minimum drops and fract returns.
func (p *pass) safeForInfinity(try trace.Attempt, f fraction) bool {
	excused := f.min.Flags.Has(ir.NoNaNs) || f.difference.Flags&(ir.NoNaNs|ir.NoInfs) != 0 || f.floor.Flags.Has(ir.NoInfs)
	if excused || f.min.Intrinsic() == ir.LLVMMinimum || p.options.Bugs.Has(target.FractInfinity) ||
		p.facts.At(f.min).Classes(f.x)&fp.AnyInf == 0 {
		return true
	}
	return try.Decline("%v may be infinite; then %v gives its limit, but fract gives NaN", f.x, f.min)
}

func (p *pass) emitFract(old *ir.Inst, x ir.Value, flags ir.Flags) bool {
	b := before(old)
	b.FastMath = flags & ir.FastMath
	return p.replace(old, mapLanes(b, x, func(lane ir.Value) ir.Value { return unary(b, ir.GCNFract, lane) }))
}
