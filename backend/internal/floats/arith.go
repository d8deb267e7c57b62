// Package floats holds the expansions of floating-point operations that the back ends share.
package floats

import (
	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// Arith writes floating-point arithmetic in one type. None of it may be contracted or reassociated.
type Arith struct {
	rewrite.Builder
	Type *ir.Type
}

// Of returns a constant.
func (m Arith) Of(v float64) ir.Value { return ir.ConstFloat(m.Type, v) }

// Sum returns x+y.
func (m Arith) Sum(x, y ir.Value) ir.Value { return m.Op(ir.FAdd, x, y) }

// Sub returns x-y.
func (m Arith) Sub(x, y ir.Value) ir.Value { return m.Op(ir.FSub, x, y) }

// Mul returns x*y.
func (m Arith) Mul(x, y ir.Value) ir.Value { return m.Op(ir.FMul, x, y) }

// FMA returns x*y+z, rounded once.
func (m Arith) FMA(x, y, z ir.Value) ir.Value { return m.Apply(ir.LLVMFma, x, y, z) }

// Abs returns the magnitude of x.
func (m Arith) Abs(x ir.Value) ir.Value { return m.Apply(ir.LLVMFabs, x) }

// Signed returns x with the sign of another value.
func (m Arith) Signed(x, as ir.Value) ir.Value { return m.Apply(ir.LLVMCopysign, x, as) }

// Scale multiplies by a power of two.
func (m Arith) Scale(x, by ir.Value) ir.Value { return m.Apply(ir.LLVMLdexp, x, by) }

// Is compares with a constant.
func (m Arith) Is(x ir.Value, pred ir.Predicate, v float64) ir.Value {
	return m.Compare(pred, x, m.Of(v))
}

// ScaleIf multiplies by a power of two where a condition holds.
func (m Arith) ScaleIf(cond, x ir.Value, exponent int64) ir.Value {
	return m.Scale(x, m.Select(cond, ir.ConstInt(ir.I32, exponent), ir.Zero(ir.I32)))
}

func (m Arith) frexp(x ir.Value) (fraction, exponent ir.Value) {
	return m.Apply(ir.GCNFrexpMant, x), m.Intrinsic(ir.GCNFrexpExp, ir.I32, x)
}

// OnFloat adapts a function of a call's first argument.
func OnFloat(compute func(m Arith, x ir.Value, inst *ir.Inst) ir.Value) expand.Expansion {
	return expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
		return compute(Arith{b, inst.Arg(0).Type()}, inst.Arg(0), inst)
	})
}
