package ir_test

import (
	"testing"

	"wavestep/ir"
)

func TestEffects(t *testing.T) {
	const r, w, rw = ir.Reads, ir.Writes, ir.ReadsAndWrites
	for _, test := range []struct {
		inst string
		want ir.Effects
		dead bool
	}{
		{"load i8, ptr %p", ir.Effects{Args: r}, true},
		{"load volatile i8, ptr %p", ir.Effects{Args: r, Hidden: rw}, false},
		{"load atomic i8, ptr %p acquire, align 1", ir.Effects{Args: rw, Hidden: rw, Other: rw}, false},
		{"store i8 0, ptr %p", ir.Effects{Args: w}, false},
		{"call float @llvm.sqrt(float 2.0)", ir.Effects{}, true},
		{"call void %p() memory(read, argmem: write)", ir.Effects{Args: w, Hidden: r, Other: r}, false},
		{"call void %p() readnone", ir.Effects{}, false},
		{"call void %p() argmemonly readonly nounwind willreturn", ir.Effects{Args: r}, true},
	} {
		inst := body(t, "define void @f(ptr %p) { "+test.inst+" ret void }").Entry().First()
		if got := inst.Effects(); got != test.want || inst.IsDead() != test.dead {
			t.Errorf("%s: effects %+v, dead %v; want %+v, %v", test.inst, got, inst.IsDead(), test.want, test.dead)
		}
	}
}
