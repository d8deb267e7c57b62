package sim

import (
	"slices"

	"wavestep/backend/gcn/isa"
)

// The limit on steps bounds the host's work, so what takes it several times as long as
// a vector instruction of 32 bits counts for more.
const (
	productsPerStep = 256
	doubleSteps     = 4
)

// weightOf returns what an instruction counts against the limit.
func weightOf(info *isa.Info) uint64 {
	switch m := info.Matrix; {
	case m != nil:
		return uint64(max(m.Blocks*m.M*m.N*m.K/productsPerStep, 1))
	case slices.ContainsFunc(info.Src, func(s isa.Slot) bool { return s.Type == isa.F64 }):
		return doubleSteps
	}
	return 1
}
