package cli

import (
	"cmp"
	"io"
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
		if !strings.Contains(file.Name, "/") {
			clean[file.Name] = string(file.Data)
		}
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

func TestNoInputIsOverwritten(t *testing.T) {
	t.Chdir(t.TempDir())
	inputs := map[string]string{
		"a.ll":    succeed(t, "", "samples", "rsq"),
		"a.cl":    "kernel void k() {}\n",
		"inner":   "step\n",
		"outer":   "# a comment\n\nsource outer2\n",
		"outer2":  "source \"inner\"\n",
		"records": "record --overwrite out\n",
	}
	succeed(t, "", "sample:rsq", "--batch", "--ex", "step", "--record", "a.jsonl")
	recording, err := os.ReadFile("a.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	inputs["a.jsonl"] = string(recording)
	for name, text := range inputs {
		save(t, name, text)
	}
	// Commas separate the arguments. The victim is also on standard input.
	for victim, commands := range map[string][]string{
		"a.ll": {"opt,a.ll,-o,out", "compile,a.ll,-o,out", "trace,a.ll,-o,out", "pressure,a.ll,-o,out", "compile,-,-o,out",
			"a.ll,--batch,--record,out", "a.ll,--batch,--record,out,--overwrite", "-,--batch,--record,out,--overwrite", "a.ll,--batch,-x,records",
			"pressure,a.ll,--llvm,--,-o,out", "trace,a.ll,--llvm,--,-pass-remarks-output=out"},
		"a.cl":    {"compile,a.cl,-o,out", "compile,a.cl,--clang=-oout"},
		"a.jsonl": {"replay,a.jsonl,-o,out", "replay,-,--export,md,-o,out"},
		"inner": {"a.ll,--batch,-x,inner,--record,out,--overwrite", "a.ll,--batch,-x,-,--record,out,--overwrite",
			"a.ll,--batch,-x,outer,--record,out,--overwrite", "a.ll,--batch,-x,records,--ex,source inner", "a.ll,--batch,-x,inner,-x,records"},
		"records": {"a.ll,--batch,-x,records"},
	} {
		for kind, link := range map[string]func(string, string) error{"hard": os.Link, "symbolic": os.Symlink} {
			if err := link(victim, "out"); err != nil {
				t.Skip(err)
			}
			for _, command := range commands {
				direct := strings.TrimSuffix(strings.Replace(command+",", ",out,", ","+victim+",", 1), ",")
				for _, command := range []string{command, direct} {
					stdin, err := os.Open(victim)
					if err != nil {
						t.Fatal(err)
					}
					var stderr strings.Builder
					status := execute(strings.Split(command, ","), stdin, io.Discard, &stderr)
					left, err := os.ReadFile(victim)
					if err := cmp.Or(err, stdin.Close()); err != nil || string(left) != inputs[victim] {
						t.Fatalf("%s with a %s link has changed %s: %v", command, kind, victim, err)
					}
					if status != exitFailure || !strings.Contains(stderr.String(), "would overwrite") {
						t.Errorf("%s with a %s link: status %d: %s", command, kind, status, &stderr)
					}
				}
			}
			if err := os.Remove("out"); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestAnEmptyFileIsAnError(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "launch.json", `{"kernel": "k", "grid": [1], "group": [1], "args": []}`)
	for _, text := range []string{"", "\uFEFF \r\n"} {
		for _, file := range []string{"-", "e.ll", "e.s", "e.cl", "e.hip"} {
			save(t, file, text)
			for _, command := range []string{"opt FILE", "compile FILE", "trace FILE", "pressure FILE", "pressure FILE --llvm", "check FILE", "replay FILE",
				"debug FILE --batch", "diff sample:rsq FILE", "run FILE --launch launch.json", "run sample:rsq --launch FILE",
				"check sample:rsq --launch FILE", "debug sample:rsq --batch -x FILE"} {
				var stderr strings.Builder
				status := execute(strings.Fields(strings.Replace(command, "FILE", file, 1)), strings.NewReader(text), io.Discard, &stderr)
				if status != exitFailure || !strings.Contains(stderr.String(), "it is empty") {
					t.Errorf("%s on %s with %q: status %d: %s", command, file, text, status, &stderr)
				}
			}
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
