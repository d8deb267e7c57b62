package known

import (
	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/target"
)

// instFloat and the functions below it get the query for the operands.
func (q query) instFloat(inst *ir.Inst, format fp.Format) float {
	var f float
	switch inst.Op {
	case ir.FNeg:
		return q.float(inst.Operand(0)).negated()
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FRem:
		return q.arithmeticFloat(inst, format).flushed(q.mode(inst).Output)
	case ir.Call:
		return q.callFloat(inst, format)
	case ir.Select:
		for _, chosenIf := range [...]bool{true, false} {
			arm := armOf(inst, chosenIf)
			f = f.either(q.float(arm).without(^q.impliedClasses(arm, inst.Operand(0), chosenIf), true))
		}
		return f
	case ir.Phi:
		if q.depth > maxDepth-2 {
			break
		}
		q.depth = maxDepth - 2
		for v, along := range arrivals(inst) {
			f = f.either(q.leaving(along.from).float(v))
		}
		return f
	case ir.ExtractElement, ir.InsertElement, ir.ShuffleVector:
		from := sources(inst, q.lanes)
		for _, part := range from {
			f = f.either(q.in(part.lanes).float(part.value))
		}
		if from != nil {
			return f
		}
	case ir.ExtractValue:
		if frexp := ir.AsIntrinsic(inst.Operand(0), ir.LLVMFrexp); frexp != nil {
			return withoutSubnormals(q.operand(frexp.Arg(0)))
		}
	case ir.FPExt:
		if from, ok := inst.Operand(0).Type().Format(); ok && from.Bias() < format.Bias() {
			return withoutSubnormals(q.operand(inst.Operand(0)))
		}
		return among(quieted(q.operand(inst.Operand(0)).classes))
	case ir.FPTrunc:
		return among(anyClass).inherit(q.float(inst.Operand(0)), fp.AnyNaN, belowZero)
	case ir.SIToFP, ir.UIToFP:
		magnitudeBits := inst.Operand(0).Type().Scalar().Bits
		if inst.Op == ir.SIToFP {
			magnitudeBits--
		}
		return among(normal|fp.PosZero|fp.AnyInf).without(negative, inst.Op == ir.UIToFP).without(fp.AnyInf, magnitudeBits <= format.Bias())
	case ir.BitCast:
		if from := inst.Operand(0); from.Type().Scalar() == ir.Int(format.Width()) {
			return floatOfBits(q.bits(from), format)
		}
	}
	return among(anyClass)
}

// quieted allows for a signaling NaN coming out quiet.
func quieted(classes fp.Class) fp.Class { return classes | classes&fp.SignalingNaN<<1 }

// withoutSubnormals describes the result of scaling denormals up into the normal range.
func withoutSubnormals(x float) float {
	return among(quieted(x.classes)&^subnormal | x.classes&fp.NegSubnormal>>1 | x.classes&fp.PosSubnormal<<1)
}

func floatOfBits(k Bits, format fp.Format) float {
	exponent := format.Inf()
	fraction := format.Sign() - 1 - exponent
	f := among(anyClass).
		without(fp.AnyNaN, k.Zero&exponent != 0 || k.Zero&fraction == fraction).
		without(fp.AnyInf, k.Zero&exponent != 0 || k.One&fraction != 0).
		without(fp.AnyZero, k.One&^format.Sign() != 0)
	switch {
	case k.NonNegative():
		return f.abs()
	case k.Negative():
		return f.abs().negated()
	}
	return f
}

func (q query) arithmeticFloat(inst *ir.Inst, format fp.Format) float {
	x, y := q.operand(inst.Operand(0)), q.operand(inst.Operand(1))
	same := inst.Operand(0) == inst.Operand(1) && q.freeOf(undef, inst.Operand(0))
	numbers := x.never(fp.AnyNaN) && y.never(fp.AnyNaN)
	f := among(anyClass)
	switch inst.Op {
	case ir.FAdd, ir.FSub:
		f = f.without(fp.AnyNaN, numbers && (x.never(fp.AnyInf) || y.never(fp.AnyInf)))
		if inst.Op == ir.FSub {
			return f.without(fp.NegZero, x.never(fp.NegZero) || y.never(fp.PosZero))
		}
		return f.inherit(x.either(y), belowZero, aboveZero).
			without(fp.NegZero, x.never(fp.NegZero) || y.never(fp.NegZero)).
			without(fp.PosZero, same && x.never(fp.PosZero))
	case ir.FMul:
		zeroTimesInf := !x.never(fp.AnyZero) && !y.never(fp.AnyInf) || !y.never(fp.AnyZero) && !x.never(fp.AnyInf)
		if c := ir.Number(inst.Operand(1)); c != nil {
			_, exponent := format.Frexp(c.Bits())
			f = f.without(subnormal, exponent > format.FractionBits())
		}
		f = f.without(^(fp.AnyNaN | fp.AnyZero), x.never(aboveZero|belowZero) || y.never(aboveZero|belowZero))
		return f.withSignOfProduct(x, y).without(negative, same).without(fp.AnyNaN, numbers && !zeroTimesInf)
	case ir.FDiv:
		indefinite := !x.never(fp.AnyZero) && !y.never(fp.AnyZero) || !x.never(fp.AnyInf) && !y.never(fp.AnyInf)
		return f.withSignOfProduct(x, y).without(^(fp.AnyNaN|fp.PosNormal), same).without(fp.AnyNaN, numbers && !indefinite)
	}
	return f.inherit(x, belowZero, aboveZero, negative, positive).without(^(fp.AnyNaN|fp.AnyZero), same).
		without(fp.AnyNaN, numbers && x.never(fp.AnyInf) && y.never(fp.AnyZero))
}

func (f float) withSignOfProduct(x, y float) float {
	alike := func(x, y float) bool { return x.either(y).never(negative) || x.either(y).never(positive) }
	return f.without(negative, alike(x, y)).without(positive, alike(x, y.negated()))
}

// unaryIntrinsics holds the classes of each result, from those of the operand.
var unaryIntrinsics = map[ir.Intrinsic]func(x float) float{
	ir.LLVMFloor: rounded, ir.LLVMCeil: rounded, ir.LLVMTrunc: rounded, ir.LLVMRint: rounded,
	ir.LLVMNearbyint: rounded, ir.LLVMRound: rounded, ir.LLVMRoundeven: rounded,
	ir.LLVMExp: exponential, ir.LLVMExp2: exponential, ir.LLVMExp10: exponential, ir.GCNExp2: exponential,
	ir.LLVMLog: logarithm, ir.LLVMLog2: logarithm, ir.LLVMLog10: logarithm, ir.GCNLog: logarithm,
	ir.LLVMSin: periodic, ir.LLVMCos: periodic,
	ir.LLVMSqrt: func(x float) float {
		return among(anyClass&^belowZero&^subnormal).inherit(x, fp.PosInf, fp.NegZero).without(fp.AnyNaN, x.never(fp.AnyNaN|belowZero))
	},
	ir.GCNRcp: func(x float) float {
		return among(anyClass).inherit(x, fp.AnyNaN, negative, positive).without(fp.AnyInf, x.never(fp.AnyZero|subnormal))
	},
	ir.GCNRsq: func(x float) float {
		return among(fp.AnyNaN|fp.AnyInf|fp.PosZero|fp.PosNormal).without(fp.AnyNaN, x.never(fp.AnyNaN|belowZero)).
			without(fp.PosZero, x.never(fp.PosInf)).without(fp.NegInf, x.never(fp.NegZero)).without(fp.PosInf, x.never(fp.PosZero))
	},
}

func rounded(x float) float {
	return among(anyClass&^subnormal).inherit(x, fp.AnyNaN, fp.PosInf, fp.NegInf, negative, positive)
}

func exponential(x float) float {
	return among(positive|fp.AnyNaN).inherit(x, fp.AnyNaN).without(fp.PosInf, x.never(aboveZero)).
		without(fp.PosZero|fp.PosSubnormal, x.never(belowZero))
}

func logarithm(x float) float {
	return among(anyClass&^fp.NegZero).inherit(x, fp.PosInf).without(fp.NegInf, x.never(fp.AnyZero)).
		without(fp.AnyNaN, x.never(fp.AnyNaN|belowZero))
}

func periodic(x float) float {
	return among(anyClass&^fp.AnyInf).without(fp.AnyNaN, x.never(fp.AnyNaN|fp.AnyInf))
}

func (q query) callFloat(call *ir.Inst, format fp.Format) float {
	in, mode, f := call.Intrinsic(), q.mode(call), among(anyClass)
	if transfer, ok := unaryIntrinsics[in]; ok {
		if format == fp.Single && (in == ir.GCNRcp || in == ir.GCNRsq || in == ir.GCNExp2 || in == ir.GCNLog) {
			// These instructions flush whatever the mode.
			return transfer(q.float(call.Arg(0)).flushed(target.PreserveSign)).without(subnormal, true)
		}
		return transfer(q.operand(call.Arg(0))).flushed(mode.Output)
	}
	switch in {
	case ir.LLVMFabs:
		return q.float(call.Arg(0)).abs()
	case ir.LLVMCopysign:
		magnitude, sign := q.float(call.Arg(0)).abs(), q.float(call.Arg(1)).sign()
		return [...]float{signUnknown: magnitude.either(magnitude.negated()), signClear: magnitude, signSet: magnitude.negated()}[sign]
	case ir.LLVMArithmeticFence:
		return q.float(call.Arg(0))
	case ir.LLVMCanonicalize:
		f = among(quieted(q.operand(call.Arg(0)).classes) &^ fp.SignalingNaN).flushed(mode.Output)
		return f.without(subnormal, mode.Input.Flushes() || mode.Output.Flushes())
	case ir.LLVMMinnum, ir.LLVMMinimumnum, ir.LLVMMinimum:
		return larger(q.operand(call.Arg(0)).negated(), q.operand(call.Arg(1)).negated(), in == ir.LLVMMinimum).negated()
	case ir.LLVMMaxnum, ir.LLVMMaximumnum, ir.LLVMMaximum:
		return larger(q.operand(call.Arg(0)), q.operand(call.Arg(1)), in == ir.LLVMMaximum)
	case ir.LLVMFma, ir.LLVMFmuladd:
		if call.Arg(0) == call.Arg(1) && q.freeOf(undef, call.Arg(0)) {
			return f.without(negative, q.float(call.Arg(2)).never(belowZero))
		}
	case ir.LLVMLdexp:
		return q.scaled(q.operand(call.Arg(0)), call.Arg(1), format).flushed(mode.Output)
	case ir.LLVMPowi:
		return f.without(negative, q.float(call.Arg(0)).never(negative))
	}
	return f
}

// larger describes a maximum, which either passes a NaN on or prefers the other operand.
func larger(x, y float, nanWins bool) float {
	bounds := func(f float) bool { return f.never(belowZero) && (nanWins || f.never(fp.AnyNaN)) }
	f := among(quieted(x.classes | y.classes))
	return f.without(fp.AnyNaN, !nanWins && (x.never(fp.AnyNaN) || y.never(fp.AnyNaN))).without(belowZero, bounds(x) || bounds(y))
}

// scaled describes ldexp.
func (q query) scaled(x float, exponent ir.Value, format fp.Format) float {
	f := among(anyClass).inherit(x, fp.AnyNaN, negative, positive, belowZero, aboveZero)
	k := q.bits(exponent)
	if k.Width > 64 {
		return f
	}
	if k.signedMax() <= 0 {
		f = f.inherit(x, fp.PosInf, fp.NegInf)
	}
	if k.signedMin() >= 0 {
		f = f.inherit(x, fp.PosSubnormal, fp.NegSubnormal, fp.PosZero, fp.NegZero)
	}
	return f.without(subnormal, k.signedMin() >= int64(format.FractionBits()))
}
