package command

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"wavestep/session/compiler"
	"wavestep/session/diff"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// recompiles is what the commands of this file need.
func recompiles(s *Session, name Name) error {
	if _, ok := s.core.Target().(compiler.Recompiler); !ok {
		return fmt.Errorf("%s runs the compiler again, which LLVM's timelines do not; `enter` leads into our CodeGenPrepare, and `wavestep diff` compares two runs", name)
	}
	return nil
}

func (s *Session) current() compiler.Recompiler { return s.core.Target().(compiler.Recompiler) }
func (s *Session) base() compiler.Recompiler    { return s.core.Base().(compiler.Recompiler) }

// WhatIf words the skips and the options set since the session opened, or returns "".
func (s *Session) WhatIf() string {
	if s.core.Target() == s.core.Base() {
		return ""
	}
	return diff.Changes(s.current(), s.base())
}

// compareRuns compares the current function in two runs.
func (s *Session) compareRuns(c *call, before, after compiler.Recompiler) (*diff.Comparison, error) {
	f := s.core.Function()
	s.core.Busy(fmt.Sprintf("compiling @%s both ways", f.Name))
	defer s.core.Busy("")
	return diff.Outcomes(before, after, f), c.Err()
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
	next, err := s.current().Toggling(s.core.Function(), s.core.Timeline())
	if err != nil {
		return err
	}
	return s.switchTo(c, next)
}

// withSetting returns the current run with "OPTION VALUE" or "OPTION=VALUE" set.
func (s *Session) withSetting(args string) (compiler.Recompiler, error) {
	name, value := cutWord(strings.Replace(args, "=", " ", 1))
	name = strings.TrimLeft(name, "-")
	config := s.current().Config()
	if now, known := config.Spelled()[name]; known && value == "" {
		return nil, fmt.Errorf("%s needs a value; it is now %q", name, now)
	}
	if err := config.Set(name, strings.Trim(value, `"`)); err != nil {
		return nil, err
	}
	return s.current().With(config)
}

func (s *Session) set(c *call) error {
	if c.args == "" {
		var rows []string
		for _, setting := range pipeline.Settings() {
			rows = append(rows, setting.Name+"\t"+cmp.Or(setting.Get(new(s.current().Config())), `""`))
		}
		c.printf("%s", view.Table("", rows))
		return nil
	}
	next, err := s.withSetting(c.args)
	if err != nil {
		return err
	}
	return s.switchTo(c, next)
}

func (s *Session) compare(c *call) (err error) {
	before, after := s.base(), s.current()
	if c.args != "" {
		before = after
		after, err = s.withSetting(c.args)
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
