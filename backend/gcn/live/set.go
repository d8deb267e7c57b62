package live

import (
	"iter"
	"math/bits"

	"wavestep/analysis"
	"wavestep/backend/gcn/isa"
)

// Set is a set of registers.
type Set [setWords]uint64

// Within this package, the high half of each VGPR has a bit of its own, after those of all registers.
const (
	highHalves = isa.NumRegs - isa.V0
	setWords   = int(isa.A0+highHalves) / 64
	firstVGPR  = int(isa.V0) / 64
	firstHigh  = isa.NumRegs / 64
)

// Range returns the set of so many registers from one on.
func Range(first isa.Reg, n int) (s Set) {
	for r := first; r < min(first+isa.Reg(n), isa.NumRegs); r++ {
		s.add(r)
	}
	return s
}

func (s *Set) add(r isa.Reg) { s[r/64] |= 1 << (r % 64) }

// Has reports whether a register is in the set.
func (s *Set) Has(r isa.Reg) bool { return s[r/64]>>(r%64)&1 != 0 }

// Or returns the union.
func (s Set) Or(t Set) Set {
	for i := range s {
		s[i] |= t[i]
	}
	return s
}

// And returns the intersection.
func (s Set) And(t Set) Set {
	for i := range s {
		s[i] &= t[i]
	}
	return s
}

// Without returns the difference.
func (s Set) Without(t Set) Set {
	for i := range s {
		s[i] &^= t[i]
	}
	return s
}

// IsEmpty reports whether the set has no register.
func (s Set) IsEmpty() bool { return s == Set{} }

// All yields the registers in order.
func (s Set) All() iter.Seq[isa.Reg] {
	return func(yield func(isa.Reg) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(isa.Reg(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// Runs yields the first register and the length of each run of neighbours in one bank.
func (s Set) Runs() iter.Seq2[isa.Reg, int] {
	return func(yield func(isa.Reg, int) bool) {
		var first isa.Reg
		var n int
		for r := range s.All() {
			if n > 0 && r == first+isa.Reg(n) && r != isa.A0 && r != isa.VCC && r != isa.TTMP0 {
				n++
				continue
			}
			if n > 0 && !yield(first, n) {
				return
			}
			first, n = r, 1
		}
		if n > 0 {
			yield(first, n)
		}
	}
}

// The registers of each bank. SGPRs take in VCC, but not M0, EXEC and the like, which no allocation pays for.
var (
	scalars = Range(isa.S0, int(isa.VCCHi)+1)
	vgprs   = Range(isa.V0, int(isa.A0-isa.V0))
	agprs   = Range(isa.A0, int(isa.NumRegs-isa.A0))
	vectors = vgprs.Or(agprs).split()
	tracked = scalars.Or(vectors)
)

func (s Set) count(within Set) (n int) {
	for i, word := range s {
		n += bits.OnesCount64(word & within[i])
	}
	return n
}

// Count returns the number in each bank.
func (s Set) Count() analysis.Registers {
	return analysis.Registers{VGPRs: s.count(vgprs), SGPRs: s.count(scalars), AGPRs: s.count(agprs)}
}

// split returns the set with both halves of each of its VGPRs.
func (s Set) split() Set {
	copy(s[firstHigh:], s[firstVGPR:])
	return s
}

// joined returns the set with each VGPR of which it has either half.
func (s Set) joined() Set {
	for i := firstHigh; i < setWords; i++ {
		s[firstVGPR+i-firstHigh] |= s[i]
		s[i] = 0
	}
	return s
}

// whole returns the set with each VGPR of which it has both halves.
func (s Set) whole() Set {
	for i := firstHigh; i < setWords; i++ {
		s[firstVGPR+i-firstHigh] &= s[i]
		s[i] = 0
	}
	return s
}
