package session

// This file holds what a session does differently on the real LLVM's timelines.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"wavestep/session/llvm"
	"wavestep/session/pipeline"
	"wavestep/session/transcript"
)

// OpenLLVM is [Open] for a run of LLVM, which must stay open as long as the session.
func OpenLLVM(ctx context.Context, run *llvm.Run, function string) (*Session, error) {
	return (&Session{llvm: run, only: function}).start(ctx)
}

// inferredPlace fills in a place on one of LLVM's timelines.
func (s *Session) inferredPlace(ctx context.Context, at place) (_ place, err error) {
	if at.functions, err = s.llvm.Functions(s.only); err != nil {
		return place{}, err
	}
	name := at.functions[at.index]
	at.inferred, err = s.llvm.Timeline(ctx, name, func(done, of int) {
		s.progress.Store(new(fmt.Sprintf("reading LLVM's dumps of @%s: pass %d of %d", name, done, of)))
	})
	if err != nil {
		return place{}, err
	}
	at.viewer = at.inferred.Viewer
	return at, nil
}

// origin returns what the session was opened on, and the function that it was limited to.
func (s *Session) origin() (in pipeline.Input, config pipeline.Config, only string) {
	switch {
	case s.outside != nil:
		return s.llvm.Input(), s.llvm.Config(), s.outside.only
	case s.llvm != nil:
		return s.llvm.Input(), s.llvm.Config(), s.only
	}
	return s.opened.Input(), s.opened.Config(), s.only
}

// Notice returns what a user must know to read the current timeline, or "".
func (s *Session) Notice() string {
	switch {
	case s.outside != nil:
		return "This is wavestep's version of the pass, on LLVM's input; `leave` goes back."
	case s.llvm == nil:
		return ""
	case slices.Contains([]string{"amdgpu-codegenprepare", "late-codegenprepare"}, s.viewer.Passes()[s.viewer.CurrentPass()].Label):
		return "Events are inferred from LLVM's dumps. `enter` steps into our version of this pass, with its queries and DeadVals."
	}
	return "Events are inferred from LLVM's dumps, which have no queries or DeadVals."
}

// outside is the part of a session that `enter` sets aside. Breakpoints belong to it, as they name its values.
type outside struct {
	place
	only        string
	breakpoints []breakpoint
}

func (s *Session) enter(c *call) error {
	if s.outside != nil {
		return errors.New("this is wavestep's version already; `leave` goes back")
	}
	if s.inferred == nil {
		return errors.New("enter leads from LLVM's CodeGenPrepare into wavestep's; open a file with --llvm, or a log")
	}
	rerun, err := s.inferred.Rerun(c.args)
	if err != nil {
		return err
	}
	inner, err := Open(c, rerun.Pipeline, s.viewer.Function())
	if err != nil {
		return err
	}
	s.outside = &outside{s.place, s.only, s.breakpoints}
	s.opened, s.place, s.only, s.breakpoints, s.stops = inner.opened, inner.place, inner.only, nil, stopCache{}
	same := len(rerun.Diff.Lines) == 0
	switch {
	case same:
		c.printf("wavestep's %s and LLVM's end in the same IR.\n", rerun.Pass)
	case rerun.SameWithBugs:
		c.printf("wavestep's %s and LLVM's end in different IR, and in the same after `set bugs llvm22`.\n%v", rerun.Pass, rerun.Diff)
	default:
		c.printf("wavestep's %s and LLVM's end in different IR.\n%v", rerun.Pass, rerun.Diff)
	}
	c.printf("%s", s.Where())
	return c.give(map[string]bool{"same": same, "same_with_bugs": same || rerun.SameWithBugs})
}

func (s *Session) leave(c *call) error {
	if s.outside == nil {
		return errors.New("there is nothing to leave; it takes back `enter`")
	}
	s.opened, s.place, s.only, s.breakpoints, s.stops = nil, s.outside.place, s.outside.only, s.outside.breakpoints, stopCache{}
	s.outside = nil
	c.printf("%s", s.Where())
	return nil
}

func (s *Session) dump(c *call) error {
	if s.inferred == nil {
		return errors.New("only LLVM's timelines have dumps; see `print ir` and `print mir`")
	}
	return s.inferred.WriteDump(&c.out)
}

// eachTimeline calls use on the timeline of the function of a name, or of every function.
// A failure of LLVM itself is the result once all are done.
func eachTimeline(ctx context.Context, run *llvm.Run, function string, use func(*llvm.Timeline) error) error {
	names, err := run.Functions(function)
	if err != nil {
		return err
	}
	var failure error
	for _, name := range names {
		t, err := run.Timeline(ctx, name, nil)
		if err != nil {
			return err
		}
		failure = cmp.Or(failure, t.Failure())
		if err := use(t); err != nil {
			return err
		}
	}
	return cmp.Or(run.Fault(), failure)
}

// WriteLLVMTrace is [WriteTrace] for a run of LLVM.
func WriteLLVMTrace(ctx context.Context, w io.Writer, run *llvm.Run, function string) error {
	return eachTimeline(ctx, run, function, func(t *llvm.Timeline) error { return writeEvents(w, t.Viewer) })
}

// WriteLLVMPressure is [WritePressure] for a run of LLVM. It adds the budget, the spills and the peak after each pass.
// It passes over functions without machine IR, such as those that were inlined and removed, unless all are so.
func WriteLLVMPressure(ctx context.Context, w io.Writer, run *llvm.Run, function string, asJSON bool) error {
	reported := false
	err := eachTimeline(ctx, run, function, func(t *llvm.Timeline) error {
		report, err := t.Report()
		if errors.Is(err, llvm.ErrNoMachineIR) {
			return nil
		} else if err != nil {
			return err
		}
		if reported = true; asJSON {
			return jsonLines(w).Encode(report)
		}
		_, err = io.WriteString(w, transcript.Printable(report.String()))
		return err
	})
	if err == nil && !reported {
		return llvm.ErrNoMachineIR
	}
	return err
}
