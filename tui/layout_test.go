package tui

import (
	"image"
	"slices"
	"testing"

	"wavestep/session/view"
)

func TestPanesThatATargetLacksLeaveNoGap(t *testing.T) {
	offered := []view.Pane{view.DominatorsPane, view.MachinePane}
	for _, size := range []image.Point{small, medium, large} {
		var shown []view.Pane
		cells := 0
		for _, s := range layoutFor(size).arrange(image.Rectangle{Max: size}, offered) {
			shown = append(shown, s.panes...)
			cells += s.area.Dx() * s.area.Dy()
		}
		slices.Sort(shown)
		if !slices.Equal(shown, offered) || cells != size.X*size.Y {
			t.Errorf("at %v, the panes %v cover %d cells", size, shown, cells)
		}
	}
}
