package combine

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

func infoOf(inst *mir.Inst) *isa.Info { return machine.Info(inst) }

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

// seesLanes reports whether a result depends on which lanes are active, or on a
// register that the allocator does not manage.
func seesLanes(inst *mir.Inst) bool {
	switch machine.Opcode(inst) {
	case isa.VReadfirstlaneB32, isa.VReadlaneB32, isa.VWritelaneB32:
		return true
	}
	if mods, ok := inst.Extra.(*machine.Modifiers); ok && mods.Enc == isa.DPP {
		return true
	}
	return slices.ContainsFunc(inst.Args, func(o mir.Operand) bool { return o.Kind == mir.Physical })
}

// memorySet is a set of memories that do not overlap.
type memorySet uint8

const (
	globalMemory memorySet = 1 << iota
	localMemory
	privateMemory

	numMemories = iota
	allMemory   = globalMemory | localMemory | privateMemory
)

// touches returns what an instruction may read or write. One that orders accesses,
// or depends on state other than memory, touches all.
func touches(inst *mir.Inst) memorySet {
	info := infoOf(inst)
	switch kind := info.Access.Kind; {
	case kind == isa.NoAccess && !hasEffect(inst) && !seesLanes(inst):
		return 0
	case kind != isa.Load && kind != isa.Store || !isPlainAccess(inst):
	case info.Format == isa.Global || info.Format == isa.SMEM:
		return globalMemory
	case info.Format == isa.DS:
		return localMemory
	case info.Format == isa.MUBUF:
		return privateMemory
	}
	return allMemory
}
