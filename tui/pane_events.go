package tui

import (
	"strings"

	"wavestep/ir/trace"
	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
)

// eventsView shows the timeline around the cursor. What is still to come is dim.
type eventsView struct{ scroller }

// deepestIndent is how many causes an event's indentation shows.
const deepestIndent = 4

func (p *eventsView) draw(c canvas.Canvas, s scene) caption {
	cursor, stops := s.Cursor(), s.session.Stops()
	p.show(c, s, rowsOf(s.Events(), func(_ int, e view.Event) list.Row {
		seq := e.Seq
		row := eventRow(s, e, seq == cursor)
		row.Gutter = stopMark(within(stops, seq, seq+1)).Add(cursorMark(seq == cursor), number(seq, s.Len()-1),
			canvas.Spaces(1+min(e.Depth, deepestIndent)))
		if seq > cursor {
			row.Text = row.Text.Faded()
		}
		return row
	}))
	return caption{note: canvas.Dim.Text(s.Passes()[s.CurrentPass()].Label)}
}

// eventRow returns an event's row, without a gutter.
func eventRow(s scene, e view.Event, current bool) list.Row {
	sentence := strings.TrimPrefix(e.Sentence(), e.Kind+"s ") // "visit visits %x" says it twice
	text := kindInk(s.Raw(e.Seq).Kind).Bold(e.Kind).Add(canvas.Spaces(1), canvas.Plain.Text(sentence))
	return list.Row{Text: text, Paper: paperIf(current, canvas.Here), Wrap: current, Ref: e.Subject, Seq: &e.Seq}
}

func kindInk(kind trace.Kind) canvas.Ink {
	switch kind {
	case trace.PassBegin, trace.PassEnd:
		return canvas.Accent
	case trace.Rewrite, trace.Replace, trace.Pressure:
		return canvas.Notice
	case trace.Insert, trace.PhiInsert:
		return canvas.Good
	case trace.Erase, trace.DeadAdd, trace.DeadSkip, trace.DeadSweep, trace.Spill, trace.Failure:
		return canvas.Bad
	case trace.MemDepQuery, trace.AliasQuery, trace.DomQuery, trace.BitsQuery, trace.UniformQuery, trace.Remark:
		return canvas.Query
	case trace.Visit:
		return canvas.Dim
	}
	return canvas.Keyword
}
