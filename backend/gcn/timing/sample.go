package timing

import (
	"math/bits"

	"wavestep/ir/launch"
)

// Playing a step costs about as much as executing it, so a long launch is timed by a sample. Its work-groups
// come in rounds, each of which fills the unit. Once exactSteps are recorded, only one round in samplePeriod is.
const (
	exactSteps   = 1 << 18
	samplePeriod = 11 // a prime, so that it seldom falls in step with the rows of a grid
)

// chooseSample decides whether the group that starts is left out.
func (m *Model) chooseSample() {
	if resident := uint64(m.resident); m.started%resident == 0 {
		m.skipping = m.sampled >= exactSteps && m.started/resident%samplePeriod != 0
	}
}

// WantsAccesses reports whether [Model.Access] is to be called for the current group. A nil model wants none.
func (m *Model) WantsAccesses() bool { return m != nil && !m.skipping }

// extrapolate returns the profile of so many executions, given that of some of them.
func extrapolate(p launch.Profile, count uint64) launch.Profile {
	for _, n := range [...]*uint64{&p.Issue, &p.Awaited, &p.BankConflicts, &p.CacheLines, &p.Misses} {
		*n = scale(*n, count, p.Count)
	}
	for cause, cycles := range p.Stalls {
		p.Stalls[cause] = scale(cycles, count, p.Count)
	}
	p.Count = count
	return p
}

// scale returns n×whole/part, or 0 if there is no part.
func scale(n, whole, part uint64) uint64 {
	if part == 0 {
		return 0
	}
	high, low := bits.Mul64(n, whole)
	quotient, _ := bits.Div64(high, low, part)
	return quotient
}
