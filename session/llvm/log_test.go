package llvm

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"wavestep/session/internal/dump"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

func read(t *testing.T, log []byte) (*Run, error) {
	_, run, err := Read(t.Context(), "-", bytes.NewReader(log), Options{Config: pipeline.DefaultConfig()})
	if run != nil {
		t.Cleanup(func() { _ = run.Close() })
	}
	return run, err
}

func mustRead(t *testing.T, log []byte) *Run {
	t.Helper()
	run, err := read(t, log)
	if run == nil {
		t.Fatalf("it is not read as a log: %v", err)
	}
	return run
}

func saved(t *testing.T, name string) []byte {
	t.Helper()
	packed, err := os.ReadFile(filepath.Join("testdata", name+".log.gz"))
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

func first(t *testing.T, run *Run) *Timeline {
	t.Helper()
	timeline, err := run.timelineOf(t.Context(), run.log.Functions[0].Name)
	if err != nil {
		t.Fatal(err)
	}
	return timeline
}

// passNames returns those of the passes that change the code.
func passNames(timeline *Timeline) (names []string) {
	for _, pass := range timeline.history.Passes {
		if pass.Changed && pass.Pass != nil && pass.Index > 0 {
			names = append(names, pass.Pass.Name)
		}
	}
	return names
}

// shown returns the code that the edits up to the cursor have made.
func shown(timeline *Timeline) dump.Code {
	listing := timeline.Listing(view.Ref{})
	var text strings.Builder
	for _, line := range listing.All() {
		text.WriteString(line.Kind.Indent() + line.Text + "\n")
	}
	return dump.Code{Text: text.String(), Machine: listing.Machine}
}

// checkAgainstDumps holds the code at the end of each pass, reached backwards, against what LLVM printed there.
func checkAgainstDumps(t *testing.T, timeline *Timeline) {
	t.Helper()
	for _, pass := range slices.Backward(timeline.history.Passes) {
		if pass.Form == logfile.Loop || !pass.Changed {
			continue
		}
		timeline.Goto(int(pass.End))
		text, _ := timeline.run.log.Text(pass.Span)
		want := dump.Code{Text: text}
		if pass.Machine() {
			want = dump.Code{Text: "\n", Machine: true}
			for _, line := range dump.ParseMIR(text).Lines {
				want.Text += map[bool]string{false: "  "}[line.Label] + dump.Brief(line.Text) + "\n"
			}
		}
		if diff := dump.Compare(timeline.Event(int(pass.End)).Pass, want, shown(timeline)); len(diff.Lines) > 0 {
			t.Fatal(diff)
		}
	}
}

func TestSavedLogs(t *testing.T) {
	for name, c := range map[string]struct{ cpu, passes string }{
		"llc14-all":     {"gfx900", "structurizecfg si-annotate-control-flow amdgpu-isel virtregrewriter si-insert-waitcnts"},
		"llc19-all":     {"gfx942", "amdgpu-codegenprepare structurizecfg amdgpu-isel virtregrewriter si-insert-waitcnts"},
		"llc22-all":     {"gfx1100", "amdgpu-codegenprepare structurizecfg amdgpu-isel virtregrewriter amdgpu-insert-delay-alu"},
		"llc22-before":  {"gfx1100", "amdgpu-codegenprepare structurizecfg amdgpu-isel virtregrewriter amdgpu-insert-delay-alu"},
		"llc22-changed": {"gfx900", "register-coalescer virtregrewriter si-insert-waitcnts"},
		"opt14-all":     {"gfx900", "ReassociatePass LCSSAPass InstCombinePass"},
		"opt19-changed": {"gfx900", "ReassociatePass LCSSAPass InstCombinePass"},
		"opt22-all":     {"gfx900", "ReassociatePass LCSSAPass InstCombinePass"},
	} {
		t.Run(name, func(t *testing.T) {
			run := mustRead(t, saved(t, name))
			timeline := first(t, run)
			if timeline.Function() != "escape" || timeline.CPU().Name != c.cpu || run.Fault() != nil {
				t.Errorf("got @%s for %s, with the fault %v", timeline.Function(), timeline.CPU(), run.Fault())
			}
			names := passNames(timeline)
			for pass := range strings.FieldsSeq(c.passes) {
				if !slices.Contains(names, pass) {
					t.Errorf("%s is not among %v", pass, names)
				}
			}
			if slices.Contains(names, "verify") || slices.Contains(names, "slotindexes") {
				t.Errorf("a pass that changes nothing is among %v", names)
			}
			checkAgainstDumps(t, timeline)
		})
	}
}

func TestEncodings(t *testing.T) {
	r, err := gzip.NewReader(bytes.NewReader(saved(t, "llc22-changed")))
	if err != nil {
		t.Fatal(err)
	}
	plain, _ := io.ReadAll(r)
	windows := bytes.ReplaceAll(plain, []byte("\n"), []byte("\r\n"))
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(windows)
	want := first(t, mustRead(t, plain)).Events().String()
	for name, log := range map[string][]byte{"crlf": windows, "utf16": wide, "padded": bytes.ReplaceAll(plain, []byte("\n"), []byte(" \n")),
		"bom": append([]byte("\ufeff"), plain...), "warning": append([]byte("llc: warning: x\n"), plain...)} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, log, 0o666); err != nil {
			t.Fatal(err)
		}
		_, run, err := Read(t.Context(), path, nil, Options{Config: pipeline.DefaultConfig()})
		if run == nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := first(t, run).Events().String(); got != want || run.Close() != nil {
			t.Errorf("%s gives other events", name)
		}
	}
}

// function is the smallest log.
const function = "*** IR Dump After Early CSE (early-cse) ***\ndefine void @f() {\n  ret void\n}\n"

func TestARefusalNamesTheDamage(t *testing.T) {
	for log, want := range map[string]string{
		strings.Replace(function, "ret", "\x1b[1mret\x1b[0m", 1):                "line 3 has a colour code",
		strings.Replace(function, "  ret", "\u00a0 ret", 1):                     "line 3 has a no-break space",
		function + "*** IR Dump After DCEPass on f ***\n-  %x = add i32 1, 2\n": "-print-changed=diff",
		strings.ReplaceAll(function, "\n", "\r"):                                "end in CR alone",
		strings.ReplaceAll("warning\n"+function, "\n", "\r") + "\n":             "end in CR alone",
	} {
		if _, err := read(t, []byte(log)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", log, err, want)
		}
	}
}

func TestALongLineIsReadWhole(t *testing.T) {
	call := "call void @" + strings.Repeat("g", 3*logfile.HeadSize) + "()"
	timeline := first(t, mustRead(t, []byte(function+strings.Replace(function, "ret", call+"\n  ret", 1))))
	if got := timeline.Word(3).Inst; got != call {
		t.Errorf("got %d bytes, want %d", len(got), len(call))
	}
}

func TestACutOffArchiveKeepsItsPasses(t *testing.T) {
	packed := saved(t, "llc22-all")
	run := mustRead(t, packed[:len(packed)/2])
	if names := passNames(first(t, run)); run.Fault() == nil || !strings.Contains(run.Fault().Error(), "cut off") || !slices.Contains(names, "structurizecfg") {
		t.Errorf("got %v, with the fault %v", names, run.Fault())
	}
}

func TestOddNames(t *testing.T) {
	const unnamed = "# *** IR Dump After Selection (isel) ***:\n# Machine code for function : IsSSA\nbb.0:\n  S_ENDPGM 0\n# End machine code for function .\n"
	run := mustRead(t, []byte(strings.Replace(function, "@f", `@"\1Ba\22"`, 1)+strings.Replace(function, "@f", "@0", 1)+unnamed))
	functions, _ := run.Functions("")
	var names []string
	for _, f := range functions {
		names = append(names, f.Name)
	}
	if want := []string{"\uFFFDa\"", "0"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
	for _, name := range names {
		if _, err := run.timelineOf(t.Context(), name); err != nil {
			t.Error(err)
		}
	}
}

func TestOnlyFinishedAllocationIsReported(t *testing.T) {
	for register, want := range map[string]*Allocation{"%0:vgpr_32": nil, "$vgpr2": {Registers: view.Registers{VGPRs: 3}, Instructions: 1}} {
		log := "# *** IR Dump After Greedy Register Allocator (greedy) ***:\n# Machine code for function f: NoPHIs\nbb.0:\n  " +
			register + " = V_MOV_B32_e32 0\n# End machine code for function f.\n"
		r, err := first(t, mustRead(t, []byte(log))).measure()
		if err != nil || !reflect.DeepEqual(r.Allocated, want) || !strings.Contains(r.Basis, "after greedy") {
			t.Errorf("%s: %v, %v", register, r, err)
		}
	}
}

func TestTheFrameIsThatOfThePassAtTheCursor(t *testing.T) {
	dumped := func(frame, code string) string {
		return "# *** IR Dump After Pass (pass) ***:\n# Machine code for function f: NoPHIs\nFrame Objects:\n  fi#0: size=32, align=4" + frame +
			"\nbb.0:\n  " + code + "\n# End machine code for function f.\n"
	}
	timeline := first(t, mustRead(t, []byte(dumped("", "SI_RETURN")+dumped(", at location [SP+8]", "S_ENDPGM 0"))))
	for seq, home := range map[int]string{0: "", timeline.Len() - 1: "SP+8"} {
		timeline.Goto(seq)
		if frame := timeline.Frame(); frame.Len != 1 || frame.At(0).Size != 32 || frame.At(0).Home != home {
			t.Errorf("at event %d: %v", seq, frame)
		}
	}
}

func TestAnAssumedCPUSaysWhy(t *testing.T) {
	for attributes, want := range map[string]string{"": "nothing names it", `"target-cpu"="gfx942"`: "", `"target-cpu"="gfx9999"`: "wavestep does not know gfx9999"} {
		log := strings.Replace(function, "define void @f()", "; ModuleID = 'm'\ndefine void @f() "+attributes, 1)
		if got := first(t, mustRead(t, []byte(log))).doubt; got != want {
			t.Errorf("%s: got %q, want %q", attributes, got, want)
		}
	}
}

func TestIRWithOneHeaderIsNoLog(t *testing.T) {
	if run, err := read(t, []byte("; *** IR Dump After InstCombinePass on f ***\ndefine void @f() {\n  ret void\n}\n")); run != nil || err != nil {
		t.Errorf("got %v, %v", run, err)
	}
}

func TestRerunFromALog(t *testing.T) {
	timeline := first(t, mustRead(t, saved(t, "llc22-all")))
	for word, pass := range map[string]string{"": "amdgpu-codegenprepare", "late": "amdgpu-late-codegenprepare"} {
		if r, err := timeline.Rerun(word); err != nil || r.Pass != pass || len(r.Diff.Lines) > 0 {
			t.Errorf("%q: %+v, %v", word, r, err)
		}
	}
	// LLVM 14 leaves the square root to selection.
	if r, err := first(t, mustRead(t, saved(t, "llc14-all"))).Rerun(""); err != nil || len(r.Diff.Lines) == 0 || r.SameWithBugs {
		t.Errorf("LLVM 14: %+v, %v", r, err)
	}
}

func FuzzLog(f *testing.F) {
	archive, err := txtar.ParseFile("testdata/events.txtar")
	if err != nil {
		f.Fatal(err)
	}
	for _, file := range archive.Files {
		f.Add(file.Data)
	}
	f.Add([]byte("# *** IR Dump After Greedy (greedy) ***:\n# Machine code for function f: NoPHIs\n\nbb.0:\n" +
		"  %2:vgpr_3\" = V_ADD_U32_e32 2, %1:vgpr_32\n\n# End machine code for function f.\n"))
	f.Fuzz(func(t *testing.T, log []byte) {
		if !logfile.Recognize(log) { // anything else may start a program
			return
		}
		run, _ := read(t, log)
		if run == nil {
			return
		}
		timeline := first(t, run)
		start := shown(timeline)
		for seq := range timeline.Len() {
			timeline.Goto(seq)
			timeline.Word(seq)
			_, _, _ = shown(timeline), timeline.Tree(view.PostDominators, view.Ref{}).String(), timeline.Asm(view.Ref{}).String()
			if focus := timeline.Focus(); focus != (view.Ref{}) {
				timeline.Why(focus)
			}
		}
		_, _ = timeline.measure()
		for _, step := range run.steps() {
			_, _ = step.Text()
		}
		timeline.Goto(0)
		if shown(timeline) != start {
			t.Errorf("rewinding gives\n%s\nin place of\n%s", shown(timeline).Text, start.Text)
		}
	})
}
