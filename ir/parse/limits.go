package parse

import "wavestep/ir"

// The limits that docs/limits.md states.
const (
	maxDepth      = 256     // of nested types, constants and inline metadata
	maxIntBits    = 1 << 16 // of an integer type
	maxVectorLen  = 1 << 16
	maxArrayLen   = 1 << 40
	maxTypeBytes  = 1 << 48 // keeps every size and offset, even in bits, within an int64
	maxFields     = 1 << 20 // of a struct with those within it, which a few lines can double again and again
	maxAliasBytes = 1 << 12 // of the spelling that a type's alias stands for
	maxAlign      = 1 << 32
	maxAddrSpace  = 1<<24 - 1
)

// enter counts one more level of nesting, until leave.
func (p *parser) enter() {
	p.depth++
	if p.depth > maxDepth {
		failTooDeep(p.tok.start)
	}
}

func (p *parser) leave() { p.depth-- }

func failTooDeep(offset int) {
	fail(offset, "this is nested deeper than the limit of %d levels", maxDepth)
}

// extent is how deep a type nests, its size without padding, and the fields of all structs in it.
type extent struct {
	depth  int
	bytes  float64
	fields int
}

// measuring marks a named struct whose fields are being measured.
var measuring = extent{depth: -1}

// measure refuses a type that holds itself or is past a limit, and blames an
// offset. Every named struct is measured at the top level, so bodies only read
// the table of extents.
func (s *scope) measure(t *ir.Type, offset, level int) extent {
	named := s.isNamed(t)
	if known := s.extents[t]; known == measuring {
		fail(offset, "the type %v contains itself; only a pointer may lead back to it", t)
	} else if known.depth > 0 {
		return known
	}
	if level > maxDepth {
		failTooDeep(offset)
	}
	if named {
		s.extents[t] = measuring
	}
	e := extent{bytes: float64((t.Bits + 7) / 8)}
	if t.IsPointer() {
		e.bytes = 8
	}
	if t.Kind == ir.ArrayKind || t.IsVector() {
		e = s.measure(t.Elem, offset, level+1)
		e.bytes *= float64(t.Len)
	}
	for _, field := range t.Fields {
		inner := s.measure(field, offset, level+1)
		e = extent{max(e.depth, inner.depth), e.bytes + inner.bytes, e.fields + inner.fields + 1}
	}
	e.depth++
	if e.depth > maxDepth {
		failTooDeep(offset)
	}
	if e.bytes > maxTypeBytes {
		fail(offset, "this type is larger than the limit of 2^48 bytes")
	}
	if e.fields > maxFields {
		fail(offset, "this type has more than the limit of %d fields, with those of its fields", maxFields)
	}
	if named {
		s.extents[t] = e
	}
	return e
}

func (s *scope) isNamed(t *ir.Type) bool {
	return t.Kind == ir.StructKind && s.types.known[t.Name] == t
}
