package mir

import (
	"errors"
	"fmt"

	"wavestep/ir"
	"wavestep/ir/slab"
	"wavestep/ir/trace"
)

// Op is an opcode: one of the target's, one of the pseudo-instructions here, or
// from FirstTargetPseudo up one of the target's own.
type Op uint16

// The pseudo-instructions of every target.
const (
	// Entry stands first in the function, and defines what arrives in registers.
	Entry Op = 0x7000 + iota
	// Phi has an argument for each predecessor, in the graph that its result's bank follows.
	Phi
	// Copy gives each result the argument at its index, all at once. An argument may
	// be a constant, or a scalar for a vector result.
	Copy
	// Compose joins its arguments, lowest first, into one result.
	Compose
	// Split parts its one argument, lowest first, into its results.
	Split
	// Jump ends a block that has one successor.
	Jump

	FirstTargetPseudo Op = 0x7100
)

var pseudoNames = [...]string{"entry", "phi", "copy", "compose", "split", "jump"}

// IsPseudo reports whether the opcode is no real instruction.
func (op Op) IsPseudo() bool { return op >= Entry }

// Content is what an instruction does, as it is put together. The instruction keeps a copy.
type Content struct {
	Op     Op
	Defs   []Operand
	Args   []Operand
	Memory Memory
	// Extra is whatever else the target needs for this opcode, such as modifiers.
	// It is never changed in place.
	Extra Extra
}

// Extra is the target's part of an instruction.
type Extra interface{ fmt.Stringer }

// Clone returns the content with operands of its own.
func (c Content) Clone() Content {
	operands := append(append(make([]Operand, 0, len(c.Defs)+len(c.Args)), c.Defs...), c.Args...)
	c.Defs, c.Args = operands[:len(c.Defs):len(c.Defs)], operands[len(c.Defs):]
	return c
}

// stored is a [Content] as an instruction keeps it.
type stored struct {
	*traits
	operands slab.List // the results first
	numDefs  uint16
	Op       Op
	source   trace.ID // is no content, and only here to fill the room
}

// traits is what most instructions lack. Those share noTraits.
type traits struct {
	Memory Memory
	Extra  Extra
}

var noTraits traits

func (u *Unit) store(c *Content, source trace.ID) stored {
	s := stored{&noTraits, u.operands.New(len(c.Defs) + len(c.Args)), uint16(len(c.Defs)), c.Op, source}
	if int(s.numDefs) != len(c.Defs) {
		panic(errors.New("a machine instruction has room for 65,535 results"))
	}
	operands := u.operands.Of(s.operands)
	copy(operands[copy(operands, c.Defs):], c.Args)
	if c.Extra != nil || c.Memory != (Memory{}) {
		s.traits = &traits{c.Memory, c.Extra}
	}
	return s
}

// Inst is a machine instruction. Never write to its fields or its operands: change
// an [Inst.Clone], and call [Inst.Set].
type Inst struct {
	stored
	unit       *Unit
	block      *Block
	prev, next *Inst
	id         trace.ID
	born       trace.Seq
}

// Operands returns the results and then the arguments.
func (i *Inst) Operands() []Operand { return i.unit.operands.Of(i.operands) }

// Defs returns the results.
func (i *Inst) Defs() []Operand { return i.Operands()[:i.numDefs:i.numDefs] }

// Args returns the arguments.
func (i *Inst) Args() []Operand { return i.Operands()[i.numDefs:] }

// Content returns what the instruction does. The operands are still the instruction's, and must not be written to.
func (i *Inst) Content() Content { return Content{i.Op, i.Defs(), i.Args(), i.Memory, i.Extra} }

// Clone returns what the instruction does, to be changed.
func (i *Inst) Clone() Content { return i.Content().Clone() }

// Unit returns the unit that the instruction belongs to.
func (i *Inst) Unit() *Unit { return i.unit }

// ID returns the identity that the instruction keeps for life.
func (i *Inst) ID() trace.ID { return i.id }

// Ref returns the instruction as the subject of an event.
func (i *Inst) Ref() trace.Ref { return trace.Ref{Space: trace.MachineInst, ID: i.id} }

// Born returns the event that inserted the instruction.
func (i *Inst) Born() trace.Seq { return i.born }

// Source returns the IR instruction that this one serves, or nil.
func (i *Inst) Source() *ir.Inst {
	if i.source == 0 {
		return nil
	}
	return i.unit.source.Value(i.source).(*ir.Inst)
}

// Syntax returns the target that the instruction is written for.
func (i *Inst) Syntax() Syntax { return i.unit.syntax }

// Block returns the block that holds the instruction, or nil if it is erased.
func (i *Inst) Block() *Block { return i.block }

// Prev returns the instruction before this one in its block, or nil.
func (i *Inst) Prev() *Inst { return i.prev }

// Next returns the instruction after this one in its block, or nil.
func (i *Inst) Next() *Inst { return i.next }

// IsPhi reports whether the instruction takes each argument from a predecessor.
// The first of a target's pseudo-instructions is its own kind of phi, over the lane graph.
func (i *Inst) IsPhi() bool { return i.Op == Phi || i.Op == FirstTargetPseudo }
