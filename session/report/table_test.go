package report

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wavestep/ir/launch"
	"wavestep/session/compilation"
	"wavestep/session/pipeline"
)

func TestPairing(t *testing.T) {
	for _, test := range []struct{ runs, want string }{
		{"a b; b a", "a a | b b"},
		{"_Z1fILi1EEvv g _Z1fILi2EEvv", "_Z1fILi1EEvv _Z1fILi2EEvv | g"},
		{"keep old; keep fresh; fresh", "keep keep | old fresh fresh"},
		{"gemm softmax; softmax_v2 gemm_tiled", "gemm gemm_tiled | softmax softmax_v2"},
		{"gemm softmax; scan histogram", "gemm | softmax | scan | histogram"},
		{"gemm; gemm gemm2", "gemm gemm | gemm2"},
	} {
		var rows []*Row
		for names := range strings.SplitSeq(test.runs, ";") {
			run := &Run{}
			for name := range strings.FieldsSeq(names) {
				rows = append(rows, &Row{Run: run, Function: name})
			}
		}
		var got []string
		for i, row := range paired(rows) {
			if i > 0 && row.First == row {
				got = append(got, "|")
			}
			got = append(got, row.Function)
		}
		if got := strings.Join(got, " "); got != test.want {
			t.Errorf("%s: got %s, want %s", test.runs, got, test.want)
		}
	}
}

// Instances of f, and of g which is f under another name.
const f1, f2, g1, g2, g3 = "_Z1fILi1EEvv", "_Z1fILi2EEvv", "_Z1gILi1EEvv", "_Z1gILi2EEvv", "_Z1gILi3EEvv"

func pairedFiles(files ...[]string) (rows []*Row) {
	for _, functions := range files {
		run := &Run{}
		for _, function := range functions {
			rows = append(rows, &Row{Run: run, Function: function})
		}
	}
	return paired(rows)
}

func TestAnInstanceCountsFromItsOwnFirstVersion(t *testing.T) {
	var got []string
	for _, r := range pairedFiles([]string{f1, f2}, []string{g1, g2}) {
		got = append(got, r.Name()+"-"+r.Base.Name())
	}
	if want := []string{"f<1>-f<1>", "g<1>-f<1>", "f<2>-f<1>", "g<2>-f<2>"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALaunchRunsOnThePartnerOfItsInstance(t *testing.T) {
	rows := pairedFiles([]string{f1, f2}, []string{g1, g2, g3}, []string{g3, g2})
	launches := []launch.Launch{{Kernel: f1}, {Kernel: f2}}
	for i, want := range [][]string{{f1, g1, g3}, {f2, g2, g2}} {
		var got []string
		for _, r := range launched(rows, launches[i], launches) {
			got = append(got, r.Function)
		}
		if !slices.Equal(got, want) {
			t.Errorf("launch %d runs on %v, want %v", i+1, got, want)
		}
	}
}

const (
	hostileName = "<img src=x onerror=alert(1)>|*a*[b](c)`"
	hostileLine = "</td></script><script>alert(\"x\")</script> {{.}} &lt; ````"
)

// hostileReport returns a report in which each text of the user's would be markup.
func hostileReport(t *testing.T, format string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "<b>.c"), []byte(hostileLine+"\x1b[2J\u202e\xff\r\n```\n"), 0o666); err != nil {
		t.Skip(err)
	}
	module := fmt.Sprintf(`define amdgpu_kernel void @"%s\1B\0A"(ptr addrspace(1) %%p) !dbg !3 {
  store i32 1, ptr addrspace(1) %%p, !dbg !4
  ret void
}
!1 = !DIFile(filename: "<b>.c", directory: %q)
!3 = distinct !DISubprogram(name: "f", file: !1)
!4 = !DILocation(line: 1, scope: !3)
`, hostileName, dir)
	c, err := compilation.Open(pipeline.Input{Name: "k.ll", Text: module}, pipeline.DefaultConfig())
	if err != nil {
		t.Fatal(err)
	}
	runs := []*Run{{File: "k.ll", Label: "<i>\x1b.ll", Compiler: c, Options: []Option{{"-DX", "<u>|\n"}}},
		{File: "bad.ll", Label: "bad.ll", Failure: fmt.Errorf("%s\n\x1b# <h3>", hostileName)}}
	table, err := Build(t.Context(), runs, Request{Thresholds: []Threshold{{Figure: VGPRs}}})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := Formats()[slices.IndexFunc(Formats(), func(f Format) bool { return f.Name == format })].Write(table, &text); err != nil {
		t.Fatal(err)
	}
	if strings.ContainsAny(text.String(), "\x1b\u202e\r") {
		t.Errorf("a control character gets through:\n%q", &text)
	}
	return text.String()
}

func TestUsersTextStaysText(t *testing.T) {
	has := func(t *testing.T, text string, parts ...string) {
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Errorf("there is no %s in:\n%s", part, text)
			}
		}
	}
	t.Run("text", func(t *testing.T) { has(t, hostileReport(t, "text"), hostileName, hostileLine) })
	t.Run("json", func(t *testing.T) {
		var line struct {
			Function string
			Lines    []struct{ Text string }
		}
		if err := json.NewDecoder(strings.NewReader(hostileReport(t, "json"))).Decode(&line); err != nil {
			t.Fatal(err)
		}
		has(t, fmt.Sprint(line), hostileName, hostileLine)
	})
	t.Run("markdown", func(t *testing.T) {
		text := hostileReport(t, "markdown")
		has(t, text, "\\<img src=x onerror=alert(1)\\>\\|\\*a\\*\\[b\\](c)\\`", hostileLine)
		prose := regexp.MustCompile("(?ms)^`{5}text$.*?^`{5}$|\\\\.").ReplaceAllString(text, "")
		if strings.ContainsAny(prose, "<`[") {
			t.Errorf("markup is left outside the blocks:\n%s", prose)
		}
		rows := regexp.MustCompile(`(?m)^\|.*`).FindAllString(prose, 4)
		if strings.Count(rows[0], "|") != strings.Count(rows[2], "|") {
			t.Errorf("a name has split a cell:\n%s", rows[2])
		}
	})
	t.Run("html", func(t *testing.T) {
		text := hostileReport(t, "html")
		has(t, html.UnescapeString(text), hostileName, hostileLine)
		has(t, text, `<tr id="k0-1" data-lines="k0-1">`, `<tr data-lines="k0-1">`, "<rect ")
		if bad := regexp.MustCompile(`<(img|b|i|u|h3|link)\b|ZgotmplZ|https?:|href="[^#]|url\(`).FindString(text); bad != "" || strings.Count(text, "<script") != 1 {
			t.Errorf("the page has %q, or a second script:\n%s", bad, text)
		}
	})
}
