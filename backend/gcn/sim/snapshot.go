package sim

import (
	"slices"

	"wavestep/backend/gcn/timing"
	"wavestep/ir/launch"
)

// Snapshot is a state of a machine. It costs the LDS of one group and, as far as they have changed since
// the one before, the registers and scratch memory of its waves and the pages of global memory.
// That of a timed launch also costs the model's caches, up to a megabyte or two.
type Snapshot struct {
	progress
	local []byte
	waves []*Wave
	model *timing.Model
	// pages has the content of those that were written since the first snapshot. It never changes.
	pages map[uint64]*pageCopy
}

// Steps returns the number of steps that led to the state.
func (s *Snapshot) Steps() uint64 { return s.steps }

// Until is [Wave.Until] for one of the state's waves.
func (s *Snapshot) Until(wave int) uint64 { return s.waves[wave].until }

// LocalUntil returns a number of steps since which the group's local memory has not been written.
func (s *Snapshot) LocalUntil() uint64 { return s.localUntil }

const pageSize = 16 << 10

type pageCopy struct{ bytes []byte }

// page is a part of global memory that has been written since the first snapshot.
type page struct {
	live     []byte
	original *pageCopy
	// saved is equal to live, or nil.
	saved *pageCopy
}

// history knows, by address, the pages in which a machine may differ from its snapshots.
type history struct {
	pages map[uint64]*page
	// dirty is the address of a page that is known to have no saved copy, or 0.
	dirty uint64
	// last is the snapshot that was last taken or restored.
	last *Snapshot
}

// Snapshot returns the machine's state.
func (m *Machine) Snapshot() *Snapshot {
	if m.history == nil {
		m.history = &history{pages: map[uint64]*page{}}
	}
	s := &Snapshot{progress: m.progress, local: slices.Clone(m.local), pages: make(map[uint64]*pageCopy, len(m.history.pages))}
	s.model = m.model.Clone()
	for _, w := range m.Waves() {
		saved := new(Wave)
		if last := m.history.last; last != nil && w.restedSince(last) {
			saved.copyAllButLanes(w)
			saved.vgprs, saved.private = last.waves[w.index].vgprs, last.waves[w.index].private
		} else {
			saved.copyFrom(w)
		}
		s.waves = append(s.waves, saved)
	}
	for address, p := range m.history.pages {
		if p.saved == nil {
			p.saved = &pageCopy{slices.Clone(p.live)}
		}
		s.pages[address] = p.saved
	}
	m.history.dirty, m.history.last = 0, s
	return s
}

// Restore puts the machine in the state of one of its snapshots, earlier or later.
// The observer is not told; it hears again of the steps that run again.
func (m *Machine) Restore(s *Snapshot) {
	m.endSearch()
	for _, w := range m.waves {
		if !w.restedSince(s) {
			w.freePrivate()
		}
	}
	for i, saved := range s.waves {
		if w := m.waves[i]; w.restedSince(s) {
			w.copyAllButLanes(saved)
		} else {
			w.copyFrom(saved)
			_ = m.memory.Reserve(scratchName, w.privateBytes()) // it fitted when the snapshot was taken
		}
	}
	m.progress, m.model = s.progress, s.model.Clone()
	copy(m.local, s.local)
	for address, p := range m.history.pages {
		wanted := s.pages[address]
		if wanted == nil {
			wanted = p.original
		}
		if p.saved != wanted {
			copy(p.live, wanted.bytes)
			p.saved = wanted
		}
	}
	m.history.dirty, m.history.last = 0, s
}

// restedSince reports whether the wave has taken no step between a snapshot and now, whichever is
// first. Then its vector registers and its scratch memory are the same in both.
func (w *Wave) restedSince(s *Snapshot) bool {
	return w.index < len(s.waves) && w.machine.group.ID == s.group.ID && w.until == s.waves[w.index].until
}

func (w *Wave) copyAllButLanes(other *Wave) {
	w.waveState, w.sgprs = other.waveState, other.sgprs
	w.pending.copyFrom(&other.pending)
}

// copyFrom gives the wave the state of another, in storage of its own.
func (w *Wave) copyFrom(other *Wave) {
	w.copyAllButLanes(other)
	w.vgprs = append(w.vgprs[:0], other.vgprs...)
	for lane, data := range &other.private {
		w.private[lane] = append(w.private[lane][:0], data...)
	}
}

// beforeWrite notes the pages of a write that lies within a buffer or a section.
func (m *Machine) beforeWrite(address, size uint64) {
	h := m.history
	for _, at := range [...]uint64{address, address + size - 1} {
		start := at &^ (pageSize - 1)
		if start == h.dirty {
			continue
		}
		rest := m.memory.Tail(start)
		if at < launch.LowestAddress { // a section may start anywhere, so its pages count from there
			i := m.program.sectionNear(at)
			offset := (at - m.program.Data[i].Address) &^ (pageSize - 1)
			start, rest = m.program.Data[i].Address+offset, m.sections[i][offset:]
		} else {
			h.dirty = start
		}
		p := h.pages[start]
		if p == nil {
			live := rest[:min(pageSize, len(rest))]
			p = &page{live: live, original: &pageCopy{slices.Clone(live)}}
			h.pages[start] = p
		}
		p.saved = nil
	}
}
