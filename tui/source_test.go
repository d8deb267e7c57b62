package tui

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"wavestep/ir/launch"
	"wavestep/session"
	"wavestep/session/execution"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

var wide = image.Pt(160, 45)

// launched opens a version of column.c with its launch.
func launched(t *testing.T, file string, size image.Point) *user {
	var options session.Options
	options.Config = pipeline.DefaultConfig()
	s, err := session.Open(t.Context(), "testdata/"+file, options)
	if err != nil {
		t.Fatal(err)
	}
	launches, err := launch.Parse("launch", `{"kernel": "copy", "grid": [64], "group": [64], "args": [{"kind": "buffer", "size": 256}]}`)
	if err == nil {
		err = s.Plan(t.Context(), execution.Plan{Launches: launches})
	}
	if err != nil {
		t.Fatal(err)
	}
	return debugSession(t, s, size)
}

// The frames leave the back end out, or are of finished code, so that tuning it does not change them.
func TestGoldenFramesOfTheSource(t *testing.T) {
	for _, size := range []image.Point{small, wide} {
		name := fmt.Sprintf("%dx%d", size.X, size.Y)
		t.Run(name, func(t *testing.T) {
			debugSession(t, openSession(t, input(t, "column.ll"), false), size).matchesFrames("source"+name, []moment{
				{"a line lights its IR, with what was inlined there", []string{"8", "/out[lane]", "enter", "esc", "b"}},
				{"an instruction lights its line and its call", []string{"1", "/volatile", "enter", "esc"}},
			})
			launched(t, "column.s", size).matchesFrames("profile"+name, []moment{
				{"the execution", []string{"2"}},
				{"finished code", []string{"E", "5", "/out[lane]", "enter", "esc"}},
			})
		})
	}
}

func TestTheSourceIsLinkedWithTheCode(t *testing.T) {
	u := launched(t, "column.ll", wide)
	for _, id := range view.CompilationPanes() {
		u.sees(" " + paneNames[id].title + " ")
	}
	marked := func(id view.Pane, mark string) (texts []string) {
		rows := u.debugger().panes[id].rows()
		for i := range rows.Len() {
			copied := *rows
			copied.Select(i)
			if row := copied.Row(); strings.Contains(row.Gutter.String(), mark) {
				texts = append(texts, strings.Fields(row.Text.String())[0])
			}
		}
		return texts
	}
	u.click("out[lane] =").sees("62 cycles of bank conflicts")
	if got := marked(view.MachinePane, ">"); !slices.Contains(got, "ds_read_b32") || slices.Contains(got, "ds_write_b32") {
		t.Errorf("line 7 lights %v", got)
	}
	u.click("ds_read_b32").seesInPane(view.SourcePane, ">2     return").seesInPane(view.SourcePane, "*7     out")
	u.press(">").click("tile[lane][0] = lane")
	if got := marked(view.IRPane, "*"); len(got) < 3 || !slices.Contains(got, "ds_write_b32") {
		t.Errorf("line 6 lights %v of the machine IR", got)
	}
	u.press("b").seesInPane(view.SourcePane, "● 6").press("b").misses("●")
	if want := []string{"goto end", "break column.c:6", "delete 1"}; !slices.Equal(u.commands, want) {
		t.Errorf("recorded %q, want %q", u.commands, want)
	}
}

func TestAMissingSourceIsSaidOnce(t *testing.T) {
	u := debugSession(t, openSession(t, input(t, "located.ll"), true), wide).seesInPane(view.SourcePane, "elsewhere/twice.c is not found")
	if n := strings.Count(u.frame.String(), "not found"); n != 1 {
		t.Errorf("it is said %d times:\n%v", n, u.frame)
	}
	debugShapes(t, wide).press("8").misses("Source")
}
