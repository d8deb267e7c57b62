package check

import (
	"cmp"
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
	world  interp.World
	// reached has the blocks that the original enters, once the input is kept.
	reached []*blockTally
}

func (in *input) run(p *interp.Program, limits launch.Limits) (*interp.Outcome, error) {
	p.World = in.world
	if in.launch != nil {
		return p.Launch(*in.launch, limits)
	}
	return p.Call(in.call, limits)
}

// items returns how many work-items run.
func (in *input) items() int {
	if in.launch != nil {
		return product(in.launch.GridSize())
	}
	return product(in.call.Group) * product(in.call.Groups)
}

func product(size launch.Dim3) int {
	return int(max(size[0], 1)) * int(max(size[1], 1)) * int(max(size[2], 1))
}

// trial is an input on which the original has a result.
type trial struct {
	*subject
	input
	level level
	want  *interp.Outcome
	raced bool // whether want.Undecided takes races into account
	pace  pace
	// skipped names the stages since the last that agreed, none of which could be compared.
	skipped []string
}

// verdict is what came of comparing one run with the original's. The zero verdict is agreement.
type verdict struct {
	differs string // how the run is wrong
	kind    Kind   // of that, unless it is a wrong result
	unsure  string // why nothing can be said
	err     error  // that the run ended with
	// execution repeats the run, if that was of machine code and differs.
	execution *Execution
}

// slowdown is how many times the original's instructions compiled code gets at first. Nearly all
// needs less, so that an endless loop is found soon again once the full limit has shown one.
const slowdown = 2000

// pace is what a trial has learnt of how long compiled code runs.
type pace uint8

const (
	usual   pace = iota
	slow         // a run needed more than the first allowance, and ended
	endless      // a run did not end within the full limit
)

// execute runs compiled code, and reports whether it is held not to end.
func (t *trial) execute(run func(launch.Limits) error) (neverEnds bool, err error) {
	full := t.request.Limits.OrDefault()
	first := full
	first.Steps = slowdown * (t.want.Steps + 100)
	first.GroupSteps = first.Steps
	generous := first.Steps <= full.Steps
	if t.pace != slow && generous {
		err = run(first)
		timedOut := errors.Is(err, launch.ErrStepLimit)
		if !timedOut || t.pace == endless || errors.Is(err, launch.ErrEndless) {
			return timedOut, err
		}
		t.pace = slow
	}
	if generous {
		full.GroupSteps = max(full.GroupSteps, first.Steps)
	}
	err = run(full)
	if generous && errors.Is(err, launch.ErrStepLimit) {
		t.pace = endless
		return true, err
	}
	return errors.Is(err, launch.ErrEndless), err
}

// interpret runs the input on other bodies.
func (t *trial) interpret(p *interp.Program) verdict {
	var got *interp.Outcome
	neverEnds, err := t.execute(func(limits launch.Limits) (err error) {
		got, err = t.run(p, limits)
		return err
	})
	if got != nil && t.request.Foreign != nil {
		got.Variables = nil // LLVM's passes rearrange them
	}
	_, isUndefined := errors.AsType[*interp.UndefinedError](err)
	return t.judge(got, err, isUndefined || neverEnds)
}

// judge compares a run with the original's. If it failed, wrong says whether that is the code's fault.
func (t *trial) judge(got *interp.Outcome, err error, wrong bool) verdict {
	var v verdict
	switch {
	case err == nil:
		v = t.compare(got)
	case wrong:
		v = verdict{differs: fmt.Sprintf("the original runs to its end, but now: %v", err), kind: Fault, err: err}
		if errors.Is(err, launch.ErrStepLimit) {
			v.kind = Hang
		}
	default:
		v = verdict{unsure: err.Error(), err: err}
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
	if t.want.Undecided == "" && t.request.Foreign != nil {
		t.want.Undecided = t.effectLLVMMayChange()
	}
	if t.want.Undecided == "" && !t.raced && t.items() > 1 {
		t.raced = true
		if again, err := t.run(t.program(racing, t.level), t.request.Limits); err == nil {
			t.want.Undecided = again.Undecided
		}
	}
	return t.want.Undecided
}

// passStage notes the verdict on one of a row of stages, unless it is a difference.
func (t *trial) passStage(name string, v verdict) {
	switch {
	case v.unsure == "":
		t.skipped = nil
	case !slices.Contains(t.skipped, name):
		t.skipped = append(t.skipped, name)
	}
}

// finding starts the report of a difference. A stage that could not be compared may be its true source.
func (t *trial) finding(v verdict) *Finding {
	problem := v.differs
	if len(t.skipped) > 0 {
		problem += fmt.Sprintf("; the IR after %s could not be compared, so the fault may lie there", strings.Join(t.skipped, ", "))
	}
	return &Finding{Kind: cmp.Or(v.kind, WrongResult), Input: t.describeInput(), Problem: problem, Execution: v.execution}
}

// observation is one thing that both runs leave behind.
type observation struct {
	name      func() string
	typ       *ir.Type // of the whole or, for a buffer, of each element
	want, got interp.Bytes
	origin    int // where in them the name points
}

func (t *trial) compare(got *interp.Outcome) verdict {
	observations := []observation{{name: func() string { return "the result" }, typ: t.global.ValueType.Elem, want: t.want.Result, got: got.Result}}
	for i, want := range t.want.Memory {
		if param := t.paramOf(i); want.Data != nil && got.Memory[i].Data != nil {
			o := observation{name: func() string { return "memory at " + t.body.Args()[param].String() }, typ: t.elements[param], want: want, got: got.Memory[i]}
			if t.number == 0 {
				o.origin = t.call.Args[param].Offset
			}
			observations = append(observations, o)
		}
	}
	variables, err := t.variables(got)
	if err != nil {
		return verdict{unsure: err.Error()}
	}
	v := t.compareEffects(got.Effects)
	if v.differs != "" {
		return v
	}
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
	for _, name := range sortedNames(touched) {
		g := t.module.Lookup(name)
		sides := [2]interp.Bytes{t.want.Variables[name], got.Variables[name]}
		for i := range sides {
			var err error
			if sides[i].Data == nil {
				if sides[i], err = t.program(reference, t.level).Initial(g); err != nil {
					return nil, err
				}
			}
		}
		if t.level == machineLevel && got.Variables[name].Data == nil { // it has the same bytes as ever, and they are no poison
			sides[1] = interp.Bytes{Data: sides[1].Data}
		}
		observations = append(observations, observation{name: g.String, typ: g.ValueType, want: sides[0], got: sides[1]})
	}
	return observations, nil
}
