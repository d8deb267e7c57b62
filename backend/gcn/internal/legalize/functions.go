package legalize

import (
	"math"

	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/floats"
	"wavestep/ir"
	"wavestep/ir/fp"
)

// functions builds the elementary functions on the hardware's approximations, which
// are good to 1 ulp but take no denormals. Of those on doubles there is only sqrt;
// selection refuses the others.
var functions = expand.Rule{Name: "function", Why: "the hardware only approximates it", Match: func(inst *ir.Inst) expand.Expansion {
	in := inst.Intrinsic()
	compute, ok := floatFunctions[in]
	switch t := inst.Type(); {
	case !ok:
		return nil
	case t == ir.Half:
		return floats.ThroughFloat
	case t == ir.Float:
		return floats.OnFloat(compute)
	case in == ir.LLVMSqrt:
		return floats.OnFloat(sqrt64)
	}
	return nil
}}

var floatFunctions = map[ir.Intrinsic]func(m floats.Arith, x ir.Value, inst *ir.Inst) ir.Value{
	ir.LLVMSqrt: sqrt32,
	ir.LLVMSin:  inTurns(ir.GCNSin), ir.LLVMCos: inTurns(ir.GCNCos),
	ir.LLVMExp2: exp2, ir.LLVMExp: exponential(math.Log2E), ir.LLVMExp10: exponential(math.Ln10 * math.Log2E),
	ir.LLVMLog2: log2, ir.LLVMLog: logarithm(math.Ln2), ir.LLVMLog10: logarithm(math.Ln2 * math.Log10E),
	ir.LLVMPow: power,
}

// orItself returns x where it is zero or +infinity, which are their own roots.
func orItself(m floats.Arith, x, root ir.Value) ir.Value {
	own := ir.ConstInt(ir.I32, int64(fp.NegZero|fp.PosZero|fp.PosInf))
	return m.Select(m.Intrinsic(ir.LLVMIsFpclass, ir.I1, x, own), x, root)
}

// sqrt32 rounds correctly: the signs of two residuals say whether a neighbour of the estimate is nearer.
func sqrt32(m floats.Arith, x ir.Value, inst *ir.Inst) ir.Value {
	// Scaled so, no residual is a denormal.
	tiny := m.Is(x, ir.FloatOLT, 0x1p-64)
	scaled := m.ScaleIf(tiny, x, 64)
	estimate := m.Apply(ir.GCNSqrt, scaled)
	if inst.Flags.Has(ir.ApproxFunc) {
		return m.ScaleIf(tiny, estimate, -32)
	}
	neighbour := func(step int64) (value, residual ir.Value) {
		value = m.FromBits(m.OpInt(ir.Add, m.Bits(estimate), step), ir.Float)
		return value, m.FMA(m.FNeg(value), estimate, scaled)
	}
	below, pastBelow := neighbour(-1)
	above, pastAbove := neighbour(1)
	root := m.Select(m.Is(pastAbove, ir.FloatOGT, 0), above, m.Select(m.Is(pastBelow, ir.FloatOLE, 0), below, estimate))
	return orItself(m, scaled, m.ScaleIf(tiny, root, -32))
}

// sqrt64 refines the root and half its reciprocal together (Goldschmidt), and then the root twice more.
func sqrt64(m floats.Arith, x ir.Value, _ *ir.Inst) ir.Value {
	tiny := m.Is(x, ir.FloatOLT, 0x1p-768)
	scaled := m.ScaleIf(tiny, x, 256)
	inverse := m.Apply(ir.GCNRsq, scaled)
	root, half := m.Mul(scaled, inverse), m.Mul(inverse, m.Of(0.5))
	miss := m.FMA(m.FNeg(half), root, m.Of(0.5))
	root, half = m.FMA(root, miss, root), m.FMA(half, miss, half)
	for range 2 {
		root = m.FMA(m.FMA(m.FNeg(root), root, scaled), half, root)
	}
	return orItself(m, scaled, m.ScaleIf(tiny, root, -128))
}

// inTurns gives the hardware the angle as a fraction of the circle.
func inTurns(in ir.Intrinsic) func(floats.Arith, ir.Value, *ir.Inst) ir.Value {
	return func(m floats.Arith, x ir.Value, _ *ir.Inst) ir.Value { return m.Apply(in, m.Mul(x, m.Of(0.5/math.Pi))) }
}

func exp2(m floats.Arith, x ir.Value, _ *ir.Inst) ir.Value {
	tiny := m.Is(x, ir.FloatOLT, -126)
	return m.ScaleIf(tiny, m.Apply(ir.GCNExp2, m.Sum(x, m.Select(tiny, m.Of(64), m.Of(0)))), -64)
}

func log2(m floats.Arith, x ir.Value, _ *ir.Inst) ir.Value {
	tiny := m.Is(x, ir.FloatOLT, 0x1p-126)
	return m.Sub(m.Apply(ir.GCNLog, m.ScaleIf(tiny, x, 32)), m.Select(tiny, m.Of(32), m.Of(0)))
}

// timesExactly multiplies by a constant with twice the precision of a float.
func timesExactly(m floats.Arith, x ir.Value, factor float64) (high, low ir.Value) {
	leading := float64(float32(factor))
	high = m.Mul(x, m.Of(leading))
	return high, m.FMA(x, m.Of(factor-leading), m.FMA(x, m.Of(leading), m.FNeg(high)))
}

// exponential raises to x the base with a given binary logarithm.
func exponential(log2Base float64) func(floats.Arith, ir.Value, *ir.Inst) ir.Value {
	return func(m floats.Arith, x ir.Value, inst *ir.Inst) ir.Value {
		if inst.Flags.Has(ir.ApproxFunc) {
			return exp2(m, m.Mul(x, m.Of(log2Base)), inst)
		}
		high, low := timesExactly(m, x, log2Base)
		whole := m.Apply(ir.LLVMRint, high)
		result := m.Scale(m.Apply(ir.GCNExp2, m.Sum(m.Sub(high, whole), low)), m.Cast(ir.FPToSI, whole, ir.I32))
		// Far outside the range of floats, the reduction itself breaks down.
		result = m.Select(m.Is(high, ir.FloatOLT, -256), m.Of(0), result)
		return m.Select(m.Is(high, ir.FloatOGT, 256), m.Of(math.Inf(1)), result)
	}
}

// logarithm scales the binary logarithm by that of 2 in the wanted base.
func logarithm(logOf2 float64) func(floats.Arith, ir.Value, *ir.Inst) ir.Value {
	return func(m floats.Arith, x ir.Value, inst *ir.Inst) ir.Value {
		binary := log2(m, x, inst)
		if inst.Flags.Has(ir.ApproxFunc) {
			return m.Mul(binary, m.Of(logOf2))
		}
		return m.Select(m.Is(m.Abs(binary), ir.FloatOLT, math.Inf(1)), m.Sum(timesExactly(m, binary, logOf2)), binary)
	}
}

// power goes through the logarithm, so its error grows with the exponent of the result.
func power(m floats.Arith, x ir.Value, inst *ir.Inst) ir.Value {
	y := inst.Arg(1)
	// This product takes zero times anything as zero, which makes pow(1, y) and pow(x, 0) one.
	magnitude := exp2(m, m.Apply(ir.GCNFmulLegacy, y, log2(m, m.Abs(x), inst)), inst)
	fractional := func(v ir.Value) ir.Value { return m.Compare(ir.FloatUNE, m.Apply(ir.LLVMTrunc, v), v) }
	odd := m.Op(ir.And, m.Not(fractional(y)), fractional(m.Mul(y, m.Of(0.5))))
	negative := m.Op(ir.And, m.Is(x, ir.FloatOLT, 0), m.Is(x, ir.FloatOGT, math.Inf(-1)))
	result := m.Select(odd, m.Apply(ir.LLVMCopysign, magnitude, x), magnitude)
	return m.Select(m.Op(ir.And, negative, fractional(y)), m.Of(math.NaN()), result)
}
