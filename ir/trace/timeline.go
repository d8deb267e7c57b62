package trace

import "iter"

// Timeline is a finished record with a cursor. The recorded function is always
// in the state just after the event at the cursor, and moving the cursor costs
// only the edits in between.
type Timeline struct {
	store
	cursor  Seq
	applied int // how many edits are in effect
}

// Timeline ends the recording. The cursor starts on the last event.
func (r *Recorder) Timeline() *Timeline {
	for seq := range r.Len() {
		if event := r.events.at(seq); event.detail == nil {
			event.detail = Say("the pass stopped before this had an outcome")
		}
	}
	r.events.trim()
	r.edits.trim()
	return &Timeline{store: r.store, cursor: r.Latest(), applied: r.edits.length}
}

// Cursor returns the current event.
func (t *Timeline) Cursor() Seq { return t.cursor }

// Version changes exactly when the recorded state may have: it counts the edits
// in effect. It serves as a cache key for whatever is computed from that state.
func (t *Timeline) Version() int { return t.applied }

// VersionAt returns the version with the cursor on an event, without going there.
func (t *Timeline) VersionAt(seq Seq) int {
	if next := int(seq) + 1; next < t.Len() {
		return int(t.events.at(next).firstEdit)
	}
	return t.edits.length
}

// PlacedSince yields what each [Placer] between another version and this one places.
func (t *Timeline) PlacedSince(version int) iter.Seq2[Ref, Reach] {
	return func(yield func(Ref, Reach) bool) {
		for i := min(version, t.applied); i < max(version, t.applied); i++ {
			edit := *t.edits.at(i)
			if r, ok := edit.(interface{ original() Edit }); ok {
				edit = r.original()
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
		(*t.edits.at(t.applied)).Redo()
	}
	for ; t.applied > want; t.applied-- {
		(*t.edits.at(t.applied - 1)).Undo()
	}
	t.cursor = seq
}

// At calls look with the cursor on seq, and then puts the cursor back.
func (t *Timeline) At(seq Seq, look func()) {
	defer t.Goto(t.cursor)
	t.Goto(seq)
	look()
}
