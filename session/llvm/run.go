// Package llvm opens the real LLVM's compilations in the debugger: from an installed
// llc, or from a log that llc or opt printed under -print-after-all or -print-changed.
//
// LLVM prints only the code between its passes. So the events here are inferred from
// the differences, and there are no visits, queries or DeadVals among them.
package llvm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"wavestep/analysis"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/session/internal/suggest"
	"wavestep/session/llvm/internal/history"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// Run is the dumps of one run of llc or opt. It is not safe for concurrent use.
type Run struct {
	input  pipeline.Input
	config pipeline.Config
	log    *logfile.Log
	module contextCache

	assumesCPU bool
}

func newRun(input pipeline.Input, config pipeline.Config, log *logfile.Log) (*Run, error) {
	if len(log.Functions) > 0 {
		return &Run{input: input, config: config, log: log, assumesCPU: namesNoCPU(input, config.Options)}, nil
	}
	err := fmt.Errorf("%s has no whole dump of a function; -print-after-all and plain -print-changed make logs that can be read", input.Name)
	if log.Fault != "" {
		err = errors.New(log.Fault)
	}
	return nil, errors.Join(err, log.Close())
}

// Unpack opens what [Run.Pack] returned, without starting any program.
func Unpack(packed []byte, input pipeline.Input, config pipeline.Config) (*Run, error) {
	log, err := logfile.Read(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("cannot unpack LLVM's log: %w", err)
	}
	return newRun(input, config, log)
}

// Pack returns the whole log, compressed.
func (r *Run) Pack() ([]byte, error) {
	var packed bytes.Buffer
	err := r.log.Pack(&packed)
	return packed.Bytes(), err
}

// Close releases the log.
func (r *Run) Close() error { return r.log.Close() }

// Input returns what LLVM was given. For a saved log it has only the log's name.
func (r *Run) Input() pipeline.Input { return r.input }

// Config returns the options that the run was opened with.
func (r *Run) Config() pipeline.Config { return r.config }

// Fault returns what LLVM said when it failed, or that the log is cut off, or nil.
func (r *Run) Fault() error {
	if r.log.Fault == "" {
		return nil
	}
	return errors.New(r.log.Fault)
}

// Assembly returns the code that llc wrote. A saved log has none.
func (r *Run) Assembly() (string, error) { return r.log.Text(r.log.Assembly) }

// Functions returns the one name given or, for "", those of all functions in the order of the log.
func (r *Run) Functions(only string) ([]string, error) {
	if only != "" {
		f, err := r.function(only)
		if err != nil {
			return nil, err
		}
		return []string{f.Name}, nil
	}
	names := make([]string, len(r.log.Functions))
	for i, f := range r.log.Functions {
		names[i] = f.Name
	}
	return names, nil
}

// PassNames returns the name and the label of each pass in the log, even of those that fold away.
func (r *Run) PassNames() []string {
	names := []string{history.InputPass}
	for _, pass := range r.log.Passes {
		names = append(names, pass.Name, history.Label(pass.Name))
	}
	return names
}

func (r *Run) function(name string) (*logfile.Function, error) {
	for _, spelling := range []string{name, bareName(name)} {
		if i := slices.IndexFunc(r.log.Functions, func(f *logfile.Function) bool { return f.Name == spelling }); i >= 0 {
			return r.log.Functions[i], nil
		}
	}
	names, _ := r.Functions("")
	return nil, suggest.Unknown("function", bareName(name), names, "LLVM printed none of that name")
}

// Timeline is one function's way through LLVM's passes.
type Timeline struct {
	*view.Viewer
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

// Timeline infers a function's events. It tells progress, which may be nil, how far it is.
func (r *Run) Timeline(ctx context.Context, function string, progress func(done, of int)) (*Timeline, error) {
	f, err := r.function(function)
	if err != nil {
		return nil, err
	}
	t := &Timeline{run: r, function: f}
	t.cpu, t.doubt = r.cpuFor(f)
	t.history, err = history.Build(ctx, r.log, f, t.cpu, func(done int) {
		if progress != nil {
			progress(done, len(f.Stages))
		}
	})
	if err != nil {
		return nil, err
	}
	assembly, err := r.log.Text(f.Assembly)
	if err != nil {
		return nil, err
	}
	t.remarks = readRemarks(assembly)
	if g := r.declaration(f); g != nil {
		t.residency = analysis.NewResidency(t.cpu, g, t.remarks.ldsBytes(g))
	}
	t.Viewer = view.New(viewSource{t.history, t.residency})
	return t, nil
}

// Failure returns why the timeline ends in an error event, or nil.
func (t *Timeline) Failure() error { return t.history.Failure }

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

// EventOf returns the event that opens the pass of a step that changed the function or,
// if that folded away, ends the one before.
func (t *Timeline) EventOf(step Step) int {
	stage := step.changes[slices.IndexFunc(step.changes, func(c change) bool { return c.function == t.function })].index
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

// Selection returns the event that opens the first pass on machine IR, or the last event if there is none.
func (t *Timeline) Selection() int {
	if i := slices.IndexFunc(t.history.Passes, history.Pass.Machine); i >= 0 {
		return t.Passes()[i].Begin
	}
	return t.Len() - 1
}
