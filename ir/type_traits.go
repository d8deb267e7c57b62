package ir

import (
	"slices"
	"strings"
)

// TypeTrait is a restriction that a type has, or inherits from a member.
type TypeTrait uint32

// The restrictions.
const (
	Unsized       TypeTrait = 1 << iota // memory cannot hold it
	HoldsScalable                       // its size depends on vscale
	NeverGlobal
	NeverOnStack
	NeverZero // it has no zeroinitializer

	traitsKnown
)

// targetTraits gives the traits of target types, by the start of their spelling. The first match counts.
var targetTraits = []struct {
	prefix string
	traits TypeTrait
}{
	{`target("amdgcn.named.barrier"`, NeverOnStack | NeverZero},
	{`target("spirv.Image"`, NeverZero},
	{`target("spirv.SignedImage"`, NeverZero},
	{`target("spirv.`, 0},
	{`target("dx.`, NeverZero},
	{`target("aarch64.svcount"`, HoldsScalable | NeverGlobal},
	{`target("riscv.vector.tuple"`, HoldsScalable | NeverGlobal},
	{`x86_amx`, NeverGlobal | NeverZero},
	{``, Unsized | NeverGlobal | NeverOnStack | NeverZero},
}

// Is reports whether the type has any of some traits. Its structs must have their fields by now.
func (t *Type) Is(traits TypeTrait) bool { return t.allTraits()&traits != 0 }

// HoldsFloats reports whether t is made of one floating-point type, as fast-math flags and nofpclass require.
func (t *Type) HoldsFloats() bool {
	if t.Kind == StructKind && len(t.Fields) > 0 && !t.isNamed() {
		mixed := slices.ContainsFunc(t.Fields, func(field *Type) bool { return field != t.Fields[0] })
		return !mixed && t.Fields[0].Scalar().IsFloat()
	}
	for t.Kind == ArrayKind {
		t = t.Elem
	}
	return t.Scalar().IsFloat()
}

// isNamed reports whether t is a struct with a name or a number.
func (t *Type) isNamed() bool { return t.text[0] == '%' }

func (t *Type) allTraits() TypeTrait {
	switch t.Kind {
	case IntKind, FloatKind, PointerKind:
		return 0
	case VectorKind:
		if t.Scalable {
			return HoldsScalable
		}
		return 0
	case ArrayKind:
		return t.Elem.allTraits()
	case StructKind:
		return t.structTraits()
	case TargetKind:
		for _, row := range targetTraits {
			if strings.HasPrefix(t.text, row.prefix) {
				return row.traits
			}
		}
	}
	return Unsized
}

func (t *Type) structTraits() TypeTrait {
	if t.Opaque {
		return Unsized
	}
	traits := TypeTrait(t.traits.Load())
	if traits != 0 {
		return traits
	}
	for _, field := range t.Fields {
		traits |= field.allTraits()
	}
	// Scalable vectors have no offsets, unless the struct is all of one such.
	if traits&HoldsScalable != 0 && slices.ContainsFunc(t.Fields, func(field *Type) bool { return field != t.Fields[0] || !field.Scalable }) {
		traits |= Unsized
	}
	t.traits.Store(uint32(traits | traitsKnown))
	return traits
}
