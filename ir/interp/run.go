package interp

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"wavestep/ir"
	"wavestep/ir/launch"
)

// run is one execution of a program. Its work-groups run one after another.
type run struct {
	*Program
	launch   launch.Launch
	dispatch *launch.Dispatch
	limits   launch.Limits
	memory   *launch.Memory
	entry    *function // reads the arguments and calls the kernel or function
	denormal denormals // of that kernel or function

	global     arena
	nextBuffer uint64
	kernarg    *object
	implicit   *object // R600's implicit arguments
	result     Bytes
	observed   []*object // by argument or object; nil where there is none
	locals     []*object // that each work-group gets
	privates   []*object // that each work-item gets
	variables  map[ir.Name]*object

	steps     uint64
	oddBytes  uint64 // filled or copied, but too few yet for a step
	undecided string
	races     map[byteOf]history
	search    *search // nil unless the launch is sanitized
	called    []*ir.Global
	effects   []Effect
	host      host
	numbers   []number // room for a matrix
	trail     Trail
	seen      map[*function]bool
	waves     []*wave // kept from one work-group to the next, for their frames
}

// group is a work-group in progress.
type group struct {
	launch.Group
	first    int // how many work-items the groups before it have
	local    arena
	reserved uint64 // bytes of local variables
	epoch    int    // how many barriers it has passed
	signals  int    // of split barriers, since the last was passed
	insts    uint64 // how many its waves have executed
	watch    launch.Watch
}

// callee returns a function ready to enter. Each run counts the memory of its code,
// whether or not an earlier one has decoded it.
func (r *run) callee(fn *function) *function {
	if !r.seen[fn] {
		must(r.memory.Reserve("the decoded code of "+fn.global.String(), fn.size))
		if fn.blocks == nil {
			r.decode(fn)
			r.size += fn.size
		}
		r.seen[fn], r.called = true, append(r.called, fn.global)
	}
	return fn
}

func (r *run) execute() (*Outcome, error) {
	r.runs++
	items := 0
	for g := range r.launch.Groups() {
		if err := r.runGroup(&group{Group: g, first: items, watch: launch.NewWatch(r.steps)}); err != nil {
			_ = catch(r.flushRecords) // the first failure is the one to report
			err.Output = string(r.host.output)
			return nil, err
		}
		items += g.Len()
	}
	if err := catch(r.flushRecords); err != nil {
		return nil, err
	}
	outcome := &Outcome{Output: string(r.host.output), Result: r.result, Undecided: r.undecided, Called: r.called, Steps: r.steps, Effects: r.effects, Trail: r.trail,
		Memory: make([]Bytes, len(r.observed)), Variables: map[ir.Name]Bytes{}}
	if r.search != nil {
		outcome.Findings, outcome.Unsearched = r.search.findings(), r.search.Unsearched()
		outcome.Vague = r.search.vague || r.result.isVague(0, len(r.result.Data))
	}
	for i, o := range r.observed {
		if o != nil {
			outcome.Memory[i] = o.Bytes
		}
	}
	for name, o := range r.variables {
		outcome.Variables[name] = o.Bytes
	}
	return outcome, nil
}

func (r *run) runGroup(g *group) *Error {
	size := r.cpu.waveSize
	count := (g.Len() + size - 1) / size
	for len(r.waves) < count {
		r.waves = append(r.waves, &wave{})
	}
	waves := r.waves[:count]
	if r.search != nil {
		r.search.StartGroup(g.Group)
	}
	for i, w := range waves {
		*w = wave{run: r, group: g, first: i * size, width: min(size, g.Len()-i*size), culprit: -1, spare: w.spare}
		if err := catch(w.start); err != nil {
			return w.locate(err)
		}
	}
	for {
		var running, waiting, ended *wave
		for _, w := range waves {
			if err := catch(w.resume); err != nil {
				return w.locate(err)
			}
			switch {
			case w.barrier:
				waiting = w
			case w.frame == nil:
				ended = w
			default:
				running = w
			}
		}
		if w := cmp.Or(running, waiting); w != nil && r.repeats(g, waves) {
			return w.locate(launch.ErrEndless)
		}
		switch {
		case running != nil:
		case waiting == nil:
			r.collect(waves)
			return nil
		case ended != nil && !r.limits.EarlyExit:
			return waiting.locate(waiting.missedBarrier(ended.first).err)
		default:
			// A barrier orders nothing for those who miss it, so then it excuses no race.
			if ended == nil && !slices.ContainsFunc(waves, func(w *wave) bool { return w.missed != 0 }) {
				g.epoch++
			}
			g.signals = 0
			r.noteBarrier(waves)
			for _, w := range waves {
				w.barrier, w.signaled = false, false
			}
		}
	}
}

func (w *wave) start() {
	w.activate(ones(w.width))
	if w.first == 0 {
		w.run.mapLocals(w.group)
	}
	for _, given := range w.run.privates {
		o := w.push(given.size, 0)
		o.name = given.name
		for lane := range w.width {
			o.copyFrom(lane*o.stride, &given.Bytes, 0, int(given.size))
		}
	}
	w.enter(w.run.entry, nil, nil)
}

// mapLocals gives a work-group the objects of a call, or fresh memory for a launch's local arguments.
func (r *run) mapLocals(g *group) {
	for _, o := range r.locals {
		if o.Data == nil {
			r.chargeBytes(o.size)
			o = &object{base: o.base, size: o.size, name: o.name, param: o.param, Bytes: undefinedBytes(o.size)}
		}
		o.local = true
		g.local.add(o)
	}
}

// collect keeps the first work-item's private objects and frees the work-group's memory.
func (r *run) collect(waves []*wave) {
	for i, given := range r.privates {
		given.copyFrom(0, &waves[0].stack.objects[i].Bytes, 0, int(given.size))
	}
	for _, w := range waves {
		w.pop(0, ^uint64(0))
	}
	r.memory.Release(waves[0].group.reserved)
}

func (w *wave) missedBarrier(item int) halt {
	return halt{&UndefinedError{what: fmt.Sprintf("a barrier that work-item %v does not reach", w.group.GlobalID(item)), cause: launch.ErrMissedBarrier}}
}

// arrive makes the wave wait for the rest of its work-group.
func (w *wave) arrive() {
	if late := w.missed & w.exec; late != 0 {
		panic(w.fault(bits.TrailingZeros64(late), launch.ErrBarrier, "a barrier after one that the work-item missed"))
	}
	w.missed = ones(w.width) &^ w.exec
	if w.missed != 0 && !w.run.limits.EarlyExit {
		panic(w.missedBarrier(w.first + bits.TrailingZeros64(w.missed)))
	}
	if !w.signaled {
		w.noteArrival()
	}
	w.barrier = true
}

// signal is the first half of a split barrier. It returns whether the wave is the first, which
// only the machine decides. The waves meet at the second half, but what they do in between races.
func (w *wave) signal() cell {
	if w.signaled {
		panic(unsupported("a second signal to a barrier before the wait for the first"))
	}
	w.signaled = true
	w.noteArrival()
	w.group.signals++
	return tainted(loose, bit(w.group.signals == 1), 1)
}

// await is the second half.
func (w *wave) await() {
	if !w.signaled {
		panic(w.fault(w.active[0], launch.ErrBarrier, "a wait for a barrier that the wave has not signaled"))
	}
	w.arrive()
}
