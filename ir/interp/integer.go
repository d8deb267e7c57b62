package interp

import (
	"math/bits"

	"wavestep/ir"
)

// intOp is an operation on up to three integers of at most 64 bits.
type intOp struct {
	width int // of the result
	// eval returns the result, which may have stray high bits, and false if it is poison.
	eval func(a, b, c uint64) (uint64, bool)
	// reach returns the bits of the result that unknown bits of the operands can
	// change. If it is nil, they can change all.
	reach func(a, b cell) uint64
}

func (op *intOp) apply(x, y, z cell) cell {
	result, ok := op.eval(x.bits, y.bits, z.bits)
	result &= ones(op.width)
	x, y, z = x.bitwise(), y.bitwise(), z.bitwise()
	worst := max(x.kind, y.kind, z.kind)
	switch {
	case !ok:
		return tainted(poison, result, op.width)
	case worst == poison || op.reach == nil:
		return tainted(worst, result, op.width)
	}
	return unknown(worst, result, op.reach(x, y)&ones(op.width))
}

func (d *decoder) integer(op *intOp, args ...value) column {
	a, b, c := d.three(args)
	result, mask, eval := d.column(), ones(op.width), op.eval
	d.emit(func(w *wave) {
		x, y, z, out := w.at(a), w.at(b), w.at(c), w.at(result)
		for _, lane := range w.active {
			x, y, z := &x[lane], &y[lane], &z[lane]
			if bits, ok := eval(x.bits, y.bits, z.bits); ok && x.kind|y.kind|z.kind == exact {
				out[lane] = cell{bits: bits & mask}
			} else {
				out[lane] = op.apply(*x, *y, *z)
			}
		}
	})
	return result
}

func (d *decoder) arithmetic(inst *ir.Inst) value {
	return d.elementwise(inst.Operands(), func(args []value) value {
		return d.binary(inst.Op, inst.Flags, inst.Type().Scalar(), args[0], args[1])
	})
}

func (d *decoder) binary(op ir.Opcode, flags ir.Flags, t *ir.Type, a, b value) value {
	if ir.UDiv <= op && op <= ir.SRem {
		d.guardDivision(op == ir.SDiv || op == ir.SRem, d.widthsOf(t), a, b)
	}
	if t.Bits > 64 {
		return d.wide(t, t.Bits, []value{a, b}, wideBinary(op, flags))
	}
	return value{d.integer(binaryOp(op, flags, t.Bits), a, b)}
}

// guardDivision stops at a divisor that may be zero, and at a signed quotient that overflows.
func (d *decoder) guardDivision(isSigned bool, widths []int, a, b value) {
	d.emit(func(w *wave) {
		for _, lane := range w.active {
			nonZero, overflows, worst := false, isSigned, exact
			for i, width := range widths {
				x, y := w.at(a[i])[lane], w.at(b[i])[lane].bitwise()
				worst, nonZero = max(worst, y.kind), nonZero || y.bits&^y.aux != 0 || y.kind == loose && y.bits != 0
				overflows = overflows && y.bits == ones(width) && x.bits == bit(i == len(widths)-1)<<(width-1)
			}
			switch {
			case worst.isUndef() && w.run.search != nil: // the quotient is undef in turn
			case worst == poison || worst.isUndef() && !nonZero:
				panic(w.undefined(lane, "the divisor is %v", worst))
			case !nonZero:
				panic(w.undefined(lane, "division by zero"))
			case overflows:
				panic(w.undefined(lane, "signed division overflows"))
			}
		}
	})
}

func binaryOp(op ir.Opcode, flags ir.Flags, width int) *intOp {
	return &intOp{width: width, eval: binaryEval(op, flags, width), reach: binaryReach(op, width)}
}

func binaryEval(op ir.Opcode, flags ir.Flags, width int) func(a, b, _ uint64) (uint64, bool) {
	mask, sign, limit := ones(width), uint64(1)<<(width-1), uint64(width)
	wrapsU, wrapsS, inexact := !flags.Has(ir.NUW), !flags.Has(ir.NSW), !flags.Has(ir.Exact)
	// The hardware takes a shift's amount modulo the width; so do the bits under the poison.
	amount := ones(max(bits.Len(uint(width-1)), 1))
	switch op {
	case ir.Add:
		return func(a, b, _ uint64) (uint64, bool) {
			r := (a + b) & mask
			return r, (wrapsU || r >= a) && (wrapsS || (a^r)&(b^r)&sign == 0)
		}
	case ir.Sub:
		return func(a, b, _ uint64) (uint64, bool) {
			return a - b, (wrapsU || a >= b) && (wrapsS || (a^b)&(a^(a-b))&sign == 0)
		}
	case ir.Mul:
		return func(a, b, _ uint64) (uint64, bool) {
			high, low := bits.Mul64(a, b)
			return low, (wrapsU || high == 0 && low <= mask) && (wrapsS || !productWraps(signed(a, width), signed(b, width), width))
		}
	case ir.UDiv:
		return func(a, b, _ uint64) (uint64, bool) { return a / max(b, 1), inexact || a%max(b, 1) == 0 }
	case ir.URem:
		return func(a, b, _ uint64) (uint64, bool) { return a % max(b, 1), true }
	case ir.SDiv:
		return func(a, b, _ uint64) (uint64, bool) {
			x, y := signed(a, width), signed(max(b, 1), width)
			return uint64(x / y), inexact || x%y == 0
		}
	case ir.SRem:
		return func(a, b, _ uint64) (uint64, bool) { return uint64(signed(a, width) % signed(max(b, 1), width)), true }
	case ir.Shl:
		return func(a, b, _ uint64) (uint64, bool) {
			r := a << (b & amount) & mask
			return r, b < limit && (wrapsU || r>>b == a) && (wrapsS || signed(r, width)>>b == signed(a, width))
		}
	case ir.LShr:
		return func(a, b, _ uint64) (uint64, bool) { return a >> (b & amount), b < limit && (inexact || a>>b<<b == a) }
	case ir.AShr:
		return func(a, b, _ uint64) (uint64, bool) {
			return uint64(signed(a, width) >> (b & amount)), b < limit && (inexact || a>>b<<b == a)
		}
	case ir.And:
		return func(a, b, _ uint64) (uint64, bool) { return a & b, true }
	case ir.Or:
		overlaps := !flags.Has(ir.Disjoint)
		return func(a, b, _ uint64) (uint64, bool) { return a | b, overlaps || a&b == 0 }
	}
	return func(a, b, _ uint64) (uint64, bool) { return a ^ b, true }
}

func binaryReach(op ir.Opcode, width int) func(a, b cell) uint64 {
	switch op {
	case ir.Add, ir.Sub:
		return func(a, b cell) uint64 { return a.aux | b.aux | -(a.aux | b.aux) }
	case ir.And:
		return func(a, b cell) uint64 { return (a.aux | b.aux) & (a.aux | a.bits) & (b.aux | b.bits) }
	case ir.Or:
		return func(a, b cell) uint64 { return (a.aux | b.aux) & (a.aux | ^a.bits) & (b.aux | ^b.bits) }
	case ir.Xor:
		return func(a, b cell) uint64 { return a.aux | b.aux }
	case ir.Shl, ir.LShr, ir.AShr:
		shift := binaryEval(op, 0, width)
		return func(a, b cell) uint64 {
			moved, _ := shift(a.aux&ones(width), b.bits, 0)
			return moved | -bit(b.kind != exact)
		}
	}
	return nil
}

// accepted gives, for each integer predicate, whether it holds for less, equal and greater.
var accepted = map[ir.Predicate][3]uint64{
	ir.IntEQ: {0, 1, 0}, ir.IntNE: {1, 0, 1},
	ir.IntUGT: {0, 0, 1}, ir.IntUGE: {0, 1, 1}, ir.IntULT: {1, 0, 0}, ir.IntULE: {1, 1, 0},
	ir.IntSGT: {0, 0, 1}, ir.IntSGE: {0, 1, 1}, ir.IntSLT: {1, 0, 0}, ir.IntSLE: {1, 1, 0},
}

func (d *decoder) compareInts(pred ir.Predicate, flags ir.Flags, a, b ir.Value) value {
	return d.elementwise([]ir.Value{a, b}, func(args []value) value {
		return value{d.compareScalars(pred, flags, a.Type().Scalar(), args[0], args[1])}
	})
}

func (d *decoder) compareScalars(pred ir.Predicate, flags ir.Flags, t *ir.Type, a, b value) column {
	width := int(d.layout.Bits(t))
	if t.IsPointer() && width > 64 { // where a buffer lies decides nothing
		settle := func(v value) value {
			settled := make(value, len(v))
			for i := range v {
				settled[i] = d.transform(v[i], func(c cell) cell { return unknown(c.kind, c.bits, c.aux) })
			}
			return settled
		}
		a, b = settle(a), settle(b)
		a, b = d.reinterpret(a, t, ir.Int(width)), d.reinterpret(b, t, ir.Int(width))
	}
	if width > 64 {
		return d.wide(ir.I1, width, []value{a, b}, wideComparison(pred, flags))[0]
	}
	sign, outcomes, anySigns := uint64(1)<<(width-1), accepted[pred], !flags.Has(ir.SameSign)
	bias := sign * bit(pred.IsSigned())
	order := func(a, b uint64) uint64 { return bit(a >= b) + bit(a > b) }
	op := &intOp{width: 1,
		eval: func(a, b, _ uint64) (uint64, bool) {
			return outcomes[order(a^bias, b^bias)], anySigns || (a^b)&sign == 0
		},
		reach: func(a, b cell) uint64 {
			x, y, openX, openY := a.bits^bias, b.bits^bias, a.aux&ones(width), b.aux&ones(width)
			if pred <= ir.IntNE {
				return bit((x^y)&^(openX|openY) == 0)
			}
			return outcomes[order(x&^openX, y|openY)] ^ outcomes[order(x|openX, y&^openY)]
		}}
	if !t.IsPointer() {
		return d.integer(op, a, b)
	}
	// Equality, and order within an object, do not depend on where objects lie.
	// But one in LDS or scratch memory may lie at 0.
	startsAtZero := t.IsPointer() && aperture(t.Space) != 0
	return d.combine(a[0], b[0], func(x, y cell) cell {
		mayMeet := startsAtZero && (x == cell{} || y == cell{})
		if max(x.kind, y.kind) <= placed && (pred <= ir.IntNE && !mayMeet || x.aux == y.aux) {
			x, y = cell{bits: x.bits}, cell{bits: y.bits}
		}
		return op.apply(x, y, cell{})
	})
}
