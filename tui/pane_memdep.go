package tui

import (
	"fmt"

	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
)

// memDepView shows a dependence query: what was asked, each instruction that was
// looked at, and what the pass made of the answer. For an access, it asks by itself.
type memDepView struct {
	scroller
	// asked is what was selected in another pane. It stays while the user selects in this one.
	asked view.Ref
}

func (p *memDepView) draw(c canvas.Canvas, s scene) caption {
	if !p.list.Selected() {
		p.asked = s.selected
	}
	m := s.MemDep(p.asked)
	if m.OnDemand != nil {
		p.show(c, s, inquiryRows(m.OnDemand))
		return caption{note: canvas.Dim.Text("on demand")}
	}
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

func inquiryRows(inquiry *view.Inquiry) list.Rows {
	return list.Rows{Len: len(inquiry.Lines), Current: list.None, At: func(i int) list.Row {
		line := inquiry.Lines[i]
		label := canvas.Dim.Text(line.Kind.String())
		if line.Kind == view.QueryLine {
			label = canvas.Query.Bold(line.Kind.String())
		}
		return list.Row{Gutter: canvas.Spaces(1).Add(label.Pad(len("scanned "))), Text: canvas.Plain.Text(line.Text), Wrap: true, Ref: line.Ref}
	}}
}
