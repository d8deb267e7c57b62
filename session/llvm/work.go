package llvm

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"wavestep/session/compiler"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// Work implements [compiler.Compiler]. The original is the module as LLVM first printed it.
func (r *Run) Work() (compiler.Work, error) {
	if r.log.Failed { // After an error LLVM goes on, with poison for what it refused.
		return compiler.Work{}, r.Fault()
	}
	if call := r.lastCall(); call != nil && call.readsMIR() {
		work, err := compiler.MachineInput(r.input, r.config)
		if err != nil {
			return work, err
		}
		return work, r.addMachineWork(work.Foreign)
	}
	steps := r.steps()
	if len(steps) == 0 {
		return compiler.Work{}, cmp.Or(r.Fault(), errors.New("the log has no IR to compare with"))
	}
	original, err := steps[0].Text()
	if err != nil {
		return compiler.Work{}, cmp.Or(r.Fault(), err)
	}
	config := r.config
	config.Passes, config.Backend, config.RunLine = nil, false, 0 // a dump has none
	p, err := pipeline.Open(pipeline.Input{Name: r.input.Name + " as LLVM printed it", Text: original}, config)
	if err != nil {
		return compiler.Work{}, err
	}
	steps = steps[1:]
	foreign := &compiler.Foreign{Machine: r.hasMachineIR()}
	for _, step := range steps {
		foreign.Stages = append(foreign.Stages, step.Stage)
	}
	foreign.Blame = func(ctx context.Context, stage int, ran []string) (view.Event, string, error) {
		return r.blame(ctx, steps[stage], ran)
	}
	return compiler.Work{Pipeline: p, Foreign: foreign}, r.addMachineWork(foreign)
}

func (r *Run) hasMachineIR() bool {
	return slices.ContainsFunc(r.log.Functions, func(f *logfile.Function) bool {
		return slices.ContainsFunc(f.Stages, func(s logfile.Stage) bool { return s.Form == logfile.MIR })
	})
}

// blame returns a step's event on the timeline of a function that it changed, and that ran if one did.
func (r *Run) blame(ctx context.Context, s step, ran []string) (event view.Event, doubt string, err error) {
	executed := slices.IndexFunc(s.Changed, func(name string) bool { return slices.Contains(ran, name) })
	t, err := r.timelineOf(ctx, s.Changed[max(executed, 0)])
	if err != nil {
		return view.Event{}, "", err
	}
	if s.afterLoopPass != "" {
		doubt = "the fault may also be in " + s.afterLoopPass + ", which printed only its loop"
	}
	return t.Word(t.eventOf(s)), doubt, nil
}
