package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/session/binary"
	"wavestep/session/check"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/draft"
	"wavestep/session/execution"
	"wavestep/session/view"
)

// This file adapts the commands to the execution of a launch.

// executionOnly has the commands that nothing else has.
var executionOnly = []Name{Compilation, "wave", "lane"}

// onExecution has all its commands, with what differs in them.
var onExecution map[Name]Command

func init() {
	places := first(func(s *Session) []string { return append(s.Execution().Labels(), "finding") })
	subjects := func(s *Session) []string {
		return slices.Concat(s.Execution().RegisterNames(), s.Execution().Values(), []string{"buffer", "lds", "scratch"})
	}
	onExecution = map[Name]Command{
		"step":     {Help: "execute one instruction of the wave"},
		"next":     {Help: "go to the wave's next source line, over calls"},
		"finish":   {Help: "go out of the call, or to the wave's last instruction"},
		"continue": {Help: "go to the next breakpoint in any wave, or to the end"},
		"goto": {Args: "SEQ|start|end", Help: "go to where so many instructions have run", run: (*Session).jumpInExecution,
			complete: first(func(*Session) []string { return []string{"start", "end"} })},
		"break":  {Help: "stop before a line, a label, an opcode or a finding", more: executionBreakHelp, run: breakInExecution(debugger.Breakpoint{}, false), complete: places},
		"tbreak": {more: executionBreakHelp, run: breakInExecution(debugger.Breakpoint{Temporary: true}, false), complete: places},
		"watch": {Args: "WHAT [if COND]", Help: "stop after a register changes, or memory is written", more: executionWatchHelp,
			run: breakInExecution(debugger.Breakpoint{}, true), complete: first(subjects)},
		"print": {Args: "WHAT [FORMAT]", Help: "show registers, a value, memory or a pane as text", more: executionPrintHelp, run: (*Session).printInExecution,
			complete: func(s *Session, before []string) []string {
				if len(before) > 0 {
					return execution.FormatNames[:]
				}
				return append(subjects(s), executionTopicNames()...)
			}},
		"why": {Args: "WHAT", Help: "walk back through the instructions that made a register or a dword", more: subjectHelp, run: (*Session).whyInExecution, complete: first(subjects)},
		Leave: {Help: "go back to where the compilation, or the listing, was left", run: (*Session).leaveExecution},
	}
	for _, name := range slices.Concat(executionOnly, []Name{Run, "rev", Breakpoints, "delete", "disable", "enable", "ignore", "record", "note", "source", "help", Quit}) {
		onExecution[name] = Command{complete: named(name).complete}
	}
}

// lastRun is what `run` chose last.
type lastRun struct {
	target   *execution.Target
	compiler compiler.Compiler
	launch   int    // from 1, or 0 for an input that was made
	function string // which that was made for
	// leftAt is the function in which the compilation went on. From there `run` returns.
	leftAt string
	// difference, if set, takes the place of the target until `run` has opened it.
	difference *check.Execution
}

// Plan sets the inputs of `run`, `check` and `compare`, before any command.
// Finished code has nothing else to do with a launch, so its execution starts at once.
func (s *Session) Plan(ctx context.Context, plan execution.Plan) error {
	s.plan = plan
	if plan.Launches == nil || !s.IsFinishedCode() {
		return nil
	}
	c := &call{Context: ctx}
	if s.only == "" {
		c.args = "1"
	}
	return s.run(c)
}

// Execution returns the current timeline if it is that of a launch, and otherwise nil.
func (s *Session) Execution() *execution.Timeline {
	t, _ := s.core.Timeline().(*execution.Timeline)
	return t
}

func (s *Session) run(c *call) (err error) {
	next, function := s.lastRun, s.View().Function()
	stays := s.Execution() != nil || next.leftAt == function
	switch number, notNumber := strconv.Atoi(c.args); {
	case c.args != "" && s.plan.Launches == nil:
		return errors.New("run takes the number of a launch only with --launch")
	case c.args != "" && (notNumber != nil || number < 1 || number > len(s.plan.Launches)):
		return fmt.Errorf("there is no launch %s; they go from 1 to %d", c.args, len(s.plan.Launches))
	case c.args != "":
		next = lastRun{launch: number}
	case !stays:
		next = lastRun{launch: s.plan.Choose(function), function: function}
	}
	fresh := next.target == nil || next.compiler != s.Compiler()
	if next.difference != nil && next.compiler == s.Compiler() {
		next.target, err = execution.Checked(s.Compiler(), next.difference, "This runs on the input for which `check` found the difference")
	} else if fresh {
		s.core.Busy("preparing the launch")
		defer s.core.Busy("")
		next.target, err = s.targetFor(c, next)
	}
	if err != nil {
		return err
	}
	restarts := s.Execution() != nil
	if err := s.core.Run(c, next.target); err != nil {
		return err
	}
	next.compiler, next.difference = s.Compiler(), nil
	s.lastRun = next
	t := s.Execution()
	t.Adopt(s.core.Breakpoints())
	if restarts {
		t.Goto(0)
	}
	if fresh {
		c.printf("%s", t.About())
	}
	c.printf("%s", s.Where())
	return nil
}

func (s *Session) targetFor(ctx context.Context, run lastRun) (*execution.Target, error) {
	code, finished := s.Compiler().(*binary.File)
	if !finished || run.launch > 0 {
		return s.plan.Target(ctx, s.Compiler(), run.launch, run.function)
	}
	program, name, err := code.Link(run.function)
	if err != nil {
		return nil, err
	}
	kernel := program.Kernel(name)
	if kernel == nil {
		return nil, fmt.Errorf("@%s is no kernel, so it cannot be launched; `function` chooses one", s.shortName())
	}
	signature, err := draft.OfCode(program, kernel)
	if err != nil {
		return nil, fmt.Errorf("%w; --launch gives one", err)
	}
	l, _ := draft.Launch(signature, execution.Simulate(code)) // what it met is among the findings
	return s.plan.Drafted(code, l)
}

// noteDifference has the next `run` from here use the input of a check's finding.
func (s *Session) noteDifference(c *call, e *check.Execution, function string) {
	s.lastRun = lastRun{compiler: s.Compiler(), launch: e.Number, function: function, leftAt: s.View().Function(), difference: e}
	c.printf("`run` executes the code on that input.\n")
}

func (s *Session) backToCompilation() {
	s.core.Return()
	s.lastRun.leftAt = s.View().Function()
}

func (s *Session) leaveExecution(c *call) error {
	s.backToCompilation()
	c.printf("%s", s.Where())
	return nil
}

// toOrigin is `compilation`.
func (s *Session) toOrigin(c *call) error {
	f, seq, err := s.Execution().Origin()
	if err != nil {
		return err
	}
	s.core.Return()
	if f, err = s.core.Find(f.Name); err == nil {
		err = s.core.Goto(c, f, seq)
	}
	if err != nil {
		return errors.Join(err, s.core.Run(c, s.lastRun.target))
	}
	s.lastRun.leftAt = s.View().Function()
	c.printf("%s", s.Where())
	return nil
}

// arriveInExecution is [Session.arrive] for it.
func (s *Session) arriveInExecution(c *call, t *execution.Timeline, stop debugger.Stop) {
	for _, b := range stop.Hit {
		c.printf("%s (hit)\n%s", describe(b), t.Attend(b))
	}
	c.printf("%s%s", s.Where(), t.Ending())
	if stop.AtEdge && t.Cursor() == 0 {
		c.printf("This is the start of the launch.\n")
	}
}

func (s *Session) jumpInExecution(c *call) error {
	t := s.Execution()
	for direction, name := range edgeNames {
		if c.args == name {
			return s.jump(c, direction.LastOf(t))
		}
	}
	seq, err := strconv.Atoi(c.args)
	if err != nil || seq < 0 || seq >= t.Len() {
		return fmt.Errorf("goto takes start, end, or a number of instructions from 0 to %d, not %q", t.Len()-1, c.args)
	}
	return s.jump(c, seq)
}

func (s *Session) chooseWave(c *call) error {
	t, words := s.Execution(), strings.Fields(c.args)
	if len(words) == 0 {
		return printWaves(t, c)
	}
	id, usage := t.Wave(), errors.New("usage: wave [GROUP] N, where GROUP is a number or X,Y,Z")
	var err error
	if id.Index, err = strconv.Atoi(words[len(words)-1]); err != nil || len(words) > 2 {
		return usage
	}
	if len(words) == 2 {
		parts, groups, stride := strings.Split(words[0], ","), t.Groups(), 1
		id.Group = 0
		for d, part := range parts {
			n, err := strconv.Atoi(part)
			if err != nil || d >= len(groups) {
				return usage
			} else if len(parts) > 1 && (n < 0 || n >= int(groups[d])) {
				return fmt.Errorf("there is no group %s; the launch has %v", words[0], groups)
			}
			id.Group, stride = id.Group+n*stride, stride*int(groups[d])
		}
	}
	before := t.Cursor()
	if err := t.ChooseWave(c, id); err != nil {
		return err
	}
	if t.Cursor() != before {
		c.printf("One group runs at a time, so the cursor has moved to that one.\n")
	}
	c.printf("%s", s.Where())
	return nil
}

func (s *Session) chooseLane(c *call) error {
	t := s.Execution()
	if c.args != "" {
		lane, err := strconv.Atoi(c.args)
		if err != nil {
			return fmt.Errorf("%q is not the number of a lane", c.args)
		}
		if err := t.ChooseLane(lane); err != nil {
			return err
		}
	}
	c.printf("%v, %s\n", t.Wave(), t.WorkItem())
	return nil
}

// breakInExecution returns the handler that reads "WHERE [in @FUNCTION] [if COND]".
func breakInExecution(template debugger.Breakpoint, watch bool) handler {
	return func(s *Session, c *call) (err error) {
		t, b := s.Execution(), template
		var words []string
		var function string
		word, rest := cutWord(c.args)
		for ; word != "" && word != "if"; word, rest = cutWord(rest) {
			if word != "in" {
				words = append(words, word)
			} else if function, rest = cutWord(rest); function == "" {
				return errors.New("`in` needs a function after it")
			}
		}
		if word == "if" {
			if b.Condition, err = t.NewCondition(rest); err != nil {
				return err
			}
		}
		if words == nil {
			words = []string{"*"}
		}
		if b.Site, err = t.NewSite(words, watch, function); err != nil {
			return err
		}
		if words[0] == "finding" && t.Findings() == nil {
			c.printf("This launch has no finding.\n")
		}
		c.printf("%s\n", describe(s.core.Break(b)))
		return nil
	}
}

// BreakpointsAt returns the numbers of the execution's breakpoints on an instruction.
func (s *Session) BreakpointsAt(pc int) (numbers []string) {
	for _, b := range s.core.Breakpoints() {
		if execution.StopsAt(b, pc) {
			numbers = append(numbers, strconv.Itoa(b.Number))
		}
	}
	return numbers
}

func (s *Session) whyInExecution(c *call) error {
	s.core.Busy("going back through the launch")
	defer s.core.Busy("")
	why, causes, err := s.Execution().Why(c, strings.Fields(c.args))
	if err != nil {
		return err
	}
	return cmp.Or(c.explain(why), c.give(causes))
}

func subjectHelp() string {
	return view.Columns(
		"REGISTER\tv12, a0, s3, s[4:5], exec, vcc, scc or m0",
		"%VALUE\tan IR value, in wavestep's own code",
		"buffer N OFFSET\tthe dword at that byte of argument N",
		"lds OFFSET\tthat of the group's LDS",
		"scratch OFFSET\tthat of the lane's scratch memory")
}

func conditionHelp() string {
	return "\nFields for COND: " + strings.Join(execution.FieldNames(), " ") + ", and the registers as unsigned numbers;" +
		"\nint(v1), float(v1) and half(v1) read their bits otherwise. One active lane that passes is enough.\n"
}

func executionWatchHelp() string {
	return subjectHelp() + conditionHelp() + "For example: watch v12 if lane == 5 && float(v12) < 0\n"
}

func executionBreakHelp() string {
	return view.Columns(
		"finding\tthe access of each race or fault",
		"FILE:LINE\twhere a line of the source, or of the input, starts",
		"LABEL, @FUNCTION\tthe instruction there",
		"N, 0xADDRESS\tthe instruction with that number in `print asm`, or at that address",
		"OPCODE\tinstructions by mnemonic; * and ? are wildcards, as in ds_write*",
		"%VALUE\tthe instruction that makes it",
		"WHERE in @FUNCTION\tonly in that function") +
		conditionHelp() + "For example: break s_barrier if group == 2 && wave == 1\n"
}

func runHelp() string {
	return "With --launch it takes launch N, or else the first of the current function. Without, it makes\n" +
		"an input as `check` does, or for machine code as `wavestep launch` does.\n" +
		"After `check` has found a difference in machine code, it takes that input.\n"
}
