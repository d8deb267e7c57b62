package ir

import "slices"

// A few words can spell a constant that takes gigabytes member by member. Larger results are not folded.
const (
	maxFoldedMembers = 1 << 16
	maxFoldedBits    = 1 << 20 // of a vector
)

// Fold returns the constant that an operation on constants computes, with LLVM's
// rules for undef and poison. Like LLVM it ignores flags and denormal modes. It
// returns nil if an operand is not a constant, or the result has no plain form or is very large.
func Fold(props Props, t *Type, operands ...Value) Value {
	if t.Scalable || t.Lanes()*t.Scalar().Bits > maxFoldedBits || slices.ContainsFunc(operands, func(v Value) bool { return !IsConstant(v) }) {
		return nil
	}
	switch op := props.Op; {
	case op == Select && !operands[0].Type().IsVector():
		return foldSelect(operands[0], operands[1], operands[2])
	case op == BitCast:
		return foldBitCast(operands[0], t)
	case op.IsBinary() || op.IsCast() || op == FNeg || op == ICmp || op == FCmp || op == Select:
		if t.IsVector() {
			return foldLanes(props, t, operands)
		}
		return foldScalar(props, t, operands)
	case op == ExtractElement:
		return foldExtractElement(operands[0], operands[1])
	case op == InsertElement:
		return foldInsertElement(operands[0], operands[1], operands[2])
	case op == ShuffleVector:
		return foldShuffle(t, operands[0], operands[1], operands[2])
	case op == ExtractValue:
		return memberOf(operands[0], props.Indices...)
	case op == InsertValue:
		return withMember(operands[0], operands[1], props.Indices...)
	}
	return nil
}

func isKind(v Value, kind ConstKind) bool {
	c, ok := v.(*Const)
	return ok && c.kind == kind
}

// memberOf returns the member of a constant at a path, or nil if that is not known.
func memberOf(v Value, path ...int) Value {
	for _, index := range path {
		c, ok := v.(*Const)
		if !ok {
			return nil
		}
		v = c.Member(index)
	}
	return v
}

// assemble builds a constant member by member. It returns nil if any member is nil.
func assemble(t *Type, member func(index int) Value) Value {
	if t.Members() > maxFoldedMembers {
		return nil
	}
	members := make([]Value, t.Members())
	for i := range members {
		members[i] = member(i)
		if members[i] == nil {
			return nil
		}
	}
	return Aggregate(t, members)
}

func withMember(whole, member Value, path ...int) Value {
	if len(path) == 0 {
		return member
	}
	return assemble(whole.Type(), func(i int) Value {
		old := memberOf(whole, i)
		if i != path[0] || old == nil {
			return old
		}
		return withMember(old, member, path[1:]...)
	})
}

func foldLanes(props Props, t *Type, operands []Value) Value {
	lanes := make([]Value, len(operands))
	return assemble(t, func(i int) Value {
		for k, operand := range operands {
			lanes[k] = memberOf(operand, i)
		}
		return Fold(props, t.Elem, lanes...)
	})
}

func foldSelect(cond, then, otherwise Value) Value {
	switch c := Number(cond); {
	case c != nil && !c.IsZero():
		return then
	case c != nil:
		return otherwise
	case isKind(cond, PoisonConst):
		return Poison(then.Type())
	case isKind(cond, UndefConst) && (isKind(then, UndefConst) || isKind(then, PoisonConst)):
		return then
	case isKind(cond, UndefConst):
		return otherwise
	}
	return nil
}

// laneOf returns the lane that an index picks, or -1 if the result is poison.
func laneOf(vector *Type, index Value) (lane int, known bool) {
	c, ok := index.(*Const)
	switch {
	case !ok || vector.Scalable || c.kind != IntConst && !c.IsUndefined():
		return 0, false
	case c.IsUndefined() || !c.Big().IsUint64() || c.bits >= uint64(vector.Len):
		return -1, true
	}
	return int(c.bits), true
}

func foldExtractElement(vector, index Value) Value {
	switch lane, known := laneOf(vector.Type(), index); {
	case !known:
		return nil
	case lane < 0:
		return Poison(vector.Type().Elem)
	default:
		return memberOf(vector, lane)
	}
}

func foldInsertElement(vector, elem, index Value) Value {
	switch lane, known := laneOf(vector.Type(), index); {
	case !known:
		return nil
	case lane < 0:
		return Poison(vector.Type())
	default:
		return withMember(vector, elem, lane)
	}
}

func foldShuffle(t *Type, x, y, mask Value) Value {
	return assemble(t, func(i int) Value {
		pick, n := Number(memberOf(mask, i)), x.Type().Len
		switch {
		case pick == nil:
			return Poison(t.Elem)
		case int(pick.bits) < n:
			return memberOf(x, int(pick.bits))
		}
		return memberOf(y, int(pick.bits)-n)
	})
}
