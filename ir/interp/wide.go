package interp

import (
	"encoding/binary"
	"math/big"
	"slices"

	"wavestep/ir"
)

// wideInts is arithmetic on integers of any width. It is slow, and tracks undef and
// poison only for whole values.
type wideInts struct{ width int }

// wideOp gets its operands unsigned. Its result wraps to the result's type, and is poison on false.
type wideOp func(n wideInts, x []*big.Int) (*big.Int, bool)

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// limbs returns the low bits of n in two's complement, 64 at a time from the lowest.
func limbs(n *big.Int, count int) []uint64 {
	if n.Sign() < 0 || n.BitLen() > 64*count {
		mask := powerOfTwo(64 * count)
		n = mask.And(n, mask.Sub(mask, big.NewInt(1)))
	}
	digits, result := n.FillBytes(make([]byte, 8*count)), make([]uint64, count)
	for i := range result {
		result[i] = binary.BigEndian.Uint64(digits[8*(count-1-i):])
	}
	return result
}

func (n wideInts) signed(x *big.Int) *big.Int {
	if x.Bit(n.width-1) == 0 {
		return x
	}
	return new(big.Int).Sub(x, powerOfTwo(n.width))
}

func (n wideInts) read(x *big.Int, isSigned bool) *big.Int {
	if isSigned {
		return n.signed(x)
	}
	return x
}

// clamp returns the signed or unsigned integer of the width that is nearest to x.
func (n wideInts) clamp(x *big.Int, isSigned bool) *big.Int {
	low, end := new(big.Int), powerOfTwo(n.width)
	if isSigned {
		low.Neg(end.Rsh(end, 1))
	}
	switch {
	case x.Cmp(low) < 0:
		return low
	case x.Cmp(end) >= 0:
		return end.Sub(end, big.NewInt(1))
	}
	return x
}

func (n wideInts) holds(x *big.Int, isSigned bool) bool { return n.clamp(x, isSigned).Cmp(x) == 0 }

// wide emits an operation on operands of a width, with a result of type t.
func (d *decoder) wide(t *ir.Type, width int, args []value, op wideOp) value {
	result, widths := d.fresh(t), d.widthsOf(t)
	steps := uint64(max(len(widths), len(args[0]))) // for each lane
	d.emit(func(w *wave) {
		w.run.charge(steps * uint64(len(w.active)))
		var digits []byte
		for _, lane := range w.active {
			operands, worst := make([]*big.Int, len(args)), exact
			for i, arg := range args {
				digits = digits[:0]
				for _, col := range slices.Backward(arg) {
					c := w.at(col)[lane]
					digits, worst = binary.BigEndian.AppendUint64(digits, c.bits), max(worst, c.kind)
				}
				operands[i] = new(big.Int).SetBytes(digits)
			}
			r, ok := op(wideInts{width}, operands)
			if !ok {
				worst = poison
			}
			for i, limb := range limbs(r, len(widths)) {
				w.at(result[i])[lane] = tainted(worst, limb&ones(widths[i]), widths[i])
			}
		}
	})
	return result
}

type bigMethod func(z, x, y *big.Int) *big.Int

var bigMethods = map[ir.Opcode]bigMethod{
	ir.Add: (*big.Int).Add, ir.Sub: (*big.Int).Sub, ir.Mul: (*big.Int).Mul,
	ir.UDiv: (*big.Int).Quo, ir.SDiv: (*big.Int).Quo, ir.URem: (*big.Int).Rem, ir.SRem: (*big.Int).Rem,
	ir.And: (*big.Int).And, ir.Or: (*big.Int).Or, ir.Xor: (*big.Int).Xor,
	ir.Shl: shiftLeft, ir.LShr: shiftRight, ir.AShr: shiftRight,
}

func shiftLeft(z, x, y *big.Int) *big.Int  { return z.Lsh(x, uint(y.Uint64())) }
func shiftRight(z, x, y *big.Int) *big.Int { return z.Rsh(x, uint(y.Uint64())) }

func isShift(op ir.Opcode) bool { return op == ir.Shl || op == ir.LShr || op == ir.AShr }

// unbounded computes a binary operator without wrapping. It fails for too long a shift.
func (n wideInts) unbounded(op ir.Opcode, x []*big.Int, isSigned bool) (*big.Int, bool) {
	if !isShift(op) {
		return bigMethods[op](new(big.Int), n.read(x[0], isSigned), n.read(x[1], isSigned)), true
	}
	if x[1].Cmp(big.NewInt(int64(n.width))) >= 0 {
		return new(big.Int), false
	}
	return bigMethods[op](new(big.Int), n.read(x[0], isSigned), x[1]), true
}

func wideBinary(op ir.Opcode, flags ir.Flags) wideOp {
	isSigned := op == ir.SDiv || op == ir.SRem || op == ir.AShr || flags.Has(ir.NSW)
	return func(n wideInts, x []*big.Int) (*big.Int, bool) {
		r, ok := n.unbounded(op, x, isSigned)
		if flags.Has(ir.NUW) {
			plain, _ := n.unbounded(op, x, false)
			ok = ok && n.holds(plain, false)
		}
		switch {
		case !ok:
		case flags.Has(ir.NSW):
			ok = n.holds(r, true)
		case flags.Has(ir.Disjoint):
			ok = new(big.Int).And(x[0], x[1]).Sign() == 0
		case flags.Has(ir.Exact) && isShift(op):
			ok = x[0].Sign() == 0 || uint64(x[0].TrailingZeroBits()) >= x[1].Uint64()
		case flags.Has(ir.Exact):
			rest, _ := n.unbounded(ir.URem, x, isSigned)
			ok = rest.Sign() == 0
		}
		return r, ok
	}
}

func (n wideInts) compare(x []*big.Int, isSigned bool) int {
	return n.read(x[0], isSigned).Cmp(n.read(x[1], isSigned))
}

func wideComparison(pred ir.Predicate, flags ir.Flags) wideOp {
	return func(n wideInts, x []*big.Int) (*big.Int, bool) {
		holds := accepted[pred][n.compare(x, pred.IsSigned())+1]
		return big.NewInt(int64(holds)), !flags.Has(ir.SameSign) || x[0].Bit(n.width-1) == x[1].Bit(n.width-1)
	}
}
