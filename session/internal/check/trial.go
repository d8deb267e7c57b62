package check

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
)

// input is a launch that the user gave, or a call of our own, perhaps made into a launch.
type input struct {
	launch *launch.Launch // if set, it is what runs
	number int            // of the user's launch, from 1; or 0
	call   interp.Call
}

func (in *input) run(p *interp.Program, limits launch.Limits) (*interp.Outcome, error) {
	if in.launch != nil {
		return p.Launch(*in.launch, limits)
	}
	return p.Call(in.call, limits)
}

// trial is an input on which the original has a result.
type trial struct {
	*subject
	input
	want  *interp.Outcome
	raced bool // whether want.Undecided takes races into account
}

// verdict is what came of comparing one run with the original's. The zero verdict is agreement.
type verdict struct {
	differs string // how the run is wrong
	unsure  string // why nothing can be said
	err     error  // that the run ended with
}

// slowdown is how many times the original's instructions a correct compilation may
// execute: a 64-bit division becomes a loop. Beyond it the code is held not to end.
const slowdown = 2000

// limits returns those for compiled code, and whether reaching them proves an endless loop.
func (t *trial) limits() (limits launch.Limits, proof bool) {
	limits = t.request.Limits.OrDefault()
	enough := slowdown * (t.want.Steps + 100)
	proof, limits.Steps = enough <= limits.Steps, min(limits.Steps, enough)
	return limits, proof
}

// interpret runs the input on other bodies.
func (t *trial) interpret(p *interp.Program) verdict {
	limits, _ := t.limits()
	got, err := t.run(p, limits)
	_, isUndefined := errors.AsType[*interp.UndefinedError](err)
	return t.judge(got, err, isUndefined)
}

// judge compares a run with the original's. If it failed, wrong says whether that is the code's fault.
func (t *trial) judge(got *interp.Outcome, err error, wrong bool) verdict {
	var v verdict
	switch _, proof := t.limits(); {
	case err == nil:
		v = t.compare(got)
	case wrong, proof && errors.Is(err, launch.ErrStepLimit):
		v = verdict{differs: fmt.Sprintf("the original runs to its end, but now: %v", err), err: err}
	default:
		v = verdict{unsure: err.Error()}
	}
	if v.differs != "" {
		if why := t.undecided(); why != "" {
			return verdict{unsure: "the results differ, but " + why}
		}
	}
	return v
}

// undecided says why the original could itself have ended otherwise, or returns "".
func (t *trial) undecided() string {
	if t.want.Undecided == "" && !t.raced && (t.launch != nil || t.call.Group != launch.Dim3{}) {
		t.raced = true
		if again, err := t.run(t.reference(true), t.request.Limits); err == nil {
			t.want.Undecided = again.Undecided
		}
	}
	return t.want.Undecided
}

// observation is one thing that both runs leave behind.
type observation struct {
	name      func() string
	typ       *ir.Type // of the whole or, for a buffer, of each element
	want, got interp.Bytes
}

func (t *trial) compare(got *interp.Outcome) verdict {
	observations := []observation{{func() string { return "the result" }, t.global.ValueType.Elem, t.want.Result, got.Result}}
	for i, want := range t.want.Memory {
		if param := t.paramOf(i); want.Data != nil && got.Memory[i].Data != nil {
			observations = append(observations, observation{func() string { return "memory at " + t.body.Args()[param].String() }, t.elements[param], want, got.Memory[i]})
		}
	}
	variables, err := t.variables(got)
	if err != nil {
		return verdict{unsure: err.Error()}
	}
	var v verdict
	for _, o := range append(observations, variables...) {
		switch c := o.want.Compare(o.got); {
		case c.Mismatch >= 0:
			return verdict{differs: t.describeMismatch(o, c.Mismatch)}
		case c.Open > 0:
			v.unsure = o.name() + " differs, but the IR puts no bound on it"
		}
	}
	return v
}

// paramOf returns the first parameter that points to a buffer or object.
func (t *trial) paramOf(object int) int {
	if t.launch != nil {
		return object
	}
	return slices.IndexFunc(t.call.Args, func(a interp.Arg) bool { return a.Data == nil && a.Object == object })
}

// variables pairs the globals that either run touched. R600 code, which has no Variables, reports none.
func (t *trial) variables(got *interp.Outcome) ([]observation, error) {
	if got.Variables == nil {
		return nil, nil
	}
	touched := maps.Clone(t.want.Variables)
	maps.Copy(touched, got.Variables)
	var observations []observation
	for _, name := range slices.SortedFunc(maps.Keys(touched), func(a, b ir.Name) int { return strings.Compare(a.String(), b.String()) }) {
		g := t.module.Lookup(name)
		sides := [2]interp.Bytes{t.want.Variables[name], got.Variables[name]}
		for i := range sides {
			var err error
			if sides[i].Data == nil {
				if sides[i], err = t.original.Initial(g); err != nil {
					return nil, err
				}
			}
		}
		observations = append(observations, observation{g.String, g.ValueType, sides[0], sides[1]})
	}
	return observations, nil
}
