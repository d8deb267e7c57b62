package schedule

// The order of low pressure is a list schedule. Tasks are ranked depth first from the block's
// effects, so that each value is made just before it is needed. Of the tasks that
// are ready, one that frees registers goes first, and otherwise the lowest rank.

import (
	"container/heap"
	"slices"

	"wavestep/backend/gcn/internal/depgraph"
	"wavestep/backend/gcn/internal/effect"
)

const (
	// freeSGPRs is how many SGPRs can be live with no risk of a spill.
	freeSGPRs = 72
	// leastGain is the smallest granule of VGPRs.
	leastGain = 4
)

// findLowOrder keeps an order of low pressure, if it saves enough.
func (b *block) findLowOrder() {
	if slices.ContainsFunc(b.source, func(t *task) bool { return slices.ContainsFunc(t.Insts, effect.SetsMode) }) {
		return
	}
	g, terminator := b.begin(b.source), b.source[len(b.source)-1]
	ready := &byRank{ranks: b.ranks()}
	var freeing []*task
	favourIfFreeing := func(t *task) {
		if t.waiting == 0 && !t.done && t != terminator && t.growth().vector < 0 {
			freeing = append(freeing, t)
		}
	}
	offer := func(t *task) {
		if t.waiting == 0 && t != terminator {
			heap.Push(ready, t)
			favourIfFreeing(t)
		}
	}
	for _, t := range b.source {
		offer(t)
	}
	for ready.Len() > 0 {
		var t *task
		if len(freeing) > 0 {
			t, freeing = freeing[0], freeing[1:]
		} else {
			t = heap.Pop(ready).(*task)
		}
		if t.done {
			continue
		}
		g.take(t)
		for _, v := range t.uses {
			if v.pending == 1 && v.size.vector > 0 {
				favourIfFreeing(v.lastPending())
			}
		}
		for _, succ := range t.Succs {
			offer(b.task(succ))
		}
	}
	g.take(terminator)
	if peak := b.begin(g.taken).peak(); peak.vector+leastGain <= b.peak.vector && peak.scalar <= max(b.peak.scalar, freeSGPRs) {
		b.low, b.lowPeak = g.taken, peak
	}
}

// ranks numbers the nodes from 1 in postorder, from each one whose results the block does not use.
// The tallest input goes first, so that the others need not wait for it in registers.
func (b *block) ranks() []int {
	ranks, heights, isInput := make([]int, len(b.tasks)), make([]int, len(b.tasks)), make([]bool, len(b.tasks))
	for i, t := range b.source {
		for _, input := range t.Inputs {
			isInput[input.Index] = true
			heights[i] = max(heights[i], heights[input.Index]+1)
		}
	}
	tallestFirst := func(x, y *depgraph.Node) int { return heights[y.Index] - heights[x.Index] }
	count := 0
	var visit func(*depgraph.Node)
	visit = func(n *depgraph.Node) {
		if ranks[n.Index] != 0 {
			return
		}
		slices.SortStableFunc(n.Inputs, tallestFirst)
		for _, input := range n.Inputs {
			visit(input)
		}
		count++
		ranks[n.Index] = count
	}
	for i, t := range b.source {
		if !isInput[i] {
			visit(t.Node)
		}
	}
	return ranks
}

// byRank is a heap of tasks.
type byRank struct {
	tasks []*task
	ranks []int
}

func (h *byRank) Len() int           { return len(h.tasks) }
func (h *byRank) Less(i, j int) bool { return h.ranks[h.tasks[i].Index] < h.ranks[h.tasks[j].Index] }
func (h *byRank) Swap(i, j int)      { h.tasks[i], h.tasks[j] = h.tasks[j], h.tasks[i] }
func (h *byRank) Push(t any)         { h.tasks = append(h.tasks, t.(*task)) }

func (h *byRank) Pop() any {
	last := len(h.tasks) - 1
	t := h.tasks[last]
	h.tasks = h.tasks[:last]
	return t
}
