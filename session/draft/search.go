package draft

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sort"

	"wavestep/ir/launch"
	"wavestep/session/execution"
)

// A draft is one work-group, with one number for all its integers. Shapes and numbers are tried on
// roomy buffers until a run is clean. Then each buffer, and the LDS, shrinks as far as it stays so.

const (
	trialSteps = 2_000_000
	// leastBuffer and ldsGrain are the smallest sizes that are given, in bytes.
	leastBuffer, ldsGrain = 64, 256
	// mostFruitless is how many runs may reach the limit of steps before the search leaves their kind of trial.
	mostFruitless = 4
)

// rooms are the sizes that buffers have during the search.
var rooms = []uint64{1 << 20, 16 << 20}

// pattern fills the buffers of floats. Every type holds it exactly, and no power of two is a multiple of its length.
var pattern = []string{"1", "0.5", "2", "0.25", "1.5", "0.75", "1.25"}

// Launch returns a launch of a kernel. If none was found that has work to do and runs without a fault or a finding, doubt says what this one met.
func Launch(s Signature, run execution.Runner) (l launch.Launch, doubt error) {
	x := search{Signature: s, runner: run}
	l, doubt = x.find()
	if x.findings < 0 {
		for i := range l.Args {
			l = resized(l, i, min(l.Args[i].Size, 4096))
		}
		return l, doubt
	}
	l = x.nullExtras(l)
	for i, arg := range l.Args {
		if arg.Kind != launch.Value {
			l = x.shrink(l, i)
		}
	}
	return x.clearOutputs(x.shrinkLDS(l)), doubt
}

type search struct {
	Signature
	runner execution.Runner
	// findings counts those of the launch that was found, and is negative if it fails.
	findings int
}

func (x *search) run(l launch.Launch) (*launch.Result, error) {
	return x.runner(l, launch.Limits{Steps: trialSteps, Sanitized: true})
}

// holds reports whether a launch runs as well as the one that was found.
func (x *search) holds(l launch.Launch) bool {
	result, err := x.run(l)
	return err == nil && len(result.Findings) <= x.findings
}

// find tries every shape with likely numbers before any with the others: a wrong shape runs cleanly too if it is given little to do.
func (x *search) find() (best launch.Launch, doubt error) {
	x.findings = -1
	for _, room := range rooms {
		fruitless := 0
		for _, likely := range []bool{true, false} {
			fruitless = 0
			for _, t := range x.trials(likely) {
				l := x.candidate(t.group, t.number, room)
				result, err := x.run(l)
				switch {
				case err == nil && len(result.Findings) == 0:
					x.findings = 0
					if t.number == 0 {
						return l, fmt.Errorf("its integers are 0, with which it may do nothing; with others: %w", doubt)
					}
					return l, nil
				case err == nil && x.findings < 0:
					best, doubt, x.findings = l, errors.New(result.Findings[0].Text), len(result.Findings)
				case doubt == nil:
					best, doubt = l, err
				}
				if errors.Is(err, errors.ErrUnsupported) {
					return best, doubt
				}
				if errors.Is(err, launch.ErrStepLimit) {
					fruitless++
				}
				if fruitless == mostFruitless {
					break
				}
			}
		}
		if x.findings >= 0 || fruitless == mostFruitless {
			break
		}
	}
	return best, doubt
}

func (x *search) candidate(group []uint32, n uint32, room uint64) launch.Launch {
	l := launch.Launch{Kernel: x.Kernel, Grid: group, Group: group, LDS: x.LDS, Args: slices.Clone(x.Args)}
	locals := uint64(len(slices.DeleteFunc(slices.Clone(x.Args), func(arg launch.Arg) bool { return arg.Kind != launch.Local })))
	if l.LDS == nil && x.RoomForLDS > 0 && locals == 0 {
		l.LDS = &x.RoomForLDS
	}
	for i, arg := range l.Args {
		switch arg.Kind {
		case launch.Buffer:
			l.Args[i].Size, l.Args[i].Data = room, filling(arg.Type, room)
		case launch.Local:
			l.Args[i].Size = 1 << bits.Len64(uint64(x.RoomForLDS)/locals) / 2
		default:
			l.Args[i] = valueOf(arg, n)
		}
	}
	return l
}

// filling leaves integers zero, as they may be indexes.
func filling(typ launch.Element, size uint64) (data []byte) {
	if !typ.IsFloat() {
		return nil
	}
	for _, number := range pattern {
		data, _ = typ.Append(data, number) // every type has it
	}
	return bytes.Repeat(data, int(size)/len(data)+1)[:size]
}

// valueOf gives floats 1 and integers n, or 1 if they are too narrow. What has no type is taken for an integer if it has the size of one.
func valueOf(arg launch.Arg, n uint32) launch.Arg {
	if guess := launch.Element(fmt.Sprint("i", 8*arg.Size)); arg.Type == "" && slices.Contains(launch.Elements, guess) {
		arg.Type = guess
	}
	if arg.Type == "" || arg.Size%uint64(arg.Type.Size()) != 0 || arg.Size > rooms[0] {
		arg.Type = ""
		return arg
	}
	if arg.Type.IsFloat() || arg.Type.Size() == 1 {
		n = min(n, 1)
	}
	element, _ := arg.Type.Append(nil, fmt.Sprint(n)) // 16 bits hold any n
	if arg.Type.IsFloat() {
		element, _ = arg.Type.Append(nil, "1")
	}
	arg.Data = bytes.Repeat(element, int(arg.Size)/len(element))
	return arg
}

func replaced(l launch.Launch, i int, arg launch.Arg) launch.Launch {
	l.Args = slices.Clone(l.Args)
	l.Args[i] = arg
	return l
}

func resized(l launch.Launch, i int, size uint64) launch.Launch {
	arg := l.Args[i]
	if arg.Kind != launch.Value {
		arg.Size, arg.Data = size, arg.Data[:min(uint64(len(arg.Data)), size)]
	}
	return replaced(l, i, arg)
}

// nullExtras passes null for those of Triton's own arguments that the kernel does not use, as Triton does.
func (x *search) nullExtras(l launch.Launch) launch.Launch {
	first := len(l.Args)
	for ; first > len(l.Args)-x.Extra && l.Args[first-1].Kind == launch.Buffer; first-- {
		nulled := replaced(l, first-1, launch.Arg{Kind: launch.Value, Size: 8})
		if !x.holds(nulled) {
			break
		}
		l = nulled
	}
	for i := first; i < len(l.Args); i++ {
		l.Args[i].Name = tritonArgs[i-first]
	}
	return l
}

// shrink gives a pointer the least power of two that holds.
func (x *search) shrink(l launch.Launch, i int) launch.Launch {
	halvings := bits.Len64(l.Args[i].Size/leastBuffer) - 1
	if halvings < 1 {
		return l
	}
	return resized(l, i, leastBuffer<<sort.Search(halvings, func(n int) bool { return x.holds(resized(l, i, leastBuffer<<n)) }))
}

func (x *search) shrinkLDS(l launch.Launch) launch.Launch {
	if x.LDS != nil || l.LDS == nil {
		return l
	}
	with := func(grains int) launch.Launch {
		l.LDS = new(min(uint32(grains*ldsGrain), x.RoomForLDS))
		return l
	}
	if x.holds(with(0)) {
		l.LDS = nil
		return l
	}
	return with(sort.Search(int(x.RoomForLDS)/ldsGrain+1, func(grains int) bool { return x.holds(with(grains)) }))
}

// clearOutputs leaves a buffer zero if the kernel writes it, and writes the same whatever it held.
func (x *search) clearOutputs(l launch.Launch) launch.Launch {
	before, err := x.run(l)
	for i := 0; i < len(l.Args) && err == nil; i++ {
		arg := l.Args[i]
		if arg.Kind != launch.Buffer || arg.Data == nil {
			continue
		}
		arg.Data = nil
		after, failure := x.run(replaced(l, i, arg))
		if failure == nil && slices.Max(after.Buffers[i]) > 0 && sameWrites(l.Args[i].Data, before.Buffers[i], after.Buffers[i]) {
			l, before = replaced(l, i, arg), after
		}
	}
	return l
}

// sameWrites reports whether each byte that one run changed has the same value after another.
func sameWrites(initial, final, other []byte) bool {
	for i := range initial {
		if initial[i] != final[i] && final[i] != other[i] {
			return false
		}
	}
	return true
}
