package isel

// This file selects operations on two lanes: of 16 bits in one register, or of floats in two.

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// packedOp returns the opcode for an instruction that works on two lanes, or isa.Invalid.
// Only the packed conversion rounds to bfloat, so that serves for one lane too.
func (s *selector) packedOp(inst *ir.Inst) isa.Op {
	if t := inst.Type(); t.IsVector() && t.Len == 2 || t == ir.BFloat && inst.Op == ir.FPTrunc {
		return machine.PackedOp(s.f.CPU, inst)
	}
	return isa.Invalid
}

// pair is a source of a packed instruction.
type pair struct {
	operand mir.Operand
	// low and high say which half of the operand each lane reads.
	low, high uint8
	negated   uint8 // 1 if both are
}

func (p pair) negative() pair {
	p.negated ^= 1
	return p
}

// pairOf returns two lanes where they are, if modifiers can pick them from there.
func (s *selector) pairOf(v ir.Value) pair {
	if inst := ir.As(v, ir.FNeg); inst != nil {
		return s.pairOf(inst.Operand(0)).negative()
	}
	if v.Type().Elem == ir.Float {
		return s.pairOfFloats(s.words(v))
	}
	if bits, ok := s.packed[v]; ok {
		return s.pairIn(bits[0])
	}
	ws := s.words(v)
	a, aHigh := s.halfOf(ws[0])
	b, bHigh := s.halfOf(ws[1])
	if a == b && a.IsTemp() {
		return pair{operand: a, low: aHigh, high: bHigh}
	}
	return s.pairIn(s.packDword(ws, 16))
}

// pairIn returns the two halves of a word. If they are the same constant, the low one may be inline.
func (s *selector) pairIn(w word) pair {
	switch {
	case !isConst(w):
		return pair{operand: w, high: 1}
	case int16(w.Value()) != int16(w.Value()>>16):
		return pair{operand: s.in(w, mir.Scalar), high: 1}
	case isa.IsInline(w.Value()>>16, isa.I16):
		return pair{operand: imm(w.Value() >> 16)}
	}
	return pair{operand: imm(w.Value() & 0xffff)}
}

func (s *selector) pairOfFloats(ws []word) pair {
	switch def := s.def(ws[0]); {
	case ws[0] == ws[1] && isConst(ws[0]):
		return pair{operand: s.join(ws[0], zero)}
	case ws[0] == ws[1] && def != nil && def.Op == mir.Split && len(def.Defs()) == 2:
		half := uint8(slices.Index(def.Defs(), ws[0]))
		return pair{operand: def.Args()[0], low: half, high: half}
	case ws[0] == ws[1]:
		unused := mir.Operand{Class: ws[0].Class}
		return pair{operand: s.pseudo(mir.Compose, mir.Class{Bank: ws[0].Class.Bank, Size: 2}, ws[0], unused)}
	case isConst(ws[0]) && isConst(ws[1]):
		return pair{operand: s.pseudo(mir.Compose, machine.SGPRs(2), ws...), high: 1}
	}
	return pair{operand: s.join(ws...), high: 1}
}

func (s *selector) emitPacked(op isa.Op, clamp bool, sources ...pair) pair {
	mods := isa.Mods{Clamp: clamp}
	args := make([]mir.Operand, len(sources))
	for k, p := range sources {
		args[k] = p.operand
		mods.OpSel |= p.low << k
		mods.OpSelHi |= p.high << k
		mods.NegLo |= p.negated << k
	}
	mods.NegHi = mods.NegLo
	return pair{operand: s.emitWith(op, isa.E32, mods, args...)[0], high: 1}
}

func (s *selector) twoLanes(inst *ir.Inst, op isa.Op) []word {
	const signs = 0x8000_8000
	operands := inst.Operands()
	if inst.Op == ir.Call {
		operands = inst.Args()
	}
	switch {
	case inst.Op == ir.FPTrunc:
		ws := s.words(operands[0])
		return s.fromBits(inst, s.emit(op, ws[0], ws[len(ws)-1]))
	case op == isa.VXorB32:
		return s.fromBits(inst, []word{s.xor(s.bitsOf(operands[0])[0], imm(signs))})
	case op == isa.VAndB32:
		return s.fromBits(inst, []word{s.and(s.bitsOf(operands[0])[0], imm(^signs))})
	}
	return s.fromBits(inst, s.split(s.packedArithmetic(inst, op, operands).operand))
}

func (s *selector) packedArithmetic(inst *ir.Inst, op isa.Op, operands []ir.Value) pair {
	switch inst.Op {
	case ir.FAdd, ir.FSub:
		return s.packedSum(inst, op)
	case ir.Shl, ir.LShr, ir.AShr:
		return s.emitPacked(op, false, s.pairOf(operands[1]), s.pairOf(operands[0]))
	case ir.Add:
		for side, operand := range operands {
			if mul := onlyUse(operand, ir.Mul); mul != nil {
				return s.emitPacked(isa.VPkMadU16, false, s.pairOf(mul.Operand(0)), s.pairOf(mul.Operand(1)), s.pairOf(operands[1-side]))
			}
		}
	}
	saturates := false
	switch x := operands[0]; inst.Intrinsic() {
	case ir.LLVMAbs:
		p := s.pairOf(x)
		return s.emitPacked(op, false, p, s.emitPacked(isa.VPkSubI16, false, s.pairIn(zero), p))
	case ir.LLVMCanonicalize:
		p := s.pairOf(x)
		return s.emitPacked(op, false, p, p)
	case ir.LLVMMinnum, ir.LLVMMaxnum, ir.LLVMMinimumnum, ir.LLVMMaximumnum:
		return s.emitPacked(op, false, s.quietPair(x), s.quietPair(operands[1]))
	case ir.LLVMSaddSat, ir.LLVMSsubSat, ir.LLVMUaddSat, ir.LLVMUsubSat:
		saturates = true
	}
	sources := make([]pair, len(operands))
	for k, operand := range operands {
		sources[k] = s.pairOf(operand)
	}
	return s.emitPacked(op, saturates, sources...)
}

// packedSum is floatSum for two lanes.
func (s *selector) packedSum(inst *ir.Inst, op isa.Op) pair {
	term := func(v ir.Value, side int) pair {
		if side == 1 && inst.Op == ir.FSub {
			return s.pairOf(v).negative()
		}
		return s.pairOf(v)
	}
	fused := isa.VPkFmaF16
	if op == isa.VPkAddF32 {
		fused = isa.VPkFmaF32
	}
	for side := range 2 {
		if mul := onlyUse(inst.Operand(side), ir.FMul); mul != nil && (mul.Flags & inst.Flags).Has(ir.AllowContract) {
			return s.emitPacked(fused, false, term(mul.Operand(0), side), s.pairOf(mul.Operand(1)), term(inst.Operand(1-side), 1-side))
		}
	}
	return s.emitPacked(op, false, term(inst.Operand(0), 0), term(inst.Operand(1), 1))
}

// quietPair is quiet for two halves.
func (s *selector) quietPair(v ir.Value) pair {
	const infinity = 0x7c00
	p := s.pairOf(v)
	switch def := s.def(p.operand); {
	case s.inst.Flags.Has(ir.NoNaNs), isConst(p.operand) && p.operand.Value()&0x7fff <= infinity:
		return p
	case opcode(def) != isa.Invalid && machine.Info(def).Dst[0].Type == isa.V2F16:
		return p
	}
	return s.emitPacked(isa.VPkMaxF16, false, p, p)
}
