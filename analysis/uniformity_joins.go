package analysis

import (
	"cmp"
	"slices"

	"wavestep/ir/graph"
)

// pathTracer finds where the lanes that part at a branch meet again, after
// Rosemann, Moll and Hack, "An Abstract Interpretation for SPMD Divergence on
// Reducible Control Flow Graphs" (2021).
//
// Each successor of the branch gets its own colour, and colours flow forward in
// topological order. A node that receives two is a join, and starts a colour of its
// own. A colour that returns to the header of a loop around the branch stands for
// lanes that iterate again, so it flows on to all the loop's exits; where it meets
// another, lanes leave at different times. The trace ends when one front is left.
type pathTracer struct {
	cfg    *CFG
	cycles *graph.Forest
	place  []int // of each node in the topological order
	exits  map[*graph.Loop][]int
	traced map[breakPath]bool

	branch   int
	colour   []int
	coloured []int
	fronts   []int // nodes whose colour has yet to flow on; the next is last
}

func newPathTracer(cfg *CFG) *pathTracer {
	t := &pathTracer{cfg: cfg, cycles: cfg.Cycles(), place: make([]int, cfg.Len()),
		exits: map[*graph.Loop][]int{}, traced: map[breakPath]bool{}, colour: slices.Repeat([]int{graph.None}, cfg.Len())}
	for place, n := range t.cycles.Order() {
		t.place[n] = place
	}
	return t
}

// breakPath is a way out of a loop: the block that it leads to, bare edges aside.
type breakPath struct {
	loop    *graph.Loop
	landing int
}

// repeatsBreak returns the exit of a branch that only decides whether to take a way
// out that an earlier trace has followed. Its joins are that trace's, so a loop with
// many breaks is walked once.
func (t *pathTracer) repeatsBreak(branch int) (exit int, ok bool) {
	loop, succs := t.cycles.Innermost(branch), t.cfg.Succs(branch)
	if loop == nil || t.cycles.Irreducible || len(succs) != 2 || loop.Contains(succs[0]) == loop.Contains(succs[1]) {
		return graph.None, false
	}
	exit = succs[0]
	if loop.Contains(exit) {
		exit = succs[1]
	}
	path := breakPath{loop, exit}
	if len(t.cfg.Preds(exit)) == 1 && len(t.cfg.Succs(exit)) == 1 {
		path.landing = t.cfg.Succs(exit)[0]
	}
	ok, t.traced[path] = t.traced[path], true
	return exit, ok
}

// trace returns the joins of a reachable branch, and the loop exits that it makes
// lanes take at different times. It may leave out what an earlier call returned.
func (t *pathTracer) trace(branch int) (joins, staggeredExits []int) {
	if exit, ok := t.repeatsBreak(branch); ok {
		return nil, []int{exit}
	}
	for _, n := range t.coloured {
		t.colour[n] = graph.None
	}
	t.branch, t.coloured, t.fronts = branch, t.coloured[:0], t.fronts[:0]

	// tangle is where lanes that have met may yet have parted for good.
	var outermost, tangle *graph.Loop
	for loop := t.cycles.Innermost(branch); loop != nil; loop = loop.Parent {
		if len(loop.Entries) > 1 && tangle == outermost {
			tangle = loop
		}
		outermost = loop
	}
	for _, succ := range t.cfg.Succs(branch) {
		t.paint(succ, succ)
		if outermost != nil && !t.cycles.Innermost(branch).Contains(succ) {
			staggeredExits = append(staggeredExits, succ)
		}
	}
	for len(t.fronts) > 1 || len(t.fronts) == 1 && tangle != nil && tangle.Contains(t.fronts[0]) {
		n := t.fronts[len(t.fronts)-1]
		t.fronts = t.fronts[:len(t.fronts)-1]
		var onward []int
		switch loop := t.repeats(n); {
		case loop != nil && len(loop.Entries) == 1:
			for _, exit := range t.exitsOf(loop) {
				if t.paint(exit, t.colour[n]) {
					staggeredExits = append(staggeredExits, exit)
					if t.waysFrom(loop, exit) > 1 {
						joins = append(joins, exit)
					}
				}
			}
		case n == branch:
		case outermost != nil && outermost.Contains(n):
			onward = t.cfg.Succs(n)
		default:
			// No other colour can get into what n dominates.
			onward = t.cfg.Dominators().Frontier(n)
		}
		for _, next := range onward {
			if t.paint(next, t.colour[n]) {
				joins = append(joins, next)
			}
		}
	}
	for loop := t.cycles.Innermost(branch); loop != nil; loop = loop.Parent {
		if len(loop.Entries) == 1 {
			continue
		}
		for _, exit := range t.exitsOf(loop) {
			if t.colour[exit] != t.colour[loop.Header] {
				staggeredExits = append(staggeredExits, exit)
			}
		}
	}
	return joins, staggeredExits
}

// paint brings a colour to a node, and reports whether another was there.
func (t *pathTracer) paint(n, colour int) (met bool) {
	switch t.colour[n] {
	case colour:
		return false
	case graph.None:
		t.coloured = append(t.coloured, n)
	default:
		if t.colour[n] == n {
			return true
		}
		met, colour = true, n
	}
	t.colour[n] = colour
	if at, queued := slices.BinarySearchFunc(t.fronts, n, t.laterFirst); !queued {
		t.fronts = slices.Insert(t.fronts, at, n)
	}
	return met
}

// repeats returns the loop around the branch that n is the header of, if any.
func (t *pathTracer) repeats(n int) *graph.Loop {
	if loop := t.cycles.Innermost(n); loop != nil && loop.Header == n && loop.Contains(t.branch) {
		return loop
	}
	return nil
}

// laterFirst orders nodes against the flow. A header that lanes return to takes
// its turn after the whole of its loop.
func (t *pathTracer) laterFirst(a, b int) int {
	turn := func(n int) (place, loopSize int) {
		if loop := t.repeats(n); loop != nil {
			return t.place[n] + len(loop.Nodes) - 1, len(loop.Nodes)
		}
		return t.place[n], 0
	}
	placeA, sizeA := turn(a)
	placeB, sizeB := turn(b)
	return cmp.Or(cmp.Compare(placeB, placeA), cmp.Compare(sizeB, sizeA))
}

// waysFrom counts the edges from a loop to one of its exits, but stops at two.
func (t *pathTracer) waysFrom(loop *graph.Loop, exit int) int {
	ways := 0
	for _, pred := range t.cfg.Preds(exit) {
		if loop.Contains(pred) {
			ways++
			if ways == 2 {
				break
			}
		}
	}
	return ways
}

func (t *pathTracer) exitsOf(loop *graph.Loop) []int {
	exits, known := t.exits[loop]
	if !known {
		for i := 0; i < len(loop.Nodes); i++ {
			onward := t.cfg.Succs(loop.Nodes[i])
			if inner := t.cycles.Innermost(loop.Nodes[i]); inner != loop {
				onward, i = t.exitsOf(inner), i+len(inner.Nodes)-1
			}
			for _, succ := range onward {
				if !loop.Contains(succ) {
					exits = append(exits, succ)
				}
			}
		}
		slices.Sort(exits)
		exits = slices.Compact(exits)
		t.exits[loop] = exits
	}
	return exits
}

// scrambledBy returns the largest loop with several entries whose iterations get
// out of step because the lanes of a branch meet at join, or nil. That happens
// when they come into it by different entries, or go round it by different ways.
func (t *pathTracer) scrambledBy(branch, join int) *graph.Loop {
	var entered *graph.Loop
	shared := t.cycles.Innermost(join)
	for ; shared != nil && !shared.Contains(branch); shared = shared.Parent {
		entered = shared
	}
	above := func(n int) bool { return n != join && t.cfg.Dominators().Dominates(n, join) }
	if shared != nil && len(shared.Entries) > 1 && !above(branch) && !above(shared.Header) {
		for shared.Parent != nil && !above(shared.Parent.Header) {
			shared = shared.Parent
		}
		return shared
	}
	if entered != nil && len(entered.Entries) > 1 {
		return entered
	}
	return nil
}
