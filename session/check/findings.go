package check

// Findings in the original IR are the kernel's, and are reported if the user chose the launch.
// Those that only its machine code has are the compiler's.

import (
	"errors"
	"fmt"
	"slices"

	"wavestep/ir/interp"
	"wavestep/ir/launch"
)

// LaunchFinding is a fault of the kernel itself.
type LaunchFinding struct {
	Launch int // counted from 1
	launch.Finding
}

// sanitize runs an input on the original, in search of findings.
func (s *subject) sanitize(in *input, role role) (*interp.Outcome, error) {
	limits := s.request.Limits
	limits.Sanitized = !s.request.NoFindings
	return in.run(s.program(role, machineLevel), limits)
}

// noteFindings keeps those of the original on a user's launch.
func (s *subject) noteFindings(in input) {
	if s.request.NoFindings {
		return
	}
	var findings []launch.Finding
	outcome, err := s.sanitize(&in, sanitized)
	if stop, ok := errors.AsType[*interp.Error](err); ok {
		findings = stop.Findings
	} else if err == nil {
		findings = outcome.Findings
	}
	for _, f := range findings {
		s.findings = append(s.findings, LaunchFinding{in.number, f})
	}
}

// judgeFindings returns the difference that the findings of a finished run of compiled code make, if any.
func (t *trial) judgeFindings(findings []launch.Finding) verdict {
	// The stand-ins for other files keep a log, in which waves meet.
	if len(findings) == 0 || t.want.Undecided != "" || len(t.want.Effects) > 0 {
		return verdict{}
	}
	original, err := t.sanitize(&t.input, visible)
	if err != nil || original.Unsearched != "" {
		return verdict{}
	}
	for _, f := range findings {
		// A race in one memory does not excuse a missing wait for the other.
		explains := func(own launch.Finding) bool { return own.Kind == f.Kind && (!f.Unwaited || own.InLDS == f.InLDS) }
		switch {
		case slices.ContainsFunc(original.Findings, explains):
		case f.Kind == launch.Uninitialized && original.Vague:
		case f.Kind == launch.Race && !f.Unwaited && t.number == 0:
			// A compiler may read more than it needs, and made-up pointers may let that meet a write.
		default:
			return findingVerdict(f)
		}
	}
	return verdict{}
}

func findingVerdict(f launch.Finding) verdict {
	fault := &launch.Fault{File: f.Code.File, Line: f.Code.Line, Address: f.Code.Address, Inst: f.Inst, WorkItem: f.WorkItem, Err: errors.New(f.Text)}
	text := fmt.Sprintf("the original has no such finding, but now: %v", fault)
	if f.Other != nil {
		text += fmt.Sprintf(" (%v: %s: work-item %v)", f.Other.Code, f.Other.Inst, f.Other.WorkItem)
	}
	if f.Unwaited {
		fault.Err = launch.ErrMissingWait
	}
	return verdict{differs: text, kind: NewFinding, err: fault}
}
