package trace

import "iter"

// Timeline is a finished record with a cursor. The recorded function is always
// in the state just after the event at the cursor, and moving the cursor costs
// only the edits in between.
type Timeline struct {
	events    []Event
	firstEdit []int32
	edits     []Edit
	cursor    Seq
	applied   int // how many edits are in effect
}

// Timeline ends the recording. The cursor starts on the last event.
func (r *Recorder) Timeline() *Timeline {
	for i := range r.events {
		if event := &r.events[i]; event.Detail == nil {
			event.Detail = Say("the pass stopped before this had an outcome")
		}
	}
	return &Timeline{events: r.events, firstEdit: r.firstEdit, edits: r.edits, cursor: r.Latest(), applied: len(r.edits)}
}

// Events returns all events, indexed by Seq. The caller must not change them.
func (t *Timeline) Events() []Event { return t.events }

// Cursor returns the current event.
func (t *Timeline) Cursor() Seq { return t.cursor }

// Version changes exactly when the recorded state may have: it counts the edits
// in effect. It serves as a cache key for whatever is computed from that state.
func (t *Timeline) Version() int { return t.applied }

// VersionAt returns the version with the cursor on an event, without going there.
func (t *Timeline) VersionAt(seq Seq) int {
	if next := int(seq) + 1; next < len(t.events) {
		return int(t.firstEdit[next])
	}
	return len(t.edits)
}

// PlacedSince yields what each [Placer] between another version and this one places.
func (t *Timeline) PlacedSince(version int) iter.Seq2[Ref, Reach] {
	return func(yield func(Ref, Reach) bool) {
		for _, edit := range t.edits[min(version, t.applied):max(version, t.applied)] {
			if r, ok := edit.(reversed); ok {
				edit = r.edit
			}
			if placer, ok := edit.(Placer); ok && !yield(placer.Places()) {
				return
			}
		}
	}
}

// Goto moves the cursor to an event, or with [NoEvent] to before the first.
func (t *Timeline) Goto(seq Seq) {
	want := t.VersionAt(seq)
	for ; t.applied < want; t.applied++ {
		t.edits[t.applied].Redo()
	}
	for ; t.applied > want; t.applied-- {
		t.edits[t.applied-1].Undo()
	}
	t.cursor = seq
}

// At calls look with the cursor on seq, and then puts the cursor back.
func (t *Timeline) At(seq Seq, look func()) {
	defer t.Goto(t.cursor)
	t.Goto(seq)
	look()
}
