package isel

// This file maps values to the dwords in which calls pass them, and those dwords to
// registers and the stack. Callers and callees share it.

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/ir"
)

func isPairs(t *ir.Type) bool { return t.IsVector() && t.Elem.Bits == 16 }

// isFat holds for a fat pointer or a vector of them. In memory each offset comes
// before its resource, but a call passes all the resources and then all the offsets.
func isFat(t *ir.Type) bool { return t.Scalar() == ir.Pointer(ir.FatSpace) }

// dwords returns how many dwords a type is passed in.
func (s *selector) dwords(t *ir.Type) int {
	switch {
	case isPairs(t):
		return (t.Len + 1) / 2
	case t.Kind == ir.ArrayKind:
		return t.Len * s.dwords(t.Elem)
	case t.Kind == ir.StructKind:
		n := 0
		for _, field := range t.Fields {
			n += s.dwords(field)
		}
		return n
	}
	return s.count(t)
}

// bitsAmong says of each of those dwords whether it is an i1 outside a vector.
func (s *selector) bitsAmong(t *ir.Type) (bits []bool) {
	if !t.IsAggregate() {
		return slices.Repeat([]bool{t == ir.I1}, s.dwords(t))
	}
	for i := range t.Members() {
		bits = append(bits, s.bitsAmong(t.Member(i))...)
	}
	return bits
}

// pack turns words into dwords: 16-bit elements go two to a dword, an i1 becomes a
// number, and an integer is extended to whole dwords if the attributes say so.
func (s *selector) pack(t *ir.Type, ws []word, attrs ir.Attrs) []word {
	var packed []word
	signed := attrs.Has("signext")
	switch {
	case isPairs(t):
		return s.packTightly(ws, 16)
	case isFat(t):
		var offsets []word
		for pointer := range slices.Chunk(ws, resourceWords+1) {
			packed, offsets = append(packed, pointer[1:]...), append(offsets, pointer[0])
		}
		return append(packed, offsets...)
	case t.IsVector() || t.IsAggregate():
		for i := range t.Members() {
			n := s.count(t.Member(i))
			packed, ws = append(packed, s.pack(t.Member(i), ws[:n], nil)...), ws[n:]
		}
	case t == ir.I1 && signed:
		return []word{s.pick(ws[0], allOnes, zero)}
	case t == ir.I1:
		return []word{s.pick(ws[0], imm(1), zero)}
	case t.IsInt() && t.Bits%32 != 0 && (signed || attrs.Has("zeroext")):
		return withLast(ws, s.extend(ws[len(ws)-1], t.Bits%32, signed))
	default:
		return ws
	}
	return packed
}

// unpack is the inverse of pack.
func (s *selector) unpack(t *ir.Type, packed []word, attrs ir.Attrs) []word {
	var ws []word
	switch isNarrow := t.IsInt() && t.Bits < 32; {
	case isPairs(t):
		return s.unpackTightly(packed, t)
	case isFat(t):
		for i, offset := range packed[t.Lanes()*resourceWords:] {
			ws = append(append(ws, offset), packed[i*resourceWords:][:resourceWords]...)
		}
	case t.IsVector() || t.IsAggregate():
		for i := range t.Members() {
			n := s.dwords(t.Member(i))
			ws, packed = append(ws, s.unpack(t.Member(i), packed[:n], nil)...), packed[n:]
		}
	case isNarrow && attrs.Has("zeroext"):
		ws = []word{s.within(packed[0], 1<<t.Bits-1)}
	case isNarrow && attrs.Has("signext"):
		ws = []word{s.signed(packed[0], t.Bits)}
	default:
		ws = packed
	}
	if t == ir.I1 {
		return []word{s.lowBit(ws[0])}
	}
	return ws
}

// location is where one dword of an argument is passed, or all of a byval one.
type location struct {
	reg     isa.Reg
	onStack bool
	offset  int64
}

// passing is where a function's arguments and results go.
type passing struct {
	args       [][]location
	stackBytes int64
	// lendsCopies is set if a byval argument is passed as a pointer into the caller's frame.
	lendsCopies bool
	// results counts the dwords of the result. If they exceed the registers, the
	// first argument register points to private memory for them.
	results  int
	inMemory bool
}

// byValue returns the size and alignment of the copy that a byval argument gets.
func (s *selector) byValue(attrs ir.Attrs) (size, align int64, ok bool) {
	byval, ok := attrs.Get("byval")
	if !ok {
		return 0, 0, false
	}
	align = attrs.Number("align")
	if align == 0 {
		align = s.layout.Align(byval.Type)
	}
	return s.layout.Size(byval.Type), align, true
}

func (s *selector) passingOf(t *ir.Type, signature *ir.Signature) passing {
	if !slices.Contains([]ir.CallConv{ir.DefaultConv, ir.FastConv, "ccc", "coldcc", "spir_func", ir.GraphicsConv}, signature.Conv) {
		s.refuse("the calling convention %s", signature.Conv)
	}
	for _, part := range append([]*ir.Type{t.Elem}, t.Fields...) {
		if !s.supports(part) {
			s.refuse("the type %v", part)
		}
	}
	if s.err != nil {
		return passing{}
	}
	p := passing{args: make([][]location, len(parameters(t))), results: s.dwords(t.Elem)}
	regs := machine.ConventionOf(signature.Conv)
	scalars, vectors := regs.ScalarArgs, regs.VectorArgs
	if s.f.Scratch().IsArchitected() && signature.Conv != ir.GraphicsConv {
		scalars.First = machine.ScratchRegs
	}
	p.inMemory = p.results > int(regs.Results.End-regs.Results.First)
	if p.inMemory {
		vectors.First++
	}
	push := func(size, align int64) location {
		offset := ir.AlignUp(p.stackBytes, align)
		p.stackBytes = offset + ir.AlignUp(size, 4)
		return location{onStack: true, offset: offset}
	}
	for i, param := range parameters(t) {
		attrs := signature.Param(i)
		if i == len(t.Fields) {
			attrs = nil
		}
		if size, align, ok := s.byValue(attrs); ok && signature.Conv == ir.GraphicsConv && vectors.First < vectors.End {
			p.lendsCopies, attrs = true, nil
		} else if ok {
			p.args[i] = []location{push(size, align)}
			continue
		}
		for _, isBit := range s.bitsAmong(param) {
			if isBit && signature.Conv == ir.GraphicsConv {
				p.args[i] = append(p.args[i], push(4, 4))
				continue
			}
			free := &vectors
			if attrs.Has("inreg") && scalars.First < scalars.End {
				free = &scalars
			}
			if free.First == free.End || free == &vectors && attrs.Has("inreg") && signature.Conv == ir.GraphicsConv {
				p.args[i] = append(p.args[i], push(4, 4))
				continue
			}
			p.args[i] = append(p.args[i], location{reg: free.First})
			free.First++
			if free.First == machine.ScratchRegs+4 { // the inputs lie between
				free.First = machine.ScalarArgRegs.First
			}
		}
	}
	return p
}
