package ir

import (
	"fmt"

	"wavestep/ir/trace"
)

// This file holds the primitives through which every change to a function goes.
// Each journals its edit and, unless it is folded, announces it as an event.

// Position is a place between instructions.
type Position struct {
	block *Block
	next  *Inst // nil at the end of the block
	// aheadOfRecords puts the place before next's debug records, not after them.
	aheadOfRecords bool
}

// Before returns the place just before an instruction.
func Before(inst *Inst) Position { return Position{block: inst.block, next: inst} }

// After returns the place before the instruction that now follows inst.
func After(inst *Inst) Position { return Position{block: inst.block, next: inst.next} }

// AtEnd returns the place after a block's last instruction.
func AtEnd(b *Block) Position { return Position{block: b} }

// AfterPhis returns the place after a block's phis. Only a phi may go there if
// the block has a landing pad; see [AtStart].
func AfterPhis(b *Block) Position { return Position{b, b.FirstNonPhi(), true} }

// AtStart returns the first place in a block for an ordinary instruction: after
// the phis and any landing pad.
func AtStart(b *Block) Position {
	at := AfterPhis(b)
	if at.next != nil && at.next.Op.IsPad() {
		at.next = at.next.next
	}
	return at
}

// Block returns the block that the place is in.
func (p Position) Block() *Block { return p.block }

// Replacement is the detail of the replace event of [ReplaceUses].
type Replacement struct {
	With  Value
	old   Local
	count int
}

func (r Replacement) String() string { return trace.Text(r) }

// AppendTo makes it a [trace.Appender].
func (r Replacement) AppendTo(out []byte) []byte {
	if r.count == 1 {
		return trace.Appendf(out, "%v replaces %v in its one use", r.With, r.old)
	}
	return trace.Appendf(out, "%v replaces %v in %d uses", r.With, r.old, r.count)
}

// AppendInst makes the unit a [trace.Code].
func (u *unit) AppendInst(out []byte, id trace.ID) []byte {
	return u.values[id].(*Inst).AppendBrief(out)
}

func (i *Inst) announce(kind trace.Kind, c trace.Caption) {
	i.unit.rec.Announce(kind, i.Ref(), i.unit, c)
}

// Visit opens the event in which a pass arrives at the instruction.
func (i *Inst) Visit() trace.Scope {
	scope := i.unit.rec.Begin(trace.Visit, i.Ref(), nil)
	trace.DescribeByNote(scope, trace.Code(i.unit), trace.Visits)
	return scope
}

func (l *local) say(kind trace.Kind, format string, facts ...any) {
	if rec := l.unit.rec; rec.Announces() {
		rec.Say(kind, l.Ref(), format, facts...)
	}
}

// Insert puts a new instruction at a place.
func Insert(at Position, inst *Inst) {
	inst.number()
	inst.announce(trace.Insert, trace.Inserts)
	inst.born = inst.unit.rec.Latest()
	inst.placeAt(at)
}

func (i *Inst) placeAt(at Position) {
	trace.Do(i.unit.rec, i.unit, at.take(i))
	if at.next != nil && !at.aheadOfRecords && i.Op != Phi {
		handRecords(at.next, i)
	}
}

// demandPlace stops a pass that works on what it has erased.
func (i *Inst) demandPlace() {
	if i.block == nil {
		panic(fmt.Errorf("%v is in no block", i))
	}
}

// Erase removes an instruction. Whatever still uses it gets poison.
func (i *Inst) Erase() {
	i.demandPlace()
	i.announce(trace.Erase, trace.Erases)
	if i.typ != Void {
		redirect(i, Poison(i.typ))
	}
	handRecords(i, i.next)
	trace.Do(i.unit.rec, i.unit, placeInst{inst: i.id})
}

// Move puts an instruction at another place. Its debug records stay behind.
func (i *Inst) Move(to Position) {
	if i.demandPlace(); to.next == i {
		return
	}
	i.announce(trace.Replace, trace.Moves)
	handRecords(i, i.next)
	i.placeAt(to)
}

// SetOperand changes one operand of an instruction that is in a block.
func (i *Inst) SetOperand(index int, v Value) {
	i.say(trace.Replace, "%v uses %v in place of %v", i, v, i.Operand(index))
	i.setOperand(index, v)
}

// SetProps changes an instruction's flags, alignment, metadata and the like.
func (i *Inst) SetProps(props Props) {
	i.announce(trace.Replace, trace.Changes)
	props.OpenAlign = props.OpenAlign && props.Align == i.Align
	trace.Set(i.unit.rec, &i.SharedProps, i.unit.share(&props))
}

// ReplaceUses makes everything that uses old use another value.
func ReplaceUses(old Local, with Value) {
	if rec := old.base().unit.rec; rec.Announces() {
		rec.Emit(trace.Replace, old.Ref(), Replacement{with, old, len(old.Uses())})
	}
	if old != with {
		redirect(old, with)
	}
}

func redirect(old Local, with Value) {
	l := old.base()
	for l.uses.Len() > 0 {
		use := l.Uses()[l.uses.Len()-1]
		use.User.setOperand(use.Index, with)
	}
	l.unit.redirectRecords(old, with)
}

// AddIncoming gives a phi that is in a block its value for one more edge.
func (i *Inst) AddIncoming(v Value, pred *Block) {
	i.say(trace.Replace, "%v takes %v from %v", i, v, pred)
	trace.Do(i.unit.rec, i.unit, endPhi{i.id, pred.id, i.unit.handleOf(v)})
}

// SetIncoming changes the predecessor of one entry of a phi.
func (i *Inst) SetIncoming(index int, pred *Block) {
	i.say(trace.Replace, "%v takes from %v what came from %v", i, pred, i.Incoming()[index])
	i.setPred(index, pred)
}

// RemoveIncoming drops one entry of a phi. The last entry takes its index.
func (i *Inst) RemoveIncoming(index int) {
	i.say(trace.Replace, "%v drops its value from %v", i, i.Incoming()[index])
	last := i.NumOperands() - 1
	i.setOperand(index, i.Operand(last))
	i.setPred(index, i.Incoming()[last])
	trace.Do(i.unit.rec, i.unit, endPhi{phi: i.id})
}

// Inherit gives heir, if it has no name, that of an erased instruction.
func Inherit(heir, gone *Inst) {
	if !heir.name.isText() && gone.name.isText() {
		heir.say(trace.Replace, "%s takes the name %v", heir.String(), heir)
		trace.Set(heir.unit.rec, &heir.name, gone.name)
	}
}

// InsertBlock puts a new block before next, or with nil at the end.
func (f *Function) InsertBlock(b, next *Block) {
	b.number()
	b.say(trace.Insert, "adds block %v", b)
	b.placeIn(f, next)
}

// MoveToEnd makes the block the last of its function, as part of the latest event.
func (b *Block) MoveToEnd() { b.placeIn(b.fn, nil) }

// Erase removes a block and its instructions. No branch may lead to it.
func (b *Block) Erase() {
	b.say(trace.Erase, "erases block %v", b)
	b.unit.rec.Fold(func() {
		for b.last != nil {
			b.last.Erase()
		}
	})
	b.placeIn(nil, nil)
}

// SplitBlock moves from and all that follows it, debug records too, into a new
// block after its own, and repoints the successors' phis. The old block is left
// for the caller to terminate.
func SplitBlock(from *Inst, name string) *Block {
	head := from.block
	tail := head.fn.NewBlock(name)
	head.fn.InsertBlock(tail, head.next)
	for inst := from; inst != nil; {
		next := inst.next
		inst.placeAt(AtEnd(tail))
		inst = next
	}
	for _, succ := range tail.Succs() {
		for phi := range succ.Phis() {
			for index, pred := range phi.Incoming() {
				if pred == head {
					phi.setPred(index, tail)
				}
			}
		}
	}
	return tail
}

// SetGlobal gives the function another header with the same parameter types.
func (f *Function) SetGlobal(g *Global) { trace.Set(f.unit.rec, &f.global, g) }

// SplitBody moves the function's arguments and blocks into a new part with the
// header g, which has the same parameter types. It leaves f with new, unnamed
// arguments and no blocks.
func (f *Function) SplitBody(g *Global) *Function {
	rec := f.unit.rec
	if rec.Announces() {
		rec.Say(trace.Insert, trace.Ref{}, "moves the body of %v into %v", f.global, g)
	}
	part := &Function{unit: f.unit, global: g, args: f.args}
	for _, arg := range f.args {
		trace.Set(rec, &arg.fn, part)
	}
	for b := range f.Blocks() {
		b.placeIn(part, nil)
	}
	trace.Set(rec, &f.args, f.newArgs())
	for _, arg := range f.args {
		arg.number()
	}
	trace.SetLayout(rec, trace.AllLines, &f.parts, append(f.parts[:len(f.parts):len(f.parts)], part))
	return part
}
