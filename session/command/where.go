package command

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir/suggest"
	"wavestep/ir/trace"
	"wavestep/session/debugger"
	"wavestep/session/view"
)

// This file reads the WHERE of a breakpoint.

// location is a WHERE as it was typed: a value, a keyword with a name, or a word alone.
type location struct {
	value, keyword, name, word string
	watch                      bool
}

func breakHelp() string {
	return view.Columns(
		"KIND\tevents of a kind; * and ? are wildcards, as in dead.*",
		"PASS, pass PASS\tthe start of a pass or a machine stage",
		"%VALUE\teach time that a pass turns to a value",
		"FILE:LINE\teach instruction visited that comes from that line of the source, or of the input",
		"block NAME\teach instruction visited in a block",
		"rule NAME\teach rewrite by a rule; wildcards work",
		"@FUNCTION\tthe start of a function",
		"WHERE in @FUNCTION\tonly in that function") +
		"\nKinds: " + strings.Join(debugger.KindNames(), " ") +
		"\nFields for COND: " + strings.Join(debugger.FieldNames(), " ") +
		"\nFor example: break rewrite if opcode == \"fdiv\" && text contains \"ulp\"\n"
}

// rules returns the rules that fire in the current function.
func (s *Session) rules() (rules []string) {
	for _, seq := range s.View().Rewrites() {
		if rule := string(s.View().Raw(seq).Rule); !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// isValue reports whether a word is a name such as %x or $vgpr0, or a handle such as *m7.
func isValue(word string) bool {
	return strings.HasPrefix(word, "%") || strings.HasPrefix(word, "$") || len(word) > 2 && word[0] == '*' && strings.Trim(word[2:], "0123456789") == ""
}

// parseBreakpoint reads "WHERE [in @FUNCTION] [if COND]", and sets the last two in a breakpoint.
func (s *Session) parseBreakpoint(args string, b *debugger.Breakpoint) (at location, err error) {
	word, rest := cutWord(args)
	switch {
	case word == "if":
		at.word, rest = "*", args
	case word == "pass" || word == "block" || word == "rule":
		at.keyword = word
		at.name, rest = cutWord(rest)
		if at.name == "" {
			return at, fmt.Errorf("%s needs a name after it", word)
		}
	case isValue(word):
		at.value = word
	default:
		at.word = word
	}
	keyword, tail := cutWord(rest)
	if keyword == "in" {
		function, after := cutWord(tail)
		if b.Function, err = s.functionNamed(function); err != nil {
			return at, err
		}
		keyword, tail = cutWord(after)
	}
	if keyword == "if" && tail != "" {
		b.Condition, err = debugger.NewCondition(tail)
	} else if keyword != "" {
		err = fmt.Errorf("expected `if CONDITION` or `in @FUNCTION` after %v, not %q", at, keyword)
	}
	return at, err
}

func (l location) String() string { return cmp.Or(l.value, l.word, l.keyword+" "+l.name) }

// siteOf finds what a location stands for. It may limit the breakpoint to a function.
func (s *Session) siteOf(c *call, b *debugger.Breakpoint, at location) (_ debugger.Site, err error) {
	if at.word == "finding" {
		return nil, needsExecution("break finding")
	} else if s.IsFinishedCode() {
		return s.codeSite(c, b, at)
	}
	word, passes := debugger.Pattern(at.word), s.core.Target().PassNames()
	switch name := debugger.Pattern(at.name); {
	case at.value != "":
		return s.valueSite(c, b, at)
	case at.watch:
		return nil, fmt.Errorf("watch takes a value such as %%x, not %q", cmp.Or(at.word, at.keyword))
	case at.keyword == "block":
		return s.blockSite(c, b, strings.TrimPrefix(at.name, "%"))
	case at.keyword == "rule":
		return s.ruleSite(c, name), nil
	case at.keyword == "pass" && name.Matches(passes...):
		return debugger.Pass{Pattern: name, Spelling: at.String()}, nil
	case at.keyword == "pass":
		return nil, suggest.Unknown("pass", at.name, passes, "`print timeline` lists those of this function")
	case word[0] == '@':
		b.Function, err = s.functionNamed(at.word)
		return debugger.Start{Spelling: at.word}, err
	case strings.Contains(at.word, ":") && !word.Matches(passes...):
		return s.lineSite(c, b, at.word)
	case word.Matches(debugger.KindNames()...):
		return debugger.Kinds(word), nil
	case word.Matches(passes...):
		return debugger.Pass{Pattern: word, Spelling: at.word}, nil
	case slices.Contains(s.rules(), at.word):
		return debugger.Rule{Pattern: word}, nil
	}
	return nil, suggest.Unknown("kind or pass", at.word, append(debugger.KindNames(), passes...), "`help break` lists them")
}

func (s *Session) functionNamed(name string) (string, error) {
	if name == "" {
		return "", errors.New("`in` needs a function after it")
	}
	f, err := s.core.Find(name)
	return f.Name, err
}

func (s *Session) ruleSite(c *call, pattern debugger.Pattern) debugger.Site {
	if !pattern.Matches(s.rules()...) {
		c.printf("No rule %s fires in @%s", pattern, s.shortName())
		if near, ok := suggest.Nearest(string(pattern), s.rules()); ok {
			c.printf("; did you mean %s", near)
		}
		c.printf(".\n")
	}
	return debugger.Rule{Pattern: pattern}
}

// missing handles a name that the current function lacks. Another function may have it.
func (s *Session) missing(c *call, b *debugger.Breakpoint, what, name string, known []string) error {
	err := suggest.Unknown(what, name, known, "@"+s.shortName()+" has none of that name")
	if len(s.core.Functions()) == 1 || b.Function == s.View().Function() {
		return err
	}
	c.printf("Waiting for another function to have it: %v\n", err)
	return nil
}

func (s *Session) blockSite(c *call, b *debugger.Breakpoint, name string) (_ debugger.Site, err error) {
	if known := s.View().Blocks(); !slices.Contains(known, name) && len(s.View().Named("%"+name)) == 0 {
		err = s.missing(c, b, "block", name, known)
	}
	return debugger.Block{Name: name}, err
}

func (s *Session) valueSite(c *call, b *debugger.Breakpoint, at location) (_ debugger.Site, err error) {
	v, name := s.View(), at.value
	if name[0] == '*' && b.Function == "" {
		b.Function = v.Function() // a handle means nothing in another
	}
	ref, known := v.Lookup(name)
	if known && !at.watch && name[0] == '%' && v.IsBlock(ref) {
		return s.blockSite(c, b, name[1:])
	}
	if !known {
		err = s.missing(c, b, "value", name, v.Names())
	}
	return debugger.Value{Name: name, Machine: known && ref.Space != trace.IRValue, Watch: at.watch}, err
}

func (s *Session) completeBreak(before []string) []string {
	if len(before) == 0 {
		return slices.Concat(debugger.KindNames(), s.core.Target().PassNames(), []string{"pass", "block", "rule"}, s.View().Names())
	}
	switch last := before[len(before)-1]; {
	case slices.Contains(before, "if"):
		return debugger.FieldNames()
	case last == "pass":
		return s.core.Target().PassNames()
	case last == "block":
		return s.View().Blocks()
	case last == "rule":
		return s.rules()
	case last == "in":
		return s.functionNames()
	}
	return []string{"if", "in"}
}
