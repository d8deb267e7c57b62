package ir

import "wavestep/ir/trace"

// This file holds the edits that the journal stores. Each changes links and use
// lists together. An instruction counts as a use only while it is in a block.

// localOf returns nil for a value that is not local. It is quicker than asking for the interface.
func localOf(v Value) *local {
	switch v := v.(type) {
	case *Inst:
		return &v.local
	case *Arg:
		return &v.local
	case *Block:
		return &v.local
	}
	return nil
}

func (i *Inst) addUse(index int) {
	i.unit.revision++
	op := &i.ops()[index]
	if l := localOf(i.unit.valueOf(op.value)); l != nil {
		op.slot = int32(l.uses.Len())
		l.unit.uses.Append(&l.uses, Use{i, index})
	}
}

func (i *Inst) dropUse(index int) {
	i.unit.revision++
	op := i.ops()[index]
	if l := localOf(i.unit.valueOf(op.value)); l != nil {
		uses := l.Uses()
		moved := uses[len(uses)-1]
		uses[op.slot], moved.User.ops()[moved.Index].slot = moved, op.slot
		l.uses.Pop()
	}
}

func (i *Inst) addUses() {
	for index := range i.NumOperands() {
		i.addUse(index)
	}
}

func (i *Inst) dropUses() {
	i.unit.revision++ // it may have no operand
	for index := range i.NumOperands() {
		i.dropUse(index)
	}
}

// placeInst puts an instruction into a block, before next or at the end. With no block it takes the instruction out.
type placeInst struct{ inst, block, next trace.ID }

func (e placeInst) Apply(u *unit) placeInst {
	inst, inverse := u.values[e.inst].(*Inst), placeInst{inst: e.inst}
	if inst.block != nil {
		inverse = Position{block: inst.block, next: inst.next}.take(inst)
		inst.unlink()
	}
	if e.block != 0 {
		next, _ := u.values[e.next].(*Inst)
		inst.link(u.values[e.block].(*Block), next)
	}
	return inverse
}

// take returns the edit that puts an instruction at the place.
func (p Position) take(inst *Inst) placeInst {
	return placeInst{inst.id, p.block.id, trace.IDOf(p.next)}
}

func (i *Inst) link(b *Block, next *Inst) {
	after := &b.last
	if next != nil {
		after = &next.prev
	}
	before := &b.first
	if *after != nil {
		before = &(*after).next
	}
	i.block, i.prev, i.next = b, *after, next
	*before, *after = i, i
	b.place(i)
	if i.Op == Phi && i.prev == b.phi {
		b.phi = i
	} else if i.Op != Phi && next != nil && next.Op == Phi {
		b.phi = nil
	}
	i.addUses()
}

func (i *Inst) unlink() {
	b := i.block
	i.dropUses()
	if b.phi == i {
		b.phi = i.prev
	}
	before, after := &b.first, &b.last
	if i.prev != nil {
		before = &i.prev.next
	}
	if i.next != nil {
		after = &i.next.prev
	}
	*before, *after = i.next, i.prev
	i.block, i.prev, i.next = nil, nil, nil
}

// placeBlock puts a block into a function, before next or at the end. With no function it takes the block out.
type placeBlock struct {
	block, next *Block
	fn          *Function
	oneLine     bool // whether the block is empty, and the first neither before nor after
}

func (b *Block) placeIn(f *Function, next *Block) {
	oneLine := b.first == nil && (b.fn == nil || b.prev != nil) && (f == nil || f.first != next)
	trace.Do(b.unit.rec, b.unit, placeBlock{b, next, f, oneLine})
}

func (e placeBlock) Apply(*unit) placeBlock {
	b := e.block
	inverse := placeBlock{b, b.next, b.fn, e.oneLine}
	if b.fn != nil {
		b.fn.join(b.prev, b.next)
	}
	b.fn, b.prev, b.next = e.fn, nil, e.next
	if f := e.fn; f != nil {
		if b.prev = f.last; e.next != nil {
			b.prev = e.next.prev
		}
		f.join(b.prev, b)
		f.join(b, b.next)
	}
	return inverse
}

// join makes two blocks neighbours; nil is an end of the function.
func (f *Function) join(before, after *Block) {
	if before == nil {
		f.first = after
	} else {
		before.next = after
	}
	if after == nil {
		f.last = before
	} else {
		after.prev = before
	}
}

// setOperand gives one operand a value.
type setOperand struct {
	user  trace.ID
	index int32
	value handle
}

func (i *Inst) setOperand(index int, v Value) {
	trace.Do(i.unit.rec, i.unit, setOperand{i.id, int32(index), i.unit.handleOf(v)})
}

func (e setOperand) Apply(u *unit) setOperand {
	user, index := u.values[e.user].(*Inst), int(e.index)
	user.dropUse(index)
	op := &user.ops()[index]
	op.value, e.value = e.value, op.value
	user.addUse(index)
	return e
}

// endPhi adds a last entry to a phi or, with no pred, drops the last.
type endPhi struct {
	phi, pred trace.ID
	value     handle
}

func (e endPhi) Apply(u *unit) endPhi {
	phi := u.values[e.phi].(*Inst)
	if e.pred != 0 {
		u.operands.Append(&phi.operands, operand{value: e.value})
		phi.rareParts().incoming = append(phi.Incoming(), u.values[e.pred].(*Block))
		phi.addUse(phi.NumOperands() - 1)
		return endPhi{phi: e.phi}
	}
	last := phi.NumOperands() - 1
	e.pred, e.value = phi.Incoming()[last].id, phi.ops()[last].value
	phi.dropUse(last)
	phi.operands.Pop()
	phi.rareParts().incoming = phi.Incoming()[:last]
	return e
}

// setPred gives one entry of a phi a predecessor.
type setPred struct {
	phi, pred trace.ID
	index     int32
}

func (i *Inst) setPred(index int, pred *Block) {
	trace.Do(i.unit.rec, i.unit, setPred{i.id, pred.id, int32(index)})
}

func (e setPred) Apply(u *unit) setPred {
	pred := &u.values[e.phi].(*Inst).Incoming()[e.index]
	*pred, e.pred = u.values[e.pred].(*Block), (*pred).id
	return e
}

// Each edit that can move a line or an edge is a [trace.Placer].

func (e placeInst) Places(u *unit) (trace.Ref, trace.Reach) {
	inst := u.values[e.inst].(*Inst)
	return inst.Ref(), flowIf(inst.Op.IsTerminator())
}

func (e placeBlock) Places(*unit) (trace.Ref, trace.Reach) {
	if e.oneLine {
		return e.block.Ref(), trace.Flow
	}
	return trace.Ref{}, trace.AllLines
}

func (e setOperand) Places(u *unit) (trace.Ref, trace.Reach) {
	_, isBlock := u.valueOf(e.value).(*Block)
	return trace.Ref{}, flowIf(isBlock)
}

func flowIf(changes bool) trace.Reach {
	if changes {
		return trace.Flow
	}
	return trace.OneLine
}
