package sim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/target"
)

var le = binary.LittleEndian

func memoryHandler(in *inst) handler {
	switch in.Op {
	case isa.DsSwizzleB32, isa.DsPermuteB32, isa.DsBpermuteB32, isa.DsBpermuteFiB32:
		return (*Wave).permute
	case isa.DsAppend, isa.DsConsume:
		return (*Wave).countLanesInMemory
	case isa.SMemtime, isa.SMemrealtime:
		return (*Wave).readClock
	case isa.DsReadB64TrB16:
		return loadTransposed(16)
	case isa.DsReadB64TrB8:
		return loadTransposed(8)
	case isa.DsReadB64TrB4:
		return loadTransposed(4)
	default:
	}
	switch name := unmodelledAccess(in); {
	case name != "":
		return refuse(unsupported("%s", name))
	case in.info.Access.Kind == isa.NoAccess:
		return (*Wave).controlCache
	case in.info.Access.LDS:
		return (*Wave).loadIntoLocal
	case in.info.Format == isa.SMEM:
		return (*Wave).scalarMemory
	case in.info.Access.Stride != 0:
		return (*Wave).localPair
	}
	return (*Wave).vectorMemory
}

// unmodelledAccess names what the simulator does not know about a memory instruction, or returns "".
func unmodelledAccess(in *inst) string {
	switch access, format := &in.info.Access, in.info.Format; {
	case in.Mods.GDS:
		return "the global data share"
	case in.Mods.TFE:
		return "tfe"
	case access.Kind == isa.NoAccess && (format == isa.DS && in.Op != isa.DsNop || in.Dst[0].Kind != isa.None), format == isa.EXP, format == isa.MIMG,
		access.Formatted, access.Transposed, access.LDS && access.Kind != isa.Load, int(access.Bytes) > 4*len(dwords{}),
		access.Update == isa.AtomicCondSwap, access.Update == isa.AtomicOrderedAdd,
		strings.HasPrefix(in.Op.String(), "s_scratch_"), strings.Contains(in.Op.String(), "_src2_"):
		return in.info.Name
	}
	return ""
}

// controlCache only counts, as no cache holds data.
func (w *Wave) controlCache(in *inst) error {
	if w.machine.search != nil {
		w.noteCacheControl(in)
	}
	w.issue(in, in.queues, 0)
	return nil
}

func (w *Wave) readClock(in *inst) error {
	w.setScalar(&in.Dst[0], w.machine.clock())
	w.issue(in, in.queues, 0)
	return nil
}

// dwords holds the data of one lane's access.
type dwords [16]uint32

func (d *dwords) number(first, count int) uint64 {
	return uint64(d[first]) | uint64(d[first+count-1])<<32*uint64(count-1)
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

// transfer performs one lane's access. A store or atomic takes its operands
// from data, and a load or atomic leaves its result there.
func (w *Wave) transfer(access *isa.Access, at *location, lane int, data *dwords) error {
	size := at.passing(access)
	if size < uint64(access.Bytes) {
		clear(data[size/4:])
	}
	if size == 0 {
		return nil
	}
	memory, err := w.storage(at, lane, size, access.Kind != isa.Load)
	if err != nil {
		return err
	}
	switch access.Kind {
	case isa.Load:
		load(memory, data)
	case isa.Store:
		var old, now dwords
		load(memory, &old)
		store(memory, data)
		load(memory, &now)
		w.machine.observed.Changed |= flag(old != now) << lane
	default:
		if at.address%size != 0 {
			return fmt.Errorf("the address %#x of an atomic operation is not a multiple of %d", at.address, size)
		}
		if at.space == privateSpace && size > 4 {
			return errors.New("an atomic operation of 64 bits does not work on scratch memory, where the two dwords lie apart")
		}
		n := int(size / 4)
		a, b := data.number(0, n), data.number(n, n)
		load(memory, data)
		updated := w.update(access, at.space, data.number(0, n), a, b)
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

func (w *Wave) scalarMemory(in *inst) error {
	access, dst, src := &in.info.Access, &in.Dst[0], in.memory.Data[0]
	at := &w.machine.locations[0]
	*at = w.locateScalar(in)
	if access.Kind == isa.Load {
		if err := w.machine.checkScalarReplay(in, at.address); err != nil {
			return err
		}
	}
	var data dwords
	w.machine.observed.Changed = 0
	copy(data[:src.Size], w.sgprs[src.Reg:])
	if err := w.transfer(access, at, 0, &data); err != nil {
		return err
	}
	if access.Bytes < 4 {
		data[0] = mergeNarrow(access, data[0], 0)
	}
	if dst.Reg != isa.Null {
		copy(w.sgprs[dst.Reg:], data[:dst.Size])
	}
	w.observe(in, access, 1)
	w.issue(in, in.queues, at.address)
	return nil
}

func (w *Wave) vectorMemory(in *inst) error {
	if err := w.locate(in); err != nil {
		return err
	}
	data := &in.memory.Data
	if err := w.transferLanes(in, &in.info.Access, w.registers(&in.Dst[0]), w.registers(data[0]), w.registers(data[1])); err != nil {
		return err
	}
	reached := w.queuesReached(in)
	w.issue(in, reached, 0)
	if reached != in.queues && in.Set.CPU.Generation >= target.GFX10 {
		// There a flat access also keeps its place in the queue of the memory that it does not touch.
		w.issue(in.withoutResult(), in.queues&^reached, 0)
	}
	return nil
}

// transferLanes performs an access for the active lanes, which have been located.
func (w *Wave) transferLanes(in *inst, access *isa.Access, dst, first, second []vector) error {
	left := w.exec()
	w.machine.observed.Changed = 0
	if w.pending.filling > 0 && !in.info.Access.LDS {
		if err := w.checkFills(access); err != nil {
			return err
		}
	}
	mayOvertake := access.Kind != isa.Load && in.info.Format != isa.DS && len(w.pending.queues[isa.ScalarQueue]) > 0
	if access.Kind != isa.Atomic && access.Bytes >= 4 && !mayOvertake {
		left = w.moveDwords(dst, first)
	}
	var data dwords
	for lane := range simulate.Lanes(left) {
		at := &w.machine.locations[lane]
		if mayOvertake {
			if err := w.pending.checkWrite(at, at.passing(access)); err != nil {
				return laneError{lane, err}
			}
		}
		data.take(0, first, lane)
		data.take(len(first), second, lane)
		if access.Half == isa.HighHalf {
			data[0] >>= 16
		}
		if err := w.transfer(access, at, lane, &data); err != nil {
			return laneError{lane, err}
		}
		if access.Kind == isa.Load && access.Bytes < 4 {
			data[0] = mergeNarrow(access, data[0], dst[0][lane]*uint32(flag(!w.machine.clearsHalves)))
		}
		data.give(dst, lane)
	}
	w.observe(in, access, w.exec())
	return nil
}

// moveDwords copies straight between memory and the registers of a load or a store.
// It stops at the first lane that needs more care, and returns the lanes that are left.
func (w *Wave) moveDwords(dst, src []vector) (left uint64) {
	m, size := w.machine, 4*(len(dst)+len(src))
	// Lanes mostly ascend through one buffer, so the rest of it from the last look-up serves again.
	var buffer []byte
	var start uint64
	for left = w.exec(); left != 0; left &= left - 1 {
		lane := bits.TrailingZeros64(left) % maxLanes
		at := &m.locations[lane]
		var rest []byte
		switch at.space {
		case globalSpace:
			if at.address-start >= uint64(len(buffer)) {
				start, buffer = at.address, m.memory.Tail(at.address)
			}
			rest = buffer[at.address-start:]
		case localSpace:
			if rest = tail(m.local, at.address); src != nil {
				m.localUntil = m.steps
			}
		case privateSpace:
			rest = tail(w.private[lane], at.address)
		default:
		}
		if len(rest) < size {
			break
		}
		for i := range dst {
			dst[i][lane] = le.Uint32(rest[4*i:])
		}
		if src != nil && m.history != nil && at.space == globalSpace {
			m.beforeWrite(at.address, uint64(size))
		}
		for i := range src {
			m.observed.Changed |= flag(le.Uint32(rest[4*i:]) != src[i][lane]) << lane
			le.PutUint32(rest[4*i:], src[i][lane])
		}
	}
	return left
}

func (in *inst) withoutResult() *inst {
	idle := *in
	idle.Dst[0] = isa.Operand{}
	return &idle
}

// queuesReached returns the queues in which an access completes: for a flat one, those of the memory that it touched.
func (w *Wave) queuesReached(in *inst) (queues isa.Queues) {
	const local = 1 << isa.LocalQueue
	if in.info.Format != isa.FLAT || w.exec() == 0 {
		return in.queues
	}
	for lane := range simulate.Lanes(w.exec()) {
		if w.machine.locations[lane].space == localSpace {
			queues |= local
		} else {
			queues |= in.queues &^ local
		}
	}
	return queues
}

// mergeNarrow returns the register after a byte or short is loaded into it.
func mergeNarrow(access *isa.Access, loaded, old uint32) uint32 {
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
func (w *Wave) localPair(in *inst) error {
	ops, access := &in.memory, &in.info.Access
	unit := uint32(access.Stride) * uint32(access.Bytes)
	dst := w.registers(&in.Dst[0])
	// The results may overwrite operands that the second element needs.
	staged, half := w.machine.staged[:len(dst)], len(dst)/2
	copy(staged, dst)
	for i, offset := range [...]uint32{uint32(in.Mods.Offset), uint32(in.Mods.Offset1)} {
		w.locateInLocal(w.vgpr(ops.Address, 0), offset*unit)
		if err := w.transferLanes(in, access, staged[i*half:][:half], w.registers(ops.Data[i]), nil); err != nil {
			return err
		}
	}
	copy(dst, staged)
	w.issue(in, in.queues, 0)
	return nil
}

// countLanesInMemory executes ds_append and ds_consume, which move a counter by the number of active lanes.
func (w *Wave) countLanesInMemory(in *inst) error {
	access := isa.Access{Kind: isa.Atomic, Bytes: 4, Update: isa.AtomicAdd}
	if in.Op == isa.DsConsume {
		access.Update = isa.AtomicSub
	}
	at := &w.machine.locations[0]
	*at = location{space: localSpace, address: uint64(w.sgprs[isa.M0]&0xffff) + uint64(in.Mods.Offset)}
	data := dwords{uint32(bits.OnesCount64(w.exec()))}
	if err := w.transfer(&access, at, 0, &data); err != nil {
		return err
	}
	for lane := range simulate.Lanes(w.exec()) {
		data.give(w.registers(&in.Dst[0]), lane)
	}
	w.observe(in, &access, 1)
	w.issue(in, in.queues, 0)
	return nil
}
