package ir

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// printer writes IR text.
type printer struct {
	out []byte
	// numbers renumbers unnamed values, by ID. Without it they keep their own numbers.
	numbers []int
	brief   bool // leaves out attributes and metadata
}

func spell(v Value) string {
	var p printer
	p.value(v)
	return string(p.out)
}

func (p *printer) text(texts ...string) {
	for _, text := range texts {
		p.out = append(p.out, text...)
	}
}

// word writes a space and a text, unless the text is empty.
func (p *printer) word(text string) {
	if text != "" {
		p.text(" ", text)
	}
}

func (p *printer) wordIf(present bool, text string) {
	if present {
		p.word(text)
	}
}

func (p *printer) number(n int64) { p.out = strconv.AppendInt(p.out, n, 10) }

func (p *printer) quoted(text string) { p.out = appendQuoted(p.out, text) }

// comma separates the item at an index from the one before.
func (p *printer) comma(index int) {
	if index > 0 {
		p.text(", ")
	}
}

func (p *printer) typed(v Value) {
	p.text(v.Type().text, " ")
	p.value(v)
}

func (p *printer) typedList(values []Value) {
	for i, v := range values {
		p.comma(i)
		p.typed(v)
	}
}

func (p *printer) localName(l *local) {
	name := l.Name()
	if name.Text == "" && p.numbers != nil {
		name.Number = p.numbers[l.id]
	}
	p.out = name.appendTo(p.out)
}

func (p *printer) value(v Value) {
	if l := localOf(v); l != nil {
		p.text("%")
		p.localName(l)
		return
	}
	switch v := v.(type) {
	case *Global:
		p.out = v.Name.appendTo(append(p.out, '@'))
	case *Const:
		p.constant(v)
	case *MetadataValue:
		p.metadata(v.Metadata)
	case *InlineAsm:
		p.text("asm")
		p.wordIf(v.SideEffect, "sideeffect")
		p.wordIf(v.AlignStack, "alignstack")
		p.wordIf(v.IntelDialect, "inteldialect")
		p.wordIf(v.Unwind, "unwind")
		p.text(" ")
		p.quoted(v.Text)
		p.text(", ")
		p.quoted(v.Constraints)
	}
}

func (p *printer) constant(c *Const) {
	switch c.kind {
	case IntConst:
		p.integer(c)
	case FloatConst:
		p.float(c)
	case ZeroConst:
		switch c.typ.Kind {
		case PointerKind:
			p.text("null")
		case TokenKind:
			p.text("none")
		default:
			p.text("zeroinitializer")
		}
	case UndefConst:
		p.text("undef")
	case PoisonConst:
		p.text("poison")
	case AggregateConst:
		p.aggregate(c)
	case SplatConst:
		p.text("splat (")
		p.typed(c.elems[0])
		p.text(")")
	case BytesConst:
		p.text("c")
		p.quoted(c.text)
	case ExprConst:
		p.expr(c)
	case SpelledConst:
		p.text(c.text)
	}
}

func (p *printer) integer(c *Const) {
	switch {
	case c.typ == I1:
		p.out = strconv.AppendBool(p.out, c.bits == 1)
	case c.wide != nil:
		p.out = c.SignedBig().Append(p.out, 10)
	default:
		p.number(c.Int())
	}
}

func (p *printer) float(c *Const) {
	high := func() uint64 { return c.Big().Rsh(c.wide, 64).Uint64() }
	switch c.typ {
	case Half:
		p.hex("0xH", c.bits, 4)
	case BFloat:
		p.hex("0xR", c.bits, 4)
	case X86FP80:
		p.out = fmt.Appendf(p.out, "0xK%04X%016X", high(), c.bits)
	case FP128:
		p.out = fmt.Appendf(p.out, "0xL%016X%016X", c.bits, high())
	case PPCFP128:
		p.out = fmt.Appendf(p.out, "0xM%016X%016X", c.bits, high())
	default:
		v := c.Float()
		shortest := strconv.AppendFloat(make([]byte, 0, 32), math.Abs(v), 'e', -1, 64)
		if digits := bytes.IndexByte(shortest, 'e'); 0 < digits && digits <= len("1.000000") {
			p.out = strconv.AppendFloat(p.out, v, 'e', 6, 64)
			return
		}
		pattern := math.Float64bits(v)
		if c.typ == Float && math.IsNaN(v) { // Converting would quiet a signalling NaN.
			pattern = c.bits>>31<<63 | 0x7ff<<52 | c.bits&(1<<23-1)<<29
		}
		p.hex("0x", pattern, max(bits.Len64(pattern)+3, 4)/4)
	}
}

func (p *printer) hex(prefix string, n uint64, digits int) {
	p.text(prefix)
	for shift := 4 * (digits - 1); shift >= 0; shift -= 4 {
		p.out = append(p.out, "0123456789ABCDEF"[n>>shift&15])
	}
}

func (p *printer) aggregate(c *Const) {
	open, shut := "{ ", " }"
	switch {
	case c.typ.IsVector():
		open, shut = "<", ">"
	case c.typ.Kind == ArrayKind:
		open, shut = "[", "]"
	case c.typ.Packed:
		open, shut = "<{ ", " }>"
	}
	p.text(open)
	p.typedList(c.elems)
	p.text(shut)
}

func (p *printer) expr(c *Const) {
	p.text(c.expr.Op.String())
	p.word(c.expr.Flags.String())
	if c.expr.Scope != "" {
		p.text(" inrange(", c.expr.Scope, ")")
	}
	p.text(" (")
	if c.expr.Op == GetElementPtr {
		p.text(c.expr.ElemType.text, ", ")
	}
	p.typedList(c.elems)
	if c.expr.Op.IsCast() {
		p.text(" to ", c.typ.text)
	}
	p.text(")")
}

func (p *printer) metadata(md Metadata) {
	switch md := md.(type) {
	case nil:
		p.text("null")
	case MDString:
		p.text("!")
		p.quoted(string(md))
	case MDWord:
		p.text(string(md))
	case MDValue:
		p.typed(md.Value)
	case *Node:
		if md.Number == InlineNode {
			p.node(md)
			return
		}
		p.text("!")
		p.number(int64(md.Number))
	}
}

func (p *printer) node(n *Node) {
	if n.Distinct {
		p.text("distinct ")
	}
	open, shut := "(", ")"
	if n.Class == "" {
		open, shut = "{", "}"
	}
	p.text("!", n.Class, open)
	for i, field := range n.Fields {
		p.comma(i)
		if field.Name != "" {
			p.text(field.Name, ": ")
		}
		if text, ok := field.Value.(MDString); ok && field.Name != "" {
			p.quoted(string(text))
		} else {
			p.metadata(field.Value)
		}
	}
	p.text(shut)
}

func (p *printer) attachments(separator string, as Attachments) {
	if p.brief {
		return
	}
	for _, a := range as {
		p.text(separator, "!", string(a.Kind), " ")
		p.metadata(a.Node)
	}
}

// attrs writes each attribute after a space. Two of them are spelled otherwise within a group.
func (p *printer) attrs(attrs Attrs, inGroup bool) {
	if p.brief {
		return
	}
	for _, a := range attrs {
		p.text(" ")
		switch key := string(a.Key); {
		case a.Group != nil:
			p.text("#")
			p.number(int64(a.Group.Number))
		case a.Quoted:
			p.quoted(key)
			if a.Value != "" {
				p.text("=")
				p.quoted(a.Value)
			}
		case a.Type != nil:
			p.text(key, "(", a.Type.text, ")")
		case a.Value == "":
			p.text(key)
		case inGroup && strings.HasPrefix(key, "align"):
			p.text(key, "=", a.Value)
		case key == "align":
			p.text("align ", a.Value)
		default:
			p.text(key, "(", a.Value, ")")
		}
	}
}
