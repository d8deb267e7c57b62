package verify

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"wavestep/ir"
)

// operation is an instruction or a constant expression, as far as types go.
type operation struct {
	*ir.Props
	result *ir.Type
	args   []ir.Value
	module *ir.Module
	in     *ir.Global // the function that holds an instruction
}

// class is a set of types that an operand may have.
type class struct {
	kind    ir.TypeKind
	vectors bool
	name    string
}

var (
	integers      = class{ir.IntKind, true, "an integer or a vector of integers"}
	floats        = class{ir.FloatKind, true, "a float or a vector of floats"}
	pointers      = class{ir.PointerKind, true, "a pointer or a vector of pointers"}
	scalarInteger = class{ir.IntKind, false, "an integer"}
	scalarPointer = class{ir.PointerKind, false, "a pointer"}
	anyVector     = class{ir.VectorKind, false, "a vector"}
)

var amx = ir.TargetType("x86_amx")

func (c class) holds(t *ir.Type) bool {
	return t.Kind == c.kind || c.vectors && t.Scalar().Kind == c.kind
}

// need refuses a type outside a class.
func (o *operation) need(role string, t *ir.Type, c class) error {
	if !c.holds(t) {
		return fmt.Errorf("the %s of %v must be %s, not %v", role, o.Op, c.name, t)
	}
	return nil
}

// match refuses any type but one.
func (o *operation) match(role string, t, want *ir.Type) error {
	if t != want {
		return fmt.Errorf("the %s of %v must have the type %v, not %v", role, o.Op, want, t)
	}
	return nil
}

func (o *operation) typeOf(index int) *ir.Type { return o.args[index].Type() }

// operandRange returns the least and the most operands that an opcode takes.
func operandRange(op ir.Opcode) (least, most int) {
	switch op {
	case ir.Unreachable, ir.Fence:
		return 0, 0
	case ir.Ret, ir.Alloca:
		return 0, 1
	case ir.Phi, ir.LandingPad:
		return 0, math.MaxInt
	case ir.Resume, ir.Load, ir.FNeg, ir.Freeze, ir.VAArg, ir.ExtractValue:
		return 1, 1
	case ir.CleanupRet:
		return 1, 2
	case ir.Br:
		return 1, 3
	case ir.IndirectBr, ir.GetElementPtr, ir.Call, ir.CatchPad, ir.CleanupPad:
		return 1, math.MaxInt
	case ir.Switch, ir.Invoke, ir.CallBr, ir.CatchSwitch:
		return 2, math.MaxInt
	case ir.Select, ir.CmpXchg, ir.InsertElement, ir.ShuffleVector:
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
	if o.Flags&ir.FastMath != 0 && o.Op != ir.FCmp && !o.result.HoldsFloats() {
		return fmt.Errorf("fast-math flags need a floating-point result, not %v", o.result)
	}
	switch op := o.Op; {
	case op.IsCall():
		return o.checkCall()
	case op.IsTerminator() || op.IsPad():
		return o.checkControl()
	case op.IsCast():
		return o.checkCast()
	case ir.Alloca <= op && op <= ir.AtomicRMW:
		return o.checkMemory()
	case ir.ExtractElement <= op && op <= ir.InsertValue:
		return o.checkMemberAccess()
	}
	return o.checkArithmetic()
}

// checkOperandKinds checks that labels, metadata, assembly and intrinsics stand only where they may.
func (o *operation) checkOperandKinds() error {
	for index, arg := range o.args {
		t, isCallee := arg.Type(), index == 0 && o.Op.IsCall()
		_, isBlock := arg.(*ir.Block)
		switch wantsLabel := o.Op.IsTerminator() && o.isTarget(index); {
		case wantsLabel && !isBlock:
			return fmt.Errorf("%v can only lead to a block, not to %v", o.Op, arg)
		case t == ir.Void, t == ir.Label && !wantsLabel, t == ir.Meta && !o.Op.IsCall() && !o.Op.IsPad():
			return fmt.Errorf("%v cannot take a value of type %v", o.Op, t)
		}
		switch arg := arg.(type) {
		case *ir.InlineAsm:
			if !isCallee {
				return errors.New("inline assembly can only be called")
			}
		case *ir.Global, *ir.Const:
			if o.mayName(index) {
				continue
			}
			if err := checkMentions(arg); err != nil {
				return err
			}
		}
	}
	return nil
}

// mayName reports whether an operand may be an intrinsic: the callee, or what a bundle attaches.
func (o *operation) mayName(index int) bool {
	return o.Op.IsCall() && (index == 0 || index > o.Site.NumArgs && slices.ContainsFunc(o.Site.Bundles, func(b ir.Bundle) bool { return b.Tag == attachedCallBundle }))
}

func (o *operation) checkArithmetic() error {
	same := o.args // those that must have the result's type
	var err error
	switch op := o.Op; {
	case op == ir.ICmp || op == ir.FCmp:
		return o.checkComparison()
	case op == ir.Select:
		same = same[1:]
		if o.typeOf(0) != ir.I1 {
			err = o.match("condition", o.typeOf(0), o.result.WithScalar(ir.I1))
		}
	case op == ir.VAArg:
		return o.need("list", o.typeOf(0), scalarPointer)
	case op == ir.FNeg || ir.FAdd <= op && op <= ir.FRem:
		err = o.need("operand", o.typeOf(0), floats)
	case op.IsBinary():
		err = o.need("operand", o.typeOf(0), integers)
	}
	if o.result == ir.Token && o.Op != ir.Freeze || o.result == ir.Label || o.result == ir.Meta {
		err = cmp.Or(err, fmt.Errorf("%v cannot give a value of type %v", o.Op, o.result))
	}
	for _, arg := range same {
		err = cmp.Or(err, o.match("operands", arg.Type(), o.result))
	}
	return err
}

func (o *operation) checkComparison() error {
	t, compared := o.typeOf(0), floats
	if o.Op == ir.ICmp {
		compared = integers
		if pointers.holds(t) {
			compared = pointers
		}
	}
	if (o.Op == ir.ICmp) != (o.Pred >= ir.IntEQ) {
		return fmt.Errorf("%v has no condition %v", o.Op, o.Pred)
	}
	return cmp.Or(o.need("operand", t, compared), o.match("operands", o.typeOf(1), t), o.match("result", o.result, t.WithScalar(ir.I1)))
}

// casts gives what each cast but bitcast converts, and the sign of its change in width if it has one.
var casts = [...]struct {
	from, to class
	growth   int
}{
	ir.Trunc: {integers, integers, -1}, ir.ZExt: {integers, integers, +1}, ir.SExt: {integers, integers, +1},
	ir.FPTrunc: {floats, floats, -1}, ir.FPExt: {floats, floats, +1},
	ir.FPToUI: {floats, integers, 0}, ir.FPToSI: {floats, integers, 0}, ir.UIToFP: {integers, floats, 0}, ir.SIToFP: {integers, floats, 0},
	ir.PtrToInt: {pointers, integers, 0}, ir.PtrToAddr: {pointers, integers, 0}, ir.IntToPtr: {integers, pointers, 0},
	ir.AddrSpaceCast: {pointers, pointers, 0},
}

func (o *operation) checkCast() error {
	from, to := o.typeOf(0), o.result
	if o.Op == ir.BitCast {
		return checkBitCast(from, to)
	}
	rule := &casts[o.Op]
	if err := cmp.Or(o.need("operand", from, rule.from), o.need("result", to, rule.to)); err != nil {
		return err
	}
	var why string
	switch growth := cmp.Compare(to.Scalar().Bits, from.Scalar().Bits); {
	case !ir.SameShape(from, to):
		why = "both must be scalars, or vectors of one length"
	case rule.growth > 0 && growth <= 0:
		why = "the result must be wider"
	case rule.growth < 0 && growth >= 0:
		why = "the result must be narrower"
	case o.Op == ir.AddrSpaceCast && from == to:
		why = "the address spaces must differ"
	case o.Op == ir.PtrToAddr && !fitsAddress(o.module, to, o.module.Layout.IndexBits(from.Scalar().Space)):
		why = fmt.Sprintf("an address there has %d bits", o.module.Layout.IndexBits(from.Scalar().Space))
	default:
		return nil
	}
	return fmt.Errorf("cannot %v %v to %v: %s", o.Op, from, to, why)
}

func checkBitCast(from, to *ir.Type) error {
	a, b := from.Scalar(), to.Scalar()
	var why string
	switch {
	case from == to && from.Kind == ir.TargetKind, from == amx && to.IsVector(), to == amx && from.IsVector():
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
	if o.Op == ir.ExtractValue || o.Op == ir.InsertValue {
		return o.checkAggregateAccess()
	}
	if err := o.need("first operand", whole, anyVector); err != nil {
		return err
	}
	switch o.Op {
	case ir.ExtractElement:
		return cmp.Or(o.need("index", o.typeOf(1), scalarInteger), o.match("result", o.result, whole.Elem))
	case ir.InsertElement:
		return cmp.Or(o.match("element", o.typeOf(1), whole.Elem), o.need("index", o.typeOf(2), scalarInteger), o.match("result", o.result, whole))
	}
	return cmp.Or(o.match("second operand", o.typeOf(1), whole), checkMask(o.args[2], whole),
		o.match("result", o.result, o.typeOf(2).WithScalar(whole.Elem)))
}

func checkMask(v ir.Value, input *ir.Type) error {
	mask, ok := v.(*ir.Const)
	if !ok || !mask.Type().IsVector() || mask.Type().Elem != ir.I32 || mask.Kind() == ir.ExprConst || mask.Type().Scalable != input.Scalable {
		return errors.New("the mask of shufflevector must be a constant vector of i32")
	}
	_, members := mask.Expr()
	if input.Scalable && len(members) > 0 {
		return errors.New("the mask for scalable vectors must be zeroinitializer or poison")
	}
	for _, member := range members {
		if c, ok := member.(*ir.Const); !ok || !c.IsUndefined() && (c.Kind() != ir.IntConst || c.Bits() >= 2*uint64(input.Len)) {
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
	case o.Op == ir.ExtractValue:
		return o.match("result", o.result, member)
	}
	return cmp.Or(o.match("member", o.typeOf(1), member), o.match("result", o.result, o.typeOf(0)))
}
