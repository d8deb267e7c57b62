package gcn_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"wavestep/analysis"
	"wavestep/backend"
	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// fileTest is an archive in testdata. It starts with input.ll, and the sections
// after that are carried out in order:
//
//	set        lines of "option value", for the sections that follow
//	code       patterns for the assembly; "code f" for the lines of one function
//	events f   patterns for the "kind: text" of each event on a function's timeline
//	refusal    patterns for the error, which must be a refusal
//	alarm      patterns for the error of a checker
//	run        a launch, on which the code must agree with the interpreter
//	words      a launch, and on the last line the words that its first buffer starts with
//
// Patterns are regular expressions that must match lines in order. One that starts
// with "!" must match no line. Unless a file sets it, IPRA is tried both off and on.
type fileTest struct {
	*testing.T
	input   string
	options target.Options
}

func archives(t *testing.T, visit func(*testing.T, *txtar.Archive)) {
	paths, _ := filepath.Glob("testdata/*.txtar") // the pattern is valid
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			visit(t, archive)
		})
	}
}

func TestFiles(t *testing.T) {
	archives(t, func(t *testing.T, archive *txtar.Archive) {
		for _, ipra := range []bool{false, true} {
			test := fileTest{t, string(archive.Files[0].Data), target.Defaults()}
			test.options.IPRA = ipra
			for _, section := range archive.Files[1:] {
				command, function, _ := strings.Cut(section.Name, " ")
				test.do(command, ir.Name{Text: function}, strings.TrimSpace(string(section.Data)))
			}
		}
	})
}

// TestFilesOnEveryTarget repeats what does not depend on the spelling of the code: the runs, and the checkers' alarms.
func TestFilesOnEveryTarget(t *testing.T) {
	archives(t, func(t *testing.T, archive *txtar.Archive) {
		if strings.Contains(string(archive.Files[0].Data), "target-cpu") {
			return
		}
		for i, name := range gcntest.Targets[1:] {
			if strings.HasPrefix(name, "gfx1") && strings.Contains(string(archive.Files[0].Data), "flat_scratch") {
				continue // RDNA has no name for it
			}
			t.Run(name, func(t *testing.T) {
				test := fileTest{t, string(archive.Files[0].Data), gcntest.Options(name)}
				test.options.IPRA = i%2 == 1
				for _, section := range archive.Files[1:] {
					if slices.Contains([]string{"set", "run", "words", "alarm"}, section.Name) {
						test.do(section.Name, ir.Name{}, strings.TrimSpace(string(section.Data)))
					}
				}
			})
		}
	})
}

func (t *fileTest) check(err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("with IPRA %v: %v", t.options.IPRA, err)
	}
}

func (t *fileTest) do(command string, function ir.Name, text string) {
	if command == "set" {
		for line := range strings.SplitSeq(text, "\n") {
			name, value, _ := strings.Cut(line, " ")
			t.check(t.options.Set(name, value))
		}
		return
	}
	build, err := gcntest.Compile(t.input, t.options)
	if command == "refusal" || command == "alarm" {
		if err == nil || errors.Is(err, errors.ErrUnsupported) != (command == "refusal") {
			t.Fatalf("got the error %v, want %s", err, command)
		}
		t.match(text, []string{err.Error()})
		return
	}
	t.check(err)
	switch command {
	case "code":
		t.match(text, linesOf(build, function))
	case "events":
		t.match(text, t.events(build.Module.Lookup(function)))
	case "run":
		t.check(build.Compare(t.launch(text)))
	case "words":
		end := strings.LastIndex(text, "\n")
		result, err := build.Simulate(t.launch(text[:end]))
		t.check(err)
		for i, want := range strings.Fields(text[end:]) {
			if got := fmt.Sprint(binary.LittleEndian.Uint32(result.Buffers[0][4*i:])); got != want {
				t.Errorf("word %d is %s, want %s", i, got, want)
			}
		}
	default:
		t.Fatalf("unknown section %q", command)
	}
}

func (t *fileTest) launch(text string) launch.Launch {
	launches, err := launch.Parse("launch.json", text)
	t.check(err)
	return launches[0]
}

func linesOf(build *gcntest.Build, function ir.Name) (lines []string) {
	if function.Text == "" {
		return strings.Split(strings.ReplaceAll(build.Assembly, "\t", " "), "\n")
	}
	for _, f := range build.Functions {
		if f.Global.Name == function {
			for line := range f.Lines.All() {
				lines = append(lines, line.Text)
			}
			lines = append(lines, f.Stats.String())
		}
	}
	return lines
}

// events records a compilation and words each event. On the way it measures the
// pressure in every state, as a pane does, and at the end rewinds everything.
func (t *fileTest) events(g *ir.Global) (lines []string) {
	f, err := g.Body()
	t.check(err)
	f.Record(trace.NewRecorder())
	result, err := backend.Compile(f, gcntest.Env(&t.options))
	t.check(err)
	timeline, final := f.Recorder().Timeline(), result.Unit.Functions()[0].String()
	for _, e := range timeline.Events() {
		timeline.Goto(e.Seq)
		lines = append(lines, fmt.Sprintf("%v: %v", e.Kind, e.Detail()))
		for _, machine := range result.Unit.Functions() {
			pressure := mir.NewPressure(machine)
			for inst := range machine.Insts() {
				if inst.Ref() != e.Subject {
					continue
				}
				var total analysis.Registers
				for _, value := range pressure.Live(inst) {
					total = total.With(value.Class.Bank, int(value.Class.Size))
				}
				if total != pressure.At(inst) {
					t.Fatalf("at event %d, what is live adds up to %v, but the pressure is %v", e.Seq, total, pressure.At(inst))
				}
			}
		}
	}
	timeline.At(trace.NoEvent, func() {})
	if again := result.Unit.Functions()[0].String(); again != final {
		t.Errorf("after a rewind the code is\n%s\nwant\n%s", again, final)
	}
	return lines
}

func (t *fileTest) match(patterns string, lines []string) {
	rest := lines
	for pattern := range strings.SplitSeq(patterns, "\n") {
		pattern, absent := strings.CutPrefix(pattern, "!")
		matches := regexp.MustCompile(pattern).MatchString
		if i := slices.IndexFunc(rest, matches); !absent && i >= 0 {
			rest = rest[i+1:]
		} else if !absent || slices.ContainsFunc(lines, matches) {
			t.Fatalf("with IPRA %v, want %q to be %s in:\n%s", t.options.IPRA, pattern,
				map[bool]string{false: "next", true: "absent"}[absent], strings.Join(lines, "\n"))
		}
	}
}
