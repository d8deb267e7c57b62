package view

import (
	"testing"

	"wavestep/ir/target"
)

func TestOccupancyPacksChannels(t *testing.T) {
	for name, want := range map[string]int{"gfx900": 2, "redwood": 8} {
		cpu, err := target.Lookup(name)
		if err != nil {
			t.Fatal(err)
		}
		if got := (Registers{VGPRs: 100, SGPRs: 20}).occupancy(cpu); got != want {
			t.Errorf("%s: %d waves, want %d", name, got, want)
		}
	}
}
