package tui

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
)

// tick is one column of the timeline: the events from first up to end.
type tick struct {
	first, end int
	opens      bool // whether a pass begins here
}

// ticksOf shares some columns among the passes by the square roots of their
// lengths, so that a short IR pass is not lost beside a long machine stage.
func ticksOf(passes []view.Pass, columns int) (ticks []tick) {
	weight := func(p view.Pass) float64 {
		if p.Idle {
			return 0
		}
		return math.Sqrt(float64(p.End - p.Begin + 1))
	}
	var total, done float64
	for _, pass := range passes {
		total += weight(pass)
	}
	first := 0 // a pass that gets no column joins the next
	for _, pass := range passes {
		done += weight(pass)
		width, events := int(math.Round(done/total*float64(columns)))-len(ticks), pass.End+1-first
		for x := range width {
			ticks = append(ticks, tick{first + x*events/width, first + (x+1)*events/width, x == 0})
		}
		if width > 0 {
			first = pass.End + 1
		}
	}
	if len(ticks) > 0 { // idle passes at the end join the last
		ticks[len(ticks)-1].end = passes[len(passes)-1].End + 1
	}
	return ticks
}

// drawTimeline draws the function's events as a bar, with passes, rewrites and breakpoints on it; or those of a launch, with its findings.
func (d *debugger) drawTimeline(c canvas.Canvas) {
	v, stops := d.session.View(), d.session.Stops()
	cursor, last, passes, notable := v.Cursor(), v.Len()-1, v.Passes(), v.Rewrites()
	if t := d.session.Execution(); t != nil {
		cursor, last, notable = t.Cursor(), t.Len()-1, findingSeqs(t)
		passes = []view.Pass{{End: last}}
	}
	count := canvas.Plain.Bold(number(cursor, last).String()).Add(canvas.Dim.Text(fmt.Sprint("/", last)))
	c.PutRight(0, count)
	bar := c.Sub(0, 0, c.Width()-count.Width()-2, 1)
	ticks := ticksOf(passes, bar.Width())
	// One event may have several columns. The cursor takes the first.
	here := slices.IndexFunc(ticks, func(t tick) bool { return t.first == cursor || cursor < t.end })
	for x, t := range ticks {
		ink, line, post := canvas.Rule, "─", "┼"
		if x < here {
			ink, line, post = canvas.Accent, "━", "┿"
		}
		glyph := ink.Text(line)
		switch {
		case x == here:
			glyph = canvas.Plain.Bold("█")
		case within(stops, t.first, t.end):
			glyph = canvas.Bad.Text("●")
		case t.opens:
			glyph = ink.Text(post)
		case within(notable, t.first, t.end):
			glyph = canvas.Notice.Text("◆")
		}
		bar.Put(x, 0, glyph)
	}
	d.clickable(bar, func(ctx context.Context, at image.Point) {
		t := ticks[at.X]
		seq := t.first
		for _, marked := range [][]int{notable, stops} {
			if i, _ := slices.BinarySearch(marked, t.first); within(marked, t.first, t.end) {
				seq = marked[i]
			}
		}
		d.jump(ctx, seq)
	})
}
