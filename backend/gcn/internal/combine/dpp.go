package combine

import (
	"strings"

	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// readAcross has an instruction fetch its argument from another lane itself. The move that did so must write
// every lane, with 0 where there is nothing to fetch: a lane that it passes over would lose the whole result.
func (c *combiner) readAcross(inst *mir.Inst) bool {
	info := machine.Info(inst)
	if info.Format != isa.VOP2 || len(inst.Args()) != 2 || len(inst.Defs()) != 1 || inst.Extra != nil {
		return false
	}
	for k, op := range [...]isa.Op{info.Op, info.Swapped} {
		fetched, other := inst.Args()[k], inst.Args()[1-k]
		move := c.Def(fetched)
		if move == nil || machine.Opcode(move) != isa.VMovB32 || len(move.Args()) != 1 || c.Uses(fetched) != 1 ||
			!fetchesFirst(c.f.Set.Info(op)) || !fit.IsVector(other) {
			continue
		}
		mods := machine.ModifiersOf(move)
		if mods.Enc != isa.DPP || !mods.BoundCtrl || mods.RowMask&mods.BankMask != 15 || !followsClosely(inst, move) {
			continue
		}
		fetched = fetched.WithTemp(move.Args()[0].Temp())
		return c.become("dpp", inst, move, fit.With(c.f.Set, machine.Real(op, inst.Defs()[0], fetched, other), isa.DPP, mods.Mods))
	}
	return false
}

// fetchesFirst reports whether an opcode takes DPP on its first source. One that reverses its sources may take it on the other.
func fetchesFirst(info *isa.Info) bool {
	return info.Has(isa.DPP) && !strings.Contains(info.Name, "rev")
}

// followsClosely reports whether an instruction stands soon after another, with no effect between them.
func followsClosely(inst, earlier *mir.Inst) bool {
	for range vectorWindow {
		inst = inst.Prev()
		if inst == nil || inst == earlier || effect.Has(inst) {
			break
		}
	}
	return inst == earlier
}
