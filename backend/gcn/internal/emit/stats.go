package emit

import (
	"wavestep/analysis"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/ir/target"
)

// assumedStack is the room left for a callee of which nothing is known, besides what the runtime adds.
const assumedStack = 16 << 10

// specialSGPRs returns the room that a function takes beyond its numbered SGPRs.
func specialSGPRs(f *machine.Function) int {
	const vcc, vccAndXnack = 2, 4
	switch {
	case f.CPU.Generation >= target.GFX10:
		return vcc
	case f.Scratch().IsArchitected(), f.StartsWave() && f.Interface.Inputs.Has(machine.FlatScratchInit), f.Interface.FlatFromDescriptor:
		return regfile.SpecialSGPRs
	}
	return vccAndXnack
}

// measure fills in what a function costs, with its callees, and what it clobbers.
// Its long branches change the borrowed registers.
func measure(f *machine.Function, out *code.Function, borrowed mir.RegSet, widestCallee func() analysis.Registers) {
	stats := &out.Stats
	for line := range out.Lines.All() {
		if line.Kind == code.Instruction {
			stats.Instructions++
		}
	}
	out.Clobbers = f.Written().Union(borrowed).Intersect(f.CallerSaved(f.IR.Global().Conv)).Minus(f.Resources.Restored.Minus(tailClobbers(f)))

	used, stack, unknown := f.Named().Union(borrowed), f.Interface.OutgoingBytes, false
	var count analysis.Registers
	for inst := range f.Insts() {
		switch extra := inst.Extra.(type) {
		case *machine.Asm:
			used = used.Union(f.Clobbers(inst))
		case *machine.Callee:
			callee := f.CodeOf(extra.Function)
			unknown = unknown || callee == nil
			if callee != nil {
				count = count.Max(callee.Numbered)
				stack, stats.DynamicStack = max(stack, callee.Stats.ScratchBytes), stats.DynamicStack || callee.Stats.DynamicStack
			}
		}
	}
	used = used.Union(machine.Lowest(mir.Scalar, f.Interface.Shader.SGPRs)).Union(machine.Lowest(mir.Vector, f.Interface.Shader.VGPRs))
	if f.IR.Global().IsKernel() {
		used.Add(0, int(f.Interface.Inputs.KernelReg(machine.WaveOffset)))
		used.Add(mir.Reg(isa.V0), 1)
		if !f.CPU.Has(target.PackedIDs) {
			used.Add(mir.Reg(isa.V0), f.Interface.Inputs.LastWorkitemAxis()+1)
		}
	}
	if unknown {
		count = count.Max(widestCallee()).Max(regfile.NewBudget(f, true, count).Registers)
		stack = max(stack, assumedStack)
	}
	for _, bank := range machine.Banks {
		end := int(used.Intersect(machine.Files[bank]).End()) - int(machine.FirstReg[bank])
		count = count.Max(analysis.Registers{}.With(bank, end))
	}
	out.Numbered = count
	stats.Registers = count.Folded(f.CPU).With(mir.Scalar, specialSGPRs(f))
	stats.ScratchBytes = f.Resources.FrameBytes + stack
	stats.DynamicStack = stats.DynamicStack || unknown || f.Interface.DynamicStack
	stats.SGPRSpills, stats.VGPRSpills = f.Resources.Spilled.SGPRs, f.Resources.Spilled.VGPRs+f.Resources.Spilled.AGPRs
	stats.LDSBytes = f.Interface.LocalBytes
	occupancy := analysis.NewResidency(f.CPU, f.IR.Global(), stats.LDSBytes).Occupancy(stats.Registers)
	stats.Occupancy, stats.LimitedBy = occupancy.Waves, occupancy.Limit
}

// tailClobbers returns what the function's tail calls change, after its epilogue has run.
func tailClobbers(f *machine.Function) (set mir.RegSet) {
	for _, b := range f.Blocks() {
		if last := b.Last(); last != nil && machine.Opcode(last) == isa.SSetpcB64 {
			set = set.Union(f.Clobbers(last))
		}
	}
	return set
}
