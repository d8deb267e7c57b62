package timing

import (
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
)

// wave is a place for a wave on a SIMD.
type wave struct {
	group, simd int
	state       state
	// steps and lines are what is left of its trace, and played counts the steps that are gone.
	steps  []step
	lines  []line
	played int
	// clock is the time before which it cannot issue.
	clock cycle
	// written is when each register has its value, on an interlocked CPU.
	written []cycle
	// announced has a bit for each coming instruction that an s_delay_alu holds back.
	announced uint8
	// barrier is the instruction at which it waits.
	barrier int32
	// pending has each counter's accesses, by the time at which they complete. last is that of each queue's latest.
	pending [isa.NumCounters][]completion
	last    [isa.NumQueues]cycle
}

type state uint8

const (
	idle state = iota // it has played all that is recorded
	queued
	atBarrier
)

type completion struct {
	at cycle
	op int32
}

func newWave(costs *isa.Costs, group, simd int) wave {
	w := wave{group: group, simd: simd}
	if costs.Interlocked {
		w.written = make([]cycle, isa.NumRegs)
	}
	return w
}

// detach gives a copy of a wave storage of its own. Traces only grow at their end, so they stay shared.
func (w *wave) detach() {
	w.steps, w.lines, w.written = slices.Clip(w.steps), slices.Clip(w.lines), slices.Clone(w.written)
	for c := range w.pending {
		w.pending[c] = slices.Clone(w.pending[c])
	}
}

// stall holds the wave until some time, and returns for how long.
func (w *wave) stall(until cycle, p *launch.Profile, cause launch.StallCause) cycle {
	cycles := max(until, w.clock) - w.clock
	p.Stalls[cause] += cycles
	w.clock += cycles
	return cycles
}

func (w *wave) awaitOperands(o *op, p *launch.Profile) {
	var latest cycle
	for _, r := range o.reads {
		latest = max(latest, w.written[r])
	}
	if latest > 0 {
		w.stall(latest+cycle(o.Lead), p, launch.OnOperand)
	}
}

// await puts an access on a queue's counter.
func (w *wave) await(set *isa.Set, q isa.Queue, done completion) {
	if q.InOrder() {
		done.at = max(done.at, w.last[q])
		w.last[q] = done.at
	}
	list := &w.pending[set.CounterOf(q)]
	i := len(*list)
	for i > 0 && (*list)[i-1].at > done.at {
		i--
	}
	*list = slices.Insert(*list, i, done)
}
