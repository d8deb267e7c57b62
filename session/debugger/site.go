package debugger

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"wavestep/ir/trace"
	"wavestep/session/view"
)

// Site is the events that a breakpoint is on. It prints as the user named it.
type Site interface {
	Has(t Timeline, seq int) bool
	String() string
}

// lineSite is a site that the panes can mark on lines of code.
type lineSite interface {
	isOn(v *view.Viewer, line view.Ref) bool
}

// Pattern is a name in which * and ? are wildcards.
type Pattern string

// Matches reports whether the pattern fits any of some names. A malformed one fits none.
func (p Pattern) Matches(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		matched, _ := path.Match(string(p), name)
		return matched
	})
}

// KindNames returns the name of each kind of event.
func KindNames() (names []string) {
	for _, kind := range trace.Kinds() {
		names = append(names, kind.String())
	}
	return names
}

// Kinds returns the site of the events whose kind fits a pattern.
func Kinds(pattern Pattern) Site {
	return kinds{pattern, slices.DeleteFunc(trace.Kinds(), func(kind trace.Kind) bool { return !pattern.Matches(kind.String()) })}
}

type kinds struct {
	pattern Pattern
	kinds   []trace.Kind
}

func (s kinds) String() string { return string(s.pattern) }

func (s kinds) Has(t Timeline, seq int) bool {
	return slices.Contains(s.kinds, viewOf(t).Raw(seq).Kind)
}

// Start is the first event of a function.
type Start struct{ Spelling string }

func (s Start) String() string { return s.Spelling }

// Has implements [Site].
func (Start) Has(_ Timeline, seq int) bool { return seq == 0 }

// Pass is the start of each pass whose name or label fits.
type Pass struct {
	Pattern
	Spelling string
}

func (s Pass) String() string { return s.Spelling }

// Has implements [Site].
func (s Pass) Has(t Timeline, seq int) bool {
	v := viewOf(t)
	return v.Raw(seq).Kind == trace.PassBegin &&
		slices.ContainsFunc(v.Passes(), func(p view.Pass) bool { return p.Begin == seq && s.Matches(p.Name, p.Label) })
}

// Rule is each rewrite by a rule whose name fits.
type Rule struct{ Pattern }

func (s Rule) String() string { return "rule " + string(s.Pattern) }

// Has implements [Site].
func (s Rule) Has(t Timeline, seq int) bool {
	e := viewOf(t).Raw(seq)
	return e.Kind == trace.Rewrite && s.Matches(string(e.Rule))
}

// Block is each arrival at an instruction of a block.
type Block struct{ Name string }

func (s Block) String() string { return "block " + s.Name }

// Has implements [Site].
func (s Block) Has(t Timeline, seq int) bool {
	return viewOf(t).Arrives(seq) && viewOf(t).Word(seq).Block == s.Name
}

func (s Block) isOn(v *view.Viewer, line view.Ref) bool {
	return v.IsBlock(line) && v.BlockName(line) == s.Name
}

// Value is each time that a pass turns to a value or, for a watch, changes it.
type Value struct {
	Name string
	// Machine says which is meant where IR and machine IR both have the name, as with %5.
	Machine, Watch bool
}

func (s Value) String() string { return s.Name }

// Has implements [Site].
func (s Value) Has(t Timeline, seq int) bool {
	v := viewOf(t)
	meets := v.TurnsTo
	if s.Watch {
		meets = v.Changes
	}
	return slices.ContainsFunc(v.Named(s.Name), func(ref view.Ref) bool { return s.means(ref) && meets(seq, ref) })
}

func (s Value) means(ref view.Ref) bool { return s.Machine == (ref.Space != trace.IRValue) }

func (s Value) isOn(v *view.Viewer, line view.Ref) bool {
	return s.means(line) && slices.Contains(v.Named(s.Name), line)
}

// Instructions is the instructions of finished code that a word names: see [view.Finished].
type Instructions struct {
	Word  string
	Watch bool
}

func (s Instructions) String() string { return s.Word }

// Has implements [Site].
func (s Instructions) Has(t Timeline, seq int) bool { return s.names(viewOf(t), seq) }

func (s Instructions) names(v *view.Viewer, seq int) bool {
	_, found := slices.BinarySearch(v.Finished().Find(s.Word, s.Watch), seq)
	return found
}

// isOn marks a label only with a breakpoint that names it, and then not the instruction after it.
func (s Instructions) isOn(v *view.Viewer, line view.Ref) bool {
	if isLabel := v.BlockName(v.Finished().Node(line).Block()) == s.Word; isLabel || v.IsBlock(line) {
		return isLabel && v.IsBlock(line)
	}
	return s.Word != "*" && s.names(v, v.Finished().Number(line))
}

// Line is each arrival at an instruction that comes from a line of the source, or from code that was inlined there.
type Line struct {
	File   string
	Number int
	// OfInput says that the file is the input itself.
	OfInput bool
}

func (s Line) String() string { return fmt.Sprint(s.File, ":", s.Number) }

// Names reports whether a path ends in the site's file.
func (s Line) Names(file string) bool {
	return strings.HasSuffix("/"+path.Clean(file), "/"+strings.TrimPrefix(path.Clean(s.File), "/"))
}

// Holds reports whether a place is on the line.
func (s Line) Holds(at view.Location) bool {
	return s.OfInput && at.InputLine == s.Number ||
		slices.ContainsFunc(at.Lines(), func(l view.SourceLine) bool { return l.Line == s.Number && s.Names(l.Path()) })
}

// Has implements [Site].
func (s Line) Has(t Timeline, seq int) bool {
	v := viewOf(t)
	return v.Arrives(seq) && s.isOn(v, v.Raw(seq).Subject)
}

func (s Line) isOn(v *view.Viewer, line view.Ref) bool { return s.Holds(v.Origin(line)) }
