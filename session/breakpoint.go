package session

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/session/view"
)

type breakpoint struct {
	number    int
	where     string
	function  string // the only one that it holds in, or ""
	on        trigger
	values    func(*view.Viewer) []view.Ref // what it is on, if that is a value
	condition *condition

	watch, temporary, disabled, spent bool
	ignored, hit                      int // how many more times to pass it; how often it was met
}

func (b breakpoint) holdsIn(v *view.Viewer) bool {
	return b.function == "" || b.function == v.Function()
}

// hits reports whether an event meets the breakpoint.
func (b *breakpoint) hits(v *view.Viewer, seq int) (bool, error) {
	if b.disabled || !b.holdsIn(v) || !b.on(v, seq) {
		return false, nil
	}
	if b.condition == nil {
		return true, nil
	}
	return b.condition.holds(v.Word(seq))
}

// pass counts a hit, and reports whether it stops the cursor.
func (b *breakpoint) pass() bool {
	if b.hit++; b.ignored > 0 {
		b.ignored--
		return false
	}
	b.spent = b.temporary
	return true
}

func (b breakpoint) String() string {
	kind := "Breakpoint"
	if b.watch {
		kind = "Watch"
	} else if b.temporary {
		kind = "Temporary breakpoint"
	}
	text := fmt.Sprintf("%s %d: %s", kind, b.number, b.where)
	if b.function != "" && b.where[0] != '@' {
		text += " in @" + b.function
	}
	if b.condition != nil {
		text += " if " + b.condition.text
	}
	return text
}

func (s *Session) setBreakpoint(c *call) error { return s.add(c, breakpoint{}) }
func (s *Session) setTemporary(c *call) error  { return s.add(c, breakpoint{temporary: true}) }
func (s *Session) watch(c *call) error         { return s.add(c, breakpoint{watch: true}) }

func (s *Session) add(c *call, b breakpoint) error {
	if err := s.parseBreakpoint(c, &b); err != nil {
		return err
	}
	s.numbered++
	b.number = s.numbered
	s.breakpoints = append(s.breakpoints, b)
	c.printf("%v\n", b)
	return nil
}

func (s *Session) listBreakpoints(c *call) error {
	if len(s.breakpoints) == 0 {
		c.printf("There are no breakpoints.\n")
	}
	for _, b := range s.breakpoints {
		c.printf("%v (hit %s", b, view.Count(b.hit, "time"))
		if b.ignored > 0 {
			c.printf(", ignores the next %d", b.ignored)
		}
		if b.disabled {
			c.printf(", disabled")
		}
		c.printf(")\n")
	}
	return nil
}

// change applies an edit to the breakpoints that some words name, or to none if a word is wrong.
func (s *Session) change(c *call, words []string, verb string, edit func(*breakpoint)) error {
	known := s.breakpointNumbers(nil)
	for _, word := range words {
		if !slices.Contains(known, word) {
			return fmt.Errorf("there is no breakpoint %s; `breakpoints` lists them", word)
		}
	}
	for i := range s.breakpoints {
		if b := &s.breakpoints[i]; slices.Contains(words, "all") || slices.Contains(words, strconv.Itoa(b.number)) {
			edit(b)
			c.printf("%v (%s)\n", b, verb)
		}
	}
	s.breakpoints = slices.DeleteFunc(s.breakpoints, func(b breakpoint) bool { return b.spent })
	return nil
}

func (s *Session) breakpointNumbers([]string) []string {
	words := []string{"all"}
	for _, b := range s.breakpoints {
		words = append(words, strconv.Itoa(b.number))
	}
	return words
}

func (s *Session) deleteBreakpoints(c *call) error {
	return s.change(c, strings.Fields(c.args), "deleted", func(b *breakpoint) { b.spent = true })
}

func (s *Session) disable(c *call) error {
	return s.change(c, strings.Fields(c.args), "disabled", func(b *breakpoint) { b.disabled = true })
}

func (s *Session) enable(c *call) error {
	return s.change(c, strings.Fields(c.args), "enabled", func(b *breakpoint) { b.disabled = false })
}

func (s *Session) ignore(c *call) error {
	number, rest := cutWord(c.args)
	count, err := strconv.Atoi(rest)
	if err != nil || count < 0 {
		return errors.New("usage: ignore N COUNT, with a COUNT from 0 up")
	}
	return s.change(c, []string{number}, fmt.Sprint("ignores the next ", count), func(b *breakpoint) { b.ignored = count })
}

// stopCache is where the enabled breakpoints are in one timeline.
type stopCache struct {
	viewer  *view.Viewer
	numbers []int
	seqs    []int
}

// Stops returns, in order, the events of the current function that an enabled
// breakpoint is on. The caller must not change the slice.
func (s *Session) Stops() []int {
	var numbers []int
	for _, b := range s.breakpoints {
		if !b.disabled {
			numbers = append(numbers, b.number)
		}
	}
	if s.stops.viewer != s.viewer || !slices.Equal(s.stops.numbers, numbers) {
		s.stops = stopCache{viewer: s.viewer, numbers: numbers}
		for seq := 0; numbers != nil && seq < s.viewer.Len(); seq++ {
			// `continue` reports a condition that fails.
			if slices.ContainsFunc(s.breakpoints, func(b breakpoint) bool { hit, _ := b.hits(s.viewer, seq); return hit }) {
				s.stops.seqs = append(s.stops.seqs, seq)
			}
		}
	}
	return s.stops.seqs
}

// breakpointsOn returns the numbers of the breakpoints and watches on a line of the current function.
func (s *Session) breakpointsOn(ref view.Ref) (numbers []string) {
	v := s.viewer
	for _, b := range s.breakpoints {
		onBlock := strings.HasPrefix(b.where, "block ") && v.IsBlock(ref) && b.where == "block "+v.BlockName(ref)
		if b.holdsIn(v) && (onBlock || b.values != nil && slices.Contains(b.values(v), ref)) {
			numbers = append(numbers, strconv.Itoa(b.number))
		}
	}
	return numbers
}

// HasBreakpoint reports whether a breakpoint or a watch is on an instruction or a block.
func (s *Session) HasBreakpoint(ref view.Ref) bool { return s.breakpointsOn(ref) != nil }

// ToggleCommand returns the command that sets a breakpoint on an instruction or
// a block of the current function, or deletes those that it has.
func (s *Session) ToggleCommand(ref view.Ref) string {
	if numbers := s.breakpointsOn(ref); numbers != nil {
		return "delete " + strings.Join(numbers, " ")
	}
	where := s.viewer.Spell(ref)
	if s.viewer.IsBlock(ref) {
		where = "block " + s.viewer.BlockName(ref)
	}
	if len(s.functions) > 1 {
		where += ` in @"` + s.viewer.Function() + `"`
	}
	return "break " + where
}
