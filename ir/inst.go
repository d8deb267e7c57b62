package ir

import (
	"wavestep/ir/slab"
	"wavestep/ir/trace"
)

// handle stands for a value within a unit: a local's ID or, complemented, a place among the unit's other values.
type handle int32

func (u *unit) handleOf(v Value) handle {
	if l := localOf(v); l != nil && l.unit == u {
		return handle(l.id)
	}
	u.others = append(u.others, v)
	return ^handle(len(u.others) - 1)
}

func (u *unit) valueOf(h handle) Value {
	if h < 0 {
		return u.others[^h]
	}
	return u.values[h]
}

type operand struct {
	value handle
	slot  int32 // the place of this use in the value's use list
}

// Inst is an instruction, and the value it computes.
type Inst struct {
	local
	*SharedProps
	block      *Block
	prev, next *Inst
	order      uint64
	operands   slab.List
	rare       int32 // from 1, its place among the unit's rare parts
	origin     trace.ID
}

// rareParts is what most instructions lack.
type rareParts struct {
	incoming []*Block
	records  []*DebugRecord
}

// rareParts returns them for writing.
func (i *Inst) rareParts() *rareParts {
	if i.rare == 0 {
		i.unit.rare = append(i.unit.rare, &rareParts{})
		i.rare = int32(len(i.unit.rare))
	}
	return i.unit.rare[i.rare-1]
}

func (i *Inst) ops() []operand { return i.unit.operands.Of(i.operands) }

// NewInst returns an instruction that is in no block yet. Passes use a [Builder].
func (f *Function) NewInst(props Props, t *Type, operands ...Value) *Inst {
	u := f.unit
	inst := u.insts.New()
	u.enroll(inst, t)
	inst.SharedProps, inst.operands, inst.born = u.share(&props), u.operands.New(len(operands)), trace.NoEvent
	ops := inst.ops()
	for i, v := range operands {
		ops[i].value = u.handleOf(v)
	}
	return inst
}

// Block returns the block that holds the instruction, or nil if it is erased.
func (i *Inst) Block() *Block { return i.block }

// Prev returns the instruction before this one in its block, or nil.
func (i *Inst) Prev() *Inst { return i.prev }

// Next returns the instruction after this one in its block, or nil.
func (i *Inst) Next() *Inst { return i.next }

// Born returns the event that inserted the instruction, or NoEvent if the input has it.
func (i *Inst) Born() trace.Seq { return i.born }

// Origin returns the instruction that this one was made from, or nil.
func (i *Inst) Origin() *Inst {
	origin, _ := i.unit.values[i.origin].(*Inst)
	return origin
}

// NumOperands returns the number of operands; [Opcode] lists their roles.
func (i *Inst) NumOperands() int { return i.operands.Len() }

// Operand returns one operand. An erased instruction still has its operands.
func (i *Inst) Operand(index int) Value { return i.unit.valueOf(i.ops()[index].value) }

// Operands returns a copy of the operands.
func (i *Inst) Operands() []Value { return i.operandRange(0, i.NumOperands()) }

func (i *Inst) operandRange(from, to int) []Value {
	values := make([]Value, to-from)
	for k := range values {
		values[k] = i.Operand(from + k)
	}
	return values
}

// Incoming returns a phi's predecessor for each operand. The caller must not change it.
func (i *Inst) Incoming() []*Block {
	if i.rare == 0 {
		return nil
	}
	return i.rareParts().incoming
}

// IncomingFrom returns the value that a phi takes from a predecessor, or nil.
func (i *Inst) IncomingFrom(pred *Block) Value {
	for k, b := range i.Incoming() {
		if b == pred {
			return i.Operand(k)
		}
	}
	return nil
}

// Callee returns the function that a call names. It returns nil for an indirect
// call, inline assembly and any other instruction.
func (i *Inst) Callee() *Global {
	if i.Op.IsCall() {
		if g, ok := i.Operand(0).(*Global); ok && g.Kind == FunctionGlobal && g.ValueType == i.Site.FuncType {
			return g
		}
	}
	return nil
}

// Intrinsic returns the intrinsic that the instruction calls, if any.
func (i *Inst) Intrinsic() Intrinsic {
	if callee := i.Callee(); callee != nil {
		return callee.Intrinsic
	}
	return NotIntrinsic
}

// Arg returns one argument of a call.
func (i *Inst) Arg(index int) Value { return i.Operand(1 + index) }

// Args returns a copy of a call's arguments.
func (i *Inst) Args() []Value { return i.operandRange(1, 1+i.Site.NumArgs) }

// Address returns the pointer of a load, a store or an atomic operation, or nil.
func (i *Inst) Address() Value {
	switch i.Op {
	case Load, CmpXchg, AtomicRMW:
		return i.Operand(0)
	case Store:
		return i.Operand(1)
	}
	return nil
}

// AccessType returns the type that an instruction with an Address moves.
func (i *Inst) AccessType() *Type {
	switch i.Op {
	case Store:
		return i.Operand(0).Type()
	case CmpXchg:
		return i.Operand(1).Type()
	}
	return i.typ
}

// IsSimple reports whether a memory access is neither volatile nor atomic.
func (i *Inst) IsSimple() bool { return i.Ordering == NotAtomic && !i.Flags.Has(Volatile) }

// Mask returns the lanes that a shufflevector picks, with -1 for poison.
func (i *Inst) Mask() []int {
	mask := make([]int, i.typ.Len)
	for lane := range mask {
		mask[lane] = -1
		if c := Number(i.Operand(2).(*Const).Member(lane)); c != nil {
			mask[lane] = int(c.Bits())
		}
	}
	return mask
}

// String returns the name of the result or, where there is none, the instruction in brief.
func (i *Inst) String() string { return string(i.AppendTo(make([]byte, 0, 64))) }

// AppendTo makes the instruction a [trace.Appender].
func (i *Inst) AppendTo(out []byte) []byte {
	switch {
	case i.typ != Void:
		return i.local.AppendTo(out)
	case i.Op == Store:
		return trace.Append(append(out, "the store to "...), i.Address())
	case i.Callee() != nil:
		return trace.Append(append(out, "the call to "...), i.Callee())
	}
	return append(append(out, "the "...), i.Op.String()...)
}

// As returns v if it is an instruction with this opcode, and otherwise nil.
func As(v Value, op Opcode) *Inst {
	if inst, ok := v.(*Inst); ok && inst.Op == op {
		return inst
	}
	return nil
}

// AsIntrinsic returns v if it is a call of this intrinsic, and otherwise nil.
func AsIntrinsic(v Value, in Intrinsic) *Inst {
	if call := As(v, Call); call != nil && call.Intrinsic() == in {
		return call
	}
	return nil
}
