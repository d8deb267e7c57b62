// Package simplify cleans up IR without changing its control flow. It is a stage, and ends legalization too.
package simplify

import (
	"wavestep/analysis"
	"wavestep/analysis/known"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/graph"
)

// Run replaces each instruction by a simpler value where there is one, and then
// removes what nothing needs. Every block must be reachable.
func Run(f *ir.Function) {
	s := simplifier{f: f, facts: known.New(f).Unfrozen(), builder: rewrite.At(ir.AtEnd(f.Entry()), nil)}
	cfg := analysis.NewCFG(f)
	for _, n := range graph.ReversePostorder(cfg) {
		for inst := range cfg.Block(n).Insts() {
			if inst.Type() != ir.Void && len(inst.Uses()) > 0 {
				s.visit(inst)
			}
		}
	}
	sweep(f)
}

type simplifier struct {
	f       *ir.Function
	facts   known.Facts
	builder rewrite.Builder
}

func (s simplifier) visit(inst *ir.Inst) {
	rec := s.f.Recorder()
	try := rec.Try("simplify", inst.Ref())
	defer try.End()
	rec.Fold(func() {
		if v := s.simpler(inst); v != nil {
			try.Insist("%v simplifies to %v", inst.String(), v)
			rewrite.Replace(inst, v)
		}
	})
}

func (s simplifier) simpler(inst *ir.Inst) ir.Value {
	switch {
	case inst.Op == ir.Phi:
		return onlyValue(inst)
	case inst.Op.IsCall() || inst.Address() != nil || inst.Op == ir.Alloca || inst.Op.IsPad():
		return nil
	}
	s.builder.MoveBefore(inst)
	if v := s.builder.Reduce(inst.Props(), inst.Type(), inst.Operands()); v != nil {
		return v
	}
	if inst.Type() != ir.I32 && inst.Type() != ir.I64 {
		return nil
	}
	// Promoting narrow integers leaves masks and sign extensions that are often idle.
	if x, mask := rewrite.WithConst(inst, ir.And); mask != nil {
		if (s.facts.Bits(x).Zero|mask.Bits())+1 == 1<<inst.Type().Bits {
			return x
		}
	}
	if shifted, count := rewrite.WithConst(inst, ir.AShr); count != nil {
		x, back := rewrite.WithConst(shifted, ir.Shl)
		if back != nil && ir.Same(back, count) && s.facts.SignedWidth(x) <= inst.Type().Bits-int(count.Bits()) {
			return x
		}
	}
	return nil
}

// onlyValue returns the one value that a phi merges with itself, or nil.
func onlyValue(phi *ir.Inst) ir.Value {
	var only ir.Value
	for k := range phi.NumOperands() {
		switch v := phi.Operand(k); {
		case v == phi:
		case only == nil:
			only = v
		case !ir.Same(only, v):
			return nil
		}
	}
	return only
}

// sweep erases the instructions that no side effect depends on, cycles of phis too.
func sweep(f *ir.Function) {
	needed := make([]bool, f.NumIDs())
	var work []*ir.Inst
	need := func(inst *ir.Inst) {
		if !needed[inst.ID()] {
			needed[inst.ID()] = true
			work = append(work, inst)
		}
	}
	for inst := range f.Insts() {
		if inst.HasSideEffects() {
			need(inst)
		}
	}
	for len(work) > 0 {
		inst := work[len(work)-1]
		work = work[:len(work)-1]
		for k := range inst.NumOperands() {
			if operand, ok := inst.Operand(k).(*ir.Inst); ok {
				need(operand)
			}
		}
	}
	var dead []*ir.Inst
	for inst := range f.Insts() {
		if !needed[inst.ID()] {
			dead = append(dead, inst)
		}
	}
	rewrite.EraseAll(f, dead, "nothing needs")
}
