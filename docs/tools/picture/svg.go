package main

import (
	"fmt"
	"html"
	"image/color"
	"maps"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
)

// Sizes are in pixels.
const (
	cellWidth, cellHeight = 9, 18
	baseline              = 14
	border                = 12
	background            = "#16161c"
	foreground            = "#dadada"
)

// strokes gives the thickness of a box character's arms: left, right, up and down.
// They are drawn as shapes, since fonts leave gaps between rows.
var strokes = map[string][4]int{
	"─": {1, 1, 0, 0}, "│": {0, 0, 1, 1}, "╭": {0, 1, 0, 1}, "╮": {1, 0, 0, 1}, "╰": {0, 1, 1, 0}, "╯": {1, 0, 1, 0},
	"━": {2, 2, 0, 0}, "┃": {0, 0, 2, 2}, "┏": {0, 2, 0, 2}, "┓": {2, 0, 0, 2}, "┗": {0, 2, 2, 0}, "┛": {2, 0, 2, 0},
	"├": {0, 1, 1, 1}, "└": {0, 1, 1, 0}, "┼": {1, 1, 1, 1}, "┿": {2, 2, 1, 1},
}

// shapes holds the path of each colour.
type shapes map[string]string

func (s shapes) rect(colour string, x, y, width, height int) {
	if width > 0 && height > 0 {
		s[colour] += fmt.Sprintf("M%d %dh%dv%dh-%[3]dz", x, y, width, height)
	}
}

// glyph draws a run of a box or block character, and reports whether it is one.
func (s shapes) glyph(colour, glyph string, x, y, count int) bool {
	const midX, midY = cellWidth / 2, cellHeight / 2
	if bar := slices.Index(strings.Split("▁▂▃▄▅▆▇█", ""), glyph); bar >= 0 {
		height := (bar + 1) * cellHeight / 8
		s.rect(colour, x, y+cellHeight-height, count*cellWidth, height)
		return true
	}
	arms, ok := strokes[glyph]
	switch {
	case glyph == "▐":
		s.rect(colour, x+midX, y, cellWidth-midX, cellHeight)
		return true
	case ok && arms[2]+arms[3] == 0:
		s.rect(colour, x, y+midY, count*cellWidth, arms[0])
	case ok:
		for ; count > 0; count, x = count-1, x+cellWidth {
			s.rect(colour, x, y+midY, midX+1, arms[0])
			s.rect(colour, x+midX, y+midY, cellWidth-midX, arms[1])
			s.rect(colour, x+midX, y, arms[2], midY+1)
			s.rect(colour, x+midX, y+midY, arms[3], cellHeight-midY)
		}
	}
	return ok
}

func (s shapes) String() (paths string) {
	for _, colour := range slices.Sorted(maps.Keys(s)) {
		paths += fmt.Sprintf("<path fill=%q d=%q shape-rendering=\"crispEdges\"/>\n", colour, s[colour])
	}
	return paths
}

func hex(c color.Color) string {
	if c == nil {
		return foreground
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

func isWord(cell *uv.Cell) bool { return len(cell.Content) == 1 && cell.Content != " " }

// runAt returns the cells from one on that can be drawn together: a word, or repeats of a character.
func runAt(terminal *vt.Emulator, column, row int) (first *uv.Cell, text string, count int) {
	first = terminal.CellAt(column, row)
	for ; column+count < terminal.Width(); count++ {
		cell := terminal.CellAt(column+count, row)
		if !cell.Style.Equal(&first.Style) || cell.Content != first.Content && (!isWord(cell) || !isWord(first)) {
			break
		}
		text += cell.Content
	}
	return first, text, count
}

func drawSVG(terminal *vt.Emulator) string {
	papers, lines := shapes{}, shapes{}
	var words strings.Builder
	for row := range terminal.Height() {
		for column := 0; column < terminal.Width(); {
			cell, text, count := runAt(terminal, column, row)
			x, y, colour := border+column*cellWidth, border+row*cellHeight, hex(cell.Style.Fg)
			column += count
			if cell.Style.Bg != nil {
				papers.rect(hex(cell.Style.Bg), x, y, count*cellWidth, cellHeight)
			}
			if strings.TrimSpace(text) == "" || lines.glyph(colour, cell.Content, x, y, count) {
				continue
			}
			weight := ""
			if cell.Style.Attrs&uv.AttrBold != 0 {
				weight = ` font-weight="bold"`
			}
			fmt.Fprintf(&words, `<text x="%d" y="%d" fill=%q%s>%s</text>`, x, y+baseline, colour, weight, html.EscapeString(text))
		}
		words.WriteByte('\n')
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="DejaVu Sans Mono,Menlo,monospace" font-size="15">
<title>The wavestep debugger</title>
<rect width="100%%" height="100%%" rx="8" fill=%[3]q/>
%v%v%s</svg>
`, terminal.Width()*cellWidth+2*border, terminal.Height()*cellHeight+2*border, background, papers, lines, &words)
}
