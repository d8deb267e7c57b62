package parse

import (
	"math"
	"strconv"

	"wavestep/ir"
)

// primitiveType returns the type that one word spells, or nil.
func (p *parser) primitiveType() *ir.Type {
	word := p.word()
	if len(word) > 1 && word[0] == 'i' && isDigit(word[1]) {
		bits, err := strconv.Atoi(word[1:])
		if err != nil || bits < 1 || bits > maxIntBits {
			fail(p.tok.start, "%s is no integer type: the width must be from 1 to the limit of %d bits", p.found(), maxIntBits)
		}
		return ir.Int(bits)
	}
	switch word {
	case "ptr":
		return ir.Pointer(ir.FlatSpace)
	case "float":
		return ir.Float
	case "double":
		return ir.Double
	case "half":
		return ir.Half
	case "void":
		return ir.Void
	case "label":
		return ir.Label
	case "bfloat":
		return ir.BFloat
	case "metadata":
		return ir.Meta
	case "token":
		return ir.Token
	case "x86_fp80":
		return ir.X86FP80
	case "fp128":
		return ir.FP128
	case "ppc_fp128":
		return ir.PPCFP128
	case "x86_amx":
		return ir.TargetType(word)
	}
	return nil
}

func (p *parser) atType() bool {
	return p.tok.kind == tokLocal || p.is("<") || p.is("[") || p.is("{") || p.is("target") || p.primitiveType() != nil
}

// anyType reads a type, even void or a function's, and sets p.pointee.
func (p *parser) anyType() *ir.Type {
	p.enter()
	start := p.tok.start
	aliased := p.tok.kind == tokLocal
	t := p.baseType()
	var pointee *ir.Type
	for {
		switch p.word() {
		case "*", "addrspace":
			if t == ir.Void || t == ir.Label || t.IsPointer() && pointee == nil && !aliased {
				fail(start, "there is no pointer to %v; write 'ptr'", t)
			}
			space := p.addrSpace()
			p.expect("*")
			t, pointee = ir.Pointer(space), t
		case "(":
			t, pointee = p.funcType(t, start), nil
		default:
			p.pointee = pointee
			p.leave()
			return t
		}
	}
}

// typ reads a type that a value can have.
func (p *parser) typ() *ir.Type {
	start := p.tok.start
	t := p.anyType()
	if t == ir.Void || t.Kind == ir.FuncKind {
		fail(start, "no value can have the type %v", t)
	}
	return t
}

// dataType reads a type that a variable, an array or a struct can hold.
func (p *parser) dataType() *ir.Type {
	start := p.tok.start
	t := p.typ()
	if t == ir.Label || t == ir.Meta || t == ir.Token {
		fail(start, "the type %v cannot be held in memory, an array or a struct", t)
	}
	return t
}

func (p *parser) baseType() *ir.Type {
	start := p.tok.start
	if t := p.primitiveType(); t != nil {
		p.next()
		if t.IsPointer() {
			return ir.Pointer(p.addrSpace())
		}
		return t
	}
	var t *ir.Type
	switch {
	case p.tok.kind == tokLocal:
		return p.types.use(p.takeName(tokLocal, "a type"), start)
	case p.accept("target"):
		return p.targetType()
	case p.atStruct():
		packed, fields := p.structBody()
		t = ir.Struct(packed, fields...)
	case p.accept("<"):
		return p.vectorType()
	case p.accept("["):
		n := p.count("an array's length", maxArrayLen)
		p.expect("x")
		t = ir.Array(int(n), p.dataType())
		p.expect("]")
	default:
		p.expected("a type")
	}
	p.checkExtent(t, start)
	return t
}

// targetParams gives the numbers of types and of integers that some target types take.
var targetParams = map[string][2]int{"amdgcn.named.barrier": {0, 1}, "aarch64.svcount": {0, 0}, "riscv.vector.tuple": {1, 1}}

// targetType reads what follows "target": a name, types and then integers.
func (p *parser) targetType() *ir.Type {
	p.expect("(")
	start, name := p.tok.start, p.tok.text
	text := "target(" + p.spelledString()
	var types, integers int
	for p.accept(",") {
		if integers > 0 || p.tok.kind == tokNumber {
			text += ", " + strconv.FormatInt(p.count("a number", math.MaxUint32), 10)
			integers++
		} else {
			text += ", " + p.anyType().String()
			types++
		}
	}
	p.expect(")")
	if want, fixed := targetParams[name]; fixed && want != [2]int{types, integers} {
		fail(start, "%s takes %d types and %d integers", name, want[0], want[1])
	}
	return ir.TargetType(text + ")")
}

// checkExtent measures a type now or, at the top level, once all structs have their fields.
func (p *parser) checkExtent(t *ir.Type, offset int) {
	if p.body != nil {
		p.measure(t, offset, 0)
	} else if _, seen := p.unmeasured[t]; !seen {
		p.unmeasured[t] = offset
	}
}

func (p *parser) vectorType() *ir.Type {
	scalable := p.accept("vscale")
	if scalable {
		p.expect("x")
	}
	start := p.tok.start
	n := int(p.count("a vector's length", maxVectorLen))
	if n == 0 {
		fail(start, "a vector needs at least one element")
	}
	p.expect("x")
	start = p.tok.start
	elem := p.typ()
	if !elem.IsInt() && !elem.IsFloat() && !elem.IsPointer() {
		fail(start, "a vector holds integers, floats or pointers, not %v", elem)
	}
	p.expect(">")
	if scalable {
		return ir.ScalableVector(n, elem)
	}
	return ir.Vector(n, elem)
}

func (p *parser) atStruct() bool {
	return p.is("{") || p.is("<") && p.byteAt(p.skipBlanks(p.tok.end)) == '{'
}

// braced reads the members of a struct type or constant, and reports whether it is packed.
func (p *parser) braced(member func()) bool {
	packed := p.accept("<")
	p.expect("{")
	p.list("}", member)
	if packed {
		p.expect(">")
	}
	return packed
}

func (p *parser) structBody() (packed bool, fields []*ir.Type) {
	packed = p.braced(func() { fields = append(fields, p.dataType()) })
	return packed, fields
}

func (p *parser) funcType(result *ir.Type, start int) *ir.Type {
	checkResult(result, start)
	var params []*ir.Type
	variadic := p.params(func() { params = append(params, p.typ()) })
	return ir.Func(result, variadic, params...)
}

func checkResult(t *ir.Type, offset int) {
	if t.Kind == ir.FuncKind || t == ir.Label || t == ir.Meta {
		fail(offset, "a function cannot return %v", t)
	}
}

// params reads a list in parentheses, and reports whether it ends with "...".
func (p *parser) params(param func()) (variadic bool) {
	p.expect("(")
	p.list(")", func() {
		variadic = p.accept("...")
		if !variadic {
			param()
		} else if !p.is(")") {
			p.expected("')' after '...'")
		}
	})
	return variadic
}

// typeDefinition reads %name = type ....
func (p *parser) typeDefinition() {
	start := p.tok.start
	name := p.takeName(tokLocal, "a type's name")
	p.expect("=")
	p.expect("type")
	if !p.is("opaque") && !p.atStruct() {
		p.typeAlias(name, start)
		return
	}
	t := p.types.define(name, start)
	if !p.accept("opaque") {
		packed, fields := p.structBody()
		t.SetFields(packed, fields...)
	}
	p.checkExtent(t, start)
	p.module.Types = append(p.module.Types, t)
}

// typeAlias reads a name for a type that is no struct. As in LLVM, the name is not kept.
func (p *parser) typeAlias(name ir.Name, start int) {
	t := p.anyType()
	if p.types.known[name] != nil {
		fail(start, "%%%v is no struct, so it must be defined once, before any use", name)
	}
	if len(t.String()) > maxAliasBytes {
		fail(start, "%%%v stands for a type whose spelling is past the limit of %d bytes", name, maxAliasBytes)
	}
	p.types.known[name] = t
}
