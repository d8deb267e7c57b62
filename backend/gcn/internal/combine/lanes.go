package combine

// These rules suit the operands of packed floats to the registers that they are in.

import (
	"slices"

	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// unpacked has the opcode for one lane of each operation on packed floats.
var unpacked = map[isa.Op]isa.Op{isa.VPkAddF32: isa.VAddF32, isa.VPkMulF32: isa.VMulF32, isa.VPkFmaF32: isa.VFmaF32}

// dropIdleLanes computes only the lane of packed floats that is used, which spares the moves that would pair its
// operands. It goes backward, since that often leaves a lane of those unused.
func (c *combiner) dropIdleLanes(b *mir.Block) {
	for inst := b.Last(); inst != nil; inst = inst.Prev() {
		op := unpacked[machine.Opcode(inst)]
		if op == isa.Invalid {
			continue
		}
		var splits []*mir.Inst
		var isUsed [2]bool
		isWhole := c.hasUser(inst.Defs()[0], func(user *mir.Inst, _ int) bool {
			if user.Op != mir.Split || len(user.Defs()) != 2 {
				return true
			}
			splits = append(splits, user)
			isUsed = [...]bool{isUsed[0] || c.IsUsed(user.Defs()[0]), isUsed[1] || c.IsUsed(user.Defs()[1])}
			return false
		})
		if lane := slices.Index(isUsed[:], true); !isWhole && isUsed[0] != isUsed[1] {
			c.f.Rewrite("one-lane", inst, func() { c.keepLane(inst, op, lane, splits) }, "only lane %d of %v is used", lane, inst)
		}
	}
}

func (c *combiner) keepLane(inst *mir.Inst, op isa.Op, lane int, splits []*mir.Inst) {
	mods, pairs := machine.ModifiersOf(inst).Mods, inst.Args()
	halves, negated := [...]uint8{mods.OpSel, mods.OpSelHi}[lane], [...]uint8{mods.NegLo, mods.NegHi}[lane]
	content := machine.Real(op, c.NewTemp(machine.VGPRs(1)))
	for k, pair := range pairs {
		arg := c.half(inst, pair, int(halves>>k&1))
		if negated>>k&1 != 0 {
			arg.Flags |= mir.Neg
		}
		content.Args = append(content.Args, arg)
	}
	content = fit.With(c.f.Set, content, isa.E32, isa.Mods{Clamp: mods.Clamp})
	fit.Args(c.f.Set, &content, c.moverFor(inst))
	c.Set(inst, content)
	for _, split := range splits {
		if split.Block() != nil {
			c.Replace(split.Defs()[lane], content.Defs[0])
			c.Erase(split)
		}
	}
	for _, pair := range pairs {
		if def := c.Def(pair); def != nil && def.Op == mir.Compose && def.Block() != nil && !c.IsUsed(pair) {
			c.Erase(def)
		}
	}
}

// half returns one register of a pair, for a user.
func (c *combiner) half(user *mir.Inst, pair mir.Operand, which int) mir.Operand {
	switch def := c.Def(pair); {
	case pair.Kind == mir.Const:
		return mir.Imm(int64(int32(pair.Value()>>(32*which))), 1)
	case def != nil && def.Op == mir.Compose && len(def.Args()) == 2 && def.Args()[which].Kind != mir.Undef:
		return def.Args()[which]
	}
	single := mir.Class{Bank: pair.Class.Bank, Size: 1}
	halves := []mir.Operand{c.NewTemp(single), c.NewTemp(single)}
	c.Insert(mir.Before(user), user, mir.Content{Op: mir.Split, Defs: halves, Args: []mir.Operand{pair}})
	return halves[which]
}

// broadcast has packed floats take a value for both lanes from the pair of registers that it was loaded into.
func (c *combiner) broadcast(inst *mir.Inst) {
	if unpacked[machine.Opcode(inst)] == isa.Invalid {
		return
	}
	for k := range inst.Args() {
		compose := c.Def(inst.Args()[k])
		if compose == nil || compose.Op != mir.Compose || len(compose.Args()) != 2 || compose.Args()[1].Kind != mir.Undef {
			continue
		}
		split := c.Def(compose.Args()[0])
		if split == nil || split.Op != mir.Split || len(split.Defs()) != int(split.Args()[0].Class.Size) || len(split.Defs())%2 != 0 {
			continue
		}
		at := slices.Index(split.Defs(), compose.Args()[0])
		c.f.Rewrite("broadcast", inst, func() {
			content, mods := inst.Clone(), machine.ModifiersOf(inst).Mods
			content.Args[k] = c.pairOf(split, at/2)
			mods.OpSel, mods.OpSelHi = mods.OpSel|uint8(at%2)<<k, mods.OpSelHi|uint8(at%2)<<k
			c.Set(inst, fit.With(c.f.Set, content, isa.E32, mods))
		}, "%v reads %v where %v leaves it", inst, compose.Args()[0].Temp(), split)
	}
}

// pairOf returns the nth pair of registers of a tuple that is split into single ones.
func (c *combiner) pairOf(split *mir.Inst, n int) mir.Operand {
	if len(split.Defs()) == 2 {
		return split.Args()[0]
	}
	pair := c.NewTemp(mir.Class{Bank: split.Args()[0].Class.Bank, Size: 2})
	c.Insert(mir.After(split), split, mir.Content{Op: mir.Compose, Defs: []mir.Operand{pair}, Args: split.Defs()[2*n : 2*n+2]})
	return pair
}
