package check

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"wavestep/backend"
	"wavestep/ir"
	"wavestep/ir/trace"
	"wavestep/ir/verify"
)

// point is a state in which the IR is whole: just after an outermost rewrite, or at
// the end of a pass.
type point struct {
	event trace.Seq // to blame
	state trace.Seq // the last event under it
}

func points(timeline *trace.Timeline) []point {
	var all []point
	for seq := trace.Seq(0); int(seq) < timeline.Len(); seq++ {
		switch first := seq; timeline.Event(seq).Kind {
		case trace.Rewrite:
			for int(seq)+1 < timeline.Len() && timeline.Event(seq+1).Cause >= first {
				seq++
			}
			all = append(all, point{first, seq})
		case trace.PassEnd, trace.Failure:
			all = append(all, point{seq, seq})
		}
	}
	return all
}

// firstWrong bisects a timeline for a point that differs, after one that does not. It returns
// false if the last point is right.
func firstWrong(timeline *trace.Timeline, points []point, judge func() verdict) (event trace.Seq, wrong verdict, found bool) {
	guess := false
	at := sort.Search(len(points), func(i int) bool {
		timeline.Goto(points[i].state)
		v := judge()
		if v.differs != "" {
			wrong = v
		} else {
			guess = v.unsure != ""
		}
		return v.differs != ""
	})
	if at == len(points) {
		return trace.NoEvent, verdict{}, false
	}
	if guess {
		wrong.differs += "; the IR just before could not be compared, so the fault may lie at an earlier event of this pass"
	}
	return points[at].event, wrong, true
}

func invalid(f *ir.Function) string {
	if err := verify.Function(f); err != nil {
		return "the IR is no longer valid: " + err.Error()
	}
	return ""
}

// blameFailure finds the event behind a pass or stage that failed.
func (c *checker) blameFailure(g *ir.Global, failure error) (*Finding, error) {
	run, err := c.compiler.Record(c.ctx, g, nil)
	if err != nil {
		return nil, err
	}
	f, timeline := run.Function, run.Timeline
	last := timeline.Event(trace.Seq(timeline.Len() - 1))
	if last.Kind != trace.Failure {
		return nil, failure
	}
	finding := &Finding{Kind: PassFailure, Run: run, Seq: last.Seq, Problem: failure.Error()}
	if blunder, ok := errors.AsType[*backend.Blunder](run.Err); ok {
		finding.Seq = blunder.Event
		return finding, nil
	}
	ofPass := slices.DeleteFunc(points(timeline), func(p point) bool { return p.event < last.Cause })
	event, wrong, found := firstWrong(timeline, ofPass, func() verdict { return verdict{differs: invalid(f)} })
	if found {
		finding.Kind = InvalidIR
	}
	if found && event != last.Seq {
		finding.Seq, finding.Problem = event, wrong.differs
	}
	return finding, nil
}

// mixture gives the input's bodies for some functions, and the compiled ones for the rest.
func (c *checker) mixture(original []*ir.Global, special *ir.Global, body *ir.Function) ir.Bodies {
	return func(g *ir.Global) (*ir.Function, error) {
		switch {
		case g == special:
			return body, nil
		case slices.Contains(original, g):
			return g.Body()
		}
		return c.compiler.Body(g)
	}
}

// blame finds the event behind a difference that the IR passes make. Callees are
// switched to their compiled bodies before their callers, which may have inlined them.
func (t *trial) blame(whole verdict) (*Finding, error) {
	functions := calleesFirst([]*ir.Global{t.global})
	at := sort.Search(len(functions)-1, func(i int) bool {
		return t.interpretBodies(t.mixture(functions[i+1:], nil, nil)).differs != ""
	})
	finding, err := t.blameIn(functions[at], functions[at+1:])
	if finding == nil && err == nil {
		err = fmt.Errorf("%s: %s, but not when compiled again", t.describeInput(), whole.differs)
	}
	return finding, err
}

// blameIn bisects one function's timeline. It returns nil if the function's IR stays right.
func (t *trial) blameIn(g *ir.Global, original []*ir.Global) (*Finding, error) {
	run, err := t.compiler.Record(t.ctx, g, nil)
	if err != nil {
		return nil, err
	}
	f, timeline := run.Function, run.Timeline
	judge := func() verdict {
		if problem := invalid(f); problem != "" {
			return verdict{differs: problem, kind: InvalidIR}
		}
		return t.interpretBodies(t.mixture(original, g, f))
	}
	// A pass that ends with valid IR may have it in pieces on the way.
	judgeWhole := func() verdict {
		if problem := invalid(f); problem != "" {
			return verdict{unsure: problem}
		}
		return t.interpretBodies(t.mixture(original, g, f))
	}
	// Find the pass first: a later one may hide the difference, or stop with the IR in pieces.
	all := points(timeline)
	for start, end := 0, 0; end < len(all); end++ {
		last := timeline.Event(all[end].event)
		if last.Kind != trace.PassEnd {
			continue
		}
		timeline.Goto(all[end].state)
		if v := judge(); v.differs == "" {
			t.passStage(string(last.Pass), v)
			start = end + 1
			continue
		}
		if invalid(f) == "" {
			judge = judgeWhole
		}
		event, wrong, _ := firstWrong(timeline, all[start:end+1], judge)
		finding := t.finding(wrong)
		finding.Run, finding.Seq = run, event
		return finding, nil
	}
	return nil, nil
}
