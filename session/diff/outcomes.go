package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"wavestep/ir/launch"
	"wavestep/ir/source"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/execution"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

// Outcomes compares what two runs of one compiler make of a function, and what its launches in a plan take.
func Outcomes(ctx context.Context, before, after compiler.Recompiler, f debugger.Function, plan execution.Plan) *Comparison {
	was, now := before.Outcome(ctx, f), after.Outcome(ctx, f)
	c := &Comparison{
		Before: cmp.Or(before.Changes(after), "before"),
		After:  cmp.Or(after.Changes(before), "after"),
		Figures: figures(was.Costs, now.Costs, compiler.IRInstructions, compiler.VGPRs, compiler.SGPRs,
			compiler.Instructions, compiler.Spills, compiler.ScratchBytes, compiler.Occupancy),
		IR:   view.NewDiff("IR after the passes", was.IR, now.IR),
		Code: view.NewDiff("machine code", was.Code, now.Code),
	}
	c.noteAssumed(was.CPU, now.CPU)
	c.noteFailure(c.Before, was.Err)
	c.noteFailure(c.After, now.Err)
	launches := slices.DeleteFunc(slices.Clone(plan.Launches), func(l launch.Launch) bool { return !symbol.Names(l.Kernel, f.Name) })
	if len(launches) == 0 || was.Err != nil || now.Err != nil {
		return c
	}
	a, b := Side{Compiler: before}, Side{Compiler: after}
	timed := func(side *Side, name string) compiler.Costs {
		if err := side.Time(launches, plan.Limits); err != nil {
			c.noteFailure(name, err)
			return nil
		}
		return side.launchCosts(f.Name)
	}
	c.Figures = append(c.Figures, figures(timed(&a, c.Before), timed(&b, c.After), compiler.Executed, compiler.Cycles)...)
	return c
}

func (c *Comparison) noteFailure(run string, err error) {
	if err != nil {
		c.Failures = append(c.Failures, source.Printable(fmt.Sprintf("%s: %v", run, err)))
	}
}
