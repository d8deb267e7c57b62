package compilation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"wavestep/ir/source"
	"wavestep/ir/trace"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

func (*ours) Reruns() error { return nil }

func (c *ours) Options() (options []compiler.Option) {
	for _, s := range pipeline.Settings() {
		option := compiler.Option{Name: s.Name, Value: s.Get(new(c.pipeline.Config())), Choices: s.Choices}
		if s.Boolean {
			option.Choices = []string{"true", "false"}
		}
		options = append(options, option)
	}
	return options
}

func (c *ours) Setting(_ context.Context, name, value string) (compiler.Recompiler, error) {
	config := c.pipeline.Config()
	if err := config.Set(name, value); err != nil {
		return nil, err
	}
	next, err := c.pipeline.With(config)
	if err != nil {
		return nil, err
	}
	return New(next), nil
}

func (c *ours) Changes(other compiler.Recompiler) string {
	var parts []string
	theirs := other.(*ours).pipeline
	for _, setting := range pipeline.Settings() {
		value := setting.Get(new(c.pipeline.Config()))
		if value == setting.Get(new(theirs.Config())) {
			continue
		}
		if strings.Contains(value, ",") && value == setting.Get(new(pipeline.DefaultConfig())) {
			value = "default"
		}
		parts = append(parts, setting.Name+"="+cmp.Or(value, "none"))
	}
	if n := c.pipeline.NumSkips(); n != theirs.NumSkips() {
		parts = append(parts, view.Count(n, "skip"))
	}
	return source.Printable(strings.Join(parts, ", "))
}

func (c *ours) Toggling(_ context.Context, f debugger.Function, t debugger.Recorded) (compiler.Recompiler, error) {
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

func (c *ours) Outcome(_ context.Context, f debugger.Function) compiler.Outcome {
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
		for line := range function.Lines.All() {
			code.WriteString(line.Text + "\n")
		}
	}
	o.Code = code.String()
	addCosts(o.Costs, result.Functions)
	return o
}
