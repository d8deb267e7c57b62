package report

import (
	"strings"
	"testing"

	"wavestep/ir/launch"
)

func TestBothKindsOfHalfArePrinted(t *testing.T) {
	for typ, want := range map[launch.Element]string{"f16": "0: 1.875 -2", "bf16": "0: 1 -2"} {
		var b strings.Builder
		writeRows(&b, []byte{0x80, 0x3f, 0x00, 0xc0}, typ)
		if got := strings.Join(strings.Fields(b.String()), " "); got != want {
			t.Errorf("%s: got %q, want %q", typ, got, want)
		}
	}
}
