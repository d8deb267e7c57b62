package command

import (
	"fmt"
	"slices"
	"strings"

	"wavestep/ir/suggest"
	"wavestep/session/debugger"
	"wavestep/session/view"
)

// Name is that of a command.
type Name string

// The commands that the screen has keys for, besides the moves.
const (
	Breakpoints Name = "breakpoints"
	Skip        Name = "skip"
	Compare     Name = "compare"
	Enter       Name = "enter"
	Leave       Name = "leave"
	Run         Name = "run"
	Compilation Name = "compilation"
	Quit        Name = "quit"
)

type handler func(*Session, *call) error

// Command is one row of the table that feeds the prompt, the keys, help and scripts.
type Command struct {
	Name Name
	Args string // the arguments; those in brackets are optional
	Help string
	// Key runs the command without arguments, and ReverseKey does so backwards. Either may be empty.
	Key, ReverseKey string

	aliases  []string
	more     func() string // what `help NAME` adds
	run      handler
	complete func(s *Session, before []string) []string // the words that may follow some others
	// external marks a command that uses files. A replay shows its record, and does not run it.
	external bool
	// needs, if set, says why the current target lacks the command.
	needs func(*Session, Name) error
}

// usage returns the name with its arguments.
func (c Command) usage() string { return strings.TrimSpace(string(c.Name) + " " + c.Args) }

var commands []Command

// The table is filled here, because some of its handlers read it.
func init() {
	commands = []Command{
		{Name: "step", aliases: []string{"s"}, Args: "[N]", Key: "s", ReverseKey: "S", Help: "go to the next event", run: move(debugger.ToEvent)},
		{Name: "next", aliases: []string{"n"}, Args: "[N]", Key: "n", ReverseKey: "N", Help: "go to the next visited instruction", run: move(debugger.ToInstruction)},
		{Name: "rewrite", Args: "[N]", Key: "r", ReverseKey: "R", Help: "go to the next rewrite", run: move(debugger.ToRewrite)},
		{Name: "finish", aliases: []string{"fin"}, Key: "f", ReverseKey: "F", Help: "go to the end of the pass", run: move(debugger.ToPassEdge)},
		{Name: "continue", aliases: []string{"c"}, Key: "c", ReverseKey: "C", Help: "go to the next breakpoint, in later functions too", run: (*Session).resume},
		{Name: "rev", Args: "COMMAND", Help: "do one of those backwards", run: (*Session).reverse, complete: first((*Session).reversible)},
		{Name: "goto", Args: "SEQ|start|end|PASS", Help: "jump within this function", run: (*Session).jumpTo, complete: first((*Session).destinations)},
		{Name: "function", Args: "[NAME]", Help: "jump to a function, or list them", run: (*Session).function, complete: first((*Session).functionNames)},

		{Name: "break", aliases: []string{"b"}, Args: "WHERE [if COND]", Help: "set a breakpoint on a kind of event, a pass, a value, a line, a block or a rule",
			more: breakHelp, run: (*Session).setBreakpoint, complete: (*Session).completeBreak},
		{Name: "tbreak", Args: "WHERE [if COND]", Help: "set a breakpoint that stops once", more: breakHelp, run: (*Session).setTemporary, complete: (*Session).completeBreak},
		{Name: "watch", Args: "%VALUE [if COND]", Help: "stop when a value is made, changed, replaced or erased", run: (*Session).watch, complete: first(valueNames)},
		{Name: Breakpoints, Help: "list the breakpoints", run: (*Session).listBreakpoints},
		{Name: "delete", Args: "N...|all", Help: "delete breakpoints", run: (*Session).deleteBreakpoints, complete: (*Session).breakpointNumbers},
		{Name: "disable", Args: "N...|all", Help: "switch breakpoints off", run: enable(false, "disabled"), complete: (*Session).breakpointNumbers},
		{Name: "enable", Args: "N...|all", Help: "switch them on again", run: enable(true, "enabled"), complete: (*Session).breakpointNumbers},
		{Name: "ignore", Args: "N COUNT", Help: "pass a breakpoint so many times", run: (*Session).ignore, complete: (*Session).breakpointNumbers},

		{Name: "print", aliases: []string{"p"}, Args: "WHAT|%VALUE", Help: "show a pane or a value as text", more: printHelp, run: (*Session).print,
			complete: first(func(s *Session) []string { return append(namesOf(topics), valueNames(s)...) })},
		{Name: "why", aliases: []string{"w"}, Args: "[%VALUE|LINE|peak]", Help: "explain a value, a line of `print asm` or the register peak", run: (*Session).why,
			complete: first(func(s *Session) []string { return append([]string{"peak"}, valueNames(s)...) })},

		{Name: Skip, Help: "run again without the rewrite at the cursor, or LLVM's pass, or with it once more", needs: recompiles, run: (*Session).skip},
		{Name: "set", Args: "[OPTION VALUE]", Help: "run again with another option, or list the options", needs: recompiles, run: (*Session).set, complete: completeSetting},
		{Name: Compare, Args: "[OPTION VALUE]", Help: "show what skip and set have changed, or what an option would", needs: recompiles, run: (*Session).compare, complete: completeSetting},
		{Name: "check", Args: "[all]", Help: "go to the first event that breaks this function, or any, or changes what it computes", run: (*Session).check,
			complete: first(func(*Session) []string { return []string{"all"} })},
		{Name: "reset", Help: "take back every skip and set", needs: recompiles, run: (*Session).reset},

		{Name: Enter, Args: "[late]", Key: "i", Help: "step from LLVM's CodeGenPrepare into ours, on the same input", needs: enterable, run: (*Session).enter},
		{Name: Leave, Key: "I", Help: "go back to LLVM's timeline", needs: entered, run: (*Session).leave},
		{Name: "dump", Help: "show what LLVM printed after the current pass", needs: hasDumps, run: (*Session).dump},

		{Name: Run, Args: "[N]", Help: "go to the execution of the code: to its start, or back to where it was left", more: runHelp, run: (*Session).run},
		{Name: Compilation, Help: "go to the event that made the current instruction", run: (*Session).toOrigin},
		{Name: "wave", Args: "[[GROUP] N]", Help: "show a wave, or list those of the group", run: (*Session).chooseWave},
		{Name: "lane", Args: "[N]", Help: "show a lane", run: (*Session).chooseLane},

		{Name: "save", Args: "[--overwrite] FILE", Help: "write the state before the current pass as a test for LLVM", needs: saves, run: (*Session).save, external: true},
		{Name: "record", Args: "[--overwrite] FILE|--stop", Help: "write a transcript of the session so far, and of all that follows", run: (*Session).record, external: true},
		{Name: "note", Args: "TEXT", Help: "put a remark in the transcript", run: func(*Session, *call) error { return nil }},
		{Name: "source", Args: "FILE", Help: "run the commands in a file, up to the first that fails", run: (*Session).source, external: true},
		{Name: "help", aliases: []string{"h"}, Args: "[COMMAND]", Help: "list the commands, or explain one", run: (*Session).help,
			complete: first((*Session).offeredNames)},
		{Name: Quit, aliases: []string{"q", "exit"}, Key: "q", Help: "leave", run: func(_ *Session, c *call) error { c.result.Quit = true; return nil }},
	}
}

// All returns the table of commands.
func All() []Command { return slices.Clone(commands) }

func commandNames() (names []string) {
	for _, cmd := range commands {
		names = append(names, string(cmd.Name))
	}
	return names
}

func (s *Session) offeredNames() []string {
	return slices.DeleteFunc(commandNames(), func(name string) bool { return s.lacks(Name(name)) })
}

func (s *Session) reversible() (names []string) {
	for _, cmd := range s.Commands() {
		if cmd.ReverseKey != "" {
			names = append(names, string(cmd.Name))
		}
	}
	return names
}

func named(name Name) *Command {
	return &commands[slices.IndexFunc(commands, func(cmd Command) bool { return cmd.Name == name })]
}

// lookupCommand finds a command by its name, an alias or, as in gdb, a prefix that only it has.
func lookupCommand(name string) (*Command, error) {
	var started []string
	var found *Command
	for i, cmd := range commands {
		if cmd.Name == Name(name) || slices.Contains(cmd.aliases, name) {
			return &commands[i], nil
		}
		if strings.HasPrefix(string(cmd.Name), name) {
			started, found = append(started, string(cmd.Name)), &commands[i]
		}
	}
	switch len(started) {
	case 0:
		return nil, suggest.Unknown("command", name, commandNames(), "`help` lists them")
	case 1:
		return found, nil
	}
	return nil, fmt.Errorf("%q could be %s", name, strings.Join(started, " or "))
}

// lookupCommand prefers, among the commands that share a prefix, the one that the current target has.
func (s *Session) lookupCommand(name string) (*Command, error) {
	cmd, err := lookupCommand(name)
	offered := slices.DeleteFunc(s.offeredNames(), func(offered string) bool { return !strings.HasPrefix(offered, name) })
	if err != nil && len(offered) == 1 {
		return named(Name(offered[0])), nil
	}
	return cmd, err
}

func (s *Session) reverse(c *call) error {
	c.direction = debugger.Backward
	return s.dispatch(c, c.args)
}

func (s *Session) help(c *call) error {
	if c.args == "" {
		var lines []string
		for _, cmd := range s.Commands() {
			lines = append(lines, cmd.usage()+"\t"+cmd.Help)
		}
		c.printf("%s", view.Columns(lines...))
		return nil
	}
	cmd, err := s.lookupCommand(c.args)
	if err != nil {
		return err
	}
	if s.lacks(cmd.Name) {
		return s.refusal(cmd)
	}
	cmd = s.adapt(cmd)
	c.printf("%s\n  %s\n", cmd.usage(), cmd.Help)
	if len(cmd.aliases) > 0 {
		c.printf("  also: %s\n", strings.Join(cmd.aliases, ", "))
	}
	if cmd.more != nil {
		c.printf("\n%s", cmd.more())
	}
	return nil
}

// first completes only the first argument.
func first(words func(*Session) []string) func(*Session, []string) []string {
	return func(s *Session, before []string) []string {
		if len(before) > 0 {
			return nil
		}
		return words(s)
	}
}

func valueNames(s *Session) []string { return s.View().Names() }

// Complete returns the lines that the start of a command line can become by finishing its last word.
func (s *Session) Complete(line string) []string {
	start := strings.LastIndexAny(line, " \t,") + 1
	candidates := s.offeredNames()
	if before := strings.Fields(line[:start]); len(before) > 0 {
		cmd, err := s.lookupCommand(before[0])
		if err != nil || s.lacks(cmd.Name) || s.adapt(cmd).complete == nil {
			return nil
		}
		candidates = s.adapt(cmd).complete(s, before[1:])
	}
	var lines []string
	for _, word := range candidates {
		if strings.HasPrefix(word, line[start:]) {
			lines = append(lines, line[:start]+word)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
