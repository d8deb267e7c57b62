package tui

import (
	"context"
	"fmt"
	"image"
	"slices"

	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
)

// slot is a rectangle of the body. Its panes, if there are several, are tabs.
type slot struct {
	area  image.Rectangle
	panes []view.Pane
}

// The smallest windows for each arrangement.
var (
	allInView = image.Pt(150, 40)
	quartered = image.Pt(110, 28)
	smallest  = image.Pt(40, 12)
)

// layout divides a rectangle among those of its panes that a target has.
type layout struct {
	panes []view.Pane // all that are in it
	// If there are halves, the first gets so many percent, across or down.
	halves  []layout
	percent int
	across  bool
}

func tabs(panes ...view.Pane) layout { return layout{panes: panes} }

func above(percent int, top, bottom layout) layout {
	return layout{slices.Concat(top.panes, bottom.panes), []layout{top, bottom}, percent, false}
}

func leftOf(percent int, left, right layout) layout {
	l := above(percent, left, right)
	l.across = true
	return l
}

func layoutFor(window image.Point) layout {
	ir, events, machine := tabs(view.IRPane), tabs(view.EventsPane), tabs(view.MachinePane)
	switch {
	case reaches(window, allInView):
		return above(70,
			leftOf(42, ir, leftOf(52, above(74, events, tabs(view.DeadValsPane)), machine)),
			leftOf(42, tabs(view.MemDepPane), leftOf(32, tabs(view.DominatorsPane), tabs(view.PressurePane))))
	case reaches(window, quartered):
		return leftOf(58,
			above(66, ir, tabs(view.PressurePane, view.DeadValsPane, view.MemDepPane, view.DominatorsPane)),
			above(52, events, machine))
	}
	return above(60,
		tabs(view.IRPane, view.MachinePane),
		tabs(view.EventsPane, view.DeadValsPane, view.MemDepPane, view.DominatorsPane, view.PressurePane))
}

// codeLayoutFor is [layoutFor] for finished code.
func codeLayoutFor(window image.Point) layout {
	code, live, pressure := tabs(view.CodePane), tabs(view.LivePane), tabs(view.PressurePane)
	if reaches(window, quartered) {
		return leftOf(58, above(72, code, pressure), above(62, live, tabs(view.DominatorsPane)))
	}
	return above(62, code, tabs(view.LivePane, view.DominatorsPane, view.PressurePane))
}

func (l layout) among(offered []view.Pane) []view.Pane {
	return slices.DeleteFunc(slices.Clone(l.panes), func(p view.Pane) bool { return !slices.Contains(offered, p) })
}

// arrange returns the slots. A half without a pane leaves its room to the other.
func (l layout) arrange(area image.Rectangle, offered []view.Pane) []slot {
	if l.halves == nil {
		return []slot{{area, l.among(offered)}}
	}
	for i, half := range l.halves {
		if len(half.among(offered)) == 0 {
			return l.halves[1-i].arrange(area, offered)
		}
	}
	first, second := area, area
	if l.across {
		first.Max.X = area.Min.X + area.Dx()*l.percent/100
		second.Min.X = first.Max.X
	} else {
		first.Max.Y = area.Min.Y + area.Dy()*l.percent/100
		second.Min.Y = first.Max.Y
	}
	return append(l.halves[0].arrange(first, offered), l.halves[1].arrange(second, offered)...)
}

func reaches(window, size image.Point) bool { return window.X >= size.X && window.Y >= size.Y }

// front returns the pane that a slot shows: the one that had the focus last, or else its
// first. The topical pane comes up by itself, unless that would hide the events or the focus.
func (d *debugger) front(s slot) view.Pane {
	if slices.Contains(s.panes, d.topical) && !slices.Contains(s.panes, view.EventsPane) && !slices.Contains(s.panes, d.focus) {
		return d.topical
	}
	return slices.MaxFunc(s.panes, func(a, b view.Pane) int { return slices.Index(d.raised, a) - slices.Index(d.raised, b) })
}

// drawPanes fills the body.
func (d *debugger) drawPanes(window, body canvas.Canvas) {
	choose := [numModes]func(image.Point) layout{layoutFor, codeLayoutFor, executionLayoutFor}[d.mode()]
	if slices.Contains(d.session.Panes(), view.SourcePane) {
		choose = [...]func(image.Point) layout{sourceLayoutFor, codeAndSourceLayoutFor}[d.mode()]
	}
	d.slots = choose(window.Area().Size()).arrange(body.Area(), d.session.Panes())
	if d.zoomed {
		d.slots = []slot{{body.Area(), []view.Pane{d.focus}}}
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
func (d *debugger) drawTabs(c canvas.Canvas, slot slot, front view.Pane) (x int) {
	panes := slices.DeleteFunc(d.session.Panes(), func(p view.Pane) bool { return !slices.Contains(slot.panes, p) })
	label := func(id view.Pane, short bool) canvas.Text {
		number := slices.Index(d.session.Panes(), id) + 1
		key := canvas.Dim.Text(fmt.Sprint(" ", number, " "))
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
			return canvas.Dim.Text(fmt.Sprint("[", number, " ")).Add(title, canvas.Dim.Text("]"))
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
