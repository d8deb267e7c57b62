package execution

import (
	"context"
	"errors"
	"fmt"

	"wavestep/backend"
	"wavestep/ir/launch"
	"wavestep/session/compiler"
	"wavestep/session/view"
)

// Profile is what a launch took.
type Profile struct {
	// Cycles is the estimate for the whole launch, and Total sums up its instructions, those of callees too.
	Cycles int
	Total  launch.Profile
	// Annotation is the kernel's, with the launch added.
	Annotation *view.Annotation
}

// Time runs a launch of the kernel that an annotation is of, on the code of the compiler which gave that.
func Time(ctx context.Context, c compiler.Compiler, a *view.Annotation, l launch.Launch, limits launch.Limits) (Profile, error) {
	l.Kernel, limits.Timed = a.Function, true
	t, err := Plan{Launches: []launch.Launch{l}, Limits: limits}.Target(ctx, c, 1, "")
	if err != nil {
		return Profile{}, err
	}
	result, err := t.runWhole(ctx)
	if err != nil {
		return Profile{}, err
	} else if result.Timing == nil {
		return Profile{}, errors.New("there is no estimate of cycles for this CPU")
	}
	total, lines := result.Timing.Total(), t.linesOf(a)
	byLine, elsewhere := make([]launch.Profile, len(a.Code)), uint64(0)
	for _, inst := range result.Timing.Insts {
		if line, own := lines[inst.Index]; own {
			byLine[line].Add(inst.Profile)
		} else {
			elsewhere += inst.Count
		}
	}
	var note string
	if percent := 100 * elsewhere / max(total.Count, 1); percent > 0 {
		note = fmt.Sprintf("%d%% of the executed instructions are in callees or inline assembly, and count at no line", percent)
	}
	a = a.With(byLine, note)
	if result.Timing.Sampled < result.Executed {
		a = a.With(nil, "the launch's figures are extrapolated from a sample of its work-groups")
	}
	return Profile{int(result.Timing.Cycles), total, a}, nil
}

// runWhole returns as soon as it is interrupted. The launch then goes on unheard, up to its limit of steps.
func (t *Target) runWhole(ctx context.Context) (*launch.Result, error) {
	var result *launch.Result
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if fault := recover(); fault != nil {
				err = fmt.Errorf("internal error: %v", fault)
			}
			done <- err
		}()
		result, err = backend.Prepare(t.program).Run(t.launch, t.limits)
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// linesOf returns the index in an annotation's code of each instruction of the kernel.
func (t *Target) linesOf(a *view.Annotation) map[int]int {
	c, lines := newCode(t), map[int]int{}
	pc, _ := c.Find(c.Kernel(t.launch.Kernel).Entry)
	end := c.functionAt(pc).end
	for i, line := range a.Code {
		if line.Kind != view.InstLine {
			continue
		}
		for pc < end && t.assembly != "" && !c.spells(pc, line.Text) {
			pc++
		}
		if pc < end {
			lines[pc] = i
			pc++
		}
	}
	return lines
}
