package check

import (
	"errors"
	"fmt"
	"slices"

	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

func (c *checker) tryLaunches() (*Finding, error) {
	subjects := map[*ir.Global]*subject{}
	for i := range c.request.Launches {
		l := &c.request.Launches[i]
		g := c.module.Lookup(ir.Name{Text: l.Kernel})
		switch {
		case g == nil || g.Source == nil:
			return nil, fmt.Errorf("launch %d: %s defines no kernel named %q", i+1, c.module.File, l.Kernel)
		case c.request.Function != nil && !slices.Contains(calleesFirst([]*ir.Global{g}), c.request.Function):
			continue
		case subjects[g] == nil:
			var err error
			if subjects[g], err = c.newSubject(g); err != nil {
				return nil, err
			}
		}
		if finding, err := subjects[g].tryLaunch(input{launch: l, number: i + 1}); finding != nil || err != nil {
			return finding, err
		}
	}
	return nil, nil
}

func (s *subject) tryLaunch(in input) (*Finding, error) {
	gap := func(why string) { s.noteGap(s.global, fmt.Sprintf("launch %d: %s", in.number, why)) }
	size := in.launch.GroupSize()
	required, isRequired := target.RequiredWorkGroupSize(s.global)
	if _, most := target.FlatWorkGroupSize(s.global); groupLen(size) > most || isRequired && required != [3]int{int(size[0]), int(size[1]), int(size[2])} {
		gap(fmt.Sprintf("the kernel's attributes rule out a work-group of %v", size))
		return nil, nil
	}
	want, err := in.run(s.original, s.request.Limits)
	if _, ran := errors.AsType[*interp.Error](err); ran {
		gap("the original fails: " + err.Error())
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("launch %d: %w", in.number, err)
	}
	t := &trial{subject: s, input: in, want: want}
	switch v := t.interpret(s.compiled); {
	case v.differs != "":
		return t.blame(v)
	case v.unsure != "":
		gap(v.unsure)
		return nil, nil
	}
	s.agreed = append(s.agreed, in)
	for _, g := range want.Called {
		s.coverage[g.Name].Compared++
	}
	return nil, nil
}

// What one function gets of our own inputs. Work is counted in instructions of the
// original, each weighted by the size of the work-group.
const (
	mostInputs     = 256
	leastInputs    = 16
	workPerSubject = 100_000
	keptInputs     = 24
)

// stepsPerInput are tried in turn until some input ends: many make a loop endless.
var stepsPerInput = []uint64{1_000, 30_000, 300_000}

func (s *subject) tryOwnInputs() (*Finding, error) {
	defer func() { s.original, s.compiled = nil, nil }() // decoded code is large
	if why := uncallable(s.global); why != "" {
		s.noteGap(s.global, why)
		return nil, nil
	}
	allowances := stepsPerInput
	if s.request.Limits.Steps != 0 {
		allowances = []uint64{s.request.Limits.Steps}
	}
	for roomy := false; ; {
		r := round{subject: s, roomy: roomy, limits: s.request.Limits}
		r.limits.Steps = allowances[0]
		switch finding, err := r.run(); {
		case finding != nil || err != nil || len(s.agreed) > 0:
			return finding, err
		case r.timedOut && len(allowances) > 1:
			allowances = allowances[1:]
		case r.undefined && !roomy:
			roomy = true
		default:
			s.noteGap(s.global, r.gap)
			return nil, nil
		}
	}
}

// round is a series of our own inputs under one limit.
type round struct {
	*subject
	limits launch.Limits
	roomy  bool // see generator

	gap                 string // why an input did not count
	timedOut, undefined bool   // whether the original was so on some input
}

func (r *round) run() (*Finding, error) {
	inputs, covered := newGenerator(r.body, r.request.Seed), r.coverage[r.global.Name]
	inputs.roomy = r.roomy
	var work uint64
	for n := 0; n < leastInputs || n < mostInputs && work < workPerSubject && !r.roomy; n++ {
		in := input{call: inputs.next()}
		weight := uint64(1 + groupLen(in.call.Group)/4)
		want, err := in.run(r.original, r.limits)
		if err != nil {
			if refusal, ok := errors.AsType[*interp.UnsupportedError](err); ok {
				r.gap = refusal.Error()
			} else if r.gap == "" {
				r.gap = "the original fails on every input tried: " + err.Error()
			}
			if _, ok := errors.AsType[*interp.UndefinedError](err); ok {
				r.undefined = true
			}
			if work += workPerSubject / mostInputs; errors.Is(err, launch.ErrStepLimit) {
				r.timedOut, work = true, work+r.limits.Steps*weight
			}
			continue
		}
		work += want.Steps * weight
		t := &trial{subject: r.subject, input: in, want: want}
		switch v := t.interpret(r.compiled); {
		case v.differs != "":
			return t.blame(v)
		case v.unsure != "":
			r.gap = v.unsure
		default:
			if covered.Compared++; r.request.Foreign != nil || len(r.agreed) < keptInputs && (covered.Compared <= keptInputs/2 || covered.Compared%16 == 0) {
				r.agreed = append(r.agreed, in)
			}
		}
	}
	return nil, nil
}

// maxValueSize bounds the parameters and results for which inputs are made.
const maxValueSize = 64 << 10

// uncallable says why no input can be made for a function, or returns "".
func uncallable(g *ir.Global) string {
	types := []*ir.Type{g.ValueType.Elem}
	for i := range g.ValueType.Fields {
		types = append(types, valueType(g, i))
	}
	for _, t := range types {
		if t.Scalable || t.Opaque || t.Kind > ir.StructKind || g.Module.Layout.Size(t) > maxValueSize {
			return fmt.Sprintf("no input can be made with a value of type %v", t)
		}
	}
	return ""
}
