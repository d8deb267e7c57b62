// Package combine tidies machine IR in SSA form. In one walk down the dominator tree
// it propagates copies and modifiers, simplifies each instruction and reuses equal
// ones; an instruction that it improves on becomes a copy. Sweeps before and after
// erase what nothing needs. Every rewrite is optional.
package combine

import (
	"slices"

	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/backend/r600/internal/machine"
	"wavestep/ir/graph"
	"wavestep/ir/trace"
)

type combiner struct {
	f    *machine.Function
	cfg  *mir.Graph
	dom  *graph.Tree
	defs []*mir.Inst // by temp
	seen map[expression]*mir.Inst
}

type expression struct {
	op   mir.Op
	args [3]mir.Operand
}

// Run tidies a function.
func Run(f *machine.Function) {
	cfg := f.Graph(mir.LaneGraph)
	c := &combiner{f: f, cfg: cfg, dom: graph.Dominators(cfg), defs: make([]*mir.Inst, f.NumTemps()), seen: map[expression]*mir.Inst{}}
	for inst := range f.Insts() {
		for _, def := range inst.Defs() {
			if def.IsTemp() {
				c.defs[def.Temp()] = inst
			}
		}
	}
	c.sweep()
	for _, node := range c.dom.Preorder() {
		for inst := range cfg.Block(node).Insts() {
			c.visit(inst)
		}
	}
	for _, b := range f.Blocks() {
		for _, phi := range b.Phis(mir.Vector) {
			c.propagate(phi)
		}
	}
	c.sweep()
}

// rewrite changes an instruction, unless the user skips that.
func (c *combiner) rewrite(rule trace.Rule, inst *mir.Inst, to mir.Content, format string, facts ...any) {
	rec := c.f.Recorder()
	try := rec.Try(rule, inst.Ref())
	defer try.End()
	if try.Fire(format, facts...) {
		rec.Fold(func() { inst.Set(to) })
	}
}

func (c *combiner) visit(inst *mir.Inst) {
	if inst.Op == mir.Phi {
		return
	}
	c.propagate(inst)
	if inst.Op.IsPseudo() {
		return
	}
	for _, rule := range rules {
		if to, ok := rule.apply(c, inst); ok {
			c.rewrite(rule.name, inst, to, "%s", rule.why)
		}
		if inst.Op == mir.Copy {
			return
		}
	}
	if len(inst.Defs()) == 1 {
		c.reuse(inst)
	}
}

// madeBy returns the instruction that computes an unmodified operand, if it has one of some opcodes.
func (c *combiner) madeBy(o mir.Operand, ops ...isa.Op) *mir.Inst {
	if !o.IsTemp() || o.Flags != 0 || !slices.Contains(ops, isa.Op(c.defs[o.Temp()].Op)) {
		return nil
	}
	return c.defs[o.Temp()]
}

func (c *combiner) propagate(inst *mir.Inst) {
	var changed mir.Content
	for k, arg := range inst.Args() {
		if source := c.behind(inst, arg); source != arg {
			if changed.Args == nil {
				changed = inst.Clone()
			}
			changed.Args[k] = source
		}
	}
	if changed.Args != nil {
		c.rewrite("propagate", inst, changed, "it reads the sources of copies and sign changes directly")
	}
}

// behind returns what a user can read in place of an argument.
func (c *combiner) behind(user *mir.Inst, arg mir.Operand) mir.Operand {
	if !arg.IsTemp() {
		return arg
	}
	def := c.defs[arg.Temp()]
	if def.Op != mir.Copy && def.Op != mir.Op(isa.Mov) || def.Args()[0].Kind == mir.Physical {
		return arg
	}
	source := def.Args()[0]
	if arg.Flags&mir.Abs != 0 {
		source.Flags = arg.Flags
	} else {
		source.Flags ^= arg.Flags
	}
	if source.Flags != 0 && !machine.Is(user.Op, isa.Float) || source.Flags&mir.Abs != 0 && len(user.Args()) == 3 {
		return arg
	}
	return source
}

// reuse makes an instruction a copy of an equal one that dominates it.
func (c *combiner) reuse(inst *mir.Inst) {
	key := expression{op: inst.Op}
	copy(key.args[:], inst.Args())
	// In preorder, an instruction that does not dominate this one dominates no later one either.
	earlier := c.seen[key]
	if earlier == nil || !c.dom.Dominates(c.cfg.Node(earlier.Block()), c.cfg.Node(inst.Block())) {
		c.seen[key] = inst
		return
	}
	c.rewrite("reuse", inst, machine.Copy(inst.Defs()[0], earlier.Defs()[0]), "%v already holds this value", earlier.Defs()[0].Temp())
}

func hasEffect(inst *mir.Inst) bool {
	access, _ := inst.Extra.(machine.Access)
	return len(inst.Defs()) == 0 || !inst.Defs()[0].IsTemp() || inst.Op == mir.Entry || access.Volatile
}

func (c *combiner) sweep() {
	needed := make([]bool, c.f.NumInsts())
	var work []*mir.Inst
	for inst := range c.f.Insts() {
		if hasEffect(inst) {
			needed[inst.ID()], work = true, append(work, inst)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		for _, arg := range work[0].Args() {
			if def := c.defs[arg.Temp()]; arg.IsTemp() && !needed[def.ID()] {
				needed[def.ID()], work = true, append(work, def)
			}
		}
	}
	dead := slices.DeleteFunc(slices.Collect(c.f.Insts()), func(inst *mir.Inst) bool { return needed[inst.ID()] })
	if len(dead) > 0 {
		c.f.Step("sweep", trace.Ref{}, func() {
			for _, inst := range dead {
				inst.Erase()
			}
		}, "erases the instructions that nothing needs: %d", len(dead))
	}
}
