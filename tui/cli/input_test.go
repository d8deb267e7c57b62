package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"wavestep/ir/source"
)

// succeed runs the program and returns what it prints.
func succeed(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := execute(args, strings.NewReader(stdin), &stdout, &stderr); status != exitOK || stdout.Len() == 0 {
		t.Fatalf("wavestep %q printed %d bytes and ended with %d: %s", args, stdout.Len(), status, &stderr)
	}
	return stdout.String()
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

// habits are the ways in which editors and shells save a text.
var habits = map[string]func(string) string{
	"CRLF":             crlf,
	"byte order mark":  func(text string) string { return "\uFEFF" + text },
	"no final newline": func(text string) string { return strings.TrimRight(text, "\n") },
	"tabs":             func(text string) string { return strings.ReplaceAll(text, "\n  ", "\n\t") },
	"PowerShell's UTF-16": func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
		return encoded
	},
}

func TestEveryReaderTakesFilesAsPeopleSaveThem(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/manual.txtar")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	clean := map[string]string{"script": "# größe\nbreak pass.end\n  continue\nnote 宽\nprint ir\n"}
	for _, file := range archive.Files {
		clean[file.Name] = string(file.Data)
	}
	clean["kernel.ll"] = "; größe\n" + clean["kernel.ll"] + "@\"宽\" = addrspace(1) global i8 0\n"
	clean["kernel.s"] = succeed(t, clean["kernel.ll"], "compile", "-")
	for name, text := range clean {
		save(t, name, text)
	}
	for name, command := range map[string]string{
		"kernel.ll":   "compile FILE",
		"kernel.s":    "run FILE --launch launch.json",
		"launch.json": "run kernel.ll --launch FILE",
		"saved.log":   "trace FILE",
		"script":      "debug kernel.ll --batch -x FILE",
	} {
		on := func(file string) []string {
			args := strings.Fields(command)
			for i := range args {
				args[i] = strings.Replace(args[i], "FILE", file, 1)
			}
			return args
		}
		want, path := succeed(t, "", on(name)...), filepath.Join(t.TempDir(), "my "+name)
		for habit, saved := range habits {
			t.Run(name+" with "+habit, func(t *testing.T) {
				save(t, path, saved(clean[name]))
				for _, file := range []string{path, "-"} {
					if got := succeed(t, saved(clean[name]), on(file)...); got != want {
						t.Errorf("%s gives\n%s\nwant\n%s", file, got, want)
					}
				}
			})
		}
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.ll")
	save(t, path, "")
	if err := os.Truncate(path, source.MaxSize+1); err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	if status := execute([]string{"opt", path}, nil, nil, &stderr); status != exitFailure || !strings.Contains(stderr.String(), "limit of 1024 MiB") {
		t.Errorf("status %d: %s", status, &stderr)
	}
}
