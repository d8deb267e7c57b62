package tui

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"wavestep/session/command"
	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
)

// paneNames has each pane's title, and what stands for it on a tab.
var paneNames = [view.NumPanes]struct{ title, tab string }{
	view.IRPane:         {"IR", "IR"},
	view.EventsPane:     {"Events", "Events"},
	view.DeadValsPane:   {"DeadVals", "DeadVals"},
	view.MemDepPane:     {"Memory dependence", "Memory"},
	view.DominatorsPane: {"Dominators", "Dominators"},
	view.PressurePane:   {"Register pressure", "Pressure"},
	view.MachinePane:    {"Machine code", "Machine code"},
	view.CodePane:       {"Machine code", "Machine code"},
	view.SourcePane:     {"Source", "Source"},
	view.LivePane:       {"Live registers", "Live"},

	view.RunningCodePane:   {"Machine code", "Code"},
	view.RunningSourcePane: {"Source", "Source"},
	view.RegistersPane:     {"Registers", "Registers"},
	view.MemoryPane:        {"Memory", "Memory"},
	view.WavesPane:         {"Waves", "Waves"},
	view.CountersPane:      {"In flight", "In flight"},
	view.FindingsPane:      {"Findings", "Findings"},
}

// pane draws one aspect of a scene in the rectangle that it is given.
type pane interface {
	draw(canvas.Canvas, scene) caption
	rows() *list.List
}

// scene is all that a pane may look at.
type scene struct {
	*view.Viewer
	selection
	pattern *regexp.Regexp // the search, or nil
	session *command.Session
}

// selection is what the user chose in any pane.
type selection struct {
	selected view.Ref // or nothing
	// line is set if it is one of the source. Then selected is its first instruction.
	line view.SourceLine
	// chosenLines is set if it is one of the final code that has source lines.
	chosenLines []view.SourceLine
}

// subject returns the selection, or else what the current event is about.
func (s scene) subject() view.Ref {
	if s.selected != (view.Ref{}) {
		return s.selected
	}
	return s.Focus()
}

// stopsOn reports whether a line has a breakpoint.
func (s scene) stopsOn(ref view.Ref) bool { return ref != (view.Ref{}) && s.session.HasBreakpoint(ref) }

// within reports whether any of some events, which are in order, lies from first up to end.
func within(seqs []int, first, end int) bool {
	i, _ := slices.BinarySearch(seqs, first)
	return i < len(seqs) && seqs[i] < end
}

// caption is what a pane writes on its border.
type caption struct {
	note   canvas.Text // after the title
	corner canvas.Text // at the top right
	foot   canvas.Text // at the bottom left
}

// scroller is the part of a pane that scrolls, selects and searches.
type scroller struct{ list list.List }

func (p *scroller) rows() *list.List { return &p.list }

func (p *scroller) show(c canvas.Canvas, s scene, rows list.Rows) {
	p.list.Set(rows)
	p.list.Draw(c, s.pattern)
}

// rowsOf words a list of the session's as rows, each only when it is asked for.
func rowsOf[T any](items view.List[T], row func(i int, item T) list.Row) list.Rows {
	return list.Rows{Len: items.Len, Current: items.Current, Empty: items.Empty,
		At: func(i int) list.Row { return row(i, items.At(i)) }}
}

// mark returns a one-column mark, or a space.
func mark(on bool, ink canvas.Ink, glyph string) canvas.Text {
	if on {
		return ink.Bold(glyph)
	}
	return canvas.Spaces(1)
}

func cursorMark(on bool) canvas.Text { return mark(on, canvas.Accent, ">") }

func stopMark(on bool) canvas.Text { return mark(on, canvas.Bad, "●") }

func paperIf(on bool, paper canvas.Paper) canvas.Paper {
	if on {
		return paper
	}
	return canvas.Blank
}

// number returns n right-aligned to the width of the largest.
func number(n, largest int) canvas.Text {
	return canvas.Dim.Text(fmt.Sprintf("%*d", len(strconv.Itoa(largest)), n))
}

// indent returns the space before a line of code.
func indent(kind view.LineKind) canvas.Text { return canvas.Plain.Text(kind.Indent()) }

// splitLines returns the lines of a text without their ends.
func splitLines(text string) []string {
	text = strings.TrimRight(text, "\n")
	if text != "" {
		return strings.Split(text, "\n")
	}
	return nil
}
