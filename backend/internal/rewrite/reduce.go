package rewrite

import (
	"math/big"
	"slices"

	"wavestep/ir"
)

// IsInt reports whether v is the scalar integer constant n.
func IsInt(v ir.Value, n int64) bool {
	c := intConst(v)
	if c != nil && c.Type().Bits > 64 {
		return c.SignedBig().Cmp(big.NewInt(n)) == 0
	}
	return c != nil && (c.Int() == n || c.Bits() == uint64(n))
}

func intConst(v ir.Value) *ir.Const {
	if c, ok := v.(*ir.Const); ok && c.Kind() == ir.IntConst {
		return c
	}
	return nil
}

// Log2 returns the exponent of a constant that is a power of two.
func Log2(v ir.Value) (int64, bool) {
	if c := intConst(v); c != nil && !c.IsZero() {
		n := c.Big()
		return int64(n.BitLen() - 1), n.TrailingZeroBits() == uint(n.BitLen()-1)
	}
	return 0, false
}

// WithConst returns the operands of v if it applies op to something and a constant.
func WithConst(v ir.Value, op ir.Opcode) (ir.Value, *ir.Const) {
	if inst := ir.As(v, op); inst != nil {
		if c := intConst(inst.Operand(1)); c != nil {
			return inst.Operand(0), c
		}
	}
	return nil, nil
}

// Defined returns zero for undef or poison, and any other value itself.
func Defined(v ir.Value) ir.Value {
	if ir.IsUndefined(v) {
		return ir.Zero(v.Type())
	}
	return v
}

// Reduce returns a simpler value for an operation, which it may build, or nil if it knows none.
//
// Integer arithmetic takes undef and poison as zero. Lowering packs lanes into
// shared registers, where a spreading poison would spoil the neighbours.
func (b Builder) Reduce(props ir.Props, t *ir.Type, operands []ir.Value) ir.Value {
	arithmetic := t.IsInt() && (props.Op.IsBinary() || props.Op.IsCast())
	if arithmetic && slices.ContainsFunc(operands, ir.IsUndefined) {
		defined := make([]ir.Value, len(operands))
		for i, v := range operands {
			defined[i] = Defined(v)
		}
		return b.Make(props, t, defined...)
	}
	if v := ir.Fold(props, t, operands...); v != nil {
		if arithmetic {
			v = Defined(v)
		}
		if c, ok := v.(*ir.Const); !ok || c.Kind() != ir.ExprConst {
			return v
		}
	}
	switch op := props.Op; {
	case op.IsBinary() && t.IsInt():
		return b.reduceBinary(op, operands[0], operands[1])
	case op.IsCast():
		return b.reduceCast(op, operands[0], t)
	case op == ir.ICmp && t == ir.I1:
		return b.reduceCompare(props.Pred, operands[0], operands[1])
	case op == ir.Select:
		return b.reduceSelect(operands[0], operands[1], operands[2])
	case op == ir.ExtractElement:
		return b.reduceElement(operands[0], intConst(operands[1]))
	case op == ir.ExtractValue:
		return reduceMember(operands[0], props.Indices)
	case op == ir.GetElementPtr && t == operands[0].Type():
		if !slices.ContainsFunc(operands[1:], func(index ir.Value) bool { return !IsInt(index, 0) }) {
			return operands[0]
		}
	}
	return nil
}

func (b Builder) reduceBinary(op ir.Opcode, x, y ir.Value) ir.Value {
	associative := op == ir.Add || op == ir.Mul || op == ir.And || op == ir.Or || op == ir.Xor
	shift := op == ir.Shl || op == ir.LShr || op == ir.AShr
	t := x.Type()
	switch {
	case associative && intConst(x) != nil && intConst(y) == nil:
		return b.Op(op, y, x)
	case x == y && (op == ir.And || op == ir.Or):
		return x
	case x == y && (op == ir.Sub || op == ir.Xor), shift && IsInt(x, 0):
		return ir.Zero(t)
	case intConst(y) == nil:
		return nil
	case IsInt(y, 0) && (op == ir.And || op == ir.Mul), IsInt(y, -1) && op == ir.Or:
		return y
	case IsInt(y, 0) && (associative || shift || op == ir.Sub), IsInt(y, -1) && op == ir.And:
		return x
	case op == ir.Sub:
		return b.Op(ir.Add, x, b.Negate(y))
	case shift:
		return b.reduceShift(op, x, intConst(y))
	}
	if exponent, ok := Log2(y); ok && op == ir.Mul {
		return b.OpInt(ir.Shl, x, exponent)
	}
	if inner, c := WithConst(x, op); c != nil && associative && inner != x {
		return b.Op(op, inner, b.Op(op, c, y))
	}
	if compare, ok := x.(*ir.Inst); ok && op == ir.Xor && (compare.Op == ir.ICmp || compare.Op == ir.FCmp) && len(compare.Uses()) <= 1 {
		return b.Compare(compare.Pred.Inverse(), compare.Operand(0), compare.Operand(1))
	}
	return nil
}

func (b Builder) reduceShift(op ir.Opcode, x ir.Value, count *ir.Const) ir.Value {
	t := x.Type()
	width, n := uint64(t.Bits), count.Bits()
	if n >= width {
		return ir.Zero(t)
	}
	if inner, c := WithConst(x, op); c != nil && c.Bits() < width {
		if sum := n + c.Bits(); sum < width || op == ir.AShr {
			return b.OpInt(op, inner, int64(min(sum, width-1)))
		}
		return ir.Zero(t)
	}
	// A mask of only the bits that the shift drops does nothing.
	if inner, mask := WithConst(x, ir.And); mask != nil && op == ir.Shl && width <= 64 && ^mask.Bits()<<(64-width+n) == 0 {
		return b.Op(op, inner, count)
	}
	if inner, c := WithConst(x, ir.Shl); c != nil && op == ir.AShr && c.Bits() == n {
		if load := narrowLoad(inner); load != nil && uint64(load.Type().Bits) == width-n {
			return b.Cast(ir.SExt, load, t)
		}
	}
	return nil
}

// narrowLoad returns the load that v extends, or nil.
func narrowLoad(v ir.Value) *ir.Inst {
	if extension, ok := v.(*ir.Inst); ok && (extension.Op == ir.ZExt || extension.Op == ir.SExt) {
		return ir.As(extension.Operand(0), ir.Load)
	}
	return nil
}

func (b Builder) reduceCast(op ir.Opcode, x ir.Value, t *ir.Type) ir.Value {
	if x.Type() == t {
		return x
	}
	inner, ok := x.(*ir.Inst)
	if !ok {
		return nil
	}
	if masked, mask := WithConst(x, ir.And); mask != nil && op == ir.Trunc && t.Bits < 64 && ^mask.Bits()<<(64-t.Bits) == 0 {
		return b.Cast(op, masked, t)
	}
	if !inner.Op.IsCast() {
		return nil
	}
	source := inner.Operand(0)
	roundTrip := source.Type() == t && b.Layout.Bits(x.Type()) == b.Layout.Bits(t)
	switch first := inner.Op; {
	case op == ir.BitCast && first == ir.BitCast && (source.Type() == t || !source.Type().IsVector() && !t.IsVector()):
		return b.Cast(op, source, t)
	case roundTrip && (op == ir.PtrToInt && first == ir.IntToPtr || op == ir.IntToPtr && first == ir.PtrToInt):
		return source
	case !t.IsInt() || !source.Type().IsInt():
	case op == ir.Trunc && (first == ir.ZExt || first == ir.SExt) && (source.Type() == t || isWord(t)):
		return b.Resize(first, source, t)
	}
	return nil
}

// isWord reports whether an integer type fills whole registers. No reduction makes a cast to any other.
func isWord(t *ir.Type) bool { return t == ir.I32 || t == ir.I64 }

func (b Builder) reduceCompare(pred ir.Predicate, x, y ir.Value) ir.Value {
	switch {
	case ir.Same(x, y) && !ir.IsUndefined(x):
		return ir.ConstBool(pred == ir.IntEQ || pred == ir.IntUGE || pred == ir.IntULE || pred == ir.IntSGE || pred == ir.IntSLE)
	case intConst(x) != nil && intConst(y) == nil:
		return b.Compare(pred.Swapped(), y, x)
	case !IsInt(y, 0):
		return nil
	case pred == ir.IntULT || pred == ir.IntUGE:
		return ir.ConstBool(pred == ir.IntUGE)
	}
	extension, ok := x.(*ir.Inst)
	if ok && (extension.Op == ir.ZExt || extension.Op == ir.SExt) && extension.Operand(0).Type() == ir.I1 {
		switch pred {
		case ir.IntNE:
			return extension.Operand(0)
		case ir.IntEQ:
			return b.Not(extension.Operand(0))
		}
	}
	return nil
}

func (b Builder) reduceSelect(cond, then, otherwise ir.Value) ir.Value {
	switch {
	case IsInt(cond, 1) || ir.Same(then, otherwise) || ir.Same(otherwise, ir.Poison(then.Type())):
		return then
	case IsInt(cond, 0) || ir.Same(then, ir.Poison(then.Type())):
		return otherwise
	}
	return nil
}

func (b Builder) reduceElement(vector ir.Value, index *ir.Const) ir.Value {
	if index == nil || index.Bits() >= uint64(vector.Type().Len) {
		return nil
	}
	lane := int(index.Bits())
	for {
		insert := ir.As(vector, ir.InsertElement)
		if insert == nil || intConst(insert.Operand(2)) == nil {
			break
		}
		if IsInt(insert.Operand(2), int64(lane)) {
			return insert.Operand(1)
		}
		vector = insert.Operand(0)
	}
	if c, ok := vector.(*ir.Const); ok {
		return c.Member(lane)
	}
	if cast := ir.As(vector, ir.BitCast); cast != nil && vector.Type() == ir.Vector(2, ir.I32) {
		if wide, ok := cast.Operand(0).(*ir.Inst); ok && (wide.Op == ir.ZExt || wide.Op == ir.SExt) && wide.Operand(0).Type() == ir.I32 {
			switch low := wide.Operand(0); {
			case lane == 0:
				return low
			case wide.Op == ir.SExt:
				return b.Sign(low)
			}
			return ir.Zero(ir.I32)
		}
	}
	return nil
}

func reduceMember(aggregate ir.Value, path []int) ir.Value {
	for insert := ir.As(aggregate, ir.InsertValue); insert != nil; insert = ir.As(insert.Operand(0), ir.InsertValue) {
		if slices.Equal(insert.Indices, path) {
			return insert.Operand(1)
		}
		if n := min(len(path), len(insert.Indices)); slices.Equal(insert.Indices[:n], path[:n]) {
			break
		}
	}
	return nil
}
