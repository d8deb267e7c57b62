package ir

import "slices"

// Props is everything about an operation but its type and operands.
type Props struct {
	Op       Opcode
	Pred     Predicate // icmp, fcmp
	RMW      RMWOp     // atomicrmw
	Ordering Ordering  // atomics and fences
	Failure  Ordering  // cmpxchg
	// OpenAlign says that the input gave neither the alignment nor a target, and that
	// LLVM would not assume what we do. It stays unprinted until something changes it.
	OpenAlign bool
	Flags     Flags
	Align     int64     // in bytes; set on every alloca and memory access
	ElemType  *Type     // what an alloca holds, what a getelementptr counts in
	Scope     string    // the syncscope of an atomic; the inrange of a constant getelementptr
	Indices   []int     // extractvalue, insertvalue
	Site      *CallSite // call, invoke, callbr
	Meta      Attachments
}

// CallSite is what a call states about its callee.
type CallSite struct {
	Signature
	FuncType *Type
	NumArgs  int
	Bundles  []Bundle
}

// Bundle is an operand bundle, whose operands follow the call's arguments.
type Bundle struct {
	Tag      string
	Operands int
}

// SharedProps are the Props of an instruction. Others have the same ones, so never assign to a
// field: change a copy from [Inst.Props], and call [Inst.SetProps].
type SharedProps = Props

// Props returns a copy of the instruction's.
func (i *Inst) Props() Props { return *i.SharedProps }

func (p *Props) equal(q *Props) bool {
	return p.Op == q.Op && p.Flags == q.Flags && p.Pred == q.Pred && p.Align == q.Align && p.ElemType == q.ElemType && p.Site == q.Site &&
		p.RMW == q.RMW && p.Ordering == q.Ordering && p.Failure == q.Failure && p.OpenAlign == q.OpenAlign && p.Scope == q.Scope &&
		slices.Equal(p.Meta, q.Meta) && slices.Equal(p.Indices, q.Indices)
}

// recentProps has those that were last asked for, by opcode and the latest first.
type recentProps [len(opcodeNames)][8]*SharedProps

// share returns a copy of props, which is an earlier one if that is quickly found.
func (r *room) share(props *Props) *SharedProps {
	if props.Site != nil { // which is the call's own
		return r.copyOf(props)
	}
	if r.recent == nil {
		r.recent = new(recentProps)
	}
	recent := &r.recent[props.Op]
	at := slices.IndexFunc(recent[:], func(p *Props) bool { return p != nil && p.equal(props) })
	if at < 0 {
		at = len(recent) - 1
		recent[at] = r.copyOf(props)
	}
	for ; at > 0; at-- {
		recent[at-1], recent[at] = recent[at], recent[at-1]
	}
	return recent[0]
}

func (r *room) copyOf(props *Props) *SharedProps {
	kept := r.props.New()
	*kept = *props
	return kept
}
