package ir

import (
	"fmt"
	"strings"
)

func checkSignatureAttrs(s *Signature, result *Type, params int, param func(int) *Type) error {
	if err := checkValueAttrs(s.ResultAttrs, result); err != nil {
		return fmt.Errorf("on the result, %w", err)
	}
	for i := range min(params, len(s.ParamAttrs)) {
		if err := checkValueAttrs(s.ParamAttrs[i], param(i)); err != nil {
			return fmt.Errorf("on parameter %d, %w", i+1, err)
		}
	}
	return nil
}

func checkValueAttrs(attrs Attrs, t *Type) error {
	for _, a := range attrs {
		if !a.fits(t) {
			return fmt.Errorf("the attribute %s does not fit the type %v", a.Key, t)
		}
	}
	return nil
}

// fits reports whether a parameter or a result of a type can have the attribute.
func (a Attr) fits(t *Type) bool {
	if a.Quoted {
		return true
	}
	switch a.Key {
	case "byval", "byref", "sret", "inalloca", "preallocated":
		return t.IsPointer() && a.Type != nil && a.Type.isSized()
	case "allocptr", "captures", "dead_on_return", "dead_on_unwind", "dereferenceable", "dereferenceable_or_null",
		"elementtype", "initializes", "nest", "noalias", "nonnull", "readnone", "readonly", "swifterror",
		"writable", "writeonly":
		return t.IsPointer()
	case "align":
		return pointers.holds(t)
	case "allocalign", "signext", "zeroext":
		return t.IsInt()
	case "range":
		stated, _, _ := strings.Cut(a.Value, " ")
		return integers.holds(t) && stated == t.Scalar().text
	case "nofpclass":
		return holdsFloats(t)
	case "noundef":
		return t != Void
	}
	return true
}
