package spill

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/graph"
)

// Distances count instructions.
const (
	loopExit = 1 << 20 // the length of an edge that leaves a loop
	// far is the longest distance. Uses that far away are not recorded, so that the
	// blocks of a deep nest need not each list what all the loops around them hold.
	far   = 32 * loopExit
	never = math.MaxInt32
)

// mostUses is how many uses a block lists, the nearest. No bank has registers for more,
// so the rest count as far.
const mostUses = int(isa.A0 - isa.V0)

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
	// These are by node: the live-in temps that are read before far, and what phis take from the block.
	fromEntry [][]use
	passed    [][]mir.Temp

	// next is by temp: the step of the block last measured at which it is next read.
	// It is far for all but the known temps.
	next  []int32
	known mir.TempSet
}

type use struct {
	temp     mir.Temp
	distance int32
}

// nearness grows when a use is added or comes nearer.
func nearness(uses []use) (sum int64) {
	for _, u := range uses {
		sum += int64(far - u.distance)
	}
	return sum
}

func newNextUses(f *machine.Function, bank mir.Bank, live *mir.Liveness) *nextUses {
	g := live.Graphs[mir.GraphOf(bank)]
	u := &nextUses{bank: bank, live: live, graph: g, loops: graph.Loops(g, graph.Dominators(g)),
		fromEntry: make([][]use, g.Len()), passed: make([][]mir.Temp, g.Len()), next: slices.Repeat([]int32{far}, f.NumTemps())}
	for _, b := range f.Blocks() {
		for _, phi := range b.Phis(bank) {
			for k, pred := range b.Edges(mir.GraphOf(bank)).Preds {
				u.passed[g.Node(pred)] = append(u.passed[g.Node(pred)], phi.Args()[k].Temp())
			}
		}
	}
	var found []use
	for changed := true; changed; {
		changed = false
		for n, b := range slices.Backward(f.Blocks()) {
			u.measure(b)
			for _, phi := range b.Phis(bank) {
				u.next[phi.Defs()[0].Temp()] = never
			}
			found = found[:0]
			for _, t := range u.known.Members() {
				if t != 0 && u.next[t] < far && f.Operand(t).Class.Bank == bank {
					found = append(found, use{t, u.next[t]})
				}
			}
			if len(found) > mostUses {
				slices.SortFunc(found, func(x, y use) int { return cmp.Compare(x.distance, y.distance) })
				found = found[:mostUses]
			}
			if old := u.fromEntry[n]; nearness(found) > nearness(old) {
				u.fromEntry[n], changed = append(old[:0], found...), true
			}
		}
		changed = changed && len(u.loops.Loops) > 0
	}
	return u
}

// measure returns a block's instructions but the phis and, for the arguments and then
// the results of each in turn, the step at which that temp is next read. It leaves in
// next the first step at which each live-in temp and each phi's result is read.
func (u *nextUses) measure(b *mir.Block) (insts []*mir.Inst, later []int32) {
	for _, t := range u.known.Members() {
		u.next[t] = far
	}
	u.known.Clear()
	out, operands := u.live.Out(b), 0
	mention := func(mentioned []mir.Operand) {
		for _, o := range mentioned {
			if u.known.Add(o.Temp()) && !out.Has(o.Temp()) {
				u.next[o.Temp()] = never
			}
		}
	}
	for inst := range b.Insts() {
		mention(inst.Defs())
		if inst.Op != mir.Phi {
			mention(inst.Args())
			insts, operands = append(insts, inst), operands+len(inst.Args())+len(inst.Defs())
		}
	}
	u.fromExit(b, int32(len(insts)))
	next, later := u.next, make([]int32, operands)
	for step, inst := range slices.Backward(insts) {
		operands -= len(inst.Args()) + len(inst.Defs())
		for k, arg := range inst.Args() {
			later[operands+k] = next[arg.Temp()]
		}
		for k, def := range inst.Defs() {
			later[operands+len(inst.Args())+k], next[def.Temp()] = next[def.Temp()], never
		}
		for _, arg := range inst.Args() {
			next[arg.Temp()] = int32(step)
		}
	}
	return insts, later
}

// fromExit sets next for the temps that are live out of a block of so many steps.
func (u *nextUses) fromExit(b *mir.Block, steps int32) {
	readAt := func(t mir.Temp, step int32) {
		u.known.Add(t)
		u.next[t] = min(u.next[t], step)
	}
	here := u.graph.Node(b)
	loop := u.loops.Innermost(here)
	for _, succ := range u.graph.Succs(here) {
		edge := steps
		if loop != nil && !loop.Contains(succ) {
			edge += loopExit
		}
		for _, ahead := range u.fromEntry[succ] {
			readAt(ahead.temp, edge+ahead.distance)
		}
		for _, t := range u.passed[here] { // No edge is critical, so only a lone successor has phis.
			readAt(t, edge)
		}
	}
}
