package parse

import (
	"math/bits"

	"wavestep/ir"
)

var (
	orderings = byName(ir.Unordered, ir.SeqCst)
	rmwOps    = byName(ir.RMWXchg, ir.RMWUSubSat)
)

func (p *parser) memoryOperands(props *ir.Props) *ir.Type {
	switch props.Op {
	case ir.Alloca:
		return p.alloca(props)
	case ir.GetElementPtr:
		var pointer *ir.Type
		props.ElemType, pointer = p.pointeeAndPointer()
		for p.push(p.value(pointer)); p.acceptComma(); {
			p.operand()
		}
		return addressType(p.body.operands)
	case ir.Fence:
		p.ordering(props)
		return ir.Void
	case ir.Load, ir.Store:
		return p.loadOrStore(props)
	}
	return p.readModifyWrite(props)
}

// pointeeAndPointer reads the two types that start a load or a getelementptr:
// "i32, ptr" or, as IR had it until 2015, just "i32*".
func (p *parser) pointeeAndPointer() (pointee, pointer *ir.Type) {
	first := p.dataType()
	if p.pointee != nil && !p.is(",") {
		return p.pointee, first
	}
	p.expect(",")
	return first, p.typ()
}

// addressType returns the type of a getelementptr: a vector if any operand is one.
func addressType(operands []ir.Value) *ir.Type {
	pointer := operands[0].Type()
	for _, v := range operands {
		if v.Type().IsVector() && pointer.IsPointer() {
			return v.Type().WithScalar(pointer)
		}
	}
	return pointer
}

func (p *parser) alloca(props *ir.Props) *ir.Type {
	props.ElemType = p.dataType()
	var space ir.AddrSpace
	more := p.acceptComma()
	if more && !p.is("align") && !p.is("addrspace") {
		p.operand()
		more = p.acceptComma()
	}
	if more && p.accept("align") {
		props.Align = p.alignment()
		more = p.acceptComma()
	}
	if more && !p.is("addrspace") {
		p.expected("the count, 'align' and 'addrspace' in that order")
	} else if more {
		space = p.addrSpace()
	}
	if props.Align == 0 {
		p.assumeAlign(props, props.ElemType, (*ir.DataLayout).PreferredAlign)
	}
	return ir.Pointer(space)
}

// assumeAlign fills in an alignment that the text leaves out.
func (p *parser) assumeAlign(props *ir.Props, t *ir.Type, of func(*ir.DataLayout, *ir.Type) int64) {
	props.Align = of(p.module.Layout, t)
	props.OpenAlign = p.neutral != nil && of(p.neutral, t) != props.Align
}

func (p *parser) loadOrStore(props *ir.Props) *ir.Type {
	atomic := p.accept("atomic")
	props.Flags |= p.flags(ir.Volatile)
	var moved *ir.Type
	result := ir.Void
	if props.Op == ir.Load {
		var pointer *ir.Type
		moved, pointer = p.pointeeAndPointer()
		p.push(p.value(pointer))
		result = moved
	} else {
		p.operandList(2)
		moved = p.body.operands[0].Type()
	}
	if atomic {
		p.ordering(props)
	}
	props.Align = p.optionalAlign()
	if props.Align == 0 && atomic {
		fail(p.lastEnd-1, "an atomic %v must state its alignment after this", props.Op)
	} else if props.Align == 0 {
		p.assumeAlign(props, moved, (*ir.DataLayout).Align)
	}
	return result
}

// readModifyWrite reads the rest of an atomicrmw or a cmpxchg.
func (p *parser) readModifyWrite(props *ir.Props) *ir.Type {
	if props.Op == ir.AtomicRMW {
		props.RMW = keyword(p, rmwOps, "an atomic operation, such as 'add' or 'xchg'")
		p.operandList(2)
	} else {
		p.operandList(3)
	}
	p.ordering(props)
	t := p.body.operands[1].Type()
	result := t
	if props.Op == ir.CmpXchg {
		props.Failure = keyword(p, orderings, "the ordering on failure, such as 'monotonic'")
		result = ir.Struct(false, t, ir.I1)
	}
	props.Align = p.optionalAlign()
	if props.Align == 0 {
		props.Align = 1 << bits.Len64(uint64(max(p.module.Layout.StoreSize(t), 1)-1))
	}
	return result
}

func (p *parser) ordering(props *ir.Props) {
	if p.accept("syncscope") {
		p.expect("(")
		props.Scope = p.str()
		p.expect(")")
	}
	props.Ordering = keyword(p, orderings, "an ordering, such as 'monotonic' or 'seq_cst'")
}

// optionalAlign reads ", align N", or returns 0.
func (p *parser) optionalAlign() int64 {
	if !p.acceptComma() {
		return 0
	}
	p.expect("align")
	return p.alignment()
}
