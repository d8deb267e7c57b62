package check

import (
	"cmp"
	"slices"

	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/session/compiler"
	"wavestep/session/pipeline"
)

// markIndirect finds the functions that LLVM's passes fit to their callers, so that they run
// only through those. Callees come first in the list.
func (c *checker) markIndirect(functions []*ir.Global) {
	usesLDS := map[*ir.Global]bool{}
	for _, g := range functions {
		usesLDS[g] = slices.ContainsFunc(g.Mentions(), func(used *ir.Global) bool { return used.Space == ir.LocalSpace || usesLDS[used] })
		switch t := c.tallies[g.Name]; {
		case g.IsKernel():
		case g.Linkage.IsLocal():
			t.indirect = true
			t.drop("passes may fit an internal function to its callers, so it runs only through them")
		case usesLDS[g]:
			t.indirect = true
			t.drop("its local variables get their places from a kernel, so it runs only through one")
		}
	}
}

// compareForeign runs each stage, and then the assembly, on the inputs that the original has results for.
func (c *checker) compareForeign() (*Finding, error) {
	trials := c.foreignTrials()
	c.added, c.licences = c.newAddedGlobals(), map[*trial]string{}
	for i, stage := range c.request.Foreign.Stages {
		finding, err := c.compareStage(stage, trials)
		if finding != nil {
			finding.Stage = i
		}
		if finding != nil || err != nil {
			return finding, err
		}
	}
	if !c.request.Foreign.Machine {
		return nil, nil
	}
	return c.compareForeignCode(trials)
}

// foreignTrials makes launches of a kernel's inputs where it can, since passes
// turn its arguments into loads from memory that only a launch has.
func (c *checker) foreignTrials() (trials []*trial) {
	for _, s := range c.subjects {
		for _, in := range s.kept {
			if s.global.IsKernel() {
				if t, err := (&machine{subject: s}).adapt(in, irLevel); err == nil {
					trials = append(trials, t)
					continue
				}
			}
			if want, err := in.run(s.program(reference, irLevel), c.request.Limits); err == nil {
				trials = append(trials, &trial{subject: s, input: in, want: want})
			}
		}
	}
	return trials
}

func (c *checker) compareStage(stage compiler.Stage, trials []*trial) (*Finding, error) {
	trials = c.affected(trials, stage.Changed)
	if len(trials) == 0 {
		return nil, nil
	}
	text, err := stage.Text()
	if err != nil {
		return nil, err
	}
	p, unread := pipeline.Open(pipeline.Input{Name: stage.Pass, Text: text + c.added.missingFrom(text)}, c.compiler.Config())
	programs := map[interp.Options]*interp.Program{}
	var attempts []attempt
	for _, t := range trials {
		if err := c.ctx.Err(); err != nil {
			return nil, err
		}
		c.licences[t] = cmp.Or(c.licences[t], t.licenceOf(stage.Pass))
		var v verdict
		if unread != nil {
			v.unsure = unread.Error()
		} else if g := p.Module().Lookup(t.global.Name); g == nil || g.Source == nil {
			continue // inlined, and gone
		} else if t.launch == nil && g.ValueType.String() != t.global.ValueType.String() {
			v.unsure = "its type is now " + g.ValueType.String() // so its arguments and result have other bytes
		} else {
			options := t.options(irLevel)
			if programs[options] == nil {
				programs[options] = interp.New(p.Module(), (*ir.Global).Body, options)
			}
			moved := *t
			moved.call.Function = g
			v = t.excuseVariadics("the IR after "+stage.Pass, moved.interpret(programs[options]))
		}
		if v.differs != "" && c.licences[t] != "" {
			v = t.excuse("the IR after "+stage.Pass, c.licences[t])
		}
		if v.differs != "" {
			return t.foreignFinding(v), nil
		}
		t.passStage(stage.Pass, v)
		attempts = append(attempts, attempt{t.subject, t.input, v.unsure})
	}
	account(attempts, "the IR after "+stage.Pass)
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

func (t *trial) foreignFinding(v verdict) *Finding {
	finding := t.finding(v)
	for _, g := range t.want.Called {
		finding.Ran = append(finding.Ran, pipeline.FunctionName(g))
	}
	return finding
}
