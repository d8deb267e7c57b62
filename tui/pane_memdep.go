package tui

import (
	"fmt"

	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
)

// memDepView shows the latest dependence query: what was asked, each
// instruction that was looked at, and what the pass made of the answer.
type memDepView struct{ scroller }

func (p *memDepView) draw(c canvas.Canvas, s scene) caption {
	m := s.MemDep()
	if m.Empty != "" {
		p.show(c, s, list.Rows{Empty: m.Empty})
		return caption{}
	}
	row := func(label canvas.Text, e view.Event) list.Row {
		current := e.Seq == s.Cursor()
		row := eventRow(s, e, current)
		row.Gutter, row.Text, row.Wrap = cursorMark(current).Add(label.Pad(len("scanned "))), canvas.Plain.Text(e.Sentence()), true
		if m.Earlier || e.Seq > s.Cursor() {
			row.Text = row.Text.Faded()
		}
		return row
	}
	rows := list.Rows{Len: 1 + m.Scanned.Len, Current: 1 + m.Scanned.Current, At: func(i int) list.Row {
		switch {
		case i == 0:
			return row(canvas.Query.Bold("query"), m.Query)
		case i <= m.Scanned.Len:
			return row(canvas.Dim.Text("scanned"), m.Scanned.At(i-1))
		}
		return row(canvas.Notice.Bold(m.Outcome.Kind), *m.Outcome)
	}}
	if m.Outcome != nil {
		rows.Len++
	}
	p.show(c, s, rows)
	note := fmt.Sprint("event ", m.Query.Seq)
	if m.Earlier {
		note += ", in an earlier pass"
	}
	return caption{note: canvas.Dim.Text(note)}
}
