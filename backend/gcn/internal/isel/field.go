package isel

import (
	"math/bits"

	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/isa"
)

// fieldOf returns the word whose bits from an offset are the low bits of w, and how
// many bits that holds for. It is w itself if w was not extracted from another.
func (s *selector) fieldOf(w word) (from word, offset, width int) {
	def := s.def(w)
	if op := opcode(def); op == isa.Invalid || len(def.Args()) == 0 || !def.Args()[0].IsTemp() && !isConst(def.Args()[0]) {
		return w, 0, 32
	}
	a, b := def.Args()[0], def.Args()[len(def.Args())-1]
	switch opcode(def) {
	case isa.VLshrrevB32, isa.VAshrrevI32:
		a, b = b, a
		fallthrough
	case isa.SLshrB32, isa.SAshrI32:
		if isConst(b) {
			return a, int(b.Value()), 32 - int(b.Value())
		}
	case isa.VAndB32, isa.SAndB32:
		a, b = constLast(a, b)
		if isConst(b) {
			return a, 0, bits.TrailingZeros32(^uint32(b.Value()))
		}
	case isa.VBfeU32, isa.VBfeI32:
		if at := def.Args()[1]; isConst(at) && isConst(b) && at.Value() >= 0 && b.Value() > 0 && at.Value()+b.Value() < 32 {
			return a, int(at.Value()), int(b.Value())
		}
	case isa.SBfeU32, isa.SBfeI32:
		return a, int(b.Value() & 31), int(b.Value() >> 16)
	case isa.SSextI32I8:
		return a, 0, 8
	case isa.SSextI32I16:
		return a, 0, 16
	}
	return w, 0, 32
}

// origin returns where some bits of a word were first extracted from.
func (s *selector) origin(w word, offset, width int) (word, int) {
	for {
		from, at, n := s.fieldOf(w)
		if from == w || offset+width > n {
			return w, offset
		}
		w, offset = from, offset+at
	}
}

// lowBits returns a word with the same low bits, less any mask or extension above them.
func (s *selector) lowBits(w word, width int) word {
	if from, offset := s.origin(w, 0, width); offset == 0 {
		return from
	}
	return w
}

// field returns some bits of a word, extended by zeros.
func (s *selector) field(a word, offset, width int) word {
	mask := uint32(uint64(1)<<width - 1)
	if offset == 0 && s.maybeSet(a)&^mask == 0 {
		return a
	}
	a, offset = s.origin(a, offset, width)
	set := s.maybeSet(a) >> offset
	switch {
	case offset == 0 || set&^mask == 0 || set&mask == 0 || isConst(a):
		return s.and(s.lshr(a, imm(offset)), imm(mask))
	case fit.IsVector(a):
		return s.within(s.op(isa.VBfeU32, a, imm(offset), imm(width)), set&mask)
	}
	return s.within(s.op(isa.SBfeU32, a, imm(width<<16|offset)), set&mask)
}

// signedField returns some bits of a word, extended by their sign.
func (s *selector) signedField(a word, offset, width int) word {
	if offset > 0 || !s.fitsSigned(a, width) {
		a, offset = s.origin(a, offset, width)
	}
	switch {
	case offset == 0 && s.fitsSigned(a, width):
		return a
	case offset+width == 32 || isConst(a):
		return s.ashr(s.shl(a, imm(32-offset-width)), imm(32-width))
	case fit.IsVector(a):
		a = s.op(isa.VBfeI32, a, imm(offset), imm(width))
	case offset == 0 && width == 8:
		a = s.op(isa.SSextI32I8, a)
	case offset == 0 && width == 16:
		a = s.op(isa.SSextI32I16, a)
	default:
		a = s.op(isa.SBfeI32, a, imm(width<<16|offset))
	}
	return s.signed(a, width)
}

// extend fills a word above a width with zeros or with the sign.
func (s *selector) extend(a word, width int, signed bool) word {
	if signed {
		return s.signedField(a, 0, width)
	}
	return s.field(a, 0, width)
}
