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
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/mir"
	"wavestep/backend/mir/usedef"
	"wavestep/ir/graph"
	"wavestep/ir/trace"
)

type scheduler struct {
	f       *machine.Function
	graphs  *depgraph.Builder
	values  []*value   // by temp, in the latest block that has it
	phiOf   []mir.Temp // by temp: the result of a phi that it flows into
	costs   *machine.Costs
	padding padding
	budget
	// highWater is the most VGPRs that any block has been given.
	highWater int
}

// Run schedules a function that has only its lane graph.
func Run(f *machine.Function) {
	loadArgumentsAtOnce(f)
	s := &scheduler{f: f, costs: machine.CostsOf(f.Set), padding: paddingOf(f.Set)}
	ample := newOccupancy(f).ample()
	stalls, defined := s.survey()
	if defined <= ample && !slices.Contains(stalls, true) {
		return
	}
	pressure := regfile.Pressure(f)
	s.graphs, s.values, s.phiOf = depgraph.NewBuilder(f.Function, usedef.New(f.Function)), make([]*value, f.NumTemps()), phisOf(f)
	var blocks []*block
	need := 0
	for i, b := range f.Blocks() {
		peak := 0
		for inst := range b.Insts() {
			peak = max(peak, pressure.At(inst).VGPRs+pressure.At(inst).AGPRs)
		}
		if stalls[i] || peak > ample {
			block := s.newBlock(b, pressure.Liveness().Out(b))
			block.canStall = stalls[i]
			if block.peak.vector > ample {
				block.findLowOrder()
			}
			blocks, peak = append(blocks, block), block.leastPeak().vector
		}
		need = max(need, peak)
	}
	s.budget, s.highWater = newBudget(f, need), need
	f.Recorder().Say(trace.Visit, f.Blocks()[0].Ref(), "%v", s.budget)
	lanes := pressure.Liveness().Graphs[mir.LaneGraph]
	loops := graph.Loops(lanes, graph.Dominators(lanes))
	for _, b := range blocks {
		b.inLoop = loops.Innermost(lanes.Node(b.Block)) != nil
		b.reorder()
	}
}

// survey says for each block whether it has latency to hide, and counts the VGPRs that the function defines.
func (s *scheduler) survey() (stalls []bool, defined int) {
	for _, b := range s.f.Blocks() {
		length, isSlow := 0, false
		for inst := range b.Insts() {
			defined += machine.CountVectors(inst.Defs())
			if inst.IsPhi() || inst.Op == mir.Entry {
				continue
			}
			length++
			if !isSlow {
				t := s.timingOf([]*mir.Inst{inst})
				isSlow = t.latency+t.lead > t.issue && len(inst.Defs()) > 0
			}
		}
		stalls = append(stalls, isSlow && length > 2)
	}
	return stalls, defined
}

func phisOf(f *machine.Function) []mir.Temp {
	phiOf := make([]mir.Temp, f.NumTemps())
	for _, b := range f.Blocks() {
		for phi := b.First(); phi.IsPhi(); phi = phi.Next() {
			for _, arg := range phi.Args() {
				phiOf[arg.Temp()] = phi.Defs()[0].Temp()
			}
		}
	}
	for inst := range f.Insts() { // a pointer is advanced a word at a time
		if inst.Op == mir.Compose && len(inst.Args()) == 2 && phiOf[inst.Defs()[0].Temp()] != 0 {
			phiOf[inst.Args()[0].Temp()] = phiOf[inst.Defs()[0].Temp()]
		}
	}
	phiOf[0] = 0
	return phiOf
}

func (b *block) reorder() {
	order := b.source
	lowers := b.low != nil && b.peak.vector > b.free
	if lowers {
		order = b.low
	}
	if !lowers && !b.canStall {
		return
	}
	best := b.choose(order)
	order, after := best.order, best.cycles
	before := b.estimate(b.source)
	if slices.Equal(order, b.source) {
		return
	}
	first := b.source[0].Insts[0]
	if !lowers && after >= before {
		b.f.Decline("schedule", first.Ref(), "%v keeps its order: another would take about %d cycles, and this one %d", b.Block, after, before)
		return
	}
	b.highWater = max(b.highWater, best.peak)
	b.f.Rewrite("schedule", first, func() { b.apply(best) }, "another order of %v takes about %d cycles and %d VGPRs, not %d and %d",
		b.Block, after, best.peak, before, b.peak.vector)
}

// plan is an order with its cycles and its peak of VGPRs.
type plan struct {
	order        []*task
	reasons      []reason // by the node's index
	cycles, peak int
}

// plan improves an order within so many VGPRs.
func (b *block) plan(order []*task, vgprs int) plan {
	b.room, b.reasons = registers{vgprs, b.limit.scalar}, make([]reason, len(order))
	if b.hasLoads {
		order = b.hoistLoads(order)
	}
	order, cycles := b.fillStalls(order)
	return plan{order, b.reasons, cycles, b.begin(order).peak().vector}
}

// choose plans with the whole budget, and then gives back the registers that gain too little.
func (b *block) choose(order []*task) plan {
	best := b.plan(order, b.limit.vector)
	if best.peak <= b.highWater {
		return best
	}
	floor := max(b.highWater, b.begin(order).peak().vector)
	if free := max(b.free, b.need); floor <= free && best.peak > free {
		// The loss of waves counts half as much again, since the other waves hide part of what this one gains.
		if kept := b.plan(order, free); 2*(kept.cycles-best.cycles)*b.fewer <= 3*(b.waves.Waves-b.fewer)*best.cycles {
			best = kept
		}
	}
	for best.peak > floor {
		frugal := b.plan(order, floor+(best.peak-floor)/2)
		if frugal.peak >= best.peak || !b.isWorthSaving(best, frugal) {
			break
		}
		best = frugal
	}
	return best
}

// isWorthSaving reports whether a plan saves a much larger share of the registers than it loses of the time.
// Registers that cost no wave still count, since other kernels may share the SIMD.
func (b *block) isWorthSaving(rich, frugal plan) bool {
	const once, inLoops = 8, 64
	rate := once
	if b.inLoop {
		rate = inLoops
	}
	return (frugal.cycles-rich.cycles)*rate*rich.peak <= (rich.peak-frugal.peak)*rich.cycles
}

// apply moves each task that has overtaken another, with an event that says why.
func (b *block) apply(p plan) {
	next := b.source[0].Insts[0]
	for _, t := range p.order {
		if t.Insts[0] == next {
			next = t.Insts[len(t.Insts)-1].Next()
			continue
		}
		if b.f.Explains() {
			b.f.Recorder().Say(trace.Replace, t.Insts[0].Ref(), "%v goes before %s %s", t.Insts[0], next.OpName(), p.reasons[t.Index].explain(t.Insts[0]))
		}
		for _, inst := range t.Insts {
			inst.Move(mir.Before(next))
		}
	}
}
