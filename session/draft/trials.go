package draft

import (
	"cmp"
	"slices"

	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// trial is a shape of the group, with one number for all the integers. Those are mostly sizes and strides.
type trial struct {
	group  []uint32
	number uint32
}

// trials lists the likely ones, whose number leaves no column of the group idle, or else the others. Those with 0 are the last.
func (s Signature) trials(likely bool) (trials []trial) {
	var idle []trial
	counts := slices.ContainsFunc(s.Args, isInteger)
	for _, group := range s.groups() {
		width := group[0]
		if likely {
			trials = append(trials, trial{group, width})
		} else if counts {
			idle = append(idle, trial{group, 0})
		}
		for _, n := range []uint32{64, 128, 32, 16, 1024, 4, 1} {
			if counts && n != width && likely == (n > width) {
				trials = append(trials, trial{group, n})
			}
		}
	}
	return append(trials, idle...)
}

func isInteger(arg launch.Arg) bool { return arg.Kind == launch.Value && !arg.Type.IsFloat() }

// usualItems is the size of a group about which nothing is known.
const usualItems = 256

// groups lists the usual shapes that the kernel allows, the likeliest first.
func (s Signature) groups() (shapes [][]uint32) {
	if s.Group != nil {
		return [][]uint32{s.Group}
	}
	if s.Axes > 1 {
		shapes = [][]uint32{{16, 16}, {32, 32}, {32, 8}, {32, 16}, {16, 8}, {8, 8}}
	}
	for _, n := range []uint32{usualItems, uint32(s.Most), 512, 128, 64} {
		if !slices.ContainsFunc(shapes, func(shape []uint32) bool { return slices.Equal(shape, []uint32{n}) }) {
			shapes = append(shapes, []uint32{n})
		}
	}
	shapes = slices.DeleteFunc(shapes, func(shape []uint32) bool { return items(shape) < s.Least || items(shape) > s.Most })
	slices.SortStableFunc(shapes, func(a, b []uint32) int { return cmp.Or(len(b)-len(a), s.promise(b)-s.promise(a)) })
	return shapes
}

// promise ranks a shape. A bound that the author gave is likely the size. Next is the largest group that has an element of LDS for
// each work-item: one too large for a tile overruns it and is dropped, but one too small would run cleanly on a corner of it.
func (s Signature) promise(shape []uint32) int {
	const leastElement = 2
	n := items(shape)
	if n == s.Most && n < target.MaxWorkGroupSize || n > usualItems && int64(n)*leastElement <= s.StaticLDS {
		return n
	}
	return 0
}

func items(shape []uint32) int {
	return launch.Launch{Grid: shape, Group: shape}.GroupAt(launch.Dim3{}).Len()
}
