package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wavestep/backend/mir"
	"wavestep/ir/graph"
	"wavestep/ir/trace"
)

// Relation is one way to arrange the blocks of a function.
type Relation uint8

// The relations.
const (
	Dominators Relation = iota
	PostDominators
	ControlFlow
)

// Block is a row of a drawn tree or of the control-flow graph. Under
// PostDominators, read "dominates" as "post-dominates".
type Block struct {
	Ref       Ref    // nothing for the virtual exit
	Guide     string // the lines of the tree that stand before the name
	Name      string
	Succs     []string // under ControlFlow
	LoopDepth int      // under ControlFlow
	Current   bool
	Dominates bool // whether it strictly dominates the current block
	Frontier  bool // whether it is in the current block's dominance frontier
	Involved  bool // whether the current event is about it
}

// flowKey names a part at a version or an event.
type flowKey struct{ when, part int }

// flow is the control flow of one part in one state, with its trees built on demand.
type flow struct {
	graph.Graph
	blocks []Ref
	trees  [2]*graph.Tree // by Relation
	loops  *graph.Forest
}

func (f *flow) tree(relation Relation) *graph.Tree {
	build := graph.PostDominators
	if relation != PostDominators {
		relation, build = Dominators, graph.Dominators
	}
	if f.trees[relation] == nil {
		f.trees[relation] = build(f)
	}
	return f.trees[relation]
}

// blockOf returns the block that holds a selection, or else the current instruction, and its part.
func (v *Viewer) blockOf(selected Ref) (block Ref, part int) {
	if line := v.Locate(cmp.Or(selected, v.Focus())); line >= 0 {
		row := v.rowsAt(v.showing(v.cursor))[line]
		return v.src.Node(row.Ref).Block(), int(row.Part)
	}
	return Ref{}, 0
}

// flowAt returns the control flow of a part in a state.
func (v *Viewer) flowAt(state trace.Seq, part int) *flow {
	v.timeline.Goto(state)
	return v.flow.get(flowKey{v.timeline.Version(), part}, func() *flow {
		g, blocks := v.src.Code().Graph(part)
		if last := v.flow.value; last != nil && last.Graph == g {
			return last
		}
		return &flow{Graph: g, blocks: blocks}
	})
}

// Tree returns the blocks arranged by a relation, around the block of a
// selection or else of the current instruction.
func (v *Viewer) Tree(relation Relation, selected Ref) List[Block] {
	block, part := v.blockOf(selected)
	return v.arrange(v.flowAt(v.cursor, part), relation, block)
}

// exactBlocks is the largest graph whose trees [Viewer.SteadyTree] builds again for each new edge.
const exactBlocks = 500

// SteadyTree is [Viewer.Tree] for drawing at every step. It shows a large graph
// as the current pass will leave it, and then names that moment.
func (v *Viewer) SteadyTree(relation Relation, selected Ref) (blocks List[Block], moment string) {
	block, part := v.blockOf(selected)
	if len(v.rowsAt(v.showing(v.cursor))) > exactBlocks {
		end := trace.Seq(v.passes[v.CurrentPass()].End)
		f := v.finalFlow.get(flowKey{int(end), part}, func() *flow { return v.flowAt(end, part) })
		if f.Len() > exactBlocks {
			return v.arrange(f, relation, block), v.moment(end)
		}
	}
	return v.arrange(v.flowAt(v.cursor, part), relation, block), ""
}

func (v *Viewer) arrange(f *flow, relation Relation, around Ref) List[Block] {
	current := slices.Index(f.blocks, around)
	if f.Len() == 0 {
		return empty[Block]("the function has no blocks at this moment")
	}
	tree, cursor := f.tree(relation), v.cursor
	order := tree.Preorder()
	switch relation {
	case PostDominators:
		order = append([]int{graph.None}, order...)
	case ControlFlow:
		order = make([]int, f.Len())
		for n := range order {
			order[n] = n
		}
		if f.loops == nil {
			f.loops = graph.Cycles(f)
		}
	}
	list := List[Block]{Len: len(order), Current: -1}
	if current != graph.None {
		list.Current = slices.Index(order, current)
	}
	placed := current != graph.None && tree.Reachable(current)
	fact, _ := v.timeline.Event(cursor).Detail().(mir.BlockFact)
	list.row = func(i int) Block {
		n := order[i]
		if n == graph.None {
			return Block{Name: "(exit)"}
		}
		v.timeline.Goto(cursor)
		block := Block{Ref: f.blocks[n], Name: v.BlockName(f.blocks[n]), Current: n == current,
			Dominates: placed && n != current && tree.Dominates(n, current),
			Frontier:  placed && slices.Contains(tree.Frontier(current), n),
			Involved:  slices.ContainsFunc(fact.Blocks, func(b *mir.Block) bool { return b.Ref() == f.blocks[n] })}
		if relation != ControlFlow {
			block.Guide = guide(tree, n, relation == PostDominators)
			return block
		}
		block.LoopDepth = f.loops.Depth(n)
		for _, succ := range f.Succs(n) {
			block.Succs = append(block.Succs, v.BlockName(f.blocks[succ]))
		}
		return block
	}
	return list
}

// deepestGuide is how many levels a guide draws. A number stands for those above.
const deepestGuide = 12

// guide draws the lines before a node. Under a virtual root, the roots are siblings.
func guide(tree *graph.Tree, node int, virtualRoot bool) string {
	var levels []string
	last, more := "└ ", "├ "
	for n := node; n != graph.None && (virtualRoot || tree.Parent(n) != graph.None); n = tree.Parent(n) {
		if len(levels) == deepestGuide {
			levels = append(levels, fmt.Sprintf("%d… ", tree.Depth(node)))
			break
		}
		siblings := tree.Roots()
		if parent := tree.Parent(n); parent != graph.None {
			siblings = tree.Children(parent)
		}
		if n == siblings[len(siblings)-1] {
			levels = append(levels, last)
		} else {
			levels = append(levels, more)
		}
		last, more = "  ", "│ "
	}
	slices.Reverse(levels)
	return strings.Join(levels, "")
}

// Parents maps the name of each block in a tree to its parent's, or to nil for a root.
func (v *Viewer) Parents(relation Relation) map[string]*string {
	_, part := v.blockOf(Ref{})
	f, parents := v.flowAt(v.cursor, part), map[string]*string{}
	if f.Len() == 0 {
		return parents
	}
	tree := f.tree(relation)
	for _, n := range tree.Preorder() {
		var name *string
		if parent := tree.Parent(n); parent != graph.None {
			name = new(v.BlockName(f.blocks[parent]))
		}
		parents[v.BlockName(f.blocks[n])] = name
	}
	return parents
}
