package regfile

import (
	"testing"

	"pgregory.net/rapid"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// TestCapacityAlwaysFits checks what the spiller relies on: values that do not fragment their bank can be
// packed, holes and alignment notwithstanding, if they stay within the capacity on both sides of an instruction.
func TestCapacityAlwaysFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		usable := numberedSGPRs(2*rapid.IntRange(conventionRegs/2, 51).Draw(t, "pairs"), rapid.Bool().Draw(t, "stack"))
		usable.Remove(mir.Reg(machine.ScratchRegs), 4)
		p := Packing{Set: isa.Named("gfx900")}
		before, after := Capacity(p.Set, mir.Scalar, usable), Capacity(p.Set, mir.Scalar, usable)
		add := func(n Need, size int) {
			if n.Before && size > before || n.After && size > after {
				return
			}
			n.Class = machine.SGPRs(size)
			if n.Before {
				before -= size
			}
			if n.After {
				after -= size
			}
			p.Needs = append(p.Needs, n)
		}
		sizes := rapid.SampledFrom([]int{1, 2, 4})
		for _, size := range rapid.SliceOfN(sizes, 0, 3).Draw(t, "results") {
			add(Need{After: true}, size)
		}
		for _, size := range rapid.SliceOfN(sizes, 0, 3).Draw(t, "arguments") {
			add(Need{Before: true}, size)
		}
		for _, size := range rapid.SliceOfN(sizes, 60, 60).Draw(t, "survivors") {
			add(Need{Before: true, After: true}, size)
		}
		if !p.Pack(usable) {
			t.Fatal("it does not fit")
		}
		var taken occupancy
		for i := range p.Needs {
			n := &p.Needs[i]
			if free := usable.Minus(taken.against(n)); !Aligned(p.Set, n.Reg, n.Class) || !free.HasAll(n.Reg, int(n.Class.Size)) {
				t.Fatalf("%+v is misplaced among %+v", *n, p.Needs)
			}
			taken.add(n)
		}
	})
}
