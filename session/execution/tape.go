package execution

import (
	"slices"
	"sort"

	"wavestep/backend"
	"wavestep/ir/launch"
)

// tape takes a machine to any step of its launch, by replay from the snapshot before it.
//
// The first run leaves snapshots at even distances. A long replay leaves more, each half way to its
// goal, so the steps just before the cursor are always cheap. When they take more than their budget, the
// one goes whose gap would be smallest for its distance from the cursor.
type tape struct {
	machine  *backend.Machine
	groups   launch.Dim3
	marks    []mark // in order; the first is the start
	budget   int    // in bytes
	end      int
	fault    error
	lastWave int // which took the last step
	// last is the step that [tape.advance] took.
	last step
	// replayed counts the steps that have run again.
	replayed int
}

// mark is a snapshot, with the memory that it adds to the one before.
type mark struct {
	*backend.Snapshot
	seq, group, bytes int
}

// step is what one instruction did.
type step struct {
	wave     WaveID
	pc       int
	writes   []backend.Write
	before   [][launch.MaxWaveSize]uint32 // what each of those held
	accesses []launch.Access
}

const (
	// nearby is how many steps are replayed without leaving a snapshot.
	nearby = 128
	// evenMarks is how many snapshots the first run takes of a long launch, and mostMarks how many are kept.
	evenMarks, mostMarks = 448, 512
	// The snapshots may take leastBudget bytes more than the buffers. fewestMarks stay whatever they take.
	leastBudget, fewestMarks = 24 << 20, 6
)

// record runs a launch of a known length, and tells progress of each snapshot.
func record(program *backend.Steppable, l launch.Launch, limits launch.Limits, length int, progress func(steps int) error) (*tape, error) {
	t := &tape{groups: l.GroupCount(), budget: leastBudget, end: length}
	var err error
	if t.machine, err = program.Start(l, limits, nil); err != nil {
		return nil, err
	}
	for _, arg := range l.Args {
		t.budget += int(arg.Len())
	}
	for !t.machine.Done() {
		t.keep(0)
		if err := progress(t.seq()); err != nil {
			return nil, err
		}
		t.fault = t.machine.RunTo(uint64(t.seq() + max(length/evenMarks, nearby)))
	}
	t.end, t.lastWave = t.seq(), t.machine.Current().Index()
	return t, nil
}

func (t *tape) seq() int { return int(t.machine.Steps()) }

// group returns the number of the work-group that is running.
func (t *tape) group() int {
	id := t.machine.Group().ID
	return int(id[0]) + int(t.groups[0])*(int(id[1])+int(t.groups[1])*int(id[2]))
}

// running returns the wave that takes the next step.
func (t *tape) running() WaveID { return WaveID{t.group(), t.machine.Current().Index()} }

// markBefore returns the index of the last snapshot up to a step.
func (t *tape) markBefore(seq int) int {
	return sort.Search(len(t.marks), func(i int) bool { return t.marks[i].seq > seq }) - 1
}

// keep takes a snapshot, and then thins them around a step.
func (t *tape) keep(cursor int) {
	at := t.markBefore(t.seq()) + 1
	t.marks = slices.Insert(t.marks, at, mark{Snapshot: t.machine.Snapshot(), seq: t.seq(), group: t.group()})
	t.weigh(at)
	t.weigh(at + 1)
	for len(t.marks) > mostMarks || len(t.marks) > fewestMarks && t.bytes() > t.budget {
		victim := t.leastMissed(cursor, t.seq())
		t.marks = slices.Delete(t.marks, victim, victim+1)
		t.weigh(victim)
	}
}

func (t *tape) weigh(i int) {
	if i == 0 {
		t.marks[0].bytes = t.marks[0].BytesBeyond(nil)
	} else if i < len(t.marks) {
		t.marks[i].bytes = t.marks[i].BytesBeyond(t.marks[i-1].Snapshot)
	}
}

func (t *tape) bytes() (total int) {
	for _, m := range t.marks {
		total += m.bytes
	}
	return total
}

// leastMissed returns the snapshot to give up, which is neither the first nor that of a step.
func (t *tape) leastMissed(cursor, spared int) (victim int) {
	least, far := 0.0, t.end/len(t.marks)
	for i := 1; i < len(t.marks); i++ {
		next := t.end
		if i+1 < len(t.marks) {
			next = t.marks[i+1].seq
		}
		distance := far // what lies after the cursor counts as far, since a step forwards is cheap anyway
		if behind := cursor - t.marks[i].seq; behind >= 0 {
			distance = min(behind, far)
		}
		loss := float64(next-t.marks[i-1].seq) / float64(distance+nearby)
		if t.marks[i].seq != spared && (victim == 0 || loss < least) {
			victim, least = i, loss
		}
	}
	return victim
}

// seek puts the machine in the state after so many steps.
func (t *tape) seek(seq int) {
	if from := t.marks[t.markBefore(seq)]; t.seq() > seq || t.seq() < from.seq {
		t.machine.Restore(from.Snapshot)
	}
	t.replayed += seq - t.seq()
	for seq-t.seq() > nearby {
		_ = t.machine.RunTo(uint64(t.seq()+seq) / 2) // a fault comes only at the end, and is known
		t.keep(seq)
	}
	_ = t.machine.RunTo(uint64(seq))
}

// advance takes one step, and notes what it does.
func (t *tape) advance() {
	w, last := t.machine.Current(), &t.last
	last.wave, last.pc, last.writes = t.running(), w.PC(), w.AppendWrites(last.writes[:0])
	last.before = slices.Grow(last.before[:0], len(last.writes))[:len(last.writes)]
	for i, write := range last.writes {
		if write.Reg.IsVector() {
			copy(last.before[i][:], w.Vector(write.Reg))
		} else {
			last.before[i][0] = laneOf(w, write.Reg, 0)
		}
	}
	last.accesses = last.accesses[:0]
	t.machine.Observe(last)
	_ = t.machine.Step()
	t.machine.Observe(nil)
	t.replayed++
}

// A step is the [launch.Observer] of its own accesses.

func (*step) StartGroup(launch.Group)   {}
func (*step) Barrier()                  {}
func (s *step) Access(a *launch.Access) { s.accesses = append(s.accesses, *a) }
