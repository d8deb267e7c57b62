package legalize

import (
	"fmt"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/target"
)

// witnesses gives each entry of "target-features" that names a generation an opcode which only that has.
var witnesses = map[string]isa.Op{"+gfx90a-insts": isa.VAccvgprMovB32, "+gfx940-insts": isa.VMovB64, "+gfx950-insts": isa.VBitop3B32,
	"+gfx10-insts": isa.SCodeEnd, "+gfx10-3-insts": isa.VFmaLegacyF32, "+gfx11-insts": isa.SDelayAlu, "+gfx12-insts": isa.SWaitLoadcnt}

// WhyTrap says why a function becomes a trap, or returns "". That befalls one which asks for
// more than its own CPU has. Device libraries call such functions behind a test of the CPU,
// which only an optimiser removes. A retargeted function is left to be compiled as best it can.
func WhyTrap(g *ir.Global, cpu *target.CPU) string {
	if g.IsKernel() || g.Attrs.Value("target-cpu") != cpu.Name {
		return ""
	}
	for feature := range strings.SplitSeq(g.Attrs.Value("target-features"), ",") {
		if op, ok := witnesses[feature]; ok && !isa.For(cpu).Has(op) {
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
