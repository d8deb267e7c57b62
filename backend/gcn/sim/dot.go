package sim

import (
	"cmp"
	"math"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/fp"
	"wavestep/ir/lazy"
	"wavestep/ir/target"
)

// dot is an instruction that multiplies the elements of two dwords and adds them to a third.
type dot struct {
	inputs [2]number
	result number
	// flushes is set where denormals count as zero. No dot product follows the mode.
	flushes bool
}

// dotName matches the result and the inputs.
var dotName = lazy.MustCompile(`^v_dot\dc?_([a-z0-9]+)_([a-z0-9]+)(?:_([a-z0-9]+))?$`)

// dotHandler returns nil for any other instruction.
func dotHandler(in *inst) handler {
	parts := dotName.FindStringSubmatch(in.Op.String())
	if parts == nil {
		return nil
	}
	d := &dot{result: numbers[parts[1]]}
	for i, name := range [...]string{parts[2], cmp.Or(parts[3], parts[2])} {
		d.inputs[i] = numberNamed(name, in.Set)
		if in.Op == isa.VDot4I32Iu8 || in.Op == isa.VDot8I32Iu4 {
			d.inputs[i] = d.inputs[i].signedIf(in.Mods.NegLo>>i&1 != 0)
		} else if d.result.isInteger() && in.Mods.NegLo|in.Mods.NegHi != 0 {
			return refuse(unsupported("neg_lo or neg_hi on %v", in.Op))
		}
	}
	if d.result.isInteger() {
		return d.run
	}
	if in.Mods.OMod != isa.NoOMod {
		return refuse(unsupported("an output modifier on %v", in.Op))
	}
	d.flushes = in.Set.CPU.Generation == target.GFX9 || in.Op == isa.VDot2Bf16Bf16
	return approximate(d.run)
}

func (d *dot) run(w *Wave, in *inst) error {
	ws, m := &w.machine.workspace, &in.Mods
	ws.enable(w.exec())
	for i := range in.info.Src {
		w.fetch(in, i)
	}
	if len(in.info.Src) == 2 {
		ws.read(w.vgpr(&in.Dst[0], 0), ws.span(&ws.src[2]))
	}
	addend := factor{shift: uint8(16 * flag(d.result.bits == 16 && m.OpSel>>2&1 != 0))}
	if !d.result.isInteger() {
		addend.abs, addend.neg = in.Src[2].Abs || d.inputs[0].bits == 8 && m.NegHi>>2&1 != 0, in.Src[2].Neg || m.NegLo>>2&1 != 0
	}
	var sums, x, y [maxLanes]float64
	d.read(sums[:ws.end], d.result, &ws.src[2], addend)
	for n := range 32 / d.inputs[0].bits {
		d.read(x[:ws.end], d.inputs[0], &ws.src[0], d.factor(in, 0, n))
		d.read(y[:ws.end], d.inputs[1], &ws.src[1], d.factor(in, 1, n))
		for lane := range sums[:ws.end] {
			sums[lane] += x[lane] * y[lane]
		}
	}
	for lane := range simulate.Lanes(ws.enabled) {
		sum := sums[lane]
		bits := d.result.round(sum, m.Clamp)
		if err := w.checkOverflow(d.result, sum, bits); err != nil {
			return laneError{lane, err}
		}
		if d.flushes {
			bits = d.result.flush(bits)
		}
		if m.Clamp && !d.result.isInteger() {
			bits = d.result.wide.Clamp(bits)
		}
		ws.out[lane] = bits
	}
	w.commit(in)
	return nil
}

// read gives the first lanes one element of a source each.
func (d *dot) read(values []float64, format number, source *lanes, at factor) {
	mask := uint64(1)<<format.bits - 1
	if format.kind == wideFloat && format.wide == fp.Half && !d.flushes { // the usual case, without a call for each lane
		for lane := range values {
			values[lane] = fp.HalfValue(source[lane] >> at.shift)
		}
	} else {
		for lane := range values {
			bits := source[lane] >> at.shift & mask
			if d.flushes {
				bits = format.flush(bits)
			}
			values[lane] = format.value(bits)
		}
	}
	if at.abs || at.neg {
		for lane, value := range values {
			values[lane] = signed(value, at.abs, at.neg)
		}
	}
}

// factor is where in its source an element lies, and what is done to its sign.
type factor struct {
	shift    uint8
	abs, neg bool
}

// factor returns element n of source i. Only elements of 16 bits can be chosen and negated.
func (d *dot) factor(in *inst, i, n int) factor {
	format, o, m := d.inputs[i], &in.Src[i], &in.Mods
	if format.bits != 16 {
		return factor{shift: uint8(n * format.bits)}
	}
	half, abs, neg := n, o.Abs, o.Neg
	if in.info.Format == isa.VOP3P {
		half = int([...]uint8{m.OpSel, m.OpSelHi}[n] >> i & 1)
		neg = [...]uint8{m.NegLo, m.NegHi}[n]>>i&1 != 0
	} else if len(in.info.Src) == 2 { // the accumulating forms take abs for neg_hi
		abs, neg = false, [...]bool{o.Neg, o.Abs}[n]
	}
	// But in v_dot2_f32_f16, an inline float stands for both halves.
	if in.isInlineFloat(i) && !format.isInteger() && in.Op != isa.VDot2F32F16 {
		half = 0
	}
	return factor{uint8(16 * half), abs, neg}
}

func signed(x float64, abs, neg bool) float64 {
	if abs {
		x = math.Abs(x)
	}
	if neg {
		return -x
	}
	return x
}
