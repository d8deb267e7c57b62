// Package combine improves selected code on the lane graph. It numbers values,
// folds instructions into their users, merges neighbouring accesses, and removes what
// is left unused. Each change is a rewrite event with the name of its rule.
//
// Lanes leave a loop at different times, so a value is never used outside the loop
// that made it, and the phis of a loop's exit stay even with one argument.
package combine

import (
	"slices"

	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/backend/mir/usedef"
	"wavestep/ir/trace"
)

type combiner struct {
	*usedef.Chains
	f *machine.Function
	// changesMode is set if the floating-point mode is not the same throughout.
	changesMode bool
}

// Run improves a function that selection has filled.
func Run(f *machine.Function) {
	c := &combiner{Chains: usedef.New(f.Function), f: f}
	c.changesMode = c.setsMode(isa.SSetregB32) || c.setsMode(isa.SSetregImm32B32)
	regions := newRegions(f)
	c.removeDead()
	c.joinPhis()
	c.number(regions)
	c.removeDead()
	c.sink(regions)
	for _, b := range f.Blocks() {
		c.dropIdleLanes(b)
		c.mergeScalarLoads(b)
		c.mergeAccesses(b)
		for inst := b.Last(); inst != nil; inst = inst.Prev() {
			c.permute(inst)
		}
		for inst := range b.Insts() {
			c.fold(inst)
		}
	}
	c.number(regions)
	c.shareFactors(regions)
	c.removeDead()
	for inst := range f.Insts() {
		c.composeWhole(inst)
	}
	c.removeDead()
	c.hoist(regions)
}

// become changes an instruction into a real one that absorbs another, if its
// arguments need no move but that of one constant into an SGPR.
func (c *combiner) become(rule trace.Rule, inst, absorbed *mir.Inst, content mir.Content) bool {
	if !c.f.Set.Has(isa.Op(content.Op)) {
		return false
	}
	cost := 0
	trial := content.Clone()
	fit.Args(c.f.Set, &trial, func(o mir.Operand, to mir.Bank) mir.Operand {
		cost++
		if to == mir.Vector || o.Kind != mir.Const {
			cost++
		}
		return mir.Operand{Kind: mir.Virtual, Class: mir.Class{Bank: to, Size: o.Class.Size}}
	})
	if cost > 1 {
		c.f.Decline(rule, inst.Ref(), "%v does not take in %v: the operands of %v would need moves that cost more than it saves", inst, absorbed, c.name(isa.Op(content.Op)))
		return false
	}
	return c.f.Rewrite(rule, inst, func() {
		fit.Args(c.f.Set, &content, c.moverFor(inst))
		before := inst.Args()
		c.Set(inst, content)
		c.release(before)
	}, "%v takes in %v, as %v", inst, absorbed, c.name(isa.Op(content.Op)))
}

// moverFor makes the moves that an instruction's arguments need.
func (c *combiner) moverFor(inst *mir.Inst) fit.Mover {
	return func(o mir.Operand, to mir.Bank) mir.Operand {
		moved := c.NewTemp(mir.Class{Bank: to, Size: o.Class.Size})
		c.Insert(mir.Before(inst), inst, machine.Copy(moved, o))
		return moved
	}
}

func (c *combiner) name(op isa.Op) string { return c.f.Set.Info(op).Name }

// release erases the arithmetic that made some arguments, as far as it is now unused.
func (c *combiner) release(args []mir.Operand) {
	for _, arg := range args {
		def := c.Def(arg)
		if def != nil && def.Block() != nil && machine.Info(def).Format.IsVALU() && !slices.ContainsFunc(def.Defs(), c.IsUsed) {
			c.Erase(def)
			c.release(def.Args())
		}
	}
}
