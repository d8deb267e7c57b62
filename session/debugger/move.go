package debugger

import (
	"context"
	"slices"
)

// Stop says why a move ended.
type Stop struct {
	// Hit has the breakpoints that stopped it.
	Hit []Breakpoint
	// AtEdge is set if it found nothing to stop at, and went as far as there are events.
	AtEdge bool
}

// lookEvery is how many events a search passes between two looks at its context.
const lookEvery = 1024

// Move takes a number of strides, from function to function.
func (d *Debugger) Move(ctx context.Context, stride Stride, direction Direction, count int) (Stop, error) {
	found, err := d.search(ctx, direction, func(t Timeline, seq int) (bool, error) {
		if t.Ends(stride, direction, seq) {
			count--
		}
		return count == 0, nil
	})
	return Stop{AtEdge: !found}, err
}

// Continue goes to the next event that a breakpoint stops at.
func (d *Debugger) Continue(ctx context.Context, direction Direction) (Stop, error) {
	if !slices.ContainsFunc(d.breakpoints, func(b Breakpoint) bool { return !b.Disabled }) {
		return Stop{AtEdge: true}, d.gotoEdge(ctx, direction)
	}
	var stop Stop
	counted := slices.Clone(d.breakpoints) // the counts change only if the search comes to its end
	found, err := d.search(ctx, direction, func(t Timeline, seq int) (bool, error) {
		for i := range counted {
			b := &counted[i]
			met, err := b.meets(t, seq)
			if err != nil {
				return false, err
			}
			if !met {
				continue
			}
			b.Hits++
			if b.Ignored > 0 {
				b.Ignored--
			} else {
				stop.Hit = append(stop.Hit, *b)
			}
		}
		return stop.Hit != nil, nil
	})
	if err != nil {
		return Stop{}, err
	}
	d.breakpoints, stop.AtEdge = counted, !found
	for _, b := range stop.Hit {
		if b.Temporary {
			d.Delete(b.Number)
		}
	}
	return stop, nil
}

// gotoEdge goes as far as there are events, without making the timelines on the way.
func (d *Debugger) gotoEdge(ctx context.Context, direction Direction) error {
	f := d.functions[0]
	if direction == Forward {
		f = d.functions[len(d.functions)-1]
	}
	if err := d.Goto(ctx, f, 0); err != nil {
		return err
	}
	d.timeline.Goto(direction.LastOf(d.timeline))
	return nil
}

// search moves the cursor to the first event that is a stop or, if there is none, as far as it can.
func (d *Debugger) search(ctx context.Context, direction Direction, stops func(Timeline, int) (bool, error)) (found bool, err error) {
	at, seq := d.position, d.timeline.Cursor()
	for !found {
		next := at.index + int(direction)
		if seq != direction.LastOf(at.timeline) {
			seq += int(direction)
			if seq%lookEvery == 0 && ctx.Err() != nil {
				return false, ctx.Err()
			}
		} else if next >= 0 && next < len(d.functions) {
			if at, err = d.open(ctx, d.target, next); err != nil {
				return false, err
			}
			seq = (-direction).LastOf(at.timeline)
		} else {
			break
		}
		if found, err = stops(at.timeline, seq); err != nil {
			return false, err
		}
	}
	d.position = at
	d.timeline.Goto(seq)
	return found, nil
}
