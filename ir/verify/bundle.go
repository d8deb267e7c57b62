package verify

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"wavestep/ir"
)

const (
	convergenceBundle  = "convergencectrl"
	attachedCallBundle = "clang.arc.attachedcall"
)

// bundleRule is what the operands of a bundle must be.
type bundleRule struct {
	fits func(operands []ir.Value) bool
	want string
}

// operandsAre returns the test for one operand of each kind, of which the last few may be missing.
func operandsAre(optional int, kinds ...func(ir.Value) bool) func([]ir.Value) bool {
	return func(operands []ir.Value) bool {
		return len(operands) <= len(kinds) && len(operands) >= len(kinds)-optional &&
			slices.EqualFunc(operands, kinds[:len(operands)], func(v ir.Value, fits func(ir.Value) bool) bool { return fits(v) })
	}
}

func anything(ir.Value) bool     { return true }
func isPointer(v ir.Value) bool  { return v.Type().IsPointer() }
func isInteger(v ir.Value) bool  { return v.Type().IsInt() }
func isI64(v ir.Value) bool      { return v.Type() == ir.I64 }
func isConstInt(v ir.Value) bool { return isInteger(v) && ir.Number(v) != nil }
func isConstI32(v ir.Value) bool { return v.Type() == ir.I32 && ir.Number(v) != nil }

func isFunction(v ir.Value) bool {
	g, ok := v.(*ir.Global)
	return ok && g.Kind == ir.FunctionGlobal
}

func isFunclet(v ir.Value) bool {
	return ir.As(v, ir.CatchPad) != nil || ir.As(v, ir.CleanupPad) != nil
}

// callOf returns the test for the result of an intrinsic.
func callOf(name string) func(ir.Value) bool {
	return func(v ir.Value) bool { return intrinsicCalled(v) == name }
}

// intrinsicCalled returns the name, without types, of the intrinsic that v is a call of, or "".
func intrinsicCalled(v ir.Value) string {
	if call, ok := v.(*ir.Inst); ok && call.Intrinsic() != ir.NotIntrinsic {
		return call.Callee().IntrinsicName()
	}
	return ""
}

// knownBundles are those that a call can have only once. Any other tag is free.
var knownBundles = map[string]bundleRule{
	"deopt": {}, "gc-transition": {}, "gc-live": {},
	"funclet":          {operandsAre(0, isFunclet), "one catchpad or cleanuppad"},
	"cfguardtarget":    {operandsAre(0, anything), "one operand"},
	"kcfi":             {operandsAre(0, isConstI32), "one constant i32"},
	"ptrauth":          {operandsAre(0, isConstI32, isI64), "a constant i32 and an i64"},
	"preallocated":     {operandsAre(0, callOf("llvm.call.preallocated.setup")), "one token from llvm.call.preallocated.setup"},
	attachedCallBundle: {operandsAre(0, isFunction), "one function"},
	convergenceBundle:  {operandsAre(0, makesToken), "one token from llvm.experimental.convergence.*"},
}

// assumptions are the bundles of llvm.assume that take more than the value that they are about.
var assumptions = map[string]bundleRule{
	"align":                   {operandsAre(1, isPointer, isInteger, isInteger), "a pointer and one or two integers"},
	"dereferenceable":         {operandsAre(0, isPointer, isInteger), "a pointer and an integer"},
	"dereferenceable_or_null": {operandsAre(0, anything, isConstInt), "a value and a constant integer"},
	"separate_storage":        {operandsAre(0, isPointer, isPointer), "two pointers"},
	"ignore":                  {},
}

// bundles yields the tag and the operands of each of a call's bundles.
func bundles(call *ir.Inst) iter.Seq2[string, []ir.Value] {
	return func(yield func(string, []ir.Value) bool) {
		if len(call.Site.Bundles) == 0 {
			return
		}
		rest := call.Operands()[1+call.Site.NumArgs:]
		for _, bundle := range call.Site.Bundles {
			if !yield(bundle.Tag, rest[:bundle.Operands]) {
				return
			}
			rest = rest[bundle.Operands:]
		}
	}
}

// bundleOperands returns nil if the call has no bundle with the tag.
func bundleOperands(call *ir.Inst, wanted string) []ir.Value {
	for tag, operands := range bundles(call) {
		if tag == wanted {
			return operands
		}
	}
	return nil
}

func checkBundles(call *ir.Inst) error {
	var seen []string
	for tag, operands := range bundles(call) {
		rule, known := knownBundles[tag]
		switch {
		case !known:
			continue
		case slices.Contains(seen, tag):
			return fmt.Errorf("a call can have only one bundle %q", tag)
		case tag == "ptrauth" && call.Callee() != nil:
			return fmt.Errorf("only an indirect call can have the bundle %q", tag)
		case rule.fits != nil && !rule.fits(operands):
			return fmt.Errorf("the bundle %q takes %s", tag, rule.want)
		}
		seen = append(seen, tag)
	}
	return nil
}

func checkAssume(call *ir.Inst) error {
	for tag, operands := range bundles(call) {
		rule, special := assumptions[tag]
		syntax, places := ir.AttrKey(tag).Grammar()
		switch {
		case !isNumber(call.Arg(0), 1):
			return errors.New("must have the condition true if it has bundles")
		case special:
		case syntax == ir.NoAttr || syntax == ir.RetiredAttr:
			return fmt.Errorf("needs bundles that are named after attributes, and %q is none", tag)
		case syntax != ir.BareAttr && syntax != ir.TypeAttr:
			rule = assumptions["dereferenceable_or_null"]
		case places&ir.OnParam != 0:
			rule = bundleRule{operandsAre(0, anything), "one operand"}
		default:
			rule = bundleRule{operandsAre(0), "no operands"}
		}
		if rule.fits != nil && !rule.fits(operands) {
			return fmt.Errorf("takes %s in the bundle %q", rule.want, tag)
		}
	}
	return nil
}
