package sim

import (
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/fp"
	"wavestep/ir/target"
)

// packed executes an operation on both halves of its operands, which are 16 or 32 bits each.
func (w *Wave) packed(in *inst) error {
	ws := &w.machine.workspace
	ws.enable(w.exec())
	t := element(in.info.Dst[0].Type)
	switch in.Op {
	case isa.VPkMadI16, isa.VPkAddI16, isa.VPkSubI16, isa.VPkAshrrevI16, isa.VPkMaxI16, isa.VPkMinI16:
		t = isa.I16
	default:
	}
	width := t.Bits()
	for half := range 2 {
		high, neg := in.halfModifiers(half)
		for i := range in.info.Src {
			w.fetch(in, i)
			shiftDown(ws.span(&ws.src[i]), width*int(high>>i&1))
			w.condition(in, ws.span(&ws.src[i]), t, false, neg>>i&1 != 0)
		}
		if old := ws.span(&ws.src[2]); in.info.Is(isa.ReadsDst) {
			ws.read(w.vgpr(&in.Dst[0], 0), old)
			shiftDown(old, width*half)
			w.condition(in, old, t, false, false)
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
		ws.out[lane] = ws.lowOut[lane]&(1<<width-1) | ws.out[lane]<<width
	}
	w.commit(in)
	return nil
}

// halfModifiers returns, by source, whether one half of the result reads the high half, and negates it.
func (in *inst) halfModifiers(half int) (high, neg uint8) {
	m := &in.Mods
	switch {
	case in.Op == isa.VPkFmacF16:
		// It has no op_sel. From gfx11 on, an inline float stands for both halves.
		repeats := in.isInlineFloat(0) && in.Set.CPU.Generation >= target.GFX11
		return uint8(half) * (0b11 &^ uint8(flag(repeats))), 0
	case half == 0:
		return m.OpSel, m.NegLo
	}
	return m.OpSelHi, m.NegHi
}

// packedMove is v_pk_mov_b32, which takes one dword from each source.
func (w *Wave) packedMove(in *inst) error {
	ws := &w.machine.workspace
	ws.enable(w.exec())
	for i := range in.info.Src {
		w.fetch(in, i)
		shiftDown(ws.span(&ws.src[i]), 32*int(in.Mods.OpSel>>i&1))
	}
	ws.compute(func(a, b, _ uint64) uint64 { return uint64(uint32(a)) | b<<32 })
	w.commit(in)
	return nil
}

// isInlineFloat reports whether source i is a constant such as 0.5, which has the precision that it is read in.
func (in *inst) isInlineFloat(i int) bool {
	o := &in.Src[i]
	return o.Kind == isa.Constant && !o.Lit && isa.IsInline(o.Value, in.info.Src[i].Type) && !isa.IsInline(o.Value, isa.I16)
}

// mixed executes a float multiply-add whose sources and result may be halves.
func (w *Wave) mixed(in *inst) error {
	ws, m := &w.machine.workspace, &in.Mods
	ws.enable(w.exec())
	for i := range in.info.Src {
		o, values := &in.Src[i], ws.span(&ws.src[i])
		w.fetch(in, i)
		if m.OpSelHi>>i&1 == 0 && !in.isInlineFloat(i) {
			w.condition(in, values, isa.F32, o.Abs, o.Neg)
			continue
		}
		shiftDown(values, 16*int(m.OpSel&m.OpSelHi>>i&1))
		w.condition(in, values, isa.F16, o.Abs, o.Neg)
		apply(values, func(v uint64) uint64 { return fp.Single.Convert(fp.Half, v) })
	}
	ws.compute(in.compute)
	return w.finishAndCommit(in)
}
