package waits

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/trace"
)

// loop is what decides whether to wait before an innermost loop for the loads that it uses.
// A wait inside runs in every trip, and may then be for the loop's own accesses.
type loop struct {
	header *mir.Block
	// named has the registers that it touches, and early those that it touches before its first load.
	named, early mir.RegSet
	raises       [isa.NumCounters]bool
}

// loopsOf finds the innermost loops, which are runs of blocks, by the instruction that ends the block before.
func loopsOf(f *machine.Function) map[*mir.Inst]*loop {
	var loops map[*mir.Inst]*loop
	blocks, places := f.Blocks(), make([]int, f.NumBlocks())
	lastLatch := 0
	for i, b := range blocks {
		places[b.ID()] = i + 1
		for _, succ := range b.Wave().Succs {
			start := places[succ.ID()] - 1
			if start < 0 {
				continue
			}
			if start > lastLatch && blocks[start-1].Last() != nil {
				if loops == nil {
					loops = map[*mir.Inst]*loop{}
				}
				loops[blocks[start-1].Last()] = newLoop(f, blocks[start:i+1])
			}
			lastLatch = i
		}
		if len(b.Wave().Succs) == 0 {
			break // what follows the end leads back, but is no loop
		}
	}
	return loops
}

func newLoop(f *machine.Function, blocks []*mir.Block) *loop {
	l, hasLoaded := &loop{header: blocks[0]}, false
	for _, b := range blocks {
		for inst := range b.Insts() {
			machine.AddRegs(&l.named, inst.Args())
			machine.AddRegs(&l.named, inst.Defs())
			if !hasLoaded {
				l.early = l.named
			}
			for q := range isa.NumQueues {
				if queuesOf(inst).Has(q) {
					l.raises[f.Set.CounterOf(q)] = true
					hasLoaded = hasLoaded || len(inst.Defs()) > 0
				}
			}
		}
	}
	return l
}

// enterLoop waits at the end of a block for the loads that the loop after it would wait for. One is left
// to the loop if the first trip has a load of its own to start meanwhile, and none that shares its counter.
func (c *counters) enterLoop(last *mir.Inst, insert bool) {
	l := c.loops[last]
	if l == nil || len(last.Block().Wave().Succs) != 1 || machine.Info(last).Is(isa.Branch|isa.Terminator) {
		return
	}
	counts := isa.NoWait()
	for _, load := range c.loads {
		counter, size := c.f.Set.CounterOf(load.queue), int(load.size)
		if l.early.HasAny(load.first, size) || l.raises[counter] && l.named.HasAny(load.first, size) {
			if c.unordered[counter] {
				load.later = 0
			}
			counts[counter] = min(counts[counter], load.later)
		}
	}
	if counts == isa.NoWait() {
		return
	}
	c.wait(counts)
	if insert {
		wait, rec := machine.Wait{Set: c.f.Set, Counts: counts}, c.f.Recorder()
		rec.Say(trace.Wait, last.Ref(), "waits for %v: the loop at %v needs what is being loaded, and would wait in every trip", wait, l.header)
		rec.Fold(func() { mir.Insert(mir.After(last), last.Source(), wait.Content()) })
	}
}
