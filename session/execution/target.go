package execution

import (
	"context"
	"fmt"

	"wavestep/backend"
	"wavestep/backend/gcn/object"
	"wavestep/ir/launch"
	"wavestep/ir/source"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/view"
)

// Target is one launch of GCN code, as a [debugger.Target] with one timeline.
type Target struct {
	compiler compiler.Compiler
	program  *object.Program
	assembly string // what the compiler made; empty if the input is finished code
	launch   launch.Launch
	limits   launch.Limits
	// about says what runs, and notice what a user must not forget about that.
	about, notice string
}

// Functions returns the kernel.
func (t *Target) Functions(string) ([]debugger.Function, error) {
	return []debugger.Function{{Name: source.Printable(t.launch.Kernel)}}, nil
}

// PassNames implements [debugger.Target].
func (*Target) PassNames() []string { return nil }

// Panes implements [debugger.Target].
func (*Target) Panes() []view.Pane { return view.ExecutionPanes() }

// Open runs the launch twice: for its findings, and then for its snapshots.
func (t *Target) Open(ctx context.Context, _ debugger.Function, progress debugger.Progress) (debugger.Timeline, error) {
	program := backend.PrepareSteps(t.program)
	findings, length, err := t.sanitize(ctx, program, progress)
	if err != nil {
		return nil, err
	}
	tape, err := record(program, t.launch, t.limits, length, func(steps int) error {
		progress(fmt.Sprintf("taking snapshots: %d of %s", steps, view.Count(length, "instruction")))
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	timeline := &Timeline{target: t, tape: tape, code: newCode(t), readers: map[*debugger.Condition]*reader{}}
	if err := timeline.code.link(ctx, timeline.code.functionAt(timeline.PC()), progress); err != nil {
		return nil, err
	}
	timeline.findings = timeline.place(timeline.code.consultIR(findings, progress))
	return timeline, nil
}

// stepsPerLook is how many instructions run between two looks at the context.
const stepsPerLook = 1 << 16

// sanitize returns the findings of the launch, and how many instructions it executes.
func (t *Target) sanitize(ctx context.Context, program *backend.Steppable, progress debugger.Progress) ([]launch.Finding, int, error) {
	limits := t.limits
	limits.Sanitized = true
	m, err := program.Start(t.launch, limits, nil)
	if err != nil {
		return nil, 0, err
	}
	for !m.Done() {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		progress("looking for faults: " + view.Count(int(m.Steps()), "instruction"))
		_ = m.RunTo(m.Steps() + stepsPerLook) // the tape meets the fault again
	}
	return m.Findings(), int(m.Steps()), nil
}
