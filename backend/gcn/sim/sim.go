// Package sim runs GCN code as the hardware does, and reports what the
// hardware would get silently wrong.
//
// A [Machine] executes the work-groups of a launch one after another, and the waves
// of a group in turns. Memory operations take effect at once; beside that, each wave
// tracks which registers a real load would not have filled yet, and which dependences
// still lack their wait states. docs/simulator.md lists the checks.
package sim

import (
	"fmt"
	"math"
	"sync/atomic"

	"wavestep/backend/gcn/object"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/launch"
)

// Simulator is this package's entry in the table of back ends.
var Simulator = simulate.Simulator{
	Load: func(name, text string) (simulate.Program, error) { return Load(name, text) },
}

// Program is code that is ready to run. Several launches may run at once.
type Program struct {
	*object.Program
	// decoded follows Code. An instruction is decoded when it first executes.
	decoded []atomic.Pointer[inst]
}

// New prepares a program for running.
func New(p *object.Program) *Program {
	return &Program{p, make([]atomic.Pointer[inst], len(p.Code)+1)}
}

// Load is [New] for assembly in llc's syntax. The name appears in errors, which are of type *source.Error.
func Load(name, text string) (*Program, error) {
	p, err := object.Assemble(name, text)
	if err != nil {
		return nil, err
	}
	return New(p), nil
}

// Run executes one launch on fresh memory. An error in the running code is a
// *launch.Fault, and comes with the findings. One that only shows a gap in the simulator, or a symbol from
// another file, wraps errors.ErrUnsupported.
func (p *Program) Run(l launch.Launch, limits launch.Limits) (*launch.Result, error) {
	m, err := p.Start(l, limits, nil)
	if err != nil {
		return nil, err
	}
	if err := m.RunTo(math.MaxUint64); err != nil {
		return &launch.Result{Kernel: l.Kernel, Findings: m.Findings()}, err
	}
	return m.Result(), nil
}

// kindError has its own message, and wraps an error that tells its kind.
type kindError struct {
	kind    error
	message string
}

func (e *kindError) Error() string { return e.message }
func (e *kindError) Unwrap() error { return e.kind }

func errorf(kind error, format string, args ...any) error {
	return &kindError{kind, fmt.Sprintf(format, args...)}
}
