package strength

// This file holds the rules within one block, where unrolling leaves rows of similar addresses.

import (
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// reach is how many instructions a value is kept in registers for the sake of a later one.
const reach = 256

// anchor is a value that later ones may be computed from.
type anchor struct {
	value   *ir.Inst
	sum     sum
	lastUse int
}

// withoutOffset parts an address into a pointer and the constant that is added last.
func withoutOffset(pointer ir.Value) (ir.Value, int64) {
	if gep := ir.As(pointer, ir.GetElementPtr); gep != nil && ir.Number(gep.Operand(1)) != nil {
		return gep.Operand(0), ir.Number(gep.Operand(1)).Int()
	}
	return pointer, 0
}

// shareAddresses gives accesses that lie a constant apart one pointer, so that their instructions add the rest.
func (r *reducer) shareAddresses(b *ir.Block) {
	var anchors map[uint64]*anchor
	clock := 0
	for access := range b.Insts() {
		clock++
		if access.Address() == nil || !isWord(access.Address().Type()) {
			continue
		}
		pointer, _ := withoutOffset(access.Address())
		gep := ir.As(pointer, ir.GetElementPtr)
		if gep == nil {
			continue
		}
		if anchors == nil {
			anchors = map[uint64]*anchor{}
		}
		s := r.sumOf(factor{value: gep}, anywhere)
		earlier := anchors[s.hash()]
		if earlier != nil && clock-earlier.lastUse <= reach && (earlier.value == gep || r.shareAddress(access, s, earlier)) {
			earlier.lastUse = clock
		} else {
			anchors[s.hash()] = &anchor{gep, s, clock}
		}
	}
}

// shareAddress relies on the anchor having been accessed, so that none of its promises is broken.
func (r *reducer) shareAddress(access *ir.Inst, s sum, earlier *anchor) bool {
	difference, old := s.plus(earlier.sum, -1), access.Address()
	if len(difference.terms) > 0 {
		return false
	}
	try := r.f.Recorder().Try("constant-offset", access.Ref())
	defer try.End()
	pointer, offset := withoutOffset(old)
	offset += difference.constant
	if pointer.(*ir.Inst).Block() != access.Block() && difference.constant != 0 && !fitsField(offset, old.Type().Space) {
		return try.Decline("the address of %v is %d bytes from %v, but %v is at hand already", access, offset, earlier.value, pointer)
	}
	if !try.Fire("the address of %v is %d bytes from %v", access, offset, earlier.value) {
		return false
	}
	r.f.Recorder().Fold(func() {
		at := 0
		if access.Op == ir.Store {
			at = 1
		}
		access.SetOperand(at, rewrite.Before(access).OffsetBy(earlier.value, offset))
		release(old)
	})
	return true
}

// fitsField reports whether the instructions of every generation take an offset.
func fitsField(offset int64, space ir.AddrSpace) bool {
	return offset >= 0 && (offset < 1<<11 || space == ir.LocalSpace && offset < 1<<16)
}

// shareProducts computes an index such as (y+1)*n + x from y*n + x, with no second product.
func (r *reducer) shareProducts(b *ir.Block) {
	var indexes []*ir.Inst
	products := 0
	for inst := range b.Insts() {
		if inst.Op == ir.Mul {
			products++
		} else if isExtension(inst) && isLinear(inst) {
			if index, ok := inst.Operand(0).(*ir.Inst); ok && index.Block() == b && isLinear(index) {
				indexes = append(indexes, inst)
			}
		}
	}
	if products < 2 || len(indexes) < 2 {
		return
	}
	anchors := map[uint64]*anchor{}
	for clock, extension := range indexes {
		index, ok := extension.Operand(0).(*ir.Inst)
		if !ok || !r.isDivergent(index) {
			continue
		}
		s := r.sumOf(factor{value: index}, anywhere)
		divergent, _ := s.part(r.isDivergentTerm)
		earlier := anchors[divergent.hash()]
		isNear := earlier != nil && clock-earlier.lastUse <= mostSteps && earlier.value.Block() != nil
		if isNear && !r.hasOwnProduct(index, earlier.value) {
			continue
		}
		if isNear {
			r.shareProduct(index, s, earlier)
		}
		if index, ok := extension.Operand(0).(*ir.Inst); ok && isAccessed(extension) {
			anchors[divergent.hash()] = &anchor{index, s, clock}
		}
	}
}

// hasOwnProduct reports whether the vector unit multiplies just for an index, and not for an earlier one too.
func (r *reducer) hasOwnProduct(index, earlier *ir.Inst) bool {
	insts, _ := r.onlyFor(index, func(inst *ir.Inst) bool { return inst.Block() == index.Block() && inst != earlier })
	return index != earlier && slices.ContainsFunc(insts, func(inst *ir.Inst) bool { return inst.Op == ir.Mul && r.isDivergent(inst) })
}

// isAccessed reports whether a value leads to the address of an access in its block, which makes poison in it undefined behaviour.
func isAccessed(v *ir.Inst) bool {
	const longestChain = 4 // scaling, two sums and the access
	for range longestChain {
		k := slices.IndexFunc(v.Uses(), func(use ir.Use) bool { return use.User.Address() == v || isLinear(use.User) })
		if k < 0 || v.Uses()[k].User.Block() != v.Block() {
			return false
		}
		v = v.Uses()[k].User
		if !isLinear(v) {
			return true
		}
	}
	return false
}

func (r *reducer) shareProduct(index *ir.Inst, s sum, earlier *anchor) bool {
	difference := s.plus(earlier.sum, -1)
	if slices.ContainsFunc(difference.terms, r.isDivergentTerm) || !earlier.value.Precedes(index) {
		return false
	}
	try := r.f.Recorder().Try("stride", index.Ref())
	defer try.End()
	if len(difference.terms) > 1 {
		return try.Decline("%v is a uniform distance from %v, but that has %d terms", index, earlier.value, len(difference.terms))
	}
	if !try.Fire("%v is a uniform distance from %v, and needs no product of its own", index.String(), earlier.value) {
		return false
	}
	r.f.Recorder().Fold(func() {
		b := rewrite.Before(index)
		replace(index, b.Op(ir.Add, earlier.value, r.build(b, difference, ir.I32)))
	})
	return true
}
