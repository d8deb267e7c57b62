package ir

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// Intrinsic identifies an llvm.* function, whatever types it is used at. The
// numbers are not stable from one release to the next; the names are.
type Intrinsic uint16

type intrinsicRow struct {
	name    string
	pattern string // of its type; see intrinsic_type.go
	traits  trait
}

type trait uint8

const (
	touchesArgs   trait = 1 << iota // reads and writes through its pointer arguments
	touchesHidden                   // has an effect, but on no memory that IR can name
	touchesAll
	perLane
	perWave
	hint

	pure trait = 0
)

func (in Intrinsic) String() string { return intrinsics[in].name }

// DiffersPerLane reports whether the result varies across a wave even for uniform arguments.
func (in Intrinsic) DiffersPerLane() bool { return intrinsics[in].traits&perLane != 0 }

// SamePerWave reports whether the result is uniform even for divergent arguments.
func (in Intrinsic) SamePerWave() bool { return intrinsics[in].traits&perWave != 0 }

// IsHint reports whether the call only informs the optimizer, and needs no code.
func (in Intrinsic) IsHint() bool { return intrinsics[in].traits&hint != 0 }

var intrinsicsByName = sync.OnceValue(func() map[string]Intrinsic {
	byName := make(map[string]Intrinsic, len(intrinsics))
	for i, row := range intrinsics {
		byName[row.name] = Intrinsic(i)
	}
	return byName
})

var typeSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\.(v|nxv|a|p|i|b?f)\d\w*$`) })

// LookupIntrinsic returns the intrinsic that a function name stands for, with or
// without type suffixes: llvm.sqrt.v2f32 or llvm.sqrt.
func LookupIntrinsic(name string) Intrinsic {
	if !strings.HasPrefix(name, "llvm.") {
		return NotIntrinsic
	}
	for {
		if in, ok := intrinsicsByName()[name]; ok {
			return in
		}
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 || !typeSuffix().MatchString(name[dot:]) {
			return UnknownIntrinsic
		}
		name = name[:dot]
	}
}

// fullName returns the intrinsic's name at a function type: llvm.sqrt.v2f32.
func (in Intrinsic) fullName(t *Type) string {
	return typePatterns()[in].fullName(in.String(), t)
}

func (p *typePattern) fullName(name string, t *Type) string {
	for _, b := range p.bind(nil, t) {
		name += "." + mangle(b.typ)
	}
	return name
}

func mangle(t *Type) string {
	switch {
	case t == BFloat:
		return "bf16"
	case t == PPCFP128:
		return "ppcf128"
	case t.IsFloat():
		return fmt.Sprint("f", t.Bits)
	case t.IsPointer():
		return fmt.Sprint("p", t.Space)
	case t.Scalable:
		return fmt.Sprint("nxv", t.Len, mangle(t.Elem))
	case t.IsVector():
		return fmt.Sprint("v", t.Len, mangle(t.Elem))
	}
	return t.String()
}

// RegisterRead returns the register that a call of llvm.read_register names, or "".
func (i *Inst) RegisterRead() string {
	if arg, ok := i.Arg(0).(*MetadataValue); ok {
		if node, ok := arg.Metadata.(*Node); ok && len(node.Fields) > 0 {
			name, _ := node.Fields[0].Value.(MDString)
			return string(name)
		}
	}
	return ""
}

// declaration returns the intrinsic at a function type: the module's declaration
// if it has one, or else a new one, which the module prints when a body uses it.
func (m *Module) declaration(in Intrinsic, t *Type) *Global {
	name := Name{Text: in.fullName(t)}
	if g := m.Lookup(name); g != nil {
		return g
	}
	key := undeclaredKey{in, t}
	g, made := m.undeclared.Load(key)
	if !made {
		g, _ = m.undeclared.LoadOrStore(key, &Global{Module: m, Kind: FunctionGlobal, Name: name, ValueType: t, Intrinsic: in})
	}
	return g.(*Global)
}

type undeclaredKey struct {
	intrinsic Intrinsic
	typ       *Type
}
