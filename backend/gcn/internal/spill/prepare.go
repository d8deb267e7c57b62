package spill

import (
	"slices"

	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// prepare spells out what registers depend on, so that the banks can be treated
// apart and every phi has a place at the end of each predecessor for its copies.
func prepare(f *machine.Function) {
	for _, b := range f.Blocks() {
		for _, bank := range machine.Banks {
			preds := b.Edges(mir.GraphOf(bank)).Preds
			for _, phi := range b.Phis(bank) {
				if len(preds) == 1 && len(preds[0].Edges(mir.GraphOf(bank)).Succs) > 1 {
					phi.Move(mir.AfterPhis(b))
					phi.Set(machine.Copy(phi.Defs()[0], phi.Args()[0]))
					continue
				}
				copyOnEdges(f, phi, func(arg mir.Operand) bool {
					return arg.Kind == mir.Physical || arg.IsTemp() && arg.Class.Bank != bank
				})
			}
		}
		for inst := range b.Insts() {
			if f.NeedsOwnResult(new(inst.Content())) {
				content := inst.Clone()
				content.Defs[0].Flags |= mir.EarlyClobber
				inst.Set(content)
			}
			if inst.Op == machine.TailCall {
				fixTailTarget(inst)
			} else if !inst.Op.IsPseudo() && !fit.HasLongLiterals(f.Set) {
				fixMaskBesideLiteral(inst)
			}
		}
	}
}

// copyOnEdges gives a phi, in place of some arguments, copies made at the end of their predecessors.
func copyOnEdges(f *machine.Function, phi *mir.Inst, wanted func(mir.Operand) bool) {
	if !slices.ContainsFunc(phi.Args(), wanted) {
		return
	}
	content, result := phi.Clone(), phi.Defs()[0]
	for k, pred := range phi.Block().Edges(mir.GraphOf(result.Class.Bank)).Preds {
		if wanted(phi.Args()[k]) {
			content.Args[k] = f.NewTemp(result.Class, f.Holds(result.Temp()))
			mir.Insert(mir.Before(pred.Last()), phi.Source(), machine.Copy(content.Args[k], phi.Args()[k]))
		}
	}
	phi.Set(content)
}

// fixTailTarget puts the target of a tail call where the epilogue restores nothing.
func fixTailTarget(call *mir.Inst) {
	if !call.Args()[0].IsTemp() || call.Args()[0].HasReg() {
		return
	}
	var passed mir.RegSet
	machine.AddRegs(&passed, call.Args())
	content := call.Clone()
	content.Args[0] = content.Args[0].In(machine.ConventionOf(call.Extra.(*machine.Callee).Conv).FreePair(passed))
	call.Set(content)
}

// fixMaskBesideLiteral fixes a result to VCC where only the short encoding can hold the instruction.
func fixMaskBesideLiteral(inst *mir.Inst) {
	info := machine.Info(inst)
	last := len(info.Dst) - 1
	if !info.Format.IsVALU() || last < 0 || info.Dst[last].Type != isa.LaneMask || inst.Defs()[last].HasReg() {
		return
	}
	for k, slot := range info.Src {
		if arg := inst.Args()[k]; arg.Kind == mir.Const && !isa.IsInline(arg.Value(), slot.Type) {
			content := inst.Clone()
			content.Defs[last] = content.Defs[last].In(mir.Reg(isa.VCC))
			inst.Set(content)
			return
		}
	}
}
