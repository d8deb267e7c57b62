package command

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/session/debugger"
	"wavestep/session/execution"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

func describe(b debugger.Breakpoint) string {
	kind := "Breakpoint"
	value, _ := b.Site.(debugger.Value)
	place, _ := b.Site.(debugger.Instructions)
	running, _ := b.Site.(*execution.Site)
	if value.Watch || place.Watch || running != nil && running.Watches() {
		kind = "Watch"
	} else if b.Temporary {
		kind = "Temporary breakpoint"
	}
	text := fmt.Sprintf("%s %d: %v", kind, b.Number, b.Site)
	if _, namesIt := b.Site.(debugger.Start); b.Function != "" && !namesIt {
		text += " in @" + symbol.Short(b.Function)
	}
	if b.Condition != nil {
		text += " if " + b.Condition.String()
	}
	return text
}

func (s *Session) setBreakpoint(c *call) error { return s.add(c, debugger.Breakpoint{}, false) }
func (s *Session) setTemporary(c *call) error {
	return s.add(c, debugger.Breakpoint{Temporary: true}, false)
}
func (s *Session) watch(c *call) error { return s.add(c, debugger.Breakpoint{}, true) }

func (s *Session) add(c *call, b debugger.Breakpoint, watch bool) error {
	at, err := s.parseBreakpoint(c.args, &b)
	if err != nil {
		return err
	}
	at.watch = watch
	return s.breakAt(c, b, at)
}

func (s *Session) breakAt(c *call, b debugger.Breakpoint, at location) (err error) {
	if b.Site, err = s.siteOf(c, &b, at); err != nil {
		return err
	}
	c.printf("%s\n", describe(s.core.Break(b)))
	return nil
}

func (s *Session) listBreakpoints(c *call) error {
	all := s.core.Breakpoints()
	if len(all) == 0 {
		c.printf("There are no breakpoints.\n")
	}
	for _, b := range all {
		c.printf("%s (hit %s", describe(b), view.Count(b.Hits, "time"))
		if b.Ignored > 0 {
			c.printf(", ignores the next %d", b.Ignored)
		}
		if b.Disabled {
			c.printf(", disabled")
		}
		c.printf(")\n")
	}
	return nil
}

// numbered returns the breakpoints that some words name, or none if a word is wrong.
func (s *Session) numbered(words ...string) ([]debugger.Breakpoint, error) {
	known := s.breakpointNumbers(nil)
	for _, word := range words {
		if !slices.Contains(known, word) {
			return nil, fmt.Errorf("there is no breakpoint %s; `breakpoints` lists them", word)
		}
	}
	return slices.DeleteFunc(s.core.Breakpoints(), func(b debugger.Breakpoint) bool {
		return !slices.Contains(words, "all") && !slices.Contains(words, strconv.Itoa(b.Number))
	}), nil
}

func (s *Session) breakpointNumbers([]string) []string {
	words := []string{"all"}
	for _, b := range s.core.Breakpoints() {
		words = append(words, strconv.Itoa(b.Number))
	}
	return words
}

func (s *Session) deleteBreakpoints(c *call) error {
	chosen, err := s.numbered(strings.Fields(c.args)...)
	if err != nil {
		return err
	}
	return s.remove(c, chosen)
}

func (s *Session) remove(c *call, chosen []debugger.Breakpoint) error {
	for _, b := range chosen {
		s.core.Delete(b.Number)
		c.printf("%s (deleted)\n", describe(b))
	}
	return nil
}

// enable returns the handler that switches breakpoints on or off.
func enable(on bool, done string) handler {
	return func(s *Session, c *call) error {
		chosen, err := s.numbered(strings.Fields(c.args)...)
		for _, b := range chosen {
			s.core.Enable(b.Number, on)
			c.printf("%s (%s)\n", describe(b), done)
		}
		return err
	}
}

func (s *Session) ignore(c *call) error {
	number, rest := cutWord(c.args)
	count, err := strconv.Atoi(rest)
	if err != nil || count < 0 {
		return errors.New("usage: ignore N COUNT, with a COUNT from 0 up")
	}
	chosen, err := s.numbered(number)
	for _, b := range chosen {
		s.core.Ignore(b.Number, count)
		c.printf("%s (ignores the next %d)\n", describe(b), count)
	}
	return err
}
