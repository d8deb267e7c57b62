package sim

import (
	"errors"
	"fmt"
	"math/bits"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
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
	case in.info.Access.Kind != isa.Atomic && in.info.Access.Bytes >= 4:
		return (*wave).moveDwords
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
		if p.space == privateSpace && size > 4 {
			return errors.New("an atomic operation of 64 bits does not work on scratch memory, where the two dwords lie apart")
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

func (w *wave) scalarMemory(in *inst) error {
	ops, dst := in.Memory(), &in.Dst[0]
	p := w.locateScalar(in, &ops)
	if in.info.Access.Kind == isa.Load {
		if err := w.machine.checkScalarReplay(in, &ops, p.address); err != nil {
			return err
		}
		w.pending.startRead(in, p.address)
	}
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
	ops := in.Memory()
	if err := w.locate(in, &ops); err != nil {
		return err
	}
	return w.transferLanes(in, &ops, w.exec())
}

// moveDwords is vectorMemory for whole dwords. It copies straight between the
// registers and memory, and leaves the lanes that need more care to transferLanes.
func (w *wave) moveDwords(in *inst) error {
	ops, m, size := in.Memory(), w.machine, uint64(in.info.Access.Bytes)
	if err := w.locate(in, &ops); err != nil {
		return err
	}
	dst, src := w.registers(&in.Dst[0]), w.registers(ops.Data[0])
	left, mayOvertake := w.exec(), src != nil && len(w.pending.scalarReads) > 0
	for ; left != 0 && !mayOvertake; left &= left - 1 {
		lane := bits.TrailingZeros64(left) % waveSize
		var rest []byte
		switch p := &m.places[lane]; p.space {
		case globalSpace:
			rest = m.memory.Tail(p.address)
		case localSpace:
			rest = tail(m.local, p.address)
		case privateSpace:
			rest = tail(w.private[lane], p.address)
		default:
		}
		if uint64(len(rest)) < size {
			break
		}
		for i := range dst {
			dst[i][lane] = le.Uint32(rest[4*i:])
		}
		for i := range src {
			le.PutUint32(rest[4*i:], src[i][lane])
		}
	}
	return w.transferLanes(in, &ops, left)
}

// transferLanes performs the access for some lanes, which have been located, and then issues it.
func (w *wave) transferLanes(in *inst, ops *isa.MemoryOperands, mask uint64) error {
	access := &in.info.Access
	dst, first, second := w.registers(&in.Dst[0]), w.registers(ops.Data[0]), w.registers(ops.Data[1])
	var data dwords
	for lane := range simulate.Lanes(mask) {
		p := &w.machine.places[lane]
		if access.Kind != isa.Load {
			if err := w.pending.checkWrite(p, uint64(access.Bytes)); err != nil {
				return laneError{lane, err}
			}
		}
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
	w.issueAccess(in)
	return nil
}

// issueAccess starts the wait for an access. A flat one completes with the
// memory that it turns out to touch.
func (w *wave) issueAccess(in *inst) {
	counters, exec := in.Queues(), w.exec()
	if in.info.Format == isa.FLAT && exec != 0 {
		counters = 0
		for lane := range simulate.Lanes(exec) {
			if w.machine.places[lane].space == localSpace {
				counters |= 1 << isa.LocalQueue
			} else {
				counters |= 1 << isa.VectorQueue
			}
		}
	}
	if counters.Has(isa.VectorQueue) {
		w.pending.issue(vectorQueue, in)
	}
	if counters.Has(isa.LocalQueue) {
		w.pending.issue(localQueue, in)
	}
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
	for lane := range simulate.Lanes(w.exec()) {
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
	for lane := range simulate.Lanes(w.exec()) {
		data.give(w.registers(&in.Dst[0]), lane)
	}
	w.pending.issue(localQueue, in)
	return nil
}
