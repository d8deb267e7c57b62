package recorded

import (
	"slices"

	"wavestep/ir/graph"
	"wavestep/ir/trace"
	"wavestep/session/view"
)

// This file keeps the rows and the graphs of the code up to date as the cursor
// moves, so that a step does not cost a walk of the whole function. The journal
// says which lines came or went since the last look. Their rows are taken out, and
// put back under the line that now stands above each. A long jump, or a new order
// of blocks, starts afresh.

// mostPatches is how many rows are patched rather than all listed again.
const mostPatches = 32

// nearby is how many rows before the last one found a search begins.
const nearby = 256

// form is the code as IR or as machine IR, read from the function itself.
type form interface {
	view.Code
	// place returns a line's row and what stands just above it, or nothing if the form lacks it.
	place(line view.Ref) (row view.Row, above view.Ref)
}

// layout is the rows and graphs as they were last asked for.
type layout struct {
	timeline                   *trace.Timeline
	rowsVersion, graphsVersion int
	rows                       []view.Row // nil until asked for
	found                      int        // the row that find last returned
	graphs                     map[int]blockGraph
}

type blockGraph struct {
	graph.Graph
	blocks []view.Ref
}

// laidOut is a form that answers from a layout.
type laidOut struct {
	form
	layout *layout
}

func (c laidOut) Rows() []view.Row {
	l := c.layout
	if moved, ok := l.movedSince(l.rowsVersion); ok && l.rows != nil {
		l.patch(c.form, moved)
	} else {
		l.rows = c.form.Rows()
	}
	l.rowsVersion = l.timeline.Version()
	return l.rows
}

func (c laidOut) Graph(part int) (graph.Graph, []view.Ref) {
	l := c.layout
	for _, reach := range l.timeline.PlacedSince(l.graphsVersion) {
		if reach >= trace.Flow {
			clear(l.graphs)
			break
		}
	}
	l.graphsVersion = l.timeline.Version()
	g, known := l.graphs[part]
	if !known {
		g.Graph, g.blocks = c.form.Graph(part)
		l.graphs[part] = g
	}
	return g.Graph, g.blocks
}

// movedSince returns the lines that came or went, unless they are many.
func (l *layout) movedSince(version int) (moved []view.Ref, ok bool) {
	for line, reach := range l.timeline.PlacedSince(version) {
		if reach == trace.AllLines || len(moved) == mostPatches {
			return nil, false
		}
		if line != (view.Ref{}) && !slices.Contains(moved, line) {
			moved = append(moved, line)
		}
	}
	return moved, true
}

func (l *layout) patch(code form, moved []view.Ref) {
	for _, line := range moved {
		if i := l.find(line); i >= 0 {
			l.rows = slices.Delete(l.rows, i, i+1)
		}
	}
	// insert returns where a line is once it is there, or -1 if the form lacks it.
	var insert func(view.Ref) int
	insert = func(ref view.Ref) int {
		waiting := slices.Index(moved, ref)
		if waiting < 0 {
			return l.find(ref)
		}
		moved = slices.Delete(moved, waiting, waiting+1)
		row, above := code.place(ref)
		if above == (view.Ref{}) {
			return -1
		}
		i := insert(above)
		if i < 0 {
			return -1
		}
		row.Part = l.rows[i].Part
		l.rows = slices.Insert(l.rows, i+1, row)
		return i + 1
	}
	for len(moved) > 0 {
		insert(moved[0])
	}
}

// find returns a line's row, or -1. It starts at the last one found, since a pass edits lines that are near each other.
func (l *layout) find(line view.Ref) int {
	rows := l.rows
	start := max(min(l.found, len(rows))-nearby, 0)
	for _, from := range []int{start, 0} {
		for i := from; i < len(rows); i++ {
			if rows[i].Ref == line {
				l.found = i
				return i
			}
		}
		rows = rows[:start]
	}
	return -1
}
