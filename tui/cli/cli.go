// Package cli is the command line: subcommands, flags and exit statuses.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"syscall"

	_ "a.wavestep/noquery" // before Bubble Tea starts up
	"github.com/spf13/cobra"

	"wavestep/ir/source"
)

// The exit statuses.
const (
	exitOK      = 0
	exitFailure = 1 // bad input, or a difference found
	exitUsage   = 2
	// exitIncomplete is for a check that found no difference, but could not compare all it was asked to.
	exitIncomplete = 3
	// exitSignalled is what a shell adds to the number of the signal that ended a program: 130 for Ctrl-C.
	exitSignalled = 128
)

// usageError is a fault in the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported ends a subcommand with exitFailure after it has said why.
var errReported = errors.New("reported")

// errIncomplete ends a subcommand with exitIncomplete after it has said why.
var errIncomplete = errors.New("incomplete")

// Main runs the program on the process's arguments, and returns its exit status.
func Main() int {
	defer runtime.KeepAlive(prepareHeap())
	a := newActivity(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	return a.supervise(stopSignals(), func(ctx context.Context) int { return executeIn(ctx, os.Args[1:], os.Stdin, a.stdout, a.stderr) })
}

func newRoot() *cobra.Command {
	root := debugCommand()
	root.Use, root.Short = "wavestep [FILE]", "A time-travel debugger for AMDGPU compilation"
	root.Long = root.Short + ".\n\n" + fileHelp + " With no FILE, a picker of samples opens."
	root.Example = `  wavestep sample:rsq                         step through a compilation
  wavestep check test.ll --llvm               find the pass of llc that breaks it
  wavestep pressure gemm.hip --mcpu gfx1100   see which lines hold the registers
  wavestep run sample:race                    execute a kernel, and find its race`
	leaveFlagsToDebug(root)
	root.Version = version()
	root.SilenceErrors, root.SilenceUsage, root.SuggestionsMinimumDistance = true, true, 2
	root.AddCommand(
		debugCommand(),
		optCommand(),
		compileCommand(),
		disassembleCommand(),
		traceCommand(),
		runCommand(),
		launchCommand(),
		checkCommand(),
		reduceCommand(),
		pressureCommand(),
		reportCommand(),
		diffCommand(),
		replayCommand(),
		samplesCommand(),
		passesCommand(),
		bugsCommand(),
		versionCommand(),
	)
	return root
}

func executeIn(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	defer func() {
		if fault := recover(); fault != nil {
			complain(stderr, fmt.Errorf("internal error: %v", fault))
			status = exitFailure
		}
	}()
	root := newRoot()
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	requireShell(root)
	requireTopic(root)
	helpFailure := watchHelp(root)
	root.SetArgs(fromLLVMSpelling(root, args))
	// Cobra has checked flags and arguments by the time that a subcommand starts.
	started := false
	root.PersistentPreRun = func(cmd *cobra.Command, args []string) {
		started = true
		activityOf(cmd).say(strings.Join(append([]string{cmd.Name()}, args...), " "))
	}
	cmd, err := root.ExecuteContextC(ctx)
	err = cmp.Or(err, *helpFailure)
	_, misused := errors.AsType[usageError](err)
	_, unwritten := errors.AsType[syscall.Errno](err) // as help or the version, which start no subcommand
	switch {
	case err == nil || errors.Is(err, syscall.EPIPE):
		return exitOK
	case errors.Is(err, errIncomplete):
		return exitIncomplete
	case ctx.Err() != nil: // whatever failed, it is because it was stopped
	case misused || !started && !unwritten:
		complain(stderr, fmt.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath()))
		return exitUsage
	case !errors.Is(err, errReported):
		complain(stderr, err)
	}
	return exitFailure
}

// complain prints an error. One with a place in a file starts with that place.
func complain(w io.Writer, err error) {
	text := "wavestep: error: " + err.Error()
	if placed, ok := errors.AsType[*source.Error](err); ok && placed.Error() == err.Error() {
		text = err.Error()
	}
	for line := range strings.Lines(text) {
		// There is nowhere left to report a failure to.
		_, _ = fmt.Fprintln(w, source.Printable(strings.TrimSuffix(line, "\n")))
	}
}
