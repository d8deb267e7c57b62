package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/source"
	"wavestep/session/compiler"
	"wavestep/session/pipeline"
)

// Execution is machine code with one input, for the debugger to step.
type Execution struct {
	Assembly string
	Launch   launch.Launch
	Limits   launch.Limits
	// Number is that of the user's launch, from 1, or 0 for an input that was made.
	Number int
	// Input words the input, and Callee is the function that it is for if the kernel only calls that.
	Input, Callee string
}

func (m *machine) execution(t *trial, code *executable) *Execution {
	e := &Execution{Assembly: code.text, Launch: m.launchFor(t), Limits: m.request.Limits, Number: t.number, Input: source.Printable(t.describeInput())}
	if m.harness != nil {
		e.Callee = pipeline.FunctionName(m.global)
	}
	return e
}

// Launched returns a compiler's code for the kernel of a launch, with all that it calls.
func Launched(c compiler.Compiler, l launch.Launch) (*Execution, error) {
	work, err := c.Work()
	if err != nil {
		return nil, err
	}
	kernels, err := work.Pipeline.Functions(l.Kernel)
	if err != nil {
		return nil, err
	}
	l.Kernel = kernels[0].Name.Text
	e := &Execution{Launch: l}
	if work.Foreign != nil {
		e.Assembly = work.Foreign.Assembly
	} else if work.Pipeline.Config().Backend {
		e.Assembly, _, err = assemblyOf(work.Pipeline, kernels)
	}
	if e.Assembly == "" {
		return nil, cmp.Or(err, errNoCode)
	}
	return e, err
}

var errNoCode = errors.New("the compilation stops before machine code")

// Example makes inputs for one function as a check does, and returns its code with the one that reaches most of it.
func Example(ctx context.Context, of compiler.Compiler, options Options) (*Execution, error) {
	work, err := of.Work()
	if err != nil {
		return nil, err
	}
	if work.Foreign == nil && !work.Pipeline.Config().Backend {
		return nil, errNoCode
	}
	// The search runs without passes, so that one which is wrong does not end it.
	config := work.Pipeline.Config()
	config.Passes = nil
	original, err := work.Pipeline.With(config)
	if err != nil {
		return nil, err
	}
	found, err := original.Functions(options.Function)
	if err != nil {
		return nil, err
	}
	c := newChecker(ctx, original, Request{Function: found[0], Seed: options.Seed, Limits: options.Limits})
	s, err := c.newSubject(found[0])
	if err != nil {
		return nil, err
	}
	if x := s.search(math.MaxInt); x.err != nil {
		return nil, x.err
	}
	if len(s.kept) == 0 {
		return nil, fmt.Errorf("no input could be made for %v: %s", s.global, s.tally.coverage(s.global, "none reaches it").Gap)
	}
	c.compiler, c.request.Foreign = work.Pipeline, work.Foreign
	m, code, err := s.onlyMachine()
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(s.kept, func(a, b input) int { return cmp.Or(len(b.reached)-len(a.reached), b.items()-a.items()) })
	for _, in := range s.kept {
		var t *trial
		if t, err = m.adapt(in, machineLevel); err == nil {
			return m.execution(t, code), nil
		}
	}
	return nil, fmt.Errorf("no input could be made for %v: %w", s.global, err)
}

// onlyMachine builds the code of a checker's one subject.
func (s *subject) onlyMachine() (*machine, *executable, error) {
	if s.request.Foreign != nil {
		f := s.newForeignCode()
		code, err := f.loadAssembly()
		return f.machines[s].machine, code, cmp.Or(err, f.machines[s].unlinked)
	}
	m := s.machines(calleesFirst([]*ir.Global{s.global}))[0]
	code, err := build(m.compiler, m)
	return m, code, err
}
