// Package expand writes integer division in terms of instructions that GCN has.
// amdgpu-codegenprepare and the back end share it.
//
// Each function takes scalar i32 operands and one of udiv, sdiv, urem and srem, and
// returns an i32.
package expand

import (
	"wavestep/ir"
	"wavestep/ir/target"
)

// SmallDividendBits bounds the dividends of [DivideSmall]: their magnitude is at most 2^22.
//
// With a reciprocal one step from the nearest float, and the product rounded, the
// estimate of a/b is off by less than a/(b*2^22), which is at most 1/b: too little to
// carry it up to the next integer, and too little to lose more than one.
const SmallDividendBits = 22

func i32(n int64) ir.Value { return ir.ConstInt(ir.I32, n) }

func isSigned(op ir.Opcode) bool   { return op == ir.SDiv || op == ir.SRem }
func isQuotient(op ir.Opcode) bool { return op == ir.SDiv || op == ir.UDiv }

// DivideSmall divides in floating point, then adds one if the remainder shows that
// the estimate fell short. x must be within [SmallDividendBits], and y within 24 bits.
func DivideSmall(b *ir.Builder, cpu *target.CPU, op ir.Opcode, x, y ir.Value) ir.Value {
	step, toFloat, toInt := i32(1), ir.UIToFP, ir.FPToUI
	if isSigned(op) {
		sign := b.Binary(ir.AShr, b.Binary(ir.Xor, x, y), i32(30))
		step, toFloat, toInt = b.Binary(ir.Or, sign, i32(1)), ir.SIToFP, ir.FPToSI
	}
	mad := ir.LLVMFma
	if cpu.Has(target.MadF32) {
		mad = ir.GCNFmadFtz
	}
	call := func(in ir.Intrinsic, args ...ir.Value) ir.Value { return b.Intrinsic(in, ir.Float, args...) }
	fx, fy := b.Cast(toFloat, x, ir.Float), b.Cast(toFloat, y, ir.Float)
	estimate := call(ir.LLVMTrunc, b.Binary(ir.FMul, fx, call(ir.GCNRcp, fy)))
	rest := call(mad, b.FNeg(estimate), fy, fx)
	quotient := b.Cast(toInt, estimate, ir.I32)
	short := b.Compare(ir.FloatOGE, call(ir.LLVMFabs, rest), call(ir.LLVMFabs, fy))
	quotient = b.Binary(ir.Add, quotient, b.Select(short, step, i32(0)))
	if isQuotient(op) {
		return quotient
	}
	return b.Binary(ir.Sub, x, b.Binary(ir.Mul, quotient, y))
}

// Divide divides any operands.
func Divide(b *ir.Builder, op ir.Opcode, x, y ir.Value) ir.Value {
	if isSigned(op) {
		return DivideSigned(b, op, x, y, b.Binary(ir.AShr, x, i32(31)), b.Binary(ir.AShr, y, i32(31)))
	}
	return divideUnsigned(b, op, x, y)
}

// DivideSigned is [Divide] for sdiv and srem, given each operand's sign as 0 or -1.
func DivideSigned(b *ir.Builder, op ir.Opcode, x, y, signX, signY ir.Value) ir.Value {
	sign := signX
	if isQuotient(op) {
		sign = b.Binary(ir.Xor, signX, signY)
	}
	x, y = b.Binary(ir.Add, x, signX), b.Binary(ir.Add, y, signY)
	magnitude := divideUnsigned(b, op, b.Binary(ir.Xor, x, signX), b.Binary(ir.Xor, y, signY))
	return b.Binary(ir.Sub, b.Binary(ir.Xor, magnitude, sign), sign)
}

// divideUnsigned follows Rodeheffer, "Software Integer Division" (2008): estimate
// 2^32/y from below, improve that by one Newton step, and correct the quotient,
// which is then at most 2 too small. The scale is LLVM's. It is safe for every y if rcp
// rounds to nearest or down; for 34 divisors rcp must not round up instead.
func divideUnsigned(b *ir.Builder, op ir.Opcode, x, y ir.Value) ir.Value {
	const justBelow2To32 = 1<<32 - 512
	reciprocal := b.Intrinsic(ir.GCNRcp, ir.Float, b.Cast(ir.UIToFP, y, ir.Float))
	inverse := b.Cast(ir.FPToUI, b.Binary(ir.FMul, reciprocal, ir.ConstFloat(ir.Float, justBelow2To32)), ir.I32)
	shortfall := b.Binary(ir.Mul, b.Binary(ir.Sub, i32(0), y), inverse)
	inverse = b.Binary(ir.Add, inverse, highProduct(b, inverse, shortfall))

	quotient := highProduct(b, x, inverse)
	rest := b.Binary(ir.Sub, x, b.Binary(ir.Mul, quotient, y))
	for round := range 2 {
		short := b.Compare(ir.IntUGE, rest, y)
		if isQuotient(op) {
			quotient = b.Select(short, b.Binary(ir.Add, quotient, i32(1)), quotient)
			if round == 1 {
				return quotient
			}
		}
		rest = b.Select(short, b.Binary(ir.Sub, rest, y), rest)
	}
	return rest
}

// highProduct returns the upper half of x*y. It leaves the lower half unused, as LLVM does.
func highProduct(b *ir.Builder, x, y ir.Value) ir.Value {
	product := b.Binary(ir.Mul, b.Cast(ir.ZExt, x, ir.I64), b.Cast(ir.ZExt, y, ir.I64))
	b.Cast(ir.Trunc, product, ir.I32)
	return b.Cast(ir.Trunc, b.Binary(ir.LShr, product, ir.ConstInt(ir.I64, 32)), ir.I32)
}
