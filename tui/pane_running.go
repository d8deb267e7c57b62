package tui

import (
	"cmp"
	"fmt"
	"math/bits"
	"path"
	"strconv"
	"strings"

	"wavestep/ir/source"
	"wavestep/session/execution"
	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
	"wavestep/tui/internal/syntax"
)

// runningCodeView shows the function that the wave is in, with its program counter.
type runningCodeView struct{ scroller }

func (p *runningCodeView) draw(c canvas.Canvas, s scene) caption {
	t := s.session.Execution()
	lines, current := t.Code()
	p.show(c, s, list.Rows{Len: len(lines), Current: current, At: func(i int) list.Row {
		line := lines[i]
		row := list.Row{Text: syntax.Assembly.Highlight(line.Text), Paper: paperIf(i == current, canvas.Here)}
		place, stops := number(line.Number, lines[len(lines)-1].Number), line.Kind == view.InstLine && s.session.BreakpointsAt(line.PC) != nil
		if line.Kind == view.LabelLine {
			place = canvas.Spaces(place.Width())
		}
		row.Gutter = stopMark(stops).Add(cursorMark(i == current), place, canvas.Spaces(1), indent(line.Kind))
		if line.Note != "" {
			row.Text = row.Text.Add(canvas.Dim.Text("  ; " + line.Note))
		}
		return row
	}})
	says := caption{note: canvas.Dim.Text(string(t.Waves()[t.Wave().Index].State))}
	if at := t.Place(lines[current].PC); at.Line > 0 {
		says.foot = canvas.Dim.Text(at.String()).Add(canvas.Plain.Text(strings.TrimRight("  "+s.session.SourceLine(at), " ")))
	}
	return says
}

func (*runningCodeView) name(t *execution.Timeline, row int) string {
	lines, _ := t.Code()
	return strconv.Itoa(lines[row].Number)
}

// runningSourceView shows the source around the wave's line. Without debug information that is the input.
type runningSourceView struct {
	scroller
	file  string
	stops map[int][]string // the numbers of the breakpoints, by line
}

func (p *runningSourceView) draw(c canvas.Canvas, s scene) caption {
	t := s.session.Execution()
	code, current := t.Code()
	exact := t.Place(code[current].PC)
	at := exact
	for distance := 1; at.Line == 0 && distance < len(code); distance++ { // an instruction without a line keeps the nearest in view
		if at = t.Place(code[max(current-distance, 0)].PC); at.Line == 0 {
			at = t.Place(code[min(current+distance, len(code)-1)].PC)
		}
	}
	var lines []string
	empty := "this code has no source lines"
	if at.Line > 0 {
		lines, empty = s.session.SourceText(at), at.File+" is neither where the debug information says nor beside the input"
	}
	if at.File != p.file {
		p.list = list.List{}
	}
	p.file, p.stops = at.File, map[int][]string{}
	hasCode := map[int]bool{}
	for _, line := range code {
		if place := t.Place(line.PC); place.File == at.File && line.Kind == view.InstLine {
			hasCode[place.Line] = true
			if p.stops[place.Line] == nil {
				p.stops[place.Line] = s.session.BreakpointsAt(line.PC)
			}
		}
	}
	highlight := canvas.Plain.Text
	if at.File == s.session.File() && s.Finished() != nil {
		highlight = syntax.Assembly.Highlight
	} else if at.File == s.session.File() {
		highlight = syntax.IR.Highlight
	}
	columns, figures := launchFigures(s, at, c.Width())
	p.show(c, s, list.Rows{Len: len(lines), Current: min(at.Line, len(lines)) - 1, Empty: empty, At: func(i int) list.Row {
		place, here := number(i+1, len(lines)), i+1 == exact.Line
		if hasCode[i+1] {
			place[0].Ink = canvas.Plain
		}
		text := source.Printable(strings.ReplaceAll(strings.TrimRight(lines[i], "\r"), "\t", "    "))
		return list.Row{Gutter: stopMark(p.stops[i+1] != nil).Add(cursorMark(here), place, canvas.Spaces(1)), Text: highlight(text), Paper: paperIf(here, canvas.Here),
			Right: columns.cells(figures[i+1]).Add(canvas.Spaces(min(len(columns.columns), 1)))}
	}})
	if at.Line == 0 {
		return caption{}
	}
	return caption{note: canvas.Dim.Text(path.Base(at.File)), corner: columns.heads()}
}

func (p *runningSourceView) name(_ *execution.Timeline, row int) string {
	if strings.ContainsAny(p.file, " \t\"") {
		return fmt.Sprint(":", row+1)
	}
	return fmt.Sprint(p.file, ":", row+1)
}

// wavesView lists the waves of the group that is running, and where each is.
type wavesView struct{ scroller }

func (p *wavesView) draw(c canvas.Canvas, s scene) caption {
	t := s.session.Execution()
	waves, shown := t.Waves(), t.Wave()
	p.show(c, s, list.Rows{Len: len(waves), Current: shown.Index, At: func(i int) list.Row {
		w := waves[i]
		ink := cmp.Or(map[execution.State]canvas.Ink{execution.Runs: canvas.Good, execution.AtBarrier: canvas.Notice, execution.Faulted: canvas.Bad}[w.State], canvas.Dim)
		return list.Row{Paper: paperIf(i == shown.Index, canvas.Here),
			Gutter: canvas.Spaces(1).Add(cursorMark(i == shown.Index), number(i, len(waves)-1), canvas.Spaces(1), ink.Text(string(w.State)).Pad(len(execution.AtBarrier)+1)),
			Text: canvas.Plain.Text(fmt.Sprintf("%2d on ", bits.OnesCount64(w.Exec))).Add(canvas.Dim.Text(fmt.Sprintf("%3d ", w.Number)),
				syntax.Assembly.Highlight(w.Inst), canvas.Dim.Text("  "+w.Source))}
	}})
	groups := t.Groups()
	return caption{note: canvas.Dim.Text(fmt.Sprintf("group %d, among %d", shown.Group, groups[0]*groups[1]*groups[2]))}
}

// countersView lists the memory operations that the wave has not waited for, by counter.
type countersView struct{ scroller }

func (p *countersView) draw(c canvas.Canvas, s scene) caption {
	var rows []list.Row
	for _, counter := range s.session.Execution().Counters() {
		rows = append(rows, list.Row{Gutter: canvas.Spaces(1), Text: canvas.Plain.Bold(counter.Name).Add(canvas.Query.Text(fmt.Sprint(" ", len(counter.Pending))))})
		for _, flight := range counter.Pending {
			rows = append(rows, list.Row{Gutter: canvas.Dim.Text(fmt.Sprint("  ", flight.Seq, " ")), Text: syntax.Assembly.Highlight(flight.Inst), Seq: &flight.Seq})
		}
	}
	p.show(c, s, list.Of(rows...))
	return caption{}
}

// findingsView lists the races and faults of the whole launch.
type findingsView struct{ scroller }

func (p *findingsView) draw(c canvas.Canvas, s scene) caption {
	t := s.session.Execution()
	rows := list.Rows{Current: list.None, Empty: "no race or fault in this launch"}
	var all []list.Row
	add := func(f *execution.Finding, label canvas.Text) {
		here := f.Seq == t.Cursor()
		if here {
			rows.Current = len(all)
		}
		all = append(all, list.Row{Gutter: canvas.Spaces(1).Add(cursorMark(here), canvas.Dim.Text(fmt.Sprint(f.Seq, " "))), Seq: &f.Seq, Paper: paperIf(here, canvas.Here),
			Text: label.Add(canvas.Plain.Text(" "+f.Text), canvas.Dim.Text("  "+f.Source))})
	}
	for _, f := range t.Findings() {
		add(&f, canvas.Bad.Bold(f.Kind))
		if f.Other != nil {
			add(f.Other, canvas.Rule.Text("└"))
		}
	}
	rows.Len, rows.At = len(all), func(i int) list.Row { return all[i] }
	p.show(c, s, rows)
	return caption{}
}
