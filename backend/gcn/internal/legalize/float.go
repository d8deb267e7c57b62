package legalize

import (
	"math"

	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// arith writes floating-point arithmetic in one type. None of it may be contracted or reassociated.
type arith struct {
	rewrite.Builder
	t *ir.Type
}

func (m arith) of(v float64) ir.Value          { return ir.ConstFloat(m.t, v) }
func (m arith) add(x, y ir.Value) ir.Value     { return m.Op(ir.FAdd, x, y) }
func (m arith) sub(x, y ir.Value) ir.Value     { return m.Op(ir.FSub, x, y) }
func (m arith) mul(x, y ir.Value) ir.Value     { return m.Op(ir.FMul, x, y) }
func (m arith) fma(x, y, z ir.Value) ir.Value  { return m.Unary(ir.LLVMFma, x, y, z) }
func (m arith) abs(x ir.Value) ir.Value        { return m.Unary(ir.LLVMFabs, x) }
func (m arith) signed(x, as ir.Value) ir.Value { return m.Unary(ir.LLVMCopysign, x, as) }
func (m arith) scale(x, by ir.Value) ir.Value  { return m.Unary(ir.LLVMLdexp, x, by) }

func (m arith) is(x ir.Value, pred ir.Predicate, v float64) ir.Value {
	return m.Compare(pred, x, m.of(v))
}

// scaleIf multiplies by a power of two where a condition holds.
func (m arith) scaleIf(cond, x ir.Value, exponent int64) ir.Value {
	return m.scale(x, m.Select(cond, ir.ConstInt(ir.I32, exponent), ir.Zero(ir.I32)))
}

func (m arith) frexp(x ir.Value) (fraction, exponent ir.Value) {
	return m.Unary(ir.GCNFrexpMant, x), m.Intrinsic(ir.GCNFrexpExp, ir.I32, x)
}

// onFloat adapts a function of a call's first argument.
func onFloat(compute func(m arith, x ir.Value, inst *ir.Inst) ir.Value) expand.Expansion {
	return expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
		return compute(arith{b, inst.Arg(0).Type()}, inst.Arg(0), inst)
	})
}

// throughFloat does an operation on half or bfloat in float.
func throughFloat(b rewrite.Builder, inst *ir.Inst) []ir.Value {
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
		return []ir.Value{b.Cast(ir.FPTrunc, b.Make(inst.Props, wider(t), operands...), t)}
	}
	b.FastMath = inst.Flags & ir.FastMath
	if t.Kind != ir.StructKind {
		return []ir.Value{b.Cast(ir.FPTrunc, b.Intrinsic(inst.Intrinsic(), wider(t), operands[1:]...), t)}
	}
	pair := b.Intrinsic(inst.Intrinsic(), ir.Struct(false, wider(t.Fields[0]), wider(t.Fields[1])), operands[1:]...)
	return []ir.Value{b.Cast(ir.FPTrunc, b.ExtractValue(pair, 0), t.Fields[0]), b.Cast(ir.FPTrunc, b.ExtractValue(pair, 1), t.Fields[1])}
}

var floatIntrinsics = expand.Rule{Name: "float-operation", Why: "no one instruction does it", Match: func(inst *ir.Inst) expand.Expansion {
	switch in := inst.Intrinsic(); {
	case inst.Type() == ir.Half && inst.Op == ir.FRem, in == ir.LLVMFrexp && inst.Arg(0).Type() == ir.Half:
		return throughFloat
	case inst.Op == ir.FRem:
		return expand.One(remainder)
	case in == ir.LLVMLdexp && inst.Arg(1).Type() != ir.I32:
		return onFloat(clampExponent)
	default:
		return floatExpansions[in]
	}
}}

var floatExpansions = map[ir.Intrinsic]expand.Expansion{
	ir.LLVMRound:     onFloat(func(m arith, x ir.Value, _ *ir.Inst) ir.Value { return roundAway(m, x) }),
	ir.LLVMNearbyint: rounded(ir.LLVMRint), ir.LLVMRoundeven: rounded(ir.LLVMRint),
	ir.LLVMLrint: rounded(ir.LLVMRint), ir.LLVMLlrint: rounded(ir.LLVMRint),
	ir.LLVMLround: rounded(ir.LLVMRound), ir.LLVMLlround: rounded(ir.LLVMRound),
	ir.LLVMMinimum: strictExtreme(ir.LLVMMinnum), ir.LLVMMaximum: strictExtreme(ir.LLVMMaxnum),
	ir.LLVMFrexp: func(b rewrite.Builder, inst *ir.Inst) []ir.Value {
		fraction, exponent := arith{b, inst.Arg(0).Type()}.frexp(inst.Arg(0))
		return []ir.Value{fraction, b.Resize(ir.SExt, exponent, inst.Type().Fields[1])}
	},
	ir.LLVMModf: func(b rewrite.Builder, inst *ir.Inst) []ir.Value {
		m, x := arith{b, inst.Arg(0).Type()}, inst.Arg(0)
		whole := m.Unary(ir.LLVMTrunc, x)
		return []ir.Value{m.signed(m.Select(m.Compare(ir.FloatOEQ, x, whole), m.of(0), m.sub(x, whole)), x), whole}
	},
	ir.LLVMPowi: onFloat(integerPower),
}

// rounded rounds, and converts if the result is an integer.
func rounded(how ir.Intrinsic) expand.Expansion {
	return onFloat(func(m arith, x ir.Value, inst *ir.Inst) ir.Value {
		return m.Cast(ir.FPToSI, m.Unary(how, x), inst.Type())
	})
}

func roundAway(m arith, x ir.Value) ir.Value {
	whole := m.Unary(ir.LLVMTrunc, x)
	return m.add(whole, m.signed(m.Select(m.is(m.abs(m.sub(x, whole)), ir.FloatOGE, 0.5), m.of(1), m.of(0)), x))
}

// strictExtreme passes a NaN on. The hardware already orders -0 below +0.
func strictExtreme(in ir.Intrinsic) expand.Expansion {
	return onFloat(func(m arith, x ir.Value, inst *ir.Inst) ir.Value {
		return m.Select(m.Compare(ir.FloatUNO, x, inst.Arg(1)), m.of(math.NaN()), m.Unary(in, x, inst.Arg(1)))
	})
}

func clampExponent(m arith, x ir.Value, inst *ir.Inst) ir.Value {
	exponent := inst.Arg(1)
	if t := exponent.Type(); t.Bits > 32 {
		exponent = m.Unary(ir.LLVMSmax, m.Unary(ir.LLVMSmin, exponent, ir.ConstInt(t, math.MaxInt32)), ir.ConstInt(t, math.MinInt32))
	}
	return m.scale(x, m.Resize(ir.SExt, exponent, ir.I32))
}

// integerPower squares and multiplies.
func integerPower(m arith, x ir.Value, inst *ir.Inst) ir.Value {
	n := inst.Arg(1)
	step := func(s []ir.Value) []ir.Value {
		odd := m.CompareInt(ir.IntNE, m.Low(s[2], 1), 0)
		return []ir.Value{m.Select(odd, m.mul(s[0], s[1]), s[0]), m.mul(s[1], s[1]), m.OpInt(ir.LShr, s[2], 1)}
	}
	state := []ir.Value{m.of(1), x, expand.Magnitude(m.Builder, n, m.Sign(n))}
	if ir.Number(n) == nil {
		state = m.While(state, func(s []ir.Value) ir.Value { return m.CompareInt(ir.IntNE, s[2], 0) }, step)
	}
	for ir.Number(n) != nil && !rewrite.IsInt(state[2], 0) {
		state = step(state)
	}
	return m.Select(m.CompareInt(ir.IntSLT, n, 0), m.Op(ir.FDiv, m.of(1), state[0]), state[0])
}

// remainder is long division of the fractions, a bit at a time. Every step is exact.
func remainder(b rewrite.Builder, inst *ir.Inst) ir.Value {
	m, x, y := arith{b, inst.Type()}, inst.Operand(0), inst.Operand(1)
	rest, exponentX := m.frexp(m.abs(x))
	divisor, exponentY := m.frexp(m.abs(y))
	reduce := func(v ir.Value) ir.Value { return m.Select(m.Compare(ir.FloatOGE, v, divisor), m.sub(v, divisor), v) }
	rest = m.While([]ir.Value{reduce(rest), m.Op(ir.Sub, exponentX, exponentY)},
		func(s []ir.Value) ir.Value { return m.CompareInt(ir.IntSGT, s[1], 0) },
		func(s []ir.Value) []ir.Value { return []ir.Value{reduce(m.add(s[0], s[0])), m.OpInt(ir.Sub, s[1], 1)} })[0]
	result := m.Select(m.Compare(ir.FloatOLT, m.abs(x), m.abs(y)), x, m.signed(m.scale(rest, exponentY), x))
	invalid := m.Op(ir.Or, m.is(y, ir.FloatUEQ, 0), m.is(m.abs(x), ir.FloatUEQ, math.Inf(1)))
	return m.Select(invalid, m.of(math.NaN()), result)
}
