// Package llvm opens the real LLVM's compilations in the debugger: from an installed
// llc, or from a log that llc or opt printed under -print-after-all or -print-changed.
//
// LLVM prints only the code between its passes. So the events here are inferred from
// the differences, and there are no visits or queries among them.
package llvm

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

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
	input        pipeline.Input
	config       pipeline.Config
	log          *logfile.Log
	module       contextCache
	declarations history.Declarations

	calls    []invocation // nil unless this process ran them
	family   *family
	whatIf   whatIf
	outcomes map[string]compiler.Outcome // by function

	assumesCPU bool
}

func newRun(input pipeline.Input, config pipeline.Config, log *logfile.Log) (*Run, error) {
	log.Fault = strings.ReplaceAll(log.Fault, "<stdin>", input.Name)
	if len(log.Functions) > 0 {
		r := &Run{input: input, config: config, log: log, declarations: history.Declarations{}, outcomes: map[string]compiler.Outcome{},
			assumesCPU: namesNoCPU(input, config)}
		r.family = &family{first: r, runs: map[string]*rerun{}}
		return r, nil
	}
	err := fmt.Errorf("%s has no whole dump of a function; -print-after-all and plain -print-changed make logs that can be read", input.Name)
	if log.Fault != "" {
		err = errors.New(log.Fault)
	}
	return nil, errors.Join(err, log.Close())
}

// Unpack opens the runs in a transcript, without starting any program.
func Unpack(t *transcript.Transcript, input pipeline.Input, config pipeline.Config) (compiler.Compiler, error) {
	run, err := unpack(t.LLVMLog, input, config)
	if err != nil {
		return nil, err
	}
	run.family.listed = t.LLVMOptions
	for _, record := range t.Records {
		for _, kept := range record.Runs {
			run.family.runs[kept.WhatIf] = &rerun{kept: kept}
		}
	}
	return run, nil
}

func unpack(packed []byte, input pipeline.Input, config pipeline.Config) (*Run, error) {
	log, err := logfile.Read(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("cannot unpack LLVM's log: %w", err)
	}
	return newRun(input, config, log)
}

func (r *Run) pack() ([]byte, error) {
	var packed bytes.Buffer
	err := r.log.Pack(&packed)
	return packed.Bytes(), err
}

// Header implements [compiler.Compiler]. It has the whole log, compressed.
func (r *Run) Header() (transcript.Header, error) {
	packed, err := r.pack()
	return transcript.Header{Options: r.config.Spelled(), File: r.input.Name, Input: r.input.Text,
		LLVMLog: packed, LLVMOptions: r.family.listed}, err
}

// Close releases the log, and those of all what-ifs.
func (r *Run) Close() error {
	err := r.family.first.log.Close()
	for _, other := range r.family.runs {
		if other.run != nil {
			err = errors.Join(err, other.run.log.Close())
		}
	}
	return err
}

// lastCall returns the program that ran last, or nil for a saved log.
func (r *Run) lastCall() *invocation {
	if len(r.calls) == 0 {
		return nil
	}
	return &r.calls[len(r.calls)-1]
}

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

// Functions returns the one of a name or, for "", all in the order of the log. A what-if has those of the first run.
func (r *Run) Functions(only string) ([]debugger.Function, error) {
	functions := r.family.first.log.Functions
	names := make([]string, len(functions))
	all := make([]debugger.Function, len(names))
	for i, f := range functions {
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

// PassNames returns the name and the label of each pass in the log.
func (r *Run) PassNames() []string {
	names := []string{history.InputPass}
	for _, pass := range r.log.Passes {
		names = append(names, pass.Name, history.Label(pass.Name))
		if pass.Class && pass.Switch != "" {
			names = append(names, pass.Switch)
		}
	}
	return names
}
