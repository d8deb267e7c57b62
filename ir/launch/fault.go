package launch

import (
	"fmt"

	"wavestep/ir/source"
)

// Fault is an error in the code that a simulator runs.
type Fault struct {
	File string
	Line int
	// Inst is the instruction, as printed.
	Inst string
	// WorkItem is the position in the grid of the lane at fault, or of the
	// first active lane if the fault is the whole wave's.
	WorkItem Dim3
	Err      error
}

func (f *Fault) Error() string {
	return fmt.Sprintf("%s:%d: %s: work-item %s: %v", f.File, f.Line, source.Printable(f.Inst), f.WorkItem, f.Err)
}

// Unwrap returns the cause.
func (f *Fault) Unwrap() error { return f.Err }
