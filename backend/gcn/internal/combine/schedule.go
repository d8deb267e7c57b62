package combine

// The order of the source hides latency well, since loads come early. It is given
// up only in a block whose pressure costs occupancy, and only for a lower peak.
//
// The new order is a list schedule. Units are ranked depth first from the block's
// effects, so that each value is made just before it is needed. Of the units that
// are ready, one that frees registers goes first, and otherwise the lowest rank.

import (
	"container/heap"
	"slices"

	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

const (
	// freeVGPRs is how many VGPRs a wave can have at the greatest occupancy.
	freeVGPRs = 24
	// freeSGPRs is how many SGPRs can be live with no risk of a spill.
	freeSGPRs = 72
	// leastGain is one granule of VGPRs.
	leastGain = 4
)

// scheduler orders one block at a time.
type scheduler struct {
	*combiner
	unitOf  []*unit // by instruction ID, for the current block
	pending []int   // by temp: its uses still to come in the block, and one if it lives on
	live    [2]int  // by bank
	peak    [2]int
}

func (c *combiner) schedule() {
	total := 0
	for inst := range c.f.Insts() {
		total += vgprs(inst.Defs)
	}
	if total <= freeVGPRs {
		return
	}
	liveness := mir.NewLiveness(c.f.Function)
	s := &scheduler{combiner: c, unitOf: make([]*unit, c.f.NumInsts()), pending: make([]int, c.f.NumTemps())}
	for _, b := range c.f.Blocks() {
		s.reorder(b, liveness.Out(b))
	}
}

func (s *scheduler) reorder(b *mir.Block, out mir.LiveSet) {
	var body []*mir.Inst
	defined := 0 // VGPRs, and no order can save more
	for inst := range b.Insts() {
		if op := machine.Opcode(inst); op == isa.SSetregB32 || op == isa.SSetregImm32B32 {
			return
		} else if !inst.IsPhi() && inst.Op != mir.Entry {
			body, defined = append(body, inst), defined+vgprs(inst.Defs)
		}
	}
	if len(body) <= leastGain || defined < leastGain {
		return
	}
	s.begin(body, out)
	for _, inst := range body {
		s.pass(inst)
	}
	before := s.end(out)
	if before[mir.Vector] <= freeVGPRs {
		return
	}
	s.begin(body, out)
	order := s.list(s.units(body))
	after := s.end(out)
	if after[mir.Vector]+leastGain > before[mir.Vector] || after[mir.Scalar] > max(before[mir.Scalar], freeSGPRs) {
		return
	}
	s.rewrite("schedule", body[0], func() {
		for _, inst := range order {
			inst.Move(mir.AtEnd(b))
		}
	}, "another order of %v needs %d VGPRs, not %d", b, after[mir.Vector], before[mir.Vector])
}

// begin counts the uses in a block's body, and what is live at its start.
func (s *scheduler) begin(body []*mir.Inst, out mir.LiveSet) {
	s.live = [2]int{}
	use := func(o mir.Operand) {
		if s.pending[o.Temp]++; s.pending[o.Temp] == 1 {
			s.live[o.Class.Bank] += int(o.Class.Size)
		}
	}
	for t := range out.All() {
		use(s.f.Operand(t))
	}
	for _, inst := range slices.Backward(body) {
		for _, def := range inst.Defs {
			if def.IsTemp() && s.pending[def.Temp] > 0 {
				s.live[def.Class.Bank] -= int(def.Class.Size)
			}
		}
		for _, arg := range inst.Args {
			if arg.IsTemp() {
				use(arg)
			}
		}
	}
	s.peak = s.live
}

// pass accounts for one instruction.
func (s *scheduler) pass(inst *mir.Inst) {
	for _, arg := range inst.Args {
		if arg.IsTemp() {
			if s.pending[arg.Temp]--; s.pending[arg.Temp] == 0 {
				s.live[arg.Class.Bank] -= int(arg.Class.Size)
			}
		}
	}
	for _, def := range inst.Defs {
		if bank := def.Class.Bank; def.IsTemp() && s.pending[def.Temp] > 0 {
			s.live[bank] += int(def.Class.Size)
			s.peak[bank] = max(s.peak[bank], s.live[bank])
		}
	}
}

// end returns the peak of each bank.
func (s *scheduler) end(out mir.LiveSet) [2]int {
	for t := range out.All() {
		s.pending[t] = 0
	}
	return s.peak
}

// list returns the instructions in their new order.
func (s *scheduler) list(units []*unit) []*mir.Inst {
	var order []*mir.Inst
	var ready byRank
	var freeing []*unit
	consider := func(u *unit) {
		if u != nil && !u.done && u.waiting == 0 && s.frees(u) {
			freeing = append(freeing, u)
		}
	}
	for _, u := range units {
		if u.waiting == 0 {
			heap.Push(&ready, u)
			consider(u)
		}
	}
	for len(ready) > 0 {
		var u *unit
		if len(freeing) > 0 {
			u, freeing = freeing[0], freeing[1:]
		} else {
			u = heap.Pop(&ready).(*unit)
		}
		if u.done {
			continue
		}
		u.done, order = true, append(order, u.insts...)
		for _, inst := range u.insts {
			s.pass(inst)
			for _, arg := range inst.Args {
				if arg.IsTemp() && fit.IsVector(arg) && s.pending[arg.Temp] == 1 {
					for _, user := range s.temps[arg.Temp].users {
						if user.Block() == inst.Block() {
							consider(s.unitOf[user.ID()])
						}
					}
				}
			}
		}
		for _, waiter := range u.waiters {
			if waiter.waiting--; waiter.waiting == 0 {
				heap.Push(&ready, waiter)
				consider(waiter)
			}
		}
	}
	return order
}

// frees reports whether a unit ends the life of more VGPRs than it starts.
func (s *scheduler) frees(u *unit) bool {
	freed := 0
	for _, inst := range u.insts {
		for _, arg := range inst.Args {
			if arg.IsTemp() && fit.IsVector(arg) && s.pending[arg.Temp] == 1 {
				freed += int(arg.Class.Size)
			}
		}
		freed -= vgprs(inst.Defs)
	}
	return freed > 0
}

// byRank is a heap of units.
type byRank []*unit

func (h byRank) Len() int           { return len(h) }
func (h byRank) Less(i, j int) bool { return h[i].rank < h[j].rank }
func (h byRank) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byRank) Push(u any)        { *h = append(*h, u.(*unit)) }

func (h *byRank) Pop() any {
	last := len(*h) - 1
	u := (*h)[last]
	*h = (*h)[:last]
	return u
}
