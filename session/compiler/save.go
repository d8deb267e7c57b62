package compiler

import (
	"context"
	"strings"

	"wavestep/ir/source"
)

// Saver is a timeline whose states LLVM can load: `save`.
type Saver interface {
	// Save returns the module as it was before the pass at the cursor.
	Save(context.Context) (LitTest, error)
}

// LitTest is a module with the command that runs one pass on it.
type LitTest struct {
	State   string // in words, as "the state before sink"
	Run     string
	Notes   []string // what a reader must know of it
	Module  string
	Machine bool // whether the module is machine IR
}

// Form names the language of the module.
func (t LitTest) Form() string {
	if t.Machine {
		return "machine IR"
	}
	return "IR"
}

// Extension returns that by which llc knows the form.
func (t LitTest) Extension() string {
	if t.Machine {
		return ".mir"
	}
	return ".ll"
}

// String returns the file.
func (t LitTest) String() string {
	comment := "; "
	if t.Machine {
		comment = "# "
	}
	var text strings.Builder
	for _, line := range append([]string{"RUN: " + t.Run, "This is " + t.State + "."}, t.Notes...) {
		text.WriteString(comment + source.Printable(line) + "\n")
	}
	return text.String() + "\n" + t.Module
}
