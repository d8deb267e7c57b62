package legalize

import (
	"fmt"
	"slices"
	"strings"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/target"
)

// laterFeatures are the entries of "target-features" that no CPU of this back end has.
var laterFeatures = []string{"+gfx90a-insts", "+gfx940-insts", "+gfx950-insts", "+gfx10-insts", "+gfx10-3-insts", "+gfx11-insts", "+gfx12-insts"}

// WhyTrap says why a function becomes a trap, or returns "". That befalls one which asks for
// more than its own CPU has. Device libraries call such functions behind a test of the CPU,
// which only an optimiser removes. A retargeted function is left to be compiled as best it can.
func WhyTrap(g *ir.Global, cpu *target.CPU) string {
	if g.IsKernel() || g.Attrs.Value("target-cpu") != cpu.Name {
		return ""
	}
	for feature := range strings.SplitSeq(g.Attrs.Value("target-features"), ",") {
		if slices.Contains(laterFeatures, feature) {
			return fmt.Sprintf("%v asks for %s, which %v lacks, so it can only trap", g, feature, cpu)
		}
	}
	return ""
}

func trapIfForeign(f *ir.Function, cpu *target.CPU) {
	reason := WhyTrap(f.Global(), cpu)
	if reason == "" {
		return
	}
	rewrite.Step(f, "foreign", f.Entry(), func() {
		trap := f.NewBlock("trap")
		f.InsertBlock(trap, f.Entry())
		b := rewrite.At(ir.AtEnd(trap), nil)
		b.Intrinsic(ir.LLVMTrap, ir.Void)
		b.Add(ir.Props{Op: ir.Unreachable}, ir.Void)
	}, "%s", reason)
}
