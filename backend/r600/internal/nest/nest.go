// Package nest turns a control-flow graph into the nested ifs and loops that the
// control-flow stack can run. It copies no code.
//
// The nesting follows the dominator tree (Ramsey, "Beyond Relooper", 2022). A block
// with one way in stands inside the arm that leads to it. A block where ways join
// follows all the code of its immediate dominator. The hardware cannot jump out of
// an if, so lanes that are bound for a later join fall through to this one too. Where
// that can happen, each lane notes its destination in a register, and the join is
// wrapped in an if that tests it.
//
// The graph must have the shape that structure.Loops gives, and its registers.
package nest

import (
	"slices"

	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/backend/r600/internal/machine"
	"wavestep/ir/graph"
)

// arrival is how lanes get to a block.
type arrival uint8

const (
	inPlace  arrival = iota // its one predecessor's code goes on with it
	joining                 // they fall out of the ifs that they are in
	breaking                // they leave the loop that it follows
)

type nesting struct {
	arrival arrival
	joins   []int // the joining blocks that this one immediately dominates, in order
	exit    int   // the block that follows the loop that this one heads, or graph.None
	// guarded says that lanes bound elsewhere come by, and announced that lanes bound here pass a guard.
	guarded, announced bool
	// breaks says that every lane that enters the block's code leaves it by a break.
	breaks bool
}

type nester struct {
	f        *machine.Function
	cfg      *mir.Graph
	nestings []nesting // by node
	// destination is the register in which a lane notes where it is bound.
	destination mir.Operand
	order       []*mir.Block
}

// Run orders the blocks, and replaces their jumps by the pseudo-instructions of nested control flow.
func Run(f *machine.Function) error {
	n := &nester{f: f, cfg: f.Graph(mir.LaneGraph)}
	n.classify()
	n.plan(0)
	if slices.ContainsFunc(n.nestings, func(p nesting) bool { return p.guarded }) {
		used, free := f.UsedChannels(), mir.Reg(0)
		for used.Has(free) {
			free++
		}
		if isa.Reg(free).Index() >= machine.Registers {
			return code.Refuse(nil, "unstructured control flow in a kernel that fills all %d registers of R600", machine.Registers)
		}
		n.destination = machine.InRegister(isa.Reg(free))
	}
	n.write(0)
	f.Step("order", f.Blocks()[0].Ref(), func() { f.SetBlocks(n.order) }, "the blocks are put in the order of their nesting")
	return nil
}

func (n *nester) classify() {
	dom := graph.Dominators(n.cfg)
	loops := graph.Loops(n.cfg, dom)
	n.nestings = slices.Repeat([]nesting{{exit: graph.None}}, n.cfg.Len())
	for node := range n.nestings {
		loop := loops.Innermost(node)
		for _, succ := range n.cfg.Succs(node) {
			if loop != nil && !loop.Contains(succ) {
				exit := n.cfg.Succs(succ)[0]
				n.nestings[loop.Header].exit, n.nestings[exit].arrival = exit, breaking
			}
		}
	}
	for node := range n.nestings {
		if p := &n.nestings[node]; p.arrival != breaking && p.exit == graph.None && len(n.cfg.Preds(node)) > 1 {
			p.arrival = joining
			parent := &n.nestings[dom.Parent(node)]
			parent.joins = append(parent.joins, node)
		}
	}
}

// plan decides the guards within a block's code, and returns in order the blocks
// that lanes are bound for when they fall out of its end.
func (n *nester) plan(node int) (bound []int) {
	p := &n.nestings[node]
	for _, succ := range n.cfg.Succs(node) {
		switch arrival := n.nestings[succ].arrival; {
		case arrival == breaking:
		case arrival == joining || succ <= node:
			bound = union(bound, []int{succ})
		default:
			bound = union(bound, n.plan(succ))
		}
	}
	for _, join := range p.joins {
		if len(bound) > 1 {
			n.nestings[join].guarded = true
			for _, other := range bound {
				n.nestings[other].announced = true
			}
		}
		bound = union(slices.DeleteFunc(bound, func(other int) bool { return other == join }), n.plan(join))
	}
	if p.exit != graph.None {
		bound = n.plan(p.exit)
	}
	p.breaks = len(bound) == 0
	return bound
}

func union(a, b []int) []int {
	a = append(a, b...)
	slices.Sort(a)
	return slices.Compact(a)
}

// mark adds a pseudo-instruction after all code so far.
func (n *nester) mark(op mir.Op) {
	b := n.order[len(n.order)-1]
	mir.Insert(mir.AtEnd(b), b.Source.Terminator(), mir.Content{Op: op})
}

func (n *nester) label(node int) mir.Operand { return machine.Imm(uint32(n.cfg.Block(node).ID())) }

// write places a block, and all that it dominates.
func (n *nester) write(node int) {
	p, b := &n.nestings[node], n.cfg.Block(node)
	if p.exit != graph.None {
		n.f.Step("loop", b.Ref(), func() { n.mark(machine.Loop) }, "%v heads a loop, which %v follows", b, n.cfg.Block(p.exit))
	}
	n.order = append(n.order, b)
	switch succs := n.cfg.Succs(node); len(succs) {
	case 1:
		n.jump(node, succs[0])
	case 2:
		n.branch(b.Last(), succs[0], succs[1])
	}
	for _, join := range p.joins {
		n.join(join)
	}
	if p.exit != graph.None {
		n.mark(machine.EndLoop)
		n.write(p.exit)
	}
}

func (n *nester) jump(from, to int) {
	end, target := n.cfg.Block(from).Last(), n.cfg.Block(to)
	switch p := n.nestings[to]; {
	case p.arrival == breaking:
		n.f.Step("break", end.Ref(), func() { end.Set(mir.Content{Op: machine.Break}) }, "lanes leave their loop for %v", target)
	case p.announced:
		n.f.Step("destination", end.Ref(), func() { end.Set(machine.ALU(isa.Mov, []mir.Operand{n.destination}, n.label(to))) },
			"lanes bound for %v will mix with others, so they note where they go", target)
	default:
		end.Erase()
		if p.arrival == inPlace && to > from {
			n.write(to)
		}
	}
}

func (n *nester) join(node int) {
	b := n.cfg.Block(node)
	if !n.nestings[node].guarded {
		n.write(node)
		return
	}
	n.f.Step("guard", b.Ref(), func() {
		mir.Insert(mir.AtStart(b), b.Source.First(), machine.ALU(isa.PredSeteInt, nil, n.destination, n.label(node)))
	}, "lanes bound for a later block come by %v, so it runs only for its own", b)
	n.write(node)
	n.mark(machine.EndIf)
}

// isIdle reports whether an arm would come out with no code.
func (n *nester) isIdle(node int) bool {
	if n.cfg.Block(node).First().Op != mir.Jump {
		return false
	}
	to := n.cfg.Succs(node)[0]
	p := n.nestings[to]
	return p.arrival == inPlace && to < node || p.arrival == joining && !p.announced
}

var opposites = map[isa.Op]isa.Op{
	isa.PredSeteInt: isa.PredSetneInt, isa.PredSetneInt: isa.PredSeteInt, isa.PredSetgtInt: isa.PredSetgeInt, isa.PredSetgeInt: isa.PredSetgtInt,
}

// branch writes an if. It needs no else if one arm is idle, or takes all its lanes out of the loop.
func (n *nester) branch(test *mir.Inst, then, otherwise int) {
	if n.isIdle(then) && n.isIdle(otherwise) {
		test.Erase()
		n.write(then)
		n.write(otherwise)
		return
	}
	if !n.nestings[then].breaks && (n.isIdle(then) || n.nestings[otherwise].breaks) {
		then, otherwise = otherwise, then
		n.f.Step("invert", test.Ref(), func() { test.Set(machine.ALU(opposites[isa.Op(test.Op)], nil, test.Args()[1], test.Args()[0])) },
			"with %v as its first arm, the branch needs no else", n.cfg.Block(then))
	}
	n.write(then)
	if n.nestings[then].breaks || n.isIdle(otherwise) {
		n.mark(machine.EndIf)
		n.write(otherwise)
		return
	}
	n.mark(machine.Else)
	n.write(otherwise)
	n.mark(machine.EndIf)
}
