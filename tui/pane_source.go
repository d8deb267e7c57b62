package tui

import (
	"context"
	"fmt"
	"image"
	"path"
	"slices"
	"strconv"
	"strings"

	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
)

// sourceLayoutFor is [layoutFor] for a function with line tables.
func sourceLayoutFor(window image.Point) layout {
	ir, source, machine := tabs(view.IRPane), tabs(view.SourcePane), tabs(view.MachinePane)
	others := []view.Pane{view.EventsPane, view.DeadValsPane, view.MemDepPane, view.DominatorsPane, view.PressurePane}
	switch {
	case reaches(window, allInView):
		return above(54,
			leftOf(42, ir, leftOf(52, above(72, tabs(view.EventsPane), tabs(view.DeadValsPane)), machine)),
			leftOf(56, source, above(45, leftOf(56, tabs(view.MemDepPane), tabs(view.DominatorsPane)), tabs(view.PressurePane))))
	case reaches(window, quartered):
		return leftOf(58, above(52, ir, source), above(52, tabs(others...), machine))
	}
	return above(55, tabs(view.IRPane, view.MachinePane), tabs(append(others, view.SourcePane)...))
}

// codeAndSourceLayoutFor is that for finished code.
func codeAndSourceLayoutFor(window image.Point) layout {
	code, source := tabs(view.CodePane), tabs(view.SourcePane)
	if reaches(window, quartered) {
		return leftOf(46, above(72, code, tabs(view.PressurePane)), above(62, source, leftOf(62, tabs(view.LivePane), tabs(view.DominatorsPane))))
	}
	return above(55, code, tabs(view.LivePane, view.DominatorsPane, view.PressurePane, view.SourcePane))
}

// sourceView shows the source of the function, with the figures of each line.
type sourceView struct {
	scroller
	of      *view.AnnotatedSource
	entries []sourceEntry
	index   map[view.SourceLine]int
}

// sourceEntry is a line of the source, or else a remark between them.
type sourceEntry struct {
	view.SourceRow
	remark canvas.Text
	wraps  bool
}

func (p *sourceView) load(source *view.AnnotatedSource) {
	p.of, p.entries, p.index = source, nil, map[view.SourceLine]int{}
	remark := func(text canvas.Text) { p.entries = append(p.entries, sourceEntry{remark: text}) }
	notice := func(text string) {
		p.entries = append(p.entries, sourceEntry{remark: canvas.Notice.Text(text), wraps: true})
	}
	for i, file := range source.Files {
		if file.Missing {
			notice(file.Title())
		} else if i > 0 {
			remark(canvas.Plain.Bold(path.Base(file.Path)).Add(canvas.Dim.Text("  in " + path.Dir(file.Path))))
		}
		for _, row := range file.Rows {
			if row.AfterGap {
				remark(canvas.Dim.Text("…"))
			}
			p.index[row.SourceLine] = len(p.entries)
			p.entries = append(p.entries, sourceEntry{SourceRow: row})
		}
	}
	if source.HasUnplaced() {
		p.entries = append(p.entries, sourceEntry{SourceRow: view.SourceRow{LineFigures: source.Unplaced}, remark: canvas.Dim.Text("no source line")})
	}
	for _, note := range source.Notes {
		notice(note)
	}
}

// line returns the selected one, which is the zero line on a remark.
func (p *sourceView) line() view.SourceLine {
	if i := p.list.Index(); i != list.None {
		return p.entries[i].SourceLine
	}
	return view.SourceLine{}
}

func (p *sourceView) draw(c canvas.Canvas, s scene) caption {
	if source := s.session.Annotated(); source != p.of {
		p.load(source)
	}
	lines, current, last := s.sourceLines(), list.None, 0
	for _, line := range lines { // the innermost in the function's own file, which a library's must not push out of view
		if i, listed := p.index[line]; listed && line.File == lines[0].File {
			current = i
		}
	}
	for _, line := range p.of.Lines {
		last = max(last, line.Line+1)
	}
	columns := fitColumns(p.of, c.Width()-leastSourceWidth)
	c.PutRight(0, columns.heads())
	p.show(c.Sub(0, 1, c.Width(), c.Height()-1), s, list.Rows{Len: len(p.entries), Current: current, Empty: view.NoLineTables, At: func(i int) list.Row {
		e := p.entries[i]
		row := list.Row{Gutter: canvas.Spaces(2), Text: e.remark, Wrap: e.wraps}
		if e.remark == nil {
			row = sourceRow(e.SourceRow, lines, last, s.session.BreakpointsOnLine(e.SourceLine) != nil)
		}
		if e.remark == nil || e.LineFigures != (view.LineFigures{}) {
			row.Right = columns.cells(e.LineFigures)
		}
		return row
	}})
	if len(p.of.Files) > 0 {
		c.Put(2, 0, canvas.Plain.Bold(path.Base(p.of.Files[0].Path)).Fit(c.Width()-columns.heads().Width()-2))
	}
	return caption{foot: figuresInWords(p.entries, p.list.Index())}
}

// sourceRow marks the line that the subject comes from, and the calls that it was inlined at.
func sourceRow(line view.SourceRow, subject []view.SourceLine, last int, stop bool) list.Row {
	row, relation, place := list.Row{Text: canvas.Plain.Text(line.Text)}, canvas.Spaces(1), number(line.Line, last)
	if i := slices.Index(subject, line.SourceLine); i >= 0 && i == len(subject)-1 {
		relation, row.Paper = cursorMark(true), canvas.Here
	} else if i >= 0 {
		relation, row.Paper = canvas.Accent.Bold("*"), canvas.Linked
	}
	if line.Instructions > 0 {
		place[0].Ink = canvas.Plain
	}
	row.Gutter = stopMark(stop).Add(relation, place, canvas.Spaces(1))
	return row
}

// figuresInWords spells out those of an entry, which the columns abridge.
func figuresInWords(entries []sourceEntry, i int) canvas.Text {
	if i == list.None {
		return nil
	}
	f, parts := entries[i].LineFigures, []string{}
	for _, part := range []struct {
		n          int
		noun, tail string
	}{{f.Holds.VGPRs, "VGPR", " at the peak"}, {f.Spills, "spill", ""}, {f.Reloads, "reload", ""}, {f.Ran.BankConflicts, "cycle", " of bank conflicts"},
		{f.Instructions, "instruction", ""}, {f.Ran.Cycles, "cycle", ""}, {f.Ran.Stalls, "cycle", " stalled"}, {f.Ran.CacheLines, "cache line", ""}} {
		if part.n > 0 {
			parts = append(parts, view.Count(part.n, part.noun)+part.tail)
		}
	}
	return canvas.Dim.Text(strings.Join(parts, ", "))
}

const (
	figureWidth = 6
	// leastSourceWidth is what the figures leave to the text.
	leastSourceWidth = 44
)

// figureColumns are those that a pane has room for, each with its largest figure.
type figureColumns struct {
	columns []view.Column
	largest []int
}

// fitColumns leaves out first those that say least.
func fitColumns(source *view.AnnotatedSource, width int) (f figureColumns) {
	f.columns = source.Columns()
	for _, spare := range []view.Column{view.StallsColumn, view.ReloadsColumn, view.CacheLinesColumn, view.InstructionsColumn, view.SpillsColumn,
		view.HoldsColumn, view.ConflictsColumn} {
		if len(f.columns)*figureWidth > width {
			f.columns = slices.DeleteFunc(f.columns, func(c view.Column) bool { return c.Title == spare.Title })
		}
	}
	f.largest = make([]int, len(f.columns))
	for i, c := range f.columns {
		for _, line := range source.Lines {
			f.largest[i] = max(f.largest[i], c.Of(line))
		}
	}
	return f
}

func (f figureColumns) heads() (text canvas.Text) {
	for _, c := range f.columns {
		text = text.Add(canvas.Dim.Text(fmt.Sprintf("%*s", figureWidth, c.Short)))
	}
	return text
}

func (f figureColumns) cells(line view.LineFigures) (text canvas.Text) {
	for i, c := range f.columns {
		cell := canvas.Dim.Text(fmt.Sprintf("%*s", figureWidth, abridged(c.Of(line))))
		if n := c.Of(line); n > 0 && n == f.largest[i] {
			cell[0].Style = canvas.Style{Ink: canvas.Notice, Bold: true}
		}
		text = text.Add(cell)
	}
	return text
}

// launchFigures returns the columns that fit beside the source in an execution, and the figures of a file by line. It may return none.
func launchFigures(s scene, file view.Location, width int) (figureColumns, map[int]view.LineFigures) {
	source, byLine := s.session.Annotated(), map[int]view.LineFigures{}
	if source == nil || !source.Launched {
		return figureColumns{}, nil
	}
	for _, line := range source.Lines {
		if line.Is(view.SourceLine{Dir: file.Dir, File: file.File, Line: line.Line}) {
			byLine[line.Line] = line
		}
	}
	return fitColumns(source, width-leastSourceWidth), byLine
}

// abridged words a figure in at most five characters, and 0 in none.
func abridged(n int) string {
	if n == 0 {
		return ""
	}
	unit := 0
	for ; n >= 10000; unit++ {
		n = (n + 500) / 1000
	}
	return strconv.Itoa(n) + []string{"", "k", "M", "G", "T", "P", "E"}[unit]
}

// sourceLines returns where the selection, or else the current instruction, counts: the outermost call first.
func (s scene) sourceLines() []view.SourceLine {
	if s.chosenLines != nil || s.line != (view.SourceLine{}) {
		return s.chosenLines
	}
	return s.Location(s.subject()).Lines()
}

// fromLine reports whether a line of the final code comes from the line that is selected in the source.
func (s scene) fromLine(index int) bool {
	return slices.Contains(s.Annotation().Code[index].Lines, s.line)
}

// firstFromLine returns the first such line, or [list.None].
func (s scene) firstFromLine() int {
	return slices.IndexFunc(s.Annotation().Code, func(l view.FinalLine) bool { return slices.Contains(l.Lines, s.line) })
}

// linkedIf returns the marks of a line of code while a line of the source is selected.
func linkedIf(marks view.Marks, fromLine bool) view.Marks {
	marks &^= view.Linked | view.Operand | view.User | view.InRange
	if fromLine {
		marks |= view.Linked
	}
	return marks
}

// linkSource adds to a new selection what the source has to do with it.
func (d *debugger) linkSource() {
	d.line, d.chosenLines = view.SourceLine{}, nil
	switch v, i := d.session.View(), d.active().Index(); {
	case i == list.None || !slices.Contains(d.session.Panes(), view.SourcePane):
	case d.focus == view.SourcePane:
		d.line = d.source.line()
		d.selected = v.FirstFrom(d.line)
	case d.focus == view.MachinePane: // llc's assembly has lines for what its machine IR has none
		d.chosenLines = v.Annotation().Code[i].Lines
	}
}

// catchUp times the launches once the source is in view, and reports whether the frame is then out of date.
func (d *debugger) catchUp(ctx context.Context) bool {
	if !d.inView(view.SourcePane) && !d.inView(view.RunningSourcePane) || !d.session.Untimed() {
		return false
	}
	_ = d.session.Time(ctx) // the pane says that it was interrupted
	return true
}
