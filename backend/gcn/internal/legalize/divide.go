package legalize

import (
	"math"

	"wavestep/analysis/known"
	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/floats"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/target"
	reciprocal "wavestep/passes/expand"
)

// divisions divides i32 and i64 by a variable, at the least width that is known to do.
func divisions(cpu *target.CPU, facts known.Facts) expand.Rule {
	return expand.Rule{Name: "divide", Why: "the quotient comes from a float reciprocal", Match: func(inst *ir.Inst) expand.Expansion {
		d, ok := expand.DivisionOf(inst)
		if !ok {
			return nil
		}
		width := facts.UnsignedWidth
		if d.Signed {
			width = facts.SignedWidth
		}
		return expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
			// With a bit to spare, the quotient of the least integer and -1 fits too.
			switch x, y := width(d.X), width(d.Y); {
			case inst.Type() == ir.I64 && (max(x, y) > 32 || d.Signed && x == 32):
				return d.Unsigned(b, divide64)
			case inst.Type() == ir.I64:
				narrow := b.Op(inst.Op, b.Cast(ir.Trunc, d.X, ir.I32), b.Cast(ir.Trunc, d.Y, ir.I32))
				return b.Cast(ir.Extension(d.Signed), narrow, ir.I64)
			case x <= reciprocal.SmallDividendBits && y <= 24:
				return reciprocal.DivideSmall(b.Builder, cpu, inst.Op, d.X, d.Y)
			}
			return reciprocal.Divide(b.Builder, inst.Op, d.X, d.Y)
		})
	}}
}

// divide64 estimates 2^64/y from below in floating point, sharpens that by two
// Newton steps, and corrects the quotient, which is short by at most 2
// (Rodeheffer, "Software Integer Division", 2008).
func divide64(b rewrite.Builder, x, y ir.Value) (quotient, remainder ir.Value) {
	m := floats.Arith{Builder: b, Type: ir.Float}
	halves := b.Dwords(y)
	rough := m.FMA(b.Cast(ir.UIToFP, halves[1], ir.Float), m.Of(0x1p32), b.Cast(ir.UIToFP, halves[0], ir.Float))
	// Four ulps under 2^64 outweigh the errors of the conversion and the reciprocal.
	scaled := m.Mul(b.Apply(ir.GCNRcp, rough), m.Of(math.Ldexp(1-0x1p-22, 64)))
	high := b.Apply(ir.LLVMTrunc, m.Mul(scaled, m.Of(0x1p-32)))
	low := m.FMA(high, m.Of(-0x1p32), scaled)
	inverse := b.Join(ir.I64, b.Cast(ir.FPToUI, low, ir.I32), b.Cast(ir.FPToUI, high, ir.I32))

	minusY := b.Negate(y)
	for range 2 {
		inverse = b.Op(ir.Add, inverse, b.MulHigh(false, inverse, b.Op(ir.Mul, minusY, inverse)))
	}
	quotient = b.MulHigh(false, x, inverse)
	remainder = b.Op(ir.Sub, x, b.Op(ir.Mul, quotient, y))
	for range 2 {
		short := b.Compare(ir.IntUGE, remainder, y)
		quotient = b.Op(ir.Add, quotient, b.Cast(ir.ZExt, short, ir.I64))
		remainder = b.Select(short, b.Op(ir.Sub, remainder, y), remainder)
	}
	return quotient, remainder
}
