package regalloc

import (
	"slices"

	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/machine"
)

// constrain adds the copies without which some function could not be coloured.
func (a *allocator) constrain() {
	for _, inst := range slices.Collect(a.f.Insts()) {
		switch {
		case inst.Op == mir.Phi:
			a.f.Step("leave-ssa", inst.Ref(), func() { a.replacePhi(inst) }, "each predecessor copies its value to one place")
		case inst.Op == machine.Store || inst.Op == machine.MaskedStore:
			a.isolate(inst, len(inst.Args()), "a store takes its address and its data from channel X on")
			a.group(inst.Args()[:1])
			a.group(inst.Args()[1:])
		case inst.Op == machine.Fetch:
			if !inst.Args()[0].IsTemp() {
				a.isolate(inst, 1, "a fetch takes its address from a register")
			}
			if len(inst.Defs()) > 1 {
				a.group(inst.Defs())
			}
		case !inst.Op.IsPseudo() && parameterPairs(inst.Unit(), inst.Args()) > 2:
			a.isolate(inst, 1, "a bundle can read only two pairs of cached constants")
		}
	}
}

func parameterPairs(u *mir.Unit, args []mir.Operand) int {
	var pairs []machine.Parameter
	for _, arg := range args {
		if p, ok := u.Target(arg).(machine.Parameter); ok && !slices.Contains(pairs, p/2) {
			pairs = append(pairs, p/2)
		}
	}
	return len(pairs)
}

func (a *allocator) group(operands []mir.Operand) {
	temps := make([]mir.Temp, len(operands))
	for k, o := range operands {
		temps[k] = o.Temp()
	}
	a.groups = append(a.groups, temps)
}

// isolate gives the first arguments temps of their own.
func (a *allocator) isolate(inst *mir.Inst, count int, why string) {
	a.f.Step("operands", inst.Ref(), func() {
		content := inst.Clone()
		for k, arg := range inst.Args()[:count] {
			own := a.f.NewTemp(machine.Word, a.f.Holds(arg.Temp()))
			content.Args[k] = own
			content.Args[k].Flags, arg.Flags = arg.Flags, 0
			mir.Insert(mir.Before(inst), inst.Source(), machine.Copy(own, arg))
		}
		inst.Set(content)
	}, "%s", why)
}

// replacePhi copies through a temp of the phi's own, so that the phis of a block cannot disturb each other.
func (a *allocator) replacePhi(phi *mir.Inst) {
	shared := a.f.NewTemp(machine.Word, a.f.Holds(phi.Defs()[0].Temp()))
	for k, pred := range phi.Block().Lane().Preds {
		mir.Insert(mir.Before(pred.Last()), phi.Source(), machine.Copy(shared, phi.Args()[k]))
	}
	phi.Set(machine.Copy(phi.Defs()[0], shared))
}
