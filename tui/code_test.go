package tui

import (
	"image"
	"slices"
	"testing"

	"wavestep/session"
)

func debugObject(t *testing.T, size image.Point) *user {
	s, err := session.Open(t.Context(), "../backend/gcn/hsaco/testdata/gfx900.hsaco", session.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return debugSession(t, s, size)
}

func TestFinishedCodeHasItsOwnPanesAndKeys(t *testing.T) {
	u := debugObject(t, image.Pt(160, 45)).sees("@demo::step(int) 1/4", "no kernel")
	u.press("@").sees("fill<float>(float*)  in demo").press("collatz", "enter")
	u.sees("1 Machine code", "2 Live registers", "3 Dominators", "4 Register pressure", "3 VGPRs, 16 SGPRs: 10 waves", "bb3: ↺", "; kernels.hip:20").misses("Events")
	u.press("j", "j", "b", "c").sees("●> 2", "s[0:1]  s_and_saveexec_b64")
	u.press("w").sees("vcc from").press("esc", "x").sees("x needs a compilation")
	u.press("?").sees("go to the end of the block").misses("rewrite").misses("DeadVals")
	want := []string{`function "_ZN4demo7collatzEPi"`, `break 2 in @"_ZN4demo7collatzEPi"`, "continue", "why 2"}
	if !slices.Equal(u.commands, want) {
		t.Errorf("the keys gave the commands %q, want %q", u.commands, want)
	}
}

func TestEveryKeyWorksInEveryPaneOfFinishedCode(t *testing.T) {
	for _, size := range []image.Point{smallest, small, large} {
		u := debugObject(t, size).command("function collatz")
		for _, pane := range []string{"1", "2", "3", "4"} {
			for _, key := range []string{"j", "b", "w", "enter", "P", "G", "t", "n", "F", "l", "z", "z", "d", "p", "r"} {
				u.press("esc", pane, "j", key).misses("internal error")
				if u.err != nil {
					t.Fatalf("%s in pane %s: %v", key, pane, u.err)
				}
			}
		}
	}
}
