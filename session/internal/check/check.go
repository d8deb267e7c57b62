// Package check finds the first event of a compilation that breaks the IR or changes
// what it computes.
//
// It runs the input's functions in the interpreter, then what the passes made of them,
// and then their machine code in the simulator. On a difference it bisects: first over
// the functions involved, callees first, and then over the timeline of the one at fault.
package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/session/pipeline"
)

// Request says what to check.
type Request struct {
	// Function, if set, is the only one to run. Its callees are checked through it.
	Function *ir.Global
	// Launches are the inputs. If there are none, check makes its own from Seed.
	Launches []launch.Launch
	Seed     uint64
	Limits   launch.Limits
	// miscompile, which tests set, spoils the assembly before it runs.
	miscompile *strings.Replacer
	// Foreign, if set, is checked once the pipeline has been, which should then have no passes.
	Foreign *Foreign
}

// Finding is the event at which a compilation goes wrong.
type Finding struct {
	Run     *pipeline.Run // of the function whose timeline has the event
	Seq     trace.Seq
	Input   string // on which it shows; empty if the IR is invalid or a pass failed
	Problem string

	// For [Foreign] work these take the place of Run and Seq: the names of the functions that ran,
	// outermost first, and the index of the stage at fault, or the number of stages for the assembly.
	Ran   []string
	Stage int
}

// Report is the outcome of a check. Checking stops at a finding.
type Report struct {
	Finding *Finding
	// Functions has an entry for each definition, in the order of the file.
	Functions []Coverage
}

// Coverage says how far one function was checked.
type Coverage struct {
	Function *ir.Global
	// Compared counts the inputs on which the IR's results agreed, and Simulated those
	// on which the machine code's did too.
	Compared, Simulated int
	// Gap says what could not be compared, and why. It is set if Compared is zero.
	Gap string
}

// checker is a check in progress.
type checker struct {
	ctx      context.Context
	compiler *pipeline.Pipeline
	module   *ir.Module
	request  Request
	coverage map[ir.Name]*Coverage
	subjects []*subject
}

// subject is a function that is run on inputs.
type subject struct {
	*checker
	global             *ir.Global
	body               *ir.Function // as the input has it
	elements           []*ir.Type   // see elementTypes
	cpu                *target.CPU
	original, compiled *interp.Program
	agreed             []input // some of the inputs that the IR passed, for the machine code
}

// Run checks a compilation. An error means that the input or a launch is bad.
func Run(ctx context.Context, p *pipeline.Pipeline, request Request) (*Report, error) {
	config := p.Config()
	config.Verify = true
	request.Limits.EarlyExit = true // real kernels rely on it, and the compiler must keep them working
	compiler, err := p.With(config)
	if err != nil {
		return nil, err
	}
	c := &checker{ctx: ctx, compiler: compiler, module: compiler.Module(), request: request, coverage: map[ir.Name]*Coverage{}}
	definitions := slices.Collect(c.module.Definitions())
	report := &Report{Functions: make([]Coverage, len(definitions))}
	for i, g := range definitions {
		report.Functions[i].Function = g
		c.coverage[g.Name] = &report.Functions[i]
	}
	if request.Function != nil {
		definitions = []*ir.Global{request.Function}
	}
	if report.Finding, err = c.run(calleesFirst(definitions)); err != nil {
		return nil, err
	}
	unrun := "no launch runs it"
	switch {
	case report.Finding != nil:
		unrun = "the check stopped at the first difference"
	case request.Function != nil:
		unrun = fmt.Sprintf("only %v was asked for", request.Function)
	}
	for i := range report.Functions {
		if f := &report.Functions[i]; f.Compared == 0 && (f.Gap == "" || strings.HasPrefix(f.Gap, notSimulated)) {
			f.Gap = unrun
		}
	}
	return report, nil
}

func (c *checker) run(functions []*ir.Global) (*Finding, error) {
	for _, g := range functions {
		if err := c.ctx.Err(); err != nil {
			return nil, err
		}
		if _, err := c.compiler.Body(g); err != nil {
			return c.blameFailure(g, err)
		}
	}
	if finding, err := c.compareIR(functions); finding != nil || err != nil {
		return finding, err
	}
	if c.request.Foreign != nil {
		return c.compareForeign()
	} else if !c.compiler.Config().Backend {
		return nil, nil
	}
	return c.compareMachineCode(functions)
}

func (c *checker) compareIR(functions []*ir.Global) (*Finding, error) {
	if len(c.request.Launches) > 0 {
		return c.tryLaunches()
	}
	for _, g := range functions {
		if c.request.Function != nil && g != c.request.Function {
			continue
		}
		if c.request.Foreign != nil && g.Linkage.IsLocal() && !g.IsKernel() {
			c.noteGap(g, "passes may fit an internal function to its callers, so it runs only through them")
			continue
		}
		s, err := c.newSubject(g)
		if err != nil {
			return nil, err
		}
		if finding, err := s.tryOwnInputs(); finding != nil || err != nil {
			return finding, err
		}
	}
	return nil, nil
}

func (c *checker) newSubject(g *ir.Global) (*subject, error) {
	body, err := g.Body()
	if err = cmp.Or(err, c.ctx.Err()); err != nil {
		return nil, err
	}
	cpu, err := c.compiler.Options().CPUFor(g)
	if err != nil {
		return nil, err
	}
	s := &subject{checker: c, global: g, body: body, elements: elementTypes(body), cpu: cpu}
	s.original, s.compiled = s.reference(false), s.program(c.compiler.Body)
	c.subjects = append(c.subjects, s)
	return s, nil
}

// launchable reports whether a launch can start the function. R600 has no calls, so there any can be an entry.
func (s *subject) launchable() bool {
	return s.global.IsKernel() || s.cpu.Arch() == target.R600 && s.global.ValueType.Elem == ir.Void
}

func (s *subject) options() interp.Options {
	// Where we choose the inputs, we may choose the variables of other files too.
	return interp.Options{WaveSize: s.cpu.WaveSize, Audit: true, ZeroExternals: len(s.request.Launches) == 0}
}

// reference returns the input as a program that works out all that it may compute.
func (s *subject) reference(races bool) *interp.Program {
	options := s.options()
	options.Bounds, options.Races = true, races
	return interp.New(s.module, (*ir.Global).Body, options)
}

func (s *subject) program(bodies ir.Bodies) *interp.Program {
	return interp.New(s.module, bodies, s.options())
}

// noteGap keeps the first reason why something of a function went unchecked.
func (c *checker) noteGap(g *ir.Global, why string) {
	c.coverage[g.Name].Gap = cmp.Or(c.coverage[g.Name].Gap, why)
}
