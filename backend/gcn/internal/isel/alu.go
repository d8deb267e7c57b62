package isel

// This file holds arithmetic on single words. It folds constants and identities as
// it goes, and tracks which bits are clear, since the halves of a 64-bit value and
// the masks around a narrow one often make an operation needless.

import (
	"math"
	"math/bits"

	"wavestep/backend/gcn/isa"
)

// upTo returns the bits that may be set in a number no greater than n.
func upTo(n uint64) uint32 { return uint32(uint64(1)<<bits.Len64(n) - 1) }

// aligned returns the bits that may be set in a multiple of 2 to the n.
func aligned(n int) uint32 { return math.MaxUint32 << n }

// constLast orders the operands of a commutative operation.
func constLast(a, b word) (word, word) {
	if isConst(a) {
		return b, a
	}
	return a, b
}

func (s *selector) add(a, b word) word {
	a, b = constLast(a, b)
	switch {
	case isConst(a):
		return imm(a.Value() + b.Value())
	case b == zero:
		return a
	}
	x, y := s.maybeSet(a), s.maybeSet(b)
	return s.within(s.either(isa.SAddI32, isa.VAddU32, a, b), sumBits(x, y))
}

func sumBits(x, y uint32) uint32 {
	if x&y == 0 {
		return x | y
	}
	return upTo(uint64(x)+uint64(y)) & aligned(bits.TrailingZeros32(x|y))
}

func (s *selector) sub(a, b word) word {
	if isConst(b) {
		return s.add(a, imm(-b.Value()))
	}
	return s.either(isa.SSubI32, isa.VSubU32, a, b)
}

const limit24 = 1 << 24

func (s *selector) mul(a, b word) word {
	a, b = constLast(a, b)
	x, y := s.maybeSet(a), s.maybeSet(b)
	vector := isa.VMulLoU32
	switch {
	case isConst(a) || b == zero:
		return imm(a.Value() * b.Value())
	case isConst(b) && bits.OnesCount32(y) == 1:
		return s.shl(a, imm(bits.TrailingZeros32(y)))
	case b == allOnes:
		return s.sub(zero, a)
	case isConst(b) && bits.OnesCount32(y-1) == 1 && anyVector(a) && x >= limit24: // the two fuse, and are faster
		return s.add(s.shl(a, imm(bits.TrailingZeros32(y-1))), a)
	case x|y < limit24:
		vector = isa.VMulU32U24
	case s.fitsSigned(a, 24) && s.fitsSigned(b, 24):
		vector = isa.VMulI32I24
	}
	if vector != isa.VMulLoU32 && anyVector(a, b) {
		a, b = s.lowBits(a, 24), s.lowBits(b, 24)
	}
	return s.within(s.either(isa.SMulI32, vector, a, b),
		upTo(uint64(x)*uint64(y))&aligned(bits.TrailingZeros32(x)+bits.TrailingZeros32(y)))
}

// fitsSigned reports whether a word is known to be the sign extension of its low bits.
func (s *selector) fitsSigned(w word, width int) bool {
	if isConst(w) {
		return w.Value()>>(width-1) == w.Value()>>63
	}
	return s.maybeSet(w)>>(width-1) == 0 || w.IsTemp() && 32-int(s.info(w).signs) <= width
}

// signed notes that a word is the sign extension of its low bits, and returns it.
func (s *selector) signed(w word, width int) word {
	if w.IsTemp() {
		s.info(w).signs = max(s.info(w).signs, uint8(32-width))
	}
	return w
}

func (s *selector) and(a, b word) word {
	a, b = constLast(a, b)
	set := s.maybeSet(a) & s.maybeSet(b)
	switch {
	case isConst(a) || set == 0:
		return imm(set)
	case a == b || isConst(b) && set == s.maybeSet(a):
		return a
	}
	return s.within(s.either(isa.SAndB32, isa.VAndB32, a, b), set)
}

func (s *selector) or(a, b word) word {
	a, b = constLast(a, b)
	set := s.maybeSet(a) | s.maybeSet(b)
	switch {
	case isConst(a) || b == allOnes:
		return imm(set)
	case a == b || b == zero:
		return a
	}
	return s.within(s.either(isa.SOrB32, isa.VOrB32, a, b), set)
}

func (s *selector) xor(a, b word) word {
	a, b = constLast(a, b)
	switch {
	case isConst(a):
		return imm(a.Value() ^ b.Value())
	case b == zero:
		return a
	case b == allOnes:
		return s.either(isa.SNotB32, isa.VNotB32, a)
	}
	return s.within(s.either(isa.SXorB32, isa.VXorB32, a, b), s.maybeSet(a)|s.maybeSet(b))
}

// shift emits a shift. The vector unit takes the amount first.
func (s *selector) shift(scalar, vector isa.Op, a, amount word) word {
	if anyVector(a, amount) {
		return s.op(vector, amount, a)
	}
	return s.op(scalar, a, amount)
}

func (s *selector) shl(a, amount word) word {
	set := aligned(bits.TrailingZeros32(s.maybeSet(a)))
	if isConst(amount) {
		amount = imm(amount.Value() & 31)
		set = s.maybeSet(a) << amount.Value()
		if amount != zero {
			a = s.lowBits(a, 32-int(amount.Value()))
		}
	}
	switch {
	case amount == zero:
		return a
	case set == 0 || isConst(a) && isConst(amount):
		return imm(set)
	case isConst(amount) && opcode(s.def(a)) == isa.VLshrrevB32 && s.def(a).Args()[0] == amount && s.def(a).Extra == nil:
		return s.and(s.def(a).Args()[1], imm(aligned(int(amount.Value()))))
	}
	return s.within(s.shift(isa.SLshlB32, isa.VLshlrevB32, a, amount), set)
}

func (s *selector) lshr(a, amount word) word {
	set := upTo(uint64(s.maybeSet(a)))
	if isConst(amount) {
		amount = imm(amount.Value() & 31)
		set = s.maybeSet(a) >> amount.Value()
	}
	switch {
	case amount == zero:
		return a
	case set == 0 || isConst(a) && isConst(amount):
		return imm(set)
	}
	return s.within(s.shift(isa.SLshrB32, isa.VLshrrevB32, a, amount), set)
}

func (s *selector) ashr(a, amount word) word {
	switch {
	case s.maybeSet(a) <= math.MaxInt32:
		return s.lshr(a, amount)
	case !isConst(amount):
		return s.shift(isa.SAshrI32, isa.VAshrrevI32, a, amount)
	}
	n := int(amount.Value() & 31)
	switch {
	case isConst(a):
		return imm(a.Value() >> n)
	case n == 0 || s.fitsSigned(a, 1):
		return a
	}
	return s.signed(s.shift(isa.SAshrI32, isa.VAshrrevI32, a, imm(n)), 32-n)
}
