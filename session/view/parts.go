package view

import (
	"strings"
	"unicode/utf8"

	"wavestep/ir/lazy"
	"wavestep/session/internal/align"
)

// Part is a range of bytes in a line. An empty one is where the other line has more.
type Part struct{ Start, End int }

// Of returns the text of the part.
func (p Part) Of(line string) string { return line[p.Start:p.End] }

var token = lazy.MustCompile(`%\d+|[%$@!#]?[\w.-]+|\S`)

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
	if 3*common < min(len(was), len(now)) {
		return nil, nil
	}
	return gone, come
}

// tokens returns the words and signs of a line with their places, which have one more for its end.
func tokens(line string) (words []string, places [][]int) {
	places = token.FindAllStringIndex(line, -1)
	for _, place := range places {
		words = append(words, line[place[0]:place[1]])
	}
	return words, append(places, []int{len(line), len(line)})
}

func partOf(places [][]int, from, to int) Part {
	if from == to {
		return Part{places[from][0], places[from][0]}
	}
	return Part{places[from][0], places[to-1][1]}
}

// counterpartReach is how many lines are tried as the counterpart of one.
const counterpartReach = 8

// Parts returns, for each of the lines, the parts in which it differs from its counterpart on the other side.
func (d Diff) Parts() [][]Part {
	if d.parts != nil {
		return d.parts()
	}
	parts := make([][]Part, len(d.Lines))
	signed := func(i int, sign byte) bool { return i < len(d.Lines) && d.Lines[i][0] == sign }
	// nearest returns the first of the next lines with a sign that is least distant, or -1.
	nearest := func(from int, sign byte, distance func(int) int) int {
		best, least := -1, 0
		for i := from; i < from+counterpartReach && signed(i, sign); i++ {
			if n := distance(i); n >= 0 && (best < 0 || n < least) {
				best, least = i, n
			}
		}
		return best
	}
	for start := 0; start < len(d.Lines); start++ {
		added := start
		for signed(added, '-') {
			added++
		}
		for next := added; start < added; start++ {
			j := nearest(next, '+', func(j int) int { return d.distance(start, j) })
			if j < 0 || nearest(start, '-', func(i int) int { return d.distance(i, j) }) != start {
				continue
			}
			parts[start], parts[j] = d.changedParts(start, j)
			next = j + 1
		}
	}
	return parts
}

func (d Diff) changedParts(removed, added int) (gone, come []Part) {
	return ChangedParts(" "+d.Lines[removed][1:], " "+d.Lines[added][1:])
}

// distance returns how many bytes change from one line to another, or -1 if they are unlike.
func (d Diff) distance(removed, added int) int {
	gone, come := d.changedParts(removed, added)
	if gone == nil {
		return -1
	}
	return sizeOf(gone) + sizeOf(come)
}

func sizeOf(parts []Part) (size int) {
	for _, part := range parts {
		size += part.End - part.Start
	}
	return size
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
