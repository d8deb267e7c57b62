package known

import (
	"math/bits"
	"strings"
)

// Bits says which bits of a number are known. No bit is in both masks.
type Bits struct {
	Width     int
	Zero, One uint64
}

func lowMask(n int) uint64 { return 1<<min(max(n, 0), 64) - 1 }

func exactly(width int, value uint64) Bits {
	return Bits{width, ^value & lowMask(width), value & lowMask(width)}
}

// between returns the bits that all numbers from low to high, unsigned, share.
func between(width int, low, high uint64) Bits {
	k, free := exactly(width, low), lowMask(bits.Len64((low^high)&lowMask(width)))
	return Bits{width, k.Zero &^ free, k.One &^ free}
}

// String shows the bits from the highest, with ? for an unknown one.
func (k Bits) String() string {
	var text strings.Builder
	for i := k.Width - 1; i >= 0; i-- {
		text.WriteByte("?01"[k.Zero>>i&1|k.One>>i&1<<1])
		if i%8 == 0 && i > 0 {
			text.WriteByte('_')
		}
	}
	return text.String()
}

// Min returns the least unsigned value with these bits.
func (k Bits) Min() uint64 { return k.One }

// Max returns the greatest unsigned value with these bits.
func (k Bits) Max() uint64 { return ^k.Zero & k.mask() }

// NonNegative reports whether the sign bit is known to be clear.
func (k Bits) NonNegative() bool { return k.Zero&k.sign() != 0 }

// Negative reports whether the sign bit is known to be set.
func (k Bits) Negative() bool { return k.One&k.sign() != 0 }

// TrailingZeros returns how many of the lowest bits are known to be clear.
func (k Bits) TrailingZeros() int { return bits.TrailingZeros64(^k.Zero) }

// leadingZeros returns how many of the highest bits are known to be clear.
func (k Bits) leadingZeros() int {
	if k.Width > 64 {
		return 0
	}
	return k.Width - bits.Len64(k.Max())
}

func (k Bits) mask() uint64     { return lowMask(k.Width) }
func (k Bits) sign() uint64     { return 1 << max(k.Width-1, 0) }
func (k Bits) unknown() Bits    { return Bits{Width: k.Width} }
func (k Bits) isUnknown() bool  { return k.Zero|k.One == 0 }
func (k Bits) isConstant() bool { return k.Zero|k.One == k.mask() }
func (k Bits) conflicts() bool  { return k.Zero&k.One != 0 }
func (k Bits) not() Bits        { return Bits{k.Width, k.One, k.Zero} }
func (k Bits) leadingOnes() int { return k.not().leadingZeros() }
func (k Bits) signBits() int    { return max(k.leadingZeros(), k.leadingOnes(), 1) }

// signed reads a pattern of k's width as a signed number.
func (k Bits) signed(pattern uint64) int64 { return int64(pattern) << (64 - k.Width) >> (64 - k.Width) }
func (k Bits) signedMin() int64            { return k.signed(k.One | k.sign()&^k.Zero) }
func (k Bits) signedMax() int64            { return k.signed(k.Max() &^ (k.sign() &^ k.One)) }

// flipSign maps signed order to unsigned order, and back.
func (k Bits) flipSign() Bits {
	s := k.sign()
	return Bits{k.Width, k.Zero&^s | k.One&s, k.One&^s | k.Zero&s}
}

// either returns what holds for a value that has k's bits or other's.
func (k Bits) either(other Bits) Bits { return Bits{k.Width, k.Zero & other.Zero, k.One & other.One} }

// both returns what holds for a value that has k's bits and other's. It may conflict.
func (k Bits) both(other Bits) Bits { return Bits{k.Width, k.Zero | other.Zero, k.One | other.One} }

// impossible is where a series of calls to either starts.
func (k Bits) impossible() Bits { return Bits{k.Width, k.mask(), k.mask()} }

// settled turns a conflict, which only poison can have, into zero.
func (k Bits) settled() Bits {
	if k.conflicts() {
		return exactly(k.Width, 0)
	}
	return k
}

func (k Bits) withLeadingZeros(n int) Bits {
	k.Zero |= k.mask() &^ lowMask(k.Width-n)
	return k
}

func (k Bits) withLeadingOnes(n int) Bits { return k.not().withLeadingZeros(n).not() }

func (k Bits) withTrailingZeros(n int) Bits {
	k.Zero |= lowMask(min(n, k.Width))
	return k
}

// withSignOf adds other's sign, if that is known and k's is not.
func (k Bits) withSignOf(other Bits) Bits {
	if k.Negative() || k.NonNegative() {
		return k
	}
	return k.both(Bits{k.Width, other.Zero & k.sign(), other.One & k.sign()})
}

// resize truncates, or extends with zeros.
func (k Bits) resize(width int) Bits {
	return Bits{width, ^k.Max() & lowMask(width), k.One & lowMask(width)}
}

// signResize truncates, or extends with the sign.
func (k Bits) signResize(width int) Bits {
	return Bits{width, uint64(k.signed(k.Zero)) & lowMask(width), uint64(k.signed(k.One)) & lowMask(width)}
}
