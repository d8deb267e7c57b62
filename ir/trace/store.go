package trace

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
)

const chunkLength = 1024

// chunked is a list that grows without being copied, and so never has much room to spare.
type chunked[T any] struct {
	chunks [][]T
	length int
}

func (c *chunked[T]) at(i int) *T { return &c.chunks[i/chunkLength][i%chunkLength] }

func (c *chunked[T]) add(item T) {
	last := c.length / chunkLength
	if last == len(c.chunks) {
		// The first starts empty, since most functions are small.
		c.chunks = append(c.chunks, make([]T, 0, min(c.length, chunkLength)))
	}
	c.chunks[last] = append(c.chunks[last][:c.length%chunkLength], item)
	c.length++
}

// trim gives up the spare room.
func (c *chunked[T]) trim() {
	if last := c.length / chunkLength; last < len(c.chunks) {
		c.chunks = append(c.chunks[:last], slices.Clone(c.chunks[last][:c.length%chunkLength]))
	}
}

// label is the part of an event that many share.
type label struct {
	pass     Pass
	rule     Rule
	required bool
}

type labelIndex uint16

// packed is an event as it is kept, in 32 bytes.
type packed struct {
	detail    fmt.Stringer
	cause     Seq
	subject   ID
	firstEdit int32
	label     labelIndex
	space     Space
	kind      Kind
}

// store is the events and edits of a record.
type store struct {
	events chunked[packed]
	edits  chunked[Edit]
	labels []label
}

// Len returns the number of events.
func (s *store) Len() int { return s.events.length }

// Event returns one event.
func (s *store) Event(seq Seq) Event {
	e := s.events.at(int(seq))
	l := &s.labels[e.label]
	return Event{Seq: seq, Cause: e.cause, Kind: e.kind, Subject: Ref{e.space, e.subject}, Pass: l.pass, Rule: l.rule, Required: l.required, Detail: e.detail}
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

// intern returns the index of a label.
func (r *Recorder) intern(l label) labelIndex {
	index, known := r.labelIndexes[l]
	if !known {
		if len(r.labels) > math.MaxUint16 {
			panic(errors.New("a timeline has room for 65,536 different passes and rules"))
		}
		index = labelIndex(len(r.labels))
		r.labels, r.labelIndexes[l] = append(r.labels, l), index
	}
	return index
}
