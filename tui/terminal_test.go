//go:build unix

package tui

import (
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// terminal is an emulator that a test can read while a program writes to it.
type terminal struct {
	sync.Mutex
	emulator *vt.Emulator
}

func (term *terminal) Write(p []byte) (int, error) {
	term.Lock()
	defer term.Unlock()
	return term.emulator.Write(p)
}

// await waits until something holds. Its deadline only turns a hang into a failure.
func (term *terminal) await(t *testing.T, what string, holds func(*vt.Emulator) bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		term.Lock()
		ok, screen := holds(term.emulator), term.emulator.String()
		term.Unlock()
		if ok {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s:\n%s", what, screen)
		}
	}
}

func TestRealBinaryInATerminal(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	binary := filepath.Join(t.TempDir(), "wavestep")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "..").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	// The IR comes through standard input, so the keys must come from the terminal itself.
	program := exec.CommandContext(t.Context(), "sh", "-c", `stty -g; "$0" - <testdata/shapes.ll; echo "status $?"; stty -g; read line`, binary)
	program.Env = append(program.Environ(), "TERM=xterm-256color")
	device, err := pty.StartWithSize(program, &pty.Winsize{Cols: 160, Rows: 45})
	check(err)
	term := &terminal{emulator: vt.NewEmulator(160, 45)}
	// Both copies end with the test.
	go io.Copy(term, device)          //nolint:errcheck
	go io.Copy(device, term.emulator) //nolint:errcheck // the emulator's answers
	see := func(keys, text string) {
		t.Helper()
		_, err := device.WriteString(keys)
		check(err)
		term.await(t, text, func(e *vt.Emulator) bool { return strings.Contains(e.String(), text) })
	}
	see("", "4 Memory dependence")
	see(":break dead.add\r", "Breakpoint 1")
	see("c", "x>   %inverse")
	see("S", "·>   %inverse")
	term.Lock()
	term.emulator.Resize(80, 24)
	term.Unlock()
	check(pty.Setsize(device, &pty.Winsize{Cols: 80, Rows: 24}))
	see("", "[2 Events]")
	term.Lock()
	term.emulator.Resize(160, 45)
	term.Unlock()
	see("q", "status 0")
	term.await(t, "the terminal to be as it was", func(e *vt.Emulator) bool {
		before, after, _ := strings.Cut(strings.Join(strings.Fields(e.String()), ""), "status0")
		return !e.IsAltScreen() && before != "" && strings.HasPrefix(after, before)
	})
	_, err = device.WriteString("\n")
	check(err)
	check(program.Wait())
	check(device.Close())
}
