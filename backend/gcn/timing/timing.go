// Package timing estimates how many cycles a launch takes on one compute unit.
//
// The simulator runs waves one after another, and tells a [Model] what each executed and which
// memory it touched. The model keeps that as a trace for each wave. Once it has the traces of all
// work-groups that the unit holds at once, it plays them side by side, always issuing for the wave that
// is ready first, until a group ends and makes room for the next. So the estimate depends on what the waves
// did, and not on the turns that they took in the simulator. The numbers are [isa.Costs]; see docs/timing.md.
package timing

import (
	"cmp"
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir/launch"
)

// cycle is a time since the start of the launch, or a duration.
type cycle = uint64

// Model is the compute unit during one launch.
type Model struct {
	set   *isa.Set
	costs *isa.Costs
	code  []object.Inst
	// ops, profiles and counts have the instructions that have run. places has, for each of the code, one more than its index there.
	// A profile has only the executions that were played, and a count all.
	ops      []op
	profiles []launch.Profile
	counts   []uint64
	places   []int32

	// groups are the places for work-groups, of which there may be resident. Each has groupWaves of the waves.
	groups               []group
	waves                []wave
	resident, groupWaves int
	// current is the place of the group that is being recorded, and started counts all so far.
	current int
	started uint64
	// sampled counts the steps that were recorded. While skipping, steps are only counted.
	sampled  uint64
	skipping bool
	// recording is what the instruction under way has touched.
	recording step
	// backlog counts the steps and cache lines that are recorded and not yet played.
	backlog int

	// ready has the waves that have a step to issue, the soonest first.
	ready []turn
	// now is the time of the last turn, and end that by which all that was issued is over.
	now, end cycle
	pipes    [][isa.NumPipes]cycle
	memory   memory
}

// maxBacklog bounds the traces, whose entries have eight bytes. Beyond it they are played without waiting for more groups.
const maxBacklog = 1 << 23

// group is a place for a work-group. It is free when no wave is alive.
type group struct {
	waves, alive, arrived int
	// latest is when a wave last arrived at a barrier or ended.
	latest cycle
}

// step is one execution of an instruction.
type step struct {
	op int32
	// extra is the cycles that depend on the data: those in the banks of LDS, or of a branch that is taken.
	extra uint16
	// lines is how many of its wave's cache lines are its own.
	lines uint16
}

// New returns the model of a unit that holds so many work-groups, each of at most so many waves.
func New(set *isa.Set, code []object.Inst, resident, groupWaves int) *Model {
	return &Model{
		set: set, costs: set.Costs(), code: code, places: make([]int32, len(code)), resident: resident, groupWaves: groupWaves,
		pipes: make([][isa.NumPipes]cycle, set.CPU.Unit.SIMDs), memory: newMemory(set),
	}
}

// StartGroup begins the next work-group. The waves of the one before must have ended.
func (m *Model) StartGroup(waves int) {
	m.chooseSample()
	m.started++
	if m.skipping {
		return
	}
	m.current = m.freePlace()
	g := &m.groups[m.current]
	g.waves, g.alive = waves, waves
	for i := range waves {
		w := m.recorded(i)
		w.clock, w.state = g.latest, idle
		// Clones share the traces, so their storage serves only once. Groups are mostly alike.
		w.steps, w.lines = make([]step, 0, w.played), nil
		w.played = 0
	}
}

// freePlace returns the place that is free first.
func (m *Model) freePlace() int {
	if len(m.groups) < m.resident {
		for range m.groupWaves {
			m.waves = append(m.waves, newWave(m.costs, len(m.groups), len(m.waves)%len(m.pipes)))
		}
		m.groups = append(m.groups, group{})
		return len(m.groups) - 1
	}
	m.admit()
	for {
		if place := slices.IndexFunc(m.groups, func(g group) bool { return g.alive == 0 }); place >= 0 {
			return place
		}
		m.playUntilAGroupEnds()
	}
}

// recorded returns a wave of the current group.
func (m *Model) recorded(index int) *wave { return &m.waves[m.current*m.groupWaves+index] }

// Executed records that a wave of the current group has executed the instruction with an index, after its accesses.
func (m *Model) Executed(wave, index int, jumped bool) {
	place := m.place(index)
	m.counts[place]++
	if m.skipping {
		return
	}
	m.sampled++
	s := m.recording
	m.recording = step{}
	s.op = place
	if jumped {
		s.extra = uint16(m.costs.Jump)
	}
	w := m.recorded(wave)
	w.steps = append(w.steps, s)
	m.backlog += 1 + int(s.lines)
	if m.backlog > maxBacklog {
		m.playAll()
	}
}

func (m *Model) place(index int) int32 {
	if m.places[index] == 0 {
		m.ops = append(m.ops, newOp(&m.code[index].Inst, index))
		m.profiles, m.counts = append(m.profiles, launch.Profile{}), append(m.counts, 0)
		m.places[index] = int32(len(m.ops))
	}
	return m.places[index] - 1
}

// Estimate returns the timing of what has been recorded, and leaves the model as it is.
func (m *Model) Estimate() *launch.Timing {
	m = m.Clone()
	m.playAll()
	t := &launch.Timing{Resident: m.resident, Sampled: m.sampled}
	var executed uint64
	for i, count := range m.counts {
		executed += count
		index, profile := m.ops[i].index, extrapolate(m.profiles[i], count)
		in := &m.code[index]
		t.Insts = append(t.Insts, launch.InstProfile{Index: index, Line: in.Line, Address: in.Address - object.Base, Profile: profile})
	}
	t.Cycles = scale(m.end, executed, m.sampled)
	slices.SortFunc(t.Insts, func(a, b launch.InstProfile) int { return cmp.Compare(a.Index, b.Index) })
	return t
}

// Clone returns a model that goes on by itself. That of nil is nil.
func (m *Model) Clone() *Model {
	if m == nil {
		return nil
	}
	c := *m
	c.ops, c.profiles, c.places = slices.Clip(m.ops), slices.Clone(m.profiles), slices.Clone(m.places)
	c.counts = slices.Clone(m.counts)
	c.groups, c.waves, c.ready, c.pipes = slices.Clone(m.groups), slices.Clone(m.waves), slices.Clone(m.ready), slices.Clone(m.pipes)
	for i := range c.waves {
		c.waves[i].detach()
	}
	c.memory.detach()
	return &c
}
