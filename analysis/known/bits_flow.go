package known

import (
	"iter"
	"slices"

	"wavestep/ir"
)

// This file holds what control flow says about bits: selects, phis, and the
// conditions that they and llvm.assume test.

// armBits returns the bits of one arm of a select, given that it is chosen.
func (q query) armBits(sel *ir.Inst, chosenIf bool) Bits {
	arm := armOf(sel, chosenIf)
	k := q.bits(arm)
	if refined := k.both(q.implied(arm, sel.Operand(0), chosenIf)); refined != k && !refined.conflicts() && q.freeOf(undef, arm) {
		return refined
	}
	return k
}

func armOf(sel *ir.Inst, chosenIf bool) ir.Value {
	if chosenIf {
		return sel.Operand(1)
	}
	return sel.Operand(2)
}

func (q query) phiBits(phi *ir.Inst, k Bits) Bits {
	k = q.recurrenceBits(phi, k)
	if !k.isUnknown() || q.depth >= maxDepth {
		return k
	}
	k = k.impossible()
	for v, along := range arrivals(phi) {
		arriving := q.shallow().leaving(along.from).bits(v)
		if br := along.from.Last(); br != nil && br.Op == ir.Br && br.NumOperands() == 3 && br.Operand(1) != br.Operand(2) {
			if cmp := ir.As(br.Operand(0), ir.ICmp); cmp != nil && !ir.IsConstant(v) && slices.Contains(cmp.Operands(), v) {
				arriving = arriving.both(q.implied(v, cmp, br.Operand(1) == along.to))
			}
		}
		k = k.either(arriving)
		if k.isUnknown() {
			break
		}
	}
	return k
}

type edge struct{ from, to *ir.Block }

// arrivals yields each value that can enter a phi and the edge that it comes along. It
// looks through a select or a phi that chooses between the phi itself and one other value.
func arrivals(phi *ir.Inst) iter.Seq2[ir.Value, edge] {
	return func(yield func(ir.Value, edge) bool) {
		for i, pred := range phi.Incoming() {
			v, along := phi.Operand(i), edge{pred, phi.Block()}
			if sel := ir.As(v, ir.Select); sel != nil && (sel.Operand(1) == phi || sel.Operand(2) == phi) {
				v = armOf(sel, sel.Operand(2) == phi)
			} else if inner := ir.As(v, ir.Phi); inner != nil && inner != phi && inner.NumOperands() == 2 {
				if self := slices.Index(inner.Operands(), ir.Value(phi)); self >= 0 {
					v, along = inner.Operand(1-self), edge{inner.Incoming()[1-self], inner.Block()}
				}
			}
			if v != phi && !yield(v, along) {
				return
			}
		}
	}
}

// recurrenceBits covers a phi that starts with one value and is then changed by one operator.
func (q query) recurrenceBits(phi *ir.Inst, k Bits) Bits {
	if phi.NumOperands() != 2 {
		return k
	}
	for i := range 2 {
		next, ok := phi.Operand(i).(*ir.Inst)
		if !ok || !next.Op.IsBinary() || next.Operand(0) != phi && next.Operand(1) != phi {
			continue
		}
		start := func() Bits { return q.leaving(phi.Incoming()[1-i]).bits(phi.Operand(1 - i)) }
		onLeft := next.Operand(0) == phi
		switch op := next.Op; {
		case op == ir.Shl && onLeft:
			return k.withTrailingZeros(start().TrailingZeros())
		case (op == ir.LShr || op == ir.UDiv) && onLeft, op == ir.URem:
			return k.withLeadingZeros(start().leadingZeros())
		case op == ir.AShr && onLeft:
			first := start()
			return k.withLeadingZeros(first.leadingZeros()).withLeadingOnes(first.leadingOnes())
		case op == ir.Add || op == ir.Sub || op == ir.And || op == ir.Or || op == ir.Mul:
			other := next.Operand(0)
			if onLeft {
				other = next.Operand(1)
			}
			first, step := start(), q.leaving(phi.Incoming()[i]).bits(other)
			k = k.withTrailingZeros(min(first.TrailingZeros(), step.TrailingZeros()))
			switch {
			case !q.flags(next.SharedProps).Has(ir.NSW):
			case op == ir.Add, op == ir.Mul && first.NonNegative():
				return k.withSignOf(first.either(step))
			case op == ir.Sub && onLeft:
				return k.withSignOf(first.either(step.not()))
			}
		}
		break
	}
	return k
}

// logical matches an and or an or of two conditions, in either spelling.
func logical(cond ir.Value) (op ir.Opcode, x, y ir.Value) {
	inst, ok := cond.(*ir.Inst)
	switch {
	case !ok:
	case inst.Op == ir.And || inst.Op == ir.Or || inst.Op == ir.Xor:
		return inst.Op, inst.Operand(0), inst.Operand(1)
	case inst.Op != ir.Select || inst.Operand(0).Type() != inst.Type():
	case ir.Same(inst.Operand(2), ir.Zero(inst.Type())):
		return ir.And, inst.Operand(0), inst.Operand(1)
	case ir.Same(inst.Operand(1), ir.ConstInt(inst.Type(), 1)):
		return ir.Or, inst.Operand(0), inst.Operand(2)
	}
	return ir.NoOpcode, nil, nil
}

// implied returns the bits that v must have for a condition to have an outcome.
func (q query) implied(v, cond ir.Value, outcome bool) Bits {
	k := Bits{Width: q.width(v)}
	switch op, x, y := logical(cond); {
	case op == ir.NoOpcode || q.depth >= maxDepth:
	case op == ir.Xor:
		if ir.Same(y, ir.ConstInt(y.Type(), 1)) {
			return q.deeper().implied(v, x, !outcome)
		}
	case outcome == (op == ir.And):
		return q.deeper().implied(v, x, outcome).both(q.deeper().implied(v, y, outcome))
	default:
		return q.deeper().implied(v, x, outcome).either(q.deeper().implied(v, y, outcome))
	}
	cmp := ir.As(cond, ir.ICmp)
	if cmp == nil {
		return k
	}
	pred, left, c := cmp.Pred, cmp.Operand(0), ir.Number(cmp.Operand(1))
	if c == nil {
		pred, left, c = pred.Swapped(), cmp.Operand(1), ir.Number(left)
	}
	if !outcome {
		pred = pred.Inverse()
	}
	if c == nil || c.Type().Bits != k.Width {
		return k
	}
	return compared(v, pred, left, c.Bits(), k)
}

// compared returns the bits of v given that left, which is v or is made from it, compares so with c.
func compared(v ir.Value, pred ir.Predicate, left ir.Value, c uint64, k Bits) Bits {
	low, high, contiguous := satisfying(pred, c, k)
	if left == v && contiguous {
		return halfOpen(k.Width, low, high)
	}
	inst, ok := left.(*ir.Inst)
	if !ok || !inst.Op.IsBinary() || inst.Operand(0) != v || ir.Number(inst.Operand(1)) == nil {
		return k
	}
	operand := ir.Number(inst.Operand(1)).Bits()
	switch equal := exactly(k.Width, c); {
	case inst.Op == ir.Add && contiguous && pred != ir.IntEQ:
		return halfOpen(k.Width, low-operand, high-operand)
	case inst.Op == ir.And && pred == ir.IntNE && c == 0 && operand&(operand-1) == 0:
		k.One = operand
	case pred != ir.IntEQ:
	case inst.Op == ir.And:
		return Bits{k.Width, equal.Zero & operand, equal.One}
	case inst.Op == ir.Or:
		return Bits{k.Width, equal.Zero, equal.One &^ operand}
	case inst.Op == ir.LShr || inst.Op == ir.AShr:
		return Bits{k.Width, equal.Zero << operand & k.mask(), equal.One << operand & k.mask()}
	}
	return k
}

// satisfying returns the half-open range, which may wrap, of the numbers that compare so with c.
func satisfying(pred ir.Predicate, c uint64, k Bits) (low, high uint64, ok bool) {
	var least uint64
	if pred.IsSigned() {
		least = k.sign()
	}
	switch pred {
	case ir.IntEQ:
		low, high = c, c+1
	case ir.IntULT, ir.IntSLT:
		low, high = least, c
	case ir.IntULE, ir.IntSLE:
		low, high = least, c+1
	case ir.IntUGT, ir.IntSGT:
		low, high = c+1, least
	case ir.IntUGE, ir.IntSGE:
		low, high = c, least
	}
	return low, high, (low^high)&k.mask() != 0
}
