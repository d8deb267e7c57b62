package combine

// These rules fold the extraction and placing of bytes and 16-bit words into the
// instructions that can do it themselves, mostly through the SDWA encoding.

import (
	"slices"

	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// part is a byte or a word of a register.
type part struct {
	of     mir.Operand
	sel    isa.Sel
	signed bool
}

func selOf(offset, width int64) (isa.Sel, bool) {
	switch {
	case offset < 0 || offset+width > 32:
	case width == 8 && offset%8 == 0:
		return isa.Byte0 + isa.Sel(offset/8), true
	case width == 16 && offset%16 == 0:
		return isa.Word0 + isa.Sel(offset/16), true
	}
	return isa.Dword, false
}

// extracted returns the part that an instruction, which may be nil, extracts.
func (c *combiner) extracted(inst *mir.Inst) (p part, ok bool) {
	if inst == nil || inst.Extra != nil {
		return p, false
	}
	var offset, width int64
	switch op := machine.Opcode(inst); op {
	case isa.VAndB32:
		mask, isConst := c.constant(inst.Args()[0])
		if !isConst || mask != 0xff && mask != 0xffff {
			return p, false
		}
		p.of, width = inst.Args()[1], 8+8*(mask>>15)
	case isa.VLshrrevB32, isa.VAshrrevI32:
		offset, ok = c.constant(inst.Args()[0])
		if !ok {
			return p, false
		}
		p.of, p.signed, width = inst.Args()[1], op == isa.VAshrrevI32, 32-offset
	case isa.VBfeU32, isa.VBfeI32:
		if inst.Args()[1].Kind != mir.Const || inst.Args()[2].Kind != mir.Const {
			return p, false
		}
		p.of, p.signed, offset, width = inst.Args()[0], op == isa.VBfeI32, inst.Args()[1].Value(), inst.Args()[2].Value()
	}
	p.sel, ok = selOf(offset, width)
	return p, ok && fit.IsVector(p.of)
}

// takesSDWA reports whether an instruction has that encoding whatever its registers.
func takesSDWA(inst *mir.Inst) bool {
	info := machine.Info(inst)
	return info.Is(isa.HasSDWA) && !info.Is(isa.ReadsDst) && len(inst.Defs()) == 1 && len(inst.Args()) <= 2 &&
		machine.ModifiersOf(inst).Enc < isa.DPP && !picksItself(inst)
}

// picksItself reports whether an instruction reads fp8, for which SDWA chooses what to convert.
func picksItself(inst *mir.Inst) bool {
	return slices.Contains([]isa.Op{isa.VCvtF32Fp8, isa.VCvtF32Bf8, isa.VCvtPkF32Fp8, isa.VCvtPkF32Bf8}, machine.Opcode(inst))
}

// selectSource reads a part directly. The extraction may have other users, which
// are likely to do the same.
func (c *combiner) selectSource(inst *mir.Inst, k int) {
	if !takesSDWA(inst) {
		return
	}
	from := c.Def(inst.Args()[k])
	p, ok := c.extracted(from)
	mods := machine.ModifiersOf(inst).Mods
	if !ok || from.Block() != inst.Block() || mods.SrcSel[k] != isa.Dword || p.signed && machine.Info(inst).Src[k].Type.IsFloat() {
		return
	}
	content := inst.Clone()
	mods.SrcSel[k], content.Args[k] = p.sel, content.Args[k].WithTemp(p.of.Temp())
	if p.signed {
		content.Args[k].Flags |= mir.Sext
	}
	c.become("sdwa-source", inst, from, fit.With(c.f.Set, content, isa.SDWA, mods))
}

// placed returns where an instruction puts the low bits of an operand, with zeros around them.
func (c *combiner) placed(inst *mir.Inst) (p part, ok bool) {
	p, ok = c.extracted(inst)
	if ok {
		return p, p.sel == isa.Byte0 || p.sel == isa.Word0
	}
	if machine.Opcode(inst) != isa.VLshlrevB32 || inst.Extra != nil {
		return p, false
	}
	offset, isConst := c.constant(inst.Args()[0])
	width := 32 - offset
	if def := c.Def(inst.Args()[1]); def != nil && !def.Op.IsPseudo() {
		if mods := machine.ModifiersOf(def); mods.DstSel == isa.Byte0 && mods.DstUnused == isa.UnusedPad {
			width = 8
		}
	}
	p = part{of: inst.Args()[1]}
	p.sel, ok = selOf(offset, width)
	return p, ok && isConst
}

// selectResult has the instruction before write its result straight into a part.
func (c *combiner) selectResult(inst *mir.Inst) bool {
	p, ok := c.placed(inst)
	from := c.Def(p.of)
	if !ok || from == nil || from.Block() != inst.Block() || c.Uses(p.of) != 1 || !takesSDWA(from) ||
		machine.Info(from).Dst[0].Type.Bits() != 32 || machine.Info(from).Dst[0].Type.IsFloat() {
		return false
	}
	mods := machine.ModifiersOf(from).Mods
	shift, had := mods.DstSel.Bits()
	if _, width := p.sel.Bits(); shift != 0 || had < width || mods.Clamp {
		return false
	}
	mods.DstSel, mods.DstUnused = p.sel, isa.UnusedPad
	if p.signed {
		mods.DstUnused = isa.UnusedSext
	}
	content := machine.Real(machine.Opcode(from), inst.Defs()[0], slices.Clone(from.Args())...)
	return c.become("sdwa-result", inst, from, fit.With(c.f.Set, content, isa.SDWA, mods))
}

// convertByte uses the conversions that pick a byte themselves.
func (c *combiner) convertByte(inst *mir.Inst) bool {
	if op := machine.Opcode(inst); op != isa.VCvtF32U32 && op != isa.VCvtF32I32 || inst.Extra != nil {
		return false
	}
	from := c.Def(inst.Args()[0])
	p, ok := c.extracted(from)
	if !ok || p.signed || p.sel > isa.Byte3 || from.Block() != inst.Block() {
		return false
	}
	op := [...]isa.Op{isa.VCvtF32Ubyte0, isa.VCvtF32Ubyte1, isa.VCvtF32Ubyte2, isa.VCvtF32Ubyte3}[p.sel-isa.Byte0]
	return c.become("byte-to-float", inst, from, machine.Real(op, inst.Defs()[0], p.of))
}

// mixHalves has a multiply-add of floats read halves itself, in place of their conversions.
func (c *combiner) mixHalves(inst *mir.Inst) bool {
	// In this encoding a constant would stand for a half.
	if machine.Opcode(inst) != isa.VFmaF32 || inst.Extra != nil || c.changesMode || slices.ContainsFunc(inst.Args(), func(o mir.Operand) bool { return !o.IsTemp() }) {
		return false
	}
	content, mods := machine.Real(isa.VFmaMixF32, inst.Defs()[0], slices.Clone(inst.Args())...), isa.Mods{}
	var absorbed *mir.Inst
	for k, arg := range inst.Args() {
		from := c.Def(arg)
		if from == nil || machine.Opcode(from) != isa.VCvtF32F16 || from.Block() != inst.Block() || !from.Args()[0].IsTemp() || from.Args()[0].Flags != 0 {
			continue
		}
		half, own := from.Args()[0], machine.ModifiersOf(from).Mods
		isHigh := own.SrcSel[0] == isa.Word1
		if p, ok := c.extracted(c.Def(half)); ok && from.Extra == nil && p.sel == isa.Word1 {
			half, isHigh = p.of, true
		}
		if own.SrcSel[0] == isa.Word0 || own.SrcSel[0] == isa.Word1 {
			own.SrcSel[0] = isa.Dword
		}
		if enc := machine.ModifiersOf(from).Enc; own != (isa.Mods{}) || enc >= isa.DPP || effect.Has(from) {
			continue
		}
		if isHigh {
			mods.OpSel |= 1 << k
		}
		half.Flags = arg.Flags
		content.Args[k], mods.OpSelHi, absorbed = half, mods.OpSelHi|1<<k, from
	}
	return absorbed != nil && c.become("mixed", inst, absorbed, fit.With(c.f.Set, content, isa.E32, mods))
}

var highHalfStores = map[isa.Op]isa.Op{
	isa.GlobalStoreByte: isa.GlobalStoreByteD16Hi, isa.GlobalStoreShort: isa.GlobalStoreShortD16Hi,
	isa.FlatStoreByte: isa.FlatStoreByteD16Hi, isa.FlatStoreShort: isa.FlatStoreShortD16Hi,
	isa.BufferStoreByte: isa.BufferStoreByteD16Hi, isa.BufferStoreShort: isa.BufferStoreShortD16Hi,
	isa.ScratchStoreByte: isa.ScratchStoreByteD16Hi, isa.ScratchStoreShort: isa.ScratchStoreShortD16Hi,
	isa.DsWriteB8: isa.DsWriteB8D16Hi, isa.DsWriteB16: isa.DsWriteB16D16Hi,
}

// storeHighHalf stores from the upper half of a register without a shift.
func (c *combiner) storeHighHalf(inst *mir.Inst) {
	info := machine.Info(inst)
	if inst.Memory.Kind != mir.Store {
		return
	}
	op, hasForm := highHalfStores[machine.Opcode(inst)]
	k := c.dataIndex(inst)
	from := c.Def(inst.Args()[k])
	p, ok := c.extracted(from)
	if shift, width := p.sel.Bits(); !hasForm || !ok || shift != 16 || width < 8*int(info.Access.Bytes) || from.Block() != inst.Block() {
		return
	}
	content := inst.Clone()
	content.Op, content.Args[k] = mir.Op(op), p.of
	c.become("high-half", inst, from, fit.With(c.f.Set, content, isa.E32, machine.ModifiersOf(inst).Mods))
}

// dataIndex returns which argument of a store is its data.
func (c *combiner) dataIndex(store *mir.Inst) int {
	if scratch := c.f.Scratch(); scratch.Reaches(store) {
		return scratch.DataIndex()
	}
	if machine.Info(store).Format.IsBuffer() {
		return 0
	}
	return 1
}
