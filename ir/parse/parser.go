// Package parse reads LLVM IR text: that of LLVM 22, and the older dialects with
// typed pointers.
//
// [Module] reads what stands at the top level and only finds the ends of function
// bodies. A body is parsed and verified each time [ir.Global.Body] asks for it.
// All errors are of type *[source.Error].
package parse

import (
	"slices"
	"strconv"
	"strings"

	"wavestep/ir"
	"wavestep/ir/source"
)

// Module reads a module. The file name serves only messages.
func Module(file, text string) (*ir.Module, error) { return ModuleFor(file, text, "") }

// ModuleFor is [Module] for a known target. If the text states neither a data
// layout nor a triple, that of defaultTriple is in force. The module's Triple
// stays as the text has it.
func ModuleFor(file, text, defaultTriple string) (*ir.Module, error) {
	p := &parser{lexer: lexer{text: text}, scope: newScope(file)}
	if err := p.catch(func() { p.readModule(defaultTriple) }); err != nil {
		if len(p.globals.known) == 0 && p.module.Triple == "" { // Nothing so far says that this is IR.
			return nil, source.Blame(err, file, text, source.IR)
		}
		return nil, err
	}
	return p.module, nil
}

// parser reads either the top level of a module or one function body.
type parser struct {
	lexer
	*scope
	body    *body    // nil at the top level
	pointee *ir.Type // what the last type read points to, if it was spelled with a '*'
	depth   int      // of nested types, constants and metadata
	inGroup bool     // of attributes, where alignments are spelled with '='
}

// catch runs read and returns its failure, if any.
func (p *parser) catch(read func()) (err *source.Error) {
	defer func() {
		switch f := recover().(type) {
		case nil:
		case failure:
			err = source.ErrorAt(p.module.File, p.text, f.offset, "%s", f.message)
		default:
			panic(f)
		}
	}()
	read()
	return nil
}

// later runs a check once all the module's names are defined.
func (p *parser) later(check func()) {
	if p.body != nil {
		check()
	} else {
		p.checks = append(p.checks, check)
	}
}

// is reports whether the current token is a keyword or piece of punctuation.
func (p *parser) is(word string) bool { return p.tok.kind == tokWord && p.tok.text == word }

// word returns the current token if it is a keyword or punctuation, and otherwise "".
func (p *parser) word() string {
	if p.tok.kind == tokWord {
		return p.tok.text
	}
	return ""
}

func (p *parser) accept(word string) bool {
	if !p.is(word) {
		return false
	}
	p.next()
	return true
}

// acceptAny passes over one of some words and returns it, or returns "".
func (p *parser) acceptAny(words ...string) string {
	for _, word := range words {
		if p.accept(word) {
			return word
		}
	}
	return ""
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.expected("'" + word + "'")
	}
}

func (p *parser) expected(what string) {
	fail(p.tok.start, "expected %s, found %s", what, p.found())
}

// found describes the current token.
func (l *lexer) found() string {
	if l.tok.kind == tokEnd {
		return "the end of the file"
	}
	return "'" + shorten(l.text[l.tok.start:l.tok.end]) + "'"
}

func shorten(text string) string {
	const limit = 60
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "..."
	}
	return text
}

// take returns the text of the current token, which must be of a kind, and passes over it.
func (p *parser) take(kind tokenKind, what string) string {
	if p.tok.kind != kind {
		p.expected(what)
	}
	text := p.tok.text
	p.next()
	return text
}

func (p *parser) takeName(kind tokenKind, what string) ir.Name {
	if p.tok.kind != kind {
		p.expected(what)
	}
	name := p.name()
	p.next()
	return name
}

func (p *parser) str() string { return p.take(tokString, "a string in double quotes") }

// count reads a whole number from 0 to limit.
func (p *parser) count(what string, limit int64) int64 {
	if p.tok.kind != tokNumber || strings.ContainsFunc(p.tok.text, func(r rune) bool { return r < '0' || r > '9' }) {
		p.expected(what)
	}
	n, err := strconv.ParseInt(p.tok.text, 10, 64)
	if err != nil || n > limit {
		fail(p.tok.start, "%s is past the limit of %d for %s", shorten(p.tok.text), limit, what)
	}
	p.next()
	return n
}

// list reads items between commas, and then the word that closes them.
func (p *parser) list(closer string, item func()) {
	if p.accept(closer) {
		return
	}
	for item(); !p.accept(closer); item() {
		if !p.accept(",") {
			p.expected("',' or '" + closer + "'")
		}
	}
}

// peek returns the token after the current one.
func (p *parser) peek() token {
	ahead := p.lexer
	ahead.next()
	return ahead.tok
}

// acceptComma passes over a comma unless attached metadata follows it.
func (p *parser) acceptComma() bool {
	return p.is(",") && p.byteAt(p.skipBlanks(p.tok.end)) != '!' && p.accept(",")
}

// enclosed reads from an opening bracket to its partner, and returns what is
// between them on one line.
func (p *parser) enclosed(opener, closer string) string {
	start := p.tok.start
	p.expect(opener)
	var text []byte
	for depth := 1; ; p.next() {
		switch {
		case p.tok.kind == tokEnd:
			fail(start, "this '%s' is never closed", opener)
		case p.is(opener):
			depth++
		case p.is(closer):
			depth--
			if depth == 0 {
				p.next()
				return string(text)
			}
		}
		if len(text) > 0 && p.lastEnd < p.tok.start {
			text = append(text, ' ')
		}
		text = append(text, p.text[p.tok.start:p.tok.end]...)
	}
}

func (p *parser) parenthesized() string { return p.enclosed("(", ")") }

// spelledString reads a string and returns it with its quotes and escapes.
func (p *parser) spelledString() string {
	start := p.tok.start
	p.str()
	return p.text[start:p.lastEnd]
}

func (p *parser) alignment() int64 {
	start := p.tok.start
	align := p.count("an alignment", maxAlign)
	checkAlignment(start, uint64(align))
	return align
}

func checkAlignment(offset int, align uint64) {
	switch {
	case align == 0 || align&(align-1) != 0:
		fail(offset, "an alignment must be a power of two, not %d", align)
	case align > maxAlign:
		fail(offset, "an alignment must be at most %d, not %d", maxAlign, align)
	}
}

// addrSpace reads addrspace(N) if it is there.
func (p *parser) addrSpace() ir.AddrSpace {
	if !p.accept("addrspace") {
		return ir.FlatSpace
	}
	p.expect("(")
	var space ir.AddrSpace
	if p.tok.kind == tokString {
		space = p.symbolicSpace()
	} else {
		space = ir.AddrSpace(p.count("an address space", maxAddrSpace))
	}
	p.expect(")")
	return space
}

// symbolicSpace reads the letter of the data layout's entry for allocas, globals or code.
func (p *parser) symbolicSpace() ir.AddrSpace {
	if !slices.Contains([]string{"A", "G", "P"}, p.tok.text) {
		p.expected(`an address space: a number, "A", "G" or "P"`)
	}
	layout := p.module.LayoutText
	if layout == "" && p.module.Triple != "" {
		layout = ir.DefaultLayout(p.module.Triple)
	}
	_, entry, _ := strings.Cut("-"+layout, "-"+p.str())
	digits, _, _ := strings.Cut(entry, "-")
	space, _ := strconv.Atoi(digits)
	return ir.AddrSpace(space)
}

// byName indexes the values of an enumeration, from first to last, by their spelling.
func byName[T interface {
	~uint8
	String() string
}](first, last T) map[string]T {
	values := map[string]T{}
	for v := first; v <= last; v++ {
		values[v.String()] = v
	}
	return values
}

// keyword reads one of the words of a table.
func keyword[T any](p *parser, table map[string]T, what string) T {
	v, ok := table[p.word()]
	if !ok {
		p.expected(what)
	}
	p.next()
	return v
}
