package sim

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"wavestep/backend/internal/simulate"
	"wavestep/backend/r600/internal/isa"
	"wavestep/ir/launch"
)

const waveSize = 64

// lanes is one channel of a register across a wave.
type lanes [waveSize]uint32

// mask is a set of lanes.
type mask = uint64

// entryKind says what put an entry on the control-flow stack.
type entryKind uint8

const (
	pushEntry entryKind = iota
	loopEntry
)

func (k entryKind) String() string { return [...]string{pushEntry: "push", loopEntry: "loop"}[k] }

// entry is an entry of the control-flow stack.
type entry struct {
	kind entryKind
	// running holds the lanes that were active before, less those that have since left the loop.
	running mask
	entered mask // a loop's lanes at its start
}

// wave is the state of the work-items that run together.
type wave struct {
	*device
	kernel    *isa.Kernel
	registers []lanes
	active    mask
	stack     []entry
	alu       aluState
	limits    launch.Limits
	// steps counts the instructions of the launch, and groupStart those before this group.
	steps, groupStart uint64
	search            *search // nil unless the launch is sanitized

	// line and culprit are the instruction and the lane that an error is about.
	line    isa.Origin
	culprit int
}

// reset readies the wave for the work-items of a group from first on. Registers
// hold garbage, which differs from lane to lane.
func (w *wave) reset(group launch.Group, first int) {
	for r := range w.registers {
		for lane := range waveSize {
			w.registers[r][lane] = uint32(1+r*waveSize+lane) * 0x9e3779b1
		}
	}
	w.active, w.stack, w.alu = 1<<min(group.Len()-first, waveSize)-1, w.stack[:0], aluState{}
	for lane := range simulate.Lanes(w.active) {
		for dim, id := range group.LocalID(first + lane) {
			w.registers[isa.T(isa.LocalIDRegister, dim)][lane] = id
			w.registers[isa.T(isa.GroupIDRegister, dim)][lane] = group.ID[dim]
		}
	}
}

func (w *wave) blame(lane int, err error) error {
	w.culprit = lane
	return err
}

// step starts an instruction.
func (w *wave) step(origin isa.Origin) error {
	w.line, w.culprit = origin, bits.TrailingZeros64(w.active)%waveSize
	if w.steps == w.limits.Steps {
		return fmt.Errorf("%w: the kernel may never end", launch.ErrStepLimit)
	}
	if w.steps-w.groupStart == w.limits.GroupSteps {
		return w.limits.GroupTooLong()
	}
	w.steps++
	w.search.step(origin)
	return nil
}

func (w *wave) run() error {
	watch := launch.NewWatch(w.steps)
	for at := 0; at < len(w.kernel.Program); {
		c := &w.kernel.Program[at]
		if err := w.step(c.Origin); err != nil {
			return err
		}
		jumps, err := w.control(c)
		switch {
		case err != nil:
			return err
		case (c.Op == isa.End || c.EndsProgram) && len(w.stack) > 0:
			return errors.New("the program ends with lanes waiting on the control-flow stack")
		case c.Op == isa.End || c.EndsProgram:
			return nil
		case jumps && watch.Due(w.steps) && watch.Repeats(w.steps, func(d *launch.Digest) { w.digest(d, at) }, w.digestMemory):
			return launch.ErrEndless
		case jumps:
			at = c.Target
		default:
			at++
		}
	}
	return errors.New("execution runs past the end of the control-flow program")
}

// digest adds the wave's state at a place in the control-flow program.
func (w *wave) digest(d *launch.Digest, at int) {
	d.Add(uint64(at), w.active, w.alu.predicate)
	for _, e := range w.stack {
		d.Add(uint64(e.kind), e.running, e.entered)
	}
	for _, l := range slices.Concat(w.registers, w.alu.previous[:]) {
		d.AddDwords(l[:])
	}
}

// control runs one instruction, and reports whether it goes to its target.
func (w *wave) control(c *isa.Control) (jumps bool, err error) {
	switch c.Op {
	case isa.RunALU, isa.PushBeforeALU, isa.PopAfterALU:
		return false, w.aluClause(c)
	case isa.RunFetches:
		return false, w.fetchClause(c)
	case isa.Store:
		return false, w.store(c)
	case isa.MaskedStore:
		return false, w.maskedStore(c)
	case isa.Push:
		return false, w.push(pushEntry)
	case isa.Pop:
		return false, w.pop(c.Pops)
	case isa.Else:
		top, err := w.top(pushEntry)
		if err != nil {
			return false, err
		}
		w.active = top.running &^ w.active
		fallthrough
	case isa.Jump:
		if w.active != 0 {
			return false, nil
		}
		return true, w.pop(c.Pops)
	case isa.LoopStart:
		if w.active == 0 {
			return true, nil
		}
		return false, w.push(loopEntry)
	case isa.LoopBreak:
		return w.leaveLoop()
	case isa.LoopEnd:
		return w.endLoop()
	default:
		return false, nil
	}
}

func (w *wave) fetchClause(c *isa.Control) error {
	for i := range c.Fetches {
		if err := w.step(c.Fetches[i].Origin); err != nil {
			return err
		}
		if err := w.fetch(&c.Fetches[i]); err != nil {
			return err
		}
	}
	return nil
}

func (w *wave) push(kind entryKind) error {
	w.stack = append(w.stack, entry{kind, w.active, w.active})
	loops := 0
	for _, e := range w.stack {
		if e.kind == loopEntry {
			loops++
		}
	}
	if isa.StackEntries(loops, len(w.stack)-loops) > w.kernel.Stack {
		return fmt.Errorf("the control-flow stack outgrows the %d entries that the kernel asks for", w.kernel.Stack)
	}
	return nil
}

// top returns the last entry of the stack, which must be of a kind.
func (w *wave) top(kind entryKind) (*entry, error) {
	if n := len(w.stack); n > 0 && w.stack[n-1].kind == kind {
		return &w.stack[n-1], nil
	}
	return nil, fmt.Errorf("no %v is on top of the control-flow stack", kind)
}

func (w *wave) pop(count int) error {
	for range count {
		top, err := w.top(pushEntry)
		if err != nil {
			return err
		}
		w.active, w.stack = top.running, w.stack[:len(w.stack)-1]
	}
	return nil
}

// leaveLoop keeps the active lanes off until the innermost loop ends. If they were
// its last, the wave goes straight to that end.
func (w *wave) leaveLoop() (jumps bool, err error) {
	for i := len(w.stack) - 1; i >= 0; i-- {
		e := &w.stack[i]
		e.running &^= w.active
		if e.kind != loopEntry {
			continue
		}
		w.active = 0
		if e.running == 0 {
			w.stack = w.stack[:i+1]
		}
		return e.running == 0, nil
	}
	return false, errors.New("a break outside any loop")
}

func (w *wave) endLoop() (jumps bool, err error) {
	loop, err := w.top(loopEntry)
	if err != nil {
		return false, err
	}
	w.active = loop.running
	if w.active != 0 {
		return true, nil
	}
	w.active, w.stack = loop.entered, w.stack[:len(w.stack)-1]
	return false, nil
}
