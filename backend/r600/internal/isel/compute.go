package isel

import (
	"slices"

	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/backend/r600/internal/machine"
	"wavestep/ir"
)

// operators gives the instruction for each operation on one word.
var operators = map[ir.Opcode]isa.Op{
	ir.Add: isa.AddInt, ir.Sub: isa.SubInt, ir.Mul: isa.MulloInt, ir.And: isa.AndInt, ir.Or: isa.OrInt, ir.Xor: isa.XorInt,
	ir.Shl: isa.Lshl, ir.LShr: isa.Lshr, ir.AShr: isa.Ashr, ir.FAdd: isa.Add, ir.FMul: isa.MulIEEE,
}

func modified(w word, flags mir.OperandFlags) word {
	w.Flags |= flags
	return w
}

func (s *selector) compute(inst *ir.Inst) words {
	operand := func(k int) words { return s.words(inst.Operand(k)) }
	switch op, isOperator := operators[inst.Op]; {
	case inst.Op == ir.ICmp:
		return words{s.compare(inst.Pred, operand(0), operand(1))}
	case inst.Op == ir.FCmp:
		return words{s.compareFloats(inst.Pred, operand(0)[0], operand(1)[0])}
	case inst.Op == ir.Select:
		return s.pick(operand(0)[0], operand(1), operand(2))
	case inst.Op == ir.FNeg:
		return words{s.op(isa.Mov, modified(operand(0)[0], mir.Neg))}
	case inst.Op == ir.FSub:
		return words{s.op(isa.Add, operand(0)[0], modified(operand(1)[0], mir.Neg))}
	case !isOperator:
		return s.refuse("the instruction %v", inst.Op)
	case inst.Type() == ir.I64:
		return s.computeLong(inst, op, operand(0), operand(1))
	default:
		return words{s.op(op, operand(0)[0], operand(1)[0])}
	}
}

// pick gives then where a condition is not zero.
func (s *selector) pick(cond word, then, otherwise words) words {
	result := make(words, len(then))
	for i := range result {
		result[i] = s.op(isa.CndeInt, cond, otherwise[i], then[i])
	}
	return result
}

func (s *selector) sign(w word) word { return s.op(isa.Ashr, w, imm(31)) }

// computeLong applies to two pairs of words the operator for which op does one.
func (s *selector) computeLong(inst *ir.Inst, op isa.Op, x, y words) words {
	switch inst.Op {
	case ir.Add, ir.Sub:
		carry := isa.AddcUint
		if inst.Op == ir.Sub {
			carry = isa.SubbUint
		}
		return words{s.op(op, x[0], y[0]), s.op(op, s.op(op, x[1], y[1]), s.op(carry, x[0], y[0]))}
	case ir.Mul:
		if ir.As(inst.Operand(0), ir.SExt) != nil && s.facts.SignedWidth(inst.Operand(0)) <= 32 && s.facts.SignedWidth(inst.Operand(1)) <= 32 {
			return words{s.op(op, x[0], y[0]), s.op(isa.MulhiInt, x[0], y[0])}
		}
		across := s.op(isa.AddInt, s.op(op, x[0], y[1]), s.op(op, x[1], y[0]))
		return words{s.op(op, x[0], y[0]), s.op(isa.AddInt, s.op(isa.MulhiUint, x[0], y[0]), across)}
	case ir.Shl:
		low := s.op(op, x[0], y[0])
		return s.pick(s.op(isa.AndInt, y[0], imm(32)), words{zero, low}, words{low, s.funnelLeft(x[1], x[0], y[0])})
	case ir.LShr, ir.AShr:
		high, fill := s.op(op, x[1], y[0]), zero
		if inst.Op == ir.AShr {
			fill = s.sign(x[1])
		}
		return s.pick(s.op(isa.AndInt, y[0], imm(32)), words{high, fill}, words{s.op(isa.BitAlignInt, x[1], x[0], y[0]), high})
	default:
		return words{s.op(op, x[0], y[0]), s.op(op, x[1], y[1])}
	}
}

// funnelLeft shifts the other way. A variable count takes two steps, since none can be 32.
func (s *selector) funnelLeft(high, low, count word) word {
	switch {
	case count.Kind != mir.Const:
		return s.op(isa.BitAlignInt, s.op(isa.Lshr, high, imm(1)), s.op(isa.BitAlignInt, high, low, imm(1)), s.op(isa.NotInt, count))
	case count.Value()%32 == 0:
		return high
	}
	return s.op(isa.BitAlignInt, high, low, imm(uint32(-count.Value()&31)))
}

// comparisons gives the instruction for a predicate. The others are these with their operands swapped, or inverted.
var comparisons = map[ir.Predicate]isa.Op{
	ir.IntEQ: isa.SeteInt, ir.IntNE: isa.SetneInt, ir.IntSGT: isa.SetgtInt, ir.IntSGE: isa.SetgeInt, ir.IntUGT: isa.SetgtUint, ir.IntUGE: isa.SetgeUint,
	ir.FloatOEQ: isa.SeteDX10, ir.FloatUNE: isa.SetneDX10, ir.FloatOGT: isa.SetgtDX10, ir.FloatOGE: isa.SetgeDX10,
}

func (s *selector) compare(pred ir.Predicate, x, y words) word {
	op, ok := comparisons[pred]
	switch {
	case !ok:
		return s.compare(pred.Swapped(), y, x)
	case len(x) == 1:
		return s.op(op, x[0], y[0])
	}
	// The low words decide only between equal high words, and have no sign.
	unsigned := pred
	if pred.IsSigned() {
		unsigned -= ir.IntSGT - ir.IntUGT
	}
	return s.op(isa.CndeInt, s.op(isa.XorInt, x[1], y[1]), s.compare(unsigned, x[:1], y[:1]), s.op(op, x[1], y[1]))
}

func (s *selector) compareFloats(pred ir.Predicate, x, y word) word {
	switch pred {
	case ir.FloatFalse:
		return zero
	case ir.FloatOEQ, ir.FloatUNE, ir.FloatOGT, ir.FloatOGE, ir.FloatOLT, ir.FloatOLE:
		return s.compare(pred, words{x}, words{y})
	case ir.FloatONE:
		return s.op(isa.OrInt, s.op(isa.SetgtDX10, x, y), s.op(isa.SetgtDX10, y, x))
	case ir.FloatORD:
		return s.op(isa.AndInt, s.op(isa.SeteDX10, x, x), s.op(isa.SeteDX10, y, y))
	default:
		return s.op(isa.NotInt, s.compareFloats(pred.Inverse(), x, y))
	}
}

func (s *selector) cast(inst *ir.Inst) words {
	operand, to := inst.Operand(0), inst.Type()
	x := s.words(operand)
	switch inst.Op {
	case ir.Trunc:
		if to == ir.I1 {
			return words{s.op(isa.BfeInt, x[0], zero, imm(1))}
		}
		return x[:wordsIn(to)]
	case ir.ZExt, ir.SExt:
		return s.extend(operand, inst.Op == ir.SExt, wordsIn(to))
	case ir.FPToSI:
		return words{s.op(isa.FltToInt, s.op(isa.Trunc, x[0]))}
	case ir.FPToUI:
		return words{s.op(isa.FltToUint, s.op(isa.Trunc, x[0]))}
	case ir.SIToFP:
		return words{s.op(isa.IntToFlt, x[0])}
	case ir.UIToFP:
		return words{s.op(isa.UintToFlt, x[0])}
	case ir.AddrSpaceCast:
		accessed := slices.ContainsFunc(inst.Uses(), func(use ir.Use) bool { return use.User.Op != ir.ICmp })
		if accessed && machine.IsPrivate(to) != machine.IsPrivate(operand.Type()) {
			return s.refuse("a cast between private and other memory")
		}
		return x
	default:
		return x
	}
}

// extend widens an integer to n words.
func (s *selector) extend(v ir.Value, signed bool, n int) words {
	x, bits := slices.Clone(s.words(v)), uint32(v.Type().Bits%32)
	top := &x[len(x)-1]
	switch {
	case bits == 0, signed && v.Type() == ir.I1, !signed && ir.As(v, ir.Load) != nil:
	case signed:
		*top = s.op(isa.BfeInt, *top, zero, imm(bits))
	default:
		*top = s.op(isa.AndInt, *top, imm(1<<bits-1))
	}
	fill := zero
	if signed && len(x) < n {
		fill = s.sign(*top)
	}
	return append(x, slices.Repeat(words{fill}, n-len(x))...)
}
