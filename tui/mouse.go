package tui

import (
	"context"
	"image"

	tea "github.com/charmbracelet/bubbletea"

	"wavestep/session/view"
	"wavestep/tui/internal/list"
)

// wheelRows is how far one notch of the wheel scrolls.
const wheelRows = 3

// wheel scrolls a list if the event is a turn of the wheel. With Shift it goes sideways.
func wheel(l *list.List, event tea.MouseMsg) bool {
	by, ok := map[tea.MouseButton]image.Point{tea.MouseButtonWheelUp: {0, -1}, tea.MouseButtonWheelDown: {0, 1},
		tea.MouseButtonWheelLeft: {-1, 0}, tea.MouseButtonWheelRight: {1, 0}}[event.Button]
	if event.Shift {
		by.X, by.Y = by.Y, by.X
	}
	l.Scroll(by.X*sidewaysColumns, by.Y*wheelRows)
	return ok
}

func (d *debugger) mouse(ctx context.Context, event tea.MouseMsg) {
	at, click := image.Pt(event.X, event.Y), event.Button == tea.MouseButtonLeft
	if d.dialog != nil {
		switch {
		case wheel(&d.dialog.list, event) || !click:
		case at.In(d.dialog.area):
			d.choose(ctx, d.dialog.list.RowAt(at))
		default:
			d.dialog = nil
		}
		return
	}
	for _, b := range d.buttons {
		if click && at.In(b.area) {
			b.click(ctx, at.Sub(b.area.Min))
			return
		}
	}
	for _, s := range d.slots {
		id := d.front(s)
		if !at.In(s.area) || wheel(d.panes[id].rows(), event) || !click {
			continue
		}
		d.setFocus(id)
		if id == view.PressurePane {
			d.choose(ctx, d.pressure.rowAt(at))
		} else {
			d.choose(ctx, d.active().RowAt(at))
		}
	}
}

// choose selects a row that was clicked. A second click is Enter.
func (d *debugger) choose(ctx context.Context, row int) {
	switch l := d.active(); {
	case row == list.None:
	case l.Selected() && l.Index() == row:
		d.press(ctx, tea.KeyMsg{Type: tea.KeyEnter}, keyGroups...)
	default:
		l.Select(row)
		d.link()
	}
}
