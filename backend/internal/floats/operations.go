package floats

import (
	"math"

	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// ThroughFloat does an operation on half or bfloat in float.
func ThroughFloat(b rewrite.Builder, inst *ir.Inst) []ir.Value {
	wider := func(t *ir.Type) *ir.Type {
		if t.IsFloat() && t.Bits == 16 {
			return ir.Float
		}
		return t
	}
	operands, t := inst.Operands(), inst.Type()
	for k, v := range operands {
		operands[k] = b.Cast(ir.FPExt, v, wider(v.Type()))
	}
	if inst.Op != ir.Call {
		return []ir.Value{b.Cast(ir.FPTrunc, b.Make(inst.Props(), wider(t), operands...), t)}
	}
	b.FastMath = inst.Flags & ir.FastMath
	if t.Kind != ir.StructKind {
		return []ir.Value{b.Cast(ir.FPTrunc, b.Intrinsic(inst.Intrinsic(), wider(t), operands[1:]...), t)}
	}
	pair := b.Intrinsic(inst.Intrinsic(), ir.Struct(false, wider(t.Fields[0]), wider(t.Fields[1])), operands[1:]...)
	return []ir.Value{b.Cast(ir.FPTrunc, b.ExtractValue(pair, 0), t.Fields[0]), b.Cast(ir.FPTrunc, b.ExtractValue(pair, 1), t.Fields[1])}
}

// Operations expands the exact operations that are no single instruction on any target.
var Operations = expand.Rule{Name: "float-operation", Why: "no one instruction does it", Match: func(inst *ir.Inst) expand.Expansion {
	switch in := inst.Intrinsic(); {
	case inst.Type() == ir.Half && inst.Op == ir.FRem, in == ir.LLVMFrexp && inst.Arg(0).Type() == ir.Half:
		return ThroughFloat
	case inst.Op == ir.FRem:
		return expand.One(remainder)
	case in == ir.LLVMLdexp && inst.Arg(1).Type() != ir.I32:
		return OnFloat(clampExponent)
	default:
		return floatExpansions[in]
	}
}}

var floatExpansions = map[ir.Intrinsic]expand.Expansion{
	ir.LLVMRound:     OnFloat(func(m Arith, x ir.Value, _ *ir.Inst) ir.Value { return roundAway(m, x) }),
	ir.LLVMNearbyint: rounded(ir.LLVMRint), ir.LLVMRoundeven: rounded(ir.LLVMRint),
	ir.LLVMLrint: rounded(ir.LLVMRint), ir.LLVMLlrint: rounded(ir.LLVMRint),
	ir.LLVMLround: rounded(ir.LLVMRound), ir.LLVMLlround: rounded(ir.LLVMRound),
	ir.LLVMMinimum: strictExtreme(ir.LLVMMinnum), ir.LLVMMaximum: strictExtreme(ir.LLVMMaxnum),
	ir.LLVMFrexp: func(b rewrite.Builder, inst *ir.Inst) []ir.Value {
		fraction, exponent := Arith{b, inst.Arg(0).Type()}.frexp(inst.Arg(0))
		return []ir.Value{fraction, b.Resize(ir.SExt, exponent, inst.Type().Fields[1])}
	},
	ir.LLVMModf: func(b rewrite.Builder, inst *ir.Inst) []ir.Value {
		m, x := Arith{b, inst.Arg(0).Type()}, inst.Arg(0)
		whole := m.Apply(ir.LLVMTrunc, x)
		return []ir.Value{m.Signed(m.Select(m.Compare(ir.FloatOEQ, x, whole), m.Of(0), m.Sub(x, whole)), x), whole}
	},
	ir.LLVMPowi: OnFloat(integerPower),
}

// rounded rounds, and converts if the result is an integer.
func rounded(how ir.Intrinsic) expand.Expansion {
	return OnFloat(func(m Arith, x ir.Value, inst *ir.Inst) ir.Value {
		if inst.Type().IsFloat() {
			return m.Apply(how, x)
		}
		// Out of range, the intrinsic gives some number where the cast gives poison.
		return m.Freeze(m.Cast(ir.FPToSI, m.Apply(how, x), inst.Type()))
	})
}

func roundAway(m Arith, x ir.Value) ir.Value {
	whole := m.Apply(ir.LLVMTrunc, x)
	return m.Sum(whole, m.Signed(m.Select(m.Is(m.Abs(m.Sub(x, whole)), ir.FloatOGE, 0.5), m.Of(1), m.Of(0)), x))
}

// strictExtreme passes a NaN on. The hardware already orders -0 below +0.
func strictExtreme(in ir.Intrinsic) expand.Expansion {
	return OnFloat(func(m Arith, x ir.Value, inst *ir.Inst) ir.Value {
		return m.Select(m.Compare(ir.FloatUNO, x, inst.Arg(1)), m.Of(math.NaN()), m.Apply(in, x, inst.Arg(1)))
	})
}

func clampExponent(m Arith, x ir.Value, inst *ir.Inst) ir.Value {
	exponent := inst.Arg(1)
	if t := exponent.Type(); t.Bits > 32 {
		exponent = m.Apply(ir.LLVMSmax, m.Apply(ir.LLVMSmin, exponent, ir.ConstInt(t, math.MaxInt32)), ir.ConstInt(t, math.MinInt32))
	}
	return m.Scale(x, m.Resize(ir.SExt, exponent, ir.I32))
}

// integerPower squares and multiplies.
func integerPower(m Arith, x ir.Value, inst *ir.Inst) ir.Value {
	n := inst.Arg(1)
	step := func(s []ir.Value) []ir.Value {
		odd := m.CompareInt(ir.IntNE, m.Low(s[2], 1), 0)
		return []ir.Value{m.Select(odd, m.Mul(s[0], s[1]), s[0]), m.Mul(s[1], s[1]), m.OpInt(ir.LShr, s[2], 1)}
	}
	state := []ir.Value{m.Of(1), x, expand.Magnitude(m.Builder, n, m.Sign(n))}
	if ir.Number(n) == nil {
		state = m.While(state, func(s []ir.Value) ir.Value { return m.CompareInt(ir.IntNE, s[2], 0) }, step)
	}
	for ir.Number(n) != nil && !rewrite.IsInt(state[2], 0) {
		state = step(state)
	}
	return m.Select(m.CompareInt(ir.IntSLT, n, 0), m.Op(ir.FDiv, m.Of(1), state[0]), state[0])
}

// remainder is long division of the fractions, a bit at a time. Every step is exact.
func remainder(b rewrite.Builder, inst *ir.Inst) ir.Value {
	m, x, y := Arith{b, inst.Type()}, inst.Operand(0), inst.Operand(1)
	rest, exponentX := m.frexp(m.Abs(x))
	divisor, exponentY := m.frexp(m.Abs(y))
	reduce := func(v ir.Value) ir.Value { return m.Select(m.Compare(ir.FloatOGE, v, divisor), m.Sub(v, divisor), v) }
	rest = m.While([]ir.Value{reduce(rest), m.Op(ir.Sub, exponentX, exponentY)},
		func(s []ir.Value) ir.Value { return m.CompareInt(ir.IntSGT, s[1], 0) },
		func(s []ir.Value) []ir.Value { return []ir.Value{reduce(m.Sum(s[0], s[0])), m.OpInt(ir.Sub, s[1], 1)} })[0]
	result := m.Select(m.Compare(ir.FloatOLT, m.Abs(x), m.Abs(y)), x, m.Signed(m.Scale(rest, exponentY), x))
	invalid := m.Op(ir.Or, m.Is(y, ir.FloatUEQ, 0), m.Is(m.Abs(x), ir.FloatUEQ, math.Inf(1)))
	return m.Select(invalid, m.Of(math.NaN()), result)
}
