package tui

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wavestep/passes"
	"wavestep/samples"
	"wavestep/session"
	"wavestep/session/command"
	"wavestep/session/compilation"
	"wavestep/session/pipeline"
	"wavestep/session/transcript"
)

// replayed records a few keys, lets edit change the transcript, and opens it on screen.
func replayed(t *testing.T, edit func(*transcript.Transcript)) *user {
	path := filepath.Join(t.TempDir(), "session.jsonl")
	s := openSession(t, input(t, "shapes.ll"), false)
	if err := s.Record(path, false); err != nil {
		t.Fatal(err)
	}
	debugSession(t, s, medium).press("ff").command("print domtree").command("note look here").press("f")
	text, err := os.ReadFile(path)
	recorded, parseErr := transcript.Parse(path, string(text))
	if err := errors.Join(err, parseErr, s.Close()); err != nil {
		t.Fatal(err)
	}
	edit(recorded)
	r, err := session.NewReplay(t.Context(), recorded)
	if err != nil {
		t.Fatal(err)
	}
	return sitAt(t, newReplayer(r), medium)
}

func TestReplayAndTakeOver(t *testing.T) {
	u := replayed(t, func(*transcript.Transcript) {}).sees("Replay 0/5", "next: finish")
	u.press("ss").sees("Replay 2/5", "[inline]").press("s").sees("┏ print domtree").press("s").sees(":note look here")
	u.press("c").sees("the end", "[codegenprepare]").press("S").sees("Replay 4/5", "[inline]")
	u.press("r").sees("This is a replay", "[inline]")
	u.press("Tg", "enter").sees("Replay 1/5", "[out-args]")
	u.press("enter").misses("Replay").press("r").sees("[codegenprepare]")
}

func TestReplayMarksTheDivergence(t *testing.T) {
	u := replayed(t, func(t *transcript.Transcript) { t.Records[2].Output = "another \x1b[2Jtree\n" })
	u.press("c").sees("Replay 3/5", "diverges at command 3", "another �[2Jtree", "this wavestep differs", "entry").checkFrame()
	u.press("T").sees("this wavestep differs", "4 :note look here")
}

func TestAReplayFromAnotherReleaseFindsItsEvents(t *testing.T) {
	open := func(name string) *user {
		text, err := os.ReadFile("cli/testdata/released/" + name)
		must(t, err)
		recorded, err := transcript.Parse(name, strings.Replace(string(text), "which is free", "by a rule that is gone", 1))
		must(t, err)
		r, err := session.NewReplay(t.Context(), recorded)
		must(t, err)
		return sitAt(t, newReplayer(r), large)
	}
	u := open("first.jsonl").press("sssssss").sees("from another release", "[select]").misses("As recorded")
	u.press("ssss").sees("As recorded", "92 assign: %6 gets s[6:7]").press("c").sees("the end", "s_endpgm").misses("diverges")
	u = open("llvm.jsonl").press("ss").sees("Replay 2/6", "the panes are this one's")
	if at := u.screen.(*debugger).session.Where(); !strings.Contains(at, "= COPY $vgpr0") {
		t.Errorf("the replay stands at %s", at)
	}
}

func TestTour(t *testing.T) {
	all := samples.All()
	u := sitAt(t, newTour(all, func(_ context.Context, sample samples.Sample) (*command.Session, error) {
		if sample == all[2] {
			return nil, errors.New("no such CPU")
		}
		return openSession(t, pipeline.Input{Name: sample.Name, Text: sample.Text}, false), nil
	}), large)
	u.sees("0 of", all[0].Name, "define ").press("enter").sees("Watch "+withCommands(all[0].Watch).String(), "1 IR")
	u.press("m").sees("1 of", "✓", ">  2 "+all[1].Name).press("j", "enter").sees("error: no such CPU").press("q")
	if !u.quit {
		t.Error("q did not quit")
	}
}

func TestFrame(t *testing.T) {
	frame := Frame(openSession(t, input(t, "shapes.ll"), false), 100, 30, "break visit", "Breakpoint 1: visit\n")
	text := styling.ReplaceAllString(frame, "")
	if text == frame || strings.Count(text, "\n") != 29 || !strings.Contains(text, ":break visit  Breakpoint 1: visit") {
		t.Errorf("want 30 coloured lines with the command:\n%s", frame)
	}
}

func TestAfterAPanicTheLastGoodEventIsShownAndRecorded(t *testing.T) {
	config := pipeline.DefaultConfig()
	config.Passes = append(config.Passes, passes.Pass{Name: "faulty"}) // It has nothing to run, so it panics.
	p, err := pipeline.Open(input(t, "shapes.ll"), config)
	if err != nil {
		t.Fatal(err)
	}
	s, err := command.Open(t.Context(), compilation.New(p), "")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "session.jsonl")
	if err := s.Record(path, false); err != nil {
		t.Fatal(err)
	}
	u := debugSession(t, s, small).sees("error: internal error in faulty on @falloff", "pass.begin faulty")
	u.press("SS").sees("[late]").command("function area").press("q")
	text, err := os.ReadFile(path)
	recorded, parseErr := transcript.Parse(path, string(text))
	if err := errors.Join(err, parseErr, s.Close()); err != nil || len(recorded.Records) != 4 || recorded.Warning != "" {
		t.Errorf("%v; the transcript is:\n%s", err, text)
	}
}
