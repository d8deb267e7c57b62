package launch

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

// Finding is a fault in a kernel that a launch has shown.
type Finding struct {
	Kind FindingKind
	// Text is one sentence, without the place.
	Text string
	// Site is where it was first seen.
	Site
	// Other is the second access of a race, which came before.
	Other *Site
	// Repeats counts the further times that it was seen at the same instructions.
	Repeats uint64
}

// Site is one instruction as one work-item executed it.
type Site struct {
	// File and Line are those of the source, if there are line tables.
	File string
	Line int
	// Inst is the instruction, as printed.
	Inst string
	// Step counts the instructions that all waves executed before.
	Step uint64
	// WorkItem is the position in the grid, and Wave and Lane that in its group.
	WorkItem   Dim3
	Wave, Lane int
}
