package tui

import (
	"slices"
	"strconv"
	"strings"

	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
	"wavestep/tui/internal/syntax"
)

// irMode is what the IR pane shows.
type irMode int

const (
	showCode irMode = iota
	showRewriteDiff
	showPassDiff
	irModeCount
)

// irView shows the code at the cursor: IR, and machine IR once there is any.
type irView struct {
	scroller
	mode irMode
}

func (p *irView) draw(c canvas.Canvas, s scene) caption {
	subject := s.subject()
	listing, language := s.Listing(subject), syntax.IR
	var says caption
	if listing.Machine {
		language, says.note = syntax.MachineIR, canvas.Dim.Text("machine IR")
	}
	if p.mode != showCode {
		compare := s.Diff
		if p.mode == showPassDiff {
			compare = s.PassDiff
		}
		diff := compare()
		p.show(c, s, diffRows(diff, language))
		return caption{note: canvas.Notice.Text("diff of " + diff.Title)}
	}
	pressure := s.Pressure()
	peak := pressure.Peak
	rows := rowsOf(listing.List, func(_ int, line view.Line) list.Row {
		if s.line != (view.SourceLine{}) {
			line.Marks = linkedIf(line.Marks, slices.Contains(s.Origin(line.Ref).Lines(), s.line))
		}
		return codeRow(line, language, peak, s.stopsOn(line.Ref))
	})
	if s.selected != (view.Ref{}) {
		rows.Current = s.Locate(s.selected)
	}
	p.show(c, s, rows)
	mark := view.EstimateMark(pressure.Estimated)
	_, says.corner = pressureColumns(canvas.Dim.Text(mark+"v"), canvas.Dim.Text(mark+"s"), peak).Split(1 + len(strconv.Itoa(peak.VGPRs)) - len(mark))
	says.foot = sourceLine(s, subject)
	return says
}

func codeRow(line view.Line, language syntax.Language, peak view.Registers, stop bool) list.Row {
	row := list.Row{Ref: line.Ref, Text: language.Highlight(line.Text)}
	ink := canvas.Dim
	switch marks := line.Marks; {
	case marks.Has(view.Dead | view.Erased):
		ink, row.Text = canvas.Bad, row.Text.Faded().Restyle(func(s *canvas.Span) { s.Struck = marks.Has(view.Erased) })
	case marks.Has(view.Inserted):
		ink = canvas.Good
	case marks.Has(view.Changed):
		ink, row.Text = canvas.Notice, stressed(row.Text, line.Parts)
	}
	relation := canvas.Spaces(1)
	switch marks := line.Marks; {
	case marks.Has(view.Current):
		relation, row.Paper = cursorMark(true), canvas.Here
	case marks.Has(view.Linked):
		relation, row.Paper = canvas.Accent.Bold("*"), canvas.Here
	case marks.Has(view.Operand):
		relation, row.Paper = canvas.Query.Text("d"), canvas.Linked
	case marks.Has(view.User):
		relation, row.Paper = canvas.Query.Text("u"), canvas.Linked
	}
	margin := indent(line.Kind)
	if line.Marks.Has(view.InRange) {
		margin = canvas.Accent.Text("┃").Pad(margin.Width())
	}
	row.Gutter = stopMark(stop).Add(ink.Bold(line.Marks.Glyph()), relation, canvas.Spaces(1), margin)
	if at := line.Pressure; at != nil {
		vgprs := canvas.Dim.Text(strconv.Itoa(at.VGPRs))
		if at.VGPRs == peak.VGPRs {
			vgprs[0].Style = canvas.Style{Ink: canvas.Notice, Bold: true}
		}
		row.Right = pressureColumns(vgprs, canvas.Dim.Text(strconv.Itoa(at.SGPRs)), peak).Add(canvas.Spaces(1))
	}
	return row
}

// pressureColumns aligns a VGPR and an SGPR cell, each as wide as its peak.
func pressureColumns(vgprs, sgprs canvas.Text, peak view.Registers) canvas.Text {
	column := func(cell canvas.Text, peak int) canvas.Text {
		return canvas.Spaces(2 + len(strconv.Itoa(peak)) - cell.Width()).Add(cell)
	}
	return column(vgprs, peak.VGPRs).Add(column(sgprs, peak.SGPRs))
}

// sourceLine returns where something stands in the source program, if the input says.
func sourceLine(s scene, ref view.Ref) canvas.Text {
	at := s.Location(ref)
	if at.Line == 0 {
		return nil
	}
	return canvas.Dim.Text(at.String()).Add(canvas.Plain.Text(strings.TrimRight("  "+s.session.SourceLine(at), " ")))
}
