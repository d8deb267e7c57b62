package interp

// This file joins a run to package sanitize. The lanes of an instruction reach memory
// one by one, so their accesses are gathered, and handed over when another begins.

import (
	"errors"

	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/sanitize"
)

// search is the state of the search for races and unwritten values.
type search struct {
	*sanitize.Sanitizer
	insts map[*ir.Inst]*instNotes
	sites []launch.Site
	names map[nameKey]string
	// wave is the one that runs.
	wave  *wave
	vague bool // see [Outcome.Vague]

	// gathered is what some lanes have done by one description. Its step counts accesses.
	gathered launch.Access
	by       *access
	notes    *instNotes

	// object and offset are where the latest lane's access went.
	object *object
	offset int
	// labelled spares the lanes of a load from asking for one origin again.
	labelled struct {
		inst   *ir.Inst
		object *object
		kind   kind
	}
}

// instNotes is what the search knows of an instruction.
type instNotes struct {
	inst   *ir.Inst
	number int
	manner sanitize.Manner
}

// nameKey is what decides the source name of an object.
type nameKey struct {
	alloca *ir.Inst
	name   string
}

func (r *run) startSearch() {
	r.search = &search{insts: map[*ir.Inst]*instNotes{}, names: map[nameKey]string{}}
	r.search.Sanitizer = sanitize.New(r.search, r.cpu.waveSize, r.limits)
}

func (s *search) Site(inst int) launch.Site { return s.sites[inst] }

func (s *search) Variable(space ir.AddrSpace, address uint64) (string, uint64) {
	o := s.wave.objectAt(space, address)
	key := nameKey{o.alloca, o.name}
	if s.names[key] == "" {
		s.names[key] = s.wave.run.sourceName(o)
	}
	return s.names[key], address - o.base
}

// notesHere returns those on the wave's instruction.
func (w *wave) notesHere() *instNotes {
	s, inst := w.run.search, w.frame.inst()
	if s.notes != nil && s.notes.inst == inst {
		return s.notes
	}
	if s.insts[inst] == nil {
		s.insts[inst] = &instNotes{inst, len(s.sites), w.run.mannerOf(inst)}
		s.sites = append(s.sites, w.site())
	}
	return s.insts[inst]
}

func (w *wave) lane(lane int) sanitize.Lane {
	return sanitize.Lane{Inst: w.notesHere().number, Wave: w.index(), Lane: lane}
}

func (w *wave) index() int { return w.first / w.run.cpu.waveSize }

// gather notes a lane's access to a place in an object's Bytes.
func (w *wave) gather(lane int, o *object, at int, a *access, changes bool) {
	s := w.run.search
	s.object, s.offset = o, at-lane*o.stride
	if o.stride != 0 || o.readOnly || o.ofHost || a.guard.drops(w, lane) {
		return
	}
	g, size := &s.gathered, min(a.size, o.size-uint64(at))
	if s.by != a || g.Lanes>>lane != 0 || g.Size != size || g.Space != o.space() {
		s.flush()
		s.by, s.notes = a, w.notesHere()
		g.Inst, g.Wave, g.Kind, g.Space, g.Size = s.notes.number, w.index(), a.kind(), o.space(), size
	}
	g.Lanes, g.Changed, g.Addresses[lane%maxLanes] = g.Lanes|1<<lane, g.Changed|bit(changes)<<lane, o.base+uint64(at)
}

// flush hands over what has been gathered.
func (s *search) flush() {
	if s == nil || s.by == nil {
		return
	}
	g, manner := &s.gathered, s.notes.manner
	switch {
	case g.Kind == launch.Atomic:
		manner.Atomicity, manner.Listens = sanitize.Atomic, true
	case g.Space == ir.LocalSpace && manner.Coherent == sanitize.DeviceScope: // volatile means nothing to LDS
		manner = sanitize.Manner{}
	}
	if g.Space == ir.GlobalSpace {
		manner.Path = sanitize.StorePath
	}
	s.Access(g, manner)
	s.by, g.Lanes, g.Changed = nil, 0, 0
	g.Step++
}

func (a *access) kind() launch.AccessKind {
	switch {
	case a.updates:
		return launch.Atomic
	case a.writes:
		return launch.Store
	}
	return launch.Load
}

func (o *object) space() ir.AddrSpace {
	switch {
	case o.stride != 0:
		return ir.PrivateSpace
	case o.local:
		return ir.LocalSpace
	}
	return ir.GlobalSpace
}

// findings returns those so far. IR has no count of executed instructions to give them.
func (s *search) findings() []launch.Finding {
	if s == nil {
		return nil
	}
	s.flush()
	findings := s.Findings()
	for i := range findings {
		findings[i].Step = 0
		if other := findings[i].Other; other != nil {
			other.Step = 0
		}
	}
	return findings
}

// findingsUpTo returns the findings of a run that stops at this wave.
func (w *wave) findingsUpTo(err error) []launch.Finding {
	findings := w.run.search.findings()
	kind, ok := launch.KindOf(err)
	if !ok {
		return findings
	}
	last, lane := launch.Finding{Kind: kind, Text: err.Error(), Site: w.site()}, w.blamed()
	last.WorkItem, last.Wave, last.Lane = w.group.GlobalID(w.first+lane), w.index(), lane
	if fault, ok := errors.AsType[*UndefinedError](err); ok && fault.variable != nil {
		last.Variable = w.run.sourceName(fault.variable)
	}
	return append(findings, last)
}
