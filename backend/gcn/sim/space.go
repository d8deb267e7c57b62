package sim

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir"
	"wavestep/ir/launch"
)

// space is one of the memories.
type space uint8

const (
	globalSpace space = iota
	localSpace
	privateSpace
	// bufferSpace is global memory behind a descriptor's range check.
	bufferSpace
)

// location is where one lane's access goes.
type location struct {
	space   space
	address uint64
	// inRange is how many bytes pass the range check, in bufferSpace.
	inRange uint64
}

// passing returns how many bytes of an access reach memory. What a range check
// rejects reads as zero and is not written, dword by dword.
func (at *location) passing(access *isa.Access) uint64 {
	switch size := uint64(access.Bytes); {
	case at.space != bufferSpace || at.inRange >= size:
		return size
	case access.Kind == isa.Atomic:
		return 0
	}
	return at.inRange &^ 3
}

// storage returns the size bytes at a location. A load may get a copy.
func (w *Wave) storage(at *location, lane int, size uint64, writes bool) (data []byte, err error) {
	m := w.machine
	switch {
	case at.space == privateSpace:
		return w.privateStorage(at.address, lane, size)
	case at.space == localSpace:
		if writes {
			m.localUntil = m.steps
		}
		data = m.within(tail(m.local, at.address), at.address, size, writes)
		if data == nil {
			return nil, outOfBounds(size, int64(int32(at.address)), "local memory", uint64(len(m.local)))
		}
		return data, nil
	case at.address < launch.LowestAddress:
		data, err = m.programStorage(at.address, size, writes)
	default:
		data = m.within(m.memory.Tail(at.address), at.address, size, writes)
		if data == nil {
			err = m.memory.Fault(at.address, size)
		}
	}
	if writes && err == nil && m.history != nil {
		m.beforeWrite(at.address, size)
	}
	return data, err
}

// tail returns what follows an offset, which may lie past the end.
func tail(data []byte, offset uint64) []byte { return data[min(offset, uint64(len(data))):] }

func outOfBounds(size uint64, offset int64, what string, length uint64) error {
	return fmt.Errorf("%w: %d bytes at offset %d of %s, which has %d", launch.ErrOutOfBounds, size, offset, what, length)
}

// within returns the first size bytes of rest, the end of an object, or nil if
// the access leaves it. Compilers widen a load where its alignment rules out a
// page fault, so a load that starts inside may run on, over garbage, to the next
// multiple of its size.
func (ws *workspace) within(rest []byte, address, size uint64, writes bool) []byte {
	length := uint64(len(rest))
	switch {
	case size <= length:
		return rest[:size]
	case writes || length == 0 || address+size > ir.AlignUp(address+length, 1<<bits.Len64(size-1)):
		return nil
	}
	copy(ws.overRead[:], theGarbage().bytes[:])
	copy(ws.overRead[:], rest)
	return ws.overRead[:size]
}

// nearby is how far outside a section an address is still taken to mean it.
const nearby = 32 << 10

// sectionNear returns the index of the data section that holds an address or lies near it, or -1.
func (p *Program) sectionNear(address uint64) int {
	next, _ := slices.BinarySearchFunc(p.Data, address+1, func(sec *object.Section, address uint64) int { return cmp.Compare(sec.Address, address) })
	switch {
	case next > 0 && address-p.Data[next-1].Address < p.Data[next-1].Size+nearby:
		return next - 1
	case next < len(p.Data) && p.Data[next].Address-address <= nearby:
		return next
	}
	return -1
}

// undefinedAt returns the error for using an address, if it belongs to an undefined symbol.
func (p *Program) undefinedAt(address uint64) error {
	if name, ok := p.UndefinedAt(address); ok {
		return errorf(errors.ErrUnsupported, "%s is not defined in this file", name)
	}
	return nil
}

// programStorage is storage for the program's own data sections.
func (m *Machine) programStorage(address, size uint64, writes bool) ([]byte, error) {
	i := m.program.sectionNear(address)
	if i < 0 {
		return nil, cmp.Or(m.program.undefinedAt(address), m.memory.Fault(address, size))
	}
	sec := m.program.Data[i]
	if writes && !sec.Writable {
		return nil, fmt.Errorf("writes to %s, which is read-only", sec.Name)
	}
	contents, err := m.section(i)
	if err != nil {
		return nil, err
	}
	offset := address - sec.Address
	if data := m.within(tail(contents, offset), address, size, writes); data != nil {
		return data, nil
	}
	return nil, outOfBounds(size, int64(offset), sec.Name, sec.Size)
}

func (m *Machine) section(i int) ([]byte, error) {
	if sec := m.program.Data[i]; m.sections[i] == nil {
		if err := m.memory.Reserve(sec.Name, sec.Size); err != nil {
			return nil, err
		}
		m.sections[i] = sec.Contents()
		for _, symbol := range m.program.SymbolsIn(sec.Address, sec.Address+sec.Size*flag(sec.Writable)) {
			copy(m.sections[i][symbol.Address-sec.Address:], m.launch.Variables[symbol.Name])
		}
	}
	return m.sections[i], nil
}

const scratchName = "scratch memory"

// privateStorage is storage for scratch memory, which fills with garbage as far as it is used.
func (w *Wave) privateStorage(offset uint64, lane int, size uint64) ([]byte, error) {
	const chunk = 256
	m, data, end := w.machine, w.private[lane], offset+size
	if end > m.privateLimit {
		return nil, outOfBounds(size, int64(int32(offset)), scratchName, m.privateLimit)
	}
	for uint64(len(data)) < end {
		junk, growth := &theGarbage().bytes, min(chunk, int(m.privateLimit)-len(data))
		if err := m.memory.Reserve(scratchName, uint64(growth)); err != nil {
			return nil, err
		}
		data = append(data, junk[(len(data)+lane*4)%(len(junk)-chunk):][:growth]...)
		w.private[lane] = data
	}
	return data[offset:end], nil
}

func (w *Wave) privateBytes() (total uint64) {
	for _, data := range &w.private {
		total += uint64(len(data))
	}
	return total
}

func (w *Wave) freePrivate() {
	w.machine.memory.Release(w.privateBytes())
	for lane := range w.private {
		w.private[lane] = w.private[lane][:0]
	}
}

// The hardware interleaves the lanes' scratch memory by dwords, so a wave's base
// address advances by its number of lanes for each byte of a lane. Here each lane's
// memory is contiguous, and a base address is turned back into a lane's offset.

const scratchBase = object.End

// scratchOffset returns where the wave's scratch memory starts. It is never
// zero, so code that forgets to add it fails in every wave.
func (w *Wave) scratchOffset() uint64 {
	return uint64(w.index+1) * w.machine.maxPrivate * uint64(w.machine.waveSize)
}

// scratchStart returns the lane's offset that a wave's base address stands for.
func (w *Wave) scratchStart(base uint64) (uint32, error) {
	start, shift := scratchBase+w.scratchOffset(), bits.TrailingZeros(uint(w.machine.waveSize))
	if base-start > w.machine.maxPrivate<<shift || (base-start)&(4<<shift-1) != 0 {
		return 0, fmt.Errorf("the scratch base %#x is not a dword of this wave's scratch memory, which starts at %#x", base, start)
	}
	return uint32((base - start) >> shift), nil
}
