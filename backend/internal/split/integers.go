package split

import (
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// Integers holds each integer narrower than 32 bits in an i32, one between 32
// and 64 in an i64, and a wider one in several i32, lowest first. The bits above
// the integer's own are arbitrary. Arithmetic on i1 becomes logic.
//
// The function must have no vector arithmetic, and of odd widths no division, no
// conversion to or from floats, and no intrinsic that computes.
func Integers(f *ir.Function) {
	n := &integers{}
	n.run(f, "split-integers", n)
}

type integers struct{ splitter }

func (*integers) splits(t *ir.Type) bool {
	return t.IsInt() && t != ir.I1 && t != ir.I32 && t != ir.I64
}

func (*integers) partTypes(t *ir.Type) []*ir.Type {
	if 32 < t.Bits && t.Bits <= 64 {
		return []*ir.Type{ir.I64}
	}
	return slices.Repeat([]*ir.Type{ir.I32}, (t.Bits+31)/32)
}

func isWide(t *ir.Type) bool { return t.Bits > 64 }

func (n *integers) takeApart(b rewrite.Builder, v ir.Value) []ir.Value {
	t, types := v.Type(), n.partTypes(v.Type())
	switch {
	case ir.IsUndefined(v):
		return slices.Repeat([]ir.Value{ir.Undef(types[0])}, len(types))
	case isWide(t):
		return b.Dwords(v)
	case ir.IsConstant(v): // Small negative constants stay small.
		return []ir.Value{b.Cast(ir.SExt, v, types[0])}
	}
	return []ir.Value{b.Cast(ir.ZExt, v, types[0])}
}

func (*integers) putTogether(b rewrite.Builder, t *ir.Type, parts []ir.Value) ir.Value {
	return b.Join(t, parts...)
}

func (n *integers) concerns(inst *ir.Inst) bool {
	switch inst.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.LShr, ir.AShr, ir.ICmp:
		return n.touches(inst) || inst.Operand(0).Type() == ir.I1
	case ir.And, ir.Or, ir.Xor, ir.Select, ir.Trunc, ir.ZExt, ir.SExt:
		return n.touches(inst)
	case ir.BitCast:
		return n.touches(inst) && (inst.Type().IsVector() || inst.Operand(0).Type().IsVector())
	}
	return false
}

func (n *integers) rewrite(b rewrite.Builder, inst *ir.Inst) []ir.Value {
	t, x := inst.Type(), inst.Operand(0)
	switch {
	case inst.Op == ir.Select:
		return choose(b, x, n.parts(b, inst.Operand(1)), n.parts(b, inst.Operand(2)))
	case inst.Op == ir.BitCast && t.IsVector():
		return []ir.Value{b.Vector(n.parts(b, x)...)}
	case inst.Op == ir.BitCast:
		parts := make([]ir.Value, x.Type().Len)
		for i := range parts {
			parts[i] = b.Element(x, i)
		}
		return parts
	case inst.Op.IsCast():
		return n.resize(b, inst.Op, x, t)
	case inst.Op == ir.ICmp:
		return []ir.Value{n.compare(b, inst.Pred, x, inst.Operand(1))}
	case t == ir.I1:
		return []ir.Value{logic(b, inst.Op, x, inst.Operand(1))}
	}
	return n.binary(b, inst.Op, x, inst.Operand(1))
}

// extended returns the parts of an integer, with the spare bits filled by ZExt or SExt.
func (n *integers) extended(b rewrite.Builder, extend ir.Opcode, v ir.Value) []ir.Value {
	if v.Type() == ir.I1 {
		return []ir.Value{b.Cast(extend, v, ir.I32)}
	}
	parts := slices.Clone(n.parts(b, v))
	top := &parts[len(parts)-1]
	width := (*top).Type().Bits
	spare := len(parts)*width - v.Type().Bits
	if extend == ir.ZExt {
		*top = b.Low(*top, width-spare)
	} else {
		*top = b.OpInt(ir.AShr, b.OpInt(ir.Shl, *top, int64(spare)), int64(spare))
	}
	return parts
}

// resize truncates or extends an integer to the parts of type t.
func (n *integers) resize(b rewrite.Builder, op ir.Opcode, v ir.Value, t *ir.Type) []ir.Value {
	parts := n.parts(b, v)
	if op != ir.Trunc {
		parts = n.extended(b, op, v)
	}
	types := n.partTypes(t)
	switch {
	case t == ir.I1:
		return []ir.Value{b.Cast(ir.Trunc, b.Cast(ir.Trunc, parts[0], ir.I32), t)}
	case !isWide(t) && len(parts) == 1:
		return []ir.Value{b.Resize(op, parts[0], types[0])}
	case !isWide(t):
		return []ir.Value{b.Join(types[0], parts[:types[0].Bits/32]...)}
	case len(parts) == 1:
		parts = b.Dwords(parts[0])
	}
	if op == ir.Trunc {
		return parts[:len(types)]
	}
	return append(parts, slices.Repeat([]ir.Value{fill(b, op, parts)}, len(types)-len(parts))...)
}

// fill returns the limb with which ZExt or SExt continues some limbs.
func fill(b rewrite.Builder, extend ir.Opcode, limbs []ir.Value) ir.Value {
	if extend == ir.SExt {
		return b.Sign(limbs[len(limbs)-1])
	}
	return ir.Zero(ir.I32)
}

func (n *integers) compare(b rewrite.Builder, pred ir.Predicate, x, y ir.Value) ir.Value {
	if x.Type() == ir.I1 && pred <= ir.IntNE {
		return b.Op(ir.Xor, b.Op(ir.Xor, x, y), ir.ConstBool(pred == ir.IntEQ))
	}
	extend := ir.Extension(pred.IsSigned())
	return compareLimbs(b, pred, n.extended(b, extend, x), n.extended(b, extend, y))
}

// logic computes arithmetic on i1.
func logic(b rewrite.Builder, op ir.Opcode, x, y ir.Value) ir.Value {
	switch op {
	case ir.Add, ir.Sub:
		return b.Op(ir.Xor, x, y)
	case ir.Mul:
		return b.Op(ir.And, x, y)
	}
	return x // A shift is by zero, or poison.
}

func (n *integers) binary(b rewrite.Builder, op ir.Opcode, x, y ir.Value) []ir.Value {
	xs, ys := n.parts(b, x), n.parts(b, y)
	extend := ir.Extension(op == ir.AShr)
	shift := op == ir.Shl || op == ir.LShr || op == ir.AShr
	if op == ir.LShr || op == ir.AShr {
		xs = n.extended(b, extend, x)
	}
	// The hardware ignores the high bits of a count, but IR calls the result poison.
	if shift {
		ys = n.extended(b, ir.ZExt, y)
	}
	switch {
	case len(xs) > 1 && shift:
		return shiftLimbs(b, op, xs, fill(b, extend, xs), ys[0])
	case len(xs) > 1 && (op == ir.Add || op == ir.Sub):
		return addLimbs(b, op, xs, ys)
	case len(xs) > 1 && op == ir.Mul:
		return multiplyLimbs(b, xs, ys)
	}
	parts := make([]ir.Value, len(xs))
	for i := range parts {
		parts[i] = b.Op(op, xs[i], ys[i])
	}
	return parts
}
