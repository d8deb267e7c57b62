package launch

import (
	"errors"
	"fmt"
)

// FindingKind says what is wrong.
type FindingKind uint8

// The kinds of finding. The first two let the launch go on; the others end it.
const (
	Race FindingKind = iota
	Uninitialized
	Bounds
	MissedBarrier
	MissedWait
	Hazard
)

func (k FindingKind) String() string {
	return [...]string{"race", "uninitialized", "bounds", "barrier", "wait", "hazard"}[k]
}

// The errors that end a launch with a finding wrap one of these.
var (
	ErrOutOfBounds = errors.New("out of bounds")
	ErrBarrier     = errors.New("misuse of a barrier")
	// ErrMissedBarrier is what [Limits.EarlyExit] permits.
	ErrMissedBarrier = fmt.Errorf("%w: not all work-items reach it", ErrBarrier)
	// ErrMissingWait is for want of a wait on a counter, or with ErrHazard of wait states.
	ErrMissingWait = errors.New("missing s_waitcnt or wait state")
	ErrHazard      = fmt.Errorf("%w: a hazard", ErrMissingWait)
)

// ErrTooFewRegisters ends a launch whose code uses a register that its kernel has not asked for.
var ErrTooFewRegisters = errors.New("too few registers")

// KindOf returns the kind of finding that an error is, if it is one.
func KindOf(err error) (FindingKind, bool) {
	switch {
	case errors.Is(err, ErrOutOfBounds):
		return Bounds, true
	case errors.Is(err, ErrBarrier):
		return MissedBarrier, true
	case errors.Is(err, ErrHazard):
		return Hazard, true
	}
	return MissedWait, errors.Is(err, ErrMissingWait)
}

// Finding is a fault in a kernel that a launch has shown.
type Finding struct {
	Kind FindingKind
	// Text is one sentence, without the place.
	Text string
	// Variable names the memory concerned, as the source does if the program tells. It may be empty.
	Variable string
	// Site is where it was first seen.
	Site
	// Other came before: the second access of a race, or the first read of what nobody wrote.
	Other *Site
	// InLDS tells a race in LDS from one in global memory.
	InLDS bool
	// Unwaited is set for a race across a barrier or a flag, which a wait or an acquire would prevent.
	Unwaited bool
	// Repeats counts the further times that it was seen at the same instructions.
	Repeats uint64
}

// Site is one instruction as one work-item executed it.
type Site struct {
	// File and Line are those of the source, if there are line tables.
	File string
	Line int
	// Near is set if the instruction has no line, as one that merges several, and takes that of one before it.
	Near bool
	// Inst is the instruction, as printed.
	Inst string
	Code Position
	// Step counts the instructions that all waves executed before.
	Step uint64
	// WorkItem is the position in the grid, and Wave and Lane that in its group.
	WorkItem   Dim3
	Wave, Lane int
}

// Position is where an instruction stands in the file that runs.
type Position struct {
	File string
	// Line is 0 in a code object, which has only the Address, and for IR that a pass made.
	Line    int
	Address uint64
}

func (p Position) String() string {
	switch {
	case p.Line != 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	case p.Address != 0:
		return fmt.Sprintf("%s:%#x", p.File, p.Address)
	}
	return p.File
}

// Place returns the file and line of the source, or without line tables the position in the code.
func (s *Site) Place() string {
	if s.Line == 0 {
		return s.Code.String()
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}
