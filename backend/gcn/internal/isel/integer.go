package isel

import (
	"math"
	"math/bits"

	"wavestep/backend/gcn/isa"
	"wavestep/ir"
)

// onlyUse returns v if it is an instruction with this opcode whose one user is
// in the same block, so that folding it into the user repeats no work.
func onlyUse(v ir.Value, op ir.Opcode) *ir.Inst {
	if inst := ir.As(v, op); inst != nil && len(inst.Uses()) == 1 && inst.Uses()[0].User.Block() == inst.Block() {
		return inst
	}
	return nil
}

func (s *selector) integer(inst *ir.Inst) []word {
	switch inst.Type() {
	case ir.I1:
		return []word{s.boolean(inst)}
	case ir.I64:
		return s.integer64(inst)
	case ir.I32:
		if w, ok := s.bitField(inst); ok {
			return []word{w}
		}
		return []word{s.binary(inst.Op, s.word(inst.Operand(0)), s.word(inst.Operand(1)))}
	}
	return s.refuse("arithmetic on %v", inst.Type())
}

func (s *selector) binary(op ir.Opcode, a, b word) word {
	switch op {
	case ir.Add:
		return s.add(a, b)
	case ir.Sub:
		return s.sub(a, b)
	case ir.Mul:
		return s.mul(a, b)
	case ir.Shl:
		return s.shl(a, s.lowBits(b, amountBits32))
	case ir.LShr:
		return s.lshr(a, s.lowBits(b, amountBits32))
	case ir.AShr:
		return s.ashr(a, s.lowBits(b, amountBits32))
	case ir.And:
		return s.and(a, b)
	case ir.Or:
		return s.or(a, b)
	}
	return s.xor(a, b)
}

// How many bits of a shift amount the hardware reads.
const (
	amountBits32 = 5
	amountBits64 = 6
)

// bitField selects a mask, or a pair of masks and shifts, that extracts a field.
func (s *selector) bitField(inst *ir.Inst) (word, bool) {
	outer := ir.Number(inst.Operand(1))
	if outer == nil {
		return word{}, false
	}
	m := outer.Bits()
	if inst.Op == ir.And && m&(m+1) == 0 && m > 0 {
		return s.field(s.word(inst.Operand(0)), 0, bits.Len64(m)), true
	}
	inner, isInst := inst.Operand(0).(*ir.Inst)
	if !isInst || !inner.Op.IsBinary() || ir.Number(inner.Operand(1)) == nil || m >= 32 {
		return word{}, false
	}
	switch n := ir.Number(inner.Operand(1)).Bits(); {
	case inst.Op == ir.LShr && inner.Op == ir.And && n>>m > 0 && n>>m&(n>>m+1) == 0:
		return s.field(s.word(inner.Operand(0)), int(m), bits.Len64(n>>m)), true
	case inner.Op != ir.Shl || n > m:
	case inst.Op == ir.LShr:
		return s.field(s.word(inner.Operand(0)), int(m-n), int(32-m)), true
	case inst.Op == ir.AShr:
		return s.signedField(s.word(inner.Operand(0)), int(m-n), int(32-m)), true
	}
	return word{}, false
}

func (s *selector) integer64(inst *ir.Inst) []word {
	x, y := inst.Operand(0), inst.Operand(1)
	if inst.Op == ir.Add {
		return s.sum64(x, y)
	}
	a, b := s.words(x), s.words(y)
	switch inst.Op {
	case ir.Sub:
		return s.sub64(a, b)
	case ir.Mul:
		return s.mulAdd64(a, b, []word{zero, zero})
	case ir.Shl, ir.LShr, ir.AShr:
		return s.shift64(inst.Op, a, b[0])
	}
	if !anyVector(a[0], a[1], b[0], b[1]) && s.isTuple(a) && s.isTuple(b) {
		op := map[ir.Opcode]isa.Op{ir.And: isa.SAndB64, ir.Or: isa.SOrB64, ir.Xor: isa.SXorB64}[inst.Op]
		return s.split(s.op(op, s.join(a...), s.join(b...)))
	}
	return []word{s.binary(inst.Op, a[0], b[0]), s.binary(inst.Op, a[1], b[1])}
}

// isTuple reports whether two words come out of one instruction.
func (s *selector) isTuple(ws []word) bool {
	return s.def(ws[0]) != nil && s.def(ws[0]) == s.def(ws[1])
}

// sum64 adds two values, of which one may be a product.
func (s *selector) sum64(x, y ir.Value) []word {
	if onlyUse(y, ir.Mul) != nil {
		x, y = y, x
	}
	if mul := onlyUse(x, ir.Mul); mul != nil && anyVector(s.words(mul)...) {
		return s.mulAdd64(s.words(mul.Operand(0)), s.words(mul.Operand(1)), s.words(y))
	}
	if sum := s.addIndex(x, y); sum != nil {
		return sum
	}
	return s.add64(s.words(x), s.words(y))
}

func (s *selector) add64(a, b []word) []word {
	low := uint64(s.maybeSet(a[0])) + uint64(s.maybeSet(b[0]))
	switch {
	case low <= math.MaxUint32:
		return []word{s.add(a[0], b[0]), s.add(a[1], b[1])}
	case isConst(a[0]) && isConst(b[0]):
		return []word{imm(low), s.add(s.add(a[1], b[1]), imm(1))}
	}
	sum := s.addWhole(a, b)
	if sum == nil {
		sum = s.carryChain(a, b, [...]isa.Op{isa.SAddU32, isa.SAddcU32, isa.VAddCoU32, isa.VAddcCoU32})
	}
	s.within(sum[1], upTo(uint64(s.maybeSet(a[1]))+uint64(s.maybeSet(b[1]))+1))
	return sum
}

// longestAddedShift is the most that v_lshl_add_u64 shifts by.
const longestAddedShift = 4

// addWhole adds in one instruction, with a small shift of either value. It returns nil if the CPU
// has none, or if putting the words together would cost more than it saves.
func (s *selector) addWhole(a, b []word) []word {
	isWhole := func(ws []word) bool { return s.isTuple(ws) || isConst(ws[0]) && isConst(ws[1]) }
	switch isVector := anyVector(a[0], a[1], b[0], b[1]); {
	case !isVector && s.f.Set.Has(isa.SAddU64) && isWhole(a) && isWhole(b):
		return s.split(s.op(isa.SAddU64, s.join(a...), s.join(b...)))
	case !isVector || !s.f.Set.Has(isa.VLshlAddU64):
		return nil
	}
	for range 2 {
		if s.isTuple(a) {
			if shift := s.def(s.join(a...)); opcode(shift) == isa.VLshlrevB64 && isConst(shift.Args()[0]) && shift.Args()[0].Value() <= longestAddedShift {
				return s.split(s.op(isa.VLshlAddU64, shift.Args()[1], shift.Args()[0], s.join(b...)))
			}
		}
		a, b = b, a
	}
	if (isWhole(a) || !anyVector(a...)) && (isWhole(b) || !anyVector(b...)) {
		return s.split(s.op(isa.VLshlAddU64, s.join(a...), zero, s.join(b...)))
	}
	return nil
}

func (s *selector) sub64(a, b []word) []word {
	switch {
	case b[0] == zero:
		return []word{a[0], s.sub(a[1], b[1])}
	case isConst(b[0]) && isConst(b[1]):
		return s.add64(a, []word{imm(-b[0].Value()), imm(^b[1].Value())})
	}
	return s.carryChain(a, b, [...]isa.Op{isa.SSubU32, isa.SSubbU32, isa.VSubCoU32, isa.VSubbCoU32})
}

// carryChain emits a low and a high half, from the scalar pair of opcodes or the vector pair.
func (s *selector) carryChain(a, b []word, ops [4]isa.Op) []word {
	if !anyVector(a[0], a[1], b[0], b[1]) {
		return []word{s.op(ops[0], a[0], b[0]), s.op(ops[1], a[1], b[1])}
	}
	low := s.emit(ops[2], a[0], b[0])
	return []word{low[0], s.op(ops[3], a[1], b[1], low[1])}
}

// isSignOf reports whether a 64-bit value is known to be its low word, sign-extended.
func (s *selector) isSignOf(ws []word) bool {
	if isConst(ws[1]) {
		return ws[1] == zero && s.maybeSet(ws[0]) <= math.MaxInt32 || isConst(ws[0]) && ws[0].Value()>>31 == ws[1].Value()
	}
	def := s.def(ws[1])
	return def != nil && (isa.Op(def.Op) == isa.SAshrI32 && def.Args()[0] == ws[0] && def.Args()[1] == imm(31) ||
		isa.Op(def.Op) == isa.VAshrrevI32 && def.Args()[1] == ws[0] && def.Args()[0] == imm(31))
}

// mulAdd64 returns a*b + c: the whole product of the low words, plus the cross products.
func (s *selector) mulAdd64(a, b, c []word) []word {
	if isConst(a[0]) {
		a, b = b, a
	}
	if isConst(b[0]) && isConst(b[1]) {
		if n := uint64(s.join(b...).Value()); bits.OnesCount64(n) == 1 {
			return s.add64(s.shift64(ir.Shl, a, imm(bits.TrailingZeros64(n))), c)
		}
	}
	vector, scalar := isa.VMadU64U32, isa.SMulHiU32
	signed := (a[1] != zero || b[1] != zero) && s.isSignOf(a) && s.isSignOf(b)
	if signed {
		vector, scalar = isa.VMadI64I32, isa.SMulHiI32
	}
	var sum []word
	switch most := uint64(s.maybeSet(a[0])) * uint64(s.maybeSet(b[0])); {
	case !signed && most <= math.MaxUint32:
		sum = s.add64([]word{s.mul(a[0], b[0]), zero}, c)
	case anyVector(a[0], b[0]):
		sum = s.split(s.op(vector, a[0], b[0], s.join(c...)))
	default:
		sum = s.add64([]word{s.mul(a[0], b[0]), s.op(scalar, a[0], b[0])}, c)
	}
	if signed {
		return sum
	}
	return []word{sum[0], s.add(s.add(s.mul(a[0], b[1]), s.mul(a[1], b[0])), sum[1])}
}

func (s *selector) shift64(op ir.Opcode, a []word, amount word) []word {
	if op == ir.AShr && s.maybeSet(a[1]) <= math.MaxInt32 {
		op = ir.LShr
	}
	set := uint64(math.MaxUint64)
	if isConst(amount) {
		n := amount.Value() & 63
		if ws := s.shiftWords(op, a, n); ws != nil {
			return ws
		}
		amount = imm(n)
		switch before := uint64(s.maybeSet(a[1]))<<32 | uint64(s.maybeSet(a[0])); op {
		case ir.Shl:
			set = before << n
		case ir.LShr:
			set = before >> n
		}
	}
	scalar, vector := isa.SLshlB64, isa.VLshlrevB64
	switch op {
	case ir.LShr:
		scalar, vector = isa.SLshrB64, isa.VLshrrevB64
	case ir.AShr:
		scalar, vector = isa.SAshrI64, isa.VAshrrevI64
	}
	ws := s.split(s.shift(scalar, vector, s.join(a...), s.lowBits(amount, amountBits64)))
	return []word{s.within(ws[0], uint32(set)), s.within(ws[1], uint32(set>>32))}
}

// shiftWords shifts by a constant word by word, or returns nil if that is no cheaper.
func (s *selector) shiftWords(op ir.Opcode, a []word, n int64) []word {
	switch {
	case n == 0:
		return a
	case n >= 32 && op == ir.Shl:
		return []word{zero, s.shl(a[0], imm(n-32))}
	case n >= 32 && op == ir.LShr:
		return []word{s.lshr(a[1], imm(n-32)), zero}
	case n >= 32:
		return []word{s.ashr(a[1], imm(n-32)), s.ashr(a[1], imm(31))}
	case op == ir.Shl && (isConst(a[0]) || s.maybeSet(a[0])>>(32-n) == 0 && isConst(a[1]) || s.onlyLowUsed()):
		return []word{s.shl(a[0], imm(n)), s.or(s.shl(a[1], imm(n)), s.lshr(a[0], imm(32-n)))}
	case op == ir.Shl:
	case a[1] == zero:
		return []word{s.lshr(a[0], imm(n)), zero}
	case anyVector(a...) && (s.onlyLowUsed() || !s.isTuple(a)):
		return []word{s.op(isa.VAlignbitB32, a[1], a[0], imm(n)), s.binary(op, a[1], imm(n))}
	}
	return nil
}

// onlyLowUsed reports whether every user truncates the current instruction.
func (s *selector) onlyLowUsed() bool {
	for _, use := range s.inst.Uses() {
		if use.User.Op != ir.Trunc {
			return false
		}
	}
	return true
}
