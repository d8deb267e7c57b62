// Package split replaces values that no register holds by parts that one does:
// first vectors and aggregates by their scalars, then integers of odd widths by
// i32 and i64.
//
// An instruction that cannot be rewritten part by part, such as a call, keeps its
// types: its operands are put together before it, and its result is taken apart after it.
package split

import (
	"wavestep/analysis"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/graph"
	"wavestep/ir/trace"
)

// scheme is one way of splitting values.
type scheme interface {
	// splits reports whether values of a type are replaced by parts.
	splits(t *ir.Type) bool
	// partTypes returns the types of the parts, for a type that splits.
	partTypes(t *ir.Type) []*ir.Type
	takeApart(b rewrite.Builder, v ir.Value) []ir.Value
	putTogether(b rewrite.Builder, t *ir.Type, parts []ir.Value) ir.Value
	// concerns reports whether rewrite can and should replace an instruction.
	concerns(inst *ir.Inst) bool
	// rewrite returns the parts of an instruction's result, or the one value of a result that does not split.
	rewrite(b rewrite.Builder, inst *ir.Inst) []ir.Value
}

// splitter applies a scheme to a function. The old instructions stay until the end.
type splitter struct {
	f     *ir.Function
	rule  trace.Rule
	how   scheme
	known map[ir.Local][]ir.Value
	// replaced holds the instructions whose parts stand in for them, and were not just taken from them.
	replaced map[*ir.Inst]bool
	phis     []*ir.Inst
	old      []*ir.Inst
}

func (s *splitter) run(f *ir.Function, rule trace.Rule, how scheme) {
	*s = splitter{f: f, rule: rule, how: how, known: map[ir.Local][]ir.Value{}, replaced: map[*ir.Inst]bool{}}
	cfg := analysis.NewCFG(f)
	var insts []*ir.Inst
	for _, n := range graph.ReversePostorder(cfg) {
		for inst := range cfg.Block(n).Insts() {
			insts = append(insts, inst)
		}
	}
	for _, inst := range insts {
		s.visit(inst)
	}
	for _, phi := range s.phis {
		rewrite.Step(f, rule, phi, func() { s.fillPhi(phi) }, "the parts of %v get their incoming values", phi)
	}
	rewrite.EraseAll(f, s.old, "were split")
}

func (s *splitter) visit(inst *ir.Inst) {
	t := inst.Type()
	switch {
	case inst.Op == ir.Phi && s.how.splits(t):
		s.phis = append(s.phis, inst)
		s.replace(inst, func(b rewrite.Builder) (parts []ir.Value) {
			for _, part := range s.how.partTypes(t) {
				parts = append(parts, b.Phi(part))
			}
			return parts
		})
	case inst.Op == ir.Phi:
	case s.how.concerns(inst):
		s.replace(inst, func(b rewrite.Builder) []ir.Value { return s.how.rewrite(b, inst) })
	default:
		for k := range inst.NumOperands() {
			if operand, ok := inst.Operand(k).(*ir.Inst); ok && s.replaced[operand] {
				rewrite.Step(s.f, s.rule, inst, func() {
					inst.SetOperand(k, s.how.putTogether(rewrite.Before(inst), operand.Type(), s.known[operand]))
				}, "%v needs %v whole", inst, operand)
			}
		}
	}
}

func (s *splitter) replace(inst *ir.Inst, parts func(rewrite.Builder) []ir.Value) {
	s.old = append(s.old, inst)
	rewrite.Step(s.f, s.rule, inst, func() {
		switch made := parts(rewrite.Before(inst)); {
		case s.how.splits(inst.Type()):
			s.known[inst], s.replaced[inst] = made, true
		case inst.Type() != ir.Void:
			ir.ReplaceUses(inst, made[0])
		}
	}, "%v is rewritten in types that registers hold", inst)
}

func (s *splitter) fillPhi(phi *ir.Inst) {
	for k, pred := range phi.Incoming() {
		for i, part := range s.parts(rewrite.At(ir.Before(pred.Terminator()), phi), phi.Operand(k)) {
			s.known[phi][i].(*ir.Inst).AddIncoming(part, pred)
		}
	}
}

// parts returns the parts of a value, or the value alone if its type does not split.
func (s *splitter) parts(b rewrite.Builder, v ir.Value) []ir.Value {
	if !s.how.splits(v.Type()) {
		return []ir.Value{v}
	}
	local, ok := v.(ir.Local)
	if !ok {
		return s.how.takeApart(b, v)
	}
	if _, ok := s.known[local]; !ok {
		b = rewrite.At(ir.AtStart(s.f.Entry()), nil)
		if inst, ok := v.(*ir.Inst); ok {
			b = rewrite.At(ir.After(inst), inst)
		}
		s.known[local] = s.how.takeApart(b, v)
	}
	return s.known[local]
}

// touches reports whether an instruction's result or any operand has a type that splits.
func (s *splitter) touches(inst *ir.Inst) bool {
	for k := range inst.NumOperands() {
		if s.how.splits(inst.Operand(k).Type()) {
			return true
		}
	}
	return s.how.splits(inst.Type())
}

// choose selects between two values part by part.
func choose(b rewrite.Builder, cond ir.Value, then, otherwise []ir.Value) []ir.Value {
	parts := make([]ir.Value, len(then))
	for i := range parts {
		parts[i] = b.Select(cond, then[i], otherwise[i])
	}
	return parts
}
