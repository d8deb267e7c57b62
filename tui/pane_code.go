package tui

import (
	"strconv"
	"strings"

	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
	"wavestep/tui/internal/syntax"
)

// codeView shows finished code, with its loops, its source lines and the registers in use.
type codeView struct{ scroller }

// deepestRail is how many loops get a line of their own beside the code.
const deepestRail = 3

func (p *codeView) draw(c canvas.Canvas, s scene) caption {
	peak := s.Pressure().Peak
	p.show(c, s, rowsOf(s.Code(s.selected), func(i int, line view.CodeLine) list.Row {
		if s.line != (view.SourceLine{}) {
			line.Marks = linkedIf(line.Marks, s.fromLine(i))
		}
		row := codeRow(line.Line, syntax.Assembly, peak, s.stopsOn(line.Ref))
		seq := number(line.Number, s.Len()-1)
		if line.Kind == view.LabelLine {
			seq = canvas.Spaces(seq.Width())
			if line.LoopDepth > 0 {
				row.Text = row.Text.Add(canvas.Notice.Text(" " + loopMarks(line.LoopDepth)))
			}
		}
		stop, rest := row.Gutter.Split(1)
		_, rest = rest.Split(1) // no pass has left a mark
		relation, _ := rest.Split(1)
		rails := canvas.Notice.Text(strings.Repeat("│", min(line.LoopDepth, deepestRail)))
		row.Gutter, row.Seq = stop.Add(relation, seq, canvas.Spaces(1), rails, indent(line.Kind)), &line.Number
		if line.Source != "" {
			row.Text = row.Text.Add(canvas.Dim.Text("  ; " + line.Source))
		}
		return row
	}))
	_, corner := pressureColumns(canvas.Dim.Text("v"), canvas.Dim.Text("s"), peak).Split(1 + len(strconv.Itoa(peak.VGPRs)))
	return caption{corner: corner, foot: sourceLine(s, s.subject())}
}

// liveView lists the registers in use at one instruction of finished code, with what wrote them.
type liveView struct {
	scroller
	// at is the line that it is about. Selecting one of its rows does not change that.
	at view.Ref
}

func (p *liveView) draw(c canvas.Canvas, s scene) caption {
	if !p.list.Selected() {
		p.at = s.subject()
	}
	values, width := s.LiveAt(p.at), 0
	for _, value := range values.All() {
		width = max(width, len(value.Name))
	}
	p.show(c, s, rowsOf(values, func(_ int, value view.Live) list.Row {
		row := list.Row{Ref: value.Ref, Text: canvas.Dim.Text(value.Defined), Paper: paperIf(value.Ref == p.at, canvas.Here),
			Gutter: canvas.Spaces(1).Add(canvas.Plain.Bold(value.Name).Pad(width + 2))}
		if value.Ref != (view.Ref{}) {
			row.Text, row.Seq = syntax.Assembly.Highlight(value.Defined), new(s.Finished().Number(value.Ref))
		}
		return row
	}))
	at := s.Finished().Number(p.at)
	return caption{note: canvas.Dim.Text(s.Pressure().Series[at].String() + " at " + strconv.Itoa(at)), foot: canvas.Dim.Text("with what wrote them")}
}
