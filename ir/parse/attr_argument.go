package parse

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"wavestep/ir"
)

// attrArgument reads what an attribute has in parentheses, and returns it as written.
func (p *parser) attrArgument(key ir.AttrKey) string {
	opening := p.lexer
	p.expect("(")
	if p.is(")") {
		fail(p.tok.start, "%s needs an argument", key)
	}
	switch key {
	case "memory":
		p.memoryEffects()
	case "captures":
		p.captures()
	case "nofpclass":
		p.floatClasses()
	case "range":
		p.rangeBounds()
	case "initializes":
		p.byteRanges()
	case "allockind":
		p.allocKind()
	case "uwtable":
		p.oneOf("sync", "async")
	default:
		p.count("a number", math.MaxUint32)
		if p.accept(",") {
			p.count("a number", math.MaxUint32)
		}
	}
	p.expect(")")
	p.lexer = opening
	return p.parenthesized()
}

// oneOf reads one of some words.
func (p *parser) oneOf(words ...string) string {
	word := p.acceptAny(words...)
	if word == "" {
		last := len(words) - 1
		p.expected("'" + strings.Join(words[:last], "', '") + "' or '" + words[last] + "'")
	}
	return word
}

// acceptPlace passes over one of some names and the colon after it.
func (p *parser) acceptPlace(places ...string) bool {
	if p.tok.kind != tokLabel || !slices.Contains(places, p.tok.text) {
		return false
	}
	p.next()
	return true
}

func (p *parser) memoryEffects() {
	placed := false
	for more := true; more; more = p.accept(",") {
		switch {
		case p.acceptPlace("argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1"):
			placed = true
		case p.tok.kind == tokLabel:
			p.expected("a kind of memory, such as 'argmem:' or 'inaccessiblemem:'")
		case placed:
			fail(p.tok.start, "the access to all other memory must come first")
		}
		p.oneOf("none", "read", "write", "readwrite")
	}
}

func (p *parser) captures() {
	var previous string
	byReturn := false
	for more := true; more; more = p.accept(",") {
		if !byReturn && p.acceptPlace("ret") {
			byReturn, previous = true, ""
		}
		start := p.tok.start
		part := p.oneOf("none", "address", "address_is_null", "provenance", "read_provenance")
		if previous == "none" || part == "none" && previous != "" {
			fail(start, "'none' cannot stand beside what is captured")
		}
		previous = part
	}
}

func (p *parser) floatClasses() {
	const all = 1<<10 - 1
	if start := p.tok.start; p.tok.kind == tokNumber {
		if p.count("a mask of classes", all) == 0 {
			fail(start, "nofpclass must rule out at least one class")
		}
		return
	}
	for !p.is(")") {
		if (ir.Attrs{{Key: "nofpclass", Value: p.word()}}).ExcludedClasses() == 0 {
			p.expected("a class of floats, such as 'nan' or 'pinf'")
		}
		p.next()
	}
}

// signed reads a whole number of any size.
func (p *parser) signed() *big.Int {
	n, ok := new(big.Int).SetString(p.tok.text, 10)
	if !ok || p.tok.kind != tokNumber {
		p.expected("a whole number")
	}
	p.next()
	return n
}

func (p *parser) rangeBounds() {
	start := p.tok.start
	t := p.typ()
	if !t.IsInt() {
		fail(start, "a range needs an integer type, not %v", t)
	}
	bound := func() *ir.Const {
		start, n := p.tok.start, p.signed()
		if c := ir.ConstBig(t, n); c.Big().Cmp(n) == 0 || c.SignedBig().Cmp(n) == 0 {
			return c
		}
		fail(start, "this bound does not fit the type %v", t)
		return nil
	}
	low := bound()
	p.expect(",")
	if ir.Same(low, bound()) && !low.IsZero() {
		fail(start, "the bounds of a range must differ, unless both are 0")
	}
}

func (p *parser) byteRanges() {
	var end *big.Int
	for more := true; more; more = p.accept(",") {
		start := p.tok.start
		p.expect("(")
		low := p.signed()
		p.expect(",")
		high := p.signed()
		p.expect(")")
		if low.Cmp(high) >= 0 || end != nil && low.Cmp(end) <= 0 {
			fail(start, "each range must end after it starts, and start past the end of the one before")
		}
		end = high
	}
}

func (p *parser) allocKind() {
	start := p.tok.start
	for word := range strings.SplitSeq(p.str(), ",") {
		if !slices.Contains([]string{"alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"}, word) {
			fail(start, "%q is no kind of allocation", shorten(word))
		}
	}
}
