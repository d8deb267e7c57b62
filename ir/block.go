package ir

import (
	"cmp"
	"iter"
	"slices"
)

// Block is a basic block. As a value it is a label, used by terminators.
type Block struct {
	local
	fn          *Function
	prev, next  *Block
	first, last *Inst
	// phi, if set, has only phis before it. It is nearly always the last, so FirstNonPhi need not pass them all.
	phi     *Inst
	ordered bool // whether the instructions' order fields are current
}

// NewBlock returns an empty block that is not in the function yet. The name may be empty.
func (f *Function) NewBlock(name string) *Block {
	b := &Block{}
	f.unit.enroll(b, Label)
	if name != "" {
		b.name = f.unit.unique(name)
	}
	return b
}

// Function returns the function that holds the block, or nil if none does.
func (b *Block) Function() *Function { return b.fn }

// Prev returns the block before this one, or nil.
func (b *Block) Prev() *Block { return b.prev }

// Next returns the block after this one, or nil.
func (b *Block) Next() *Block { return b.next }

// First returns the first instruction, or nil.
func (b *Block) First() *Inst { return b.first }

// Last returns the last instruction, or nil.
func (b *Block) Last() *Inst { return b.last }

// Terminator returns the last instruction if it is a terminator. In the middle
// of a rewrite a block may have none.
func (b *Block) Terminator() *Inst {
	if b.last != nil && b.last.Op.IsTerminator() {
		return b.last
	}
	return nil
}

// Insts yields the instructions in order. The loop may erase the current one,
// and does not see what it inserts next to it.
func (b *Block) Insts() iter.Seq[*Inst] {
	return func(yield func(*Inst) bool) {
		for inst := b.first; inst != nil; {
			next := inst.next
			if !yield(inst) {
				return
			}
			inst = next
		}
	}
}

// Phis yields the phis at the top of the block, as [Block.Insts] does.
func (b *Block) Phis() iter.Seq[*Inst] {
	return func(yield func(*Inst) bool) {
		for inst := range b.Insts() {
			if inst.Op != Phi || !yield(inst) {
				return
			}
		}
	}
}

// FirstNonPhi returns the first instruction that is not a phi, or nil.
func (b *Block) FirstNonPhi() *Inst {
	inst := cmp.Or(b.phi, b.first)
	for inst != nil && inst.Op == Phi {
		inst = inst.next
	}
	return inst
}

// Succs returns the block's successors, one for each edge.
func (b *Block) Succs() []*Block {
	return b.appendSuccs(make([]*Block, 0, 2)) // inlined, and so mostly on the caller's stack
}

func (b *Block) appendSuccs(succs []*Block) []*Block {
	if term := b.Terminator(); term != nil {
		for _, op := range term.ops() {
			if succ, ok := b.unit.valueOf(op.value).(*Block); ok {
				succs = append(succs, succ)
			}
		}
	}
	return succs
}

// Preds returns the block's predecessors, one for each edge, ordered by ID.
func (b *Block) Preds() []*Block {
	preds := make([]*Block, b.uses.Len())
	for i, use := range b.Uses() {
		preds[i] = use.User.block
	}
	slices.SortFunc(preds, func(x, y *Block) int { return cmp.Compare(x.id, y.id) })
	return preds
}

// Instructions are numbered with gaps, so that most insertions keep the order
// of a block known. A run of insertions before one instruction takes small steps.
const (
	orderGap  = 1 << 32
	orderStep = 1 << 16
)

// place numbers an instruction that has just been linked in.
func (b *Block) place(inst *Inst) {
	var low uint64
	if inst.prev != nil {
		low = inst.prev.order
	}
	switch {
	case inst.next == nil:
		inst.order = low + orderGap
	case inst.prev == nil && inst.next.order > 2*orderStep:
		inst.order = inst.next.order - orderStep
	case inst.next.order > low+1:
		inst.order = low + min((inst.next.order-low)/2, orderStep)
	default:
		b.ordered = false
	}
}

// Precedes reports whether i comes before other, which is in the same block.
func (i *Inst) Precedes(other *Inst) bool {
	if b := i.block; !b.ordered {
		order := uint64(0)
		for inst := b.first; inst != nil; inst = inst.next {
			order += orderGap
			inst.order = order
		}
		b.ordered = true
	}
	return i.order < other.order
}
