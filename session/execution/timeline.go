package execution

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"

	"wavestep/backend"
	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
	"wavestep/ir/target"
	"wavestep/session/debugger"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

// WaveID names a wave. Work-groups are numbered in the order in which they run, x fastest.
type WaveID struct{ Group, Index int }

func (id WaveID) String() string { return fmt.Sprintf("group %d wave %d", id.Group, id.Index) }

// Timeline is a launch with a cursor. At event n, all waves together have executed n instructions, so
// the last event is the end of the launch. What it shows depends only on the cursor, the wave and the lane.
type Timeline struct {
	target   *Target
	tape     *tape
	code     *code
	findings []Finding

	cursor, lane int
	// The wave shown is the first of these whose group is running, or else the one that runs next.
	// A stop sets the first, until the next move, and the user the second.
	attended, chosen *WaveID
	previous         *pastStep
	readers          map[*debugger.Condition]*reader
}

var _ debugger.Replayed = (*Timeline)(nil)

// Len implements [debugger.Timeline].
func (t *Timeline) Len() int { return t.tape.end + 1 }

// Cursor implements [debugger.Timeline].
func (t *Timeline) Cursor() int { return t.cursor }

// Goto moves the cursor, at no cost until something is asked.
func (t *Timeline) Goto(seq int) { t.cursor, t.attended = min(max(seq, 0), t.tape.end), nil }

// Failure returns the fault that ends the launch, or nil.
func (t *Timeline) Failure() error { return t.tape.fault }

// Notice says so if the inputs are not the user's.
func (t *Timeline) Notice() string { return t.target.notice }

// Function returns the one that the wave shown is in.
func (t *Timeline) Function() string { return t.code.functionAt(t.PC()).name }

// CPU returns the processor that the code is for.
func (t *Timeline) CPU() *target.CPU { return t.target.program.Target.CPU }

// About says what runs, how long it takes and what is wrong with it.
func (t *Timeline) About() string {
	text := fmt.Sprintf("%s\nIt executes %s", t.target.about, view.Count(t.tape.end, "instruction"))
	if t.tape.fault != nil {
		text += " and ends in a fault"
	}
	if n := len(t.Findings()); n > 0 {
		return text + fmt.Sprintf(", with %s; `break finding` stops there.\n", view.Count(n, "finding"))
	}
	return text + ".\n"
}

// Checkpoint returns the event after a snapshot, since a sweep also shows the step that leads to an event.
func (t *Timeline) Checkpoint(seq int) int {
	if seq == 0 {
		return 0
	}
	return t.tape.marks[t.tape.markBefore(seq-1)].seq + 1
}

// Sweep implements [debugger.Timeline]. The tape is at each event in turn, with the step that led there.
func (t *Timeline) Sweep(first, last int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for seq := first; seq <= last; seq++ {
			if seq == first {
				t.arrive(seq)
			} else {
				t.tape.advance()
			}
			if !yield(seq) {
				return
			}
		}
	}
}

// arrive is a sweep of one event.
func (t *Timeline) arrive(seq int) {
	t.tape.seek(max(seq-1, 0))
	if seq > 0 {
		t.tape.advance()
	} else {
		t.tape.last = step{wave: WaveID{Group: -1}}
	}
}

// now returns the machine at the cursor.
func (t *Timeline) now() *backend.Machine {
	t.tape.seek(t.cursor)
	return t.tape.machine
}

// Wave returns the wave shown.
func (t *Timeline) Wave() WaveID {
	t.now()
	for _, id := range []*WaveID{t.attended, t.chosen} {
		if id != nil && id.Group == t.tape.group() {
			return *id
		}
	}
	return t.tape.running()
}

func (t *Timeline) wave() *backend.Wave { return t.now().Waves()[t.Wave().Index] }

// attend shows a wave where a move has stopped. The user's choice of another ends there.
func (t *Timeline) attend(id WaveID) {
	t.attended = &id
	if t.chosen != nil && *t.chosen != id {
		t.chosen = nil
	}
}

// Lane returns the lane shown.
func (t *Timeline) Lane() int { return t.lane }

// WaveSize returns the number of lanes in a wave.
func (t *Timeline) WaveSize() int { return t.tape.machine.WaveSize() }

// Exec returns the lanes of the wave shown that are switched on.
func (t *Timeline) Exec() uint64 { return t.wave().Exec() }

// Launched returns its lanes that have a work-item.
func (t *Timeline) Launched() uint64 { return t.wave().Launched() }

// ChooseLane shows a lane.
func (t *Timeline) ChooseLane(lane int) error {
	if lane < 0 || lane >= t.WaveSize() {
		return fmt.Errorf("there is no lane %d; they go from 0 to %d", lane, t.WaveSize()-1)
	}
	t.lane = lane
	return nil
}

// WorkItem words the lane shown.
func (t *Timeline) WorkItem() string {
	w := t.wave()
	if w.Launched()>>t.lane&1 == 0 {
		return fmt.Sprintf("lane %d, no work-item", t.lane)
	}
	text := fmt.Sprintf("lane %d, work-item %v", t.lane, t.tape.machine.Group().GlobalID(w.Index()*t.WaveSize()+t.lane))
	if w.Exec()>>t.lane&1 == 0 {
		text += ", switched off"
	}
	return text
}

// Groups returns how many work-groups the launch has in each dimension.
func (t *Timeline) Groups() launch.Dim3 { return t.tape.groups }

// ChooseWave shows a wave. Only one group runs at a time, so for another
// the cursor goes to the wave's first instruction or, if that is nearer, its last.
func (t *Timeline) ChooseWave(ctx context.Context, id WaveID) error {
	n := t.tape.groups
	x, y := int(n[0]), int(n[1])
	if total := x * y * int(n[2]); id.Group < 0 || id.Group >= total {
		return fmt.Errorf("there is no group %d; they go from 0 to %d", id.Group, total-1)
	}
	items := t.target.launch.GroupAt(launch.Dim3{uint32(id.Group % x), uint32(id.Group / x % y), uint32(id.Group / x / y)}).Len()
	if last := (items - 1) / t.WaveSize(); id.Index < 0 || id.Index > last {
		return fmt.Errorf("group %d has no wave %d; they go from 0 to %d", id.Group, id.Index, last)
	}
	if current := t.Wave().Group; current != id.Group {
		marks := t.tape.marks
		firstFrom := func(group int) int {
			return sort.Search(len(marks), func(i int) bool { return marks[i].group >= group })
		}
		from, direction := t.tape.end, debugger.Backward
		if id.Group > current {
			from, direction = marks[firstFrom(id.Group)-1].seq, debugger.Forward
		} else if later := firstFrom(id.Group + 1); later < len(marks) {
			from = marks[later].seq
		}
		seq, found, err := questFor(func() bool { return t.tape.running() == id }).Search(ctx, t, from, direction)
		if err != nil {
			return err
		} else if !found {
			return fmt.Errorf("%v never runs, since the launch ends in a fault before it", id)
		}
		t.Goto(seq)
	}
	t.attended, t.chosen = nil, &id
	return nil
}

// questFor seeks the first event that passes a test, which looks at the tape.
func questFor(test func() bool) debugger.Quest[struct{}] {
	return debugger.Quest[struct{}]{
		Look: func(debugger.Timeline, int) (struct{}, bool, error) { return struct{}{}, test(), nil },
		Stop: func(int, struct{}) bool { return true },
	}
}

// PC returns the index in the program of the shown wave's next instruction or, if it has none, of its last.
func (t *Timeline) PC() int { return t.pcOf(t.wave()) }

func (t *Timeline) pcOf(w *backend.Wave) int {
	pc := w.PC()
	if m := t.tape.machine; w.State() == backend.Ended || m.Done() && w == m.Current() {
		pc--
	}
	return min(pc, len(t.code.Code)-1)
}

// Where says where the wave shown is.
func (t *Timeline) Where() string {
	w := t.wave()
	text := fmt.Sprintf("@%s %d, %v", symbol.Short(t.Function()), t.cursor, t.Wave())
	if state := t.stateOf(w); state != Runs {
		text += " (" + string(state) + ")"
	}
	return text + ": " + t.code.describe(t.PC()) + "\n"
}

// Ending says how the launch has ended, if the cursor is at its end, and is otherwise empty.
func (t *Timeline) Ending() string {
	switch {
	case t.cursor < t.tape.end:
		return ""
	case t.tape.fault != nil:
		all := t.Findings()
		return "The launch ends in a fault: " + all[len(all)-1].Text + "\n"
	}
	return "The launch has ended.\n"
}

// State says whether a wave can go on.
type State string

// The states. One wave runs at a time.
const (
	Runs      State = "runs"
	Ready     State = "waits for its turn"
	AtBarrier State = "waits at a barrier"
	Ended     State = "has ended"
	Faulted   State = "has faulted"
)

func (t *Timeline) stateOf(w *backend.Wave) State {
	switch m := t.tape.machine; {
	case w.State() == backend.Ended:
		return Ended
	case w.State() == backend.AtBarrier:
		return AtBarrier
	case w != m.Current():
		return Ready
	case m.Done():
		return Faulted
	}
	return Runs
}

// Origin returns the function and the event of the compilation that made the current instruction.
func (t *Timeline) Origin() (debugger.Function, int, error) {
	pc := t.PC()
	f := t.code.functionAt(pc)
	switch origin := t.code.origin(pc); {
	case t.target.assembly == "":
		return f.owner, 0, errors.New("this is finished machine code, with no compilation behind it; `leave` goes to its listing")
	case f.unlinked != nil:
		return f.owner, 0, fmt.Errorf("%w; `leave` goes back to the compilation", f.unlinked)
	case origin == nil || origin.Born < 0:
		return f.owner, 0, fmt.Errorf("no event is known to have made %s; `leave` goes back to the compilation", t.code.text(pc))
	default:
		return f.owner, origin.Born, nil
	}
}

// pastStep is the last instruction that a wave executed before the cursor.
type pastStep struct {
	cursor   int
	wave     WaveID
	changed  map[isa.Reg]uint64 // the lanes
	accesses []launch.Access
}

// lastStep returns that of the wave shown, which is empty if it has not begun.
func (t *Timeline) lastStep() *pastStep {
	id := t.Wave()
	if p := t.previous; p != nil && p.cursor == t.cursor && p.wave == id {
		return p
	}
	t.previous = &pastStep{cursor: t.cursor, wave: id, changed: map[isa.Reg]uint64{}}
	last := &t.tape.last
	t.arrive(int(t.wave().Until()))
	if last.wave == id {
		for i, write := range last.writes {
			t.previous.changed[write.Reg] |= t.changedLanes(i)
		}
		t.previous.accesses = slices.Clone(last.accesses)
	}
	t.now()
	return t.previous
}

// changedLanes returns those in which one write of the step just swept changed its register. A scalar has all or none.
func (t *Timeline) changedLanes(write int) (lanes uint64) {
	last := &t.tape.last
	w, reg, before := t.tape.machine.Waves()[last.wave.Index], last.writes[write].Reg, &last.before[write]
	if !reg.IsVector() && laneOf(w, reg, 0) != before[0] {
		return w.Launched()
	}
	for lane, value := range w.Vector(reg) {
		if value != before[lane] {
			lanes |= 1 << lane
		}
	}
	return lanes
}

// laneOf returns what a register holds for a lane.
func laneOf(w *backend.Wave, r isa.Reg, lane int) uint32 {
	if !r.IsVector() {
		return uint32(w.Scalar(isa.R(r, 1)))
	} else if lanes := w.Vector(r); lanes != nil {
		return lanes[lane]
	}
	return 0
}
