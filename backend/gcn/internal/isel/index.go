package isel

// This file adds an index to a base of 64 bits. A multiply-add extends, scales and adds
// in one instruction, where shifts and carries take up to five.

import (
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// addIndex returns the sum of two values as a multiply-add, or nil if that would be no cheaper.
func (s *selector) addIndex(base, offset ir.Value) []word {
	if s.inst.Op != ir.GetElementPtr {
		return s.addUniform(base, offset)
	}
	// An offset from another block may have been taken out of a loop.
	inst, ok := offset.(*ir.Inst)
	if !ok || inst.Block() != s.inst.Block() || s.words(offset)[1] == zero {
		return nil
	}
	const longestShift = 30
	index, ws, shift := s.scaledIndex(inst)
	if shift > longestShift || !anyVector(ws[0]) && !anyVector(s.words(base)...) {
		return nil
	}
	// Once an index is extended, v_lshl_add_u64 is as short and twice as fast.
	isNarrow, addsWhole := ws[1] == zero || s.isSignOf(ws), s.f.Set.Has(isa.VLshlAddU64)
	if addsWhole && shift <= longestAddedShift && anyVector(ws[0]) && (!isNarrow || shift > 0 && isShared(index)) {
		return nil
	}
	product := func(op isa.Op) []word { return s.split(s.op(op, ws[0], imm(int64(1)<<shift), s.whole(base))) }
	switch {
	case ws[1] == zero:
		return product(isa.VMadU64U32)
	case isNarrow:
		return product(isa.VMadI64I32)
	case shift > 0 && anyVector(ws[1]) && !addsWhole && !s.hasWideBus() && !anyVector(s.words(base)...):
		sum := product(isa.VMadU64U32)
		return []word{sum[0], s.add(s.shl(ws[1], imm(shift)), sum[1])}
	}
	return nil
}

// isShared reports whether several addresses take an index.
func isShared(index ir.Local) bool {
	scales := func(use ir.Use) bool { return use.User.Op == ir.Shl || use.User.Op == ir.GetElementPtr }
	first := slices.IndexFunc(index.Uses(), scales)
	return slices.ContainsFunc(index.Uses()[first+1:], scales)
}

// hasWideBus reports whether a sum with a carry can read an SGPR too, which saves it a move.
func (s *selector) hasWideBus() bool { return s.f.Set.Info(isa.VAddcCoU32).ScalarInputs() > 1 }

// scaledIndex returns an offset as a value with its words, and how far that is shifted left.
func (s *selector) scaledIndex(offset *ir.Inst) (index ir.Local, ws []word, shift uint64) {
	shifted, count := rewrite.WithConst(offset, ir.Shl)
	if index, ok := shifted.(ir.Local); ok {
		return index, s.words(index), count.Bits()
	}
	// InstCombine extends a low word by shifting it up, and down again by less.
	shifted, count = rewrite.WithConst(offset, ir.AShr)
	if count != nil && count.Bits() <= 32 && s.word(shifted) == zero {
		low := s.words(shifted)[1]
		return offset, []word{low, s.ashr(low, imm(31))}, 32 - count.Bits()
	}
	return offset, s.words(offset), 0
}

// addUniform adds a uniform number to one of 32 bits in each lane, as get_global_id does, if an address needs all of the sum.
func (s *selector) addUniform(x, y ir.Value) []word {
	a, b := s.words(x), s.words(y)
	if anyVector(a...) {
		a, b = b, a
	}
	if s.hasWideBus() || anyVector(a...) || !s.isTuple(a) || !anyVector(b[0]) || b[1] != zero || !isIndex(s.inst) {
		return nil
	}
	return s.split(s.op(isa.VMadU64U32, b[0], imm(1), s.join(a...)))
}

// isIndex reports whether a getelementptr takes a value, scaled or not.
func isIndex(v *ir.Inst) bool {
	takes := func(use ir.Use) bool { return use.User.Op == ir.GetElementPtr }
	return slices.ContainsFunc(v.Uses(), func(use ir.Use) bool {
		return takes(use) || use.User.Op == ir.Shl && slices.ContainsFunc(use.User.Uses(), takes)
	})
}
