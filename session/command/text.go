package command

import (
	"strings"
	"unicode"
)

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
