package cli

import (
	"cmp"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestATerminalGetsNoControlCharacters(t *testing.T) {
	var terminal strings.Builder
	w := harmless(&terminal)
	_, err := io.Copy(w, iotest.OneByteReader(strings.NewReader("\t宽\x1b[2J\u009b\x9b\n")))
	if err := cmp.Or(err, w.Close()); err != nil || terminal.String() != "\t宽\uFFFD[2J\uFFFD\uFFFD\n" {
		t.Errorf("got %q, %v", terminal.String(), err)
	}
}
