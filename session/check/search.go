package check

import (
	"errors"
	"slices"

	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
)

// A function's own inputs come in two rounds. The first draws them blindly, at the edges of its
// types and constants. The second is for the blocks that those missed, or hardly met: it starts from
// the first input to come near, turns that input's numbers until a guard gives way (guards.go), and
// then draws again with what the guards need held fixed. An input on which the original runs out
// of steps or past an object gets more of either, as long as it would add to the coverage (grow.go).

// Work is counted in steps of the original, each weighted by the number of work-items.
const (
	mostInputs = 256
	blindWork  = 100_000
	guidedWork = 600_000
	// A block is rare until so many inputs have been compared on it.
	enoughInputs = 12
	// So many inputs are kept for the machine code, and more until each block has its share.
	keptInputs, keptPerBlock = 24, 3
	// For another compiler all are kept, until their large objects take so much memory; then only the first to reach each block.
	maxKeptBytes = 256 << 20
)

// search is the making of one function's inputs.
type search struct {
	*subject
	inputs *generator
	growth growth
	seen   map[*blockTally]bool // by any run, compared or not
	seeds  []seed
	// work is that of the round in progress.
	work, blindWork int
	agreed          int
	finding         *Finding
	err             error
}

// seed is the first input to have reached some blocks.
type seed struct {
	input
	novel []*blockTally
}

// search makes and compares inputs. The blind round stops early at a budget.
func (s *subject) search(budget int) *search {
	x := &search{subject: s, growth: newGrowth(s.request.Limits), seen: map[*blockTally]bool{}}
	if why := uncallable(s.global); why != "" {
		s.tally.drop(why)
		return x
	}
	s.forgetLargePrograms()
	callees, err := s.calleesCheckedThrough()
	if err != nil {
		x.err = err
		return x
	}
	x.inputs = newGenerator(s.body, callees, s.request.Seed)
	for n := 0; !x.ended() && (n < x.inputs.least || n < mostInputs && x.work < blindWork); n++ {
		if x.agreed == 0 || x.work < budget {
			x.try(x.inputs.next(), false)
		}
	}
	x.blindWork, x.work = x.work, 0
	for i := 0; i < len(x.seeds) && x.canGoOn(); i++ {
		x.passGuards(x.seeds[i].input)
	}
	x.work = min(x.work, guidedWork/2)
	// The last seeds lie deepest, and their inputs serve the earlier ones too.
	for len(x.seeds) > 0 && x.canGoOn() {
		last := x.seeds[len(x.seeds)-1]
		x.seeds = x.seeds[:len(x.seeds)-1]
		x.drawAround(last)
	}
	return x
}

func (x *search) ended() bool { return x.finding != nil || x.err != nil }

func (x *search) canGoOn() bool { return !x.ended() && x.work < guidedWork }

// drawAround gives the rare blocks that a seed has reached the inputs that every function gets.
func (x *search) drawAround(s seed) {
	entry := x.tallyOf(x.body.Entry())
	isRare := func(b *blockTally) bool { return b != entry && b.compared < enoughInputs }
	if !slices.ContainsFunc(s.novel, isRare) {
		return
	}
	pinned := x.pin(s)
	for _, theme := range x.inputs.planned {
		if x.canGoOn() {
			x.try(mix(x.inputs.draw(theme), s.input, pinned), false)
		}
	}
}

// pin returns the parts of a seed that cannot be drawn again without losing its blocks.
func (x *search) pin(s seed) map[part]bool {
	pinned := map[part]bool{}
	parts := partsOf(s.input)
	for _, p := range parts {
		pinned[p] = true
	}
	for _, p := range parts {
		pinned[p] = false
		// The second draw is a wild one, which a mere range will not survive.
		for _, theme := range []theme{{tame: true}, {}} {
			if !pinned[p] && x.canGoOn() {
				reached := x.talliesOf(x.try(mix(x.inputs.draw(theme), s.input, pinned), false).Blocks)
				pinned[p] = slices.ContainsFunc(s.novel, func(b *blockTally) bool { return !slices.Contains(reached, b) })
			}
		}
	}
	return pinned
}

// aimsAt reports whether it is this search's job to reach a block.
func (x *search) aimsAt(b *blockTally) bool { return b.function == x.tally || b.function.indirect }

// try runs an input on the original and, if that has a result, compares the compiled IR with it.
// An aimed input is one that should reach something new, so it gets more steps in any case.
func (x *search) try(in input, aimed bool) interp.Trail {
	x.err = x.ctx.Err()
	if x.ended() {
		return interp.Trail{}
	}
	in, want, err := x.runGrowing(in, aimed)
	if err != nil {
		trail := x.noteFailure(err)
		x.noteSeed(in, trail)
		return trail
	}
	x.noteSeed(in, want.Trail)
	for _, e := range want.Effects {
		if e.Kind == interp.FunctionTarget {
			x.inputs.answer(x.module.Lookup(e.Callee))
		}
	}
	in.world.Watch = false
	t := &trial{subject: x.subject, input: in, want: want}
	switch v := t.interpret(x.program(compiled, irLevel)); {
	case v.differs != "":
		x.finding, x.err = t.blame(v)
	case v.unsure != "":
		x.tally.drop(v.unsure)
	default:
		x.count(in, want.Blocks)
	}
	return want.Trail
}

// noteFailure keeps why the original has no result, and returns how far it came.
func (x *search) noteFailure(err error) interp.Trail {
	if refusal, ok := errors.AsType[*interp.UnsupportedError](err); ok {
		x.tally.dropped = refusal.Error() // the most telling of reasons
	} else {
		x.tally.drop("the original fails: " + err.Error())
	}
	if stop, ok := errors.AsType[*interp.Error](err); ok {
		return stop.Trail
	}
	return interp.Trail{}
}

func (x *search) noteSeed(in input, trail interp.Trail) {
	var novel []*blockTally
	for _, b := range x.talliesOf(trail.Blocks) {
		if x.aimsAt(b) && !x.seen[b] {
			x.seen[b] = true
			novel = append(novel, b)
		}
	}
	if len(novel) > 0 {
		x.seeds = append(x.seeds, seed{in, novel})
	}
}

// count credits the blocks of an input that was compared, and keeps it if the later stages need it.
func (x *search) count(in input, blocks []*ir.Block) {
	x.agreed++
	in.reached = x.talliesOf(blocks)
	keep := x.request.Foreign != nil || len(x.kept) < keptInputs && (x.agreed <= keptInputs/2 || x.agreed%16 == 0)
	share := keptPerBlock
	if x.request.Foreign != nil && x.keptBytes > maxKeptBytes {
		keep, share = false, 1
	}
	for _, b := range in.reached {
		b.compared++
		keep = keep || b.kept < share
	}
	if !keep {
		if x.request.Foreign != nil {
			x.tally.leaveOut("some of its inputs were not compared, since those of the module take too much memory")
		}
		return
	}
	x.kept = append(x.kept, in)
	for _, o := range in.call.Objects {
		if len(o.Data) > maxSmallObjectSize {
			x.keptBytes += len(o.Data)
		}
	}
	for _, b := range in.reached {
		b.kept++
	}
}

// run executes the original, and counts the work.
func (x *search) run(in input, limits launch.Limits) (*interp.Outcome, error) {
	outcome, err := in.run(x.program(reference, irLevel), limits)
	var steps uint64
	if stop, ok := errors.AsType[*interp.Error](err); ok {
		steps = stop.Steps
	} else if err == nil {
		steps = outcome.Steps
	}
	const bytesPerStep, leastWork = 256, 50
	for _, o := range in.call.Objects {
		x.work += len(o.Data) / bytesPerStep
	}
	x.work += max(int(steps)*(1+product(in.call.Group)/4), leastWork)
	return outcome, err
}
