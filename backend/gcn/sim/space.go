package sim

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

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

// place is where one lane's access goes.
type place struct {
	space   space
	address uint64
	// inRange is how many bytes pass the range check, in bufferSpace.
	inRange uint64
}

// storage returns the size bytes at a place. A load may get a copy.
func (w *wave) storage(p *place, lane int, size uint64, writes bool) ([]byte, error) {
	m := w.machine
	var rest []byte
	switch p.space {
	case privateSpace:
		return w.privateStorage(p.address, lane, size)
	case localSpace:
		rest = tail(m.local, p.address)
	default:
		if p.address < launch.LowestAddress {
			return m.programStorage(p.address, size, writes)
		}
		rest = m.memory.Tail(p.address)
	}
	if data := m.within(rest, p.address, size, writes); data != nil {
		return data, nil
	}
	if p.space == localSpace {
		return nil, outOfBounds(size, int64(int32(p.address)), "local memory", uint64(len(m.local)))
	}
	return nil, m.memory.Fault(p.address, size)
}

// tail returns what follows an offset, which may lie past the end.
func tail(data []byte, offset uint64) []byte { return data[min(offset, uint64(len(data))):] }

func outOfBounds(size uint64, offset int64, what string, length uint64) error {
	return fmt.Errorf("out of bounds: %d bytes at offset %d of %s, which has %d", size, offset, what, length)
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
	case writes || length == 0 || address+size > alignUp(address+length, 1<<bits.Len64(size-1)):
		return nil
	}
	copy(ws.overRead[:], theGarbage().bytes[:])
	copy(ws.overRead[:], rest)
	return ws.overRead[:size]
}

// programStorage is storage for the program's own data sections.
func (m *machine) programStorage(address, size uint64, writes bool) ([]byte, error) {
	p := m.program
	i, _ := slices.BinarySearchFunc(p.data, address+sectionGap/2, func(sec *section, address uint64) int { return cmp.Compare(sec.base, address) })
	if i == 0 || address >= p.data[i-1].base+p.data[i-1].size+sectionGap {
		return nil, cmp.Or(p.undefinedAt(address), m.memory.Fault(address, size))
	}
	sec, contents := p.data[i-1], &m.sections[i-1]
	if writes && !sec.writable {
		return nil, fmt.Errorf("writes to %s, which is read-only", sec.name)
	}
	if *contents == nil {
		if err := m.memory.Reserve(sec.name, sec.size); err != nil {
			return nil, err
		}
		*contents = sec.contents()
		for _, l := range sec.labels {
			copy((*contents)[l.offset:], m.variables[l.name])
		}
	}
	offset := address - sec.base
	if data := m.within(tail(*contents, offset), address, size, writes); data != nil {
		return data, nil
	}
	return nil, outOfBounds(size, int64(offset), sec.name, sec.size)
}

// privateStorage is storage for scratch memory, which fills with garbage as far as it is used.
func (w *wave) privateStorage(offset uint64, lane int, size uint64) ([]byte, error) {
	const chunk = 256
	m, data, end := w.machine, w.private[lane], offset+size
	if end > m.privateLimit {
		return nil, outOfBounds(size, int64(int32(offset)), "scratch memory", m.privateLimit)
	}
	for uint64(len(data)) < end {
		junk, before := &theGarbage().bytes, cap(data)
		data = append(data, junk[(len(data)+lane*4)%(len(junk)-chunk):][:min(chunk, int(m.privateLimit)-len(data))]...)
		w.private[lane] = data
		if err := m.memory.Reserve("scratch memory", uint64(cap(data)-before)); err != nil {
			return nil, err
		}
	}
	return data[offset:end], nil
}

// The hardware interleaves the lanes' scratch memory by dwords, so a wave's
// base address advances 64 bytes for each byte of a lane. Here each lane's
// memory is contiguous, and a base address is turned back into a lane's offset.

// scratchOffset returns where the wave's scratch memory starts. It is never
// zero, so code that forgets to add it fails in every wave.
func (w *wave) scratchOffset() uint64 { return uint64(w.index+1) * maxPrivateSize * waveSize }

// scratchPlace returns the place at a lane's offset from a wave's base address.
func (w *wave) scratchPlace(base uint64, offset uint32) (place, error) {
	fromStart := base - scratchBase - w.scratchOffset()
	if fromStart > maxPrivateSize*waveSize || fromStart%(4*waveSize) != 0 {
		return place{}, fmt.Errorf("the scratch base %#x is not a dword of this wave's scratch memory, which starts at %#x", base, scratchBase+w.scratchOffset())
	}
	return place{space: privateSpace, address: uint64(uint32(fromStart/waveSize) + offset)}, nil
}
