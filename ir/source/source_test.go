package source_test

import (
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
