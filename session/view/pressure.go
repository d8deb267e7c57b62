package view

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"wavestep/analysis"
	"wavestep/ir/source"
	"wavestep/ir/trace"
)

// Pressure is the registers in use along the function.
type Pressure struct {
	Series    []Registers        // at each instruction, in the order of the code
	Insts     []Ref              // those instructions
	Current   int                // the index of the current one, or -1
	Peak      Registers          // the most of each file
	PeakIndex int                // the first instruction with the most VGPRs
	PeakInst  string             // its text
	Estimated bool               // from IR; the code may take far more, or far fewer
	Occupancy analysis.Occupancy // that the peak allows; unknown for an estimate
	Steps     []OccupancyStep
	Basis     string // what was measured, and when
	Empty     string // why there is no series; then the rest is unset
}

// Pressure returns the register pressure at the cursor. The caller must not change its slices.
func (v *Viewer) Pressure() Pressure { return v.pressureOf(v.measurement()) }

// Peak returns the pressure and what is live at its peak, the largest first. Once registers
// are allocated, both are those of the last moment at which the code had values.
func (v *Viewer) Peak() (Pressure, []Live) {
	m := v.ofValues()
	p := v.pressureOf(m)
	if p.Empty != "" {
		return p, nil
	}
	return p, v.liveAt(m, p.PeakIndex)
}

func (v *Viewer) pressureOf(m *measurement) Pressure {
	if m == nil && v.src.Inferred() {
		return Pressure{Current: -1, Empty: "wavestep cannot read LLVM's IR here to estimate its registers; they are counted in machine IR, once selection has ended"}
	} else if m == nil || m.peakAt < 0 {
		return Pressure{Current: -1, Empty: "there is no instruction to measure at this moment"}
	}
	p := Pressure{Series: m.series, Insts: m.insts, Current: -1, Peak: m.peak, PeakIndex: m.peakAt, PeakInst: m.where,
		Estimated: !m.machine, Occupancy: v.allowedBy(m), Basis: "estimated from IR"}
	if p.Estimated && v.src.Inferred() {
		p.Basis = "wavestep's estimate from IR"
	}
	if p.Estimated {
		p.Steps = v.occupancySteps(0)
	} else {
		p.Steps = v.occupancySteps(m.peak.SGPRs)
	}
	if m.Allocated() {
		p.Basis = "in registers"
	} else if m.machine {
		p.Basis = "in machine IR"
	}
	if v.Finished() != nil {
		p.Basis, p.Current = "live in the final code", v.Cursor()
		return p
	} else if !v.exact() {
		p.Basis += " " + v.moment(m.state)
	}
	focus := v.Focus()
	if line := v.Locate(focus); line >= 0 && m.machine == v.src.Code().Machine() {
		focus = v.rowsAt(v.showing(v.cursor))[line].Ref
	}
	for ancestor := range v.lineage(focus) {
		p.Current = m.index(ancestor)
		if p.Current >= 0 {
			break
		}
	}
	return p
}

// moment names a state between passes.
func (v *Viewer) moment(state trace.Seq) string {
	if state == trace.NoEvent {
		return "before any pass"
	}
	pass := v.passOf(state)
	for v.passes[pass].Idle {
		pass--
	}
	return "after " + v.passes[pass].Label
}

// PassPeak is the peak after one pass.
type PassPeak struct {
	Label string // "input" for the state before any pass
	Seq   int    // the pass's last event
	Registers
	Machine   bool               // whether it is measured in machine IR, or estimated from IR
	Occupancy analysis.Occupancy // that the peak allows; unknown for an estimate
	insts     int
}

// peakAfter returns the peak when so many passes have come to their end, if it can be measured.
func (v *Viewer) peakAfter(passes int) (PassPeak, bool) {
	label, state := "input", v.after(passes)
	if passes > 0 {
		label = v.passes[passes-1].Label
		if v.passes[passes-1].Failed {
			return PassPeak{}, false
		}
	}
	peak, known := v.peaks[passes]
	if !known {
		if m := v.measure(state); m != nil {
			peak = &PassPeak{label, max(int(state), 0), m.peak, m.machine, v.allowedBy(m), len(m.insts)}
		}
		v.peaks[passes] = peak
	}
	return *cmp.Or(peak, &PassPeak{}), peak != nil
}

// PeakAfter returns the peak after one of [Viewer.Passes].
func (v *Viewer) PeakAfter(pass int) (PassPeak, bool) { return v.peakAfter(pass + 1) }

// PeaksAround returns the peaks before and after one of [Viewer.Passes].
func (v *Viewer) PeaksAround(pass int) (before, after PassPeak, ok bool) {
	_, hasBefore := v.peaks[pass]
	if peak, hasAfter := v.peaks[pass+1]; (!hasAfter || peak != nil && !hasBefore) && v.putOff() {
		return before, after, false
	}
	if after, ok = v.peakAfter(pass + 1); ok {
		before, ok = v.peakAfter(pass)
	}
	return before, after, ok
}

// PassPeaks returns the peak in the input, and then after each pass.
// The first call measures all of them.
func (v *Viewer) PassPeaks() []PassPeak {
	peaks, _ := v.FirstPassPeaks(math.MaxInt)
	return peaks
}

// FirstPassPeaks is PassPeaks that stops once it has measured so many instructions. Later calls get further.
func (v *Viewer) FirstPassPeaks(insts int) (peaks []PassPeak, all bool) {
	for passes := range len(v.passes) + 1 {
		if passes == 0 && v.src.Inferred() || passes > 0 && v.passes[passes-1].Idle { // LLVM's input is a pass of its own
			continue
		}
		_, known := v.peaks[passes]
		if !known && insts <= 0 {
			return peaks, false
		}
		peak, ok := v.peakAfter(passes)
		if ok {
			peaks = append(peaks, peak)
		}
		if !known {
			insts -= peak.insts
		}
	}
	return peaks, true
}

// Live is a value that holds registers at some instruction.
type Live struct {
	Ref  Ref    `json:"-"`
	Name string `json:"value"`
	// Holds is the IR value that a virtual register holds all or part of.
	Holds string `json:"holds,omitempty"`
	Registers
	Defined string `json:"defined"`
	// NextUse is the next instruction that reads it in the order of the code, or the first in a loop.
	NextUse  string `json:"next_use,omitempty"`
	Location string `json:"source,omitempty"`
	// Lines is where it counts, as [Location.Lines] has them: at its definition or, if that has no line, at a use.
	Lines []SourceLine `json:"-"`
}

func (v *Viewer) liveAt(m *measurement, index int) []Live {
	if f := v.Finished(); f != nil {
		return f.Live(m.insts[index])
	}
	v.timeline.Goto(m.state)
	sizes := m.Live(m.insts[index])
	defined, next, lines := map[Ref]Ref{}, map[Ref]Ref{}, map[Ref][]SourceLine{}
	for _, inst := range slices.Concat(m.insts[index+1:], m.insts[:index+1]) {
		node := v.src.Node(inst)
		for _, result := range node.Results() {
			if _, isLive := sizes[result]; !isLive {
				continue
			}
			if defined[result] = inst; v.locationOf(inst).Line != 0 {
				lines[result] = v.locationOf(inst).Lines()
			}
		}
		for _, operand := range node.Operands() {
			if _, isLive := sizes[operand]; !isLive {
				continue
			}
			if _, found := next[operand]; !found {
				next[operand] = inst
			}
			if lines[operand] == nil {
				lines[operand] = v.locationOf(inst).Lines()
			}
		}
	}
	brief := func(ref Ref) string {
		if ref == (Ref{}) {
			return ""
		}
		return source.Printable(v.src.Node(ref).Brief())
	}
	var live []Live
	for _, ref := range slices.SortedFunc(maps.Keys(sizes), func(a, b Ref) int { return cmp.Or(sizes[b].Compare(sizes[a]), cmp.Compare(a.ID, b.ID)) }) {
		node, def := v.src.Node(ref), cmp.Or(defined[ref], ref)
		value := Live{Ref: ref, Name: node.Name(), Registers: sizes[ref], Defined: brief(def), NextUse: brief(next[ref]),
			Location: v.locationOf(def).String(), Lines: lines[ref]}
		if held := v.src.Node(node.Origin()); m.machine && held != nil && node.Origin().Space == trace.IRValue {
			value.Holds = held.Name()
		}
		live = append(live, value)
	}
	return live
}
