package parse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/verify"
)

// nodeDefinition reads !N = ....
func (p *parser) nodeDefinition() {
	node := p.nodes.define(p.id(), p.tok.start)
	p.next()
	p.expect("=")
	p.accept("metadata")
	p.nodeBody(node)
	p.module.Nodes = append(p.module.Nodes, node)
}

func (p *parser) namedMetadata() {
	start := p.tok.start
	named := ir.NamedMetadata{Name: p.take(tokMetaName, "a name")}
	if slices.Contains(verify.CheckedNames, named.Name) {
		p.later(func() {
			if node, err := verify.NamedMetadata(p.module, named.Name); err != nil {
				p.verified(err, cmp.Or(strings.Index(p.text, fmt.Sprintf("\n!%d =", node.Number))+1, start))
			}
		})
	}
	p.expect("=")
	p.expect("!")
	p.expect("{")
	p.list("}", func() { named.Nodes = append(named.Nodes, p.node()) })
	p.module.Named = append(p.module.Named, named)
}

// attachment reads !kind !node.
func (p *parser) attachment() ir.Attachment {
	kind := p.take(tokMetaName, "metadata, such as '!dbg !0'")
	return ir.Attachment{Kind: ir.AttachmentKind(kind), Node: p.node()}
}

// node reads a node's number, or a node written in place.
func (p *parser) node() *ir.Node {
	if p.tok.kind == tokMetaID {
		node := p.nodes.use(p.id(), p.tok.start)
		p.next()
		return node
	}
	node := &ir.Node{Number: ir.InlineNode}
	p.nodeBody(node)
	return node
}

func (p *parser) nodeBody(node *ir.Node) {
	p.enter()
	fields := make([]ir.Field, 0, 16)
	start := p.tok.start
	node.Distinct = p.accept("distinct")
	if p.accept("!") {
		p.expect("{")
		p.list("}", func() { fields = append(fields, ir.Field{Value: p.metadata()}) })
	} else {
		node.Class = p.take(tokMetaName, "a metadata node, such as '!0' or '!{...}'")
		p.expect("(")
		p.list(")", func() { fields = append(fields, p.field(node.Class, fields)) })
	}
	node.Fields = append([]ir.Field(nil), fields...) // no larger than needed
	if node.Class != "" {
		checkDebugNode(node, start)
	}
	p.leave()
}

// metadata reads an operand of a tuple.
func (p *parser) metadata() ir.Metadata {
	p.accept("metadata") // Old IR gives every operand a type.
	switch {
	case p.accept("null"):
		return nil
	case p.atMetaString():
		p.next()
		return ir.MDString(p.str())
	case p.is("!") || p.is("distinct") || p.tok.kind == tokMetaID || p.tok.kind == tokMetaName:
		return p.node()
	case !p.atType():
		p.expected("metadata")
	}
	return ir.MDValue{Value: p.typedConstant()}
}

func (p *parser) atMetaString() bool { return p.is("!") && p.peek().kind == tokString }

// field reads the operand of a specialized node that follows some others.
func (p *parser) field(class string, earlier []ir.Field) ir.Field {
	var f ir.Field
	start := p.tok.start
	if p.tok.kind == tokLabel {
		// In quotes a label may hold anything, but a field's name is printed bare.
		if name := p.tok.text; name == "" || slices.ContainsFunc([]byte(name), func(b byte) bool { return !ir.IsNameByte(b) }) {
			p.expected("a field's name")
		}
		if len(earlier) >= maxNamedFields {
			fail(start, "a node cannot have more than %d named fields", maxNamedFields)
		}
		f.Name = p.take(tokLabel, "a field's name")
	}
	switch {
	case p.tok.kind == tokString && f.Name != "":
		f.Value = ir.MDString(p.str())
	case p.atMetaString():
		p.next()
		f.Value = ir.MDWord("!" + p.spelledString())
	case p.is("{") && f.Name == "operands":
		f.Value = ir.MDWord("{" + p.enclosed("{", "}") + "}")
	case p.atEnumerator():
		f.Value = p.enumerators()
	default:
		f.Value = p.metadata()
	}
	if f.Name != "" {
		checkField(class, earlier, f, start)
	}
	return f
}

func (p *parser) atEnumerator() bool {
	word := p.word()
	return p.tok.kind == tokNumber || word != "" && ir.IsNameByte(word[0]) && word != "null" && word != "distinct" && !p.atType()
}

// enumerators reads a number or a name, or several between '|'.
func (p *parser) enumerators() ir.MDWord {
	words := []string{p.tok.text}
	for p.next(); p.accept("|"); p.next() {
		if !p.atEnumerator() {
			p.expected("a flag")
		}
		words = append(words, p.tok.text)
	}
	return ir.MDWord(strings.Join(words, " | "))
}
