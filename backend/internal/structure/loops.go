package structure

import (
	"slices"

	"wavestep/analysis"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/graph"
	"wavestep/ir/trace"
)

// Loops gives every loop one entry, a preheader, one latch and one exit block,
// whose phis carry each value that leaves it. It then splits the critical edges
// and orders the blocks so that only a latch branches backward.
//
// All terminators must be br but for one ret, which every block can reach.
func Loops(f *ir.Function) {
	for makeReducible(f) {
	}
	exits := shapeLoops(f)
	rewrite.Step(f, "edges", nil, func() {
		splitCriticalEdges(f)
		cfg := analysis.NewCFG(f)
		for _, n := range cfg.Loops().Order() {
			cfg.Block(n).MoveToEnd()
		}
	}, "splits the critical edges of %v, and puts its blocks in order", f.Global())
	closeLoops(f, exits)
}

func anyBlock(*ir.Block) bool { return true }

// makeReducible gives one entry to each outermost loop with several, and reports
// whether there was any. That can uncover others inside.
func makeReducible(f *ir.Function) bool {
	cfg := analysis.NewCFG(f)
	found := false
	for _, loop := range cfg.Cycles().Loops {
		if len(loop.Entries) == 1 || hasIrreducibleAncestor(loop) {
			continue
		}
		found = true
		head := cfg.Block(loop.Header)
		rewrite.Step(f, "irreducible", head, func() {
			var edges []edge
			for _, n := range loop.Entries {
				edges = append(edges, edgesTo(cfg.Block(n))...)
			}
			newFunnel("enter", edges, anyBlock)
		}, "the loop at %v has %d entries: a new header chooses between them", head, len(loop.Entries))
	}
	return found
}

func hasIrreducibleAncestor(loop *graph.Loop) bool {
	for outer := loop.Parent; outer != nil; outer = outer.Parent {
		if len(outer.Entries) > 1 {
			return true
		}
	}
	return false
}

// nest tracks which loop each block is directly in, while blocks are added.
type nest struct {
	f       *ir.Function
	loopOf  map[trace.ID]*graph.Loop
	members map[*graph.Loop][]*ir.Block
}

func (n nest) add(loop *graph.Loop, blocks ...*ir.Block) {
	for _, b := range blocks {
		n.loopOf[b.ID()] = loop
	}
	n.members[loop] = append(n.members[loop], blocks...)
}

func (n nest) inside(loop *graph.Loop, b *ir.Block) bool {
	own := n.loopOf[b.ID()]
	return loop == nil || own != nil && loop.Contains(own.Header)
}

// shapeLoops adds preheaders, latches and exit blocks, and returns each header's exit block.
func shapeLoops(f *ir.Function) map[*ir.Block]*ir.Block {
	cfg := analysis.NewCFG(f)
	forest := cfg.Loops()
	n := nest{f, map[trace.ID]*graph.Loop{}, map[*graph.Loop][]*ir.Block{}}
	for node := range cfg.Len() {
		n.add(forest.Innermost(node), cfg.Block(node))
	}
	exits := map[*ir.Block]*ir.Block{}
	// An inner loop goes first, so that only its exit block leads out of the outer one.
	for _, loop := range slices.Backward(forest.Loops) {
		header := cfg.Block(loop.Header)
		rewrite.Step(f, "loop", header, func() { exits[header] = n.shape(loop, header) },
			"the loop at %v gets one way in, one way round and one way out", header)
	}
	return exits
}

func (n nest) shape(loop *graph.Loop, header *ir.Block) (exit *ir.Block) {
	var entering, back, leaving []edge
	for _, e := range edgesTo(header) {
		if n.inside(loop, e.from()) {
			back = append(back, e)
		} else {
			entering = append(entering, e)
		}
	}
	n.add(loop.Parent, funnelInto("preheader", entering)...)
	n.add(loop, funnelInto("latch", back)...)
	for _, b := range n.members[loop] {
		for _, e := range edgesFrom(b) {
			if !n.inside(loop, e.to()) {
				leaving = append(leaving, e)
			}
		}
	}
	// With a target inside the outer loop last, the whole chain of tests is inside it.
	out := newFunnel("exit", leaving, func(target *ir.Block) bool { return n.inside(loop.Parent, target) })
	n.add(loop.Parent, out.added...)
	return out.hub
}

func splitCriticalEdges(f *ir.Function) {
	for b := range f.Blocks() {
		for _, e := range edgesFrom(b) {
			if e.isBranch() && len(e.to().Uses()) > 1 {
				e.split()
			}
		}
	}
}

// closeLoops routes each value that is used after its loop through a phi in the
// exit block, and removes the phis of other blocks with one predecessor.
func closeLoops(f *ir.Function, exits map[*ir.Block]*ir.Block) {
	isExit := make([]bool, f.NumIDs())
	for _, exit := range exits {
		isExit[exit.ID()] = true
	}
	cfg := analysis.NewCFG(f)
	rewrite.Step(f, "close-loops", nil, func() {
		for b := range f.Blocks() {
			for phi := range b.Phis() {
				if phi.NumOperands() == 1 && !isExit[b.ID()] {
					rewrite.Replace(phi, phi.Operand(0))
				}
			}
		}
		// An exit block follows its loop, so its new phis are seen in turn.
		for b := range f.Blocks() {
			if loop := cfg.Loops().Innermost(cfg.Node(b)); loop != nil {
				for inst := range b.Insts() {
					closeValue(cfg, inst, loop, exits[cfg.Block(loop.Header)])
				}
			}
		}
	}, "values leave their loops through phis, since lanes may leave at different times")
}

func closeValue(cfg *analysis.CFG, inst *ir.Inst, loop *graph.Loop, exit *ir.Block) {
	var escaping []ir.Use
	for _, use := range inst.Uses() {
		at := use.User.Block()
		if use.User.Op == ir.Phi {
			if at == exit {
				continue
			}
			at = use.User.Incoming()[use.Index]
		}
		if !loop.Contains(cfg.Node(at)) {
			escaping = append(escaping, use)
		}
	}
	if len(escaping) == 0 {
		return
	}
	phi := ir.NewBuilder(ir.Before(exit.First()), inst).Phi(inst.Type())
	for _, pred := range exit.Preds() {
		if cfg.Dominators().Dominates(cfg.Node(inst.Block()), cfg.Node(pred)) {
			phi.AddIncoming(inst, pred)
		} else {
			phi.AddIncoming(ir.Poison(inst.Type()), pred)
		}
	}
	for _, use := range escaping {
		use.User.SetOperand(use.Index, phi)
	}
}
