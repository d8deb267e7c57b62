package mir

import (
	"fmt"

	"wavestep/ir"
	"wavestep/ir/trace"
)

// This file holds the primitives through which every change to machine IR goes.
// Those on instructions announce an event unless folded; the others are always
// part of the latest event.

// Position is a place between instructions.
type Position struct {
	block *Block
	next  *Inst // nil at the end of the block
}

// Before returns the place just before an instruction.
func Before(inst *Inst) Position { return Position{inst.block, inst} }

// After returns the place before the instruction that now follows inst.
func After(inst *Inst) Position { return Position{inst.block, inst.next} }

// AtStart returns the place before a block's first instruction.
func AtStart(b *Block) Position { return Position{b, b.first} }

// AfterPhis returns the place after a block's phis.
func AfterPhis(b *Block) Position { return Position{b, b.FirstNonPhi()} }

// AtEnd returns the place after a block's last instruction.
func AtEnd(b *Block) Position { return Position{block: b} }

// link puts an instruction at a place.
type link struct {
	inst *Inst
	at   Position
}

// ends returns the two pointers that lead to what stands between prev and next.
func (b *Block) ends(prev, next *Inst) (forward, backward **Inst) {
	forward, backward = &b.first, &b.last
	if prev != nil {
		forward = &prev.next
	}
	if next != nil {
		backward = &next.prev
	}
	return forward, backward
}

func (e link) Redo() {
	inst, b := e.inst, e.at.block
	inst.block, inst.prev, inst.next = b, b.last, e.at.next
	if inst.next != nil {
		inst.prev = inst.next.prev
	}
	forward, backward := b.ends(inst.prev, inst.next)
	*forward, *backward = inst, inst
}

func (e link) Undo() {
	inst := e.inst
	forward, backward := inst.block.ends(inst.prev, inst.next)
	*forward, *backward = inst.next, inst.prev
	inst.block, inst.prev, inst.next = nil, nil, nil
}

func (e link) Places() (trace.Ref, trace.Reach) { return e.inst.Ref(), trace.OneLine }

// These word an edit by showing its instruction. A lone pointer needs no memory of its own as a detail.
type (
	inserted struct{ inst *Inst }
	erased   struct{ inst *Inst }
	moved    struct{ inst *Inst }
	changed  struct{ inst *Inst }
)

func (e inserted) String() string { return trace.Text(e) }
func (e erased) String() string   { return trace.Text(e) }
func (e moved) String() string    { return trace.Text(e) }
func (e changed) String() string  { return trace.Text(e) }

func (e inserted) AppendTo(out []byte) []byte { return e.inst.AppendTo(append(out, "inserts "...)) }
func (e erased) AppendTo(out []byte) []byte   { return e.inst.AppendTo(append(out, "erases "...)) }
func (e moved) AppendTo(out []byte) []byte    { return e.inst.AppendTo(append(out, "moves "...)) }
func (e changed) AppendTo(out []byte) []byte {
	return e.inst.AppendTo(append(out, "changes it to "...))
}

func (i *Inst) announce(kind trace.Kind, detail fmt.Stringer) {
	if rec := i.unit.rec; rec.Announces() {
		rec.Emit(kind, i.Ref(), detail)
	}
}

// Insert puts a new instruction at a place. It serves the IR instruction source, which may be nil.
func Insert(at Position, source *ir.Inst, content Content) *Inst {
	u := at.block.fn.Unit
	inst := u.room.New()
	inst.Content, inst.unit, inst.source, inst.id = content, u, source, trace.ID(len(u.insts))
	u.insts = append(u.insts, inst)
	inst.announce(trace.Insert, inserted{inst})
	inst.born = u.rec.Latest()
	inst.noteDefs()
	inst.link(at)
	return inst
}

func (i *Inst) link(at Position) {
	edit := link{i, at}
	edit.Redo()
	if rec := i.unit.rec; rec != nil {
		rec.Log(edit)
	}
}

func (i *Inst) unlink() {
	edit := link{i, After(i)}
	edit.Undo()
	if rec := i.unit.rec; rec != nil {
		rec.Log(trace.Reversed(edit))
	}
}

// Erase removes an instruction.
func (i *Inst) Erase() {
	i.announce(trace.Erase, erased{i})
	i.unlink()
}

// Move puts an instruction at another place.
func (i *Inst) Move(to Position) {
	if to.next != i {
		i.announce(trace.Replace, moved{i})
		i.unlink()
		i.link(to)
	}
}

// Set changes what an instruction does.
func (i *Inst) Set(content Content) {
	i.announce(trace.Replace, changed{i})
	trace.Set(i.unit.rec, &i.Content, content)
	i.noteDefs()
}

// SetOperands is Set for a content that differs only in its operands, and has the same results.
func (i *Inst) SetOperands(content Content) {
	i.announce(trace.Replace, changed{i})
	if rec := i.unit.rec; rec != nil {
		rec.Log(&swapOperands{i, i.Defs, i.Args})
	}
	i.Defs, i.Args = content.Defs, content.Args
}

// swapOperands holds whichever operands an instruction does not have now.
type swapOperands struct {
	inst       *Inst
	defs, args []Operand
}

func (e *swapOperands) Redo() {
	e.inst.Defs, e.inst.Args, e.defs, e.args = e.defs, e.args, e.inst.Defs, e.inst.Args
}

func (e *swapOperands) Undo() { e.Redo() }

// noteDefs lets [Unit.Definition] find the instruction at any moment of a timeline.
func (i *Inst) noteDefs() {
	if i.unit.rec == nil {
		return
	}
	for _, def := range i.Defs {
		if def.IsTemp() {
			i.unit.definers = append(i.unit.definers, definer{def.Temp, i.id})
		}
	}
}

// AppendBlock puts a new block at the end of the function.
func (f *Function) AppendBlock(b *Block) {
	trace.SetLayout(f.rec, trace.AllLines, &f.blocks, append(f.blocks, b))
}

// SetBlocks gives the function another list of blocks, which it keeps.
func (f *Function) SetBlocks(blocks []*Block) {
	trace.SetLayout(f.rec, trace.AllLines, &f.blocks, blocks)
}

// Connect adds an edge to one graph, last among from's
// successors and to's predecessors.
func Connect(kind GraphKind, from, to *Block) {
	out, in := &from.edges[kind].Succs, &to.edges[kind].Preds
	trace.SetLayout(from.fn.rec, trace.Flow, out, append(*out, to))
	trace.SetLayout(from.fn.rec, trace.Flow, in, append(*in, from))
}

// SetEdges replaces the block's own view of its neighbours in one graph.
func (b *Block) SetEdges(kind GraphKind, edges Edges) {
	trace.SetLayout(b.fn.rec, trace.Flow, &b.edges[kind], edges)
}
