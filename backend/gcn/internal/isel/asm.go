package isel

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

// namedRegisters reads a name such as v3, s[4:7] or vcc.
func (s *selector) namedRegisters(name string) (first isa.Reg, n int, ok bool) {
	var file rune
	var low, high int
	if _, err := fmt.Sscanf(name, "%c[%d:%d]", &file, &low, &high); err == nil && low >= 0 && low <= high {
		if file == 'v' {
			return isa.V(low), high - low + 1, high < s.f.Set.VGPRs
		}
		if file == 'a' {
			return isa.A(low), high - low + 1, high < s.f.Set.AGPRs
		}
		return isa.S(low), high - low + 1, file == 's' && high < s.f.Set.SGPRs
	}
	// The assembler has further spellings, such as scc, that name no register here.
	o, ok := s.f.Set.ParseRegister(name)
	isGone := o.Reg >= isa.FlatScratch && o.Reg < isa.NumScalars && s.f.CPU.Generation >= target.GFX10
	if !ok || isGone || o.Reg.Range(int(o.Size)) != name {
		return 0, 0, false
	}
	return o.Reg, int(o.Size), true
}

// canHold reports whether a value of so many dwords may start at the first of n named registers.
func (s *selector) canHold(first isa.Reg, n, dwords int) bool {
	switch {
	case first.IsVGPR():
		return int(first-isa.V0)+dwords <= s.f.Set.VGPRs
	case first.IsAGPR():
		return int(first-isa.A0)+dwords <= s.f.Set.AGPRs
	case first.IsSGPR():
		return int(first-isa.S0)+dwords <= s.f.Set.SGPRs && regfile.Aligned(s.f.Set, mir.Reg(first), machine.SGPRs(dwords))
	}
	return dwords <= n
}

// mostAsmDwords is the size of the longest register tuple.
const mostAsmDwords = 32

// asmOperand returns, as an undefined operand, the registers that a constraint gives a type.
func (s *selector) asmOperand(constraint string, t *ir.Type) mir.Operand {
	dwords := int(s.layout.Bits(t)+31) / 32
	o := mir.Operand{Class: machine.VGPRs(dwords)}
	name, isNamed := strings.CutPrefix(strings.TrimSuffix(constraint, "}"), "{")
	reg, named, isRegister := s.namedRegisters(name)
	switch {
	case t.IsAggregate() || !s.isPacked(t) && !isNarrowVector(t) || dwords == 0 || dwords > mostAsmDwords:
		s.refuse("an operand of type %v in inline assembly", t)
	case isNamed && isRegister:
		o.Class.Bank = machine.Reg(reg, 1).Class.Bank
		o = o.In(mir.Reg(reg))
	case !isNamed && strings.Contains(name, "v"):
	case name == "a" && s.f.Set.AGPRs > 0:
		o.Class.Bank = mir.Accumulator
	case !isNamed && strings.ContainsAny(name, "sr"):
		o.Class.Bank = mir.Scalar
	default:
		s.refuse("the constraint %q in inline assembly", constraint)
	}
	if t == ir.I1 && o.Class.Bank == mir.Scalar {
		o.Class = s.f.Mask()
	}
	if o.HasReg() && !s.canHold(reg, named, int(o.Class.Size)) {
		s.refuse("an operand of type %v in %s in inline assembly", t, name)
	}
	if o.HasReg() && reg != isa.VCC && reg != isa.VCCHi && !reg.IsSGPR() && !reg.IsVector() {
		return mir.Phys(o.Reg, o.Class)
	}
	return o
}

func isNarrowVector(t *ir.Type) bool { return isPairs(t) || t.IsVector() && t.Elem == ir.I8 }

// isLaneMask reports whether inline assembly sees a value as the selector holds it.
func isLaneMask(t *ir.Type, o mir.Operand) bool { return t == ir.I1 && o.Class.Bank == mir.Scalar }

func (s *selector) inlineAsm(call *ir.Inst, asm *ir.InlineAsm) []word {
	results := []*ir.Type{call.Type()}
	if call.Type().Kind == ir.StructKind {
		results = call.Type().Fields
	}
	extra := &machine.Asm{Text: asm.Text}
	c := mir.Content{Op: machine.InlineAsm, Extra: extra}
	for constraint := range strings.SplitSeq(asm.Constraints, ",") {
		switch {
		case constraint == "" || s.err != nil:
		case constraint[0] == '!': // a label of what was a callbr; the text does not use it
		case constraint[0] == '~':
			if first, n, ok := s.namedRegisters(strings.Trim(constraint, "~{}")); ok { // and not "memory", say
				extra.Clobbers.Add(mir.Reg(first), n)
			}
		case constraint[0] == '=' && len(c.Defs) < len(results) && call.Type() != ir.Void && !strings.Contains(constraint, "*"):
			def := s.asmOperand(strings.TrimLeft(constraint, "=&"), results[len(c.Defs)])
			if def.Kind == mir.Undef {
				def = def.WithTemp(s.temp(def.Class).Temp())
			}
			if strings.HasPrefix(constraint, "=&") {
				def.Flags |= mir.EarlyClobber
			}
			c.Defs = append(c.Defs, def)
		case len(c.Args) < call.Site.NumArgs && !strings.ContainsAny(constraint, "=*"):
			arg, tied := s.asmArgument(constraint, call.Arg(len(c.Args)), c.Defs)
			c.Args, extra.Tied = append(c.Args, arg), append(extra.Tied, tied)
		default:
			s.refuse("the constraint %q in inline assembly", constraint)
		}
	}
	if call.Type() != ir.Void && len(c.Defs) != len(results) || len(c.Args) != call.Site.NumArgs {
		s.refuse("inline assembly whose constraints do not match its type")
	}
	if clash(c, extra.Tied) {
		s.refuse("inline assembly whose operands claim the same register")
	}
	if s.err != nil {
		return nil
	}
	s.insert(c)
	return s.asmResults(c.Defs, results)
}

// clash reports whether the constraints of inline assembly put two values in one register at once.
func clash(c mir.Content, tied []int) bool {
	for k, def := range c.Defs {
		if slices.ContainsFunc(c.Defs[:k], func(other mir.Operand) bool { return machine.Overlap(def, other) }) {
			return true
		}
		for i, arg := range c.Args {
			if tied[i] != k && def.Flags&mir.EarlyClobber != 0 && machine.Overlap(def, arg) {
				return true
			}
		}
	}
	for i, arg := range c.Args {
		if tied[i] >= 0 && slices.Contains(tied[:i], tied[i]) ||
			slices.ContainsFunc(c.Args[:i], func(other mir.Operand) bool { return other != arg && machine.Overlap(arg, other) }) {
			return true
		}
	}
	return false
}

// asmResults returns the words of the results of inline assembly.
func (s *selector) asmResults(defs []mir.Operand, results []*ir.Type) (ws []word) {
	for k, def := range defs {
		switch {
		case !def.IsTemp():
			def = s.in(def, mir.Scalar)
		case def.Class.Bank == mir.Accumulator:
			def = s.pseudo(mir.Copy, machine.VGPRs(int(def.Class.Size)), s.f.Operand(def.Temp()))
		default:
			def = s.f.Operand(def.Temp())
		}
		switch t := results[k]; {
		case isLaneMask(t, def):
			ws = append(ws, def)
		case isNarrowVector(t):
			ws = append(ws, s.unpackTightly(s.split(def), t)...)
		default:
			ws = append(ws, s.unpack(t, s.split(def), nil)...)
		}
	}
	return ws
}

// asmArgument returns an argument and the result that it shares registers with, or -1.
func (s *selector) asmArgument(constraint string, v ir.Value, defs []mir.Operand) (mir.Operand, int) {
	if c := ir.Number(v); c != nil && !v.Type().IsVector() && constraint[0] != '{' && strings.ContainsAny(constraint, "inIJABC") {
		return mir.Imm(c.Int(), uint8(s.count(v.Type()))), -1
	}
	var want mir.Operand
	tied, err := strconv.Atoi(constraint)
	if err == nil && tied >= 0 && tied < len(defs) {
		want = defs[tied]
	} else {
		want, tied = s.asmOperand(constraint, v.Type()), -1
	}
	if want.Class.Bank == mir.Scalar && !isLaneMask(v.Type(), want) && s.uniform.Divergent(v) {
		if constraint != "r" {
			s.refuse("the divergent value %v as a scalar operand of inline assembly; llvm.amdgcn.readfirstlane makes it uniform", v)
		}
		want.Class.Bank = mir.Vector
	}
	if s.err != nil {
		return want, tied
	}
	ws := s.words(v)
	if t := v.Type(); isNarrowVector(t) {
		ws = s.packTightly(ws, t.Elem.Bits)
	} else if !isLaneMask(t, want) {
		ws = s.pack(t, ws, nil)
	}
	var arg mir.Operand
	if want.Class.Bank == mir.Accumulator {
		arg = s.pseudo(mir.Copy, mir.Class{Bank: mir.Accumulator, Size: uint8(len(ws))}, s.joinIn(mir.Vector, ws...))
	} else {
		arg = s.joinIn(want.Class.Bank, ws...)
	}
	switch {
	case arg.Class != want.Class:
		s.refuse("tied operands of different sizes in inline assembly")
	case want.Kind == mir.Physical:
		s.insert(machine.Copy(want, arg))
		return want, -1
	case want.HasReg():
		arg = arg.In(want.Reg)
	}
	return arg, tied
}
