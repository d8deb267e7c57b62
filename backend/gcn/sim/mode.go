package sim

import "wavestep/ir/fp"

// mode is the MODE register.
type mode uint32

const (
	modeDX10Clamp   mode = 1 << 8
	modeIEEE        mode = 1 << 9
	modeIndexing    mode = 1 << 27
	modeUnsupported mode = 1<<23 | 1<<28
)

// field returns two bits for the format; float has its own, and half shares double's.
func (m mode) field(shift int, f fp.Format) mode {
	if f != fp.Single {
		shift += 2
	}
	return m >> shift & 3
}

func (m mode) rounding(f fp.Format) fp.Rounding { return fp.Rounding(m.field(0, f)) }
func (m mode) flushesInput(f fp.Format) bool    { return m.field(4, f)&1 == 0 }
func (m mode) flushesOutput(f fp.Format) bool   { return m.field(4, f)&2 == 0 }

// isDefault reports whether arithmetic in the format is as IEEE 754 defines it.
func (m mode) isDefault(f fp.Format) bool {
	return m&modeIEEE != 0 && m.rounding(f) == fp.NearestEven && !m.flushesInput(f) && !m.flushesOutput(f)
}
