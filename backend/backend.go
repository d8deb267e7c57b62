// Package backend turns IR into machine code, through the stages of the back end
// for a function's CPU, and writes assembly files.
package backend

import (
	"cmp"
	"errors"
	"fmt"

	"wavestep/backend/gcn"
	gcnsim "wavestep/backend/gcn/sim"
	"wavestep/backend/internal/code"
	"wavestep/backend/internal/simulate"
	"wavestep/backend/mir"
	"wavestep/backend/r600"
	r600sim "wavestep/backend/r600/sim"
	"wavestep/ir"
	"wavestep/ir/target"
)

type (
	// Stage describes one machine stage.
	Stage = code.Stage
	// Code is one function's finished code: plain data that does not move with a timeline's cursor.
	Code = code.Function
	// Line is one line of assembly.
	Line = code.Line
	// LineKind classifies a line.
	LineKind = code.LineKind
	// Stats is what a function costs.
	Stats = code.Stats
	// Blunder is the error of a validator that knows which event did the harm.
	Blunder = code.Blunder
	// Cache lets the compilations of one module share work. The zero value is ready.
	Cache = code.Cache
)

// The kinds of line.
const (
	Instruction = code.Instruction
	Label       = code.Label
	Verbatim    = code.Verbatim
)

// backEnd is one row of the table of back ends.
type backEnd struct {
	supports  func(*target.CPU) bool
	stages    func() []Stage
	compile   func(*code.Job) error
	file      func(code.Contents) (code.File, error)
	simulator simulate.Simulator
}

var backEnds = []backEnd{
	{gcn.Supports, gcn.Stages, gcn.Compile, gcn.File, gcnsim.Simulator},
	{r600.Supports, r600.Stages, r600.Compile, r600.File, r600sim.Simulator},
}

func backEndFor(cpu *target.CPU) (*backEnd, error) {
	for i := range backEnds {
		if backEnds[i].supports(cpu) {
			return &backEnds[i], nil
		}
	}
	return nil, noBackEnd{cpu}
}

// ReadTables reads the tables of a CPU, which its first function would otherwise wait for.
func ReadTables(cpu *target.CPU) { _, _ = backEndFor(cpu) }

// noBackEnd is the refusal of a CPU.
type noBackEnd struct{ cpu *target.CPU }

func (e noBackEnd) Error() string {
	nearest := "gfx900"
	if e.cpu.Arch() == target.R600 {
		nearest = "redwood"
	}
	return fmt.Sprintf("there is no back end for %v; --retarget %s gives code", e.cpu, nearest)
}

func (noBackEnd) Unwrap() error { return errors.ErrUnsupported }

// Stages lists in order the stages that compile for a CPU. It is empty for one without a back end.
func Stages(cpu *target.CPU) []Stage {
	b, err := backEndFor(cpu)
	if err != nil {
		return nil
	}
	return b.stages()
}

// Env is what a compilation needs besides the function.
type Env struct {
	Options *target.Options
	// Callee gives the result for a function that the module defines. It must fail
	// where that function may lead back to the one being compiled; the caller then
	// assumes the worst. It may be nil.
	Callee func(*ir.Global) (*Result, error)
	// Body gives a callee after the IR passes, to a back end that inlines every call.
	// If it is nil, callees are taken as the input has them.
	Body ir.Bodies
	// Verify runs the validators and the allocation checker between stages.
	Verify bool
	// Cache must serve one module only. If it is nil, nothing is shared.
	Cache *Cache
}

// Result is what came of compiling a function.
type Result struct {
	// Unit is the machine IR, which follows the timeline's cursor. It is nil if no
	// stage ran. Set it to nil to keep only the code.
	Unit *mir.Unit
	// Functions holds the code of the function's parts and then its own. It is
	// empty if the compilation failed.
	Functions []*Code
}

// Compile runs the machine stages on f and its parts, on f's timeline. It edits f.
// Even with an error it returns a result, which holds the machine IR so far. The
// refusal of valid IR is an [errors.ErrUnsupported].
func Compile(f *ir.Function, env Env) (*Result, error) {
	cpu, err := env.Options.CPUFor(f.Global())
	if err != nil {
		return &Result{}, err
	}
	b, err := backEndFor(cpu)
	if err != nil {
		return &Result{}, err
	}
	job := &code.Job{Source: f, CPU: cpu, Options: env.Options, Verify: env.Verify, External: env.codeOf, Body: env.Body,
		Cache: cmp.Or(env.Cache, new(Cache))}
	if job.Body == nil {
		job.Body = (*ir.Global).Body
	}
	if err := b.compile(job); err != nil {
		return &Result{Unit: job.Unit}, err
	}
	return &Result{Unit: job.Unit, Functions: job.Functions}, nil
}

func (env Env) codeOf(g *ir.Global) *Code {
	owner := g
	if g.SplitFrom != nil {
		owner = g.SplitFrom
	}
	if env.Callee == nil || owner.Source == nil {
		return nil
	}
	result, err := env.Callee(owner)
	if err != nil {
		return nil
	}
	return code.Find(result.Functions, g)
}
