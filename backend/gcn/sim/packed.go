package sim

import (
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/fp"
)

// packed executes an operation on both halves of its operands.
func (w *Wave) packed(in *inst) error {
	ws, m := &w.machine.workspace, &in.Mods
	ws.enable(w.exec())
	t := element(in.info.Dst[0].Type)
	switch in.Op {
	case isa.VPkMadI16, isa.VPkAddI16, isa.VPkSubI16, isa.VPkAshrrevI16, isa.VPkMaxI16, isa.VPkMinI16:
		t = isa.I16
	default:
	}
	for half, mods := range [...]struct{ high, neg uint8 }{{m.OpSel, m.NegLo}, {m.OpSelHi, m.NegHi}} {
		for i := range in.info.Src {
			w.fetch(in, i)
			if mods.high>>i&1 != 0 {
				selectHigh(ws.span(&ws.src[i]))
			}
			w.condition(in, ws.span(&ws.src[i]), t, false, mods.neg>>i&1 != 0)
		}
		ws.compute(in.compute)
		if err := w.finish(in, t); err != nil {
			return err
		}
		if half == 0 {
			ws.lowOut = ws.out
		}
	}
	for lane := range simulate.Lanes(ws.enabled) {
		ws.out[lane] = pack(ws.lowOut[lane], ws.out[lane])
	}
	w.commit(in)
	return nil
}

// mixed executes a float multiply-add whose sources and result may be halves.
func (w *Wave) mixed(in *inst) error {
	ws, m := &w.machine.workspace, &in.Mods
	ws.enable(w.exec())
	for i := range in.info.Src {
		o, values := &in.Src[i], ws.span(&ws.src[i])
		w.fetch(in, i)
		// An inline float has the precision that its source is read in.
		isInlineFloat := o.Kind == isa.Constant && !isa.IsInline(o.Value, isa.I16)
		if m.OpSelHi>>i&1 == 0 && !isInlineFloat {
			w.condition(in, values, isa.F32, o.Abs, o.Neg)
			continue
		}
		if m.OpSel&m.OpSelHi>>i&1 != 0 {
			selectHigh(values)
		}
		w.condition(in, values, isa.F16, o.Abs, o.Neg)
		apply(values, func(v uint64) uint64 { return fp.Single.Convert(fp.Half, v) })
	}
	ws.compute(in.compute)
	return w.finishAndCommit(in)
}
