package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"wavestep/ir"
)

// checkFunction checks a function's header.
func checkFunction(g *ir.Global) error {
	t := g.ValueType
	switch {
	case slices.Contains(t.Fields, ir.Label):
		return fmt.Errorf("a parameter cannot have the type %v", ir.Label)
	case g.Intrinsic != ir.NotIntrinsic && !isDeclaration(g):
		return errors.New("a name that starts with 'llvm.' is an intrinsic's, which cannot have a body")
	case g.Personality != nil && isDeclaration(g):
		return errors.New("a declaration cannot have a personality")
	case g.Intrinsic != ir.NotIntrinsic && g.IntrinsicName() != "":
		return checkConvention(g) // LLVM has its own attributes for it, and ignores those stated.
	case has(g.Attrs, "builtin"):
		return errors.New("only a call can be builtin")
	case g.UnnamedAddr != "unnamed_addr" && has(g.Attrs, "jumptable"):
		return errors.New("a function that is jumptable must be unnamed_addr")
	case t.Elem != ir.Void && has(g.Param(0), "sret"):
		return fmt.Errorf("a function with sret must return void, not %v", t.Elem)
	}
	if g.Intrinsic == ir.NotIntrinsic {
		if err := checkOrdinaryType(t); err != nil {
			return err
		}
	}
	for index, attrs := range g.ParamAttrs {
		switch {
		case g.Intrinsic == ir.NotIntrinsic && has(attrs, "immarg"):
			return fmt.Errorf("on parameter %d, immarg is only for intrinsics", index+1)
		case has(attrs, "elementtype"):
			return fmt.Errorf("on parameter %d, elementtype is only for calls", index+1)
		}
	}
	return cmp.Or(signature{Signature: &g.Signature, module: g.Module, typ: t}.check(), checkConvention(g))
}

func checkGlobalAttachments(g *ir.Global) error {
	for i, a := range g.Meta {
		if err := checkGlobalAttachment(g, a, g.Meta[:i].Get(a.Kind) != nil); err != nil {
			return fmt.Errorf("!%s %w", a.Kind, err)
		}
	}
	return nil
}

func checkGlobalAttachment(g *ir.Global, a ir.Attachment, repeated bool) error {
	n, defined := a.Node, g.Kind == ir.FunctionGlobal && !isDeclaration(g)
	switch {
	case a.Kind == "associated":
		other := valueAt(n, 0)
		return require(len(n.Fields) == 1 && other != nil && isPointer(other) && stripCasts(other) != g, "must hold one pointer, to another global")
	case a.Kind == "absolute_symbol":
		t := ir.Int(int(g.Module.Layout.Bits(g.Type())))
		if isIntAt(n, 0) && fitsAddress(g.Module, n.Const(0).Type(), t.Bits) {
			t = n.Const(0).Type()
		}
		if all := ir.ConstInt(t, -1); len(n.Fields) == 2 && ir.Same(valueAt(n, 0), all) && ir.Same(valueAt(n, 1), all) {
			return nil
		}
		return checkRanges(n, t)
	case a.Kind == "prof" && g.Kind == ir.FunctionGlobal:
		return cmp.Or(require(defined && !repeated, "can only stand on a function with a body, and only once"), checkEntryCount(n))
	case a.Kind == "kcfi_type" && g.Kind == ir.FunctionGlobal:
		return cmp.Or(require(!defined || !repeated, "can stand on a function only once"), oneInteger(ir.I32)(n))
	}
	return nil
}
