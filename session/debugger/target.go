package debugger

import (
	"context"
	"iter"

	"wavestep/ir/trace"
	"wavestep/session/view"
)

// Target is what a debugger steps through: one timeline for each function of an input.
// A target never changes. What more it can do, it says by the interfaces in package compiler.
type Target interface {
	// Functions returns the function of a name, however it is spelt, or for "" all of them in order.
	Functions(name string) ([]Function, error)
	// Open makes a function's timeline, with the cursor at its start.
	Open(context.Context, Function, Progress) (Timeline, error)
	// PassNames returns the name and the label of every pass that a timeline may have.
	PassNames() []string
	// Panes lists those that its timelines can fill.
	Panes() []view.Pane
}

// Function is one of a target's functions.
type Function struct {
	Name  string // without its @, and safe for a terminal
	Index int    // among all of the input's
}

// Progress is told from time to time what long work is busy with.
type Progress func(text string)

// Timeline is some events, numbered from 0, with a cursor on one of them. It is [Recorded] or [Replayed].
type Timeline interface {
	Function() string
	Len() int
	Cursor() int
	Goto(seq int)
	// Sweep yields the events from first to last. Sites and conditions may look only at the one just yielded.
	Sweep(first, last int) iter.Seq[int]
	// Checkpoint returns the latest event, up to one, from which a sweep starts at no cost.
	Checkpoint(seq int) int
	// Failure returns why the timeline ends early, or nil.
	Failure() error
	// Notice returns what a user must know to read it at the cursor, or "".
	Notice() string
}

// Recorded is a timeline that keeps its events: one function's way through a compiler.
type Recorded interface {
	Timeline
	// Word describes an event, for conditions.
	Word(seq int) view.Event
	// Ends reports whether a stride ends at an event.
	Ends(Stride, Direction, int) bool
	// View returns the data for the panes, which follows the cursor.
	View() *view.Viewer
}

// Replayed is a timeline that makes its events again on each sweep: the execution of a launch.
type Replayed interface {
	Timeline
	// Walk takes a number of strides, and reports whether there were so many.
	Walk(context.Context, Stride, Direction, int) (bool, error)
	// Meets reports whether the event just swept, which is at a site, passes a condition.
	Meets(Site, *Condition) (bool, error)
}

func viewOf(t Timeline) *view.Viewer { return t.(Recorded).View() }

// Stride is how far a move goes.
type Stride uint8

// The strides.
const (
	ToEvent       Stride = iota // in an execution, to a wave's next instruction
	ToInstruction               // there, to its next source line
	ToRewrite
	ToPassEdge // there, out of the call
)

// Direction is that of a move, as a step of the cursor.
type Direction int

// The directions.
const (
	Forward  Direction = 1
	Backward Direction = -1
)

// LastOf returns the event at which a timeline ends in this direction.
func (d Direction) LastOf(t interface{ Len() int }) int {
	if d == Backward {
		return 0
	}
	return t.Len() - 1
}

// Compiled is the part of a [Recorded] timeline that all compilations share.
type Compiled struct{ *view.Viewer }

// Sweep implements [Timeline].
func (Compiled) Sweep(first, last int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for seq := first; seq <= last && yield(seq); seq++ {
		}
	}
}

// Checkpoint implements [Timeline].
func (Compiled) Checkpoint(seq int) int { return seq }

// View implements [Recorded].
func (p Compiled) View() *view.Viewer { return p.Viewer }

// Ends implements [Recorded].
func (p Compiled) Ends(stride Stride, direction Direction, seq int) bool {
	switch kind := p.Raw(seq).Kind; {
	case p.Folded(seq) && seq != direction.LastOf(p):
		return false
	case stride == ToInstruction: // the edge counts too, so that it never leaves a function unnoticed
		return p.Arrives(seq) || seq == direction.LastOf(p)
	case stride == ToRewrite:
		return kind == trace.Rewrite
	case stride == ToPassEdge && direction == Backward:
		return kind == trace.PassBegin
	case stride == ToPassEdge:
		return kind == trace.PassEnd || kind == trace.Failure
	}
	return true
}
