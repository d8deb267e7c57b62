package view

import "slices"

// counterpartReach is how many lines are tried as the counterpart of one.
const counterpartReach = 8

// counterparts pairs the lines that go with those that come, from the top and only as far as is asked.
type counterparts struct {
	lines []string
	of    []int // by line: its counterpart plus one, or 0
	// The lines before start are settled. In its run of removed lines, which ends at added, the next counterpart is from next on.
	start, added, next int

	words [][]uint64        // by line, sorted: the number of each word, above its length
	known map[string]uint64 // each word in that form
}

// PartsOf returns the parts in which a line differs from its counterpart on the other side.
func (d Diff) PartsOf(line int) []Part {
	other := d.counterparts.find(line)
	if other < 0 {
		return nil
	}
	gone, come := ChangedParts(" "+d.Lines[min(line, other)][1:], " "+d.Lines[max(line, other)][1:])
	if line < other {
		return gone
	}
	return come
}

func newCounterparts(lines []string) *counterparts {
	return &counterparts{lines: lines, of: make([]int, len(lines)), words: make([][]uint64, len(lines)), known: map[string]uint64{}}
}

// find returns the counterpart of a line, or -1.
func (c *counterparts) find(line int) int {
	for ; c.start <= line; c.start++ {
		if !c.signed(c.start, '-') {
			continue
		}
		if c.start >= c.added {
			for c.added = c.start; c.signed(c.added, '-'); {
				c.added++
			}
			c.next = c.added
		}
		if c.added <= line && line < c.next {
			break
		}
		j := c.nearest(c.next, '+', func(j int) int { return c.distance(c.start, j) })
		if j >= 0 && c.nearest(c.start, '-', func(i int) int { return c.distance(i, j) }) == c.start {
			c.of[c.start], c.of[j], c.next = j+1, c.start+1, j+1
		}
	}
	return c.of[line] - 1
}

func (c *counterparts) signed(line int, sign byte) bool {
	return line < len(c.lines) && c.lines[line][0] == sign
}

// nearest returns the first of the next lines with a sign that is least distant, or -1.
func (c *counterparts) nearest(from int, sign byte, distance func(int) int) int {
	best, least := -1, 0
	for i := from; i < from+counterpartReach && c.signed(i, sign); i++ {
		if n := distance(i); n >= 0 && (best < 0 || n < least) {
			best, least = i, n
		}
	}
	return best
}

// distance returns the bytes of the words that only one of two lines has, or -1 if they are unlike.
func (c *counterparts) distance(removed, added int) int {
	a, b := c.wordsOf(removed), c.wordsOf(added)
	common, apart := 0, 0
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0] < b[0]:
			apart, a = apart+int(uint32(a[0])), a[1:]
		case len(a) == 0 || b[0] < a[0]:
			apart, b = apart+int(uint32(b[0])), b[1:]
		default:
			common, a, b = common+int(uint32(a[0])), a[1:], b[1:]
		}
	}
	if !areAlike(common, c.lines[removed], c.lines[added]) {
		return -1
	}
	return apart
}

func (c *counterparts) wordsOf(line int) []uint64 {
	if c.words[line] == nil {
		text, words := c.lines[line][1:], make([]uint64, 0, 16)
		for place := range tokenPlaces(text) {
			word := place.Of(text)
			if c.known[word] == 0 {
				c.known[word] = uint64(len(c.known))<<32 | uint64(len(word))
			}
			words = append(words, c.known[word])
		}
		slices.Sort(words)
		c.words[line] = words
	}
	return c.words[line]
}
