package isa

// Inst is one machine instruction. It is a plain value.
type Inst struct {
	Set *Set
	Op  Op
	Enc Encoding
	// Dst and Src follow the slots of Info(); the rest are zero.
	Dst  [2]Operand
	Src  [5]Operand
	Mods Mods
	// Y is the second half of a VOPD instruction. Both halves read before either writes.
	Y *Inst
	// True16 spells halves of VGPRs as v0.l and v0.h. ZeroOffset spells out "offset:0x0" after a scalar offset.
	True16, ZeroOffset bool
	decoded            bool
}

// New returns an instruction in the shortest encoding that holds the operands,
// which are its destinations and then its sources.
func (s *Set) New(op Op, operands ...Operand) Inst {
	in := Inst{Set: s, Op: op}
	n := copy(in.Dst[:len(in.Info().Dst)], operands)
	copy(in.Src[:], operands[n:])
	in.Enc = in.Shortest()
	return in
}

// Info returns the row of the opcode, which is empty for the zero Inst.
func (in *Inst) Info() *Info {
	if in.Op == Invalid {
		return &noInfo
	}
	return in.Set.Info(in.Op)
}

// Srcs returns the sources.
func (in *Inst) Srcs() []Operand { return in.Src[:len(in.Info().Src)] }

// Encoding chooses among the binary forms of vector arithmetic. An opcode's
// plainest form is the zero value, whatever its format.
type Encoding uint8

// The encodings.
const (
	E32 Encoding = iota
	E64
	SDWA
	DPP
	DPP8
	E64DPP // also the DPP of VOP3 and VOP3P opcodes
	E64DPP8
	DualX // the halves of VOPD
	DualY
	numEncodings
)

var encodingNames = [numEncodings]string{"_e32", "_e64", "_sdwa", "_dpp", "dpp8", "_e64_dpp", "long dpp8", "first dual", "second dual"}

// IsDPP reports whether Mods.DPP says which lane the first source comes from.
func (e Encoding) IsDPP() bool { return e == DPP || e == E64DPP }

// IsDPP8 reports whether Mods.Lanes says so.
func (e Encoding) IsDPP8() bool { return e == DPP8 || e == E64DPP8 }

func (e Encoding) crossesLanes() bool { return e >= DPP && e <= E64DPP8 }

// isLong reports whether the instruction has the VOP3 or VOP3P layout.
func (in *Inst) isLong() bool {
	format := in.Info().Format
	return format.IsVALU() && !format.isShort() || in.Enc == E64 || in.Enc == E64DPP || in.Enc == E64DPP8
}

// Kind is the sort of an operand.
type Kind uint8

// The kinds of operand.
const (
	None Kind = iota
	Register
	Constant
	Symbol
	Label
	Off
	List // scattered VGPRs that address an image: see [Operand.Parts]
)

// Operand is a source or destination.
type Operand struct {
	Kind Kind
	// Size counts the dwords of a register operand, from Reg on.
	Size uint8
	Reg  Reg
	// Neg and Abs apply to floats, Abs first. Sext extends the sign of an SDWA selection.
	Neg, Abs, Sext bool
	// Lit keeps a constant in a literal though it could be inline.
	Lit   bool
	Reloc Reloc
	// Value is a constant's bits in the slot's type (all 64 of a double), a
	// symbol's addend, or a label's distance in dwords from the next instruction.
	Value int64
	// Name is the symbol or label. Base is what DiffLo and DiffHi subtract.
	Name, Base string
}

// R returns the operand made of size registers from r on.
func R(r Reg, size int) Operand { return Operand{Kind: Register, Reg: r, Size: uint8(size)} }

// Imm returns a constant operand. Bits beyond the slot's width are ignored.
func Imm(bits int64) Operand { return Operand{Kind: Constant, Value: bits} }

// Sym returns a symbol operand, printed as in "f@rel32@lo+4".
func Sym(name string, reloc Reloc, addend int64) Operand {
	return Operand{Kind: Symbol, Name: name, Reloc: reloc, Value: addend}
}

// To returns the label operand of a branch.
func To(label string) Operand { return Operand{Kind: Label, Name: label} }

// ListOf returns the operand that is made of some runs of VGPRs.
func ListOf(parts ...Operand) Operand {
	list := Operand{Kind: List}
	var packed []byte
	for _, part := range parts {
		packed = append(packed, byte(part.Reg-V0), part.Size)
		list.Size += part.Size
	}
	list.Name = string(packed)
	return list
}

// Parts returns the runs of registers in a list, or the operand itself.
func (o *Operand) Parts() (parts []Operand) {
	if o.Kind != List {
		return []Operand{*o}
	}
	for i := 0; i < len(o.Name); i += 2 {
		parts = append(parts, R(V(int(o.Name[i])), int(o.Name[i+1])))
	}
	return parts
}

// IsVector reports whether the operand is in VGPRs or AGPRs.
func (o *Operand) IsVector() bool { return o.Kind == Register && o.Reg.IsVector() }

// IsVGPR reports whether the operand is in VGPRs.
func (o *Operand) IsVGPR() bool { return o.Kind == Register && o.Reg.IsVGPR() }

// IsScalarReg reports whether the operand is in scalar registers, special ones included.
func (o *Operand) IsScalarReg() bool { return o.Kind == Register && !o.Reg.IsVector() }

// Overlaps reports whether two operands share a register.
func (o *Operand) Overlaps(p *Operand) bool {
	return o.Kind == Register && p.Kind == Register && o.Reg < p.Reg+Reg(p.Size) && p.Reg < o.Reg+Reg(o.Size)
}

// Reloc says which 32 bits a symbol operand stands for.
type Reloc uint8

// The relocations. The relative ones count from the address of the literal.
const (
	Absolute Reloc = iota
	Abs32Lo
	Abs32Hi
	Rel32Lo
	Rel32Hi
	GOTPCRel32Lo
	GOTPCRel32Hi
	DiffLo // (Name-Base)&4294967295, as in a long branch
	DiffHi // (Name-Base)>>32
)

var relocSuffixes = [...]string{
	Abs32Lo: "@abs32@lo", Abs32Hi: "@abs32@hi",
	Rel32Lo: "@rel32@lo", Rel32Hi: "@rel32@hi",
	GOTPCRel32Lo: "@gotpcrel32@lo", GOTPCRel32Hi: "@gotpcrel32@hi",
}

// Mods holds the modifiers that follow the operands.
type Mods struct {
	// Offset is a memory instruction's byte offset, or ds_swizzle's pattern. A
	// DS access of two elements has offset0 here and offset1 in Offset1.
	Offset  int32
	Offset1 uint8
	// The cache policy. gfx942 spells GLC, SC1 and SLC as sc0, sc1 and nt. On gfx12,
	// GLC, SLC and DLC are the bits of the temporal hint, so GLC still makes an atomic return.
	GLC, SLC, DLC, SC1, NV bool
	Scope                  Scope
	OffEn, IdxEn           bool
	// TFE adds a dword of status to a load's result. GDS chooses the global data share.
	TFE, GDS bool
	// Format is that of a typed buffer access: see [Set.BufferFormat].
	Format uint8

	Clamp bool
	OMod  OMod
	// OpSel has a bit for each source that is read from its high half; in VOP3,
	// OpSelDst writes the high half. The next three are VOP3P's, also by source.
	// A plain packed operation has every source's bit set in OpSelHi.
	OpSel, OpSelHi, NegLo, NegHi uint8

	// For SDWA.
	DstSel    Sel
	DstUnused Unused
	SrcSel    [2]Sel

	// For DPP. The masks enable rows and banks, so 0xf is the plain value.
	DPP               DPPControl
	RowMask, BankMask uint8
	// FetchInactive reads inactive lanes too. v_permlane16_b32 has it and BoundCtrl in bits 0 and 1 of OpSel.
	BoundCtrl, FetchInactive bool
	// Lanes has three bits for each lane of eight, in DPP8.
	Lanes uint32

	// For MFMA. In the f8f6f4 products CBSZ and BLGP are the formats of A and B; in those of doubles, BLGP negates sources.
	CBSZ, ABID, BLGP uint8
	// IndexKey picks the sparse indices of SWMMAC, and ByteSel the byte of an fp8 conversion on gfx12. BitOp is a truth table.
	IndexKey, ByteSel, BitOp uint8

	Image  ImageMods
	Export ExportMods
	// Pending is how much may still be under way when an interpolation starts: VALU results, reads of sources by vector memory, and exports.
	Pending [3]uint8
}

// ImageMods holds the modifiers of images.
type ImageMods struct {
	DMask, Dim                     uint8
	Unorm, DA, R128, A16, LWE, D16 bool
}

// ExportMods holds the modifiers of exp.
type ExportMods struct{ Done, Compressed, ValidMask, Row bool }

// Scope is how far an access is coherent, on gfx12.
type Scope uint8

// The scopes.
const (
	ScopeCU Scope = iota
	ScopeSE
	ScopeDevice
	ScopeSystem
)

// OpSelDst is the destination's bit in Mods.OpSel.
const OpSelDst = 1 << 3

// OMod scales a floating-point result.
type OMod uint8

// The output modifiers.
const (
	NoOMod OMod = iota
	Mul2
	Mul4
	Div2
)

// Sel is the part of a register that an SDWA operand uses.
type Sel uint8

// The parts.
const (
	Dword Sel = iota
	Byte0
	Byte1
	Byte2
	Byte3
	Word0
	Word1
)

// Bits returns the position and width of the part.
func (s Sel) Bits() (shift, width int) {
	switch {
	case s == Dword:
		return 0, 32
	case s >= Word0:
		return 16 * int(s-Word0), 16
	}
	return 8 * int(s-Byte0), 8
}

// Unused says what SDWA does with the rest of the destination.
type Unused uint8

// The choices.
const (
	UnusedPad Unused = iota
	UnusedSext
	UnusedPreserve
)
