// Package session is the debugger without a screen: a cursor on the timelines of
// an input, and the commands that move it and ask about it.
//
// Whatever changes a [Session] is a command line given to [Session.Do], whether
// it was typed, bound to a key or read from a script. So a transcript of those
// lines is the whole of a session. Panes read plain data from [Session.View].
package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"wavestep/ir"
	"wavestep/ir/source"
	"wavestep/ir/trace"
	"wavestep/session/internal/recorded"
	"wavestep/session/llvm"
	"wavestep/session/pipeline"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// keptTimelines is how many functions' timelines stay in memory.
const keptTimelines = 4

// Session is one run of the debugger. Only [Session.Progress] is safe to call
// while another goroutine uses it.
type Session struct {
	opened  *pipeline.Pipeline // before any what-if; nil on LLVM's timelines
	llvm    *llvm.Run          // if the session was opened on one
	outside *outside           // while `enter` is in effect
	only    string             // the function that the session is limited to, or ""
	place
	recent []place // the latest last

	breakpoints []breakpoint
	numbered    int // the last number given to a breakpoint
	stops       stopCache

	history   []transcript.Record
	recording *os.File
	inputs    source.Inputs // which no recording may replace
	observer  func(transcript.Record)
	scripts   int // how many `source` commands are in progress
	progress  atomic.Pointer[string]
	program   programText
}

// place is a function's timeline in one pipeline or, without a pipeline, in LLVM.
type place struct {
	pipeline  *pipeline.Pipeline
	globals   []*ir.Global // of the pipeline's functions
	inferred  *llvm.Timeline
	functions []string
	index     int // in functions
	viewer    *view.Viewer
	crash     string // the panic that ended the timeline, if one did
}

func (p place) global() *ir.Global { return p.globals[p.index] }

// Open starts a session at the first event of the first function or, if a pass panics on
// it, at the last before that. Given the name of a function, the session has only that one.
func Open(ctx context.Context, p *pipeline.Pipeline, function string) (*Session, error) {
	return (&Session{opened: p, only: function}).start(ctx)
}

func (s *Session) start(ctx context.Context) (*Session, error) {
	var err error
	if s.place, err = s.placeIn(ctx, s.opened, 0); err != nil {
		return nil, err
	}
	if s.crash != "" {
		s.viewer.Goto(s.viewer.Len() - 2)
	}
	return s, nil
}

// placeIn returns a function's timeline in a pipeline, and records it if need be.
func (s *Session) placeIn(ctx context.Context, p *pipeline.Pipeline, index int) (place, error) {
	at := place{pipeline: p, globals: s.globals, functions: s.functions, index: index}
	if i := slices.IndexFunc(s.recent, func(r place) bool { return r.pipeline == p && r.index == index }); i >= 0 {
		at = s.recent[i]
		s.recent = append(slices.Delete(s.recent, i, i+1), at)
		return at, nil
	}
	defer s.progress.Store(nil)
	fill := s.recordedPlace
	if p == nil {
		fill = s.inferredPlace
	}
	at, err := fill(ctx, at)
	if err == nil {
		s.recent = append(slices.Delete(s.recent, 0, max(len(s.recent)+1-keptTimelines, 0)), at)
	}
	return at, err
}

// turnTo makes another function the current one, with the cursor where it last was.
func (s *Session) turnTo(ctx context.Context, index int) error {
	at, err := s.placeIn(ctx, s.pipeline, index)
	if err == nil {
		s.place = at
	}
	return err
}

// recordedPlace fills in a place on one of our own timelines.
func (s *Session) recordedPlace(ctx context.Context, at place) (_ place, err error) {
	p, index := at.pipeline, at.index
	if p != s.pipeline {
		if at.globals, err = p.Functions(s.only); err != nil {
			return place{}, err
		}
		at.functions = make([]string, len(at.globals))
		for i, g := range at.globals {
			at.functions[i] = pipeline.FunctionName(g)
		}
	}
	if len(at.functions) == 0 {
		return place{}, fmt.Errorf("%s defines no function, so there is nothing to step", p.Input().Name)
	}
	run, err := p.Record(ctx, at.global(), func(events int) {
		s.progress.Store(new(fmt.Sprintf("recording %v, function %d of %d: %s", at.global(), index+1, len(at.functions), view.Count(events, "event"))))
	})
	if err != nil {
		return place{}, err
	}
	if at.viewer = recorded.View(run); errors.Is(run.Err, trace.ErrPanic) {
		at.crash = source.Printable(run.Err.Error())
	}
	return at, nil
}

// View returns the current function's timeline, with the cursor. A command may replace it.
func (s *Session) View() *view.Viewer { return s.viewer }

// Crash returns the error that ended the current timeline if a pass panicked, and otherwise "".
func (s *Session) Crash() string { return s.crash }

// File returns the name of the input.
func (s *Session) File() string {
	in, _, _ := s.origin()
	return source.Printable(in.Name)
}

// Functions returns the names of the functions, in the order of the file.
func (s *Session) Functions() []string { return slices.Clone(s.functions) }

// Progress says what a running command is busy with, or "".
func (s *Session) Progress() string {
	if text := s.progress.Load(); text != nil {
		return *text
	}
	return ""
}

// Observe has every command's record passed to a function, those of scripts too. nil ends that.
func (s *Session) Observe(observer func(transcript.Record)) { s.observer = observer }

// Result is what came of a command. Its texts are safe for a terminal.
type Result struct {
	transcript.Record
	Why        *view.Why   // from why
	Comparison *Comparison // from skip, set and compare
	Diff       *view.Diff  // from print diff and print passdiff
	Quit       bool
}

// call is one run of a command's handler.
type call struct {
	context.Context
	args     string
	backward bool
	// unrecorded says that the command was a script, whose own commands have been recorded.
	unrecorded bool
	out        strings.Builder
	result     Result
}

func (c *call) printf(format string, args ...any) { fmt.Fprintf(&c.out, format, args...) }

// give sets the record's data for programs.
func (c *call) give(data any) (err error) {
	c.result.Data, err = json.Marshal(data)
	return err
}

// Do runs one command line, and records it. An empty line or a # comment does
// nothing. A command that fails, or that ctx interrupts, leaves the cursor where it was.
func (s *Session) Do(ctx context.Context, line string) Result {
	line = strings.TrimSpace(line)
	if line == "" || line[0] == '#' {
		return Result{}
	}
	c := &call{Context: ctx}
	return s.conclude(c, line, s.dispatch(c, line))
}

// conclude completes the result of a command, and records it.
func (s *Session) conclude(c *call, line string, err error) Result {
	r := &c.result
	r.Command, r.Function, r.Seq, r.Output = line, s.viewer.Function(), s.viewer.Cursor(), transcript.Printable(c.out.String())
	if r.Interrupted = errors.Is(err, context.Canceled); r.Interrupted {
		r.Error = "interrupted"
	} else if err != nil {
		r.Error = transcript.Printable(err.Error())
	}
	if !c.unrecorded {
		s.log(&r.Record)
	}
	return *r
}

func (s *Session) dispatch(c *call, line string) (err error) {
	defer catch(&err)
	name, args := cutWord(line)
	cmd, err := lookupCommand(name)
	if err != nil {
		return err
	}
	switch {
	case cmd.recompiles && s.inferred != nil:
		return fmt.Errorf("%s runs the compiler again, which LLVM's timelines do not; `enter` leads into our CodeGenPrepare, and `wavestep diff` compares two runs", cmd.Name)
	case c.backward && cmd.ReverseKey == "":
		return fmt.Errorf("%s does not go backwards; rev takes %s", cmd.Name, strings.Join(reversible(), ", "))
	case args != "" && cmd.Args == "":
		return fmt.Errorf("%s takes no argument", cmd.Name)
	case args == "" && cmd.Args != "" && cmd.Args[0] != '[':
		return fmt.Errorf("usage: %s", cmd.usage())
	}
	c.args = args
	return cmd.run(s, c)
}

// Where says what the current event is, as a command that moves does.
func (s *Session) Where() string {
	e := s.viewer.Event(s.viewer.Cursor())
	text := fmt.Sprintf("@%s %s %v\n", e.Function, s.viewer.Passes()[s.viewer.CurrentPass()].Label, e)
	if e.Inst != "" && !strings.Contains(e.Text, " = ") {
		text += "  " + e.Inst + "\n"
	}
	return text
}
