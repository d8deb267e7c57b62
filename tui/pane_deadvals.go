package tui

import (
	"strings"

	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
	"wavestep/tui/internal/syntax"
)

// deadValsView shows the values that a pass has given up, and the operands that its sweep takes along.
type deadValsView struct{ scroller }

func (p *deadValsView) draw(c canvas.Canvas, s scene) caption {
	values, focus := s.DeadVals(), s.Focus()
	p.show(c, s, rowsOf(values, func(_ int, dead view.DeadVal) list.Row {
		place, text := number(dead.Number, values.Len), syntax.IR.Highlight(dead.Text)
		if dead.Number == 0 {
			place = canvas.Spaces(place.Width() - 1).Add(canvas.Dim.Text("└"))
		}
		if dead.Swept {
			text = text.Faded()
		}
		// The fate comes first: it is the news, and the instruction may not fit.
		name, rest := text, canvas.Text(nil)
		if value, operation, named := strings.Cut(dead.Text, " = "); named {
			name, _ = text.Split(canvas.Plain.Text(value).Width())
			rest = canvas.Dim.Text("; was " + operation)
		}
		current := dead.Ref == focus
		return list.Row{Ref: dead.Ref, Seq: &dead.Seq, Paper: paperIf(current, canvas.Here), Wrap: current,
			Gutter: mark(dead.Swept, canvas.Bad, "-").Add(cursorMark(current), place, canvas.Spaces(1)),
			Text:   name.Add(canvas.Notice.Text(" "+dead.Fate()), rest)}
	}))
	return caption{}
}
