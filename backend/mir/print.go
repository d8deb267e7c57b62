package mir

import (
	"fmt"
	"strconv"
	"strings"

	"wavestep/ir/trace"
)

// Syntax spells what only the target knows.
type Syntax interface {
	// OpName names a real opcode or one of the target's pseudo-instructions.
	OpName(Op) string
	// AppendReg appends the name of a physical register, or of a run of them.
	AppendReg([]byte, Reg, Class) []byte
}

func (c Class) String() string { return string(c.appendTo(nil)) }

func (c Class) appendTo(out []byte) []byte { return appendNumber(out, "sva"[c.Bank:c.Bank+1], c.Size) }

func (t Temp) String() string { return string(t.AppendTo(make([]byte, 0, 16))) }

// AppendTo makes the temp a [trace.Appender].
func (t Temp) AppendTo(out []byte) []byte { return appendNumber(out, "%", t) }

func (b *Block) String() string { return trace.Text(b) }

// AppendTo makes the block a [trace.Appender].
func (b *Block) AppendTo(out []byte) []byte {
	return append(append(appendNumber(out, "bb", b.id), '.'), b.Name...)
}

func appendNumber[N ~uint8 | ~int32 | ~int64](out []byte, prefix string, n N) []byte {
	return strconv.AppendInt(append(out, prefix...), int64(n), 10)
}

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
func (i *Inst) String() string { return trace.Text(i) }

// AppendTo makes the instruction a [trace.Appender].
func (i *Inst) AppendTo(out []byte) []byte {
	defs, args := i.Defs(), i.Args()
	for k := range defs {
		if k > 0 {
			out = append(out, ", "...)
		}
		def := &defs[k]
		out = i.unit.appendOperand(out, def)
		if def.IsTemp() && !def.HasReg() {
			out = def.Class.appendTo(append(out, ':'))
		}
	}
	if len(defs) > 0 {
		out = append(out, " = "...)
	}
	out = append(out, i.OpName()...)
	for k := range args {
		if k > 0 {
			out = append(out, ',')
		}
		out = i.unit.appendOperand(append(out, ' '), &args[k])
	}
	if i.Extra != nil {
		if extra := strings.TrimRight(i.Extra.String(), " "); extra != "" {
			out = append(append(out, ' '), extra...)
		}
	}
	return out
}

// smallConstant is the largest magnitude that reads better in decimal.
const smallConstant = 4096

func (u *Unit) appendOperand(out []byte, o *Operand) []byte {
	if o.Flags&Neg != 0 {
		out = append(out, '-')
	}
	switch o.Flags & (Abs | Sext) {
	case Abs | Sext:
		return append(u.appendBare(append(out, "|sext("...), o), ")|"...)
	case Abs:
		return append(u.appendBare(append(out, '|'), o), '|')
	case Sext:
		return append(u.appendBare(append(out, "sext("...), o), ')')
	}
	return u.appendBare(out, o)
}

// appendBare appends an operand without its modifiers.
func (u *Unit) appendBare(out []byte, o *Operand) []byte {
	switch o.Kind {
	case Virtual:
		out = o.Temp().AppendTo(out)
		if o.HasReg() {
			out = append(u.syntax.AppendReg(append(out, '{'), o.Reg, o.Class), '}')
		}
		return out
	case Physical:
		return u.syntax.AppendReg(out, o.Reg, o.Class)
	case Const:
		bits := uint64(o.Value())
		if -smallConstant <= o.Value() && o.Value() <= smallConstant {
			return appendNumber(out, "", o.Value())
		} else if o.Class.Size == 1 {
			bits = uint64(uint32(bits))
		}
		return strconv.AppendUint(append(out, "0x"...), bits, 16)
	case Address:
		out = trace.Append(out, u.Target(*o))
		if o.Value() > 0 {
			return appendNumber(out, "+", o.Value())
		} else if o.Value() < 0 {
			return appendNumber(out, "", o.Value())
		}
		return out
	}
	return append(out, "undef"...)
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
