package emit

import (
	"fmt"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
	"wavestep/ir"
)

// section is an ELF section, as a directive describes it.
type section struct {
	name, flags, kind string
	// group names the sections that the linker keeps or drops together.
	group string
	// unique, if not 0, tells the section from another of the same name.
	unique int
}

// Where globals go that ask for nothing else.
var (
	textSection      = section{name: ".text", flags: "ax", kind: "progbits"}
	dataSection      = section{name: ".data", flags: "aw", kind: "progbits"}
	zeroSection      = section{name: ".bss", flags: "aw", kind: "nobits"}
	constantSection  = section{name: ".rodata", flags: "a", kind: "progbits"}
	relocatedSection = section{name: ".data.rel.ro", flags: "aw", kind: "progbits"}
)

func (s section) directive() string {
	if s == textSection || s == dataSection {
		return "\t" + s.name + "\n"
	}
	text := fmt.Sprintf("\t.section\t%s,%q,@%s", isa.QuoteSymbol(s.name), s.flags, s.kind)
	if s.group != "" {
		text += "," + s.group
	}
	if s.unique != 0 {
		text += fmt.Sprint(",unique,", s.unique)
	}
	return text + "\n"
}

// Sections knows where the globals of a module go. It is safe for concurrent use.
type Sections struct {
	// merged has the comdats of which the linker keeps one copy.
	merged map[string]bool
	// retained has the members of llvm.used, which the linker may not collect.
	retained map[ir.Name]bool
}

// NewSections returns the sections of a module.
func NewSections(m *ir.Module) *Sections {
	s := &Sections{map[string]bool{}, map[ir.Name]bool{}}
	for _, c := range m.Comdats {
		s.merged[c.Name] = c.Selection != "nodeduplicate"
	}
	if used := m.Lookup(ir.Name{Text: "llvm.used"}); used != nil {
		s.retain(used.Init)
	}
	return s
}

func (s *Sections) retain(v ir.Value) {
	switch v := v.(type) {
	case *ir.Global:
		s.retained[v.Name] = true
	case *ir.Const:
		_, members := v.Expr()
		for _, member := range members {
			s.retain(member)
		}
	}
}

// of returns the section of a global, given the usual one for its content.
func (s *Sections) of(g *ir.Global, usual section) section {
	own := usual
	comdat, grouped := g.ComdatName()
	if name, _ := g.Clause("section"); name != "" {
		own = named(name, usual.flags)
	} else if grouped || s.retained[g.Name] {
		own.name += "." + code.SymbolName(g)
	}
	if grouped {
		own.flags, own.group = own.flags+"G", isa.QuoteSymbol(comdat)
		if s.merged[comdat] {
			own.group += ",comdat"
		}
	}
	if s.retained[g.Name] {
		own.flags, own.unique = own.flags+"R", retainedNumber
	}
	return own
}

// retainedNumber keeps a retained global apart from others that name its section. Greater numbers are free.
const retainedNumber = 1

// named returns the section of a name, which may imply its kind.
func named(name, flags string) section {
	family, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	switch {
	case name[0] != '.':
	case family == "bss":
		return section{name: name, flags: "aw", kind: "nobits"}
	case family == "init_array", family == "fini_array", family == "preinit_array":
		return section{name: name, flags: "aw", kind: family}
	case strings.HasPrefix(family, "note"):
		return section{name: name, flags: flags, kind: "note"}
	}
	return section{name: name, flags: flags, kind: "progbits"}
}

// sectionTable numbers the sections of one file that share a name but not their flags,
// which an assembler would refuse.
type sectionTable struct {
	flags   map[section]string // by a section without its flags
	numbers map[section]int
}

func newSectionTable() *sectionTable {
	t := &sectionTable{map[section]string{}, map[section]int{}}
	for _, s := range [...]section{textSection, dataSection, zeroSection, constantSection, relocatedSection} {
		t.enter(s)
	}
	return t
}

// enter returns the section as it must be written.
func (t *sectionTable) enter(s section) section {
	key := s
	key.flags = ""
	if t.flags[key] == "" {
		t.flags[key] = s.flags
	}
	if t.flags[key] != s.flags {
		if t.numbers[s] == 0 {
			t.numbers[s] = retainedNumber + 1 + len(t.numbers)
		}
		s.unique = t.numbers[s]
	}
	return s
}
