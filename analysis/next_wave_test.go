package analysis

import (
	"testing"

	"wavestep/ir/target"
)

func TestNextWave(t *testing.T) {
	for _, c := range []struct {
		cpu        string
		items, lds int
		used       Registers
		want       NextWave // zero if there is none
	}{
		{"gfx942", 256, 8192, Registers{VGPRs: 124, SGPRs: 55}, NextWave{5, Registers{VGPRs: 96, SGPRs: 55}, 8192}},
		{"gfx942", 256, 32768, Registers{VGPRs: 200, SGPRs: 20}, NextWave{3, Registers{VGPRs: 168, SGPRs: 20}, 21504}},
		{"gfx942", 1024, 40000, Registers{VGPRs: 20, SGPRs: 20}, NextWave{8, Registers{VGPRs: 20, SGPRs: 20}, 32768}},
		{"gfx900", 64, 0, Registers{VGPRs: 20, SGPRs: 96}, NextWave{9, Registers{VGPRs: 20, SGPRs: 88}, 0}},
		{"gfx1100", 256, 0, Registers{VGPRs: 100, SGPRs: 20}, NextWave{16, Registers{VGPRs: 96, SGPRs: 20}, 0}},
		{"gfx900", 1024, 100, Registers{VGPRs: 8, SGPRs: 8}, NextWave{}},
	} {
		cpu, err := target.Lookup(c.cpu)
		if err != nil {
			t.Fatal(err)
		}
		var got NextWave
		if next := GroupResidency(cpu, 1, 1024, 0).Under(Dispatch{c.items, new(uint32(c.lds))}).Next(c.used); next != nil {
			got = *next
		}
		if got != c.want {
			t.Errorf("%v: got %#v", c, got)
		}
	}
}
