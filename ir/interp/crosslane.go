package interp

import (
	"math/bits"

	"wavestep/ir"
)

// ballot returns the active lanes in which a condition holds.
func (w *wave) ballot(condition column) cell {
	var mask cell
	in := w.at(condition)
	for _, lane := range w.active {
		mask = mask.with(in[lane].field(0, 1), lane)
	}
	return mask
}

func (d *decoder) ballot(condition column, t *ir.Type) column {
	if !t.IsInt() || t.Bits > 64 {
		panic(d.unsupportedTypes())
	}
	return d.uniform(func(w *wave) cell { return w.ballot(condition).field(0, t.Bits) })
}

// ownBit gives each lane its bit of a mask.
func (d *decoder) ownBit(mask column) column {
	return d.compute(func(w *wave, lane int) cell { return w.at(mask)[lane].field(lane, 1) })
}

func (d *decoder) reduceLanes(op *intOp) value {
	source := d.arg(0)[0]
	return value{d.uniform(func(w *wave) cell {
		in := w.at(source)
		result := in[w.active[0]]
		for _, lane := range w.active[1:] {
			result = op.apply(result, in[lane], cell{})
		}
		return result
	})}
}

// What a lane of a gather reads if not another lane.
const (
	readsZero = -1 - iota
	readsFallback
	readsUnknown
)

func (w *wave) activeOr(lane, otherwise int) int {
	if lane < 0 || w.exec>>lane&1 == 0 {
		return otherwise
	}
	return lane
}

// gather gives each lane the value that some lane has of source.
func (d *decoder) gather(source, fallback value, from func(w *wave, lane int) int) value {
	result := make(value, len(source))
	for i, width := range d.widthsOf(d.inst.Type())[:len(source)] {
		result[i] = d.compute(func(w *wave, lane int) cell {
			switch other := from(w, lane); other {
			case readsZero:
				return cell{}
			case readsFallback:
				return w.at(fallback[i])[lane]
			case readsUnknown:
				return tainted(loose, 0, width)
			default:
				return w.at(source[i])[other]
			}
		})
	}
	return result
}

// firstLane gives every lane the value of the first active one.
func (d *decoder) firstLane(source value) value {
	result := make(value, len(source))
	for i, from := range source {
		result[i] = d.uniform(func(w *wave) cell { return w.at(from)[w.active[0]] })
	}
	return result
}

// laneIn returns the lane that an operand names, after dropping its low bits.
func (w *wave) laneIn(operand column, lane, shift int) int {
	c := w.at(operand)[lane]
	if c.kind > placed {
		w.undecided("the lane to read depends on a value that the IR leaves open,")
	}
	return int(c.bits>>shift) & (w.run.cpu.waveSize - 1)
}

func (d *decoder) immediate(index int) int {
	c := ir.Number(d.inst.Arg(index))
	if c == nil {
		panic(unsupported("%v with an argument %d that is not constant", d.inst.Callee(), index))
	}
	return int(c.Bits())
}

func (d *decoder) crossLane(inst *ir.Inst) (value, bool) {
	t := inst.Type()
	switch in := inst.Intrinsic(); in {
	case ir.GCNBallot:
		return value{d.ballot(d.arg(0)[0], t)}, true
	case ir.LLVMReadRegister:
		return d.readRegister(inst), true
	case ir.GCNIcmp:
		pred := ir.Predicate(d.immediate(2)-firstIntPredicate) + ir.IntEQ
		if pred < ir.IntEQ || pred > ir.IntSLE {
			return d.value(ir.Poison(t)), true
		}
		return value{d.ballot(d.compareInts(pred, 0, inst.Arg(0), inst.Arg(1))[0], t)}, true
	case ir.GCNFcmp:
		pred := d.immediate(2)
		if pred > int(ir.FloatTrue) {
			return d.value(ir.Poison(t)), true
		}
		return value{d.ballot(d.floats(floatComparison(ir.Predicate(pred)), ir.I1, inst.Arg(0), inst.Arg(1))[0], t)}, true
	case ir.GCNInverseBallot, ir.GCNLoop:
		return value{d.ownBit(d.arg(0)[0])}, true
	case ir.GCNIf, ir.GCNElse: // who enters the region, and who waits for them
		enters := d.arg(0)[0]
		if in == ir.GCNElse {
			enters = d.ownBit(enters)
		}
		return value{enters, d.ballot(d.binary(ir.Xor, 0, ir.I1, value{enters}, value{d.number(1)})[0], t.Fields[1])}, true
	case ir.GCNIfBreak:
		return d.binary(ir.Or, 0, t, value{d.ballot(d.arg(0)[0], t)}, d.arg(1)), true
	case ir.GCNMbcntLo, ir.GCNMbcntHi:
		mask, half := d.arg(0)[0], 32*int(bit(in == ir.GCNMbcntHi))
		count := d.compute(func(w *wave, lane int) cell {
			below := w.at(mask)[lane].field(0, min(max(lane-half, 0), 32))
			return tainted(below.kind, uint64(bits.OnesCount64(below.bits)), 32)
		})
		return d.binary(ir.Add, 0, t, value{count}, d.arg(1)), true
	}
	return d.permutation(inst)
}

// firstIntPredicate is the number that llvm.amdgcn.icmp has for eq.
const firstIntPredicate = 32

// permutation decodes the intrinsics that move values between lanes.
func (d *decoder) permutation(inst *ir.Inst) (value, bool) {
	switch inst.Intrinsic() {
	case ir.GCNReadfirstlane:
		return d.firstLane(d.arg(0)), true
	case ir.GCNReadlane:
		index := d.arg(1)[0]
		return d.gather(d.arg(0), nil, func(w *wave, _ int) int {
			return w.holderOr(inst.Arg(0), w.laneIn(index, w.active[0], 0), readsUnknown)
		}), true
	case ir.GCNWritelane:
		index := d.arg(1)[0]
		return d.gather(d.arg(0), d.arg(2), func(w *wave, lane int) int {
			if lane == w.laneIn(index, w.active[0], 0) {
				return w.active[0]
			}
			return readsFallback
		}), true
	case ir.GCNDsBpermute:
		address := d.arg(0)[0]
		return d.gather(d.arg(1), nil, func(w *wave, lane int) int { return w.activeOr(w.permuteTarget(address, lane), readsZero) }), true
	case ir.GCNDsPermute:
		address := d.arg(0)[0]
		return d.gather(d.arg(1), nil, func(w *wave, lane int) int {
			sender := readsZero
			for _, other := range w.active {
				if w.permuteTarget(address, other) == lane {
					sender = other
				}
			}
			return sender
		}), true
	case ir.GCNDsSwizzle:
		source := swizzle(d.immediate(1))
		return d.gather(d.arg(0), nil, func(w *wave, lane int) int { return w.activeOr(source(lane), readsZero) }), true
	case ir.GCNUpdateDpp:
		return d.dpp(d.arg(0), 1), true
	case ir.GCNMovDpp:
		return d.dpp(d.value(ir.Undef(inst.Type())), 0), true
	case ir.GCNStrictWwm:
		return d.wholeWave(), true
	case ir.GCNSetInactive:
		return d.setInactive(), true
	}
	return nil, false
}

// hasComputed reports whether a lane is sure to hold v: it is active, or it made the call
// and v stems from the entry block, which the caller's lanes run together.
func (w *wave) hasComputed(v ir.Value, lane int) bool {
	inst, isInst := v.(*ir.Inst)
	return w.exec>>lane&1 != 0 || w.frame.lanes>>lane&1 != 0 && (!isInst || inst.Block().Prev() == nil)
}

// quadLane applies four 2-bit selectors within each group of four lanes.
func quadLane(selectors, lane int) int { return lane&^3 | selectors>>(2*(lane&3))&3 }

func swizzle(pattern int) func(lane int) int {
	switch {
	case pattern >= 0xe000:
		panic(unsupported("the FFT mode of ds_swizzle"))
	case pattern >= 0xc000:
		amount, fixed := pattern>>5&31, pattern&31
		if pattern&0x400 != 0 {
			amount = -amount
		}
		return func(lane int) int { return lane&(32|fixed) | (lane+amount)&31&^fixed }
	case pattern >= 0x8000:
		return func(lane int) int { return quadLane(pattern, lane) }
	}
	return func(lane int) int { return lane&32 | ((lane&pattern|pattern>>5)^pattern>>10)&31 }
}

// dpp decodes a DPP move whose source is the argument at an index, followed by its controls.
func (d *decoder) dpp(old value, index int) value {
	control, rows, banks := d.immediate(index+1), d.immediate(index+2), d.immediate(index+3)
	missing := readsFallback
	if d.immediate(index+4) != 0 {
		missing = readsZero
	}
	var sources [maxLanes]int
	for lane := range sources {
		sources[lane] = dppSource(control, lane)
	}
	return d.gather(d.arg(index), old, func(w *wave, lane int) int {
		if rows>>(lane/16)&(banks>>(lane/4%4))&1 == 0 {
			return readsFallback
		}
		return w.activeOr(sources[lane], missing)
	})
}

// dppSource returns the lane that a DPP control makes a lane read, or -1.
func dppSource(control, lane int) int {
	row, place, n := lane&^15, lane&15, control&15
	inRow := func(place int) int {
		if place < 0 || place > 15 {
			return -1
		}
		return row + place
	}
	switch control >> 4 {
	case 0x10: // row_shl
		return inRow(place + n)
	case 0x11: // row_shr
		return inRow(place - n)
	case 0x12: // row_ror
		return inRow((place - n) & 15)
	case 0x15: // row_share
		return row + n
	case 0x16: // row_xmask
		return lane ^ n
	}
	switch control {
	case 0x130: // wave_shl
		return lane + 1
	case 0x134: // wave_rol
		return (lane + 1) % maxLanes
	case 0x138: // wave_shr
		return lane - 1
	case 0x13c: // wave_ror
		return (lane + maxLanes - 1) % maxLanes
	case 0x140: // row_mirror
		return lane ^ 15
	case 0x141: // row_half_mirror
		return lane ^ 7
	case 0x142: // row_bcast:15
		return row - 1
	case 0x143: // row_bcast:31
		return lane&32 - 1
	}
	if control > 0xff {
		panic(unsupported("the DPP control %#x", control))
	}
	return quadLane(control, lane)
}
