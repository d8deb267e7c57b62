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

// Move takes a number of strides, from function to function.
func (d *Debugger) Move(ctx context.Context, stride Stride, direction Direction, count int) (Stop, error) {
	if replayed, ok := d.timeline.(Replayed); ok {
		found, err := replayed.Walk(ctx, stride, direction, count)
		return Stop{AtEdge: !found}, err
	}
	found, err := searchFunctions(ctx, d, direction, Quest[struct{}]{
		Look: func(t Timeline, seq int) (struct{}, bool, error) {
			return struct{}{}, t.(Recorded).Ends(stride, direction, seq), nil
		},
		Stop: func(int, struct{}) bool {
			count--
			return count == 0
		},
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
	found, err := searchFunctions(ctx, d, direction, Quest[[]*Breakpoint]{
		Look: func(t Timeline, seq int) (met []*Breakpoint, _ bool, _ error) {
			for i := range counted {
				meets, err := counted[i].meets(t, seq)
				if err != nil {
					return nil, false, err
				}
				if meets {
					met = append(met, &counted[i])
				}
			}
			return met, met != nil, nil
		},
		Stop: func(_ int, met []*Breakpoint) bool {
			for _, b := range met {
				b.Hits++
				if b.Ignored > 0 {
					b.Ignored--
				} else {
					stop.Hit = append(stop.Hit, *b)
				}
			}
			return stop.Hit != nil
		},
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

// searchFunctions moves the cursor to the first event that is a stop or, if there is none, as far as it can.
func searchFunctions[T any](ctx context.Context, d *Debugger, direction Direction, quest Quest[T]) (bool, error) {
	at, from := d.position, d.timeline.Cursor()+int(direction)
	for {
		seq, found, err := quest.Search(ctx, at.timeline, from, direction)
		if err != nil {
			return false, err
		}
		next := at.index + int(direction)
		if found || next < 0 || next == len(d.functions) {
			d.position = at
			d.timeline.Goto(seq)
			return found, nil
		}
		if at, err = d.open(ctx, d.target, next); err != nil {
			return false, err
		}
		from = (-direction).LastOf(at.timeline)
	}
}
