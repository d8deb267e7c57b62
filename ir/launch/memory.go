package launch

import "fmt"

// A flat address inside an aperture reaches local or private memory: its low 32
// bits are the offset there. No global allocation lies in either.
const (
	LocalAperture   uint64 = 0x0001_0000_0000_0000
	PrivateAperture uint64 = 0x0002_0000_0000_0000
	ApertureSize    uint64 = 1 << 32
)

// Allocation n starts at n<<slotBits + slotOffset, so an address names its
// allocation with one shift, and a stray 32-bit index never reaches a neighbour.
const (
	slotBits   = 34
	slotOffset = 1<<33 + 1<<20
	// maxSlots keeps addresses in the 47 bits that a buffer descriptor can hold.
	maxSlots = 1 << (47 - slotBits)
	// MaxAllocation is the size of the largest allocation in bytes.
	MaxAllocation = 1 << 32
	// LowestAddress bounds all allocations from below. A simulator may use the
	// addresses under it for code and scratch memory.
	LowestAddress = 1 << slotBits
)

// Memory is the global address space of a device: separate allocations with
// unmapped gaps between them. Slice may be called from several goroutines.
type Memory struct {
	limit, used uint64
	slots       []allocation
}

type allocation struct {
	name string
	data []byte
}

// NewMemory returns an empty address space that holds at most limits.Memory bytes.
func NewMemory(limits Limits) *Memory {
	return &Memory{limit: limits.OrDefault().Memory, slots: make([]allocation, 1)}
}

// Reserve counts size bytes that the caller keeps elsewhere, such as private
// memory, against the limit. The error wraps ErrMemoryLimit.
func (m *Memory) Reserve(what string, size uint64) error {
	if size > m.limit-m.used {
		return fmt.Errorf("%w: %s needs %d bytes, with %d of %d in use", ErrMemoryLimit, what, size, m.used, m.limit)
	}
	m.used += size
	return nil
}

// Release gives back bytes taken with Reserve.
func (m *Memory) Release(size uint64) { m.used -= size }

// Alloc maps size zero bytes, aligned to 1 MiB, and returns their address and
// storage. The name appears in errors.
func (m *Memory) Alloc(name string, size uint64) (addr uint64, data []byte, err error) {
	if err := m.Reserve(name, size); err != nil {
		return 0, nil, err
	}
	if size > MaxAllocation || len(m.slots) == maxSlots {
		m.Release(size)
		return 0, nil, fmt.Errorf("%s does not fit: there is room for %d allocations of up to 4 GiB", name, maxSlots-1)
	}
	addr, data = uint64(len(m.slots))<<slotBits+slotOffset, make([]byte, size)
	m.slots = append(m.slots, allocation{name, data})
	return addr, data, nil
}

// Slice returns the storage of the size bytes at addr, or nil unless they lie
// within one allocation; Fault then says why.
func (m *Memory) Slice(addr, size uint64) []byte {
	if rest := m.Tail(addr); size <= uint64(len(rest)) {
		return rest[:size]
	}
	return nil
}

// Tail returns the storage from addr to the end of its allocation, or nil.
func (m *Memory) Tail(addr uint64) []byte {
	slot, offset := addr>>slotBits, addr&(1<<slotBits-1)-slotOffset
	if slot >= uint64(len(m.slots)) || offset > uint64(len(m.slots[slot].data)) {
		return nil
	}
	return m.slots[slot].data[offset:]
}

// Fault describes an access that Slice refused.
func (m *Memory) Fault(addr, size uint64) error {
	slot, offset := addr>>slotBits, int64(addr&(1<<slotBits-1))-slotOffset
	if slot == 0 || slot >= uint64(len(m.slots)) {
		return fmt.Errorf("%w: %d bytes at unmapped address %#x", ErrOutOfBounds, size, addr)
	}
	a := m.slots[slot]
	return fmt.Errorf("%w: %d bytes at offset %d of %s, which has %d", ErrOutOfBounds, size, offset, a.name, len(a.data))
}

// Near returns the address of the allocation that an access at addr was meant for, if there is one.
func (m *Memory) Near(addr uint64) (start uint64, ok bool) {
	slot := addr >> slotBits
	return slot<<slotBits + slotOffset, slot != 0 && slot < uint64(len(m.slots))
}

// Digest adds the content of all allocations.
func (m *Memory) Digest(d *Digest) {
	for _, a := range m.slots {
		d.AddBytes(a.data)
	}
}
