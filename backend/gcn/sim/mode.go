package sim

import "wavestep/ir/fp"

// mode is the MODE register.
type mode uint32

// Where the fields of two bits start: that for floats, and after it that for halves and doubles.
const (
	roundingShift = 0
	denormalShift = 4
)

const (
	modeDX10Clamp   mode = 1 << 8
	modeIEEE        mode = 1 << 9
	modeIndexing    mode = 1 << 27
	modeUnsupported mode = 1<<23 | 1<<28 // FP16_OVFL and VSKIP
)

// initialMode returns the mode in which the kernel's waves start.
func (k *kernel) initialMode() mode {
	get := func(s setting) mode { return mode(k.settings[s]) }
	return (get(round32)|get(round64)<<2)<<roundingShift | (get(denorm32)|get(denorm64)<<2)<<denormalShift |
		get(dx10Clamp)*modeDX10Clamp | get(ieeeMode)*modeIEEE
}

// field returns the two bits for the format.
func (m mode) field(shift int, f fp.Format) mode {
	if f != fp.Single {
		shift += 2
	}
	return m >> shift & 3
}

func (m mode) rounding(f fp.Format) fp.Rounding { return fp.Rounding(m.field(roundingShift, f)) }
func (m mode) flushesInput(f fp.Format) bool    { return m.field(denormalShift, f)&1 == 0 }
func (m mode) flushesOutput(f fp.Format) bool   { return m.field(denormalShift, f)&2 == 0 }

// isDefault reports whether arithmetic in the format is as IEEE 754 defines it.
func (m mode) isDefault(f fp.Format) bool {
	return m&modeIEEE != 0 && m.rounding(f) == fp.NearestEven && !m.flushesInput(f) && !m.flushesOutput(f)
}
