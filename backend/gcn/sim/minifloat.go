package sim

import (
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/fp"
	"wavestep/ir/lazy"
	"wavestep/ir/target"
)

// recoding is a conversion to or from floats of at most eight bits.
type recoding struct {
	from, to number
	count    int
	// The values come from the first source, or in turns from the first two.
	sources int
	// first and firstOut are the bits at which the values start in a source and in the result.
	first, firstOut int
	// A stochastic one takes random bits from the next source, and a scaled one an exponent from the last.
	stochastic, scaled bool
}

// recodingName matches the scale, the rounding, the packing, the result and the source.
var recodingName = lazy.MustCompile(`^v_cvt_(scalef32_)?(sr_)?(pk_|pk32_|2xpk16_)?([a-z0-9]+)_([a-z0-9]+)$`)

var packedCounts = map[string]int{"": 1, "pk_": 2, "pk32_": 32, "2xpk16_": 32}

// recodingHandler returns nil for any other instruction.
func recodingHandler(in *inst) handler {
	parts := recodingName.FindStringSubmatch(in.Op.String())
	if parts == nil {
		return nil
	}
	r := &recoding{
		scaled: parts[1] != "", stochastic: parts[2] != "", count: packedCounts[parts[3]],
		to: numberNamed(parts[4], in.Set), from: numberNamed(parts[5], in.Set),
	}
	if r.from.kind != smallFloat && r.to.kind != smallFloat {
		return nil
	}
	r.sources = len(in.info.Src) - int(flag(r.scaled)+flag(r.stochastic))
	m := &in.Mods
	byteIn, byteOut := int(m.OpSel&3), int(m.OpSel>>2&3)
	if in.Set.CPU.Generation >= target.GFX12 {
		byteIn, byteOut = int(m.ByteSel), int(m.ByteSel)
	}
	switch width := r.count * r.from.bits; {
	case r.from.kind != smallFloat:
	case in.Enc == isa.SDWA:
		r.first, _ = m.SrcSel[0].Bits()
	case width == 8:
		r.first = 8 * byteIn
	case width == 16:
		r.first = 16 * int(m.OpSel&1)
	}
	switch r.count * r.to.bits {
	case 8:
		r.firstOut = 8 * byteOut
	case 16:
		r.firstOut = 16 * int(flag(m.OpSel&isa.OpSelDst != 0))
	}
	if r.first+r.count*r.from.bits > 32 && in.Enc == isa.SDWA {
		return refuse(unsupported("this src0_sel on %v", in.Op))
	}
	if r.stochastic {
		return approximate(r.run) // the manuals' words and their formulas disagree
	}
	return r.run
}

func (r *recoding) run(w *Wave, in *inst) error {
	ws := &w.machine.workspace
	ws.enable(w.exec())
	for i := range in.info.Src {
		w.fetch(in, i)
	}
	overflow := fp.Escape
	if w.mode&modeSaturate != 0 {
		overflow = fp.Saturate
	}
	dst := w.registers(&in.Dst[0])
	var results [32]uint64
	for lane := range simulate.Lanes(ws.enabled) {
		scale, random := 1.0, uint32(ws.src[1][lane])
		if r.scaled {
			scale = fp.ScaleOf(ws.src[len(in.info.Src)-1][lane]).Float()
		}
		for n := range r.count {
			switch x := r.value(w, in, lane, n); {
			case r.to.kind != smallFloat:
				results[n] = r.to.round(x*scale, false)
				if err := w.checkOverflow(r.to, x*scale, results[n]); err != nil {
					return laneError{lane, err}
				}
			case r.stochastic:
				results[n] = r.to.small.RoundStochastic(x/scale, random, overflow)
				random = nextRandom(random)
			default:
				results[n] = r.to.small.Round(x/scale, overflow)
			}
		}
		for n, bits := range results[:r.count] {
			setBits(dst, lane, r.firstOut+n*r.to.bits, r.to.bits, bits)
		}
	}
	return nil
}

// value returns the nth value that a lane converts.
func (r *recoding) value(w *Wave, in *inst, lane, n int) float64 {
	i, first := n%r.sources, r.first+n/r.sources*r.from.bits
	o := &in.Src[i]
	bits := bitField(w.machine.src[i][lane], uint64(first), uint64(r.from.bits), false)
	if o.Size > 2 {
		bits = bitsAt(w.registers(o), lane, first, r.from.bits)
	}
	if r.from.kind == smallFloat {
		return r.from.value(bits)
	}
	if r.from.wide == fp.Single && w.mode.flushesInput(fp.Single) {
		bits = r.from.flush(bits)
	}
	return signed(r.from.value(bits), o.Abs, o.Neg)
}

// nextRandom is v_prng_b32, a linear feedback shift register.
func nextRandom(state uint32) uint32 { return state<<1 ^ 197*(state>>31) }
