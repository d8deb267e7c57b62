package machine

import (
	"testing"

	"wavestep/backend/gcn/isa"
)

func TestDirectivesGetEnoughRoom(t *testing.T) {
	for text, least := range map[string]int{
		".p2align 8":                 252,
		".balign 64":                 60,
		`.asciz "0123456789;abcdef"`: 18,
		".fill 3, 4, 0":              12,
	} {
		if got := splitAsm(isa.Named("gfx900"), text)[0].Bytes; got < least || got > 2*least {
			t.Errorf("%s gets %d bytes, but may take %d", text, got, least)
		}
	}
}
