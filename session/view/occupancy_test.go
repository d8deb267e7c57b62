package view

import (
	"testing"

	"wavestep/ir/target"
)

func TestOccupancyPacksChannels(t *testing.T) {
	for name, want := range map[string]int{"gfx900": 100, "redwood": 30} {
		cpu, err := target.Lookup(name)
		if err != nil {
			t.Fatal(err)
		}
		if got := packed(Registers{VGPRs: 100, SGPRs: 20}, cpu).VGPRs; got != want {
			t.Errorf("%s: %d registers, want %d", name, got, want)
		}
	}
}
