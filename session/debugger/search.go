package debugger

import (
	"context"
	"slices"
)

// Quest is a search of a timeline. Events can be looked at only forwards, so a search
// backwards sweeps one stretch after another, and goes through what it saw in each in reverse.
type Quest[T any] struct {
	// Look returns what matters of the event just swept, if anything does. It must not depend on earlier calls.
	Look func(t Timeline, seq int) (seen T, matters bool, err error)
	// Stop is given those in the direction of the search, and ends it by returning true.
	Stop func(seq int, seen T) bool
	// Skip, if set, spares a search backwards some sweeps. It returns the latest event up to one that can matter.
	Skip func(seq int) int
}

// lookEvery is how many events a search passes between two looks at its context.
const lookEvery = 1024

// Search returns the first stop from an event on, or else the timeline's edge. It sweeps no event twice, and leaves the cursor alone.
func (q Quest[T]) Search(ctx context.Context, t Timeline, from int, direction Direction) (at int, found bool, err error) {
	sweep := func(first, last int, stop func(int, T) bool) {
		for seq := range t.Sweep(first, last) {
			seen, matters, failure := q.Look(t, seq)
			if failure == nil && seq%lookEvery == 0 {
				failure = ctx.Err()
			}
			at, err = seq, failure
			found = err == nil && matters && stop(seq, seen)
			if found || err != nil {
				return
			}
		}
	}
	if direction == Forward {
		sweep(from, t.Len()-1, q.Stop)
		if !found {
			at = t.Len() - 1
		}
		return at, found, err
	}
	type sighting struct {
		seq  int
		seen T
	}
	var sightings []sighting
	// Most searches end close by, so the first stretches are short.
	for last, span := from, 0; last >= 0; span = min(8*span+64, from) {
		if q.Skip != nil {
			last = q.Skip(last)
		}
		first := max(t.Checkpoint(last), last-span)
		sightings = sightings[:0]
		sweep(first, last, func(seq int, seen T) bool {
			sightings = append(sightings, sighting{seq, seen})
			return false
		})
		if err != nil {
			return 0, false, err
		}
		for _, s := range slices.Backward(sightings) {
			if q.Stop(s.seq, s.seen) {
				return s.seq, true, nil
			}
		}
		last = first - 1
	}
	return 0, false, nil
}
