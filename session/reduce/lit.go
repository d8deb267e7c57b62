package reduce

import (
	"fmt"
	"strings"

	"wavestep/ir/lazy"
	"wavestep/ir/source"
)

// Commands are the shell's words for a test, each quoted, with "%s" for its file.
type Commands struct {
	// Run is the RUN line's. It fails while the compiler does.
	Run []string
	// Check, if Run only compiles, finds the difference.
	Check []string
	// Target has the flags that Run does not take, but reads from the test's first RUN line.
	Target []string
}

// directive matches what lit or FileCheck would obey, even in the middle of a comment.
var directive = lazy.MustCompile(`(RUN|XFAIL|REQUIRES|UNSUPPORTED|DEFINE|CHECK[-\w]*|\bEND)([:.])`)

// Test returns the result as a test for LLVM's lit.
func (r *Result) Test(commands Commands) string {
	var b strings.Builder
	run := strings.Join(commands.Run, " ")
	compilesOnly := commands.Check != nil && !r.Symptom.stopsCompiler()
	if compilesOnly { // as update_llc_test_checks.py wants it
		run += " | FileCheck %s"
	}
	if commands.Target != nil {
		fmt.Fprintf(&b, "; RUN: true %s\n", strings.Join(commands.Target, " "))
	}
	fmt.Fprintf(&b, "; RUN: %s\n;\n", source.Printable(run))
	comment := func(label, text string) {
		for line := range strings.Lines(text) {
			line = directive.ReplaceAllString(source.Printable(strings.TrimRight(line, "\n")), "$1 $2")
			fmt.Fprintf(&b, "; %-9s %s\n", label, line)
			label = ""
		}
	}
	comment("Function", r.Symptom.Function)
	comment("Pass", r.Symptom.Pass)
	comment("Rule", r.Symptom.Rule)
	comment("Input", r.Symptom.Input)
	comment("Problem", r.Symptom.Problem)
	if compilesOnly {
		comment("Shown by", strings.ReplaceAll(strings.Join(commands.Check, " "), "%s", "FILE"))
		fmt.Fprintf(&b, ";\n; CHECK: %s\n", directive.ReplaceAllString(r.Symptom.Function, "$1 $2"))
	}
	return b.String() + "\n" + r.IR
}

var runLine = lazy.MustCompile(`(?m)^[ \t]*;.*RUN:.*\n`)

func runLines(text string) string { return strings.Join(runLine.FindAllString(text, -1), "") }
