// Package list scrolls, selects and searches rows that are worded on demand.
// Drawing asks only for the rows in view, so it costs the same for a list of any length.
package list

import (
	"context"
	"image"
	"regexp"

	"wavestep/ir/trace"
	"wavestep/tui/internal/canvas"
)

// None stands for no row.
const None = -1

// Row is one entry of a list.
type Row struct {
	Gutter canvas.Text // stays in place when the text scrolls sideways
	Text   canvas.Text
	Beside canvas.Text // if set, it shares the width with Text
	Right  canvas.Text // stays at the right edge
	Paper  canvas.Paper
	Wrap   bool // whether it runs on over several lines; the selected row always does

	Ref trace.Ref // what it is about, if anything
	Seq *int      // the event that it leads to, if any
}

// Rows is what a list shows.
type Rows struct {
	Len     int
	Current int    // the row to keep in view while none is selected, or None
	Empty   string // why there are no rows
	At      func(int) Row
}

// Of returns rows that are already worded.
func Of(rows ...Row) Rows {
	return Rows{Len: len(rows), Current: None, At: func(i int) Row { return rows[i] }}
}

// Then returns the rows followed by more.
func (r Rows) Then(more Rows) Rows {
	first := r
	r.Len += more.Len
	r.At = func(i int) Row {
		if i < first.Len {
			return first.At(i)
		}
		return more.At(i - first.Len)
	}
	return r
}

// List is a window on some rows. The zero List shows the top and selects nothing.
type List struct {
	rows      Rows
	top, left int
	selected  bool
	cursor    int
	followed  int  // the row last brought into view
	settled   bool // whether the window may stay where the user scrolled it
	area      image.Rectangle
	shown     []int // the row on each line of area
	widest    int   // how far the rows in view can scroll sideways
}

// Set gives the list its rows.
func (l *List) Set(rows Rows) {
	l.rows = rows
	l.selected = l.selected && l.cursor < rows.Len
}

// Len returns the number of rows.
func (l *List) Len() int { return l.rows.Len }

// Index returns the selected row, or else the current one, or None.
func (l *List) Index() int {
	switch {
	case l.selected:
		return l.cursor
	case l.rows.Len == 0:
		return None
	}
	return l.rows.Current
}

// Row returns the row at [List.Index], or the zero Row.
func (l *List) Row() Row {
	if i := l.Index(); i != None {
		return l.rows.At(i)
	}
	return Row{}
}

// Select selects the row nearest to i.
func (l *List) Select(i int) {
	l.cursor, l.selected, l.settled = max(min(i, l.rows.Len-1), 0), l.rows.Len > 0, false
}

// Deselect makes the list follow its current row again.
func (l *List) Deselect() { l.selected, l.settled = false, false }

// Move moves the selection. With no row to start from, it takes the first in view.
func (l *List) Move(by int) {
	if i := l.Index(); i != None {
		l.Select(i + by)
	} else {
		l.Select(l.top + by - min(max(by, -1), 1))
	}
}

// Page returns how many rows a page is.
func (l *List) Page() int { return max(l.area.Dy()-1, 1) }

// Scroll moves the window, and leaves the selection alone.
func (l *List) Scroll(right, down int) {
	l.top, l.left = l.top+down, max(min(l.left+right, max(l.widest, l.left)), 0)
}

// RowAt returns the row that was last drawn at a point of the frame, or None.
func (l *List) RowAt(p image.Point) int {
	if y := p.Y - l.area.Min.Y; p.In(l.area) && y < len(l.shown) {
		return l.shown[y]
	}
	return None
}

// Find selects the next row that matches, going by 1 or -1 and round the ends.
func (l *List) Find(ctx context.Context, pattern *regexp.Regexp, by int) bool {
	at := l.Index()
	if at == None {
		at = l.top - by
	}
	for range l.rows.Len {
		if ctx.Err() != nil {
			break
		}
		at = (at + by + l.rows.Len) % l.rows.Len
		if row := l.rows.At(at); pattern.MatchString(row.Gutter.Add(row.Text, row.Beside).String()) {
			l.Select(at)
			return true
		}
	}
	return false
}

// Extent returns the first row in view and the one after the last.
func (l *List) Extent() (first, end int) {
	if len(l.shown) == 0 {
		return 0, 0
	}
	return l.shown[0], l.shown[len(l.shown)-1] + 1
}

// Selected reports whether the user has selected a row.
func (l *List) Selected() bool { return l.selected }
