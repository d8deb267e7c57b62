// Package trace records what a compilation does: the events it reports and the
// undoable edits it makes. It knows instructions only by ID.
//
// A pass reports to a [Recorder]. A nil Recorder accepts every call and records
// nothing, so the same code runs with and without the debugger. The finished
// record is a [Timeline], whose cursor undoes and redoes the edits.
package trace

import "fmt"

// Seq is an event's place in its timeline, from 0.
type Seq int32

// NoEvent stands for "before the first event", and for "no cause".
const NoEvent Seq = -1

// ID identifies one thing within a function for life. IDs are dense, so they
// index slices. The zero ID is nothing.
type ID int32

// IDOf returns the ID of something that may be nil.
func IDOf[T interface {
	comparable
	ID() ID
}](thing T) ID {
	if thing == *new(T) {
		return 0
	}
	return thing.ID()
}

// Space says what an ID counts.
type Space uint32 // so that a Ref has no padding, and is a quick key

// The spaces of IDs.
const (
	Nothing      Space = iota
	IRValue            // an IR argument, block or instruction
	MachineInst        // a machine instruction
	MachineBlock       // a machine block
	MachineTemp        // a virtual register

	numSpaces = iota
)

// Ref names the subject of an event. The zero Ref is the function as a whole.
type Ref struct {
	Space Space
	ID    ID
}

// Pass is the name of an IR pass or a machine stage.
type Pass string

// Rule is the name of one rewrite within a pass, such as "mul24".
type Rule string

// Event is one thing that a compilation did, decided or asked.
type Event struct {
	Seq     Seq
	Cause   Seq // the event this one happened under; always earlier
	Kind    Kind
	Subject Ref
	Pass    Pass
	Rule    Rule
	// Required marks a rewrite that cannot be skipped.
	Required bool

	details entries
	entry   int32
}

// Detail returns the facts; panes switch on their type. They may point at live
// instructions, so word them with the cursor on this event, as [Timeline.At] does.
func (e Event) Detail() fmt.Stringer { return e.details.detail(e.entry, e.Subject.ID) }
