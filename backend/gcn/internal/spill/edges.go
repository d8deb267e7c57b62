package spill

import (
	"cmp"
	"slices"

	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/mir"
	"wavestep/ir/graph"
	"wavestep/ir/trace"
)

// loopPeaks returns the highest pressure in each loop. The registers that an
// instruction destroys count as taken.
func (s *spiller) loopPeaks() map[*graph.Loop]int {
	peaks := map[*graph.Loop]int{}
	for n, b := range s.f.Blocks() {
		if loop := s.uses.loops.Innermost(n); loop != nil {
			for inst := range b.Insts() {
				peaks[loop] = max(peaks[loop], s.pressure.At(inst).Of(s.bank)+s.usable.Intersect(s.f.Clobbers(inst)).Len())
			}
		}
	}
	for _, loop := range slices.Backward(s.uses.loops.Loops) {
		peaks[loop.Parent] = max(peaks[loop.Parent], peaks[loop])
	}
	return peaks
}

// candidate is a temp that could be in a register on entry to a block.
type candidate struct {
	temp mir.Temp
	// lacking counts the predecessors seen so far that would have to reload it.
	lacking int
	isPhi   bool
}

// candidates lists the phis of a block, and the live-in temps that are worth a register: those that a
// predecessor walked so far holds, and those read in a loop that starts here. The rest stay in their slots.
func (s *spiller) candidates(b *mir.Block, walked []*mir.Block, isHeader bool) (all []candidate) {
	s.holdOnly(nil)
	for _, pred := range walked {
		for _, t := range s.exit[pred.ID()] {
			if s.live.In(b).Has(t) {
				s.hold(t)
			}
		}
	}
	if isHeader {
		for _, read := range s.uses.fromEntry[s.uses.graph.Node(b)] {
			if read.distance < loopExit {
				s.hold(read.temp)
			}
		}
	}
	for _, t := range slices.Sorted(slices.Values(s.held.Members())) {
		all = append(all, candidate{temp: t})
	}
	for _, pred := range walked {
		s.holdOnly(s.exit[pred.ID()])
		for i := range all {
			if !s.held.Has(all[i].temp) {
				all[i].lacking++
			}
		}
	}
	for _, phi := range b.Phis(s.bank) {
		all = append(all, candidate{temp: phi.Defs()[0].Temp(), isPhi: true})
	}
	return all
}

// enter decides what is in registers at the start of a block. At a join that is
// what the predecessors have in common, and then what is needed soonest. At the
// head of a loop it is what the loop reads, and of the rest only what can stay throughout.
func (s *spiller) enter(b *mir.Block, peaks map[*graph.Loop]int) {
	s.uses.measure(b)
	preds := b.Edges(mir.GraphOf(s.bank)).Preds
	walked := slices.DeleteFunc(slices.Clone(preds), func(pred *mir.Block) bool { return s.exit[pred.ID()] == nil })
	isHeader := len(walked) < len(preds)
	all := s.candidates(b, walked, isHeader)
	total, readInLoop := s.pressure.Into(b).Of(s.bank), 0
	for _, c := range all {
		if c.isPhi {
			total += s.size(c.temp)
		}
		if s.uses.next[c.temp] < loopExit {
			readInLoop += s.size(c.temp)
		}
	}
	// The peak of a loop counts all that lies idle in it.
	idleRoom := s.capacity - peaks[s.uses.loops.Innermost(s.uses.graph.Node(b))] + total - readInLoop
	slices.SortStableFunc(all, func(x, y candidate) int {
		if !isHeader && x.lacking != y.lacking {
			return cmp.Compare(x.lacking, y.lacking)
		}
		return cmp.Compare(s.uses.next[x.temp], s.uses.next[y.temp])
	})
	s.holdOnly(nil)
	for _, c := range all {
		size, idle := s.size(c.temp), isHeader && s.uses.next[c.temp] >= loopExit
		switch {
		case !s.hasRoomFor(c.temp), idle && size > idleRoom:
			reason := trace.Say("%s, %d live into %v, budget %d", describeDistance(s.uses.next[c.temp]), total, b, s.capacity)
			if c.isPhi {
				s.slots.keepPhi(c.temp, reason)
			} else if c.lacking < len(walked) {
				s.slots.store(c.temp, b.FirstNonPhi(), reason)
			}
		default:
			s.hold(c.temp)
			if idle {
				idleRoom -= size
			}
		}
	}
	s.entry[b.ID()] = slices.Clone(s.held.Members())
}

// hasRoomFor reports whether one more temp fits beside those that are held.
func (s *spiller) hasRoomFor(t mir.Temp) bool {
	if fits := s.heldSize+s.size(t) <= s.capacity; !fits || s.bank != mir.Scalar {
		return fits
	}
	all := append(slices.Clip(s.held.Members()), t)
	return !anyFragments(s.f, all) || regfile.Coexist(s.f, all, s.usable)
}

// joinEdge makes the end of pred, which is b's kth predecessor, provide what b expects.
func (s *spiller) joinEdge(pred, b *mir.Block, k int) {
	end, phis := pred.Last(), b.Phis(s.bank)
	s.holdOnly(s.entry[b.ID()])
	var stored []*mir.Inst
	var arguments []mir.Temp
	for _, phi := range phis {
		switch arg, result := phi.Args()[k], phi.Defs()[0].Temp(); {
		case s.held.Has(result):
			s.drop(result)
			if arg.IsTemp() {
				arguments = append(arguments, arg.Temp())
			}
		case arg.Temp() != result:
			stored = append(stored, phi)
		}
	}
	expected := append(arguments, s.held.Members()...)

	s.holdOnly(s.exit[pred.ID()])
	stored = slices.DeleteFunc(stored, func(phi *mir.Inst) bool {
		ready := s.held.Has(phi.Args()[k].Temp()) || phi.Args()[k].Kind == mir.Undef
		if ready {
			s.slots.storeIncoming(phi, phi.Args()[k], end)
		}
		return ready
	})
	s.holdOnly(slices.DeleteFunc(slices.Clone(expected), func(t mir.Temp) bool { return !s.held.Has(t) }))
	for _, phi := range stored {
		arg := phi.Args()[k]
		for !s.hasRoomFor(phi.Defs()[0].Temp()) {
			victim := s.held.Members()[0]
			s.slots.store(victim, end, trace.Say("the edge to %v needs a register to pass %v on", b, phi.Defs()[0].Temp()))
			s.drop(victim)
		}
		if arg.IsTemp() {
			s.slots.load(arg.Temp(), end, trace.Say("the spilled phi %v takes it", phi.Defs()[0].Temp()))
		}
		s.slots.storeIncoming(phi, arg, end)
	}
	for _, t := range expected {
		if !s.held.Has(t) {
			s.reload(t, end, trace.Say("%v expects it in a register", b))
		}
	}
}

// eraseStoredPhis removes the phis whose predecessors now write to a slot.
func (s *spiller) eraseStoredPhis(b *mir.Block) {
	s.holdOnly(s.entry[b.ID()])
	for _, phi := range b.Phis(s.bank) {
		if !s.held.Has(phi.Defs()[0].Temp()) {
			phi.Erase()
		}
	}
}
