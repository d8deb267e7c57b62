package analysis

import (
	"math/bits"
	"slices"

	"wavestep/ir"
)

// Place is a location with all that alias analysis needs to know of it, worked out
// once: its address as a base, variable terms and an offset, and the objects that it may lie in.
type Place struct {
	Location

	of       *Aliasing
	memories memories
	address
	objects []object
	// scopes and outside are the access's !alias.scope and !noalias.
	scopes, outside *ir.Node
	// rest is the other part of a [Place.Union].
	rest *Place
}

// PlaceOf returns what a load, a store or an atomic operation accesses.
func (a *Aliasing) PlaceOf(access *ir.Inst) *Place {
	p := a.place(LocationOf(access))
	if !a.AsLLVM {
		p.scopes, p.outside = access.Meta.Get("alias.scope"), access.Meta.Get("noalias")
	}
	return p
}

func (a *Aliasing) place(at Location) *Place {
	p := &Place{Location: at, of: a, memories: allMemories, address: a.addressOf(at.Pointer)}
	p.objects = a.objectsAt(p.base)
	if a.Spaces {
		p.memories = memoriesOf(at.Pointer.Type().Scalar().Space)
	}
	if a.Spaces && !a.AsLLVM && at.Pointer.Type().Scalar().Space == ir.FlatSpace {
		p.memories = 0
		for _, o := range p.objects {
			p.memories |= o.memories
		}
	}
	return p
}

// Union returns the bytes of both places. It serves [Place.MayAlias] alone. If either is nil, so is the result.
func (p *Place) Union(q *Place) *Place {
	if p == nil || q == nil {
		return nil
	}
	for ; q != nil; q = q.rest {
		both := *q
		both.rest = p
		p = &both
	}
	return p
}

// MayAlias reports whether two places of one function may share a byte, given that no value
// in their addresses is computed anew between the two accesses. A nil place may be anywhere.
// If they cannot, it says why.
func (p *Place) MayAlias(q *Place) (may bool, whyNot string) {
	if p == nil || q == nil {
		return true, ""
	}
	for x := p; x != nil; x = x.rest {
		for y := q; y != nil; y = y.rest {
			var overlap Overlap
			overlap, whyNot = x.overlap(y, nil)
			if overlap != NoAlias {
				return true, ""
			}
		}
	}
	return false, whyNot
}

// varying reports whether a value may differ between two accesses, as it does from one
// iteration or work-item to another. If it is nil, none does.
type varying func(ir.Value) bool

func (p *Place) overlap(q *Place, varies varying) (answer Overlap, why string) {
	if p.memories&q.memories == 0 {
		return NoAlias, "they are in different address spaces"
	}
	if ir.Same(p.base, q.base) && !ir.IsUndefined(p.base) && (varies == nil || !varies(p.base)) {
		answer, why = p.overlapInObject(q, varies)
	} else {
		answer, why = p.of.overlapOfObjects(p.objects, q.objects)
	}
	// A scope that a loop declares holds for one iteration only.
	if answer == MayAlias && varies == nil && (excludes(p.outside, q.scopes) || excludes(q.outside, p.scopes)) {
		return NoAlias, "their alias scopes keep them apart"
	}
	return answer, why
}

// overlapInObject relates two places with the same base.
func (p *Place) overlapInObject(q *Place, varies varying) (answer Overlap, why string) {
	var room [2 * maxTerms]term
	terms := append(room[:0], q.terms...)
	for _, t := range p.terms {
		t.scale = -t.scale
		if varies != nil && varies(t.value) {
			terms = append(terms, t)
		} else {
			terms = withTerm(terms, t)
		}
	}
	gap := p.gapTo(q)
	switch {
	case len(terms) == 0 && gap == 0:
		return MustAlias, "they are the same address"
	case p.Size == UnknownSize || q.Size == UnknownSize:
		return MayAlias, "they are in the same object"
	case len(terms) > 0:
		return p.of.overlapOfIndexes(gap, terms, min(p.bits, q.bits), p.Size, q.Size)
	case gap >= p.Size || -gap >= q.Size:
		return NoAlias, "their offsets in one object keep them apart"
	}
	return PartialAlias, "they overlap in one object"
}

// overlapOfIndexes relates two places, of which the second starts gap and some terms past the first.
func (a *Aliasing) overlapOfIndexes(gap int64, terms []term, width int, firstSize, secondSize int64) (answer Overlap, why string) {
	// Below this bound no sum of terms overflows, and none wraps round a 32-bit address.
	const bound = 1 << 26
	low, high, zeros := gap, gap, min(width, 62)
	isBounded := width >= 32 && max(gap, -gap, firstSize, secondSize) < bound && gap > -bound
	for _, t := range terms {
		known := a.bitsOf(t.value)
		zeros = min(zeros, bits.TrailingZeros64(uint64(t.scale))+known.TrailingZeros())
		isSmall := known.Width <= 64 && known.Max() < bound && (t.extension != ir.SExt || known.NonNegative())
		if !isSmall || t.scale <= -bound || t.scale >= bound || max(t.scale, -t.scale)*int64(known.Max()) >= bound {
			isBounded = false
			continue
		}
		least, most := t.scale*int64(known.Min()), t.scale*int64(known.Max())
		low, high = low+min(least, most), high+max(least, most)
	}
	period := int64(1) << zeros
	switch phase := gap & (period - 1); {
	case phase >= firstSize && period-phase >= secondSize:
		return NoAlias, "their indexes step over each other"
	case isBounded && (low >= firstSize || -high >= secondSize):
		return NoAlias, "the ranges of their indexes keep them apart"
	}
	return MayAlias, "their indexes into one object may meet"
}

// maxScopes bounds the lists of alias scopes that are compared.
const maxScopes = 16

// excludes reports whether, in some domain, a !noalias list has all the scopes of an !alias.scope list.
func excludes(outside, scopes *ir.Node) bool {
	if outside == nil || scopes == nil || max(len(outside.Fields), len(scopes.Fields)) > maxScopes {
		return false
	}
	return slices.ContainsFunc(scopes.Fields, func(scope ir.Field) bool {
		domain := domainOf(scope)
		return domain != nil && !slices.ContainsFunc(scopes.Fields, func(other ir.Field) bool {
			return domainOf(other) == domain && !slices.Contains(outside.Fields, other)
		})
	})
}

func domainOf(scope ir.Field) *ir.Node {
	node, ok := scope.Value.(*ir.Node)
	if !ok || len(node.Fields) < 2 {
		return nil
	}
	domain, _ := node.Fields[1].Value.(*ir.Node)
	return domain
}

// memories is a set of memories that share no byte.
type memories uint8

const (
	globalMemory memories = 1 << iota
	localMemory
	privateMemory
	regionMemory

	numMemories = iota
	allMemories = 1<<numMemories - 1
)

// memoriesOf returns where a pointer of an address space may lead.
func memoriesOf(space ir.AddrSpace) memories {
	switch space {
	case ir.FlatSpace:
		return allMemories &^ regionMemory
	case ir.LocalSpace:
		return localMemory
	case ir.PrivateSpace:
		return privateMemory
	case ir.RegionSpace:
		return regionMemory
	}
	if space > ir.StridedSpace {
		return allMemories
	}
	return globalMemory
}

// gapTo returns how far past p another place with the same base starts, their terms aside.
func (p *Place) gapTo(q *Place) int64 { return wrap(q.offset-p.offset, min(p.bits, q.bits)) }

// covers reports whether p has all the bytes of a place that differs from it only in its offset.
func (p *Place) covers(q *Place) bool {
	gap := p.gapTo(q)
	return p.Size != UnknownSize && q.Size != UnknownSize && gap >= 0 && gap <= p.Size-q.Size
}
