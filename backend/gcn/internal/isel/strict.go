package isel

// This file selects the constrained operations that are one instruction. The hardware rounds as
// its mode register says and raises what IEEE 754 does, so it is enough that they stay where they are.

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

var strictArithmetic = map[string]floatOps{
	"fadd": fadd, "fsub": fadd, "fmul": fmul, "fma": fma, "fmuladd": fma, "ldexp": {isa.VLdexpF16, isa.VLdexpF32, isa.VLdexpF64},
}

type conversion struct {
	name     string
	from, to *ir.Type
}

var strictConversions = map[conversion][]isa.Op{
	{"fptrunc", ir.Double, ir.Float}: {isa.VCvtF32F64}, {"fptrunc", ir.Float, ir.Half}: {isa.VCvtF16F32},
	{"fpext", ir.Float, ir.Double}: {isa.VCvtF64F32}, {"fpext", ir.Half, ir.Float}: {isa.VCvtF32F16},
	{"fpext", ir.Half, ir.Double}: {isa.VCvtF32F16, isa.VCvtF64F32},
	{"sitofp", ir.I32, ir.Float}:  {isa.VCvtF32I32}, {"uitofp", ir.I32, ir.Float}: {isa.VCvtF32U32},
	{"sitofp", ir.I32, ir.Double}: {isa.VCvtF64I32}, {"uitofp", ir.I32, ir.Double}: {isa.VCvtF64U32},
	{"fptosi", ir.Float, ir.I32}: {isa.VCvtI32F32}, {"fptoui", ir.Float, ir.I32}: {isa.VCvtU32F32},
	{"fptosi", ir.Double, ir.I32}: {isa.VCvtI32F64}, {"fptoui", ir.Double, ir.I32}: {isa.VCvtU32F64},
}

func (s *selector) constrained(call *ir.Inst) (ws []word, ok bool) {
	name, ok := strings.CutPrefix(call.Callee().IntrinsicName(), "llvm.experimental.constrained.")
	if !ok {
		return nil, false
	}
	t := call.Type().Scalar()
	ops := strictConversions[conversion{name, call.Arg(0).Type().Scalar(), t}]
	if arithmetic, ok := strictArithmetic[name]; ok && isHardwareFloat(t) {
		ops = []isa.Op{arithmetic.of(t)}
	}
	if ops == nil || name == "ldexp" && call.Arg(1).Type().Scalar().Bits > 32 {
		return s.refuse("%v with a rounding mode other than to nearest, or with exceptions that count", call.Callee()), true
	}
	operands := slices.DeleteFunc(call.Args(), func(arg ir.Value) bool { return arg.Type() == ir.Meta })
	for lane := range call.Type().Lanes() {
		var args []mir.Operand
		for _, operand := range operands {
			n := s.count(operand.Type().Scalar())
			args = append(args, s.join(s.words(operand)[lane*n:][:n]...))
		}
		switch {
		case name == "fsub" && isConst(args[1]):
			args[1] = negated(s.in(args[1], mir.Scalar))
		case name == "fsub":
			args[1] = negated(args[1])
		case name == "ldexp" && t == ir.Half:
			args[1] = s.op(isa.VMed3I32, s.exponent(args[1], operands[1]), imm(-64), imm(64)) // beyond the range of halves
		case name == "ldexp":
			args[1] = s.exponent(args[1], operands[1])
		}
		for _, op := range ops {
			args = []mir.Operand{s.pinned(op, args...)}
		}
		ws = append(ws, s.split(args[0])...)
	}
	return ws, true
}

func (s *selector) exponent(w word, of ir.Value) word {
	if width := of.Type().Scalar().Bits; width < 32 {
		return s.extend(w, width, true)
	}
	return w
}

// pinned emits an instruction that is neither moved, merged nor dropped.
func (s *selector) pinned(op isa.Op, args ...mir.Operand) mir.Operand {
	result := s.op(op, args...)
	inst := s.def(result)
	c, mods := inst.Content(), machine.ModifiersOf(inst)
	mods.Pinned = true
	c.Extra = &mods
	inst.Set(c)
	s.info(result).def = nil // No pattern may look through it.
	return result
}
