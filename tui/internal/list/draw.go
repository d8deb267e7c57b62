package list

import (
	"regexp"

	"wavestep/tui/internal/canvas"
)

// margin is how many lines stay in view around the row that is followed.
const margin = 3

// laidRow is a row broken into lines.
type laidRow struct {
	Row
	lines []canvas.Text
}

// drawing lays each row out once in a frame.
type drawing struct {
	*List
	pattern *regexp.Regexp
	laid    map[int]laidRow
}

func (d drawing) row(i int) laidRow {
	row, done := d.laid[i]
	if done {
		return row
	}
	row.Row = d.rows.At(i)
	row.Gutter = d.marked(row.Gutter)
	if d.selected && i == d.cursor {
		row.Paper, row.Wrap = canvas.Selected, true
		if first, rest := row.Gutter.Split(1); first.String() == " " {
			row.Gutter = canvas.Accent.Text("▌").Add(rest)
		}
	}
	room := d.area.Dx() - row.Gutter.Width() - row.Right.Width()
	if row.Beside == nil {
		row.lines = d.lay(row.Text, room, row.Wrap)
	} else {
		divider := canvas.Rule.Text(" │ ")
		room = (room - divider.Width()) / 2
		left, right := d.lay(row.Text, room, row.Wrap), d.lay(row.Beside, room, row.Wrap)
		row.lines = make([]canvas.Text, max(len(left), len(right)))
		copy(row.lines, left)
		for y, line := range row.lines {
			row.lines[y] = line.Pad(room).Add(divider)
			if y < len(right) {
				row.lines[y] = row.lines[y].Add(right[y])
			}
		}
	}
	d.laid[i] = row
	return row
}

func (d drawing) marked(text canvas.Text) canvas.Text {
	if d.pattern == nil {
		return text
	}
	return text.Mark(d.pattern.FindAllStringIndex(text.String(), -1), canvas.Match)
}

// lay breaks text into lines. Nothing wraps while the list is scrolled sideways.
func (d drawing) lay(text canvas.Text, room int, wrap bool) []canvas.Text {
	d.widest = max(d.widest, text.Width()-room)
	text = d.marked(text)
	if wrap && d.left == 0 {
		return text.Wrap(room, max(d.area.Dy()-1, 1))
	}
	_, text = text.Split(d.left)
	return []canvas.Text{text.Fit(room)}
}

// topFor returns the first row in view if the rows up to last are to fill some lines.
func (d drawing) topFor(last, lines int) int {
	top := last
	for lines -= len(d.row(last).lines); top > 0 && lines > 0; top-- {
		lines -= len(d.row(top - 1).lines)
		if lines < 0 {
			break
		}
	}
	return top
}

// place moves the window: a little to keep the followed row off the edges, and after a jump to centre it.
func (d drawing) place() {
	height := d.area.Dy()
	if i := d.Index(); i != None && (!d.settled || i != d.followed) {
		edge := min(margin, (height-1)/3)
		if i < d.top-margin || i > d.top+height+margin {
			d.top = d.topFor(i, (height+1)/2)
		}
		d.top = max(min(d.top, i-edge), d.topFor(i, height-edge))
		d.followed, d.settled = i, true
	}
	// The last rows are laid out only when they are near: wording them may be a long way to travel.
	if d.top+height >= d.rows.Len {
		d.top = min(d.top, d.topFor(d.rows.Len-1, height))
	}
	d.top = max(d.top, 0)
}

// Draw draws the rows in view, and marks what a pattern, which may be nil, matches.
func (l *List) Draw(c canvas.Canvas, pattern *regexp.Regexp) {
	l.settled = l.settled && l.area.Size() == c.Area().Size()
	l.area, l.shown, l.widest = c.Area(), l.shown[:0], 0
	if l.rows.Len == 0 || c.Height() == 0 {
		Explain(c, l.rows.Empty)
		return
	}
	d := drawing{l, pattern, map[int]laidRow{}}
	d.place()
	for i := l.top; i < l.rows.Len && len(l.shown) < c.Height(); i++ {
		row, first := d.row(i), len(l.shown)
		gutter := row.Gutter.Width()
		c.Sub(0, first, c.Width(), len(row.lines)).Fill(row.Paper)
		c.Put(0, first, row.Gutter)
		c.PutRight(first, row.Right)
		for _, line := range row.lines {
			c.Put(gutter, len(l.shown), line)
			l.shown = append(l.shown, i)
		}
	}
}

// Explain fills an empty space with the reason why it is empty.
func Explain(c canvas.Canvas, reason string) {
	lines := canvas.Dim.Text(reason).Wrap(c.Width()-4, c.Height())
	for i, line := range lines {
		c.Put((c.Width()-line.Width())/2, (c.Height()-len(lines))/2+i, line)
	}
}
