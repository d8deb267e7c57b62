package execution

import (
	"fmt"
	"slices"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/suggest"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

// This file says which IR values the registers hold, from what the compiler says of each instruction's operands.

func holdingOf(holdings []view.Holding, r isa.Reg) ([]view.Word, bool) {
	for _, h := range holdings {
		if isa.Reg(h.Register) == r {
			return h.Words, true
		}
	}
	return nil, false
}

// wordsIn returns what a register holds before an instruction. The last to use it says so if the same
// lanes have come straight from there. Otherwise the next to read it does, which at a join knows it as a phi.
func (c *code) wordsIn(r isa.Reg, pc int) []view.Word {
	for i, first := pc-1, c.functionAt(pc).first; i >= first && !c.isJoin(i+1); i-- {
		origin, in := c.origin(i), &c.Code[i]
		if origin == nil || in.Info().Is(isa.Call|isa.Terminator) || r.IsVector() && (in.Info().Writes&isa.WithExec != 0 || in.Dst[0].IsScalarReg() && in.Dst[0].Reg&^1 == isa.Exec) {
			break
		}
		if words, written := holdingOf(origin.Writes, r); written {
			return words
		}
		if words, _ := holdingOf(origin.Reads, r); words != nil {
			return words
		}
	}
	return c.wordsRead(r, pc)
}

// wordsRead returns what the next instruction to read a register takes it for.
func (c *code) wordsRead(r isa.Reg, pc int) []view.Word {
	f, seen := c.functionAt(pc), map[int]bool{}
	for starts := []int{pc}; len(starts) > 0; starts = starts[1:] {
		for i := starts[0]; i >= f.first && i < f.end && c.origin(i) != nil; i++ {
			if words, read := holdingOf(c.origin(i).Reads, r); read && words != nil {
				return words
			}
			in := &c.Code[i]
			if to, ok := c.branchTarget(i); ok && !seen[to] && in.Op != isa.SCbranchExecz { // no lane takes that
				starts, seen[to] = append(starts, to), true
			}
			if _, written := holdingOf(c.origin(i).Writes, r); written || in.Info().Is(isa.Terminator) || c.isJoin(i+1) && seen[i+1] {
				break
			}
		}
	}
	return nil
}

// spellWords names them, as in "%x" or "%p[1]".
func spellWords(words []view.Word) string {
	var names []string
	for _, w := range words {
		name := w.Value
		if w.Count > 1 {
			name += fmt.Sprintf("[%d]", w.Index)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	const most = 3
	return strings.Join(names[:min(len(names), most)], " ")
}

// homes returns, by name, the registers that hold a part of each value at some time in a function.
func (c *code) homes(pc int) map[string][]isa.Reg {
	f, homes := c.functionAt(pc), map[string][]isa.Reg{}
	for i := f.first; i < f.end; i++ {
		origin := c.origin(i)
		if origin == nil {
			continue
		}
		for _, h := range slices.Concat(origin.Writes, origin.Reads) {
			for _, w := range h.Words {
				if r := isa.Reg(h.Register); !slices.Contains(homes[w.Value], r) {
					homes[w.Value] = append(homes[w.Value], r)
				}
			}
		}
	}
	return homes
}

// makes reports whether an instruction writes a part of a value.
func (c *code) makes(pc int, value string) bool {
	origin := c.origin(pc)
	return origin != nil && slices.ContainsFunc(origin.Writes, func(h view.Holding) bool {
		return slices.ContainsFunc(h.Words, func(w view.Word) bool { return w.Value == value })
	})
}

// Values returns the names of the IR values that registers hold at some time in the current function.
func (t *Timeline) Values() (names []string) {
	for name := range t.code.homes(t.PC()) {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// unknownValue is the error for a name that no register of the current function ever holds.
func (t *Timeline) unknownValue(name string) error {
	if names := t.Values(); names != nil {
		return suggest.Unknown("value", name, names, "@"+symbol.Short(t.Function())+" keeps none of that name in registers; it may have been folded into others")
	}
	return fmt.Errorf("the registers of @%s are not known by IR values, which only wavestep's own compiler gives; name a register", symbol.Short(t.Function()))
}

// value returns the registers that hold a value at the cursor, in the order of its words.
func (t *Timeline) value(name string) (regs []isa.Reg, first view.Word, err error) {
	homes, found := t.code.homes(t.PC())[name], map[int]isa.Reg{}
	if homes == nil {
		return nil, first, t.unknownValue(name)
	}
	for _, r := range slices.Backward(homes) {
		for _, w := range t.code.wordsIn(r, t.PC()) {
			if w.Value == name {
				found[w.Index], first = r, w
			}
		}
	}
	if len(found) == 0 || len(found) < first.Count {
		return nil, first, fmt.Errorf("no register is known to hold all of %s here; `watch %[1]s` stops where it is made, in either direction", name)
	}
	for index := range first.Count {
		regs = append(regs, found[index])
	}
	return regs, first, nil
}
