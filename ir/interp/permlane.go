package interp

import (
	"wavestep/ir"
	"wavestep/ir/target"
)

// permlane decodes the moves between lanes that came with RDNA and gfx950.
func (d *decoder) permlane(name string) (value, bool) {
	switch name {
	case "permlane16", "permlanex16":
		low, high := d.arg(2)[0], d.arg(3)[0]
		return d.permuteRows(name == "permlanex16", 4, func(w *wave, lane int) int {
			return w.laneIn([2]column{low, high}[lane/8%2], w.active[0], lane%8*4)
		}), true
	case "permlane16.var", "permlanex16.var":
		selector := d.arg(2)[0]
		return d.permuteRows(name == "permlanex16.var", 3, func(w *wave, lane int) int { return w.laneIn(selector, lane, 0) }), true
	case "permlane64":
		distance, source := d.cpu.waveSize-32, d.inst.Arg(0)
		if distance == 0 && d.options.Bounds { // it is no operation in a wave of 32, which to llc means no result
			return d.loosened(d.arg(0)), true
		}
		return d.gather(d.arg(0), nil, func(w *wave, lane int) int { return w.holderOr(source, lane^distance, readsUnknown) }), true
	case "permlane16.swap":
		return d.swapRows(16), true
	case "permlane32.swap":
		return d.swapRows(32), true
	case "mov.dpp8":
		selectors := d.immediate(1)
		return d.gather(d.arg(0), nil, func(w *wave, lane int) int { return w.activeOr(lane&^7|selectors>>(lane%8*3)&7, readsZero) }), true
	case "ds.bpermute.fi.b32":
		address, source := d.arg(0)[0], d.inst.Arg(1)
		return d.gather(d.arg(1), nil, func(w *wave, lane int) int { return w.holderOr(source, w.laneIn(address, lane, 2), readsUnknown) }), true
	case "wave.shuffle":
		index := d.arg(1)[0]
		return d.gather(d.arg(0), nil, func(w *wave, lane int) int { return w.activeOr(w.laneIn(index, lane, 0), readsUnknown) }), true
	case "wwm":
		return d.wholeWave(), true
	}
	return nil, false
}

// holderOr returns a lane, active or not, if it is sure to hold v.
func (w *wave) holderOr(v ir.Value, lane, otherwise int) int {
	if w.hasComputed(v, lane) {
		return lane
	}
	return otherwise
}

// fetcher returns how a lane of source is read under two flags, which start at an argument:
// to fetch inactive lanes, and otherwise to read zero from them.
func (d *decoder) fetcher(source ir.Value, flags int) func(w *wave, lane int) int {
	switch {
	case d.immediate(flags) != 0:
		return func(w *wave, lane int) int { return w.holderOr(source, lane, readsUnknown) }
	case d.immediate(flags+1) != 0:
		return func(w *wave, lane int) int { return w.activeOr(lane, readsZero) }
	}
	return func(w *wave, lane int) int { return w.activeOr(lane, readsFallback) }
}

// permuteRows has each lane read from its row of 16, or across from the other row of the pair.
func (d *decoder) permuteRows(across bool, flags int, selector func(w *wave, lane int) int) value {
	fetch, flip := d.fetcher(d.inst.Arg(1), flags), 16*int(bit(across))
	return d.gather(d.arg(1), d.arg(0), func(w *wave, lane int) int { return fetch(w, (lane&^15^flip)+selector(w, lane)&15) })
}

// swapRows exchanges the odd runs of lanes in the first operand with the even runs in the second.
func (d *decoder) swapRows(run int) (result value) {
	for own := range 2 {
		fetch := d.fetcher(d.inst.Arg(1-own), 2)
		result = append(result, d.gather(d.arg(1-own), d.arg(own), func(w *wave, lane int) int {
			if lane/run%2 == own {
				return readsFallback
			}
			return fetch(w, lane^run)
		})...)
	}
	return result
}

// permuteTarget returns the lane that the address of a permute through the LDS unit names.
func (w *wave) permuteTarget(address column, lane int) int {
	other := w.laneIn(address, lane, 2)
	if g := w.run.cpu.generation; g == target.GFX10 || g == target.GFX11 { // each half of a wave is on its own
		return lane&32 | other&31
	}
	return other
}

// loosened returns a value of the instruction's type, in whose place any other is allowed.
func (d *decoder) loosened(source value) value {
	result := make(value, len(source))
	for i, width := range d.widthsOf(d.inst.Type()) {
		result[i] = d.compute(func(w *wave, lane int) cell {
			c := w.at(source[i])[lane]
			return tainted(max(c.kind, loose), c.bits, width)
		})
	}
	return result
}
