package trace

import (
	"errors"
	"iter"
)

// label is the part of an event that many share.
type label struct {
	pass     Pass
	rule     Rule
	required bool
}

type labelIndex uint16

// tableIndex is a table's place among those of the details, or of the edits.
type tableIndex uint8

// packed is an event as it is kept, in 20 bytes.
type packed struct {
	cause     Seq
	subject   ID
	firstEdit int32
	entry     int32 // in its table
	label     labelIndex
	table     tableIndex
	kind      Kind
}

// store is the events and edits of a record. Details and edits lie by value in a table for each
// type, so that few cost an allocation or hold a pointer.
type store struct {
	events  chunked[packed]
	labels  []label
	details []detailTable
	facts   chunked[any] // of phrases

	edits      chunked[tableIndex] // each table has its own in order
	editTables []editTable
}

// Len returns the number of events.
func (s *store) Len() int { return s.events.length }

// Event returns one event.
func (s *store) Event(seq Seq) Event {
	e := s.events.at(int(seq))
	l, table := &s.labels[e.label], &s.details[e.table]
	return Event{Seq: seq, Cause: e.cause, Kind: e.kind, Subject: Ref{table.space, e.subject}, Pass: l.pass, Rule: l.rule, Required: l.required,
		details: table.entries, entry: e.entry}
}

// Events yields all events in order, each with its number.
func (s *store) Events() iter.Seq2[int, Event] {
	return func(yield func(int, Event) bool) {
		for seq := 0; seq < s.Len() && yield(seq, s.Event(Seq(seq))); seq++ {
		}
	}
}

// Between yields the events from first to last.
func (s *store) Between(first, last Seq) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for seq := first; seq <= last && yield(s.Event(seq)); seq++ {
		}
	}
}

func (s *store) trim() {
	s.events.trim()
	s.facts.trim()
	s.edits.trim()
	for _, table := range s.details {
		table.entries.trim()
	}
	for _, table := range s.editTables {
		table.trim()
	}
}

// added appends to a list whose indexes are Is.
func added[I labelIndex | tableIndex, T any](list *[]T, item T) I {
	index := I(len(*list))
	if int(index) != len(*list) {
		panic(errors.New("a timeline has no room for so many different passes, rules or kinds of detail"))
	}
	*list = append(*list, item)
	return index
}

// intern returns the index of a label.
func (r *Recorder) intern(l label) labelIndex {
	index, known := r.labelIndexes[l]
	if !known {
		index = added[labelIndex](&r.labels, l)
		r.labelIndexes[l] = index
	}
	return index
}
