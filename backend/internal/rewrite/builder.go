package rewrite

import (
	"math/big"

	"wavestep/ir"
)

// Builder is an ir.Builder whose operations go through [Builder.Reduce], so that
// an expansion can be written for the general case and still come out short.
type Builder struct {
	*ir.Builder
	Layout *ir.DataLayout
	origin *ir.Inst
}

// At returns a builder for instructions that come from origin, which may be nil.
func At(at ir.Position, origin *ir.Inst) Builder {
	return Builder{ir.NewBuilder(at, origin), at.Block().Function().Layout(), origin}
}

// Before returns a builder for what replaces an instruction.
func Before(inst *ir.Inst) Builder { return At(ir.Before(inst), inst) }

// MoveBefore is [Before] within the same function, without making another builder.
func (b *Builder) MoveBefore(inst *ir.Inst) {
	*b.Builder, b.origin = *ir.NewBuilder(ir.Before(inst), inst), inst
}

// Make returns the value of an operation without side effects.
func (b Builder) Make(props ir.Props, t *ir.Type, operands ...ir.Value) ir.Value {
	if v := b.Reduce(props, t, operands); v != nil {
		return v
	}
	return b.Compute(props, t, operands...)
}

// Op applies a binary operator.
func (b Builder) Op(op ir.Opcode, x, y ir.Value) ir.Value {
	return b.Make(ir.Props{Op: op}, x.Type(), x, y)
}

// OpInt applies a binary operator to an integer and a constant.
func (b Builder) OpInt(op ir.Opcode, x ir.Value, y int64) ir.Value {
	return b.Op(op, x, ir.ConstInt(x.Type(), y))
}

// Not complements an integer.
func (b Builder) Not(x ir.Value) ir.Value { return b.OpInt(ir.Xor, x, -1) }

// Negate subtracts an integer from zero.
func (b Builder) Negate(x ir.Value) ir.Value { return b.Op(ir.Sub, ir.Zero(x.Type()), x) }

// Sign returns -1 for a negative integer and 0 for any other.
func (b Builder) Sign(x ir.Value) ir.Value { return b.OpInt(ir.AShr, x, int64(x.Type().Bits-1)) }

// Low clears all but the lowest bits of an integer.
func (b Builder) Low(x ir.Value, bits int) ir.Value {
	return b.Op(ir.And, x, ir.ConstBig(x.Type(), Ones(bits)))
}

// Ones returns 2^bits - 1.
func Ones(bits int) *big.Int { return new(big.Int).Not(new(big.Int).Lsh(big.NewInt(-1), uint(bits))) }

// Compare makes an icmp or an fcmp of scalars.
func (b Builder) Compare(pred ir.Predicate, x, y ir.Value) ir.Value {
	op := ir.ICmp
	if pred <= ir.FloatTrue {
		op = ir.FCmp
	}
	return b.Make(ir.Props{Op: op, Pred: pred}, ir.I1, x, y)
}

// CompareInt compares an integer with a constant.
func (b Builder) CompareInt(pred ir.Predicate, x ir.Value, y int64) ir.Value {
	return b.Compare(pred, x, ir.ConstInt(x.Type(), y))
}

// Select makes a select.
func (b Builder) Select(cond, then, otherwise ir.Value) ir.Value {
	return b.Make(ir.Props{Op: ir.Select}, then.Type(), cond, then, otherwise)
}

// Cast makes a cast, unless x has the type already.
func (b Builder) Cast(op ir.Opcode, x ir.Value, t *ir.Type) ir.Value {
	if x.Type() == t {
		return x
	}
	return b.Make(ir.Props{Op: op}, t, x)
}

// Resize truncates an integer to type t, or extends it with ZExt or SExt.
func (b Builder) Resize(extend ir.Opcode, x ir.Value, t *ir.Type) ir.Value {
	if t.Bits < x.Type().Bits {
		extend = ir.Trunc
	}
	return b.Cast(extend, x, t)
}

// Element reads a constant lane of a vector.
func (b Builder) Element(vector ir.Value, lane int) ir.Value {
	return b.Make(ir.Props{Op: ir.ExtractElement}, vector.Type().Elem, vector, ir.ConstInt(ir.I32, int64(lane)))
}

// Vector joins scalars of one type.
func (b Builder) Vector(lanes ...ir.Value) ir.Value {
	var vector ir.Value = ir.Poison(ir.Vector(len(lanes), lanes[0].Type()))
	for i, lane := range lanes {
		vector = b.InsertElement(vector, lane, i)
	}
	return vector
}

// Offset adds a number of bytes to a pointer.
func (b Builder) Offset(pointer, bytes ir.Value) ir.Value {
	bytes = b.Resize(ir.SExt, bytes, ir.Int(b.Layout.IndexBits(pointer.Type().Space)))
	return b.Make(ir.Props{Op: ir.GetElementPtr, ElemType: ir.I8}, pointer.Type(), pointer, bytes)
}

// OffsetBy adds a constant number of bytes to a pointer.
func (b Builder) OffsetBy(pointer ir.Value, bytes int64) ir.Value {
	return b.Offset(pointer, ir.ConstInt(ir.I64, bytes))
}

// Apply calls an intrinsic whose result has the type of its first argument.
func (b Builder) Apply(in ir.Intrinsic, args ...ir.Value) ir.Value {
	return b.Intrinsic(in, args[0].Type(), args...)
}

// Bits returns the integer with the bits of a scalar or vector.
func (b Builder) Bits(v ir.Value) ir.Value {
	t := v.Type()
	if scalar := t.Scalar(); scalar.IsPointer() {
		v = b.Cast(ir.PtrToInt, v, t.WithScalar(ir.Int(int(b.Layout.Bits(scalar)))))
	}
	return b.Cast(ir.BitCast, v, ir.Int(int(b.Layout.Bits(t))))
}

// FromBits is the inverse of Bits.
func (b Builder) FromBits(bits ir.Value, t *ir.Type) ir.Value {
	if scalar := t.Scalar(); scalar.IsPointer() {
		return b.Cast(ir.IntToPtr, b.Cast(ir.BitCast, bits, t.WithScalar(ir.Int(int(b.Layout.Bits(scalar))))), t)
	}
	return b.Cast(ir.BitCast, bits, t)
}

// Dwords parts an integer into i32s, lowest first. The last is zero-extended.
func (b Builder) Dwords(x ir.Value) []ir.Value {
	dwords := make([]ir.Value, (x.Type().Bits+31)/32)
	x = b.Cast(ir.ZExt, x, ir.Int(32*len(dwords)))
	if len(dwords) == 1 {
		return []ir.Value{x}
	}
	vector := b.Cast(ir.BitCast, x, ir.Vector(len(dwords), ir.I32))
	for i := range dwords {
		dwords[i] = b.Element(vector, i)
	}
	return dwords
}

// Join is the inverse of Dwords, for an integer of type t.
func (b Builder) Join(t *ir.Type, dwords ...ir.Value) ir.Value {
	whole := dwords[0]
	if len(dwords) == 2 && IsInt(dwords[1], 0) {
		whole = b.Cast(ir.ZExt, whole, ir.I64)
	} else if len(dwords) > 1 {
		whole = b.Cast(ir.BitCast, b.Vector(dwords...), ir.Int(32*len(dwords)))
	}
	return b.Cast(ir.Trunc, whole, t)
}

// MulHigh returns the upper half of the full product of two integers.
func (b Builder) MulHigh(signed bool, x, y ir.Value) ir.Value {
	t := x.Type()
	wide, extend := ir.Int(2*t.Bits), ir.Extension(signed)
	product := b.Op(ir.Mul, b.Cast(extend, x, wide), b.Cast(extend, y, wide))
	return b.Cast(ir.Trunc, b.OpInt(ir.LShr, product, int64(t.Bits)), t)
}
