package command

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/diff"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// recompiles is what the commands of this file need.
func recompiles(s *Session, name Name) error {
	recompiler, ok := s.core.Target().(compiler.Recompiler)
	if !ok {
		return fmt.Errorf("%s runs the compiler again, and this timeline is no compilation", name)
	}
	if err := recompiler.Reruns(); err != nil {
		return fmt.Errorf("%s runs the compiler again, but %w", name, err)
	}
	return nil
}

func (s *Session) current() compiler.Recompiler { return s.Compiler().(compiler.Recompiler) }
func (s *Session) base() compiler.Recompiler    { return s.core.Base().(compiler.Recompiler) }

// WhatIf words the skips and the options set since the session opened, or returns "".
func (s *Session) WhatIf() string {
	if s.Compiler() == s.core.Base() {
		return ""
	}
	return s.current().Changes(s.base())
}

// compareRuns compares the current function in two runs.
func (s *Session) compareRuns(c *call, before, after compiler.Recompiler) (*diff.Comparison, error) {
	f := s.core.Function()
	s.core.Busy(fmt.Sprintf("compiling @%s both ways", f.Name))
	defer s.core.Busy("")
	return diff.Outcomes(c, before, after, f, s.plan), c.Err()
}

func (c *call) show(comparison *diff.Comparison) error {
	c.result.Comparison = comparison
	return c.give(comparison.Figures)
}

// switchTo makes another run the current one, and shows what that changes.
func (s *Session) switchTo(c *call, next compiler.Recompiler) error {
	comparison, err := s.compareRuns(c, s.current(), next)
	if err != nil {
		return err
	}
	if err := s.core.Switch(c, next); err != nil {
		return err
	}
	c.printf("%s%s", comparison.Summary(), s.Where())
	return c.show(comparison)
}

func (s *Session) skip(c *call) error {
	s.core.Busy("compiling again")
	defer s.core.Busy("")
	next, err := s.current().Toggling(c, s.core.Function(), s.core.Timeline().(debugger.Recorded))
	if err != nil {
		return err
	}
	return s.switchTo(c, next)
}

// withSetting returns the current run with "OPTION VALUE" or "OPTION=VALUE" set.
func (s *Session) withSetting(c *call) (compiler.Recompiler, error) {
	name, value := cutWord(c.args)
	if strings.Contains(name, "=") {
		name, value = cutWord(strings.Replace(c.args, "=", " ", 1))
	}
	name, value = strings.TrimLeft(name, "-"), strings.TrimLeft(value, "= ")
	for _, option := range s.current().Options() {
		if option.Name == name && value == "" {
			return nil, fmt.Errorf("%s needs a value; it is now %q", name, option.Value)
		}
	}
	s.core.Busy("compiling again")
	defer s.core.Busy("")
	return s.current().Setting(c, name, strings.Trim(value, `"`))
}

func (s *Session) set(c *call) error {
	if c.args == "" {
		var rows []string
		for _, option := range s.current().Options() {
			rows = append(rows, option.Name+"\t"+cmp.Or(option.Value, `""`))
		}
		c.printf("%s", view.Table("", rows))
		return nil
	}
	next, err := s.withSetting(c)
	if err != nil {
		return err
	}
	return s.switchTo(c, next)
}

func (s *Session) compare(c *call) (err error) {
	before, after := s.base(), s.current()
	if c.args != "" {
		before = after
		after, err = s.withSetting(c)
	} else if before == after {
		err = errors.New("nothing has been changed yet; use skip or set first, or say `compare OPTION VALUE`")
	}
	if err != nil {
		return err
	}
	comparison, err := s.compareRuns(c, before, after)
	if err != nil {
		return err
	}
	c.printf("%s\n%v\n%v", comparison.Summary(), comparison.IR, comparison.Code)
	return c.show(comparison)
}

func (s *Session) reset(c *call) error { return s.switchTo(c, s.base()) }

func completeSetting(s *Session, before []string) (words []string) {
	if !s.Offers(Skip) {
		return nil
	}
	for _, option := range s.current().Options() {
		if len(before) == 0 {
			words = append(words, option.Name)
		} else if option.Name == before[0] {
			return option.Choices
		}
	}
	return words
}

// withRuns returns a record as a transcript has it: with what the programs that its command started have printed.
func (s *Session) withRuns(r transcript.Record) (transcript.Record, error) {
	keeper, ok := s.opened.(compiler.Keeper)
	if !ok {
		return r, nil
	}
	runs, err := keeper.TakeRuns()
	for _, run := range runs {
		if !slices.Contains(s.keptRuns, run.WhatIf) {
			r.Runs, s.keptRuns = append(r.Runs, run), append(s.keptRuns, run.WhatIf)
		}
	}
	return r, err
}
