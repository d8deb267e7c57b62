// Package regfile knows which registers a function may use, and how to fit what
// is live at one instruction into them. The spiller and the allocator ask it the
// same question, which is why allocation cannot fail after spilling.
package regfile

import (
	"wavestep/analysis"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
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
	// The least budgets with which any one instruction still works.
	leastVGPRs, leastSGPRs = 12, 32
	// holders is how many of those VGPRs may go to holding SGPRs.
	holders = 2
	// conventionRegs is how many registers of either bank the calling convention may need.
	conventionRegs = 48
)

// asked returns how many numbered registers of each bank a function is meant to stay within:
// what its work-group size and "amdgpu-waves-per-eu" allow, or less if it says so.
func asked(cpu *target.CPU, g *ir.Global, ldsBytes int64) mir.Demand {
	vgprs, sgprs := cpu.Budget(analysis.NewResidency(cpu, g, ldsBytes).Required)
	if n := int(g.Attrs.Number("amdgpu-num-vgpr")); n > 0 {
		vgprs = min(vgprs, n)
	}
	if n := int(g.Attrs.Number("amdgpu-num-sgpr")); n > 0 {
		sgprs = min(sgprs, n)
	}
	return mir.Demand{mir.Scalar: min(sgprs-SpecialSGPRs, cpu.SGPRs) &^ 1, mir.Vector: min(vgprs, cpu.VGPRs)}
}

// Budget returns how many numbered registers of each bank a function may use. That is
// what it asks for, unless a single instruction or the calling convention needs more.
func Budget(f *machine.Function, calls bool) mir.Demand {
	least := mir.Demand{mir.Scalar: leastSGPRs, mir.Vector: leastVGPRs}
	if calls || !f.IsKernel() {
		least[mir.Scalar] = conventionRegs
	}
	for inst := range f.Insts() {
		if inst.Op.IsPseudo() && inst.Op != mir.Phi && inst.Op != mir.Entry {
			least[mir.Vector] = max(least[mir.Vector], min(vectorOperands(inst)+holders, conventionRegs))
		}
	}
	budget := asked(f.CPU, f.IR.Global(), f.Interface.LocalBytes)
	if calls && f.IR.Global().Attrs.Has("optnone") {
		// Callee-saved VGPRs buy speed with occupancy, and this function has not asked for speed.
		budget[mir.Vector] = min(budget[mir.Vector], machine.FirstSavedVGPR)
	}
	return budget.Max(least)
}

// vectorOperands returns how many VGPRs the operands of an instruction may take at once.
func vectorOperands(inst *mir.Inst) int {
	count := func(operands []mir.Operand) (n int) {
		for _, o := range operands {
			if o.Class.Bank == mir.Vector {
				n += int(o.Class.Size)
			}
		}
		return n
	}
	if inst.Op == machine.InlineAsm {
		return count(inst.Args) + count(inst.Defs)
	}
	return max(count(inst.Args), count(inst.Defs))
}

// WidestCallee returns the most registers that any function of a module which can be called may use.
func WidestCallee(cpu *target.CPU, m *ir.Module) mir.Demand {
	most := mir.Demand{conventionRegs, conventionRegs}
	for g := range m.Definitions() {
		if !g.IsKernel() {
			most = most.Max(asked(cpu, g, 0))
		}
	}
	return most
}

// UsableSGPRs returns the SGPRs of a budget that temps may have. The top pair is
// kept back, so that there is always a spare one.
func UsableSGPRs(f *machine.Function, budget int, calls bool) mir.RegSet {
	return numberedSGPRs(budget, calls || !f.IsKernel() || f.Interface.DynamicStack)
}

func numberedSGPRs(budget int, hasStack bool) mir.RegSet {
	usable := mir.Run(mir.Reg(isa.S0), budget-2)
	usable.Remove(mir.Reg(machine.ScratchRegs), 4)
	if hasStack {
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
	// If the budget has too few callee-saved VGPRs, the holders lie beyond it.
	least := leastVGPRs - holders
	if calls {
		least = machine.FirstSavedVGPR
	}
	for ; lanes > 0 && budget > least; budget-- {
		if !calls || machine.CalleeSaved(isa.V(budget-1)) {
			lanes -= f.CPU.WaveSize
		}
	}
	return mir.Run(mir.Reg(isa.V0), budget)
}

// Capacity returns how many of the usable registers can be live at once and
// still be sure to fit, unless one of the values is [Awkward].
func Capacity(bank mir.Bank, usable mir.RegSet) int {
	if bank == mir.Scalar {
		return usable.Len() - alignmentSlack
	}
	return usable.Len()
}

// Awkward reports whether a value may find no place even within the capacity, because
// the stack registers part the SGPRs into two runs, or because alignment wastes room after it.
func Awkward(class mir.Class) bool {
	return class.Bank == mir.Scalar && (class.Size > 4 || class.Size == 3)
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
