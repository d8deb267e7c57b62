// Package rewrite is the toolkit of the stages that lower IR for a back end: a
// builder that simplifies what it is asked for, and the reporting of each step.
package rewrite

import (
	"slices"

	"wavestep/ir"
	"wavestep/ir/trace"
)

// Step makes some edits as one rewrite event that cannot be skipped. The subject may be nil.
func Step(f *ir.Function, rule trace.Rule, subject ir.Local, edit func(), format string, facts ...any) {
	var ref trace.Ref
	if subject != nil {
		ref = subject.Ref()
	}
	try := f.Recorder().Try(rule, ref)
	defer try.End()
	try.Insist(format, facts...)
	f.Recorder().Fold(edit)
}

// Replace erases an instruction in favour of a value, which is nil for one without a result.
func Replace(inst *ir.Inst, with ir.Value) {
	if with != nil {
		ir.ReplaceUses(inst, with)
	}
	inst.Erase()
	if heir, ok := with.(*ir.Inst); ok && heir.Origin() == inst {
		ir.Inherit(heir, inst)
	}
}

// EraseAll erases instructions, listed before their users, in one step. why
// completes "erases the instructions that".
func EraseAll(f *ir.Function, insts []*ir.Inst, why string) {
	if len(insts) == 0 {
		return
	}
	Step(f, "sweep", nil, func() {
		for _, inst := range slices.Backward(insts) {
			inst.Erase()
		}
	}, "erases the instructions that %s: %d", why, len(insts))
}
