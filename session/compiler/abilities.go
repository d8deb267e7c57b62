package compiler

import (
	"io"

	"wavestep/ir/target"
	"wavestep/session/debugger"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// A target has the commands whose interface it, or its timelines, implement.

// Recompiler is a compiler that can run again with a change: `skip`, `set`, `compare` and `reset`.
type Recompiler interface {
	Compiler
	Config() pipeline.Config
	With(pipeline.Config) (Recompiler, error)
	// Toggling leaves out the rewrite at a timeline's cursor, or takes that back.
	Toggling(debugger.Function, debugger.Timeline) (Recompiler, error)
	// NumSkips returns how many rewrites are left out.
	NumSkips() int
	// Outcome compiles a function without making its timeline.
	Outcome(debugger.Function) Outcome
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
