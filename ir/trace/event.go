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

// Space says what an ID counts.
type Space uint8

// The spaces of IDs.
const (
	Nothing      Space = iota
	IRValue            // an IR argument, block or instruction
	MachineInst        // a machine instruction
	MachineBlock       // a machine block
	MachineTemp        // a virtual register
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
	// Detail holds the facts; panes switch on its type. It may point at live
	// instructions, so word it with the cursor on this event, as [Timeline.At] does.
	Detail fmt.Stringer
}

// phrase is a detail that is only ever read as a sentence.
type phrase struct {
	format string
	facts  []any
}

func (p phrase) String() string { return fmt.Sprintf(p.format, p.facts...) }

// shortPhrase has its facts within it, which halves the memory of most.
type shortPhrase[A [0]any | [1]any | [2]any | [3]any] struct {
	facts  A
	format string
}

func (p shortPhrase[A]) String() string {
	facts := make([]any, len(p.facts))
	for i := range facts {
		facts[i] = p.facts[i]
	}
	return fmt.Sprintf(p.format, facts...)
}

// Say returns a detail that formats its facts as [fmt.Sprintf] does, but only when shown.
func Say(format string, facts ...any) fmt.Stringer {
	// The copy keeps the caller's slice on its stack when nothing records.
	switch len(facts) {
	case 0:
		return shortPhrase[[0]any]{format: format}
	case 1:
		return shortPhrase[[1]any]{[1]any(facts), format}
	case 2:
		return shortPhrase[[2]any]{[2]any(facts), format}
	case 3:
		return shortPhrase[[3]any]{[3]any(facts), format}
	}
	return phrase{format, append([]any(nil), facts...)}
}
