package parse

import "wavestep/ir"

// record is a debug record. Its instruction is nil until that is read.
type record struct {
	inst *ir.Inst
	kind ir.RecordKind
	args []ir.Metadata
}

func (p *parser) debugRecord() {
	r := record{kind: ir.RecordKind(p.tok.text)}
	want := recordArgs[r.kind]
	if want == 0 {
		p.expected("a debug record, such as '#dbg_value'")
	}
	start := p.tok.start
	p.next()
	p.expect("(")
	p.list(")", func() { r.args = append(r.args, p.recordArg()) })
	if len(r.args) != want {
		fail(start, "#%s takes %d arguments, not %d", r.kind, want, len(r.args))
	}
	p.body.records = append(p.body.records, r)
}

// recordArgs gives the number of arguments of each kind of debug record.
var recordArgs = map[ir.RecordKind]int{"dbg_value": 4, "dbg_declare": 4, "dbg_declare_value": 4, "dbg_assign": 7, "dbg_label": 2}

// recordArg reads an argument of a debug record: the one kind of metadata that may mention local values.
func (p *parser) recordArg() ir.Metadata {
	switch {
	case p.atType():
		return p.localMetadata()
	case p.tok.kind == tokMetaName && p.tok.text == "DIArgList":
		list := &ir.Node{Number: ir.InlineNode, Class: p.take(tokMetaName, "a list")}
		p.expect("(")
		p.list(")", func() { list.Fields = append(list.Fields, ir.Field{Value: p.localMetadata()}) })
		return list
	case p.is("!") && p.peek().text == "{": // No value or, in old IR, one.
		var md ir.Metadata = ir.Tuple()
		p.next()
		p.next()
		if !p.is("}") {
			md = p.localMetadata()
		}
		p.expect("}")
		return md
	}
	return p.metadata()
}

func (p *parser) localMetadata() ir.Metadata { return ir.MDValue{Value: p.value(p.typ())} }
