package isa

import (
	"errors"
	"fmt"
	"strings"
)

var errNoRegister = errors.New("is not a register of this target")

// Shortest returns the shortest encoding for the instruction's operands and
// modifiers as they stand; it neither swaps sources nor leaves SDWA and DPP.
// If they fit no encoding, Validate says why.
func (in Inst) Shortest() Encoding {
	info, m := in.Info(), &in.Mods
	switch {
	case !info.hasEncodings():
		return E32
	case in.Enc > E64:
		return in.Enc
	case m.Clamp || m.OMod != NoOMod || info.Format != VOP1 && !in.Src[1].IsVGPR():
		return E64
	}
	for i, slot := range info.Dst {
		if slot.Type == LaneMask && in.Dst[i].Reg != VCC {
			return E64
		}
	}
	for i, slot := range info.Src {
		if o := &in.Src[i]; o.Neg || o.Abs || slot.Type == LaneMask && o.Reg != VCC {
			return E64
		}
	}
	return E32
}

// Validate reports the first rule of the hardware that the instruction breaks.
func (in Inst) Validate() error {
	if in.Op == Invalid || in.Op >= NumOps {
		return fmt.Errorf("no opcode has the number %d", in.Op)
	}
	info := in.Info()
	switch {
	case in.Enc == SDWA && !info.Is(HasSDWA), in.Enc == DPP && !info.Is(HasDPP),
		in.Enc == E64 && (!info.Format.IsVALU() || info.Is(NoE64)):
		return fmt.Errorf("%s has no %s form", info.Name, encodingSuffixes[in.Enc])
	case len(info.Dst) < len(in.Dst) && in.Dst[len(info.Dst)].Kind != None,
		len(info.Src) < len(in.Src) && in.Src[len(info.Src)].Kind != None:
		return fmt.Errorf("%s has too many operands", info.Name)
	}
	for i, slot := range info.Dst {
		if err := in.checkDst(&in.Dst[i], slot); err != nil {
			return in.operandError("destination", i, &in.Dst[i], slot, err)
		}
	}
	for i, slot := range info.Src {
		if err := in.checkSrc(i, slot); err != nil {
			return in.operandError("source", i, &in.Src[i], slot, err)
		}
	}
	if err := in.checkScalarInputs(); err != nil {
		return err
	}
	return in.checkMods()
}

func (in *Inst) operandError(role string, i int, o *Operand, slot Slot, err error) error {
	if o.Kind == None {
		return fmt.Errorf("%s %d is missing", role, i)
	}
	return fmt.Errorf("%s %d, %s, %w", role, i, in.Set.Format(o, slot), err)
}

func (in *Inst) checkDst(o *Operand, slot Slot) error {
	info := in.Info()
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
	case info.Format == SMEM && o.IsScalarReg() && o.Reg >= M0 && o.Reg <= ExecHi, info.Format.IsVALU() && o.Reg == M0:
		return errors.New("cannot be written by this instruction")
	case info.returnsInPlace() && o.Reg != in.Src[0].Reg:
		return errors.New("must start where the data does")
	case slot.Type == LaneMask && o.Reg != VCC && !in.isLong() && (in.Enc != SDWA || info.Format != VOPC):
		return errors.New("must be vcc in this encoding")
	}
	for i := range info.Src {
		if info.Is(EarlyClobber) && o.Overlaps(&in.Src[i]) {
			return errors.New("must not overlap a source")
		}
	}
	return o.check(slot)
}

func (in *Inst) checkSrc(i int, slot Slot) error {
	info, o := in.Info(), &in.Src[i]
	slot = in.narrow(i, slot)
	isFloat := slot.Type.IsFloat() || info.Is(TakesSigns) && slot.Type == B32
	switch {
	case (o.Neg || o.Abs) && (!isFloat || !in.isLong() && in.Enc == E32):
		return errors.New("takes neither neg nor abs in this encoding")
	case o.Abs && len(info.Dst) == 2:
		return errors.New("takes no abs beside a second destination")
	case o.Sext && (in.Enc != SDWA || i > 1 || isFloat):
		return errors.New("takes no sext")
	case slot.Type == LaneMask && o.Reg != VCC && !in.isLong():
		return errors.New("must be vcc in this encoding")
	case o.Kind == Register && o.Reg.isReadOnly() && slot.Takes&Inlines == 0 && slot.Type != LaneMask,
		info.Format == SMEM && o == in.Memory().Data[0] && o.Reg >= M0 && o.Reg <= ExecHi:
		return errors.New("must be an ordinary register")
	}
	return o.check(slot)
}

// narrow returns what source i may be, given the encoding and the other operands.
func (in *Inst) narrow(i int, slot Slot) Slot {
	info := in.Info()
	switch format := info.Format; {
	case format.IsVALU() && slot.Takes == anySrc:
		if in.Enc == DPP || in.Enc == E32 && !in.isLong() && i == 1 {
			slot.Takes = VGPRs
		} else if in.isLong() || in.Enc == SDWA {
			slot.Takes &^= Literals
		}
	case !format.IsVMEM() || &in.Src[i] != in.Memory().Address:
	case format == MUBUF:
		slot.Takes, slot.Dwords = VGPRs, uint8(bit(in.Mods.OffEn, 0)+bit(in.Mods.IdxEn, 0))
		if slot.Dwords == 0 {
			slot.Takes = Absent
		}
	case in.Memory().Base.Kind != Register:
		slot.Takes = VGPRs
	case format == Global:
		slot.Dwords = 1
	default:
		slot.Takes = Absent
	}
	return slot
}

// check tests the operand against the slot alone.
func (o *Operand) check(slot Slot) error {
	var fits bool
	switch o.Kind {
	case None:
	case Register:
		if o.IsVGPR() && slot.Takes&VGPRs == 0 || !o.IsVGPR() && slot.Takes&SGPRs == 0 {
			break
		}
		if o.Size != slot.Dwords {
			return fmt.Errorf("must have %d bits", 32*int(slot.Dwords))
		}
		return o.Reg.check(o.Size)
	case Constant:
		if slot.Takes&Field != 0 {
			return checkField(o.Value, slot.Type)
		}
		if fits = !o.needsLiteral(slot); !fits && slot.Takes&Literals != 0 {
			if _, fits = Literal(o.Value, slot.Type); !fits {
				return errors.New("does not fit a 32-bit literal")
			}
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
	for i, word := range [...]string{"an SGPR", "a VGPR", "an inline constant", "a literal", "an immediate", "off"} {
		if c>>i&1 != 0 {
			words = append(words, word)
		}
	}
	return strings.Join(words, " or ")
}

func checkField(n int64, t Type) error {
	lowest, highest := int64(-1<<15), int64(1<<16-1)
	switch t {
	case ByteOffset:
		lowest, highest = -1<<20, 1<<20-1
	case IndexMode:
		lowest, highest = 0, 15
	default:
	}
	if n < lowest || n > highest {
		return fmt.Errorf("must lie between %d and %d", lowest, highest)
	}
	return nil
}

// checkScalarInputs applies the rules that an instruction has one literal, and
// that vector arithmetic reads one scalar value over the constant bus.
func (in *Inst) checkScalarInputs() error {
	info := in.Info()
	var used Operand
	if info.Format.IsVALU() && info.Reads&WithVCC != 0 {
		used = R(VCC, 2)
	}
	for i, slot := range info.Src {
		o := in.Src[i]
		o.Neg, o.Abs, o.Sext = false, false, false
		switch {
		case o.Kind == Constant && o.needsLiteral(slot):
			dword, _ := Literal(o.Value, slot.Type)
			o.Value = int64(dword)
		case o.Kind == Symbol:
		case !o.IsScalarReg() || !info.Format.IsVALU(), in.Op == VWritelaneB32 && i == 1 && o.Reg == M0:
			continue
		}
		if used.Kind != None && used != o {
			if info.Format.IsVALU() {
				return errors.New("more than one SGPR or literal is read over the constant bus")
			}
			return errors.New("an instruction has room for one literal")
		}
		used = o
	}
	return nil
}

func (in *Inst) checkMods() error {
	info, m := in.Info(), &in.Mods
	if lowest, highest := in.Set.OffsetRange(in.Op); m.Offset < lowest || m.Offset > highest {
		return fmt.Errorf("the offset of %s must lie between %d and %d", info.Name, lowest, highest)
	}
	accesses := info.Access.Kind != NoAccess
	scales := in.isLong() || in.Enc == SDWA && info.Format != VOPC
	sources := uint8(1<<len(info.Src) - 1)
	selectable := sources
	if info.Format == VOP3 {
		selectable |= OpSelDst
	}
	for _, rule := range [...]struct {
		name          string
		used, allowed bool
	}{
		{"offset", m.Offset != 0 && info.Format == SMEM, info.Format == SMEM && in.Memory().Offset.Kind == Register},
		{"offset1", m.Offset1 != 0, info.Access.Stride != 0},
		{"glc", m.GLC, accesses && info.Format != DS},
		{"slc", m.SLC, accesses && info.Format.IsVMEM()},
		{"offen or idxen", m.OffEn || m.IdxEn, accesses && info.Format == MUBUF},
		{"clamp", m.Clamp, scales && (info.Is(TakesClamp) || in.Enc == SDWA)},
		{"output modifier", m.OMod != NoOMod, scales && info.Is(TakesOMod) && (in.Enc != SDWA || info.Dst[0].Type.IsFloat())},
		{"such op_sel", m.OpSel != 0, info.Is(TakesOpSel) && m.OpSel&^selectable == 0},
		{"op_sel_hi", m.OpSelHi != 0, info.Format == VOP3P},
		{"such neg_lo or neg_hi", m.NegLo|m.NegHi != 0, info.plainOpSelHi() != 0 && (m.NegLo|m.NegHi)&^sources == 0},
		{"dst_sel", m.DstSel != Dword || m.DstUnused != UnusedPad, in.Enc == SDWA && info.Format != VOPC},
		{"src0_sel", m.SrcSel[0] != Dword, in.Enc == SDWA},
		{"src1_sel", m.SrcSel[1] != Dword, in.Enc == SDWA && info.Format != VOP1},
		{"such DPP control", m.DPP != 0 || m.RowMask|m.BankMask != 0 || m.BoundCtrl, in.Enc == DPP && m.DPP.Valid() && m.RowMask|m.BankMask <= 0xf},
	} {
		if rule.used && !rule.allowed {
			return fmt.Errorf("%s takes no %s in this form", info.Name, rule.name)
		}
	}
	return nil
}
