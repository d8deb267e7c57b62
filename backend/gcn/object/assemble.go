package object

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/scan"
	"wavestep/ir/source"
	"wavestep/ir/target"
)

// Assemble reads and links assembly in llc's syntax. The name appears in errors, which are of type *source.Error.
func Assemble(name, text string) (*Program, error) {
	return newAssembler(name, text).assemble()
}

func (a *assembler) assemble() (*Program, error) {
	if err := a.read(); err != nil {
		return nil, err
	}
	if err := a.link(); err != nil {
		return nil, err
	}
	return a.program, nil
}

// assembler reads assembly line by line. Expressions may refer to later symbols,
// so it notes where they stand and leaves them for link.
type assembler struct {
	text    string
	program *Program
	// set is that of the current line. waveSizes has the statements of a wave size that are yet to come.
	set       *isa.Set
	waveSizes []waveSizeDirective
	// line is the current line; next is the offset of the one after it.
	line       span
	lineNumber int
	next       int

	// All executable sections are one: code. Those that are not loaded are nil.
	code, current *Section
	sections      map[string]*Section
	symbols       map[string]*symbol
	// labels has the names of the symbols that lie in sections, in the order of the text.
	labels    []string
	functions map[string]bool
	// functionStart is the address of the latest function.
	functionStart uint64
	// offsets has the position in the text of each instruction.
	offsets        []int
	fixups         []fixup
	kernelBlocks   []kernelBlock
	metadataBlocks []metadataBlock
	files          map[int64]string
	paths          map[string]string // of those files, by their names without the directory
	location       *Location
	globalOffsets  map[string]uint64
	// resolving counts the symbols whose expressions are being evaluated.
	resolving int
}

// span is a piece of the text that ends with its line.
type span struct{ start, end int }

// assumedCPU is taken for assembly that names no target.
const assumedCPU = "gfx900"

func newAssembler(name, text string) *assembler {
	code := &Section{Name: ".text", Address: Base}
	cpu, _ := target.Lookup(assumedCPU)
	return &assembler{
		text:    text,
		set:     isa.For(cpu),
		program: &Program{File: name, Target: TargetID{CPU: cpu.AsAssumed(), XNACK: Off}},
		code:    code, current: code,
		sections:      map[string]*Section{},
		symbols:       map[string]*symbol{},
		functions:     map[string]bool{},
		files:         map[int64]string{},
		paths:         map[string]string{},
		globalOffsets: map[string]uint64{},
	}
}

// nextLine moves to the next line, if there is one.
func (a *assembler) nextLine() bool {
	if a.next >= len(a.text) {
		return false
	}
	line, _, _ := strings.Cut(a.text[a.next:], "\n")
	a.line = span{a.next, a.next + len(line)}
	a.next = a.line.end + 1
	a.lineNumber++
	return true
}

func (a *assembler) scan(at span) *scan.Scanner {
	s := a.set.Scanner(a.text[at.start:at.end])
	s.Resolve = a.resolve
	return s
}

// rest returns what s, a scanner of the current line, has not read.
func (a *assembler) rest(s *scan.Scanner) span { return span{a.line.start + s.Offset(), a.line.end} }

func (a *assembler) errorAt(offset int, format string, args ...any) error {
	return source.ErrorAt(a.program.File, a.text, offset, format, args...)
}

// check returns the error of s, a scanner of the given span, with its place in the file.
func (a *assembler) check(s *scan.Scanner, at span) error {
	if syntax, ok := errors.AsType[*scan.Error](s.Err()); ok {
		return a.errorAt(at.start+syntax.Offset, "%s", syntax.Message)
	}
	return nil
}

func (a *assembler) read() error {
	a.program.Code = make([]Inst, 0, countInstructions(a.text))
	for a.nextLine() {
		line := a.line
		if strings.HasPrefix(a.text[line.start:], ";") {
			a.scopeComment(a.text[line.start:line.end])
		}
		s := a.scan(line)
		if err := a.statement(s); err != nil {
			return err
		}
		if err := a.check(s, line); err != nil {
			return err
		}
	}
	if len(a.program.Code)+len(a.kernelBlocks) == 0 {
		return a.errorAt(0, "the assembly holds no kernel or function")
	}
	return nil
}

// countInstructions estimates how many lines are instructions.
func countInstructions(text string) int {
	n := 0
	for line := range strings.Lines(text) {
		line = strings.TrimLeft(line, " \t")
		if len(line) > 4 && line[0] >= 'a' {
			n++
		}
	}
	return n
}

// statement reads any labels, and then a directive, an assignment or an instruction.
func (a *assembler) statement(s *scan.Scanner) error {
	for !s.AtEnd() && !s.Accept("#") {
		before, start := *s, s.Offset()
		switch name := s.Name(); {
		case s.Accept(":"):
			a.label(s, start, name)
		case s.Accept("="):
			a.define(s, start, name, &symbol{expr: a.rest(s)})
			return nil
		case name == ".amdhsa_kernel":
			return a.readKernelBlock(s)
		case name == ".amdgpu_metadata":
			return a.readMetadata()
		case strings.HasPrefix(name, "."):
			a.directive(s, start, name)
			return nil
		default:
			*s = before
			a.instruction(s)
		}
	}
	return nil
}

// define gives a name its one meaning. Uses are evaluated late, so they would all see a second one.
func (a *assembler) define(s *scan.Scanner, start int, name string, sym *symbol) {
	if a.symbols[name] != nil {
		s.Failf(start, "%s is already defined", name)
	}
	a.symbols[name] = sym
}

func (a *assembler) label(s *scan.Scanner, start int, name string) {
	sym := &symbol{section: a.current, kind: Variable, known: a.current == nil}
	if a.current == a.code {
		sym.kind = Label
		if a.functions[name] {
			a.functionStart = Base + a.code.Size
		}
	}
	if a.current != nil {
		sym.value = int64(a.current.Size)
		a.labels = append(a.labels, name)
	}
	a.define(s, start, name, sym)
}

func (a *assembler) instruction(s *scan.Scanner) {
	at := a.rest(s).start
	if a.current != a.code {
		s.Failf(s.Offset(), "expected a directive: this section holds no code")
	}
	s.Resolve = a.resolveUnplaced
	a.followWaveSize()
	in := a.set.Read(s)
	if s.Err() == nil {
		a.addCode(Inst{Inst: in, Address: Base + a.code.Size, Bytes: uint32(in.Size())}, at)
		a.code.Size += uint64(in.Size())
	}
}

func (a *assembler) addCode(in Inst, at int) {
	in.Set, in.Line, in.Source = a.set, a.lineNumber, a.location
	a.program.Code = append(a.program.Code, in)
	a.offsets = append(a.offsets, at)
}

// Directives that do not change what runs.
var ignoredDirectives = []string{
	".globl", ".global", ".weak", ".local", ".hidden", ".protected", ".internal", ".size",
	".ident", ".addrsig", ".addrsig_sym", ".no_dead_strip", ".cg_profile",
}

func (a *assembler) directive(s *scan.Scanner, start int, name string) {
	switch name {
	case ".text", ".data", ".bss", ".rodata":
		a.enterSection(name, "")
	case ".section":
		a.sectionDirective(s)
	case ".set", ".equ":
		at, defined := s.Offset(), s.Name()
		s.Expect(",")
		a.define(s, at, defined, &symbol{expr: a.rest(s)})
	case ".type":
		defined := s.Name()
		a.functions[defined] = s.Accept(",") && s.Accept("@function")
	case ".file":
		a.fileDirective(s)
	case ".loc":
		a.locDirective(s)
	case ".comm", ".lcomm":
		a.common(s)
	case ".amdgcn_target", ".amd_amdgpu_isa":
		a.targetID(s)
	case ".amdhsa_code_object_version":
		at := s.Offset()
		a.program.ABI.Version = target.ObjectVersion(s.Expr())
		if !a.program.ABI.Version.IsSupported() {
			s.Failf(at, "code object version %d is not supported; use 4, 5 or 6", a.program.ABI.Version)
		}
	case ".amdgpu_pal_metadata":
		s.Failf(start, "%v", OtherOS(target.PAL.String()))
	case ".amdgpu_hsa_kernel", ".amd_kernel_code_t":
		s.Failf(start, "%v", OtherOS("mesa3d, or for a code object before version 3"))
	default:
		ignored := a.current == nil || strings.HasPrefix(name, ".cfi_") || slices.Contains(ignoredDirectives, name)
		if !ignored && !a.dataDirective(s, name) {
			s.Failf(start, "the directive %s is not supported", name)
		}
	}
}

// OtherOS is the refusal of kernels that have no HSA descriptor, and no metadata to say where their arguments go.
type OtherOS string

func (os OtherOS) Error() string {
	return "the simulator cannot start kernels without amdhsa's descriptors, and this code is for the OS " + string(os)
}

// Unwrap returns [errors.ErrUnsupported].
func (OtherOS) Unwrap() error { return errors.ErrUnsupported }

func (a *assembler) targetID(s *scan.Scanner) {
	at, name := s.Offset(), s.Quoted()
	id, err := ParseTargetID(name)
	switch {
	case err != nil:
		s.Failf(at, "%v", err)
	case isa.For(id.CPU) == nil:
		s.Failf(at, "the instruction set of %v is not supported", id.CPU)
	case id.CPU.Name != a.set.CPU.Name && len(a.program.Code) > 0:
		s.Failf(at, "the target must be named before the code, which was read as %s", a.program.Target.CPU.Label())
	default:
		a.program.Target, a.program.ABI.OS = id, target.OSOf(name)
		a.set = isa.For(id.CPU)
		if id.CPU.Has(target.Wave32) {
			a.waveSizes = findWaveSizes(a.text)
		}
	}
}

// atString reports whether a string comes next.
func (a *assembler) atString(s *scan.Scanner) bool {
	return !s.AtEnd() && s.Rest()[0] == '"'
}

// fileDirective reads an entry of the line table: a number, perhaps a directory, and a name.
func (a *assembler) fileDirective(s *scan.Scanner) {
	if a.atString(s) {
		return // the name of the whole input
	}
	number, name := s.Expr(), s.Quoted()
	if a.atString(s) {
		directory := name
		name = s.Quoted()
		if !path.IsAbs(name) {
			a.paths[path.Clean(name)] = path.Join(directory, name)
			name = path.Join(directory, name)
		}
	}
	a.files[number] = name
}

// locDirective reads a file's number, a line and perhaps a column. They hold until the next.
func (a *assembler) locDirective(s *scan.Scanner) {
	location := &Location{File: a.files[s.Expr()], Line: int(s.Expr())}
	if !s.AtEnd() {
		location.Column, _ = strconv.Atoi(s.Name()) // 0 if a flag stands there
	}
	location.Call = a.inlinedAt(a.text[a.line.start:a.line.end])
	a.location = location
	if location.Line == 0 {
		a.location = nil
	}
}

func (a *assembler) sectionDirective(s *scan.Scanner) {
	words, flags := []string{s.Name()}, ""
	for s.Accept("-") {
		words = append(words, s.Name())
	}
	if s.Accept(",") {
		if s.Accept("#") { // the Solaris spelling: #alloc,#write
			flags = solarisFlags(a.text[a.rest(s).start:a.line.end])
		} else {
			flags = s.Quoted()
		}
	}
	name := strings.Join(words, "-")
	// Sections of one name may differ in their flags if each has a number.
	if _, number, ok := strings.Cut(a.text[a.rest(s).start:a.line.end], ",unique,"); ok {
		name += "." + strings.TrimSpace(number)
	}
	a.enterSection(name, flags)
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
func (a *assembler) enterSection(name, flags string) {
	family, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	writable := family == "data" || family == "bss" || strings.Contains(flags, "w")
	switch known, seen := a.sections[name]; {
	case seen:
		a.current = known
	case family == "text" || strings.Contains(flags, "x"):
		a.current = a.code
	case family == "rodata" || writable || strings.Contains(flags, "a"):
		a.current = &Section{Name: name, Writable: writable}
		a.program.Data = append(a.program.Data, a.current)
	default:
		a.current = nil
	}
	a.sections[name] = a.current
}

// common defines a symbol for zeroed memory.
func (a *assembler) common(s *scan.Scanner) {
	previous, start := a.current, s.Offset()
	name := s.Name()
	s.Expect(",")
	size := s.Expr()
	a.enterSection(".bss."+name, "")
	a.label(s, start, name)
	a.fill(s, size, nil)
	a.current = previous
}
