package ir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The table of intrinsics spells each type as a pattern, "result (parameter, ...)":
//
//	i32 v2f16 p4 void that very type, spelled as in an intrinsic's name
//	I to M, F to H    a variable: any integer or float type, or a vector of such
//	P to S, O         a variable: a pointer; a pointer or a vector of pointers
//	T U X Y Z         a variable of any type
//	A to C, V, W      a variable: any vector, a vector of integers, a vector of floats
//	i1:F              i1, or a vector of i1 as long as F
//	elem:V            the element of V
//	{F i1}            a struct, as the result
//	#i32              an argument that must be a constant
//	#i32=0..4         a constant from 0 to 3
//	?                 a type that is not checked
//	...               any further arguments
//
// A full name ends with the type of each variable, in the order in which they appear.

// typeSlot is the pattern of one parameter, of the result or of one of its fields.
type typeSlot struct {
	exact     *Type
	variable  byte
	derived   bool // from the variable: exact in its shape or, if that is nil, its element
	immediate bool
	limit     uint64 // an immediate is below it, unless it is 0
}

type typePattern struct {
	slots    []typeSlot // the results, then the parameters
	results  int        // more than one for a struct
	variadic bool
}

var typePatterns = sync.OnceValue(func() []typePattern {
	patterns := make([]typePattern, len(intrinsics))
	for i, row := range intrinsics {
		patterns[i] = readPattern(row.pattern)
	}
	return patterns
})

func readPattern(text string) typePattern {
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,(){}\r\n", r) })
	}
	results, _, _ := strings.Cut(text, "(")
	p := typePattern{results: len(words(results))}
	for _, word := range words(text) {
		p.variadic = word == "..."
		if !p.variadic {
			p.slots = append(p.slots, readSlot(word))
		}
	}
	return p
}

func readSlot(word string) (slot typeSlot) {
	word, limit, _ := strings.Cut(word, "=0..")
	slot.limit, _ = strconv.ParseUint(limit, 10, 64)
	word, slot.immediate = strings.CutPrefix(word, "#")
	name, _, derived := strings.Cut(word, ":")
	slot.exact, slot.derived = demangle(name), derived
	if word != "?" && (derived || slot.exact == nil) {
		slot.variable = word[len(word)-1]
	}
	return slot
}

// demangle is the inverse of [mangle] for the types in patterns. It returns nil for anything else.
func demangle(name string) *Type {
	rest := strings.TrimLeft(name[1:], "0123456789")
	n, err := strconv.Atoi(name[1 : len(name)-len(rest)])
	switch {
	case err == nil && name[0] == 'v':
		return Vector(n, demangle(rest))
	case err == nil && name[0] == 'i':
		return Int(n)
	case err == nil && name[0] == 'p':
		return Pointer(AddrSpace(n))
	}
	for _, t := range [...]*Type{Void, Meta, Token, Half, BFloat, Float, Double} {
		if mangle(t) == name {
			return t
		}
	}
	return nil
}

// isOverloaded reports whether a full name ends with types.
func (p *typePattern) isOverloaded() bool {
	return slices.ContainsFunc(p.slots, func(s typeSlot) bool { return s.exact == nil })
}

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
		if part := p.typeAt(i, t); part != nil && slot.variable != 0 && !slot.derived && boundTo(bound, slot.variable) == nil {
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

// lacks returns what the variable needs if its type is not that, and otherwise "".
func (b binding) lacks() string {
	is := func(letters string) bool { return strings.IndexByte(letters, b.variable) >= 0 }
	switch elem := b.typ.Scalar(); {
	case is("ABCVW") && !b.typ.IsVector():
		return "a vector"
	case is("IJKLMV") && !elem.IsInt():
		return "an integer or a vector of integers"
	case is("FGHW") && !elem.IsFloat():
		return "a float or a vector of floats"
	case is("O") && !elem.IsPointer():
		return "a pointer or a vector of pointers"
	case is("PQRS") && !b.typ.IsPointer():
		return "a pointer"
	}
	return ""
}

// check checks the type and the arguments of a call to the intrinsic of a name.
func (p *typePattern) check(name string, t *Type, args []Value) error {
	switch want := len(p.slots) - p.results; {
	case len(t.Fields) != want:
		return fmt.Errorf("%s has the wrong number of arguments: %d, where it takes %d", name, len(t.Fields), want)
	case t.Variadic && !p.variadic:
		return fmt.Errorf("%s does not take '...'", name)
	case p.variadic && !t.Variadic:
		return fmt.Errorf("the type of %s must end with '...'", name)
	case p.results > 1 && len(t.Elem.Fields) != p.results:
		return fmt.Errorf("%s returns a struct of %d fields, not %v", name, p.results, t.Elem)
	}
	bound := p.bind(make([]binding, 0, 4), t)
	for _, b := range bound {
		if needed := b.lacks(); needed != "" {
			return fmt.Errorf("%s needs %s, not %v", name, needed, b.typ)
		}
	}
	for i, slot := range p.slots {
		got, want, arg := p.typeAt(i, t), slot.want(bound), i-p.results
		switch {
		case want == nil:
		case got != want && arg < 0:
			return fmt.Errorf("%s returns %v here, not %v", name, want, got)
		case got != want:
			return fmt.Errorf("argument %d of %s must have the type %v, not %v", arg+1, name, want, got)
		case slot.immediate && Number(args[arg]) == nil:
			return fmt.Errorf("argument %d of %s must be a constant number", arg+1, name)
		case slot.limit > 0 && Number(args[arg]).bits >= slot.limit:
			return fmt.Errorf("argument %d of %s must be from 0 to %d, not %v", arg+1, name, slot.limit-1, args[arg])
		}
	}
	return nil
}

// SameShape reports whether two types are both scalars, or vectors of one length.
func SameShape(a, b *Type) bool {
	return a.IsVector() == b.IsVector() && a.Lanes() == b.Lanes() && a.Scalable == b.Scalable
}

// ShapesAgree reports whether, in the type of a verified call, each result that is a number or a
// pointer of some variable type has the shape of the first parameter, as has each such parameter
// that is a vector. IR allows most intrinsics other types too, but gives those no meaning.
func (in Intrinsic) ShapesAgree(t *Type) bool {
	p, first := &typePatterns()[in], Void
	if len(t.Fields) > 0 {
		first = t.Fields[0]
	}
	for i, slot := range p.slots {
		if !strings.ContainsRune("IJFGOPQ", rune(slot.variable)) {
			continue
		}
		if part := p.typeAt(i, t); (i < p.results || part.IsVector()) && !SameShape(part, first) {
			return false
		}
	}
	return true
}
