// Package expand rewrites operations that no GPU has in terms of simpler ones.
// It holds the expansions that do not depend on the target.
package expand

import (
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/trace"
	"wavestep/passes/deadvals"
)

// Expansion builds what replaces an instruction: its value, the fields of a struct
// result, or for one without a result nothing.
type Expansion func(b rewrite.Builder, inst *ir.Inst) []ir.Value

// Rule is a family of expansions. Match returns that of an instruction, or nil.
type Rule struct {
	Name trace.Rule
	// Why completes "%x is expanded: ".
	Why   string
	Match func(inst *ir.Inst) Expansion
}

// Apply expands each instruction by the first rule that matches it, and then in
// turn those that the expansion made. What it replaces waits in DeadVals until the end.
func Apply(f *ir.Function, rules ...Rule) {
	e := expander{f, rules, deadvals.New(f)}
	for _, inst := range f.InstList() {
		e.visit(inst)
	}
	e.dead.Sweep()
}

type expander struct {
	f     *ir.Function
	rules []Rule
	dead  *deadvals.Set
}

func (e expander) visit(inst *ir.Inst) {
	if inst.Block() == nil || e.dead.Has(inst) {
		return
	}
	for _, rule := range e.rules {
		if expansion := rule.Match(inst); expansion != nil {
			first := e.f.NumIDs()
			e.expand(inst, rule, expansion)
			for id, end := first, e.f.NumIDs(); id < end; id++ {
				if made, ok := e.f.Value(trace.ID(id)).(*ir.Inst); ok {
					e.visit(made)
				}
			}
			return
		}
	}
}

func (e expander) expand(inst *ir.Inst, rule Rule, expansion Expansion) {
	rec := e.f.Recorder()
	try := rec.Try(rule.Name, inst.Ref())
	defer try.End()
	try.Insist("%v is expanded: %s", inst, rule.Why)
	var result ir.Value
	rec.Fold(func() {
		b := rewrite.Before(inst)
		result = resultOf(b, inst, expansion(b, inst))
	})
	if inst.HasSideEffects() || inst.Type() == ir.Void { // It must not happen twice.
		rec.Fold(func() { rewrite.Replace(inst, result) })
		return
	}
	ir.ReplaceUses(inst, result)
	e.dead.Add(inst, result)
}

// resultOf returns the one value of an expansion, or nil. It hands the fields of a
// struct straight to whatever extracts them.
func resultOf(b rewrite.Builder, inst *ir.Inst, values []ir.Value) ir.Value {
	switch {
	case len(values) == 0:
		return nil
	case values[0].Type() == inst.Type():
		return values[0]
	}
	for _, use := range slices.Clone(inst.Uses()) {
		if use.User.Op == ir.ExtractValue {
			rewrite.Replace(use.User, values[use.User.Indices[0]])
		}
	}
	var whole ir.Value = ir.Poison(inst.Type())
	if len(inst.Uses()) > 0 {
		for i, v := range values {
			whole = b.InsertValue(whole, v, i)
		}
	}
	return whole
}

// One adapts a function that gives the one value of an instruction.
func One(value func(b rewrite.Builder, inst *ir.Inst) ir.Value) Expansion {
	return func(b rewrite.Builder, inst *ir.Inst) []ir.Value { return []ir.Value{value(b, inst)} }
}
