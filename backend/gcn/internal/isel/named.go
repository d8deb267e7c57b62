package isel

// This file selects the target's intrinsics that ir has no number for, and tells apart by name.
// Most are one instruction: a recipe says which, and what becomes of each argument.

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// targetName returns the name of such an intrinsic without its prefix and its types, or "".
func targetName(call *ir.Inst) string {
	if call.Intrinsic() != ir.UnknownIntrinsic || call.Callee().HasOldSignature() {
		return ""
	}
	if name, ok := strings.CutPrefix(call.Callee().IntrinsicName(), "llvm.amdgcn."); ok {
		return name
	}
	return ""
}

func (s *selector) namedIntrinsic(call *ir.Inst) ([]word, bool) {
	name := targetName(call)
	if name == "" {
		return nil, false
	}
	for _, family := range [...]func(*ir.Inst, string) ([]word, bool){
		s.byRecipe, s.matrixProduct, s.bufferIntrinsic, s.transfer, s.dataShare, s.permutation, s.waveIntrinsic,
		s.imageIntrinsic, s.graphicsIntrinsic, s.interpolation,
	} {
		if ws, ok := family(call, name); ok {
			return ws, true
		}
	}
	return nil, false
}

// lacks refuses a call for which the CPU has no instruction.
func (s *selector) lacks(call *ir.Inst) []word {
	return s.refuse("the intrinsic %v, which %v lacks", call.Callee(), s.f.CPU)
}

// opcodeNamed returns the opcode that is spelled like an intrinsic, or isa.Invalid.
func (s *selector) opcodeNamed(name string) isa.Op {
	if !strings.HasPrefix(name, "s.") && !strings.HasPrefix(name, "ds.") {
		name = "v." + name
	}
	return s.f.Set.Lookup(strings.ReplaceAll(name, ".", "_"))
}

// draft is an instruction that is being put together.
type draft struct {
	*selector
	info   *isa.Info
	enc    isa.Encoding
	mods   isa.Mods
	memory mir.Memory
	args   []mir.Operand
	// old is what the result's registers hold before, if that matters.
	old []word
}

func (s *selector) newDraft(op isa.Op) *draft {
	return &draft{selector: s, info: s.f.Set.Info(op), mods: s.f.Set.PlainMods(op)}
}

// role gives a draft one argument of a call.
type role func(d *draft, arg ir.Value)

// take gives each argument of a call its role. Those past the roles are sources.
func (d *draft) take(call *ir.Inst, roles ...role) {
	for k, arg := range call.Args() {
		if k < len(roles) {
			roles[k](d, arg)
		} else {
			source(d, arg)
		}
	}
}

// source is the role of the instruction's next operand.
func source(d *draft, arg ir.Value) {
	if len(d.args) == len(d.info.Src) {
		d.lacks(d.inst)
		return
	}
	slot := d.info.Src[len(d.args)]
	if slot.Signs && isHardwareFloat(arg.Type()) {
		d.args = append(d.args, d.float(arg))
		return
	}
	d.add(d.bitsOf(arg)...)
}

// add appends the next operand.
func (d *draft) add(ws ...word) {
	slot := d.slot()
	isPacked := slot.Type == isa.V2F16 || slot.Type == isa.V2BF16 || slot.Type == isa.V2I16 || slot.Type == isa.BF16
	switch {
	case slot.Takes == isa.Field:
		if !fitsField(ws[0]) {
			d.refuse("the immediate %d of %v", ws[0].Value(), d.inst.Callee())
		}
		d.args = append(d.args, ws[0])
	case len(ws) != int(slot.Dwords):
		d.refuse("%v at this type on %v, in waves of %d", d.inst.Callee(), d.f.CPU, d.f.Set.WaveSize)
		d.args = append(d.args, off)
	case slot.Takes&isa.SGPRs == 0:
		d.args = append(d.args, d.joinIn(mir.Vector, ws...))
	case isPacked && isConst(ws[0]) && ws[0] != zero: // Opcodes differ in what an inline constant gives each half.
		d.args = append(d.args, d.in(ws[0], mir.Scalar))
	case d.info.Format.IsVALU() && slot.Takes&isa.VGPRs == 0 && isConst(ws[0]) && !isa.IsInline(ws[0].Value(), slot.Type):
		d.args = append(d.args, d.in(ws[0], mir.Scalar)) // There may be two, and only one can be a literal.
	default:
		d.args = append(d.args, d.join(ws...))
	}
}

// slot describes the next operand.
func (d *draft) slot() isa.Slot {
	in := isa.Inst{Set: d.f.Set, Op: d.info.Op, Mods: d.mods}
	if d.info.Matrix != nil {
		return in.SrcSlot(len(d.args))
	}
	return d.info.Src[len(d.args)]
}

// kept is the role of the value that the instruction adds to, or replaces in part.
func kept(d *draft, arg ir.Value) {
	if !ir.IsUndefined(arg) {
		d.old = d.bitsOf(arg)
	}
}

func ignored(*draft, ir.Value) {}

// immediate returns the role of a constant below a limit.
func immediate(limit uint64, set func(d *draft, n uint8)) role {
	return func(d *draft, arg ir.Value) {
		n := ir.Number(arg).Bits()
		if n >= limit {
			d.refuse("the immediate %d of %v", n, d.inst.Callee())
			return
		}
		set(d, uint8(n))
	}
}

// opSel returns the role of a number that some bits of op_sel hold.
func opSel(first, bits int) role {
	return immediate(1<<bits, func(d *draft, n uint8) { d.mods.OpSel |= n << first })
}

var (
	clamps = immediate(2, func(d *draft, n uint8) { d.mods.Clamp = n != 0 })
	// signs says whether the next source has signed elements.
	signs = immediate(2, func(d *draft, n uint8) { d.mods.NegLo |= n << len(d.args) })
)

// finish emits the instruction, and returns the dwords of its result, which must be so many.
func (d *draft) finish(dwords int) []word {
	switch {
	case d.err != nil:
	case len(d.args) != len(d.info.Src) || dwords > 0 && dwords != int(d.info.Dst[0].Dwords):
		d.refuse("%v at this type on %v, in waves of %d", d.inst.Callee(), d.f.CPU, d.f.Set.WaveSize)
	default:
		d.checkMods(d.info.Op, d.enc, d.mods)
	}
	if d.err != nil {
		return slices.Repeat([]word{zero}, dwords)
	}
	if d.old != nil {
		d.args = append(d.args, d.joinIn(mir.Vector, d.old...))
	}
	defs := d.emitReal(d.info.Op, d.enc, d.mods, d.memory, d.args)
	if dwords == 0 {
		return nil
	}
	return d.split(defs[0])
}

// result finishes a draft whose result is that of a call.
func (d *draft) result(call *ir.Inst) []word {
	return d.fromBits(call, d.finish(d.bitDwords(call.Type())))
}

// checkMods refuses modifiers that an intrinsic asks for, and that its instruction does not have on this CPU.
func (s *selector) checkMods(op isa.Op, enc isa.Encoding, mods isa.Mods) {
	in := isa.Inst{Set: s.f.Set, Op: op, Enc: enc, Mods: mods}
	in.Enc = in.Shortest()
	if err := in.CheckMods(); err != nil {
		s.refuse("these modifiers on %v: %v", s.f.CPU, err)
	}
}

// emitInto emits an instruction whose results are not the ones that its row lists.
func (s *selector) emitInto(classes []mir.Class, c mir.Content, mods isa.Mods) []mir.Operand {
	s.checkMods(isa.Op(c.Op), isa.E32, mods)
	c = fit.With(s.f.Set, c, isa.E32, mods)
	fit.Args(s.f.Set, &c, s.in)
	for _, class := range classes {
		c.Defs = append(c.Defs, s.temp(class))
	}
	s.insert(c)
	return c.Defs
}

// setM0 gives M0 a uniform word, for the next instruction.
func (s *selector) setM0(w word) {
	s.insert(machine.Copy(machine.Reg(isa.M0, 1), s.scalars([]word{w})[0]))
}

func (s *selector) byRecipe(call *ir.Inst, name string) ([]word, bool) {
	r, ok := recipes()[name]
	if !ok {
		return nil, false
	}
	op := r.op
	if op == isa.Invalid {
		op = s.opcodeNamed(name)
	}
	if !s.f.Set.Has(op) {
		op = r.signedOp
	}
	if !s.f.Set.Has(op) {
		return s.lacks(call), true
	}
	d := s.newDraft(op)
	if op == r.signedOp {
		d.mods.NegLo = 0b11
	}
	d.take(call, r.roles...)
	return d.result(call), true
}
