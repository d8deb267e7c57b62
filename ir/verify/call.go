package verify

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"wavestep/ir"
)

// checkCall checks the types and attributes of a call, an invoke or a callbr.
func (o *operation) checkCall() error {
	site := o.Site
	t, targets := site.FuncType, len(o.args)-callOperands(site)
	switch {
	case o.Op == ir.Call && targets != 0, o.Op == ir.Invoke && targets != 2, o.Op == ir.CallBr && targets < 1:
		return fmt.Errorf("%v cannot have %d operands", o.Op, len(o.args))
	case site.NumArgs < len(t.Fields) || site.NumArgs > len(t.Fields) && !t.Variadic:
		return fmt.Errorf("a function of type %v cannot take %d arguments", t, site.NumArgs)
	case site.IsKernel():
		return errors.New("a kernel is launched, and cannot be called")
	case !IsCallable(site.Conv):
		return fmt.Errorf("a function that is %s cannot be called", site.Conv)
	}
	args := o.args[1 : 1+site.NumArgs]
	for i, want := range t.Fields {
		if args[i].Type() != want {
			return fmt.Errorf("argument %d must have the type %v, not %v", i+1, want, args[i].Type())
		}
	}
	var err error
	g, _ := o.args[0].(*ir.Global)
	forwards := g != nil && strings.HasPrefix(g.Name.Text, "llvm.experimental.gc.statepoint")
	if g == nil || g.Intrinsic == ir.NotIntrinsic {
		err = checkOrdinaryType(t)
	} else if g.ValueType != t {
		err = fmt.Errorf("%v is declared as %v, but called as %v", g, g.ValueType, t)
	} else {
		err = g.CheckIntrinsicCall(args)
	}
	return cmp.Or(err, o.need("callee", o.typeOf(0), scalarPointer), o.match("result", o.result, t.Elem),
		signature{&site.Signature, o.module, t, args, forwards}.check())
}

// checkOrdinaryType refuses the types that only an intrinsic can take or return.
func checkOrdinaryType(t *ir.Type) error {
	for _, param := range t.Fields {
		if param == ir.Meta || param == ir.Token || param == amx {
			return fmt.Errorf("only an intrinsic can have a parameter of type %v", param)
		}
	}
	if t.Elem == ir.Token || t.Elem == amx {
		return fmt.Errorf("only an intrinsic can return the type %v", t.Elem)
	}
	return nil
}

// checkCallSite holds a call whose types are right against its callee and its surroundings.
func checkCallSite(call *ir.Inst) error {
	if err := cmp.Or(checkSiteAttrs(call), checkArgAttrs(call), checkBundles(call)); err != nil {
		return err
	}
	if call.Flags.Has(ir.MustTail) {
		if err := checkMustTail(call); err != nil {
			return err
		}
	}
	if asm, ok := call.Operand(0).(*ir.InlineAsm); ok {
		return checkAsm(call, asm)
	}
	if call.Intrinsic() != ir.NotIntrinsic {
		return checkIntrinsic(call)
	}
	if call.Op == ir.CallBr {
		return errors.New("callbr can only call inline assembly or llvm.amdgcn.kill")
	}
	return nil
}

func checkSiteAttrs(call *ir.Inst) error {
	callee, _ := call.Operand(0).(*ir.Global) // at whatever type
	for a := range call.Site.Attrs.All() {
		switch {
		case a.Quoted:
		case a.Key == "align":
			return errors.New("a call cannot have an alignment")
		case a.Key == "speculatable" && (callee == nil || !has(callee.Attrs, a.Key) && callee.IntrinsicName() == ""):
			return errors.New("a call can only be speculatable if its callee is")
		case a.Key == "preallocated" && (callee == nil || callee.IntrinsicName() != "llvm.call.preallocated.arg"):
			return errors.New("only a call of llvm.call.preallocated.arg can be preallocated")
		}
	}
	return nil
}

func checkArgAttrs(call *ir.Inst) error {
	for index, attrs := range call.Site.ParamAttrs[:min(call.Site.NumArgs, len(call.Site.ParamAttrs))] {
		for _, a := range attrs {
			if err := checkArgAttr(call, index, a); err != nil {
				return fmt.Errorf("on argument %d, %w", index+1, err)
			}
		}
	}
	if callee := call.Callee(); callee != nil && callee.Intrinsic == ir.UnknownIntrinsic && callee.IntrinsicName() == "" {
		for index, attrs := range callee.ParamAttrs {
			if has(attrs, "immarg") && !isImmediate(call.Arg(index), attrs) {
				return fmt.Errorf("argument %d of %v must be a constant number, in its range if it has one", index+1, callee)
			}
		}
	}
	return nil
}

func isImmediate(v ir.Value, attrs ir.Attrs) bool {
	if c, ok := v.(*ir.Const); ok && c.Kind() == ir.ExprConst {
		return eachGlobal(c, func(*ir.Global) error { return errors.ErrUnsupported }) == nil // LLVM folds it to a number.
	}
	c := ir.Number(v)
	low, high, limited := attrs.Range()
	return c != nil && !v.Type().IsVector() && (!limited || (uint64(c.Int())-low < high-low || c.Bits()-low < high-low))
}

func checkArgAttr(call *ir.Inst, index int, a ir.Attr) error {
	if a.Quoted {
		return nil
	}
	switch arg := call.Arg(index); a.Key {
	case "immarg":
		callee := call.Callee()
		return require(callee != nil && callee.TakesImmediate(index), "immarg can only repeat what an intrinsic's declaration says")
	case "elementtype":
		_, isAsm := call.Operand(0).(*ir.InlineAsm)
		return require(isAsm || call.Intrinsic() != ir.NotIntrinsic, "elementtype is only for intrinsics and inline assembly")
	case "inalloca":
		alloca := ir.As(arg, ir.Alloca)
		return require(alloca == nil || alloca.Flags.Has(ir.InAlloca), "inalloca needs an alloca that is inalloca")
	case "swifterror":
		param, isParam := arg.(*ir.Arg)
		alloca := ir.As(arg, ir.Alloca)
		return require(isParam && has(param.Attrs(), a.Key) || alloca != nil && alloca.Flags.Has(ir.SwiftError),
			"swifterror needs a parameter or an alloca that is swifterror")
	case "preallocated":
		return require((bundleOperands(call, "preallocated") != nil) != call.Flags.Has(ir.MustTail),
			"preallocated needs either a bundle of that name or a musttail call")
	}
	return nil
}
