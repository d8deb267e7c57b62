package session

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/trace"
	"wavestep/session/internal/suggest"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// A stop says whether a search ends at an event.
type stop func(v *view.Viewer, seq int) (bool, error)

// lookEvery is how many events a search passes between two looks at its context.
const lookEvery = 1024

// search moves the cursor in the call's direction, from function to function, to
// the first event that is a stop. If there is none, it goes as far as it can.
func (s *Session) search(c *call, stops stop) error {
	at, seq, by := s.place, s.viewer.Cursor(), 1
	if c.backward {
		by = -1
	}
	for found := false; !found; {
		var err error
		switch next := at.index + by; {
		case 0 <= seq+by && seq+by < at.viewer.Len():
			if seq += by; seq%lookEvery == 0 {
				err = c.Err()
			}
		case next < 0 || next == len(at.functions):
			s.place = at
			s.viewer.Goto(seq)
			return s.arriveAtEdge(c)
		default:
			if at, err = s.placeIn(c, s.pipeline, next); err == nil {
				seq = edgeOf(at.viewer, !c.backward)
			}
		}
		if err == nil {
			found, err = stops(at.viewer, seq)
		}
		if err != nil {
			return err
		}
	}
	s.place = at
	s.viewer.Goto(seq)
	c.printf("%s", s.Where())
	return nil
}

// edgeOf returns a timeline's first or last event.
func edgeOf(v *view.Viewer, first bool) int {
	if first {
		return 0
	}
	return v.Len() - 1
}

func (s *Session) arriveAtEdge(c *call) error {
	edge := "last"
	if c.backward {
		edge = "first"
	}
	c.printf("%sThis is the %s event.\n", s.Where(), edge)
	return nil
}

// repeat searches for as many stops as the call's argument says.
func (s *Session) repeat(c *call, stops func(*view.Viewer, trace.Event) bool) error {
	count := 1
	if c.args != "" {
		var err error
		if count, err = strconv.Atoi(c.args); err != nil || count < 1 {
			return fmt.Errorf("%q is not a count from 1 up", c.args)
		}
	}
	return s.search(c, func(v *view.Viewer, seq int) (bool, error) {
		if stops(v, v.Raw(seq)) {
			count--
		}
		return count == 0, nil
	})
}

func (s *Session) step(c *call) error {
	return s.repeat(c, func(*view.Viewer, trace.Event) bool { return true })
}

// next also stops at the edge of a function, so that it never leaves one unnoticed.
func (s *Session) next(c *call) error {
	return s.repeat(c, func(v *view.Viewer, e trace.Event) bool {
		return s.arrives(v, e) || int(e.Seq) == edgeOf(v, c.backward)
	})
}

// arrives reports whether a pass comes to an instruction at an event. LLVM's passes and
// our stages after selection report no visits, so there each decision or edit counts as one.
func (s *Session) arrives(v *view.Viewer, e trace.Event) bool {
	unvisited := e.Subject.Space == trace.MachineInst || e.Subject.Space == trace.MachineTemp || s.inferred != nil && e.Subject != view.Ref{}
	return e.Kind == trace.Visit || e.Kind == trace.Select || unvisited && v.Raw(int(e.Cause)).Kind == trace.PassBegin
}

func (s *Session) nextRewrite(c *call) error {
	return s.repeat(c, func(_ *view.Viewer, e trace.Event) bool { return e.Kind == trace.Rewrite })
}

func (s *Session) finish(c *call) error {
	edge := trace.PassEnd
	if c.backward {
		edge = trace.PassBegin
	}
	return s.repeat(c, func(_ *view.Viewer, e trace.Event) bool {
		return e.Kind == edge || e.Kind == trace.Failure && !c.backward
	})
}

// resume is `continue`.
func (s *Session) resume(c *call) error {
	if !slices.ContainsFunc(s.breakpoints, func(b breakpoint) bool { return !b.disabled }) {
		index := len(s.functions) - 1
		if c.backward {
			index = 0
		}
		if err := s.turnTo(c, index); err != nil {
			return err
		}
		s.viewer.Goto(edgeOf(s.viewer, c.backward))
		return s.arriveAtEdge(c)
	}
	// The counts change only if the search comes to its end.
	counted := slices.Clone(s.breakpoints)
	err := s.search(c, func(v *view.Viewer, seq int) (found bool, err error) {
		for i := range counted {
			b := &counted[i]
			if hit, err := b.hits(v, seq); err != nil {
				return false, err
			} else if hit && b.pass() {
				c.printf("%v (hit)\n", b)
				found = true
			}
		}
		return found, nil
	})
	if err == nil {
		s.breakpoints = slices.DeleteFunc(counted, func(b breakpoint) bool { return b.spent })
	}
	return err
}

// jumpTo is `goto`.
func (s *Session) jumpTo(c *call) error {
	v := s.viewer
	seq, err := strconv.Atoi(c.args)
	pass := slices.IndexFunc(v.Passes(), func(p view.Pass) bool { return p.Name == c.args || p.Label == c.args })
	switch {
	case c.args == "start" || c.args == "end":
		seq = edgeOf(v, c.args == "start")
	case pass >= 0:
		seq = v.Passes()[pass].Begin
	case slices.Contains(s.passNames(), c.args):
		return fmt.Errorf("%s has no events in @%s; `print timeline` lists the passes that have", c.args, v.Function())
	case strings.Trim(c.args, "-0123456789") != "":
		return suggest.Unknown("pass", c.args, s.destinations(), "goto takes the number of an event, start, end or a pass")
	case err != nil || seq < 0 || seq >= v.Len():
		return fmt.Errorf("there is no event %s; those of @%s go from 0 to %d", c.args, v.Function(), v.Len()-1)
	}
	v.Goto(seq)
	c.printf("%s", s.Where())
	return nil
}

func (s *Session) destinations() []string {
	names := []string{"start", "end"}
	for _, pass := range s.viewer.Passes() {
		names = append(names, pass.Name, pass.Label)
	}
	return names
}

func (s *Session) function(c *call) error {
	if c.args == "" {
		for i, name := range s.Functions() {
			c.printf("%s @%s\n", cursorMark(i == s.index), name)
		}
		return nil
	}
	index, err := s.indexOf(c.args)
	if err != nil {
		return err
	}
	if err := s.turnTo(c, index); err != nil {
		return err
	}
	s.viewer.Goto(0)
	c.printf("%s", s.Where())
	return nil
}

func (s *Session) indexOf(function string) (int, error) {
	name, err := s.resolve(function)
	if err != nil {
		return 0, err
	}
	if index := slices.Index(s.functions, name); index >= 0 {
		return index, nil
	}
	return 0, fmt.Errorf("--function limits this session to @%s", s.viewer.Function())
}

// resolve returns the name of a function of the input, however it was spelt.
func (s *Session) resolve(function string) (string, error) {
	if s.inferred != nil {
		names, err := s.llvm.Functions(function)
		if err != nil {
			return "", err
		}
		return names[0], nil
	}
	found, err := s.pipeline.Functions(function)
	if err != nil {
		return "", err
	}
	return pipeline.FunctionName(found[0]), nil
}
