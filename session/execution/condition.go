package execution

import (
	"math"
	"slices"
	"strings"

	"wavestep/backend"
	"wavestep/backend/gcn/isa"
	"wavestep/ir/fp"
	"wavestep/session/debugger"
)

// spot is a lane of a wave at an instruction, as a condition sees it.
type spot struct {
	*Timeline
	wave     *backend.Wave
	pc, lane int
}

// conditionFields has what a condition may name besides registers.
var conditionFields = map[string]func(spot) any{
	"seq":      func(s spot) any { return s.tape.seq() },
	"group":    func(s spot) any { return s.tape.group() },
	"wave":     func(s spot) any { return s.wave.Index() },
	"lane":     func(s spot) any { return s.lane },
	"function": func(s spot) any { return s.code.functionAt(s.pc).name },
	"line":     func(s spot) any { return s.code.place(s.pc).Line },
	"inst":     func(s spot) any { return s.code.text(s.pc) },
	"opcode":   func(s spot) any { return strings.Fields(s.code.text(s.pc))[0] },
	"int":      func(spot) any { return func(bits int) int { return int(int32(bits)) } },
	"float":    func(spot) any { return func(bits int) float64 { return float64(math.Float32frombits(uint32(bits))) } },
	"half":     func(spot) any { return func(bits int) float64 { return fp.Half.Float(uint64(uint16(bits))) } },
}

// FieldNames lists what a condition may name besides registers and the functions int, float and half.
func FieldNames() []string {
	return []string{"lane", "wave", "group", "seq", "function", "line", "opcode", "inst"}
}

// field returns how to read a name, and whether that depends on the lane.
func (t *Timeline) field(name string) (read func(spot) any, byLane bool, err error) {
	if read := conditionFields[name]; read != nil {
		return read, name == "lane", nil
	}
	regs, err := t.registers(name)
	if regs == nil && err == nil {
		err = debugger.UnknownField(name, append(FieldNames(), t.RegisterNames()...))
	}
	return func(s spot) any {
		var bits uint64
		for i, r := range regs {
			bits |= uint64(laneOf(s.wave, r, s.lane)) << (32 * i)
		}
		return int(bits)
	}, slices.ContainsFunc(regs, isa.Reg.IsVector), err
}

// NewCondition reads an expression over the lane, the wave, the group and their registers.
func (t *Timeline) NewCondition(text string) (*debugger.Condition, error) {
	return debugger.NewConditionOver(text, func(names []string) (any, error) {
		example := map[string]any{}
		for _, name := range names {
			read, _, err := t.field(name)
			if err != nil {
				return nil, err
			}
			example[name] = read(spot{t, t.wave(), t.PC(), 0})
		}
		return example, nil
	})
}

// reader fills in the names of one condition.
type reader struct {
	values map[string]any
	// The first are read once for a wave, and the second for each lane.
	ofWave, ofLane map[string]func(spot) any
}

func (t *Timeline) readerOf(c *debugger.Condition) *reader {
	if t.readers[c] == nil {
		r := &reader{map[string]any{}, map[string]func(spot) any{}, map[string]func(spot) any{}}
		for _, name := range c.Names {
			if read, byLane, _ := t.field(name); byLane { // a register that this execution lacks reads as 0
				r.ofLane[name] = read
			} else {
				r.ofWave[name] = read
			}
		}
		t.readers[c] = r
	}
	return t.readers[c]
}

func (t *Timeline) needsLanes(c *debugger.Condition) bool { return len(t.readerOf(c).ofLane) > 0 }

// Meets implements [debugger.Replayed]. One lane that passes is enough.
func (t *Timeline) Meets(site debugger.Site, c *debugger.Condition) (bool, error) {
	lanes, err := t.passing(c, site.(*Site))
	return lanes != 0, err
}

// passing returns the lanes of a site for which a condition holds at the event just swept. One that needs no lane gives 1 or 0.
func (t *Timeline) passing(c *debugger.Condition, s *Site) (passed uint64, err error) {
	wave, lanes, _ := s.subject(t.tape.seq())
	r, at := t.readerOf(c), spot{Timeline: t, wave: t.tape.machine.Waves()[wave]}
	at.pc = t.pcOf(at.wave)
	if s.watch {
		at.pc = t.tape.last.pc
	}
	if !t.needsLanes(c) {
		lanes = 1
	}
	for name, read := range r.ofWave {
		r.values[name] = read(at)
	}
	for ; lanes>>at.lane != 0; at.lane++ {
		if lanes>>at.lane&1 == 0 {
			continue
		}
		for name, read := range r.ofLane {
			r.values[name] = read(at)
		}
		holds, err := c.Holds(r.values)
		if err != nil {
			return 0, err
		} else if holds {
			passed |= 1 << at.lane
		}
	}
	return passed, nil
}
