package ir

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// The table of intrinsics spells each type as a pattern, "result (parameter, ...)":
//
//	i32 f32 p4 void   that very type, spelled as in an intrinsic's name
//	I J  F G  P Q     a variable: any integer, float or pointer type, or a vector of such
//	T U               a variable of any type
//	V W               a variable: a vector of integers, a vector of floats
//	i1:F              i1, or a vector of i1 as long as F
//	elem:V            the element of V
//	{F i1}            a struct, as the result
//	#i32              an argument that must be a constant
//
// A full name ends with the type of each variable, in the order in which they appear.

// typeSlot is the pattern of one parameter, of the result or of one of its fields.
type typeSlot struct {
	exact     *Type
	variable  byte
	derived   bool // from the variable: exact in its shape or, if that is nil, its element
	immediate bool
}

type typePattern struct {
	slots   []typeSlot // the results, then the parameters
	results int        // more than one for a struct
}

var typePatterns = sync.OnceValue(func() []typePattern {
	exact := map[string]*Type{}
	for _, t := range []*Type{Void, Meta, I1, I8, I16, I32, I64, Float, Double, Vector(2, Half), Pointer(0), Pointer(4), Pointer(7)} {
		exact[mangle(t)] = t
	}
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,(){}", r) })
	}
	patterns := make([]typePattern, len(intrinsics))
	for i, row := range intrinsics {
		results, _, _ := strings.Cut(row.pattern, "(")
		patterns[i].results = len(words(results))
		for _, word := range words(row.pattern) {
			var slot typeSlot
			word, slot.immediate = strings.CutPrefix(word, "#")
			name, _, derived := strings.Cut(word, ":")
			if slot.exact, slot.derived = exact[name], derived; derived || slot.exact == nil {
				slot.variable = word[len(word)-1]
			}
			patterns[i].slots = append(patterns[i].slots, slot)
		}
	}
	return patterns
})

// binding is the type that a variable stands for.
type binding struct {
	variable byte
	typ      *Type
}

// typeAt returns the part of a function type that a slot describes, or nil if it has none.
func (p *typePattern) typeAt(index int, t *Type) *Type {
	list := t.Fields
	switch {
	case index >= p.results:
		index -= p.results
	case p.results == 1:
		return t.Elem
	default:
		list = t.Elem.Fields
	}
	if index >= len(list) {
		return nil
	}
	return list[index]
}

// bind appends what each variable stands for in a function type.
func (p *typePattern) bind(bound []binding, t *Type) []binding {
	for i, slot := range p.slots {
		if part := p.typeAt(i, t); part != nil && slot.exact == nil && !slot.derived && boundTo(bound, slot.variable) == nil {
			bound = append(bound, binding{slot.variable, part})
		}
	}
	return bound
}

func boundTo(bound []binding, variable byte) *Type {
	if i := slices.IndexFunc(bound, func(b binding) bool { return b.variable == variable }); i >= 0 {
		return bound[i].typ
	}
	return nil
}

// want returns the type that the slot must have.
func (s typeSlot) want(bound []binding) *Type {
	t := boundTo(bound, s.variable)
	switch {
	case t == nil:
		return s.exact
	case !s.derived:
		return t
	case s.exact == nil:
		return t.Scalar()
	}
	return t.WithScalar(s.exact)
}

// class returns the types that the variable can stand for, and whether they must be vectors.
func (b binding) class() (c class, vector bool) {
	switch b.variable {
	case 'I', 'J', 'V':
		return integers, b.variable == 'V'
	case 'F', 'G', 'W':
		return floats, b.variable == 'W'
	case 'P', 'Q':
		return pointers, false
	}
	return class{kind: b.typ.Kind}, false
}

// checkCall checks the type and the arguments of a call to the intrinsic.
func (in Intrinsic) checkCall(t *Type, args []Value) error {
	if in == UnknownIntrinsic {
		return nil
	}
	p := &typePatterns()[in]
	if want := len(p.slots) - p.results; len(args) != want || t.Variadic {
		return fmt.Errorf("%v has the wrong number of arguments: %d, where it takes %d", in, len(args), want)
	}
	if p.results > 1 && len(t.Elem.Fields) != p.results {
		return fmt.Errorf("%v returns a struct of %d fields, not %v", in, p.results, t.Elem)
	}
	bound := p.bind(make([]binding, 0, 4), t)
	for _, b := range bound {
		if c, vector := b.class(); vector && !b.typ.IsVector() {
			return fmt.Errorf("%v needs a vector, not %v", in, b.typ)
		} else if !c.holds(b.typ) {
			return fmt.Errorf("%v needs %s, not %v", in, c.name, b.typ)
		}
	}
	for i, slot := range p.slots {
		got, want, arg := p.typeAt(i, t), slot.want(bound), i-p.results
		switch {
		case got != want && arg < 0:
			return fmt.Errorf("%v returns %v here, not %v", in, want, got)
		case got != want:
			return fmt.Errorf("argument %d of %v must have the type %v, not %v", arg+1, in, want, got)
		case slot.immediate && Number(args[arg]) == nil:
			return fmt.Errorf("argument %d of %v must be a constant number", arg+1, in)
		}
	}
	if slices.Contains(verifiedShapes, in) && !in.ShapesAgree(t) {
		return fmt.Errorf("the vectors in %v do not fit %v, which works element by element", t, in)
	}
	return nil
}

// verifiedShapes are the intrinsics whose vectors must agree for IR to be valid.
var verifiedShapes = []Intrinsic{LLVMScmp, LLVMUcmp, LLVMLround, LLVMLlround, LLVMLrint, LLVMLlrint, LLVMPtrmask}

// ShapesAgree reports whether, in the type of a verified call, each result that is a number or a
// pointer of some variable type has the shape of the first parameter, as has each such parameter
// that is a vector. IR allows most intrinsics other types too, but gives those no meaning.
func (in Intrinsic) ShapesAgree(t *Type) bool {
	p, first := &typePatterns()[in], Void
	if len(t.Fields) > 0 {
		first = t.Fields[0]
	}
	for i, slot := range p.slots {
		if !strings.ContainsRune("IJFGPQ", rune(slot.variable)) {
			continue
		}
		if part := p.typeAt(i, t); (i < p.results || part.IsVector()) && !sameShape(part, first) {
			return false
		}
	}
	return true
}
