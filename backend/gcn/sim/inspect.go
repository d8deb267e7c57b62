package sim

// This file lets a debugger look at a machine. Nothing in it changes the state.

import (
	"iter"
	"unsafe"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
)

// WaveSize returns the number of lanes in each wave.
func (m *Machine) WaveSize() int { return m.waveSize }

// Observe replaces the observer, which may be nil. Steps are faster without one.
func (m *Machine) Observe(observer launch.Observer) { m.observer = observer }

// Set returns the instruction set.
func (m *Machine) Set() *isa.Set { return m.set }

// Buffer returns the address and the content of an argument's buffer. Callers must not change it.
func (m *Machine) Buffer(arg int) (address uint64, data []byte) {
	return m.dispatch.Pointers[arg], m.dispatch.Result().Buffers[arg]
}

// Kernarg returns the address of the kernel's arguments.
func (m *Machine) Kernarg() uint64 { return m.dispatch.Kernarg }

// Global returns global memory from an address to the end of its buffer or section, or nil. Callers must not change it.
func (m *Machine) Global(address uint64) []byte {
	if address >= launch.LowestAddress {
		return m.memory.Tail(address)
	}
	if i := m.program.sectionNear(address); i >= 0 {
		return tail(m.sections[i], address-m.program.Data[i].Address)
	}
	return nil
}

// MayHaveWritten reports false if no step since the first snapshot, earlier or later, has written a global address.
func (m *Machine) MayHaveWritten(address uint64) bool {
	if address >= launch.LowestAddress {
		return m.history.pages[address&^(pageSize-1)] != nil
	}
	i := m.program.sectionNear(address)
	return i >= 0 && m.program.Data[i].Writable
}

// Registers yields the numbered registers that the kernel owns: VGPRs, AGPRs and then SGPRs.
func (m *Machine) Registers() iter.Seq[isa.Reg] {
	return func(yield func(isa.Reg) bool) {
		banks := [...][2]isa.Reg{{isa.V0, isa.Reg(m.owned.vgprs)}, {isa.A0, isa.Reg(m.owned.agprs)}, {isa.S0, isa.Reg(min(int(m.owned.sgprs), m.set.SGPRs))}}
		for _, bank := range banks {
			for n := range bank[1] {
				if !yield(bank[0] + n) {
					return
				}
			}
		}
	}
}

// Exec returns the lanes that are switched on.
func (w *Wave) Exec() uint64 { return w.exec() }

// Until returns how many steps all waves had taken after this one's latest, or 0 if it has taken none.
func (w *Wave) Until() uint64 { return w.until }

// Launched returns the lanes that hold a work-item.
func (w *Wave) Launched() uint64 { return w.launched }

// BytesBeyond returns the memory that a snapshot takes, without what it shares with an earlier one, which may be nil.
func (s *Snapshot) BytesBeyond(earlier *Snapshot) int {
	const mapEntry = 32
	size := len(s.local) + mapEntry*len(s.pages)
	for i, w := range s.waves {
		size += int(unsafe.Sizeof(*w))
		if earlier == nil || i >= len(earlier.waves) || &earlier.waves[i].vgprs[0] != &w.vgprs[0] {
			size += len(w.vgprs)*int(unsafe.Sizeof(vector{})) + int(w.privateBytes())
		}
	}
	for address, p := range s.pages {
		if earlier == nil || earlier.pages[address] != p {
			size += len(p.bytes)
		}
	}
	return size
}
