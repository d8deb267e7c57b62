package syntax

import (
	"strings"
	"testing"

	"wavestep/tui/internal/canvas"
)

func TestHighlight(t *testing.T) {
	letters := map[canvas.Ink]string{canvas.Plain: " ", canvas.Keyword: "k", canvas.Type: "t", canvas.Value: "v", canvas.Global: "g",
		canvas.Number: "n", canvas.String: "q", canvas.Label: "l", canvas.Scalar: "s", canvas.Comment: "c"}
	for _, test := range []struct {
		language   Language
		line, want string
	}{
		{IR, `%"a b" = tail call i32 @f(ptr poison, float -1.5e+00), !dbg !7`,
			`vvvvvv   kkkk kkkk ttt gg ttt nnnnnn  ttttt nnnnnnnn   cccc cc`},
		{IR, `  store i8 1, ptr %p.0 ; why`,
			`  kkkkk tt n  ttt vvvv ccccc`},
		{IR, `for.body:`,
			`lllllllll`},
		{MachineIR, `%5:v1, %6{s[4:5]} = v_add_co_u32 7, exec`,
			`vvttt  vv ssssss    kkkkkkkkkkkk n  ssss`},
		{Assembly, `global_load_dword v1, v[2:3], s4 offset:0x10`,
			`kkkkkkkkkkkkkkkkk vv  vvvvvv  ss        nnnn`},
		{Assembly, `s_branch .LBB0_2`,
			`kkkkkkkk lllllll`},
	} {
		var got strings.Builder
		for _, span := range test.language.Highlight(test.line) {
			got.WriteString(strings.Repeat(letters[span.Ink], len(span.Text)))
		}
		if got.String() != test.want {
			t.Errorf("%s\n%s, want\n%s", test.line, &got, test.want)
		}
	}
}

func FuzzHighlightKeepsTheText(f *testing.F) {
	f.Add(`%x = add i32 "open, @宽`)
	f.Add(strings.Repeat("i8 1, ", 400))
	f.Fuzz(func(t *testing.T, line string) {
		line = strings.ToValidUTF8(line, "")
		for _, language := range []Language{IR, MachineIR, Assembly} {
			if got := language.Highlight(line).String(); got != line {
				t.Errorf("got %q, want %q", got, line)
			}
		}
	})
}
