package machine

import (
	"iter"
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// Banks lists the register files, in the order in which they are spilled and allocated.
var Banks = [...]mir.Bank{mir.Scalar, mir.Vector, mir.Accumulator}

// ScalarLoads has the load of 2 to the i dwords at index i.
var ScalarLoads = [...]isa.Op{isa.SLoadDword, isa.SLoadDwordx2, isa.SLoadDwordx4, isa.SLoadDwordx8, isa.SLoadDwordx16}

// Accumulating gives the short form of a multiply-add, whose addend is its result.
var Accumulating = map[isa.Op]isa.Op{isa.VMadF32: isa.VMacF32, isa.VFmaF32: isa.VFmacF32, isa.VFmaF64: isa.VFmacF64}

// SGPRs returns the class of n scalar registers.
func SGPRs(n int) mir.Class { return mir.Class{Bank: mir.Scalar, Size: uint8(n)} }

// VGPRs returns the class of n vector registers.
func VGPRs(n int) mir.Class { return mir.Class{Bank: mir.Vector, Size: uint8(n)} }

// BankOf returns the bank that a register is in. The special ones count as scalar.
func BankOf[R isa.Reg | mir.Reg](r R) mir.Bank {
	switch {
	case isa.Reg(r).IsAGPR():
		return mir.Accumulator
	case isa.Reg(r).IsVGPR():
		return mir.Vector
	}
	return mir.Scalar
}

// FirstReg has the lowest register of each bank.
var FirstReg = [mir.NumBanks]isa.Reg{mir.Scalar: isa.S0, mir.Vector: isa.V0, mir.Accumulator: isa.A0}

// Lowest returns the first n registers of a bank.
func Lowest(bank mir.Bank, n int) mir.RegSet { return mir.Run(mir.Reg(FirstReg[bank]), n) }

// Reg returns size physical registers from r on as an operand.
func Reg[R isa.Reg | mir.Reg](r R, size int) mir.Operand {
	return mir.Phys(mir.Reg(r), mir.Class{Bank: BankOf(r), Size: uint8(size)})
}

// CountVectors returns how many VGPRs and AGPRs the temps among some operands take.
func CountVectors(operands []mir.Operand) (n int) {
	for _, o := range operands {
		if o.IsTemp() && o.Class.Bank != mir.Scalar {
			n += int(o.Class.Size)
		}
	}
	return n
}

// Overlap reports whether two operands have a register in common.
func Overlap(a, b mir.Operand) bool {
	return a.HasReg() && b.HasReg() && a.Reg < b.Reg+mir.Reg(b.Class.Size) && b.Reg < a.Reg+mir.Reg(a.Class.Size)
}

// Real returns the content of a real instruction with one result.
func Real(op isa.Op, def mir.Operand, args ...mir.Operand) mir.Content {
	return mir.Content{Op: mir.Op(op), Defs: []mir.Operand{def}, Args: args}
}

// Effect returns the content of a real instruction with no result.
func Effect(op isa.Op, args ...mir.Operand) mir.Content {
	return mir.Content{Op: mir.Op(op), Args: args}
}

// Copy returns the content of a copy of one value.
func Copy(to, from mir.Operand) mir.Content {
	return mir.Content{Op: mir.Copy, Defs: []mir.Operand{to}, Args: []mir.Operand{from}}
}

// Opcode returns an instruction's real opcode, or isa.Invalid for a pseudo-instruction.
func Opcode(inst *mir.Inst) isa.Op {
	if inst.Op.IsPseudo() {
		return isa.Invalid
	}
	return isa.Op(inst.Op)
}

// SetOf returns the instruction set that an instruction is written in.
func SetOf(inst *mir.Inst) *isa.Set { return inst.Syntax().(Syntax).Set }

// Info returns the row of an instruction's opcode, which is empty for a pseudo-instruction.
func Info(inst *mir.Inst) *isa.Info { return SetOf(inst).Info(Opcode(inst)) }

// ReadsSCC reports whether an instruction depends on SCC.
func ReadsSCC(inst *mir.Inst) bool {
	return inst.Op == BranchSCC || Info(inst).Reads&isa.WithSCC != 0
}

// TiedTo returns the result whose register an argument must share, or -1.
func TiedTo(inst *mir.Inst, arg int) int {
	if inst.Op.IsPseudo() {
		if asm, ok := inst.Extra.(*Asm); ok && arg < len(asm.Tied) {
			return asm.Tied[arg]
		}
		return -1
	}
	switch info := Info(inst); {
	case len(inst.Defs()) == 0 || !inst.Args()[arg].IsTemp():
	case info.ReturnsInPlace() && arg == 0, info.Matrix != nil && arg == AddendOf(inst):
		return 0
	case info.Format == isa.MIMG && !ModifiersOf(inst).TFE:
		return -1
	case len(inst.Defs()) > len(info.Dst) && arg == 0: // an exchange
		return 1
	}
	// A further argument that is fixed to a register is an implicit one, such as the VCC of v_div_fmas.
	if arg == len(inst.Args())-1 && arg >= len(Info(inst).Src) && len(inst.Defs()) > 0 &&
		inst.Args()[arg].IsTemp() && inst.Args()[arg].Flags&mir.Fixed == 0 {
		return 0
	}
	return -1
}

// AddendOf returns which argument of a matrix product it adds to.
func AddendOf(product *mir.Inst) int {
	if info := Info(product); info.Matrix.Sparse {
		return len(info.Src)
	}
	return 2
}

// WritesEarly reports whether a result must share no register with an argument.
func WritesEarly(inst *mir.Inst, def int) bool {
	const writtenAtOnce = 4 // dwords
	info := Info(inst)
	takesSteps := info.Format.IsVALU() && (inst.Defs()[def].Class.Size > writtenAtOnce || info.Matrix != nil && SetOf(inst).AGPRs == 0)
	return takesSteps || inst.Defs()[def].Flags&mir.EarlyClobber != 0 || info.Is(isa.EarlyClobber) || IsScalarLoad(inst)
}

// IsScalarLoad reports whether an instruction loads through the scalar cache. After a
// page fault it is run again, perhaps with part of its result already written.
func IsScalarLoad(inst *mir.Inst) bool {
	return inst.Memory.Kind == mir.Load && Info(inst).Format == isa.SMEM
}

// IsMove reports whether an instruction only passes on its arguments' bits.
func IsMove(inst *mir.Inst) bool {
	return inst.Op == mir.Copy || inst.Op == mir.Compose || inst.Op == mir.Split
}

// MakesConstant reports whether an instruction gives its one result the same value wherever it stands.
func MakesConstant(inst *mir.Inst) bool {
	switch op := Opcode(inst); {
	case len(inst.Defs()) != 1 || inst.Extra != nil:
		return false
	case inst.Op == FrameAddress:
		return true
	case IsMove(inst) || op == isa.SMovB32 || op == isa.SMovB64 || op == isa.VMovB32:
		return !slices.ContainsFunc(inst.Args(), func(arg mir.Operand) bool { return arg.Kind != mir.Const && arg.Kind != mir.Undef })
	}
	return false
}

// Piece is one register's worth of a move: dword From of argument Arg becomes dword To of result Def.
type Piece struct{ Def, To, Arg, From int }

// Pieces yields the dwords of a copy, compose or split.
func Pieces(c *mir.Content) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		var p Piece
		for p.Def = range c.Defs {
			if c.Op == mir.Copy {
				p.Arg, p.From = p.Def, 0
			}
			for p.To = range int(c.Defs[p.Def].Class.Size) {
				if c.Op == mir.Compose && p.From == int(c.Args[p.Arg].Class.Size) {
					p.Arg, p.From = p.Arg+1, 0
				}
				if !yield(p) {
					return
				}
				p.From++
			}
		}
	}
}

// AtomicOp finds an opcode in the table: one without a result if there is one and that will do.
func AtomicOp(set *isa.Set, format isa.Format, want isa.Access, returns bool) isa.Op {
	found := isa.Invalid
	for _, op := range set.Ops() {
		if info := set.Info(op); info.Format == format && info.Access == want {
			if hasResult := len(info.Dst) > 0; hasResult == returns {
				return op
			} else if hasResult {
				found = op
			}
		}
	}
	return found
}

// IsExec reports whether an operand is EXEC, or a half of it.
func IsExec(o mir.Operand) bool {
	return o.HasReg() && (isa.Reg(o.Reg) == isa.Exec || isa.Reg(o.Reg) == isa.ExecHi)
}
