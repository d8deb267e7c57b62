package command

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"wavestep/ir/suggest"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

// topic is one thing that `print` shows.
type topic struct {
	name, help string
	print      func(*view.Viewer, *call) error // nil for the source, which takes more than a viewer
}

// shows returns a topic's handler for a view that words itself.
func shows[T fmt.Stringer](get func(*view.Viewer) T) func(*view.Viewer, *call) error {
	return func(v *view.Viewer, c *call) error {
		c.printf("%v", get(v))
		return nil
	}
}

var topics = []topic{
	{"event", "the current event, with what caused it", printEvent},
	{"events", "the events around the cursor", printEvents},
	{"timeline", "the passes, with their events and rewrites", printTimeline},
	{"ir", "the function exactly as opt would print it now", func(v *view.Viewer, c *call) error { c.printf("%s", v.IR()); return nil }},
	{"mir", "the machine IR", printMachineIR},
	{"listing", "the IR pane: pressure, marks and lasting numbers", shows(func(v *view.Viewer) view.Listing { return v.Listing(view.Ref{}) })},
	{"diff", "what the current rewrite does, or else the current pass", printDiff((*view.Viewer).Diff)},
	{"passdiff", "what the whole of the current pass does", printDiff((*view.Viewer).PassDiff)},
	{"deadvals", "DeadVals, with what replaced each", shows((*view.Viewer).DeadVals)},
	{"memdep", "the memory dependence query at the cursor, or what the current load or store depends on", shows(func(v *view.Viewer) view.MemDep { return v.MemDep(view.Ref{}) })},
	{"domtree", "the dominator tree", printTree(view.Dominators)},
	{"postdomtree", "the post-dominator tree", printTree(view.PostDominators)},
	{"cfg", "each block with its successors", printFlow},
	{"pressure", "the register pressure, and what is live at its peak", printPressure},
	{"peaks", "the register peak after each pass", func(v *view.Viewer, c *call) error { c.printf("%s", view.Table("", v.PassPeaks())); return nil }},
	{"asm", "the final code; > marks what comes from the current instruction", shows(func(v *view.Viewer) view.List[view.AsmLine] { return v.Asm(view.Ref{}) })},
	{sourceTopic, sourceHelp, nil},
	{"frame", "the objects in private memory", shows((*view.Viewer).Frame)},
}

func namesOf(topics []topic) (names []string) {
	for _, t := range topics {
		names = append(names, t.name)
	}
	return names
}

func printHelp() string { return topicHelp(topics, "%VALUE\tits definition, its place and its uses") }

func topicHelp(topics []topic, last string) string {
	var lines []string
	for _, t := range topics {
		lines = append(lines, t.name+"\t"+t.help)
	}
	return view.Columns(append(lines, last)...)
}

func (s *Session) print(c *call) error {
	if c.args == sourceTopic {
		return s.printSource(c)
	} else if isValue(c.args) {
		ref, err := s.lookup(c.args)
		if err == nil {
			c.printf("%v", s.View().Value(ref))
		}
		return err
	}
	if i := slices.Index(namesOf(topics), c.args); i >= 0 {
		return topics[i].print(s.View(), c)
	}
	return suggest.Unknown("pane", c.args, append(namesOf(topics), s.View().Names()...), "`help print` lists them")
}

func (s *Session) lookup(name string) (view.Ref, error) {
	if ref, ok := s.View().Lookup(name); ok {
		return ref, nil
	}
	return view.Ref{}, suggest.Unknown("value", name, s.View().Names(), "@"+s.shortName()+" has none of that name")
}

func printEvent(v *view.Viewer, c *call) error {
	e := v.Event(v.Cursor())
	rows := []string{"function\t@" + symbol.Full(e.Function)}
	for _, field := range [][2]string{{"pass", e.Pass}, {"inst", e.Inst}, {"block", e.Block}, {"source", v.Location(e.Subject).String()}} {
		if field[1] != "" {
			rows = append(rows, field[0]+"\t"+field[1])
		}
	}
	for cause := e.Cause; cause != nil; cause = v.Event(*cause).Cause {
		rows = append(rows, fmt.Sprint("under\t", v.Event(*cause)))
	}
	c.printf("%v\n%s", e, view.Table("  ", rows))
	return c.give(e)
}

// eventsAround is how many events `print events` shows on each side of the cursor.
const eventsAround = 10

func printEvents(v *view.Viewer, c *call) error {
	events := v.Events()
	for i := max(events.Current-eventsAround, 0); i < min(events.Current+eventsAround+1, events.Len); i++ {
		e := events.At(i)
		c.printf("%s %5d %*s%s: %s\n", cursorMark(i == events.Current), e.Seq, 2*e.Depth, "", e.Kind, e.Sentence())
	}
	return nil
}

func printTimeline(v *view.Viewer, c *call) error {
	if v.Inferred() {
		c.printf("%s", v.Outline())
		return nil
	}
	var rows []string
	for i, pass := range v.Passes() {
		row := fmt.Sprintf("%s %s\tevents %d to %d\t%s", cursorMark(i == v.CurrentPass()), pass.Name, pass.Begin, pass.End, view.Count(pass.Rewrites, "rewrite"))
		if pass.Failed {
			row += "\tfailed: " + v.Event(pass.End).Text
		}
		rows = append(rows, row)
	}
	c.printf("%s", view.Table("", rows))
	return nil
}

func printMachineIR(v *view.Viewer, c *call) error {
	text, ok := v.MachineIR()
	if !ok {
		text = "no machine IR yet: selection makes it\n"
	}
	c.printf("%s", text)
	return nil
}

func printDiff(get func(*view.Viewer) view.Diff) func(*view.Viewer, *call) error {
	return func(v *view.Viewer, c *call) error {
		c.result.Diff = new(get(v))
		c.printf("%v", c.result.Diff)
		return nil
	}
}

func printTree(relation view.Relation) func(*view.Viewer, *call) error {
	return func(v *view.Viewer, c *call) error {
		c.printf("%v", v.Tree(relation, view.Ref{}))
		return c.give(v.Parents(relation))
	}
}

func printFlow(v *view.Viewer, c *call) error {
	c.printf("%v", v.Tree(view.ControlFlow, view.Ref{}))
	return nil
}

func printPressure(v *view.Viewer, c *call) error {
	peak := v.Summary()
	shown, where := v.Pressure(), "there"
	if shown.Basis != peak.Basis {
		where = fmt.Sprintf("at %s, the peak %s", peak.At, peak.Basis)
	}
	c.printf("%v", shown)
	if f := v.Finished(); f != nil && peak.Occupancy != nil {
		c.printf("%-11s%v, for %v\n", "allocated", f.Allocation(), f.Allocation().Occupancy)
	}
	if peak.CPUAssumed && shown.Empty == "" {
		c.printf("%-11s%s\n", "cpu", v.CPU().Label())
	}
	if len(peak.Live) > 0 {
		c.printf("live %s:\n%s", where, view.Table("  ", peak.Live))
	}
	return c.give(peak)
}

func (s *Session) why(c *call) error {
	why, err := s.explain(c.args)
	if err != nil {
		return err
	}
	return c.explain(why)
}

func (c *call) explain(why view.Why) error {
	c.result.Why = &why
	c.printf("%v", why)
	return nil
}

func (s *Session) explain(what string) (view.Why, error) {
	v := s.View()
	line, notNumber := strconv.Atoi(what)
	switch {
	case what == "peak":
		return v.WhyPeak(), nil
	case what == "" && v.Focus() == (view.Ref{}):
		return view.Why{}, errors.New("the current event is about no instruction; say `why %VALUE`, `why LINE` or `why peak`")
	case what == "":
		return v.Why(v.Focus()), nil
	case notNumber != nil:
		ref, err := s.lookup(what)
		if err != nil {
			return view.Why{}, err
		}
		return v.Why(ref), nil
	}
	switch code := v.Asm(view.Ref{}); {
	case code.Len == 0:
		return view.Why{}, errors.New(code.Empty)
	case line < 1 || line > code.Len:
		return view.Why{}, fmt.Errorf("there is no line %d; those of `print asm` go from 1 to %d", line, code.Len)
	case code.At(line-1).Ref == (view.Ref{}):
		return view.Why{Title: fmt.Sprintf("line %d, %s, stands for no instruction; the last stage writes it", line, code.At(line-1).Text)}, nil
	default:
		return v.Why(code.At(line - 1).Ref), nil
	}
}
