package verify_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/source"
)

// Each file in testdata holds one family of rules. A case is a module on one line. The next
// line points at the fault and gives the message, or says that there is none.

var update = flag.Bool("update", false, "rewrite the expectations in testdata")

const valid = "^ valid"

func isVerdict(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "^") }
func isCase(line string) bool    { return line != "" && line[0] != ';' && !isVerdict(line) }

func eachFamily(t *testing.T, test func(t *testing.T, path string, lines []string)) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("testdata has no cases")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, path, strings.Split(string(text), "\n"))
		})
	}
}

func verdict(t *testing.T, text string) string {
	m, err := parse.Module("in.ll", text)
	if err == nil {
		err = m.Write(io.Discard, (*ir.Global).Body)
	}
	if err == nil {
		return valid
	}
	fault, ok := errors.AsType[*source.Error](err)
	if !ok {
		t.Fatalf("%s\ngot the error %v, want a source.Error", text, err)
	}
	return fmt.Sprintf("%*s %s", fault.Column, "^", fault.Message)
}

func TestVerdicts(t *testing.T) {
	eachFamily(t, func(t *testing.T, path string, lines []string) {
		var updated []string
		for i, line := range lines {
			if !isVerdict(line) {
				updated = append(updated, line)
			}
			if !isCase(line) {
				continue
			}
			got := verdict(t, line)
			updated = append(updated, got)
			if got != lines[i+1] && !*update {
				t.Errorf("%s:%d:\n%s\n%s\nwant:\n%s", path, i+1, line, got, lines[i+1])
			}
		}
		if !*update {
			return
		}
		if err := os.WriteFile(path, []byte(strings.Join(updated, "\n")), 0o644); err != nil {
			t.Fatal(err)
		}
	})
}

func TestVerdictsAgreeWithLLVM(t *testing.T) {
	opt, err := exec.LookPath("opt-22")
	if err != nil {
		t.Skip("needs opt-22")
	}
	eachFamily(t, func(t *testing.T, path string, lines []string) {
		for i, line := range lines {
			if !isCase(line) {
				continue
			}
			cmd := exec.Command(opt, "-disable-output", "-disable-symbolication")
			cmd.Stdin = strings.NewReader(line)
			out, err := cmd.CombinedOutput()
			if (err == nil) != (lines[i+1] == valid) {
				t.Errorf("%s:%d:\n%s\n%s\nbut LLVM says (%v): %.200s", path, i+1, line, lines[i+1], err, out)
			}
		}
	})
}
