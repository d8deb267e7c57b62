// Package regfile knows which registers a function may use, and how to fit what
// is live at one instruction into them. The spiller and the allocator ask it the
// same question, which is why allocation cannot fail after spilling.
package regfile

import (
	"strings"

	"wavestep/analysis"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/lazy"
	"wavestep/ir/target"
)

const (
	// SpecialSGPRs is the room that vcc, xnack_mask and flat_scratch take beyond the numbered SGPRs.
	SpecialSGPRs = 6
	// savedLanes is how many SGPRs a prologue may have to save.
	savedLanes = 48
	// The least budgets with which any one instruction still works.
	leastVGPRs, leastSGPRs = 12, 32
	// laneVGPRs is how many of those VGPRs may go to holding SGPRs in their lanes.
	laneVGPRs = 2
	// sharedGranule is the multiple of VGPRs after which AGPRs start, where the two share a file.
	sharedGranule = 4
	// conventionRegs is how many registers of either bank the calling convention may need.
	conventionRegs = 48
)

// asked returns how many numbered registers of each bank a function is meant to stay within:
// what its work-group size and "amdgpu-waves-per-eu" allow, or less if it says so. Its VGPRs
// include the AGPRs of a shared file.
func asked(cpu *target.CPU, g *ir.Global, ldsBytes int64) analysis.Registers {
	vgprs, sgprs := cpu.Budget(analysis.NewResidency(cpu, g, ldsBytes).Required)
	if n := int(g.Attrs.Number("amdgpu-num-vgpr")); n > 0 {
		if cpu.SharesVectorFile() {
			n *= 2 // it counts either bank
		}
		vgprs = min(vgprs, n)
	}
	if n := int(g.Attrs.Number("amdgpu-num-sgpr")); n > 0 {
		sgprs = min(sgprs, n)
	}
	return analysis.Registers{SGPRs: min(sgprs-SpecialSGPRs, cpu.SGPRs) &^ 1, VGPRs: vgprs}
}

// Asked returns how many numbered registers a function is meant to stay within.
func Asked(f *machine.Function) analysis.Registers {
	return asked(f.CPU, f.IR.Global(), f.Interface.LocalBytes)
}

// HasRoomForAGPRs reports whether a function may use more vector registers than there are VGPRs.
func HasRoomForAGPRs(f *machine.Function) bool {
	return Asked(f).VGPRs > f.Set.VGPRs
}

// Budget is how many numbered registers of each bank a function may use. That is
// what it asks for, unless a single instruction or the calling convention needs more.
type Budget struct {
	analysis.Registers
	f     *machine.Function
	calls bool
	// widest is the most that the operands of one computation or move take.
	widest analysis.Registers
}

// NewBudget returns the budget of a function. Its peak pressure decides how VGPRs and AGPRs divide a file that they share.
func NewBudget(f *machine.Function, calls bool, peak analysis.Registers) Budget {
	b := Budget{Registers: Asked(f), f: f, calls: calls}
	least := analysis.Registers{SGPRs: leastSGPRs, VGPRs: leastVGPRs}
	if calls || !f.StartsWave() {
		least.SGPRs = conventionRegs
	}
	for inst := range f.Insts() {
		switch {
		case inst.Op == mir.Phi:
		case f.IR.Global().IsShader() && (inst.Op == mir.Entry || inst.Op == machine.Return), passesGraphics(f, inst):
			least = least.Max(fixedExtent(inst))
		case inst.Op == mir.Entry:
		case inst.Op.IsPseudo() && !machine.IsMove(inst):
			need := vectorOperands(f.Set, inst)
			least = least.Max(analysis.Registers{VGPRs: min(need.VGPRs+laneVGPRs, conventionRegs), AGPRs: need.AGPRs})
		default:
			b.widest = b.widest.Max(vectorOperands(f.Set, inst))
		}
	}
	least = least.Max(b.widest.With(mir.Vector, laneVGPRs))
	if calls && f.IR.Global().Attrs.Has("optnone") {
		// Callee-saved VGPRs buy speed with occupancy, and this function has not asked for speed.
		b.VGPRs = min(b.VGPRs, machine.FirstSavedVGPR)
	}
	if peak.AGPRs > 0 {
		b.addAGPRs(peak, least)
	}
	b.Registers = b.Max(least)
	b.VGPRs, b.AGPRs = min(b.VGPRs, f.Set.VGPRs), min(b.AGPRs, f.Set.AGPRs)
	return b
}

// passesGraphics reports whether an instruction hands over values in the convention of the functions that shaders call.
func passesGraphics(f *machine.Function, inst *mir.Inst) bool {
	if callee, ok := inst.Extra.(*machine.Callee); ok {
		return callee.Conv == ir.GraphicsConv
	}
	return inst.Op == machine.Return && f.IR.Global().Conv == ir.GraphicsConv
}

// fixedExtent returns a budget that holds the fixed operands of an instruction, with room to work beside them.
func fixedExtent(inst *mir.Inst) analysis.Registers {
	const scalarRoom = 20
	var regs mir.RegSet
	machine.AddRegs(&regs, inst.Defs())
	machine.AddRegs(&regs, inst.Args())
	return analysis.Registers{
		SGPRs: ir.AlignUp(int(regs.Intersect(machine.Files[mir.Scalar]).End()), 2) + scalarRoom,
		VGPRs: int(regs.Intersect(machine.Files[mir.Vector]).End()) - int(isa.V0) + 2*laneVGPRs,
	}
}

// addAGPRs gives AGPRs a budget. In a shared file each bank has a right to half, and gets what the other leaves.
func (b *Budget) addAGPRs(peak, least analysis.Registers) {
	total := b.VGPRs
	if !b.f.CPU.SharesVectorFile() {
		b.AGPRs = total
		return
	}
	wanted := ir.AlignUp(peak.VGPRs+laneVGPRs, sharedGranule)
	b.VGPRs = max(total-ir.AlignUp(peak.AGPRs, sharedGranule), min(wanted, total/2))
	b.VGPRs = min(b.VGPRs, total-least.AGPRs, b.f.Set.VGPRs) &^ (sharedGranule - 1)
	b.VGPRs = max(b.VGPRs, ir.AlignUp(least.VGPRs, sharedGranule))
	b.AGPRs = total - b.VGPRs
}

// AGPRsBeside returns how many AGPRs a function can have within what it asks for, if it has so many VGPRs.
func AGPRsBeside(f *machine.Function, vgprs int) int {
	total := Asked(f).VGPRs
	if f.CPU.SharesVectorFile() {
		total -= ir.AlignUp(vgprs, sharedGranule)
	}
	return min(max(total, 0), f.Set.AGPRs)
}

// vectorOperands returns how many VGPRs and AGPRs the operands of an instruction may take at once.
func vectorOperands(set *isa.Set, inst *mir.Inst) analysis.Registers {
	var before, after analysis.Registers
	for _, arg := range inst.Args() {
		before = before.With(arg.Class.Bank, int(Padded(set, arg.Class).Size))
	}
	for k, def := range inst.Defs() {
		size := int(Padded(set, def.Class).Size)
		after = after.With(def.Class.Bank, size)
		if inst.Op == machine.InlineAsm || machine.WritesEarly(inst, k) {
			before = before.With(def.Class.Bank, size)
		}
	}
	most := before.Max(after)
	most.SGPRs = 0
	if pairs := Alignment(set, machine.VGPRs(2)); pairs > 1 { // the capacity counts whole pairs
		most.VGPRs, most.AGPRs = ir.AlignUp(most.VGPRs, pairs), ir.AlignUp(most.AGPRs, pairs)
	}
	return most
}

// WidestCallee returns the most registers that any function of a module which can be called may use.
func WidestCallee(cpu *target.CPU, m *ir.Module) analysis.Registers {
	most := analysis.Registers{VGPRs: conventionRegs, SGPRs: conventionRegs}
	for g := range m.Definitions() {
		if !g.StartsWave() {
			own := asked(cpu, g, 0)
			if cpu.SharesVectorFile() && mayUseAGPRs(g, own.VGPRs > cpu.VGPRs) {
				own.AGPRs = min(own.VGPRs, cpu.VGPRs)
			}
			most = most.Max(own)
		}
	}
	most.VGPRs = min(most.VGPRs, cpu.VGPRs)
	return most
}

var agprConstraint = lazy.MustCompile(`(^|,)[=&~]*\{?a`)

// mayUseAGPRs reports whether inline assembly names AGPRs, or a matrix product has the room to keep its sums there.
func mayUseAGPRs(g *ir.Global, hasRoom bool) bool {
	f, err := g.Body()
	if err != nil {
		return false // whoever compiles it reports that
	}
	for inst := range f.Insts() {
		if !inst.Op.IsCall() {
			continue
		}
		asm, isAsm := inst.Operand(0).(*ir.InlineAsm)
		if isAsm && agprConstraint.MatchString(asm.Constraints) || hasRoom && inst.Callee() != nil && strings.Contains(inst.Callee().Name.Text, "mfma") {
			return true
		}
	}
	return false
}

// Usable returns the registers of a bank that temps may have, once so many SGPRs have been spilled to lanes.
func (b Budget) Usable(bank mir.Bank, lanes int) mir.RegSet {
	switch bank {
	case mir.Scalar:
		hasStack := b.calls || !b.f.StartsWave() || b.f.Interface.DynamicStack
		return numberedSGPRs(b.SGPRs, hasStack).Minus(b.f.Scratch().Descriptor())
	case mir.Vector:
		return machine.Lowest(bank, b.usableVGPRs(lanes))
	}
	return machine.Lowest(bank, b.AGPRs)
}

// numberedSGPRs keeps back the top pair, so that there is always a spare one.
func numberedSGPRs(budget int, hasStack bool) mir.RegSet {
	usable := mir.Run(mir.Reg(isa.S0), budget-2)
	if hasStack {
		usable.Remove(mir.Reg(machine.StackPointer), int(machine.BasePointer-machine.StackPointer)+1)
		usable.Remove(mir.Reg(machine.BasePointer+1), 1) // it has no partner for a pair
	}
	return usable
}

// usableVGPRs keeps back enough to hold so many lanes of spilled SGPRs, across calls too, and those that a prologue saves.
func (b Budget) usableVGPRs(lanes int) int {
	if !b.f.StartsWave() {
		lanes += savedLanes
	}
	if n := b.f.Interface.WholeWaveVGPRs; n > 0 {
		lanes += (n + 1) * b.f.Set.WaveSize // with one to align them
	}
	// If the budget has too few callee-saved VGPRs, the lane VGPRs lie beyond it.
	least := max(leastVGPRs-laneVGPRs, b.widest.VGPRs)
	if b.calls {
		least = max(least, machine.FirstSavedVGPR)
	}
	usable := b.VGPRs
	if b.AGPRs > 0 {
		usable = max(usable-machine.SpareVGPRs(b.f.Set), min(usable, least))
	}
	for ; lanes > 0 && usable > least; usable-- {
		if !b.calls || machine.CalleeSaved(isa.V(usable-1)) {
			lanes -= b.f.Set.WaveSize
		}
	}
	return usable
}
