package floats

import (
	"math"
	"math/big"

	"wavestep/analysis/known"
	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// Conversions leaves only those between i32 and floats, and between neighbouring floats.
var Conversions = expand.Rule{Name: "convert", Why: "the hardware converts only at 32 bits", Match: func(inst *ir.Inst) expand.Expansion {
	if !inst.Op.IsCast() {
		return conversionIntrinsics[inst.Intrinsic()]
	}
	from, to := inst.Operand(0).Type(), inst.Type()
	switch op := inst.Op; {
	case from == ir.BFloat || to == ir.BFloat && from != ir.Double:
		return nil
	case (op == ir.SIToFP || op == ir.UIToFP) && from != ir.I32:
		return expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
			return intToFloat(Arith{b, to}, op, inst.Operand(0))
		})
	case (op == ir.FPToSI || op == ir.FPToUI) && to != ir.I32:
		return expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
			return floatToInt(Arith{b, from}, op, inst.Operand(0), to)
		})
	case op == ir.FPTrunc && from == ir.Double && to.Bits == 16:
		return expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
			return b.Cast(ir.FPTrunc, roundToOdd(b, inst.Operand(0)), to)
		})
	}
	return nil
}}

// NarrowIntegers converts an i64 that is known to fit 32 bits from an i32.
func NarrowIntegers(facts known.Facts) expand.Rule {
	return expand.Rule{Name: "convert", Why: "the integer fits 32 bits", Match: func(inst *ir.Inst) expand.Expansion {
		if inst.Op != ir.SIToFP && inst.Op != ir.UIToFP || inst.Operand(0).Type() != ir.I64 {
			return nil
		}
		x, op := inst.Operand(0), ir.UIToFP
		if facts.UnsignedWidth(x) > 32 {
			if inst.Op == ir.UIToFP || facts.SignedWidth(x) > 32 {
				return nil
			}
			op = ir.SIToFP
		}
		return expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
			return b.Cast(op, b.Cast(ir.Trunc, x, ir.I32), inst.Type())
		})
	}}
}

var conversionIntrinsics = map[ir.Intrinsic]expand.Expansion{
	ir.LLVMFptosiSat: saturate(ir.FPToSI), ir.LLVMFptouiSat: saturate(ir.FPToUI),
	ir.LLVMConvertToFp16: expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
		return b.Bits(b.Cast(ir.FPTrunc, inst.Arg(0), ir.Half))
	}),
	ir.LLVMConvertFromFp16: expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
		return b.Cast(ir.FPExt, b.FromBits(inst.Arg(0), ir.Half), inst.Type())
	}),
}

func intToFloat(m Arith, op ir.Opcode, x ir.Value) ir.Value {
	signed, bits := op == ir.SIToFP, x.Type().Bits
	switch {
	case bits < 32:
		return m.Cast(op, m.Cast(ir.Extension(signed), x, ir.I32), m.Type)
	case m.Type == ir.Half: // A float rounds only integers beyond the range of half.
		return m.Cast(ir.FPTrunc, m.Cast(op, x, ir.Float), m.Type)
	case m.Type == ir.Double && bits <= 64: // Both halves convert exactly, so only the sum rounds.
		halves := m.Dwords(m.Cast(ir.Extension(signed), x, ir.I64))
		return m.FMA(m.Cast(op, halves[1], m.Type), m.Of(0x1p32), m.Cast(ir.UIToFP, halves[0], m.Type))
	case signed:
		magnitude := m.Cast(ir.UIToFP, expand.Magnitude(m.Builder, x, m.Sign(x)), m.Type)
		return m.Select(m.CompareInt(ir.IntSLT, x, 0), m.FNeg(magnitude), magnitude)
	}
	// The leading bits round as the whole does, if their last says whether any further one is set.
	if bits == 64 && m.Type == ir.Float {
		zeros := m.Apply(ir.LLVMCtlz, m.Dwords(x)[1], ir.ConstBool(false))
		halves := m.Dwords(m.Op(ir.Shl, x, m.Cast(ir.ZExt, zeros, ir.I64)))
		leading := m.Op(ir.Or, halves[1], m.Apply(ir.LLVMUmin, halves[0], ir.ConstInt(ir.I32, 1)))
		return m.Scale(m.Cast(op, leading, m.Type), m.Op(ir.Sub, ir.ConstInt(ir.I32, 32), zeros))
	}
	kept := ir.Int(m.Type.Bits)
	significant := m.Op(ir.Sub, ir.ConstInt(x.Type(), int64(bits-kept.Bits)), m.Apply(ir.LLVMCtlz, x, ir.ConstBool(false)))
	dropped := m.Apply(ir.LLVMSmax, m.Cast(ir.Trunc, significant, ir.I32), ir.Zero(ir.I32))
	count := m.Cast(ir.ZExt, dropped, x.Type())
	leading := m.Op(ir.LShr, x, count)
	inexact := m.Compare(ir.IntNE, m.Op(ir.Shl, leading, count), x)
	return m.Scale(m.Cast(op, m.Op(ir.Or, m.Cast(ir.Trunc, leading, kept), m.Cast(ir.ZExt, inexact, kept)), m.Type), dropped)
}

// floatToInt peels dwords off the magnitude, the highest first. Every step is exact.
func floatToInt(m Arith, op ir.Opcode, x ir.Value, t *ir.Type) ir.Value {
	if t.Bits < 32 || m.Type == ir.Half {
		return m.Resize(ir.Extension(op == ir.FPToSI), m.Cast(op, x, ir.I32), t)
	}
	dwords := make([]ir.Value, (t.Bits+31)/32)
	rest := m.Apply(ir.LLVMTrunc, m.Abs(x))
	for i := len(dwords) - 1; i > 0; i-- {
		part := m.Apply(ir.LLVMFloor, m.Scale(rest, ir.ConstInt(ir.I32, int64(-32*i))))
		dwords[i], rest = m.Cast(ir.FPToUI, part, ir.I32), m.Sub(rest, m.Scale(part, ir.ConstInt(ir.I32, int64(32*i))))
	}
	dwords[0] = m.Cast(ir.FPToUI, rest, ir.I32)
	if op == ir.FPToUI {
		return m.Join(t, dwords...)
	}
	return expand.Magnitude(m.Builder, m.Join(t, dwords...), m.Cast(ir.SExt, m.Is(x, ir.FloatOLT, 0), t))
}

func saturate(op ir.Opcode) expand.Expansion {
	return OnFloat(func(m Arith, x ir.Value, inst *ir.Inst) ir.Value {
		if m.Type.Bits == 16 {
			m.Type, x = ir.Float, m.Cast(ir.FPExt, x, ir.Float)
		}
		t := inst.Type()
		bits, least, lowest := t.Bits, new(big.Int), 0.0
		if op == ir.FPToSI {
			bits--
			least, lowest = least.Not(rewrite.Ones(bits)), -math.Ldexp(1, bits)
		}
		result := m.Select(m.Is(x, ir.FloatOGE, math.Ldexp(1, bits)), ir.ConstBig(t, rewrite.Ones(bits)), m.Cast(op, x, t))
		result = m.Select(m.Is(x, ir.FloatOLE, lowest), ir.ConstBig(t, least), result)
		return m.Select(m.Is(x, ir.FloatUNO, 0), ir.Zero(t), result)
	})
}

// roundToOdd narrows a double to a float whose last bit says that it is inexact.
// Rounding that again gives what one rounding would (Boldo and Melquiond, 2008).
func roundToOdd(b rewrite.Builder, x ir.Value) ir.Value {
	m := Arith{b, ir.Double}
	nearest := b.Cast(ir.FPTrunc, x, ir.Float)
	back := b.Cast(ir.FPExt, nearest, ir.Double)
	towardZero := b.Op(ir.Add, b.Bits(nearest), b.Cast(ir.SExt, b.Compare(ir.FloatOGT, m.Abs(back), m.Abs(x)), ir.I32))
	return b.FromBits(b.Op(ir.Or, towardZero, b.Cast(ir.ZExt, b.Compare(ir.FloatONE, back, x), ir.I32)), ir.Float)
}
