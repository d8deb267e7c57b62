package tui

import (
	"context"
	"fmt"
	"image"
	"slices"

	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
)

// slot is a rectangle of the body. Its panes, if there are several, are tabs.
type slot struct {
	area  image.Rectangle
	panes []paneID
}

// The smallest windows for each arrangement.
var (
	allInView = image.Pt(150, 40)
	quartered = image.Pt(110, 28)
	smallest  = image.Pt(40, 12)
)

// arrange divides the body of a window among the panes.
func arrange(window image.Point, body image.Rectangle) []slot {
	switch {
	case reaches(window, allInView):
		top, bottom := splitDown(body, 70)
		ir, right := splitAcross(top, 42)
		middle, machine := splitAcross(right, 52)
		events, dead := splitDown(middle, 74)
		memDep, right := splitAcross(bottom, 42)
		dominators, pressure := splitAcross(right, 32)
		return []slot{{ir, []paneID{irPane}}, {events, []paneID{eventsPane}}, {dead, []paneID{deadValsPane}},
			{memDep, []paneID{memDepPane}}, {dominators, []paneID{dominatorsPane}}, {pressure, []paneID{pressurePane}},
			{machine, []paneID{machinePane}}}
	case reaches(window, quartered):
		left, right := splitAcross(body, 58)
		ir, analyses := splitDown(left, 66)
		events, machine := splitDown(right, 52)
		return []slot{{ir, []paneID{irPane}}, {events, []paneID{eventsPane}},
			{analyses, []paneID{pressurePane, deadValsPane, memDepPane, dominatorsPane}}, {machine, []paneID{machinePane}}}
	}
	code, rest := splitDown(body, 60)
	return []slot{{code, []paneID{irPane, machinePane}},
		{rest, []paneID{eventsPane, deadValsPane, memDepPane, dominatorsPane, pressurePane}}}
}

func reaches(window, size image.Point) bool { return window.X >= size.X && window.Y >= size.Y }

func splitAcross(r image.Rectangle, percent int) (left, right image.Rectangle) {
	left, right = r, r
	left.Max.X = r.Min.X + r.Dx()*percent/100
	right.Min.X = left.Max.X
	return left, right
}

func splitDown(r image.Rectangle, percent int) (top, bottom image.Rectangle) {
	top, bottom = r, r
	top.Max.Y = r.Min.Y + r.Dy()*percent/100
	bottom.Min.Y = top.Max.Y
	return top, bottom
}

// front returns the pane that a slot shows: the one that had the focus last, or else its
// first. The topical pane comes up by itself, unless that would hide the events or the focus.
func (d *debugger) front(s slot) paneID {
	if slices.Contains(s.panes, d.topical) && !slices.Contains(s.panes, eventsPane) && !slices.Contains(s.panes, d.focus) {
		return d.topical
	}
	return slices.MaxFunc(s.panes, func(a, b paneID) int { return slices.Index(d.raised, a) - slices.Index(d.raised, b) })
}

// drawPanes fills the body.
func (d *debugger) drawPanes(window, body canvas.Canvas) {
	d.slots = arrange(window.Area().Size(), body.Area())
	if d.zoomed {
		d.slots = []slot{{body.Area(), []paneID{d.focus}}}
	}
	s := d.scene()
	for _, slot := range d.slots {
		d.drawSlot(window.Sub(slot.area.Min.X, slot.area.Min.Y, slot.area.Dx(), slot.area.Dy()), slot, s)
	}
}

func (d *debugger) drawSlot(c canvas.Canvas, slot slot, s scene) {
	id := d.front(slot)
	border, ink := canvas.Light, canvas.Rule
	if id == d.focus {
		border, ink = canvas.Heavy, canvas.Accent
	}
	says := d.panes[id].draw(c.Box(border, ink), s)
	drawScrollbar(c, d.panes[id].rows(), ink)
	top := c.Sub(1, 0, c.Width()-2, 1)
	x := d.drawTabs(top, slot, id)
	if says.corner != nil {
		top.PutRight(0, padded(says.corner))
	}
	if d.zoomed {
		says.note = says.note.Add(canvas.Spaces(min(len(says.note), 1)), canvas.Dim.Text("(zoomed; z returns)"))
	}
	if room := top.Width() - x - says.corner.Width() - 4; room >= min(says.note.Width(), shortestNote) {
		top.Put(x+1, 0, padded(says.note.Fit(room)))
	}
	c.Put(2, c.Height()-1, padded(says.foot.Fit(c.Width()-6)))
}

// shortestNote is the fewest columns in which the start of a note is worth showing.
const shortestNote = 16

// drawTabs draws the titles of a slot's panes, and returns the column after them.
func (d *debugger) drawTabs(c canvas.Canvas, slot slot, front paneID) (x int) {
	panes := slices.Sorted(slices.Values(slot.panes))
	label := func(id paneID, short bool) canvas.Text {
		key := canvas.Dim.Text(fmt.Sprint(" ", id+1, " "))
		switch {
		case id != front && short:
			return key
		case id != front:
			return key.Add(canvas.Dim.Text(paneNames[id].tab + " "))
		}
		title := canvas.Plain.Bold(paneNames[id].title)
		if id == d.focus {
			title[0].Ink = canvas.Accent
		}
		if len(panes) > 1 {
			return canvas.Dim.Text(fmt.Sprint("[", id+1, " ")).Add(title, canvas.Dim.Text("]"))
		}
		return key.Add(title, canvas.Spaces(1))
	}
	width := 0
	for _, id := range panes {
		width += label(id, false).Width()
	}
	for _, id := range panes {
		text := label(id, width > c.Width())
		d.clickable(c.Sub(x, 0, text.Width(), 1), func(context.Context, image.Point) { d.setFocus(id) })
		x = c.Put(x, 0, text)
	}
	return x
}

// padded sets text off from the border that it stands on.
func padded(text canvas.Text) canvas.Text {
	if text.Width() == 0 {
		return nil
	}
	return canvas.Spaces(1).Add(text, canvas.Spaces(1))
}

// drawScrollbar shows on the right border of a box which part of a list is in view.
func drawScrollbar(box canvas.Canvas, rows *list.List, ink canvas.Ink) {
	first, end := rows.Extent()
	if end == 0 || end-first >= rows.Len() {
		return
	}
	track := box.Height() - 2
	length := max((end-first)*track/rows.Len(), 1)
	start := first * (track - length) / (rows.Len() - (end - first))
	for y := range length {
		box.Put(box.Width()-1, 1+start+y, ink.Text("▐"))
	}
}
