package isel

import (
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// outcomes returns the outcomes of a comparison for which a predicate holds.
func outcomes(p ir.Predicate) isa.Cond {
	if p <= ir.FloatTrue {
		var holds isa.Cond
		for bit, outcome := range [...]isa.Cond{isa.Equal, isa.Greater, isa.Less, isa.Unordered} {
			holds |= isa.Cond(p>>bit&1) * outcome
		}
		return holds
	}
	return [...]isa.Cond{isa.Equal, isa.Less | isa.Greater, isa.Greater, isa.Greater | isa.Equal, isa.Less, isa.Less | isa.Equal}[unsigned(p)-ir.IntEQ]
}

// unsigned returns an integer predicate with the same order, for numbers without a sign.
func unsigned(p ir.Predicate) ir.Predicate {
	if p.IsSigned() {
		return p - (ir.IntSGT - ir.IntUGT)
	}
	return p
}

func (s *selector) icmp(p ir.Predicate, x, y ir.Value) word {
	a, b := s.words(x), s.words(y)
	if x.Type() == ir.I1 {
		a, b = []word{s.pick(a[0], allOnes, zero)}, []word{s.pick(b[0], allOnes, zero)}
	} else if width := int(s.layout.Bits(x.Type())); width < 32 {
		a, b = []word{s.extend(a[0], width, p.IsSigned())}, []word{s.extend(b[0], width, p.IsSigned())}
	}
	return s.compare(p, a, b)
}

// compare returns the mask of the lanes in which a predicate holds of one or two words.
func (s *selector) compare(p ir.Predicate, a, b []word) word {
	if len(a) == 2 {
		switch {
		case a[1] == b[1]:
			p, a, b = unsigned(p), a[:1], b[:1]
		case a[0] == b[0], b[0] == zero && (p == ir.IntSLT || p == ir.IntSGE || p == ir.IntULT || p == ir.IntUGE),
			b[0] == allOnes && (p == ir.IntSGT || p == ir.IntSLE || p == ir.IntUGT || p == ir.IntULE):
			a, b = a[1:], b[1:]
		case s.isSignOf(a) && s.isSignOf(b):
			a, b = a[:1], b[:1]
		}
	}
	if mask, ok := s.comparePicked(p, a, b); ok {
		return mask
	}
	of := [...][2]isa.Type{{isa.B32, isa.I32}, {isa.B64, isa.I64}}[len(a)-1]
	t := of[0]
	if p.IsSigned() {
		t = of[1]
	}
	if op := s.f.Set.Compare(isa.SOPC, t, outcomes(p)); op != isa.Invalid && !anyVector(a...) && !anyVector(b...) {
		s.emit(op, s.join(a...), s.join(b...))
		return s.op(s.f.Set.Mask.Select, s.f.AllLanes(), s.f.NoLanes())
	}
	return s.op(s.f.Set.Compare(isa.VOPC, t, outcomes(p)), s.join(a...), s.join(b...))
}

// comparePicked tests which of two constants was picked, by the mask that picked it.
func (s *selector) comparePicked(p ir.Predicate, a, b []word) (word, bool) {
	def := s.def(a[0])
	if len(a) > 1 || p > ir.IntNE || opcode(def) != isa.VCndmaskB32 || !isConst(def.Args()[0]) || !isConst(def.Args()[1]) {
		return word{}, false
	}
	ifClear, ifSet, mask := def.Args()[0], def.Args()[1], def.Args()[2]
	if b[0] != ifClear && b[0] != ifSet || ifClear.Flags|ifSet.Flags != 0 {
		return word{}, false
	}
	if (b[0] == ifSet) != (p == ir.IntEQ) {
		mask = s.not(mask)
	}
	return mask, true
}

func (s *selector) fcmp(p ir.Predicate, x, y ir.Value) word {
	switch p {
	case ir.FloatFalse:
		return s.f.NoLanes()
	case ir.FloatTrue:
		return s.f.AllLanes()
	}
	of := byFormat[isa.Type]{isa.F16, isa.F32, isa.F64}.of(x.Type())
	return s.op(s.f.Set.Compare(isa.VOPC, of, outcomes(p)), s.float(x), s.float(y))
}

// scalarTest returns the scalar comparison that a mask was made from, or nil.
func (s *selector) scalarTest(mask word) *mir.Inst {
	def := s.def(mask)
	if def == nil || opcode(def) != s.f.Set.Mask.Select || def.Args()[0] != s.f.AllLanes() || def.Args()[1] != s.f.NoLanes() {
		return nil
	}
	if test := def.Prev(); s.f.Set.Info(opcode(test)).Format == isa.SOPC {
		return test
	}
	return nil
}

// setSCC puts a uniform condition in SCC. Comparing again costs no more than
// testing the mask, and often leaves the mask unused.
func (s *selector) setSCC(mask word) {
	if test := s.scalarTest(mask); test != nil {
		s.insert(test.Content())
	} else {
		s.emit(s.f.Set.Mask.And, mask, s.f.Exec())
	}
}

// not returns the complement of a mask.
func (s *selector) not(mask word) word {
	if isConst(mask) {
		return mir.Imm(^mask.Value(), s.f.Set.Mask.Dwords)
	}
	return s.op(s.f.Set.Mask.Not, mask)
}

func (s *selector) maskAnd(a, b word) word {
	return s.maskOp(s.f.Set.Mask.And, s.f.Set.Mask.AndN2, s.f.AllLanes(), a, b)
}

func (s *selector) maskOr(a, b word) word {
	return s.maskOp(s.f.Set.Mask.Or, s.f.Set.Mask.OrN2, s.f.NoLanes(), a, b)
}

// maskOp emits op, or its form that complements the second mask.
func (s *selector) maskOp(op, withNot isa.Op, identity, a, b word) word {
	a, b = constLast(a, b)
	switch {
	case b == identity || a == b:
		return a
	case isConst(b):
		return b
	}
	for range 2 {
		if def := s.def(b); opcode(def) == s.f.Set.Mask.Not {
			return s.op(withNot, a, def.Args()[0])
		}
		a, b = b, a
	}
	return s.op(op, a, b)
}

// boolean selects arithmetic on i1.
func (s *selector) boolean(inst *ir.Inst) word {
	a, b := s.word(inst.Operand(0)), s.word(inst.Operand(1))
	switch inst.Op {
	case ir.And, ir.Mul:
		return s.maskAnd(a, b)
	case ir.Or:
		return s.maskOr(a, b)
	case ir.Shl, ir.LShr, ir.AShr:
		return a
	}
	a, b = constLast(a, b)
	switch b {
	case s.f.NoLanes():
		return a
	case s.f.AllLanes():
		return s.not(a)
	}
	return s.op(s.f.Set.Mask.Xor, a, b)
}

// pick returns a in the lanes of a mask and b in the others.
func (s *selector) pick(mask, a, b word) word { return s.pickKnowing(mask, false, a, b) }

// pickKnowing is pick for a mask that may be known to be uniform.
func (s *selector) pickKnowing(mask word, uniform bool, a, b word) word {
	switch def := s.def(mask); {
	case mask == s.f.AllLanes() || a == b:
		return a
	case mask == s.f.NoLanes():
		return b
	case opcode(def) == s.f.Set.Mask.Not:
		return s.pickKnowing(def.Args()[0], uniform, b, a)
	}
	var picked word
	if (uniform || s.scalarTest(mask) != nil) && !anyVector(a, b) {
		s.setSCC(mask)
		picked = s.op(isa.SCselectB32, a, b)
	} else {
		picked = s.op(isa.VCndmaskB32, b, a, mask)
	}
	return s.eitherOf(picked, a, b)
}

// eitherOf notes that a word equals a or b, and returns it.
func (s *selector) eitherOf(w, a, b word) word {
	for _, width := range [...]int{1, 8, 16} {
		if s.fitsSigned(a, width) && s.fitsSigned(b, width) {
			s.signed(w, width)
		}
	}
	return s.within(w, s.maybeSet(a)|s.maybeSet(b))
}

// pickBy is pick for an IR condition.
func (s *selector) pickBy(cond ir.Value, a, b word) word {
	return s.pickKnowing(s.word(cond), !s.uniform.Divergent(cond), a, b)
}

func (s *selector) selection(inst *ir.Inst) []word {
	cond, x, y := inst.Operand(0), inst.Operand(1), inst.Operand(2)
	if t := inst.Type(); t.IsVector() || t.IsAggregate() {
		return s.refuse("a select of %v", t)
	}
	a, b := s.words(x), s.words(y)
	if mask := s.word(cond); inst.Type() == ir.Float && anyVector(a[0], b[0]) && mask.IsTemp() {
		if a, b := s.float(x), s.float(y); a.Flags|b.Flags != 0 {
			return s.emit(isa.VCndmaskB32, b, a, mask)
		}
	}
	if inst.Type() == ir.I1 {
		return []word{s.pickMask(s.word(cond), a[0], b[0])}
	}
	picked := make([]word, len(a))
	for k := range picked {
		picked[k] = s.pickBy(cond, a[k], b[k])
	}
	return picked
}

func (s *selector) pickMask(cond, a, b word) word {
	switch {
	case a == s.f.AllLanes():
		return s.maskOr(cond, b)
	case b == s.f.AllLanes():
		return s.maskOr(s.not(cond), a)
	}
	return s.maskOr(s.maskAnd(cond, a), s.maskAnd(s.not(cond), b))
}

// lowBit returns the mask of the lanes in which a word is odd.
func (s *selector) lowBit(w word) word {
	if isConst(w) {
		return mir.Imm(-(w.Value() & 1), s.f.Set.Mask.Dwords)
	}
	return s.compare(ir.IntNE, []word{s.and(w, imm(1))}, []word{zero})
}
