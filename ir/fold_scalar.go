package ir

import (
	"math"
	"math/big"

	"wavestep/ir/fp"
)

func foldScalar(props Props, t *Type, operands []Value) Value {
	var consts [2]*Const
	for i, v := range operands {
		if isKind(v, PoisonConst) {
			return Poison(t)
		}
		consts[i], _ = v.(*Const)
	}
	for _, c := range consts[:len(operands)] {
		if c == nil || c.kind > UndefConst {
			return nil
		}
	}
	x, y := consts[0], consts[1]
	switch op := props.Op; {
	case op.IsCast():
		return foldCast(op, x, t)
	case op == ICmp:
		return foldIntCompare(props.Pred, x, y)
	case x.typ.IsFloat():
		return foldFloat(props, x, y)
	case x.kind == UndefConst || y.kind == UndefConst:
		return foldUndefInt(op, x, y)
	default:
		return foldInt(op, x, y)
	}
}

func foldInt(op Opcode, x, y *Const) Value {
	t, a, b := x.typ, x.Big(), y.Big()
	if op == SDiv || op == SRem {
		a, b = x.SignedBig(), y.SignedBig()
	}
	switch op {
	case Add:
		a.Add(a, b)
	case Sub:
		a.Sub(a, b)
	case Mul:
		a.Mul(a, b)
	case And:
		a.And(a, b)
	case Or:
		a.Or(a, b)
	case Xor:
		a.Xor(a, b)
	case UDiv, SDiv, URem, SRem:
		if b.Sign() == 0 {
			return Poison(t)
		}
		_, rem := a.QuoRem(a, b, new(big.Int))
		if b.Sign() < 0 && a.BitLen() == t.Bits && a.Sign() > 0 {
			return Poison(t) // the least integer by -1
		}
		if op == URem || op == SRem {
			a = rem
		}
	default:
		switch {
		case b.Cmp(big.NewInt(int64(t.Bits))) >= 0:
			return Poison(t)
		case op == Shl:
			a.Lsh(a, uint(y.bits))
		case op == LShr:
			a.Rsh(a, uint(y.bits))
		default:
			a.Rsh(x.SignedBig(), uint(y.bits))
		}
	}
	return ConstBig(t, a)
}

// foldUndefInt gives undef where every result is possible, and otherwise picks one that is.
func foldUndefInt(op Opcode, x, y *Const) Value {
	t, both := x.typ, x.kind == y.kind
	other := x
	if x.kind == UndefConst {
		other = y
	}
	switch op {
	case Add, Sub:
		return Undef(t)
	case Xor:
		if !both {
			return Undef(t)
		}
	case And, Or, Mul:
		identity := map[Opcode]int64{And: -1, Or: 0, Mul: 1}[op]
		switch {
		case both || Same(other, ConstInt(t, identity)) || op == Mul && other.bits&1 == 1:
			return Undef(t)
		case op == Or:
			return ConstInt(t, -1)
		}
	case UDiv, SDiv, URem, SRem:
		switch {
		case y.kind == UndefConst || y.IsZero():
			return Poison(t)
		case (op == UDiv || op == SDiv) && Same(y, ConstInt(t, 1)):
			return x
		}
	default:
		switch {
		case y.kind == UndefConst:
			return Poison(t)
		case y.IsZero():
			return x
		}
	}
	return Zero(t)
}

func foldIntCompare(pred Predicate, x, y *Const) Value {
	order := 0 // an undef operand is taken to equal the other
	switch undefined := x.kind == UndefConst || y.kind == UndefConst; {
	case undefined && (pred <= IntNE || x.kind == y.kind):
		return Undef(I1)
	case undefined || x.typ.IsPointer():
	case pred.IsSigned():
		order = x.SignedBig().Cmp(y.SignedBig())
	default:
		order = x.Big().Cmp(y.Big())
	}
	switch pred {
	case IntEQ:
		return ConstBool(order == 0)
	case IntNE:
		return ConstBool(order != 0)
	case IntUGT, IntSGT:
		return ConstBool(order > 0)
	case IntUGE, IntSGE:
		return ConstBool(order >= 0)
	case IntULT, IntSLT:
		return ConstBool(order < 0)
	}
	return ConstBool(order <= 0)
}

var floatOperators = map[Opcode]func(fp.Format, uint64, uint64) uint64{
	FAdd: fp.Format.Add, FSub: fp.Format.Sub, FMul: fp.Format.Mul, FDiv: fp.Format.Div, FRem: fp.Format.Rem,
}

// foldFloat takes an undef operand for a NaN. y is nil for fneg.
func foldFloat(props Props, x, y *Const) Value {
	format, ok := x.typ.Format()
	switch {
	case !ok:
		return nil
	case props.Op == FNeg && x.kind == UndefConst:
		return x
	case props.Op == FNeg:
		return ConstBits(x.typ, format.Neg(x.bits))
	}
	undefined := x.kind == UndefConst || y.kind == UndefConst
	switch {
	case props.Op == FCmp:
		relation := FloatUNO
		if !undefined {
			relation = Relation(format.Float(x.bits), format.Float(y.bits))
		}
		return ConstBool(props.Pred&relation != 0)
	case !undefined:
		return ConstBits(x.typ, floatOperators[props.Op](format, x.bits, y.bits))
	case x.kind == y.kind || props.Op == FSub && x.bits == format.Sign():
		return Undef(x.typ)
	}
	return ConstBits(x.typ, format.NaN())
}

func foldCast(op Opcode, x *Const, t *Type) Value {
	switch {
	case x.kind == UndefConst && op != ZExt && op != SExt && op != UIToFP && op != SIToFP:
		return Undef(t)
	case op == AddrSpaceCast: // null need not stay null
		return nil
	case x.kind == UndefConst || x.IsZero():
		return Zero(t)
	case op == Trunc || op == ZExt:
		return ConstBig(t, x.Big())
	case op == SExt:
		return ConstBig(t, x.SignedBig())
	}
	from, fromFloat := x.typ.Format()
	to, toFloat := t.Format()
	switch {
	case fromFloat && toFloat:
		return ConstBits(t, to.Convert(from, x.bits))
	case fromFloat && t.IsInt():
		return foldFloatToInt(from.Float(x.bits), t, op == FPToSI)
	case toFloat && op == UIToFP && x.Big().IsUint64():
		return ConstBits(t, to.FromUint(x.bits))
	case toFloat && op == SIToFP && x.SignedBig().IsInt64():
		return ConstBits(t, to.FromInt(x.Int()))
	}
	return nil
}

func foldFloatToInt(x float64, t *Type, signed bool) Value {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return Poison(t)
	}
	whole, _ := big.NewFloat(x).Int(nil)
	result := ConstBig(t, whole)
	if signed && result.SignedBig().Cmp(whole) != 0 || !signed && result.Big().Cmp(whole) != 0 {
		return Poison(t)
	}
	return result
}

// foldBitCast regroups the bits of numbers, lane 0 lowest.
func foldBitCast(v Value, t *Type) Value {
	x, ok := v.(*Const)
	switch {
	case v.Type() == t:
		return v
	case !ok || x.typ.Scalable:
		return nil
	case x.IsUndefined():
		return uniform(x.kind, t)
	case x.IsZero():
		return Zero(t)
	}
	all := new(big.Int)
	for i := x.typ.Lanes() - 1; i >= 0; i-- {
		lane := Number(x)
		if lane == nil {
			lane = Number(x.Member(i))
		}
		if lane == nil {
			return nil
		}
		all.Lsh(all, uint(lane.typ.Bits)).Or(all, lane.Big())
	}
	if !t.IsVector() {
		return ConstBig(t, all)
	}
	return assemble(t, func(i int) Value { return ConstBig(t.Elem, new(big.Int).Rsh(all, uint(i*t.Elem.Bits))) })
}
