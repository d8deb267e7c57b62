package view

import (
	"fmt"
	"maps"
	"slices"

	"wavestep/ir/source"
	"wavestep/ir/trace"
)

// This file has what only a timeline that is inferred from dumps needs.

// Renaming is the detail of an event that opens a pass, and only gives values new names.
type Renaming interface {
	// Renamed returns how many.
	Renamed() int
}

// Supplanted is the detail of an erase event that knows what took the value's place.
type Supplanted interface {
	// SupplantedBy returns the name of that, or "".
	SupplantedBy() string
}

// Guessed is a [Node] whose origin may be only a guess.
type Guessed interface {
	OriginIsGuess() bool
}

// Ranger is a [Measure] that can follow one value.
type Ranger interface {
	// Range returns the instructions at which a virtual or physical register is live.
	Range(register Ref) map[Ref]bool
}

// Inferred reports whether the events were worked out from another compiler's dumps.
func (v *Viewer) Inferred() bool { return v.src.Inferred() }

// markIdle finds the passes that have nothing between their first event and their last.
func (v *Viewer) markIdle() {
	for i := range v.passes {
		pass := &v.passes[i]
		pass.Idle = i > 0 && pass.End == pass.Begin+1 && !pass.Failed && !v.edits(*pass)
		for seq := pass.Begin; seq <= pass.End && !pass.Idle; seq++ {
			v.unfolded = append(v.unfolded, seq)
		}
	}
}

// Folded reports whether an event belongs to an idle pass that the cursor is not in.
func (v *Viewer) Folded(seq int) bool {
	pass := v.passOf(trace.Seq(seq))
	return v.passes[pass].Idle && pass != v.CurrentPass()
}

// unfoldedEvents returns the events without those that are [Viewer.Folded].
func (v *Viewer) unfoldedEvents() List[Event] {
	at, _ := slices.BinarySearch(v.unfolded, v.Cursor())
	pass := v.passes[v.CurrentPass()]
	if !pass.Idle {
		return List[Event]{Len: len(v.unfolded), Current: at, row: func(i int) Event { return v.Event(v.unfolded[i]) }}
	}
	const own = 2
	return List[Event]{Len: len(v.unfolded) + own, Current: at + v.Cursor() - pass.Begin, row: func(i int) Event {
		switch {
		case i < at:
			return v.Event(v.unfolded[i])
		case i < at+own:
			return v.Event(pass.Begin + i - at)
		}
		return v.Event(v.unfolded[i-own])
	}}
}

// before returns the state that what happens under an event is compared with, and how many renamings that leaves out.
func (v *Viewer) before(seq trace.Seq) (state trace.Seq, renamed int) {
	if next := seq + 1; int(next) < v.Len() {
		if renaming, ok := v.timeline.Event(next).Detail().(Renaming); ok {
			return next, renaming.Renamed()
		}
	}
	return seq - 1, 0
}

// guessBetween reports whether the way from something back to one of some ancestors rests on a guess.
func (v *Viewer) guessBetween(ref Ref, ancestors []Ref) bool {
	for link := range v.lineage(ref) {
		if slices.Contains(ancestors, link) {
			return false
		}
		if node, ok := v.src.Node(link).(Guessed); ok && node.OriginIsGuess() {
			return true
		}
	}
	return false
}

// guesses returns a step for each link of a lineage that is only a guess.
func (v *Viewer) guesses(lineage []Ref) (steps []Step) {
	for i := len(lineage) - 2; i >= 0; i-- {
		node := v.src.Node(lineage[i])
		if guessed, ok := node.(Guessed); ok && guessed.OriginIsGuess() {
			v.timeline.Goto(node.Born())
			text := fmt.Sprintf("what event %d inserts is taken to come from %s", node.Born(), v.src.Node(lineage[i+1]).Brief())
			steps = append(steps, Step{Seq: int(node.Born()), Ref: lineage[i], Label: "guess", Text: source.Printable(text)})
		}
	}
	return steps
}

// rangeKey names the live range of a register, or of a line's results, at a boundary between passes.
type rangeKey struct {
	boundary int
	of       Ref
}

// liveRange is the instructions at which some registers are live, in one state.
type liveRange struct {
	state trace.Seq
	insts map[Ref]bool
}

// rangeOf returns the live range of a register, or of an instruction's results, as the last pass left it. For
// what the current pass makes, it is that at the end of this one. It is empty if there is no telling.
func (v *Viewer) rangeOf(of Ref) liveRange {
	if !v.src.Inferred() || of.Space == trace.IRValue || v.src.Node(of) == nil {
		return liveRange{}
	}
	return v.ranges.get(rangeKey{v.boundaryAt(v.Cursor()), of}, func() liveRange {
		r := v.rangeIn(v.measurement(), of)
		if end := v.passes[v.CurrentPass()].End; len(r.insts) == 0 && end != v.Cursor() {
			return v.rangeIn(v.measure(trace.Seq(end)), of)
		}
		return r
	})
}

func (v *Viewer) rangeIn(m *measurement, of Ref) (r liveRange) {
	if m == nil {
		return r
	}
	ranger, ok := m.Measure.(Ranger)
	if _, measured := m.At(of); !ok || of.Space != trace.MachineTemp && !measured {
		return r
	}
	v.timeline.Goto(m.state)
	r = liveRange{m.state, map[Ref]bool{}}
	for _, result := range v.src.Node(of).Results() {
		maps.Copy(r.insts, ranger.Range(result))
	}
	return r
}

// stretches words each run of instructions within a block at which a register is live.
func (v *Viewer) stretches(register Ref) (stretches []string) {
	live := v.rangeOf(register)
	if len(live.insts) == 0 {
		return nil
	}
	var run []Ref
	var block Ref
	whole := false // whether the run began with its block
	end := func(withBlock bool) {
		if len(run) == 0 {
			return
		}
		from, to := "the start", "the end"
		if !whole || slices.Contains(v.src.Node(run[0]).Results(), register) {
			from = v.src.Node(run[0]).Brief()
		}
		if !withBlock {
			to = v.src.Node(run[len(run)-1]).Brief()
		}
		stretches = append(stretches, source.Printable(fmt.Sprintf("%s in %s, from %s to %s", Count(len(run), "instruction"), v.BlockName(block), from, to)))
		run = nil
	}
	for _, row := range v.rowsAt(live.state) {
		switch {
		case row.Kind != InstLine:
			end(true)
			block, whole = row.Ref, true
		case live.insts[row.Ref]:
			run = append(run, row.Ref)
		default:
			end(false)
			whole = false
		}
	}
	if v.timeline.VersionAt(live.state) != v.timeline.VersionAt(v.cursor) {
		stretches = append(stretches, "as it is "+v.moment(live.state))
	}
	return stretches
}
