package parse

import (
	"strings"

	"wavestep/ir"
	"wavestep/ir/verify"
)

// checkType refuses a value that the text gives another type than it has.
func checkType(v ir.Value, want *ir.Type, offset int) {
	if v.Type() != want {
		fail(offset, "%s has the type %v, but is used as %v", shorten(v.String()), v.Type(), want)
	}
}

func (p *parser) typedConstant() ir.Value { return p.constant(p.typ()) }

// constant reads a constant of type t.
func (p *parser) constant(t *ir.Type) ir.Value {
	start := p.tok.start
	switch {
	case t == ir.Label || t == ir.Meta:
		p.expected("a " + t.String())
	case p.tok.kind == tokNumber || strings.HasPrefix(p.word(), "u0x") || strings.HasPrefix(p.word(), "s0x"):
		return p.number(t)
	case p.tok.kind == tokGlobal:
		return p.global(t)
	case p.tok.kind == tokLocal:
		fail(start, "only a constant can stand here, not %s", p.found())
	}
	p.enter()
	v := p.compoundConstant(t)
	p.leave()
	checkType(v, t, start)
	return v
}

func (p *parser) compoundConstant(t *ir.Type) ir.Value {
	start := p.tok.start
	word := p.word()
	only := func(fits bool, what string) {
		if !fits {
			fail(start, "%s is %s, not of type %v", p.found(), what, t)
		}
		p.next()
	}
	switch word {
	case "poison":
		p.next()
		return ir.Poison(t)
	case "undef":
		p.next()
		return ir.Undef(t)
	case "zeroinitializer":
		if t.Kind == ir.TargetKind && t.Is(ir.NeverZero) {
			fail(start, "the type %v has no zeroinitializer", t)
		}
		p.next()
		return ir.Zero(t)
	case "true", "false":
		p.next()
		return ir.ConstBool(word == "true")
	case "null":
		only(t.IsPointer(), "a pointer")
		return ir.Zero(t)
	case "none":
		only(t == ir.Token, "a token")
		return ir.Zero(t)
	case "c":
		p.next()
		return ir.Bytes(p.str())
	case "splat":
		only(t.IsVector(), "a vector")
		p.expect("(")
		elem := p.member(t.Elem)
		p.expect(")")
		return ir.Splat(t, elem)
	case "<", "[", "{":
		return p.aggregate(t)
	case "blockaddress":
		p.next()
		return p.blockAddress(t)
	case "ptrauth":
		only(t.IsPointer(), "a pointer")
		return p.signedPointer(t)
	case "dso_local_equivalent", "no_cfi":
		p.next()
		return p.markedGlobal(word, t)
	}
	if opcodes[word] == ir.NoOpcode {
		p.expected("a value of type " + t.String())
	}
	return p.constantExpr()
}

// member reads a constant with its type, which must be want.
func (p *parser) member(want *ir.Type) ir.Value {
	start := p.tok.start
	if t := p.typ(); t != want {
		fail(start, "this member must have the type %v, not %v", want, t)
	}
	return p.constant(want)
}

func (p *parser) aggregate(t *ir.Type) ir.Value {
	start := p.tok.start
	var members []ir.Value
	member := func() {
		if len(members) == t.Members() {
			fail(p.tok.start, "too many members: %v has %d", t, t.Members())
		}
		members = append(members, p.member(t.Member(len(members))))
	}
	switch {
	case t.Kind == ir.StructKind && !t.Opaque && p.atStruct() && t.Packed == p.is("<"):
		p.braced(member)
	case t.IsVector() && !t.Scalable && p.accept("<"):
		p.list(">", member)
	case t.Kind == ir.ArrayKind && p.accept("["):
		p.list("]", member)
		if t.Len == 0 {
			return ir.Poison(t) // what LLVM makes of []
		}
	default:
		p.expected("a value of type " + t.String())
	}
	if len(members) < t.Members() {
		fail(start, "too few members: %v has %d, not %d", t, t.Members(), len(members))
	}
	return ir.Aggregate(t, members)
}

func (p *parser) constantExpr() ir.Value {
	start := p.tok.start
	props := ir.Props{Op: keyword(p, opcodes, "a constant")}
	props.Flags = p.flags(allowedFlags(props.Op))
	var t *ir.Type
	var operands []ir.Value
	switch props.Op {
	case ir.Trunc, ir.PtrToInt, ir.PtrToAddr, ir.IntToPtr, ir.BitCast, ir.AddrSpaceCast:
		p.expect("(")
		operands = append(operands, p.typedConstant())
		p.expect("to")
		t = p.typ()
		p.expect(")")
		if props.Op == ir.BitCast && t == operands[0].Type() {
			return operands[0]
		}
	case ir.GetElementPtr:
		if p.accept("inrange") {
			props.Scope = p.parenthesized()
		}
		p.expect("(")
		var pointer *ir.Type
		props.ElemType, pointer = p.pointeeAndPointer()
		operands = append(operands, p.constant(pointer))
		for p.accept(",") {
			p.accept("inrange") // Its old place, where it only informed the optimizer.
			operands = append(operands, p.typedConstant())
		}
		p.expect(")")
		t = addressType(operands)
	case ir.Add, ir.Sub, ir.Xor, ir.ExtractElement, ir.InsertElement, ir.ShuffleVector:
		p.expect("(")
		p.list(")", func() { operands = append(operands, p.typedConstant()) })
		if want := fixedOperands(props.Op); len(operands) != want {
			fail(start, "%v takes %d operands, not %d", props.Op, want, len(operands))
		}
		t = resultType(props.Op, operands)
	default:
		fail(start, "%v is no longer a constant expression in LLVM 22; make it an instruction", props.Op)
	}
	c := ir.Expr(props, t, operands...)
	p.later(func() { p.verified(verify.Expr(p.module, c), start) })
	return c
}
