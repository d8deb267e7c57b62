package timing

import (
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
)

// memory is the unit's LDS and caches. Each path keeps the time from which it is free.
type memory struct {
	*isa.MemoryCosts
	sides []side
	// delivered is when LDS last answered each SIMD.
	delivered       []cycle
	scalarCache, l2 cache
}

// side is what [isa.MemoryCosts.Sharers] SIMDs share.
type side struct {
	banks, tags, fills cycle
	cache              cache
}

func newMemory(set *isa.Set) memory {
	c, simds := &set.Costs().MemoryCosts, set.CPU.Unit.SIMDs
	m := memory{
		MemoryCosts: c, sides: make([]side, simds/c.Sharers), delivered: make([]cycle, simds),
		scalarCache: newCache(c.ScalarBytes / c.LineBytes), l2: newCache(c.L2Bytes / c.LineBytes),
	}
	for i := range m.sides {
		m.sides[i].cache = newCache(c.VectorBytes / c.LineBytes)
	}
	return m
}

// detach gives a copy storage of its own.
func (m *memory) detach() {
	m.sides, m.delivered, m.scalarCache, m.l2 = slices.Clone(m.sides), slices.Clone(m.delivered), slices.Clone(m.scalarCache), slices.Clone(m.l2)
	for i := range m.sides {
		m.sides[i].cache = slices.Clone(m.sides[i].cache)
	}
}

// occupy takes a path for some cycles as soon as it is free, and returns when that is.
func occupy(free *cycle, from, cycles cycle) cycle {
	start := max(*free, from)
	*free = start + cycles
	return start
}

// local returns when an access completes that spends some cycles in the banks.
func (m *memory) local(w *wave, o *op, cycles cycle) cycle {
	cycles = max(cycles, 1)
	start := occupy(&m.sides[w.simd/m.Sharers].banks, w.clock, cycles)
	delivered := &m.delivered[w.simd]
	*delivered = max(start+cycles+cycle(m.LocalLatency), *delivered+cycle(o.bytes/m.LocalRate))
	return *delivered
}

// scalar returns when a scalar access completes.
func (m *memory) scalar(w *wave, o *op, lines []line, p *launch.Profile) cycle {
	done := w.clock + cycle(m.ScalarHit)
	for _, l := range lines {
		arrives, hit := m.scalarCache.find(l)
		if !hit || o.coherent {
			p.Misses++
			*arrives = m.fill(&m.sides[w.simd/m.Sharers], l, w.clock, m.ScalarL2)
		}
		done = max(done, *arrives)
	}
	return done
}

// vector returns when a vector access completes. The cache looks up one line a cycle, and writes through.
func (m *memory) vector(w *wave, o *op, lines []line, p *launch.Profile) cycle {
	if len(lines) == 0 {
		return w.clock
	}
	s := &m.sides[w.simd/m.Sharers]
	start := occupy(&s.tags, w.clock, cycle(max(len(lines), o.bytes/m.VectorRate)))
	done := s.tags + cycle(m.VectorHit)
	for _, l := range lines {
		arrives, hit := s.cache.find(l)
		switch {
		case o.access == isa.Store:
			m.l2.find(l)
			done = max(done, occupy(&s.fills, start, cycle(m.LineBytes/m.L2Rate))+cycle(m.Store))
		case !hit || o.coherent:
			p.Misses++
			*arrives = m.fill(s, l, start, m.VectorL2)
			fallthrough
		default:
			done = max(done, *arrives)
		}
	}
	return done
}

// fill returns when a line arrives from the L2 cache, which has some latency, or from behind it.
func (m *memory) fill(s *side, l line, from cycle, latency int) cycle {
	arrives, hit := m.l2.find(l)
	if !hit {
		*arrives = occupy(&s.fills, from, cycle(m.LineBytes/m.UncachedRate)) + cycle(m.Uncached)
		return *arrives
	}
	return max(*arrives, occupy(&s.fills, from, cycle(m.LineBytes/m.L2Rate))+cycle(latency))
}

// line is an address divided by the size of a cache line. No memory lies in line 0.
type line uint64

// cache is a power of two of sets, each with the line that was used last in front.
type cache [][ways]entry

const ways = 8

type entry struct {
	line    line
	arrives cycle
}

func newCache(lines int) cache { return make(cache, lines/ways) }

// find returns where the cache keeps the time at which a line arrives. If it lacks the line, it makes room for it.
func (c cache) find(l line) (arrives *cycle, hit bool) {
	// Hashing spreads strides over the sets, since how the hardware maps them is not published.
	const golden = 0x9e3779b97f4a7c15
	set := &c[uint64(l)*golden>>32&uint64(len(c)-1)]
	way := 0
	for way < ways-1 && set[way].line != l {
		way++
	}
	found := set[way]
	hit = found.line == l
	if !hit {
		found = entry{line: l}
	}
	copy(set[1:way+1], set[:way])
	set[0] = found
	return &set[0].arrives, hit
}
