package sim

import (
	"math"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/fp"
)

// Most executed instructions are simple 32-bit operations without modifiers.
// They skip the stages of vector.go and work on whole registers.

// plainHandler returns the fast handler for an instruction, if it has one.
func plainHandler(in *inst) handler {
	for _, o := range in.Srcs() {
		if o.Neg || o.Abs {
			return nil
		}
	}
	if in.Enc > isa.E64 && in.Enc < isa.DualX || in.Mods != (isa.Mods{}) {
		return nil
	}
	switch in.Op {
	case isa.VMovB32, isa.VAccvgprReadB32, isa.VAccvgprWriteB32, isa.VAccvgprMovB32:
		return (*Wave).plainMove
	case isa.VAddU32, isa.VSubU32, isa.VAndB32, isa.VOrB32, isa.VXorB32, isa.VLshlrevB32,
		isa.VLshrrevB32, isa.VAshrrevI32, isa.VMulLoU32, isa.VAdd3U32, isa.VLshlAddU32, isa.VCndmaskB32,
		isa.VLshlOrB32, isa.VAndOrB32, isa.VBfeU32, isa.VMadU32U24:
		return (*Wave).plain
	case isa.VAddF32, isa.VSubF32, isa.VMulF32, isa.VFmaF32, isa.VFmacF32:
		return (*Wave).plainFloat
	case isa.VAddCoU32, isa.VAddcCoU32:
		return (*Wave).plainAddWithCarry
	default:
	}
	if t := in.info.Src[0].Type; in.info.Format == isa.VOPC && (t == isa.B32 || t == isa.I32) {
		return (*Wave).plainCompare
	}
	return nil
}

// operand returns source i as a whole register.
func (w *Wave) operand(in *inst, i int) *vector {
	if o := &in.Src[i]; o.IsVector() {
		return w.vgpr(o, 0)
	}
	v, n := &w.machine.broadcast[i], uint32(w.scalar(in, i))
	if v[0] != n { // all its lanes are always equal
		for lane := range v[:w.machine.waveSize] {
			v[lane] = n
		}
	}
	return v
}

// destination returns where to compute a result: in place if all lanes are active.
func (w *Wave) destination(in *inst) *vector {
	if w.exec() == w.allLanes {
		return w.vgpr(&in.Dst[0], 0)
	}
	return &w.machine.result
}

func (w *Wave) deliver(in *inst, result *vector) {
	if result == &w.machine.result {
		w.vgpr(&in.Dst[0], 0).merge(result, w.exec())
	}
}

func (w *Wave) plainMove(in *inst) error {
	d := w.destination(in)
	copy(d[:w.machine.waveSize], w.operand(in, 0)[:])
	w.deliver(in, d)
	return nil
}

func (w *Wave) plain(in *inst) error {
	result, a, b := w.destination(in), w.operand(in, 0), w.operand(in, 1)
	switch d := result[:w.machine.waveSize]; in.Op {
	case isa.VAddU32:
		combine(d, a, b, func(a, b uint32) uint32 { return a + b })
	case isa.VSubU32:
		combine(d, a, b, func(a, b uint32) uint32 { return a - b })
	case isa.VAndB32:
		combine(d, a, b, func(a, b uint32) uint32 { return a & b })
	case isa.VOrB32:
		combine(d, a, b, func(a, b uint32) uint32 { return a | b })
	case isa.VXorB32:
		combine(d, a, b, func(a, b uint32) uint32 { return a ^ b })
	case isa.VLshlrevB32:
		combine(d, a, b, func(a, b uint32) uint32 { return b << (a & 31) })
	case isa.VLshrrevB32:
		combine(d, a, b, func(a, b uint32) uint32 { return b >> (a & 31) })
	case isa.VAshrrevI32:
		combine(d, a, b, func(a, b uint32) uint32 { return uint32(int32(b) >> (a & 31)) })
	case isa.VMulLoU32:
		combine(d, a, b, func(a, b uint32) uint32 { return a * b })
	case isa.VAdd3U32:
		for lane, c := range w.operand(in, 2)[:len(d)] {
			d[lane] = a[lane] + b[lane] + c
		}
	case isa.VLshlAddU32:
		for lane, c := range w.operand(in, 2)[:len(d)] {
			d[lane] = a[lane]<<(b[lane]&31) + c
		}
	case isa.VLshlOrB32:
		for lane, c := range w.operand(in, 2)[:len(d)] {
			d[lane] = a[lane]<<(b[lane]&31) | c
		}
	case isa.VAndOrB32:
		for lane, c := range w.operand(in, 2)[:len(d)] {
			d[lane] = a[lane]&b[lane] | c
		}
	case isa.VBfeU32:
		for lane, c := range w.operand(in, 2)[:len(d)] {
			d[lane] = a[lane] >> (b[lane] & 31) & (1<<(c&31) - 1)
		}
	case isa.VMadU32U24:
		const low24 = 1<<24 - 1
		for lane, c := range w.operand(in, 2)[:len(d)] {
			d[lane] = a[lane]&low24*(b[lane]&low24) + c
		}
	default: // v_cndmask_b32
		mask := w.scalar(in, 2)
		for lane := range d {
			d[lane] = a[lane] ^ (a[lane]^b[lane])&-uint32(mask>>(lane&63)&1)
		}
	}
	w.deliver(in, result)
	return nil
}

// combine is small enough for the compiler to inline along with op.
func combine(d []uint32, a, b *vector, op func(a, b uint32) uint32) {
	for lane := range d {
		d[lane] = op(a[lane], b[lane])
	}
}

// plainFloat lets the host compute in double. It asks the opcode's laneFunc where
// that is not enough: for a NaN, and where a second rounding could differ from one.
func (w *Wave) plainFloat(in *inst) error {
	const (
		smallestNormal = 0x1p-126
		dropped        = 1<<29 - 1 // the bits of a double that a float lacks
		halfway        = 1 << 28
	)
	if !w.mode.isDefault(fp.Single) {
		return w.vectorALU(in)
	}
	d, a, b := w.vgpr(&in.Dst[0], 0), w.operand(in, 0), w.operand(in, 1)
	c := d
	if in.Op == isa.VFmaF32 {
		c = w.operand(in, 2)
	}
	value := func(bits uint32) float64 { return float64(math.Float32frombits(bits)) }
	for lane := range simulate.Lanes(w.exec()) {
		x, y := value(a[lane]), value(b[lane])
		switch in.Op {
		case isa.VAddF32:
			x += y
		case isa.VSubF32:
			x -= y
		case isa.VMulF32:
			x *= y
		default:
			x = x*y + value(c[lane])
		}
		if x == 0 || math.Abs(x) >= smallestNormal && math.Float64bits(x)&dropped != halfway {
			d[lane] = math.Float32bits(float32(x))
		} else {
			d[lane] = uint32(in.compute(uint64(a[lane]), uint64(b[lane]), uint64(c[lane])))
		}
	}
	return nil
}

func (w *Wave) plainAddWithCarry(in *inst) error {
	d, a, b := w.destination(in), w.operand(in, 0), w.operand(in, 1)
	var carryOut uint64
	carryIn := w.scalar(in, 2) // zero if there is no such source
	for lane := range d[:w.machine.waveSize] {
		sum := uint64(a[lane]) + uint64(b[lane]) + carryIn&1
		d[lane], carryIn, carryOut = uint32(sum), carryIn>>1, carryOut>>1|sum>>32<<63
	}
	w.deliver(in, d)
	w.setScalar(&in.Dst[1], carryOut>>(maxLanes-w.machine.waveSize)&w.exec())
	return nil
}

func (w *Wave) plainCompare(in *inst) error {
	a, b, cond := w.operand(in, 0), w.operand(in, 1), in.info.Cond
	bias := uint32(flag(in.info.Src[0].Type.IsSigned())) << 31
	var less, greater uint64
	for lane := (w.machine.waveSize - 1) % maxLanes; lane >= 0; lane-- {
		x, y := uint64(a[lane]^bias), uint64(b[lane]^bias)
		less, greater = less<<1|(x-y)>>63, greater<<1|(y-x)>>63
	}
	when := func(outcome isa.Cond) uint64 { return -flag(cond&outcome != 0) }
	w.setMask(in, (less&when(isa.Less)|greater&when(isa.Greater)|^(less|greater)&when(isa.Equal))&w.exec())
	return nil
}
