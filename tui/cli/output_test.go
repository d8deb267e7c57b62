package cli

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
)

func TestATerminalGetsNoControlCharacters(t *testing.T) {
	var terminal strings.Builder
	w := harmless(&terminal)
	_, err := io.Copy(w, iotest.OneByteReader(strings.NewReader("\t宽\x1b[2J\u009b\x9b\n")))
	if err := cmp.Or(err, w.Close()); err != nil || terminal.String() != "\t宽\uFFFD[2J\uFFFD\uFFFD\n" {
		t.Errorf("got %q, %v", terminal.String(), err)
	}
}

type failingWriter struct{ error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.error }

func TestAClosedPipeIsQuietAndAFullDiskIsNot(t *testing.T) {
	for _, command := range []string{"opt sample:rsq", "compile sample:rsq", "trace sample:rsq", "pressure sample:rsq", "check sample:rsq",
		"debug sample:rsq --batch --ex step", "diff sample:rsq sample:rsq", "replay testdata/released/rsq.jsonl",
		"samples", "version", "--version", "--help", "help opt", "completion bash"} {
		for fault, want := range map[error]int{syscall.EPIPE: exitOK, syscall.ENOSPC: exitFailure} {
			var stderr strings.Builder
			got := execute(strings.Fields(command), nil, failingWriter{fault}, &stderr)
			if got != want || strings.Contains(stderr.String(), fault.Error()) != (want == exitFailure) {
				t.Errorf("%s on %q: status %d, want %d: %s", command, fault, got, want, &stderr)
			}
		}
	}
}

func TestAFailedWriteNamesTheFileAndLeavesItWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kernel.s")
	if err := os.WriteFile(path, []byte("old"), 0o666); err != nil {
		t.Fatal(err)
	}
	err := replaceFile(t.Context(), path, func(w io.Writer) error {
		return &fs.PathError{Op: "write", Path: w.(*os.File).Name(), Err: syscall.ENOSPC}
	})
	if left, _ := os.ReadFile(path); err == nil || !strings.HasPrefix(err.Error(), "write "+path+": ") || string(left) != "old" {
		t.Errorf("the file holds %q, after the error %v", left, err)
	}
}
