package view

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir/source"
	"wavestep/ir/trace"
)

// Event is an event in words. Its JSON is a line of `wavestep trace`.
type Event struct {
	Function   string `json:"function"`
	Seq        int    `json:"seq"`
	Pass       string `json:"pass"`
	Kind       string `json:"kind"`
	Text       string `json:"text"`
	Cause      *int   `json:"cause,omitempty"`
	Inst       string `json:"inst,omitempty"`
	Opcode     string `json:"opcode,omitempty"`
	Block      string `json:"block,omitempty"`
	Rule       string `json:"rule,omitempty"`
	Value      string `json:"value,omitempty"` // the subject's name
	Line       int    `json:"line,omitempty"`  // the subject's line in the source program
	*Registers        // the new peak of a pressure event

	Subject Ref `json:"-"`
	Depth   int `json:"-"` // how many causes it has
}

func (e Event) String() string {
	return fmt.Sprintf("%d %s: %s", e.Seq, e.Kind, e.Sentence())
}

// Sentence returns the text, after the rule if there is one.
func (e Event) Sentence() string {
	if e.Rule != "" {
		return e.Rule + ": " + e.Text
	}
	return e.Text
}

// Subject is what an event says of its subject, in buffers that the next event uses again.
type Subject struct {
	Name, Text, Block []byte // as an operand, as a line, and as a label
	Opcode            string
	Line              int
}

// Speller is a [Source] that words its instructions more quickly than through a [Node].
type Speller interface {
	// Spell appends to an empty subject, and reports whether ref is an instruction.
	Spell(ref Ref, s *Subject) bool
}

// wording is an event's texts before they are made printable.
type wording struct {
	subject Subject
	detail  fmt.Stringer
	text    []byte
}

// word returns the texts of an event. They hold until the next call.
func (v *Viewer) word(raw *trace.Event) *wording {
	w, s := &v.wording, &v.wording.subject
	*s = Subject{Name: s.Name[:0], Text: s.Text[:0], Block: s.Block[:0]}
	if raw.Subject != (Ref{}) {
		v.timeline.Goto(v.showing(raw.Seq))
		if v.speller == nil || !v.speller.Spell(raw.Subject, s) {
			v.spell(v.src.Node(raw.Subject), s)
		}
	}
	v.timeline.Goto(raw.Seq)
	w.detail = raw.Detail()
	w.text = trace.Append(w.text[:0], w.detail)
	return w
}

func (v *Viewer) spell(node Node, s *Subject) {
	if node == nil {
		return
	}
	s.Name, s.Opcode, s.Line = append(s.Name, node.Name()...), node.Opcode(), node.Location().Line
	if s.Opcode != "" {
		s.Text = append(s.Text, node.Text()...)
	}
	if block := node.Block(); block != (Ref{}) {
		s.Block = append(s.Block, v.src.Node(block).Name()...)
	}
}

// blockName returns the name of the subject's block, without its %.
func (s *Subject) blockName() []byte { return bytes.TrimPrefix(s.Block, []byte{'%'}) }

// peaked is the detail of a pressure event.
type peaked interface{ Peak() (vgprs, sgprs int) }

// Word returns an event in words, without keeping them. It is cheapest in the order of the timeline.
func (v *Viewer) Word(seq int) Event {
	raw := v.Raw(seq)
	w := v.word(&raw)
	s, printable := &w.subject, func(text []byte) string { return source.Printable(string(text)) }
	e := Event{Function: v.Function(), Seq: seq, Pass: string(raw.Pass), Kind: raw.Kind.String(), Text: printable(w.text),
		Inst: printable(s.Text), Opcode: s.Opcode, Block: printable(s.blockName()), Rule: string(raw.Rule),
		Value: string(s.Name), Line: s.Line, Subject: raw.Subject}
	if raw.Cause != trace.NoEvent {
		e.Cause = new(int(raw.Cause))
	}
	for cause := raw.Cause; cause != trace.NoEvent; cause = v.timeline.Event(cause).Cause {
		e.Depth++
	}
	if peak, ok := w.detail.(peaked); ok {
		e.Registers = &Registers{}
		e.VGPRs, e.SGPRs = peak.Peak()
	}
	return e
}

// BlockName returns the name of a block, without its %.
func (v *Viewer) BlockName(block Ref) string {
	return source.Printable(strings.TrimPrefix(v.src.Node(block).Name(), "%"))
}

// wordedLimit is how many worded events are kept: many screens full.
const wordedLimit = 4096

// Event returns an event in words.
func (v *Viewer) Event(seq int) Event {
	e, ok := v.worded[trace.Seq(seq)]
	if !ok {
		if len(v.worded) == wordedLimit {
			clear(v.worded)
		}
		e = v.Word(seq)
		v.worded[trace.Seq(seq)] = e
	}
	return e
}

// Events returns the timeline, without what is [Viewer.Folded].
func (v *Viewer) Events() List[Event] {
	if v.src.Inferred() {
		return v.unfoldedEvents()
	}
	return List[Event]{Len: v.Len(), Current: v.Cursor(), row: v.Event}
}

// isAbout reports whether an event's subject is ref, or the machine instruction that defines it.
func (v *Viewer) isAbout(seq trace.Seq, ref Ref) bool {
	subject := v.timeline.Event(seq).Subject
	if subject.Space == trace.MachineInst && ref.Space == trace.MachineTemp {
		v.timeline.Goto(seq)
		node := v.src.Node(subject)
		return slices.Contains(node.Results(), ref) || v.src.Inferred() && v.timeline.Event(seq).Kind == trace.Spill && slices.Contains(node.Operands(), ref)
	}
	return subject == ref || v.timeline.Event(seq).Kind == trace.Assign && ref.Space == trace.MachineTemp && slices.Contains(v.src.Node(subject).Operands(), ref)
}

// TurnsTo reports whether an event is about something that none of its causes is about.
func (v *Viewer) TurnsTo(seq int, ref Ref) bool {
	if !v.isAbout(trace.Seq(seq), ref) {
		return false
	}
	for cause := v.Raw(seq).Cause; cause != trace.NoEvent; cause = v.timeline.Event(cause).Cause {
		if v.timeline.Event(cause).Subject == v.Raw(seq).Subject {
			return false
		}
	}
	return true
}

// Changes reports whether an event makes, changes, replaces or erases something.
func (v *Viewer) Changes(seq int, ref Ref) bool {
	e := v.Raw(seq)
	if (isEdit(e.Kind) || ref.Space == trace.MachineTemp && !isQuery(e.Kind)) && v.isAbout(e.Seq, ref) {
		return true
	}
	// An edit can also reach it unannounced, as when an operand is replaced.
	node := v.src.Node(ref)
	state := func(at trace.Seq) (block Ref, operands []Ref, text string) {
		v.timeline.Goto(at)
		block = node.Block()
		if block == (Ref{}) {
			return block, nil, ""
		}
		return block, node.Operands(), node.Text()
	}
	if v.timeline.VersionAt(e.Seq-1) == v.timeline.VersionAt(e.Seq) {
		return false
	}
	oldBlock, oldOperands, oldText := state(e.Seq - 1)
	block, operands, text := state(e.Seq)
	renamesOperand := e.Subject.Space == trace.IRValue && slices.Contains(operands, e.Subject) && slices.Equal(operands, oldOperands)
	return block != oldBlock || text != oldText && !renamesOperand
}
