package ir

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

// operation is an instruction or a constant expression, as far as types go.
type operation struct {
	*Props
	result *Type
	args   []Value
	in     *Global // the function that holds an instruction
}

// class is a set of types that an operand may have.
type class struct {
	kind    TypeKind
	vectors bool
	name    string
}

var (
	integers      = class{IntKind, true, "an integer or a vector of integers"}
	floats        = class{FloatKind, true, "a float or a vector of floats"}
	pointers      = class{PointerKind, true, "a pointer or a vector of pointers"}
	scalarInteger = class{IntKind, false, "an integer"}
	scalarPointer = class{PointerKind, false, "a pointer"}
	anyVector     = class{VectorKind, false, "a vector"}
)

func (c class) holds(t *Type) bool { return t.Kind == c.kind || c.vectors && t.Scalar().Kind == c.kind }

// need refuses a type outside a class.
func (o *operation) need(role string, t *Type, c class) error {
	if !c.holds(t) {
		return fmt.Errorf("the %s of %v must be %s, not %v", role, o.Op, c.name, t)
	}
	return nil
}

// match refuses any type but one.
func (o *operation) match(role string, t, want *Type) error {
	if t != want {
		return fmt.Errorf("the %s of %v must have the type %v, not %v", role, o.Op, want, t)
	}
	return nil
}

func (o *operation) typeOf(index int) *Type { return o.args[index].Type() }

// operandRange returns the least and the most operands that an opcode takes.
func operandRange(op Opcode) (least, most int) {
	switch op {
	case Unreachable, Fence:
		return 0, 0
	case Ret, Alloca:
		return 0, 1
	case Phi, LandingPad:
		return 0, math.MaxInt
	case Resume, Load, FNeg, Freeze, VAArg, ExtractValue:
		return 1, 1
	case CleanupRet:
		return 1, 2
	case Br:
		return 1, 3
	case IndirectBr, GetElementPtr, Call, CatchPad, CleanupPad:
		return 1, math.MaxInt
	case Switch, Invoke, CallBr, CatchSwitch:
		return 2, math.MaxInt
	case Select, CmpXchg, InsertElement, ShuffleVector:
		return 3, 3
	}
	if op.IsCast() {
		return 1, 1
	}
	return 2, 2
}

func (o *operation) check() error {
	if least, most := operandRange(o.Op); len(o.args) < least || len(o.args) > most {
		return fmt.Errorf("%v cannot have %d operands", o.Op, len(o.args))
	}
	if err := o.checkOperandKinds(); err != nil {
		return err
	}
	if o.Flags&FastMath != 0 && o.Op != FCmp && !holdsFloats(o.result) {
		return fmt.Errorf("fast-math flags need a floating-point result, not %v", o.result)
	}
	switch op := o.Op; {
	case op.IsCall():
		return o.checkCall()
	case op.IsTerminator() || op.IsPad():
		return o.checkControl()
	case op.IsCast():
		return o.checkCast()
	case Alloca <= op && op <= AtomicRMW:
		return o.checkMemory()
	case ExtractElement <= op && op <= InsertValue:
		return o.checkMemberAccess()
	}
	return o.checkArithmetic()
}

// checkOperandKinds checks that labels, metadata, assembly and intrinsics stand only where they may.
func (o *operation) checkOperandKinds() error {
	for index, arg := range o.args {
		t, isCallee := arg.Type(), index == 0 && o.Op.IsCall()
		_, isBlock := arg.(*Block)
		switch wantsLabel := o.Op.IsTerminator() && o.isTarget(index); {
		case wantsLabel && !isBlock:
			return fmt.Errorf("%v can only lead to a block, not to %v", o.Op, arg)
		case t == Void, t == Label && !wantsLabel, t == Meta && !o.Op.IsCall() && !o.Op.IsPad():
			return fmt.Errorf("%v cannot take a value of type %v", o.Op, t)
		}
		switch arg := arg.(type) {
		case *InlineAsm:
			if !isCallee {
				return errors.New("inline assembly can only be called")
			}
		case *Global:
			if arg.Intrinsic != NotIntrinsic && !isCallee {
				return fmt.Errorf("%v is an intrinsic, so it has no address and can only be called", arg)
			}
		}
	}
	return nil
}

// holdsFloats reports whether t is made of one floating-point type, as fast-math flags and nofpclass require.
func holdsFloats(t *Type) bool {
	if t.Kind == StructKind && len(t.Fields) > 0 {
		for _, field := range t.Fields {
			if field != t.Fields[0] {
				return false
			}
		}
		t = t.Fields[0]
	}
	for t.Kind == ArrayKind {
		t = t.Elem
	}
	return floats.holds(t)
}

func (o *operation) checkArithmetic() error {
	same := o.args // those that must have the result's type
	var err error
	switch op := o.Op; {
	case op == ICmp || op == FCmp:
		return o.checkComparison()
	case op == Select:
		if same = same[1:]; o.typeOf(0) != I1 {
			err = o.match("condition", o.typeOf(0), o.result.WithScalar(I1))
		}
	case op == VAArg:
		return o.need("list", o.typeOf(0), scalarPointer)
	case op == FNeg || FAdd <= op && op <= FRem:
		err = o.need("operand", o.typeOf(0), floats)
	case op.IsBinary():
		err = o.need("operand", o.typeOf(0), integers)
	}
	if o.result == Token || o.result == Label || o.result == Meta {
		err = cmp.Or(err, fmt.Errorf("%v cannot give a value of type %v", o.Op, o.result))
	}
	for _, arg := range same {
		err = cmp.Or(err, o.match("operands", arg.Type(), o.result))
	}
	return err
}

func (o *operation) checkComparison() error {
	t, compared := o.typeOf(0), floats
	if o.Op == ICmp {
		if compared = integers; pointers.holds(t) {
			compared = pointers
		}
	}
	if (o.Op == ICmp) != (o.Pred >= IntEQ) {
		return fmt.Errorf("%v has no condition %v", o.Op, o.Pred)
	}
	return cmp.Or(o.need("operand", t, compared), o.match("operands", o.typeOf(1), t), o.match("result", o.result, t.WithScalar(I1)))
}

// casts gives what each cast but bitcast converts, and the sign of its change in width if it has one.
var casts = [...]struct {
	from, to class
	growth   int
}{
	Trunc: {integers, integers, -1}, ZExt: {integers, integers, +1}, SExt: {integers, integers, +1},
	FPTrunc: {floats, floats, -1}, FPExt: {floats, floats, +1},
	FPToUI: {floats, integers, 0}, FPToSI: {floats, integers, 0}, UIToFP: {integers, floats, 0}, SIToFP: {integers, floats, 0},
	PtrToInt: {pointers, integers, 0}, PtrToAddr: {pointers, integers, 0}, IntToPtr: {integers, pointers, 0},
	AddrSpaceCast: {pointers, pointers, 0},
}

func (o *operation) checkCast() error {
	from, to := o.typeOf(0), o.result
	if o.Op == BitCast {
		return checkBitCast(from, to)
	}
	rule := &casts[o.Op]
	if err := cmp.Or(o.need("operand", from, rule.from), o.need("result", to, rule.to)); err != nil {
		return err
	}
	var why string
	switch growth := cmp.Compare(to.Scalar().Bits, from.Scalar().Bits); {
	case !sameShape(from, to):
		why = "both must be scalars, or vectors of one length"
	case rule.growth > 0 && growth <= 0:
		why = "the result must be wider"
	case rule.growth < 0 && growth >= 0:
		why = "the result must be narrower"
	case o.Op == AddrSpaceCast && from == to:
		why = "the address spaces must differ"
	default:
		return nil
	}
	return fmt.Errorf("cannot %v %v to %v: %s", o.Op, from, to, why)
}

func sameShape(a, b *Type) bool {
	return a.IsVector() == b.IsVector() && a.Lanes() == b.Lanes() && a.Scalable == b.Scalable
}

func checkBitCast(from, to *Type) error {
	a, b := from.Scalar(), to.Scalar()
	var why string
	switch {
	case a.Kind == TargetKind || b.Kind == TargetKind:
		return nil
	case a.IsPointer() != b.IsPointer():
		why = "use ptrtoint or inttoptr"
	case a.IsPointer() && a != b:
		why = "use addrspacecast"
	case !a.IsPointer() && (a.Bits == 0 || b.Bits == 0):
		why = "it converts only numbers, pointers and vectors"
	case max(a.Bits, 1)*from.Lanes() != max(b.Bits, 1)*to.Lanes() || from.Scalable != to.Scalable:
		why = "their sizes differ"
	default:
		return nil
	}
	return fmt.Errorf("cannot bitcast %v to %v: %s", from, to, why)
}

func (o *operation) checkMemberAccess() error {
	whole := o.typeOf(0)
	if o.Op == ExtractValue || o.Op == InsertValue {
		return o.checkAggregateAccess()
	}
	if err := o.need("first operand", whole, anyVector); err != nil {
		return err
	}
	switch o.Op {
	case ExtractElement:
		return cmp.Or(o.need("index", o.typeOf(1), scalarInteger), o.match("result", o.result, whole.Elem))
	case InsertElement:
		return cmp.Or(o.match("element", o.typeOf(1), whole.Elem), o.need("index", o.typeOf(2), scalarInteger), o.match("result", o.result, whole))
	}
	return cmp.Or(o.match("second operand", o.typeOf(1), whole), checkMask(o.args[2], whole),
		o.match("result", o.result, o.typeOf(2).WithScalar(whole.Elem)))
}

func checkMask(v Value, input *Type) error {
	mask, ok := v.(*Const)
	if !ok || !mask.typ.IsVector() || mask.typ.Elem != I32 || mask.kind == ExprConst {
		return errors.New("the mask of shufflevector must be a constant vector of i32")
	}
	for _, member := range mask.elems {
		if c, ok := member.(*Const); !ok || !c.IsUndefined() && (c.kind != IntConst || c.bits >= 2*uint64(input.Len)) {
			return fmt.Errorf("the mask picks lane %v, but the two operands have lanes 0 to %d", member, 2*input.Len-1)
		}
	}
	return nil
}

func (o *operation) checkAggregateAccess() error {
	member := o.typeOf(0)
	for _, index := range o.Indices {
		if !member.IsAggregate() || index < 0 || index >= member.Members() {
			return fmt.Errorf("%v has no member %d", member, index)
		}
		member = member.Member(index)
	}
	switch {
	case len(o.Indices) == 0:
		return fmt.Errorf("%v needs an index", o.Op)
	case o.Op == ExtractValue:
		return o.match("result", o.result, member)
	}
	return cmp.Or(o.match("member", o.typeOf(1), member), o.match("result", o.result, o.typeOf(0)))
}
