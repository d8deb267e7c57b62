package view

import (
	"fmt"
	"maps"
	"slices"

	"wavestep/ir"
	"wavestep/ir/source"
	"wavestep/ir/trace"
)

// Why is an explanation, in the order in which things happened.
type Why struct {
	Title string
	Steps []Step
}

// Step is one line of an explanation.
type Step struct {
	Seq   int    // the event to jump to, or -1
	Ref   Ref    // what the line is about; may be nothing
	Fact  bool   // whether it supports the step above
	Pass  string // a short name; may be empty
	Label string // the kind of the event, or of the line
	Text  string
}

// Why explains an IR value or a machine instruction from the source line to the
// final code: the rewrites that made it, with the answers that they rested on,
// and what became of it. It does not depend on the cursor, but for its title.
func (v *Viewer) Why(ref Ref) Why {
	if f := v.Finished(); f != nil {
		return f.Why(ref)
	}
	v.timeline.Goto(v.cursor)
	if def := v.src.Node(ref).Definition(); def != (Ref{}) {
		ref = def
	}
	why := Why{Title: source.Printable(v.src.Node(ref).Brief())}
	lineage := slices.Collect(v.lineage(ref))
	root := lineage[len(lineage)-1]
	v.timeline.Goto(trace.NoEvent)
	at := v.locationOf(ref)
	if at.Line != 0 {
		why.Steps = append(why.Steps, Step{Seq: -1, Ref: root, Label: "source", Text: at.String()})
	}
	if at.InputLine != 0 {
		why.Steps = append(why.Steps, Step{Seq: 0, Ref: root, Label: "input",
			Text: fmt.Sprintf("line %d: %s", at.InputLine, source.Printable(v.src.Node(root).Brief()))})
	}
	story := story{Viewer: v, told: map[trace.Seq]bool{}}
	for _, ancestor := range lineage {
		story.tellBirth(ancestor)
	}
	heirs := story.tellLife(ref, lineage[1:])
	for _, seq := range slices.Sorted(maps.Keys(story.told)) {
		e := v.Event(int(seq))
		why.Steps = append(why.Steps, Step{e.Seq, e.Subject, story.told[seq], v.passes[v.passOf(seq)].Label, e.Kind, e.Sentence()})
	}
	why.Steps = append(why.Steps, v.guesses(lineage)...)
	var lines []int
	for _, heir := range heirs {
		lines = append(lines, v.linesFrom(heir)...)
	}
	slices.Sort(lines)
	output, _ := v.src.Output()
	for _, i := range slices.Compact(lines) {
		why.Steps = append(why.Steps, Step{Seq: int(v.src.Node(output[i].Inst).Born()), Ref: output[i].Inst, Label: "code",
			Text: fmt.Sprintf("line %d: %s%s", i+1, source.Printable(output[i].Text), pick(v.guessBetween(output[i].Inst, heirs), "  ; a guess", ""))})
	}
	return why
}

// story collects the events of an explanation.
type story struct {
	*Viewer
	told map[trace.Seq]bool // true for those that only support another
}

// tell adds an event and, for a decision, the queries behind it.
func (s story) tell(seq trace.Seq) {
	if _, done := s.told[seq]; done {
		return
	}
	s.told[seq] = false
	for e := range s.timeline.Between(seq+1, s.lastUnder(seq)) {
		if e.Cause == seq && isQuery(e.Kind) {
			s.told[e.Seq] = true
		}
	}
}

func isEdit(kind trace.Kind) bool {
	return kind == trace.Insert || kind == trace.Replace || kind == trace.Erase
}

func isQuery(kind trace.Kind) bool {
	return slices.Contains([]trace.Kind{trace.MemDepQuery, trace.AliasQuery, trace.DomQuery, trace.BitsQuery, trace.UniformQuery}, kind)
}

// tellCauses adds an event and the decisions that it happened under.
func (s story) tellCauses(seq trace.Seq) {
	for ; seq != trace.NoEvent; seq = s.timeline.Event(seq).Cause {
		if kind := s.timeline.Event(seq).Kind; kind != trace.PassBegin && kind != trace.Visit {
			s.tell(seq)
		}
	}
}

func (s story) tellBirth(ref Ref) {
	born := s.src.Node(ref).Born()
	if born != trace.NoEvent && s.timeline.Event(born).Kind == trace.PassBegin {
		s.told[born] = false
	}
	s.tellCauses(born)
}

// tellLife adds what happened to ref, to its heirs and to the registers that
// hold them, and the decisions about its ancestors. It returns ref and the
// heirs: the values that were made from it and took its place.
func (s story) tellLife(ref Ref, ancestors []Ref) []Ref {
	heirs := []Ref{ref}
	s.timeline.Goto(trace.Seq(s.Len() - 1))
	registers := s.src.Node(ref).Results()
	for _, e := range s.timeline.Events() {
		switch {
		case e.Kind == trace.Visit || e.Kind == trace.Pressure || isQuery(e.Kind) || e.Subject == (Ref{}):
		case slices.Contains(heirs, e.Subject):
			s.tellCauses(e.Seq)
			if r, ok := e.Detail().(ir.Replacement); ok {
				if heir, ok := r.With.(*ir.Inst); ok && slices.Contains(slices.Collect(s.lineage(heir.Ref())), e.Subject) {
					heirs = append(heirs, heir.Ref())
					s.tellBirth(heir.Ref())
				}
			}
		case e.Subject.Space == trace.MachineTemp:
			if slices.Contains(registers, e.Subject) || slices.Contains(heirs, s.src.Node(e.Subject).Origin()) {
				s.tell(e.Seq)
			}
		case e.Kind == trace.Rewrite && slices.Contains(ancestors, e.Subject):
			s.tell(e.Seq)
		case e.Subject.Space == trace.MachineInst && !isEdit(e.Kind):
			if slices.Contains(heirs, s.src.Node(e.Subject).Origin()) {
				s.tell(e.Seq)
			}
		}
	}
	return heirs
}

// WhyPeak lists what is live at [Viewer.Peak], the largest first,
// with where each is defined and next used.
func (v *Viewer) WhyPeak() Why {
	p, values := v.Peak()
	if p.Empty != "" {
		return Why{Title: p.Empty}
	}
	why := Why{Title: fmt.Sprintf("%v at %s (%s)", p.Series[p.PeakIndex], p.PeakInst, p.Basis)}
	if v.Finished() != nil {
		return v.whyFinishedPeak(why, values)
	}
	measured := v.ofValues()
	if m := v.laterThan(measured); m != nil {
		why.Steps = append(why.Steps, Step{Seq: int(m.state), Label: "later",
			Text: fmt.Sprintf("in machine IR the peak is %v, %s (event %d)", m.peak, v.moment(m.state), m.state)})
	}
	v.timeline.Goto(measured.state)
	for _, live := range values {
		step := Step{Seq: -1, Ref: live.Ref, Label: live.Registers.String(), Text: live.Defined}
		def := v.src.Node(live.Ref)
		if inst := v.src.Node(def.Definition()); inst != nil {
			def = inst
		}
		step.Seq = max(int(def.Born()), 0)
		if live.Holds != "" {
			step.Text += "  ; " + live.Name + " holds " + live.Holds
		} else if len(def.Results()) > 1 {
			step.Text += "  ; its result " + live.Name
		}
		if live.Location != "" {
			step.Text += "  ; " + live.Location
		}
		why.Steps = append(why.Steps, step)
		if live.NextUse != "" {
			why.Steps = append(why.Steps, Step{Seq: -1, Fact: true, Label: "next use", Text: live.NextUse})
		}
	}
	return why
}
