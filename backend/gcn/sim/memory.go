package sim

import (
	"fmt"
	"math/bits"

	"wavestep/backend/gcn/internal/isa"
	"wavestep/ir/fp"
)

func memoryHandler(in *inst) handler {
	switch in.Op {
	case isa.DsSwizzleB32, isa.DsPermuteB32, isa.DsBpermuteB32:
		return (*wave).permute
	case isa.DsAppend, isa.DsConsume:
		return (*wave).countLanesInMemory
	case isa.SMemtime, isa.SMemrealtime:
		return (*wave).readClock
	default:
	}
	switch {
	case in.info.Access.Kind == isa.NoAccess:
		return doNothing // there are no caches to control
	case in.info.Format == isa.SMEM:
		return (*wave).scalarMemory
	case in.info.Access.Stride != 0:
		return (*wave).localPair
	}
	return (*wave).vectorMemory
}

// readClock counts executed instructions, so that runs are repeatable.
func (w *wave) readClock(in *inst) error {
	w.setScalar(&in.Dst[0], w.machine.steps)
	w.pending.issue(scalarQueue, in)
	return nil
}

// dwords holds the data of one lane's access.
type dwords [16]uint32

func (d *dwords) number(first, count int) uint64 {
	return uint64(d[first]) | uint64(d[first+count-1])<<32*uint64(count-1)
}

// transfer performs one lane's access. A store or atomic takes its operands
// from data, and a load or atomic leaves its result there.
func (w *wave) transfer(access *isa.Access, p *place, lane int, data *dwords) error {
	size := uint64(access.Bytes)
	if p.space == bufferSpace && p.inRange < size {
		// What a range check rejects reads as zero and is not written, dword by dword.
		size = p.inRange &^ 3 * flag(access.Kind != isa.Atomic)
		if clear(data[size/4:]); size == 0 {
			return nil
		}
	}
	memory, err := w.storage(p, lane, size, access.Kind != isa.Load)
	if err != nil {
		return err
	}
	switch access.Kind {
	case isa.Load:
		load(memory, data)
	case isa.Store:
		store(memory, data)
	default:
		if p.address%size != 0 {
			return fmt.Errorf("the address %#x of an atomic operation is not a multiple of %d", p.address, size)
		}
		n := int(size / 4)
		a, b := data.number(0, n), data.number(n, n)
		load(memory, data)
		updated := w.update(access, data.number(0, n), a, b)
		store(memory, &dwords{uint32(updated), uint32(updated >> 32)})
	}
	return nil
}

func load(memory []byte, data *dwords) {
	switch len(memory) {
	case 1:
		data[0] = uint32(memory[0])
	case 2:
		data[0] = uint32(le.Uint16(memory))
	default:
		for i := range len(memory) / 4 {
			data[i] = le.Uint32(memory[4*i:])
		}
	}
}

func store(memory []byte, data *dwords) {
	switch len(memory) {
	case 1:
		memory[0] = byte(data[0])
	case 2:
		le.PutUint16(memory, uint16(data[0]))
	default:
		for i := range len(memory) / 4 {
			le.PutUint32(memory[4*i:], data[i])
		}
	}
}

// update returns what an atomic leaves in memory, given its one or two operands.
func (w *wave) update(access *isa.Access, old, a, b uint64) uint64 {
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
	default:
		return a
	}
}

func (w *wave) scalarMemory(in *inst) error {
	ops, dst := in.Memory(), &in.Dst[0]
	p := w.locateScalar(in, &ops)
	var data dwords
	copy(data[:ops.Data[0].Size], w.sgprs[ops.Data[0].Reg:])
	if err := w.transfer(&in.info.Access, &p, 0, &data); err != nil {
		return err
	}
	copy(w.sgprs[dst.Reg:], data[:dst.Size])
	w.pending.issue(scalarQueue, in)
	return nil
}

// registers returns the VGPRs of an operand, or none if it is absent.
func (w *wave) registers(o *isa.Operand) []vector {
	if o.Kind != isa.Register {
		return nil
	}
	return w.vgprs[o.Reg-isa.V0:][:o.Size]
}

// take copies one lane of the registers, from dword first on.
func (d *dwords) take(first int, from []vector, lane int) {
	for i := range from {
		d[first+i] = from[i][lane]
	}
}

// give is the inverse of take.
func (d *dwords) give(to []vector, lane int) {
	for i := range to {
		to[i][lane] = d[i]
	}
}

func (w *wave) vectorMemory(in *inst) error {
	ops, access := in.Memory(), &in.info.Access
	if err := w.locate(in, &ops); err != nil {
		return err
	}
	dst, first, second := w.registers(&in.Dst[0]), w.registers(ops.Data[0]), w.registers(ops.Data[1])
	var data dwords
	var touchesLocal, touchesOther bool
	for lane := range lanesOf(w.exec()) {
		p := &w.machine.places[lane]
		touchesLocal, touchesOther = touchesLocal || p.space == localSpace, touchesOther || p.space != localSpace
		data.take(0, first, lane)
		data.take(len(first), second, lane)
		if access.Half == isa.HighHalf {
			data[0] >>= 16
		}
		if err := w.transfer(access, p, lane, &data); err != nil {
			return laneError{lane, err}
		}
		if access.Kind == isa.Load && access.Bytes < 4 {
			data[0] = placeNarrow(access, data[0], dst[0][lane])
		}
		data.give(dst, lane)
	}
	// A flat access completes with the memory that it turns out to touch.
	counters := in.info.Counters()
	if counters&isa.VMCnt != 0 && (touchesOther || !touchesLocal) {
		w.pending.issue(vectorQueue, in)
	}
	if counters&isa.LGKMCnt != 0 && (touchesLocal || !touchesOther) {
		w.pending.issue(localQueue, in)
	}
	return nil
}

// placeNarrow returns the register after a byte or short is loaded into it.
func placeNarrow(access *isa.Access, loaded, old uint32) uint32 {
	value := bitField(uint64(loaded), 0, 8*uint64(access.Bytes), access.Signed)
	switch access.Half {
	case isa.LowHalf:
		value = pack(value, uint64(old>>16))
	case isa.HighHalf:
		value = pack(uint64(old), value)
	default:
	}
	return uint32(value)
}

// localPair executes the DS accesses that have two elements, each with its own offset.
func (w *wave) localPair(in *inst) error {
	ops, access := in.Memory(), &in.info.Access
	addresses, dst := w.vgpr(ops.Address, 0), w.registers(&in.Dst[0])
	unit := uint32(access.Stride) * uint32(access.Bytes)
	var data [2]dwords
	for lane := range lanesOf(w.exec()) {
		for i, offset := range [...]uint32{uint32(in.Mods.Offset), uint32(in.Mods.Offset1)} {
			data[i].take(0, w.registers(ops.Data[i]), lane)
			p := place{space: localSpace, address: uint64(addresses[lane] + offset*unit)}
			if err := w.transfer(access, &p, lane, &data[i]); err != nil {
				return laneError{lane, err}
			}
		}
		data[0].give(dst[:len(dst)/2], lane)
		data[1].give(dst[len(dst)/2:], lane)
	}
	w.pending.issue(localQueue, in)
	return nil
}

// countLanesInMemory executes ds_append and ds_consume, which move a counter by the number of active lanes.
func (w *wave) countLanesInMemory(in *inst) error {
	access := isa.Access{Kind: isa.Atomic, Bytes: 4, Update: isa.AtomicAdd}
	if in.Op == isa.DsConsume {
		access.Update = isa.AtomicSub
	}
	p := place{space: localSpace, address: uint64(w.sgprs[isa.M0]&0xffff) + uint64(in.Mods.Offset)}
	data := dwords{uint32(bits.OnesCount64(w.exec()))}
	if err := w.transfer(&access, &p, 0, &data); err != nil {
		return err
	}
	for lane := range lanesOf(w.exec()) {
		data.give(w.registers(&in.Dst[0]), lane)
	}
	w.pending.issue(localQueue, in)
	return nil
}
