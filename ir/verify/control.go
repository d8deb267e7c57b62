package verify

import (
	"errors"
	"fmt"

	"wavestep/ir"
)

// isTarget reports whether an operand of a terminator is one of its successors.
func (o *operation) isTarget(index int) bool {
	switch o.Op {
	case ir.Ret, ir.Resume:
		return false
	case ir.Br:
		return len(o.args) == 1 || index > 0
	case ir.Switch:
		return index%2 == 1
	case ir.Invoke, ir.CallBr:
		return index >= callOperands(o.Site)
	}
	return index > 0
}

// callOperands counts the callee, the arguments and the operands of bundles.
func callOperands(s *ir.CallSite) int {
	n := 1 + s.NumArgs
	for _, bundle := range s.Bundles {
		n += bundle.Operands
	}
	return n
}

func (o *operation) checkControl() error {
	switch o.Op {
	case ir.Ret:
		returned := ir.Void
		if len(o.args) > 0 {
			returned = o.typeOf(0)
		}
		if want := o.in.ValueType.Elem; returned != want {
			return fmt.Errorf("%v must return %v, not %v", o.in, want, returned)
		}
	case ir.Br:
		if len(o.args) == 2 {
			return errors.New("a br with a condition needs two targets")
		} else if len(o.args) == 3 {
			return o.match("condition", o.typeOf(0), ir.I1)
		}
	case ir.Switch:
		return o.checkSwitch()
	case ir.IndirectBr:
		return o.need("address", o.typeOf(0), scalarPointer)
	case ir.Resume:
		if o.in.Personality == nil {
			return errors.New("a function with a resume needs a personality")
		}
	case ir.LandingPad:
		if len(o.args) == 0 && !o.Flags.Has(ir.Cleanup) {
			return errors.New("a landingpad needs 'cleanup' or a clause")
		}
		for _, clause := range o.args {
			if t := clause.Type(); t.Kind != ir.ArrayKind && !t.IsPointer() {
				return fmt.Errorf("a catch takes a pointer, not %v", t)
			}
		}
	case ir.CatchSwitch, ir.CatchRet, ir.CleanupRet, ir.CatchPad, ir.CleanupPad:
		return o.match("pad", o.typeOf(0), ir.Token)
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
		c := ir.Number(o.args[index])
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
