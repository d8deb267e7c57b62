package ir

import (
	"cmp"
	"errors"
	"fmt"
)

// isTarget reports whether an operand of a terminator is one of its successors.
func (o *operation) isTarget(index int) bool {
	switch o.Op {
	case Ret, Resume:
		return false
	case Br:
		return len(o.args) == 1 || index > 0
	case Switch:
		return index%2 == 1
	case Invoke, CallBr:
		return index >= o.Site.operands()
	}
	return index > 0
}

// operands counts the callee, the arguments and the operands of bundles.
func (s *CallSite) operands() int {
	n := 1 + s.NumArgs
	for _, bundle := range s.Bundles {
		n += bundle.Operands
	}
	return n
}

func (o *operation) checkControl() error {
	switch o.Op {
	case Ret:
		returned := Void
		if len(o.args) > 0 {
			returned = o.typeOf(0)
		}
		if want := o.in.ValueType.Elem; returned != want {
			return fmt.Errorf("%v must return %v, not %v", o.in, want, returned)
		}
	case Br:
		if len(o.args) == 2 {
			return errors.New("a br with a condition needs two targets")
		} else if len(o.args) == 3 {
			return o.match("condition", o.typeOf(0), I1)
		}
	case Switch:
		return o.checkSwitch()
	case IndirectBr:
		return o.need("address", o.typeOf(0), scalarPointer)
	case Resume:
		if o.in.Personality == nil {
			return errors.New("a function with a resume needs a personality")
		}
	case LandingPad:
		if len(o.args) == 0 && !o.Flags.Has(Cleanup) {
			return errors.New("a landingpad needs 'cleanup' or a clause")
		}
	case CatchSwitch, CatchRet, CleanupRet, CatchPad, CleanupPad:
		return o.match("pad", o.typeOf(0), Token)
	}
	return nil
}

func (o *operation) checkSwitch() error {
	if len(o.args)%2 != 0 {
		return errors.New("the last case of the switch has no target")
	}
	if err := o.need("value", o.typeOf(0), scalarInteger); err != nil {
		return err
	}
	seen := make(map[string]bool, len(o.args)/2)
	for index := 2; index < len(o.args); index += 2 {
		c := Number(o.args[index])
		if c == nil || o.typeOf(index) != o.typeOf(0) {
			return fmt.Errorf("a case of this switch must be a constant %v, not %v %v", o.typeOf(0), o.typeOf(index), o.args[index])
		}
		text := c.String()
		if seen[text] {
			return fmt.Errorf("the switch has two cases for %s", text)
		}
		seen[text] = true
	}
	return nil
}

func (o *operation) checkCall() error {
	site := o.Site
	t, targets := site.FuncType, len(o.args)-site.operands()
	switch {
	case o.Op == Call && targets != 0, o.Op == Invoke && targets != 2, o.Op == CallBr && targets < 1:
		return fmt.Errorf("%v cannot have %d operands", o.Op, len(o.args))
	case site.NumArgs < len(t.Fields) || site.NumArgs > len(t.Fields) && !t.Variadic:
		return fmt.Errorf("a function of type %v cannot take %d arguments", t, site.NumArgs)
	case site.IsKernel():
		return errors.New("a kernel is launched, and cannot be called")
	}
	args := o.args[1 : 1+site.NumArgs]
	for i, want := range t.Fields {
		if args[i].Type() != want {
			return fmt.Errorf("argument %d must have the type %v, not %v", i+1, want, args[i].Type())
		}
	}
	if g, ok := o.args[0].(*Global); ok && g.Intrinsic != NotIntrinsic {
		if g.ValueType != t {
			return fmt.Errorf("%v is declared as %v, but called as %v", g, g.ValueType, t)
		}
		if err := g.Intrinsic.checkCall(t, args); err != nil {
			return err
		}
	}
	return cmp.Or(o.need("callee", o.typeOf(0), scalarPointer), o.match("result", o.result, t.Elem), o.checkRange(),
		checkSignatureAttrs(&site.Signature, t.Elem, len(args), func(i int) *Type { return args[i].Type() }))
}
