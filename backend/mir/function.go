package mir

import (
	"cmp"
	"iter"
	"slices"

	"wavestep/ir"
	"wavestep/ir/slab"
	"wavestep/ir/trace"
)

// Unit holds the machine functions of one timeline: a function and the parts
// split off it. They share IDs and temps.
type Unit struct {
	rec           *trace.Recorder
	syntax        Syntax
	functions     []*Function
	source        *ir.Function // gives IR values by ID, also with the cursor before the first function
	room          slab.Slab[Inst]
	operands      slab.Lists[Operand]
	targets       []Referent // of addresses, by number
	targetNumbers map[Referent]int
	insts         []*Inst    // by ID
	blocks        []*Block   // by ID
	classes       []Class    // by temp
	holds         []trace.ID // by temp
	// With a recorder, these have all that ever define a temp, and what each cell has held.
	definers []definer
	sorted   int // how many definers there were when they were last sorted by temp
	words    []namedCell
}

type definer struct {
	temp Temp
	inst trace.ID
}

// Definition returns the oldest instruction that defines a temp now, or nil. The unit must have a recorder.
func (u *Unit) Definition(t Temp) *Inst {
	if u.sorted < len(u.definers) {
		slices.SortStableFunc(u.definers, func(a, b definer) int { return cmp.Compare(a.temp, b.temp) })
		u.sorted = len(u.definers)
	}
	at, _ := slices.BinarySearchFunc(u.definers, t, func(d definer, t Temp) int { return cmp.Compare(d.temp, t) })
	for ; at < len(u.definers) && u.definers[at].temp == t; at++ {
		if inst := u.insts[u.definers[at].inst]; inst.block != nil && slices.ContainsFunc(inst.Defs(), func(o Operand) bool { return o.IsTemp() && o.Temp() == t }) {
			return inst
		}
	}
	return nil
}

// NewUnit returns a unit with no functions. The recorder may be nil.
func NewUnit(syntax Syntax, rec *trace.Recorder) *Unit {
	return &Unit{rec: rec, syntax: syntax, targetNumbers: map[Referent]int{},
		insts: []*Inst{nil}, blocks: []*Block{nil}, classes: []Class{{}}, holds: []trace.ID{0}}
}

// Trim gives up the room for further code.
func (u *Unit) Trim() {
	u.operands.Trim()
	u.insts, u.classes, u.holds = slices.Clone(u.insts), slices.Clone(u.classes), slices.Clone(u.holds)
	u.definers, u.words = slices.Clone(u.definers), slices.Clone(u.words)
}

// Recorder returns the unit's recorder. It may be nil, and is usable even then.
func (u *Unit) Recorder() *trace.Recorder { return u.rec }

// Functions returns the functions that selection has begun so far.
func (u *Unit) Functions() []*Function { return u.functions }

// Inst returns the instruction with an ID, even an erased one.
func (u *Unit) Inst(id trace.ID) *Inst { return u.insts[id] }

// Block returns the block with an ID, even a removed one.
func (u *Unit) Block(id trace.ID) *Block { return u.blocks[id] }

// NumInsts returns the length of a slice that every instruction ID can index.
func (u *Unit) NumInsts() int { return len(u.insts) }

// NumBlocks returns the length of a slice that every block ID can index.
func (u *Unit) NumBlocks() int { return len(u.blocks) }

// NumTemps returns the length of a slice that every temp can index.
func (u *Unit) NumTemps() int { return len(u.classes) }

// NewTemp returns a new virtual register that holds all or part of an IR value,
// or with nil something of the back end's own.
func (u *Unit) NewTemp(class Class, holds ir.Local) Operand {
	u.classes, u.holds = append(u.classes, class), append(u.holds, trace.IDOf(holds))
	return u.Operand(Temp(len(u.classes) - 1))
}

// Operand returns a temp as a plain operand.
func (u *Unit) Operand(t Temp) Operand {
	return Operand{Kind: Virtual, Class: u.classes[t], bits: int64(t)}
}

// Holds returns the IR argument or instruction that a temp was made for, or nil.
func (u *Unit) Holds(t Temp) ir.Local {
	if u.holds[t] == 0 {
		return nil
	}
	return u.source.Value(u.holds[t])
}

// Function is one function's machine code.
type Function struct {
	*Unit
	IR     *ir.Function
	blocks []*Block
	frame  []*FrameObject
}

// NewFunction adds a function with no blocks, as part of the latest event.
func (u *Unit) NewFunction(source *ir.Function) *Function {
	f := &Function{Unit: u, IR: source}
	if source != nil {
		u.source = cmp.Or(u.source, source)
		u.operands.Reserve(3 * source.NumIDs())
		u.insts, u.holds = slices.Grow(u.insts, source.NumIDs()), slices.Grow(u.holds, source.NumIDs())
	}
	trace.SetLayout(u.rec, trace.AllLines, &u.functions, append(u.functions, f))
	return f
}

// Blocks returns the blocks in the order of the code. The caller must not change the slice.
func (f *Function) Blocks() []*Block { return f.blocks }

// Insts yields every instruction in order, as [Block.Insts] does.
func (f *Function) Insts() iter.Seq[*Inst] {
	return func(yield func(*Inst) bool) {
		for _, b := range f.blocks {
			for inst := range b.Insts() {
				if !yield(inst) {
					return
				}
			}
		}
	}
}

// Edges are a block's neighbours in one graph. The slices must not be written to.
type Edges struct{ Preds, Succs []*Block }

// Block is a basic block of machine code.
type Block struct {
	// Name is the IR block's, or says what the back end made the block for.
	Name string
	// Source is the IR block that this one is, or was made for.
	Source *ir.Block

	fn          *Function
	edges       [NumGraphs]Edges
	first, last *Inst
	id          trace.ID
}

// NewBlock returns an empty block that is not in the function yet.
func (f *Function) NewBlock(name string, source *ir.Block) *Block {
	b := &Block{Name: name, Source: source, fn: f, id: trace.ID(len(f.Unit.blocks))}
	f.Unit.blocks = append(f.Unit.blocks, b)
	return b
}

// ID returns the identity that the block keeps for life.
func (b *Block) ID() trace.ID { return b.id }

// Ref returns the block as the subject of an event.
func (b *Block) Ref() trace.Ref { return trace.Ref{Space: trace.MachineBlock, ID: b.id} }

// Function returns the function that the block was made for.
func (b *Block) Function() *Function { return b.fn }

// Edges returns the block's neighbours in one graph.
func (b *Block) Edges(kind GraphKind) Edges { return b.edges[kind] }

// Lane returns the block's neighbours in the lane graph.
func (b *Block) Lane() Edges { return b.edges[LaneGraph] }

// Wave returns the block's neighbours in the wave graph.
func (b *Block) Wave() Edges { return b.edges[WaveGraph] }

// WaveOnly reports whether the block is off the lane graph. Such a block runs
// with an arbitrary set of lanes, so it holds no vector code.
func (b *Block) WaveOnly() bool { return len(b.Lane().Preds) == 0 && b != b.fn.blocks[0] }

// First returns the first instruction, or nil.
func (b *Block) First() *Inst { return b.first }

// Last returns the last instruction, or nil.
func (b *Block) Last() *Inst { return b.last }

// FirstNonPhi returns the first instruction that is not a [Phi], or nil.
func (b *Block) FirstNonPhi() *Inst {
	inst := b.first
	for inst != nil && inst.Op == Phi {
		inst = inst.next
	}
	return inst
}

// Insts yields the instructions in order. The loop may erase the current one,
// and does not see what it inserts next to it.
func (b *Block) Insts() iter.Seq[*Inst] {
	return b.walk(b.first, (*Inst).Next)
}

// Backward is Insts from the last instruction to the first.
func (b *Block) Backward() iter.Seq[*Inst] {
	return b.walk(b.last, (*Inst).Prev)
}

func (b *Block) walk(start *Inst, step func(*Inst) *Inst) iter.Seq[*Inst] {
	return func(yield func(*Inst) bool) {
		for inst := start; inst != nil; {
			next := step(inst)
			if !yield(inst) {
				return
			}
			inst = next
		}
	}
}
