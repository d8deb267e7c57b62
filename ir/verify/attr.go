package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir"
)

// The parser sees to it that an attribute stands where it may and that its argument is
// well formed. Here attributes are held against types and against each other.

// attrTypes gives the types that an attribute of a parameter or a result is limited to.
var attrTypes = func() map[ir.AttrKey]func(*ir.Type) bool {
	table := map[ir.AttrKey]func(*ir.Type) bool{}
	for keys, fits := range map[string]func(*ir.Type) bool{
		`allocptr byref byval captures dead_on_return dead_on_unwind dereferenceable dereferenceable_or_null elementtype
		inalloca initializes nest noalias nonnull preallocated readnone readonly sret swifterror writable`: (*ir.Type).IsPointer,
		"allocalign signext zeroext": (*ir.Type).IsInt,
		"align":                      pointers.holds,
		"range":                      integers.holds,
		"nofpclass":                  (*ir.Type).HoldsFloats,
		"noundef":                    func(t *ir.Type) bool { return t != ir.Void },
	} {
		for key := range strings.FieldsSeq(keys) {
			table[ir.AttrKey(key)] = fits
		}
	}
	return table
}()

// rivals gives, for an attribute, those that cannot stand beside it. Each row lists attributes that exclude each other.
var rivals = func(rows ...[]ir.AttrKey) map[ir.AttrKey][]ir.AttrKey {
	table := map[ir.AttrKey][]ir.AttrKey{}
	for _, row := range rows {
		for i, key := range row[:len(row)-1] {
			table[key] = append(table[key], row[i+1:]...)
		}
	}
	return table
}(
	[]ir.AttrKey{"byval", "byref", "inalloca", "preallocated", "nest", "sret"},
	[]ir.AttrKey{"byval", "byref", "inalloca", "preallocated", "nest", "inreg"},
	[]ir.AttrKey{"readnone", "readonly", "writeonly"},
	[]ir.AttrKey{"writable", "readnone", "readonly"},
	[]ir.AttrKey{"inalloca", "readonly"},
	[]ir.AttrKey{"sret", "returned"},
	[]ir.AttrKey{"zeroext", "signext", "noext"},
	[]ir.AttrKey{"noinline", "alwaysinline"},
	[]ir.AttrKey{"optnone", "optdebug", "optsize"},
	[]ir.AttrKey{"optnone", "optdebug", "minsize"},
	[]ir.AttrKey{"sanitize_realtime", "sanitize_realtime_blocking"},
)

// singular are the attributes that at most one parameter has.
var singular = []ir.AttrKey{"nest", "returned", "sret", "swiftasync", "swifterror", "swiftself"}

// maxPassedBytes is the size from which an object is too large to pass in memory.
const maxPassedBytes = 1 << 32

// signature is a function's header or a call, as far as attributes go.
type signature struct {
	*ir.Signature
	module *ir.Module
	typ    *ir.Type   // of the function
	args   []ir.Value // of a call, which may have more than typ has parameters

	forwards bool // whether it is a call that hands its further arguments to another function
}

func (s signature) paramType(index int) *ir.Type {
	if index < len(s.typ.Fields) {
		return s.typ.Fields[index]
	}
	return s.args[index].Type()
}

func (s signature) check() error {
	if err := s.checkValue(s.ResultAttrs, s.typ.Elem); err != nil {
		return fmt.Errorf("on the result, %w", err)
	}
	count := max(len(s.typ.Fields), len(s.args))
	for index, attrs := range s.ParamAttrs[:min(count, len(s.ParamAttrs))] {
		if err := cmp.Or(s.checkValue(attrs, s.paramType(index)), s.checkRole(index, count)); err != nil {
			return fmt.Errorf("on parameter %d, %w", index+1, err)
		}
	}
	return s.checkFunctionAttrs()
}

// has is [ir.Attrs.Has] for keywords only: a string attribute may have any key.
func has(attrs ir.Attrs, key ir.AttrKey) bool {
	a, ok := attrs.Get(key)
	return ok && !a.Quoted
}

func checkRivals(a ir.Attr, beside ir.Attrs) error {
	for _, rival := range rivals[a.Key] {
		if has(beside, rival) {
			return fmt.Errorf("the attributes %s and %s exclude each other", a.Key, rival)
		}
	}
	return nil
}

func (s signature) checkValue(attrs ir.Attrs, t *ir.Type) error {
	for _, a := range attrs {
		if a.Quoted {
			continue
		}
		fits := attrTypes[a.Key]
		switch {
		case fits != nil && !fits(t), a.Key == "range" && !strings.HasPrefix(a.Value, t.Scalar().String()+" "):
			return fmt.Errorf("the attribute %s does not fit the type %v", a.Key, t)
		case a.Key == "immarg" && len(attrs.Without("immarg", "range")) > 0:
			return errors.New("no attribute but range can stand beside immarg")
		}
		if err := cmp.Or(checkRivals(a, attrs), s.checkPointee(a)); err != nil {
			return err
		}
	}
	return nil
}

// checkPointee checks the type in byval(...) and its kin.
func (s signature) checkPointee(a ir.Attr) error {
	switch {
	case a.Type == nil || a.Key == "elementtype" || a.Key == "sret":
		return nil
	case a.Type.Is(ir.Unsized):
		return fmt.Errorf("%s needs a type with a size, not %v", a.Key, a.Type)
	case a.Key == "byval" && a.Type.Is(ir.NeverOnStack):
		return fmt.Errorf("byval copies to the stack, where %v cannot be", a.Type)
	case s.module.Layout.Size(a.Type) >= maxPassedBytes:
		return fmt.Errorf("%s needs a type of less than 4 GiB, not %v", a.Key, a.Type)
	}
	return nil
}

// checkRole holds a parameter's attributes against the rest of the signature.
func (s signature) checkRole(index, count int) error {
	for _, a := range s.ParamAttrs[index] {
		if a.Quoted {
			continue
		}
		switch {
		case slices.Contains(singular, a.Key) && slices.ContainsFunc(s.ParamAttrs[:index], func(earlier ir.Attrs) bool { return has(earlier, a.Key) }):
			return fmt.Errorf("only one parameter can be %s", a.Key)
		case a.Key == "sret" && index >= min(2, len(s.typ.Fields)) && !s.forwards:
			return errors.New("only the first or the second fixed parameter can be sret")
		case a.Key == "inalloca" && index != count-1 && index != len(s.typ.Fields)-1:
			return errors.New("only the last parameter can be inalloca")
		case a.Key == "returned" && !convertsLosslessly(s.paramType(index), s.typ.Elem):
			return fmt.Errorf("the type %v cannot be returned as %v", s.paramType(index), s.typ.Elem)
		case a.Key == "writable" && s.Attrs.Effects().Args&ir.Writes == 0:
			return errors.New("writable needs a function whose memory(...) lets it write through its arguments")
		}
	}
	return nil
}

func convertsLosslessly(from, to *ir.Type) bool {
	return from == to || from.IsVector() && to.IsVector() && from.Elem.Bits*from.Len == to.Elem.Bits*to.Len && from.Scalable == to.Scalable
}

// checkSwiftError checks the uses of a swifterror parameter or alloca.
func checkSwiftError(slot ir.Local) error {
	for _, use := range slot.Uses() {
		user := use.User
		passed := (user.Op == ir.Call || user.Op == ir.Invoke) && use.Index > 0 && has(user.Site.Param(use.Index-1), "swifterror")
		if !passed && user.Op != ir.Load && (user.Op != ir.Store || use.Index != 1) {
			return fmt.Errorf("%v is swifterror, so it can only be loaded from, stored to or passed as swifterror", slot)
		}
	}
	return nil
}
