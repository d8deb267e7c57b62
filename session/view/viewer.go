// Package view turns a recorded compilation into plain data for the screen and
// for `print`. Its strings are safe to write to a terminal.
//
// What a [Viewer] returns depends on its cursor alone, never on the way there.
// A step costs the same in a function of any size, up to a scan of pointers:
// long answers are a [List], whose rows are worded only when asked for, and
// analyses are cached until the recorded state changes.
package view

import (
	"iter"
	"slices"

	"wavestep/ir/source"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// List is the rows of a pane. It holds until the cursor moves.
type List[T any] struct {
	Len     int
	Current int    // the row to keep in view, or -1
	Empty   string // why there are no rows
	row     func(int) T
}

// At words one row.
func (l List[T]) At(i int) T { return l.row(i) }

// All words every row.
func (l List[T]) All() iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for i := 0; i < l.Len && yield(i, l.row(i)); i++ {
		}
	}
}

func empty[T any](why string) List[T] { return List[T]{Current: -1, Empty: source.Printable(why)} }

// cached holds the value for the latest key.
type cached[K comparable, V any] struct {
	key   K
	value V
	full  bool
}

func (c *cached[K, V]) has(key K) bool { return c.full && c.key == key }

func (c *cached[K, V]) get(key K, compute func() V) V {
	if !c.has(key) {
		c.value = compute()
		c.key, c.full = key, true
	}
	return c.value
}

// Viewer is a cursor on a [Source]. It is not safe for concurrent use.
//
// The timeline's own cursor is private scratch: each answer first moves it to
// the state that it needs, and leaves it there.
type Viewer struct {
	src      Source
	timeline *trace.Timeline
	cursor   trace.Seq
	haste

	passes   []Pass
	rewrites []int
	queries  []int // the memdep.query events
	deadAdds []int
	unfolded []int // in an inferred timeline, the events outside idle passes

	speller Speller // src, or nil
	wording wording

	worded       map[trace.Seq]Event
	deadText     map[trace.Seq][2]string
	rows         cached[int, []Row] // by version
	marks        cached[int, *passMarks]
	dead         cached[int, []deadValue]
	flow         cached[flowKey, *flow]    // by version
	finalFlow    cached[flowKey, *flow]    // by the last event of a pass
	measured     cached[int, *measurement] // by version
	settled      cached[int, *measurement] // by boundary
	valued       cached[struct{}, *measurement]
	lastMeasured cached[int, *measurement] // by version
	diff         cached[trace.Seq, Diff]
	peaks        map[int]*PassPeak        // by boundary
	located      cached[int, map[Ref]int] // by version
	neighbours   cached[Ref, [2][]Ref]
	live         cached[int, []Live] // by instruction
	ranges       cached[rangeKey, liveRange]
	runs         cached[struct{}, map[string][]int]
	inquiry      cached[inquiryKey, *Inquiry]
	dependences  Dependences
	annotation   cached[struct{}, *Annotation]
	hasSource    cached[struct{}, bool]
	links        map[Ref][]int
	names        map[string][]Ref
}

// New returns a viewer with the cursor on the first event.
func New(src Source) *Viewer {
	v := &Viewer{src: src, timeline: src.Timeline(),
		worded: map[trace.Seq]Event{}, deadText: map[trace.Seq][2]string{}, names: map[string][]Ref{}, peaks: map[int]*PassPeak{}}
	v.speller, _ = src.(Speller)
	for seq, e := range v.timeline.Events() {
		if e.Kind == trace.PassBegin || seq == 0 {
			v.passes = append(v.passes, Pass{Name: string(e.Pass), Label: src.Label(e.Pass), Group: groupOf(src, e.Pass), Begin: seq})
		}
		pass := &v.passes[len(v.passes)-1]
		pass.End, pass.Failed = seq, e.Kind == trace.Failure
		switch e.Kind {
		case trace.Rewrite:
			v.rewrites = append(v.rewrites, seq)
			pass.Rewrites++
		case trace.MemDepQuery:
			v.queries = append(v.queries, seq)
		case trace.DeadAdd:
			v.deadAdds = append(v.deadAdds, seq)
		case trace.Erase:
			if src.Inferred() {
				v.deadAdds = append(v.deadAdds, seq)
			}
		}
	}
	if src.Inferred() {
		v.markIdle()
	}
	return v
}

// Function returns the function's name, without its @.
func (v *Viewer) Function() string { return v.src.Function() }

// CPU returns the processor that the function is compiled for.
func (v *Viewer) CPU() *target.CPU { return v.src.CPU() }

// Len returns the number of events, which is at least 1.
func (v *Viewer) Len() int { return v.timeline.Len() }

// Cursor returns the current event.
func (v *Viewer) Cursor() int { return int(v.cursor) }

// Goto moves the cursor, at no cost until something is asked. Clients of a
// session move with its commands instead, so that the transcript has the move.
func (v *Viewer) Goto(seq int) { v.cursor = trace.Seq(min(max(seq, 0), v.Len()-1)) }

// Raw returns an event unworded, for searches. Its Detail must not be read.
func (v *Viewer) Raw(seq int) trace.Event { return v.timeline.Event(trace.Seq(seq)) }

// IR returns the function exactly as `opt` would print it at the cursor.
func (v *Viewer) IR() string {
	v.timeline.Goto(v.cursor)
	return v.src.IR()
}

// Pass is the stretch of the timeline that one pass or machine stage takes.
type Pass struct {
	Name, Label string
	Group       string // see [Grouper]
	Begin, End  int    // its first and last events
	Rewrites    int
	Failed      bool
	// Idle marks one of LLVM's that changed nothing and said nothing. It is folded away until the cursor is sent there.
	Idle bool
}

// Passes returns the passes that ran, in order. The caller must not change the slice.
func (v *Viewer) Passes() []Pass { return v.passes }

// CurrentPass returns the index in [Viewer.Passes] of the pass at the cursor.
func (v *Viewer) CurrentPass() int { return v.passOf(v.cursor) }

func (v *Viewer) passOf(seq trace.Seq) int {
	i, _ := slices.BinarySearchFunc(v.passes, int(seq), func(p Pass, seq int) int { return p.End - seq })
	return i
}

// Rewrites returns the rewrite events, in order. The caller must not change the slice.
func (v *Viewer) Rewrites() []int { return v.rewrites }

// latest returns the last of some events that the cursor has reached, or NoEvent.
func (v *Viewer) latest(seqs []int) trace.Seq {
	if n, _ := slices.BinarySearch(seqs, int(v.cursor)+1); n > 0 {
		return trace.Seq(seqs[n-1])
	}
	return trace.NoEvent
}

// Enclosing returns the nearest event of one of some kinds among seq and its causes.
func (v *Viewer) Enclosing(seq int, kinds ...trace.Kind) (int, bool) {
	for ; seq >= 0; seq = int(v.Raw(seq).Cause) {
		if slices.Contains(kinds, v.Raw(seq).Kind) {
			return seq, true
		}
	}
	return 0, false
}

// Decision returns the rewrite or decline that the cursor is on, or under.
func (v *Viewer) Decision() (int, bool) { return v.Enclosing(v.Cursor(), trace.Rewrite, trace.Decline) }

// Arrives reports whether a pass comes to an instruction at an event. LLVM's passes and
// our stages after selection report no visits, so there each decision or edit counts as one.
func (v *Viewer) Arrives(seq int) bool {
	e := v.Raw(seq)
	unvisited := e.Subject.Space == trace.MachineInst || e.Subject.Space == trace.MachineTemp || v.src.Inferred() && e.Subject != Ref{}
	return e.Kind == trace.Visit || e.Kind == trace.Select || unvisited && v.timeline.Event(e.Cause).Kind == trace.PassBegin
}

// lastUnder returns the last event that happened under seq, or seq itself.
func (v *Viewer) lastUnder(seq trace.Seq) trace.Seq {
	last := seq
	for int(last)+1 < v.Len() && v.timeline.Event(last+1).Cause >= seq {
		last++
	}
	return last
}

// Focus returns what the current event is about: its subject, or else that of its cause.
func (v *Viewer) Focus() Ref {
	for seq := v.cursor; seq != trace.NoEvent; seq = v.timeline.Event(seq).Cause {
		if subject := v.timeline.Event(seq).Subject; subject != (Ref{}) {
			return subject
		}
	}
	return Ref{}
}

// showing returns the state in which an event's subject can be seen: what is
// being erased is shown one last time.
func (v *Viewer) showing(seq trace.Seq) trace.Seq {
	if v.timeline.Event(seq).Kind == trace.Erase {
		return seq - 1
	}
	return seq
}

// rowsAt moves the timeline to a state, and returns the rows of its code.
// They hold until it is called for another state.
func (v *Viewer) rowsAt(state trace.Seq) []Row {
	v.timeline.Goto(state)
	return v.rows.get(v.timeline.Version(), func() []Row { return v.src.Code().Rows() })
}

// lineage yields ref and then, in turn, what each was made from.
func (v *Viewer) lineage(ref Ref) iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		for ref != (Ref{}) && yield(ref) {
			ref = v.src.Node(ref).Origin()
		}
	}
}
