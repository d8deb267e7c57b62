package sanitize

import (
	"fmt"
	"math/bits"

	"wavestep/ir"
	"wavestep/ir/launch"
)

// Manner is what decides, beside its addresses, with what an access can race.
type Manner struct {
	Atomicity Atomicity
	Path      Path
	// Coherent is the widest scope whose writes it sees without an acquire.
	Coherent Scope
	// Listens is set for an atomic read through which its wave can hear of other accesses.
	Listens bool
}

// Atomicity says how far an access is meant to meet others.
type Atomicity uint8

// The degrees of atomicity.
const (
	Plain Atomicity = iota
	// MaybeAtomic is a store in machine code that would look the same if it were atomic.
	// It counts as atomic in a word that something polls.
	MaybeAtomic
	Atomic
	// Polling is an atomic access that waits for a flag or takes a lock.
	Polling
)

// event is one access by some lanes of a wave.
type event struct {
	group *group
	flag  *flag // what it tells, if it writes
	Manner
	kind       launch.AccessKind
	barriers   uint32 // that had lifted
	wave, inst int
	step, size uint64
	// lanes and addresses, of which the low bits suffice, name the work-item in a finding.
	lanes     uint64
	addresses [launch.MaxWaveSize]uint32
}

// class is a sort of access. A history keeps the last of each, since none stands in for another.
type class uint8

const (
	plainWrite class = iota
	plainRead
	atomicWrite
	atomicRead
	numClasses
)

func (e *event) class() class {
	c := plainWrite
	if e.Atomicity >= Atomic {
		c = atomicWrite
	}
	if e.kind == launch.Load {
		c++
	}
	return c
}

// history is what has happened to a word. Words with the same past share one, so
// the work of an access is mostly done once, and not for each lane.
type history struct {
	// last has the latest access of each class, and one by another wave that it does not follow.
	last [numClasses][2]*event
	flag *flag
	// twins has the waves of the latest writer's group that wrote one value, if that writer repeated another's.
	twins  uint32
	polled bool

	// madeBy and metBy are the numbers of the access that made the history, and of the
	// latest that found it. That has put what follows from it at successors[slot].
	madeBy, metBy uint64
	slot          int
}

// successors are the histories after an access that left a word as it was, and after one that changed it.
type successors [2]*history

// Access follows an access. Steps must not fall, and must rise across a release or a barrier.
func (s *Sanitizer) Access(a *launch.Access, manner Manner) {
	memory := &s.global
	switch a.Space {
	case ir.PrivateSpace:
		return
	case ir.LocalSpace:
		memory = &s.local
	}
	e := &event{group: s.group, Manner: manner, kind: a.Kind, barriers: s.barriers, wave: a.Wave, inst: a.Inst, step: a.Step, size: a.Size, lanes: a.Lanes}
	if a.Kind != launch.Load && manner.Atomicity != Plain {
		e.flag = s.flagOf(a.Wave)
	}
	alignment := a.Size | 1<<wordShift
	for lanes := a.Lanes; lanes != 0; lanes &= lanes - 1 {
		lane := bits.TrailingZeros64(lanes) % launch.MaxWaveSize
		e.addresses[lane], alignment = uint32(a.Addresses[lane]), alignment|a.Addresses[lane]
	}
	s.accesses, s.successors = s.accesses+1, s.successors[:0]
	s.visit(memory, a, e, uint8(bits.TrailingZeros64(alignment)))
}

// visit gives each cell that the lanes touch its next history.
func (s *Sanitizer) visit(memory *shadow, a *launch.Access, e *event, shift uint8) {
	var p *page
	var changes uint64
	if a.Kind == launch.Store {
		changes = a.Changed
	}
	previous := ^uint64(0)
	for lanes := a.Lanes; lanes != 0; lanes &= lanes - 1 {
		lane := bits.TrailingZeros64(lanes) % launch.MaxWaveSize
		address, changed := a.Addresses[lane], changes>>lane&1
		if address == previous && changed == 0 {
			continue
		}
		previous = address
		for end := address + a.Size; address < end; {
			if p == nil || p.number != address/pageSize {
				p = memory.page(address, shift, &s.budget)
				if p == nil {
					break
				}
			}
			cell := &p.cells[address%pageSize>>(p.shift&3)]
			h := *cell
			if h == nil {
				h = &s.blank
			}
			if h.madeBy != s.accesses || h.twins != 0 && changed != 0 {
				if h.metBy != s.accesses {
					h.metBy, h.slot = s.accesses, len(s.successors)
					s.successors = append(s.successors, successors{})
				}
				next := &s.successors[h.slot][changed]
				if *next == nil {
					*next = s.after(h, e, changed != 0, spot{a.Space, address, lane})
				}
				*cell = *next
			}
			address += 1 << (p.shift & 3)
		}
	}
}

// spot is where a lane meets a history.
type spot struct {
	space   ir.AddrSpace
	address uint64
	lane    int
}

// after returns the history that follows an access, and reports the races between the two.
func (s *Sanitizer) after(h *history, e *event, changed bool, at spot) *history {
	next := &history{last: h.last, flag: h.flag, twins: h.twins, polled: h.polled || e.Atomicity == Polling, madeBy: s.accesses}
	if e.Listens && h.flag != nil {
		s.hear(e.wave, h.flag)
	}
	own, writes := e.class(), &h.last[plainWrite]
	follows := func(earlier *event) bool { return s.follows(e.wave, e.Coherent, earlier) }
	repeats := own == plainWrite && !changed && (!follows(writes[0]) || h.twins != 0 && !follows(writes[1]))
	for c := range numClasses {
		switch isRead := c == plainRead || c == atomicRead; {
		case h.last[c][0] == nil, isRead && e.kind == launch.Load:
			continue
		case repeats && c != atomicWrite:
			continue
		case c == plainWrite && h.twins != 0 && e.kind == launch.Load:
			// Any one of the writes gives the value.
			if writes[0].group == s.group && h.twins>>e.wave&1 != 0 || follows(writes[0]) || follows(writes[1]) {
				continue
			}
		}
		for _, earlier := range h.last[c] {
			if earlier != nil && (!next.isAtomic(e) || !next.isAtomic(earlier)) && !follows(earlier) {
				s.race(e, earlier, at)
			}
		}
	}

	pair := &next.last[own]
	switch {
	case repeats:
		if h.twins == 0 || follows(pair[1]) {
			pair[1] = pair[0]
		}
		next.twins |= 1 << pair[0].wave
		if pair[0].group != s.group {
			next.twins = 0
		}
		next.twins |= 1 << e.wave
	case own == plainWrite:
		next.last, next.twins = [numClasses][2]*event{}, 0
	case follows(pair[0]):
	case pair[1] == nil || pair[1].group == s.group || follows(pair[1]):
		// One of another group is worth more, since no barrier comes to order it.
		pair[1] = pair[0]
	}
	pair[0] = e
	switch e.kind {
	case launch.Store:
		next.flag = e.flag
	case launch.Atomic:
		next.flag = h.flag.then(e.flag)
	default:
	}
	return next
}

func (h *history) isAtomic(e *event) bool {
	return e.Atomicity >= Atomic || e.Atomicity == MaybeAtomic && h.polled
}

var kindNames = [...]string{launch.Load: "a read", launch.Store: "a write", launch.Atomic: "an atomic update"}

func (s *Sanitizer) race(e, earlier *event, at spot) {
	s.report(instKey{launch.Race, e.inst, earlier.inst}, func() launch.Finding {
		variable, place := s.describe(at.space, at.address)
		why, unwaited := s.whyUnordered(e, earlier)
		return launch.Finding{
			Kind: launch.Race, Variable: variable, InLDS: at.space == ir.LocalSpace, Unwaited: unwaited,
			Text:  fmt.Sprintf("%s of %s races with %s %s", kindNames[e.kind], place, kindNames[earlier.kind], why),
			Site:  s.site(e.group, Lane{e.step, e.inst, e.wave, at.lane}),
			Other: new(s.site(earlier.group, Lane{earlier.step, earlier.inst, earlier.wave, earlier.laneAt(at.address)})),
		}
	})
}

func (s *Sanitizer) whyUnordered(e, earlier *event) (why string, unwaited bool) {
	by := "by another wave"
	if earlier.group != e.group {
		by = "by another work-group"
	}
	switch {
	case s.follows(e.wave, DeviceScope, earlier):
		return by + ", which was released but not acquired", true
	case earlier.group != e.group:
		return by, false
	case earlier.barriers != e.barriers:
		return by + ", which was not waited for before the barrier", true
	}
	return by + ", with no barrier between them", false
}

// laneAt returns the last lane that touched an address.
func (e *event) laneAt(address uint64) (found int) {
	for lane, start := range e.addresses {
		if e.lanes>>lane&1 != 0 && uint64(uint32(address)-start) < e.size {
			found = lane
		}
	}
	return found
}
