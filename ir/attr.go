package ir

import (
	"iter"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/fp"
)

// AttrKey is an attribute's keyword, or the key of a string attribute. The set is
// open: what the compiler does not know still survives printing.
type AttrKey string

// Attr is one attribute, or a reference to a group of them.
type Attr struct {
	Key    AttrKey
	Quoted bool       // a string attribute: "key"="value"
	Value  string     // a string attribute's value, or what stands in a keyword's parentheses
	Type   *Type      // the argument of byval, sret and their kin
	Group  *AttrGroup // #0; the other fields are then empty
}

// AttrGroup is a numbered list of function attributes.
type AttrGroup struct {
	Number int
	Attrs  Attrs
}

// Attrs is a list of attributes. It is shared, so it is never changed in place.
type Attrs []Attr

// All yields the attributes with groups expanded.
func (as Attrs) All() iter.Seq[Attr] {
	return func(yield func(Attr) bool) {
		for i := range as {
			members := as[i : i+1]
			if group := as[i].Group; group != nil {
				members = group.Attrs
			}
			for _, a := range members {
				if !yield(a) {
					return
				}
			}
		}
	}
}

// Get returns the attribute with a key.
func (as Attrs) Get(key AttrKey) (Attr, bool) {
	for i := range as {
		if group := as[i].Group; group != nil {
			if a, ok := group.Attrs.Get(key); ok {
				return a, true
			}
		} else if as[i].Key == key {
			return as[i], true
		}
	}
	return Attr{}, false
}

// Has reports whether an attribute is present.
func (as Attrs) Has(key AttrKey) bool {
	_, ok := as.Get(key)
	return ok
}

// Value returns an attribute's value, or "" if it is absent.
func (as Attrs) Value(key AttrKey) string {
	a, _ := as.Get(key)
	return a.Value
}

// Number returns the value of an attribute such as align or dereferenceable, or 0.
func (as Attrs) Number(key AttrKey) int64 {
	n, _ := strconv.ParseInt(as.Value(key), 10, 64)
	return n
}

// Range returns the low 64 bits of the bounds of a range attribute, if there is one.
func (as Attrs) Range() (low, high uint64, ok bool) {
	_, bounds, _ := strings.Cut(as.Value("range"), " ")
	first, second, found := strings.Cut(bounds, ",")
	if !found {
		return 0, 0, false
	}
	if from, err := strconv.ParseInt(first, 10, 64); err == nil {
		if to, err := strconv.ParseInt(strings.TrimSpace(second), 10, 64); err == nil {
			return uint64(from), uint64(to), true
		}
	}
	from, okFrom := new(big.Int).SetString(strings.TrimSpace(first), 10)
	to, okTo := new(big.Int).SetString(strings.TrimSpace(second), 10)
	if !okFrom || !okTo {
		return 0, 0, false
	}
	return ConstBig(I64, from).bits, ConstBig(I64, to).bits, true
}

var classNames = map[string]fp.Class{
	"all": fp.PosInf<<1 - 1, "nan": fp.AnyNaN, "snan": fp.SignalingNaN, "qnan": fp.QuietNaN,
	"inf": fp.AnyInf, "ninf": fp.NegInf, "pinf": fp.PosInf,
	"norm": fp.NegNormal | fp.PosNormal, "nnorm": fp.NegNormal, "pnorm": fp.PosNormal,
	"sub": fp.NegSubnormal | fp.PosSubnormal, "nsub": fp.NegSubnormal, "psub": fp.PosSubnormal,
	"zero": fp.AnyZero, "nzero": fp.NegZero, "pzero": fp.PosZero,
}

// ExcludedClasses returns the classes that a nofpclass attribute rules out.
func (as Attrs) ExcludedClasses() (classes fp.Class) {
	for word := range strings.FieldsSeq(as.Value("nofpclass")) {
		if named, ok := classNames[word]; ok {
			classes |= named
		} else if mask, err := strconv.ParseUint(word, 10, 10); err == nil {
			classes |= fp.Class(mask)
		}
	}
	return classes
}

// With returns the list with a in place of any attribute of its key.
func (as Attrs) With(a Attr) Attrs { return append(slices.Clip(as.Without(a.Key)), a) }

// Without returns the list less the attributes with these keys.
func (as Attrs) Without(keys ...AttrKey) Attrs {
	if !slices.ContainsFunc(keys, as.Has) {
		return as
	}
	return slices.DeleteFunc(slices.Collect(as.All()), func(a Attr) bool { return slices.Contains(keys, a.Key) })
}

// CallConv is a calling convention as IR spells it. The default is empty.
type CallConv string

// The calling conventions of compute code.
const (
	DefaultConv CallConv = ""
	FastConv    CallConv = "fastcc"
	KernelConv  CallConv = "amdgpu_kernel"
	SPIRKernel  CallConv = "spir_kernel"
)

// The calling conventions of graphics: one for each stage of the pipeline, and one for the functions that shaders call.
const (
	VertexConv   CallConv = "amdgpu_vs"
	LocalConv    CallConv = "amdgpu_ls"
	HullConv     CallConv = "amdgpu_hs"
	ExportConv   CallConv = "amdgpu_es"
	GeometryConv CallConv = "amdgpu_gs"
	PixelConv    CallConv = "amdgpu_ps"
	ComputeConv  CallConv = "amdgpu_cs"
	GraphicsConv CallConv = "amdgpu_gfx"
)

// IsMerged reports whether, from gfx9 on, the stage runs as one with the stage before it.
func (c CallConv) IsMerged() bool { return c == HullConv || c == GeometryConv }

// IsShader reports whether the convention is that of a stage of the graphics pipeline.
func (s *Signature) IsShader() bool {
	switch s.Conv {
	case VertexConv, LocalConv, HullConv, ExportConv, GeometryConv, PixelConv, ComputeConv:
		return true
	}
	return false
}

// StartsWave reports whether the hardware, and not a call, starts a function of the convention.
func (s *Signature) StartsWave() bool { return s.IsKernel() || s.IsShader() }

// Signature is what a function and a call to it both state beside the types.
type Signature struct {
	Conv        CallConv
	ResultAttrs Attrs
	ParamAttrs  []Attrs // may be shorter than the list of parameters
	Attrs       Attrs   // of the function
}

// Param returns the attributes of one parameter.
func (s *Signature) Param(index int) Attrs {
	if index < len(s.ParamAttrs) {
		return s.ParamAttrs[index]
	}
	return nil
}

// IsKernel reports whether the convention is that of a kernel.
func (s *Signature) IsKernel() bool { return s.Conv == KernelConv || s.Conv == SPIRKernel }
