package expand

import (
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// Addresses leaves only getelementptrs that add one number of bytes, with the
// constant part outermost, and casts between pointers and integers of their width.
var Addresses = Rule{"address", "an address is a base plus bytes", func(inst *ir.Inst) Expansion {
	layout := inst.Block().Function().Layout()
	switch {
	case inst.Op == ir.GetElementPtr && !isPlainOffset(inst, layout):
		return One(offsetInBytes)
	case inst.Op == ir.PtrToAddr, inst.Op == ir.PtrToInt && layout.Bits(inst.Type()) != layout.Bits(inst.Operand(0).Type()):
		return One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
			return b.Resize(ir.ZExt, b.Bits(inst.Operand(0)), inst.Type())
		})
	case inst.Op == ir.IntToPtr && layout.Bits(inst.Type()) != layout.Bits(inst.Operand(0).Type()):
		return One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
			return b.FromBits(b.Resize(ir.ZExt, inst.Operand(0), ir.Int(int(layout.Bits(inst.Type())))), inst.Type())
		})
	case inst.Intrinsic() == ir.LLVMPtrmask:
		return One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
			return b.FromBits(b.Op(ir.And, b.Bits(inst.Arg(0)), inst.Arg(1)), inst.Type())
		})
	}
	return nil
}}

func isPlainOffset(gep *ir.Inst, layout *ir.DataLayout) bool {
	if gep.ElemType != ir.I8 || gep.NumOperands() != 2 || gep.Operand(1).Type().Bits != layout.IndexBits(gep.Type().Space) {
		return false
	}
	base, _ := constantPart(gep.Operand(0))
	return base == gep.Operand(0)
}

// constantPart parts a pointer into a base and a constant number of bytes. A flat
// pointer stays whole, since the hardware picks the address space by the base alone.
func constantPart(pointer ir.Value) (ir.Value, int64) {
	gep := ir.As(pointer, ir.GetElementPtr)
	if gep != nil && gep.Type().Space != ir.FlatSpace && gep.ElemType == ir.I8 && gep.NumOperands() == 2 {
		if c := ir.Number(gep.Operand(1)); c != nil {
			return gep.Operand(0), c.Int()
		}
	}
	return pointer, 0
}

func offsetInBytes(b rewrite.Builder, gep *ir.Inst) ir.Value {
	pointer, constant := constantPart(gep.Operand(0))
	own, terms := b.Layout.Offsets(gep.ElemType, gep.Operands()[1:])
	constant += own
	t := ir.Int(b.Layout.IndexBits(gep.Type().Space))
	for _, term := range terms {
		var index ir.Value
		if gep.Type().Space == ir.FlatSpace {
			index = b.Resize(ir.SExt, term.Index, t)
		} else {
			var addend int64
			index, addend = indexParts(b, term.Index, t)
			constant += addend * term.Stride
		}
		pointer = b.Offset(pointer, b.OpInt(ir.Mul, index, term.Stride))
	}
	return b.OffsetBy(pointer, constant)
}

// indexParts returns an index of type t as a variable and a constant. It looks into a
// narrower sum only where that is known not to wrap. Unrolled loops then share one address.
func indexParts(b rewrite.Builder, index ir.Value, t *ir.Type) (ir.Value, int64) {
	sum, extension, noWrap := index, ir.SExt, ir.NSW
	switch cast, _ := index.(*ir.Inst); {
	case cast == nil || index.Type() != t:
	case cast.Op == ir.SExt:
		sum = cast.Operand(0)
	case cast.Op == ir.ZExt:
		sum, extension, noWrap = cast.Operand(0), ir.ZExt, ir.NUW
	}
	for _, op := range [...]ir.Opcode{ir.Add, ir.Or} {
		rest, c := rewrite.WithConst(sum, op)
		if c == nil || sum.Type().Bits > t.Bits {
			continue
		}
		switch flags := sum.(*ir.Inst).Flags; {
		case !flags.Has(ir.Disjoint) && (op == ir.Or || sum.Type() != t && !flags.Has(noWrap)):
		case extension == ir.ZExt:
			return b.Resize(extension, rest, t), int64(c.Bits())
		default:
			return b.Resize(extension, rest, t), c.Int()
		}
	}
	return b.Resize(ir.SExt, index, t), 0
}

// KnownSpaces makes a flat access through a cast from another space an access to that space.
var KnownSpaces = Rule{"address-space", "its flat pointer comes from a known address space", func(inst *ir.Inst) Expansion {
	if address := inst.Address(); address == nil || address.Type().Space != ir.FlatSpace || castBehind(address) == nil {
		return nil
	}
	return func(b rewrite.Builder, inst *ir.Inst) []ir.Value {
		operands, at := inst.Operands(), 0
		if inst.Op == ir.Store {
			at = 1
		}
		operands[at] = inOwnSpace(b, operands[at])
		return []ir.Value{b.Add(inst.Props(), inst.Type(), operands...)}
	}
}}

// longestChain bounds the getelementptrs that are repeated for one access.
const longestChain = 8

// castBehind returns the address space cast that a pointer is an offset from, or nil.
func castBehind(pointer ir.Value) *ir.Inst {
	for range longestChain {
		gep := ir.As(pointer, ir.GetElementPtr)
		if gep == nil {
			break
		}
		pointer = gep.Operand(0)
	}
	return ir.As(pointer, ir.AddrSpaceCast)
}

func inOwnSpace(b rewrite.Builder, pointer ir.Value) ir.Value {
	step := pointer.(*ir.Inst)
	if step.Op == ir.AddrSpaceCast {
		return step.Operand(0)
	}
	operands := step.Operands()
	operands[0] = inOwnSpace(b, operands[0])
	return b.Make(ir.Props{Op: ir.GetElementPtr, ElemType: step.ElemType}, operands[0].Type(), operands...)
}

// ConstantExpressions turns each constant expression that an instruction uses into instructions.
func ConstantExpressions(f *ir.Function) {
	for _, inst := range f.InstList() {
		// A phi must have one value for a predecessor, however many edges come from it.
		var fromPred map[*ir.Block]ir.Value
		for k := range inst.NumOperands() {
			if !hasExpression(inst.Operand(k)) {
				continue
			}
			rewrite.Step(f, "constant-expression", inst, func() {
				if inst.Op != ir.Phi {
					inst.SetOperand(k, compute(ir.NewBuilder(ir.Before(inst), inst), inst.Operand(k)))
					return
				}
				if fromPred == nil {
					fromPred = map[*ir.Block]ir.Value{}
				}
				pred := inst.Incoming()[k]
				if fromPred[pred] == nil {
					fromPred[pred] = compute(ir.NewBuilder(ir.Before(pred.Terminator()), inst), inst.Operand(k))
				}
				inst.SetOperand(k, fromPred[pred])
			}, "instructions compute the constant expression in %v", inst)
		}
	}
}

func hasExpression(v ir.Value) bool {
	c, ok := v.(*ir.Const)
	if !ok {
		return false
	}
	_, members := c.Expr()
	return c.Kind() == ir.ExprConst || slices.ContainsFunc(members, hasExpression)
}

func compute(b *ir.Builder, v ir.Value) ir.Value {
	if !hasExpression(v) {
		return v
	}
	c, t := v.(*ir.Const), v.Type()
	if props, operands := c.Expr(); c.Kind() == ir.ExprConst {
		operands = slices.Clone(operands)
		for k, operand := range operands {
			operands[k] = compute(b, operand)
		}
		return b.Add(ir.Props{Op: props.Op, ElemType: props.ElemType}, t, operands...)
	}
	var whole ir.Value = ir.Poison(t)
	for i := range t.Members() {
		if member := compute(b, c.Member(i)); t.IsVector() {
			whole = b.InsertElement(whole, member, i)
		} else {
			whole = b.InsertValue(whole, member, i)
		}
	}
	return whole
}
