package compilation

import (
	"errors"
	"fmt"
	"strings"

	"wavestep/ir/trace"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/pipeline"
)

func (c *ours) Config() pipeline.Config { return c.pipeline.Config() }
func (c *ours) NumSkips() int           { return c.pipeline.NumSkips() }

func (c *ours) With(config pipeline.Config) (compiler.Recompiler, error) {
	next, err := c.pipeline.With(config)
	if err != nil {
		return nil, err
	}
	return New(next), nil
}

func (c *ours) Toggling(f debugger.Function, t debugger.Timeline) (compiler.Recompiler, error) {
	seq, isDecision := t.View().Decision()
	g, e := c.definitions[f.Index], t.View().Raw(seq)
	switch skipped := c.pipeline.Skips(g, e.Decision()); {
	case !isDecision || e.Kind == trace.Decline && !skipped:
		return nil, errors.New("the cursor is not on a rewrite; `rewrite` goes to the next one")
	case e.Required:
		return nil, fmt.Errorf("%s cannot be skipped: there is no code without it", e.Rule)
	case skipped:
		return New(c.pipeline.Allowing(g, e.Decision())), nil
	}
	return New(c.pipeline.Skipping(g, e.Decision())), nil
}

func (c *ours) Outcome(f debugger.Function) compiler.Outcome {
	g := c.definitions[f.Index]
	body, err := c.pipeline.Body(g)
	if body == nil {
		return compiler.Outcome{Err: err}
	}
	o := compiler.Outcome{IR: body.String(), Costs: compiler.Costs{}}
	o.CPU, _ = c.pipeline.Options().CPUFor(g) // Compile reports a failure
	for _, part := range body.WithParts() {
		for range part.Insts() {
			o.Costs[compiler.IRInstructions]++
		}
	}
	result, err := c.pipeline.Compile(g)
	if err != nil {
		o.Err = err
		return o
	}
	var code strings.Builder
	for _, function := range result.Functions {
		for _, line := range function.Lines {
			code.WriteString(line.Text + "\n")
		}
	}
	o.Code = code.String()
	addCosts(o.Costs, result.Functions)
	return o
}
