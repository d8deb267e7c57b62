package combine

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// joinPhis gives the sum of a matrix product, or a pair of packed floats, one phi for all its registers, wherever
// it has one for each. It can then stay in place from one product to the next.
func (c *combiner) joinPhis() {
	var work []*mir.Inst
	for inst := range c.f.Insts() {
		if machine.Info(inst).Matrix != nil {
			work = append(work, c.Def(inst.Args()[machine.AddendOf(inst)]))
		} else if unpacked[machine.Opcode(inst)] != isa.Invalid {
			for _, arg := range inst.Args() {
				work = append(work, c.Def(arg))
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if compose := work[0]; compose != nil && compose.Block() != nil && c.gathersPhis(compose) {
			c.f.Rewrite("tuple-phi", compose, func() { work = append(work, c.joinPhisOf(compose)...) },
				"the %d phis that %v gathers become one", len(compose.Args()), compose.Defs()[0].Temp())
		}
	}
}

// gathersPhis reports whether an instruction composes a tuple of different phis of one block.
func (c *combiner) gathersPhis(inst *mir.Inst) bool {
	for k, arg := range inst.Args() {
		phi := c.Def(arg)
		if inst.Op != mir.Compose || phi == nil || phi.Op != mir.Phi || arg.Class.Bank != mir.Vector ||
			phi.Block() != c.Def(inst.Args()[0]).Block() || slices.Contains(inst.Args()[:k], arg) {
			return false
		}
	}
	return inst.Op == mir.Compose
}

// joinPhisOf replaces the phis of a tuple by the parts of one, and returns what composes that on each edge.
func (c *combiner) joinPhisOf(compose *mir.Inst) (onEdges []*mir.Inst) {
	parts, class := compose.Args(), compose.Defs()[0].Class
	first := c.Def(parts[0])
	b := first.Block()
	joined := mir.Content{Op: mir.Phi, Defs: []mir.Operand{c.NewTemp(class)}}
	for edge, pred := range b.Lane().Preds {
		incoming := make([]mir.Operand, len(parts))
		for k, part := range parts {
			incoming[k] = c.Def(part).Args()[edge]
		}
		if !slices.ContainsFunc(incoming, func(o mir.Operand) bool { return o != mir.Imm(0, 1) }) {
			joined.Args = append(joined.Args, mir.Imm(0, class.Size))
			continue
		}
		tuple := c.NewTemp(class)
		c.Insert(mir.Before(pred.Last()), first, mir.Content{Op: mir.Compose, Defs: []mir.Operand{tuple}, Args: incoming})
		joined.Args, onEdges = append(joined.Args, tuple), append(onEdges, c.Def(tuple))
	}
	for _, part := range parts[1:] {
		c.Erase(c.Def(part))
	}
	c.Set(first, joined)
	c.Insert(afterPhis(b), first, mir.Content{Op: mir.Split, Defs: parts, Args: joined.Defs})
	return onEdges
}

func afterPhis(b *mir.Block) mir.Position {
	inst := b.First()
	for inst.IsPhi() {
		inst = inst.Next()
	}
	return mir.Before(inst)
}

// splitsSum reports whether an instruction takes apart a matrix's sum, which often goes on whole too.
func (c *combiner) splitsSum(inst *mir.Inst) bool {
	if inst.Op != mir.Split {
		return false
	}
	def := c.Def(inst.Args()[0])
	return def != nil && (machine.Info(def).Matrix != nil || def.Op == mir.Phi && def.Defs()[0].Class.Size > 2)
}

// composeWhole puts a tuple into a larger one as it is, where it was only taken apart for that. It can then be made in place.
func (c *combiner) composeWhole(inst *mir.Inst) {
	if inst.Op != mir.Compose || inst.Defs()[0].Class.Bank != mir.Vector {
		return
	}
	isShared := func(o mir.Operand) bool { return c.Uses(o) > 1 }
	var args []mir.Operand
	for rest := inst.Args(); len(rest) > 0; {
		taken, arg := 1, rest[0]
		split := c.Def(arg)
		if split != nil && split.Op == mir.Split && split.Args()[0].Class.Bank == mir.Vector && split.Block() == inst.Block() &&
			slices.Equal(split.Defs(), rest[:min(len(rest), len(split.Defs()))]) && !slices.ContainsFunc(split.Defs(), isShared) {
			taken, arg = len(split.Defs()), split.Args()[0]
		}
		args, rest = append(args, arg), rest[taken:]
	}
	if len(args) < len(inst.Args()) {
		c.f.Rewrite("whole-parts", inst, func() { c.Set(inst, mir.Content{Op: mir.Compose, Defs: inst.Defs(), Args: args}) },
			"%v takes its parts as the tuples that they come in", inst)
	}
}

// shareFactors has the products that take the same factor take it from the same tuple, however far apart they are.
func (c *combiner) shareFactors(r *regions) {
	latest := map[[2]mir.Temp]*mir.Inst{} // by the first part and the last
	for _, node := range r.dom.Preorder() {
		for product := range r.Block(node).Insts() {
			if machine.Info(product).Matrix == nil {
				continue
			}
			for k := range 2 {
				compose := c.Def(product.Args()[k])
				if compose == nil || compose.Op != mir.Compose {
					continue
				}
				key := [2]mir.Temp{compose.Args()[0].Temp(), compose.Args()[len(compose.Args())-1].Temp()}
				earlier := latest[key]
				if earlier == nil || earlier == compose || !slices.Equal(earlier.Args(), compose.Args()) || !r.reaches(earlier.Block(), product.Block()) {
					latest[key] = compose
					continue
				}
				c.f.Rewrite("same-value", compose, func() {
					content := product.Clone()
					content.Args[k] = earlier.Defs()[0]
					c.Set(product, content)
				}, "%v repeats %v", compose, earlier)
			}
		}
	}
}
