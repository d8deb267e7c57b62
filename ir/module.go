package ir

import (
	"cmp"
	"fmt"
	"iter"
	"sync"
)

// Module is one file of IR. It does not change after it has been read.
type Module struct {
	File       string // the input's name, for messages
	SourceName string // source_filename
	Triple     string
	LayoutText string      // the datalayout as written; may be empty
	Layout     *DataLayout // the one in force
	Asm        []string
	Types      []*Type // the named structs
	Comdats    []Comdat
	Globals    []*Global
	AttrGroups []*AttrGroup
	Named      []NamedMetadata
	Nodes      []*Node // the numbered metadata

	// DefaultTriple is what the command line or a RUN line offers to IR that states no triple.
	DefaultTriple string

	byName     map[Name]*Global
	undeclared sync.Map // the *Global of each intrinsic that a pass calls and the input lacks
}

// TripleInForce returns the triple that the module is compiled for. It may be empty.
func (m *Module) TripleInForce() string { return cmp.Or(m.Triple, m.DefaultTriple) }

// NamedNodes returns the nodes that named metadata lists.
func (m *Module) NamedNodes(name string) (nodes []*Node) {
	for _, named := range m.Named {
		if named.Name == name {
			nodes = append(nodes, named.Nodes...)
		}
	}
	return nodes
}

// Comdat is a line such as $name = comdat any.
type Comdat struct{ Name, Selection string }

// NamedMetadata is a line such as !llvm.ident = !{!0}. Name is as written.
type NamedMetadata struct {
	Name  string
	Nodes []*Node
}

// Add appends a global while the module is being read.
func (m *Module) Add(g *Global) {
	if m.byName == nil {
		m.byName = map[Name]*Global{}
	}
	g.Module, m.byName[g.Name] = m, g
	m.Globals = append(m.Globals, g)
}

// Lookup returns the global of a name, or nil.
func (m *Module) Lookup(name Name) *Global { return m.byName[name] }

// Definitions yields the functions that have a body, in the order of the file.
func (m *Module) Definitions() iter.Seq[*Global] {
	return func(yield func(*Global) bool) {
		for _, g := range m.Globals {
			if g.Source != nil && !yield(g) {
				return
			}
		}
	}
}

// GlobalKind classifies a global.
type GlobalKind uint8

// The kinds of global.
const (
	VariableGlobal GlobalKind = iota
	FunctionGlobal
	AliasGlobal
	IFuncGlobal
)

// Linkage is a linkage as IR spells it. External linkage is empty.
type Linkage string

// The linkages that keep a symbol within its module.
const (
	PrivateLinkage  Linkage = "private"
	InternalLinkage Linkage = "internal"
)

// IsLocal reports whether no other module can see the symbol.
func (l Linkage) IsLocal() bool { return l == PrivateLinkage || l == InternalLinkage }

// Visibility is "hidden", "protected" or, by default, empty.
type Visibility string

// Global is a symbol: a variable, an alias, or a function less its body. As a
// value it is the symbol's address. It is shared, so a pass that wants another
// changes a copy.
type Global struct {
	Module     *Module
	Kind       GlobalKind
	Name       Name
	Pos        Pos
	Linkage    Linkage
	DSOLocal   bool
	Visibility Visibility
	// Qualifiers are the keywords between visibility and type that only survive
	// printing: dllimport, thread_local(...).
	Qualifiers  []string
	UnnamedAddr string // "unnamed_addr", "local_unnamed_addr" or empty
	Space       AddrSpace
	ValueType   *Type // a variable's content, a function's type
	Align       int64 // in bytes; 0 if not stated
	// Placement holds the clauses before the alignment, as written: section "s",
	// partition "p", comdat($c), code_model "m", no_sanitize_address.
	Placement []string
	Meta      Attachments

	Constant              bool
	ExternallyInitialized bool
	Init                  Value // a variable's initializer, an alias's target; nil if external

	Signature
	GC                            string
	Prefix, Prologue, Personality Value
	Intrinsic                     Intrinsic
	Source                        BodySource // nil unless the input defines this function
	SplitFrom                     *Global    // the function whose [Function.Parts] has the body
}

// BodySource builds a function's body on demand.
type BodySource interface {
	// Build returns a new copy, verified. It is safe to call from several goroutines.
	Build(g *Global) (*Function, error)
	// Mentions returns the symbols that the body names, without building it.
	Mentions() []*Global
}

// Type returns the type of the symbol's address.
func (g *Global) Type() *Type { return Pointer(g.Space) }

func (g *Global) String() string { return "@" + g.Name.String() }

// Body returns a new copy of the function as the input has it. Every copy gives
// the same IDs to the same values.
func (g *Global) Body() (*Function, error) {
	if g.Source == nil {
		return nil, fmt.Errorf("%v has no body in this file", g)
	}
	return g.Source.Build(g)
}

// Mentions returns the symbols that a function's body names, in the order of the text
// and with repeats. It costs far less than [Global.Body], and passes over what is invalid.
func (g *Global) Mentions() []*Global {
	if g.Source == nil {
		return nil
	}
	return g.Source.Mentions()
}

// Bodies gives the body to use for a function: the input's ([Global.Body]), or
// the result of some passes.
type Bodies func(*Global) (*Function, error)
