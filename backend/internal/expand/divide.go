package expand

import (
	"math/big"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// Division describes a udiv, sdiv, urem or srem.
type Division struct {
	Signed, Remainder bool
	X, Y              ir.Value
}

// DivisionOf returns the division that an instruction is, if it is one.
func DivisionOf(inst *ir.Inst) (Division, bool) {
	if op := inst.Op; op == ir.UDiv || op == ir.SDiv || op == ir.URem || op == ir.SRem {
		return Division{op == ir.SDiv || op == ir.SRem, op == ir.URem || op == ir.SRem, inst.Operand(0), inst.Operand(1)}, true
	}
	return Division{}, false
}

// Unsigned divides, given a way to divide magnitudes.
func (d Division) Unsigned(b rewrite.Builder, divide func(b rewrite.Builder, x, y ir.Value) (quotient, remainder ir.Value)) ir.Value {
	var signX, signY ir.Value = ir.Zero(d.X.Type()), ir.Zero(d.X.Type())
	if d.Signed {
		signX, signY = b.Sign(d.X), b.Sign(d.Y)
	}
	quotient, remainder := divide(b, Magnitude(b, d.X, signX), Magnitude(b, d.Y, signY))
	if d.Remainder {
		return Magnitude(b, remainder, signX)
	}
	return Magnitude(b, quotient, b.Op(ir.Xor, signX, signY))
}

// Divisions leaves only divisions of i32 and i64 by a variable.
var Divisions = Rule{"divide", "there is no instruction that divides", func(inst *ir.Inst) Expansion {
	d, ok := DivisionOf(inst)
	if !ok {
		return nil
	}
	t := inst.Type()
	_, powerOfTwo := rewrite.Log2(d.Y)
	switch word := t == ir.I32 || t == ir.I64; {
	case powerOfTwo && !d.Signed, word && ir.Number(d.Y) != nil:
		return One(func(b rewrite.Builder, _ *ir.Inst) ir.Value { return d.byConstant(b) })
	case t.Bits > 64:
		return One(func(b rewrite.Builder, _ *ir.Inst) ir.Value { return d.Unsigned(b, BitByBit) })
	case !word:
		return One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
			wide, extend := ir.Int((t.Bits+31)/32*32), ir.Extension(d.Signed)
			return b.Cast(ir.Trunc, b.Op(inst.Op, b.Cast(extend, d.X, wide), b.Cast(extend, d.Y, wide)), t)
		})
	}
	return nil
}}

// byConstant multiplies by a scaled reciprocal (Granlund and Montgomery, "Division
// by Invariant Integers using Multiplication", 1994).
func (d Division) byConstant(b rewrite.Builder) ir.Value {
	divisor := ir.Number(d.Y)
	var quotient ir.Value
	switch exponent, powerOfTwo := rewrite.Log2(d.Y); {
	case divisor.IsZero():
		return divisor // Undefined behaviour: any value will do.
	case d.Signed:
		quotient = signedQuotient(b, d.X, new(big.Int).Abs(divisor.SignedBig()))
		if divisor.Int() < 0 {
			quotient = b.Negate(quotient)
		}
	case powerOfTwo && d.Remainder:
		return b.Low(d.X, int(exponent))
	case powerOfTwo:
		return b.OpInt(ir.LShr, d.X, exponent)
	default:
		quotient = unsignedQuotient(b, d.X, divisor.Big())
	}
	if d.Remainder {
		return b.Op(ir.Sub, d.X, b.Op(ir.Mul, quotient, d.Y))
	}
	return quotient
}

// reciprocal returns the least shift, and the factor, for which x*factor >> (width+shift)
// is x/divisor for every x of so many bits. The factor may need one bit more than width.
func reciprocal(divisor *big.Int, width, bits int) (factor *big.Int, shift int64) {
	one := big.NewInt(1)
	for s := 0; ; s++ {
		factor, rest := new(big.Int).QuoRem(new(big.Int).Lsh(one, uint(width+s)), divisor, new(big.Int))
		if excess := rest.Sub(divisor, rest); excess.Cmp(new(big.Int).Lsh(one, uint(width+s-bits))) <= 0 {
			return factor.Add(factor, one), int64(s)
		}
	}
}

func unsignedQuotient(b rewrite.Builder, x ir.Value, divisor *big.Int) ir.Value {
	t := x.Type()
	factor, shift := reciprocal(divisor, t.Bits, t.Bits)
	if zeros := divisor.TrailingZeroBits(); factor.BitLen() > t.Bits && zeros > 0 {
		x = b.OpInt(ir.LShr, x, int64(zeros))
		factor, shift = reciprocal(new(big.Int).Rsh(divisor, zeros), t.Bits, t.Bits-int(zeros))
	}
	high := b.MulHigh(false, x, ir.ConstBig(t, factor))
	if factor.BitLen() <= t.Bits {
		return b.OpInt(ir.LShr, high, shift)
	}
	// The top bit of the factor adds x, in a way that cannot overflow.
	return b.OpInt(ir.LShr, b.Op(ir.Add, b.OpInt(ir.LShr, b.Op(ir.Sub, x, high), 1), high), shift-1)
}

func signedQuotient(b rewrite.Builder, x ir.Value, divisor *big.Int) ir.Value {
	t := x.Type()
	if exponent, ok := rewrite.Log2(ir.ConstBig(t, divisor)); ok {
		return b.OpInt(ir.AShr, b.Op(ir.Add, x, b.Low(b.Sign(x), int(exponent))), exponent)
	}
	factor, shift := reciprocal(divisor, t.Bits, t.Bits-1)
	high := b.MulHigh(true, x, ir.ConstBig(t, factor))
	if factor.BitLen() == t.Bits { // The factor was taken as negative.
		high = b.Op(ir.Add, high, x)
	}
	return b.Op(ir.Sub, b.OpInt(ir.AShr, high, shift), b.Sign(x))
}

// BitByBit is long division. The dividend is shifted out as the quotient is shifted in.
func BitByBit(b rewrite.Builder, x, y ir.Value) (quotient, remainder ir.Value) {
	t := x.Type()
	end := b.While([]ir.Value{x, ir.Zero(t), ir.ConstInt(ir.I32, int64(t.Bits))},
		func(state []ir.Value) ir.Value { return b.CompareInt(ir.IntNE, state[2], 0) },
		func(state []ir.Value) []ir.Value {
			bits, rest := state[0], state[1]
			doubled := b.Op(ir.Or, b.OpInt(ir.Shl, rest, 1), b.OpInt(ir.LShr, bits, int64(t.Bits-1)))
			fits := b.Op(ir.Or, b.CompareInt(ir.IntSLT, rest, 0), b.Compare(ir.IntUGE, doubled, y))
			return []ir.Value{
				b.Op(ir.Or, b.OpInt(ir.Shl, bits, 1), b.Cast(ir.ZExt, fits, t)),
				b.Select(fits, b.Op(ir.Sub, doubled, y), doubled),
				b.OpInt(ir.Sub, state[2], 1),
			}
		})
	return end[0], end[1]
}
