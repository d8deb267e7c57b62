package tui

import (
	"strconv"

	"wavestep/session/diff"
	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
	"wavestep/tui/internal/syntax"
)

// compareDialog shows two runs side by side: what they cost, their IR and their code.
func compareDialog(c *diff.Comparison) *dialog {
	head := []list.Row{{Text: canvas.Plain.Bold(c.Before), Beside: canvas.Plain.Bold(c.After), Wrap: true}}
	for _, figure := range c.Figures {
		before, after := figureCells(figure)
		head = append(head, list.Row{Text: before, Beside: after})
	}
	for _, note := range c.Notes {
		head = append(head, list.Row{Text: canvas.Dim.Text(note), Wrap: true})
	}
	for _, failure := range c.Failures {
		head = append(head, list.Row{Text: canvas.Bad.Text(failure), Wrap: true})
	}
	rows := list.Of(head...).Then(comparedRows(c.IR, syntax.IR)).Then(comparedRows(c.Code, syntax.Assembly))
	return &dialog{title: "What if", keys: readingKeys, wide: true, rows: fixed(rows)}
}

// comparedRows shows a diff in two columns, under its title.
func comparedRows(change view.Diff, language syntax.Language) list.Rows {
	title, pairs := canvas.Accent.Bold(change.Title), sideBySide(change.Lines)
	if len(pairs) == 0 {
		title = title.Add(canvas.Dim.Text(": the same"))
	}
	side := func(line string, parts []view.Part) canvas.Text {
		sign, text := diffLine(line, parts, language)
		return sign.Add(canvas.Spaces(1), text)
	}
	return list.Of(list.Row{}, list.Row{Text: title}).Then(list.Rows{Len: len(pairs), At: func(i int) list.Row {
		left, right := pairs[i][0], pairs[i][1]
		var gone, come []view.Part
		if left != right && left != "" && right != "" {
			gone, come = view.ChangedParts(" "+left[1:], " "+right[1:])
		}
		return list.Row{Text: side(left, gone), Beside: side(right, come), Wrap: left != right}
	}})
}

func figureCells(figure diff.Figure) (before, after canvas.Text) {
	cell := func(n int) canvas.Text {
		text := strconv.Itoa(n)
		if n < 0 {
			text = "-"
		}
		return canvas.Dim.Text(string(figure.Name)).Pad(22 - len(text)).Add(canvas.Plain.Text(text + "  "))
	}
	before, after = cell(figure.Before), cell(figure.After)
	if min(figure.Before, figure.After) < 0 {
		return before, after
	}
	way := fewer
	if figure.MoreIsBetter() {
		way = more
	}
	return before, after.Add(change(figure.Before, figure.After, way))
}
