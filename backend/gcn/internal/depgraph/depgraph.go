// Package depgraph builds the dependence graph of a block: every order of its
// nodes that follows the edges computes the same.
//
// A value is made before it is used, effects keep their order, a read of memory
// stays between the writes that may change it, and arithmetic stays between the scheduling
// barriers that stop it. No edge says that the terminator comes last.
package depgraph

import (
	"slices"

	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
	"wavestep/backend/mir/usedef"
)

// Node is what moves as one: an instruction, a load with its split, or all from a write of SCC to its last read by arithmetic.
type Node struct {
	Index int // in the order of the code
	Insts []*mir.Inst
	// Preds must come earlier, and Succs later. Both have an edge as often as it is found.
	Preds, Succs []*Node
	// Inputs is the start of Preds: the node that makes each argument, if it is in the graph.
	Inputs []*Node
}

func (n *Node) follow(earlier *Node) {
	if earlier != nil && earlier != n {
		n.Preds = append(n.Preds, earlier)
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
	edges := make([]*Node, 0, 4*len(body))
	for i, n := range nodes {
		n.Index, n.Preds = i, edges[len(edges):]
		b.linkInputs(n)
		order.add(n)
		barriers.add(n)
		if len(n.Preds) <= cap(edges)-len(edges) {
			edges = edges[:len(edges)+len(n.Preds)]
		}
		n.Preds = slices.Clip(n.Preds)
	}
	linkBranch(nodes)
	linkSuccs(nodes)
	return nodes
}

// linkBranch makes the last write of SCC an input of the branch that reads it, and keeps the other writes before it.
func linkBranch(nodes []*Node) {
	branch := nodes[len(nodes)-1]
	if branch.Insts[0].Op != machine.BranchSCC {
		return
	}
	var compare *Node
	for _, n := range slices.Backward(nodes) {
		switch {
		case !slices.ContainsFunc(n.Insts, effect.WritesSCC):
		case compare == nil:
			compare = n
		default:
			compare.follow(n)
		}
	}
	branch.Preds = slices.Insert(branch.Preds, 0, compare)
	branch.Inputs = branch.Preds[:1:1]
}

// linkSuccs gives each node its part of one array.
func linkSuccs(nodes []*Node) {
	counts, total := make([]int, len(nodes)), 0
	for _, n := range nodes {
		total += len(n.Preds)
		for _, pred := range n.Preds {
			counts[pred.Index]++
		}
	}
	edges := make([]*Node, total)
	for i, n := range nodes {
		n.Succs, edges = edges[:0:counts[i]], edges[counts[i]:]
		for _, pred := range n.Preds {
			pred.Succs = append(pred.Succs, n)
		}
	}
}

func group(body []*mir.Inst) []*Node {
	store, nodes := make([]Node, len(body)), make([]*Node, 0, len(body))
	for end := len(body); end > 0; {
		start := end - 1
		if start > 0 && splitsLoad(body[start], body[start-1]) {
			start--
		}
		for needsSCC := machine.ReadsSCC(body[start]) && end < len(body); needsSCC; {
			start--
			needsSCC = machine.ReadsSCC(body[start]) || !effect.WritesSCC(body[start])
		}
		store[start].Insts = body[start:end]
		nodes = append(nodes, &store[start])
		end = start
	}
	slices.Reverse(nodes)
	return nodes
}

func splitsLoad(split, load *mir.Inst) bool {
	return split.Op == mir.Split && load.Memory.Kind == mir.Load && len(load.Defs()) == 1 && split.Args()[0].Temp() == load.Defs()[0].Temp()
}

func (b *Builder) linkInputs(n *Node) {
	for _, inst := range n.Insts {
		b.nodeOf[inst.ID()] = n
		for _, arg := range inst.Args() {
			def := b.chains.Def(arg)
			if def == nil || def.Block() != inst.Block() {
				continue
			}
			n.follow(b.NodeOf(def))
		}
	}
	n.Inputs = slices.Clip(n.Preds)
}

// storeReach is how many stores a load may overtake.
const storeReach = 32

// effectOrder is the latest effect so far, and for each region the writes, and the reads since the latest.
type effectOrder struct {
	latest  *Node
	regions [mir.NumRegions]struct{ writes, reads []*Node }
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
		if !isEffect {
			n.follow(lastObstacle(n, region.writes))
			region.reads = append(region.reads, n)
			continue
		}
		for _, read := range region.reads {
			n.follow(read)
		}
		region.writes, region.reads = append(region.writes, n), region.reads[:0]
	}
}

// lastObstacle returns the latest write that a read must follow, or nil. Writes keep their order, so that is enough.
func lastObstacle(read *Node, writes []*Node) *Node {
	for i, write := range slices.Backward(writes) {
		if len(writes)-i > storeReach || len(write.Insts) > 1 || !overtakes(read, write.Insts[0]) {
			return write
		}
	}
	return nil
}

// overtakes reports whether a node may go before an earlier effect: a load before a store that cannot change what it reads.
func overtakes(n *Node, store *mir.Inst) bool {
	return store.Memory.Kind == mir.Store && n.Insts[0].Memory.Commutes(store.Memory)
}
