package launch

import (
	"fmt"

	"wavestep/ir/source"
)

// Fault is an error in the code that a simulator runs.
type Fault struct {
	File string
	// Line is 0 in a code object, which has only the Address.
	Line    int
	Address uint64
	// Inst is the instruction, as printed.
	Inst string
	// WorkItem is the position in the grid of the lane at fault, or of the
	// first active lane if the fault is the whole wave's.
	WorkItem Dim3
	Err      error
}

func (f *Fault) Error() string {
	where := fmt.Sprintf("%s:%d", f.File, f.Line)
	if f.Line == 0 {
		where = fmt.Sprintf("%s:%#x", f.File, f.Address)
	}
	return fmt.Sprintf("%s: %s: work-item %s: %v", where, source.Printable(f.Inst), f.WorkItem, f.Err)
}

// Unwrap returns the cause.
func (f *Fault) Unwrap() error { return f.Err }
