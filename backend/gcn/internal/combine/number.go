package combine

// Value numbering walks the dominator tree with one table, from what an instruction
// computes to the last instruction that computed it. In preorder, an entry that
// does not dominate the current block will dominate no later one, so it can be
// overwritten. SCC takes part as the number of the instruction that last wrote it, and
// global memory as a count of the effects so far.

import (
	"slices"

	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/graph"
)

// regions tells where a value may be used.
type regions struct {
	*mir.Graph
	dom   *graph.Tree
	loops *graph.Forest
	loop  []*graph.Loop // by node; a block on the way out of a loop still counts as in it
}

func newRegions(f *machine.Function) *regions {
	g := f.Graph(mir.LaneGraph)
	r := &regions{Graph: g}
	r.dom = graph.Dominators(g)
	r.loops = graph.Loops(g, r.dom)
	for n := range g.Len() {
		inside := n
		if preds := g.Preds(n); len(preds) == 1 && r.loops.Depth(preds[0]) > r.loops.Depth(n) {
			inside = preds[0]
		}
		r.loop = append(r.loop, r.loops.Innermost(inside))
	}
	return r
}

// reaches reports whether what one block defines may be used in another.
func (r *regions) reaches(from, to *mir.Block) bool {
	a, b := r.Node(from), r.Node(to)
	return r.dom.Dominates(a, b) && (r.loop[a] == nil || r.loop[b] != nil && r.loop[a].Contains(r.loop[b].Header))
}

// mostArgs bounds the arguments of an instruction that is numbered.
const mostArgs = 4

// computation is what an instruction computes, in a form that hashes quickly.
type computation struct {
	values [mostArgs]int64
	kinds  [mostArgs][4]uint8
	result mir.Class // of the first
	op     mir.Op
	extra  int32 // the number of the modifiers or of the address's target
	scc    int32
	memory int32
}

// available is the last instruction that made a computation.
type available struct {
	inst    *mir.Inst
	lastUse int // the clock when it was last made or reused
}

type numbering struct {
	*combiner
	regions   *regions
	table     map[computation]int32 // one more than the index in made
	made      []available
	modifiers map[machine.Modifiers]int32
	targets   map[mir.Referent]int32
	symbols   map[mir.Symbol]int32
	// setsMode is set if the program changes the floating-point mode itself.
	setsMode bool
	clock    int
	scc      int32 // 0 if unknown
	memory   int32 // counts what may have changed global memory
}

func (c *combiner) number(r *regions) {
	n := &numbering{combiner: c, regions: r, table: make(map[computation]int32, c.f.NumInsts()/2), made: make([]available, 0, c.f.NumInsts()),
		modifiers: map[machine.Modifiers]int32{}, targets: map[mir.Referent]int32{}, symbols: map[mir.Symbol]int32{}}
	n.setsMode = c.setsMode(isa.SSetregB32)
	for _, node := range r.dom.Preorder() {
		n.scc = 0
		n.memory++
		for inst := range r.Block(node).Insts() {
			n.clock++
			if inst.Op == machine.Call {
				n.clock += longReach // what lives across a call takes a saved register
			}
			if !c.forward(inst) {
				n.visit(inst)
			}
		}
	}
}

func (n *numbering) visit(inst *mir.Inst) {
	key, ok := n.computation(inst)
	if !ok {
		if effect.WritesSCC(inst) {
			n.scc = 0
		}
		if effect.Has(inst) && effect.Touches(inst)&mir.GlobalRegion != 0 {
			n.memory++
		}
		return
	}
	number := intern(n.table, key)
	if int(number) > len(n.made) {
		n.made = append(n.made, available{})
	}
	earlier := &n.made[number-1]
	keepsSCC := !effect.WritesSCC(inst) || n.scc == number
	if effect.WritesSCC(inst) {
		n.scc = number
	}
	reused := earlier.inst != nil && (keepsSCC || len(inst.Defs()) > 0) && n.mayReuse(earlier, inst) &&
		n.f.Rewrite("same-value", inst, func() {
			for k, def := range inst.Defs() {
				n.Replace(def, earlier.inst.Defs()[k])
			}
			if keepsSCC {
				n.Erase(inst)
			}
		}, "%v repeats %v", inst, earlier.inst)
	if !reused {
		earlier.inst = inst
	}
	earlier.lastUse = n.clock
}

// How many instructions a value that is cheap to make again is held for, in a VGPR and in SGPRs.
const (
	shortReach = 24
	longReach  = 128
)

func (n *numbering) mayReuse(earlier *available, inst *mir.Inst) bool {
	info := machine.Info(inst)
	isCheap := inst.Op == mir.Copy || inst.Op == mir.Compose || inst.Op == machine.FrameAddress ||
		inst.Op == machine.SymbolAddress || info.Format == isa.VOPC || machine.Opcode(inst) == machine.SetOf(inst).Mask.Select
	if !isCheap && !effect.SeesLanes(inst) {
		return n.regions.reaches(earlier.inst.Block(), inst.Block())
	}
	if node := n.regions.Node(inst.Block()); inst.Op == mir.Compose && n.regions.isBareLatch(node) {
		return earlier.inst.Block() == inst.Block() || n.regions.Node(earlier.inst.Block()) == n.regions.Preds(node)[0]
	}
	reach := longReach
	if len(inst.Defs()) > 0 && inst.Defs()[0].Class.Bank == mir.Vector && !n.makesAddress(inst) {
		reach = shortReach
	}
	return earlier.inst.Block() == inst.Block() && n.clock-earlier.lastUse <= reach
}

// makesAddress reports whether an instruction copies a scalar for the access just after it, which can then join its neighbours.
func (n *numbering) makesAddress(inst *mir.Inst) bool {
	access := inst.Next()
	return inst.Op == mir.Copy && access.Memory.Kind != mir.NoMemory && len(access.Args()) > 0 && access.Args()[0] == inst.Defs()[0]
}

func intern[K comparable](numbers map[K]int32, key K) int32 {
	number := numbers[key]
	if number == 0 {
		number = int32(len(numbers) + 1)
		numbers[key] = number
	}
	return number
}

// isNumbered reports whether an instruction's results depend only on what a computation records.
func (n *numbering) isNumbered(inst *mir.Inst) bool {
	info := machine.Info(inst)
	switch {
	case len(inst.Args()) == 0 || len(inst.Args()) > mostArgs || inst.IsPhi() || effect.Has(inst):
		return false
	case inst.Memory.Kind == mir.Load:
		return inst.Memory.Regions() == mir.GlobalRegion // only its changes are counted
	case info.Format == isa.DS: // it passes values between lanes
		return false
	case inst.Op == mir.Split:
		return len(inst.Defs()) == int(inst.Args()[0].Class.Size)
	}
	return (n.scc != 0 || !machine.ReadsSCC(inst)) && (!n.setsMode || !info.Format.IsVALU())
}

// computation describes an instruction that is numbered.
func (n *numbering) computation(inst *mir.Inst) (key computation, ok bool) {
	if !n.isNumbered(inst) {
		return key, false
	}
	key.op = inst.Op
	if len(inst.Defs()) > 0 {
		key.result = inst.Defs()[0].Class
	}
	if machine.ReadsSCC(inst) {
		key.scc = n.scc
	}
	if inst.Memory.Kind == mir.Load && !inst.Memory.Unclobbered {
		key.memory = n.memory
	}
	if mods, ok := inst.Extra.(*machine.Modifiers); ok {
		key.extra = intern(n.modifiers, *mods)
	}
	for k, arg := range inst.Args() {
		key.values[k] = arg.Value() + int64(arg.Temp()) + int64(arg.Reg)<<32
		key.kinds[k] = [...]uint8{uint8(arg.Kind), uint8(arg.Flags), arg.Class.Size, 1}
		target := inst.Unit().Target(arg)
		switch symbol, isSymbol := target.(*mir.Symbol); {
		case isSymbol:
			key.extra = intern(n.symbols, *symbol)
		case target != nil:
			key.extra = intern(n.targets, target)
		case arg.Kind == mir.Physical && isa.Reg(arg.Reg) < isa.Exec:
			return key, false // the stack pointer and M0 change within a block
		}
	}
	return key, true
}

// forward removes a tuple that is put together only to be taken apart, or the reverse.
func (c *combiner) forward(inst *mir.Inst) bool {
	if inst.Op != mir.Split && inst.Op != mir.Compose {
		return false
	}
	from := c.Def(inst.Args()[0])
	var same []mir.Operand
	switch {
	case from == nil:
		return false
	case inst.Op == mir.Split && from.Op == mir.Compose:
		same = from.Args()
	case inst.Op == mir.Compose && from.Op == mir.Split && slices.Equal(from.Defs(), inst.Args()):
		same = from.Args()
	}
	if !slices.EqualFunc(inst.Defs(), same, func(def, o mir.Operand) bool { return o.IsTemp() && o.Class == def.Class }) {
		return false
	}
	return c.f.Rewrite("forward", inst, func() {
		for k, def := range inst.Defs() {
			c.Replace(def, same[k])
		}
		c.Erase(inst)
	}, "%v undoes %v", inst, from)
}
