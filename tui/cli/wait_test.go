package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyALongWaitIsShown(t *testing.T) {
	const shown = "\r\x1b[Kreading \uFFFD.ll  1s\r\x1b[K"
	long := quietWait + waitTick/2
	for _, c := range []struct {
		before string
		wait   time.Duration
		want   string
	}{{"", quietWait / 2, "end\n"}, {"", long, shown + "end\n"}, {"line\n", long, "line\n" + shown + "end\n"}, {"half a ", long, "half a end\n"}} {
		synctest.Test(t, func(t *testing.T) {
			terminal, err := os.Create(filepath.Join(t.TempDir(), "terminal")) // two goroutines write to it
			if err != nil {
				t.Fatal(err)
			}
			defer terminal.Close() //nolint:errcheck // read back below
			line := waitLine{terminal: terminal}
			output := watched{terminal, line.makeWay}
			line.say("reading \a.ll")
			line.show()
			_, _ = io.WriteString(output, c.before)
			time.Sleep(c.wait)
			_, _ = io.WriteString(output, "end\n")
			line.end()
			time.Sleep(2 * long)
			if got, _ := os.ReadFile(terminal.Name()); string(got) != c.want {
				t.Errorf("a wait of %v writes %q, want %q", c.wait, got, c.want)
			}
		})
	}
}

func TestASignalLeavesNoHalfWrittenFile(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		signals, release := make(chan os.Signal), make(chan struct{})
		defer close(release)
		status := new(activity).supervise(signals, func(ctx context.Context) int {
			_ = replaceFile(ctx, filepath.Join(dir, "out"), func(w io.Writer) error {
				_, _ = io.WriteString(w, "half")
				signals <- syscall.SIGINT
				<-release // as work does that never looks at its context
				return ctx.Err()
			})
			return exitOK
		})
		if left, _ := os.ReadDir(dir); status != 130 || len(left) > 0 {
			t.Errorf("status %d, and the files %v", status, left)
		}
	})
}

func TestASubcommandThatWindsUpIsAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		signals, saved := make(chan os.Signal), false
		status := new(activity).supervise(signals, func(ctx context.Context) int {
			activityIn(ctx).windUp()
			signals <- syscall.SIGTERM
			<-ctx.Done()
			time.Sleep(10 * grace)
			saved = true
			return exitOK
		})
		if status != 143 || !saved {
			t.Errorf("status %d; saved: %v", status, saved)
		}
	})
}
