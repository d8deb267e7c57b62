package schedule

// The new order is a list schedule. Nodes are ranked depth first from the block's
// effects, so that each value is made just before it is needed. Of the nodes that
// are ready, one that frees registers goes first, and otherwise the lowest rank.

import (
	"container/heap"
	"slices"

	"wavestep/backend/gcn/internal/depgraph"
	"wavestep/backend/mir"
)

// task is a node on its way into the schedule.
type task struct {
	*depgraph.Node
	waiting int // how many must come earlier and have not
	height  int // of the longest chain of inputs
	isInput bool
	rank    int // from 1
	done    bool
}

// lister is the state of scheduling one block.
type lister struct {
	*scheduler
	tasks   []task // by the node's index
	ready   byRank
	freeing []*task
}

// list returns the instructions in their new order, and takes the gauge through them.
func (s *scheduler) list(nodes []*depgraph.Node) (order []*mir.Inst) {
	l := &lister{scheduler: s, tasks: rankedTasks(nodes)}
	for i := range l.tasks {
		l.offer(&l.tasks[i])
	}
	for len(l.ready) > 0 {
		if t := l.next(); !t.done {
			order = append(order, t.Insts...)
			l.take(t)
		}
	}
	return order
}

// offer makes a task ready, if it waits for nothing.
func (l *lister) offer(t *task) {
	if t.waiting == 0 {
		heap.Push(&l.ready, t)
		l.favourIfFreeing(t)
	}
}

func (l *lister) favourIfFreeing(t *task) {
	if !t.done && t.waiting == 0 && l.gauge.frees(t.Insts) {
		l.freeing = append(l.freeing, t)
	}
}

func (l *lister) next() *task {
	if len(l.freeing) == 0 {
		return heap.Pop(&l.ready).(*task)
	}
	t := l.freeing[0]
	l.freeing = l.freeing[1:]
	return t
}

func (l *lister) take(t *task) {
	t.done = true
	for _, inst := range t.Insts {
		l.gauge.pass(inst)
		for _, arg := range inst.Args {
			if l.gauge.hasOneUseLeft(arg) {
				l.favourUsers(arg.Temp, inst.Block())
			}
		}
	}
	for _, succ := range t.Succs {
		later := &l.tasks[succ.Index]
		later.waiting--
		l.offer(later)
	}
}

func (l *lister) favourUsers(t mir.Temp, b *mir.Block) {
	for _, user := range l.chains.Users(t) {
		if node := l.graphs.NodeOf(user); node != nil && user.Block() == b {
			l.favourIfFreeing(&l.tasks[node.Index])
		}
	}
}

// rankedTasks numbers the nodes in postorder, from each one whose results the block does not use.
// The tallest input goes first, so that the others need not wait for it in registers.
func rankedTasks(nodes []*depgraph.Node) []task {
	tasks := make([]task, len(nodes))
	for i, n := range nodes {
		tasks[i] = task{Node: n, waiting: n.NumPreds}
		for _, input := range n.Inputs {
			tasks[input.Index].isInput = true
			tasks[i].height = max(tasks[i].height, tasks[input.Index].height+1)
		}
	}
	tallestFirst := func(x, y *depgraph.Node) int { return tasks[y.Index].height - tasks[x.Index].height }
	count := 0
	var visit func(*task)
	visit = func(t *task) {
		if t.rank != 0 {
			return
		}
		slices.SortStableFunc(t.Inputs, tallestFirst)
		for _, input := range t.Inputs {
			visit(&tasks[input.Index])
		}
		count++
		t.rank = count
	}
	for i := range tasks {
		if !tasks[i].isInput {
			visit(&tasks[i])
		}
	}
	return tasks
}

// byRank is a heap of tasks.
type byRank []*task

func (h byRank) Len() int           { return len(h) }
func (h byRank) Less(i, j int) bool { return h[i].rank < h[j].rank }
func (h byRank) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byRank) Push(t any)        { *h = append(*h, t.(*task)) }

func (h *byRank) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	*h = (*h)[:last]
	return t
}
