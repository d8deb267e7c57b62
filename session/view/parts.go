package view

import (
	"iter"
	"strings"
	"unicode/utf8"

	"wavestep/session/internal/align"
)

// Part is a range of bytes in a line. An empty one is where the other line has more.
type Part struct{ Start, End int }

// Of returns the text of the part.
func (p Part) Of(line string) string { return line[p.Start:p.End] }

// ChangedParts returns, in pairs, the runs of words in which two lines differ.
// There are none if the lines have so little in common that the whole is the news.
func ChangedParts(was, now string) (gone, come []Part) {
	wordsA, placesA := tokens(was)
	wordsB, placesB := tokens(now)
	var from align.Pair
	common := 0
	for _, to := range append(align.Common(wordsA, wordsB), align.Pair{A: len(wordsA), B: len(wordsB)}) {
		if from != to {
			gone, come = append(gone, partOf(placesA, from.A, to.A)), append(come, partOf(placesB, from.B, to.B))
		}
		if to.A < len(wordsA) {
			common += len(wordsA[to.A])
		}
		from = align.Pair{A: to.A + 1, B: to.B + 1}
	}
	if !areAlike(common, was, now) {
		return nil, nil
	}
	return gone, come
}

// areAlike reports whether so many bytes of words in common make one line a version of the other.
func areAlike(common int, was, now string) bool { return 3*common >= min(len(was), len(now)) }

// tokens returns the words and signs of a line with their places, which have one more for its end.
func tokens(line string) (words []string, places []Part) {
	for place := range tokenPlaces(line) {
		words, places = append(words, place.Of(line)), append(places, place)
	}
	return words, append(places, Part{len(line), len(line)})
}

// tokenPlaces yields numbered values, names with their sigils, and single signs.
func tokenPlaces(line string) iter.Seq[Part] {
	isDigit := func(c byte) bool { return '0' <= c && c <= '9' }
	inName := func(c byte) bool {
		return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '.' || c == '-'
	}
	return func(yield func(Part) bool) {
		for start, end := 0, 0; start < len(line); start = end {
			c, size := utf8.DecodeRuneInString(line[start:])
			end = start + size
			belongs := inName
			if c == '%' && end < len(line) && isDigit(line[end]) {
				belongs = isDigit
			}
			for (inName(line[start]) || strings.ContainsRune("%$@!#", c)) && end < len(line) && belongs(line[end]) {
				end++
			}
			if c != ' ' && c != '\t' && !yield(Part{start, end}) {
				return
			}
		}
	}
}

func partOf(places []Part, from, to int) Part {
	if from == to {
		return Part{places[from].Start, places[from].Start}
	}
	return Part{places[from].Start, places[to-1].End}
}

// underline returns a line of carets under some parts of a line, or "" if all are empty.
func underline(line string, parts []Part) string {
	var marks strings.Builder
	done := 0
	for _, part := range parts {
		marks.WriteString(strings.Repeat(" ", utf8.RuneCountInString(line[done:part.Start])))
		marks.WriteString(strings.Repeat("^", utf8.RuneCountInString(part.Of(line))))
		done = part.End
	}
	return strings.TrimRight(marks.String(), " ")
}
