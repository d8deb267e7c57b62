package isa

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/backend/gcn/isa/internal/table"
)

// Shortest returns the shortest encoding for the instruction's operands and
// modifiers as they stand; it neither swaps sources nor leaves SDWA, DPP and VOPD.
// If they fit no encoding, Validate says why.
func (in Inst) Shortest() Encoding {
	info := in.Info()
	short, long := E32, E64
	switch {
	case in.Enc == SDWA, in.Enc >= DualX:
		return in.Enc
	case in.Enc.IsDPP():
		short, long = DPP, E64DPP
	case in.Enc.IsDPP8():
		short, long = DPP8, E64DPP8
	}
	if !info.Has(long) || info.Has(short) && in.fitsShort(info.form(short)) {
		return short
	}
	return long
}

func (in *Inst) fitsShort(f *form) bool {
	info, m := in.Info(), &in.Mods
	if m.Clamp || m.OMod != NoOMod || m.ByteSel != 0 || m.OpSel != 0 && !in.True16 || info.Is(takesFetch) && (m.FetchInactive || m.BoundCtrl) ||
		info.Format != VOP1 && !in.Src[1].IsVGPR() {
		return false
	}
	fits := func(o *Operand, slot Slot, half uint8) bool {
		switch {
		case slot.Type == LaneMask:
			return o.Reg == VCC
		case slot.Halves && o.IsVGPR():
			return o.Reg < V0+highHalf
		}
		return m.OpSel&half == 0
	}
	for i, slot := range info.Dst {
		if !fits(&in.Dst[i], slot, OpSelDst) {
			return false
		}
	}
	for i, slot := range info.Src {
		if o := &in.Src[i]; !fits(o, slot, 1<<i) || (o.Neg || o.Abs) && f.signs>>i&1 == 0 {
			return false
		}
	}
	return true
}

// Validate reports the first rule of the hardware that the instruction breaks.
func (in *Inst) Validate() error {
	if in.Op == Invalid || in.Op >= NumOps {
		return fmt.Errorf("no opcode has the number %d", in.Op)
	}
	if err := in.validateHalf(); err != nil {
		return err
	}
	if (in.Enc == DualX) != (in.Y != nil) || in.Y != nil && in.Y.Enc != DualY {
		return errors.New("a dual instruction needs both its halves")
	}
	if in.Y != nil {
		if err := errors.Join(in.Y.validateHalf(), in.checkBanks()); err != nil {
			return err
		}
	}
	return in.checkScalarInputs()
}

func (in *Inst) validateHalf() error {
	info := in.Info()
	switch {
	case !in.Set.Has(in.Op):
		return fmt.Errorf("%s has no %s", in.Set, in.Op)
	case !info.Has(in.Enc):
		return fmt.Errorf("%s has no %s form", info.Name, encodingNames[in.Enc%numEncodings])
	case len(info.Dst) < len(in.Dst) && in.Dst[len(info.Dst)].Kind != None,
		len(info.Src) < len(in.Src) && in.Src[len(info.Src)].Kind != None:
		return fmt.Errorf("%s has too many operands", info.Name)
	}
	for i := range info.Dst {
		if err := in.checkDst(i); err != nil {
			return in.operandError("destination", i, &in.Dst[i], info.Dst[i], err)
		}
	}
	for i := range info.Src {
		if err := in.checkSrc(i); err != nil {
			return in.operandError("source", i, &in.Src[i], info.Src[i], err)
		}
	}
	if err := in.checkFiles(); err != nil {
		return err
	}
	return in.CheckMods()
}

func (in *Inst) operandError(role string, i int, o *Operand, slot Slot, err error) error {
	if o.Kind == None {
		return fmt.Errorf("%s %d is missing", role, i)
	}
	return fmt.Errorf("%s %d, %s, %w", role, i, in.Set.Format(o, slot), err)
}

func (in *Inst) checkDst(i int) error {
	info, f, o, slot := in.Info(), in.form(), &in.Dst[i], in.DstSlot(i)
	switch {
	case info.Is(ReturnsWithGLC) && !in.Mods.GLC:
		if o.Kind != None {
			return errors.New("needs glc")
		}
		return nil
	case o.Neg || o.Abs || o.Sext:
		return errors.New("takes no modifier")
	case o.Kind == Register && o.Reg.isReadOnly():
		return errors.New("cannot be written")
	case info.Format == SMEM && o.isM0OrExec(), info.Format.IsVALU() && o.Reg == M0,
		info.Is(Transcendental) && o.isM0OrExec():
		return errors.New("cannot be written by this instruction")
	case info.ReturnsInPlace() && o.Reg != in.Src[0].Reg:
		return errors.New("must start where the data does")
	case slot.Type == LaneMask && o.Reg != VCC && f.dst[i] == fNone:
		return errors.New("must be vcc in this encoding")
	}
	for i := range info.Src {
		if info.Is(EarlyClobber) && o.Overlaps(&in.Src[i]) {
			return errors.New("must not overlap a source")
		}
	}
	return in.check(o, slot)
}

func (o *Operand) isM0OrExec() bool {
	return o.Kind == Register && (o.Reg == M0 || o.Reg == Exec || o.Reg == ExecHi)
}

func (in *Inst) checkSrc(i int) error {
	info, f, o, slot := in.Info(), in.form(), &in.Src[i], in.SrcSlot(i)
	switch {
	case (o.Neg || o.Abs) && f.signs>>i&1 == 0:
		return errors.New("takes neither neg nor abs in this encoding")
	case o.Abs && f.dst[1] == fCarry:
		return errors.New("takes no abs beside a second destination")
	case o.Sext && f.sexts>>i&1 == 0:
		return errors.New("takes no sext")
	case slot.Type == LaneMask && o.Reg != VCC && f.src[i] == fNone:
		return errors.New("must be vcc in this encoding")
	case o.Kind == Register && (o.Reg == VCCZ || o.Reg == ExecZ) && in.Set.edition >= table.GFX1100:
		return errNoRegister
	case o.Kind == Register && o.Reg.isReadOnly() && slot.Takes&Inlines == 0 && slot.Type != LaneMask,
		info.Format == SMEM && slot.role == fData0 && o.isM0OrExec(),
		slot.role == fBase && o.Kind == Register && (o.Reg == Null || o.Reg == ExecHi || (o.Reg == Exec || o.Reg == FlatScratch) && info.Format == Global):
		return errors.New("must be an ordinary register")
	case info.Format == SOP1 && slot.Takes == SGPRs|Inlines && o.Kind == Register && o.Reg != M0:
		return errors.New("must be m0 or a constant")
	case info.Format == SOPK && in.Set.edition >= table.GFX1100 && len(info.Dst) == 0 && info.Is(SideEffects) && i == 0 && slot.Takes == SGPRs && o.Reg != Null:
		return errors.New("must be null")
	case info.Is(needsGDS) && in.Set.CPU.SharesVectorFile() && o.Reg%2 != 0:
		return errors.New("must start at a multiple of 2")
	case info.Matrix != nil && i == 2 && o.Size > 4 && in.Set.AGPRs > 0 && o.Reg != in.Dst[0].Reg && o.Overlaps(&in.Dst[0]):
		return errors.New("must be the result or apart from it")
	case slot.role == fAddress && info.Format == MIMG:
		return in.checkImageAddress(o)
	case slot.Takes&Field != 0 && o.Kind == Constant:
		return in.checkField(o.Value, slot.Type, &f.fields[f.src[i]])
	case in.Mods.Export.Compressed && i > 0 && i%2 == 0 && *o != in.Src[i-1]:
		return errors.New("must repeat the source before it")
	}
	return in.check(o, slot)
}

// DstSlot returns what destination i may be, given the modifiers.
func (in *Inst) DstSlot(i int) Slot {
	info := in.Info()
	slot := info.Dst[i]
	if info.Format == MIMG {
		slot.Dwords = in.imageDwords(slot)
	} else if in.Mods.TFE {
		slot.Dwords++
	}
	return slot
}

// SrcSlot returns what source i may be, given the encoding, the modifiers and the other operands.
func (in *Inst) SrcSlot(i int) Slot {
	info := in.Info()
	slot := info.Src[i]
	switch format := info.Format; {
	case info.Matrix != nil:
		if info.Matrix.A == ElemF8F6F4 && i < 2 {
			slot.Dwords = smallFloatDwords[[...]uint8{in.Mods.CBSZ, in.Mods.BLGP}[i]&7]
		}
	case format.IsVALU() && slot.Takes&Inlines != 0:
		slot.Takes &= in.encodable(i)
	case format == MIMG && slot.role == fData0:
		slot.Dwords = in.imageDwords(slot)
	case slot.role == fAddress && format.IsVMEM() && format != MIMG:
		in.narrowAddress(&slot)
	}
	return slot
}

// encodable returns what the encoding of vector arithmetic can hold in source i.
func (in *Inst) encodable(i int) Class {
	edition, isLong := in.Set.edition, in.isLong()
	switch {
	case in.Enc.crossesLanes() && (i == 0 || i == 1 && (!isLong || edition < table.GFX1150 || in.Info().Is(Mixed))),
		in.Enc.crossesLanes() && in.Info().negLo == 4, // the products of fp8
		i > 0 && !isLong && in.Enc != SDWA:
		return VGPRs
	case in.Enc == SDWA, in.Enc.crossesLanes(), isLong && edition < table.GFX1010:
		return ^Literals
	}
	return ^Class(0)
}

func (in *Inst) narrowAddress(slot *Slot) {
	format, edition := in.Info().Format, in.Set.edition
	hasBase := in.Memory().Base.Kind == Register
	switch {
	case format.IsBuffer():
		slot.Takes, slot.Dwords = VGPRs, uint8(bit(in.Mods.OffEn, 0)+bit(in.Mods.IdxEn, 0))
		if slot.Dwords == 0 {
			slot.Takes = Absent
		}
	case format != Scratch:
		slot.Dwords -= uint8(bit(hasBase, 0))
	case in.Set.Scratch == Scratch: // with either, both or neither
	case hasBase:
		slot.Takes = Absent
	case edition != table.GFX1030:
		slot.Takes = VGPRs
	}
}

// check tests the operand against the slot alone.
func (in *Inst) check(o *Operand, slot Slot) error {
	var fits bool
	switch o.Kind {
	case None, List:
	case Register:
		switch {
		case o.Reg.IsVGPR() && slot.Takes&VGPRs == 0, o.Reg.IsAGPR() && slot.Takes&AGPRs == 0, o.IsScalarReg() && slot.Takes&SGPRs == 0:
		case o.Size != slot.Dwords:
			return fmt.Errorf("must have %d bits", 32*int(slot.Dwords))
		case slot.Halves && o.Reg >= V0+highHalf && in.form().halvesInline:
			return errors.New("must be below v128 in this encoding")
		default:
			return in.Set.checkRegs(o.Reg, o.Size)
		}
	case Constant:
		fits = !o.needsLiteral(slot)
		if !fits && slot.Takes&Literals != 0 {
			if _, ok := Literal(o.Value, slot.Type); !ok {
				return errors.New("does not fit a 32-bit literal")
			}
			return nil
		}
	case Symbol:
		fits = slot.Takes&Literals != 0
	case Label:
		fits = slot.Type == Target
	case Off:
		fits = slot.Takes&Absent != 0
	}
	if !fits {
		return fmt.Errorf("must be %s", slot.Takes)
	}
	return nil
}

// String lists the sorts of operand in words.
func (c Class) String() string {
	var words []string
	for i, word := range [...]string{"an SGPR", "a VGPR", "an AGPR", "an inline constant", "a literal", "an immediate", "off"} {
		if c>>i&1 != 0 {
			words = append(words, word)
		}
	}
	return strings.Join(words, " or ")
}

func (in *Inst) checkField(n int64, t Type, f *field) error {
	lowest, highest := int64(0), int64(f.mask())
	switch {
	case t == ByteOffset:
		highest = int64(in.form().fields[fOffset].mask() >> 1)
		if in.Memory().Base.Size != 4 { // nothing lies before a buffer
			lowest = -highest - 1
		}
	case t == Parameter:
		highest = int64(len(parameterNames) - 1)
	case t == Attribute:
		highest = attributes*int64(len(channelNames)) - 1
	case t == IndexMode:
		highest = 15
	case highest == 0xffff:
		lowest = -1 << 15
	}
	if n < lowest || n > highest {
		return fmt.Errorf("must lie between %d and %d", lowest, highest)
	}
	return nil
}

// checkFiles applies the rule that one bit puts several operands in AGPRs.
func (in *Inst) checkFiles() error {
	info := in.Info()
	if in.Set.AGPRs == 0 || info.Matrix == nil && info.Format < DS {
		return nil
	}
	data := in.Memory().Data
	together := []*Operand{&in.Dst[0], data[0], data[1]}
	if info.Matrix != nil && !info.Matrix.Sparse {
		together = append(together, &in.Src[2])
	}
	inAGPRs := func(o *Operand) bool { return o.IsVector() && !o.IsVGPR() }
	if slices.ContainsFunc(together, inAGPRs) && slices.ContainsFunc(together, (*Operand).IsVGPR) {
		return errors.New("the result and the data must be all in VGPRs or all in AGPRs")
	}
	return nil
}

// checkBanks applies the rules that keep the halves of VOPD out of each other's register banks.
func (in *Inst) checkBanks() error {
	x, y := in, in.Y
	if (x.Dst[0].Reg^y.Dst[0].Reg)&1 == 0 {
		return errors.New("one result of a dual instruction must be even, and the other odd")
	}
	isGFX12 := in.Set.edition >= table.GFX1200
	for i := range 2 {
		a, b := &x.Src[i], &y.Src[i]
		switch {
		case !a.IsVGPR() || !b.IsVGPR() || (a.Reg^b.Reg)&3 != 0:
		case isGFX12 && (a.Reg == b.Reg || x.Op == VMovB32 && y.Op == VMovB32):
		default:
			return fmt.Errorf("source %d of the two halves must be in different banks", i)
		}
	}
	// The third port reads the addend, which may be the result.
	addend := func(half *Inst) *Operand {
		if half.Info().Is(ReadsDst) {
			return &half.Dst[0]
		}
		return &half.Src[2]
	}
	if a, b := addend(x), addend(y); a.IsVGPR() && b.IsVGPR() && (a.Reg^b.Reg)&1 == 0 && (!isGFX12 || a.Reg != b.Reg) {
		return errors.New("the addends of the two halves must be in different banks")
	}
	return nil
}

// ScalarInputs returns how many SGPRs and literals vector arithmetic can read over the constant bus.
func (info *Info) ScalarInputs() int {
	if info.set.edition < table.GFX1010 || info.Op == VLshlrevB64 || info.Op == VLshrrevB64 || info.Op == VAshrrevI64 {
		return 1
	}
	return 2
}

// checkScalarInputs applies the rules that an instruction has one literal, and
// that vector arithmetic reads few scalar values.
func (in *Inst) checkScalarInputs() error {
	isVALU := in.Info().Format.IsVALU()
	inputs, literals := make([]Operand, 0, 8), 0
	if isVALU && in.Info().Reads&WithVCC != 0 {
		inputs = append(inputs, R(VCC, 2))
	}
	for half := in; half != nil; half = half.Y {
		for i, slot := range half.Info().Src {
			o := half.Src[i]
			o.Neg, o.Abs, o.Sext, o.Lit = false, false, false, false
			switch {
			case o.Kind == Constant && half.Src[i].needsLiteral(slot):
				dword, _ := Literal(o.Value, slot.Type)
				o.Value = int64(dword)
			case o.Kind == Symbol:
			case half.form().src[i] == fNone:
				o = R(VCC, 2)
			case !o.IsScalarReg() || !isVALU || o.Reg == Null, in.Op == VWritelaneB32 && i == 1 && o.Reg == M0:
				continue
			}
			if !slices.Contains(inputs, o) {
				inputs, literals = append(inputs, o), literals+int(bit(o.Kind != Register, 0))
			}
		}
	}
	switch most := in.Info().ScalarInputs(); {
	case isVALU && len(inputs) > most:
		return fmt.Errorf("more than %s read over the constant bus", [...]string{1: "one SGPR or literal is", 2: "two SGPRs or literals are"}[most])
	case literals > 1:
		return errors.New("an instruction has room for one literal")
	}
	return nil
}

// PlainMods returns the modifiers that an opcode has where the assembly spells none.
func (s *Set) PlainMods(op Op) (plain Mods) {
	for _, m := range s.Info(op).form(E32).mods {
		if m.role == fOpSelHi {
			plain.set(m.role, m.unsaid)
		}
	}
	return plain
}

// CheckMods is the part of Validate that concerns the modifiers.
func (in *Inst) CheckMods() error {
	info, f := in.Info(), in.form()
	if lowest, highest := in.Set.OffsetRange(in.Op); in.Mods.Offset < lowest || in.Mods.Offset > highest {
		return fmt.Errorf("the offset of %s must lie between %d and %d", info.Name, lowest, highest)
	}
	// held is what is left of the modifiers once they have been through their fields.
	var held Mods
	for _, m := range f.mods {
		n := in.Mods.get(m.role)
		if m.field.coding != signed {
			n &= m.mask
		}
		held.set(m.role, n)
	}
	if f.halvesInline || info.Is(needsTrue16) && (in.Set.edition >= table.GFX1200 || !info.Is(TakesOpSel)) {
		held.OpSel = in.Mods.OpSel & in.halves()
	}
	switch {
	case in.Enc.IsDPP() && !in.hasValidDPP():
		return fmt.Errorf("%s takes no such DPP control in this form", info.Name)
	case info.Format == MIMG && in.checkImageMods() != nil:
		return in.checkImageMods()
	case f.fields[fHint].exists() && !in.hasValidHint():
		return errors.New("this hint does not go with this scope")
	case in.selectsInDot():
		return fmt.Errorf("%s takes no such op_sel on %s", info.Name, in.Set)
	case info.Is(needsGDS) && !in.Mods.GDS:
		return fmt.Errorf("%s needs gds", info.Name)
	case info.Format == SMEM && (in.Mods.Offset != 0 || in.ZeroOffset) && in.Memory().Offset.Kind != Register:
		return fmt.Errorf("%s takes no offset in this form", info.Name)
	case held == in.Mods:
		return nil
	}
	i := slices.IndexFunc(modifiers, func(m modifier) bool { return held.get(m.role) != in.Mods.get(m.role) })
	return fmt.Errorf("%s takes no such %s in this form", info.Name, modifiers[max(i, 0)].name)
}

func (in *Inst) hasValidHint() bool {
	hint := in.Mods.get(fHint)
	return in.hintName(hint) != "" && (in.Info().Access.Kind != Atomic || hint != bypassHint || in.Mods.Scope != ScopeSystem)
}

// selectsInDot reports whether a dot product rearranges its factors, on a CPU that cannot.
func (in *Inst) selectsInDot() bool {
	info, m := in.Info(), &in.Mods
	switch {
	case !info.Is(TakesOpSel) || !strings.HasPrefix(info.Name, "v_dot"):
		return false
	case info.Format == VOP3:
		return m.OpSel&3 != 0
	}
	return in.Set.edition.In("g94-950") && (m.OpSel != 0 || m.OpSelHi != 7)
}

// halves returns the bits of Mods.OpSel that belong to halves of VGPRs.
func (in *Inst) halves() (bits uint8) {
	info := in.Info()
	for i, slot := range info.Src {
		bits |= uint8(bit(slot.Halves && in.Src[i].IsVGPR(), i))
	}
	if len(info.Dst) > 0 && info.Dst[0].Halves {
		bits |= OpSelDst
	}
	return bits
}
