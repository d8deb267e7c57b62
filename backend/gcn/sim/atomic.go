package sim

import (
	"wavestep/backend/gcn/isa"
	"wavestep/ir/fp"
	"wavestep/ir/target"
)

// update returns what an atomic leaves in memory, given its one or two operands.
func (w *Wave) update(access *isa.Access, in space, old, a, b uint64) uint64 {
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
	case isa.AtomicFCmpSwap:
		return choose(f.Float(old) == f.Float(b), a, old)
	case isa.AtomicCondSub:
		return choose(old >= a, old-a, old)
	case isa.AtomicSubClamp:
		return old - min(a, old)
	case isa.AtomicWrap:
		return choose(old >= a, old-a, old+b)
	case isa.AtomicPkAddF16:
		return pack(w.addInMemory(fp.Half, in, old&0xffff, a&0xffff), w.addInMemory(fp.Half, in, old>>16, a>>16))
	case isa.AtomicPkAddBF16:
		return pack(fp.BFloat.Add(old&0xffff, a&0xffff), fp.BFloat.Add(old>>16, a>>16))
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
		return w.addInMemory(f, in, old, a)
	case isa.AtomicFMin:
		return f.MinNum(old, a)
	case isa.AtomicFMax:
		return f.MaxNum(old, a)
	default: // a swap
		return a
	}
}

// addInMemory adds floats as a memory does. LDS follows the mode, but for doubles. Before gfx12,
// global memory flushes denormal floats.
func (w *Wave) addInMemory(f fp.Format, in space, a, b uint64) uint64 {
	flushes := f == fp.Single && w.machine.set.CPU.Generation < target.GFX12
	if in == localSpace {
		flushes = f != fp.Double && w.mode.flushesOutput(f)
	}
	sum := f.Add(a, b)
	if !flushes {
		return sum
	}
	flushed := f.Flush(f.Add(f.Flush(a), f.Flush(b)))
	w.machine.flushedInMemory = w.machine.flushedInMemory || flushed != sum && in != localSpace
	return flushed
}
