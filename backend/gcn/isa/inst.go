package isa

// Inst is one machine instruction. It is a plain, comparable value.
type Inst struct {
	Set *Set
	Op  Op
	Enc Encoding
	// Dst and Src follow the slots of Info(); the rest are zero.
	Dst  [2]Operand
	Src  [4]Operand
	Mods Mods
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

// Encoding chooses among the binary forms of a VOP1, VOP2 or VOPC opcode.
// Other formats have one form, and leave it zero.
type Encoding uint8

// The encodings.
const (
	E32 Encoding = iota
	E64
	SDWA
	DPP
)

var encodingSuffixes = [...]string{E32: "_e32", E64: "_e64", SDWA: "_sdwa", DPP: "_dpp"}

// hasEncodings reports whether the opcode has more than one binary form.
func (info *Info) hasEncodings() bool {
	return info.Format >= VOP1 && info.Format <= VOPC && !info.Is(NoE64)
}

// isLong reports whether the instruction has the VOP3 or VOP3P layout.
func (in *Inst) isLong() bool {
	format := in.Info().Format
	return format == VOP3 || format == VOP3P || format.IsVALU() && in.Enc == E64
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
)

// Operand is a source or destination.
type Operand struct {
	Kind Kind
	// Size counts the dwords of a register operand, from Reg on.
	Size uint8
	Reg  Reg
	// Neg and Abs apply to floats, Abs first. Sext extends the sign of an SDWA selection.
	Neg, Abs, Sext bool
	Reloc          Reloc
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

// IsVGPR reports whether the operand is in vector registers.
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
	Offset       int32
	Offset1      uint8
	GLC, SLC     bool
	OffEn, IdxEn bool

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
	BoundCtrl         bool
}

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
