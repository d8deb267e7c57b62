package mir

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
)

// LiveSet is a set of temps that never changes. It takes room only for the batches that have members.
type LiveSet struct {
	batches []batch // in ascending order
}

// batchSize is how many consecutive temps share a word.
const batchSize = 64

// batch is the members of a set among the temps from first on.
type batch struct {
	first   Temp
	members uint64
}

// extend adds a batch beyond all that the set has, while the set is being made.
func (s *LiveSet) extend(b batch) {
	if b.members != 0 {
		s.batches = append(s.batches, b)
	}
}

// Has reports whether t is in the set.
func (s LiveSet) Has(t Temp) bool {
	i, found := slices.BinarySearchFunc(s.batches, t-t%batchSize, func(b batch, first Temp) int { return cmp.Compare(b.first, first) })
	return found && s.batches[i].members>>(t%batchSize)&1 != 0
}

// All yields the temps in ascending order.
func (s LiveSet) All() iter.Seq[Temp] { return s.Without(LiveSet{}) }

// Without yields in ascending order the temps that another set lacks.
func (s LiveSet) Without(other LiveSet) iter.Seq[Temp] {
	return func(yield func(Temp) bool) {
		others := other.batches
		for _, b := range s.batches {
			for ; len(others) > 0 && others[0].first <= b.first; others = others[1:] {
				if others[0].first == b.first {
					b.members &^= others[0].members
				}
			}
			for ; b.members != 0; b.members &= b.members - 1 {
				if !yield(b.first + Temp(bits.TrailingZeros64(b.members))) {
					return
				}
			}
		}
	}
}

// TempSet is a set of temps whose operations take constant time.
type TempSet struct {
	members []Temp
	sparse  []int32 // by temp: one more than the index in members, or 0
}

// Has reports whether t is in the set.
func (s *TempSet) Has(t Temp) bool { return int(t) < len(s.sparse) && s.sparse[t] != 0 }

// Add puts t into the set, and reports whether it was missing.
func (s *TempSet) Add(t Temp) bool {
	if s.Has(t) {
		return false
	}
	if missing := int(t) + 1 - len(s.sparse); missing > 0 {
		s.sparse = append(s.sparse, make([]int32, missing)...)
	}
	s.members = append(s.members, t)
	s.sparse[t] = int32(len(s.members))
	return true
}

// Remove takes t out of the set, and reports whether it was there.
func (s *TempSet) Remove(t Temp) bool {
	if !s.Has(t) {
		return false
	}
	last := s.members[len(s.members)-1]
	s.members[s.sparse[t]-1], s.sparse[last] = last, s.sparse[t]
	s.members, s.sparse[t] = s.members[:len(s.members)-1], 0
	return true
}

// Clear empties the set.
func (s *TempSet) Clear() {
	for _, t := range s.members {
		s.sparse[t] = 0
	}
	s.members = s.members[:0]
}

// Reset makes the set hold just the temps of another.
func (s *TempSet) Reset(to LiveSet) {
	s.Clear()
	for t := range to.All() {
		s.Add(t)
	}
}

// Members returns the temps. The slice is good until the set changes.
func (s *TempSet) Members() []Temp { return s.members }
