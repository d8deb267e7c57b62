package interp

import (
	"math"

	"wavestep/ir"
	"wavestep/ir/fp"
)

const (
	// hardware marks the one-instruction approximations, which never take float denormals.
	hardware = monotone | flushesSingle
	// libraryULPs is what OpenCL allows exp and log.
	libraryULPs = 3
)

var floatIntrinsics = map[ir.Intrinsic]floatRule{
	ir.LLVMFabs:            unary(fp.Format.Abs, signOnly),
	ir.LLVMArithmeticFence: floatIdentity,
	ir.LLVMCopysign:        dyadic(func(f fp.Format, a, b uint64) uint64 { return f.Abs(a) | b&f.Sign() }, signOnly),
	ir.LLVMCanonicalize:    unary(fp.Format.Canonicalize, monotone|quiets),
	ir.LLVMSqrt:            unary(fp.Format.Sqrt, monotone|rounds),
	ir.LLVMFma:             {eval: fp.Format.FMA, traits: monotone | rounds},
	ir.LLVMFmuladd:         {eval: fp.Format.FMA, other: unfused, traits: monotone | rounds | mayUnfuse},
	ir.LLVMFloor:           unary(fp.Format.Floor, monotone),
	ir.LLVMCeil:            unary(fp.Format.Ceil, monotone),
	ir.LLVMTrunc:           unary(fp.Format.Trunc, monotone),
	ir.LLVMRint:            unary(fp.Format.RoundEven, monotone),
	ir.LLVMNearbyint:       unary(fp.Format.RoundEven, monotone),
	ir.LLVMRoundeven:       unary(fp.Format.RoundEven, monotone),
	ir.LLVMRound:           unary(fp.Format.RoundAway, monotone),
	ir.LLVMLround:          toInteger(fp.Format.RoundAway),
	ir.LLVMLlround:         toInteger(fp.Format.RoundAway),
	ir.LLVMLrint:           toInteger(fp.Format.RoundEven),
	ir.LLVMLlrint:          toInteger(fp.Format.RoundEven),
	ir.LLVMMinnum:          eitherZero(fp.Format.MinNum),
	ir.LLVMMaxnum:          eitherZero(fp.Format.MaxNum),
	ir.LLVMMinimum:         dyadic(fp.Format.Minimum, monotone),
	ir.LLVMMaximum:         dyadic(fp.Format.Maximum, monotone),
	ir.LLVMMinimumnum:      dyadic(fp.Format.MinNum, monotone),
	ir.LLVMMaximumnum:      dyadic(fp.Format.MaxNum, monotone),
	ir.LLVMIsFpclass:       classTest,
	ir.LLVMExp2:            library(unary(fp.Format.Exp2, monotone|rounds)),
	ir.LLVMLog2:            library(unary(fp.Format.Log2, monotone|rounds)),
	ir.LLVMExp:             library(inDouble(math.Exp, monotone|rounds)),
	ir.LLVMExp10:           library(inDouble(func(x float64) float64 { return math.Pow(10, x) }, monotone|rounds)),
	ir.LLVMLog:             library(inDouble(math.Log, monotone|rounds)),
	ir.LLVMLog10:           library(inDouble(math.Log10, monotone|rounds)),
	ir.LLVMSin:             inDouble(math.Sin, unbounded),
	ir.LLVMCos:             inDouble(math.Cos, unbounded),
	ir.LLVMPow:             dyadic(func(f fp.Format, a, b uint64) uint64 { return f.Round(math.Pow(f.Float(a), f.Float(b))) }, unbounded),
	ir.LLVMConvertToFp16:   unary(func(f fp.Format, a uint64) uint64 { return fp.Half.Convert(f, a) }, keepsDenormals),
	ir.LLVMConvertFromFp16: unary(func(f fp.Format, a uint64) uint64 { return f.Convert(fp.Half, a) }, 0),

	ir.GCNRcp:            unary(roughly(fp.Format.Rcp), hardware|breaksAtZero|estimatesDouble),
	ir.GCNRsq:            unary(roughly(fp.Format.Rsq), hardware|breaksAtZero|estimatesDouble),
	ir.R600RecipsqrtIeee: unary(fp.Format.Rsq, hardware|breaksAtZero),
	ir.GCNRsqClamp:       {eval: clampedRsq, other: rsqBetweenBounds, traits: hardware | breaksAtZero | estimatesDouble},
	ir.GCNSqrt:           unary(roughly(fp.Format.Sqrt), hardware|estimatesDouble),
	ir.GCNExp2:           unary(fp.Format.Exp2, hardware),
	ir.GCNLog:            unary(fp.Format.Log2, hardware),
	ir.GCNSin:            unary(fp.Format.SinTurns, 0),
	ir.GCNCos:            unary(fp.Format.CosTurns, 0),
	ir.GCNFract:          unary(fp.Format.Fract, 0),
	ir.GCNFrexpMant:      frexpFraction,
	ir.GCNFrexpExp:       frexpExponent,
	ir.GCNClass:          classTest,
	ir.GCNFmed3:          {eval: fp.Format.Med3, traits: monotone | quietOnly},
	ir.GCNFmadFtz:        {eval: fp.Format.Mad, traits: monotone},
	ir.GCNFmulLegacy:     dyadic(fp.Format.MulLegacy, monotone|rounds),
	ir.GCNFdivFast:       {eval: fastDivide, ulps: 2.5, traits: hardware | breaksAtZero},
	ir.GCNDivFixup:       {eval: fp.Format.DivFixup},
	ir.GCNTrigPreop:      dyadic(func(_ fp.Format, a, b uint64) uint64 { return fp.TrigPreop(a, uint32(b)) }, keepsDenormals),
	ir.GCNCvtPkU8F32: {eval: func(f fp.Format, a, index, into uint64) uint64 {
		at := 8 * (index & 3)
		return into&^(0xff<<at) | f.ToUint(f.RoundEven(a), 8)<<at
	}},
	ir.GCNCubeid: cubeMap(0), ir.GCNCubesc: cubeMap(1), ir.GCNCubetc: cubeMap(2), ir.GCNCubema: cubeMap(3),
}

func unfused(f fp.Format, a, b, c uint64) uint64 { return f.Add(f.Mul(a, b), c) }

func library(rule floatRule) floatRule {
	rule.ulps = libraryULPs
	return rule
}

func inDouble(fn func(float64) float64, traits floatTrait) floatRule {
	return unary(func(f fp.Format, a uint64) uint64 {
		if x := fn(f.Float(a)); !math.IsNaN(x) {
			return f.Round(x)
		}
		return f.NaN()
	}, traits)
}

func toInteger(round func(fp.Format, uint64) uint64) floatRule {
	return unary(func(f fp.Format, a uint64) uint64 { return uint64(f.ToInt(round(f, a), 64)) }, monotone|overflowsFreely)
}

// eitherZero is minnum or maxnum, which may return either of two zeros.
func eitherZero(pick func(fp.Format, uint64, uint64) uint64) floatRule {
	rule := dyadic(pick, monotone|quietOnly)
	rule.other = func(f fp.Format, a, b, _ uint64) uint64 {
		if f.Abs(a)|f.Abs(b) == 0 {
			return pick(f, a, b) ^ a ^ b
		}
		return pick(f, a, b)
	}
	return rule
}

var classTest = dyadic(func(f fp.Format, a, classes uint64) uint64 {
	return uint64(f.Classify(a))<<1 | bit(f.Is(a, fp.Class(classes)))
}, monotone|keepsDenormals)

var (
	frexpFraction = unary(func(f fp.Format, a uint64) uint64 { fraction, _ := f.Frexp(a); return fraction }, 0)
	frexpExponent = unary(func(f fp.Format, a uint64) uint64 { _, exponent := f.Frexp(a); return uint64(exponent) }, 0)
)

// roughly makes a function of doubles as inexact as its instruction may be, so that IR which relies on more goes wrong.
func roughly(exact func(fp.Format, uint64) uint64) func(fp.Format, uint64) uint64 {
	return func(f fp.Format, a uint64) uint64 {
		if f == fp.Double {
			return fp.Estimate(exact(f, a), a)
		}
		return exact(f, a)
	}
}

func clampedRsq(f fp.Format, a, _, _ uint64) uint64 {
	r := roughly(fp.Format.Rsq)(f, a)
	return r - bit(f.Is(r, fp.AnyInf))
}

// rsqBetweenBounds is what CPUs without the instruction get: a minimum and a maximum, which drop a NaN.
func rsqBetweenBounds(f fp.Format, a, _, _ uint64) uint64 {
	if r := clampedRsq(f, a, 0, 0); !f.IsNaN(r) {
		return r
	}
	return f.Inf() - 1
}

// fastDivide multiplies by a reciprocal, scaled so that it does not underflow.
func fastDivide(f fp.Format, a, b, _ uint64) uint64 {
	scale := f.One()
	if math.Abs(f.Float(b)) > 0x1p96 {
		scale = f.Round(0x1p-32)
	}
	return f.Mul(scale, f.Mul(a, f.Flush(f.Rcp(f.Mul(b, scale)))))
}

// cubeMap gives, for a direction, the face of the cube, its two coordinates or twice the major axis.
func cubeMap(which int) floatRule {
	return floatRule{eval: func(f fp.Format, a, b, c uint64) uint64 {
		x, y, z := f.Float(a), f.Float(b), f.Float(c)
		sign := func(v float64) float64 { return 1 - 2*float64(bit(v < 0)) }
		var parts [4]float64
		switch {
		case math.Abs(z) >= math.Abs(x) && math.Abs(z) >= math.Abs(y):
			parts = [4]float64{4 + float64(bit(z < 0)), sign(z) * x, -y, 2 * z}
		case math.Abs(y) >= math.Abs(x):
			parts = [4]float64{2 + float64(bit(y < 0)), x, sign(y) * z, 2 * y}
		default:
			parts = [4]float64{float64(bit(x < 0)), -sign(x) * z, -y, 2 * x}
		}
		return f.Round(parts[which])
	}}
}

// floatIntrinsic decodes the intrinsics whose rule depends on the call, or that have several results.
func (d *decoder) floatIntrinsic(inst *ir.Inst) (value, bool) {
	t, args := inst.Type(), inst.Args()
	switch in := inst.Intrinsic(); in {
	case ir.LLVMLdexp, ir.GCNLdexp:
		width := min(args[1].Type().Scalar().Bits, 64)
		return d.floats(dyadic(func(f fp.Format, a, n uint64) uint64 { return f.Ldexp(a, int(signed(n, width))) }, monotone), t, args...), true
	case ir.LLVMPowi:
		width := min(args[1].Type().Scalar().Bits, 64)
		power := func(f fp.Format, a, n uint64) uint64 { return f.Round(math.Pow(f.Float(a), float64(signed(n, width)))) }
		return d.floats(dyadic(power, unbounded), t, args...), true
	case ir.LLVMFrexp:
		return append(d.floats(frexpFraction, t.Fields[0], args...), d.floats(frexpExponent, t.Fields[1], args...)...), true
	case ir.LLVMModf:
		fraction := unary(func(f fp.Format, a uint64) uint64 {
			if f.Is(a, fp.AnyInf) {
				return a & f.Sign()
			}
			return f.Abs(f.Sub(a, f.Trunc(a))) | a&f.Sign()
		}, 0)
		return append(d.floats(fraction, t.Fields[0], args...), d.floats(floatIntrinsics[ir.LLVMTrunc], t.Fields[1], args...)...), true
	case ir.LLVMFptosiSat, ir.LLVMFptouiSat:
		return d.floatToInt(args[0], t.Scalar(), in == ir.LLVMFptosiSat, true), true
	case ir.GCNCvtPkrtz:
		half := unary(func(f fp.Format, a uint64) uint64 { return f.RoundTo(fp.Single.Float(a), fp.TowardZero) }, monotone)
		return append(d.floats(half, ir.Half, args[0]), d.floats(half, ir.Half, args[1])...), true
	case ir.GCNDivScale:
		scale := func(f fp.Format, num, den, ofNum uint64) (uint64, bool) {
			return f.DivScale([2]uint64{den, num}[ofNum], den, num)
		}
		scaled := floatRule{traits: keepsDenormals, eval: func(f fp.Format, a, b, c uint64) uint64 { r, _ := scale(f, a, b, c); return r }}
		flag := floatRule{traits: keepsDenormals, eval: func(f fp.Format, a, b, c uint64) uint64 { _, r := scale(f, a, b, c); return bit(r) }}
		return append(d.floats(scaled, t.Fields[0], args...), d.floats(flag, ir.I1, args...)...), true
	case ir.GCNDivFmas:
		fmas := func(rescale bool) column {
			return d.floats(floatRule{eval: func(f fp.Format, a, b, c uint64) uint64 { return f.DivFMAs(a, b, c, rescale) }}, t, args[:3]...)[0]
		}
		return value{d.pick(d.arg(3)[0], fmas(true), fmas(false), t.Bits)}, true
	}
	return nil, false
}
