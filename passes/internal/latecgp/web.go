package latecgp

import (
	"slices"

	"wavestep/ir"
	"wavestep/ir/target"
)

// web is a vector, the phis that it flows through, and all else that flows through those.
type web struct {
	phis  instSet
	defs  instSet // what enters the phis or is used in another block
	users instSet // of the phis, and of the defs in other blocks
}

// instSet remembers the order of insertion.
type instSet struct {
	list []*ir.Inst
	has  map[*ir.Inst]bool
}

func (s *instSet) add(inst *ir.Inst) {
	if s.has == nil {
		s.has = map[*ir.Inst]bool{}
	}
	if !s.has[inst] {
		s.has[inst], s.list = true, append(s.list, inst)
	}
}

// forgetUses drops what was worked out from use lists that have changed since.
func (p *pass) forgetUses() {
	p.sinks, p.unpackable = map[*ir.Inst]*ir.Inst{}, map[*ir.Inst]ir.Value{}
}

// isLooselyHeld reports whether selection would give each lane of a type a whole register.
func (p *pass) isLooselyHeld(t *ir.Type) bool {
	if !t.IsVector() || t.Scalable || !t.Elem.IsInt() {
		return false
	}
	bits := t.Elem.Bits
	return bits > 1 && bits < dwordBits && (bits != 16 || !p.cpu.Has(target.Insts16))
}

// crossesBlocks reports whether a value may be live from one block into another.
func crossesBlocks(inst *ir.Inst) bool {
	return inst.Op == ir.Phi || slices.ContainsFunc(inst.Uses(), func(use ir.Use) bool {
		return use.User.Op == ir.Phi || use.User.Block() != inst.Block()
	})
}

// collect returns the web of a value for which packing pays. If one of its phis
// merges something that cannot be packed, it returns that too.
func (p *pass) collect(seed *ir.Inst) (w *web, obstacle ir.Value) {
	w = &web{}
	seen := map[*ir.Inst]bool{}
	for work := []*ir.Inst{seed}; len(work) > 0; {
		inst := work[len(work)-1]
		work = work[:len(work)-1]
		if seen[inst] || !p.pays(inst) {
			continue
		}
		seen[inst] = true
		if inst.Op == ir.Phi {
			w.phis.add(inst)
			if known := p.unpackable[inst]; known != nil {
				return w, known
			}
			for _, incoming := range inst.Operands() {
				switch def, isInst := incoming.(*ir.Inst); {
				case isInst && def.Op == ir.Phi:
					work = append(work, def)
				case isInst:
					w.defs.add(def)
				case !isZero(incoming):
					return w, incoming
				}
			}
		}
		for _, use := range slices.Backward(inst.Uses()) {
			switch user := use.User; {
			case user.Op == ir.Phi:
				work = append(work, user)
			case inst.Op == ir.Phi:
				w.users.add(user)
			case user.Block() != inst.Block():
				w.users.add(user)
				w.defs.add(inst)
			}
		}
	}
	return w, nil
}

func isZero(v ir.Value) bool {
	c, ok := v.(*ir.Const)
	return ok && c.IsZero()
}

// pays reports whether a value reaches, through instructions that only rearrange
// it, a sink: one that works on packed lanes. Unless the value is a phi, a sink
// in its own block does not count.
func (p *pass) pays(value *ir.Inst) bool {
	counts := func(sink *ir.Inst) bool { return value.Op == ir.Phi || sink.Block() != value.Block() }
	cameFrom, passedOver := map[*ir.Inst]*ir.Inst{value: nil}, false
	for work := []*ir.Inst{value}; len(work) > 0; {
		inst := work[len(work)-1]
		work = work[:len(work)-1]
		for _, use := range inst.Uses() {
			user := use.User
			sink, known := p.sinks[user]
			if p.isSink(user) {
				sink = user
			} else if !rearranges(user) || known && sink == nil {
				continue
			}
			if sink != nil && counts(sink) {
				for ; inst != nil; inst = cameFrom[inst] {
					p.sinks[inst] = sink
				}
				return true
			}
			passedOver = passedOver || sink != nil
			if _, seen := cameFrom[user]; !seen && rearranges(user) {
				cameFrom[user], work = inst, append(work, user)
			}
		}
	}
	if !passedOver {
		for inst := range cameFrom {
			p.sinks[inst] = nil
		}
	}
	return false
}

func rearranges(inst *ir.Inst) bool {
	switch inst.Op {
	case ir.Phi, ir.ShuffleVector, ir.InsertElement, ir.ExtractElement:
		return true
	}
	return inst.Op.IsCast() || inst.Intrinsic() == ir.GCNPerm
}

func (p *pass) isSink(inst *ir.Inst) bool {
	switch t := inst.Type(); inst.Op {
	case ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor:
		// Sub-dword addressing picks bytes and halves out of one register.
		hasSDWA := target.GFX8 <= p.cpu.Generation && p.cpu.Generation <= target.GFX10
		return hasSDWA && t.IsVector() && (t.Elem == ir.I8 || t.Elem == ir.I16) && t.Len*t.Elem.Bits <= dwordBits
	case ir.Call:
		return inst.Intrinsic() != ir.NotIntrinsic
	}
	return inst.Op == ir.Store
}

// dropTerminators takes out of the web the values of invoke and callbr, after which
// no cast fits, and every phi that they reach. It returns one of those values, or nil.
func (w *web) dropTerminators() (terminator *ir.Inst) {
	var dropped instSet
	for _, def := range w.defs.list {
		if def.Op.IsTerminator() {
			terminator = def
			dropped.add(def)
		}
	}
	if terminator == nil {
		return nil
	}
	for i := 0; i < len(dropped.list); i++ {
		for _, use := range dropped.list[i].Uses() {
			if w.phis.has[use.User] {
				dropped.add(use.User)
			}
		}
	}
	w.phis.keep(func(phi *ir.Inst) bool { return !dropped.has[phi] })
	w.defs.keep(func(def *ir.Inst) bool {
		return !dropped.has[def] && slices.ContainsFunc(def.Uses(), func(use ir.Use) bool {
			return w.phis.has[use.User] || w.users.has[use.User] && use.User.Block() != def.Block()
		})
	})
	return terminator
}

func (s *instSet) keep(wanted func(*ir.Inst) bool) {
	all := s.list
	*s = instSet{}
	for _, inst := range all {
		if wanted(inst) {
			s.add(inst)
		}
	}
}
