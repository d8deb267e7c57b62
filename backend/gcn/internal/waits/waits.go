// Package waits makes finished code safe to run on hardware that does not check
// everything itself: it adds s_waitcnt before an instruction that needs the result
// of a memory operation, and s_nop where two instructions are too close.
//
// Both are forward dataflow problems over the wave graph. Last come the hints, s_clause
// and s_delay_alu, which only make code faster and must know its final neighbours.
package waits

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/trace"
)

// Run adds the waits and then the padding, since a wait also counts as padding.
func Run(f *machine.Function) {
	for inst := range f.Insts() {
		// Selection leaves a wait for nothing where accesses must only stay in order. From here on nothing moves.
		if w, ok := machine.WaitOf(inst); ok && w.Counts == isa.NoWait() || inst.Op == machine.SchedBarrier {
			inst.Erase()
		}
	}
	rec, start := f.Recorder(), &counters{f: f, loops: loopsOf(f)}
	if !f.StartsWave() {
		wait := machine.Wait{Set: f.Set, Counts: acrossCalls()}
		rec.Say(trace.Wait, f.Blocks()[0].Ref(), "waits for %v: the caller may have left anything under way", wait)
		rec.Fold(func() { mir.Insert(mir.AtStart(f.Blocks()[0]), nil, wait.Content()) })
		start.afterJump()
	}
	solve(f, start)
	for inst := range f.Insts() {
		if w, ok := inst.Extra.(machine.Wait); ok {
			spellOut(f, inst, w.Counts)
		}
	}
	workAround(f)
	solve(f, entryHazards(f))
	if f.CPU.HasXNACK() {
		breakClauses(f)
	}
	if f.Set.Has(isa.SClause) {
		markClauses(f)
	}
	if f.Set.Has(isa.SDelayAlu) {
		announceDelays(f)
	}
}

// flowState is what one of the problems knows at a point in the code. S is the type itself.
type flowState[S any] interface {
	clone() S
	// become makes the state a copy of another, in the memory that it has.
	become(other S)
	// merge adds what another path brings, and reports whether that changed anything.
	merge(other S) bool
	// step moves past an instruction and whatever it needs before it. With insert it also adds that.
	step(inst *mir.Inst, insert bool)
}

// solve finds the state on entry to each block, and then inserts what that calls for.
// Entry states only grow, so this ends even though a step is not monotone.
func solve[S flowState[S]](f *machine.Function, start S) {
	type node struct {
		entry          S
		reached, stale bool
	}
	nodes := make([]node, f.NumBlocks())
	nodes[f.Blocks()[0].ID()] = node{start, true, true}
	state := start.clone()
	run := func(b *mir.Block, insert bool) (changed bool) {
		nodes[b.ID()].stale = false
		state.become(nodes[b.ID()].entry)
		for inst := range b.Insts() {
			state.step(inst, insert)
		}
		for _, succ := range b.Wave().Succs {
			if n := &nodes[succ.ID()]; !n.reached {
				*n, changed = node{state.clone(), true, true}, true
			} else if n.entry.merge(state) {
				n.stale, changed = true, true
			}
		}
		return changed
	}
	for again := hasLoop(f); again; {
		again = false
		for _, b := range f.Blocks() {
			again = nodes[b.ID()].stale && run(b, false) || again
		}
	}
	for _, b := range f.Blocks() {
		if nodes[b.ID()].reached {
			run(b, true)
		}
	}
}

func hasLoop(f *machine.Function) bool {
	seen := make([]bool, f.NumBlocks())
	for _, b := range f.Blocks() {
		seen[b.ID()] = true
		for _, succ := range b.Wave().Succs {
			if seen[succ.ID()] {
				return true
			}
		}
	}
	return false
}
