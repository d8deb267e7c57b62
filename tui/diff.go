package tui

import (
	"strings"

	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
	"wavestep/tui/internal/syntax"
)

// stressed underlines the parts of a line that have changed.
func stressed(text canvas.Text, parts []view.Part) canvas.Text {
	ranges := make([][]int, len(parts))
	for i, part := range parts {
		ranges[i] = []int{part.Start, part.End}
	}
	return text.RestyleRanges(ranges, func(s *canvas.Span) { s.Bold, s.Underline = true, true })
}

// diffLine colours one line of a unified diff, and stresses its changed parts.
func diffLine(line string, parts []view.Part, language syntax.Language) (sign, text canvas.Text) {
	if line == "" {
		return canvas.Spaces(1), nil
	}
	switch line[0] {
	case '+':
		_, text = stressed(canvas.Good.Text(line), parts).Split(1)
		return canvas.Good.Bold("+"), text
	case '-':
		_, text = stressed(canvas.Bad.Text(line), parts).Split(1)
		return canvas.Bad.Bold("-"), text
	case '@':
		return canvas.Spaces(1), canvas.Dim.Text(line)
	}
	return canvas.Spaces(1), language.Highlight(line[1:])
}

func diffRows(diff view.Diff, language syntax.Language) list.Rows {
	return list.Rows{Len: len(diff.Lines), Current: list.None, Empty: diff.Title + " changes nothing",
		At: func(i int) list.Row {
			sign, text := diffLine(diff.Lines[i], diff.PartsOf(i), language)
			return list.Row{Gutter: canvas.Spaces(1).Add(sign, canvas.Spaces(1)), Text: text, Wrap: true}
		}}
}

// sideBySide pairs the lines of a unified diff: what goes stands beside what comes.
func sideBySide(lines []string) (pairs [][2]string) {
	unmatched := 0 // the first pair that has nothing on the right yet
	for _, line := range lines {
		switch {
		case strings.HasPrefix(line, "-"):
			pairs = append(pairs, [2]string{line, ""})
		case strings.HasPrefix(line, "+"):
			if unmatched == len(pairs) {
				pairs = append(pairs, [2]string{})
			}
			pairs[unmatched][1] = line
			unmatched++
		default:
			pairs = append(pairs, [2]string{line, line})
			unmatched = len(pairs)
		}
	}
	return pairs
}
