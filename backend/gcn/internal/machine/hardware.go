package machine

import (
	"iter"
	"slices"

	"wavestep/backend/gcn/internal/isa"
	"wavestep/backend/mir"
)

// TiedTo returns the result whose register an argument must share, or -1.
func TiedTo(inst *mir.Inst, arg int) int {
	if inst.Op.IsPseudo() {
		if asm, ok := inst.Extra.(*Asm); ok && arg < len(asm.Tied) {
			return asm.Tied[arg]
		}
		return -1
	}
	// A further argument that is fixed to a register is an implicit one, such as the VCC of v_div_fmas.
	if arg == len(inst.Args)-1 && arg >= len(isa.Op(inst.Op).Info().Src) && len(inst.Defs) > 0 &&
		inst.Args[arg].IsTemp() && inst.Args[arg].Flags&mir.Fixed == 0 {
		return 0
	}
	return -1
}

// WritesEarly reports whether a result must share no register with an argument.
func WritesEarly(inst *mir.Inst, def int) bool {
	return inst.Defs[def].Flags&mir.EarlyClobber != 0 || Opcode(inst).Info().Is(isa.EarlyClobber)
}

// relocations maps the spellings in a [mir.Symbol] to the assembler's kinds.
var relocations = map[string]isa.Reloc{
	"abs32@lo": isa.Abs32Lo, "abs32@hi": isa.Abs32Hi,
	"rel32@lo": isa.Rel32Lo, "rel32@hi": isa.Rel32Hi,
	"gotpcrel32@lo": isa.GOTPCRel32Lo, "gotpcrel32@hi": isa.GOTPCRel32Hi,
}

// Hardware returns a real instruction, whose operands all have their registers,
// in the terms of the instruction set. The label of a branch is left without a name.
func Hardware(c *mir.Content) isa.Inst {
	in := isa.Inst{Op: isa.Op(c.Op)}
	if m, ok := c.Extra.(*Modifiers); ok {
		in.Enc, in.Mods = m.Enc, m.Mods
	}
	info := in.Op.Info()
	for k := range min(len(info.Dst), len(c.Defs)) {
		in.Dst[k] = HardwareOperand(&c.Defs[k])
	}
	for k := range min(len(info.Src), len(c.Args)) {
		in.Src[k] = HardwareOperand(&c.Args[k])
	}
	in.Enc = in.Shortest()
	return in
}

// HardwareOperand is [Hardware] for one operand.
func HardwareOperand(o *mir.Operand) (out isa.Operand) {
	switch o.Kind {
	case mir.Undef:
		out.Kind = isa.Off
	case mir.Virtual, mir.Physical:
		out = isa.R(isa.Reg(o.Reg), int(o.Class.Size))
	case mir.Const:
		out = isa.Imm(o.Value)
	case mir.Address:
		out.Kind = isa.Label
		if symbol, ok := o.Target.(*mir.Symbol); ok {
			out = isa.Sym(symbol.Name, relocations[symbol.Relocation], o.Value)
		}
	}
	out.Neg, out.Abs, out.Sext = o.Flags&mir.Neg != 0, o.Flags&mir.Abs != 0, o.Flags&mir.Sext != 0
	return out
}

// Effect returns the content of a real instruction with no result.
func Effect(op isa.Op, args ...mir.Operand) mir.Content {
	return mir.Content{Op: mir.Op(op), Args: args}
}

// IsMove reports whether an instruction only passes on its arguments' bits.
func IsMove(inst *mir.Inst) bool {
	return inst.Op == mir.Copy || inst.Op == mir.Compose || inst.Op == mir.Split
}

// MakesConstant reports whether an instruction gives its one result the same value wherever it stands.
func MakesConstant(inst *mir.Inst) bool {
	switch op := Opcode(inst); {
	case len(inst.Defs) != 1 || inst.Extra != nil:
		return false
	case inst.Op == FrameAddress:
		return true
	case IsMove(inst) || op == isa.SMovB32 || op == isa.SMovB64 || op == isa.VMovB32:
		return !slices.ContainsFunc(inst.Args, func(arg mir.Operand) bool { return arg.Kind != mir.Const && arg.Kind != mir.Undef })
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
