package isel

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

func (s *selector) cast(inst *ir.Inst) []word {
	x := inst.Operand(0)
	from, to := x.Type(), inst.Type()
	switch {
	case inst.Op == ir.BitCast:
		if s.isPacked(from) && s.isPacked(to) {
			return s.words(x)
		} else if s.hasPlainBits(from) && s.hasPlainBits(to) {
			return s.fromBits(inst, s.bitsOf(x))
		}
	case from.IsVector():
	case inst.Op == ir.AddrSpaceCast:
		return s.castSpace(x, to.Space, true)
	case !from.IsFloat() && !to.IsFloat():
		return s.resize(x, to, inst.Op == ir.SExt)
	default:
		if o, ok := s.convert(inst.Op, x, to); ok {
			return s.split(o)
		}
	}
	return s.refuse("%v from %v to %v", inst.Op, from, to)
}

// isPacked reports whether the words of a type hold its bits side by side.
func (s *selector) isPacked(t *ir.Type) bool {
	return !t.IsVector() || t.Len == 1 || s.layout.Bits(t.Elem)%32 == 0
}

// resize truncates or extends an integer or a pointer.
func (s *selector) resize(x ir.Value, to *ir.Type, signed bool) []word {
	var ws []word
	switch width := int(s.layout.Bits(x.Type())); {
	case to == ir.I1:
		return []word{s.lowBit(s.word(x))}
	case width == 1 && signed:
		ws = []word{s.pickBy(x, allOnes, zero)}
	case width == 1:
		ws = []word{s.pickBy(x, imm(1), zero)}
	case int64(width) >= s.layout.Bits(to):
		return s.words(x)[:s.count(to)]
	default:
		ws = s.words(x)
		ws = withLast(ws, s.extend(ws[len(ws)-1], (width-1)%32+1, signed))
	}
	for len(ws) < s.count(to) {
		fill := zero
		if signed {
			fill = s.ashr(ws[len(ws)-1], imm(31))
		}
		ws = append(ws, fill)
	}
	return ws
}

// convert selects a cast that has a floating-point side.
func (s *selector) convert(op ir.Opcode, x ir.Value, to *ir.Type) (mir.Operand, bool) {
	from := x.Type()
	if from.IsFloat() && !isHardwareFloat(from) || to.IsFloat() && !isHardwareFloat(to) ||
		from.IsInt() && from.Bits > 32 || to.IsInt() && to.Bits > 32 || from == ir.Double && to == ir.Half {
		return off, false
	}
	// Halves go by way of float. An integer too long for a float is beyond any half.
	var o mir.Operand
	switch {
	case from.IsInt():
		ops := floatOps{isa.VCvtF32U32, isa.VCvtF32U32, isa.VCvtF64U32}
		if op == ir.SIToFP {
			ops = floatOps{isa.VCvtF32I32, isa.VCvtF32I32, isa.VCvtF64I32}
		}
		o = s.op(ops.of(to), s.resize(x, ir.I32, op == ir.SIToFP)[0])
		if to != ir.Half {
			return o, true
		}
	case from == ir.Half:
		o, from = s.op(isa.VCvtF32F16, s.float(x)), ir.Float
	default:
		o = s.float(x)
	}
	switch {
	case to.IsInt():
		ops := floatOps{1: isa.VCvtU32F32, 2: isa.VCvtU32F64}
		if op == ir.FPToSI {
			ops = floatOps{1: isa.VCvtI32F32, 2: isa.VCvtI32F64}
		}
		o = s.op(ops.of(from), o)
		if to == ir.I1 {
			o = s.lowBit(o)
		}
	case to != from:
		o = s.op(floatOps{isa.VCvtF16F32, isa.VCvtF32F64, isa.VCvtF64F32}.of(to), o)
	}
	return o, true
}

// aperture returns the high word of the flat addresses that stand for LDS or private memory.
func (s *selector) aperture(space ir.AddrSpace) word {
	base := isa.SharedBase
	if space == ir.PrivateSpace {
		base = isa.PrivateBase
	}
	return s.split(s.op(isa.SMovB64, machine.Reg(base, 2)))[1]
}

func isSegment(space ir.AddrSpace) bool { return space == ir.LocalSpace || space == ir.PrivateSpace }

// castSpace converts a pointer. The pointer to nothing is all ones in a segment,
// where 0 is an address like any other.
func (s *selector) castSpace(x ir.Value, to ir.AddrSpace, mayBeNull bool) []word {
	from, ws := x.Type().Space, s.words(x)
	_, isGlobal := x.(*ir.Global)
	mayBeNull = mayBeNull && !isGlobal && ir.As(x, ir.Alloca) == nil
	valid := s.f.AllLanes()
	switch {
	case max(from, to) >= ir.FatSpace:
		return s.castResource(x, to)
	case from == ir.FlatSpace && isSegment(to):
		if mayBeNull {
			valid = s.compare(ir.IntNE, ws, []word{zero, zero})
		}
		return []word{s.pick(valid, ws[0], allOnes)}
	case isSegment(from) && to == ir.FlatSpace:
		high := s.aperture(from)
		if mayBeNull {
			valid = s.compare(ir.IntNE, ws, []word{allOnes})
		}
		return []word{s.pick(valid, ws[0], zero), s.pick(valid, high, zero)}
	case isSegment(from) || isSegment(to) || from == ir.RegionSpace || to == ir.RegionSpace:
		return s.refuse("a cast from address space %d to %d", from, to)
	case to == ir.Constant32Space:
		return ws[:1]
	}
	return s.widePointer(ws)
}

// widePointer completes a pointer of the 32-bit constant space.
func (s *selector) widePointer(ws []word) []word {
	if len(ws) == 2 {
		return ws
	}
	return []word{ws[0], imm(s.global.Attrs.Number("amdgpu-32bit-address-high-bits"))}
}
