package session

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"wavestep/session/internal/check"
	"wavestep/session/llvm"
	"wavestep/session/pipeline"
)

// CheckLLVM looks for the first of LLVM's passes that changes what the IR computes, and then
// compares the code that llc wrote. The original is the module as LLVM first printed it.
func CheckLLVM(ctx context.Context, run *llvm.Run, options CheckOptions) (*Verdict, error) {
	steps := run.Steps()
	if len(steps) == 0 {
		return nil, cmp.Or(run.Fault(), errors.New("the log has no IR to compare with"))
	}
	original, err := steps[0].Text()
	if err != nil {
		return nil, cmp.Or(run.Fault(), err)
	}
	config := run.Config()
	config.Passes, config.Backend = nil, false
	p, err := pipeline.Open(pipeline.Input{Name: run.Input().Name + " as LLVM printed it", Text: original}, config)
	if err != nil {
		return nil, err
	}
	steps = steps[1:]
	foreign := &check.Foreign{}
	if foreign.Assembly, err = run.Assembly(); err != nil {
		return nil, err
	}
	for _, step := range steps {
		foreign.Stages = append(foreign.Stages, check.Stage{Pass: step.Pass, Changed: step.Functions, Text: step.Text})
	}
	v, finding, err := verdictOn(ctx, p, options, foreign)
	if err != nil {
		return nil, err
	} else if finding == nil {
		return v, run.Fault()
	}
	function := finding.Ran[0]
	if finding.Stage < len(steps) {
		changed := steps[finding.Stage].Functions
		function = changed[max(slices.IndexFunc(changed, func(name string) bool { return slices.Contains(finding.Ran, name) }), 0)]
	}
	t, err := run.Timeline(ctx, function, nil)
	if err != nil {
		return nil, err
	}
	seq, problem := t.Selection(), finding.Problem+"; the fault is in selection or a later pass"
	if finding.Stage < len(steps) {
		step := steps[finding.Stage]
		if seq, problem = t.EventOf(step), finding.Problem; step.AfterLoopPass != "" {
			problem += "; the fault may also be in " + step.AfterLoopPass + ", which printed only its loop"
		}
	}
	v.blame(t.Word(seq), finding.Input, problem)
	return v, nil
}
