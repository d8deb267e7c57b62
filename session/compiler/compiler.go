// Package compiler says what the commands and the jobs without a cursor need of a compiler.
// Package compilation gives it for ours, and package llvm for a real LLVM.
package compiler

import (
	"context"
	"errors"
	"io"
	"strings"

	"wavestep/backend"
	"wavestep/ir"
	"wavestep/session/debugger"
	"wavestep/session/pipeline"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// Compiler is what one compiler makes of one input, with one set of options.
type Compiler interface {
	debugger.Target
	// Compile is Open, with a result that says more.
	Compile(context.Context, debugger.Function, debugger.Progress) (Compilation, error)
	// Concurrent reports whether several goroutines may compile at once.
	Concurrent() bool
	// Input returns what was compiled. If that is not known, it has only a name.
	Input() pipeline.Input
	// Title names the run, for a comparison with another compiler's.
	Title() string
	// AssumedCPU returns the CPU that is assumed for the function of a name or, for "", for any; or "".
	AssumedCPU(function string) string
	// Fault returns why the run as a whole ended early, or nil.
	Fault() error
	// Work returns what a check has to compare.
	Work() (Work, error)
	// Header returns all that a transcript needs to open the same run again.
	Header() (transcript.Header, error)
	io.Closer
}

// Compilation is one function's way through a compiler.
type Compilation interface {
	debugger.Recorded
	// Milestones returns the input, and then the end of each pass.
	Milestones() []Milestone
	// Costs returns the register peak and what the final code takes.
	Costs() Costs
	// Report explains the registers. A compilation that failed may give both a report and an error.
	Report() (Report, error)
}

// Report explains a function's registers. Its JSON is a line of `wavestep pressure --json`.
type Report interface {
	// Peak returns what every compiler has: the occupancy, and the figures of each source line.
	Peak() *view.Summary
	// Details words what only this compiler knows, on indented lines.
	Details() string
}

// ErrNoRegisters is why a compilation that never came to machine IR may have no report.
var ErrNoRegisters = errors.New("there are no registers to count")

// Milestone is an event at which two runs can be compared.
type Milestone struct {
	Name string
	Seq  int
}

// PassEnds returns a milestone for each pass of a timeline that is not idle.
func PassEnds(v *view.Viewer) (ends []Milestone) {
	for _, pass := range v.Passes() {
		if !pass.Idle {
			ends = append(ends, Milestone{pass.Name, pass.End})
		}
	}
	return ends
}

// Work is the original IR, in a pipeline that does the work to be checked unless that is foreign.
type Work struct {
	Pipeline *pipeline.Pipeline
	Foreign  *Foreign
}

// Foreign is what a compiler other than ours made of the input.
type Foreign struct {
	Stages []Stage
	// Machine is set if it went on to machine code. Assembly is that code, if it was kept.
	Machine  bool
	Assembly string
	// Features are those that it was given for every function, such as "+xnack,-cumode".
	Features string
	// Relaxed are the fast-math flags that its options put on every operation.
	Relaxed ir.Flags
	// MachineStages lead to that code, as far as they can be had.
	MachineStages []MachineStage
	// Blame returns the event for a fault in a stage, and any doubt about that. The machine stages are numbered
	// after the others, and the assembly after them. Ran names the functions that were executed, outermost first.
	Blame func(ctx context.Context, stage int, ran []string) (event view.Event, doubt string, err error)
}

// Heed takes note of those of llc's options that the IR does not show.
func (f *Foreign) Heed(line pipeline.RunLine) {
	f.Features, f.Relaxed = line.Features(), 0
	if line.Value("fp-contract") == "fast" {
		f.Relaxed = ir.AllowContract
	}
}

// Stage is the whole module after one of that compiler's passes.
type Stage struct {
	Pass    string
	Changed []string // the names of the functions that differ from the stage before
	Text    func() (string, error)
}

// MachineStage is the whole module after one of that compiler's passes on machine IR.
type MachineStage struct {
	Pass string
	// Run counts the pass's runs from 1, and Runs is how many the pipeline has.
	Run, Runs int
	Demands   backend.Demands
	// Text returns a .mir file, which may take a run of the compiler. File is its name if it is the user's.
	Text func(context.Context) (string, error)
	File string
}

// Alone returns the work of checking only this stage, which has no timeline.
func (s MachineStage) Alone() *Foreign {
	blame := func(_ context.Context, _ int, ran []string) (view.Event, string, error) {
		return view.Event{Function: ran[0], Pass: s.Pass, Kind: "pass.begin", Text: "the machine IR differs from the IR"}, "", nil
	}
	return &Foreign{Machine: true, MachineStages: []MachineStage{s}, Blame: blame}
}

// MachineInput returns the work of checking a .mir file against the IR that it holds.
func MachineInput(in pipeline.Input, config pipeline.Config) (Work, error) {
	module, err := backend.EmbeddedIR(in.Name, in.Text)
	if err != nil {
		return Work{}, err
	}
	line, err := config.RunLineIn(in.Text)
	if err != nil {
		return Work{}, err
	}
	config.Passes, config.Backend, config.RunLine = nil, false, 0
	// The RUN line may name the target. It goes after the module, whose lines keep their numbers.
	runLine := "\n; RUN: llc " + strings.Join(line.Flags, " ")
	p, err := pipeline.Open(pipeline.Input{Name: in.Name, Text: module + runLine}, config)
	input := MachineStage{Pass: "input", Run: 1, Runs: 1, File: in.Name, Text: func(context.Context) (string, error) { return in.Text, nil }}
	work := Work{p, input.Alone()}
	work.Foreign.Heed(line)
	return work, err
}
