package schedule

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// timing is a task's cost for one wave alone, in cycles: see [isa.Cost].
type timing struct {
	issue, busy, latency, lead int
	pipe                       isa.Pipe
	// queue is that of an access.
	queue            isa.Queue
	isAccess, isLoad bool
	// forwards says that it makes no code, and so waits for nothing. drains says that it waits for all accesses.
	forwards, drains bool
	// meets says that it waits for other waves, which nobody gains by doing early.
	meets bool
}

// cost returns that of the code which an instruction will probably be.
func (s *scheduler) cost(inst *mir.Inst) isa.Cost {
	op := machine.Opcode(inst)
	switch {
	case inst.Op == machine.BranchSCC, inst.Op == machine.BranchLanes:
		op = isa.SCbranchScc0
	case inst.Op == mir.Split, inst.Op == mir.Compose, inst.Op == machine.SchedBarrier, inst.Op == mir.Jump:
		return isa.Cost{}
	case inst.Op.IsPseudo() && machine.CountVectors(inst.Defs()) > 0:
		op = isa.VMovB32
	case inst.Op.IsPseudo():
		op = isa.SMovB32
	}
	return s.costs.Of(op)
}

// padding is the cycles of s_nop that a CPU needs before vector arithmetic reads a lane mask that such arithmetic
// has made, a transcendental result, or another lane's new value.
type padding struct{ mask, transcendental, crossLane int }

func paddingOf(set *isa.Set) padding {
	if set.Costs().Interlocked {
		return padding{}
	}
	v, vcc, nop := isa.R(isa.V0, 1), isa.R(isa.VCC, 2), machine.CostsOf(set).Of(isa.SNop)
	between := func(first, second isa.Inst) int {
		hazards := isa.Hazards{Cautious: true}
		hazards.Issue(&first)
		return hazards.Check(&second).Missing * nop.Issue
	}
	move := set.New(isa.VMovB32, v, v)
	shuffle := move
	shuffle.Enc = isa.DPP
	return padding{
		between(set.New(isa.VCmpEqU32, vcc, v, v), set.New(isa.VCndmaskB32, v, v, v, vcc)),
		between(set.New(isa.VRcpF32, v, v), move),
		between(move, shuffle),
	}
}

// matrixPadding is the cycles by which the padding after a product outlasts its pipe.
const matrixPadding = 12

func (s *scheduler) timingOf(insts []*mir.Inst) (t timing) {
	for _, inst := range insts {
		cost := s.cost(inst)
		if info := machine.Info(inst); info.Is(isa.Transcendental) {
			cost.Latency += s.padding.transcendental
		} else if info.Format == isa.VOPC {
			cost.Latency += s.padding.mask
		}
		if mods, ok := inst.Extra.(*machine.Modifiers); ok && mods.Enc.IsDPP() {
			cost.Lead += s.padding.crossLane
		}
		if cost.Pipe != isa.NoPipe {
			t.pipe, t.busy = cost.Pipe, cost.Busy
		}
		t.latency, t.lead = max(t.latency, t.issue+cost.Latency), max(t.lead, cost.Lead)
		t.issue += cost.Issue
	}
	first, costs := insts[0], s.f.Set.Costs()
	t.forwards = len(insts) == 1 && first.Op == mir.Split
	switch machine.Opcode(first) {
	case isa.SWaitcnt:
		t.drains = true
	case isa.SBarrier, isa.SBarrierWait:
		t.meets = true
		t.issue += costs.Barrier
	}
	t.isAccess = true
	latency := 0
	switch format := machine.Info(first).Format; {
	case format == isa.SMEM:
		t.queue, latency = isa.ScalarQueue, costs.ScalarL2
	case format == isa.DS:
		t.queue, latency = isa.LocalQueue, costs.LocalLatency
	case format.IsVMEM() && first.Memory.Kind != mir.Fence:
		t.queue, latency = isa.VectorQueue, costs.VectorL2
	default:
		t.isAccess = false
	}
	if t.isAccess {
		t.isLoad = len(first.Defs()) > 0
		t.latency = latency
	}
	return t
}

// clock estimates when one wave issues the tasks that are taken.
type clock struct {
	*gauge
	now   int
	pipes [isa.NumPipes]int
	// drained is when each queue will be empty, and loaded when all loads will have arrived.
	drained [isa.NumQueues]int
	loaded  int
}

// operandsAt returns when a task's inputs are ready for it, as far as they have been taken, and the last of them.
func (c *clock) operandsAt(t *task) (at int, last *task) {
	for _, n := range t.Inputs {
		input := c.task(n)
		if !input.done {
			continue
		}
		ready := input.arrives
		switch {
		case input.isLoad && input.queue == isa.ScalarQueue && ready > c.now: // they come in any order, so the wait is for all
			ready = c.drained[isa.ScalarQueue]
		case input.pipe == isa.MatrixPipe && t.pipe != isa.MatrixPipe:
			ready += matrixPadding
		case !input.isLoad:
			ready += t.lead
		}
		if ready > at {
			at, last = ready, input
		}
	}
	return at, last
}

// start returns when a task that is ready could issue.
func (c *clock) start(t *task) int {
	switch {
	case t.forwards:
		return c.now
	case t.drains:
		return max(c.now, c.drained[isa.LocalQueue], c.drained[isa.VectorQueue])
	}
	operands, _ := c.operandsAt(t)
	return max(c.now, c.pipes[t.pipe], operands)
}

// issue takes a task, and lets its time pass.
func (c *clock) issue(t *task) {
	start := c.start(t)
	t.arrives = start + t.latency
	if t.forwards {
		t.arrives, _ = c.operandsAt(t)
	}
	if t.isAccess && (t.isLoad || t.queue == isa.LocalQueue) {
		t.arrives = max(t.arrives, c.drained[t.queue]+c.transfer(t))
		c.drained[t.queue] = t.arrives
		c.loaded = max(c.loaded, t.arrives)
	}
	if t.pipe != isa.NoPipe {
		c.pipes[t.pipe] = start + t.busy
	}
	c.now = start + t.issue
	c.take(t)
}

// transfer returns how long the result of a load takes to reach the registers.
func (c *clock) transfer(t *task) int {
	return 4 * t.made.vector * c.f.Set.WaveSize / c.f.Set.Costs().LocalRate
}

// end returns when the block is over, and its loads with it.
func (c *clock) end() int { return max(c.now, c.loaded) }

// estimate returns the cycles of an order.
func (b *block) estimate(order []*task) int {
	c := clock{gauge: b.begin(order)}
	for _, t := range order {
		c.issue(t)
	}
	return c.end()
}
