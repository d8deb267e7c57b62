package check

import (
	"errors"
	"slices"

	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
)

// allowance is a number of steps that the original may get.
type allowance struct {
	steps uint64
	// chances is how many more inputs may use it up in vain. Many make a loop endless.
	chances int
}

// growth is the ladder of allowances, and the rung on which inputs start.
type growth struct {
	ladder []allowance
	start  int
}

func newGrowth(limits launch.Limits) growth {
	ladder := []allowance{{steps: 1_000}, {30_000, 12}, {300_000, 3}, {3_000_000, 1}}
	if limits.Steps != 0 {
		ladder = slices.DeleteFunc(ladder, func(a allowance) bool { return a.steps >= limits.Steps })
		ladder = append(ladder, allowance{limits.Steps, 3})
	}
	return growth{ladder: ladder}
}

// mostGrowths bounds how often the objects of one input grow.
const mostGrowths = 24

// runGrowing executes the original. While it fails for want of steps or memory in a rare block, or
// after one, it runs it again with more. It returns the input as it last was.
func (x *search) runGrowing(in input, aimed bool) (input, *interp.Outcome, error) {
	limits, rung := x.request.Limits, x.growth.start
	for growths := 0; ; {
		limits.Steps = x.growth.ladder[rung].steps
		outcome, err := x.run(in, limits)
		stop, failed := errors.AsType[*interp.Error](err)
		if !failed {
			if err == nil && x.agreed == 0 {
				x.growth.start = rung
			}
			if err == nil && growths > 0 && x.leastCompared(outcome.Blocks) == 0 {
				x.inputs.keepRoom(in.call)
			}
			return in, outcome, err
		}
		worthwhile := aimed || x.leastCompared(stop.Blocks) < enoughInputs
		if errors.Is(err, launch.ErrStepLimit) {
			x.growth.ladder[rung].chances--
			rung++
			if worthwhile && rung < len(x.growth.ladder) && x.growth.ladder[rung].chances > 0 {
				continue
			}
		} else if overrun, ok := errors.AsType[*interp.Overrun](err); ok && worthwhile && growths < mostGrowths {
			if call, ok := x.enlarge(in.call, overrun); ok {
				in.call = call
				growths++
				continue
			}
		}
		return in, nil, err
	}
}

// leastCompared returns how many inputs the rarest of some blocks has had.
func (x *search) leastCompared(blocks []*ir.Block) int {
	least := enoughInputs
	for _, b := range x.talliesOf(blocks) {
		if x.aimsAt(b) {
			least = min(least, b.compared)
		}
	}
	return least
}

// enlarge returns a call in which an object reaches well beyond an overrun, if it may.
func (x *search) enlarge(call interp.Call, overrun *interp.Overrun) (interp.Call, bool) {
	const spare = 4 // the next work-item or iteration will go further
	old := call.Objects[overrun.Object]
	size, limit := int64(len(old.Data)), int64(maxObjectSize)
	if poolOf(old.Space) != globalPool {
		limit = maxSmallObjectSize
	}
	param := slices.IndexFunc(call.Args, func(a interp.Arg) bool { return a.Data == nil && a.Object == overrun.Object })
	// An offset or a length may be so wild that it has wrapped around.
	wrapped := overrun.To < overrun.From || overrun.From >= 0 && overrun.To <= size
	if wrapped || overrun.From < size-limit || overrun.From > limit || overrun.To > limit || x.global.Param(param).Has("byval") {
		return call, false
	}
	var before, after int64
	if overrun.From < 0 {
		before = ir.AlignUp(min(-overrun.From*spare, limit-size), poolAlign)
	} else {
		after = ir.AlignUp(min(overrun.To*spare, limit), 8) - size
	}
	data := slices.Concat(make([]byte, before), old.Data, make([]byte, after))
	whole := int(size) / period(x.elements[param]) * period(x.elements[param])
	repeat(data, int(before), whole)
	copy(data[before:], old.Data)
	call.Objects, call.Args = slices.Clone(call.Objects), slices.Clone(call.Args)
	call.Objects[overrun.Object].Data = data
	for i, arg := range call.Args {
		if arg.Data == nil && arg.Object == overrun.Object {
			call.Args[i].Offset += int(before)
		}
	}
	return call, true
}

// keepRoom gives later inputs objects as large as a call's.
func (g *generator) keepRoom(call interp.Call) {
	for i, arg := range call.Args {
		if arg.Data == nil {
			after := len(call.Objects[arg.Object].Data) - arg.Offset
			g.rooms[i] = room{max(g.rooms[i].before, arg.Offset/poolAlign*poolAlign), max(g.rooms[i].after, after)}
		}
	}
}
