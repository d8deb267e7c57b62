package history

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"wavestep/session/internal/dump"
)

// listing is the function in one form, IR or machine IR, at the timeline's cursor.
type listing struct {
	machine bool
	header  string
	ring    node // stands before the first line and after the last

	// LLVM numbers unnamed values, and machine blocks, afresh in each dump.
	// Here each keeps the name that it first had.
	stable map[string]string // by LLVM's latest name
	taken  map[string]bool
	spare  int // no lower number is worth trying
}

func newListing(machine bool) *listing {
	l := &listing{machine: machine, stable: map[string]string{}, taken: map[string]bool{}}
	l.ring.prev, l.ring.next = &l.ring, &l.ring
	return l
}

func (l *listing) nodes() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for n := l.ring.next; n != &l.ring && yield(n); n = n.next {
		}
	}
}

// claim returns a numbered name that nothing has had: LLVM's own if it can.
func (l *listing) claim(name string) string {
	for prefix := strings.TrimRight(name, "0123456789"); l.taken[name]; l.spare++ {
		name = prefix + strconv.Itoa(l.spare)
	}
	name = strings.Clone(name)
	l.taken[name] = true
	return name
}

// restate returns a line's text with the stable names.
func (l *listing) restate(line *dump.Line) string { return respell(line, l.stable) }

// respell returns a line's text with some names replaced.
func respell(line *dump.Line, names map[string]string) string {
	rename := func(name string) string { return cmp.Or(names[name], name) }
	text := dump.Rename(line.Text, rename)
	if line.Label {
		name := line.Name()
		text = rename(name)[1:] + text[len(name)-1:]
	}
	return text
}

// place is the edit that puts a line after another or, with none, takes it out.
type place struct{ line, after *node }

func (e place) Apply(*History) place {
	n, inverse := e.line, place{e.line, e.line.prev}
	if n.prev != nil {
		n.prev.next, n.next.prev = n.next, n.prev
	}
	if n.prev, n.next = e.after, nil; e.after != nil {
		n.next = e.after.next
		n.next.prev, e.after.next = n, n
	}
	return inverse
}
