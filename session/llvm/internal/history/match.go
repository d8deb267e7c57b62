package history

// This file decides which line of one dump is which line of the next.
//
// Each line has several keys, from the strictest to the loosest. A key that both
// dumps have exactly once pairs two lines wherever they are, which finds what has
// moved. The pairs whose order agrees then cut both dumps into short gaps, and
// within each gap the remaining lines are aligned by ever looser keys.

import (
	"hash/maphash"
	"strings"

	"wavestep/session/llvm/internal/align"
	"wavestep/session/llvm/internal/dump"
)

// unmatched stands for no line.
const unmatched = -1

// The keys of a line.
const (
	byOperands = iota // its shape, and the shapes of the lines that define its operands
	byShape           // its text, without the numbers that LLVM reassigns
	byResult          // the name that it defines, if LLVM keeps that
	byPattern         // its text without any register or value, and its place in the source
	byOpcode
	numKeys
)

// keys are hashes. They are only compared, so the seed does not reach the output.
type keys [numKeys]uint64

var seed = maphash.MakeSeed()

func mix[T comparable](a uint64, b T) uint64 {
	return maphash.Comparable(seed, struct {
		a uint64
		b T
	}{a, b})
}

func keysOf(lines []dump.Line, machine bool) []keys {
	all := make([]keys, len(lines))
	shapes := map[string]uint64{} // of the line that defines each numbered name
	for i := range lines {
		line, k := &lines[i], &all[i]
		name := line.Name()
		numbered := dump.Numbered(name, machine)
		if line.Label {
			title, _, _ := strings.Cut(line.Text, dump.Arrow)
			if numbered {
				title = title[len(name)-1:]
			}
			k[byShape], k[byOpcode] = mix(1, title), 1
			k[byPattern] = k[byShape]
		} else {
			text := dump.WithoutMetadataNumbers(line.Text)
			k[byShape] = mix(0, dump.Rename(text, func(name string) string {
				if dump.Numbered(name, machine) {
					return "%"
				}
				return name
			}))
			k[byPattern], k[byOpcode] = mix(mix(0, pattern(text)), line.Source.Line), mix(0, family(line.Opcode(machine)))
			if !machine {
				k[byPattern] = mix(0, pattern(text)) // only some dumps of IR tell the source
			}
		}
		k[byResult] = k[byShape]
		if numbered {
			shapes[name] = k[byShape]
		} else if !line.Label && strings.HasPrefix(name, "%") {
			k[byResult] = mix(2, name)
		}
	}
	for i := range lines {
		sum := all[i][byShape]
		for start, end := range dump.Names(lines[i].Text) {
			sum = mix(sum, shapes[lines[i].Text[start:end]])
		}
		all[i][byOperands] = sum
	}
	return all
}

// pattern returns what of an instruction survives allocation: the words that name no register.
func pattern(text string) string {
	var kept strings.Builder
	for word := range strings.FieldsSeq(text) {
		if !strings.ContainsAny(word[:1], "%$") && !strings.HasPrefix(word, "implicit") && word != "undef" {
			kept.WriteString(strings.TrimSuffix(word, ","))
		}
	}
	return kept.String()
}

// family returns an opcode without the encoding, which passes choose late.
func family(opcode string) string {
	for _, suffix := range []string{"_term", "_e32", "_e64", "_sdwa", "_dpp"} {
		opcode = strings.TrimSuffix(opcode, suffix)
	}
	return opcode
}

// side is one of the two dumps being matched.
type side struct {
	lines   []dump.Line
	keys    []keys
	partner []int
	label   []int // for each line, that of its block
}

func newSide(lines []dump.Line, machine bool) *side {
	s := &side{lines, keysOf(lines, machine), make([]int, len(lines)), make([]int, len(lines))}
	for i := range lines {
		if s.partner[i], s.label[i] = unmatched, i; !lines[i].Label {
			s.label[i] = s.label[i-1]
		}
	}
	return s
}

// free returns the unmatched lines in a range, with one key of each.
func (s *side) free(from, to, key int) (lines []int, keys []uint64) {
	for i := from; i < to; i++ {
		if s.partner[i] == unmatched {
			lines, keys = append(lines, i), append(keys, s.keys[i][key])
		}
	}
	return lines, keys
}

type matcher struct{ old, new *side }

// match returns, for each new line, the old line that it is, or unmatched.
func match(before, after []dump.Line, machine bool) []int {
	m := matcher{newSide(before, machine), newSide(after, machine)}
	end := align.Pair{A: len(before), B: len(after)}
	for _, key := range []int{byOperands, byShape, byResult} {
		m.pairWithin(align.Pair{}, end, key, align.Unique)
	}
	m.pairLabels()
	m.pairInGaps(byOperands)
	m.pairInGaps(byShape)
	m.pairInBlocks()
	m.pairInGaps(byResult)
	m.pairInGaps(byPattern)
	m.pairInGaps(byOpcode)
	return m.new.partner
}

func (m matcher) pair(a, b int) { m.old.partner[a], m.new.partner[b] = b, a }

func (m matcher) pairWithin(from, to align.Pair, key int, find func(a, b []uint64) []align.Pair) {
	linesA, a := m.old.free(from.A, to.A, key)
	linesB, b := m.new.free(from.B, to.B, key)
	if len(a) == 0 || len(b) == 0 {
		return
	}
	for _, p := range find(a, b) {
		// Two values that both have names of their own are not one for looking alike.
		if i, j := linesA[p.A], linesB[p.B]; key < byPattern || !m.old.named(i) || !m.new.named(j) {
			m.pair(i, j)
		}
	}
}

// named reports whether a line defines a name that LLVM keeps.
func (s *side) named(i int) bool { return s.keys[i][byResult] != s.keys[i][byShape] }

// pairLabels pairs the labels that have no name by the first line of each block that has a partner.
func (m matcher) pairLabels() {
	for j, i := range m.new.partner {
		if i == unmatched {
			continue
		}
		a, b := m.old.label[i], m.new.label[j]
		if m.old.partner[a] == unmatched && m.new.partner[b] == unmatched && m.old.keys[a][byShape] == m.new.keys[b][byShape] {
			m.pair(a, b)
		}
	}
}

// unmoved returns the most pairs that can keep their order.
func unmoved(partner []int) []align.Pair {
	pairs := make([]align.Pair, 0, len(partner))
	for j, i := range partner {
		if i != unmatched {
			pairs = append(pairs, align.Pair{A: i, B: j})
		}
	}
	return align.InOrder(pairs)
}

func (m matcher) pairInGaps(key int) {
	var from align.Pair
	for _, to := range append(unmoved(m.new.partner), align.Pair{A: len(m.old.lines), B: len(m.new.lines)}) {
		if from.A < to.A && from.B < to.B {
			m.pairWithin(from, to, key, align.Common)
		}
		from = align.Pair{A: to.A + 1, B: to.B + 1}
	}
}

// pairInBlocks pairs, in order, the look-alikes that have moved within their block or with it.
func (m matcher) pairInBlocks() {
	waiting := map[uint64][]int{}
	for i, j := range m.old.partner {
		if j == unmatched {
			key := mix(m.old.keys[i][byShape], m.old.label[i])
			waiting[key] = append(waiting[key], i)
		}
	}
	for j, i := range m.new.partner {
		if key := mix(m.new.keys[j][byShape], m.new.partner[m.new.label[j]]); i == unmatched && len(waiting[key]) > 0 {
			m.pair(waiting[key][0], j)
			waiting[key] = waiting[key][1:]
		}
	}
}
