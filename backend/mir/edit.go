package mir

import (
	"fmt"
	"slices"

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

// place puts an instruction into a block, before next or at the end. With no block it takes the instruction out.
type place struct{ inst, block, next trace.ID }

// take returns the edit that puts an instruction at the place.
func (p Position) take(inst *Inst) place { return place{inst.id, p.block.id, trace.IDOf(p.next)} }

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

func (e place) Apply(u *Unit) place {
	inst, inverse := u.insts[e.inst], place{inst: e.inst}
	if inst.block != nil {
		inverse = After(inst).take(inst)
		forward, backward := inst.block.ends(inst.prev, inst.next)
		*forward, *backward = inst.next, inst.prev
	}
	inst.block, inst.prev, inst.next = u.blocks[e.block], nil, u.insts[e.next]
	if b := inst.block; b != nil {
		if inst.prev = b.last; inst.next != nil {
			inst.prev = inst.next.prev
		}
		forward, backward := b.ends(inst.prev, inst.next)
		*forward, *backward = inst, inst
	}
	return inverse
}

func (e place) Places(u *Unit) (trace.Ref, trace.Reach) { return u.insts[e.inst].Ref(), trace.OneLine }

// AppendInst makes the unit a [trace.Code].
func (u *Unit) AppendInst(out []byte, id trace.ID) []byte { return u.insts[id].AppendTo(out) }

func (i *Inst) announce(kind trace.Kind, c trace.Caption) {
	i.unit.rec.Announce(kind, i.Ref(), i.unit, c)
}

// Insert puts a new instruction at a place. It serves the IR instruction source, which may be nil.
func Insert(at Position, source *ir.Inst, content Content) *Inst {
	u := at.block.fn.Unit
	inst := u.room.New()
	inst.stored, inst.unit, inst.id = u.store(&content, trace.IDOf(source)), u, trace.ID(len(u.insts))
	u.insts = append(u.insts, inst)
	inst.announce(trace.Insert, trace.Inserts)
	inst.born = u.rec.Latest()
	inst.noteDefs()
	trace.Do(u.rec, u, at.take(inst))
	return inst
}

// demandPlace stops a stage that works on what it has erased.
func (i *Inst) demandPlace() {
	if i.block == nil {
		panic(fmt.Errorf("%v is already erased", i))
	}
}

// Erase removes an instruction.
func (i *Inst) Erase() {
	i.demandPlace()
	i.announce(trace.Erase, trace.Erases)
	trace.Do(i.unit.rec, i.unit, place{inst: i.id})
}

// Move puts an instruction at another place.
func (i *Inst) Move(to Position) {
	if i.demandPlace(); to.next != i {
		i.announce(trace.Replace, trace.Moves)
		trace.Do(i.unit.rec, i.unit, to.take(i))
	}
}

// Set changes what an instruction does.
func (i *Inst) Set(content Content) {
	i.announce(trace.Replace, trace.Changes)
	trace.Set(i.unit.rec, &i.stored, i.unit.store(&content, i.source))
	i.noteDefs()
}

// Assign gives the temps among the instruction's results the registers that those of defs have,
// and likewise for its arguments unless args is nil. It is part of the latest event.
// None may be assigned yet, and all else must keep its register, since only the flag is journaled.
func (i *Inst) Assign(defs, args []Operand) {
	operands := i.Operands()
	for k := range defs {
		operands[k].Reg = defs[k].Reg
	}
	for k := range args {
		operands[len(defs)+k].Reg = args[k].Reg
	}
	trace.Do(i.unit.rec, i.unit, assign{i.id, int32(len(defs) + len(args))})
}

// assign turns [Assigned] on or off for the temps among an instruction's first operands.
// Their Reg can stay, since without the flag it means nothing, or what it meant before.
type assign struct {
	inst     trace.ID
	operands int32
}

func (e assign) Apply(u *Unit) assign {
	operands := u.insts[e.inst].Operands()[:e.operands]
	for k := range operands {
		if operands[k].IsTemp() {
			operands[k].Flags ^= Assigned
		}
	}
	return e
}

// noteDefs lets [Unit.Definition] find the instruction at any moment of a timeline.
func (i *Inst) noteDefs() {
	if i.unit.rec == nil {
		return
	}
	for _, def := range i.Defs() {
		if def.IsTemp() {
			i.unit.definers = append(i.unit.definers, definer{def.Temp(), i.id})
		}
	}
}

// AppendBlock puts a new block at the end of the function.
func (f *Function) AppendBlock(b *Block) { trace.Do(f.rec, f, lastBlock{b.id, true}) }

// lastBlock adds a last block to a function, or drops it.
type lastBlock struct {
	block trace.ID
	adds  bool
}

func (e lastBlock) Apply(f *Function) lastBlock {
	f.blocks = pushOrPop(f.blocks, f.Block(e.block), e.adds)
	return lastBlock{e.block, !e.adds}
}

func (lastBlock) Places(*Function) (trace.Ref, trace.Reach) { return trace.Ref{}, trace.AllLines }

func pushOrPop(blocks []*Block, last *Block, push bool) []*Block {
	if push {
		return append(blocks, last)
	}
	return blocks[:len(blocks)-1]
}

// SetBlocks gives the function another list of blocks, which it keeps.
func (f *Function) SetBlocks(blocks []*Block) {
	trace.SetLayout(f.rec, trace.AllLines, &f.blocks, blocks)
}

// Connect adds an edge to one graph, last among from's
// successors and to's predecessors.
func Connect(kind GraphKind, from, to *Block) {
	trace.Do(from.fn.rec, from.fn.Unit, lastEdge{from.id, to.id, kind, true})
}

// lastEdge adds an edge as [Connect] does, or drops it.
type lastEdge struct {
	from, to trace.ID
	kind     GraphKind
	adds     bool
}

func (e lastEdge) Apply(u *Unit) lastEdge {
	from, to := u.blocks[e.from], u.blocks[e.to]
	out, in := &from.edges[e.kind].Succs, &to.edges[e.kind].Preds
	*out, *in, e.adds = pushOrPop(*out, to, e.adds), pushOrPop(*in, from, e.adds), !e.adds
	return e
}

func (lastEdge) Places(*Unit) (trace.Ref, trace.Reach) { return trace.Ref{}, trace.Flow }

// SetEdges replaces the block's own view of its neighbours in one graph.
func (b *Block) SetEdges(kind GraphKind, edges Edges) {
	if now := &b.edges[kind]; !slices.Equal(now.Preds, edges.Preds) || !slices.Equal(now.Succs, edges.Succs) {
		trace.SetLayout(b.fn.rec, trace.Flow, now, edges)
	}
}
