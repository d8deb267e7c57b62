package sim

import (
	"wavestep/backend/gcn/object"
	"wavestep/ir/fp"
)

// mode is the MODE register.
type mode uint32

// Where the fields of two bits start: that for floats, and after it that for halves and doubles.
const (
	roundingShift = 0
	denormalShift = 4
)

const (
	modeDX10Clamp mode = 1 << 8
	modeIEEE      mode = 1 << 9
	modeIndexing  mode = 1 << 27
	modeSaturate  mode = 1 << 23 // FP16_OVFL
	modeSkipping  mode = 1 << 28 // VSKIP
)

// initialMode returns the mode in which a kernel's waves start. A CPU without the IEEE and DX10 bits acts as if they were set.
func initialMode(s object.Settings) mode {
	get := func(f object.Field) mode {
		value, exists := s[f]
		return mode(value) | mode(flag(!exists))
	}
	return (get(object.Round32)|get(object.Round16And64)<<2)<<roundingShift |
		(get(object.Denorm32)|get(object.Denorm16And64)<<2)<<denormalShift |
		get(object.DX10Clamp)*modeDX10Clamp | get(object.IEEEMode)*modeIEEE | get(object.FP16Overflow)*modeSaturate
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
