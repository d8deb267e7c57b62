package mir

import (
	"math/bits"

	"wavestep/ir/graph"
)

// Liveness holds the temps that are live into and out of each block. A temp may
// have several definitions, as it has once it is reloaded or moved.
//
// Each temp is followed back along its bank's graph, from the blocks that read it
// before they write it, so the work is proportional to the size of the answer.
type Liveness struct {
	// Graphs holds the graph that each bank follows.
	Graphs [2]*Graph
	sets   [][]Temp // for each node, what is live in and then what is live out
}

// mention is a link in the list of the blocks that read or write one temp.
type mention struct {
	node, next int32
	role       role
}

type role uint8

const (
	writes role = iota
	readsOnEntry
	readsOnExit
)

// naming lists the variables that an operand stands for, as count temps from first on.
type naming func(*Operand) (first Temp, count int)

func byTemp(o *Operand) (Temp, int) {
	if o.Kind != Virtual {
		return 0, 0
	}
	return o.Temp, 1
}

// NewLiveness analyses a function, which may be in the middle of a stage.
func NewLiveness(f *Function) *Liveness { return newLiveness(f, f.NumTemps(), byTemp) }

func newLiveness(f *Function, variables int, name naming) *Liveness {
	n := len(f.blocks)
	l := &Liveness{Graphs: [2]*Graph{f.Graph(Scalar), f.Graph(Vector)}}
	type variable struct {
		head, writtenIn, readIn int32 // the latter two are one more than a node
		bank                    Bank
	}
	vars, mentions := make([]variable, variables), make([]mention, 1, 2*variables+1)
	note := func(o *Operand, node int, r role) {
		first, count := name(o)
		for t := first; t < first+Temp(count); t++ {
			v, here := &vars[t], int32(node+1)
			switch {
			case r == readsOnExit:
			case v.writtenIn == here, r == readsOnEntry && v.readIn == here:
				continue
			case r == writes:
				v.writtenIn = here
			default:
				v.readIn = here
			}
			mentions = append(mentions, mention{int32(node), v.head, r})
			v.head, v.bank = int32(len(mentions)-1), o.Class.Bank
		}
	}
	for node, b := range f.blocks {
		for inst := b.first; inst != nil; inst = inst.next {
			preds := inst.phiPreds()
			for k := range inst.Args {
				if !inst.IsPhi() {
					note(&inst.Args[k], node, readsOnEntry)
				} else if k < len(preds) && l.Graphs[0].Node(preds[k]) != graph.None {
					note(&inst.Args[k], l.Graphs[0].Node(preds[k]), readsOnExit)
				}
			}
			for k := range inst.Defs {
				note(&inst.Defs[k], node, writes)
			}
		}
	}
	written := make([]Temp, n) // the variable being followed, where the node writes it
	sets := setBuilder{latest: make([]batch, 2*n)}
	var work []int
	for i, v := range vars {
		t := Temp(i)
		for m := v.head; m != 0; m = mentions[m].next {
			if mentions[m].role == writes {
				written[mentions[m].node] = t
			}
		}
		for m := v.head; m != 0; m = mentions[m].next {
			node, r := int(mentions[m].node), mentions[m].role
			if r == readsOnEntry || r == readsOnExit && sets.add(2*node+1, t) && written[node] != t {
				work = append(work, node)
			}
		}
		for len(work) > 0 {
			node := work[len(work)-1]
			if work = work[:len(work)-1]; !sets.add(2*node, t) {
				continue
			}
			for _, pred := range l.Graphs[v.bank].Preds(node) {
				if sets.add(2*pred+1, t) && written[pred] != t {
					work = append(work, pred)
				}
			}
		}
	}
	l.sets = sets.finish()
	return l
}

// setBuilder fills many sets at once, from temps that come in ascending order. Until
// the end it holds them as bits, so that large sets are neither grown nor written all over.
type setBuilder struct {
	latest  []batch // by set
	earlier []batch
}

// batch is the members of one set among the 64 temps from first on.
type batch struct {
	set     int32
	first   Temp
	members uint64
}

// add reports whether the set lacked the temp.
func (s *setBuilder) add(set int, t Temp) bool {
	b, first, bit := &s.latest[set], t&^63, uint64(1)<<(t&63)
	if b.members != 0 && b.first != first {
		s.earlier, b.members = append(s.earlier, *b), 0
	}
	lacked := b.members&bit == 0
	*b = batch{int32(set), first, b.members | bit}
	return lacked
}

func (s *setBuilder) finish() [][]Temp {
	batches, sizes, total := append(s.earlier, s.latest...), make([]int, len(s.latest)), 0
	for _, b := range batches {
		count := bits.OnesCount64(b.members)
		sizes[b.set] += count
		total += count
	}
	sets, room := make([][]Temp, len(sizes)), make([]Temp, total)
	for set, size := range sizes {
		sets[set], room = room[:0:size], room[size:]
	}
	for _, b := range batches {
		set := sets[b.set]
		for rest := b.members; rest != 0; rest &= rest - 1 {
			set = append(set, b.first+Temp(bits.TrailingZeros64(rest)))
		}
		sets[b.set] = set
	}
	return sets
}

// IsPhi reports whether the instruction takes each argument from a predecessor.
// The first of a target's pseudo-instructions is its own kind of phi, over the lane graph.
func (i *Inst) IsPhi() bool { return i.Op == Phi || i.Op == FirstTargetPseudo }

// phiPreds returns the blocks that a phi's arguments come from.
func (i *Inst) phiPreds() []*Block {
	switch {
	case i.Op == Phi:
		return i.block.edges[i.block.fn.follows(i.Defs[0].Class.Bank)].Preds
	case i.IsPhi():
		return i.block.Lane().Preds
	}
	return nil
}

// In returns in ascending order the temps live into a block, its phis aside.
func (l *Liveness) In(b *Block) []Temp { return l.sets[2*l.Graphs[0].Node(b)] }

// Out returns in ascending order the temps live out of a block, with those that phis take from it.
func (l *Liveness) Out(b *Block) []Temp { return l.sets[2*l.Graphs[0].Node(b)+1] }

// TempSet is a set of temps whose operations take constant time.
type TempSet struct {
	members []Temp
	place   []int32 // by temp: one more than the index in members, or 0
}

// Has reports whether t is in the set.
func (s *TempSet) Has(t Temp) bool { return int(t) < len(s.place) && s.place[t] != 0 }

// Add puts t into the set, and reports whether it was missing.
func (s *TempSet) Add(t Temp) bool {
	if s.Has(t) {
		return false
	}
	if missing := int(t) + 1 - len(s.place); missing > 0 {
		s.place = append(s.place, make([]int32, missing)...)
	}
	s.members = append(s.members, t)
	s.place[t] = int32(len(s.members))
	return true
}

// Remove takes t out of the set, and reports whether it was there.
func (s *TempSet) Remove(t Temp) bool {
	if !s.Has(t) {
		return false
	}
	last := s.members[len(s.members)-1]
	s.members[s.place[t]-1], s.place[last] = last, s.place[t]
	s.members, s.place[t] = s.members[:len(s.members)-1], 0
	return true
}

// Reset makes the set hold just these temps.
func (s *TempSet) Reset(temps ...Temp) {
	for _, t := range s.members {
		s.place[t] = 0
	}
	s.members = s.members[:0]
	for _, t := range temps {
		s.Add(t)
	}
}

// Members returns the temps. The slice is good until the set changes.
func (s *TempSet) Members() []Temp { return s.members }
