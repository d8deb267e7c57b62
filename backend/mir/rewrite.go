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
	facts = slices.Clone(facts)
	for k, fact := range facts {
		if shown, ok := fact.(*Inst); ok {
			facts[k] = shown.String()
		}
	}
	try := rec.Try(rule, inst.Ref())
	defer try.End()
	if !try.Fire(format, facts...) {
		return false
	}
	rec.Fold(edit)
	return true
}
