package diff

import (
	"cmp"
	"context"
	"fmt"

	"wavestep/ir/source"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/view"
)

// Outcomes compares what two runs of one compiler make of a function.
func Outcomes(ctx context.Context, before, after compiler.Recompiler, f debugger.Function) *Comparison {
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
	return c
}

func (c *Comparison) noteFailure(run string, err error) {
	if err != nil {
		c.Failures = append(c.Failures, source.Printable(fmt.Sprintf("%s: %v", run, err)))
	}
}
