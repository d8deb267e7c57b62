package schedule

import (
	"fmt"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// window is how many tasks one may overtake to fill a stall.
const window = 96

// filler is a list scheduler that keeps an order, but for where it would stall.
type filler struct {
	clock
	// heights has for each node the cycles of the longest path from it to the end of the block.
	heights []int
	// work is the cycles of issue that are left.
	work int
	// interlocked says that arithmetic has latency to hide. Otherwise the order of loads is all that is urgent.
	interlocked bool
}

// fillStalls returns an order with fewer stalls, and its cycles.
func (b *block) fillStalls(order []*task) ([]*task, int) {
	f := &filler{clock: clock{gauge: b.begin(order)}, heights: make([]int, len(order)), interlocked: b.f.Set.Costs().Interlocked}
	for i := len(b.source) - 1; i >= 0; i-- {
		t := b.source[i]
		f.work += max(t.issue, t.busy)
		f.heights[i] = max(f.heights[i], t.latency)
		for _, pred := range t.Preds {
			f.heights[pred.Index] = max(f.heights[pred.Index], f.heights[i]+b.task(pred).issue)
		}
		for _, input := range t.Inputs {
			f.heights[input.Index] = max(f.heights[input.Index], f.heights[i]+b.task(input).latency+t.lead)
		}
	}
	for f.front < len(order) {
		t := f.next()
		f.work -= max(t.issue, t.busy)
		f.issue(t)
	}
	return f.taken, f.end()
}

// urgency is the height of a task whose path is longer than all the work that is left, and else 0.
func (f *filler) urgency(t *task) int {
	if height := f.heights[t.Index]; height > f.work && f.interlocked {
		return height
	}
	return 0
}

// continuesClause reports whether a task is a load that could follow the last one at once.
func (f *filler) continuesClause(t *task) bool {
	if !t.isLoad || len(f.taken) == 0 {
		return false
	}
	last := f.taken[len(f.taken)-1]
	return last.isLoad && last.queue == t.queue
}

// next picks the task that can start first; of several, one that continues a clause, then the most urgent, then the first.
func (f *filler) next() *task {
	front := f.order[f.front]
	if t := f.beforeBarrier(front); t != nil {
		f.reasons[t.Index] = reason{cause: isCritical, cycles: f.heights[t.Index]}
		return t
	}
	if front.isWall || front.issue == 0 && f.start(front) == f.now || f.continuesClause(front) && f.start(front) == f.now {
		return front
	}
	stalledUntil := f.start(front)
	best, bestStart := front, stalledUntil
	live, peak := f.live, f.live
	var passed [len(f.drained)]bool // loads of one queue return in order, and so keep it
	for place := f.front; place < min(f.front+window, len(f.order)); place++ {
		t := f.order[place]
		if t.isWall {
			break
		}
		if t.waiting == 0 && !t.done && !t.meets && !t.drains && (!t.isLoad || !passed[t.queue]) {
			joins := f.continuesClause(t)
			isPreferred := joins || !f.continuesClause(best) && f.urgency(t) > f.urgency(best)
			if isPreferred || bestStart > f.now {
				if start := f.start(t); (start < bestStart || start == bestStart && isPreferred) && f.fits(t, peak) {
					best, bestStart = t, start
				}
			}
		}
		passed[t.queue] = passed[t.queue] || t.isLoad && !t.done
		live = live.plus(f.changes[place])
		peak = peak.max(live)
	}
	switch why := &f.reasons[best.Index]; {
	case best == front, why.cause == startsLoad:
	case bestStart < stalledUntil:
		*why = reason{fillsStall, front, stalledUntil - f.now}
	case f.continuesClause(best):
		*why = reason{cause: joinsClause, other: f.taken[len(f.taken)-1]}
	default:
		*why = reason{cause: isCritical, cycles: f.heights[best.Index]}
	}
	return best
}

// beforeBarrier returns arithmetic that would be on the longest path once a barrier is over. The barrier hides its latency.
func (f *filler) beforeBarrier(front *task) *task {
	if !f.interlocked || !front.meets && !front.drains {
		return nil
	}
	barrier := f.f.Set.Costs().Barrier
	live, peak := f.live, f.live
	for _, t := range f.order[f.front:min(f.front+window, len(f.order))] {
		if t.isWall {
			break
		}
		isCritical := f.heights[t.Index] > max(f.heights[front.Index], f.work)-barrier
		if isCritical && t.waiting == 0 && !t.done && t.pipe == isa.VectorPipe && f.start(t) <= max(f.start(front), f.now+t.latency) && f.fits(t, peak) {
			return t
		}
		live = live.plus(f.changes[t.place])
		peak = peak.max(live)
	}
	return nil
}

// fits reports whether a task may overtake tasks whose pressure has some peak.
func (f *filler) fits(t *task, peak registers) bool {
	growth := t.growth()
	return !t.costsCopy() && (growth.vector <= 0 || peak.vector+growth.vector <= f.room.vector) && (growth.scalar <= 0 || peak.scalar+growth.scalar <= f.room.scalar)
}

// reason is why a task has overtaken another.
type reason struct {
	cause  cause
	other  *task
	cycles int
}

type cause uint8

const (
	lowersPressure cause = iota
	startsLoad
	fillsStall
	joinsClause
	isCritical
)

func (r reason) explain(moved *mir.Inst) string {
	switch r.cause {
	case startsLoad:
		if load := r.other.Insts[0]; load != moved {
			return fmt.Sprintf("for latency: the load of %v needs it", load.Defs()[0].Temp())
		}
		return fmt.Sprintf("for latency: its result takes about %d cycles, and there are registers for it", r.other.latency)
	case fillsStall:
		return fmt.Sprintf("for latency: %s would stall for about %d cycles", r.other.Insts[0].OpName(), r.cycles)
	case joinsClause:
		return fmt.Sprintf("for a clause with the load of %v", r.other.Insts[0].Defs()[0].Temp())
	case isCritical:
		return fmt.Sprintf("for latency: it starts the longest path, of about %d cycles", r.cycles)
	default:
		return "for pressure: fewer registers are live this way"
	}
}
