// Package effect says what a GCN instruction does besides computing its results
// from its arguments, which is what keeps it from being moved, repeated or dropped.
package effect

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// WritesSCC reports whether an instruction may change SCC.
func WritesSCC(inst *mir.Inst) bool {
	switch inst.Op {
	case machine.Call, machine.InlineAsm, machine.FrameAddress, machine.SymbolAddress:
		return true
	}
	return machine.Info(inst).Writes&isa.WithSCC != 0
}

// SetsMode reports whether an instruction may change the floating-point mode.
func SetsMode(inst *mir.Inst) bool {
	op := machine.Opcode(inst)
	return op == isa.SSetregB32 || op == isa.SSetregImm32B32
}

// Has reports whether an instruction does more than define temps and SCC.
func Has(inst *mir.Inst) bool {
	if slices.ContainsFunc(inst.Defs(), func(def mir.Operand) bool { return !def.IsTemp() }) {
		return true
	}
	switch inst.Op {
	case mir.Phi, mir.Copy, mir.Compose, mir.Split, machine.MaskPhi, machine.FrameAddress, machine.SymbolAddress:
		return false
	}
	if mods, ok := inst.Extra.(*machine.Modifiers); ok && mods.Pinned {
		return true
	}
	if m := inst.Memory; m.Kind != mir.NoMemory {
		return m.Writes() || !m.IsPlain()
	}
	return inst.Op.IsPseudo() || machine.Info(inst).Is(isa.SideEffects) || len(inst.Defs()) == 0 && !WritesSCC(inst)
}

// SeesLanes reports whether a result depends on which lanes are active, or on a
// register that the allocator does not manage.
func SeesLanes(inst *mir.Inst) bool {
	switch machine.Opcode(inst) {
	case isa.VReadfirstlaneB32, isa.VReadlaneB32, isa.VWritelaneB32, isa.VPermlane64B32,
		isa.VPermlane16B32, isa.VPermlanex16B32, isa.VPermlane16VarB32, isa.VPermlanex16VarB32:
		return true
	}
	if info := machine.Info(inst); info.Matrix != nil || info.Access.Transposed || info.Reads&isa.WithM0 != 0 {
		return true
	}
	if mods, ok := inst.Extra.(*machine.Modifiers); ok && (mods.Enc.IsDPP() || mods.Enc.IsDPP8()) {
		return true
	}
	return slices.ContainsFunc(inst.Args(), func(o mir.Operand) bool { return o.Kind == mir.Physical })
}

// Touches returns what an instruction may read or write. One that orders accesses,
// or depends on state other than memory, touches all.
func Touches(inst *mir.Inst) mir.Regions {
	switch {
	case inst.Memory.IsPlain():
		return inst.Memory.Regions()
	case Has(inst) || SeesLanes(inst):
		return mir.AllRegions
	}
	return 0
}
