package mir

import (
	"slices"

	"wavestep/ir/trace"
)

// Rewrite applies a rule as one event, unless the user has asked to skip it. The
// event is worded after the edit, so facts that the edit changes go in as text.
func (f *Function) Rewrite(rule trace.Rule, inst *Inst, edit func(), format string, facts ...any) bool {
	rec := f.rec
	if rec == nil {
		edit()
		return true
	}
	try := rec.Try(rule, inst.Ref())
	defer try.End()
	if !try.Fire(format, frozen(facts)...) {
		return false
	}
	rec.Fold(edit)
	return true
}

// Explains reports whether anything hears of a [Function.Decline], so that it is worth finding a reason.
func (f *Function) Explains() bool { return f.rec != nil }

// Decline reports that a rule nearly applies to a machine or an IR instruction, and why it does not.
func (f *Function) Decline(rule trace.Rule, subject trace.Ref, format string, facts ...any) {
	if f.rec == nil {
		return
	}
	try := f.rec.Try(rule, subject)
	defer try.End()
	try.Decline(format, frozen(facts)...)
}

// frozen turns instructions into text, since later edits change them.
func frozen(facts []any) []any {
	facts = slices.Clone(facts)
	for k, fact := range facts {
		if shown, ok := fact.(*Inst); ok {
			facts[k] = shown.String()
		}
	}
	return facts
}
