package interp

import (
	"slices"

	"wavestep/ir"
)

// A wave always runs the earliest block that some lane waits at, so the order of
// blocks decides where lanes reconverge. It is a weak topological order (Bourdoncle,
// 1993): topological but for edges back to a loop's head, with each loop in one piece.
// Lanes therefore meet at every join, and those that leave a loop wait for the rest.
// Each loop ends in a latch, an extra place that its back edges pass through, so that
// no lane starts an iteration before the others have finished theirs.
//
// Loops are strongly connected components, and inner loops are the components that
// remain without the head. That holds for irreducible graphs too, where the head is
// the entry that the search meets first.

// position is a place in the order: a block, or the latch of the loop that it heads.
type position struct {
	block *ir.Block
	latch bool
}

type orderer struct {
	reversed []position
	number   []int // by ID: 0 if unvisited, finished once placed
	stack    []*ir.Block
	count    int
}

const finished = int(^uint(0) >> 1)

// blockOrder orders the blocks that can be reached.
func blockOrder(f *ir.Function) []position {
	o := &orderer{number: make([]int, f.NumIDs())}
	o.visit(f.Entry())
	slices.Reverse(o.reversed)
	return o.reversed
}

// visit returns the lowest number on the stack that b reaches.
func (o *orderer) visit(b *ir.Block) int {
	o.count++
	own, depth := o.count, len(o.stack)
	o.number[b.ID()], o.stack = own, append(o.stack, b)
	lowest, succs := finished, b.Succs()
	for _, succ := range slices.Backward(succs) {
		reached := o.number[succ.ID()]
		if reached == 0 {
			reached = o.visit(succ)
		}
		lowest = min(lowest, reached)
	}
	if lowest < own {
		return lowest
	}
	for _, member := range o.stack[depth+1:] {
		o.number[member.ID()] = 0
	}
	o.number[b.ID()], o.stack = finished, o.stack[:depth]
	if lowest == own {
		o.reversed = append(o.reversed, position{b, true})
		for _, succ := range slices.Backward(succs) {
			if o.number[succ.ID()] == 0 {
				o.visit(succ)
			}
		}
	}
	o.reversed = append(o.reversed, position{b, false})
	return finished
}
