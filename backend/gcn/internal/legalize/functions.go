package legalize

import (
	"math"

	"wavestep/backend/internal/expand"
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
	case !ok || in == ir.LLVMPow && !inst.Flags.Has(ir.ApproxFunc):
		return nil
	case t == ir.Half:
		return throughFloat
	case t == ir.Float:
		return onFloat(compute)
	case in == ir.LLVMSqrt:
		return onFloat(sqrt64)
	}
	return nil
}}

var floatFunctions = map[ir.Intrinsic]func(m arith, x ir.Value, inst *ir.Inst) ir.Value{
	ir.LLVMSqrt: sqrt32,
	ir.LLVMSin:  inTurns(ir.GCNSin), ir.LLVMCos: inTurns(ir.GCNCos),
	ir.LLVMExp2: exp2, ir.LLVMExp: exponential(math.Log2E), ir.LLVMExp10: exponential(math.Ln10 * math.Log2E),
	ir.LLVMLog2: log2, ir.LLVMLog: logarithm(math.Ln2), ir.LLVMLog10: logarithm(math.Ln2 * math.Log10E),
	ir.LLVMPow: func(m arith, x ir.Value, inst *ir.Inst) ir.Value {
		return exp2(m, m.Unary(ir.GCNFmulLegacy, inst.Arg(1), log2(m, x, inst)), inst)
	},
}

// orItself returns x where it is zero or +infinity, which are their own roots.
func orItself(m arith, x, root ir.Value) ir.Value {
	own := ir.ConstInt(ir.I32, int64(fp.NegZero|fp.PosZero|fp.PosInf))
	return m.Select(m.Intrinsic(ir.LLVMIsFpclass, ir.I1, x, own), x, root)
}

// sqrt32 rounds correctly: the signs of two residuals say whether a neighbour of the estimate is nearer.
func sqrt32(m arith, x ir.Value, inst *ir.Inst) ir.Value {
	// Scaled so, no residual is a denormal.
	tiny := m.is(x, ir.FloatOLT, 0x1p-64)
	scaled := m.scaleIf(tiny, x, 64)
	estimate := m.Unary(ir.GCNSqrt, scaled)
	if inst.Flags.Has(ir.ApproxFunc) {
		return m.scaleIf(tiny, estimate, -32)
	}
	neighbour := func(step int64) (value, residual ir.Value) {
		value = m.FromBits(m.OpInt(ir.Add, m.Bits(estimate), step), ir.Float)
		return value, m.fma(m.FNeg(value), estimate, scaled)
	}
	below, pastBelow := neighbour(-1)
	above, pastAbove := neighbour(1)
	root := m.Select(m.is(pastAbove, ir.FloatOGT, 0), above, m.Select(m.is(pastBelow, ir.FloatOLE, 0), below, estimate))
	return orItself(m, scaled, m.scaleIf(tiny, root, -32))
}

// sqrt64 refines the root and half its reciprocal together (Goldschmidt), and then the root twice more.
func sqrt64(m arith, x ir.Value, _ *ir.Inst) ir.Value {
	tiny := m.is(x, ir.FloatOLT, 0x1p-768)
	scaled := m.scaleIf(tiny, x, 256)
	inverse := m.Unary(ir.GCNRsq, scaled)
	root, half := m.mul(scaled, inverse), m.mul(inverse, m.of(0.5))
	miss := m.fma(m.FNeg(half), root, m.of(0.5))
	root, half = m.fma(root, miss, root), m.fma(half, miss, half)
	for range 2 {
		root = m.fma(m.fma(m.FNeg(root), root, scaled), half, root)
	}
	return orItself(m, scaled, m.scaleIf(tiny, root, -128))
}

// inTurns gives the hardware the angle as a fraction of the circle.
func inTurns(in ir.Intrinsic) func(arith, ir.Value, *ir.Inst) ir.Value {
	return func(m arith, x ir.Value, _ *ir.Inst) ir.Value { return m.Unary(in, m.mul(x, m.of(0.5/math.Pi))) }
}

func exp2(m arith, x ir.Value, _ *ir.Inst) ir.Value {
	tiny := m.is(x, ir.FloatOLT, -126)
	return m.scaleIf(tiny, m.Unary(ir.GCNExp2, m.add(x, m.Select(tiny, m.of(64), m.of(0)))), -64)
}

func log2(m arith, x ir.Value, _ *ir.Inst) ir.Value {
	tiny := m.is(x, ir.FloatOLT, 0x1p-126)
	return m.sub(m.Unary(ir.GCNLog, m.scaleIf(tiny, x, 32)), m.Select(tiny, m.of(32), m.of(0)))
}

// timesExactly multiplies by a constant with twice the precision of a float.
func timesExactly(m arith, x ir.Value, factor float64) (high, low ir.Value) {
	leading := float64(float32(factor))
	high = m.mul(x, m.of(leading))
	return high, m.fma(x, m.of(factor-leading), m.fma(x, m.of(leading), m.FNeg(high)))
}

// exponential raises to x the base with a given binary logarithm.
func exponential(log2Base float64) func(arith, ir.Value, *ir.Inst) ir.Value {
	return func(m arith, x ir.Value, inst *ir.Inst) ir.Value {
		if inst.Flags.Has(ir.ApproxFunc) {
			return exp2(m, m.mul(x, m.of(log2Base)), inst)
		}
		high, low := timesExactly(m, x, log2Base)
		whole := m.Unary(ir.LLVMRint, high)
		result := m.scale(m.Unary(ir.GCNExp2, m.add(m.sub(high, whole), low)), m.Cast(ir.FPToSI, whole, ir.I32))
		// Far outside the range of floats, the reduction itself breaks down.
		result = m.Select(m.is(high, ir.FloatOLT, -256), m.of(0), result)
		return m.Select(m.is(high, ir.FloatOGT, 256), m.of(math.Inf(1)), result)
	}
}

// logarithm scales the binary logarithm by that of 2 in the wanted base.
func logarithm(logOf2 float64) func(arith, ir.Value, *ir.Inst) ir.Value {
	return func(m arith, x ir.Value, inst *ir.Inst) ir.Value {
		binary := log2(m, x, inst)
		if inst.Flags.Has(ir.ApproxFunc) {
			return m.mul(binary, m.of(logOf2))
		}
		return m.Select(m.is(m.abs(binary), ir.FloatOLT, math.Inf(1)), m.add(timesExactly(m, binary, logOf2)), binary)
	}
}
