package debugger

import (
	"slices"

	"wavestep/session/view"
)

// Breakpoint stops [Debugger.Continue] at the events of a site.
type Breakpoint struct {
	Number    int
	Site      Site
	Function  string     // the only one that it holds in, or ""
	Condition *Condition // may be nil

	Temporary, Disabled bool
	Ignored, Hits       int // how many more times to pass it; how often it was met
}

func (b *Breakpoint) holdsIn(t Timeline) bool { return b.Function == "" || b.Function == t.Function() }

func (b *Breakpoint) meets(t Timeline, seq int) (bool, error) {
	if b.Disabled || !b.holdsIn(t) || !b.Site.Has(t, seq) {
		return false, nil
	}
	if b.Condition == nil {
		return true, nil
	}
	if replayed, ok := t.(Replayed); ok {
		return replayed.Meets(b.Site, b.Condition)
	}
	return b.Condition.Holds(fieldsOf(t.(Recorded).Word(seq)))
}

// Break sets a breakpoint, and returns it with its number.
func (d *Debugger) Break(b Breakpoint) Breakpoint {
	d.numbered++
	b.Number = d.numbered
	d.breakpoints = append(d.breakpoints, b)
	return b
}

// Breakpoints returns them in the order of their numbers.
func (d *Debugger) Breakpoints() []Breakpoint { return slices.Clone(d.breakpoints) }

// Delete removes the breakpoint of a number.
func (d *Debugger) Delete(number int) {
	d.breakpoints = slices.DeleteFunc(d.breakpoints, func(b Breakpoint) bool { return b.Number == number })
}

// Enable switches a breakpoint on or off.
func (d *Debugger) Enable(number int, on bool) { d.breakpoint(number).Disabled = !on }

// Ignore has a breakpoint passed so many times.
func (d *Debugger) Ignore(number, count int) { d.breakpoint(number).Ignored = count }

func (d *Debugger) breakpoint(number int) *Breakpoint {
	return &d.breakpoints[slices.IndexFunc(d.breakpoints, func(b Breakpoint) bool { return b.Number == number })]
}

// BreakpointsOn returns the breakpoints and watches on a line of the current function.
func (d *Debugger) BreakpointsOn(line view.Ref) (on []Breakpoint) {
	for _, b := range d.breakpoints {
		if site, ok := b.Site.(lineSite); ok && b.holdsIn(d.timeline) && site.isOn(viewOf(d.timeline), line) {
			on = append(on, b)
		}
	}
	return on
}

// stopCache is where some breakpoints are in one timeline.
type stopCache struct {
	timeline Timeline
	numbers  []int
	seqs     []int
}

// Stops returns, in order, the events of the current function that an enabled
// breakpoint is on. An execution has too many to look at, and lists none. The caller must not change the slice.
func (d *Debugger) Stops() []int {
	if d.running {
		return nil
	}
	var numbers []int
	for _, b := range d.breakpoints {
		if !b.Disabled {
			numbers = append(numbers, b.Number)
		}
	}
	if d.stops.timeline == d.timeline && slices.Equal(d.stops.numbers, numbers) {
		return d.stops.seqs
	}
	d.stops = stopCache{timeline: d.timeline, numbers: numbers}
	for seq := 0; numbers != nil && seq < d.timeline.Len(); seq++ {
		meets := func(b Breakpoint) bool {
			met, _ := b.meets(d.timeline, seq) // Continue reports a condition that fails
			return met
		}
		if slices.ContainsFunc(d.breakpoints, meets) {
			d.stops.seqs = append(d.stops.seqs, seq)
		}
	}
	return d.stops.seqs
}
