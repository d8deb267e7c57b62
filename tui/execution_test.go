package tui

import (
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
	"testing"

	"wavestep/ir/launch"
	"wavestep/session"
	"wavestep/session/binary"
	"wavestep/session/command"
	"wavestep/session/execution"
	"wavestep/session/llvm"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// debugMirror executes assembly, so that tuning the back end changes nothing. Without its second barrier it has a race.
func debugMirror(t *testing.T, size image.Point) *user {
	text, err := os.ReadFile("../session/execution/testdata/mirror.s")
	if err != nil {
		t.Fatal(err)
	}
	racy := strings.Replace(string(text), "s_barrier\n\tv_add_u32", "s_nop 0\n\tv_add_u32", 1)
	code, err := binary.Assemble(pipeline.Input{Name: "mirror.s", Text: racy}, binary.Choice{})
	if err != nil {
		t.Fatal(err)
	}
	s, err := command.Open(t.Context(), code, "")
	if err != nil {
		t.Fatal(err)
	}
	l := launch.Launch{Kernel: "mirror", Grid: []uint32{256}, Group: []uint32{128},
		Args: []launch.Arg{{Kind: launch.Buffer, Size: 1024}, {Kind: launch.Value, Data: []byte{2, 0, 0, 0}}}}
	if err := s.Plan(t.Context(), execution.Plan{Launches: []launch.Launch{l}}); err != nil {
		t.Fatal(err)
	}
	return debugSession(t, s, size)
}

func TestGoldenFramesOfAnExecution(t *testing.T) {
	moments := []moment{
		{"a load in flight", []string{":break ds_read_b32", "enter", "c", ":delete 1", "enter", "s", "]"}},
		{"half the lanes are off", []string{":watch v4 if exec != -1", "enter", "c"}},
		{"why", []string{"w"}},
		{"a race, and the waves", []string{"esc", ":delete 2", "enter", "7", "b", "c", "5"}},
		{"the source, and a buffer in hexadecimal", []string{">", "2", "4", "M", "v"}},
	}
	for _, size := range []image.Point{small, image.Pt(160, 45)} {
		debugMirror(t, size).matchesFrames(fmt.Sprintf("run%dx%d", size.X, size.Y), moments)
	}
}

func TestKeysOfAnExecutionAreRecordedAsCommands(t *testing.T) {
	u := debugMirror(t, large).press("s", "n", "[", "}", "1", "j", "b", "b", "2", "j", "b", "3", "G", "W", "w", "esc", "4", "M", "j", "W", "5", "k", "enter", "7", "j", "enter")
	want := []string{"step", "next", "lane 63", "wave 0 1", "break 1", "delete 1", "break mirror.s:7", "watch s31", "why s31", "watch buffer 0 0", "wave 0 0", "goto 44", "wave 0 1"}
	if !slices.Equal(u.commands, want) {
		t.Errorf("the keys gave the commands %q, want %q", u.commands, want)
	}
	u.press("x").sees("x is not for the execution").press("e").sees("no compilation behind it")
	u.press("E").sees("Live registers").press("]").sees("] is for the execution").press("e").sees("Findings")
}

func TestTheExecutionLeadsToTheCompilationAndBack(t *testing.T) {
	s, err := session.Open(t.Context(), "sample:divergent-lanes", session.Options{Options: llvm.Options{Config: pipeline.DefaultConfig()}})
	if err != nil {
		t.Fatal(err)
	}
	u := debugSession(t, s, image.Pt(160, 45)).press("e").command("break %down").press("c").seesInPane(view.RegistersPane, "%n")
	u.seesInPane(view.RunningSourcePane, "%down = lshr")
	at := s.Execution().Cursor()
	u.press("e").seesInPane(view.EventsPane, "%down").press("e").sees("[run]")
	if s.Execution().Cursor() != at {
		t.Errorf("run returns to %d, want %d", s.Execution().Cursor(), at)
	}
}

func TestEveryKeyWorksInEveryPaneOfAnExecution(t *testing.T) {
	for _, size := range []image.Point{smallest, medium} {
		u := debugMirror(t, size)
		for _, pane := range []string{"1", "2", "3", "4", "5", "6", "7"} {
			for _, key := range []string{"b", "c", "w", "W", "enter", "G", "v", "M", "}", "n", "F", "l", "z", "z", "P", "t", "r", "@", ">", "S", "<"} {
				u.press("esc", pane, "j", key).misses("internal error")
				if u.err != nil {
					t.Fatalf("%s in pane %s: %v", key, pane, u.err)
				}
			}
		}
	}
}

func TestWhyAtARacingStoreExplainsItsData(t *testing.T) {
	s, err := session.Open(t.Context(), "sample:race", session.Options{Options: llvm.Options{Config: pipeline.DefaultConfig()}})
	if err != nil {
		t.Fatal(err)
	}
	u := debugSession(t, s, small).press("e").sees("[128]. It executes")
	u.command("break finding").press("c", "w").sees("%element = 1")
}
