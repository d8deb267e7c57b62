package schedule

import (
	"slices"

	"wavestep/backend/gcn/internal/depgraph"
	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// block is a block's dependence graph with what each order of it is judged by.
type block struct {
	*scheduler
	*mir.Block
	tasks []task // by the node's index
	// source is the order that it came in, and low one of less pressure, or nil. Each ends with the terminator.
	source, low   []*task
	entry         registers
	peak, lowPeak registers
	// room is the limit of the plan under way, and reasons says by the node's index why it moves a task.
	room    registers
	reasons []reason
	// changes is the storage of a [gauge].
	changes                    []registers
	inLoop, canStall, hasLoads bool
}

// task is a node on its way into the schedule.
type task struct {
	*depgraph.Node
	timing
	uses []*value
	made registers
	// overwrites is the value whose register its result is meant to take, or nil.
	overwrites *value
	// isWall says that nothing crosses it for the sake of latency.
	isWall bool

	// The rest belongs to one pass over an order.
	place   int
	waiting int // for so many edges
	done    bool
	// arrives is when its results are there.
	arrives int
}

// value is a temp that the block reads or makes.
type value struct {
	block   *block
	size    registers
	def     *task
	livesOn bool
	// users are in the order of the pass, and pending of them are not done.
	users   []*task
	pending int
}

func (s *scheduler) newBlock(from *mir.Block, out mir.LiveSet) *block {
	body := depgraph.Body(from)
	nodes := s.graphs.Build(body)
	b := &block{scheduler: s, Block: from, tasks: make([]task, len(nodes)), source: make([]*task, len(nodes)), changes: make([]registers, len(nodes))}
	for i, n := range nodes {
		t := &b.tasks[i]
		*t = task{Node: n, timing: s.timingOf(n.Insts), isWall: i == len(nodes)-1 || slices.ContainsFunc(n.Insts, isWall)}
		b.source[i] = t
		b.hasLoads = b.hasLoads || t.isLoad
	}
	b.findValues(body, out)
	b.peak = b.begin(b.source).peak()
	return b
}

func (b *block) task(n *depgraph.Node) *task { return &b.tasks[n.Index] }

// findValues links tasks and temps, and counts what is live on entry.
func (b *block) findValues(body []*mir.Inst, out mir.LiveSet) {
	args, defs := 0, 0
	for _, inst := range body {
		args, defs = args+len(inst.Args()), defs+len(inst.Defs())
	}
	// Most are made here, and the rest come in batches.
	const batch = 8
	store, values := make([]value, 0, defs+batch), make([]*value, 0, defs+batch)
	valueOf := func(o mir.Operand) *value {
		if v := b.values[o.Temp()]; v != nil && v.block == b {
			return v
		}
		if len(store) == cap(store) {
			store = make([]value, 0, batch)
		}
		store = append(store, value{block: b, size: b.sizeOf(o.Temp()), livesOn: out.Has(o.Temp())})
		b.values[o.Temp()] = &store[len(store)-1]
		values = append(values, b.values[o.Temp()])
		return b.values[o.Temp()]
	}
	uses := make([]*value, 0, args)
	for _, t := range b.source {
		first := len(uses)
		for _, inst := range t.Insts {
			for _, arg := range inst.Args() {
				if !arg.IsTemp() {
					continue
				}
				if v := valueOf(arg); v.def != t && !slices.Contains(uses[first:], v) {
					uses = append(uses, v)
					v.pending++
				}
			}
			for _, def := range inst.Defs() {
				if def.IsTemp() {
					valueOf(def).def = t
				}
			}
		}
		t.uses = uses[first:]
	}
	for _, t := range b.source {
		if v := b.values[b.overwritten(t.Insts[0])]; v != nil && v.block == b {
			t.overwrites = v
		}
	}
	for t := range out.All() {
		b.entry = b.entry.plus(b.sizeOf(t))
	}
	users := make([]*task, len(uses))
	for _, v := range values {
		v.users, users = users[:0:v.pending], users[v.pending:]
		switch {
		case v.def == nil && !v.livesOn:
			b.entry = b.entry.plus(v.size)
		case v.def != nil && v.livesOn:
			b.entry = b.entry.minus(v.size)
		}
		if v.def != nil && (v.livesOn || v.pending > 0) {
			v.def.made = v.def.made.plus(v.size)
		}
	}
}

// overwritten returns the temp that must be dead for an instruction's result to need no copy, or 0.
func (s *scheduler) overwritten(inst *mir.Inst) mir.Temp {
	for k, arg := range inst.Args() {
		if machine.TiedTo(inst, k) >= 0 {
			return arg.Temp()
		}
	}
	if len(inst.Defs()) == 0 {
		return 0
	}
	return s.phiOf[inst.Defs()[0].Temp()]
}

// costsCopy reports whether taking a task now would keep its result from the register that is meant for it.
func (t *task) costsCopy() bool {
	v := t.overwrites
	return v != nil && !v.livesOn && (v.pending > 1 || v.pending == 1 && !slices.Contains(t.uses, v))
}

func (s *scheduler) sizeOf(t mir.Temp) registers {
	return registersOf(regfile.Padded(s.f.Set, s.f.Operand(t).Class))
}

func (b *block) leastPeak() registers {
	if b.low != nil {
		return b.lowPeak
	}
	return b.peak
}

// isWall reports whether an instruction changes the wave's state or leaves the function, or has its place for the sake of time.
func isWall(inst *mir.Inst) bool {
	switch machine.Opcode(inst) {
	case isa.SWaitcnt, isa.SBarrier, isa.SBarrierSignal, isa.SBarrierWait:
		return false
	}
	if inst.Op == machine.SchedBarrier || !effect.Has(inst) {
		return false
	}
	return inst.Op.IsPseudo() || inst.Memory.Kind == mir.NoMemory
}
