// Package regfile knows which registers a function may use, and how to fit what
// is live at one instruction into them. The spiller and the allocator ask it the
// same question, which is why allocation cannot fail after spilling.
package regfile

import (
	"wavestep/backend/gcn/internal/isa"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

const (
	// SpecialSGPRs is the room that vcc, xnack_mask and flat_scratch take beyond the numbered SGPRs.
	SpecialSGPRs = 6
	// alignmentSlack is how many SGPRs the alignment of tuples can waste.
	alignmentSlack = 4
	// savedLanes is how many SGPRs a prologue may have to save.
	savedLanes = 48
	// stripe is the length of a run of callee-saved VGPRs.
	stripe = 8
)

// The least budgets with which every instruction, and the calling convention, still work.
var (
	leastForKernel   = mir.Demand{mir.Scalar: 32, mir.Vector: 12}
	leastForCallable = mir.Demand{mir.Scalar: 48, mir.Vector: 48}
)

// Budget returns how many numbered registers of each bank a function may use: what
// its work-group size and "amdgpu-waves-per-eu" allow, or less if it asks for that.
func Budget(cpu *target.CPU, g *ir.Global, calls bool) mir.Demand {
	waves, _ := cpu.WavesPerEU(g)
	vgprs, sgprs := cpu.Budget(waves)
	if asked := int(g.Attrs.Number("amdgpu-num-vgpr")); asked > 0 {
		vgprs = min(vgprs, asked)
	}
	if asked := int(g.Attrs.Number("amdgpu-num-sgpr")); asked > 0 {
		sgprs = min(sgprs, asked)
	}
	least := leastForKernel
	if calls || !g.IsKernel() {
		least = leastForCallable
	}
	return mir.Demand{
		mir.Scalar: max(min(sgprs-SpecialSGPRs, cpu.SGPRs)&^1, least[mir.Scalar]),
		mir.Vector: max(vgprs, least[mir.Vector]),
	}
}

// WidestCallee returns the greatest budgets among the functions of a module that can be called.
func WidestCallee(cpu *target.CPU, m *ir.Module) (most mir.Demand) {
	for g := range m.Definitions() {
		if !g.IsKernel() {
			most = most.Max(Budget(cpu, g, true))
		}
	}
	return most
}

// UsableSGPRs returns the SGPRs of a budget that temps may have. The top pair is
// kept back, so that there is always a spare one.
func UsableSGPRs(f *machine.Function, budget int, calls bool) mir.RegSet {
	usable := mir.Run(mir.Reg(isa.S0), budget-2)
	usable.Remove(mir.Reg(machine.ScratchRegs), 4)
	if calls || !f.IsKernel() || f.Interface.DynamicStack {
		usable.Remove(mir.Reg(machine.StackPointer), int(machine.BasePointer-machine.StackPointer)+1)
		usable.Remove(mir.Reg(machine.BasePointer+1), 1) // it has no partner for a pair
	}
	return usable
}

// UsableVGPRs returns the VGPRs of a budget that temps may have. Enough are kept back
// to hold so many lanes of spilled SGPRs, across calls too, and those that a prologue saves.
func UsableVGPRs(f *machine.Function, budget int, calls bool, lanes int) mir.RegSet {
	if !f.IsKernel() {
		lanes += savedLanes
	}
	for ; lanes > 0 && budget > stripe; budget-- {
		if !calls || machine.CalleeSaved(isa.V(budget-1)) {
			lanes -= f.CPU.WaveSize
		}
	}
	return mir.Run(mir.Reg(isa.V0), budget)
}

// Capacity returns how many of the usable registers can be live at once and still be sure to fit.
func Capacity(bank mir.Bank, usable mir.RegSet) int {
	if bank == mir.Scalar {
		return usable.Len() - alignmentSlack
	}
	return usable.Len()
}

// Aligned reports whether a value of a class may start at a register.
func Aligned(r mir.Reg, class mir.Class) bool {
	switch {
	case class.Bank == mir.Vector || class.Size == 1:
		return true
	case class.Size == 2:
		return r%2 == 0
	}
	return r%4 == 0
}

// Find returns the lowest place for a value among the free registers.
func Find(free mir.RegSet, class mir.Class) (mir.Reg, bool) {
	for r := range free.All() {
		if Aligned(r, class) && free.HasAll(r, int(class.Size)) {
			return r, true
		}
	}
	return 0, false
}
