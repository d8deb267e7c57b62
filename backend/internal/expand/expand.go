// Package expand rewrites operations that no GPU has in terms of simpler ones.
// It holds the expansions that do not depend on the target.
package expand

import (
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/trace"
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
// turn those that the expansion made.
func Apply(f *ir.Function, rules ...Rule) {
	for _, inst := range slices.Collect(f.Insts()) {
		apply(f, inst, rules)
	}
}

func apply(f *ir.Function, inst *ir.Inst, rules []Rule) {
	if inst.Block() == nil {
		return
	}
	for _, rule := range rules {
		expansion := rule.Match(inst)
		if expansion == nil {
			continue
		}
		first := f.NumIDs()
		rewrite.Step(f, rule.Name, inst, func() {
			b := rewrite.Before(inst)
			replace(b, inst, expansion(b, inst))
		}, "%v is expanded: %s", inst.String(), rule.Why)
		for id, end := first, f.NumIDs(); id < end; id++ {
			if made, ok := f.Value(trace.ID(id)).(*ir.Inst); ok {
				apply(f, made, rules)
			}
		}
		return
	}
}

func replace(b rewrite.Builder, inst *ir.Inst, values []ir.Value) {
	switch {
	case len(values) == 0:
		inst.Erase()
	case values[0].Type() == inst.Type():
		rewrite.Replace(inst, values[0])
	default:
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
		rewrite.Replace(inst, whole)
	}
}

// One adapts a function that gives the one value of an instruction.
func One(value func(b rewrite.Builder, inst *ir.Inst) ir.Value) Expansion {
	return func(b rewrite.Builder, inst *ir.Inst) []ir.Value { return []ir.Value{value(b, inst)} }
}

// Table returns the matcher that looks intrinsics up in a table.
func Table(table map[ir.Intrinsic]Expansion) func(*ir.Inst) Expansion {
	return func(inst *ir.Inst) Expansion { return table[inst.Intrinsic()] }
}
