// Package ir is LLVM IR in memory: types, values, instructions, a builder, a
// printer and a verifier.
//
// A [Module] and its [Global]s never change once read. [Global.Body] gives a
// private [Function] to work on, so functions can be read late and compiled in
// parallel. Every change to a Function goes through the primitives in edit.go,
// which journal it when a recorder is attached.
package ir

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"

	"wavestep/ir/fp"
)

// TypeKind classifies a type.
type TypeKind uint8

// The kinds of type.
const (
	VoidKind    TypeKind = iota
	IntKind              // i32
	FloatKind            // half, bfloat, float, double, x86_fp80, fp128, ppc_fp128
	PointerKind          // ptr addrspace(1)
	VectorKind           // <4 x i8>
	ArrayKind            // [4 x i8]
	StructKind           // { i32, i8 } or %name
	FuncKind             // i32 (ptr, ...)
	LabelKind
	MetadataKind
	TokenKind
	TargetKind // target("name", ...) and x86_amx
)

// AddrSpace is a pointer's address space.
type AddrSpace uint32

// The address spaces of AMDGPU.
const (
	FlatSpace       AddrSpace = 0
	GlobalSpace     AddrSpace = 1
	RegionSpace     AddrSpace = 2
	LocalSpace      AddrSpace = 3
	ConstantSpace   AddrSpace = 4
	PrivateSpace    AddrSpace = 5
	Constant32Space AddrSpace = 6
	FatSpace        AddrSpace = 7 // a buffer resource and an offset
	ResourceSpace   AddrSpace = 8
	StridedSpace    AddrSpace = 9 // a buffer resource, an index and an offset
)

// Type is an IR type. Equal types are the same pointer. Make one only through
// this package's functions, and treat its fields as read-only.
type Type struct {
	Kind     TypeKind
	Packed   bool      // a struct without padding
	Opaque   bool      // a named struct without a body
	Variadic bool      // a function that takes further arguments
	Scalable bool      // a vector of vscale x Len elements
	Space    AddrSpace // of a pointer
	Bits     int       // of an integer or a float
	Len      int       // of a vector or an array
	Elem     *Type     // a vector's or array's element, a function's result
	Fields   []*Type   // a struct's fields, a function's parameters
	Name     Name      // of a named struct

	text   string
	traits atomic.Uint32 // of a struct, once they are known

	vectors [17]atomic.Pointer[Type] // of this type, by length: they spare the table's lock
}

// The types without parameters, and the common integers.
var (
	Void     = &Type{Kind: VoidKind, text: "void"}
	Label    = &Type{Kind: LabelKind, text: "label"}
	Meta     = &Type{Kind: MetadataKind, text: "metadata"}
	Token    = &Type{Kind: TokenKind, text: "token"}
	Half     = &Type{Kind: FloatKind, Bits: 16, text: "half"}
	BFloat   = &Type{Kind: FloatKind, Bits: 16, text: "bfloat"}
	Float    = &Type{Kind: FloatKind, Bits: 32, text: "float"}
	Double   = &Type{Kind: FloatKind, Bits: 64, text: "double"}
	X86FP80  = &Type{Kind: FloatKind, Bits: 80, text: "x86_fp80"}
	FP128    = &Type{Kind: FloatKind, Bits: 128, text: "fp128"}
	PPCFP128 = &Type{Kind: FloatKind, Bits: 128, text: "ppc_fp128"}

	I1, I8, I16, I32, I64 = Int(1), Int(8), Int(16), Int(32), Int(64)
)

// typeKey identifies a type by its structure.
type typeKey struct {
	kind TypeKind
	flag bool
	n    int
	elem *Type
	rest string
}

var typeTable = struct {
	sync.RWMutex
	types map[typeKey]*Type
}{types: map[typeKey]*Type{}}

func intern(key typeKey, build func() *Type) *Type {
	typeTable.RLock()
	t := typeTable.types[key]
	typeTable.RUnlock()
	if t != nil {
		return t
	}
	typeTable.Lock()
	defer typeTable.Unlock()
	if typeTable.types[key] == nil {
		typeTable.types[key] = build()
	}
	return typeTable.types[key]
}

// identities spells a list of types by address: two modules may give one name to different structs.
func identities(types []*Type) string {
	key := make([]byte, 0, 64)
	for _, t := range types {
		key = binary.LittleEndian.AppendUint64(key, uint64(reflect.ValueOf(t).Pointer()))
	}
	return string(key)
}

func typeList(types []*Type) string {
	texts := make([]string, len(types))
	for i, t := range types {
		texts[i] = t.text
	}
	return strings.Join(texts, ", ")
}

// The types that are asked for most often, ready without a lock.
var narrowInts, commonPointers = func() (ints [65]*Type, pointers [10]*Type) {
	for bits := range ints {
		ints[bits] = internInt(bits)
	}
	for space := range pointers {
		pointers[space] = internPointer(AddrSpace(space))
	}
	return ints, pointers
}()

// Int returns the integer type of a width.
func Int(bits int) *Type {
	if bits < len(narrowInts) {
		return narrowInts[bits]
	}
	return internInt(bits)
}

func internInt(bits int) *Type {
	return intern(typeKey{kind: IntKind, n: bits}, func() *Type {
		return &Type{Kind: IntKind, Bits: bits, text: fmt.Sprint("i", bits)}
	})
}

// Pointer returns the pointer type of an address space.
func Pointer(space AddrSpace) *Type {
	if int(space) < len(commonPointers) {
		return commonPointers[space]
	}
	return internPointer(space)
}

func internPointer(space AddrSpace) *Type {
	return intern(typeKey{kind: PointerKind, n: int(space)}, func() *Type {
		text := "ptr"
		if space != FlatSpace {
			text = fmt.Sprintf("ptr addrspace(%d)", space)
		}
		return &Type{Kind: PointerKind, Space: space, text: text}
	})
}

// Vector returns <n x elem>.
func Vector(n int, elem *Type) *Type {
	if n >= len(elem.vectors) {
		return internVector(n, elem)
	}
	t := elem.vectors[n].Load()
	if t == nil {
		t = internVector(n, elem)
		elem.vectors[n].Store(t)
	}
	return t
}

func internVector(n int, elem *Type) *Type {
	return intern(typeKey{kind: VectorKind, n: n, elem: elem}, func() *Type {
		return &Type{Kind: VectorKind, Len: n, Elem: elem, text: fmt.Sprintf("<%d x %v>", n, elem)}
	})
}

// ScalableVector returns <vscale x n x elem>.
func ScalableVector(n int, elem *Type) *Type {
	return intern(typeKey{kind: VectorKind, flag: true, n: n, elem: elem}, func() *Type {
		return &Type{Kind: VectorKind, Scalable: true, Len: n, Elem: elem, text: fmt.Sprintf("<vscale x %d x %v>", n, elem)}
	})
}

// Array returns [n x elem].
func Array(n int, elem *Type) *Type {
	return intern(typeKey{kind: ArrayKind, n: n, elem: elem}, func() *Type {
		return &Type{Kind: ArrayKind, Len: n, Elem: elem, text: fmt.Sprintf("[%d x %v]", n, elem)}
	})
}

// Struct returns a literal struct type.
func Struct(packed bool, fields ...*Type) *Type {
	return intern(typeKey{kind: StructKind, flag: packed, rest: identities(fields)}, func() *Type {
		t := &Type{Kind: StructKind, Packed: packed, Fields: append([]*Type(nil), fields...)}
		t.text = t.structBody()
		return t
	})
}

// NamedStruct returns a new, opaque struct type that equals no other.
func NamedStruct(name Name) *Type {
	return &Type{Kind: StructKind, Opaque: true, Name: name, text: "%" + name.String()}
}

// SetFields gives a named struct its body, before the type is shared.
func (t *Type) SetFields(packed bool, fields ...*Type) {
	t.Opaque, t.Packed, t.Fields = false, packed, fields
}

func (t *Type) structBody() string {
	if t.Opaque {
		return "opaque"
	}
	text := "{}"
	if len(t.Fields) > 0 {
		text = "{ " + typeList(t.Fields) + " }"
	}
	if t.Packed {
		return "<" + text + ">"
	}
	return text
}

// Func returns a function type.
func Func(result *Type, variadic bool, params ...*Type) *Type {
	return intern(typeKey{kind: FuncKind, flag: variadic, elem: result, rest: identities(params)}, func() *Type {
		list := typeList(params)
		if variadic {
			list = strings.TrimPrefix(list+", ...", ", ")
		}
		return &Type{Kind: FuncKind, Variadic: variadic, Elem: result, Fields: append([]*Type(nil), params...),
			text: fmt.Sprintf("%v (%s)", result, list)}
	})
}

// TargetType returns a type that only some target understands, by its spelling.
func TargetType(text string) *Type {
	return intern(typeKey{kind: TargetKind, rest: text}, func() *Type { return &Type{Kind: TargetKind, text: text} })
}

func (t *Type) String() string { return t.text }

// IsInt reports whether t is a scalar integer.
func (t *Type) IsInt() bool { return t.Kind == IntKind }

// IsFloat reports whether t is a scalar of any floating-point format.
func (t *Type) IsFloat() bool { return t.Kind == FloatKind }

// IsPointer reports whether t is a scalar pointer.
func (t *Type) IsPointer() bool { return t.Kind == PointerKind }

// IsVector reports whether t is a vector.
func (t *Type) IsVector() bool { return t.Kind == VectorKind }

// IsAggregate reports whether t is a struct or an array.
func (t *Type) IsAggregate() bool { return t.Kind == StructKind || t.Kind == ArrayKind }

// Format returns the arithmetic of a half, bfloat, float or double, or a vector of them.
// For any other type it returns that of a double, and false.
func (t *Type) Format() (format fp.Format, ok bool) {
	t = t.Scalar()
	switch t {
	case BFloat:
		return fp.BFloat, true
	case Half, Float, Double:
		return fp.OfWidth(t.Bits), true
	}
	return fp.Double, false
}

// Scalar returns a vector's element type, or t itself.
func (t *Type) Scalar() *Type {
	if t.IsVector() {
		return t.Elem
	}
	return t
}

// Lanes returns a vector's length, or 1.
func (t *Type) Lanes() int {
	if t.IsVector() {
		return t.Len
	}
	return 1
}

// WithScalar returns a type of t's shape, scalar or vector, over another element.
func (t *Type) WithScalar(scalar *Type) *Type {
	switch {
	case t.Scalable:
		return ScalableVector(t.Len, scalar)
	case t.IsVector():
		return Vector(t.Len, scalar)
	}
	return scalar
}

// Members returns the number of fields or elements of a struct, array or vector.
func (t *Type) Members() int {
	if t.Kind == StructKind {
		return len(t.Fields)
	}
	return t.Len
}

// Member returns the type reached by a path of field and element indexes.
func (t *Type) Member(path ...int) *Type {
	for _, index := range path {
		if t.Kind == StructKind {
			t = t.Fields[index]
		} else {
			t = t.Elem
		}
	}
	return t
}
