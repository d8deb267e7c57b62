package compilation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/trace"
	"wavestep/passes"
	"wavestep/session/compiler"
	"wavestep/session/pipeline"
)

// Save implements [compiler.Saver].
func (t *timeline) Save(context.Context) (compiler.LitTest, error) {
	pass := t.Passes()[t.CurrentPass()]
	defer t.run.Timeline.Goto(t.run.Timeline.Cursor())
	t.run.Timeline.Goto(trace.Seq(pass.Begin) - 1)
	if unit := t.run.Machine; unit != nil && len(unit.Functions()) > 0 {
		return compiler.LitTest{}, fmt.Errorf("%s works on wavestep's own machine IR, which llc cannot read; save works up to selection, and with --llvm in every pass", pass.Name)
	}
	own := t.run.Function.Global()
	var module strings.Builder
	err := t.pipeline.Module().Write(&module, func(g *ir.Global) (*ir.Function, error) {
		if g == own {
			return t.run.Function, nil
		}
		return g.Body()
	})
	if err != nil {
		return compiler.LitTest{}, err
	}
	test := compiler.LitTest{State: fmt.Sprintf("the state of %v before %s", own, pass.Name), Module: module.String()}
	m := t.pipeline.Module()
	target := fmt.Sprintf("-mtriple=%s -mcpu=%s", cmp.Or(m.Triple, m.DefaultTriple, pipeline.DefaultTriple), t.run.CPU.Name)
	if features := t.pipeline.RunLine().Features(); features != "" {
		target += " -mattr=" + features
	}
	target = strings.Join(slices.Insert(t.pipeline.Config().LLVMFlags(), 0, target), " ")
	if _, err := passes.Lookup(pass.Name); err == nil {
		test.Run = fmt.Sprintf("opt %s %s -S -o - %%s", target, pipeline.OptFlag(pass.Name))
	} else {
		test.Run = fmt.Sprintf("llc %s -o - %%s", target)
		test.Notes = append(test.Notes, fmt.Sprintf("LLVM does not have wavestep's stage %s, so the RUN line runs all of llc.", pass.Name))
	}
	if len(slices.Collect(m.Definitions())) > 1 {
		test.Notes = append(test.Notes, "The other functions are as the input has them.")
	}
	return test, nil
}
