package sim

import (
	"errors"
	"slices"
	"strings"

	"wavestep/backend/internal/scan"
	"wavestep/ir/source"
	"wavestep/ir/target"
)

// loader reads assembly line by line. Expressions may refer to later symbols,
// so it notes where they stand and leaves them for link.
type loader struct {
	text    string
	program *Program
	// line is the current line; next is the offset of the one after it.
	line       span
	lineNumber int
	next       int

	// All executable sections are one: code. Those that are not loaded are nil.
	code, current *section
	sections      map[string]*section
	symbols       map[string]*symbol
	fixups        []fixup
	descriptors   []descriptor
	metadata      []*node
	globalOffsets map[string]uint64
	// resolving counts the symbols whose expressions are being evaluated.
	resolving int
}

// span is a piece of the text that ends with its line.
type span struct{ start, end int }

func newLoader(name, text string) *loader {
	code := &section{name: ".text", base: codeBase}
	return &loader{
		text:    text,
		program: &Program{file: name, kernels: map[string]*kernel{}},
		code:    code, current: code,
		sections:      map[string]*section{},
		symbols:       map[string]*symbol{},
		globalOffsets: map[string]uint64{},
	}
}

// nextLine moves to the next line, if there is one.
func (l *loader) nextLine() bool {
	if l.next >= len(l.text) {
		return false
	}
	line, _, _ := strings.Cut(l.text[l.next:], "\n")
	l.line = span{l.next, l.next + len(line)}
	l.next = l.line.end + 1
	l.lineNumber++
	return true
}

func (l *loader) scan(at span) *scan.Scanner {
	s := gfx900().Scanner(l.text[at.start:at.end])
	s.Resolve = l.resolve
	return s
}

// rest returns what s, a scanner of the current line, has not read.
func (l *loader) rest(s *scan.Scanner) span { return span{l.line.start + s.Offset(), l.line.end} }

func (l *loader) errorAt(offset int, format string, args ...any) error {
	return source.ErrorAt(l.program.file, l.text, offset, format, args...)
}

// check returns the error of s, a scanner of the given span, with its place in the file.
func (l *loader) check(s *scan.Scanner, at span) error {
	if syntax, ok := errors.AsType[*scan.Error](s.Err()); ok {
		return l.errorAt(at.start+syntax.Offset, "%s", syntax.Message)
	}
	return nil
}

func (l *loader) read() error {
	l.program.code = make([]inst, 0, countInstructions(l.text)+1)
	for l.nextLine() {
		line := l.line
		s := l.scan(line)
		if err := l.statement(s); err != nil {
			return err
		}
		if err := l.check(s, line); err != nil {
			return err
		}
	}
	if len(l.program.code)+len(l.descriptors) == 0 {
		return l.errorAt(0, "the assembly holds no kernel or function")
	}
	return nil
}

// countInstructions estimates how many lines are instructions.
func countInstructions(text string) int {
	n := 0
	for line := range strings.Lines(text) {
		if line = strings.TrimLeft(line, " \t"); len(line) > 4 && line[0] >= 'a' {
			n++
		}
	}
	return n
}

// statement reads any labels, and then a directive, an assignment or an instruction.
func (l *loader) statement(s *scan.Scanner) error {
	for !s.AtEnd() && !s.Accept("#") {
		before, start := *s, s.Offset()
		switch name := s.Name(); {
		case s.Accept(":"):
			l.label(s, start, name)
		case s.Accept("="):
			l.define(s, start, name, &symbol{expr: l.rest(s)})
			return nil
		case name == ".amdhsa_kernel":
			return l.readDescriptor(s)
		case name == ".amdgpu_metadata":
			return l.readMetadata()
		case strings.HasPrefix(name, "."):
			l.directive(s, start, name)
			return nil
		default:
			*s = before
			l.instruction(s)
		}
	}
	return nil
}

// define gives a name its one meaning. Uses are evaluated late, so they would all see a second one.
func (l *loader) define(s *scan.Scanner, start int, name string, sym *symbol) {
	if l.symbols[name] != nil {
		s.Failf(start, "%s is already defined", name)
	}
	l.symbols[name] = sym
}

func (l *loader) label(s *scan.Scanner, start int, name string) {
	sym := &symbol{section: l.current, inst: len(l.program.code), known: l.current == nil}
	if l.current != nil {
		sym.value = int64(l.current.size)
		if l.current.writable {
			l.current.labels = append(l.current.labels, label{name, l.current.size})
		}
	}
	l.define(s, start, name, sym)
}

func (l *loader) instruction(s *scan.Scanner) {
	at := l.rest(s).start
	if l.current != l.code {
		s.Failf(s.Offset(), "expected a directive: this section holds no code")
	}
	s.Resolve = l.resolveUnplaced
	if in := gfx900().Read(s); s.Err() == nil {
		l.program.code = append(l.program.code, inst{Inst: in, line: l.lineNumber, at: at, address: codeBase + l.code.size})
		l.code.size += uint64(in.Size())
	}
}

// Directives that do not change what runs.
var ignoredDirectives = []string{
	".globl", ".global", ".weak", ".local", ".hidden", ".protected", ".internal", ".type", ".size",
	".file", ".loc", ".ident", ".addrsig", ".addrsig_sym", ".no_dead_strip", ".cg_profile",
}

// sameInstructionSet lists the processors whose code runs here.
var sameInstructionSet = []string{"gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c", "gfx9-generic"}

func (l *loader) directive(s *scan.Scanner, start int, name string) {
	switch name {
	case ".text", ".data", ".bss", ".rodata":
		l.enterSection(name, "")
	case ".section":
		l.sectionDirective(s)
	case ".set", ".equ":
		at, defined := s.Offset(), s.Name()
		s.Expect(",")
		l.define(s, at, defined, &symbol{expr: l.rest(s)})
	case ".comm", ".lcomm":
		l.common(s)
	case ".amdgcn_target", ".amd_amdgpu_isa":
		l.targetID(s)
	case ".amdhsa_code_object_version":
		at := s.Offset()
		l.program.abi.Version = target.ObjectVersion(s.Expr())
		if !l.program.abi.Version.IsSupported() {
			s.Failf(at, "code object version %d is not supported; use 4, 5 or 6", l.program.abi.Version)
		}
	case ".amdgpu_pal_metadata":
		s.Failf(start, otherOS, target.PAL)
	case ".amdgpu_hsa_kernel", ".amd_kernel_code_t":
		s.Failf(start, otherOS, "mesa3d, or for a code object before version 3")
	default:
		ignored := l.current == nil || strings.HasPrefix(name, ".cfi_") || slices.Contains(ignoredDirectives, name)
		if !ignored && !l.dataDirective(s, name) {
			s.Failf(start, "the directive %s is not supported", name)
		}
	}
}

// otherOS refuses kernels that have no HSA descriptor, and no metadata to say where their arguments go.
const otherOS = "the simulator cannot start kernels without amdhsa's descriptors, and this code is for the OS %v"

// targetID reads a string such as "amdgcn-amd-amdhsa--gfx900:xnack+".
func (l *loader) targetID(s *scan.Scanner) {
	at := s.Offset()
	id := s.Quoted()
	cpu, _, _ := strings.Cut(id[max(strings.Index(id, "gfx"), 0):], ":")
	if !slices.Contains(sameInstructionSet, cpu) {
		s.Failf(at, "the simulator runs gfx900 code, not %s", cpu)
	}
	l.program.abi.OS = target.OSOf(id)
	l.program.replays = !strings.Contains(id, ":xnack-")
}

func (l *loader) sectionDirective(s *scan.Scanner) {
	words, flags := []string{s.Name()}, ""
	for s.Accept("-") {
		words = append(words, s.Name())
	}
	if s.Accept(",") {
		if s.Accept("#") { // the Solaris spelling: #alloc,#write
			flags = solarisFlags(l.text[l.rest(s).start:l.line.end])
		} else {
			flags = s.Quoted()
		}
	}
	name := strings.Join(words, "-")
	// Sections of one name may differ in their flags if each has a number.
	if _, number, ok := strings.Cut(l.text[l.rest(s).start:l.line.end], ",unique,"); ok {
		name += "." + strings.TrimSpace(number)
	}
	l.enterSection(name, flags)
}

func solarisFlags(words string) (flags string) {
	for _, flag := range [...]struct{ word, letter string }{{"alloc", "a"}, {"write", "w"}, {"execinstr", "x"}} {
		if strings.Contains(words, flag.word) {
			flags += flag.letter
		}
	}
	return flags
}

// enterSection makes a section current. Well-known names imply their flags.
func (l *loader) enterSection(name, flags string) {
	family, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	writable := family == "data" || family == "bss" || strings.Contains(flags, "w")
	switch known, seen := l.sections[name]; {
	case seen:
		l.current = known
	case family == "text" || strings.Contains(flags, "x"):
		l.current = l.code
	case family == "rodata" || writable || strings.Contains(flags, "a"):
		l.current = &section{name: name, writable: writable}
		l.program.data = append(l.program.data, l.current)
	default:
		l.current = nil
	}
	l.sections[name] = l.current
}

// common defines a symbol for zeroed memory.
func (l *loader) common(s *scan.Scanner) {
	previous, start := l.current, s.Offset()
	name := s.Name()
	s.Expect(",")
	size := s.Expr()
	l.enterSection(".bss."+name, "")
	l.label(s, start, name)
	l.fill(s, size, nil)
	l.current = previous
}
