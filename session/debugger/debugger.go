// Package debugger is the typed core of the debugger: a [Target], a cursor on its timelines,
// breakpoints, and the moves that stop at them. It reads no command and words no answer.
//
// A move that fails, or that its context interrupts, changes nothing.
package debugger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"wavestep/ir/trace"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

// keptTimelines is how many timelines stay in memory.
const keptTimelines = 4

// ErrNoFunction is why a debugger cannot open on a target.
var ErrNoFunction = errors.New("defines no function, so there is nothing to step")

// Debugger is a cursor on a target. Only [Debugger.Progress] is safe to call while another goroutine uses it.
type Debugger struct {
	level
	outer    []level    // those that [Debugger.Enter] has set aside
	aside    level      // the compilation while an execution is current, and otherwise the last execution
	running  bool       // whether an execution is current
	recent   []position // the latest last
	numbered int        // the last number given to a breakpoint
	stops    stopCache
	progress atomic.Pointer[string]
}

// level is a target being stepped. Breakpoints belong to it, as they name its values.
type level struct {
	position
	base        Target // before any [Debugger.Switch]
	functions   []Function
	breakpoints []Breakpoint
}

// position is a timeline with whose it is.
type position struct {
	target   Target
	index    int // in the level's functions
	timeline Timeline
}

// New starts at the first event of the first function or, if a pass panics on it, at the
// last before that. Given the name of a function, the debugger has only that one.
func New(ctx context.Context, target Target, only string) (*Debugger, error) {
	functions, err := target.Functions(only)
	if err != nil {
		return nil, err
	}
	if len(functions) == 0 {
		return nil, ErrNoFunction
	}
	d := &Debugger{level: level{base: target, functions: functions}}
	if d.position, err = d.open(ctx, target, 0); err != nil {
		return nil, err
	}
	if d.Crash() != nil {
		d.timeline.Goto(d.timeline.Len() - 2)
	}
	return d, nil
}

// open returns a function's timeline, which is made anew unless it was used lately.
func (d *Debugger) open(ctx context.Context, target Target, index int) (position, error) {
	if d.running {
		return d.position, nil // an execution has one
	}
	if i := slices.IndexFunc(d.recent, func(p position) bool { return p.target == target && p.index == index }); i >= 0 {
		at := d.recent[i]
		d.recent = append(slices.Delete(d.recent, i, i+1), at)
		return at, nil
	}
	defer d.Busy("")
	timeline, err := target.Open(ctx, d.functions[index], d.Busy)
	if err != nil {
		return position{}, err
	}
	if len(d.recent) == keptTimelines {
		d.recent = slices.Delete(d.recent, 0, 1)
	}
	at := position{target, index, timeline}
	d.recent = append(d.recent, at)
	return at, nil
}

// Target returns the current target.
func (d *Debugger) Target() Target { return d.target }

// Base returns the compilation's target as it was before any [Debugger.Switch].
func (d *Debugger) Base() Target { return d.compilation().base }

// Timeline returns that of the current function. A move may replace it.
func (d *Debugger) Timeline() Timeline { return d.timeline }

// Function returns the current function.
func (d *Debugger) Function() Function { return d.functions[d.index] }

// Functions returns those that the compilation has, in order. The caller must not change the slice.
func (d *Debugger) Functions() []Function { return d.compilation().functions }

// Find returns one of the debugger's functions by any spelling of its name.
func (d *Debugger) Find(name string) (Function, error) {
	found, err := d.target.Functions(name)
	if err != nil {
		return Function{}, err
	}
	if !slices.Contains(d.functions, found[0]) {
		return Function{}, fmt.Errorf("--function limits this session to @%s", symbol.Short(d.timeline.Function()))
	}
	return found[0], nil
}

// Crash returns the error that ended the current timeline if a pass panicked, and otherwise nil.
func (d *Debugger) Crash() error {
	if err := d.timeline.Failure(); errors.Is(err, trace.ErrPanic) {
		return err
	}
	return nil
}

// Busy says what long work is under way, or with "" that none is.
func (d *Debugger) Busy(text string) { d.progress.Store(&text) }

// Progress returns what [Debugger.Busy] was last told.
func (d *Debugger) Progress() string {
	if text := d.progress.Load(); text != nil {
		return *text
	}
	return ""
}

// Goto moves to an event of one of the debugger's functions.
func (d *Debugger) Goto(ctx context.Context, f Function, seq int) error {
	at, err := d.open(ctx, d.target, slices.Index(d.functions, f))
	if err != nil {
		return err
	}
	d.position = at
	d.timeline.Goto(seq)
	return nil
}

// Switch makes another run of the same input the current one. The cursor stays
// on its decision if that is still there, and otherwise goes to the start of its pass.
func (d *Debugger) Switch(ctx context.Context, target Target) error {
	at, err := d.open(ctx, target, d.index)
	if err != nil {
		return err
	}
	seq := counterpart(viewOf(d.timeline), viewOf(at.timeline))
	d.position = at
	d.timeline.Goto(seq)
	return nil
}

func counterpart(from, to *view.Viewer) int {
	seq, isDecision := from.Decision()
	if !isDecision {
		seq = from.Cursor()
	}
	old := from.Raw(seq)
	if seq < to.Len() && to.Raw(seq).Decision() == old.Decision() {
		return seq
	}
	pass := from.Passes()[from.CurrentPass()]
	for _, name := range []string{from.SpellRun(pass.Label, pass), pass.Name} {
		if i := to.FindPass(name); i >= 0 {
			return to.Passes()[i].Begin
		}
	}
	return 0
}

// Enter sets the current target aside, with its cursor and breakpoints, for the same function in another.
func (d *Debugger) Enter(ctx context.Context, target Target) error {
	inner, err := New(ctx, target, d.timeline.Function())
	if err != nil {
		return err
	}
	d.outer = append(d.outer, d.level)
	d.level, d.stops = inner.level, stopCache{}
	return nil
}

// Entered reports whether there is an [Debugger.Enter] to take back.
func (d *Debugger) Entered() bool { return len(d.outer) > 0 }

// Leave takes back the last [Debugger.Enter], of which there must be one.
func (d *Debugger) Leave() {
	last := len(d.outer) - 1
	d.level, d.stops = d.outer[last], stopCache{}
	d.outer = d.outer[:last]
}

// Run sets the compilation aside for an execution. That keeps its cursor if it is
// the one from last time. Another starts afresh, and takes over the breakpoints.
func (d *Debugger) Run(ctx context.Context, target Target) error {
	compilation, execution := d.level, d.aside
	if d.running {
		compilation, execution = execution, compilation
	}
	if execution.target != target {
		functions, err := target.Functions("")
		if err != nil {
			return err
		}
		defer d.Busy("")
		timeline, err := target.Open(ctx, functions[0], d.Busy)
		if err != nil {
			return err
		}
		execution = level{position{target, 0, timeline}, target, functions, execution.breakpoints}
	}
	d.level, d.aside, d.running = execution, compilation, true
	return nil
}

// Return takes back [Debugger.Run], which must be in effect.
func (d *Debugger) Return() { d.level, d.aside, d.running = d.aside, d.level, false }

// compilation returns the level of the compilation, current or set aside.
func (d *Debugger) compilation() *level {
	if d.running {
		return &d.aside
	}
	return &d.level
}

// Compilation returns the target and the timeline of the compilation, also while an execution is current.
func (d *Debugger) Compilation() (Target, Recorded) {
	return d.compilation().target, d.compilation().timeline.(Recorded)
}
