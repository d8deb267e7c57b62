package execution

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir/suggest"
	"wavestep/session/debugger"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

// Site is the events of an execution that a breakpoint is on. A breakpoint stops before
// an instruction, and a watch after it. It holds for every wave, and for later executions too.
type Site struct {
	words    []string
	function string // the only one that it holds in, or ""
	watch    bool

	// The rest is what it stands for in one execution.
	timeline *Timeline
	marks    func(pc int) bool
	known    map[int]bool // the answers of marks
	regs     []isa.Reg
	dword    *dword
	findings map[int][]Finding
}

func (s *Site) String() string {
	if s.function != "" {
		return strings.Join(s.words, " ") + " in @" + symbol.Short(s.function)
	}
	return strings.Join(s.words, " ")
}

// Watches reports whether it stops after a change.
func (s *Site) Watches() bool { return s.watch }

// NewSite reads the WHERE of a breakpoint or a watch. It holds within the function of a name or, for "", in all.
func (t *Timeline) NewSite(words []string, watch bool, within string) (_ *Site, err error) {
	s := &Site{words: words, watch: watch}
	if _, notNumber := strconv.Atoi(words[0]); within == "" && (notNumber == nil || words[0][0] == '%') && len(t.code.functions) > 1 {
		s.function = t.Function() // it means something else in another
	} else if within != "" {
		if s.function, err = t.functionNamed(within); err != nil {
			return nil, err
		}
	}
	if err := s.bind(t); err != nil {
		return nil, err
	}
	if s.marks == nil {
		return s, nil
	}
	// The current function comes first, since looking at another may mean compiling it.
	for _, f := range slices.Concat([]*function{t.code.functionAt(t.PC())}, t.code.functions) {
		for pc := f.first; pc < f.end; pc++ {
			if s.isOn(pc) {
				return s, nil
			}
		}
	}
	return nil, t.unknownPlace(words[0])
}

func (t *Timeline) functionNamed(name string) (string, error) {
	var names []string
	for _, f := range t.code.functions {
		names = append(names, f.name)
	}
	i, err := symbol.Find(names, name, "the code that runs has none of that name")
	if err != nil {
		return "", err
	}
	return names[i], nil
}

func (t *Timeline) unknownPlace(word string) error {
	_, notNumber := strconv.ParseUint(word, 0, 64)
	switch {
	case word[0] == '%':
		return t.unknownValue(word)
	case notNumber == nil:
		return fmt.Errorf("there is no instruction %s; `print asm` numbers them", word)
	case strings.Contains(word, ":"):
		return fmt.Errorf("no instruction comes from %s; `print asm` shows the lines that have code", word)
	}
	return suggest.Unknown("label or opcode", word, append(t.Labels(), "finding"), "`help break` says what there is")
}

// Labels returns those of the current function.
func (t *Timeline) Labels() (labels []string) {
	lines, _ := t.Code()
	for _, line := range lines {
		if line.Kind == view.LabelLine {
			labels = append(labels, strings.TrimSuffix(line.Text, ":"))
		}
	}
	return labels
}

// bind works out what the site stands for in an execution.
func (s *Site) bind(t *Timeline) (err error) {
	*s = Site{words: s.words, function: s.function, watch: s.watch, timeline: t, known: map[int]bool{}}
	word := s.words[0]
	regs, err := t.registers(word)
	switch {
	case IsMemory(word) && s.watch:
		d, err := t.dwordAt(s.words)
		if err == nil {
			s.dword = &d
		}
		return err
	case IsMemory(word) || regs != nil && !s.watch:
		return fmt.Errorf("break takes a place in the code; `watch %s` stops when that changes", strings.Join(s.words, " "))
	case len(s.words) > 1:
		return fmt.Errorf("expected `if CONDITION` or `in @FUNCTION` after %s, not %q", word, s.words[1])
	case regs != nil || err != nil:
		s.regs = regs
	case word[0] == '%':
		s.marks = func(pc int) bool { return t.code.makes(pc, word) }
	case s.watch:
		return fmt.Errorf("watch takes a register, a %%value, `buffer N OFFSET`, `lds OFFSET` or `scratch OFFSET`, not %q", word)
	case word == "finding":
		s.findings = map[int][]Finding{}
		for _, f := range t.Findings() {
			s.findings[f.Seq] = append(s.findings[f.Seq], f)
		}
	default:
		s.marks, err = t.instructions(word)
	}
	return err
}

// instructions returns the test for those that a word names.
func (t *Timeline) instructions(word string) (func(pc int) bool, error) {
	c := t.code
	if word[0] == '@' {
		name, err := t.functionNamed(word)
		return func(pc int) bool { return c.functionAt(pc).first == pc && c.functionAt(pc).is(name) }, err
	}
	if number, err := strconv.Atoi(word); err == nil {
		return func(pc int) bool { return pc-c.functionAt(pc).first == number }, nil
	}
	if address, err := strconv.ParseUint(word, 0, 64); err == nil {
		return func(pc int) bool { return c.Code[pc].Address-object.Base == address }, nil
	}
	if colon := strings.LastIndexByte(word, ':'); colon >= 0 {
		file := word[:colon]
		line, err := strconv.Atoi(word[colon+1:])
		if err != nil || line < 1 {
			return nil, errors.New("FILE:LINE takes a line from 1 up")
		}
		isIt := func(at view.Location) bool {
			return at.Line == line && (at.File == file || strings.HasSuffix(at.File, "/"+file) || strings.HasSuffix(file, "/"+at.File))
		}
		if file == "" {
			return func(pc int) bool { return c.place(pc).Line == line && c.startsLine(pc, c.place) }, nil
		}
		inlined := func(pc int) view.Location { return c.frame(pc, isIt) }
		starts := func(pc int, placeOf func(int) view.Location) bool {
			return isIt(placeOf(pc)) && c.startsLine(pc, placeOf)
		}
		inInput := isIt(view.Location{File: c.target.compiler.Input().Name, Line: line})
		return func(pc int) bool { return starts(pc, inlined) || inInput && starts(pc, c.inputPlace) }, nil
	}
	return func(pc int) bool {
		opcode, _, _ := strings.Cut(c.text(pc), " ")
		return slices.Contains(c.labels(pc), word) || debugger.Pattern(word).Matches(c.Code[pc].Info().Name, opcode)
	}, nil
}

// isOn reports whether the site is on an instruction.
func (s *Site) isOn(pc int) bool {
	on, known := s.known[pc]
	if !known && s.marks != nil && pc < len(s.timeline.code.Code) {
		on = s.holdsAt(pc) && s.marks(pc)
		s.known[pc] = on
	}
	return on
}

func (s *Site) holdsAt(pc int) bool {
	return s.function == "" || s.timeline.code.functionAt(pc).is(s.function)
}

// Adopt makes the sites of some breakpoints stand for this execution. One that means nothing here never stops.
func (t *Timeline) Adopt(breakpoints []debugger.Breakpoint) {
	for _, b := range breakpoints {
		if s := b.Site.(*Site); s.timeline != t && s.bind(t) != nil {
			s.marks = nil
		}
	}
}

// StopsAt reports whether a breakpoint names an instruction.
func StopsAt(b debugger.Breakpoint, pc int) bool {
	s := b.Site.(*Site)
	return s.words[0] != "*" && s.isOn(pc)
}

// Has implements [debugger.Site].
func (s *Site) Has(_ debugger.Timeline, seq int) bool {
	_, _, has := s.subject(seq)
	return has
}

// subject returns the wave and the lanes that the site concerns at the event just swept.
func (s *Site) subject(seq int) (wave int, lanes uint64, has bool) {
	t := s.timeline
	m, last := t.tape.machine, &t.tape.last
	switch {
	case s.findings != nil:
		for _, f := range s.findings[seq] {
			wave, lanes = min(f.Wave, len(m.Waves())-1), lanes|1<<f.Lane
		}
		return wave, lanes, lanes != 0 && s.holdsAt(t.pcOf(m.Current()))
	case !s.watch:
		w := m.Current()
		return w.Index(), w.Exec(), !m.Done() && s.isOn(w.PC())
	case last.wave.Group != t.tape.group():
		return 0, 0, false
	case s.marks != nil:
		return last.wave.Index, m.Waves()[last.wave.Index].Exec(), s.isOn(last.pc)
	}
	for i, write := range last.writes {
		if slices.Contains(s.regs, write.Reg) {
			lanes |= t.changedLanes(i)
		}
	}
	for i := 0; s.dword != nil && i < len(last.accesses); i++ {
		lanes |= s.dword.writers(&last.accesses[i])
	}
	return last.wave.Index, lanes, lanes != 0 && s.holdsAt(last.pc)
}

// Attend shows the wave and the lane for which a breakpoint has stopped at the cursor, and says what it saw.
func (t *Timeline) Attend(b debugger.Breakpoint) string {
	s := b.Site.(*Site)
	t.arrive(t.cursor)
	wave, lanes, _ := s.subject(t.cursor)
	byLane := s.marks == nil
	if b.Condition != nil && t.needsLanes(b.Condition) {
		lanes, _ = t.passing(b.Condition, s) // it has just passed
		byLane = true
	}
	if byLane && lanes != 0 && lanes>>t.lane&1 == 0 {
		t.lane = bits.TrailingZeros64(lanes)
	}
	t.attend(WaveID{t.tape.group(), wave})
	var text strings.Builder
	for _, f := range s.findings[t.cursor] {
		text.WriteString(f.String())
	}
	if s.watch {
		text.WriteString(t.change(s, wave))
	}
	return text.String()
}

// change words what the step just swept did to a watch, in the lane shown.
func (t *Timeline) change(s *Site, wave int) string {
	last, w := &t.tape.last, t.tape.machine.Waves()[wave]
	by := fmt.Sprintf(", by lane %d of %s\n", t.lane, t.code.describe(last.pc))
	if s.dword != nil {
		name, format := t.spell(*s.dword)
		now := t.content(*s.dword, wave, t.lane)
		t.tape.seek(t.cursor - 1)
		return fmt.Sprintf("%s: %s → %s%s", name, format.word(t.content(*s.dword, wave, t.lane)), format.word(now), by)
	}
	regs := s.regs
	for _, write := range last.writes {
		if s.marks != nil && slices.ContainsFunc(t.wordsWritten(last.pc, write.Reg), func(w view.Word) bool { return w.Value == s.words[0] }) {
			regs = append(regs, write.Reg)
		}
	}
	if !slices.ContainsFunc(regs, isa.Reg.IsVector) {
		by = ", by " + t.code.describe(last.pc) + "\n"
	}
	read := func(regs []isa.Reg) string {
		if len(regs) == 1 {
			return t.formatWritten(last.pc, regs[0]).word(laneOf(w, regs[0], t.lane))
		}
		var dwords []string
		for _, r := range slices.Backward(regs) {
			dwords = append(dwords, Hex.Spell(uint64(laneOf(w, r, t.lane)), 32))
		}
		return "0x" + strings.Join(dwords, "")
	}
	now := read(regs)
	t.tape.seek(t.cursor - 1)
	return fmt.Sprintf("%s: %s → %s%s", s.words[0], read(regs), now, by)
}

// wordsWritten returns the IR values that an instruction leaves in a register.
func (t *Timeline) wordsWritten(pc int, r isa.Reg) (words []view.Word) {
	if origin := t.code.origin(pc); origin != nil {
		words, _ = holdingOf(origin.Writes, r)
	}
	return words
}

// formatWritten returns how to show what an instruction leaves in a register.
func (t *Timeline) formatWritten(pc int, r isa.Reg) Format {
	in := &t.code.Code[pc]
	if words := t.wordsWritten(pc, r); words != nil {
		if format, width := formatOf(words[0].Type); width == 32 {
			return format
		}
		return Hex
	}
	if r&^1 == isa.Exec || r&^1 == isa.VCC || in.Dst[0].Size == 2 && in.Info().Access.Kind == isa.NoAccess {
		return Hex
	}
	return Auto
}
