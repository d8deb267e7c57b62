package session

import (
	"fmt"
	"strings"
	"unicode"

	"wavestep/session/view"
)

// table prints each row on an indented line, with the cells aligned.
func table[T any](indent string, rows []T) string {
	if len(rows) == 0 {
		return ""
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = indent + fmt.Sprint(row)
	}
	return view.Columns(lines...)
}

// cutWord splits off the first word of a text.
func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	end := strings.IndexFunc(text, unicode.IsSpace)
	// A quoted name such as %"a b" is one word.
	if quote := strings.IndexByte(text, '"'); quote >= 0 && quote < end {
		if closing := strings.IndexByte(text[quote+1:], '"'); closing >= 0 {
			end = quote + closing + 2
		}
	}
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimSpace(text[end:])
}

func cursorMark(current bool) string {
	if current {
		return ">"
	}
	return " "
}
