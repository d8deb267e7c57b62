package ir

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// DataLayout gives the size and alignment of types, in bytes unless a name says bits.
type DataLayout struct {
	AllocaSpace AddrSpace

	pointers              map[AddrSpace]pointerSpec
	ints, floats, vectors map[int]alignments // by width
	aggregate             alignments
	structs               sync.Map // *Type to *structLayout
}

type alignments struct{ abi, preferred int64 }

type pointerSpec struct {
	alignments
	bits, indexBits int
}

type structLayout struct {
	offsets     []int64
	size, align int64
}

// What LLVM assumes for whatever a layout leaves out, and the layouts of the two targets.
const (
	baseLayout    = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64"
	sharedLayout  = "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1"
	r600Layout    = "e-m:e-p:32:32-" + sharedLayout
	amdgcnLayout  = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-" + bufferLayouts + sharedLayout + "-ni:7:8:9"
	bufferLayouts = "p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-"
)

// DefaultLayout returns the datalayout string of an R600 triple, or for any other that of GCN.
func DefaultLayout(triple string) string {
	if strings.HasPrefix(triple, "r600") {
		return r600Layout
	}
	return amdgcnLayout
}

// ParseLayout reads a datalayout string, which must be little-endian.
func ParseLayout(text string) (*DataLayout, error) {
	l := &DataLayout{pointers: map[AddrSpace]pointerSpec{},
		ints: map[int]alignments{}, floats: map[int]alignments{}, vectors: map[int]alignments{}}
	for spec := range strings.SplitSeq(baseLayout+"-"+text, "-") {
		if spec == "E" {
			return nil, errors.New("a big-endian data layout is not supported: AMDGPU is little-endian")
		}
		if spec != "" && !l.apply(spec) {
			return nil, fmt.Errorf("malformed data layout entry %q", spec)
		}
	}
	return l, nil
}

// apply takes in one entry, such as p5:32:32, and reports whether it is well formed.
func (l *DataLayout) apply(spec string) bool {
	if !strings.ContainsAny(spec[:1], "pifvaA") {
		return strings.ContainsAny(spec[:1], "emnsSPGF")
	}
	var n []int
	for i, field := range strings.Split(strings.TrimLeft(spec[1:], "ue"), ":") {
		number, err := strconv.ParseUint(field, 10, 24)
		if err != nil && (i > 0 || field != "") {
			return false
		}
		n = append(n, int(number))
	}
	aligned := func(at int) (alignments, bool) {
		if at >= len(n) {
			return alignments{}, false
		}
		abi, preferred := n[at], n[min(at+1, len(n)-1)]
		return alignments{int64(max(abi/8, 1)), int64(max(preferred/8, 1))}, abi&(abi-1) == 0 && preferred&(preferred-1) == 0
	}
	a, ok := aligned(1)
	switch spec[0] {
	case 'A':
		l.AllocaSpace, ok = AddrSpace(n[0]), true
	case 'a':
		l.aggregate = a
	case 'i':
		l.ints[n[0]] = a
	case 'f':
		l.floats[n[0]] = a
	case 'v':
		l.vectors[n[0]] = a
	case 'p':
		if a, ok = aligned(2); !ok || n[1] == 0 {
			return false
		}
		pointer := pointerSpec{a, n[1], n[1]}
		if len(n) > 4 {
			pointer.indexBits = n[4]
		}
		l.pointers[AddrSpace(n[0])] = pointer
	}
	return ok
}

func (l *DataLayout) pointer(space AddrSpace) pointerSpec {
	if spec, ok := l.pointers[space]; ok {
		return spec
	}
	return l.pointers[FlatSpace]
}

// IndexBits returns the width of address arithmetic in an address space.
func (l *DataLayout) IndexBits(space AddrSpace) int { return l.pointer(space).indexBits }

// Bits returns how many bits a value of the type has.
func (l *DataLayout) Bits(t *Type) int64 {
	switch t.Kind {
	case PointerKind:
		return int64(l.pointer(t.Space).bits)
	case VectorKind:
		return int64(t.Len) * l.Bits(t.Elem)
	case ArrayKind:
		return int64(t.Len) * l.Size(t.Elem) * 8
	case StructKind:
		return l.structLayout(t).size * 8
	}
	return int64(t.Bits)
}

// StoreSize returns how many bytes a store of the type writes.
func (l *DataLayout) StoreSize(t *Type) int64 { return (l.Bits(t) + 7) / 8 }

// Size returns the distance between neighbours of the type in an array.
func (l *DataLayout) Size(t *Type) int64 { return AlignUp(l.StoreSize(t), l.Align(t)) }

// Align returns the alignment that the ABI requires of the type.
func (l *DataLayout) Align(t *Type) int64 { return l.alignments(t).abi }

// PreferredAlign returns the alignment of an alloca or variable that states none.
func (l *DataLayout) PreferredAlign(t *Type) int64 { return l.alignments(t).preferred }

func (l *DataLayout) alignments(t *Type) alignments {
	var stated map[int]alignments
	switch t.Kind {
	case PointerKind:
		return l.pointer(t.Space).alignments
	case ArrayKind:
		return l.alignments(t.Elem)
	case StructKind:
		align := l.structLayout(t).align
		if t.Packed {
			return alignments{1, l.aggregate.preferred}
		}
		return alignments{max(align, l.aggregate.abi), max(align, l.aggregate.preferred)}
	case IntKind:
		if a, ok := l.ints[t.Bits]; ok {
			return a
		}
		widths := slices.Sorted(maps.Keys(l.ints))
		nextLarger, _ := slices.BinarySearch(widths, t.Bits)
		return l.ints[widths[min(nextLarger, len(widths)-1)]]
	case FloatKind:
		stated = l.floats
	case VectorKind:
		stated = l.vectors
	}
	if a, ok := stated[int(l.Bits(t))]; ok {
		return a
	}
	natural := int64(1) << bits.Len64(uint64(max(l.StoreSize(t), 1)-1))
	return alignments{natural, natural}
}

// MemberOffset returns where a field of a struct, or an element of an array or vector, starts.
func (l *DataLayout) MemberOffset(t *Type, index int) int64 {
	if t.Kind == StructKind {
		return l.structLayout(t).offsets[index]
	}
	return int64(index) * l.stride(t)
}

func (l *DataLayout) stride(sequence *Type) int64 {
	if sequence.IsVector() {
		return l.StoreSize(sequence.Elem)
	}
	return l.Size(sequence.Elem)
}

func (l *DataLayout) structLayout(t *Type) *structLayout {
	if known, ok := l.structs.Load(t); ok {
		return known.(*structLayout)
	}
	s := &structLayout{align: 1}
	for _, field := range t.Fields {
		if !t.Packed {
			s.size = AlignUp(s.size, l.Align(field))
			s.align = max(s.align, l.Align(field))
		}
		s.offsets = append(s.offsets, s.size)
		s.size += l.Size(field)
	}
	s.size = AlignUp(s.size, s.align)
	l.structs.Store(t, s)
	return s
}

// ScaledIndex is a term of an address: Index, sign-extended, times Stride bytes.
type ScaledIndex struct {
	Index  Value
	Stride int64
}

// Offsets turns the indexes of a getelementptr over elem into a constant number
// of bytes and the terms that are not constant.
func (l *DataLayout) Offsets(elem *Type, indexes []Value) (constant int64, terms []ScaledIndex) {
	for i, index := range indexes {
		c := Number(index)
		var stride int64
		switch {
		case i == 0:
			stride = l.Size(elem)
		case elem.Kind == StructKind:
			constant += l.MemberOffset(elem, int(c.Bits()))
			elem = elem.Fields[c.Bits()]
			continue
		default:
			stride, elem = l.stride(elem), elem.Elem
		}
		if c != nil {
			constant += c.Int() * stride
		} else {
			terms = append(terms, ScaledIndex{index, stride})
		}
	}
	return constant, terms
}

// AlignUp rounds n up to a multiple of align.
func AlignUp[N ~int | ~int64 | ~uint8 | ~uint64](n, align N) N {
	return (n + align - 1) / align * align
}
