package isel

import (
	"math/big"
	"slices"

	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// word is 32 bits of a value, or a lane mask. Only [selector.join] gives wider operands.
type word = mir.Operand

var (
	zero    = imm(0)
	allOnes = imm(-1)
	// off stands for an address register that a memory instruction goes without.
	off = mir.Operand{}
)

// imm returns the low 32 bits of n as a word.
func imm[N int | int64 | uint32 | uint64](n N) word { return mir.Imm(int64(int32(n)), 1) }

func isConst(w word) bool { return w.Kind == mir.Const }

func anyVector(ws ...word) bool { return slices.ContainsFunc(ws, fit.IsVector) }

// mostWords bounds the size of one value.
const mostWords = 1 << 16

func (s *selector) supports(t *ir.Type) bool {
	switch t.Kind {
	case ir.PointerKind:
		if t.Space > ir.StridedSpace { // AMDGPU does not define it, and takes it for global memory.
			return s.count(t) == 2
		}
		return t.Space <= ir.Constant32Space || s.count(t) == bufferPointerWords[t.Space]
	case ir.VectorKind, ir.ArrayKind:
		return !t.Scalable && s.supports(t.Elem) && t.Len <= mostWords && s.count(t) <= mostWords
	case ir.StructKind:
		return !slices.ContainsFunc(t.Fields, func(field *ir.Type) bool { return !s.supports(field) })
	}
	return t.Kind == ir.VoidKind || t.IsInt() || t.IsFloat()
}

// count returns how many words a value of a type has.
func (s *selector) count(t *ir.Type) int {
	switch t.Kind {
	case ir.VectorKind, ir.ArrayKind, ir.StructKind:
		return s.firstWord(t, t.Members())
	}
	return int(s.layout.Bits(t)+31) / 32
}

// firstWord returns where a member starts among the words of a vector or an aggregate.
func (s *selector) firstWord(t *ir.Type, index int) int {
	if t.Kind != ir.StructKind {
		return index * s.count(t.Elem)
	}
	n := 0
	for _, field := range t.Fields[:index] {
		n += s.count(field)
	}
	return n
}

func (s *selector) zeros(t *ir.Type) []word { return s.constant(ir.Zero(t)) }

// words returns a value's words, which the caller must not change. The address of
// a global or of a frame object is made anew for each use, so as not to hold a register.
func (s *selector) words(v ir.Value) []word {
	switch v := v.(type) {
	case *ir.Const:
		return s.constant(v)
	case *ir.Global:
		return s.globalAddress(v)
	case ir.Local:
		if ws := s.values[v.ID()]; ws != nil {
			return ws
		}
		if bits, ok := s.packed[v]; ok {
			return s.unpackTightly(bits, v.Type())
		}
		if object := s.objects[v]; object != nil {
			return []word{s.frameAddress(object, 0)}
		}
		return nil
	}
	s.refuse("the operand %v", v)
	return s.zeros(v.Type())
}

// word returns a value of at most 32 bits, or the low word of a wider one.
func (s *selector) word(v ir.Value) word { return s.words(v)[0] }

// whole returns a value as one operand.
func (s *selector) whole(v ir.Value) mir.Operand { return s.join(s.words(v)...) }

// constant returns a constant's words, with zeros for what is undefined.
func (s *selector) constant(c *ir.Const) []word {
	t := c.Type()
	if props, _ := c.Expr(); props != nil {
		s.refuse("the constant expression %v", c)
		return s.zeros(t)
	}
	switch {
	case t.IsVector() || t.IsAggregate():
		var ws []word
		for i := range t.Members() {
			ws = append(ws, s.words(c.Member(i))...)
		}
		return ws
	case t == ir.I1:
		return []word{mir.Imm(-int64(c.Bits()), s.f.Set.Mask.Dwords)}
	}
	ws := make([]word, s.count(t))
	for i := range ws {
		if i < 2 {
			ws[i] = imm(c.Bits() >> (32 * i))
		} else {
			ws[i] = imm(new(big.Int).Mod(new(big.Int).Rsh(c.Big(), uint(32*i)), big.NewInt(1<<32)).Uint64())
		}
	}
	return ws
}

// member selects the extraction or insertion of a member at a constant index.
func (s *selector) member(inst *ir.Inst) []word {
	t, path := inst.Operand(0).Type(), inst.Indices
	if t.IsVector() {
		index := ir.Number(inst.Operand(inst.NumOperands() - 1))
		if index == nil {
			return s.refuse("a vector index that is not constant")
		}
		if index.Bits() >= uint64(t.Len) {
			return s.zeros(inst.Type())
		}
		path = []int{int(index.Bits())}
	}
	first := 0
	for _, index := range path {
		first += s.firstWord(t, index)
		t = t.Member(index)
	}
	ws := s.words(inst.Operand(0))
	if inst.Op == ir.ExtractElement || inst.Op == ir.ExtractValue {
		return ws[first : first+s.count(t)]
	}
	// A chain of insertions fills one list of words.
	if onlyUse(inst.Operand(0), inst.Op) == nil {
		ws = slices.Clone(ws)
	}
	copy(ws[first:], s.words(inst.Operand(1)))
	return ws
}
