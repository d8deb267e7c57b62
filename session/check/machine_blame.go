package check

import (
	"errors"
	"sort"
	"strings"

	"wavestep/backend"
	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/trace"
	"wavestep/session/pipeline"
)

// Machine IR cannot be run before it has registers, so its timeline cannot be bisected
// as the IR's is. The blame goes to the first of these that explains the difference:
//
//  1. a stage that still works on IR, by bisection;
//  2. an optional rewrite, by compiling again without some;
//  3. the wait stage, if the simulator missed a wait;
//  4. the event that made the instruction at which the simulator stopped;
//  5. instruction selection, since the later stages have passed their checkers.

func (m *machine) blame(t *trial, code *executable, v verdict) (*Finding, error) {
	functions := calleesFirst([]*ir.Global{m.global})
	for _, g := range functions {
		if finding, err := t.blameIn(g, nil); finding != nil || err != nil {
			return finding, err
		}
	}
	v.differs = "in machine code, " + v.differs
	finding := t.finding(v)
	runs := map[*ir.Global]*pipeline.Run{}
	var rewrites []rewrite
	for i, g := range functions {
		run, err := m.checker.compiler.Record(m.ctx, g, nil)
		if err != nil {
			return nil, err
		}
		runs[g] = run
		for _, e := range optionalRewrites(run) {
			rewrites = append(rewrites, rewrite{i, e.Seq})
		}
	}
	differsUpTo := func(i int) bool { return m.differsWithout(t, functions, rewrites[i]) }
	if len(rewrites) > 0 && !differsUpTo(0) {
		r := rewrites[sort.Search(len(rewrites)-1, func(i int) bool { return differsUpTo(i + 1) })]
		finding.Run, finding.Seq = runs[functions[r.function]], r.seq
		return finding, nil
	}
	culprit, line := m.global, backend.Line{}
	if fault, ok := errors.AsType[*launch.Fault](v.err); ok {
		if g, at := code.lineAt(fault.Line); g != nil && runs[m.module.Lookup(g.Name)] != nil {
			culprit, line = m.module.Lookup(g.Name), at
		}
	}
	finding.Run = runs[culprit]
	var exact bool
	finding.Seq, exact = eventBehind(finding.Run, line, v.err)
	if !exact {
		finding.Problem += " (only finished code can run, so the cause may lie at another event of the back end)"
	}
	return finding, nil
}

// selection returns the first event of the stage that selects instructions, or else the last event.
func selection(timeline *trace.Timeline) trace.Seq {
	for _, e := range timeline.Events() {
		if e.Kind != trace.Select {
			continue
		}
		for e.Cause != trace.NoEvent {
			e = timeline.Event(e.Cause)
		}
		return e.Seq
	}
	return trace.Seq(timeline.Len() - 1)
}

// rewrite is an optional rewrite of machine code, in one of a list of functions.
type rewrite struct {
	function int
	seq      trace.Seq
}

func optionalRewrites(run *pipeline.Run) (rewrites []trace.Event) {
	for e := range run.Timeline.Between(selection(run.Timeline), trace.Seq(run.Timeline.Len()-1)) {
		if e.Kind == trace.Rewrite && !e.Required {
			rewrites = append(rewrites, e)
		}
	}
	return rewrites
}

// mostRounds bounds how often skipping some rewrites may lead others to fire.
const mostRounds = 8

// differsWithout reports whether the difference remains with no optional rewrite from one on.
func (m *machine) differsWithout(t *trial, functions []*ir.Global, first rewrite) bool {
	without, from := m.compiler, first.seq
	for _, g := range functions[first.function:] {
		for range mostRounds {
			run, err := without.Record(m.ctx, without.Module().Lookup(g.Name), nil)
			if err != nil {
				return true
			}
			var decisions []trace.Decision
			for _, e := range optionalRewrites(run) {
				if e.Seq >= from {
					decisions = append(decisions, e.Decision())
				}
			}
			if len(decisions) == 0 {
				break
			}
			without = without.Skipping(g, decisions...)
		}
		from = 0
	}
	code, err := build(without, m)
	return err != nil || m.simulate(t, code).differs != ""
}

// lineAt returns a line of the assembly, counted from 1, and the function whose timeline made it.
func (e *executable) lineAt(number int) (*ir.Global, backend.Line) {
	for _, f := range e.functions {
		before, _, _ := strings.Cut(e.text, f.Before)
		if at := number - 1 - strings.Count(before+f.Before, "\n"); at >= 0 && at < f.Lines.Len() {
			if f.Global.SplitFrom != nil {
				return f.Global.SplitFrom, f.Lines.At(at)
			}
			return f.Global, f.Lines.At(at)
		}
	}
	return nil, backend.Line{}
}

// eventBehind returns the event to blame for a fault at a line, which may be the zero
// line, and whether that is more than a guess.
func eventBehind(run *pipeline.Run, line backend.Line, fault error) (trace.Seq, bool) {
	for _, e := range run.Timeline.Events() {
		if e.Pass == waitStage && errors.Is(fault, launch.ErrMissingWait) {
			return e.Seq, true
		}
	}
	if line.Inst != 0 && run.Machine != nil {
		if born := run.Machine.Inst(line.Inst).Born(); born != trace.NoEvent {
			return born, false
		}
	}
	return selection(run.Timeline), false
}

const waitStage trace.Pass = "wait"
