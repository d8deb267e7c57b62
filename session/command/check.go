package command

import (
	"fmt"

	"wavestep/session/check"
)

// check checks the current function, or all, and goes to what it finds.
func (s *Session) check(c *call) error {
	options := s.plan.Check(s.Compiler(), s.core.Function().Name)
	switch {
	case c.args != "" && c.args != "all":
		return fmt.Errorf("check takes nothing or `all`, not %q; a launch file goes after --launch", c.args)
	case c.args == "all" && !s.core.Entered():
		options.Function = s.only
	}
	s.core.Busy("checking")
	defer s.core.Busy("")
	verdict, err := check.Compiler(c, s.Compiler(), options)
	if err != nil {
		return err
	}
	c.printf("%v", verdict)
	if verdict.Event == nil {
		return c.give(verdict)
	}
	f, err := s.core.Find(verdict.Event.Function)
	if err != nil { // a callee that this session leaves out
		c.printf("to go there, open the file without --function\n")
	} else if err := s.core.Goto(c, f, verdict.Event.Seq); err != nil {
		return err
	}
	if verdict.Execution != nil {
		s.noteDifference(c, verdict.Execution, verdict.Event.Function)
	}
	return c.give(verdict)
}
