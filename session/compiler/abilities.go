package compiler

import (
	"context"
	"io"

	"wavestep/ir/target"
	"wavestep/session/debugger"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// A target has the commands whose interface it, or its timelines, implement.

// Recompiler is a compiler that can run again with a change: `skip`, `set`, `compare` and `reset`.
type Recompiler interface {
	Compiler
	// Reruns returns why this one cannot after all, or nil.
	Reruns() error
	// Options lists what `set` shows.
	Options() []Option
	// Setting returns the run with one option changed.
	Setting(ctx context.Context, name, value string) (Recompiler, error)
	// Toggling leaves out the rewrite or the pass at a timeline's cursor, or takes that back.
	Toggling(context.Context, debugger.Function, debugger.Recorded) (Recompiler, error)
	// Changes words what this run has that another of the same compiler has not.
	Changes(other Recompiler) string
	// Outcome returns what becomes of a function.
	Outcome(context.Context, debugger.Function) Outcome
}

// Option is one of a compiler's, with its value in a run.
type Option struct {
	Name, Value string
	Choices     []string // the usual values, for completion
}

// Keeper is a compiler whose what-ifs start a program, so that a transcript must keep what came of them.
type Keeper interface {
	// TakeRuns returns those that were asked for since the last call.
	TakeRuns() ([]transcript.Run, error)
}

// Outcome is what became of a function, as far as it came.
type Outcome struct {
	IR, Code string // after the IR passes, and at the end
	CPU      *target.CPU
	Costs    Costs
	Err      error
}

// Enterable is a timeline with passes that our compiler has too: `enter`.
type Enterable interface {
	// Rerun prepares the pass whose name has a word in it or, for "", the nearest to the cursor.
	Rerun(word string) (*Rerun, error)
}

// Rerun is our version of a pass on the IR that another compiler's version was given.
type Rerun struct {
	Compiler Compiler // runs that one pass
	Pass     string
	Diff     view.Diff // from their result to ours
	// SameWithBugs says that a difference goes away once the bugs of LLVM 22 are switched on.
	SameWithBugs bool
}

// Dumper is a timeline that was read from another compiler's dumps: `dump`.
type Dumper interface {
	// WriteDump prints what that compiler printed after the pass at the cursor.
	WriteDump(io.Writer) error
}
