package command

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"wavestep/session/debugger"
	"wavestep/session/view"
)

// Request is a command that the screen gives with typed arguments. It is recorded as
// the line that a user would type for it, and does what that line does.
type Request func(*Session) (line string, run func(*call) error)

// Run carries out a request, as [Session.Do] does a line.
func (s *Session) Run(ctx context.Context, request Request) Result {
	line, run := request(s)
	return s.perform(ctx, line, run)
}

// Plain asks for a command without arguments.
func Plain(name Name) Request {
	return func(s *Session) (string, func(*call) error) {
		return string(name), func(c *call) error { return s.invoke(c, named(name), "") }
	}
}

// Reversed asks for a move backwards.
func Reversed(name Name) Request {
	return func(s *Session) (string, func(*call) error) {
		return "rev " + string(name), func(c *call) error {
			c.direction = debugger.Backward
			return s.invoke(c, named(name), "")
		}
	}
}

// Goto asks for a jump to an event of the current function.
func Goto(seq int) Request {
	return func(s *Session) (string, func(*call) error) {
		return fmt.Sprint("goto ", seq), func(c *call) error { return s.jump(c, seq) }
	}
}

// GotoEdge asks for a jump to the first or the last event of the current function.
func GotoEdge(direction debugger.Direction) Request {
	return func(s *Session) (string, func(*call) error) {
		return "goto " + edgeNames[direction], func(c *call) error { return s.jump(c, direction.LastOf(s.core.Timeline())) }
	}
}

// GotoPass asks for a jump to the start of a pass.
func GotoPass(pass view.Pass) Request {
	return func(s *Session) (string, func(*call) error) {
		return "goto " + s.View().SpellRun(pass.Name, pass), func(c *call) error { return s.jump(c, pass.Begin) }
	}
}

// TurnTo asks for a jump to the start of a function.
func TurnTo(f debugger.Function) Request {
	return func(s *Session) (string, func(*call) error) {
		return `function "` + f.Name + `"`, func(c *call) error { return s.turnTo(c, f) }
	}
}

// Why asks for the explanation of a line of the current function.
func Why(ref view.Ref) Request {
	return func(s *Session) (string, func(*call) error) {
		return "why " + s.spell(ref), func(c *call) error { return c.explain(s.View().Why(ref)) }
	}
}

// WhyPeak asks for the explanation of the register peak.
func WhyPeak() Request {
	return func(s *Session) (string, func(*call) error) {
		return "why peak", func(c *call) error { return c.explain(s.View().WhyPeak()) }
	}
}

// Watch asks for a watch on a line of the current function.
func Watch(ref view.Ref) Request {
	return func(s *Session) (string, func(*call) error) {
		name := s.spell(ref)
		return "watch " + name, func(c *call) error { return s.breakAt(c, debugger.Breakpoint{}, location{value: name, watch: true}) }
	}
}

// ToggleBreakpoint asks for a breakpoint on an instruction or a block of the current function, or deletes those that it has.
func ToggleBreakpoint(ref view.Ref) Request {
	return func(s *Session) (string, func(*call) error) {
		if existing := s.core.BreakpointsOn(ref); existing != nil {
			return s.deleting(existing)
		}
		v := s.View()
		at := location{value: s.spell(ref)}
		line := "break " + at.value
		if v.IsBlock(ref) && !s.IsFinishedCode() {
			at = location{keyword: "block", name: v.BlockName(ref)}
			line = "break block " + at.name
		}
		var b debugger.Breakpoint
		if len(s.core.Functions()) > 1 {
			b.Function = v.Function()
			line += ` in @"` + b.Function + `"`
		}
		return line, func(c *call) error { return s.breakAt(c, b, at) }
	}
}

func (s *Session) deleting(breakpoints []debugger.Breakpoint) (string, func(*call) error) {
	numbers := make([]string, len(breakpoints))
	for i, b := range breakpoints {
		numbers[i] = strconv.Itoa(b.Number)
	}
	return "delete " + strings.Join(numbers, " "), func(c *call) error { return s.remove(c, breakpoints) }
}
