package check

import (
	"errors"
	"fmt"
	"slices"

	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/session/pipeline"
)

// Foreign is what another compiler made of the input. It is checked in place of our own work.
type Foreign struct {
	Stages   []Stage
	Assembly string // may be empty
}

// Stage is the whole module after one of that compiler's passes.
type Stage struct {
	Pass    string
	Changed []string // the names of the functions that differ from the stage before
	Text    func() (string, error)
}

// compareForeign runs each stage, and then the assembly, on the inputs that the original has results for.
func (c *checker) compareForeign() (*Finding, error) {
	foreign, trials := c.request.Foreign, c.foreignTrials()
	for i, stage := range foreign.Stages {
		if finding, err := c.compareStage(stage, trials); err != nil {
			return nil, err
		} else if finding != nil {
			finding.Stage = i
			return finding, nil
		}
	}
	code, err := c.loadForeign()
	for _, t := range trials {
		var v verdict
		switch {
		case c.ctx.Err() != nil:
			return nil, c.ctx.Err()
		case err != nil:
			v.unsure = firstLine(err.Error())
		case t.launch == nil:
			continue
		default:
			v = (&machine{subject: t.subject}).simulate(t, code)
		}
		switch {
		case v.differs != "":
			finding := t.foreignFinding(v)
			finding.Stage = len(foreign.Stages)
			return finding, nil
		case v.unsure != "":
			c.noteGap(t.global, notSimulated+v.unsure)
		default:
			for _, g := range t.want.Called {
				c.coverage[g.Name].Simulated++
			}
		}
	}
	for _, s := range c.subjects {
		if c.coverage[s.global.Name].Simulated == 0 {
			c.noteGap(s.global, notSimulated+"no kernel that could be launched runs it")
		}
	}
	return nil, nil
}

// foreignTrials makes launches of a kernel's inputs where it can, since passes
// turn its arguments into loads from memory that only a launch has.
func (c *checker) foreignTrials() (trials []*trial) {
	for _, s := range c.subjects {
		s.original = s.reference(false)
		for _, in := range s.agreed {
			if s.global.IsKernel() {
				if t := (&machine{subject: s}).adapt(in); t != nil {
					trials = append(trials, t)
					continue
				}
			}
			if want, err := in.run(s.original, c.request.Limits); err == nil {
				trials = append(trials, &trial{subject: s, input: in, want: want})
			}
		}
	}
	return trials
}

func (c *checker) compareStage(stage Stage, trials []*trial) (*Finding, error) {
	if trials = c.affected(trials, stage.Changed); len(trials) == 0 {
		return nil, nil
	}
	text, err := stage.Text()
	if err != nil {
		return nil, err
	}
	p, unread := pipeline.Open(pipeline.Input{Name: stage.Pass, Text: text}, c.compiler.Config())
	programs := map[*subject]*interp.Program{}
	for _, t := range trials {
		if err := c.ctx.Err(); err != nil {
			return nil, err
		}
		var v verdict
		if unread != nil {
			v.unsure = firstLine(unread.Error())
		} else if g := p.Module().Lookup(t.global.Name); g == nil || g.Source == nil {
			continue // inlined, and gone
		} else {
			if programs[t.subject] == nil {
				programs[t.subject] = interp.New(p.Module(), (*ir.Global).Body, t.options())
			}
			moved := *t
			moved.call.Function = g
			limits, _ := t.limits()
			got, err := moved.run(programs[t.subject], limits)
			_, isUndefined := errors.AsType[*interp.UndefinedError](err)
			if got != nil {
				got.Variables = nil // passes rearrange them
			}
			v = t.judge(got, err, isUndefined)
		}
		if v.differs != "" {
			return t.foreignFinding(v), nil
		} else if v.unsure != "" {
			c.noteGap(t.global, fmt.Sprintf("the IR after %s was not compared: %s", stage.Pass, firstLine(v.unsure)))
		}
	}
	return nil, nil
}

// affected returns the trials that run one of some functions. Any may run one that a pass has added.
func (c *checker) affected(trials []*trial, functions []string) []*trial {
	changed := map[*ir.Global]bool{}
	for _, name := range functions {
		g := c.module.Lookup(ir.Name{Text: name})
		if g == nil {
			return trials
		}
		changed[g] = true
	}
	return slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool {
		return !slices.ContainsFunc(t.want.Called, func(g *ir.Global) bool { return changed[g] })
	})
}

func (c *checker) loadForeign() (*executable, error) {
	text := c.request.Foreign.Assembly
	if text == "" {
		return nil, errors.New("the log has none")
	}
	program, err := Load("assembly", text)
	return &executable{Simulator: program, text: text}, err
}

func (t *trial) foreignFinding(v verdict) *Finding {
	finding := &Finding{Input: t.describeInput(), Problem: v.differs}
	for _, g := range t.want.Called {
		finding.Ran = append(finding.Ran, pipeline.FunctionName(g))
	}
	return finding
}
