package binary

import (
	"slices"
	"strconv"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/live"
	"wavestep/backend/gcn/object"
	"wavestep/session/debugger"
)

type query struct {
	word  string
	watch bool
}

func (c *code) Find(word string, watch bool) []int {
	q := query{word, watch}
	if _, known := c.found[q]; !known {
		c.found[q] = c.find(q)
	}
	return c.found[q]
}

func (c *code) find(q query) []int {
	if registers, ok := parseRegisters(q.word); ok {
		return c.filter(func(i int) bool {
			return !c.flow.Writes(i).And(registers).IsEmpty() || !q.watch && !c.flow.Reads(i).And(registers).IsEmpty()
		})
	}
	if q.watch {
		return nil
	}
	if n := slices.Index(c.blockNames, q.word); n >= 0 {
		return []int{c.flow.Blocks[n].Start}
	}
	for _, s := range c.program.SymbolsIn(c.flow.Code[0].Address, end(c.flow.Code)) {
		if i, _ := c.flow.IndexAt(s.Address); s.Name == q.word && i < len(c.flow.Code) {
			return []int{i}
		}
	}
	if number, err := strconv.Atoi(q.word); err == nil {
		return c.filter(func(i int) bool { return i == number })
	}
	if address, err := strconv.ParseUint(q.word, 0, 64); err == nil {
		return c.filter(func(i int) bool { return c.address(i) == address })
	}
	if word := strings.Trim(q.word, `"`); strings.Contains(word, ":") {
		colon := strings.LastIndexByte(word, ':')
		number, _ := strconv.Atoi(word[colon+1:]) // no line has the number 0
		return c.filter(func(i int) bool { return c.isOnLine(i, debugger.Line{File: word[:colon], Number: number}) })
	}
	return c.filter(func(i int) bool {
		in := &c.flow.Code[i]
		return in.Op != isa.Invalid && debugger.Pattern(q.word).Matches(in.Info().Name, strings.Fields(in.String())[0])
	})
}

func (c *code) filter(keep func(i int) bool) (found []int) {
	for i := range c.flow.Code {
		if keep(i) {
			found = append(found, i)
		}
	}
	return found
}

// address returns that of an instruction as `disassemble` shows it.
func (c *code) address(i int) uint64 { return c.flow.Code[i].Address - object.Base }

// isOnLine reports whether an instruction stands on a line of the assembly, or starts a run from one of the source or from what was inlined there.
func (c *code) isOnLine(i int, line debugger.Line) bool {
	from := func(i int) bool { return i >= 0 && line.Holds(c.inst(i).Location()) }
	return line.Number > 0 && (c.flow.Code[i].Line == line.Number && line.Names(c.program.File) || from(i) && !from(i-1))
}

// parseRegisters reads a name such as v3, s[4:5] or vcc.
func parseRegisters(word string) (live.Set, bool) {
	switch word {
	case "vcc":
		return live.Range(isa.VCC, 2), true
	case "vcc_lo":
		return live.Range(isa.VCC, 1), true
	case "vcc_hi":
		return live.Range(isa.VCCHi, 1), true
	}
	letter, first, last, ok := isa.SplitRange(word)
	if !ok {
		return live.Set{}, false
	}
	bank := map[string][2]isa.Reg{"s": {isa.S0, isa.VCC}, "v": {isa.V0, isa.A0}, "a": {isa.A0, isa.NumRegs}}[letter]
	return live.Range(bank[0]+isa.Reg(first), max(last-first+1, 0)), first <= last && last < int(bank[1]-bank[0])
}

// spell returns a set as in "v[2:3], s4".
func spell(registers live.Set) string {
	var runs []string
	for first, n := range registers.Runs() {
		runs = append(runs, first.Range(n))
	}
	return strings.Join(runs, ", ")
}
