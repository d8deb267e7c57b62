// Package canvas is a grid of styled cells. Whatever is drawn on it is clipped
// and made printable, so a frame always has the size of the window and nothing
// in it can act on the terminal.
package canvas

import (
	"image"
	"slices"
	"strings"
)

type cell struct {
	glyph string // empty in the columns that a wide character runs on into
	Style
}

var blank = cell{glyph: " "}

// Canvas is a rectangle of a frame. Its methods count from its own top left corner.
type Canvas struct {
	cells  []cell
	stride int
	area   image.Rectangle
}

// New returns an empty frame.
func New(width, height int) Canvas {
	width, height = max(width, 0), max(height, 0)
	return Canvas{slices.Repeat([]cell{blank}, width*height), width, image.Rect(0, 0, width, height)}
}

// Width returns the number of columns.
func (c Canvas) Width() int { return c.area.Dx() }

// Height returns the number of rows.
func (c Canvas) Height() int { return c.area.Dy() }

// Area returns where the canvas lies in its frame.
func (c Canvas) Area() image.Rectangle { return c.area }

// Sub returns a part of the canvas, which shares its cells.
func (c Canvas) Sub(x, y, width, height int) Canvas {
	c.area = image.Rect(x, y, x+max(width, 0), y+max(height, 0)).Add(c.area.Min).Intersect(c.area)
	return c
}

// Row returns one row of the canvas.
func (c Canvas) Row(y int) Canvas { return c.Sub(0, y, c.Width(), 1) }

// Below returns the canvas without its first rows.
func (c Canvas) Below(rows int) Canvas { return c.Sub(0, rows, c.Width(), c.Height()) }

// Draw copies another canvas to the top left corner.
func (c Canvas) Draw(from Canvas) {
	for y := range from.Height() {
		for x, cell := range from.row(y) {
			c.Put(x, y, Text{{cell.glyph, cell.Style}})
		}
	}
}

func (c Canvas) row(y int) []cell {
	start := (c.area.Min.Y+y)*c.stride + c.area.Min.X
	return c.cells[start : start+c.Width()]
}

// Put draws text, and returns the column after it. It keeps the paper that is
// there unless a span has its own. x may be negative.
func (c Canvas) Put(x, y int, text Text) int {
	if y < 0 || y >= c.Height() {
		return x
	}
	for _, span := range text {
		for rest := span.Text; rest != "" && x < c.Width(); {
			var glyph string
			var width int
			glyph, width, rest = cutGlyph(rest)
			if width > 0 && x >= 0 && x+width <= c.Width() {
				c.set(c.area.Min.X+x, c.area.Min.Y+y, width, cell{glyph, span.Style})
			}
			x += width
		}
	}
	return x
}

// set writes one character, and blanks what is left of any wide one that it covers in part.
func (c Canvas) set(x, y, width int, to cell) {
	row := c.cells[y*c.stride : (y+1)*c.stride]
	if to.Paper == Blank {
		to.Paper = row[x].Paper
	}
	for left, cut := x-1, row[x].glyph == ""; cut; left-- {
		cut, row[left].glyph = row[left].glyph == "", " "
	}
	for right := x + width; right < len(row) && row[right].glyph == ""; right++ {
		row[right].glyph = " "
	}
	for i := range width {
		row[x+i], to.glyph = to, ""
	}
}

// PutRight draws text that ends at the right edge.
func (c Canvas) PutRight(y int, text Text) { c.Put(c.Width()-text.Width(), y, text) }

// Fill empties the canvas and gives it a background.
func (c Canvas) Fill(paper Paper) {
	for y := range c.Height() {
		for x := range c.Width() {
			c.set(c.area.Min.X+x, c.area.Min.Y+y, 1, blank)
			c.row(y)[x].Paper = paper
		}
	}
}

// Fade dims all that has been drawn, so that it stands back behind what comes next.
func (c Canvas) Fade() {
	for y := range c.Height() {
		for x := range c.row(y) {
			c.row(y)[x].Style = Style{Ink: Rule}
		}
	}
}

// Border is the characters of a box.
type Border struct{ TopLeft, TopRight, BottomLeft, BottomRight, Across, Down string }

// The borders. The focus is heavy, so that it shows without colour.
var (
	Light = Border{"╭", "╮", "╰", "╯", "─", "│"}
	Heavy = Border{"┏", "┓", "┗", "┛", "━", "┃"}
)

// Box draws a border along the edge, and returns what is inside.
func (c Canvas) Box(border Border, ink Ink) Canvas {
	width, height := c.Width(), c.Height()
	line := func(y int, left, middle, right string) {
		put := func(x int, glyph string) { c.set(c.area.Min.X+x, c.area.Min.Y+y, 1, cell{glyph, Style{Ink: ink}}) }
		for x := 1; middle != "" && x < width-1; x++ {
			put(x, middle)
		}
		put(0, left)
		put(width-1, right)
	}
	for y := range height {
		switch y {
		case 0:
			line(y, border.TopLeft, border.Across, border.TopRight)
		case height - 1:
			line(y, border.BottomLeft, border.Across, border.BottomRight)
		default:
			line(y, border.Down, "", border.Down)
		}
	}
	return c.Sub(1, 1, width-2, height-2)
}

// Render returns the rows as lines. codes gives what goes before and after a run of one style.
func (c Canvas) Render(codes func(Style) (on, off string)) string {
	var out strings.Builder
	out.Grow(3 * c.Width() * c.Height())
	for y := range c.Height() {
		if y > 0 {
			out.WriteByte('\n')
		}
		for row := c.row(y); len(row) > 0; {
			style := row[0].Style
			on, off := codes(style)
			out.WriteString(on)
			for ; len(row) > 0 && row[0].Style == style; row = row[1:] {
				out.WriteString(row[0].glyph)
			}
			out.WriteString(off)
		}
	}
	return out.String()
}

// String returns the rows without their styles.
func (c Canvas) String() string {
	return c.Render(func(Style) (on, off string) { return "", "" })
}
