package timing

import (
	"math/bits"
	"slices"

	"wavestep/ir"
	"wavestep/ir/launch"
)

// Access records what the instruction under way does to memory.
func (m *Model) Access(a *launch.Access) {
	switch a.Space {
	case ir.LocalSpace:
		cycles, least := bankCycles(a, m.costs.Banks)
		m.recording.extra += uint16(cycles)
		place := m.place(a.Inst)
		m.profiles[place].BankConflicts += uint64(cycles - least)
	case ir.PrivateSpace:
		m.touchPrivate(a)
	default:
		m.touchGlobal(a)
	}
}

// bankCycles returns how long an access holds the banks of LDS, and how long it would without conflicts.
// Neighbouring lanes are served together, as many as the banks are wide and at most 32. A bank serves one address
// a cycle, to all lanes that name it; only atomics take their turns even then.
func bankCycles(a *launch.Access, banks int) (cycles, least int) {
	const mostLanes, mostBanks = 32, 64
	// A wide access takes neighbouring banks, which count as one here.
	shift := bits.Len64(max(a.Size, 4) - 1)
	columns := 4 * banks >> shift
	together := min(columns, mostLanes)
	for first := 0; a.Lanes>>first != 0; first += together {
		lanes := a.Lanes >> first & (1<<together - 1)
		if lanes == 0 {
			continue
		}
		var rows [mostLanes]uint32
		var depth [mostBanks]uint8
		distinct, deepest := 0, uint8(1)
		for ; lanes != 0; lanes &= lanes - 1 {
			row := uint32(a.Addresses[first+bits.TrailingZeros64(lanes)] >> shift)
			column := row & uint32(columns-1) % mostBanks
			if depth[column] > 0 && a.Kind != launch.Atomic && (rows[distinct-1] == row || slices.Contains(rows[:distinct], row)) {
				continue
			}
			rows[distinct] = row
			distinct++
			depth[column]++
			deepest = max(deepest, depth[column])
		}
		cycles += int(deepest)
		least++
	}
	return cycles, least
}

// lineSet collects the distinct cache lines of one step at the end of its wave's trace.
type lineSet struct {
	lines         []line
	first         int
	last, highest line
}

func (s *lineSet) add(l line) {
	if l == s.last {
		return
	}
	s.last = l
	if l > s.highest || !slices.Contains(s.lines[s.first:], l) { // lanes mostly ascend
		s.lines, s.highest = append(s.lines, l), max(s.highest, l)
	}
}

func (m *Model) keep(w *wave, s *lineSet) {
	w.lines = s.lines
	m.recording.lines += uint16(len(s.lines) - s.first)
}

func (m *Model) lineShift() int { return bits.TrailingZeros(uint(m.costs.LineBytes)) % 64 }

func (m *Model) touchGlobal(a *launch.Access) {
	w, shift := m.recorded(a.Wave), m.lineShift()
	s := lineSet{lines: w.lines, first: len(w.lines)}
	for lanes := a.Lanes; lanes != 0; lanes &= lanes - 1 {
		address := a.Addresses[bits.TrailingZeros64(lanes)]
		if first, last := line(address>>shift), line((address+a.Size-1)>>shift); first != s.last || last != s.last {
			s.add(first)
			s.add(last)
		}
	}
	m.keep(w, &s)
}

// touchPrivate lays out scratch memory as the hardware does, with the lanes interleaved by dwords. Each wave's lies beyond all buffers.
func (m *Model) touchPrivate(a *launch.Access) {
	w, shift := m.recorded(a.Wave), m.lineShift()
	s := lineSet{lines: w.lines, first: len(w.lines)}
	base := 1<<63 | (m.started*uint64(m.groupWaves)+uint64(a.Wave))<<32
	for offset := uint64(0); offset < a.Size; offset += 4 {
		for lanes := a.Lanes; lanes != 0; lanes &= lanes - 1 {
			lane := bits.TrailingZeros64(lanes)
			dword := (a.Addresses[lane]+offset)/4*uint64(m.set.WaveSize) + uint64(lane)
			s.add(line((base + 4*dword) >> shift))
		}
	}
	m.keep(w, &s)
}
