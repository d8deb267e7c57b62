package timing

import (
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
)

// turn is a wave's clock above its index, so that turns sort by time.
type turn uint64

const waveBits = 8

func (t turn) wave() int { return int(t & (1<<waveBits - 1)) }

// playAll plays all that is recorded.
func (m *Model) playAll() {
	m.admit()
	for len(m.ready) > 0 {
		m.playUntilAGroupEnds()
	}
}

// admit queues the waves that have got new steps.
func (m *Model) admit() {
	for i := range m.waves {
		if w := &m.waves[i]; w.state == idle && len(w.steps) > 0 {
			w.clock = max(w.clock, m.now)
			m.enqueue(i)
		}
	}
}

// enqueue gives a wave its next turn, if it has a step for it.
func (m *Model) enqueue(index int) {
	w := &m.waves[index]
	if len(w.steps) == 0 {
		w.state = idle
		return
	}
	m.prepare(w)
	t := turn(w.clock<<waveBits) | turn(index)
	// A wave that has just issued mostly goes near the end.
	i := len(m.ready)
	m.ready = append(m.ready, t)
	for ; i > 0 && m.ready[i-1] > t; i-- {
		m.ready[i] = m.ready[i-1]
	}
	m.ready[i], w.state = t, queued
}

// playUntilAGroupEnds also stops when no wave has a step left.
func (m *Model) playUntilAGroupEnds() {
	for len(m.ready) > 0 {
		index := m.ready[0].wave()
		m.ready = slices.Delete(m.ready, 0, 1)
		w := &m.waves[index]
		m.now = w.clock
		role := m.issue(w)
		if role != meets && role != ends {
			m.enqueue(index)
			continue
		}
		g := &m.groups[w.group]
		g.latest = max(g.latest, w.clock)
		if role == meets {
			w.state = atBarrier
			g.arrived++
		} else {
			w.state = idle
			g.alive--
		}
		if g.alive == 0 {
			return
		}
		if g.arrived == g.alive {
			m.liftBarrier(w.group)
		}
	}
}

func (m *Model) liftBarrier(place int) {
	g := &m.groups[place]
	g.arrived = 0
	if g.waves > 1 {
		g.latest += cycle(m.costs.Barrier)
	}
	for i := range g.waves {
		index := place*m.groupWaves + i
		if w := &m.waves[index]; w.state == atBarrier {
			w.stall(g.latest, &m.profiles[w.barrier], launch.OnBarrier)
			m.enqueue(index)
		}
	}
}

// prepare holds a wave for what its next step needs of the wave itself: counters and operands.
func (m *Model) prepare(w *wave) {
	place := w.steps[0].op
	o, p := &m.ops[place], &m.profiles[place]
	for _, l := range o.limits {
		list := w.pending[l.counter]
		if over := len(list) - l.count; over > 0 {
			last := list[over-1]
			m.profiles[last.op].Awaited += w.stall(last.at, p, m.ops[last.op].cause)
			w.pending[l.counter] = slices.Delete(list, 0, over)
		}
	}
	if !o.stallsInPipe || w.announced&1 != 0 {
		w.awaitOperands(o, p)
	}
}

// issue plays a wave's next step, which has been prepared.
func (m *Model) issue(w *wave) role {
	s := w.steps[0]
	w.steps = w.steps[1:]
	w.played++
	m.backlog -= 1 + int(s.lines)
	o, p := &m.ops[s.op], &m.profiles[s.op]
	if o.Pipe != isa.NoPipe {
		free := &m.pipes[w.simd][o.Pipe]
		w.stall(*free, p, launch.OnPipe)
		if o.stallsInPipe {
			w.awaitOperands(o, p)
		}
		*free = w.clock + cycle(o.Busy)
	}
	for _, r := range o.writes {
		w.written[r] = w.clock + cycle(o.Latency)
	}
	m.end = max(m.end, w.clock+cycle(o.Latency))
	cycles := cycle(o.Issue)
	switch o.role {
	case accesses:
		m.access(w, s)
	case meets:
		w.barrier = s.op
	default:
		cycles += cycle(s.extra)
	}
	w.announced >>= 1
	if o.announces != 0 {
		w.announced = o.announces
	}
	p.Count++
	p.Issue += cycles
	w.clock += cycles
	m.end = max(m.end, w.clock)
	return o.role
}

// access sends a step to memory. The wave goes on, and meets the delay when it waits.
func (m *Model) access(w *wave, s step) {
	o, p := &m.ops[s.op], &m.profiles[s.op]
	lines := w.lines[:s.lines]
	w.lines = w.lines[s.lines:]
	p.CacheLines += uint64(len(lines))
	local, global := w.clock, w.clock
	if s.extra > 0 || o.cause == launch.OnLDS {
		local = m.memory.local(w, o, cycle(s.extra))
	}
	switch o.cause {
	case launch.OnScalarMemory:
		global = m.memory.scalar(w, o, lines, p)
	case launch.OnVectorMemory:
		global = m.memory.vector(w, o, lines, p)
	default:
	}
	for q := isa.Queue(0); o.queues>>q != 0; q++ {
		switch {
		case !o.queues.Has(q):
		case q == isa.LocalQueue:
			w.await(m.set, q, completion{local, s.op})
		default:
			w.await(m.set, q, completion{max(local, global), s.op})
		}
	}
}
