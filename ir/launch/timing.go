package launch

// Timing is an estimate of how long a launch takes, and why. See docs/timing.md.
type Timing struct {
	// Cycles is the time in which one compute unit, or one WGP, runs all work-groups.
	Cycles uint64
	// Resident is how many of them it can hold at once.
	Resident int
	// Sampled is how many executed instructions were timed. If that is not all, every figure but the counts is extrapolated.
	Sampled uint64
	// Insts has the instructions that ran, in the order of the code.
	Insts []InstProfile
}

// InstProfile is the profile of one instruction.
type InstProfile struct {
	// Index is its place in the program's code. Line is that of the assembly, or 0, and Address is as in a [Fault].
	Index, Line int
	Address     uint64
	Profile
}

// Profile is what some instructions did, summed over all waves. Waves overlap, so its cycles add up to more than the launch takes.
type Profile struct {
	Count uint64
	// Issue is the cycles that waves spent issuing them, and Stalls those that they stood before them.
	Issue  uint64
	Stalls [NumStallCauses]uint64
	// Awaited is the part of other instructions' stalls that was spent waiting for these memory accesses.
	Awaited uint64
	// BankConflicts is the cycles that LDS took beyond the least possible.
	BankConflicts uint64
	// CacheLines counts the lines that each execution touched, and Misses those that the nearest cache lacked.
	CacheLines, Misses uint64
}

// StallCause is what a wave waits for.
type StallCause uint8

// The causes.
const (
	OnVectorMemory StallCause = iota
	OnScalarMemory
	OnLDS
	OnBarrier
	OnOperand // the result of earlier arithmetic
	OnPipe    // that an earlier instruction holds, of any wave
	NumStallCauses
)

func (c StallCause) String() string {
	return [...]string{"vector memory", "scalar memory", "LDS", "barriers", "operands", "busy pipes"}[c]
}

// Add adds another profile to p.
func (p *Profile) Add(other Profile) {
	p.Count += other.Count
	p.Issue += other.Issue
	p.Awaited += other.Awaited
	p.BankConflicts += other.BankConflicts
	p.CacheLines += other.CacheLines
	p.Misses += other.Misses
	for cause, cycles := range other.Stalls {
		p.Stalls[cause] += cycles
	}
}

// Stalled returns the cycles of all stalls.
func (p Profile) Stalled() (cycles uint64) {
	for _, n := range p.Stalls {
		cycles += n
	}
	return cycles
}

// Total returns the sum over all instructions.
func (t *Timing) Total() (sum Profile) {
	for _, in := range t.Insts {
		sum.Add(in.Profile)
	}
	return sum
}
