package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir"
)

// checkExceptions checks a pad or a terminator for what concerns unwinding.
func (v *verifier) checkExceptions(inst *ir.Inst) error {
	if inst.Op.IsPad() {
		if err := v.checkPad(inst); err != nil {
			return err
		}
	}
	switch inst.Op {
	case ir.LandingPad:
		return v.checkExceptionType(inst.Type())
	case ir.Resume:
		return v.checkExceptionType(inst.Operand(0).Type())
	case ir.CatchRet:
		return require(ir.As(inst.Operand(0), ir.CatchPad) != nil, "a catchret must leave a catchpad")
	case ir.CleanupRet:
		return cmp.Or(require(ir.As(inst.Operand(0), ir.CleanupPad) != nil, "a cleanupret must leave a cleanuppad"), v.checkUnwind(inst))
	case ir.CatchSwitch:
		return cmp.Or(checkHandlers(inst), v.checkUnwind(inst))
	case ir.Invoke:
		return v.checkUnwind(inst)
	}
	return nil
}

func (v *verifier) checkExceptionType(t *ir.Type) error {
	v.exception = cmp.Or(v.exception, t)
	return require(t == v.exception, "all landingpads and resumes of a function must have one type, %v, not %v", v.exception, t)
}

// unwindIndex returns which operand of a terminator is the block that it unwinds to, or -1.
func unwindIndex(inst *ir.Inst) int {
	if inst.Op == ir.Invoke || inst.Op == ir.CleanupRet && inst.NumOperands() == 2 || inst.Flags.Has(ir.UnwindsToBlock) {
		return inst.NumOperands() - 1
	}
	return -1
}

func (v *verifier) checkPad(pad *ir.Inst) error {
	switch {
	case v.fn.Global().Personality == nil:
		return fmt.Errorf("a function with a %v needs a personality", pad.Op)
	case pad.Block().Prev() == nil:
		return fmt.Errorf("a %v cannot be in the entry block", pad.Op)
	case pad.Op == ir.CatchPad && ir.As(pad.Operand(0), ir.CatchSwitch) == nil:
		return errors.New("a catchpad must be within a catchswitch")
	case (pad.Op == ir.CleanupPad || pad.Op == ir.CatchSwitch) && !isFunclet(pad.Operand(0)) && !isNone(pad.Operand(0)):
		return fmt.Errorf("a %v must be within a catchpad, a cleanuppad or none", pad.Op)
	}
	for _, use := range pad.Block().Uses() {
		switch from, unwinds := use.User, use.Index == unwindIndex(use.User); {
		case pad.Op == ir.LandingPad && (from.Op != ir.Invoke || !unwinds):
			return fmt.Errorf("only an invoke's unwind edge may lead to a landing pad, but %v branches here", from.Block())
		case pad.Op == ir.CatchPad && (from != pad.Operand(0) || unwinds):
			return fmt.Errorf("only its catchswitch may lead to a catchpad, but %v branches here", from.Block())
		case pad.Op != ir.CatchPad && !unwinds:
			return fmt.Errorf("only an unwind edge may lead to a %v, but %v branches here", pad.Op, from.Block())
		}
	}
	return nil
}

func isNone(v ir.Value) bool {
	c, ok := v.(*ir.Const)
	return ok && c.IsZero()
}

func checkHandlers(dispatch *ir.Inst) error {
	handlers := dispatch.Operands()[1:]
	if unwindIndex(dispatch) >= 0 {
		handlers = handlers[:len(handlers)-1]
	}
	return require(len(handlers) > 0 && !slices.ContainsFunc(handlers, func(b ir.Value) bool { return b.(*ir.Block).FirstNonPhi().Op != ir.CatchPad }),
		"a catchswitch needs handlers, each of which starts with a catchpad")
}

// enclosingPad returns the pad that a pad is within or that a terminator unwinds from, or nil.
func enclosingPad(inst *ir.Inst) *ir.Inst {
	var parent ir.Value
	if inst.Op != ir.Invoke {
		parent = inst.Operand(0)
	} else if operands := bundleOperands(inst, "funclet"); operands != nil {
		parent = operands[0]
	}
	if pad, ok := parent.(*ir.Inst); ok && pad.Op.IsPad() && pad.Op != ir.LandingPad {
		return pad
	}
	return nil
}

// checkUnwind checks that an unwind edge enters one pad, and that all edges out of a funclet agree.
func (v *verifier) checkUnwind(from *ir.Inst) error {
	var target ir.Value // nil for the caller
	var outer *ir.Inst  // the pad that the edge stays within
	if index := unwindIndex(from); index >= 0 {
		pad := from.Operand(index).(*ir.Block).FirstNonPhi()
		switch {
		case from.Op == ir.Invoke && !pad.Op.IsPad():
			return fmt.Errorf("an invoke must unwind to a landing pad, and %v has none", pad.Block())
		case from.Op != ir.Invoke && (!pad.Op.IsPad() || pad.Op == ir.LandingPad):
			return fmt.Errorf("a %v must unwind to a catchswitch or a cleanuppad, and %v has none", from.Op, pad.Block())
		case pad.Op == ir.LandingPad || pad.Op == ir.CatchPad || marksScope(from):
			return nil
		}
		target, outer = pad, enclosingPad(pad)
	}
	left := enclosingPad(from)
	switch {
	case from.Op == ir.CleanupRet && left == outer:
		return errors.New("a cleanupret must unwind out of its cleanuppad")
	case from.Op == ir.CatchSwitch && target == nil:
		return v.noteExit(from, nil) // It may stand for code that never unwinds, so it binds no outer pad.
	case from.Op == ir.CatchSwitch:
		left = from
	}
	for depth := 0; left != outer; depth++ {
		if left == nil || left == target || depth > len(v.blocks) {
			return errors.New("an unwind edge must leave pads and then enter exactly one, which is none of those")
		}
		if err := v.noteExit(left, target); err != nil {
			return err
		}
		left = enclosingPad(left)
	}
	return nil
}

// marksScope reports whether an invoke is of an intrinsic that never unwinds, and so needs no funclet.
func marksScope(invoke *ir.Inst) bool {
	name := intrinsicCalled(invoke)
	return name == "llvm.donothing" || strings.HasPrefix(name, "llvm.seh.")
}

func (v *verifier) noteExit(pad *ir.Inst, target ir.Value) error {
	if known, ok := v.unwinds[pad]; ok {
		return require(known == target, "all unwind edges out of %v must lead to one place", pad)
	}
	if v.unwinds == nil {
		v.unwinds = map[*ir.Inst]ir.Value{}
	}
	v.unwinds[pad] = target
	return nil
}
