package combine

import (
	"slices"

	"wavestep/backend/gcn/internal/isa"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
	"wavestep/ir"
)

func infoOf(inst *mir.Inst) *isa.Info { return machine.Opcode(inst).Info() }

func readsSCC(inst *mir.Inst) bool {
	return inst.Op == machine.BranchSCC || infoOf(inst).Reads&isa.WithSCC != 0
}

func writesSCC(inst *mir.Inst) bool {
	switch inst.Op {
	case machine.Call, machine.InlineAsm, machine.FrameAddress, machine.SymbolAddress:
		return true
	}
	return infoOf(inst).Writes&isa.WithSCC != 0
}

// isPlainAccess reports whether a load or a store is neither volatile nor atomic.
func isPlainAccess(inst *mir.Inst) bool {
	source := inst.Source()
	return source == nil || source.Op != ir.Load && source.Op != ir.Store || source.IsSimple()
}

// hasEffect reports whether an instruction does more than define temps and SCC.
func hasEffect(inst *mir.Inst) bool {
	if slices.ContainsFunc(inst.Defs, func(def mir.Operand) bool { return !def.IsTemp() }) {
		return true
	}
	switch inst.Op {
	case mir.Phi, mir.Copy, mir.Compose, mir.Split, machine.MaskPhi, machine.FrameAddress, machine.SymbolAddress:
		return false
	}
	info := infoOf(inst)
	switch info.Access.Kind {
	case isa.Load:
		return !isPlainAccess(inst)
	case isa.Store, isa.Atomic:
		return true
	}
	return inst.Op.IsPseudo() || info.Is(isa.SideEffects) || len(inst.Defs) == 0 && !writesSCC(inst)
}

// removeDead erases whatever no effect depends on, cycles of phis included.
func (c *combiner) removeDead() {
	live := make([]bool, c.f.NumInsts())
	var work []*mir.Inst
	mark := func(inst *mir.Inst) {
		if inst != nil && !live[inst.ID()] {
			live[inst.ID()] = true
			work = append(work, inst)
		}
	}
	for inst := range c.f.Insts() {
		if hasEffect(inst) {
			mark(inst)
		}
	}
	for len(work) > 0 {
		inst := work[len(work)-1]
		work = work[:len(work)-1]
		for _, arg := range inst.Args {
			mark(c.def(arg))
		}
		if readsSCC(inst) {
			writer := inst.Prev()
			for !writesSCC(writer) {
				writer = writer.Prev()
			}
			mark(writer)
		}
	}
	// Users go before what they use, so that the code is whole after each event.
	for _, b := range slices.Backward(c.f.Blocks()) {
		for inst := range b.Backward() {
			if !live[inst.ID()] && inst.Block() != nil {
				c.rewrite("dead-code", inst, func() { c.eraseWithUsers(inst) }, "nothing needs %v", inst)
			}
		}
	}
}

// eraseWithUsers erases a dead instruction and its users, which a loop can put before it.
func (c *combiner) eraseWithUsers(inst *mir.Inst) {
	c.erase(inst)
	for _, def := range inst.Defs {
		for _, user := range c.temps[def.Temp].users {
			if c.isUsed(def) && user.Block() != nil &&
				slices.ContainsFunc(user.Args, func(arg mir.Operand) bool { return c.def(arg) == inst }) {
				c.eraseWithUsers(user)
			}
		}
	}
}
