// Package table reads the text files that list the opcodes of every generation.
//
// A line is one opcode: its name, the words that hold everywhere, and after each
// bar some editions, its number in them, and words that hold only there.
//
//	v_add_u32 VOP2 v=a,a commutes clamp | 9 52 | 10-12 37 v_add_nc_u32
//
// Braces make a family with consecutive numbers, as in v_{or,xor}_b32. A word with an
// underscore and no colon is the mnemonic in those editions. Package isa explains the other words.
package table

import (
	"embed"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Edition is a group of CPUs with the same opcodes. Its neighbours are like it, which keeps ranges short.
type Edition uint8

// The editions.
const (
	Generic9 Edition = iota
	GFX900
	GFX904
	GFX906
	GFX908
	GFX90A
	Generic94
	GFX942
	GFX950
	GFX1010
	GFX1013
	GFX1011
	GFX1030
	GFX1100
	GFX1150
	GFX1200
)

var editions = [...]struct{ name, generation, cpus string }{
	Generic9:  {"g9", "9", "gfx9-generic"},
	GFX900:    {"900", "9", "gfx900 gfx902 gfx909 gfx90c"},
	GFX904:    {"904", "9", "gfx904"},
	GFX906:    {"906", "9", "gfx906"},
	GFX908:    {"908", "9", "gfx908"},
	GFX90A:    {"90a", "9", "gfx90a"},
	Generic94: {"g94", "9", "gfx9-4-generic"},
	GFX942:    {"942", "9", "gfx942"},
	GFX950:    {"950", "9", "gfx950"},
	GFX1010:   {"1010", "10", "gfx1010 gfx10-1-generic"},
	GFX1013:   {"1013", "10", "gfx1013"},
	GFX1011:   {"1011", "10", "gfx1011 gfx1012"},
	GFX1030:   {"1030", "10", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic"},
	GFX1100:   {"1100", "11", "gfx1100 gfx1101 gfx1102 gfx1103 gfx11-generic"},
	GFX1150:   {"1150", "11", "gfx1150 gfx1151 gfx1152 gfx1153"},
	GFX1200:   {"1200", "12", "gfx1200 gfx1201 gfx12-generic"},
}

// EditionOf returns the edition of the CPU with a name.
func EditionOf(cpu string) (Edition, bool) {
	for e := range editions {
		if slices.Contains(strings.Fields(editions[e].cpus), cpu) {
			return Edition(e), true
		}
	}
	return 0, false
}

// In reports whether the edition is in a list of editions, generations and ranges of them, such as "906-950,11".
func (e Edition) In(list string) bool {
	for span := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, _ := bounds(from)
		if _, last := bounds(to); first <= e && e <= last {
			return true
		}
	}
	return false
}

var spans = sync.OnceValue(func() map[string][2]Edition {
	spans := map[string][2]Edition{}
	for i, edition := range editions {
		e := Edition(i)
		span, ok := spans[edition.generation]
		if !ok {
			span[0] = e
		}
		spans[edition.name], spans[edition.generation] = [2]Edition{e, e}, [2]Edition{span[0], e}
	}
	return spans
})

func bounds(name string) (first, last Edition) {
	span, ok := spans()[name]
	if !ok {
		panic("isa: no edition is called " + name)
	}
	return span[0], span[1]
}

//go:embed *.txt
var files embed.FS

// Row is one opcode.
type Row struct {
	Name string
	// member is the opcode's place in its family.
	member             int
	common, placements string
}

// Rows lists the opcodes in the order of their Go constants.
var Rows = sync.OnceValue(func() (rows []Row) {
	for _, name := range [...]string{"scalar", "vector", "matrix", "memory", "image"} {
		text, err := files.ReadFile(name + ".txt")
		if err != nil {
			panic(err)
		}
		for line := range strings.Lines(string(text)) {
			head, placements, _ := strings.Cut(strings.TrimSpace(line), " | ")
			family, common, _ := strings.Cut(head, " ")
			for member, name := range expand(family) {
				rows = append(rows, Row{name, member, common, placements})
			}
		}
	}
	return rows
})

func expand(family string) []string {
	prefix, rest, ok := strings.Cut(family, "{")
	if !ok {
		return []string{family}
	}
	choices, suffix, _ := strings.Cut(rest, "}")
	names := strings.Split(choices, ",")
	for i := range names {
		names[i] = prefix + names[i] + suffix
	}
	return names
}

// Placement is an opcode in one edition.
type Placement struct {
	Name string
	Code int
	// Words has the common words first.
	Words []string
}

// In returns the opcode as an edition has it. The words are appended to buffer.
func (r *Row) In(e Edition, buffer []string) (p Placement, ok bool) {
	for placement := range strings.SplitSeq(r.placements, " | ") {
		list, rest, _ := strings.Cut(placement, " ")
		if !e.In(list) {
			continue
		}
		number, rest, _ := strings.Cut(rest, " ")
		code, err := strconv.Atoi(number)
		if err != nil {
			panic(err)
		}
		p = Placement{r.Name, code + r.member, slices.AppendSeq(buffer, strings.FieldsSeq(r.common))}
		for word := range strings.FieldsSeq(rest) {
			if name, isName := strings.CutPrefix(word, "name:"); isName || strings.Contains(word, "_") && !strings.Contains(word, ":") {
				p.Name = expand(name)[r.member]
			} else {
				p.Words = append(p.Words, word)
			}
		}
		return p, true
	}
	return p, false
}
