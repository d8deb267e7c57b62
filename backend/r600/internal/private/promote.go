package private

import (
	"fmt"
	"slices"

	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/machine"
	"wavestep/ir/graph"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// This file turns dwords at constant addresses into SSA values (Cytron and others,
// "Efficiently Computing Static Single Assignment Form", 1991). A dword needs a phi
// in the iterated dominance frontier of its stores, wherever it is still to be read.
// Each load then sees the nearest store or phi above it in the dominator tree.

// slot is one dword of the frame.
type slot struct {
	name string
	// stored and read list nodes: those with a store, and those with a load before any store.
	stored, read []int
	// reaching holds the definitions on the way down the dominator tree, the nearest last.
	reaching []definition
	// last holds by node the value that a block leaves, and claims what was concluded from the tree.
	last   map[int]mir.Operand
	claims []claim
}

func (s *slot) define(d definition) {
	s.reaching, s.last[d.node] = append(s.reaching, d), d.value
}

type definition struct {
	value mir.Operand
	node  int
	what  string
}

type promoter struct {
	f      *machine.Function
	cfg    *mir.Graph
	dom    *graph.Tree
	slots  []*slot
	at     map[int64]*slot
	slotOf map[*mir.Inst]*slot // for accesses and for the phis placed here
	// The marks say by node for which slot something holds.
	stores, live, joined []*slot
}

func newPromoter(f *machine.Function) *promoter {
	cfg := f.Graph(mir.LaneGraph)
	n := cfg.Len()
	return &promoter{f: f, cfg: cfg, dom: graph.Dominators(cfg), at: map[int64]*slot{}, slotOf: map[*mir.Inst]*slot{},
		stores: make([]*slot, n), live: make([]*slot, n), joined: make([]*slot, n)}
}

// add notes an access. They must come in the order of the code.
func (p *promoter) add(access *mir.Inst) {
	base, node := access.Args()[0], p.cfg.Node(access.Block())
	s := p.at[addressOf(p.f, base)]
	if s == nil {
		s = &slot{name: fmt.Sprintf("%s+%d", p.f.Target(base).(*mir.FrameObject).Name, base.Value()), last: map[int]mir.Operand{}}
		p.slots, p.at[addressOf(p.f, base)] = append(p.slots, s), s
	}
	p.slotOf[access] = s
	switch {
	case len(s.stored) > 0 && s.stored[len(s.stored)-1] == node:
	case access.Op == machine.PrivateStore:
		s.stored = append(s.stored, node)
	default:
		s.read = append(s.read, node)
	}
}

func (p *promoter) run() {
	for _, s := range p.slots {
		if len(s.read) > 0 {
			p.markLive(s)
			p.placePhis(s)
		}
	}
	for _, node := range p.dom.Preorder() {
		p.rename(node)
	}
}

// markLive marks the blocks from whose start a load of the slot is reached before any store.
func (p *promoter) markLive(s *slot) {
	for _, node := range s.stored {
		p.stores[node] = s
	}
	for work := slices.Clone(s.read); len(work) > 0; work = work[1:] {
		if node := work[0]; p.live[node] != s {
			p.live[node] = s
			for _, pred := range p.cfg.Preds(node) {
				if p.stores[pred] != s {
					work = append(work, pred)
				}
			}
		}
	}
}

// fact returns the detail of an event about some blocks.
func (p *promoter) fact(nodes []int, format string, facts ...any) fmt.Stringer {
	return mir.BlockFact{Stringer: trace.Say(format, facts...), Blocks: p.blocks(nodes)}
}

func (p *promoter) blocks(nodes []int) []*mir.Block {
	blocks := make([]*mir.Block, len(nodes))
	for i, node := range nodes {
		blocks[i] = p.cfg.Block(node)
	}
	return blocks
}

func (p *promoter) placePhis(s *slot) {
	for work := slices.Clone(s.stored); len(work) > 0; work = work[1:] {
		node, b := work[0], p.cfg.Block(work[0])
		frontier := p.dom.Frontier(node)
		query := p.f.Recorder().Begin(trace.DomQuery, b.Ref(), p.fact(append([]int{node}, frontier...),
			"%s gets a value in %v, whose dominance frontier is %v", s.name, b, p.blocks(frontier)))
		for _, join := range frontier {
			if p.joined[join] == s || p.live[join] != s {
				continue
			}
			p.joined[join] = s
			p.insertPhi(s, join, node)
			if p.stores[join] != s {
				work = append(work, join)
			}
		}
		query.End()
	}
}

func (p *promoter) insertPhi(s *slot, join, from int) {
	b, rec := p.cfg.Block(join), p.f.Recorder()
	rec.Emit(trace.PhiInsert, b.Ref(), p.fact([]int{join, from},
		"the value of %s from %v meets another in %v and is read later, so a phi joins them", s.name, p.cfg.Block(from), b))
	rec.Fold(func() {
		phi := mir.Content{Op: mir.Phi, Defs: []mir.Operand{p.f.NewTemp(machine.Word, nil)},
			Args: slices.Repeat([]mir.Operand{machine.Undefined}, len(b.Lane().Preds))}
		p.slotOf[mir.Insert(mir.AtStart(b), nil, phi)] = s
	})
}

// nearest returns the definition that reaches the current place in a block. In
// preorder, one that does not dominate this block dominates no later one either.
func (p *promoter) nearest(s *slot, node int) (d definition, found bool) {
	for n := len(s.reaching); n > 0; n-- {
		d = s.reaching[n-1]
		if p.dom.Dominates(d.node, node) {
			return d, true
		}
		s.reaching = s.reaching[:n-1]
	}
	return definition{value: machine.Undefined}, false
}

func (p *promoter) rename(node int) {
	b := p.cfg.Block(node)
	for inst := range b.Insts() {
		switch s := p.slotOf[inst]; {
		case s == nil:
		case inst.Op == mir.Phi:
			s.define(definition{inst.Defs()[0], node, "phi"})
		case inst.Op == machine.PrivateStore:
			value := p.f.NewTemp(machine.Word, p.f.Holds(inst.Args()[2].Temp()))
			s.define(definition{value, node, "store"})
			p.f.Step("promote", inst.Ref(), func() { replaceAccess(inst, value) }, "the store to %s becomes a copy to %v", s.name, value.Temp())
		default:
			p.renameLoad(inst, s, node)
		}
	}
	for _, succ := range b.Lane().Succs {
		for _, phi := range succ.Phis(mir.Vector) {
			if s := p.slotOf[phi]; s != nil {
				p.fillPhi(phi, s, node)
			}
		}
	}
}

// usePoint is where in a block a slot's value is wanted.
type usePoint uint8

const (
	atLoad usePoint = iota
	atEnd           // by a phi of a successor
)

func (u usePoint) String() string { return [...]string{atLoad: "the load in", atEnd: "the end of"}[u] }

// query finds the nearest definition for a use, and reports it if that took the tree.
func (p *promoter) query(s *slot, node int, use usePoint) (definition, trace.Scope) {
	d, found := p.nearest(s, node)
	if found && d.node == node {
		return d, trace.Scope{}
	}
	b, rec := p.cfg.Block(node), p.f.Recorder()
	var detail fmt.Stringer
	switch {
	case !found:
		detail = p.fact([]int{node}, "no store to %s dominates %s %v, so the value is undefined", s.name, use, b)
	case p.f.Options.Bugs.Has(target.R600LoopPhi) && (use == atEnd || !slices.Contains(p.cfg.Preds(node), d.node)):
		detail = p.fact([]int{node, d.node}, "%v passes %s only to its direct successors, so it is undefined at %s %v", p.cfg.Block(d.node), s.name, use, b)
		d.value = machine.Undefined
	default:
		detail = p.fact([]int{node, d.node}, "the %s for %s in %v is the nearest to dominate %s %v", d.what, s.name, p.cfg.Block(d.node), use, b)
	}
	scope := rec.Begin(trace.DomQuery, b.Ref(), detail)
	s.claims = append(s.claims, claim{node, use, d.value, rec.Latest()})
	return d, scope
}

func (p *promoter) renameLoad(load *mir.Inst, s *slot, node int) {
	d, query := p.query(s, node, atLoad)
	defer query.End()
	p.f.Step("promote", load.Ref(), func() { replaceAccess(load, d.value) }, "the load of %s becomes a copy", s.name)
}

func (p *promoter) fillPhi(phi *mir.Inst, s *slot, pred int) {
	d, query := p.query(s, pred, atEnd)
	defer query.End()
	content := phi.Clone()
	content.Args[phi.Block().PredIndex(mir.LaneGraph, p.cfg.Block(pred))] = d.value
	phi.Set(content)
}
