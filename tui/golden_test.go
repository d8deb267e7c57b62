package tui

import (
	"flag"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

var update = flag.Bool("update", false, "rewrite the golden frames")

// The frames leave the back end out, so that tuning it does not change them.
func TestGoldenFrames(t *testing.T) {
	moments := []moment{
		{"a memory dependence query", []string{":break alias.query", "enter", "c", "4"}},
		{"values join DeadVals", []string{":break dead.add", "enter", ":delete 1", "enter", "c", "1", "3", "s"}},
		{"the diff of the rewrite, and post-dominators", []string{"d", "5", "t"}},
		{"why", []string{"2", "w"}},
		{"what if", []string{"x"}},
	}
	for _, size := range []image.Point{small, medium, large} {
		name := fmt.Sprintf("%dx%d", size.X, size.Y)
		t.Run(name, func(t *testing.T) {
			debugSession(t, openSession(t, input(t, "shapes.ll"), false), size).matchesFrames(name, moments)
		})
	}
}

// moment is a frame after some more keys.
type moment struct {
	name string
	keys []string
}

func (u *user) matchesFrames(name string, moments []moment) {
	var got strings.Builder
	for _, moment := range moments {
		fmt.Fprintf(&got, "-- %s --\n", moment.name)
		for line := range strings.SplitSeq(u.press(moment.keys...).frame.String(), "\n") {
			got.WriteString(strings.TrimRight(line, " ") + "\n")
		}
	}
	path := filepath.Join("testdata", name+".golden")
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o666); err != nil {
			u.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := udiff.Unified(path, "now", string(want), got.String()); err != nil || diff != "" {
		u.Errorf("the frames differ (%v); -update rewrites them:\n%s", err, diff)
	}
}
