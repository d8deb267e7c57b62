package view

import (
	"fmt"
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
		pass.Idle = i > 0 && pass.End == pass.Begin+1 && !pass.Failed && v.timeline.VersionAt(trace.Seq(pass.Begin)-1) == v.timeline.VersionAt(trace.Seq(pass.End))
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
	if next := seq + 1; int(next) < len(v.events) {
		if renaming, ok := v.events[next].Detail.(Renaming); ok {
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
			text := fmt.Sprintf("what event %d inserts is taken to come from its neighbour, %s", node.Born(), v.src.Node(lineage[i+1]).Brief())
			steps = append(steps, Step{Seq: int(node.Born()), Ref: lineage[i], Label: "guess", Text: source.Printable(text)})
		}
	}
	return steps
}

// rangeKey names the live ranges of a line's results in one state.
type rangeKey struct {
	state trace.Seq
	of    Ref
}

// liveRange returns the instructions at which a register, or any result of an instruction, is live; or nil if there is no telling.
func (v *Viewer) liveRange(of Ref) map[Ref]bool {
	m := v.measurement()
	if m == nil || v.src.Node(of) == nil {
		return nil
	}
	ranger, ok := m.Measure.(Ranger)
	if !ok {
		return nil
	}
	return v.ranges.get(rangeKey{m.state, of}, func() map[Ref]bool {
		v.timeline.Goto(m.state)
		all := map[Ref]bool{}
		for _, result := range v.src.Node(of).Results() {
			for inst := range ranger.Range(result) {
				all[inst] = true
			}
		}
		return all
	})
}

// stretches words each run of instructions within a block at which a register is live.
func (v *Viewer) stretches(register Ref) (stretches []string) {
	live := v.liveRange(register)
	if len(live) == 0 {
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
		if !whole {
			from = v.src.Node(run[0]).Brief()
		}
		if !withBlock {
			to = v.src.Node(run[len(run)-1]).Brief()
		}
		stretches = append(stretches, source.Printable(fmt.Sprintf("%s in %s, from %s to %s", Count(len(run), "instruction"), v.BlockName(block), from, to)))
		run = nil
	}
	for _, row := range v.rowsAt(v.measurement().state) {
		switch {
		case row.Kind != InstLine:
			end(true)
			block, whole = row.Ref, true
		case live[row.Ref]:
			run = append(run, row.Ref)
		default:
			end(false)
			whole = false
		}
	}
	return stretches
}
