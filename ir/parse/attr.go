package parse

import (
	"strconv"

	"wavestep/ir"
)

func (p *parser) atAttr() bool {
	if len(p.word()) <= 1 {
		return p.tok.kind == tokString
	}
	syntax, _ := ir.AttrKey(p.word()).Grammar()
	return syntax != ir.NoAttr
}

var placeNames = map[ir.AttrPlaces]string{ir.OnFunction: "a function", ir.OnParam: "a parameter", ir.OnResult: "a result"}

// attr reads one attribute. Old IR leaves out the type of byval and sret, which is then pointee.
func (p *parser) attr(place ir.AttrPlaces, pointee *ir.Type) ir.Attr {
	a := ir.Attr{Key: ir.AttrKey(p.tok.text), Quoted: p.tok.kind == tokString}
	syntax, places := ir.AttrKey(p.word()).Grammar()
	if !a.Quoted && places&place == 0 {
		fail(p.tok.start, "the attribute %s cannot stand on %s", a.Key, placeNames[place])
	}
	p.next()
	switch {
	case a.Quoted && p.accept("="):
		a.Value = p.str()
	case syntax == ir.TypeAttr && pointee != nil && !p.is("("):
		a.Type = pointee
	case syntax == ir.TypeAttr:
		p.expect("(")
		a.Type = p.anyType()
		p.expect(")")
	case syntax == ir.AlignAttr:
		a.Value = strconv.FormatInt(p.alignArgument(a.Key), 10)
	case syntax == ir.CountAttr:
		a.Value = p.byteCount(a.Key)
	case syntax == ir.SpelledAttr, syntax == ir.OptionalAttr && p.is("("):
		a.Value = p.attrArgument(a.Key)
	case !a.Quoted && a.Key == "nocapture":
		return ir.Attr{Key: "captures", Value: "none"}
	}
	return a
}

func (p *parser) byteCount(key ir.AttrKey) string {
	p.expect("(")
	start, n := p.tok.start, p.signed()
	if n.Sign() <= 0 || !n.IsUint64() {
		fail(start, "%s needs from 1 to 2^64-1 bytes", key)
	}
	p.expect(")")
	return n.String()
}

func (p *parser) alignArgument(key ir.AttrKey) int64 {
	if p.inGroup {
		p.expect("=")
		return p.alignment()
	}
	if key == "align" && !p.is("(") {
		return p.alignment()
	}
	p.expect("(")
	align := p.alignment()
	p.expect(")")
	return align
}

// attrs reads the attributes of a parameter, a result or a group.
func (p *parser) attrs(place ir.AttrPlaces, pointee *ir.Type) ir.Attrs {
	var attrs ir.Attrs
	for p.atAttr() {
		attrs = append(attrs, p.attr(place, pointee))
	}
	return attrs
}

// withParam records a parameter's attributes in a list that is only as long as it must be.
func withParam(list []ir.Attrs, index int, attrs ir.Attrs) []ir.Attrs {
	if attrs == nil {
		return list
	}
	return append(append(list, make([]ir.Attrs, index-len(list))...), attrs)
}

// functionAttrs reads the attributes of a function, a call or a variable.
func (p *parser) functionAttrs() ir.Attrs {
	var attrs ir.Attrs
	for {
		switch {
		case p.tok.kind == tokGroup:
			attrs = append(attrs, ir.Attr{Group: p.group()})
		case p.atAttr() && !p.is("align"):
			attrs = append(attrs, p.attr(ir.OnFunction, nil))
		default:
			return upgradeMemoryAttrs(attrs)
		}
	}
}

// group reads #N. As in LLVM, a group that is never defined is empty.
func (p *parser) group() *ir.AttrGroup {
	number := p.id()
	p.next()
	group := p.groups[number]
	if group == nil {
		group = &ir.AttrGroup{Number: number}
		if p.body == nil {
			p.groups[number] = group
		}
	}
	return group
}

// attrGroup reads what follows "attributes".
func (p *parser) attrGroup() {
	if p.tok.kind != tokGroup {
		p.expected("a group's number, such as #0")
	}
	start := p.tok.start
	group := p.group()
	if group.Attrs != nil {
		fail(start, "the attribute group #%d is defined twice", group.Number)
	}
	p.expect("=")
	p.expect("{")
	p.inGroup = true
	group.Attrs = upgradeMemoryAttrs(p.attrs(ir.OnFunction, nil))
	p.inGroup = false
	if !p.is("}") || group.Attrs == nil {
		p.expected("an attribute that LLVM 22 knows")
	}
	p.next()
	p.module.AttrGroups = append(p.module.AttrGroups, group)
}
