package parse_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/source"
)

var update = flag.Bool("update", false, "rewrite the expectations in testdata")

// reprint reads a module and all its bodies, and prints it.
func reprint(text string) (string, error) {
	m, err := parse.Module("in.ll", text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = m.Write(&out, (*ir.Global).Body)
	return out.String(), err
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// checkPrint compares the print of a text, and has LLVM read it if LLVM is installed.
func checkPrint(t *testing.T, in, want string) {
	t.Helper()
	for _, text := range []string{in, strings.ReplaceAll(in, "\n", "\r\n"), strings.TrimSpace(in), want} {
		if got, err := reprint(text); err != nil || got != want {
			t.Fatalf("error %v; printed:\n%s\nwant:\n%s", err, got, want)
		}
	}
	if opt, err := exec.LookPath("opt-22"); err == nil {
		cmd := exec.Command(opt, "-disable-output")
		cmd.Stdin = strings.NewReader(want)
		if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
			t.Errorf("LLVM objects (%v):\n%s", err, out)
		}
	}
}

func TestCanonicalTextPrintsAsItIs(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/canonical/*.ll")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text := string(must(os.ReadFile(path)))
			checkPrint(t, text, text)
		})
	}
}

func TestOtherSpellingsPrintAsLLVM22(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/rewritten/*.txtar")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive := must(txtar.ParseFile(path))
			in, out := string(archive.Files[0].Data), &archive.Files[1].Data
			if *update {
				*out = []byte(must(reprint(in)))
				rewrite(t, path, string(txtar.Format(archive)))
			}
			checkPrint(t, in, string(*out))
		})
	}
}

func rewrite(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func refusal(t *testing.T, text string) *source.Error {
	t.Helper()
	_, err := reprint(text)
	fault, ok := errors.AsType[*source.Error](err)
	if !ok {
		t.Fatalf("%.200s\ngot the error %v, want a source.Error", text, err)
	}
	return fault
}

func TestErrors(t *testing.T) {
	const path = "testdata/errors.txt"
	lines := strings.Split(string(must(os.ReadFile(path))), "\n")
	var updated []string
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "^") {
			continue
		}
		updated = append(updated, line)
		if line == "" || line[0] == ';' {
			continue
		}
		fault := refusal(t, line)
		got := fmt.Sprintf("%*s %s", fault.Column, "^", fault.Message)
		updated = append(updated, got)
		if got != lines[i+1] && !*update {
			t.Errorf("%s:%d:\n%s\n%s\nwant:\n%s", path, i+1, line, got, lines[i+1])
		}
	}
	if *update {
		rewrite(t, path, strings.Join(updated, "\n"))
	}
}

func TestErrorsBeyondOneLine(t *testing.T) {
	chain := func(line string) string {
		text := "%t0 = type {}\n"
		for i := range 300 {
			text += fmt.Sprintf(line, i+1, i)
		}
		return text
	}
	deep := func(text string) string { return strings.Repeat(text, 100_000) }
	for _, test := range []struct{ name, text, want string }{
		{"syntax in a later body", "declare void @g()\r\ndefine void @f(\r\ni8 %a) {\r\n\tbad\r\n}", "in.ll:4:2: error: expected an instruction"},
		{"verifier", "; one\ndefine i8 @f() {\n  ret void\n}", "in.ll:3:3: error: @f must return i8, not void\n  ret void\n  ^"},
		{"colour codes", "\x1b[1mdefine", "colour codes"},
		{"no-break space", "define\u00a0void", "only looks like a space"},
		{"Latin-1", "@g = \xe9", "not UTF-8"},
		{"bitcode", "BC\xC0\xDE\x35\x14", "LLVM bitcode"},
		{"object", "\x7FELF\x02\x01", "ELF object"},
		{"UTF-16 without a mark", "d\x00e\x00", "binary file"},
		{"assembly after comments", "; %bb.0:\n\ts_endpgm\n", "this is assembly"},
		{"IR with a stray comment", "declare void @f()\n// note\n", "unexpected character '/'"},
		{"deep type", "@g = external global " + deep("[1 x "), "limit of 256 levels"},
		{"deep constant", "@g = global i8 " + deep("add (i8 "), "limit of 256 levels"},
		{"deep metadata", "!0 = " + deep("!{"), "limit of 256 levels"},
		{"deep named structs", chain("%%t%d = type { %%t%d }\n"), "limit of 256 levels"},
		{"doubling structs", chain("%%t%d = type { %%t%[2]d, %%t%[2]d }\n"), "limit of 1048576 fields"},
		{"doubling aliases", chain("%%t%d = type [1 x { %%t%[2]d, %%t%[2]d }]\n"), "limit of 4096 bytes"},
		{"long number", "@g = global i8 " + deep("1"), "limit of 65536 digits"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := refusal(t, test.text).Error(); !strings.Contains(got, test.want) {
				t.Errorf("got %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestBodiesAreReadLateAndAfresh(t *testing.T) {
	m := must(parse.Module("in.ll", `
		define void @broken() { nonsense }
		define i8 @good(i8 %a) { br label %next next: %b = add i8 %a, 1 ret i8 %b }`))
	if _, err := m.Lookup(ir.Name{Text: "broken"}).Body(); err == nil {
		t.Error("the broken body was accepted")
	}
	good := m.Lookup(ir.Name{Text: "good"})
	first := must(good.Body())
	first.LastBlock().First().Erase()
	second := must(good.Body())
	add := second.LastBlock().First()
	if add.Op != ir.Add || first.Value(add.ID()).Name() != add.Name() {
		t.Errorf("the second copy differs from what the first was:\n%v", second)
	}
}

func TestMentionsNeedNoValidBody(t *testing.T) {
	m := must(parse.Module("in.ll", `@0 = global i8 0
define void @f() {
  call void @"g h"({ ptr } { ptr @0 }, ptr @missing) ; @f
  nonsense "@f" @0
}
declare void @"g h"({ ptr }, ptr)
@later = global ptr @f`))
	if got, want := fmt.Sprint(m.Lookup(ir.Name{Text: "f"}).Mentions()), `[@"g h" @0 @0]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStaleBlockAddressIsRefused(t *testing.T) {
	const text = "define void @f() {\n indirectbr ptr blockaddress(@f, %N), [label %N]\nN:\n ret void\n}"
	for name, refused := range map[string]bool{"1": false, "target": false, "5": true} {
		if _, err := reprint(strings.ReplaceAll(text, "N", name)); (err != nil) != refused {
			t.Errorf("block %s: got the error %v", name, err)
		}
	}
}

// LLVM aligns an i64 to 4 bytes until it is told the target, and to 8 on ours.
func TestAlignmentStaysOpenWithoutATarget(t *testing.T) {
	const text = "define void @f(ptr %p) {\n %a = load i64, ptr %p\n %b = load i32, ptr %p\n ret void\n}"
	for header, want := range map[string]string{"": "i64, ptr %p\n", `target triple = "amdgcn--" `: "i64, ptr %p, align 8\n"} {
		if got := must(reprint(header + text)); !strings.Contains(got, want) || !strings.Contains(got, "i32, ptr %p, align 4") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLayoutInForce(t *testing.T) {
	for _, test := range []struct {
		text, defaultTriple string
		pointerBits         int64
	}{
		{"", "", 64},
		{"", "r600--", 32},
		{`target triple = "amdgcn--"`, "r600--", 64},
		{`target triple = "r600--" target datalayout = "p:16:16"`, "", 16},
	} {
		m := must(parse.ModuleFor("in.ll", test.text, test.defaultTriple))
		if got := m.Layout.Bits(ir.Pointer(ir.FlatSpace)); got != test.pointerBits {
			t.Errorf("%q for %q: pointers have %d bits, want %d", test.text, test.defaultTriple, got, test.pointerBits)
		}
	}
}

// FuzzModule checks that any text is refused or else prints as text that prints as itself.
func FuzzModule(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/canonical/*.ll")) {
		f.Add(string(must(os.ReadFile(path))))
	}
	for _, path := range must(filepath.Glob("testdata/rewritten/*.txtar")) {
		f.Add(string(must(txtar.ParseFile(path)).Files[0].Data))
	}
	for line := range strings.Lines(string(must(os.ReadFile("testdata/errors.txt")))) {
		if !strings.Contains(line, "^") {
			f.Add(line)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		once, err := reprint(text)
		if err != nil {
			return
		}
		if twice, err := reprint(once); err != nil || twice != once {
			t.Fatalf("error %v; printed:\n%s\nand then:\n%s", err, once, twice)
		}
	})
}

func largeModule() string {
	const step = `  %%p%[1]d = getelementptr inbounds float, ptr addrspace(1) %%base, i64 %[1]d
  %%v%[1]d = load float, ptr addrspace(1) %%p%[1]d, align 4
  %%r%[1]d = call float @llvm.fma.f32(float %%v%[1]d, float 2.000000e+00, float %%x)
  store float %%r%[1]d, ptr addrspace(1) %%p%[1]d, align 4
  br label %%b%[1]d
b%[1]d:
`
	text := []byte("declare float @llvm.fma.f32(float, float, float)\n")
	for i := range 500 {
		text = fmt.Appendf(text, "define void @f%d(ptr addrspace(1) %%base, float %%x) {\n", i)
		for k := range 30 {
			text = fmt.Appendf(text, step, k)
		}
		text = append(text, "  ret void\n}\n"...)
	}
	return string(text)
}

func BenchmarkOpen(b *testing.B) {
	text := largeModule()
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		must(parse.Module("in.ll", text))
	}
}

func BenchmarkReadVerifyPrint(b *testing.B) {
	text := largeModule()
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		must(reprint(text))
	}
}
