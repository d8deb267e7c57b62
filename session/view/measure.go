package view

import (
	"cmp"
	"slices"

	"wavestep/ir/source"
	"wavestep/ir/trace"
)

// exactRows is the longest IR whose pressure is measured again after every
// edit. Longer IR is measured between passes, so that a step stays cheap. So is
// machine IR, whose two graphs are whole only there.
const exactRows = 1000

// measurement is the pressure in one state.
type measurement struct {
	Measure
	state   trace.Seq
	machine bool
	insts   []Ref
	places  []int32 // by ID: one more than the index in insts
	series  []Registers
	peak    Registers
	peakAt  int // in insts; -1 if there are none
	where   string
}

func (m *measurement) at(inst Ref) (Registers, bool) {
	if m == nil {
		return Registers{}, false
	}
	return m.At(inst)
}

// index returns an instruction's place in the series, or -1.
func (m *measurement) index(inst Ref) int {
	if int(inst.ID) >= len(m.places) || inst.Space != m.insts[0].Space {
		return -1
	}
	return int(m.places[inst.ID]) - 1
}

// measure returns the pressure in a state, or nil if it has none.
// A pass that edits nothing leaves the last answer good.
func (v *Viewer) measure(state trace.Seq) *measurement {
	m := v.lastMeasured.get(v.timeline.VersionAt(state), func() *measurement { return v.measureAfresh(state) })
	if m != nil {
		m = new(*m)
		m.state = state
	}
	return m
}

func (v *Viewer) measureAfresh(state trace.Seq) *measurement {
	rows, code := v.rowsAt(state), v.src.Code()
	m := &measurement{Measure: code.Measure(), machine: code.Machine(), peakAt: -1}
	if m.Measure == nil {
		return nil
	}
	for _, row := range rows {
		if registers, ok := m.At(row.Ref); ok && row.Kind == InstLine {
			if m.peakAt < 0 || registers.Compare(m.series[m.peakAt]) > 0 {
				m.peakAt = len(m.series)
			}
			m.insts, m.series = append(m.insts, row.Ref), append(m.series, registers)
			m.peak = m.peak.Max(registers)
		}
	}
	if m.peakAt >= 0 {
		m.places = make([]int32, slices.MaxFunc(m.insts, func(a, b Ref) int { return cmp.Compare(a.ID, b.ID) }).ID+1)
		for i, inst := range m.insts {
			m.places[inst.ID] = int32(i + 1)
		}
		m.where = source.Printable(v.src.Node(m.insts[m.peakAt]).Brief())
	}
	return m
}

// boundaryAt returns how many passes have come to their end at an event.
func (v *Viewer) boundaryAt(seq int) int {
	i := v.passOf(trace.Seq(seq))
	if pass := v.passes[i]; pass.End == seq && !pass.Failed {
		return i + 1
	}
	return i
}

// after returns the state in which so many passes have come to their end.
func (v *Viewer) after(passes int) trace.Seq {
	if passes == 0 {
		return trace.NoEvent
	}
	return trace.Seq(v.passes[passes-1].End)
}

// exact reports whether the pressure is that at the cursor itself.
func (v *Viewer) exact() bool {
	short := len(v.rowsAt(v.showing(v.cursor))) <= exactRows
	v.timeline.Goto(v.cursor)
	return short && !v.src.Code().Machine() && !v.src.Inferred()
}

// measurement returns the pressure to show at the cursor.
func (v *Viewer) measurement() *measurement {
	if v.exact() {
		return v.measured.get(v.timeline.Version(), func() *measurement { return v.measure(v.cursor) })
	}
	boundary := v.boundaryAt(v.Cursor())
	return v.settled.get(boundary, func() *measurement { return v.lastMeasurement(boundary, true) })
}

// ofValues returns the latest measurement that can say which values are live.
func (v *Viewer) ofValues() *measurement {
	if m := v.measurement(); m == nil || !m.Allocated() {
		return m
	}
	return v.beforeAllocation()
}

func (v *Viewer) beforeAllocation() *measurement {
	return v.valued.get(struct{}{}, func() *measurement { return v.lastMeasurement(v.boundaryAt(v.Len()-1), false) })
}

// laterThan returns, for an estimate, the pressure in machine IR before allocation; or nil. LLVM's is that just after selection.
func (v *Viewer) laterThan(estimate *measurement) *measurement {
	if estimate.machine {
		return nil
	}
	m := v.beforeAllocation()
	for i := v.CurrentPass(); v.src.Inferred() && i < len(v.passes); i++ {
		end := trace.Seq(v.passes[i].End)
		v.timeline.Goto(end)
		if v.src.Code().Machine() {
			m = v.measure(end)
			break
		}
	}
	if m == nil || !m.machine {
		return nil
	}
	return m
}

// lastMeasurement returns the pressure at a boundary, or else at the nearest before it that has one.
func (v *Viewer) lastMeasurement(boundary int, mayBeAllocated bool) *measurement {
	for ; boundary >= 0; boundary-- {
		if m := v.measure(v.after(boundary)); m != nil && (mayBeAllocated || !m.Allocated()) {
			return m
		}
	}
	return nil
}
