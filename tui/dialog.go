package tui

import (
	"context"
	"image"
	"regexp"
	"strings"

	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
	"wavestep/tui/internal/prompt"
	"wavestep/tui/internal/syntax"
)

// dialog is a list in a box over the panes. Any command closes it.
type dialog struct {
	title string
	keys  []string                  // pairs for hints
	rows  func(width int) list.Rows // for so many columns
	wide  bool                      // whether it takes all the room that there is
	// choose, if set, is what Enter does with a row.
	choose func(ctx context.Context, row int)
	// filter, if set, takes what is typed.
	filter *prompt.Prompt

	list list.List
	area image.Rectangle
}

func fixed(rows list.Rows) func(int) list.Rows { return func(int) list.Rows { return rows } }

const (
	narrowestDialog = 56  // leaves room for the keys on the border
	wideEnough      = 120 // for most lines of code
	widestGutter    = 24
)

// sizeIn returns how much of a body the dialog needs, judging by its first rows.
func (g *dialog) sizeIn(body canvas.Canvas) (width, height int) {
	const frame = 4 // a border and a space on each side
	most := body.Width()
	rows := g.rows(most - frame)
	width, height = max(narrowestDialog, canvas.Plain.Text(g.title).Width()+2*frame), 2
	for i := range min(rows.Len, body.Height()) {
		row := rows.At(i)
		width = max(width, row.Gutter.Width()+row.Text.Width()+frame)
		height++
		if row.Wrap {
			height += len(row.Text.Wrap(most-frame-row.Gutter.Width(), body.Height())) - 1
		}
	}
	switch {
	case g.filter != nil: // it keeps its size while the user types
		width, height = max(narrowestDialog, most*2/3), max(body.Height()*2/3, 8)
		if g.wide {
			width = most
		}
	case g.wide:
		width, height = most, body.Height()
	case rows.Len > body.Height() && width > most/3: // later rows may be longer
		width = max(width, min(most, wideEnough))
	}
	if width > most-2*frame {
		width = most
	}
	return min(width, most), min(max(height, 3), body.Height())
}

func (g *dialog) draw(body canvas.Canvas, pattern *regexp.Regexp) {
	body.Fade()
	width, height := g.sizeIn(body)
	box := body.Sub((body.Width()-width)/2, (body.Height()-height)/2, width, height)
	box.Fill(canvas.Blank)
	g.area = box.Area()
	inside := box.Box(canvas.Heavy, canvas.Accent).Sub(1, 0, width-4, height)
	box.Put(1, 0, padded(canvas.Accent.Bold(g.title).Fit(width-5)))
	box.Put(1, height-1, padded(hints(append(g.keys, "esc", "close")...).Fit(width-5)))
	if g.filter != nil {
		g.filter.Draw(inside.Row(0))
		inside = inside.Below(1)
	}
	g.list.Set(g.rows(inside.Width()))
	g.list.Draw(inside, pattern)
	drawScrollbar(box, &g.list, canvas.Accent)
}

// textDialog shows what a command printed.
func textDialog(command string, lines []string) *dialog {
	language, isCode := map[string]syntax.Language{"print ir": syntax.IR, "print mir": syntax.MachineIR}[command]
	return &dialog{title: command, keys: readingKeys, rows: fixed(list.Rows{Len: len(lines), Current: list.None, At: func(i int) list.Row {
		if isCode {
			return list.Row{Text: language.Highlight(lines[i])}
		}
		return textRow(lines[i])
	}})}
}

var readingKeys = []string{"j/k", "scroll", "/", "search"}

const errorPrefix = "error: "

// textRow wraps a line that a command printed. What runs on stays under its last column.
func textRow(line string) list.Row {
	column := len(line) - len(strings.TrimLeft(line, " "))
	if gap := strings.LastIndex(line[:min(len(line), widestGutter)], "  "); gap > column {
		column = gap + 2
	}
	return list.Row{Gutter: canvas.Plain.Text(line[:column]), Text: textLine(line[column:]), Wrap: true}
}

// textLine styles a line that a command printed.
func textLine(line string) canvas.Text {
	if rest, failed := strings.CutPrefix(line, errorPrefix); failed {
		return canvas.Bad.Bold(errorPrefix).Add(canvas.Plain.Text(rest))
	}
	return canvas.Plain.Text(line)
}
