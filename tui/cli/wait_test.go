package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyALongWaitIsShown(t *testing.T) {
	for wait, want := range map[time.Duration]string{waitTick / 2: "", waitTick * 3 / 2: "\r\x1b[Kreading \uFFFD.ll  0s\r\x1b[K"} {
		synctest.Test(t, func(t *testing.T) {
			var terminal strings.Builder
			var line waitLine
			line.say("reading \a.ll")
			line.show(&terminal)
			time.Sleep(wait)
			line.end()
			line.end()
			if terminal.String() != want {
				t.Errorf("a wait of %v writes %q, want %q", wait, terminal.String(), want)
			}
		})
	}
}
