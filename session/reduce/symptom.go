package reduce

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"wavestep/ir/lazy"
	"wavestep/session/check"
	"wavestep/session/compiler"
	"wavestep/session/pipeline"
)

// Symptom is how a compiler goes wrong on an input.
type Symptom struct {
	Kind check.Kind
	// Function, Pass and Rule are as far as they are known.
	Function, Pass, Rule string
	// Input is that on which it shows, if code had to run. Problem has both values, or the compiler's words.
	Input, Problem string
}

func (s *Symptom) String() string {
	first, _, _ := strings.Cut(s.Problem, "\n")
	if s.Pass == "" {
		return first
	}
	return "in " + s.Pass + ", " + first
}

// stopsCompiler reports whether it shows without running any code.
func (s *Symptom) stopsCompiler() bool {
	return s.Kind == check.PassFailure || s.Kind == check.InvalidIR
}

func (s *Symptom) same(other *Symptom) bool {
	return s.Kind == other.Kind && s.Pass == other.Pass && s.Rule == other.Rule &&
		(!s.stopsCompiler() || gist(s.Problem) == gist(other.Problem))
}

var (
	// particulars matches what differs between two messages about one fault: places, names and numbers.
	particulars = lazy.MustCompile(`\S*:\d+:\d+:|in function \S+ [^:]*:|[@%](?:"[^"]*"|[-\w.$]+)|\b(?:0x[0-9a-f]+|t?\d+)\b`)
	// operands matches those of a node that LLVM cannot select, or of an instruction.
	operands    = lazy.MustCompile(`( = \S+).*`)
	runningPass = lazy.MustCompile(`Running pass ['"][^'"]*`)
)

// gist returns the first line of a compiler's complaint without its particulars, and the passes that it names.
func gist(complaint string) string {
	first, _, _ := strings.Cut(complaint, "\n")
	first = particulars.ReplaceAllString(operands.ReplaceAllString(first, "$1"), "")
	return first + strings.Join(runningPass.FindAllString(complaint, -1), "")
}

// observe returns how the compiler goes wrong on some IR, or else an error.
func (s *search) observe(ctx context.Context, text string) (symptom *Symptom, err error) {
	c, err := s.Compile(ctx, pipeline.Input{Name: s.Input.Name, Text: text})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	if fault := c.Fault(); fault != nil {
		return &Symptom{Kind: check.PassFailure, Problem: fault.Error()}, nil
	}
	verdict, err := check.Compiler(ctx, c, s.Check)
	if err != nil {
		return nil, err
	}
	if e := verdict.Event; e != nil {
		return &Symptom{Kind: verdict.Kind, Function: e.Function, Pass: e.Pass, Rule: e.Rule, Input: verdict.Input, Problem: verdict.Problem}, nil
	}
	if refusal := s.refusal(c); refusal != nil {
		return refusal, nil
	}
	return nil, fmt.Errorf("%w: %s", ErrSound, strings.TrimSpace(verdict.String()))
}

// refusal returns the first function that our back end does not take, which a check only leaves out.
func (s *search) refusal(c compiler.Compiler) *Symptom {
	work, err := c.Work()
	if err != nil || !work.Pipeline.Config().Backend {
		return nil
	}
	functions, _ := work.Pipeline.Functions(s.Check.Function) // the check has found them
	for _, g := range functions {
		if _, err := work.Pipeline.Compile(g); err != nil {
			return &Symptom{Kind: check.PassFailure, Function: pipeline.FunctionName(g), Problem: err.Error()}
		}
	}
	return nil
}
