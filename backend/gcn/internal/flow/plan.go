// Package flow makes a wave follow the branches of its lanes.
//
// It linearizes the lane graph only where branches diverge (Moll and Hack,
// "Partial Control-Flow Linearization", 2018). Blocks are put in an order in
// which each loop and each subtree of the dominator tree is contiguous. The wave
// then always goes to the earliest block at which some lanes are due, and the
// other lanes wait at later ones. A block at which lanes may have waited gets a
// guard: a wave-only block that sets EXEC, and skips ahead if no lane is there.
// In that order the wave graph keeps the dominance of the lane graph, so scalar
// values stay in SSA form.
//
// The input has the shape that package machine describes.
package flow

import (
	"math"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// position is a block's position in the order.
type position int

// nowhere is later than every position.
const nowhere position = math.MaxInt

// stop is what the wave does at one block of the lane graph.
type stop struct {
	block *mir.Block
	// dominator is the immediate one; for a loop's exit block it is the preheader.
	dominator position
	// exit and latch are those of the loop that the block heads, or nowhere.
	exit, latch position
	// header is that of the loop whose exit block this is, or nowhere.
	header position

	// waiting is the next block at which other lanes may be due. Following it
	// from there gives all the others.
	waiting position
	// next is where the wave goes afterwards, unless a uniform branch decides.
	next position
	// guarded says that EXEC may be wrong on arrival.
	guarded bool
	// rejoins says that exactly the lanes of the dominator arrive.
	rejoins bool

	guard *mir.Block
	saved mir.Operand // EXEC in this block, once something has asked for it
}

// plan holds the stops in order.
type plan struct {
	f         *machine.Function
	stops     []stop
	positions []position // by block ID, for the blocks of the lane graph
}

func (p *plan) positionOf(b *mir.Block) position { return p.positions[b.ID()] }

func (p *plan) stopOf(b *mir.Block) *stop { return &p.stops[p.positionOf(b)] }

func newPlan(f *machine.Function) *plan {
	p := &plan{f: f, positions: make([]position, f.NumBlocks())}
	p.order()
	p.route()
	p.findRejoins()
	return p
}

// route decides where the wave goes after each block, and where lanes wait meanwhile.
func (p *plan) route() {
	for i := range p.stops {
		s := &p.stops[i]
		succs := s.block.Lane().Succs
		switch s.block.Last().Op {
		case machine.BranchSCC:
			for _, succ := range succs {
				p.stopOf(succ).waiting = s.waiting
			}
		case machine.BranchLanes:
			first, second := p.positionOf(succs[0]), p.positionOf(succs[1])
			first, second = min(first, second), max(first, second)
			p.stops[first].guarded, p.stops[second].guarded = true, true
			p.stops[first].waiting, p.stops[second].waiting = second, s.waiting
			s.next = first
		case mir.Jump:
			target := p.positionOf(succs[0])
			switch to := &p.stops[target]; {
			case to.exit == nowhere:
				to.guarded = to.guarded || s.waiting <= target
				s.next = p.merge(target, s.waiting)
			case target > position(i): // Lanes outside a loop wait until it ends.
				p.stops[to.exit].waiting = s.waiting
				fallthrough
			default:
				s.next = target
			}
		}
	}
}

// merge zips two chains of waiting lanes into one, and returns its head.
func (p *plan) merge(a, b position) position {
	head := min(a, b)
	for a, b = head, max(a, b); a != b && b != nowhere; {
		after := p.stops[a].waiting
		p.stops[a].waiting = min(after, b)
		a, b = min(after, b), max(after, b)
	}
	return head
}

// findRejoins marks each block that no lane of its dominator can get past.
func (p *plan) findRejoins() {
	type edge struct{ from, to position }
	var open []edge // in order of their sources
	for i := range p.stops {
		s, here := &p.stops[i], position(i)
		for len(open) > 0 && open[len(open)-1].to <= here {
			open = open[:len(open)-1]
		}
		s.rejoins = len(open) == 0 || open[len(open)-1].from < s.dominator || s.waiting == nowhere
		for _, succ := range s.block.Lane().Succs {
			open = append(open, edge{here, p.positionOf(succ)})
		}
	}
}

// needsSkip reports whether the guard of a block must branch past it when no lane is there.
func (p *plan) needsSkip(s *stop) bool {
	if s.rejoins {
		return false
	}
	if s.block.Last().Op != mir.Jump || !p.stops[s.next].guarded || !isHarmless(s.block) {
		return true
	}
	// Running without lanes, the block would overwrite what it gives to a scalar phi.
	for inst := range s.block.Lane().Succs[0].Insts() {
		if !inst.IsPhi() {
			break
		}
		if inst.Op == mir.Phi && inst.Defs()[0].Class.Bank == mir.Scalar {
			return true
		}
	}
	return false
}

// shortBlock is how many instructions are cheaper to run without lanes than to branch around.
const shortBlock = 6

// isHarmless reports whether a block is short, and does nothing but compute.
func isHarmless(b *mir.Block) bool {
	count := 0
	for inst := b.First(); inst != b.Last(); inst = inst.Next() {
		if slices.ContainsFunc(inst.Defs(), func(def mir.Operand) bool { return !def.IsTemp() }) {
			return false // the stack pointer, say, must not change for no lane
		}
		switch inst.Op {
		case mir.Phi, machine.MaskPhi, mir.Copy, mir.Compose, mir.Split, machine.FrameAddress, machine.SchedBarrier:
			continue
		}
		count++
		if count > shortBlock || inst.Op.IsPseudo() || !onlyComputes(machine.Info(inst)) {
			return false
		}
	}
	return true
}

func onlyComputes(info *isa.Info) bool {
	return (info.Format.IsVALU() || info.Format.IsSALU()) && info.Matrix == nil && // a matrix product ignores EXEC
		!info.Is(isa.SideEffects|isa.Branch|isa.Terminator|isa.Call)
}
