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
	"wavestep/session/compiler"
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
	// NoFindings leaves out the search for races and unwritten values.
	NoFindings bool
	// miscompile, which tests set, spoils the assembly before it runs.
	miscompile *strings.Replacer
	// Foreign, if set, is checked once the pipeline has been, which should then have no passes.
	Foreign *compiler.Foreign
}

// Kind says how a compilation goes wrong. Two findings of one kind in one pass are likely the same fault.
type Kind string

// The kinds of finding.
const (
	WrongResult Kind = "result"  // the code ends, with something else
	Fault       Kind = "fault"   // it has undefined behaviour, or the simulator stops it
	NewFinding  Kind = "finding" // it has a race, or uses an unwritten value, and the original does not
	Hang        Kind = "hang"    // it does not end
	InvalidIR   Kind = "invalid" // a pass leaves IR that does not verify
	PassFailure Kind = "failure" // a pass, or a validator of machine code, stops the compilation
)

// Finding is the event at which a compilation goes wrong.
type Finding struct {
	Kind    Kind
	Run     *pipeline.Run // of the function whose timeline has the event
	Seq     trace.Seq
	Input   string // on which it shows; empty if the IR is invalid or a pass failed
	Problem string
	// Execution is the machine code with the input, if that is where it shows.
	Execution *Execution

	// For foreign work these take the place of Run and Seq: the names of the functions that ran,
	// outermost first, and the stage at fault, as [compiler.Foreign] numbers them.
	Ran   []string
	Stage int
	// Suspects has the machine pass at fault, after any earlier ones that could not be cleared.
	Suspects []Suspect
	// Inst is the machine instruction whose value first goes wrong, if that is known, and Value words that value.
	Inst, Value string
}

// Report is the outcome of a check. Checking stops at a finding.
type Report struct {
	Finding *Finding
	// Own lists the faults that the launches show in the original.
	Own []LaunchFinding
	// Functions has an entry for each definition, in the order of the file.
	Functions []Coverage
}

// Complete reports whether something was compared, and all that was asked for.
func (r *Report) Complete() bool {
	return slices.ContainsFunc(r.Functions, func(c Coverage) bool { return c.Executed }) &&
		!slices.ContainsFunc(r.Functions, func(c Coverage) bool { return !c.Complete() })
}

// checker is a check in progress.
type checker struct {
	ctx      context.Context
	compiler *pipeline.Pipeline
	module   *ir.Module
	request  Request
	tallies  map[ir.Name]*tally
	subjects []*subject
	findings []LaunchFinding
	programs map[programKey]*interp.Program
	// For foreign work: the globals that its passes add, and why one of them may have changed what a trial does.
	added    addedGlobals
	licences map[*trial]string
	// keptBytes counts the large objects of the inputs that the subjects keep.
	keptBytes int
}

// subject is a function that is run on inputs.
type subject struct {
	*checker
	global   *ir.Global
	body     *ir.Function // as the input has it
	elements []*ir.Type   // see elementTypes
	cpu      *target.CPU
	tally    *tally
	kept     []input // some of the inputs that the IR passed, for the later stages
}

// Run checks a compilation. An error means that the input or a launch is bad.
func Run(ctx context.Context, p *pipeline.Pipeline, request Request) (*Report, error) {
	config := p.Config()
	config.Verify = true
	verifying, err := p.With(config)
	if err != nil {
		return nil, err
	}
	c := newChecker(ctx, verifying, request)
	definitions := slices.Collect(c.module.Definitions())
	roots := definitions
	if request.Function != nil {
		roots = []*ir.Global{request.Function}
	}
	report := &Report{}
	if report.Finding, err = c.run(calleesFirst(roots)); err != nil {
		return nil, err
	}
	report.Own = c.findings
	for _, g := range definitions {
		unrun := "no input reaches it"
		switch {
		case report.Finding != nil:
			unrun = "the check stopped at the first difference"
		case request.Function != nil && request.Function != g:
			unrun = fmt.Sprintf("only %v was asked for", request.Function)
		case len(request.Launches) > 0:
			unrun = "no launch runs it"
		}
		report.Functions = append(report.Functions, c.tallies[g.Name].coverage(g, unrun))
	}
	return report, nil
}

func newChecker(ctx context.Context, p *pipeline.Pipeline, request Request) *checker {
	request.Limits.EarlyExit = true // real kernels rely on it, and the compiler must keep them working
	c := &checker{ctx: ctx, compiler: p, module: p.Module(), request: request,
		tallies: map[ir.Name]*tally{}, programs: map[programKey]*interp.Program{}}
	for g := range c.module.Definitions() {
		c.tallies[g.Name] = &tally{
			asked:    g == request.Function || request.Function == nil && len(request.Launches) == 0,
			indirect: request.Function != nil && g != request.Function,
		}
	}
	return c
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
	if c.request.Foreign != nil {
		c.markIndirect(functions)
	}
	return c.searchAll(functions)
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
	s := &subject{checker: c, global: g, body: body, elements: elementTypes(body), cpu: cpu, tally: c.tallies[g.Name]}
	c.subjects = append(c.subjects, s)
	return s, nil
}

// launchable reports whether a launch can start the function. R600 has no calls, so there any can be an entry.
func (s *subject) launchable() bool {
	return s.global.IsKernel() || s.cpu.Arch() == target.R600 && s.global.ValueType.Elem == ir.Void
}
