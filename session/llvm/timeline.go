package llvm

import (
	"context"
	"fmt"
	"io"
	"slices"

	"wavestep/analysis"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/llvm/internal/history"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/view"
)

// Timeline is one function's way through LLVM's passes.
type Timeline struct {
	debugger.Compiled
	run       *Run
	function  *logfile.Function
	history   *history.History
	cpu       *target.CPU
	doubt     string // why the CPU is only assumed, or ""
	remarks   remarks
	residency *analysis.Residency // nil if the log lacks the function's attributes
}

// viewSource adds to a history what only the rest of the log knows.
type viewSource struct {
	*history.History
	residency *analysis.Residency
}

func (s viewSource) Residency() *analysis.Residency { return s.residency }

// Open implements [debugger.Target].
func (r *Run) Open(ctx context.Context, f debugger.Function, progress debugger.Progress) (debugger.Timeline, error) {
	return r.Compile(ctx, f, progress)
}

// Compile infers a function's events.
func (r *Run) Compile(ctx context.Context, f debugger.Function, progress debugger.Progress) (compiler.Compilation, error) {
	function, err := r.function(f)
	if err != nil {
		return nil, err
	}
	t, err := r.infer(ctx, function, progress)
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (r *Run) timelineOf(ctx context.Context, name string) (*Timeline, error) {
	f, err := r.function(debugger.Function{Name: name})
	if err != nil {
		return nil, err
	}
	return r.infer(ctx, f, func(string) {})
}

// function finds one in the log. A what-if may have it in another place.
func (r *Run) function(f debugger.Function) (*logfile.Function, error) {
	all := r.log.Functions
	if f.Index < len(all) && all[f.Index].Name == f.Name {
		return all[f.Index], nil
	}
	if i := slices.IndexFunc(all, func(other *logfile.Function) bool { return other.Name == f.Name }); i >= 0 {
		return all[i], nil
	}
	return nil, fmt.Errorf("LLVM printed no @%s in this run", f.Name)
}

func (r *Run) infer(ctx context.Context, f *logfile.Function, progress debugger.Progress) (_ *Timeline, err error) {
	t := &Timeline{run: r, function: f}
	t.cpu, t.doubt = r.cpuFor(f)
	t.history, err = history.Build(ctx, r.log, f, t.cpu, &r.config, r.declarations, func(done int) {
		progress(fmt.Sprintf("reading LLVM's dumps of @%s: pass %d of %d", f.Name, done, len(f.Stages)))
	})
	if err != nil {
		return nil, err
	}
	t.history.ReadIR = t.readIR
	assembly, err := r.log.Text(f.Assembly)
	if err != nil {
		return nil, err
	}
	t.remarks = readRemarks(assembly)
	if g := r.declaration(f); g != nil {
		t.residency = analysis.NewResidency(t.cpu, g, t.remarks.ldsBytes(g)).Under(r.config.DispatchOf(g))
		if r.config.DispatchOf(g) != (analysis.Dispatch{}) { // llc's figure knows no launch
			delete(t.remarks, "Occupancy")
		}
	}
	t.Viewer = view.New(viewSource{t.history, t.residency})
	return t, nil
}

// Failure returns why the timeline ends in an error event, or nil.
func (t *Timeline) Failure() error { return t.history.Failure }

// Notice implements [debugger.Timeline].
func (t *Timeline) Notice() string {
	switch pass := t.Passes()[t.CurrentPass()]; {
	case len(t.Passes()) == 1 && t.passAtCursor().Machine() && t.run.Reruns() == nil:
		return "No pass was named for this machine IR, so none has run. `set start-after PASS` or `set run-pass PASS` runs some."
	case ownPass(t.passAtCursor().Stage) != "" && !pass.Failed:
		return "Events are inferred from LLVM's dumps. `enter` steps into our version of this pass, with its rewrites and queries."
	}
	return "Events are inferred from LLVM's dumps; the analyses are wavestep's own."
}

// Milestones implements [compiler.Compilation]. The input is a pass of its own here.
func (t *Timeline) Milestones() []compiler.Milestone { return compiler.PassEnds(t.Viewer) }

// passAtCursor returns the pass that the cursor is in. The failure that may end a timeline counts as the pass before it.
func (t *Timeline) passAtCursor() history.Pass {
	return t.history.Passes[min(t.CurrentPass(), len(t.history.Passes)-1)]
}

// WriteDump prints what LLVM printed after the pass at the cursor.
func (t *Timeline) WriteDump(w io.Writer) error {
	text, err := t.run.log.Text(t.passAtCursor().Span)
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	return err
}

// eventOf returns the event that opens the pass of a step that changed the function or,
// if that folded away, ends the one before.
func (t *Timeline) eventOf(s step) int {
	stage := s.changes[slices.IndexFunc(s.changes, func(c change) bool { return c.function == t.function })].index
	at := trace.Seq(0)
	for i, pass := range t.history.Passes {
		if pass.Index == stage {
			return t.Passes()[i].Begin
		} else if pass.Index < stage {
			at = pass.End
		}
	}
	return int(at)
}

// selection returns the event that opens the first pass on machine IR, or the last event if there is none.
func (t *Timeline) selection() int {
	if i := slices.IndexFunc(t.history.Passes, history.Pass.Machine); i >= 0 {
		return t.Passes()[i].Begin
	}
	return t.Len() - 1
}
