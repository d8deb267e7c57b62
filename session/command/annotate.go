package command

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/launch"
	"wavestep/ir/source"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/execution"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

// This file has the commands' part in source lines: `print source` and `break FILE:LINE`.

const (
	sourceTopic = "source"
	sourceHelp  = "the source, with each line's registers at the peak, instructions and spills, and what --launch takes there"
)

// annotated is the source of one function, as one compiler has it.
type annotated struct {
	of     subject
	source *view.AnnotatedSource
	timed  bool
}

type subject struct {
	compiler compiler.Compiler
	function string
}

// subject returns the current function, which in an execution is the kernel.
func (s *Session) subject() subject { return subject{s.Compiler(), s.core.Timeline().Function()} }

// Annotated returns the current function's source with its figures. They have those of its launches after [Session.Time].
// In an execution it is nil until then.
func (s *Session) Annotated() *view.AnnotatedSource {
	if s.annotated.of != s.subject() {
		if s.Execution() != nil {
			return nil
		}
		s.annotated = annotated{of: s.subject(), source: s.View().Annotation().Source(s.sourceFiles())}
	}
	return s.annotated.source
}

// Untimed reports whether [Session.Time] has anything to add.
func (s *Session) Untimed() bool {
	now := s.subject()
	return (s.annotated.of != now || !s.annotated.timed) &&
		slices.ContainsFunc(s.plan.Launches, func(l launch.Launch) bool { return symbol.Names(l.Kernel, now.function) })
}

// Time adds the current function's launches to its figures. If that is interrupted, the figures say so.
func (s *Session) Time(ctx context.Context) error {
	s.core.Busy("timing the launch")
	defer s.core.Busy("")
	s.annotated = annotated{of: s.subject(), timed: true}
	v, err := s.viewOf(ctx, s.subject().function)
	if err != nil {
		s.annotated.source = (&view.Annotation{Notes: []string{source.Printable(err.Error())}}).Source(s.sourceFiles())
		return err
	}
	a := v.Annotation()
	if len(a.Lines) > 0 {
		a, err = s.timed(ctx, a)
	}
	s.annotated.source = a.Source(s.sourceFiles())
	return err
}

func (s *Session) timed(ctx context.Context, a *view.Annotation) (*view.Annotation, error) {
	for i, l := range s.plan.Launches {
		if !symbol.Names(l.Kernel, a.Function) {
			continue
		}
		switch profile, err := execution.Time(ctx, s.Compiler(), a, l, s.plan.Limits); {
		case ctx.Err() != nil:
			return a.With(nil, "timing the launch was interrupted; `print source` does it again"), ctx.Err()
		case err != nil:
			a = a.With(nil, fmt.Sprintf("launch %d is not counted: %v", i+1, err))
		default:
			a = profile.Annotation
		}
	}
	return a, nil
}

func (s *Session) printSource(c *call) error {
	if err := s.Time(c); err != nil {
		return err
	}
	text, current := s.annotated.source, s.View().Location(s.View().Focus())
	if t := s.Execution(); t != nil {
		current = t.Place(t.PC())
	}
	c.printf("%s", text.Text(view.SourceLine{Dir: current.Dir, File: current.File, Line: current.Line}, view.SourceFile.Title))
	c.printf("%s", view.Table("note: ", text.Notes))
	return c.give(text.Figured())
}

// viewOf returns the compilation of a function, and leaves the cursor where it is.
func (s *Session) viewOf(ctx context.Context, function string) (*view.Viewer, error) {
	if function == s.View().Function() {
		return s.View(), nil
	}
	found, err := s.Compiler().Functions(function)
	if err != nil {
		return nil, err
	}
	t, err := s.Compiler().Compile(ctx, found[0], s.core.Busy)
	if err != nil {
		return nil, err
	}
	return t.View(), nil
}

// readsSource reports whether a command line is `print source`, whose output a replay cannot make again without the files.
func readsSource(line string) bool {
	name, args := cutWord(line)
	cmd, err := lookupCommand(name)
	return err == nil && cmd.Name == "print" && args == sourceTopic
}

// parseLine reads FILE:LINE, which may stand in quotes.
func parseLine(word string) (debugger.Line, error) {
	word = strings.Trim(word, `"`)
	colon := strings.LastIndexByte(word, ':')
	number, err := strconv.Atoi(word[colon+1:])
	if err != nil || number < 1 || colon < 1 {
		return debugger.Line{}, errors.New("a line is FILE:LINE, as in gemm.hip:12")
	}
	return debugger.Line{File: word[:colon], Number: number}, nil
}

func (s *Session) lineSite(c *call, b *debugger.Breakpoint, word string) (debugger.Site, error) {
	site, err := parseLine(word)
	if err != nil {
		return nil, err
	}
	// The lines of a source file are not those of the IR that clang has made of it.
	site.OfInput = site.Names(s.File()) && !slices.Contains([]string{".cl", ".hip"}, strings.ToLower(path.Ext(site.File)))
	if s.View().Mentions(site.Holds) {
		return site, nil
	}
	err = fmt.Errorf("@%s has no instruction from %s; `print source` shows the lines that have", s.shortName(), word)
	if len(s.core.Functions()) == 1 || b.Function == s.View().Function() {
		return nil, err
	}
	c.printf("Waiting for another function to have it: %v\n", err)
	return site, nil
}

// BreakpointsOnLine returns those that name a line of the current function's source.
func (s *Session) BreakpointsOnLine(line view.SourceLine) (on []debugger.Breakpoint) {
	for _, b := range s.core.Breakpoints() {
		site, _ := b.Site.(debugger.Line)
		if place, isFinished := b.Site.(debugger.Instructions); isFinished {
			site, _ = parseLine(place.Word)
		}
		if site.Number == line.Line && site.Names(line.Path()) && (b.Function == "" || b.Function == s.View().Function()) {
			on = append(on, b)
		}
	}
	return on
}

// ToggleLine asks for a breakpoint on a line of the source, or deletes those that it has.
func ToggleLine(line view.SourceLine) Request {
	return func(s *Session) (string, func(*call) error) {
		if existing := s.BreakpointsOnLine(line); existing != nil {
			return s.deleting(existing)
		}
		word := line.String()
		if strings.Contains(word, " ") {
			word = `"` + word + `"`
		}
		return "break " + word, func(c *call) error { return s.breakAt(c, debugger.Breakpoint{}, location{word: word}) }
	}
}
