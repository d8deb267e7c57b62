package schedule

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
)

// loadArgumentsAtOnce moves a kernel's later loads of its arguments to its start, while there are SGPRs to spare.
// They cannot fault, and each would otherwise cost a wait of its own.
func loadArgumentsAtOnce(f *machine.Function) {
	entry, inputs := f.Blocks()[0].First(), f.Interface.Inputs
	if !f.IR.Global().IsKernel() || !inputs.Has(machine.KernargPtr) {
		return
	}
	k := slices.IndexFunc(entry.Defs(), func(def mir.Operand) bool { return def.Reg == mir.Reg(inputs.KernelReg(machine.KernargPtr)) })
	if k < 0 {
		return
	}
	start := entry.Block()
	for start.Last().Op == mir.Jump && len(start.Lane().Succs[0].Lane().Preds) == 1 {
		start = start.Lane().Succs[0]
	}
	var late []*mir.Inst
	isLate := false
	for _, b := range f.Blocks() {
		for inst := range b.Insts() {
			if inst.Op == machine.SchedBarrier {
				return
			}
			if isLate && machine.IsScalarLoad(inst) && inst.Memory.Invariant && inst.Args()[0].Temp() == entry.Defs()[k].Temp() && inst.Args()[1].Kind == mir.Const {
				late = append(late, inst)
			}
		}
		isLate = isLate || b == start
	}
	if len(late) == 0 || f.Calls() {
		return
	}
	peak := mir.NewPressure(f.Function).Peak()
	spare := newBudget(f, peak.VGPRs).limit.scalar - peak.SGPRs
	for _, load := range late {
		size, split := int(load.Defs()[0].Class.Size), load.Next()
		if size > spare {
			f.Decline("early-arguments", load.Ref(), "%v stays: the budget has no SGPRs for it", load)
			continue
		}
		spare -= size
		f.Rewrite("early-arguments", load, func() {
			load.Move(mir.After(entry))
			if split.Op == mir.Split && split.Args()[0].Temp() == load.Defs()[0].Temp() {
				split.Move(mir.After(load))
			}
		}, "%v goes to the start, where one wait serves all the kernel's arguments", load)
	}
}
