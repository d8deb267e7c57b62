package tui

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"wavestep/samples/shapes"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

func debugLarge(t testing.TB, shape shapes.Shape, parts int) *user {
	return debugSession(t, openSession(t, pipeline.Input{Name: "shape.ll", Text: shape.Text(parts)}, true), image.Pt(160, 45))
}

func TestALargeGraphIsDrawnAsThePassLeavesIt(t *testing.T) {
	manyBlocks := shapes.All[1]
	debugLarge(t, manyBlocks, 100).command("goto select").press("nnnnnn").misses("as it is")
	u := debugLarge(t, manyBlocks, 300).command("goto select").press("nnnnnn")
	u.seesInPane(view.DominatorsPane, "as it is after select").seesInPane(view.DominatorsPane, "bb4.j2")
	if tree := u.debugger().session.Do(t.Context(), "print domtree").Output; strings.Contains(tree, "j300") {
		t.Errorf("print domtree has a block that no edge leads to yet:\n%.300s", tree)
	}
}

// BenchmarkStep measures a step with its redraw, all seven panes in view, in the middle
// of each pass that has an event for each part. It goes some way forward, and then back.
func BenchmarkStep(b *testing.B) {
	for _, shape := range shapes.All {
		for _, parts := range []int{shape.Size, 10 * shape.Size} {
			b.Run(fmt.Sprint(shape.Name, "/", parts), func(b *testing.B) {
				u, way := debugLarge(b, shape, parts), min(shape.Size/2, 150)
				for _, pass := range u.debugger().session.View().Passes() {
					if pass.End-pass.Begin < parts {
						continue
					}
					b.Run(pass.Label, func(b *testing.B) {
						u.command(fmt.Sprint("goto ", (pass.Begin+pass.End-way)/2))
						u.typesAhead = true
						for i := 0; b.Loop(); i++ {
							u.press([]string{"s", "S"}[i/way%2]).View()
						}
						u.typesAhead = false
					})
				}
			})
		}
	}
}

func TestWhatNeedsTheWholeFunctionComesInASecondFrame(t *testing.T) {
	u := debugLarge(t, shapes.All[5], 500)
	u.command("break pass promote")
	u.command("continue")
	u.typesAhead = true
	for steps := 0; !strings.Contains(u.frame.String(), "still analysing"); steps++ {
		if u.press("s"); steps == 5000 {
			t.Fatalf("nothing is put off:\n%v", u.frame)
		}
	}
	u.send(drawAgain{})
	if frame := u.frame.String(); strings.Contains(frame, "still analysing") || !strings.Contains(frame, "promote: VGPRs") {
		t.Errorf("the second frame:\n%v", frame)
	}
}

func TestPeaksOfALargeFunctionComeInSeveralFrames(t *testing.T) {
	u, frames := debugLarge(t, shapes.All[0], 400), 0
	u.between = func() {
		frames++
		u.sees("still measuring")
	}
	u.press("6", "z", "p", "G").seesInPane(view.PressurePane, "allocate")
	if frames == 0 || strings.Contains(u.frame.String(), "still measuring") {
		t.Errorf("after %d more frames:\n%v", frames, u.frame)
	}
}
