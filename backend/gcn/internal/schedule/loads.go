package schedule

import (
	"slices"

	"wavestep/backend/gcn/isa"
)

const (
	// loadReach is how many tasks a load may overtake, and loadsAhead how many loads are looked at in each step.
	loadReach, loadsAhead = 1024, 24
	// largestCone is how many tasks may move up with a load.
	largestCone = 48
)

// hoister starts loads early, each with its cone: the tasks that it needs and that are not done.
type hoister struct {
	clock
	// loads are those that are left, and walls likewise.
	loads []pendingLoad
	walls []*task
	// work has for each place the cycles of issue before it.
	work []int
	// leadsToLoad says by the node's index whether a load needs its result.
	leadsToLoad []bool
	cone        []*task
}

// pendingLoad is a load with what has to happen before it is worth another try.
type pendingLoad struct {
	*task
	// neededAt is the place of its first user.
	neededAt int
	// The front must have reached a place, and the wave must be sure to wait until a time.
	notBefore, notUntil int
	// lacksRoom says that registers are what it waits for. Then the later loads of its queue wait too.
	lacksRoom bool
}

// hoistLoads returns an order in which each load starts as soon as there are registers for it, but no sooner than helps.
func (b *block) hoistLoads(order []*task) []*task {
	h := &hoister{clock: clock{gauge: b.begin(order)}, work: make([]int, len(order)+1), leadsToLoad: make([]bool, len(order))}
	for _, t := range slices.Backward(order) {
		for _, input := range t.Inputs {
			h.leadsToLoad[input.Index] = h.leadsToLoad[input.Index] || t.isLoad || h.leadsToLoad[t.Index]
		}
	}
	for place, t := range order {
		h.work[place+1] = h.work[place] + max(t.issue, t.busy)
		switch {
		case t.isWall:
			h.walls = append(h.walls, t)
		case t.isLoad:
			h.loads = append(h.loads, pendingLoad{task: t, neededAt: h.firstUse(t)})
		}
	}
	for h.front < len(order) {
		if !h.hoistOne() {
			h.issue(order[h.front])
		}
	}
	return h.taken
}

func (h *hoister) firstUse(load *task) int {
	first := len(h.order) - 1
	for _, succ := range load.Succs {
		if slices.Contains(succ.Inputs, load.Node) {
			first = min(first, h.task(succ).place)
		}
	}
	return first
}

// horizon returns how many cycles ahead of its use a load should start. Other waves make it slower than its latency.
func (h *hoister) horizon(load *task) int {
	costs := h.f.Set.Costs()
	if load.queue == isa.LocalQueue {
		return 3 * costs.LocalLatency
	}
	return costs.Uncached
}

func (h *hoister) hoistOne() bool {
	for len(h.loads) > 0 && h.loads[0].done {
		h.loads = h.loads[1:]
	}
	for h.walls[0].done {
		h.walls = h.walls[1:]
	}
	front := h.order[h.front]
	if len(h.loads) == 0 || front.isLoad && h.leadsToLoad[front.Index] {
		return false
	}
	// Loads return in order, so one that gives another its address goes first.
	return h.hoistFirst(true) || !front.isLoad && h.hoistFirst(false)
}

// hoistFirst takes the first load that can go now, of those that lead to another or of the rest.
func (h *hoister) hoistFirst(leadsToLoad bool) bool {
	front := h.order[h.front]
	// The wave waits that long anyway.
	idleUntil := h.start(front)
	var closed isa.Queues
	looked := 0
	for i := 0; i < len(h.loads) && looked < loadsAhead; i++ {
		l := &h.loads[i]
		if l.place > min(h.walls[0].place, h.front+loadReach) {
			break
		}
		if l.done || closed.Has(l.queue) {
			continue
		}
		looked++
		isDue := h.work[l.neededAt]-h.work[h.front] <= h.horizon(l.task)
		if isDue && h.leadsToLoad[l.Index] == leadsToLoad && h.front >= l.notBefore && idleUntil >= l.notUntil && h.try(l, idleUntil) {
			return true
		}
		if l.lacksRoom {
			closed |= 1 << l.queue
		}
	}
	return false
}

// try takes a load with its cone, unless that would stall the wave or break the budget.
func (h *hoister) try(l *pendingLoad, idleUntil int) bool {
	h.cone, l.lacksRoom = h.cone[:0], false
	gathered := h.gather(l, l.task)
	for _, t := range h.cone {
		t.done = false
	}
	if !gathered {
		return false
	}
	for _, t := range h.cone {
		if at, input := h.operandsAt(t); at > idleUntil && (input.isLoad || input.forwards) {
			l.notUntil = at
			return false
		}
	}
	slices.SortFunc(h.cone, func(x, y *task) int { return x.place - y.place })
	if crowded := h.crowdedUntil(l.place); crowded >= 0 {
		l.notBefore, l.lacksRoom = crowded+1, true
		return false
	}
	for _, t := range h.cone {
		if t.place > h.front {
			h.reasons[t.Index] = reason{cause: startsLoad, other: l.task}
		}
		h.issue(t)
	}
	return true
}

// gather adds a task and what it needs to the cone, and marks them as done.
func (h *hoister) gather(l *pendingLoad, t *task) bool {
	if len(h.cone) == largestCone {
		l.notBefore = h.front + largestCone/4
		return false
	}
	t.done = true
	h.cone = append(h.cone, t)
	for _, n := range t.Preds {
		switch pred := h.task(n); {
		case pred.done:
		case pred.isLoad || pred.drains || pred.meets:
			l.notBefore = h.front + 1
			return false
		case !h.gather(l, pred):
			return false
		}
	}
	return true
}

// crowdedUntil returns the last place before end at which taking the cone now would break the budget, or -1.
func (h *hoister) crowdedUntil(end int) int {
	last, limit := -1, h.room
	// A bank that is over its budget anyway stops only the loads into it.
	if load := h.cone[len(h.cone)-1]; load.made.scalar == 0 {
		limit.scalar = max(limit.scalar, h.block.peak.scalar)
	} else {
		limit.vector = max(limit.vector, h.block.peak.vector)
	}
	for _, t := range h.cone {
		h.count(t)
		if !h.live.within(limit) {
			last = h.front
		}
	}
	live := h.live
	for place := h.front; place < end; place++ {
		live = live.plus(h.changes[place])
		if !live.within(limit) {
			last = place
		}
	}
	for _, t := range slices.Backward(h.cone) {
		h.uncount(t)
	}
	return last
}
