package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir/source"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// outcome is what a pipeline makes of a function.
type outcome struct {
	ir, code string
	cpu      *target.CPU
	costs    costs
	err      error
}

func (s *Session) outcomeIn(p *pipeline.Pipeline) (o outcome) {
	g := p.Module().Lookup(s.global().Name)
	f, err := p.Body(g)
	if f == nil {
		return outcome{err: err}
	}
	o.cpu, _ = p.Options().CPUFor(g) // Compile reports a failure
	o.ir, o.costs = f.String(), costs{}
	for _, part := range f.WithParts() {
		o.costs[irInstructions] += len(slices.Collect(part.Insts()))
	}
	result, err := p.Compile(g)
	if o.err = err; err != nil {
		return o
	}
	var code strings.Builder
	for _, function := range result.Functions {
		for _, line := range function.Lines {
			code.WriteString(line.Text + "\n")
		}
	}
	o.code = code.String()
	o.costs.addStats(totalStats(result.Functions))
	return o
}

// compareRuns sets the call's comparison, for the current function.
func (s *Session) compareRuns(c *call, before, after *pipeline.Pipeline) error {
	s.progress.Store(new(fmt.Sprintf("compiling %v both ways", s.global())))
	defer s.progress.Store(nil)
	was, now := s.outcomeIn(before), s.outcomeIn(after)
	comparison := &Comparison{Before: cmp.Or(differences(before, after), "before"), After: cmp.Or(differences(after, before), "after"),
		Figures: figures(was.costs, now.costs, irInstructions, vgprs, sgprs, instructions, spills, scratchBytes, occupancy),
		IR:      view.NewDiff("IR after the passes", was.ir, now.ir), Code: view.NewDiff("machine code", was.code, now.code)}
	comparison.noteAssumed(was.cpu, now.cpu)
	for i, err := range []error{was.err, now.err} {
		if err != nil {
			comparison.Failures = append(comparison.Failures, source.Printable(fmt.Sprintf("%s: %v", []string{comparison.Before, comparison.After}[i], err)))
		}
	}
	if err := c.Err(); err != nil {
		return err
	}
	c.result.Comparison = comparison
	return c.give(comparison.Figures)
}

// differences words what one pipeline has that another has not.
func differences(p, other *pipeline.Pipeline) string {
	var parts []string
	for _, setting := range pipeline.Settings() {
		if value := setting.Get(new(p.Config())); value != setting.Get(new(other.Config())) {
			if strings.Contains(value, ",") && value == setting.Get(new(pipeline.DefaultConfig())) {
				value = "default"
			}
			parts = append(parts, setting.Name+"="+cmp.Or(value, "none"))
		}
	}
	if n := p.NumSkips(); n != other.NumSkips() {
		parts = append(parts, view.Count(n, "skip"))
	}
	return source.Printable(strings.Join(parts, ", "))
}

// WhatIf words the skips and the options set since the session opened, or returns "".
func (s *Session) WhatIf() string {
	if s.pipeline == s.opened {
		return ""
	}
	return differences(s.pipeline, s.opened)
}

// switchTo makes another run the current one. The cursor stays on its event if
// that is still there, and otherwise goes to the start of its pass.
func (s *Session) switchTo(c *call, next *pipeline.Pipeline) error {
	at, err := s.placeIn(c, next, s.index)
	if err != nil {
		return err
	}
	if err := s.compareRuns(c, s.pipeline, next); err != nil {
		return err
	}
	seq := s.viewer.Cursor()
	if decision, ok := s.decision(); ok {
		seq = decision
	}
	if old := s.viewer.Raw(seq); seq >= at.viewer.Len() || at.viewer.Raw(seq).Decision() != old.Decision() {
		seq = 0
		if i := slices.IndexFunc(at.viewer.Passes(), func(p view.Pass) bool { return p.Name == string(old.Pass) }); i >= 0 {
			seq = at.viewer.Passes()[i].Begin
		}
	}
	s.place = at
	s.viewer.Goto(seq)
	c.printf("%s%s", c.result.Comparison.summary(), s.Where())
	return nil
}

// decision returns the rewrite or decline that the cursor is on, or under.
func (s *Session) decision() (int, bool) {
	return s.viewer.Enclosing(s.viewer.Cursor(), trace.Rewrite, trace.Decline)
}

func (s *Session) skip(c *call) error {
	seq, ok := s.decision()
	e := s.viewer.Raw(seq)
	switch skipped := s.pipeline.Skips(s.global(), e.Decision()); {
	case !ok || e.Kind == trace.Decline && !skipped:
		return errors.New("the cursor is not on a rewrite; `rewrite` goes to the next one")
	case e.Required:
		return fmt.Errorf("%s cannot be skipped: there is no code without it", e.Rule)
	case skipped:
		return s.switchTo(c, s.pipeline.Allowing(s.global(), e.Decision()))
	default:
		return s.switchTo(c, s.pipeline.Skipping(s.global(), e.Decision()))
	}
}

// withSetting returns the current pipeline with "OPTION VALUE" or "OPTION=VALUE" set.
func (s *Session) withSetting(args string) (*pipeline.Pipeline, error) {
	name, value := cutWord(strings.Replace(args, "=", " ", 1))
	name = strings.TrimLeft(name, "-")
	config := s.pipeline.Config()
	if i := slices.IndexFunc(pipeline.Settings(), func(s pipeline.Setting) bool { return s.Name == name }); i >= 0 && value == "" {
		return nil, fmt.Errorf("%s needs a value; it is now %q", name, pipeline.Settings()[i].Get(&config))
	}
	if err := config.Set(name, strings.Trim(value, `"`)); err != nil {
		return nil, err
	}
	return s.pipeline.With(config)
}

func (s *Session) set(c *call) error {
	if c.args == "" {
		var rows []string
		for _, setting := range pipeline.Settings() {
			rows = append(rows, setting.Name+"\t"+cmp.Or(setting.Get(new(s.pipeline.Config())), `""`))
		}
		c.printf("%s", table("", rows))
		return nil
	}
	next, err := s.withSetting(c.args)
	if err != nil {
		return err
	}
	return s.switchTo(c, next)
}

func (s *Session) compare(c *call) (err error) {
	before, after := s.opened, s.pipeline
	if c.args != "" {
		before = s.pipeline
		after, err = s.withSetting(c.args)
	} else if before == after {
		err = errors.New("nothing has been changed yet; use skip or set first, or say `compare OPTION VALUE`")
	}
	if err != nil {
		return err
	}
	if err := s.compareRuns(c, before, after); err != nil {
		return err
	}
	comparison := c.result.Comparison
	c.printf("%s\n%v\n%v", comparison.summary(), comparison.IR, comparison.Code)
	return nil
}

func (s *Session) reset(c *call) error { return s.switchTo(c, s.opened) }

func completeSetting(_ *Session, before []string) (words []string) {
	for _, setting := range pipeline.Settings() {
		switch {
		case len(before) == 0:
			words = append(words, setting.Name)
		case setting.Name == before[0] && setting.Boolean:
			return []string{"true", "false"}
		case setting.Name == before[0]:
			return setting.Choices
		}
	}
	return words
}
