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
	if l := localOf(i.ops[index].value); l != nil {
		if n := len(l.uses); n == cap(l.uses) && n < fewUses {
			l.uses = append(i.unit.uses.Take(max(2*n, 1))[:0], l.uses...)
		}
		i.ops[index].slot = len(l.uses)
		l.uses = append(l.uses, Use{i, index})
	}
}

// fewUses is how long a list of uses grows within the function's room.
const fewUses = 4

func (i *Inst) dropUse(index int) {
	i.unit.revision++
	if l := localOf(i.ops[index].value); l != nil {
		slot := i.ops[index].slot
		moved := l.uses[len(l.uses)-1]
		l.uses[slot], moved.User.ops[moved.Index].slot = moved, slot
		l.uses = l.uses[:len(l.uses)-1]
	}
}

func (i *Inst) addUses() {
	for index := range i.ops {
		i.addUse(index)
	}
}

func (i *Inst) dropUses() {
	i.unit.revision++ // it may have no operand
	for index := range i.ops {
		i.dropUse(index)
	}
}

// linkInst puts an instruction into a block, before next or at the end.
type linkInst struct {
	inst, next *Inst
	block      *Block
}

func (e linkInst) Redo() {
	inst, b := e.inst, e.block
	after := &b.last
	if e.next != nil {
		after = &e.next.prev
	}
	before := &b.first
	if *after != nil {
		before = &(*after).next
	}
	inst.block, inst.prev, inst.next = b, *after, e.next
	*before, *after = inst, inst
	b.place(inst)
	if inst.Op == Phi && inst.prev == b.phi {
		b.phi = inst
	} else if inst.Op != Phi && inst.next != nil && inst.next.Op == Phi {
		b.phi = nil
	}
	inst.addUses()
}

func (e linkInst) Undo() {
	inst, b := e.inst, e.block
	inst.dropUses()
	if b.phi == inst {
		b.phi = inst.prev
	}
	before, after := &b.first, &b.last
	if inst.prev != nil {
		before = &inst.prev.next
	}
	if inst.next != nil {
		after = &inst.next.prev
	}
	*before, *after = inst.next, inst.prev
	inst.block, inst.prev, inst.next = nil, nil, nil
}

// linkBlock puts a block into a function, before next or at the end.
type linkBlock struct {
	block, next *Block
	fn          *Function
	oneLine     bool // whether the block is empty, and not the first
}

func newLinkBlock(b, next *Block, f *Function) linkBlock {
	return linkBlock{b, next, f, b.first == nil && f.first != b && f.first != next}
}

func (e linkBlock) Redo() {
	b, f := e.block, e.fn
	b.fn, b.prev, b.next = f, f.last, e.next
	if e.next != nil {
		b.prev = e.next.prev
	}
	f.join(b.prev, b)
	f.join(b, b.next)
}

func (e linkBlock) Undo() {
	b := e.block
	e.fn.join(b.prev, b.next)
	b.fn, b.prev, b.next = nil, nil, nil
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

// swapOperand holds whichever value the operand does not have now.
type swapOperand struct {
	use   Use
	other Value
}

func (e *swapOperand) Redo() {
	user, index := e.use.User, e.use.Index
	user.dropUse(index)
	user.ops[index].value, e.other = e.other, user.ops[index].value
	user.addUse(index)
}

func (e *swapOperand) Undo() { e.Redo() }

// appendIncoming adds the last entry of a phi.
type appendIncoming struct {
	phi   *Inst
	value Value
	pred  *Block
}

func (e appendIncoming) Redo() {
	phi := e.phi
	phi.ops, phi.rareParts().incoming = append(phi.ops, operand{value: e.value}), append(phi.Incoming(), e.pred)
	phi.addUse(len(phi.ops) - 1)
}

func (e appendIncoming) Undo() {
	phi, last := e.phi, len(e.phi.ops)-1
	phi.dropUse(last)
	phi.ops, phi.rare.incoming = phi.ops[:last], phi.rare.incoming[:last]
}

// swapPred holds whichever predecessor a phi's entry does not have now.
type swapPred struct {
	use   Use
	other *Block
}

func (e *swapPred) Redo() {
	pred := &e.use.User.rare.incoming[e.use.Index]
	*pred, e.other = e.other, *pred
}

func (e *swapPred) Undo() { e.Redo() }

// Each edit that can move a line or an edge is a [trace.Placer].

func (e linkInst) Places() (trace.Ref, trace.Reach) {
	return e.inst.Ref(), flowIf(e.inst.Op.IsTerminator())
}

func (e linkBlock) Places() (trace.Ref, trace.Reach) {
	if e.oneLine {
		return e.block.Ref(), trace.Flow
	}
	return trace.Ref{}, trace.AllLines
}

func (e *swapOperand) Places() (trace.Ref, trace.Reach) {
	_, isBlock := e.other.(*Block)
	return trace.Ref{}, flowIf(isBlock)
}

func flowIf(changes bool) trace.Reach {
	if changes {
		return trace.Flow
	}
	return trace.OneLine
}
