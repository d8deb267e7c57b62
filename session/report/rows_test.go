package report

import (
	"strings"
	"testing"

	"wavestep/ir/launch"
)

func TestBothKindsOfHalfArePrinted(t *testing.T) {
	for typ, want := range map[launch.Element]string{"f16": "0: 1.875 -2", "bf16": "0: 1 -2"} {
		var b strings.Builder
		writeRows(&b, []byte{0x80, 0x3f, 0x00, 0xc0}, typ, false)
		if got := strings.Join(strings.Fields(b.String()), " "); got != want {
			t.Errorf("%s: got %q, want %q", typ, got, want)
		}
	}
}

func TestOnlyABriefBufferIsCutShort(t *testing.T) {
	data := make([]byte, 256)
	for i := range data {
		data[i] = byte(i)
	}
	for brief, want := range map[bool]string{false: "254 255", true: "126 127 and 128 more elements, which a pipe, --json or --save gets"} {
		var b strings.Builder
		writeRows(&b, data, "u8", brief)
		if got := strings.Join(strings.Fields(b.String()), " "); !strings.HasSuffix(got, want) {
			t.Errorf("brief %v: got %q, want it to end in %q", brief, got, want)
		}
	}
}
