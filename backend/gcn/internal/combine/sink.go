package combine

import (
	"slices"

	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/graph"
)

// sink moves vector arithmetic down to the block that uses it, if its arguments
// take no more VGPRs than its result. That never raises their pressure, and lowers
// it when an argument stays live anyway. Nothing moves into a loop.
func (c *combiner) sink(r *regions) {
	if c.changesMode {
		return
	}
	onEdges := c.edgeUsers(r)
	for _, node := range slices.Backward(r.dom.Preorder()) {
		b := r.Block(node)
		for inst := range b.Backward() {
			if !isSinkable(inst) && !c.splitsSum(inst) {
				continue
			}
			to := c.commonUser(r, inst.Defs(), onEdges)
			for to != graph.None && to != node && r.loop[to] != r.loop[node] {
				to = r.dom.Parent(to)
			}
			if to != graph.None && r.isBareLatch(to) && to != node && inst.Op != mir.Compose && !c.outlivesIteration(r, inst) {
				to = r.dom.Parent(to)
				if to == node && c.updatesPhi(inst) && !c.hasUser(inst.Defs()[0], func(user *mir.Inst, _ int) bool { return !user.IsPhi() }) && inst.Next() != b.Last() {
					c.f.Rewrite("sink", inst, func() { inst.Move(mir.Before(b.Last())) }, "%v is not needed before the next iteration", inst)
				}
			}
			if to != graph.None && to != node {
				target := r.Block(to)
				c.f.Rewrite("sink", inst, func() { inst.Move(c.beforeUse(target, inst.Defs())) }, "%v is not needed before %v", inst, target)
			}
		}
	}
}

// isBareLatch reports whether a block leads from a branch back to a loop's header, and at most
// puts tuples together for its phis. Code there would cost a second branch.
func (r *regions) isBareLatch(node int) bool {
	if len(r.Preds(node)) != 1 || len(r.Succs(r.Preds(node)[0])) == 1 || len(r.Succs(node)) != 1 || !r.dom.Dominates(r.Succs(node)[0], node) {
		return false
	}
	last := r.Block(node).Last().Prev()
	return last == nil || last.Op == mir.Compose && r.Block(node).First().Op == mir.Compose
}

// outlivesIteration reports whether a phi that an instruction reads is also needed after the loop, so that it cannot be updated in place before the branch.
func (c *combiner) outlivesIteration(r *regions, inst *mir.Inst) bool {
	return slices.ContainsFunc(inst.Args(), func(arg mir.Operand) bool {
		def := c.Def(arg)
		return def != nil && def.IsPhi() && def.Block() == inst.Block() && c.Uses(arg) <= fewUsers &&
			c.hasUser(arg, func(user *mir.Inst, _ int) bool {
				return user.IsPhi() && r.loop[r.Node(user.Block())] != r.loop[r.Node(def.Block())]
			})
	})
}

// updatesPhi reports whether an instruction reads a phi of its block that others read too.
func (c *combiner) updatesPhi(inst *mir.Inst) bool {
	return slices.ContainsFunc(inst.Args(), func(arg mir.Operand) bool {
		def := c.Def(arg)
		return def != nil && def.IsPhi() && def.Block() == inst.Block() && c.Uses(arg) > 1
	})
}

func isSinkable(inst *mir.Inst) bool {
	if !machine.Info(inst).Format.IsVALU() && inst.Op != mir.Copy && inst.Op != mir.Compose || len(inst.Defs()) != 1 {
		return false
	}
	made := machine.CountVectors(inst.Defs())
	// A scalar argument would live longer, and masks are too many to hold.
	holdsMask := slices.ContainsFunc(machine.Info(inst).Src, func(slot isa.Slot) bool { return slot.Type == isa.LaneMask })
	return made > 0 && machine.CountVectors(inst.Args()) <= made && !holdsMask && !effect.Has(inst) && !effect.SeesLanes(inst)
}

// meet returns the last node that dominates two others, of which the first may be none.
func (r *regions) meet(a, b int) int {
	if a == graph.None {
		return b
	}
	return r.dom.CommonAncestor(a, b)
}

// edgeUsers returns for each temp the last node that dominates all edges on which a phi takes it.
func (c *combiner) edgeUsers(r *regions) []int {
	common := slices.Repeat([]int{graph.None}, c.f.NumTemps())
	for inst := range c.f.Insts() {
		for k, arg := range inst.Args() {
			if inst.IsPhi() && arg.IsTemp() {
				common[arg.Temp()] = r.meet(common[arg.Temp()], r.Node(inst.Block().Lane().Preds[k]))
			}
		}
	}
	return common
}

// commonUser returns the last node that dominates all uses of some temps, given those for their uses in phis.
func (c *combiner) commonUser(r *regions, temps []mir.Operand, onEdges []int) int {
	common := graph.None
	for _, t := range temps {
		if onEdges[t.Temp()] != graph.None {
			common = r.meet(common, onEdges[t.Temp()])
		}
		isUse := func(arg mir.Operand) bool { return arg.IsTemp() && arg.Temp() == t.Temp() }
		for _, user := range c.Users(t.Temp()) {
			switch {
			case user.Block() == nil || user.IsPhi() || !slices.ContainsFunc(user.Args(), isUse):
			case effect.SeesLanes(user):
				return graph.None // it may read a lane that is inactive by then
			default:
				common = r.meet(common, r.Node(user.Block()))
			}
		}
	}
	return common
}

// beforeUse returns the place before a block's first use of some temps, or before its last instruction.
func (c *combiner) beforeUse(b *mir.Block, temps []mir.Operand) mir.Position {
	var users []*mir.Inst
	for _, t := range temps {
		for _, user := range c.Users(t.Temp()) {
			if user.Block() == b && !user.IsPhi() {
				users = append(users, user)
			}
		}
	}
	switch len(users) {
	case 0:
		return mir.Before(b.Last())
	case 1:
		return mir.Before(users[0])
	}
	first := b.First()
	for !slices.Contains(users, first) {
		first = first.Next()
	}
	return mir.Before(first)
}

func (c *combiner) setsMode(op isa.Op) bool {
	for inst := range c.f.Insts() {
		if machine.Opcode(inst) == op {
			return true
		}
	}
	return false
}
