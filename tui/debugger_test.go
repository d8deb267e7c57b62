package tui

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"wavestep/session/view"
)

func TestAllPanesAreInViewFrom160x45(t *testing.T) {
	for _, size := range []image.Point{{160, 45}, large, {300, 90}} {
		debugShapes(t, size).sees("1 IR", "2 Events", "3 DeadVals", "4 Memory dependence", "5 Dominators", "6 Register pressure", "7 Machine code")
	}
}

func TestSmallWindowsFoldIntoTabs(t *testing.T) {
	u := debugShapes(t, small).sees("[1 IR]", "[2 Events]", "s step  n next  S/N back  c continue  b break  w why  : command  ? help")
	for _, id := range view.CompilationPanes() {
		u.sees(paneNames[id].title + "]").press("tab")
	}
	u.click("5 Dominators").sees("[5 Dominators]", "├ far")
	u.resize(image.Pt(30, 8))
	u.sees("too small")
}

func TestTabsFollowTheEvents(t *testing.T) {
	u := debugShapes(t, medium).sees("[6 Register pressure]").command("break dead.add").press("c").sees("[3 DeadVals]")
	u.resize(small)
	u.sees("[2 Events]")
}

func TestKeysAreRecordedAsCommands(t *testing.T) {
	u := debugShapes(t, medium).press("sSnNrRfFcC", "jjz?", "esc", "><", "q")
	want := []string{"step", "rev step", "next", "rev next", "rewrite", "rev rewrite", "finish", "rev finish",
		"continue", "rev continue", "goto end", "goto start", "quit"}
	if !slices.Equal(u.commands, want) || !u.quit {
		t.Errorf("recorded %q, want %q; quit: %v", u.commands, want, u.quit)
	}
}

func TestBreakpointOnALine(t *testing.T) {
	u := debugShapes(t, large).press("b").sees("Select an instruction first")
	u.click("%yy = fmul").press("b").seesInPane(view.IRPane, "● *   %yy").sees("Breakpoint 1: %yy")
	u.press("c").seesInPane(view.IRPane, "●·>   %yy").seesInPane(view.EventsPane, "●>")
	u.press("b").misses("●")
}

func TestSelectionIsLinkedBothWays(t *testing.T) {
	u := debugShapes(t, large).click("%d = fadd")
	u.seesInPane(view.IRPane, "d   %xx").seesInPane(view.IRPane, "u   %near").seesInPane(view.DominatorsPane, ">  entry").sees("▲ here")
	u.click("%inverse = fdiv")
	at := u.find("v_rsq_f32")
	if gutter := u.frame.Sub(at.X-8, at.Y, 8, 1).String(); !strings.Contains(gutter, ">") {
		t.Errorf("the rsq is not marked: %q", gutter)
	}
	u.press("esc").misses("*   %inverse").click("v_rsq_f32").seesInPane(view.IRPane, "*   %inverse")
}

func TestWhyJumps(t *testing.T) {
	u := debugShapes(t, large).press("7/v_rsq", "enter", "w").sees("Why ", "input", "rsq: ")
	u.press("/rsq: ", "enter", "enter").misses("Why ").sees("[codegenprepare]")
	if v := u.debugger().session.View(); v.Event(v.Cursor()).Rule != "rsq" {
		t.Errorf("Enter led to %v", v.Event(v.Cursor()))
	}
	u.press("6w").sees("next use")
	if last := u.commands[len(u.commands)-1]; last != "why peak" {
		t.Errorf("w on the chart ran %q", last)
	}
}

func TestPromptCompletesAndRecalls(t *testing.T) {
	u := debugShapes(t, small).press(":print dom", "tab").sees(":print domtree").press("enter").sees("┏ print domtree")
	u.command("step").press(":break dead", "tab").sees(":break dead.", "dead.add  dead.skip").press("tab", "tab").sees(":break dead.skip")
	u.press("esc", ":", "up").sees(":step").press("up").sees(":print domtree").press("down", "down").misses(":step")
	u.press("pr", "up").sees(":print domtree").press("esc").command("stpe").sees("error: ", "step")
}

func TestFunctionPicker(t *testing.T) {
	u := debugShapes(t, small).press("@").sees("Functions (2)", "> falloff").press("zz").sees("no function has")
	u.press("enter", "backspace", "backspace", "ra", "enter").sees("@area", "%product")
}

func TestSearchScrollAndZoom(t *testing.T) {
	u := debugShapes(t, small).misses("%again").press("/AGAIN", "enter").sees("Nothing here matches")
	u.press("/again", "enter").sees("*   %again").press(".").sees("*   br i1 %again").press(",").sees("*   %again")
	u.press("g").sees("define void @falloff").press("l").misses("define void").press("h").sees("define void")
	u.mouse(tea.MouseButtonWheelDown, image.Pt(10, 5)).misses("define void").mouse(tea.MouseButtonWheelUp, image.Pt(10, 5))
	u.press("z").sees("define void", "%again").misses("Events").press("z").sees("Events")
}

func TestClicksTravel(t *testing.T) {
	u := debugShapes(t, large).click("late").sees("[late]")
	u.mouse(tea.MouseButtonLeft, image.Pt(1, large.Y-3)).sees("[out-args]")
}

func TestOtherViews(t *testing.T) {
	u := debugShapes(t, large).press("tt").seesInPane(view.DominatorsPane, "loop ↺ → loop, done")
	u.press("p").seesInPane(view.PressurePane, "codegenprepare").seesInPane(view.PressurePane, "input")
	u.press("dd").seesInPane(view.IRPane, "diff of amdgpu-rewrite-out-arguments")
	u.command("goto end").press("d").seesInPane(view.IRPane, "machine IR")
	u.command("set order forward").sees("What if", "order=reverse", "order=forward", "VGPRs", "what-if: ")
}

func TestEmptyPanesSayWhy(t *testing.T) {
	u := debugSession(t, openSession(t, input(t, "shapes.ll"), false), large).command("function area")
	u.seesInPane(view.MemDepPane, "no pass asks").seesInPane(view.DeadValsPane, "nothing is dead yet").seesInPane(view.MachinePane, "no machine code")
}

func TestASelectedAccessIsAskedAbout(t *testing.T) {
	u := debugShapes(t, large).click("store float").seesInPane(view.MemDepPane, "on demand").seesInPane(view.MemDepPane, "a write of")
	// Moving within the pane selects other instructions, and keeps the answer.
	u.press("4", "j", "j", "j", "g").seesInPane(view.MemDepPane, "the IR as it stands")
}

func TestSourceLine(t *testing.T) {
	in := input(t, "located.ll")
	in.Name = filepath.Join(t.TempDir(), in.Name)
	if err := os.WriteFile(filepath.Join(filepath.Dir(in.Name), "twice.c"), []byte("int twice(int x) {\n  return x + x;\n}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	debugSession(t, openSession(t, in, false), small).click("%sum = add").sees("twice.c:2:12  return x + x;")
}

func TestSideBySide(t *testing.T) {
	got := sideBySide([]string{" a", "-b", "-c", "+d", " e", "+f"})
	if want := [][2]string{{" a", " a"}, {"-b", "+d"}, {"-c", ""}, {" e", " e"}, {"", "+f"}}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestManualListsEveryKeyAndMark(t *testing.T) {
	manual, err := os.ReadFile("../docs/screen.md")
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, group := range append(keyGroups, replayKeys) {
		for _, b := range group.bindings {
			rows = append(rows, "| `"+b.Help().Key+"` | "+b.Help().Desc+" |")
		}
	}
	for _, entry := range legend {
		rows = append(rows, "| `"+entry.mark+"` | "+entry.meaning+" |")
	}
	for _, row := range rows {
		if !strings.Contains(string(manual), row) {
			t.Errorf("docs/screen.md lacks the row\n%s", row)
		}
	}
	if listed := strings.Count(string(manual), "\n| `"); listed != len(rows) {
		t.Errorf("docs/screen.md lists %d keys and marks, and there are %d", listed, len(rows))
	}
}

func TestNoKeyIsBoundTwice(t *testing.T) {
	var keys []string
	for _, group := range keyGroups {
		for _, b := range group.bindings {
			for _, key := range b.Keys() {
				if slices.Contains(keys, key) {
					t.Errorf("%s is bound twice", key)
				}
				keys = append(keys, key)
			}
		}
	}
}

func TestQClosesADialogBeforeItQuits(t *testing.T) {
	u := debugShapes(t, small).press("?").sees(helpTitle).press("q").misses(helpTitle)
	if u.quit || !u.press("q").quit {
		t.Error("the second q, and only that, should quit")
	}
}

func TestTheWholePipelineIsInViewWithAllPanes(t *testing.T) {
	debugShapes(t, image.Pt(160, 45)).sees("[out-args] inline", "late opt legalize", "wait emit")
}
