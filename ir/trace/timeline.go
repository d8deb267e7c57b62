package trace

import (
	"iter"
	"slices"
)

// Timeline is a finished record with a cursor. The recorded function is always
// in the state just after the event at the cursor, and moving the cursor costs
// only the edits in between.
type Timeline struct {
	*store
	cursor    Seq
	applied   int   // how many edits are in effect
	appliedIn []int // and how many of each table's
}

// Timeline ends the recording. The cursor starts on the last event.
func (r *Recorder) Timeline() *Timeline {
	r.trim()
	t := &Timeline{store: r.store, cursor: r.Latest(), applied: r.edits.length}
	for _, table := range r.editTables {
		t.appliedIn = append(t.appliedIn, table.size())
	}
	// The code may go on pointing at the recorder, which should not keep its indexes alive.
	r.labelIndexes, r.factIndexes, r.templates = nil, nil, nil
	return t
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

// PlacedSince yields what each edit between this version and another places, the nearest first; see [Placer].
func (t *Timeline) PlacedSince(version int) iter.Seq2[Ref, Reach] {
	return func(yield func(Ref, Reach) bool) {
		for table, entry := range t.towards(version, slices.Clone(t.appliedIn)) {
			if !yield(table.places(entry)) {
				return
			}
		}
	}
}

// towards yields the edits on the way to a version, and counts them off in appliedIn.
func (t *Timeline) towards(version int, appliedIn []int) iter.Seq2[editTable, int] {
	return func(yield func(editTable, int) bool) {
		for i := t.applied; i < version; i++ {
			table := *t.edits.at(i)
			if appliedIn[table]++; !yield(t.editTables[table], appliedIn[table]-1) {
				return
			}
		}
		for i := t.applied; i > version; i-- {
			table := *t.edits.at(i - 1)
			if appliedIn[table]--; !yield(t.editTables[table], appliedIn[table]) {
				return
			}
		}
	}
}

// Goto moves the cursor to an event, or with [NoEvent] to before the first.
func (t *Timeline) Goto(seq Seq) {
	version := t.VersionAt(seq)
	for table, entry := range t.towards(version, t.appliedIn) {
		table.flip(entry)
	}
	t.cursor, t.applied = seq, version
}

// At calls look with the cursor on seq, and then puts the cursor back.
func (t *Timeline) At(seq Seq, look func()) {
	defer t.Goto(t.cursor)
	t.Goto(seq)
	look()
}
