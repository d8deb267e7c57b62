package pipeline

import (
	"context"

	"wavestep/analysis"
	"wavestep/backend"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// progressEvery is how many events lie between two looks at the context.
const progressEvery = 4096

// Run is one function's recorded compilation. Function and Machine are in the
// state at the timeline's cursor, which starts on the last event.
type Run struct {
	Timeline *trace.Timeline // has at least one event
	Function *ir.Function
	CPU      *target.CPU
	Dispatch analysis.Dispatch // of a kernel
	Machine  *mir.Unit         // nil if the back end did not get that far
	Code     []*backend.Code   // of the function's parts and then its own; empty without a back end or after a failure
	Err      error             // the failure that ended the timeline with an error event
}

// Record compiles a function with a recorder attached, and tells progress, which may
// be nil, how many events there are from time to time. It fails only if the function
// cannot be read or ctx ends; any other failure is the last event of the timeline.
func (p *Pipeline) Record(ctx context.Context, g *ir.Global, progress func(events int)) (*Run, error) {
	cpu, err := p.options.CPUFor(g)
	if err != nil {
		return nil, err
	}
	f, err := g.Body()
	if err != nil {
		return nil, err
	}
	run, rec := &Run{Function: f, CPU: cpu, Dispatch: p.config.DispatchOf(g)}, p.attachRecorder(f)
	var abandoned error
	rec.Watch = func(next trace.Seq) {
		if next >= p.config.EventLimit() {
			abandoned = p.config.TooManyEvents(g.String())
		} else if next%progressEvery == 0 {
			abandoned = ctx.Err()
			if progress != nil {
				progress(int(next))
			}
		}
		if abandoned != nil {
			rec.Watch = nil
			panic(abandoned)
		}
	}
	run.Err = p.compileInto(run, g)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	rec.Watch = nil
	if abandoned != nil {
		run.Err = abandoned
	}
	run.endTimeline(rec)
	return run, nil
}

func (p *Pipeline) compileInto(run *Run, g *ir.Global) (err error) {
	defer trace.Recover(&err, "the pipeline", g)
	if err := p.runPasses(g, run.Function, p.config.Passes); err != nil || !p.config.Backend {
		return err
	}
	result, err := p.runBackend(g, run.Function)
	run.Machine, run.Code = result.Unit, result.Functions
	return err
}

// endTimeline sees to it that there is an event, and that a failure is the last.
func (run *Run) endTimeline(rec *trace.Recorder) {
	switch last := rec.Latest(); {
	case run.Err != nil && last >= 0 && rec.Event(last).Kind == trace.Failure:
		rec.Reword(trace.Say("%v", run.Err))
	case run.Err != nil:
		_ = rec.RunPass("compile", "goes on towards machine code", func() error { return run.Err })
	case last < 0:
		_ = rec.RunPass("verify", "only reads the function, since no pass is selected", func() error { return nil })
	}
	run.Function.Record(nil)
	run.Function.Trim()
	if run.Machine != nil {
		run.Machine.Trim()
	}
	run.Timeline = rec.Timeline()
}
