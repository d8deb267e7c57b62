package diff

import (
	"cmp"
	"fmt"
	"strings"

	"wavestep/ir/source"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// Outcomes compares what two runs of one compiler make of a function.
func Outcomes(before, after compiler.Recompiler, f debugger.Function) *Comparison {
	was, now := before.Outcome(f), after.Outcome(f)
	c := &Comparison{
		Before: cmp.Or(Changes(before, after), "before"),
		After:  cmp.Or(Changes(after, before), "after"),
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

// Changes words what one run has that another has not.
func Changes(run, other compiler.Recompiler) string {
	var parts []string
	for _, setting := range pipeline.Settings() {
		value := setting.Get(new(run.Config()))
		if value == setting.Get(new(other.Config())) {
			continue
		}
		if strings.Contains(value, ",") && value == setting.Get(new(pipeline.DefaultConfig())) {
			value = "default"
		}
		parts = append(parts, setting.Name+"="+cmp.Or(value, "none"))
	}
	if n := run.NumSkips(); n != other.NumSkips() {
		parts = append(parts, view.Count(n, "skip"))
	}
	return source.Printable(strings.Join(parts, ", "))
}
