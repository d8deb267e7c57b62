package mir

import (
	"iter"
	"math/bits"
)

// NumRegs bounds the numbers of physical registers.
const NumRegs = 768

// RegSet is a set of physical registers.
type RegSet [NumRegs / 64]uint64

// Run returns the set of n registers from first on.
func Run(first Reg, n int) (s RegSet) {
	s.Add(first, n)
	return s
}

// Has reports whether r is in the set.
func (s *RegSet) Has(r Reg) bool { return s[r/64]>>(r%64)&1 != 0 }

// HasAny reports whether any of the n registers from first on is in the set.
func (s *RegSet) HasAny(first Reg, n int) bool {
	for r := first; r < first+Reg(n); r++ {
		if s.Has(r) {
			return true
		}
	}
	return false
}

// HasAll reports whether the n registers from first on are all in the set.
func (s *RegSet) HasAll(first Reg, n int) bool {
	for r := first; r < first+Reg(n); r++ {
		if r >= NumRegs || !s.Has(r) {
			return false
		}
	}
	return true
}

// Add puts the n registers from first on into the set.
func (s *RegSet) Add(first Reg, n int) {
	for r := first; r < first+Reg(n); r++ {
		s[r/64] |= 1 << (r % 64)
	}
}

// Remove takes the n registers from first on out of the set.
func (s *RegSet) Remove(first Reg, n int) {
	for r := first; r < first+Reg(n); r++ {
		s[r/64] &^= 1 << (r % 64)
	}
}

// Union returns the registers in either set.
func (s RegSet) Union(t RegSet) RegSet {
	for i := range s {
		s[i] |= t[i]
	}
	return s
}

// Minus returns the registers of s that are not in t.
func (s RegSet) Minus(t RegSet) RegSet {
	for i := range s {
		s[i] &^= t[i]
	}
	return s
}

// Intersect returns the registers in both sets.
func (s RegSet) Intersect(t RegSet) RegSet {
	for i := range s {
		s[i] &= t[i]
	}
	return s
}

// Len returns the number of registers.
func (s RegSet) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// End returns one more than the highest register, or 0 for the empty set.
func (s RegSet) End() Reg {
	for i := len(s) - 1; i >= 0; i-- {
		if s[i] != 0 {
			return Reg(64*i + bits.Len64(s[i]))
		}
	}
	return 0
}

// All yields the registers in ascending order.
func (s RegSet) All() iter.Seq[Reg] {
	return func(yield func(Reg) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(Reg(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
