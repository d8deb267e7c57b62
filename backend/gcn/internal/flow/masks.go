package flow

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
	"wavestep/ir/trace"
)

// Masks adds the wave graph, and the code that keeps EXEC right along it.
func Masks(f *machine.Function) {
	p, rec := newPlan(f), f.Recorder()
	rec.Say(trace.Insert, trace.Ref{}, "orders the blocks of %v, and adds the path of the wave", f.IR.Global())
	rec.Fold(p.buildWaveGraph)
	for i := range p.stops {
		s := &p.stops[i]
		if !s.guarded {
			p.lowerPhis(s)
			continue
		}
		scope := rec.Begin(trace.Visit, s.block.Ref(), nil)
		p.lowerPhis(s)
		p.setExec(s, scope)
		scope.End()
	}
	for _, s := range p.stops {
		if branch := s.block.Last(); branch.Op == machine.BranchLanes {
			rec.Say(trace.Replace, branch.Ref(), "the wave runs both sides of the branch in %v, %v first", s.block, p.stops[s.next].block)
			rec.Fold(func() { branch.Set(mir.Content{Op: mir.Jump}) })
		}
	}
}

// arrival returns the block at which the wave reaches a stop.
func (s *stop) arrival() *mir.Block {
	if s.guarded {
		return s.guard
	}
	return s.block
}

func (p *plan) buildWaveGraph() {
	for i := range p.stops {
		if s := &p.stops[i]; s.guarded {
			s.guard = p.f.NewBlock(s.block.Name+".guard", s.block.Source)
		}
	}
	var layout []*mir.Block
	for i := range p.stops {
		s := &p.stops[i]
		if s.guarded {
			layout = append(layout, s.guard)
			source, end := p.stops[s.dominator].block.Last().Source(), mir.Jump
			if p.needsSkip(s) {
				skip := p.f.NewBlock(s.block.Name+".skip", s.block.Source)
				layout, end = append(layout, skip), machine.BranchNoLanes
				mir.Insert(mir.AtEnd(skip), source, mir.Content{Op: mir.Jump})
				mir.Connect(mir.WaveGraph, s.guard, skip)
				mir.Connect(mir.WaveGraph, skip, p.stops[s.waiting].guard)
			}
			mir.Insert(mir.AtEnd(s.guard), source, mir.Content{Op: end})
			mir.Connect(mir.WaveGraph, s.guard, s.block)
		}
		layout = append(layout, s.block)
		if s.next != nowhere {
			mir.Connect(mir.WaveGraph, s.block, p.stops[s.next].arrival())
			continue
		}
		for _, succ := range s.block.Lane().Succs {
			mir.Connect(mir.WaveGraph, s.block, succ)
		}
	}
	p.f.SetBlocks(layout)
}

// atExit adds an instruction just before a block's terminator.
func atExit(b *mir.Block, content mir.Content) {
	mir.Insert(mir.Before(b.Last()), b.Last().Source(), content)
}

// lanesOf returns a temp that holds the lanes of a stop, from the end of its block on.
func (p *plan) lanesOf(s *stop) mir.Operand {
	if !s.saved.IsTemp() {
		s.saved = p.f.NewTemp(p.f.Mask(), nil)
		atExit(s.block, machine.Copy(s.saved, p.f.Exec()))
	}
	return s.saved
}

// setExec makes the guard of a stop switch on the lanes that are due there.
func (p *plan) setExec(s *stop, event trace.Scope) {
	exec, dominator := p.f.Exec(), &p.stops[s.dominator]
	preds := s.block.Lane().Preds
	switch {
	case s.rejoins:
		event.Describe(trace.Say("all the lanes of %v meet again at %v: EXEC is restored", dominator.block, s.block))
		atExit(s.guard, machine.Real(p.f.Set.Mask.Mov, exec, p.lanesOf(dominator)))
	case len(preds) == 1:
		condition, op, holds := dominator.block.Last().Args()[0], p.f.Set.Mask.And, "holds"
		if dominator.block.Lane().Succs[1] == s.block {
			op, holds = p.f.Set.Mask.AndN2, "fails"
		}
		event.Describe(trace.Say("%v runs for the lanes of %v in which the divergent condition %s", s.block, dominator.block, holds))
		atExit(s.guard, machine.Real(op, exec, p.lanesOf(dominator), condition))
	default:
		event.Describe(trace.Say("lanes come to %v along %d edges at different times: a mask collects them", s.block, len(preds)))
		everyLane := slices.Repeat([]mir.Operand{mir.Imm(-1, p.f.Mask().Size)}, len(preds))
		atExit(s.guard, machine.Real(p.f.Set.Mask.Mov, exec, p.collect(s, p.f.Mask(), nil, everyLane, true)))
	}
}
