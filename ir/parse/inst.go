package parse

import (
	"math"

	"wavestep/ir"
)

var (
	opcodes         = byName(ir.Ret, ir.CleanupPad)
	intPredicates   = byName(ir.IntEQ, ir.IntSLE)
	floatPredicates = byName(ir.FloatFalse, ir.FloatTrue)
	flagWords       = func() map[string]ir.Flags {
		words := map[string]ir.Flags{"fast": ir.FastMath}
		for flag := ir.Tail; flag <= ir.Cleanup; flag <<= 1 {
			words[flag.String()] = flag
		}
		return words
	}()
)

// allowedFlags returns the flags that may follow an opcode.
func allowedFlags(op ir.Opcode) ir.Flags {
	switch op {
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.Trunc:
		return ir.NUW | ir.NSW
	case ir.UDiv, ir.SDiv, ir.LShr, ir.AShr:
		return ir.Exact
	case ir.Or:
		return ir.Disjoint
	case ir.ZExt, ir.UIToFP:
		return ir.NonNeg
	case ir.ICmp:
		return ir.SameSign
	case ir.GetElementPtr:
		return ir.InBounds | ir.NUSW | ir.NUW
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FRem, ir.FNeg, ir.FCmp, ir.FPTrunc, ir.FPExt, ir.Phi, ir.Select, ir.Call:
		return ir.FastMath
	case ir.Alloca:
		return ir.InAlloca | ir.SwiftError
	case ir.AtomicRMW:
		return ir.Volatile
	case ir.CmpXchg:
		return ir.Weak | ir.Volatile
	}
	return 0
}

func (p *parser) flags(allowed ir.Flags) ir.Flags {
	var flags ir.Flags
	for allowed != 0 {
		flag := flagWords[p.word()]
		if flag&allowed == 0 {
			break
		}
		flags |= flag
		p.next()
	}
	return flags
}

func (p *parser) instruction() {
	b := p.body
	d := p.definition(tokLocal)
	if d.name != implicitName {
		p.expect("=")
	}
	var props ir.Props
	if p.is("tail") || p.is("musttail") || p.is("notail") {
		if props.Flags = keyword(p, flagWords, "a kind of call"); !p.is("call") {
			p.expected("'call'")
		}
	}
	props.Op = keyword(p, opcodes, "an instruction")
	props.Flags |= p.flags(allowedFlags(props.Op))
	b.operands = b.operands[:0]
	t := p.operands(&props)
	for p.accept(",") {
		props.Meta = append(props.Meta, p.attachment())
	}
	if props.Op == ir.Call {
		b.addCall(props, t, d)
	} else {
		b.add(props, t, d)
	}
}

// operands reads the rest of an instruction but its metadata, and returns the result's type.
func (p *parser) operands(props *ir.Props) *ir.Type {
	switch op := props.Op; {
	case op.IsCall():
		return p.call(props)
	case op.IsPad() || op == ir.CatchRet || op == ir.CleanupRet:
		return p.exceptionOperands(props)
	case op.IsTerminator():
		p.branchOperands(op)
		return ir.Void
	case op.IsBinary():
		return p.operandPair()
	case op.IsCast():
		p.operand()
		p.expect("to")
		return p.typ()
	case ir.Alloca <= op && op <= ir.AtomicRMW:
		return p.memoryOperands(props)
	}
	return p.valueOperands(props)
}

// push adds an operand to the instruction being read, and returns its type.
func (p *parser) push(v ir.Value) *ir.Type {
	p.body.operands = append(p.body.operands, v)
	return v.Type()
}

// operand reads a type and a value.
func (p *parser) operand() *ir.Type { return p.push(p.value(p.typ())) }

// operandPair reads two values of one type.
func (p *parser) operandPair() *ir.Type {
	t := p.operand()
	p.expect(",")
	return p.push(p.value(t))
}

// operandList reads n operands between commas.
func (p *parser) operandList(n int) {
	for p.operand(); n > 1; n-- {
		p.expect(",")
		p.operand()
	}
}

func (p *parser) valueOperands(props *ir.Props) *ir.Type {
	switch op := props.Op; op {
	case ir.ICmp:
		props.Pred = keyword(p, intPredicates, "an integer comparison, such as 'eq' or 'slt'")
		return p.operandPair().WithScalar(ir.I1)
	case ir.FCmp:
		props.Pred = keyword(p, floatPredicates, "a floating-point comparison, such as 'oeq' or 'ult'")
		return p.operandPair().WithScalar(ir.I1)
	case ir.Phi:
		return p.phi()
	case ir.VAArg:
		p.operand()
		p.expect(",")
		return p.typ()
	case ir.ExtractValue:
		p.operandList(1)
		return p.memberPath(props)
	case ir.InsertValue:
		p.operandList(2)
		p.memberPath(props)
	default:
		p.operandList(fixedOperands(op))
	}
	return resultType(props.Op, p.body.operands)
}

// fixedOperands returns how many operands an operation takes whose syntax is a plain list.
func fixedOperands(op ir.Opcode) int {
	switch op {
	case ir.FNeg, ir.Freeze:
		return 1
	case ir.Select, ir.InsertElement, ir.ShuffleVector:
		return 3
	}
	return 2
}

// resultType returns the type that follows from operands. Whether they fit the
// operation is left to the verifier.
func resultType(op ir.Opcode, operands []ir.Value) *ir.Type {
	first := operands[0].Type()
	switch op {
	case ir.Select:
		return operands[1].Type()
	case ir.ExtractElement:
		return first.Scalar()
	case ir.ShuffleVector:
		if first.IsVector() {
			return operands[2].Type().WithScalar(first.Elem)
		}
	}
	return first
}

func (p *parser) phi() *ir.Type {
	t := p.typ()
	for more := p.is("["); more; more = p.acceptComma() {
		p.expect("[")
		edge := phiEdge{value: p.value(t)}
		p.expect(",")
		edge.pred = p.value(ir.Label)
		p.expect("]")
		p.body.edges = append(p.body.edges, edge)
	}
	return t
}

// memberPath reads the indexes of extractvalue or insertvalue, and returns the member's type.
func (p *parser) memberPath(props *ir.Props) *ir.Type {
	t := p.body.operands[0].Type()
	p.expect(",")
	for more := true; more; more = p.acceptComma() {
		start := p.tok.start
		index := int(p.count("an index", math.MaxInt32))
		if !t.IsAggregate() {
			fail(start, "%v reaches into structs and arrays, not %v", props.Op, t)
		}
		if index >= t.Members() {
			fail(start, "%v has no member %d", t, index)
		}
		t, props.Indices = t.Member(index), append(props.Indices, index)
	}
	return t
}
