package session

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"wavestep/backend"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/passes"
	"wavestep/session/internal/suggest"
	"wavestep/session/view"
)

// This file reads the WHERE of a breakpoint.

// A trigger says whether an event is one that a breakpoint is on.
type trigger func(v *view.Viewer, seq int) bool

func breakHelp() string {
	return view.Columns(
		"KIND\tevents of a kind; * and ? are wildcards, as in dead.*",
		"PASS, pass PASS\tthe start of a pass or a machine stage",
		"%VALUE\teach time that a pass turns to a value",
		"block NAME\teach instruction visited in a block",
		"rule NAME\teach rewrite by a rule; wildcards work",
		"@FUNCTION\tthe start of a function",
		"WHERE in @FUNCTION\tonly in that function") +
		"\nKinds: " + strings.Join(kindNames(), " ") +
		"\nFields for COND: " + strings.Join(fieldNames(), " ") +
		"\nFor example: break rewrite if opcode == \"fdiv\" && text contains \"ulp\"\n"
}

func kindNames() (names []string) {
	for _, kind := range trace.Kinds() {
		names = append(names, kind.String())
	}
	return names
}

// passNames returns the names and labels of the passes that may run: all in LLVM's
// log, or else our own and the stages of every back end.
func (s *Session) passNames() (names []string) {
	if s.inferred != nil {
		return s.llvm.PassNames()
	}
	for _, pass := range passes.All() {
		names = append(names, string(pass.Name), pass.Label)
	}
	for _, cpu := range target.CPUs() {
		for _, stage := range backend.Stages(cpu) {
			if !slices.Contains(names, string(stage.Name)) {
				names = append(names, string(stage.Name), stage.Label)
			}
		}
	}
	return names
}

// rules returns the rules that fire in the current function.
func (s *Session) rules() (rules []string) {
	for _, seq := range s.viewer.Rewrites() {
		if rule := string(s.viewer.Raw(seq).Rule); !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	return rules
}

func glob(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // a bad pattern matches nothing, and is refused for that
	return matched
}

func globsAny(pattern string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return glob(pattern, name) })
}

// isValue reports whether a word is a name such as %x or $vgpr0, or a handle such as *m7.
func isValue(word string) bool {
	return strings.HasPrefix(word, "%") || strings.HasPrefix(word, "$") || len(word) > 2 && word[0] == '*' && strings.Trim(word[2:], "0123456789") == ""
}

// parseBreakpoint reads "WHERE [in @FUNCTION] [if COND]".
func (s *Session) parseBreakpoint(c *call, b *breakpoint) (err error) {
	word, rest := cutWord(c.args)
	if word == "if" {
		word, rest = "*", c.args
	}
	var name string
	if word == "pass" || word == "block" || word == "rule" {
		if name, rest = cutWord(rest); name == "" {
			return fmt.Errorf("%s needs a name after it", word)
		}
	}
	b.where = strings.TrimSpace(word + " " + name)
	keyword, tail := cutWord(rest)
	if keyword == "in" {
		function, after := cutWord(tail)
		if b.function, err = s.functionNamed(function); err != nil {
			return err
		}
		keyword, tail = cutWord(after)
	}
	if keyword == "if" && tail != "" {
		b.condition, err = compileCondition(tail)
	} else if keyword != "" {
		err = fmt.Errorf("expected `if CONDITION` or `in @FUNCTION` after %s, not %q", b.where, keyword)
	}
	switch {
	case err != nil:
	case isValue(word):
		err = s.onValue(c, b)
	case b.watch:
		err = fmt.Errorf("watch takes a value such as %%x, not %q", word)
	case word == "block":
		err = s.onBlock(c, b, strings.TrimPrefix(name, "%"))
	case word == "rule":
		s.onRule(c, b, name)
	case word == "pass":
		err = s.onPass(b, name)
	case word[0] == '@':
		b.function, err = s.functionNamed(word)
		b.on = func(_ *view.Viewer, seq int) bool { return seq == 0 }
	case globsAny(word, kindNames()):
		kinds := slices.DeleteFunc(trace.Kinds(), func(kind trace.Kind) bool { return !glob(word, kind.String()) })
		b.on = func(v *view.Viewer, seq int) bool { return slices.Contains(kinds, v.Raw(seq).Kind) }
	case s.onPass(b, word) == nil:
	case slices.Contains(s.rules(), word):
		b.where = "rule " + word
		s.onRule(c, b, word)
	default:
		err = suggest.Unknown("kind or pass", word, append(kindNames(), s.passNames()...), "`help break` lists them")
	}
	return err
}

func (s *Session) functionNamed(name string) (string, error) {
	if name == "" {
		return "", errors.New("`in` needs a function after it")
	}
	index, err := s.indexOf(name)
	return s.functions[index], err
}

func (s *Session) onPass(b *breakpoint, pattern string) error {
	if !globsAny(pattern, s.passNames()) {
		return suggest.Unknown("pass", pattern, s.passNames(), "`print timeline` lists those of this function")
	}
	b.on = func(v *view.Viewer, seq int) bool {
		return v.Raw(seq).Kind == trace.PassBegin && slices.ContainsFunc(v.Passes(), func(p view.Pass) bool {
			return p.Begin == seq && (glob(pattern, p.Name) || glob(pattern, p.Label))
		})
	}
	return nil
}

func (s *Session) onRule(c *call, b *breakpoint, pattern string) {
	if !globsAny(pattern, s.rules()) {
		c.printf("No rule %s fires in @%s", pattern, s.viewer.Function())
		if near, ok := suggest.Nearest(pattern, s.rules()); ok {
			c.printf("; did you mean %s", near)
		}
		c.printf(".\n")
	}
	b.on = func(v *view.Viewer, seq int) bool {
		e := v.Raw(seq)
		return e.Kind == trace.Rewrite && glob(pattern, string(e.Rule))
	}
}

// missing handles a name that the current function lacks. Another function may have it.
func (s *Session) missing(c *call, b *breakpoint, what, name string, known []string) error {
	err := suggest.Unknown(what, name, known, "@"+s.viewer.Function()+" has none of that name")
	if len(s.functions) == 1 || b.function == s.viewer.Function() {
		return err
	}
	c.printf("Waiting for another function to have it: %v\n", err)
	return nil
}

func (s *Session) onBlock(c *call, b *breakpoint, name string) error {
	b.on = func(v *view.Viewer, seq int) bool {
		return s.arrives(v, v.Raw(seq)) && v.Word(seq).Block == name
	}
	if known := s.viewer.Blocks(); !slices.Contains(known, name) && len(s.viewer.Named("%"+name)) == 0 {
		return s.missing(c, b, "block", name, known)
	}
	return nil
}

func (s *Session) onValue(c *call, b *breakpoint) error {
	name, watch := b.where, b.watch
	if name[0] == '*' && b.function == "" {
		b.function = s.viewer.Function() // a handle means nothing in another
	}
	ref, known := s.viewer.Lookup(name)
	if known && !watch && name[0] == '%' && s.viewer.IsBlock(ref) {
		b.where = "block " + name[1:]
		return s.onBlock(c, b, name[1:])
	}
	// IR and machine IR both have a %5. The breakpoint is on the one that the cursor shows.
	machine := known && ref.Space != trace.IRValue
	b.values = func(v *view.Viewer) []view.Ref {
		return slices.DeleteFunc(slices.Clone(v.Named(name)), func(ref view.Ref) bool { return machine != (ref.Space != trace.IRValue) })
	}
	values := b.values
	b.on = func(v *view.Viewer, seq int) bool {
		return slices.ContainsFunc(values(v), func(ref view.Ref) bool {
			if watch {
				return v.Changes(seq, ref)
			}
			return v.TurnsTo(seq, ref)
		})
	}
	if !known {
		return s.missing(c, b, "value", name, s.viewer.Names())
	}
	return nil
}

func (s *Session) completeBreak(before []string) []string {
	if len(before) == 0 {
		return slices.Concat(kindNames(), s.passNames(), []string{"pass", "block", "rule"}, s.viewer.Names())
	}
	switch last := before[len(before)-1]; {
	case slices.Contains(before, "if"):
		return fieldNames()
	case last == "pass":
		return s.passNames()
	case last == "block":
		return s.viewer.Blocks()
	case last == "rule":
		return s.rules()
	case last == "in":
		return s.Functions()
	}
	return []string{"if", "in"}
}
