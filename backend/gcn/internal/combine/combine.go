// Package combine improves selected code on the lane graph. It numbers values,
// folds instructions into their users, merges neighbouring accesses, removes what
// is left unused, and reorders the rest where that saves registers. Each change is
// a rewrite event with the name of its rule.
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
	"wavestep/ir/trace"
)

// combiner keeps track of definitions and uses while it edits a function.
type combiner struct {
	f     *machine.Function
	temps []tempInfo
}

type tempInfo struct {
	def  *mir.Inst
	uses int
	// users has every instruction that uses the temp, and may have some that no longer do.
	users []*mir.Inst
}

// Run improves a function that selection has filled.
func Run(f *machine.Function) {
	c := &combiner{f: f, temps: make([]tempInfo, f.NumTemps())}
	for inst := range f.Insts() {
		c.enter(inst)
	}
	regions := newRegions(f)
	c.removeDead()
	c.number(regions)
	c.removeDead()
	c.sink(regions)
	for _, b := range f.Blocks() {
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
	c.removeDead()
	c.schedule()
}

func (c *combiner) newTemp(class mir.Class) mir.Operand {
	o := c.f.NewTemp(class, nil)
	c.temps = append(c.temps, make([]tempInfo, int(o.Temp)+1-len(c.temps))...)
	return o
}

// def returns the instruction that makes an operand, or nil.
func (c *combiner) def(o mir.Operand) *mir.Inst {
	if !o.IsTemp() {
		return nil
	}
	return c.temps[o.Temp].def
}

func (c *combiner) uses(o mir.Operand) int { return c.temps[o.Temp].uses }

func (c *combiner) enter(inst *mir.Inst) {
	for _, def := range inst.Defs {
		if def.IsTemp() {
			c.temps[def.Temp].def = inst
		}
	}
	for _, arg := range inst.Args {
		if arg.IsTemp() {
			t := &c.temps[arg.Temp]
			t.uses++
			if n := len(t.users); n == 0 || t.users[n-1] != inst {
				t.users = append(t.users, inst)
			}
		}
	}
}

func (c *combiner) leave(inst *mir.Inst) {
	for _, arg := range inst.Args {
		if arg.IsTemp() {
			c.temps[arg.Temp].uses--
		}
	}
}

// insert adds an instruction that serves the same IR as another.
func (c *combiner) insert(at mir.Position, like *mir.Inst, content mir.Content) {
	c.enter(mir.Insert(at, like.Source(), content))
}

func (c *combiner) set(inst *mir.Inst, content mir.Content) {
	c.leave(inst)
	inst.Set(content)
	c.enter(inst)
}

func (c *combiner) erase(inst *mir.Inst) {
	c.leave(inst)
	inst.Erase()
}

// replace makes the users of a temp use another of its class.
func (c *combiner) replace(old, with mir.Operand) {
	isOld := func(o mir.Operand) bool { return o.IsTemp() && o.Temp == old.Temp }
	for _, user := range c.temps[old.Temp].users {
		if user.Block() != nil && slices.ContainsFunc(user.Args, isOld) {
			content := user.Clone()
			for k, arg := range content.Args {
				if isOld(arg) {
					content.Args[k].Temp = with.Temp
				}
			}
			c.set(user, content)
		}
	}
}

// rewrite applies a rule as one event, unless the user has asked to skip it. The
// event is worded after the edit, so facts that the edit changes go in as text.
func (c *combiner) rewrite(rule trace.Rule, inst *mir.Inst, edit func(), format string, facts ...any) bool {
	rec := c.f.Recorder()
	if rec == nil {
		edit()
		return true
	}
	facts = slices.Clone(facts)
	for k, fact := range facts {
		if shown, ok := fact.(*mir.Inst); ok {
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

// become changes an instruction into a real one that absorbs another, if its
// arguments need no move but that of one constant into an SGPR.
func (c *combiner) become(rule trace.Rule, inst, absorbed *mir.Inst, content mir.Content) bool {
	cost := 0
	trial := content.Clone()
	fit.Args(c.f.Set, &trial, func(o mir.Operand, to mir.Bank) mir.Operand {
		if cost++; to == mir.Vector || o.Kind != mir.Const {
			cost++
		}
		return mir.Operand{Kind: mir.Virtual, Class: mir.Class{Bank: to, Size: o.Class.Size}}
	})
	if cost > 1 {
		return false
	}
	return c.rewrite(rule, inst, func() {
		fit.Args(c.f.Set, &content, func(o mir.Operand, to mir.Bank) mir.Operand {
			moved := c.newTemp(mir.Class{Bank: to, Size: o.Class.Size})
			c.insert(mir.Before(inst), inst, machine.Copy(moved, o))
			return moved
		})
		before := inst.Args
		c.set(inst, content)
		c.release(before)
	}, "%v takes in %v, as %v", inst, absorbed, isa.Op(content.Op))
}

// release erases the arithmetic that made some arguments, as far as it is now unused.
func (c *combiner) release(args []mir.Operand) {
	for _, arg := range args {
		def := c.def(arg)
		if def != nil && def.Block() != nil && infoOf(def).Format.IsVALU() && !slices.ContainsFunc(def.Defs, c.isUsed) {
			c.erase(def)
			c.release(def.Args)
		}
	}
}

func (c *combiner) isUsed(def mir.Operand) bool { return c.uses(def) > 0 }
