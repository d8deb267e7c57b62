package mir

import (
	"fmt"
	"strconv"
	"strings"
)

// Syntax spells what only the target knows.
type Syntax interface {
	// OpName names a real opcode or one of the target's pseudo-instructions.
	OpName(Op) string
	// RegName names a physical register, or a run of them.
	RegName(Reg, Class) string
}

func (c Class) String() string { return fmt.Sprintf("%c%d", "sva"[c.Bank], c.Size) }

func (t Temp) String() string { return "%" + strconv.Itoa(int(t)) }

func (b *Block) String() string { return fmt.Sprintf("bb%d.%s", b.id, b.Name) }

// OpName names the instruction's opcode.
func (i *Inst) OpName() string {
	if Entry <= i.Op && i.Op < FirstTargetPseudo {
		return pseudoNames[i.Op-Entry]
	}
	return i.unit.syntax.OpName(i.Op)
}

// String prints the instruction. A result shows its class until it has a register:
//
//	%7:v1 = v_add_f32 %5, -%6
//	%7{v2} = v_add_f32 %5{v0}, -%6{v1}
func (i *Inst) String() string {
	var text strings.Builder
	for k, def := range i.Defs {
		if k > 0 {
			text.WriteString(", ")
		}
		text.WriteString(i.unit.spell(def))
		if def.IsTemp() && !def.HasReg() {
			text.WriteString(":" + def.Class.String())
		}
	}
	if len(i.Defs) > 0 {
		text.WriteString(" = ")
	}
	text.WriteString(i.OpName())
	for k, arg := range i.Args {
		if k > 0 {
			text.WriteByte(',')
		}
		text.WriteString(" " + i.unit.spell(arg))
	}
	if i.Extra != nil {
		text.WriteString(strings.TrimRight(" "+i.Extra.String(), " "))
	}
	return text.String()
}

// smallConstant is the largest magnitude that reads better in decimal.
const smallConstant = 4096

func (u *Unit) spell(o Operand) string {
	text := "undef"
	switch o.Kind {
	case Virtual:
		text = o.Temp.String()
		if o.HasReg() {
			text += "{" + u.syntax.RegName(o.Reg, o.Class) + "}"
		}
	case Physical:
		text = u.syntax.RegName(o.Reg, o.Class)
	case Const:
		switch {
		case -smallConstant <= o.Value && o.Value <= smallConstant:
			text = fmt.Sprint(o.Value)
		case o.Class.Size == 1:
			text = fmt.Sprintf("%#x", uint32(o.Value))
		default:
			text = fmt.Sprintf("%#x", uint64(o.Value))
		}
	case Address:
		text = o.Target.String()
		if o.Value != 0 {
			text += fmt.Sprintf("%+d", o.Value)
		}
	}
	if o.Flags&Sext != 0 {
		text = "sext(" + text + ")"
	}
	if o.Flags&Abs != 0 {
		text = "|" + text + "|"
	}
	if o.Flags&Neg != 0 {
		text = "-" + text
	}
	return text
}

// Label prints the line that opens the block, with its successors in both graphs.
func (b *Block) Label() string {
	switch lanes, wave := blockList(b.Lane().Succs), blockList(b.Wave().Succs); {
	case lanes == "" && wave == "":
		return fmt.Sprintf("%v:", b)
	case wave == "" || wave == lanes:
		return fmt.Sprintf("%v:  ; to %s", b, lanes)
	case lanes == "":
		return fmt.Sprintf("%v:  ; wave to %s", b, wave)
	default:
		return fmt.Sprintf("%v:  ; lanes to %s; wave to %s", b, lanes, wave)
	}
}

func blockList(blocks []*Block) string {
	names := make([]string, len(blocks))
	for i, b := range blocks {
		names[i] = fmt.Sprint("bb", b.id)
	}
	return strings.Join(names, ", ")
}

func (f *Function) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "machine function %v {\n", f.IR.Global())
	for _, b := range f.blocks {
		text.WriteString(b.Label() + "\n")
		for inst := range b.Insts() {
			text.WriteString("  " + inst.String() + "\n")
		}
	}
	return text.String() + "}\n"
}
