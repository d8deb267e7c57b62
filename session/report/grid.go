package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/lazy"
	"wavestep/ir/source"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

// grid is a table in any format. Its strings are plain text.
type grid struct {
	Heads []cell
	Rows  [][]cell
}

type cell struct {
	Text   string
	Number bool
	// Change is the difference from the row's base, and Better says which way that goes.
	Change string
	Better bool
}

func (c cell) String() string {
	if c.Change == "" {
		return c.Text
	}
	return c.Text + " (" + c.Change + ")"
}

func (g *grid) addColumn(head cell, cells []cell) {
	if !slices.ContainsFunc(cells, func(c cell) bool { return c.Text != "" }) {
		return
	}
	if g.Rows == nil {
		g.Rows = make([][]cell, len(cells))
	}
	g.Heads = append(g.Heads, head)
	for i, c := range cells {
		if c.Number = head.Number; c.Number && c.Text == "" {
			c.Text = "-"
		}
		g.Rows[i] = append(g.Rows[i], c)
	}
}

func cellsOf[T any](rows []T, get func(T) cell) (cells []cell) {
	for _, row := range rows {
		cells = append(cells, get(row))
	}
	return cells
}

// overview is the one table over all kernels.
func (t *Table) overview() (g grid) {
	words := func(title string, get func(*Row) string) {
		g.addColumn(cell{Text: title}, cellsOf(t.Rows, func(r *Row) cell { return cell{Text: source.Printable(get(r))} }))
	}
	type named struct {
		run  *Run
		name string
	}
	names := map[named]int{}
	for _, r := range t.Rows {
		names[named{r.Run, r.Name()}]++
	}
	words("kernel", func(r *Row) string {
		if r.Function == "" {
			return "(failed)"
		}
		return r.label(names[named{r.Run, r.Name()}] > 1)
	})
	if slices.ContainsFunc(t.Rows, func(r *Row) bool { return r.File != t.Rows[0].File }) {
		words("file", func(r *Row) string { return r.Label })
	}
	words("variant", func(r *Row) string {
		if r.Summary == nil || r.Errors != nil {
			return r.variant()
		}
		return r.variant("mcpu", "retarget")
	})
	words("CPU", func(r *Row) string {
		if r.Summary == nil {
			return ""
		}
		return r.Summary.CPULabel
	})
	for _, figure := range allFigures {
		g.addColumn(cell{Text: titles[figure], Number: true}, cellsOf(t.Rows, func(r *Row) cell { return r.cell(figure) }))
		if figure == Occupancy {
			words("limit", (*Row).limit)
		}
	}
	return g
}

var scopes = lazy.MustCompile(`(\w+|\(anonymous namespace\))::`)

// label returns the name for the table: with its parameters if only they tell it from another, and without scopes if it is long.
func (r *Row) label(overloaded bool) string {
	name := r.Name()
	if overloaded {
		name = symbol.Full(r.Function)
	}
	if len(name) > mostQuoted {
		name = scopes.ReplaceAllString(name, "")
	}
	return shortened(name)
}

func (r *Row) limit() string {
	switch s := r.Summary; {
	case s == nil:
		return ""
	case s.Unresolved != nil:
		return "not final"
	case s.Limit == nil:
		return ""
	case s.LacksLDS:
		return string(s.LimitedBy) + ", without dynamic LDS"
	default:
		return string(s.LimitedBy)
	}
}

func (r *Row) cell(figure Figure) cell {
	n, known := r.Figures[figure]
	if !known {
		return cell{}
	}
	c := cell{Text: strconv.Itoa(n)}
	if first, known := r.Base.Figures[figure]; known && first != n {
		c.Change, c.Better = fmt.Sprintf("%+d", n-first), (n > first) == (figure == Occupancy)
	}
	return c
}

// loops is the table of a kernel's loops, after a row for the whole of it.
func (r *Row) loops() (g grid) {
	a := r.annotation
	if len(a.Code) == 0 {
		return g
	}
	loops := append([]view.Loop{a.Whole}, a.Loops...)
	loops[0].Label = "all code"
	const deepest = 12
	g.addColumn(cell{Text: "loop"}, cellsOf(loops, func(l view.Loop) cell { return cell{Text: strings.Repeat("· ", min(l.Depth, deepest)) + l.Label} }))
	g.addColumn(cell{Text: "at"}, cellsOf(loops, func(l view.Loop) cell { return cell{Text: l.String()} }))
	for _, column := range a.Columns()[1:] {
		g.addColumn(cell{Text: column.Title, Number: true},
			cellsOf(loops, func(l view.Loop) cell {
				return cell{Text: strconv.Itoa(column.Of(view.LineFigures{Figures: l.Figures}))}
			}))
	}
	g.addColumn(cell{Text: "mix"}, cellsOf(loops, func(l view.Loop) cell { return cell{Text: l.Mix.String()} }))
	return g
}
