package execution

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"wavestep/backend"
	"wavestep/backend/gcn/isa"
	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/session/debugger"
	"wavestep/session/view"
)

// `why` keeps a list of questions, each a register's lane or a dword of memory, and searches backwards
// for the latest instruction that wrote any. It then asks after that one's operands, and goes on from
// there. So the whole answer is one pass over the launch.

// question is something whose last writer is sought. Only global memory outlives the group of its wave.
type question struct {
	wave WaveID
	backend.Cell
	dword // if its size is not 0
}

// Cause is an instruction on the way to a value, with what it left for that.
type Cause struct {
	// Seq is the event just before it runs, or -1 for what was there from the start.
	Seq   int    `json:"seq"`
	Group int    `json:"group"`
	Wave  int    `json:"wave"`
	Lane  int    `json:"lane"`
	What  string `json:"what"`
	Value uint32 `json:"value"`
	Inst  string `json:"inst,omitempty"`
}

// inquiry is an answer to `why` in the making.
type inquiry struct {
	*Timeline
	open   []question
	why    view.Why
	causes []Cause
}

// mostLines is how long an answer grows before it stops going back.
const mostLines = 40

// Why walks back from registers, an IR value or a dword of memory through the instructions that made it, for the lane shown.
func (t *Timeline) Why(ctx context.Context, words []string) (view.Why, []Cause, error) {
	q := &inquiry{Timeline: t}
	if err := q.begin(words); err != nil {
		return view.Why{}, nil, err
	}
	last := &t.tape.last
	for from := t.cursor; len(q.open) > 0 && len(q.why.Steps) < mostLines; {
		quest := questFor(q.matters)
		quest.Skip = q.skip
		seq, _, err := quest.Search(ctx, t, from, debugger.Backward)
		if err != nil {
			return view.Why{}, nil, err
		}
		t.arrive(seq)
		q.expire()
		if slices.ContainsFunc(q.open, func(asked question) bool { return asked.answered(last) }) {
			q.answer(seq)
		}
		from = seq - 1
	}
	var left []string
	for _, asked := range q.open {
		if name, _ := q.name(asked); !slices.Contains(left, name) {
			left = append(left, name)
		}
	}
	if left != nil {
		q.why.Steps = append(q.why.Steps, view.Step{Seq: -1, Fact: true, Label: "further back", Text: strings.Join(left, ", ")})
	}
	return q.why, q.causes, nil
}

// matters reports whether the step just swept answers or ends a question.
func (q *inquiry) matters() bool {
	for i := range q.open {
		if asked := &q.open[i]; asked.expires(&q.tape.last) || asked.answered(&q.tape.last) {
			return true
		}
	}
	return false
}

// skip returns the latest event up to seq that may answer or end a question. The next snapshot knows
// when each wave last ran and when local memory was last written, so the turns of other waves need no sweep.
func (q *inquiry) skip(seq int) int {
	next := q.tape.markBefore(seq-1) + 1
	if next == len(q.tape.marks) {
		return seq
	}
	mark, latest := q.tape.marks[next], uint64(0)
	for _, asked := range q.open {
		switch {
		case asked.isGlobal() || mark.group != asked.wave.Group:
			return seq
		case asked.isShared() || mark.Until(asked.wave.Index) == 0: // the start of a group counts as a write
			latest = max(latest, mark.LocalUntil())
		default:
			latest = max(latest, mark.Until(asked.wave.Index))
		}
	}
	return min(int(latest), seq)
}

// begin asks the first questions.
func (q *inquiry) begin(words []string) error {
	first := question{wave: q.Wave(), Cell: backend.Cell{Lane: q.lane}}
	q.why.Title = fmt.Sprintf("%s at %d, in %v, %s", strings.Join(words, " "), q.cursor, first.wave, q.WorkItem())
	if IsMemory(words[0]) {
		var err error
		if first.dword, err = q.dwordAt(words); err != nil {
			return err
		}
		if first.space != ir.PrivateSpace {
			q.why.Title = fmt.Sprintf("%s at %d", strings.Join(words, " "), q.cursor)
		}
		q.ask(first)
		return nil
	}
	if len(words) > 1 || !q.Names(words[0]) {
		return fmt.Errorf("why takes a register, a %%value, `buffer N OFFSET`, `lds OFFSET` or `scratch OFFSET`, not %q", strings.Join(words, " "))
	}
	readings, err := q.Read(words[0], Hex)
	for _, r := range readings {
		for _, first.Reg = range r.regs {
			q.ask(first)
		}
	}
	return err
}

// ask adds a question. It answers at once for global memory that the launch never writes.
func (q *inquiry) ask(asked question) {
	sameAnswer := func(other question) bool {
		if asked.isShared() {
			return other.dword == asked.dword && (asked.isGlobal() || other.wave.Group == asked.wave.Group)
		}
		return other == asked
	}
	switch {
	case slices.ContainsFunc(q.open, sameAnswer):
	case asked.isGlobal() && !q.tape.machine.MayHaveWritten(asked.address) && !q.tape.machine.MayHaveWritten(asked.address+asked.size-1):
		q.tell(asked, -1, 0, "as the launch gave it")
	default:
		q.open = append(q.open, asked)
	}
}

func (asked *question) isShared() bool { return asked.size > 0 && asked.space != ir.PrivateSpace }
func (asked *question) isGlobal() bool { return asked.size > 0 && asked.space == ir.GlobalSpace }

// expires reports whether a step lies before the time of what is asked for.
func (asked *question) expires(s *step) bool {
	return s.wave.Group < 0 || s.wave.Group != asked.wave.Group && !asked.isGlobal()
}

// answered reports whether a step writes it.
func (asked *question) answered(s *step) bool {
	if asked.size > 0 {
		_, lanes := asked.store(s)
		return lanes != 0
	}
	return s.wave == asked.wave && slices.ContainsFunc(s.writes, func(w backend.Write) bool {
		return w.Reg == asked.Reg && (!w.Reg.IsVector() || w.Lanes>>asked.Lane&1 != 0)
	})
}

// store returns the last access of a step that writes the memory, and its lanes that do.
func (asked *question) store(s *step) (access int, lanes uint64) {
	for access = len(s.accesses) - 1; access >= 0; access-- {
		lanes = asked.writers(&s.accesses[access])
		if asked.space == ir.PrivateSpace && s.wave == asked.wave {
			lanes &= 1 << asked.Lane
		} else if asked.space == ir.PrivateSpace {
			lanes = 0
		}
		if lanes != 0 {
			break
		}
	}
	return access, lanes
}

// expire answers the questions whose group starts at the event just swept.
func (q *inquiry) expire() {
	q.open = slices.DeleteFunc(q.open, func(asked question) bool {
		if !asked.expires(&q.tape.last) {
			return false
		}
		text := fmt.Sprintf("as wave %d started", asked.wave.Index)
		if asked.isGlobal() {
			text = "as the launch gave it"
		} else if asked.size > 0 {
			text = "never written"
		} else if asked.Reg.IsVector() {
			text = fmt.Sprintf("in lane %d, as wave %d started", asked.Lane, asked.wave.Index)
		}
		q.tell(asked, -1, 0, text)
		return true
	})
}

func (q *inquiry) name(asked question) (string, Format) {
	if asked.size > 0 {
		return q.spell(asked.dword)
	}
	return regName(asked.Reg), Auto
}

// tell adds a line with what a question's subject holds where the tape is. With an event, the instruction at pc wrote that.
func (q *inquiry) tell(asked question, seq, pc int, text string) {
	name, format := q.name(asked)
	cause := Cause{Seq: seq, Group: asked.wave.Group, Wave: asked.wave.Index, Lane: asked.Lane, What: name}
	if asked.size > 0 {
		cause.Value = q.content(asked.dword, asked.wave.Index, asked.Lane)
	} else {
		cause.Value = laneOf(q.tape.machine.Waves()[asked.wave.Index], asked.Reg, asked.Lane)
	}
	step := view.Step{Seq: seq, Text: text, Fact: seq < 0}
	if seq >= 0 {
		cause.Inst, step.Pass = q.code.text(pc), fmt.Sprintf("g%d w%d", cause.Group, cause.Wave)
		if asked.size > 0 || asked.Reg.IsVector() {
			step.Pass += fmt.Sprint(" l", cause.Lane)
		}
		if asked.size == 0 {
			format = q.formatWritten(pc, asked.Reg)
			name = strings.TrimSpace(name + " " + spellWords(q.wordsWritten(pc, asked.Reg)))
		}
	}
	step.Label = name + " = " + format.word(cause.Value)
	if !slices.Contains(q.why.Steps, step) {
		q.why.Steps, q.causes = append(q.why.Steps, step), append(q.causes, cause)
	}
}

// answer tells of the step just swept, and asks after what it read.
func (q *inquiry) answer(seq int) {
	last := &q.tape.last
	var answered []question
	q.open = slices.DeleteFunc(q.open, func(asked question) bool {
		if asked.answered(last) {
			answered = append(answered, asked)
		}
		return asked.answered(last)
	})
	told := len(q.why.Steps)
	for _, asked := range answered {
		if asked.size > 0 {
			_, lanes := asked.store(last)
			asked.wave, asked.Lane = last.wave, bits.Len64(lanes)-1
		}
		q.tell(asked, seq-1, last.pc, q.code.describe(last.pc))
	}
	q.tape.seek(seq - 1) // which leaves the notes of the step alone
	for _, asked := range answered {
		if asked.size > 0 {
			q.askStored(asked)
		} else if !q.askRead(asked) && told < len(q.why.Steps) {
			q.why.Steps[told].Text += "  (also from other lanes)"
			told = len(q.why.Steps)
		}
	}
}

func (q *inquiry) askCells(cells []backend.Cell) {
	for _, cell := range cells {
		q.ask(question{wave: q.tape.last.wave, Cell: cell})
	}
}

// askLoaded asks after the dword at an offset among all that a lane of the step has read.
func (q *inquiry) askLoaded(lane int, offset uint64) {
	for _, a := range q.tape.last.accesses {
		from := lane
		if a.Scalar {
			from = 0
		}
		switch {
		case a.Kind == launch.Store || a.Lanes>>from&1 == 0:
		case offset >= a.Size:
			offset -= a.Size
		default:
			q.ask(question{q.tape.last.wave, backend.Cell{Lane: lane}, dword{a.Space, a.Addresses[from] + offset, min(a.Size-offset, 4)}})
			return
		}
	}
}

// askRead asks after what the step made a register from, and reports whether that is all.
func (q *inquiry) askRead(asked question) bool {
	cells, complete := q.tape.machine.Current().Sources(asked.Cell)
	if in := &q.code.Code[q.tape.last.pc]; in.Info().Access.Kind != isa.NoAccess && complete {
		q.askLoaded(asked.Lane, 4*uint64(asked.Reg-in.Dst[0].Reg))
	}
	q.askCells(cells)
	return complete
}

// askStored asks after what the step wrote to a dword, and after the bytes that it left alone.
func (q *inquiry) askStored(asked question) {
	last, w := &q.tape.last, q.tape.machine.Current()
	for at := asked.address; at < asked.address+asked.size; at++ {
		part := asked
		part.address, part.size = at, 1
		access, lanes := part.store(last)
		if lanes == 0 {
			for ; at+1 < asked.address+asked.size && !(&question{asked.wave, asked.Cell, dword{asked.space, at + 1, 1}}).answered(last); at++ {
				part.size++
			}
			q.ask(part)
			continue
		}
		lane, a := bits.Len64(lanes)-1, &last.accesses[access] // the highest lane writes last
		stored, offset := w.Stored(lane), at-a.Addresses[lane]
		for _, earlier := range last.accesses[:access] {
			if earlier.Kind == launch.Store && earlier.Lanes>>lane&1 != 0 {
				offset += earlier.Size
			}
		}
		switch {
		case a.Kind == launch.Atomic || stored == nil:
			q.askLoaded(lane, offset&^3)
			q.askCells(stored)
		default:
			q.askCells(stored[offset/4:][:1])
		}
		q.askCells(w.Addressing(lane))
	}
}
