package sim

// No opcode has rules of its own for unwritten bits. An instruction that meets some
// runs a few times with other values in their place, and the bits of its results that
// vary count as unwritten. So masking, selecting and x-x are exact, and no bit is ever
// blamed that does not depend on one. A dependence that none of the trials shows is lost.

import (
	"math"
	"math/bits"
	"slices"

	"wavestep/backend/gcn/isa"
)

// filling is what one trial puts in the unwritten bits.
type filling uint8

const (
	zeros filling = iota
	ones
	// The next two give the first half of the registers ones or zeros, and the others the opposite.
	onesFirst
	zerosFirst
	noise
	moreNoise
	// equal gives a source of a comparison the value of the other.
	equal
	numFillings
)

// subject is a register during the trials. A scalar one has only lane 0.
type subject struct {
	reg     isa.Reg
	lanes   int
	written bool
	// rank is its place among those that have unwritten bits, or -1.
	rank int
	// before is its value, and open its unwritten bits. some and all are the bits that are set in some and in all results.
	before, open, some, all vector
}

type trialRoom struct {
	subjects []subject
	// opened counts those with unwritten bits.
	opened int
	marks  [maxLanes]mark
}

// try executes an instruction whose sources have unwritten bits, and which writes some lanes.
func (w *Wave) try(in *inst, lanes uint64) error {
	room, f := &w.machine.search.trial, in.footprint
	w.gatherSubjects(room, f)
	w.gatherMarks(room, f, lanes)
	run := in.run
	if in.info.Format == isa.DS {
		run = (*Wave).exchangeLanes
	}
	for filling := range numFillings {
		if !filling.suits(in, room) {
			continue
		}
		for i := range room.subjects {
			w.fillSubject(in, room, &room.subjects[i], filling)
		}
		if run(w, in) == nil {
			w.noteResults(room)
		}
		for i := range room.subjects {
			w.setValue(&room.subjects[i], &room.subjects[i].before)
		}
	}
	if err := in.run(w, in); err != nil {
		return err
	}
	w.noteResults(room)
	w.concludeTrials(room, lanes)
	w.checkExec(in)
	return nil
}

func (f filling) suits(in *inst, room *trialRoom) bool {
	switch f {
	case onesFirst, zerosFirst:
		return room.opened > 1
	case noise, moreNoise:
		return !in.footprint.moves
	case equal:
		return in.info.Cond != 0 && len(in.info.Src) == 2
	default:
		return true
	}
}

func (w *Wave) gatherSubjects(room *trialRoom, f *footprint) {
	room.subjects, room.opened = room.subjects[:0], 0
	for _, list := range [...]*registerList{&f.reads, &f.writes} {
		for _, half := range list.halves {
			w.addSubject(room, isa.V0+isa.Reg(half/2), list == &f.writes)
		}
		for _, r := range list.scalars {
			w.addSubject(room, r, list == &f.writes)
		}
	}
}

func (w *Wave) addSubject(room *trialRoom, r isa.Reg, written bool) {
	for i := range room.subjects {
		if s := &room.subjects[i]; s.reg == r {
			s.written = s.written || written
			return
		}
	}
	n := len(room.subjects)
	room.subjects = slices.Grow(room.subjects, 1)[:n+1]
	s, t := &room.subjects[n], w.taint
	s.reg, s.lanes, s.written, s.rank = r, 1, written, -1
	var isOpen bool
	if r.IsVector() {
		s.lanes, isOpen = w.machine.waveSize, t.lanes(int(r-isa.V0)) != 0
		for lane := range s.lanes * int(flag(isOpen)) {
			s.open[lane], _ = t.get(int(r-isa.V0), lane)
		}
	} else {
		s.open[0], isOpen = t.scalars[r], t.scalars[r] != 0
	}
	if isOpen {
		s.rank = room.opened
		room.opened += int(flag(!written))
	}
	copy(s.before[:], w.value(s))
	for lane := range s.lanes {
		s.some[lane], s.all[lane] = 0, math.MaxUint32
	}
}

// gatherMarks works out the mark that each lane's results get if they vary.
func (w *Wave) gatherMarks(room *trialRoom, f *footprint, lanes uint64) {
	t := w.taint
	var common mark
	for _, r := range f.reads.scalars {
		if t.scalars[r] != 0 {
			common = max(common, t.scalarMarks[r])
		}
	}
	room.marks = [maxLanes]mark{}
	if f.flow != laneWise {
		lanes = w.allLanes
	}
	for _, half := range f.reads.halves {
		for open := t.halves[half] & lanes; open != 0 && t.detailed[half/2]; open &= open - 1 {
			lane := bits.TrailingZeros64(open)
			room.marks[lane] = max(room.marks[lane], t.details[half/2].marks[lane])
		}
	}
	if f.flow != laneWise {
		common = max(common, slices.Max(room.marks[:]))
	}
	for lane := range room.marks {
		room.marks[lane] = max(room.marks[lane], common)
		if !f.moves {
			room.marks[lane] = room.marks[lane].derived()
		}
	}
}

// value returns the lanes of a register, valid until the next call.
func (w *Wave) value(s *subject) []uint32 {
	switch {
	case s.reg.IsVector():
		return w.vgprs[s.reg-isa.V0][:s.lanes]
	case s.reg == isa.SCC:
		w.machine.result[0] = uint32(flag(w.scc))
		return w.machine.result[:1]
	}
	return w.sgprs[s.reg:][:1]
}

func (w *Wave) setValue(s *subject, v *vector) {
	if s.reg == isa.SCC {
		w.scc = v[0]&1 != 0
		return
	}
	copy(w.value(s), v[:])
}

func (w *Wave) fillSubject(in *inst, room *trialRoom, s *subject, f filling) {
	if s.rank < 0 {
		return
	}
	var v vector
	switch isFirst := 2*s.rank < room.opened; {
	case f == ones, f == onesFirst && isFirst, f == zerosFirst && !isFirst:
		v = s.open
	case f == noise, f == moreNoise:
		junk := &theGarbage().vgprs
		v = junk[(w.machine.steps+2*uint64(s.rank)+uint64(f))%uint64(len(junk))]
	case f == equal:
		w.counterpart(in, s, &v)
	}
	for lane := range s.lanes {
		v[lane] = s.before[lane]&^s.open[lane] | v[lane]&s.open[lane]
	}
	w.setValue(s, &v)
}

// counterpart gives what a register is compared with.
func (w *Wave) counterpart(in *inst, s *subject, v *vector) {
	register := isa.R(s.reg, 1)
	other := int(flag(in.Src[0].Overlaps(&register)))
	dword := int(s.reg - in.Src[1-other].Reg)
	switch o := &in.Src[other]; {
	case !in.Src[1-other].Overlaps(&register):
	case !o.IsVector():
		for lane := range s.lanes {
			v[lane] = uint32(w.scalar(in, other) >> (32 * dword))
		}
	case dword >= int(o.Size):
	case s.lanes == 1:
		v[0] = w.vgpr(o, dword)[bits.TrailingZeros64(w.exec())%maxLanes]
	default:
		*v = *w.vgpr(o, dword)
	}
}

func (w *Wave) noteResults(room *trialRoom) {
	for i := range room.subjects {
		if s := &room.subjects[i]; s.written {
			for lane, v := range w.value(s) {
				s.some[lane] |= v
				s.all[lane] &= v
			}
		}
	}
}

func (w *Wave) concludeTrials(room *trialRoom, lanes uint64) {
	t := w.taint
	for i := range room.subjects {
		s := &room.subjects[i]
		switch {
		case !s.written:
		case !s.reg.IsVector():
			t.scalars[s.reg], t.scalarMarks[s.reg] = s.some[0]^s.all[0], slices.Max(room.marks[:])
		default:
			for left := lanes; left != 0; left &= left - 1 {
				lane := bits.TrailingZeros64(left)
				t.set(int(s.reg-isa.V0), lane, s.some[lane]^s.all[lane], room.marks[lane])
			}
		}
	}
}
