package execution

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir/source"
	"wavestep/session/debugger"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

// code is what is known of a program without running it. Instructions go by their index in it.
type code struct {
	*object.Program
	target    *Target
	functions []*function
	lines     []string // of the assembly that the compiler made
}

// function is a stretch of the code. What it owes to the compilation is looked up when first needed.
type function struct {
	name       string
	first, end int

	linked   bool
	unlinked error // why it has no compilation
	owner    debugger.Function
	origins  []*view.Emitted
	// frames has each instruction's line in the source program or, without debug information, in the input;
	// and then those of the calls that it was inlined at.
	frames    [][]view.Location
	hasPlaces bool
	joins     map[int]bool // the targets of its branches
	rows      []CodeLine
}

// splitSuffix ends the name of the body that the out-argument pass splits off a function.
const splitSuffix = ".body"

// is reports whether it has a name, or is the body of the function that has.
func (f *function) is(name string) bool { return f.name == name || f.name == name+splitSuffix }

func newCode(t *Target) *code {
	c := &code{Program: t.program, target: t, lines: strings.Split(t.assembly, "\n")}
	names := map[int]string{0: ".text"}
	name := func(address uint64, name string) {
		if first, _ := c.Find(address); first < len(c.Code) {
			names[first] = name
		}
	}
	for _, s := range slices.Backward(c.Symbols) {
		if s.Kind == object.Function {
			name(s.Address, s.Name)
		}
	}
	for _, k := range c.Kernels {
		name(k.Entry, k.Name)
	}
	starts := append(slices.Sorted(maps.Keys(names)), len(c.Code))
	for i, first := range starts[:len(names)] {
		c.functions = append(c.functions, &function{name: source.Printable(names[first]), first: first, end: starts[i+1]})
	}
	return c
}

func (c *code) functionAt(pc int) *function {
	return c.functions[sort.Search(len(c.functions), func(i int) bool { return c.functions[i].first > pc })-1]
}

// link finds the compilation's line for each instruction of a function. It fails only if it is interrupted.
func (c *code) link(ctx context.Context, f *function, progress debugger.Progress) error {
	if f.linked || c.target.assembly == "" {
		return nil
	}
	emitted, err := c.emitted(ctx, f, progress)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	f.linked, f.unlinked, f.origins = true, err, make([]*view.Emitted, f.end-f.first)
	opens := func(e view.Emitted) bool { return strings.Trim(e.Text, `":`) == f.name }
	emitted = slices.DeleteFunc(emitted[max(slices.IndexFunc(emitted, opens), 0):], func(e view.Emitted) bool { return e.Kind != view.InstLine })
	for i := 0; i < len(f.origins) && len(emitted) > 0; i++ {
		// What does not match is inline assembly.
		if c.spells(f.first+i, emitted[0].Text) {
			f.origins[i], emitted = &emitted[0], emitted[1:]
		}
	}
	return nil
}

// spells reports whether an instruction is written so in the compiler's assembly.
func (c *code) spells(pc int, text string) bool {
	line := c.Code[pc].Line
	return line > 0 && bare(c.lines[line-1]) == bare(text)
}

// bare returns a line of assembly without its comment and its spacing.
func bare(line string) string {
	line, _, _ = strings.Cut(line, ";")
	return strings.Join(strings.Fields(line), " ")
}

func (c *code) emitted(ctx context.Context, f *function, progress debugger.Progress) ([]view.Emitted, error) {
	name := strings.TrimPrefix(f.name, ".L") // which llc puts before a private symbol
	for _, candidate := range []string{f.name, name, strings.TrimSuffix(name, splitSuffix)} {
		found, err := c.target.compiler.Functions(candidate)
		if err != nil || len(found) != 1 {
			continue
		}
		f.owner = found[0]
		compilation, err := c.target.compiler.Compile(ctx, f.owner, progress)
		if err != nil {
			return nil, err
		}
		return compilation.View().Emitted()
	}
	return nil, fmt.Errorf("@%s is no function of the input", symbol.Short(f.name))
}

// origin returns the compilation's line for an instruction, or nil.
func (c *code) origin(pc int) *view.Emitted {
	f := c.functionAt(pc)
	_ = c.link(context.Background(), f, func(string) {})
	if f.origins == nil {
		return nil
	}
	return f.origins[pc-f.first]
}

// inputPlace returns an instruction's line in the input, which is 0 if it has none.
func (c *code) inputPlace(pc int) view.Location {
	at := view.Location{File: source.Printable(c.target.compiler.Input().Name)}
	if c.target.assembly == "" {
		at.Line = c.Code[pc].Line
	} else if origin := c.origin(pc); origin != nil {
		at.Line = origin.Location.InputLine
	}
	return at
}

// placed returns the function of an instruction, with its frames.
func (c *code) placed(pc int) *function {
	f := c.functionAt(pc)
	if f.frames != nil {
		return f
	}
	f.frames = make([][]view.Location, f.end-f.first)
	for _, framesOf := range []func(int) []view.Location{c.framesInTable, c.framesInIR, func(pc int) []view.Location { return []view.Location{c.inputPlace(pc)} }} {
		for i := range f.frames {
			f.frames[i] = slices.DeleteFunc(framesOf(f.first+i), func(at view.Location) bool { return at.Line == 0 })
			f.hasPlaces = f.hasPlaces || len(f.frames[i]) > 0
		}
		if f.hasPlaces {
			break
		}
	}
	return f
}

func (c *code) framesInTable(pc int) (frames []view.Location) {
	for at := c.Code[pc].Source; at != nil; at = at.Call {
		frames = append(frames, view.Location{File: source.Printable(at.File), Line: at.Line})
	}
	return frames
}

func (c *code) framesInIR(pc int) (frames []view.Location) {
	if origin := c.origin(pc); origin != nil {
		for at := &origin.Location; at != nil; at = at.Call {
			frames = append(frames, view.Location{Dir: at.Dir, File: source.Printable(at.File), Line: at.Line})
		}
	}
	return frames
}

func (c *code) frames(pc int) []view.Location {
	f := c.placed(pc)
	return f.frames[pc-f.first]
}

// frame returns the innermost of an instruction's frames that passes a test, or else its outermost, or no place.
func (c *code) frame(pc int, test func(view.Location) bool) (at view.Location) {
	for _, at = range c.frames(pc) {
		if test(at) {
			break
		}
	}
	return at
}

// place returns an instruction's line. What was inlined from another file, such as a header, belongs to its call.
func (c *code) place(pc int) view.Location {
	frames := c.frames(pc)
	return c.frame(pc, func(at view.Location) bool { return at.File == frames[len(frames)-1].File })
}

// hasLine reports whether `next` can stop at an instruction. In a function without lines, each is its own.
func (c *code) hasLine(pc int) bool { return !c.placed(pc).hasPlaces || c.place(pc).Line > 0 }

func (c *code) sameLine(a, b int) bool { return c.place(a).Line > 0 && c.place(a) == c.place(b) }

// isJoin reports whether a branch of its function leads to an instruction.
func (c *code) isJoin(pc int) bool {
	f := c.functionAt(pc)
	if f.joins == nil {
		f.joins = map[int]bool{}
		for i := f.first; i < f.end; i++ {
			if to, ok := c.branchTarget(i); ok {
				f.joins[to] = true
			}
		}
	}
	return f.joins[pc]
}

func (c *code) branchTarget(pc int) (int, bool) {
	in := &c.Code[pc]
	if !in.Info().Is(isa.Branch) || in.Target == 0 {
		return 0, false
	}
	to, _ := c.Find(in.Target)
	return to, to < len(c.Code)
}

// startsLine reports whether an instruction is on a line, and a wave may come to it from another.
func (c *code) startsLine(pc int, placeOf func(int) view.Location) bool {
	at := placeOf(pc)
	for first := c.functionAt(pc).first; at.Line > 0 && pc > first && !c.isJoin(pc); pc-- {
		if before := placeOf(pc - 1); before.Line > 0 {
			return before != at
		}
	}
	return at.Line > 0
}

func (c *code) text(pc int) string {
	if in := &c.Code[pc]; in.Op != isa.Invalid {
		return source.Printable(in.String())
	}
	return "(no instruction)"
}

// describe returns an instruction with its place.
func (c *code) describe(pc int) string {
	if at := c.place(pc); at.Line > 0 {
		return c.text(pc) + "  ; " + at.String()
	}
	return c.text(pc)
}

// labels returns the names of an instruction.
func (c *code) labels(pc int) (names []string) {
	from := c.Code[pc].Address
	if pc > 0 {
		from = c.Code[pc-1].Address + 1 // a label may stand before padding
	}
	for _, s := range c.SymbolsIn(from, c.Code[pc].Address+1) {
		if s.Kind != object.Variable && !strings.HasPrefix(s.Name, ".Ltmp") && !strings.HasPrefix(s.Name, ".Lfunc_") {
			names = append(names, source.Printable(s.Name))
		}
	}
	return names
}

// CodeLine is a label or an instruction of the function that a wave is in.
type CodeLine struct {
	Kind view.LineKind
	Text string
	// PC is the index in the program of the instruction, or of the one after a label, and Number that in the function.
	PC, Number int
	// Note is its place in the source, unless the line above has the same, and where a branch without a label leads.
	Note string
}

// Code returns the function that the wave shown is in, and the line that it is at. The caller must not change them.
func (t *Timeline) Code() (lines []CodeLine, current int) {
	c, pc := t.code, t.PC()
	f := c.functionAt(pc)
	if f.rows == nil {
		for i := f.first; i < f.end; i++ {
			for _, label := range c.labels(i) {
				f.rows = append(f.rows, CodeLine{Kind: view.LabelLine, Text: label + ":", PC: i, Number: i - f.first})
			}
			var notes []string
			if to, ok := c.branchTarget(i); ok && c.labels(to) == nil {
				notes = append(notes, fmt.Sprint("to ", to-f.first))
			}
			if c.startsLine(i, c.place) {
				notes = append(notes, c.place(i).String())
			}
			f.rows = append(f.rows, CodeLine{Text: c.text(i), PC: i, Number: i - f.first, Note: strings.Join(notes, ", ")})
		}
	}
	return f.rows, sort.Search(len(f.rows), func(i int) bool { return f.rows[i].PC > pc }) - 1
}

// Place returns the line of the source that an instruction comes from. Without debug information that is a line of the input.
func (t *Timeline) Place(pc int) view.Location { return t.code.place(pc) }

// Inst returns the text of an instruction.
func (t *Timeline) Inst(pc int) string { return t.code.text(pc) }
