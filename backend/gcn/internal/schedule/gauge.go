package schedule

import (
	"slices"

	"wavestep/analysis"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
)

// gauge follows the pressure while the instructions of a block pass in any order.
type gauge struct {
	f          *mir.Function
	pending    []int // by temp: its uses still to come in the block, and one if it lives on
	live, peak analysis.Registers
}

func newGauge(f *mir.Function) gauge { return gauge{f: f, pending: make([]int, f.NumTemps())} }

func (g *gauge) add(o mir.Operand)    { g.live = g.live.With(o.Class.Bank, int(o.Class.Size)) }
func (g *gauge) remove(o mir.Operand) { g.live = g.live.With(o.Class.Bank, -int(o.Class.Size)) }

// begin counts the uses in a block's body, and what is live at its start.
func (g *gauge) begin(body []*mir.Inst, out mir.LiveSet) {
	g.live = analysis.Registers{}
	use := func(o mir.Operand) {
		if g.pending[o.Temp] == 0 {
			g.add(o)
		}
		g.pending[o.Temp]++
	}
	for t := range out.All() {
		use(g.f.Operand(t))
	}
	for _, inst := range slices.Backward(body) {
		for _, def := range inst.Defs {
			if def.IsTemp() && g.pending[def.Temp] > 0 {
				g.remove(def)
			}
		}
		for _, arg := range inst.Args {
			if arg.IsTemp() {
				use(arg)
			}
		}
	}
	g.peak = g.live
}

// pass accounts for one instruction.
func (g *gauge) pass(inst *mir.Inst) {
	for _, arg := range inst.Args {
		if !arg.IsTemp() {
			continue
		}
		g.pending[arg.Temp]--
		if g.pending[arg.Temp] == 0 {
			g.remove(arg)
		}
	}
	for _, def := range inst.Defs {
		if def.IsTemp() && g.pending[def.Temp] > 0 {
			g.add(def)
		}
	}
	g.peak = g.peak.Max(g.live)
}

// end returns the peak, once the whole body has passed.
func (g *gauge) end(out mir.LiveSet) analysis.Registers {
	for t := range out.All() {
		g.pending[t] = 0
	}
	return g.peak
}

// hasOneUseLeft reports whether an operand is in vector registers that its next use frees.
func (g *gauge) hasOneUseLeft(o mir.Operand) bool {
	return o.IsTemp() && o.Class.Bank != mir.Scalar && g.pending[o.Temp] == 1
}

// frees reports whether some instructions end the life of more vector registers than they start.
func (g *gauge) frees(insts []*mir.Inst) bool {
	freed := 0
	for _, inst := range insts {
		for _, arg := range inst.Args {
			if g.hasOneUseLeft(arg) {
				freed += int(arg.Class.Size)
			}
		}
		freed -= machine.CountVectors(inst.Defs)
	}
	return freed > 0
}
