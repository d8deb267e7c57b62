package parse

import (
	"math"
	"strconv"
	"strings"

	"wavestep/ir"
)

// attrSyntax says what follows an attribute's keyword.
type attrSyntax uint8

const (
	notAttr      attrSyntax = iota
	bareAttr                // nounwind
	typeAttr                // byval(i32)
	alignAttr               // align 4, alignstack(4); in a group, align=4
	countAttr               // dereferenceable(8)
	spelledAttr             // memory(argmem: read)
	optionalAttr            // uwtable, uwtable(sync)
)

var attrSyntaxes = func() map[string]attrSyntax {
	table := map[string]attrSyntax{}
	for syntax, words := range [...]string{
		bareAttr: `allocalign allocptr alwaysinline argmemonly builtin cold convergent coro_elide_safe
			coro_only_destroy_when_complete disable_sanitizer_instrumentation fn_ret_thunk_extern hot
			hybrid_patchable immarg inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint inreg jumptable
			minsize mustprogress naked nest noalias nobuiltin nocallback nocapture nocf_check
			nocreateundeforpoison nodivergencesource noduplicate noext nofree noimplicitfloat noinline nomerge
			nonlazybind nonnull noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage
			nosync noundef nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize
			presplitcoroutine readnone readonly returned returns_twice safestack sanitize_address
			sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability
			sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack signext
			skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp swiftasync
			swifterror swiftself willreturn writable writeonly zeroext dead_on_unwind`,
		typeAttr:     "byref byval elementtype inalloca preallocated sret",
		alignAttr:    "align alignstack",
		countAttr:    "dereferenceable dereferenceable_or_null",
		spelledAttr:  "allockind allocsize captures initializes memory nofpclass range vscale_range",
		optionalAttr: "dead_on_return uwtable",
	} {
		for word := range strings.FieldsSeq(words) {
			table[word] = attrSyntax(syntax)
		}
	}
	return table
}()

func (p *parser) atAttr() bool {
	return p.tok.kind == tokString || attrSyntaxes[p.word()] != notAttr
}

// attr reads one attribute. Old IR leaves out the type of byval and sret, which is then pointee.
func (p *parser) attr(pointee *ir.Type) ir.Attr {
	a := ir.Attr{Key: ir.AttrKey(p.tok.text), Quoted: p.tok.kind == tokString}
	syntax := attrSyntaxes[p.word()]
	p.next()
	switch {
	case a.Quoted && p.accept("="):
		a.Value = p.str()
	case syntax == typeAttr && pointee != nil && !p.is("("):
		a.Type = pointee
	case syntax == typeAttr:
		p.expect("(")
		a.Type = p.anyType()
		p.expect(")")
	case syntax == alignAttr:
		opener := p.acceptAny("(", "=")
		a.Value = strconv.FormatInt(p.alignment(), 10)
		if opener == "(" {
			p.expect(")")
		}
	case syntax == countAttr:
		p.expect("(")
		a.Value = strconv.FormatInt(p.count("a number of bytes", math.MaxInt64), 10)
		p.expect(")")
	case syntax == spelledAttr, syntax == optionalAttr && p.is("("):
		if a.Value = p.parenthesized(); a.Value == "" {
			fail(p.lastEnd-1, "%s needs an argument", a.Key)
		}
	case !a.Quoted && a.Key == "nocapture":
		return ir.Attr{Key: "captures", Value: "none"}
	}
	return a
}

// paramAttrs reads the attributes of a parameter, an argument or a result.
func (p *parser) paramAttrs(pointee *ir.Type) ir.Attrs {
	var attrs ir.Attrs
	for p.atAttr() {
		attrs = append(attrs, p.attr(pointee))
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
			attrs = append(attrs, p.attr(nil))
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
	group.Attrs = upgradeMemoryAttrs(p.paramAttrs(nil))
	if !p.is("}") || group.Attrs == nil {
		p.expected("an attribute that LLVM 22 knows")
	}
	p.next()
	p.module.AttrGroups = append(p.module.AttrGroups, group)
}
