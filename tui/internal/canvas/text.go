package canvas

import (
	"strings"

	"github.com/rivo/uniseg"

	"wavestep/ir/source"
)

// Ink is the role of a piece of text. A theme gives each role its colour.
type Ink uint8

// The inks.
const (
	Plain  Ink = iota
	Dim        // what matters less
	Rule       // borders and guides
	Accent     // the cursor and the focus
	Good       // what is new, or better
	Bad        // what is dead, or worse; errors and breakpoints
	Notice     // rewrites, changes and the peak
	Query      // analysis answers
	Bar        // the body of a chart

	Keyword
	Type
	Value
	Global
	Number
	String
	Label
	Scalar // an SGPR
	Comment
)

// Paper is the role of a background.
type Paper uint8

// The papers.
const (
	Blank    Paper = iota
	Linked         // what belongs to the selection
	Here           // the line of the current event
	Selected       // the line that the user chose
	Match          // what a search found
)

// Style is the look of a cell.
type Style struct {
	Ink                     Ink
	Paper                   Paper
	Bold, Underline, Struck bool
}

// Span is text in one style.
type Span struct {
	Text string
	Style
}

// Text is a line of spans.
type Text []Span

// Text returns s in this ink.
func (ink Ink) Text(s string) Text { return Text{{s, Style{Ink: ink}}} }

// Bold returns s in this ink, in bold.
func (ink Ink) Bold(s string) Text { return Text{{s, Style{Ink: ink, Bold: true}}} }

// Add returns t followed by more. It never writes to t, which may be shared.
func (t Text) Add(more ...Text) Text {
	t = t[:len(t):len(t)]
	for _, text := range more {
		t = append(t, text...)
	}
	return t
}

// Restyle returns a copy of t with each span's style changed.
func (t Text) Restyle(change func(*Span)) Text {
	t = append(Text(nil), t...)
	for i := range t {
		change(&t[i])
	}
	return t
}

// Faded returns t in dim ink.
func (t Text) Faded() Text { return t.Restyle(func(s *Span) { s.Ink, s.Bold = Dim, false }) }

func (t Text) String() string {
	var text strings.Builder
	for _, span := range t {
		text.WriteString(span.Text)
	}
	return text.String()
}

// cutGlyph splits off what a terminal shows as one character. All text passes
// through here, so no control character gets any further.
func cutGlyph(s string) (glyph string, width int, rest string) {
	if ' ' <= s[0] && s[0] <= '~' && (len(s) == 1 || s[1] <= '~') {
		return s[:1], 1, s[1:]
	}
	glyph, rest, _, _ = uniseg.FirstGraphemeClusterInString(s, -1)
	glyph = source.Printable(glyph)
	return glyph, uniseg.StringWidth(glyph), rest
}

// Width returns how many columns t takes.
func (t Text) Width() (columns int) {
	for _, span := range t {
		for rest, width := span.Text, 0; rest != ""; columns += width {
			_, width, rest = cutGlyph(rest)
		}
	}
	return columns
}

// splitAt cuts t before a byte of its string.
func (t Text) splitAt(offset int) (before, after Text) {
	for i, span := range t {
		if offset < len(span.Text) {
			return t[:i].Add(Text{{span.Text[:offset], span.Style}}), Text{{span.Text[offset:], span.Style}}.Add(t[i+1:])
		}
		offset -= len(span.Text)
	}
	return t, nil
}

// Split cuts t after as many characters as fit in some columns.
func (t Text) Split(columns int) (before, after Text) {
	offset := 0
	for _, span := range t {
		for text := span.Text; text != ""; {
			_, width, rest := cutGlyph(text)
			columns -= width
			if columns < 0 {
				return t.splitAt(offset)
			}
			offset, text = offset+len(text)-len(rest), rest
		}
	}
	return t, nil
}

// Fit shortens t to some columns, with an ellipsis if anything is lost.
func (t Text) Fit(columns int) Text {
	if _, lost := t.Split(columns); lost == nil {
		return t
	}
	if columns <= 0 {
		return nil
	}
	kept, _ := t.Split(columns - 1)
	return kept.Add(Dim.Text("…"))
}

// Pad returns t in exactly so many columns.
func (t Text) Pad(columns int) Text {
	t = t.Fit(columns)
	return t.Add(Spaces(columns - t.Width()))
}

// Spaces returns n spaces.
func Spaces(n int) Text { return Plain.Text(strings.Repeat(" ", max(n, 0))) }

// Wrap breaks t, at spaces where it can, into at least one and at most limit lines.
func (t Text) Wrap(columns, limit int) []Text {
	var lines []Text
	for len(lines) < limit-1 {
		line, rest := t.Split(columns)
		if rest == nil || line.Width() == 0 {
			break
		}
		if space := strings.LastIndexByte(line.String()+rest[0].Text[:1], ' '); space > 0 {
			line, _ = t.splitAt(space)
			_, rest = t.splitAt(space + 1)
		}
		lines, t = append(lines, line), rest
	}
	return append(lines, t.Fit(columns))
}

// Mark puts some ranges of bytes, which must be in order, on other paper.
func (t Text) Mark(ranges [][]int, paper Paper) Text {
	return t.RestyleRanges(ranges, func(s *Span) { s.Paper = paper })
}

// RestyleRanges is [Text.Restyle] for some ranges of bytes, which must be in order.
func (t Text) RestyleRanges(ranges [][]int, change func(*Span)) Text {
	var marked Text
	done := 0
	for _, r := range ranges {
		before, rest := t.splitAt(r[0] - done)
		inside, after := rest.splitAt(r[1] - r[0])
		marked = append(append(marked, before...), inside.Restyle(change)...)
		t, done = after, r[1]
	}
	return append(marked, t...)
}
