// Package depgraph builds the dependence graph of a block: every order of its
// nodes that follows the edges computes the same.
//
// A value is made before it is used, effects keep their order, a read of memory
// stays between the writes that may change it, arithmetic stays between the scheduling
// barriers that stop it, and the terminator comes last.
package depgraph

import (
	"slices"

	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
	"wavestep/backend/mir/usedef"
)

// Node is what moves as one: an instruction, or all from a write of SCC to its last read.
type Node struct {
	Index int // in the order of the code
	Insts []*mir.Inst
	// Inputs has the node that makes each argument, if it is in the graph.
	Inputs []*Node
	// Succs must come later, and so many nodes as NumPreds earlier. Both count an edge as often as it is found.
	Succs    []*Node
	NumPreds int
}

func (n *Node) follow(earlier *Node) {
	if earlier != nil && earlier != n {
		earlier.Succs = append(earlier.Succs, n)
		n.NumPreds++
	}
}

// Builder makes the graphs of one function's blocks, each in time that is linear in its length.
type Builder struct {
	chains *usedef.Chains
	nodeOf []*Node // by instruction ID
}

// NewBuilder returns a builder for a function, to which no instruction may be added.
func NewBuilder(f *mir.Function, chains *usedef.Chains) *Builder {
	return &Builder{chains, make([]*Node, f.NumInsts())}
}

// NodeOf returns an instruction's node in the latest graph of its block, or nil.
func (b *Builder) NodeOf(inst *mir.Inst) *Node { return b.nodeOf[inst.ID()] }

// Body returns the instructions of a block that may move: all but its phis and the function's entry.
func Body(b *mir.Block) (body []*mir.Inst) {
	for inst := range b.Insts() {
		if !inst.IsPhi() && inst.Op != mir.Entry {
			body = append(body, inst)
		}
	}
	return body
}

// Build returns the nodes of a [Body] in the order of the code.
func (b *Builder) Build(body []*mir.Inst) []*Node {
	nodes := group(body)
	var order effectOrder
	var barriers barrierOrder
	for i, n := range nodes {
		n.Index = i
		b.linkInputs(n)
		order.add(n)
		barriers.add(n)
	}
	last := nodes[len(nodes)-1]
	for _, n := range nodes {
		last.follow(n)
	}
	return nodes
}

func group(body []*mir.Inst) (nodes []*Node) {
	for end := len(body); end > 0; {
		start := end - 1
		for needsSCC := machine.ReadsSCC(body[start]); needsSCC; {
			start--
			needsSCC = machine.ReadsSCC(body[start]) || !effect.WritesSCC(body[start])
		}
		nodes = append(nodes, &Node{Insts: body[start:end]})
		end = start
	}
	slices.Reverse(nodes)
	return nodes
}

func (b *Builder) linkInputs(n *Node) {
	for _, inst := range n.Insts {
		b.nodeOf[inst.ID()] = n
		for _, arg := range inst.Args {
			def := b.chains.Def(arg)
			if def == nil || def.Block() != inst.Block() {
				continue
			}
			if input := b.NodeOf(def); input != nil && input != n {
				n.Inputs = append(n.Inputs, input)
				n.follow(input)
			}
		}
	}
}

// effectOrder is the latest effect so far, and for each region the latest write and the reads since.
type effectOrder struct {
	latest  *Node
	regions [mir.NumRegions]struct {
		write *Node
		reads []*Node
	}
}

func (o *effectOrder) add(n *Node) {
	var touched mir.Regions
	for _, inst := range n.Insts {
		touched |= effect.Touches(inst)
	}
	isEffect := slices.ContainsFunc(n.Insts, effect.Has)
	if isEffect {
		n.follow(o.latest)
		o.latest = n
	}
	for k := range o.regions {
		if touched>>k&1 == 0 {
			continue
		}
		region := &o.regions[k]
		n.follow(region.write)
		if !isEffect {
			region.reads = append(region.reads, n)
			continue
		}
		for _, read := range region.reads {
			n.follow(read)
		}
		region.write, region.reads = n, region.reads[:0]
	}
}
