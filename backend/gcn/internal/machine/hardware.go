package machine

import (
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// relocations maps the spellings in a [mir.Symbol] to the assembler's kinds.
var relocations = map[string]isa.Reloc{
	"abs32@lo": isa.Abs32Lo, "abs32@hi": isa.Abs32Hi,
	"rel32@lo": isa.Rel32Lo, "rel32@hi": isa.Rel32Hi,
	"gotpcrel32@lo": isa.GOTPCRel32Lo, "gotpcrel32@hi": isa.GOTPCRel32Hi,
}

// Hardware returns a real instruction, whose operands all have their registers,
// in the terms of the instruction set. The label of a branch is left without a name.
func Hardware(inst *mir.Inst) isa.Inst {
	if dual, ok := inst.Extra.(*Dual); ok {
		return dual.Inst
	}
	in := isa.Inst{Set: SetOf(inst), Op: isa.Op(inst.Op)}
	if m, ok := inst.Extra.(*Modifiers); ok {
		in.Enc, in.Mods = m.Enc, m.Mods
	}
	info, unit, defs, args := in.Info(), inst.Unit(), inst.Defs(), inst.Args()
	for k := range min(len(info.Dst), len(defs)) {
		in.Dst[k] = hardwareOperand(unit, defs[k])
	}
	for k := range min(len(info.Src), len(args)) {
		in.Src[k] = hardwareOperand(unit, args[k])
	}
	if info.Format == isa.MIMG {
		listAddress(unit, &in, args[len(info.Src):])
	}
	// These hold more registers than they name: a compare-and-swap returns in its data, and GWS needs an even one.
	if info.ReturnsInPlace() && len(defs) > 0 {
		in.Dst[0].Size = in.DstSlot(0).Dwords
	} else if in.Mods.GDS && len(info.Src) == 1 {
		in.Src[0].Size = 1
	}
	in.Enc = in.Shortest()
	return in
}

// listAddress adds to an image's address the further arguments that are part of it.
func listAddress(unit *mir.Unit, in *isa.Inst, further []mir.Operand) {
	if in.Mods.TFE {
		further = further[:len(further)-1]
	}
	if len(further) == 0 {
		return
	}
	address := in.Memory().Address
	parts := []isa.Operand{*address}
	for k := range further {
		parts = append(parts, hardwareOperand(unit, further[k]))
	}
	*address = isa.ListOf(parts...)
}

// FromHardware is the inverse of [Hardware], for an instruction whose operands are registers and constants.
func FromHardware(in *isa.Inst) mir.Content {
	convert := func(operands []isa.Operand) (out []mir.Operand) {
		for _, o := range operands {
			if o.Kind == isa.Register {
				out = append(out, Reg(o.Reg, int(o.Size)))
			} else {
				out = append(out, mir.Imm(o.Value, 1))
			}
		}
		return out
	}
	return mir.Content{Op: mir.Op(in.Op), Defs: convert(in.Dst[:len(in.Info().Dst)]), Args: convert(in.Srcs())}
}

// hardwareOperand is [Hardware] for one operand.
func hardwareOperand(unit *mir.Unit, o mir.Operand) (out isa.Operand) {
	switch o.Kind {
	case mir.Undef:
		out.Kind = isa.Off
	case mir.Virtual, mir.Physical:
		out = isa.R(isa.Reg(o.Reg), int(o.Class.Size))
	case mir.Const:
		out = isa.Imm(o.Value())
	case mir.Address:
		out.Kind = isa.Label
		if symbol, ok := unit.Target(o).(*mir.Symbol); ok {
			out = isa.Sym(symbol.Name, relocations[symbol.Relocation], o.Value())
		}
	}
	out.Neg, out.Abs, out.Sext = o.Flags&mir.Neg != 0, o.Flags&mir.Abs != 0, o.Flags&mir.Sext != 0
	return out
}
