package tui

import (
	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
	"wavestep/tui/internal/syntax"
)

// machineView shows the function's final code, and marks the lines that come from the subject.
type machineView struct{ scroller }

func (p *machineView) draw(c canvas.Canvas, s scene) caption {
	lines := s.Asm(s.selected)
	bySource := s.line != (view.SourceLine{})
	if bySource {
		lines.Current = s.firstFromLine()
	}
	p.show(c, s, rowsOf(lines, func(i int, line view.AsmLine) list.Row {
		if bySource {
			line.Linked = s.fromLine(i)
		}
		return list.Row{Ref: line.Ref, Paper: paperIf(line.Linked, canvas.Here), Text: syntax.Assembly.Highlight(line.Text),
			Gutter: stopMark(s.stopsOn(line.Ref)).Add(cursorMark(line.Linked), number(line.Number, lines.Len),
				canvas.Spaces(1), indent(line.Kind))}
	}))
	return caption{}
}
