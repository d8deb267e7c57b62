package command

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/suggest"
	"wavestep/session/debugger"
	"wavestep/session/symbol"
)

// move returns the handler that takes as many strides as its argument says.
func move(stride debugger.Stride) handler {
	return func(s *Session, c *call) error {
		count := 1
		if c.args != "" {
			var err error
			if count, err = strconv.Atoi(c.args); err != nil || count < 1 {
				return fmt.Errorf("%q is not a count from 1 up", c.args)
			}
		}
		stride := stride
		if stride == debugger.ToRewrite && s.Execution() == nil && s.View().Inferred() {
			stride = debugger.ToInstruction // LLVM's dumps show edits, and no rewrites.
		}
		stop, err := s.core.Move(c, stride, c.direction, count)
		return s.arrive(c, stop, err)
	}
}

// resume is `continue`.
func (s *Session) resume(c *call) error {
	stop, err := s.core.Continue(c, c.direction)
	return s.arrive(c, stop, err)
}

func (s *Session) arrive(c *call, stop debugger.Stop, err error) error {
	if err != nil {
		return err
	}
	if t := s.Execution(); t != nil {
		s.arriveInExecution(c, t, stop)
		return nil
	}
	for _, b := range stop.Hit {
		c.printf("%s (hit)\n", describe(b))
	}
	c.printf("%s", s.Where())
	unit := "event"
	if s.IsFinishedCode() {
		unit = "instruction"
	}
	if stop.AtEdge && c.direction == debugger.Backward {
		c.printf("This is the first %s.\n", unit)
	} else if stop.AtEdge {
		c.printf("This is the last %s.\n", unit)
	}
	return nil
}

var edgeNames = map[debugger.Direction]string{debugger.Backward: "start", debugger.Forward: "end"}

// jumpTo is `goto`.
func (s *Session) jumpTo(c *call) error {
	v := s.View()
	for direction, name := range edgeNames {
		if c.args == name {
			return s.jump(c, direction.LastOf(s.core.Timeline()))
		}
	}
	seq, err := strconv.Atoi(c.args)
	pass := v.FindPass(c.args)
	switch last := s.core.Timeline().Len() - 1; {
	case pass >= 0:
		seq = v.Passes()[pass].Begin
	case slices.Contains(s.core.Target().PassNames(), strings.TrimRight(c.args, "#0123456789")) || slices.Contains(s.core.Target().PassNames(), c.args):
		return fmt.Errorf("%s has no events in @%s; `print timeline` lists the passes that have", c.args, s.shortName())
	case strings.Trim(c.args, "-0123456789") != "":
		return suggest.Unknown("pass", c.args, s.destinations(), "goto takes the number of an event, start, end or a pass")
	case err != nil || seq < 0 || seq > last:
		return fmt.Errorf("there is no event %s; those of @%s go from 0 to %d", c.args, s.shortName(), last)
	}
	return s.jump(c, seq)
}

func (s *Session) jump(c *call, seq int) error {
	s.core.Timeline().Goto(seq)
	return s.arrive(c, debugger.Stop{}, nil)
}

func (s *Session) destinations() []string {
	names := []string{"start", "end"}
	for _, pass := range s.View().Passes() {
		names = append(names, pass.Name, pass.Label)
	}
	return names
}

func (s *Session) function(c *call) error {
	if c.args == "" {
		for _, f := range s.core.Functions() {
			c.printf("%s @%s", cursorMark(f == s.core.Function()), symbol.Full(f.Name))
			if symbol.Full(f.Name) != f.Name {
				c.printf("  %s", f.Name)
			}
			c.printf("\n")
		}
		return nil
	}
	f, err := s.core.Find(c.args)
	if err != nil {
		return err
	}
	return s.turnTo(c, f)
}

func (s *Session) turnTo(c *call, f debugger.Function) error {
	return s.arrive(c, debugger.Stop{}, s.core.Goto(c, f, 0))
}

func (s *Session) functionNames() (names []string) {
	for _, f := range s.core.Functions() {
		names = append(names, f.Name, symbol.Shortest(f.Name))
	}
	return names
}

// shortName returns that of the current function, for people.
func (s *Session) shortName() string { return symbol.Short(s.View().Function()) }
