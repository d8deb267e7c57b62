package mir

import (
	"slices"

	"wavestep/ir/graph"
)

// Liveness holds the temps that are live into and out of each block. A temp may
// have several definitions, as it has once it is reloaded or moved.
//
// Temps are followed back along their bank's graph, from the blocks that read them
// before they write them, so the work is proportional to the size of the answer.
// They go a batch at a time, as the bits of a word.
type Liveness struct {
	Graphs  [NumGraphs]*Graph
	in, out []LiveSet // by node
}

// naming lists the variables that an operand stands for, as count temps from first on.
type naming func(*Operand) (first Temp, count int)

func byTemp(o *Operand) (Temp, int) {
	if o.Kind != Virtual {
		return 0, 0
	}
	return o.Temp(), 1
}

// NewLiveness analyses a function, which may be in the middle of a stage.
func NewLiveness(f *Function) *Liveness { return newLiveness(f, f.NumTemps(), byTemp) }

// In returns the temps live into a block, its phis aside.
func (l *Liveness) In(b *Block) LiveSet { return l.in[l.node(b)] }

// Out returns the temps live out of a block, with those that phis take from it.
func (l *Liveness) Out(b *Block) LiveSet { return l.out[l.node(b)] }

// AlikeBlocks parts the blocks into two lists, in each of which what is live differs little
// from one block to the next: those of the lane graph, and the others, where only scalars are live.
func (f *Function) AlikeBlocks() [][]*Block {
	var on, off []*Block
	for _, b := range f.blocks {
		if b.WaveOnly() {
			off = append(off, b)
		} else {
			on = append(on, b)
		}
	}
	return [][]*Block{on, off}
}

// node returns a block's node, which is the same in both graphs.
func (l *Liveness) node(b *Block) int { return l.Graphs[WaveGraph].Node(b) }

func newLiveness(f *Function, variables int, name naming) *Liveness {
	n := len(f.blocks)
	l := &Liveness{Graphs: [...]*Graph{f.Graph(WaveGraph), f.Graph(LaneGraph)}, in: make([]LiveSet, n), out: make([]LiveSet, n)}
	s := spread{Liveness: l, nodes: make([]nodeBits, n)}
	for i, uses := range l.findUses(f, variables, name) {
		s.follow(uses)
		s.finish(Temp(i * batchSize))
	}
	return l
}

// batchUses is where the temps of one batch are read and written.
type batchUses struct {
	onGraph  [NumGraphs]uint64
	mentions []mention
}

// mention is what one block does with the temps of a batch.
type mention struct {
	node int
	// onEntry is what the block reads before it writes it, and onExit what phis take from it.
	written, onEntry, onExit uint64
}

// at returns a mention of a node: the latest one, if that will do.
func (u *batchUses) at(node int) *mention {
	if n := len(u.mentions); n == 0 || u.mentions[n-1].node != node {
		u.mentions = append(u.mentions, mention{node: node})
	}
	return &u.mentions[len(u.mentions)-1]
}

func (l *Liveness) findUses(f *Function, variables int, name naming) []batchUses {
	batches := make([]batchUses, variables/batchSize+1)
	note := func(o *Operand, node int, mark func(m *mention, bit uint64)) {
		first, count := name(o)
		for t := first; t < first+Temp(count); t++ {
			uses, bit := &batches[t/batchSize], uint64(1)<<(t%batchSize)
			uses.onGraph[GraphOf(o.Class.Bank)] |= bit
			mark(uses.at(node), bit)
		}
	}
	var phis []*Inst // last, so that each block's own instructions share one mention
	for node, b := range f.blocks {
		for inst := b.first; inst != nil; inst = inst.next {
			defs, args := inst.Defs(), inst.Args()
			if inst.IsPhi() {
				phis = append(phis, inst)
			} else {
				for k := range args {
					note(&args[k], node, func(m *mention, bit uint64) { m.onEntry |= bit &^ m.written })
				}
			}
			for k := range defs {
				note(&defs[k], node, func(m *mention, bit uint64) { m.written |= bit })
			}
		}
	}
	for _, phi := range phis {
		for k, pred := range phi.phiPreds() {
			if node := l.node(pred); k < len(phi.Args()) && node != graph.None {
				note(&phi.Args()[k], node, func(m *mention, bit uint64) { m.onExit |= bit })
			}
		}
	}
	return batches
}

// phiPreds returns the blocks that a phi's arguments come from.
func (i *Inst) phiPreds() []*Block {
	if i.Op == Phi {
		return i.block.edges[i.block.fn.standIn(GraphOf(i.Defs()[0].Class.Bank))].Preds
	}
	return i.block.Lane().Preds
}

// spread is the state of following one batch.
type spread struct {
	*Liveness
	nodes   []nodeBits
	touched []int // the nodes whose bits are not all clear
	// work has, in ascending order, the nodes whose predecessors are out of date.
	// Taking the last first lets temps that are read in different blocks travel together.
	work []int
}

type nodeBits struct{ written, in, out uint64 }

func (s *spread) follow(uses batchUses) {
	for _, m := range uses.mentions {
		s.add(m.node, nodeBits{m.written, m.onEntry, m.onExit})
	}
	for len(s.work) > 0 {
		node := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		for kind, g := range s.Graphs {
			if live := s.nodes[node].in & uses.onGraph[kind]; live != 0 {
				for _, pred := range g.Preds(node) {
					s.add(pred, nodeBits{out: live})
				}
			}
		}
	}
}

// add sets more bits of a node, of which at least one is given.
func (s *spread) add(node int, more nodeBits) {
	n := &s.nodes[node]
	if *n == (nodeBits{}) {
		s.touched = append(s.touched, node)
	}
	n.written, n.out = n.written|more.written, n.out|more.out
	if in := n.in | more.in | n.out&^n.written; in != n.in {
		n.in = in
		if at, queued := slices.BinarySearch(s.work, node); !queued {
			s.work = slices.Insert(s.work, at, node)
		}
	}
}

// finish moves the bits of the batch that starts at a temp into the sets.
func (s *spread) finish(first Temp) {
	for _, node := range s.touched {
		s.in[node].extend(batch{first, s.nodes[node].in})
		s.out[node].extend(batch{first, s.nodes[node].out})
		s.nodes[node] = nodeBits{}
	}
	s.touched = s.touched[:0]
}
