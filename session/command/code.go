package command

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/suggest"
	"wavestep/session/debugger"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

// This file adapts the commands to finished code, whose events are its instructions.

// compilationOnly has the commands that finished code lacks.
var compilationOnly = []Name{"rewrite", Skip, "set", Compare, "check", "reset", Enter, Leave, "dump", "save"}

// onCode has what differs in the others.
var onCode map[Name]Command

func init() {
	places := first((*Session).places)
	onCode = map[Name]Command{
		"step":   {Help: "go to the next instruction in the code"},
		"next":   {Help: "go to the next source line, or else instruction"},
		"finish": {Help: "go to the end of the block"},
		"goto":   {Args: "WHERE|start|end|peak", Help: "jump within this function", more: placeHelp, run: (*Session).jumpInCode, complete: places},
		"break":  {Help: "set a breakpoint on a label, a line, an opcode or a register", more: codeBreakHelp, complete: places},
		"tbreak": {more: codeBreakHelp, complete: places},
		"watch":  {Args: "REGISTER [if COND]", Help: "stop where a register is written"},
		"print":  {Args: "WHAT|REGISTER", Help: "show a pane or a register as text", more: codePrintHelp, run: (*Session).printCode, complete: first(func(*Session) []string { return namesOf(codeTopics) })},
		"why":    {Args: "[WHERE|REGISTER|peak]", Help: "explain an instruction, a block, a register or the register peak", more: placeHelp, run: (*Session).whyInCode, complete: places},
	}
}

// IsFinishedCode reports whether the session is on the listing of code with no compilation behind it.
func (s *Session) IsFinishedCode() bool { return s.View().Finished() != nil && s.Execution() == nil }

// adapt returns a command as the current target has it.
func (s *Session) adapt(cmd *Command) *Command {
	var variants map[Name]Command
	if s.Execution() != nil {
		variants = onExecution
	} else if s.IsFinishedCode() {
		variants = onCode
	}
	variant, differs := variants[cmd.Name]
	if !differs {
		return cmd
	}
	adapted := *cmd
	adapted.Args, adapted.Help = cmp.Or(variant.Args, cmd.Args), cmp.Or(variant.Help, cmd.Help)
	if variant.more != nil {
		adapted.more = variant.more
	}
	if variant.run != nil {
		adapted.run = variant.run
	}
	adapted.complete = variant.complete
	return &adapted
}

func (s *Session) lacks(name Name) bool {
	if _, has := onExecution[name]; s.Execution() != nil {
		return !has
	}
	return slices.Contains(executionOnly, name) || s.IsFinishedCode() && slices.Contains(compilationOnly, name)
}

// Commands returns the table as the current target has it.
func (s *Session) Commands() (offered []Command) {
	for i := range commands {
		if !s.lacks(commands[i].Name) {
			offered = append(offered, *s.adapt(&commands[i]))
		}
	}
	return offered
}

func needsCompilation(what string) error {
	return fmt.Errorf("%s needs a compilation, and this is finished machine code; open the IR or the source that it came from", what)
}

func placeHelp() string {
	return view.Columns(
		"N\tthe instruction with that number in `print asm`",
		"0xADDRESS\tthe instruction there, as `wavestep disassemble` counts",
		"LABEL\tthe start of a block",
		"FILE:LINE\twhere a line of the source starts, or a line of the assembly",
		"OPCODE\tinstructions by mnemonic; * and ? are wildcards, as in v_mfma*",
		"REGISTER\tthose that read or write v3, s[4:5], a0 or vcc")
}

func codeBreakHelp() string {
	return placeHelp() + "\n@FUNCTION is the start of a function, and WHERE in @FUNCTION holds only there." +
		"\nFields for COND: function seq inst opcode block line vgprs sgprs" +
		"\nFor example: break if vgprs > 64\n"
}

func (s *Session) places() []string { return append(s.View().Blocks(), "start", "end", "peak") }

// whereInCode is [Session.Where] for finished code.
func (s *Session) whereInCode() string {
	v := s.View()
	e := v.Event(v.Cursor())
	text := fmt.Sprintf("@%s %s %d: %s", symbol.Short(e.Function), e.Block, e.Seq, e.Text)
	if at := v.Location(e.Subject); at.Line != 0 {
		text += "  ; " + at.String()
	}
	return text + "\n"
}

// unknownPlace is the error for a word that names no instruction.
func (s *Session) unknownPlace(word string) error {
	v := s.View()
	_, notNumber := strconv.Atoi(word)
	switch function := symbol.Short(v.Function()); {
	case notNumber == nil:
		return fmt.Errorf("there is no instruction %s; those of @%s go from 0 to %d", word, function, v.Len()-1)
	case strings.Contains(word, ":") || strings.HasPrefix(word, "0x"):
		return fmt.Errorf("@%s has no instruction at %s", function, word)
	default:
		return suggest.Unknown("label, opcode or register", word, v.Blocks(), "@"+function+" has none of that name; `help goto` says what there is")
	}
}

// locate returns the next instruction that a word names, going round from the cursor.
func (s *Session) locate(word string) (int, error) {
	v := s.View()
	found := v.Finished().Find(word, false)
	switch {
	case word == edgeNames[debugger.Backward]:
		return 0, nil
	case word == edgeNames[debugger.Forward]:
		return v.Len() - 1, nil
	case word == "peak":
		return v.Pressure().PeakIndex, nil
	case found == nil:
		return 0, s.unknownPlace(word)
	}
	next, _ := slices.BinarySearch(found, v.Cursor()+1)
	return found[next%len(found)], nil
}

func (s *Session) jumpInCode(c *call) error {
	seq, err := s.locate(c.args)
	if err != nil {
		return err
	}
	return s.jump(c, seq)
}

// codeSite is [Session.siteOf] for finished code.
func (s *Session) codeSite(c *call, b *debugger.Breakpoint, at location) (_ debugger.Site, err error) {
	v, word := s.View(), cmp.Or(at.word, at.value, at.name)
	_, notNumber := strconv.ParseUint(word, 0, 64)
	switch {
	case at.keyword == "pass" || at.keyword == "rule":
		return nil, needsCompilation("break " + at.keyword)
	case at.watch && !isRegister(v, word):
		return nil, fmt.Errorf("watch takes a register such as v3 or s[4:5], not %q", word)
	case word[0] == '@':
		b.Function, err = s.functionNamed(word)
		return debugger.Start{Spelling: word}, err
	case notNumber == nil && b.Function == "" && len(s.core.Functions()) > 1:
		b.Function = v.Function() // a number means nothing in another
	}
	if v.Finished().Find(word, at.watch) == nil {
		if len(s.core.Functions()) == 1 || b.Function == v.Function() {
			return nil, s.unknownPlace(word)
		}
		c.printf("Waiting for another function to have it: %v\n", s.unknownPlace(word))
	}
	return debugger.Instructions{Word: word, Watch: at.watch}, nil
}

func isRegister(v *view.Viewer, word string) bool {
	_, err := v.Finished().WhyRegisters(v.Focus(), word)
	return err == nil
}

// spell returns the word by which commands know a line.
func (s *Session) spell(ref view.Ref) string {
	switch v := s.View(); {
	case !s.IsFinishedCode():
		return v.Spell(ref)
	case v.IsBlock(ref):
		return v.BlockName(ref)
	default:
		return strconv.Itoa(v.Finished().Number(ref))
	}
}

func (s *Session) whyInCode(c *call) error {
	v := s.View()
	if c.args == "peak" {
		return c.explain(v.WhyPeak())
	}
	if why, err := v.Finished().WhyRegisters(v.Focus(), c.args); err == nil {
		return c.explain(why)
	}
	seq, err := s.locate(cmp.Or(c.args, strconv.Itoa(v.Cursor())))
	if err != nil {
		return err
	}
	ref := v.Raw(seq).Subject
	if block := v.Finished().Node(ref).Block(); v.BlockName(block) == c.args {
		ref = block
	}
	return c.explain(v.Why(ref))
}

var codeTopics = []topic{
	{"asm", "the code, with the VGPRs and SGPRs in use at each instruction", shows(func(v *view.Viewer) view.List[view.CodeLine] { return v.Code(view.Ref{}) })},
	{sourceTopic, sourceHelp, nil},
	{"live", "the registers in use at the current instruction, with what wrote them", printLive},
	{"domtree", "the dominator tree", printTree(view.Dominators)},
	{"postdomtree", "the post-dominator tree", printTree(view.PostDominators)},
	{"cfg", "each block with its successors and loops", printFlow},
	{"pressure", "the register pressure, and what is live at its peak", printPressure},
	{"event", "the current instruction, as a condition sees it", printEvent},
}

func codePrintHelp() string {
	return topicHelp(codeTopics, "REGISTER\twhat wrote it, and what reads it")
}

func printLive(v *view.Viewer, c *call) error {
	rows := v.LiveAt(view.Ref{})
	c.printf("%v", rows)
	values := []view.Live{}
	for _, value := range rows.All() {
		values = append(values, value)
	}
	return c.give(values)
}

func (s *Session) printCode(c *call) error {
	v := s.View()
	if c.args == sourceTopic {
		return s.printSource(c)
	} else if i := slices.Index(namesOf(codeTopics), c.args); i >= 0 {
		return codeTopics[i].print(v, c)
	}
	switch {
	case isRegister(v, c.args):
		return s.whyInCode(c)
	case slices.Contains(namesOf(topics), c.args) || isValue(c.args):
		return errors.Join(needsCompilation("print "+c.args), fmt.Errorf("here print takes a register, or %s", strings.Join(namesOf(codeTopics), ", ")))
	}
	return suggest.Unknown("pane", c.args, namesOf(codeTopics), "`help print` lists them")
}
