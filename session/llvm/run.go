// Package llvm opens the real LLVM's compilations in the debugger: from an installed
// llc, or from a log that llc or opt printed under -print-after-all or -print-changed.
//
// LLVM prints only the code between its passes. So the events here are inferred from
// the differences, and there are no visits, queries or DeadVals among them.
package llvm

import (
	"bytes"
	"errors"
	"fmt"

	"wavestep/ir/source"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/llvm/internal/history"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
	"wavestep/session/symbol"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// Run is the dumps of one run of llc or opt. It is not safe for concurrent use.
type Run struct {
	input  pipeline.Input
	config pipeline.Config
	log    *logfile.Log
	module contextCache
	call   *invocation // nil for a saved log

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

// Unpack opens the log in a header from [Run.Header], without starting any program.
func Unpack(packed []byte, input pipeline.Input, config pipeline.Config) (compiler.Compiler, error) {
	log, err := logfile.Read(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("cannot unpack LLVM's log: %w", err)
	}
	run, err := newRun(input, config, log)
	if err != nil {
		return nil, err
	}
	return run, nil
}

// Header implements [compiler.Compiler]. It has the whole log, compressed.
func (r *Run) Header() (transcript.Header, error) {
	var packed bytes.Buffer
	err := r.log.Pack(&packed)
	return transcript.Header{Options: r.config.Spelled(), File: r.input.Name, Input: r.input.Text, LLVMLog: packed.Bytes()}, err
}

// Close releases the log.
func (r *Run) Close() error { return r.log.Close() }

// Input returns what LLVM was given. For a saved log it has only the log's name.
func (r *Run) Input() pipeline.Input { return r.input }

// Title implements [compiler.Compiler].
func (r *Run) Title() string {
	if r.input.Text == "" {
		return source.Printable(r.input.Name)
	}
	return source.Printable(r.input.Name) + " in LLVM"
}

// Concurrent implements [compiler.Compiler].
func (*Run) Concurrent() bool { return false }

// Panes implements [debugger.Target].
func (*Run) Panes() []view.Pane { return view.CompilationPanes() }

// Fault returns what LLVM said when it failed, or that the log is cut off, or nil.
func (r *Run) Fault() error {
	if r.log.Fault == "" {
		return nil
	}
	return errors.New(r.log.Fault)
}

// Functions returns the one of a name or, for "", all in the order of the log.
func (r *Run) Functions(only string) ([]debugger.Function, error) {
	names := make([]string, len(r.log.Functions))
	all := make([]debugger.Function, len(names))
	for i, f := range r.log.Functions {
		names[i], all[i] = f.Name, debugger.Function{Name: f.Name, Index: i}
	}
	if only == "" {
		return all, nil
	}
	i, err := symbol.Find(names, only, "LLVM printed none of that name")
	if err != nil {
		return nil, err
	}
	return all[i : i+1], nil
}

// PassNames returns the name and the label of each pass in the log, even of those that fold away.
func (r *Run) PassNames() []string {
	names := []string{history.InputPass}
	for _, pass := range r.log.Passes {
		names = append(names, pass.Name, history.Label(pass.Name))
	}
	return names
}
