package combine

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
)

// unit is what moves as one: an instruction, or all from a write of SCC to its last read.
type unit struct {
	insts   []*mir.Inst
	inputs  []*unit // whose results it uses
	waiters []*unit // that must come later
	waiting int     // how many must come earlier and have not
	height  int     // of the longest chain of inputs
	isInput bool
	rank    int // from 1
	done    bool
}

// units groups a block's body and links each unit to those it must follow. Effects
// keep their order, and a read of memory stays between those that may change it.
func (s *scheduler) units(body []*mir.Inst) []*unit {
	var units []*unit
	for end := len(body); end > 0; {
		start := end - 1
		for needsSCC := machine.ReadsSCC(body[start]); needsSCC; {
			start--
			needsSCC = machine.ReadsSCC(body[start]) || !writesSCC(body[start])
		}
		units, end = append(units, &unit{insts: body[start:end]}), start
	}
	slices.Reverse(units)

	follow := func(u, earlier *unit) {
		if earlier != nil && earlier != u {
			earlier.waiters = append(earlier.waiters, u)
			u.waiting++
		}
	}
	var effect *unit
	var memories [numMemories]struct {
		write *unit
		reads []*unit
	}
	for _, u := range units {
		for _, inst := range u.insts {
			s.unitOf[inst.ID()] = u
			for _, arg := range inst.Args {
				if def := s.def(arg); def != nil && def.Block() == inst.Block() && s.unitOf[def.ID()] != nil && s.unitOf[def.ID()] != u {
					u.inputs = append(u.inputs, s.unitOf[def.ID()])
					follow(u, s.unitOf[def.ID()])
				}
			}
		}
		var touched memorySet
		for _, inst := range u.insts {
			touched |= touches(inst)
		}
		isEffect := slices.ContainsFunc(u.insts, hasEffect)
		if isEffect {
			follow(u, effect)
			effect = u
		}
		for k := range memories {
			if m := &memories[k]; touched>>k&1 != 0 {
				follow(u, m.write)
				if m.reads = append(m.reads, u); isEffect {
					for _, read := range m.reads {
						follow(u, read)
					}
					m.write, m.reads = u, m.reads[:0]
				}
			}
		}
	}
	for _, u := range units[:len(units)-1] {
		follow(units[len(units)-1], u)
	}
	rankUnits(units)
	return units
}

// rankUnits numbers the units in postorder, from each one whose results the block does not use.
// The tallest input goes first, so that the others need not wait for it in registers.
func rankUnits(units []*unit) {
	for _, u := range units {
		for _, input := range u.inputs {
			input.isInput, u.height = true, max(u.height, input.height+1)
		}
	}
	count := 0
	var visit func(*unit)
	visit = func(u *unit) {
		if u.rank == 0 {
			slices.SortStableFunc(u.inputs, func(x, y *unit) int { return y.height - x.height })
			for _, input := range u.inputs {
				visit(input)
			}
			count++
			u.rank = count
		}
	}
	for _, u := range units {
		if !u.isInput {
			visit(u)
		}
	}
}
