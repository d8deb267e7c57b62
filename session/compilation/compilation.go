// Package compilation offers our own compiler to the debugger, and to the jobs that need no cursor.
package compilation

import (
	"context"
	"fmt"
	"slices"

	"wavestep/backend"
	"wavestep/ir"
	"wavestep/ir/source"
	"wavestep/ir/target"
	"wavestep/passes"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/internal/recorded"
	"wavestep/session/pipeline"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// ours is a pipeline as a compiler.
type ours struct {
	pipeline    *pipeline.Pipeline
	definitions []*ir.Global
}

// New returns the compiler that a pipeline is.
func New(p *pipeline.Pipeline) compiler.Recompiler {
	return &ours{p, slices.Collect(p.Module().Definitions())}
}

// Open reads an input for our compiler.
func Open(in pipeline.Input, config pipeline.Config) (compiler.Recompiler, error) {
	p, err := pipeline.Open(in, config)
	if err != nil {
		return nil, err
	}
	return New(p), nil
}

func (c *ours) Functions(name string) ([]debugger.Function, error) {
	globals, err := c.pipeline.Functions(name)
	if err != nil || len(globals) == 0 {
		return nil, err
	}
	first := slices.Index(c.definitions, globals[0])
	functions := make([]debugger.Function, len(globals))
	for i, g := range globals {
		functions[i] = debugger.Function{Name: pipeline.FunctionName(g), Index: first + i}
	}
	return functions, nil
}

func (c *ours) Open(ctx context.Context, f debugger.Function, progress debugger.Progress) (debugger.Timeline, error) {
	return c.Compile(ctx, f, progress)
}

func (c *ours) Compile(ctx context.Context, f debugger.Function, progress debugger.Progress) (compiler.Compilation, error) {
	g := c.definitions[f.Index]
	run, err := c.pipeline.Record(ctx, g, func(events int) {
		progress(fmt.Sprintf("recording %v, function %d of %d: %s", g, f.Index+1, len(c.definitions), view.Count(events, "event")))
	})
	if err != nil {
		return nil, err
	}
	return &timeline{debugger.Compiled{Viewer: recorded.View(run)}, run, c.pipeline}, nil
}

// PassNames has the stages of every back end, since each function may have a CPU of its own.
func (*ours) PassNames() (names []string) {
	for _, pass := range passes.All() {
		names = append(names, string(pass.Name), pass.Label)
	}
	for _, cpu := range target.CPUs() {
		for _, stage := range backend.Stages(cpu) {
			if !slices.Contains(names, string(stage.Name)) {
				names = append(names, string(stage.Name), stage.Label)
			}
		}
	}
	return names
}

func (*ours) Panes() []view.Pane      { return view.CompilationPanes() }
func (*ours) Concurrent() bool        { return true }
func (c *ours) Input() pipeline.Input { return c.pipeline.Input() }
func (c *ours) Title() string         { return source.Printable(c.Input().Name) }
func (*ours) Fault() error            { return nil }
func (*ours) Close() error            { return nil }

func (c *ours) Work() (compiler.Work, error) { return compiler.Work{Pipeline: c.pipeline}, nil }

func (c *ours) AssumedCPU(function string) string {
	if cpu := c.pipeline.AssumedCPU(function); cpu != nil {
		return cpu.Name
	}
	return ""
}

func (c *ours) Header() (transcript.Header, error) {
	in := c.Input()
	return transcript.Header{Options: c.pipeline.Config().Spelled(), File: in.Name, Input: in.Text}, nil
}

// timeline is one function's recorded compilation.
type timeline struct {
	debugger.Compiled
	run      *pipeline.Run
	pipeline *pipeline.Pipeline
}

func (t *timeline) Failure() error { return t.run.Err }
func (*timeline) Notice() string   { return "" }

func (t *timeline) Milestones() []compiler.Milestone {
	return append([]compiler.Milestone{{Name: "input"}}, compiler.PassEnds(t.Viewer)...)
}
