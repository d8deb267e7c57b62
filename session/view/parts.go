package view

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"wavestep/session/internal/align"
)

// Part is a range of bytes in a line. An empty one is where the other line has more.
type Part struct{ Start, End int }

// Of returns the text of the part.
func (p Part) Of(line string) string { return line[p.Start:p.End] }

var token = regexp.MustCompile(`%\d+|[%$@!#]?[\w.-]+|\S`)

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

// counterpartReach is how many added lines are tried as what a removed line has become.
const counterpartReach = 8

// Parts returns, for each of the lines, the parts in which it differs from its counterpart on the other side.
func (d Diff) Parts() [][]Part {
	if d.parts != nil {
		return d.parts()
	}
	parts := make([][]Part, len(d.Lines))
	signed := func(i int, sign byte) bool { return i < len(d.Lines) && d.Lines[i][0] == sign }
	for start := 0; start < len(d.Lines); start++ {
		added := start
		for signed(added, '-') {
			added++
		}
		for next := added; start < added; start++ {
			best, fewest := -1, 0
			for j := next; j < next+counterpartReach && signed(j, '+'); j++ {
				gone, come := ChangedParts(" "+d.Lines[start][1:], " "+d.Lines[j][1:])
				if size := sizeOf(gone) + sizeOf(come); gone != nil && (best < 0 || size < fewest) {
					if best >= 0 {
						parts[best] = nil
					}
					best, fewest, parts[start], parts[j] = j, size, gone, come
				}
			}
			next = max(next, best+1)
		}
	}
	return parts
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
