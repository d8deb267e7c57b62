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

	"wavestep/session/internal/align"
	"wavestep/session/internal/dump"
)

// unmatched stands for no line.
const unmatched = -1

// The keys of a line.
const (
	byOperands   = iota // its shape, and the shapes of the lines that define its operands
	byShape             // its text, without the numbers that LLVM reassigns
	byDefinition        // its opcode, and the name that it defines
	bySources           // its text after the equals sign
	byPattern           // its text without any register or value, and its place in the source
	byResult            // the name that it defines, if LLVM keeps that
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
		mask := func(name string) string {
			if dump.Numbered(name, machine) {
				return "%"
			}
			return name
		}
		if line.Label {
			title, _, _ := strings.Cut(line.Text, dump.Arrow)
			if numbered {
				title = title[len(name)-1:]
			}
			k[byShape], k[byOpcode] = mix(1, title), 1
			k[bySources], k[byPattern] = k[byShape], k[byShape]
		} else {
			masked := dump.Line{Text: dump.Rename(dump.WithoutMetadataNumbers(line.Text), mask)}
			_, sources := masked.Split()
			k[byShape], k[bySources] = mix(0, masked.Text), mix(0, sources)
			k[byPattern], k[byOpcode] = mix(0, pattern(masked.Text)), mix(0, family(line.Opcode(machine)))
			if machine { // only some dumps of IR tell the source
				k[byPattern] = mix(k[byPattern], line.Source.Line)
			}
		}
		k[byResult], k[byDefinition] = k[byShape], k[byShape]
		if numbered {
			shapes[name] = k[byShape]
		} else if !line.Label && strings.HasPrefix(name, "%") {
			k[byResult] = mix(2, name)
			k[byDefinition] = mix(k[byResult], k[byOpcode])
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

// family returns an opcode without the encoding, which passes choose late. A move is what a copy becomes.
func family(opcode string) string {
	for _, suffix := range []string{"_term", "_e32", "_e64", "_sdwa", "_dpp"} {
		opcode = strings.TrimSuffix(opcode, suffix)
	}
	if strings.HasPrefix(opcode, "S_MOV_B") || strings.HasPrefix(opcode, "V_MOV_B") {
		return "COPY"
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
		s.partner[i], s.label[i] = unmatched, i
		if !lines[i].Label {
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

type matcher struct {
	old, new *side
	machine  bool
}

// match returns, for each new line, the old line that it is, or unmatched.
func match(before, after []dump.Line, machine bool) []int {
	m := matcher{newSide(before, machine), newSide(after, machine), machine}
	end := align.Pair{A: len(before), B: len(after)}
	// In IR a name outlasts its opcode, since a rewrite hands it on. A virtual register
	// may instead pass from a copy to the instruction that was copied from.
	anywhere := []int{byOperands, byShape, byResult, bySources}
	if machine {
		anywhere = []int{byOperands, byShape, byDefinition, bySources}
	}
	for _, key := range anywhere {
		m.pairWithin(align.Pair{}, end, key, align.Unique)
	}
	m.pairLabels()
	m.pairInGaps(byOperands)
	m.pairInGaps(byShape)
	m.pairInBlocks()
	m.pairInGaps(byDefinition)
	m.pairInGaps(byPattern)
	m.pairWithin(align.Pair{}, end, byResult, align.Unique)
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
		// Two IR values that both have names of their own are not one for looking alike.
		if i, j := linesA[p.A], linesB[p.B]; m.machine || key < byPattern || key == byResult || !m.old.named(i) || !m.new.named(j) {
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
