package spill

import (
	"fmt"
	"math"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
	"wavestep/ir/graph"
)

// Distances count instructions.
const (
	loopExit = 1 << 20 // the length of an edge that leaves a loop
	far      = 1 << 30 // no distance is longer
	never    = math.MaxInt32
)

func describeDistance(distance int32) string {
	if distance >= loopExit {
		return "next use beyond the end of a loop"
	}
	return fmt.Sprintf("next use in %d instructions", distance)
}

// nextUses knows how far it is from each block to the nearest use of each live temp of one bank.
type nextUses struct {
	bank  mir.Bank
	live  *mir.Liveness
	graph *mir.Graph
	loops *graph.Forest
	// fromEntry is by node, and then follows the order of the block's live-in set.
	fromEntry [][]int32
}

func newNextUses(f *machine.Function, bank mir.Bank, live *mir.Liveness) *nextUses {
	g := live.Graphs[bank]
	u := &nextUses{bank, live, g, graph.Loops(g, graph.Dominators(g)), make([][]int32, g.Len())}
	for n, b := range f.Blocks() {
		u.fromEntry[n] = slices.Repeat([]int32{far}, len(live.In(b)))
	}
	next := make([]int32, f.NumTemps())
	for changed := true; changed; {
		changed = false
		for n, b := range slices.Backward(f.Blocks()) {
			u.within(b, next)
			for i, t := range live.In(b) {
				if f.Operand(t).Class.Bank == bank && next[t] < u.fromEntry[n][i] {
					u.fromEntry[n][i], changed = next[t], true
				}
			}
		}
		changed = changed && len(u.loops.Loops) > 0
	}
	return u
}

// within measures a block. It returns its instructions but the phis and, for the arguments and
// then the results of each in turn, the step at which that temp is next read. It leaves
// in next the first step at which each live-in temp and each phi's result is read.
func (u *nextUses) within(b *mir.Block, next []int32) (insts []*mir.Inst, later []int32) {
	operands := 0
	for inst := range b.Insts() {
		for _, def := range inst.Defs {
			next[def.Temp] = never
		}
		if inst.Op != mir.Phi {
			insts, operands = append(insts, inst), operands+len(inst.Args)+len(inst.Defs)
			for _, arg := range inst.Args {
				next[arg.Temp] = never
			}
		}
	}
	u.fromExit(b, int32(len(insts)), next)
	later = make([]int32, operands)
	for step, inst := range slices.Backward(insts) {
		operands -= len(inst.Args) + len(inst.Defs)
		for k, arg := range inst.Args {
			later[operands+k] = next[arg.Temp]
		}
		for k, def := range inst.Defs {
			later[operands+len(inst.Args)+k], next[def.Temp] = next[def.Temp], never
		}
		for _, arg := range inst.Args {
			next[arg.Temp] = int32(step)
		}
	}
	return insts, later
}

// fromExit sets next for the temps that are live out of a block of so many steps.
func (u *nextUses) fromExit(b *mir.Block, steps int32, next []int32) {
	for _, t := range u.live.Out(b) {
		next[t] = far
	}
	loop := u.loops.Innermost(u.graph.Node(b))
	for _, succ := range b.Edges(u.bank).Succs {
		n, edge := u.graph.Node(succ), steps
		if loop != nil && !loop.Contains(n) {
			edge += loopExit
		}
		for i, t := range u.live.In(succ) {
			next[t] = min(next[t], u.fromEntry[n][i]+edge)
		}
		k := succ.PredIndex(u.bank, b)
		for _, phi := range succ.Phis(u.bank) {
			t := phi.Args[k].Temp
			next[t] = min(next[t], edge)
		}
	}
}
