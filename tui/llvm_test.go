package tui

import (
	"testing"

	"wavestep/session/command"
	"wavestep/session/llvm"
	"wavestep/session/pipeline"
)

func TestLLVMsTimelineSaysWhatItIs(t *testing.T) {
	_, run, err := llvm.Read(t.Context(), "../session/llvm/testdata/llc22-all.log.gz", nil, llvm.Options{Config: pipeline.DefaultConfig()})
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close() //nolint:errcheck // only read
	s, err := command.Open(t.Context(), run, "")
	if err != nil {
		t.Fatal(err)
	}
	u := debugSession(t, s, large).sees("Events are inferred from LLVM's dumps", "estimated peak")
	u.press("r").misses("This is the last event").press("<")
	u.press("i").sees("end in the same IR", "wavestep's version of the pass")
	u.press("I").sees("Events are inferred")
	u.press("P").sees("Why ", "wavestep's estimate from IR", "next use")
	u.press("q", ":", "goto machine-scheduler", "enter", "n").sees("┃ %")
}
