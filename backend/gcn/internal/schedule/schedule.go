// Package schedule orders the instructions of each block, to hide latency within a budget of registers.
//
// A block starts from the order of the source, or from one of low pressure if that would break the budget.
// Two passes then move instructions up: first loads with what they need, and then whatever fills a stall.
// Each move is checked against the pressure of all that is left, in the order that it has, so the
// rest of the block always fits. No move goes further than a fixed reach, which keeps the work linear.
package schedule

import (
	"slices"

	"wavestep/backend/gcn/internal/depgraph"
	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/backend/mir/usedef"
	"wavestep/ir/trace"
)

type scheduler struct {
	f      *machine.Function
	graphs *depgraph.Builder
	values []*value // by temp, in the latest block that has it
	costs  map[isa.Op]isa.Cost
	budget
}

// Run schedules a function that has only its lane graph.
func Run(f *machine.Function) {
	defer eraseBarriers(f)
	s := &scheduler{f: f, graphs: depgraph.NewBuilder(f.Function, usedef.New(f.Function)), costs: map[isa.Op]isa.Cost{}}
	liveness := mir.NewLiveness(f.Function)
	s.values = make([]*value, f.NumTemps())
	ample := newOccupancy(f).ample()
	var blocks []*block
	need := 0
	for _, b := range f.Blocks() {
		block := s.newBlock(b, liveness.Out(b))
		if block.peak.vector > ample && block.mayMove {
			block.findLowOrder()
		}
		need = max(need, block.leastPeak().vector)
		blocks = append(blocks, block)
	}
	s.budget = newBudget(f, need)
	f.Recorder().Say(trace.Visit, f.Blocks()[0].Ref(), "%v", s.budget)
	for _, b := range blocks {
		if b.mayMove {
			b.reorder()
		}
		b.advanceCompare()
	}
}

func (b *block) reorder() {
	order := b.source
	lowers := b.low != nil && b.peak.vector > b.limit.vector
	if lowers {
		order = b.low
	}
	if !lowers && !b.canStall {
		return
	}
	if b.hasLoads {
		order = b.hoistLoads(order)
	}
	order, after := b.fillStalls(order)
	before := b.estimate(b.source)
	if slices.Equal(order, b.source) {
		return
	}
	first := b.source[0].Insts[0]
	if !lowers && after >= before {
		b.f.Decline("schedule", first.Ref(), "%v keeps its order: another would take about %d cycles, and this one %d", b.Block, after, before)
		return
	}
	peak := b.begin(order).peak()
	b.f.Rewrite("schedule", first, func() { b.apply(order) }, "another order of %v takes about %d cycles and %d VGPRs, not %d and %d",
		b.Block, after, peak.vector, before, b.peak.vector)
}

// apply moves each task that has overtaken another, with an event that says why.
func (b *block) apply(order []*task) {
	next := b.source[0].Insts[0]
	for _, t := range order {
		if t.Insts[0] == next {
			next = t.Insts[len(t.Insts)-1].Next()
			continue
		}
		if b.f.Explains() {
			b.f.Recorder().Say(trace.Replace, t.Insts[0].Ref(), "%s goes before %s %s", t.Insts[0].String(), next.OpName(), t.why.explain(t.Insts[0]))
		}
		for _, inst := range t.Insts {
			inst.Move(mir.Before(next))
		}
	}
}

// advanceCompare moves the compare of a block's branch up, since the branch needs SCC some cycles ahead.
func (b *block) advanceCompare() {
	branch := b.Last()
	compare := branch.Prev()
	if branch.Op != machine.BranchSCC || len(compare.Defs) > 0 || effect.Has(compare) || machine.ReadsSCC(compare) {
		return
	}
	to := compare
	for range b.cost(branch).Lead {
		other := to.Prev()
		if other == nil || other.IsPhi() || other.Op == mir.Entry || isWall(other) || other.Op == machine.SchedBarrier ||
			effect.WritesSCC(other) || machine.ReadsSCC(other) || feeds(other, compare) {
			break
		}
		to = other
	}
	if to != compare {
		b.f.Rewrite("early-compare", compare, func() { compare.Move(mir.Before(to)) }, "%v goes before %v, so that the branch need not wait for it", compare, to)
	}
}

func feeds(from, to *mir.Inst) bool {
	return slices.ContainsFunc(from.Defs, func(def mir.Operand) bool {
		return slices.ContainsFunc(to.Args, func(arg mir.Operand) bool { return arg.Temp == def.Temp })
	})
}

func eraseBarriers(f *machine.Function) {
	for inst := range f.Insts() {
		if inst.Op == machine.SchedBarrier {
			inst.Erase()
		}
	}
}
