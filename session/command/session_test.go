package command

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"wavestep/ir/trace"
	"wavestep/samples"
	"wavestep/session/compilation"
	"wavestep/session/debugger"
	"wavestep/session/execution"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// fataler is what *testing.T and *rapid.T have in common.
type fataler interface{ Fatalf(string, ...any) }

func openText(t fataler, text string, config pipeline.Config) *Session {
	p, err := pipeline.Open(pipeline.Input{Name: "test.ll", Text: text}, config)
	if err != nil {
		t.Fatalf("%v", err)
	}
	s, err := Open(context.Background(), compilation.New(p), "")
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s
}

func openSample(t fataler, name string) *Session {
	sample, _ := samples.Lookup(name)
	s := openText(t, sample.Text, pipeline.DefaultConfig())
	s.plan.Launches = execution.SampleLaunches(pipeline.SamplePrefix + name)
	return s
}

// must runs commands that have to succeed, and returns what the last printed.
func must(t fataler, s *Session, lines ...string) (output string) {
	for _, line := range lines {
		r := s.Do(context.Background(), line)
		if r.Error != "" {
			t.Fatalf("%s, at @%s event %d: %s", line, r.Function, r.Seq, r.Error)
		}
		output = r.Output + string(r.Data)
	}
	return output
}

// questions are the commands whose answers depend on the cursor alone.
func questions(s *Session) []string {
	lines := []string{"why peak"}
	for _, name := range namesOf(topics) {
		lines = append(lines, "print "+name)
	}
	if focus := s.View().Focus(); focus != (view.Ref{}) {
		lines = append(lines, "why", "print "+s.View().Spell(focus))
	}
	return lines
}

func TestPrintsDependOnTheCursorAlone(t *testing.T) {
	tour := samples.All()
	moves := []string{"step", "step 7", "next", "next 5", "rewrite", "finish", "continue"}
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom(tour).Draw(t, "sample").Name
		s := openSample(t, name)
		must(t, s, "break dead.sweep", "break assign if seq % 5 == 0")
		for range rapid.IntRange(1, 12).Draw(t, "moves") {
			move := rapid.SampledFrom([]string{"", "rev "}).Draw(t, "direction") + rapid.SampledFrom(moves).Draw(t, "move")
			if rapid.Bool().Draw(t, "jump") {
				// Counting from the end makes the small numbers that rapid likes reach the machine stages.
				move = fmt.Sprint("goto ", s.View().Len()-1-rapid.IntRange(0, s.View().Len()-1).Draw(t, "back"))
			}
			must(t, s, move)
			must(t, s, rapid.SampledFrom(questions(s)).Draw(t, "question"))
		}
		fresh := openSample(t, name)
		must(t, fresh, "function "+s.View().Function(), fmt.Sprint("goto ", s.View().Cursor()))
		for _, question := range questions(s) {
			if got, want := must(t, s, question), must(t, fresh, question); got != want {
				t.Fatalf("%s", view.NewDiff(question, want, got))
			}
		}
	})
}

func TestAnInterruptedCommandChangesNothing(t *testing.T) {
	s := openSample(t, "return-address")
	must(t, s, "break visit", "ignore 1 1000", "step 2")
	before := must(t, s, "breakpoints")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range []string{"continue", "function mix", "set order forward"} {
		if r := s.Do(ctx, line); !r.Interrupted || r.Function != "checksum" || r.Seq != 2 {
			t.Errorf("%s: %+v", line, r.Record)
		}
	}
	if after := must(t, s, "breakpoints"); after != before || s.WhatIf() != "" {
		t.Errorf("the breakpoints are now %q and the what-if is %q", after, s.WhatIf())
	}
}

func TestEveryLineTakesABreakpoint(t *testing.T) {
	s := openSample(t, "out-args")
	for _, place := range []string{"goto codegenprepare", "goto allocate"} {
		must(t, s, place)
		var refs []view.Ref
		for _, line := range s.View().Listing(view.Ref{}).All() {
			if line.Ref != (view.Ref{}) {
				refs = append(refs, line.Ref)
			}
		}
		for _, ref := range refs {
			for _, want := range []bool{true, false} {
				r := s.Run(t.Context(), ToggleBreakpoint(ref))
				if r.Error != "" || s.HasBreakpoint(ref) != want {
					t.Fatalf("after %+v, HasBreakpoint is %v", r.Record, !want)
				}
			}
		}
	}
}

func TestStopsAreWhereContinueStops(t *testing.T) {
	s := openSample(t, "rsq")
	must(t, s, `break visit if opcode == "fmul"`, "watch %r")
	stops := slices.Clone(s.Stops())
	var got []int
	for strings.Contains(must(t, s, "continue"), "(hit)") {
		got = append(got, s.View().Cursor())
	}
	if len(got) == 0 || !slices.Equal(got, stops) {
		t.Errorf("continue stopped at %v, but Stops gave %v", got, stops)
	}
}

func TestLongIRIsMeasuredBetweenPasses(t *testing.T) {
	text := "define i32 @f(i32 %v0) {\n"
	for i := range 2000 {
		text += fmt.Sprintf("  %%v%d = xor i32 %%v%d, %d\n", i+1, i, i)
	}
	config := pipeline.DefaultConfig()
	config.Backend = false
	s := openText(t, text+"  ret i32 %v2000\n}\n", config)
	if got := must(t, s, "next 3", "print pressure"); !strings.Contains(got, "estimated from IR after inline") {
		t.Errorf("the answer does not say when it was measured:\n%s", got)
	}
}

func TestCompletion(t *testing.T) {
	s := openSample(t, "rsq")
	for line, want := range map[string]string{
		"cont": "continue", "rev fi": "rev finish", "print post": "print postdomtree", "why %ze": "why %zero", "goto codeg": "goto codegenprepare",
		"break dead.sw": "break dead.sweep", "break visit if opc": "break visit if opcode", "break block sc": "break block scale",
		"set order f": "set order forward", "set bugs llvm22,forw": "set bugs llvm22,forward-erase", "function n": "function normalize", "note x": "",
	} {
		if got := strings.Join(s.Complete(line), "|"); got != want {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}

func TestHelpListsWhatPrintShows(t *testing.T) {
	help := must(t, openSample(t, "rsq"), "help p")
	for _, topic := range topics {
		if !strings.Contains(help, topic.help) {
			t.Errorf("%s is not in:\n%s", topic.name, help)
		}
	}
}

func TestSourceLine(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "k.cl"), []byte("int f(int x) {\r\n\treturn x + 1; // \x1b[2J\r\n}\r\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	s := openSample(t, "rsq")
	for line, want := range map[int]string{0: "", 2: "return x + 1; // \uFFFD[2J", 9: ""} {
		if got := s.SourceLine(view.Location{Dir: dir, File: "k.cl", Line: line}); got != want {
			t.Errorf("line %d is %q, want %q", line, got, want)
		}
	}
}

func TestManualListsTheTables(t *testing.T) {
	want := map[string][]string{}
	for _, cmd := range commands {
		want["commands.md"] = append(want["commands.md"], "`"+strings.ReplaceAll(cmd.usage(), "|", `\|`)+"`", cmd.Help)
	}
	for _, topic := range topics {
		want["commands.md"] = append(want["commands.md"], fmt.Sprintf("| `%s` | %s |", topic.name, topic.help))
	}
	for _, kind := range trace.Kinds() {
		want["events.md"] = append(want["events.md"], fmt.Sprintf("| `%v` | %s |", kind, kind.Meaning()))
	}
	for _, field := range debugger.FieldNames() {
		want["events.md"] = append(want["events.md"], "`"+field+"`")
	}
	for page, texts := range want {
		manual, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
		for _, text := range texts {
			if !strings.Contains(string(manual), text) {
				t.Errorf("docs/%s lacks %q (%v)", page, text, err)
			}
		}
	}
}

func FuzzCommands(f *testing.F) {
	for _, script := range []string{
		"next 3\nrev step\nprint listing\nwhy", "break dead.* if value == \"%r\"\nc\nskip\ncompare", "watch *i9\nc\nrev c\nignore 1 2\ndelete all",
		"goto allocate\nbreak %4 in @normalize\nc\nprint *m3\nwhy 3\nwhy *t2", "set passes late\nreset\nhelp b\nnote \x1b[2J", "break \"\nb [\nb block\np %",
	} {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		s := openSample(t, "rsq")
		for line := range strings.Lines(script) {
			name, _ := cutWord(line)
			if cmd, err := lookupCommand(name); err == nil && cmd.external {
				continue
			}
			s.Complete(line)
			text := s.Do(t.Context(), line).Text()
			if strings.Contains(text, "error: internal error") || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
				t.Fatalf("%q gives %q", line, text)
			}
		}
	})
}

func TestScriptsAsEditorsSaveThem(t *testing.T) {
	for _, script := range []string{"# two\r\nstep 2\r\n", "# two\rstep 2", "\uFEFFstep\u00A02", "\xFF\xFEs\x00\t\x002\x00"} {
		path := filepath.Join(t.TempDir(), "a script")
		if err := os.WriteFile(path, []byte(script), 0o666); err != nil {
			t.Fatal(err)
		}
		s := openSample(t, "rsq")
		must(t, s, "source "+path)
		if s.View().Cursor() != 2 {
			t.Errorf("%q leads to event %d", script, s.View().Cursor())
		}
	}
}

func TestPressureHasNoGaps(t *testing.T) {
	s := openSample(t, "divergent-loop")
	for _, place := range []string{"goto spill", "goto end"} {
		must(t, s, place)
		for _, line := range s.View().Listing(view.Ref{}).All() {
			switch {
			case line.Kind == view.InstLine && line.Pressure == nil:
				t.Errorf("after %s, %s is not measured", place, line.Text)
			case strings.Contains(line.Text, "exec") && line.Kind == view.InstLine && line.Pressure.VGPRs == 0:
				t.Errorf("after %s, no VGPR is in use at %s", place, line.Text)
			}
		}
	}
}

func TestWhatIsLiveIsValuesAtEveryStage(t *testing.T) {
	s := openSample(t, "spills")
	if got := must(t, s, "why peak"); !strings.Contains(got, "in machine IR the peak is 24 VGPRs") {
		t.Errorf("the estimate does not lead to the real peak:\n%s", got)
	}
	if got := must(t, openSample(t, "calls"), "goto end", "why peak"); !strings.Contains(got, "= entry  ; its result %") {
		t.Errorf("a value is not told from the others that its instruction defines:\n%s", got)
	}
	got := must(t, s, "goto end", "print pressure")
	if !strings.Contains(got, "in registers after emit") || !strings.Contains(got, "the peak in machine IR after spill:\n  %") {
		t.Errorf("at the end:\n%s", got)
	}
}
