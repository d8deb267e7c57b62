package check

import (
	"math/big"
	"slices"

	"wavestep/ir"
	"wavestep/ir/interp"
)

// A guard that has gone only one way compares two numbers. To pass it, the search turns one knob
// of the input a little, sees how the gap between the numbers moves, and turns it as far as
// closes the gap if all is linear. That solves most guards of real code: x == 1000, i*4 < n,
// id + 1 == size, buffer[i] > 0.5.

// passGuards tries to reach the blocks that branch off an input's way.
func (x *search) passGuards(in input) {
	aimsAtCallees := x.request.Function != nil || x.request.Foreign != nil
	if !aimsAtCallees && !slices.ContainsFunc(x.tally.blocks, func(b *blockTally) bool { return !x.seen[b] }) {
		return
	}
	in.world.Watch = true
	guards := slices.DeleteFunc(x.try(in, false).Guards, func(g interp.Guard) bool { return !x.blocksWay(g) || g.Gap() == nil })
	for _, k := range x.knobsOf(in, guards) {
		if !x.canGoOn() || !slices.ContainsFunc(guards, x.blocksWay) {
			return
		}
		for _, step := range k.steps {
			if x.turn(in, k, step, guards) {
				break
			}
		}
	}
}

// blocksWay reports whether a guard's branch has a target that no input has reached.
func (x *search) blocksWay(g interp.Guard) bool {
	return slices.ContainsFunc(g.Branch.Block().Succs(), func(target *ir.Block) bool {
		b := x.tallyOf(target)
		return x.aimsAt(b) && !x.seen[b]
	})
}

// turn tries a knob on some guards of an input, and reports whether a step moved any.
func (x *search) turn(in input, k knob, step *big.Rat, guards []interp.Guard) (moved bool) {
	probe, step, ok := k.turn(in, step)
	if !ok || step.Sign() == 0 {
		return false
	}
	after := map[interp.GuardID]*big.Rat{}
	for _, g := range x.try(probe, false).Guards {
		after[g.GuardID] = g.Gap()
	}
	in.world.Watch = false
	tried := map[string]bool{}
	for _, g := range guards {
		if after[g.GuardID] == nil || after[g.GuardID].Cmp(g.Gap()) == 0 {
			continue
		}
		moved = true
		// The turn that moves the gap by one.
		unit := new(big.Rat).Sub(after[g.GuardID], g.Gap())
		unit.Quo(step, unit)
		for _, goal := range []int64{0, 1, -1} {
			by := big.NewRat(goal, 1)
			by.Mul(by.Sub(by, g.Gap()), unit)
			if turned, by, ok := k.turn(in, by); ok && !tried[by.String()] && x.blocksWay(g) && x.canGoOn() {
				tried[by.String()] = true
				x.try(turned, true)
			}
		}
	}
	return moved
}
