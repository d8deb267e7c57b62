// Package promote keeps private objects in registers. An alloca qualifies if its
// address only reaches plain loads and stores at constant offsets. It is cut
// wherever an access starts or ends; each slice becomes a variable, and gets phis
// at the iterated dominance frontier of its stores (Cytron et al., 1991).
package promote

import (
	"wavestep/analysis"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/trace"
)

// Run promotes the selected allocas that qualify, and those whose address was kept
// only in one that did. Every block must be reachable.
func Run(f *ir.Function, selected func(alloca *ir.Inst) bool) {
	cfg := analysis.NewCFG(f)
	for {
		p := promoter{f: f, cfg: cfg, covered: map[*ir.Inst][]*variable{}, phis: make([][]placedPhi, cfg.Len())}
		for inst := range f.Entry().Insts() {
			if analysis.IsFixedAlloca(inst) && selected(inst) {
				p.consider(inst)
			}
		}
		if len(p.spent) == 0 {
			return
		}
		freesAddress := p.placePhis()
		p.rename(0)
		rewrite.EraseAll(f, p.spent, "only served promoted objects")
		if !freesAddress {
			return
		}
	}
}

type placedPhi struct {
	*variable
	phi *ir.Inst
}

type promoter struct {
	f       *ir.Function
	cfg     *analysis.CFG
	covered map[*ir.Inst][]*variable // for each load and store of a promoted object
	phis    [][]placedPhi            // by node
	spent   []*ir.Inst
}

func (p *promoter) consider(alloca *ir.Inst) {
	try := p.f.Recorder().Try("promote", alloca.Ref())
	defer try.End()
	o := object{alloca: alloca}
	if !o.trace(alloca, 0, try) {
		return
	}
	covered, count := o.cut()
	if !o.canBeCut(covered, try) || !try.Fire("%v moves into registers: its offsets are all constant; variables: %d", alloca, count) {
		return
	}
	for i, a := range o.accesses {
		p.covered[a.inst] = covered[i]
	}
	p.spent = append(append(p.spent, alloca), o.markers...)
}

// placePhis adds empty phis, and reports whether a promoted object holds an
// address, which may be that of another.
func (p *promoter) placePhis() (holdsAddress bool) {
	var variables []*variable
	for n := range p.cfg.Len() {
		for inst := range p.cfg.Block(n).Insts() {
			for _, v := range p.covered[inst] {
				if v.current == nil {
					v.current, variables = ir.Undef(v.typ), append(variables, v)
				}
				storedHere := len(v.storedIn) > 0 && v.storedIn[len(v.storedIn)-1] == n
				if inst.Op == ir.Load {
					v.exposed = v.exposed || !storedHere
				} else if !storedHere {
					v.storedIn = append(v.storedIn, n)
				}
			}
		}
	}
	rec := p.f.Recorder()
	for _, v := range variables {
		holdsAddress = holdsAddress || v.typ.IsPointer()
		if !v.exposed {
			continue
		}
		frontier := p.cfg.Dominators().IteratedFrontier(v.storedIn)
		if rec != nil {
			rec.Say(trace.DomQuery, v.alloca.Ref(), "%v is stored in %v, whose iterated dominance frontier is %v", v, p.blocks(v.storedIn), p.blocks(frontier))
		}
		for _, n := range frontier {
			block := p.cfg.Block(n)
			rec.Say(trace.PhiInsert, block.Ref(), "different stores to %v meet in %v, which gets a phi", v, block)
			rec.Fold(func() {
				phi := ir.NewBuilder(ir.Before(block.First()), v.alloca).Named(v.alloca.Name().Text).Phi(v.typ)
				p.phis[n] = append(p.phis[n], placedPhi{v, phi})
			})
		}
	}
	return holdsAddress
}

func (p *promoter) blocks(nodes []int) []*ir.Block {
	blocks := make([]*ir.Block, len(nodes))
	for i, n := range nodes {
		blocks[i] = p.cfg.Block(n)
	}
	return blocks
}

// rename replaces the accesses in a subtree of the dominator tree.
func (p *promoter) rename(n int) {
	type setting struct {
		variable *variable
		value    ir.Value
	}
	var undo []setting
	set := func(v *variable, value ir.Value) {
		undo = append(undo, setting{v, v.current})
		v.current = value
	}
	for _, placed := range p.phis[n] {
		set(placed.variable, placed.phi)
	}
	block, rec := p.cfg.Block(n), p.f.Recorder()
	for inst := range block.Insts() {
		variables, promoted := p.covered[inst]
		if !promoted {
			continue
		}
		rec.Say(trace.Erase, inst.Ref(), "%v needs no memory now", inst)
		rec.Fold(func() {
			if inst.Op == ir.Load {
				rewrite.Replace(inst, load(inst, variables))
				return
			}
			for i, value := range store(inst, variables) {
				set(variables[i], value)
			}
			inst.Erase()
		})
	}
	rec.Fold(func() {
		for _, succ := range p.cfg.Succs(n) {
			for _, placed := range p.phis[succ] {
				placed.phi.AddIncoming(placed.current, block)
			}
		}
	})
	for _, child := range p.cfg.Dominators().Children(n) {
		p.rename(child)
	}
	for k := len(undo) - 1; k >= 0; k-- {
		undo[k].variable.current = undo[k].value
	}
}

// span returns the integer type that covers some neighbouring variables.
func span(variables []*variable) *ir.Type {
	return ir.Int(int(8 * (variables[len(variables)-1].end - variables[0].start)))
}

// load puts a loaded value together from its variables.
func load(inst *ir.Inst, variables []*variable) ir.Value {
	t, b := inst.Type(), rewrite.Before(inst)
	if variables[0].typ == t {
		return variables[0].current
	}
	var bits ir.Value = ir.Zero(span(variables))
	for _, v := range variables {
		slice := b.Cast(ir.ZExt, v.current, bits.Type())
		bits = b.Op(ir.Or, bits, b.OpInt(ir.Shl, slice, 8*(v.start-variables[0].start)))
	}
	return b.FromBits(b.Cast(ir.Trunc, bits, ir.Int(int(b.Layout.Bits(t)))), t)
}

// store parts a stored value among its variables.
func store(inst *ir.Inst, variables []*variable) []ir.Value {
	value, b := inst.Operand(0), rewrite.Before(inst)
	if variables[0].typ == value.Type() {
		return []ir.Value{value}
	}
	// Frozen, since one poison lane would make all the bits poison.
	bits := b.Cast(ir.ZExt, b.Bits(b.Freeze(value)), span(variables))
	parts := make([]ir.Value, len(variables))
	for i, v := range variables {
		parts[i] = b.Cast(ir.Trunc, b.OpInt(ir.LShr, bits, 8*(v.start-variables[0].start)), v.typ)
	}
	return parts
}
