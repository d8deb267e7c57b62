package sim

import (
	"wavestep/backend/gcn/isa"
	"wavestep/ir/fp"
)

// update returns what an atomic leaves in memory, given its one or two operands.
func (w *Wave) update(access *isa.Access, old, a, b uint64) uint64 {
	width := 8 * uint64(access.Bytes)
	f, less := fp.OfWidth(int(width)), int64(a<<(64-width)) < int64(old<<(64-width))
	choose := func(take bool, taken, otherwise uint64) uint64 { return otherwise ^ (taken^otherwise)&-flag(take) }
	switch access.Update {
	case isa.AtomicCmpSwap:
		return choose(old == b, a, old)
	case isa.AtomicCmpStore:
		return choose(old == a, b, old)
	case isa.AtomicFCmpStore:
		return choose(f.Float(old) == f.Float(a), b, old)
	case isa.AtomicAdd:
		return old + a
	case isa.AtomicSub:
		return old - a
	case isa.AtomicRSub:
		return a - old
	case isa.AtomicSMin:
		return choose(less, a, old)
	case isa.AtomicSMax:
		return choose(less, old, a)
	case isa.AtomicUMin:
		return min(old, a)
	case isa.AtomicUMax:
		return max(old, a)
	case isa.AtomicAnd:
		return old & a
	case isa.AtomicOr:
		return old | a
	case isa.AtomicXor:
		return old ^ a
	case isa.AtomicMaskOr:
		return old&^a | b
	case isa.AtomicInc:
		return choose(old >= a, 0, old+1)
	case isa.AtomicDec:
		return choose(old == 0 || old > a, a, old-1)
	case isa.AtomicFAdd:
		if w.mode.flushesOutput(f) {
			return f.Flush(f.Add(f.Flush(old), f.Flush(a)))
		}
		return f.Add(old, a)
	case isa.AtomicFMin:
		return f.MinNum(old, a)
	case isa.AtomicFMax:
		return f.MaxNum(old, a)
	default: // a swap
		return a
	}
}
