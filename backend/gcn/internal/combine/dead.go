package combine

import (
	"slices"

	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
)

// removeDead erases whatever no effect depends on, cycles of phis included.
func (c *combiner) removeDead() {
	live := make([]bool, c.f.NumInsts())
	var work []*mir.Inst
	keep := func(root *mir.Inst) {
		for work = append(work, root); len(work) > 0; {
			inst := work[len(work)-1]
			work = work[:len(work)-1]
			if inst == nil || live[inst.ID()] {
				continue
			}
			live[inst.ID()] = true
			for _, arg := range inst.Args() {
				work = append(work, c.Def(arg))
			}
			if machine.ReadsSCC(inst) {
				work = append(work, sccWriter(inst))
			}
		}
	}
	for inst := range c.f.Insts() {
		if effect.Has(inst) {
			keep(inst)
		}
	}
	// Users go before what they use, so that the code is whole after each event.
	for _, b := range slices.Backward(c.f.Blocks()) {
		for inst := b.Last(); inst != nil; {
			after := inst.Next()
			if !live[inst.ID()] && !c.f.Rewrite("dead-code", inst, func() { c.eraseWithUsers(inst) }, "nothing needs %v", inst) {
				keep(inst)
			}
			if inst.Block() == nil {
				inst = after // which is live, as the terminator is
			}
			inst = inst.Prev()
		}
	}
}

func sccWriter(reader *mir.Inst) *mir.Inst {
	writer := reader.Prev()
	for !effect.WritesSCC(writer) {
		writer = writer.Prev()
	}
	return writer
}

// eraseWithUsers erases a dead instruction and its users, which a loop can put before it.
func (c *combiner) eraseWithUsers(inst *mir.Inst) {
	c.Erase(inst)
	for _, def := range inst.Defs() {
		for _, user := range c.Users(def.Temp()) {
			if c.IsUsed(def) && user.Block() != nil &&
				slices.ContainsFunc(user.Args(), func(arg mir.Operand) bool { return c.Def(arg) == inst }) {
				c.eraseWithUsers(user)
			}
		}
	}
}
