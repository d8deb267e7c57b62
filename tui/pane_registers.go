package tui

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"wavestep/session/execution"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
)

// registersView shows the wave's registers, with a column for each lane around the chosen one.
type registersView struct {
	scroller
	format execution.Format
}

const (
	// laneWidth has room for any dword as an integer, in parentheses.
	laneWidth = 12
	// shortLaneWidth has room for one in hexadecimal.
	shortLaneWidth = 11
	holdsWidth     = 12
	nameWidth      = len("exec ")
)

func (p *registersView) draw(c canvas.Canvas, s scene) caption {
	t := s.session.Execution()
	names, exec, lane, width := t.RegisterNames(), t.Exec(), t.Lane(), laneWidth
	switch p.format {
	case execution.Halves, execution.BFloats:
		width = 2 * laneWidth
	case execution.Auto, execution.Hex:
		width = shortLaneWidth
	default:
	}
	const gutter = 2 + nameWidth + holdsWidth + 1
	count := min(max((c.Width()-gutter)/(width+1), 1), t.WaveSize())
	first := min(lane-lane%count, t.WaveSize()-count)
	// cell sets a lane's text in its column.
	cell := func(n int, text string, style canvas.Style) canvas.Text {
		if text += " "; exec>>n&1 == 0 {
			text, style.Ink = "("+text[:len(text)-1]+")", canvas.Dim
		}
		if n == lane {
			style.Paper = canvas.Linked
		}
		return canvas.Spaces(width + 1 - len(text)).Add(canvas.Text{{Text: text, Style: style}}) // a longer number shifts the rest
	}
	head := canvas.Dim.Text("  lane").Pad(gutter)
	for n := first; n < first+count; n++ {
		head = head.Add(cell(n, strconv.Itoa(n), canvas.Style{Ink: canvas.Accent, Bold: n == lane, Underline: n == lane}))
	}
	c.Put(0, 0, head)
	p.show(c.Below(1), s, list.Rows{Len: len(names), Current: max(slices.Index(names, t.Operand()), 0), At: func(i int) list.Row {
		readings, _ := t.Read(names[i], p.format) // they are the timeline's own names
		r := readings[0]
		changed := t.Changed(r)
		style := func(n int) canvas.Style {
			if changed>>n&1 != 0 {
				return canvas.Style{Ink: canvas.Notice, Bold: true}
			}
			return canvas.Style{}
		}
		state := mark(changed != 0, canvas.Notice, "*")
		if r.Loading {
			state = mark(true, canvas.Query, "…")
		}
		row := list.Row{Gutter: canvas.Spaces(1).Add(state, canvas.Plain.Bold(names[i]).Pad(nameWidth), canvas.Value.Text(r.Holds).Fit(holdsWidth).Pad(holdsWidth+1))}
		if len(r.Values) == 1 {
			row.Text = canvas.Spaces(1).Add(canvas.Text{{Text: r.InFull(0), Style: style(0)}})
		}
		for n := first; n < first+count && len(r.Values) > 1; n++ {
			text := r.Within(n, width-1)
			if p.format == execution.Auto && r.Format == execution.Hex {
				text = fmt.Sprintf("%#x", r.Values[n])
			}
			row.Text = row.Text.Add(cell(n, text, style(n)))
		}
		return row
	}})
	return caption{note: canvas.Dim.Text(fmt.Sprint("as ", p.format)), foot: laneMap(exec, lane, max(bits.Len64(t.Launched()|exec), lane+1))}
}

// laneMap shows which lanes are on, a character for each.
func laneMap(exec uint64, chosen, lanes int) canvas.Text {
	text := canvas.Dim.Text("exec ")
	for n := range lanes {
		glyph := canvas.Dim.Text("·")
		if exec>>n&1 != 0 {
			glyph = canvas.Good.Text("■")
		}
		if n == chosen {
			glyph[0].Ink, glyph[0].Underline = canvas.Accent, true
		}
		text = text.Add(glyph)
	}
	return text
}

func (*registersView) name(t *execution.Timeline, row int) string { return t.RegisterNames()[row] }

// memoryView shows the LDS, a buffer or the lane's scratch memory: that which the wave has just accessed, until the user chooses.
type memoryView struct {
	scroller
	format execution.Format
	shown  string // the name of the memory
	// followed is the event at which the pane last turned to an access.
	followed int
	// rowBytes and marked are as last drawn: the length of a row, and the offset that the lane accessed, or -1.
	rowBytes, marked int
}

func (p *memoryView) index(memories []execution.Memory) int {
	return max(slices.IndexFunc(memories, func(m execution.Memory) bool { return m.Name == p.shown }), 0)
}

func (p *memoryView) next(t *execution.Timeline) {
	if memories := t.Memories(); len(memories) > 0 {
		p.shown, p.list = memories[(p.index(memories)+1)%len(memories)].Name, list.List{}
	}
}

func (p *memoryView) draw(c canvas.Canvas, s scene) caption {
	t := s.session.Execution()
	memories := t.Memories()
	if len(memories) == 0 {
		p.show(c, s, list.Rows{Empty: "the launch has no LDS and no buffer"})
		return caption{}
	}
	accessed := slices.IndexFunc(memories, func(m execution.Memory) bool { return t.Touched(m) != nil })
	if accessed >= 0 && p.followed != t.Cursor() && memories[accessed].Name != p.shown {
		p.shown, p.list = memories[accessed].Name, list.List{}
	}
	p.followed = t.Cursor()
	m := memories[p.index(memories)].As(p.format)
	touches, size := t.Touched(m), m.Width/8
	width, columns := m.CellWidth(), 1
	for 2*columns*(width+1) <= c.Width()-len(strconv.Itoa(len(m.Data)))-3 {
		columns *= 2
	}
	p.shown, p.rowBytes, p.marked = m.Name, columns*size, -1
	for _, touch := range touches {
		if p.marked < 0 || touch.Lane == t.Lane() {
			p.marked = touch.Offset
		}
	}
	rows := list.Rows{Len: (len(m.Data) + p.rowBytes - 1) / p.rowBytes, Current: list.None, At: func(i int) list.Row {
		var row list.Row
		anyTouched := false
		for k, text := range m.Cells(i*p.rowBytes, p.rowBytes) {
			at, style := i*p.rowBytes+k*size, canvas.Style{}
			for _, touch := range touches {
				if touch.Offset >= at+size || at >= touch.Offset+touch.Size {
					continue
				}
				anyTouched, style.Ink, style.Bold = true, canvas.Query, true
				if touch.Written {
					style.Ink = canvas.Notice
				}
				if touch.Lane == t.Lane() {
					style.Paper = canvas.Linked
				}
			}
			row.Text = row.Text.Add(canvas.Spaces(1+max(width-len(text), 0)), canvas.Text{{Text: text, Style: style}})
		}
		row.Gutter = canvas.Spaces(1).Add(mark(anyTouched, canvas.Notice, "*"), number(i*p.rowBytes, len(m.Data)))
		return row
	}}
	if p.marked >= 0 {
		rows.Current = p.marked / p.rowBytes
	}
	p.show(c, s, rows)
	return caption{note: canvas.Plain.Text(m.Name).Add(canvas.Dim.Text(fmt.Sprintf(", %d bytes as %v", len(m.Data), m.Format)))}
}

// name stands for the dword that the lane has accessed if that is in the row, and otherwise for the row's first.
func (p *memoryView) name(_ *execution.Timeline, row int) string {
	if p.marked >= 0 && p.marked/p.rowBytes == row {
		return fmt.Sprint(p.shown, " ", p.marked)
	}
	return fmt.Sprint(p.shown, " ", row*p.rowBytes)
}
