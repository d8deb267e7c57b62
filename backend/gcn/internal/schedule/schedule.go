// Package schedule orders the instructions of each block.
//
// The order of the source hides latency well, since loads come early. It is given
// up only in a block whose pressure costs occupancy, and only for a lower peak.
package schedule

import (
	"slices"

	"wavestep/backend/gcn/internal/depgraph"
	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
	"wavestep/backend/mir/usedef"
)

const (
	// freeSGPRs is how many SGPRs can be live with no risk of a spill.
	freeSGPRs = 72
	// leastGain is the smallest granule of VGPRs.
	leastGain = 4
)

type scheduler struct {
	f      *machine.Function
	chains *usedef.Chains
	graphs *depgraph.Builder
	gauge  gauge
	// freeVGPRs is how many VGPRs a wave can have at the greatest occupancy.
	freeVGPRs int
}

// Run schedules a function that has only its lane graph.
func Run(f *machine.Function) {
	defer eraseBarriers(f)
	defined := 0
	for inst := range f.Insts() {
		defined += machine.CountVectors(inst.Defs)
	}
	freeVGPRs, _ := f.CPU.Budget(f.CPU.MaxWaves)
	if defined <= freeVGPRs {
		return
	}
	chains := usedef.New(f.Function)
	s := &scheduler{f, chains, depgraph.NewBuilder(f.Function, chains), newGauge(f.Function), freeVGPRs}
	liveness := mir.NewLiveness(f.Function)
	for _, b := range f.Blocks() {
		s.reorder(b, liveness.Out(b))
	}
}

func (s *scheduler) reorder(b *mir.Block, out mir.LiveSet) {
	body := depgraph.Body(b)
	defined := 0 // no order can save more
	for _, inst := range body {
		defined += machine.CountVectors(inst.Defs)
	}
	if len(body) <= leastGain || defined < leastGain || slices.ContainsFunc(body, effect.SetsMode) {
		return
	}
	s.gauge.begin(body, out)
	for _, inst := range body {
		s.gauge.pass(inst)
	}
	before := s.gauge.end(out).Folded(s.f.CPU)
	if before.VGPRs <= s.freeVGPRs {
		return
	}
	s.gauge.begin(body, out)
	order := s.list(s.graphs.Build(body))
	after := s.gauge.end(out).Folded(s.f.CPU)
	if after.VGPRs+leastGain > before.VGPRs || after.SGPRs > max(before.SGPRs, freeSGPRs) {
		return
	}
	s.f.Rewrite("schedule", body[0], func() {
		for _, inst := range order {
			inst.Move(mir.AtEnd(b))
		}
	}, "another order of %v needs %d VGPRs, not %d", b, after.VGPRs, before.VGPRs)
}

func eraseBarriers(f *machine.Function) {
	for _, inst := range slices.Collect(f.Insts()) {
		if inst.Op == machine.SchedBarrier {
			inst.Erase()
		}
	}
}
