package source_test

import (
	"errors"
	"strings"
	"testing"

	"wavestep/ir/source"
)

func TestReadHonoursByteOrderMarks(t *testing.T) {
	for _, encoded := range []string{"é\n", "\xEF\xBB\xBFé\n", "\xFF\xFE\xE9\x00\n\x00", "\xFE\xFF\x00\xE9\x00\n"} {
		if got, err := source.Read(strings.NewReader(encoded)); got != "é\n" || err != nil {
			t.Errorf("%q is read as %q, with the error %v", encoded, got, err)
		}
	}
}

func TestErrorPointsAtItsPlace(t *testing.T) {
	long := strings.Repeat("a", 120)
	for text, want := range map[string]string{
		"one\r\n\té ?\r\nthree": "f:2:5: error: why\n é ?\n   ^",
		"\x1b[2J?":              "f:1:5: error: why\n\uFFFD[2J?\n    ^",
		"b" + long + "?" + long: "f:1:122: error: why\n..." + long + "?" + long[1:] + "...\n" + strings.Repeat(" ", 123) + "^",
	} {
		if got := source.ErrorAt("f", text, strings.Index(text, "?"), "why").Error(); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestBlameNamesAnotherKindOfFile(t *testing.T) {
	const module = "; a module\ndefine void @f() {\n  ret void\n}\n"
	own := errors.New("the reader's own error")
	for _, test := range []struct {
		text    string
		wanted  source.Kind
		message string
	}{
		{"BC\xC0\xDE\x35", source.IR, "f:1:1: error: this is LLVM bitcode, not LLVM IR; convert it with 'llvm-dis"},
		{"\x7FELF\x02", source.Assembly, "this is an ELF object, not assembly"},
		{"{\x00\"\x00", source.Launches, "UTF-16 without a byte order mark"},
		{"--- |\n  define void @f() {\n", source.IR, "this is machine IR"},
		{"diff --git a/f.ll b/f.ll\n define void @f() {\n", source.IR, "this is a diff"},
		{"// twice\nfloat twice(float x) { return x + x; }\n", source.IR, "f:2:1: error: this is C"},
		{"void f() {\n  s_sum = 0;\n}\n", source.IR, "this is C"},
		{"break rewrite\ncontinue\n", source.IR, "it goes after -x"},
		{`{"format":"wavestep-transcript"}`, source.IR, "open it with 'wavestep replay'"},
		{module, source.Launches, "this is LLVM IR, not a launch file; --launch takes"},
		{"[\n {\"kernel\": 1}]", source.Script, "this is JSON, not a script"},
		{"\t.text\rk:\r\ts_endpgm\r", source.Assembly, "end in CR alone"},
		{module + "void f();\n", source.IR, own.Error()},
		{`{"kernel": }`, source.Launches, own.Error()},
		{"nonsense", source.Transcript, own.Error()},
	} {
		if got := source.Blame(own, "f", test.text, test.wanted).Error(); !strings.Contains(got, test.message) {
			t.Errorf("%q: got %s\nwant %s", test.text, got, test.message)
		}
	}
}

func TestColourCodesAreNamed(t *testing.T) {
	const text = "k:\n\x1b[32m\ts_endpgm\n"
	for offset, named := range map[int]bool{0: false, 3: true} {
		got := source.Blame(source.ErrorAt("f", text, offset, "bad"), "f", text, source.Assembly).Error()
		if strings.Contains(got, "colour codes") != named {
			t.Errorf("at %d: %s", offset, got)
		}
	}
}
