package legalize

import (
	"math"

	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/floats"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/fp"
)

// Most Evergreen CPUs have no fused multiply-add with which to refine an estimate.
// So the operations that must round correctly work on the significands as integers:
// the hardware's approximation gives the leading bits, and the exact remainder the rest.
//
// IR has no intrinsics for R600's approximations, so those of GCN stand for them.

var floatOperations = expand.Rule{Name: "float-operation", Why: "no one instruction does it", Match: func(inst *ir.Inst) expand.Expansion {
	if inst.Op == ir.FDiv {
		return expand.One(divide)
	}
	if compute := floatFunctions[inst.Intrinsic()]; compute != nil {
		return floats.OnFloat(compute)
	}
	return nil
}}

type floatFunction = func(m floats.Arith, x ir.Value, inst *ir.Inst) ir.Value

var floatFunctions = map[ir.Intrinsic]floatFunction{
	ir.LLVMSqrt: squareRoot, ir.LLVMIsFpclass: classify,
	ir.LLVMExp: exponential(math.Log2E), ir.LLVMExp10: exponential(math.Ln10 * math.Log2E),
	ir.LLVMLog: logarithm(math.Ln2), ir.LLVMLog10: logarithm(math.Ln2 * math.Log10E),
	ir.LLVMLdexp: func(m floats.Arith, x ir.Value, inst *ir.Inst) ir.Value {
		const enough = 512
		significand, exponent := unpack(m, x)
		by := m.Apply(ir.LLVMSmax, m.Apply(ir.LLVMSmin, inst.Arg(1), i32(enough)), i32(-enough))
		scaled := pack(m, m.OpInt(ir.Shl, significand, extraBits), m.Op(ir.Add, exponent, by))
		return m.Select(isOrdinary(m, x), m.Signed(scaled, x), x)
	},
	ir.GCNFrexpMant: func(m floats.Arith, x ir.Value, _ *ir.Inst) ir.Value {
		significand, _ := unpack(m, x)
		fraction := m.FromBits(m.OpInt(ir.Add, significand, (bias-2)<<fractionBits), ir.Float)
		return m.Select(isOrdinary(m, x), m.Signed(fraction, x), x)
	},
	ir.GCNFrexpExp: func(m floats.Arith, x ir.Value, _ *ir.Inst) ir.Value {
		_, exponent := unpack(m, x)
		return m.Select(isOrdinary(m, x), m.OpInt(ir.Sub, exponent, bias-1), i32(0))
	},
}

// The layout of a float.
const (
	fractionBits = 23
	bias         = 127
	smallest     = 1 << fractionBits // the bits of the least normal number
	infinity     = 0xff << fractionBits
	quiet        = infinity | smallest/2
	// extraBits is how many bits [pack] wants below the last that it keeps.
	extraBits = 2
)

func i32(n int64) ir.Value { return ir.ConstInt(ir.I32, n) }

func magnitude(m floats.Arith, x ir.Value) ir.Value { return m.Low(m.Bits(x), 31) }

// within tests whether an integer is at least from and below to.
func within(m floats.Arith, x ir.Value, from, to int64) ir.Value {
	return m.CompareInt(ir.IntULT, m.OpInt(ir.Sub, x, from), to-from)
}

// isOrdinary tests whether a float is finite and not zero.
func isOrdinary(m floats.Arith, x ir.Value) ir.Value { return within(m, magnitude(m, x), 1, infinity) }

// unpack gives an ordinary float's significand, of exactly 24 bits, and the biased exponent that goes with it.
func unpack(m floats.Arith, x ir.Value) (significand, exponent ir.Value) {
	bits := magnitude(m, x)
	zeros := m.Apply(ir.LLVMCtlz, bits, ir.ConstBool(false))
	shift := m.Apply(ir.LLVMSmax, m.OpInt(ir.Sub, zeros, 31-fractionBits), i32(0))
	bits = m.Op(ir.Shl, bits, shift)
	return m.OpInt(ir.Or, m.Low(bits, fractionBits), smallest), m.Op(ir.Sub, m.OpInt(ir.LShr, bits, fractionBits), shift)
}

// pack rounds a significand of exactly 26 bits, whose last says whether any further one is set.
func pack(m floats.Arith, significand, exponent ir.Value) ir.Value {
	field := m.Apply(ir.LLVMSmax, exponent, i32(1))
	dropped := m.OpInt(ir.Add, m.Apply(ir.LLVMSmin, m.Op(ir.Sub, field, exponent), i32(fractionBits+extraBits+1)), extraBits)
	belowHalf := m.OpInt(ir.Sub, m.Op(ir.Shl, i32(1), m.OpInt(ir.Sub, dropped, 1)), 1)
	odd := m.Low(m.Op(ir.LShr, significand, dropped), 1)
	rounded := m.Op(ir.LShr, m.Op(ir.Add, m.Op(ir.Add, significand, belowHalf), odd), dropped)
	// The leading bit, and a carry out of it, add to the exponent.
	bits := m.Op(ir.Add, rounded, m.OpInt(ir.Shl, m.OpInt(ir.Sub, field, 1), fractionBits))
	return m.FromBits(m.Select(m.CompareInt(ir.IntSGT, exponent, 2*bias), i32(infinity), bits), ir.Float)
}

// complete adds the last bits to an estimate that is short by less than 16, and one
// that says whether the result is exact. cost gives what a step takes off the remainder.
func complete(m floats.Arith, estimate, remainder ir.Value, cost func(estimate ir.Value, step int64) ir.Value) ir.Value {
	for step := int64(8); step > 0; step /= 2 {
		price := cost(estimate, step)
		fits := m.Compare(ir.IntUGE, remainder, price)
		estimate, remainder = m.Select(fits, m.OpInt(ir.Add, estimate, step), estimate), m.Select(fits, m.Op(ir.Sub, remainder, price), remainder)
	}
	return m.Op(ir.Or, m.OpInt(ir.Shl, estimate, 1), m.Apply(ir.LLVMUmin, remainder, i32(1)))
}

// fromBelow turns an approximation of a 25-bit integer, off by at most 7, into an estimate for [complete].
func fromBelow(m floats.Arith, approximation ir.Value) ir.Value {
	return m.OpInt(ir.Sub, m.Cast(ir.FPToUI, approximation, ir.I32), 8)
}

func divide(b rewrite.Builder, inst *ir.Inst) ir.Value {
	m, x, y := floats.Arith{Builder: b, Type: ir.Float}, inst.Operand(0), inst.Operand(1)
	if inst.Flags&(ir.AllowReciprocal|ir.ApproxFunc) != 0 {
		return m.Mul(x, m.Apply(ir.GCNRcp, y))
	}
	dividend, exponentX := unpack(m, x)
	divisor, exponentY := unpack(m, y)
	doubled := m.Cast(ir.ZExt, m.Compare(ir.IntULT, dividend, divisor), ir.I32)
	dividend = m.Op(ir.Shl, dividend, doubled)
	exponent := m.OpInt(ir.Add, m.Op(ir.Sub, m.Op(ir.Sub, exponentX, exponentY), doubled), bias)

	const scale = fractionBits + 1
	inverse := m.Apply(ir.GCNRcp, m.Cast(ir.UIToFP, divisor, ir.Float))
	estimate := fromBelow(m, m.Mul(m.Mul(m.Cast(ir.UIToFP, dividend, ir.Float), m.Of(1<<scale)), inverse))
	remainder := m.Op(ir.Sub, m.OpInt(ir.Shl, dividend, scale), m.Op(ir.Mul, estimate, divisor))
	quotient := complete(m, estimate, remainder, func(_ ir.Value, step int64) ir.Value { return m.OpInt(ir.Mul, divisor, step) })

	// With a zero, an infinity or a NaN, an ordinary divisor matters only by its sign.
	special := m.Mul(x, m.Select(isOrdinary(m, y), m.Signed(m.Of(1), y), m.Apply(ir.GCNRcp, y)))
	sign := m.FromBits(m.Op(ir.Xor, m.Bits(x), m.Bits(y)), ir.Float)
	return m.Select(m.Op(ir.And, isOrdinary(m, x), isOrdinary(m, y)), m.Signed(pack(m, quotient, exponent), sign), special)
}

func squareRoot(m floats.Arith, x ir.Value, inst *ir.Inst) ir.Value {
	rough := m.Apply(ir.GCNSqrt, x)
	if inst.Flags.Has(ir.ApproxFunc) {
		return rough
	}
	significand, exponent := unpack(m, x)
	exponent = m.OpInt(ir.Add, exponent, bias)
	significand = m.Op(ir.Shl, significand, m.Low(exponent, 1))

	const scale = fractionBits + 2
	estimate := fromBelow(m, m.Apply(ir.GCNSqrt, m.Mul(m.Cast(ir.UIToFP, significand, ir.Float), m.Of(1<<scale))))
	remainder := m.Op(ir.Sub, m.OpInt(ir.Shl, significand, scale), m.Op(ir.Mul, estimate, estimate))
	root := complete(m, estimate, remainder, func(estimate ir.Value, step int64) ir.Value {
		return m.OpInt(ir.Add, m.OpInt(ir.Mul, estimate, 2*step), step*step)
	})
	return m.Select(within(m, m.Bits(x), 1, infinity), pack(m, root, m.OpInt(ir.AShr, exponent, 1)), rough)
}

// classRanges gives the bits of each class of floats. A NaN has either sign.
var classRanges = []struct {
	positive, negative fp.Class
	from, to           int64
}{
	{fp.PosZero, fp.NegZero, 0, 1},
	{fp.PosSubnormal, fp.NegSubnormal, 1, smallest},
	{fp.PosNormal, fp.NegNormal, smallest, infinity},
	{fp.PosInf, fp.NegInf, infinity, infinity + 1},
	{fp.SignalingNaN, fp.SignalingNaN, infinity + 1, quiet},
	{fp.QuietNaN, fp.QuietNaN, quiet, 1 << 31},
}

func classify(m floats.Arith, x ir.Value, inst *ir.Inst) ir.Value {
	wanted := fp.Class(ir.Number(inst.Arg(1)).Bits())
	var found ir.Value = ir.ConstBool(false)
	for _, r := range classRanges {
		switch positive, negative := wanted&r.positive != 0, wanted&r.negative != 0; {
		case positive && negative:
			found = m.Op(ir.Or, found, within(m, magnitude(m, x), r.from, r.to))
		case positive:
			found = m.Op(ir.Or, found, within(m, m.Bits(x), r.from, r.to))
		case negative:
			found = m.Op(ir.Or, found, within(m, m.Bits(x), 1<<31+r.from, 1<<31+r.to))
		}
	}
	return found
}

// exponential raises to x the base with a given binary logarithm. The product of
// the upper halves of both is exact, and the rest is too small for its error to show.
func exponential(log2Base float64) floatFunction {
	const upperHalf = -1 << 12
	leading := float64(math.Float32frombits(uint32(int32(math.Float32bits(float32(log2Base))) & upperHalf)))
	return func(m floats.Arith, x ir.Value, inst *ir.Inst) ir.Value {
		rough := m.Apply(ir.LLVMExp2, m.Mul(x, m.Of(log2Base)))
		if inst.Flags.Has(ir.ApproxFunc) {
			return rough
		}
		high := m.FromBits(m.OpInt(ir.And, m.Bits(x), upperHalf), ir.Float)
		rest := m.Sum(m.Mul(m.Sub(x, high), m.Of(log2Base)), m.Mul(high, m.Of(log2Base-leading)))
		fine := m.Mul(m.Apply(ir.LLVMExp2, m.Mul(high, m.Of(leading))), m.Apply(ir.LLVMExp2, rest))
		return m.Select(m.Is(m.Abs(x), ir.FloatOLT, 256), fine, rough)
	}
}

// logarithm scales the binary logarithm by that of 2 in the wanted base.
func logarithm(logOf2 float64) floatFunction {
	return func(m floats.Arith, x ir.Value, _ *ir.Inst) ir.Value {
		return m.Mul(m.Apply(ir.LLVMLog2, x), m.Of(logOf2))
	}
}
