package verify

import (
	"fmt"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
)

// The allocation checker follows regalloc2's. It runs the function on symbols: each
// register and each dword of a spill slot holds one dword of some temp, or nothing
// known. Where paths join, only what they agree on stays. Every argument must then
// find its own symbols in its registers. It uses neither liveness nor any of the
// allocator's or the spiller's bookkeeping.

// symbol stands for one dword of a value. Copies of a value have the same symbols.
type symbol int32

const (
	unknown   symbol = 0
	undefined symbol = -1 // any bits will do
)

type checker struct {
	f       *machine.Function
	symbols [][]symbol // by temp
	slots   map[mir.Referent]int
	places  int
}

// state gives the symbol in each register, and then in each dword of each slot.
type state []symbol

// Allocation proves that each instruction of a function that has its registers, and
// has not left SSA form, reads the values that it names and obeys its constraints.
func Allocation(f *machine.Function) error {
	c := &checker{f: f, symbols: make([][]symbol, f.NumTemps()), slots: map[mir.Referent]int{}, places: mir.NumRegs}
	for _, o := range f.Frame() {
		if o.Kind == mir.SpillSlot {
			c.slots[o], c.places = c.places, c.places+int(o.Size/4)
		}
	}
	if err := c.nameValues(); err != nil {
		return err
	}
	for _, bank := range machine.Banks {
		if err := c.checkBank(bank); err != nil {
			return fmt.Errorf("the allocation is wrong: %w", err)
		}
	}
	return nil
}

// nameValues gives each temp its symbols, and checks what needs no dataflow.
func (c *checker) nameValues() error {
	last := unknown
	name := func(t mir.Temp) (isNew bool) {
		if c.symbols[t] != nil {
			return false
		}
		for range c.f.Operand(t).Class.Size {
			last++
			c.symbols[t] = append(c.symbols[t], last)
		}
		return true
	}
	for inst := range c.f.Insts() {
		if err := checkConstraints(c.f, inst); err != nil {
			return fmt.Errorf("the allocation is wrong: in %v, %w", inst, err)
		}
		if incoming, ok := inst.Extra.(*machine.Incoming); ok {
			name(incoming.Result)
		}
		isNew := make([]bool, len(inst.Defs()))
		for k, def := range inst.Defs() {
			isNew[k] = def.IsTemp() && name(def.Temp())
		}
		if !machine.IsMove(inst) {
			continue
		}
		for p := range machine.Pieces(new(inst.Content())) {
			switch def, arg := inst.Defs()[p.Def], inst.Args()[p.Arg]; {
			case !isNew[p.Def]:
			case arg.Kind == mir.Undef:
				c.symbols[def.Temp()][p.To] = undefined
			case arg.IsTemp() && arg.Class.Bank == def.Class.Bank && c.symbols[arg.Temp()] != nil:
				c.symbols[def.Temp()][p.To] = c.symbols[arg.Temp()][p.From]
			}
		}
	}
	return nil
}

// checkBank finds the fixed point along one bank's graph. States only lose symbols, so
// what fails on the way would fail at the end too.
func (c *checker) checkBank(bank mir.Bank) error {
	entries, stale := make([]state, c.f.NumBlocks()), make([]bool, c.f.NumBlocks())
	first := c.f.Blocks()[0].ID()
	entries[first], stale[first] = make(state, c.places), true
	for again := true; again; {
		again = false
		for _, b := range c.f.Blocks() {
			if !stale[b.ID()] {
				continue
			}
			stale[b.ID()] = false
			now := slices.Clone(entries[b.ID()])
			for inst := b.FirstNonPhi(); inst != nil; inst = inst.Next() {
				if err := c.execute(inst, bank, now); err != nil {
					return fmt.Errorf("in %v, at %v, %w", b, inst, err)
				}
			}
			for _, succ := range b.Edges(mir.GraphOf(bank)).Succs {
				arriving, err := c.cross(b, succ, bank, now)
				if err != nil {
					return err
				}
				if meet(&entries[succ.ID()], arriving) {
					stale[succ.ID()], again = true, true
				}
			}
		}
	}
	return nil
}

func meet(known *state, arriving state) (changed bool) {
	if *known == nil {
		*known = arriving
		return true
	}
	for i, s := range *known {
		if s != unknown && s != arriving[i] {
			(*known)[i], changed = unknown, true
		}
	}
	return changed
}

// cross returns the state after the phis of an edge.
func (c *checker) cross(from, to *mir.Block, bank mir.Bank, before state) (state, error) {
	after, k := slices.Clone(before), to.PredIndex(mir.GraphOf(bank), from)
	phis := to.Phis(bank)
	for _, phi := range phis {
		if arg := phi.Args()[k]; arg.IsTemp() {
			if err := c.expect(before[arg.Reg:], arg.Temp()); err != nil {
				return nil, fmt.Errorf("on the edge from %v to %v, %w", from, phi, err)
			}
		}
		c.write(after[phi.Defs()[0].Reg:], phi.Defs()[0].Temp())
	}
	for _, phi := range phis {
		if err := c.expect(after[phi.Defs()[0].Reg:], phi.Defs()[0].Temp()); err != nil {
			return nil, fmt.Errorf("after %v, %w", phi, err)
		}
	}
	return after, nil
}

func (c *checker) expect(places state, t mir.Temp) error {
	if c.symbols[t] == nil {
		return fmt.Errorf("%v has no definition", t)
	}
	for i, s := range c.symbols[t] {
		if s != undefined && places[i] != s {
			return fmt.Errorf("dword %d of %v is not where it is read", i, t)
		}
	}
	return nil
}

func (c *checker) write(places state, t mir.Temp) { copy(places, c.symbols[t]) }

func (c *checker) execute(inst *mir.Inst, bank mir.Bank, now state) error {
	ours := func(o mir.Operand) bool { return o.IsTemp() && o.Class.Bank == bank }
	for _, arg := range inst.Args() {
		if ours(arg) {
			if err := c.expect(now[arg.Reg:], arg.Temp()); err != nil {
				return err
			}
		}
	}
	switch {
	case inst.Op == machine.Spill && inst.Args()[0].Class.Bank == bank:
		stored := inst.Args()[0].Temp()
		if incoming, ok := inst.Extra.(*machine.Incoming); ok {
			stored = incoming.Result
		}
		c.write(now[c.slots[inst.Unit().Target(inst.Args()[1])]:], stored)
	case inst.Op == machine.Reload && ours(inst.Defs()[0]):
		if err := c.expect(now[c.slots[inst.Unit().Target(inst.Args()[0])]:], inst.Defs()[0].Temp()); err != nil {
			return err
		}
	}
	for r := range c.f.Clobbers(inst).All() {
		now[r] = unknown
	}
	for _, def := range inst.Defs() {
		if ours(def) {
			c.write(now[def.Reg:], def.Temp())
		} else if def.Kind == mir.Physical {
			clear(now[def.Reg:][:def.Class.Size])
		}
	}
	return nil
}
