package sim

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/timing"
	"wavestep/ir/launch"
	"wavestep/ir/sanitize"
)

// Machine is the device during one launch. It is deterministic: its state
// depends only on the number of steps taken.
type Machine struct {
	program  *Program
	launch   launch.Launch
	limits   launch.Limits
	observer launch.Observer
	guest    Guest
	kernel
	memory   *launch.Memory
	dispatch *launch.Dispatch
	// sections holds the contents of the program's data, each made when first used.
	sections [][]byte
	// history is nil until the first snapshot.
	history *history
	// model is nil unless the launch is timed.
	model *timing.Model
	// sanitizer is nil unless the launch is sanitized, and search also once that has ended.
	sanitizer *sanitize.Sanitizer
	search    *search

	progress
	local []byte
	// waves has room for a full group. Their storage serves one group after another.
	waves []*Wave

	// The waves take turns, so they share the room for one instruction's work.
	workspace
}

// progress is how far a launch has come.
type progress struct {
	steps uint64
	// surplus is what the steps count against the limit beyond their number.
	surplus uint64
	group   launch.Group
	// groupEnd is the last step that the group may take.
	groupEnd      uint64
	watch         launch.Watch
	clockReadings uint64
	// localUntil is the number of steps after the latest that wrote local memory, or that started the group.
	localUntil uint64
	// current is the wave whose turn it is, until it jumps back after the step turnEnd.
	current int
	turnEnd uint64
	done    bool
	fault   error
	// faultSite is where the fault happened, and faultVariable what an access has left.
	faultSite     launch.Site
	faultVariable string
	// approximated has the opcodes that have run and are not exact.
	approximated    [isa.NumOps/64 + 1]uint64
	flushedInMemory bool
}

// turnLength is how many instructions a wave runs before the next has its
// turn, so that one which spins on a flag lets the others set it. It then runs on to
// the top of its loop, where the states of an endless one are soonest seen to repeat.
const turnLength = 1 << 14

// Steps returns how many instructions all waves together have executed.
func (m *Machine) Steps() uint64 { return m.steps }

// Done reports whether the launch has ended, well or in a fault.
func (m *Machine) Done() bool { return m.done }

// Group returns the work-group that is running, or the last.
func (m *Machine) Group() launch.Group { return m.group }

// Waves returns the waves of that group.
func (m *Machine) Waves() []*Wave { return m.waves[:m.wavesFor(m.group)] }

func (m *Machine) wavesFor(g launch.Group) int { return (g.Len() + m.waveSize - 1) / m.waveSize }

// Current returns the wave that executes the next step, or that executed the last of all.
func (m *Machine) Current() *Wave { return m.waves[m.current] }

// Local returns the group's LDS. Callers must not change it.
func (m *Machine) Local() []byte { return m.local }

// Step executes one instruction of the current wave.
func (m *Machine) Step() error { return m.RunTo(m.steps + 1) }

// RunTo executes until so many steps have been taken in all, or the launch ends.
// It returns the fault that ended the launch, if one has.
func (m *Machine) RunTo(step uint64) error {
	for m.steps < step && !m.done {
		w := m.Current()
		m.fault = w.runTo(step)
		w.until = m.steps
		m.done = m.done || m.fault != nil
	}
	return m.fault
}

// schedule gives the turn to the next wave that can run. After the last wave of a
// group it lifts the barrier, or starts the next group.
func (m *Machine) schedule() error {
	waves := m.Waves()
	m.turnEnd = m.steps + turnLength
	var last [numStates]*Wave
	for i := range waves {
		w := waves[(m.current+1+i)%len(waves)]
		if w.state == Running {
			m.current = w.index
			return nil
		}
		if last[w.state] == nil || w.index > last[w.state].index {
			last[w.state] = w
		}
	}
	switch {
	case last[AtBarrier] == nil:
		next, more := m.launch.GroupAfter(m.group)
		m.done = !more
		if more {
			m.startGroup(next)
		}
	case last[Ended] != nil && !m.limits.EarlyExit:
		barrier := m.program.at(last[AtBarrier].pc - 1)
		return last[Ended].fault(barrier, laneError{0, errorf(launch.ErrMissedBarrier, "ended without reaching this barrier, where others of its group wait")})
	default:
		m.liftBarrier()
	}
	return nil
}

func (m *Machine) liftBarrier() {
	for _, w := range slices.Backward(m.Waves()) {
		if w.state == AtBarrier {
			w.state, w.signalled, m.current = Running, false, w.index
		}
	}
	if m.observer != nil {
		m.observer.Barrier()
	}
	if m.search != nil {
		m.search.Barrier()
	}
}

// Result returns the launch's memory as it is. It shares storage with the machine.
func (m *Machine) Result() *launch.Result {
	result := *m.dispatch.Result()
	result.Variables, result.Executed = m.changedVariables(), m.steps
	result.FlushedInMemory = m.flushedInMemory
	result.Findings, result.Unsearched = m.Findings(), m.sanitizer.Unsearched()
	for op := range isa.NumOps {
		if m.approximated[op/64]>>(op%64)&1 != 0 {
			result.Approximate = append(result.Approximate, m.set.Info(op).Name)
		}
	}
	slices.Sort(result.Approximate)
	if m.model != nil {
		result.Timing = m.model.Estimate()
	}
	return &result
}

// changedVariables returns the stretches from one symbol to the next that are no longer as loaded.
func (m *Machine) changedVariables() map[string][]byte {
	changed := map[string][]byte{}
	for i, sec := range m.program.Data {
		if !sec.Writable || m.sections[i] == nil {
			continue
		}
		before, now := sec.Contents(), m.sections[i]
		for _, symbol := range slices.Backward(m.program.SymbolsIn(sec.Address, sec.Address+sec.Size)) {
			offset := symbol.Address - sec.Address
			if !bytes.Equal(before[offset:len(now)], now[offset:]) {
				changed[symbol.Name] = now[offset:]
			}
			now = now[:offset]
		}
	}
	return changed
}

// laneError is a fault of one lane.
type laneError struct {
	lane int
	error
}

func (w *Wave) fault(in *inst, err error) *launch.Fault {
	lane := bits.TrailingZeros64(w.exec()&w.launched) % maxLanes
	if e, ok := errors.AsType[laneError](err); ok {
		lane, err = e.lane, e.error
	}
	if w.launched>>lane&1 == 0 {
		lane, err = 0, fmt.Errorf("in lane %d of its wave, which has no work-item: %w", lane, err)
	}
	m := w.machine
	w.noteFault(in, lane, err)
	return &launch.Fault{File: m.program.File, Line: in.Line, Address: in.fileAddress(), Inst: m.faultSite.Inst, WorkItem: m.faultSite.WorkItem, Err: err}
}
