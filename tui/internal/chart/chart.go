// Package chart draws register pressure along a function.
package chart

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
)

// eighths are the bars, by height.
var eighths = strings.Split(" ▁▂▃▄▅▆▇█", "")

const (
	axisWidth = 5 // of "256v "
	stepWidth = 9 // of " ≤128: 2w"
	widestBar = 6
)

// Chart remembers the columns that it last drew, so a redraw does not go through the series again.
type Chart struct {
	series  []view.Registers
	columns []view.Registers // the most of each file among a column's instructions
	area    image.Rectangle
}

// span returns the instructions of a column. Several columns may share one.
func (ch *Chart) span(column int) (first, end int) {
	first = column * len(ch.series) / len(ch.columns)
	return first, max((column+1)*len(ch.series)/len(ch.columns), first+1)
}

func (ch *Chart) holds(column, index int) bool {
	first, end := ch.span(column)
	return first <= index && index < end
}

func (ch *Chart) fit(series []view.Registers, width int) {
	width = min(width, len(series)*widestBar)
	if len(ch.columns) == width && len(ch.series) == len(series) && &ch.series[0] == &series[0] {
		return
	}
	ch.series, ch.columns = series, make([]view.Registers, width)
	for x := range ch.columns {
		first, end := ch.span(x)
		for _, r := range series[first:end] {
			ch.columns[x] = ch.columns[x].Max(r)
		}
	}
}

// IndexAt returns the instruction with the most VGPRs under a point of the frame, or -1.
func (ch *Chart) IndexAt(p image.Point) int {
	if !p.In(ch.area) {
		return -1
	}
	x := p.X - ch.area.Min.X
	first, end := ch.span(x)
	return first + slices.IndexFunc(ch.series[first:end], func(r view.Registers) bool { return r.VGPRs == ch.columns[x].VGPRs })
}

// Draw draws VGPRs as bars with the occupancy steps across them, then an axis
// with the cursor and the peak, and SGPRs on one row. The series must not be empty.
func (ch *Chart) Draw(c canvas.Canvas, p view.Pressure, cursor int) {
	ch.fit(p.Series, max(c.Width()-axisWidth-stepWidth, 1))
	height, top := max(c.Height()-2, 1), scale(p)
	plot := c.Sub(axisWidth, 0, len(ch.columns), c.Height())
	ch.area = plot.Area()
	c.Put(0, 0, canvas.Dim.Text(fmt.Sprintf("%3dv", top)))
	c.Put(0, height+1, canvas.Dim.Text(fmt.Sprintf("%3ds", p.Peak.SGPRs)))
	for _, step := range p.Steps {
		y := max(height-1-(step.VGPRs*height-1)/top, 0)
		c.Put(axisWidth+plot.Width(), y, canvas.Dim.Text(fmt.Sprintf(" ≤%d: %dw", step.VGPRs, step.Waves)).Pad(stepWidth))
		if step.VGPRs <= top {
			plot.Put(0, y, canvas.Rule.Text(strings.Repeat("┈", plot.Width())))
		}
		if step.VGPRs >= top { // The step that the peak is under is named even when it is off the chart.
			break
		}
	}
	for x, column := range ch.columns {
		ink, tick := canvas.Bar, canvas.Rule.Text("─")
		if ch.holds(x, p.PeakIndex) {
			ink, tick = canvas.Notice, canvas.Notice.Text("◆")
		}
		if ch.holds(x, cursor) {
			ink, tick = canvas.Accent, canvas.Accent.Text("▲")
		}
		if first, _ := ch.span(x); x > 0 && ch.holds(x-1, first) {
			tick = canvas.Rule.Text("─")
		}
		drawBar(plot.Sub(x, 0, 1, height), column.VGPRs, top, ink)
		plot.Put(x, height, tick)
		drawBar(plot.Sub(x, height+1, 1, 1), column.SGPRs, p.Peak.SGPRs, canvas.Rule)
	}
}

// scale returns the VGPRs at the top of the chart: the next occupancy step, if the peak is near it.
func scale(p view.Pressure) int {
	for _, step := range p.Steps {
		if p.Peak.VGPRs <= step.VGPRs && step.VGPRs <= 2*p.Peak.VGPRs {
			return step.VGPRs
		}
	}
	return max(p.Peak.VGPRs, 1)
}

func drawBar(c canvas.Canvas, value, top int, ink canvas.Ink) {
	if value == 0 {
		return
	}
	left := max(value*8*c.Height()/top, 1)
	for y := c.Height() - 1; left > 0; y, left = y-1, left-8 {
		c.Put(0, y, ink.Text(eighths[min(left, 8)]))
	}
}

// Stride returns how many instructions a column stands for.
func (ch *Chart) Stride() int { return max(len(ch.series)/max(len(ch.columns), 1), 1) }
