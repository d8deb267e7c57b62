// Package command puts the table of commands, and their wording, on the debugger's core.
//
// Whatever changes a [Session] is a command: a line given to [Session.Do], or a [Request] from
// the screen, which is recorded as its line. So a transcript of those lines is the whole of a
// session. Panes read plain data from [Session.View].
package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"wavestep/ir/source"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/diff"
	"wavestep/session/execution"
	"wavestep/session/symbol"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// Session is one run of the debugger. Only [Session.Progress] is safe to call
// while another goroutine uses it.
type Session struct {
	core   *debugger.Debugger
	opened compiler.Compiler // before any what-if or `enter`
	only   string            // the function that the session is limited to, or ""

	plan    execution.Plan
	lastRun lastRun

	history   []transcript.Record
	keptRuns  []string // the what-ifs whose runs the history has
	recording *os.File
	inputs    source.Inputs // which no recording may replace
	observer  func(transcript.Record)
	scripts   int // how many `source` commands are in progress
	sources   view.SourceFiles
	annotated annotated
	ownLines  []string // of the input
}

// Open starts a session on a compiler's work, which it takes over. Given the name of a function, it has only that one.
func Open(ctx context.Context, c compiler.Compiler, function string) (*Session, error) {
	core, err := debugger.New(ctx, c, function)
	if errors.Is(err, debugger.ErrNoFunction) {
		return nil, fmt.Errorf("%s %w", c.Input().Name, err)
	} else if err != nil {
		return nil, err
	}
	return &Session{core: core, opened: c, only: function}, nil
}

// Close ends the recording, if there is one, and releases the compiler.
func (s *Session) Close() error { return errors.Join(s.stopRecording(), s.opened.Close()) }

// Compiler returns the current run, with its what-ifs.
func (s *Session) Compiler() compiler.Compiler {
	target, _ := s.core.Compilation()
	return target.(compiler.Compiler)
}

// View returns the current function's timeline, with the cursor; during an execution, as it was left. A command may replace it.
func (s *Session) View() *view.Viewer {
	_, timeline := s.core.Compilation()
	return timeline.View()
}

// Panes lists those that the current target can fill.
func (s *Session) Panes() []view.Pane {
	if s.Execution() == nil && s.View().HasSource() {
		return append(s.core.Target().Panes(), view.SourcePane)
	}
	return s.core.Target().Panes()
}

// Crash returns the error that ended the current timeline if a pass panicked, and otherwise "".
func (s *Session) Crash() string {
	if err := s.core.Crash(); err != nil {
		return source.Printable(err.Error())
	}
	return ""
}

// File returns the name of the input.
func (s *Session) File() string { return source.Printable(s.opened.Input().Name) }

// Functions returns them in the order of the file. The caller must not change the slice.
func (s *Session) Functions() []debugger.Function { return s.core.Functions() }

// Progress says what a running command is busy with, or "".
func (s *Session) Progress() string { return s.core.Progress() }

// Stops is [debugger.Debugger.Stops].
func (s *Session) Stops() []int { return s.core.Stops() }

// HasBreakpoint reports whether a breakpoint or a watch is on an instruction or a block.
func (s *Session) HasBreakpoint(line view.Ref) bool { return s.core.BreakpointsOn(line) != nil }

// Observe has every command's record passed to a function, those of scripts too. nil ends that.
func (s *Session) Observe(observer func(transcript.Record)) { s.observer = observer }

// Result is what came of a command. Its texts are safe for a terminal.
type Result struct {
	transcript.Record
	Why        *view.Why        // from why
	Comparison *diff.Comparison // from skip, set and compare
	Diff       *view.Diff       // from print diff and print passdiff
	Quit       bool
}

// call is one run of a command's handler.
type call struct {
	context.Context
	args      string
	direction debugger.Direction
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
	return s.perform(ctx, line, func(c *call) error { return s.dispatch(c, line) })
}

// perform runs a command, and records it under its line.
func (s *Session) perform(ctx context.Context, line string, run func(*call) error) Result {
	c := &call{Context: ctx, direction: debugger.Forward}
	err := c.guard(run)
	r, t := &c.result, s.core.Timeline()
	r.Command, r.Output = line, transcript.Printable(c.out.String())
	r.Function, r.Seq = t.Function(), t.Cursor()
	r.Interrupted = errors.Is(err, context.Canceled)
	if r.Interrupted {
		r.Error = "interrupted"
	} else if err != nil {
		r.Error = transcript.Printable(err.Error())
	}
	if !c.unrecorded {
		s.log(&r.Record)
	}
	return *r
}

// guard turns a panic into an error.
func (c *call) guard(run func(*call) error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	return run(c)
}

func (s *Session) dispatch(c *call, line string) error {
	name, args := cutWord(line)
	cmd, err := s.lookupCommand(name)
	if err != nil {
		return err
	}
	return s.invoke(c, cmd, args)
}

func (s *Session) invoke(c *call, cmd *Command, args string) error {
	cmd = s.adapt(cmd)
	switch refusal := s.refusal(cmd); {
	case c.direction == debugger.Backward && cmd.ReverseKey == "":
		return fmt.Errorf("%s does not go backwards; rev takes %s", cmd.Name, strings.Join(s.reversible(), ", "))
	case refusal != nil:
		return refusal
	case args != "" && cmd.Args == "":
		return fmt.Errorf("%s takes no argument", cmd.Name)
	case args == "" && cmd.Args != "" && cmd.Args[0] != '[':
		return fmt.Errorf("usage: %s", cmd.usage())
	}
	c.args = args
	return cmd.run(s, c)
}

func (s *Session) refusal(cmd *Command) error {
	switch lacks, executes := s.lacks(cmd.Name), s.Execution() != nil; {
	case lacks && executes:
		return s.notInExecution(string(cmd.Name))
	case slices.Contains(executionOnly, cmd.Name) && !executes:
		return needsExecution(string(cmd.Name))
	case lacks:
		return needsCompilation(string(cmd.Name))
	case cmd.needs == nil || executes:
		return nil
	}
	return cmd.needs(s, cmd.Name)
}

// Offers reports whether the current target has a command.
func (s *Session) Offers(name Name) bool { return s.refusal(named(name)) == nil }

// Where says what the current event is, as a command that moves does.
func (s *Session) Where() string {
	if t := s.Execution(); t != nil {
		return t.Where()
	} else if s.IsFinishedCode() {
		return s.whereInCode()
	}
	e := s.View().Event(s.View().Cursor())
	text := fmt.Sprintf("@%s %s %v\n", symbol.Short(e.Function), s.View().Passes()[s.View().CurrentPass()].Label, e)
	if e.Inst != "" && !strings.Contains(e.Text, " = ") {
		text += "  " + e.Inst + "\n"
	}
	return text
}
