package known

import (
	"math"
	"math/bits"

	"wavestep/ir"
)

// This file computes the bits of a result from the bits of its operands.

// binary applies an integer operator.
func binary(op ir.Opcode, flags ir.Flags, x, y Bits) Bits {
	switch op {
	case ir.And:
		return Bits{x.Width, x.Zero | y.Zero, x.One & y.One}
	case ir.Or:
		return Bits{x.Width, x.Zero & y.Zero, x.One | y.One}
	case ir.Xor:
		return Bits{x.Width, x.Zero&y.Zero | x.One&y.One, x.Zero&y.One | x.One&y.Zero}
	case ir.Add:
		return sum(x, y, 0).both(unwrappedSum(x, y, flags)).settled()
	case ir.Sub:
		// x-y is the complement of ~x+y, and wraps exactly when that does.
		return sum(x, y.not(), 1).both(unwrappedSum(x.not(), y, flags).not()).settled()
	case ir.Mul:
		return product(x, y, flags)
	case ir.Shl, ir.LShr, ir.AShr:
		return shift(op, flags, x, y)
	case ir.UDiv:
		return quotient(x, y)
	case ir.SDiv:
		return signedQuotient(x, y, flags)
	}
	return remainder(op, x, y)
}

// sum adds with a carry. A carry into a bit is known where the least and the greatest sum agree on it.
func sum(x, y Bits, carry uint64) Bits {
	least, most := x.Min()+y.Min()+carry, x.Max()+y.Max()+carry
	carries := ^(most ^ x.Max() ^ y.Max()) | (least ^ x.One ^ y.One)
	known := (x.Zero | x.One) & (y.Zero | y.One) & carries
	return Bits{x.Width, ^most & known, least & known}
}

// unwrappedSum returns the high bits that nuw and nsw imply for x+y.
func unwrappedSum(x, y Bits, flags ir.Flags) Bits {
	k := x.unknown()
	if flags.Has(ir.NUW) {
		k = between(k.Width, unsignedSaturatedSum(x.Min(), y.Min(), k.mask()), k.mask())
	}
	if flags.Has(ir.NSW) {
		if least := k.saturatedSum(x.signedMin(), y.signedMin()); least >= 0 {
			k = k.both(between(k.Width, uint64(least), k.sign()-1))
		}
		if most := k.saturatedSum(x.signedMax(), y.signedMax()); most < 0 {
			k = k.both(between(k.Width, k.sign(), uint64(most)))
		}
	}
	return k
}

func unsignedSaturatedSum(a, b, limit uint64) uint64 { return a + min(b, limit-a) }

// saturatedSum adds within the signed range of k's width.
func (k Bits) saturatedSum(a, b int64) int64 {
	most := int64(math.MaxInt64) >> (64 - k.Width)
	if a >= 0 {
		return a + min(b, most-a)
	}
	return a + max(b, ^most-a)
}

func product(x, y Bits, flags ir.Flags) Bits {
	k := x.unknown()
	if over, most := bits.Mul64(x.Max(), y.Max()); over == 0 && most <= k.mask() {
		k = between(k.Width, 0, most)
	}
	// Above its trailing zeros each factor has a run of known bits; the shorter run carries over.
	run := func(k Bits) int { return bits.TrailingZeros64(^(k.Zero | k.One)) - k.TrailingZeros() }
	low := lowMask(x.TrailingZeros()+y.TrailingZeros()+min(run(x), run(y))) & k.mask()
	k = k.both(Bits{k.Width, ^(x.One * y.One) & low, x.One * y.One & low})
	if !flags.Has(ir.NSW) {
		return k
	}
	switch {
	case x.NonNegative() && y.NonNegative(), x.Negative() && y.Negative(),
		flags.Has(ir.NUW) && max(x.signedMin(), y.signedMin()) > 1:
		return k.withSignOf(exactly(k.Width, 0))
	case x.Negative() && y.signedMin() > 0, y.Negative() && x.signedMin() > 0:
		return k.withSignOf(exactly(k.Width, k.sign()))
	}
	return k
}

// shift tries every amount that y allows and that does not give poison.
func shift(op ir.Opcode, flags ir.Flags, x, y Bits) Bits {
	k := x.impossible()
	for n := y.Min(); n <= min(y.Max(), uint64(x.Width-1)); n++ {
		if n&y.Zero == 0 && n&y.One == y.One {
			if shifted := shiftBy(op, flags, x, int(n)); !shifted.conflicts() {
				k = k.either(shifted)
			}
		}
	}
	return k.settled()
}

func shiftBy(op ir.Opcode, flags ir.Flags, x Bits, n int) Bits {
	if flags.Has(ir.Exact) {
		x = x.withTrailingZeros(n)
	}
	if flags.Has(ir.NUW) {
		x = x.withLeadingZeros(n)
	}
	if flags.Has(ir.NSW) { // what is shifted out equals the new sign
		top := x.mask() &^ lowMask(x.Width-n-1)
		if x.Zero&top != 0 {
			x.Zero |= top
		}
		if x.One&top != 0 {
			x.One |= top
		}
	}
	switch {
	case x.conflicts():
		return x
	case op == ir.Shl:
		return Bits{x.Width, x.Zero << n & x.mask(), x.One << n & x.mask()}.withTrailingZeros(n)
	case op == ir.LShr:
		return Bits{x.Width, x.Zero >> n, x.One >> n}.withLeadingZeros(n)
	}
	return Bits{x.Width - n, x.Zero >> n, x.One >> n}.signResize(x.Width)
}

func quotient(x, y Bits) Bits {
	if y.Max() == 0 {
		return y
	}
	return between(x.Width, 0, x.Max()/max(y.Min(), 1))
}

func signedQuotient(x, y Bits, flags ir.Flags) Bits {
	k := x.unknown()
	switch {
	case x.Max() == 0 || y.Max() == 0 || x.NonNegative() && y.NonNegative():
		return quotient(x, y)
	case x.Negative() && y.Negative():
		return between(k.Width, 0, min(uint64(x.signedMin()/y.signedMax()), k.sign()-1))
	case x.Negative() && y.NonNegative() && (flags.Has(ir.Exact) || uint64(-x.signedMax()) >= y.Max()):
		return between(k.Width, uint64(min(x.signedMin()/max(y.signedMin(), 1), -1)), k.mask())
	case x.signedMin() > 0 && y.Negative() && (flags.Has(ir.Exact) || x.Min() >= uint64(-y.signedMin())):
		return between(k.Width, uint64(min(x.signedMax()/y.signedMax(), -1)), k.mask())
	}
	return k
}

func remainder(op ir.Opcode, x, y Bits) Bits {
	k := x.unknown()
	if y.Max() != 0 { // a divisor's trailing zeros leave the dividend's low bits alone
		low := lowMask(y.TrailingZeros())
		k = Bits{k.Width, x.Zero & low, x.One & low}
	}
	divisorBits := y.leadingZeros()
	if op == ir.SRem {
		divisorBits = y.signBits()
	}
	powerOfTwo := y.isConstant() && bits.OnesCount64(y.One) == 1
	if powerOfTwo {
		divisorBits = k.Width - y.TrailingZeros()
	}
	switch {
	case op == ir.URem || x.NonNegative() || powerOfTwo && x.TrailingZeros() >= y.TrailingZeros():
		k = k.withLeadingZeros(max(x.leadingZeros(), divisorBits))
	case x.Negative() && k.One != 0:
		k = k.withLeadingOnes(max(x.leadingOnes(), divisorBits))
	}
	return k.settled()
}

func unsignedMax(x, y Bits) Bits {
	switch {
	case x.Min() >= y.Max():
		return x
	case y.Min() >= x.Max():
		return y
	}
	return x.atLeast(y.Min()).either(y.atLeast(x.Min()))
}

// atLeast adds that the value is no less than bound: as long as it cannot have
// overtaken the bound, it must have each of the bound's ones.
func (k Bits) atLeast(bound uint64) Bits {
	k.One |= bound &^ lowMask(bits.Len64(k.Max()&^bound))
	return k
}

func unsignedMin(x, y Bits) Bits { return unsignedMax(x.not(), y.not()).not() }
func signedMax(x, y Bits) Bits   { return unsignedMax(x.flipSign(), y.flipSign()).flipSign() }
func signedMin(x, y Bits) Bits   { return unsignedMin(x.flipSign(), y.flipSign()).flipSign() }

func absolute(x Bits, minIsPoison bool) Bits {
	switch {
	case x.NonNegative():
		return x
	case x.Negative() && minIsPoison:
		return binary(ir.Sub, ir.NSW, exactly(x.Width, 0), x)
	case x.Negative():
		return binary(ir.Sub, 0, exactly(x.Width, 0), x)
	}
	k := x.unknown().withTrailingZeros(x.TrailingZeros())
	k.One = x.One & (1 << x.TrailingZeros())
	if minIsPoison || x.One != 0 {
		k = k.withLeadingZeros(1)
	}
	return k
}

// unsignedSaturating is uadd.sat; usub.sat is its complement on ~x.
func unsignedSaturating(x, y Bits) Bits {
	switch limit := x.mask(); {
	case x.Max() <= limit-y.Max():
		return binary(ir.Add, ir.NUW, x, y)
	case x.Min() > limit-y.Min():
		return exactly(x.Width, limit)
	}
	return Bits{Width: x.Width, One: binary(ir.Add, ir.NUW, x, y).One}
}

// signedSaturating is sadd.sat; ssub.sat is its complement on ~x.
func signedSaturating(x, y Bits) Bits {
	k := binary(ir.Add, ir.NSW, x, y)
	if a, b := x.signedMax(), y.signedMax(); x.saturatedSum(a, b)-a != b {
		k = k.either(exactly(k.Width, k.sign()-1))
	}
	if a, b := x.signedMin(), y.signedMin(); x.saturatedSum(a, b)-a != b {
		k = k.either(exactly(k.Width, k.sign()))
	}
	return k
}
