package sim

// This file follows unwritten bits through LDS and scratch memory. Global memory has none: it is where they must not go.

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
)

// memoryTaint has the unwritten bits of each byte, and a mark for each dword.
type memoryTaint struct {
	open  []byte
	marks []mark
}

// untouched is the mark of bits that no instruction has moved yet.
const untouched mark = math.MaxUint16

var allOpen = bytes.Repeat([]byte{0xff}, 4<<10)

func (t *memoryTaint) reset(size int) {
	t.open, t.marks = t.open[:0], t.marks[:0]
	t.grow(size)
}

func (t *memoryTaint) grow(size int) {
	for len(t.open) < size {
		t.open = append(t.open, allOpen[:min(size-len(t.open), len(allOpen))]...)
	}
	for 4*len(t.marks) < size {
		t.marks = append(t.marks, untouched)
	}
}

// taintAt returns the taint of the memory that a lane has accessed, and the part for that access. Both are nil for global memory.
func (w *Wave) taintAt(lane int, size uint64) (*memoryTaint, []byte) {
	at, t := &w.machine.locations[lane], &w.machine.search.local
	switch at.space {
	case localSpace:
	case privateSpace:
		t = &w.taint.private[lane]
		t.grow(len(w.private[lane]))
	default:
		return nil, nil
	}
	return t, t.open[at.address:min(at.address+size, uint64(len(t.open)))]
}

func isWritten(open []byte) bool {
	for ; len(open) >= 4; open = open[4:] {
		if le.Uint32(open) != 0 {
			return false
		}
	}
	return !slices.ContainsFunc(open, func(b byte) bool { return b != 0 })
}

func (w *Wave) checkAddress(in *inst) {
	t, ops, lanes := w.taint, &in.memory, w.exec()
	if in.info.Format == isa.SMEM {
		lanes = max(lanes, 1)
	}
	for _, o := range [...]*isa.Operand{ops.Address, ops.Base, ops.Offset} {
		if o.Kind != isa.Register || lanes == 0 {
			continue
		}
		if !o.IsVector() {
			if open, from := t.scalar(o); open != 0 {
				w.useUnwritten(in, lanes, asAddress, from)
				return
			}
			continue
		}
		for i := range int(o.Size) {
			if open := t.lanes(vectorIndex(o)+i) & lanes; open != 0 {
				_, from := t.get(vectorIndex(o)+i, bits.TrailingZeros64(open))
				w.useUnwritten(in, open, asAddress, from)
				return
			}
		}
	}
}

// trackAccess follows an access that some lanes have made at their locations.
func (w *Wave) trackAccess(in *inst, access *isa.Access, lanes uint64) {
	s, dst := w.machine.search, in.Dst[0]
	part := s.parts
	s.parts++
	switch {
	case in.info.Format == isa.SMEM:
		w.taint.cleanAll(&in.footprint.writes, 0)
	case in.Op == isa.DsAppend || in.Op == isa.DsConsume:
		w.taint.cleanAll(&in.footprint.writes, w.exec())
	case in.info.Access.LDS:
		if access.Kind == isa.Store {
			w.trackStore(in, access, &isa.Operand{}, lanes)
		}
	default:
		if access.Stride != 0 {
			dst.Size /= 2
			dst.Reg += isa.Reg(part * int(dst.Size))
		}
		switch data := in.memory.Data[part]; access.Kind {
		case isa.Load:
			w.trackLoad(in, access, &dst, lanes)
		case isa.Store:
			w.trackStore(in, access, data, lanes)
		default:
			w.trackAtomic(in, access, &dst, data, lanes)
		}
	}
}

func (w *Wave) trackLoad(in *inst, access *isa.Access, dst *isa.Operand, lanes uint64) {
	t, first := w.taint, vectorIndex(dst)
	open := w.readsUnwritten(in, uint64(access.Bytes), lanes)
	keepsHalf := access.Half != isa.Whole && !w.machine.clearsHalves
	if keepsHalf {
		t.halves[2*first+int(flag(access.Half == isa.HighHalf))] &^= lanes &^ open
	} else {
		for i := range int(dst.Size) {
			t.clean(first+i, lanes&^open)
		}
	}
	var fresh mark
	for lane := range simulate.Lanes(open) {
		data, from := w.readTaint(in, access, lane, &fresh)
		if access.Bytes < 4 {
			old, _ := t.get(first, lane)
			data[0] = mergeNarrow(access, data[0], old*uint32(flag(keepsHalf)))
		}
		for i := range int(dst.Size) {
			t.set(first+i, lane, data[i], from)
		}
	}
}

// readsUnwritten returns the lanes whose load has met unwritten bits.
func (w *Wave) readsUnwritten(in *inst, size, lanes uint64) (open uint64) {
	m := w.machine
	switch local := m.search.local.open; {
	case in.info.Format == isa.Global:
		return 0
	case in.info.Format == isa.DS && size == 4: // the commonest, without the calls
		for ; lanes != 0; lanes &= lanes - 1 {
			address := m.locations[bits.TrailingZeros64(lanes)%maxLanes].address
			if address+4 > uint64(len(local)) || le.Uint32(local[address:]) != 0 {
				open |= lanes & -lanes
			}
		}
		return open
	}
	for lane := range simulate.Lanes(lanes) {
		if _, memory := w.taintAt(lane, size); !isWritten(memory) {
			open |= 1 << lane
		}
	}
	return open
}

// readTaint returns the unwritten bits that a lane reads. The lanes of an access share the mark for untouched ones, in fresh.
func (w *Wave) readTaint(in *inst, access *isa.Access, lane int, fresh *mark) (data dwords, from mark) {
	at := &w.machine.locations[lane]
	t, memory := w.taintAt(lane, uint64(access.Bytes))
	// Atomics on bytes and shorts take their neighbours along, which may be unwritten.
	if (in.idiom == seeds || compares(access.Update)) && slices.Contains(memory, 0) {
		return data, 0
	}
	for i, open := range memory {
		if open == 0 {
			continue
		}
		data[i/4] |= uint32(open) << (i % 4 * 8)
		address := at.address + uint64(i)
		found := t.marks[address/4]
		if found == untouched {
			if *fresh == 0 {
				*fresh = mark(w.machine.search.ReadUnwritten(w.lane(in, lane), observedSpaces[at.space], address))
			}
			found = *fresh
		}
		from = max(from, found)
	}
	return data, from
}

// dataTaint returns the unwritten bits of each byte that a lane stores.
func (w *Wave) dataTaint(access *isa.Access, data *isa.Operand, lane int, room *[len(dwords{}) * 4]byte) (open []byte, from mark) {
	for i := range int(data.Size) {
		dword, found := w.taint.get(vectorIndex(data)+i, lane)
		le.PutUint32(room[4*i:], dword>>(16*flag(access.Half == isa.HighHalf)))
		from = max(from, found)
	}
	return room[:access.Bytes], from
}

func (w *Wave) trackStore(in *inst, access *isa.Access, data *isa.Operand, lanes uint64) {
	var suspects uint64
	for i := range int(data.Size) {
		suspects |= w.taint.lanes(vectorIndex(data) + i)
	}
	if in.info.Format == isa.Global {
		lanes &= suspects
	}
	var room [len(dwords{}) * 4]byte
	reported := false
	for lane := range simulate.Lanes(lanes) {
		t, memory := w.taintAt(lane, uint64(access.Bytes))
		if suspects>>lane&1 == 0 {
			clear(memory)
			continue
		}
		open, from := w.dataTaint(access, data, lane, &room)
		if t != nil {
			t.write(w.machine.locations[lane].address, open, from)
		} else if !reported {
			reported = w.checkOutput(in, access, lane, open, from)
		}
	}
}

func (t *memoryTaint) write(address uint64, open []byte, from mark) {
	for i, b := range open {
		t.open[address+uint64(i)] = b
		if b != 0 {
			t.marks[(address+uint64(i))/4] = from
		}
	}
}

// checkOutput reports a lane's write to global memory, unless the unwritten bits may be padding: a part of it, and only copied.
func (w *Wave) checkOutput(in *inst, access *isa.Access, lane int, open []byte, from mark) (reported bool) {
	open = open[:w.machine.locations[lane].passing(access)]
	if n := len(open); (n == 4 || n == 8) && isWritten(open[:n/4*3]) {
		return false // packed arithmetic on three bytes or shorts takes the fourth along
	}
	if isWritten(open) || from&computed == 0 && slices.Contains(open, 0) {
		return false
	}
	w.useUnwritten(in, 1<<lane, asOutput, from)
	return true
}

func (w *Wave) trackAtomic(in *inst, access *isa.Access, dst, data *isa.Operand, lanes uint64) {
	var room [len(dwords{}) * 4]byte
	var fresh mark
	reported := false
	for lane := range simulate.Lanes(lanes) {
		open, from := w.dataTaint(access, data, lane, &room)
		old, oldFrom := w.readTaint(in, access, lane, &fresh)
		switch t, memory := w.taintAt(lane, uint64(access.Bytes)); {
		case t == nil:
			reported = reported || w.checkOutput(in, access, lane, open, from)
		case access.Update == isa.AtomicSwap:
			t.write(w.machine.locations[lane].address, open, from)
		case isWritten(open) && (old == dwords{} || masks(access.Update)):
			clear(memory)
		default:
			t.write(w.machine.locations[lane].address, allOpen[:len(open)], max(from, oldFrom).derived())
		}
		for i := range int(dst.Size) {
			w.taint.set(vectorIndex(dst)+i, lane, old[i], oldFrom)
		}
	}
}

// masks reports whether an update can give bits a value whatever they were. All then count as written.
func masks(update isa.Update) bool {
	return update == isa.AtomicAnd || update == isa.AtomicMaskOr
}

// transposeTaint moves the unwritten bits that a transposing load has brought as it does the others.
func (w *Wave) transposeTaint(in *inst, width int) {
	t, first := w.taint, vectorIndex(&in.Dst[0])
	if !t.reaches(&in.footprint.writes, w.allLanes) {
		return
	}
	loaded, moved := make([]vector, in.Dst[0].Size), make([]vector, in.Dst[0].Size)
	var from mark
	for i := range loaded {
		for lane := range w.machine.waveSize {
			open, found := t.get(first+i, lane)
			loaded[i][lane], from = open, max(from, found)
		}
	}
	transpose(moved, loaded, width, w.allLanes)
	for i := range moved {
		for lane := range w.machine.waveSize {
			t.set(first+i, lane, moved[i][lane], from)
		}
	}
}
