package isel

// This file gives values as memory and the hardware hold them, with narrow elements side by side.

import (
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/ir"
)

// hasNarrowElements reports whether a type is a vector of which several elements fit a dword.
func hasNarrowElements(t *ir.Type) bool {
	return t.IsVector() && (t.Elem.Bits == 8 || t.Elem.Bits == 16)
}

// hasPlainBits reports whether bitsOf takes a type.
func (s *selector) hasPlainBits(t *ir.Type) bool {
	return t.Scalar() != ir.I1 && !t.IsAggregate() && (s.isPacked(t) || hasNarrowElements(t))
}

// bitDwords returns how many dwords the bits of a type fill.
func (s *selector) bitDwords(t *ir.Type) int {
	if t == ir.Void {
		return 0
	}
	return int(s.layout.Bits(t)+31) / 32
}

// bitsOf returns the dwords of a scalar or a vector.
func (s *selector) bitsOf(v ir.Value) []word {
	if bits, ok := s.packed[v]; ok {
		return bits
	}
	if t := v.Type(); hasNarrowElements(t) {
		return s.packTightly(s.words(v), t.Elem.Bits)
	}
	return s.words(v)
}

// fromBits returns the words of an instruction whose dwords are given. A vector of narrow
// elements gets none: it is taken apart only where a user asks for its words.
func (s *selector) fromBits(inst *ir.Inst, bits []word) []word {
	if hasNarrowElements(inst.Type()) {
		s.packed[inst] = bits
		return nil
	}
	return bits
}

// packTightly puts elements of 8 or 16 bits side by side.
func (s *selector) packTightly(ws []word, width int) []word {
	var packed []word
	for elements := range slices.Chunk(ws, 32/width) {
		packed = append(packed, s.packDword(elements, width))
	}
	return packed
}

func (s *selector) packDword(elements []word, width int) word {
	whole, _ := s.origin(elements[0], 0, width)
	inPlace := true
	for k, w := range elements {
		from, offset := s.origin(w, 0, width)
		inPlace = inPlace && from == whole && offset == k*width
	}
	switch {
	case inPlace:
		return whole
	case width == 16 && len(elements) == 2 && elements[0].IsTemp() && elements[1].IsTemp():
		if w, ok := s.packHalves(elements[0], elements[1]); ok {
			return w
		}
	}
	dword := zero
	for k, w := range elements {
		if k < len(elements)-1 {
			w = s.field(w, 0, width)
		}
		dword = s.or(dword, s.shl(w, imm(k*width)))
	}
	return dword
}

// halfOf returns the word in which a 16-bit value lies, and whether it is the high half.
func (s *selector) halfOf(w word) (from word, high uint8) {
	if from, offset := s.origin(w, 0, 16); offset%16 == 0 {
		return from, uint8(offset / 16)
	}
	return w, 0
}

// packHalves joins two 16-bit values in one instruction, unless a shift and an or will fuse into one.
func (s *selector) packHalves(low, high word) (word, bool) {
	a, aHigh := s.halfOf(low)
	b, bHigh := s.halfOf(high)
	if !anyVector(a, b) {
		op := [2][2]isa.Op{{isa.SPackLlB32B16, isa.SPackLhB32B16}, {isa.SPackHlB32B16, isa.SPackHhB32B16}}[aHigh][bHigh]
		if !s.f.Set.Has(op) {
			return off, false
		}
		return s.op(op, a, b), true
	}
	if aHigh|bHigh == 0 && s.maybeSet(a) <= 0xffff {
		return off, false
	}
	const lowHalves = 0x0504_0100
	return s.op(isa.VPermB32, b, a, imm(lowHalves+0x0202*(int(aHigh)|int(bHigh)<<16))), true
}

// unpackTightly is the inverse of packTightly, for a vector type.
func (s *selector) unpackTightly(packed []word, t *ir.Type) []word {
	ws := make([]word, t.Len)
	for k := range ws {
		at := k * t.Elem.Bits
		ws[k] = s.lshr(packed[at/32], imm(at%32))
	}
	return ws
}
