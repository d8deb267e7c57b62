//go:build unix

package tui

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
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

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shell is a command line that runs in a terminal.
type shell struct {
	terminal
	t       *testing.T
	program *exec.Cmd
	device  *os.File
}

// startShell runs a command line with some arguments from $0 on, between two reports of the terminal's modes.
func startShell(t *testing.T, line string, args ...string) *shell {
	script := "stty -g; " + line + `; echo "status $?"; stty -g; read line`
	sh := &shell{t: t, program: exec.CommandContext(t.Context(), "sh", append([]string{"-c", script}, args...)...)}
	sh.program.Env = append(sh.program.Environ(), "TERM=xterm-256color")
	var err error
	sh.device, err = pty.StartWithSize(sh.program, &pty.Winsize{Cols: 160, Rows: 45})
	must(t, err)
	sh.emulator = vt.NewEmulator(160, 45)
	// Both copies end with the test.
	go io.Copy(sh, sh.device)          //nolint:errcheck
	go io.Copy(sh.device, sh.emulator) //nolint:errcheck // the emulator's answers
	return sh
}

func (sh *shell) see(keys, text string) {
	sh.t.Helper()
	_, err := sh.device.WriteString(keys)
	must(sh.t, err)
	sh.await(sh.t, text, func(e *vt.Emulator) bool { return strings.Contains(e.String(), text) })
}

func (sh *shell) resize(width, height int) {
	sh.Lock()
	defer sh.Unlock()
	sh.emulator.Resize(width, height)
}

// endsRestored waits for an exit status, and for the terminal to be as it was.
func (sh *shell) endsRestored(status string) {
	sh.t.Helper()
	sh.await(sh.t, "status "+status+" and the terminal as it was", func(e *vt.Emulator) bool {
		before, after, _ := strings.Cut(e.String(), "status "+status)
		modes, _, _ := strings.Cut(before, "\n")
		return !e.IsAltScreen() && modes != "" && strings.HasPrefix(strings.TrimSpace(after), strings.TrimSpace(modes))
	})
	_, err := sh.device.WriteString("\n")
	must(sh.t, err)
	must(sh.t, sh.program.Wait())
	must(sh.t, sh.device.Close())
}

func TestRealBinaryInATerminal(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "wavestep")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "..").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Run("keys and resizing", func(t *testing.T) {
		// The IR comes through standard input, so the keys must come from the terminal itself.
		sh := startShell(t, `"$0" - <testdata/shapes.ll`, binary)
		sh.see("", "4 Memory dependence")
		sh.see(":break dead.add\r", "Breakpoint 1")
		sh.see("c", "x>   %inverse")
		sh.see("S", "·>   %inverse")
		sh.resize(80, 24)
		must(t, pty.Setsize(sh.device, &pty.Winsize{Cols: 80, Rows: 24}))
		sh.see("", "[2 Events]")
		sh.resize(160, 45)
		sh.see("q", "status 0")
		sh.endsRestored("0")
	})
	for signal, status := range map[syscall.Signal]string{syscall.SIGHUP: "129", syscall.SIGTERM: "143"} {
		t.Run(signal.String(), func(t *testing.T) {
			pidFile := filepath.Join(t.TempDir(), "pid")
			sh := startShell(t, `sh -c 'echo $$ >"$1"; exec "$0" testdata/shapes.ll' "$0" "$1"`, binary, pidFile)
			sh.see("", "4 Memory dependence")
			text, err := os.ReadFile(pidFile)
			must(t, err)
			pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
			must(t, err)
			must(t, syscall.Kill(pid, signal))
			sh.endsRestored(status)
		})
	}
	t.Run("progress and Ctrl-C", func(t *testing.T) {
		// The launch never ends, and the interpreter does not look up from it. The trap keeps the shell alive.
		dir := t.TempDir()
		must(t, os.WriteFile(dir+"/k.ll", []byte("define amdgpu_kernel void @k() {\nbr label %l\nl:\n%i = phi i64 [0, %0], [%j, %l]\n%j = add i64 %i, 1\nbr label %l\n}"), 0o666))
		must(t, os.WriteFile(dir+"/k.json", []byte(`{"kernel": "k", "grid": [1], "group": [1], "args": []}`), 0o666))
		sh := startShell(t, `trap : INT; cd "$1"; "$0" run k.ll --launch k.json --steps 1000000000000`, binary, dir)
		sh.see("", "running k, launch 1 of 1")
		sh.see("\x03", "status 130")
		sh.endsRestored("130")
	})
	t.Run("a replay spares its transcript", func(t *testing.T) {
		sh := startShell(t, `cd "$1"; "$0" sample:rsq --batch --ex step --record t >/dev/null; "$0" replay t`, binary, t.TempDir())
		sh.see("", "Replay 0/1")
		sh.see("\r:record --overwrite t\r", "would overwrite the input t")
		sh.see("q", "status 0")
		sh.endsRestored("0")
	})
}
