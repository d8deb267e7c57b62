package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"
)

// grace is how long a subcommand has, after a signal, to end its children and itself.
// Work that never looks at its context has neither children nor files of its own, and is then abandoned.
const grace = 500 * time.Millisecond

// activity watches over the running subcommand: it shows a long wait, and sees to Ctrl-C.
type activity struct {
	waitLine
	stdout, stderr io.Writer // the subcommand's, which keep clear of the line

	windsUp  atomic.Bool
	drafting sync.Mutex
	drafts   []string
}

func newActivity(args []string, stdin, stdout, stderr *os.File) *activity {
	a := &activity{stdout: stdout, stderr: stderr}
	typesInput := slices.Contains(args, "-") && term.IsTerminal(stdin.Fd())
	if isTerminal(stderr) && os.Getenv("TERM") != "dumb" && !typesInput {
		a.terminal = stderr
		a.stdout, a.stderr = a.share(stdout), a.share(stderr)
	}
	return a
}

type activityKey struct{}

// activityIn returns the activity that a context is under or, if there is none, one that nobody watches.
func activityIn(ctx context.Context) *activity {
	if a, ok := ctx.Value(activityKey{}).(*activity); ok {
		return a
	}
	return &activity{}
}

func activityOf(cmd *cobra.Command) *activity { return activityIn(cmd.Context()) }

// windUp says that the subcommand has something to finish when its context ends. Only a second signal then abandons it.
func (a *activity) windUp() { a.windsUp.Store(true) }

// leaveToScreen hands the terminal to the screen, which must restore it however it ends.
func (a *activity) leaveToScreen() {
	a.end()
	a.windUp()
}

// createDraft makes a new file, which is removed if the subcommand is abandoned.
func (a *activity) createDraft(path string) (*os.File, error) {
	a.drafting.Lock()
	defer a.drafting.Unlock()
	a.drafts = append(a.drafts, path)
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// stopSignals returns the signals that ask the program to end, but for those that it was started to ignore.
func stopSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	return signals
}

// supervise runs a subcommand, and returns the exit status. After a signal the work may still be going on, and the caller must exit.
func (a *activity) supervise(signals <-chan os.Signal, run func(context.Context) int) int {
	ctx, cancel := context.WithCancel(context.WithValue(context.Background(), activityKey{}, a))
	defer cancel()
	a.show()
	defer a.end()
	done := make(chan int, 1)
	go func() { done <- run(ctx) }()
	var stop os.Signal
	select {
	case status := <-done:
		return status
	case stop = <-signals:
	}
	cancel()
	var patience <-chan time.Time
	if !a.windsUp.Load() {
		patience = time.After(grace)
	}
	select {
	case <-done:
	case <-signals:
	case <-patience:
	}
	a.drafting.Lock() // for good, so that there are no more
	for _, draft := range a.drafts {
		_ = os.Remove(draft) // most are gone already
	}
	return exitSignalled + int(stop.(syscall.Signal))
}
