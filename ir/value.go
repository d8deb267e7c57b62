package ir

import (
	"slices"

	"wavestep/ir/slab"
	"wavestep/ir/trace"
)

// Value is anything an instruction can use: a [Local], a *[Const], a *[Global],
// an *[InlineAsm] or a *[MetadataValue].
type Value interface {
	Type() *Type
	// String spells the value as an operand, without its type: %x, @f, 7.
	String() string
}

// Local is a value that belongs to one function: an *[Arg], a *[Block] or an *[Inst].
type Local interface {
	Value
	ID() trace.ID
	Ref() trace.Ref
	Name() Name
	Pos() Pos
	Uses() []Use
	base() *local
}

// Pos is a place in the input, counted from 1. It is zero for what a pass made.
type Pos struct{ Line, Column int32 }

// Use is one operand of one instruction.
type Use struct {
	User  *Inst
	Index int
}

type local struct {
	unit *unit
	typ  *Type
	name spelling
	pos  Pos
	uses slab.List
	id   trace.ID
	born trace.Seq // of an instruction; it fills the room here
}

func (l *local) base() *local { return l }

// Type returns the type of the value.
func (l *local) Type() *Type { return l.typ }

// ID returns the identity that the value keeps for life.
func (l *local) ID() trace.ID { return l.id }

// Ref returns the value as the subject of an event.
func (l *local) Ref() trace.Ref { return trace.Ref{Space: trace.IRValue, ID: l.id} }

// Name returns the value's name. An unnamed value keeps its number while its
// neighbours come and go; only [Function.String] renumbers.
func (l *local) Name() Name { return l.unit.nameOf(l.name) }

// Pos returns where the input defines the value.
func (l *local) Pos() Pos { return l.pos }

// Uses returns the operands that hold the value, debug records aside. Edits
// reorder the slice, so clone it to edit while ranging over it.
func (l *local) Uses() []Use { return l.unit.uses.Of(l.uses) }

func (l *local) String() string { return string(l.AppendTo(make([]byte, 0, 64))) }

// AppendTo makes the value a [trace.Appender].
func (l *local) AppendTo(out []byte) []byte { return l.Name().appendTo(append(out, '%')) }

// Arg is a function's parameter.
type Arg struct {
	local
	fn    *Function
	index int
}

// Index returns the parameter's position, from 0.
func (a *Arg) Index() int { return a.index }

// Function returns the function that takes the parameter.
func (a *Arg) Function() *Function { return a.fn }

// Attrs returns the parameter's attributes.
func (a *Arg) Attrs() Attrs { return a.fn.global.Param(a.index) }

// InlineAsm is assembly text as a callee.
type InlineAsm struct {
	Text, Constraints                            string
	SideEffect, AlignStack, IntelDialect, Unwind bool
}

// Type returns the type of a callee.
func (a *InlineAsm) Type() *Type { return Pointer(FlatSpace) }

func (a *InlineAsm) String() string { return spell(a) }

// IsConstant reports whether v is a *Const or a *Global.
func IsConstant(v Value) bool {
	switch v.(type) {
	case *Const, *Global:
		return true
	}
	return false
}

// Same reports whether two values are one. Few constants are interned, so == is not enough.
func Same(a, b Value) bool {
	if a == b {
		return true
	}
	switch a := a.(type) {
	case *Global:
		b, ok := b.(*Global)
		return ok && a.Name == b.Name
	case *Const:
		b, ok := b.(*Const)
		return ok && a.kind == b.kind && a.typ == b.typ && a.bits == b.bits && a.text == b.text &&
			(a.wide == nil || a.wide.Cmp(b.wide) == 0) && slices.EqualFunc(a.elems, b.elems, Same) &&
			(a.expr == nil || a.expr.Op == b.expr.Op && a.expr.Flags == b.expr.Flags && a.expr.ElemType == b.expr.ElemType)
	}
	return false
}
