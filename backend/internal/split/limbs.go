package split

import (
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// This file holds long arithmetic on limbs of 32 bits, lowest first.

func widen(b rewrite.Builder, limb ir.Value) ir.Value { return b.Cast(ir.ZExt, limb, ir.I64) }

// addLimbs adds or subtracts. In 64 bits, the upper half of each step is the carry, or minus the borrow.
func addLimbs(b rewrite.Builder, op ir.Opcode, xs, ys []ir.Value) []ir.Value {
	result := make([]ir.Value, len(xs))
	var carry ir.Value = ir.Zero(ir.I32)
	for i := range result {
		sum := b.Op(op, widen(b, xs[i]), widen(b, ys[i]))
		halves := b.Dwords(b.Op(ir.Add, sum, b.Cast(ir.Extension(op == ir.Sub), carry, ir.I64)))
		result[i], carry = halves[0], halves[1]
	}
	return result
}

// multiplyLimbs multiplies as at school. A product plus two limbs cannot overflow 64 bits.
func multiplyLimbs(b rewrite.Builder, xs, ys []ir.Value) []ir.Value {
	result := slices.Repeat([]ir.Value{ir.Zero(ir.I32)}, len(xs))
	for i, x := range xs {
		var carry ir.Value = ir.Zero(ir.I32)
		for j, y := range ys[:len(ys)-i] {
			sum := b.Op(ir.Add, b.Op(ir.Mul, widen(b, x), widen(b, y)), widen(b, carry))
			halves := b.Dwords(b.Op(ir.Add, sum, widen(b, result[i+j])))
			result[i+j], carry = halves[0], halves[1]
		}
	}
	return result
}

// shiftLimbs shifts by whole limbs, a bit of the count at a time, and then within them.
func shiftLimbs(b rewrite.Builder, op ir.Opcode, limbs []ir.Value, fill, count ir.Value) []ir.Value {
	toward := 1
	if op == ir.Shl {
		toward = -1
	}
	moved := func(distance int) []ir.Value {
		result := slices.Repeat([]ir.Value{fill}, len(limbs))
		for i := range result {
			if from := i + toward*distance; 0 <= from && from < len(limbs) {
				result[i] = limbs[from]
			}
		}
		return result
	}
	for distance := 1; distance < len(limbs); distance *= 2 {
		limbs = choose(b, b.CompareInt(ir.IntNE, b.OpInt(ir.And, count, int64(32*distance)), 0), moved(distance), limbs)
	}
	count = b.Low(count, 5)
	if rewrite.IsInt(count, 0) {
		return limbs
	}
	result := moved(1)
	for i, neighbour := range result {
		if op == ir.Shl {
			result[i] = b.Apply(ir.LLVMFshl, limbs[i], neighbour, count)
		} else {
			result[i] = b.Apply(ir.LLVMFshr, neighbour, limbs[i], count)
		}
	}
	return result
}

// compareLimbs compares from the bottom up: a higher limb decides unless it is equal.
func compareLimbs(b rewrite.Builder, pred ir.Predicate, xs, ys []ir.Value) ir.Value {
	var result ir.Value
	for i := range xs {
		limbPred := pred
		if pred.IsSigned() && i < len(xs)-1 {
			limbPred -= ir.IntSGT - ir.IntUGT
		}
		here := b.Compare(limbPred, xs[i], ys[i])
		switch {
		case i == 0:
			result = here
		case pred == ir.IntEQ:
			result = b.Op(ir.And, result, here)
		case pred == ir.IntNE:
			result = b.Op(ir.Or, result, here)
		default:
			result = b.Select(b.Compare(ir.IntEQ, xs[i], ys[i]), result, here)
		}
	}
	return result
}
