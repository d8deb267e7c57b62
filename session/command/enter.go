package command

import (
	"errors"

	"wavestep/session/compiler"
)

// Notice returns what a user must know to read the current timeline, or "".
func (s *Session) Notice() string {
	if s.core.Entered() {
		return "This is wavestep's version of the pass, on LLVM's input; `leave` goes back."
	}
	return s.core.Timeline().Notice()
}

func enterable(s *Session, _ Name) error {
	if s.core.Entered() {
		return errors.New("this is wavestep's version already; `leave` goes back")
	}
	if _, ok := s.core.Timeline().(compiler.Enterable); !ok {
		return errors.New("enter leads from LLVM's CodeGenPrepare into wavestep's; open a file with --llvm, or a log")
	}
	return nil
}

func (s *Session) enter(c *call) error {
	rerun, err := s.core.Timeline().(compiler.Enterable).Rerun(c.args)
	if err != nil {
		return err
	}
	if err := s.core.Enter(c, rerun.Compiler); err != nil {
		return err
	}
	same := len(rerun.Diff.Lines) == 0
	switch {
	case same:
		c.printf("wavestep's %s and LLVM's end in the same IR.\n", rerun.Pass)
	case rerun.SameWithBugs:
		c.printf("wavestep's %s and LLVM's end in different IR, and in the same after `set bugs llvm22`.\n%v", rerun.Pass, rerun.Diff)
	default:
		c.printf("wavestep's %s and LLVM's end in different IR.\n%v", rerun.Pass, rerun.Diff)
	}
	c.printf("%s", s.Where())
	return c.give(map[string]bool{"same": same, "same_with_bugs": same || rerun.SameWithBugs})
}

func entered(s *Session, _ Name) error {
	if !s.core.Entered() {
		return errors.New("there is nothing to leave; it takes back `enter`")
	}
	return nil
}

func (s *Session) leave(c *call) error {
	s.core.Leave()
	c.printf("%s", s.Where())
	return nil
}

func hasDumps(s *Session, _ Name) error {
	if _, ok := s.core.Timeline().(compiler.Dumper); !ok {
		return errors.New("only LLVM's timelines have dumps; see `print ir` and `print mir`")
	}
	return nil
}

func (s *Session) dump(c *call) error { return s.core.Timeline().(compiler.Dumper).WriteDump(&c.out) }
