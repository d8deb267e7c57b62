package tui

import (
	"strconv"

	"wavestep/session"
	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
	"wavestep/tui/internal/syntax"
)

// compareDialog shows two runs side by side: what they cost, their IR and their code.
func compareDialog(c *session.Comparison) *dialog {
	// Each row is worded when it is drawn, for the width of one side.
	var rows []func(side int) list.Row
	pair := func(words func() (left, right canvas.Text)) {
		rows = append(rows, func(side int) list.Row {
			left, right := words()
			return list.Row{Text: left.Pad(side).Add(canvas.Rule.Text(" │ "), right.Fit(side))}
		})
	}
	across := func(text canvas.Text) {
		rows = append(rows, func(int) list.Row { return list.Row{Text: text, Wrap: true} })
	}
	pair(func() (left, right canvas.Text) { return canvas.Plain.Bold(c.Before), canvas.Plain.Bold(c.After) })
	for _, figure := range c.Figures {
		pair(func() (left, right canvas.Text) { return figureCells(figure) })
	}
	for _, failure := range c.Failures {
		across(canvas.Bad.Text(failure))
	}
	section := func(diff view.Diff, language syntax.Language) {
		heading := canvas.Accent.Bold(diff.Title)
		if len(diff.Lines) == 0 {
			heading = heading.Add(canvas.Dim.Text(": the same"))
		}
		across(nil)
		across(heading)
		for _, lines := range sideBySide(diff.Lines) {
			pair(func() (left, right canvas.Text) {
				leftSign, left := diffLine(lines[0], language)
				rightSign, right := diffLine(lines[1], language)
				return leftSign.Add(left), rightSign.Add(right)
			})
		}
	}
	section(c.IR, syntax.IR)
	section(c.Code, syntax.Assembly)
	return &dialog{title: "What if", keys: readingKeys, wide: true, rows: func(width int) list.Rows {
		return list.Rows{Len: len(rows), Current: list.None, At: func(i int) list.Row { return rows[i]((width - 3) / 2) }}
	}}
}

func figureCells(figure session.Figure) (before, after canvas.Text) {
	cell := func(n int) canvas.Text {
		text := strconv.Itoa(n)
		if n < 0 {
			text = "-"
		}
		return canvas.Dim.Text(figure.Name).Pad(22 - len(text)).Add(canvas.Plain.Text(text + "  "))
	}
	before, after = cell(figure.Before), cell(figure.After)
	if min(figure.Before, figure.After) < 0 {
		return before, after
	}
	way := fewer
	if figure.Name == "occupancy" {
		way = more
	}
	return before, after.Add(change(figure.Before, figure.After, way))
}
