package check

import (
	"maps"

	"wavestep/ir"
	"wavestep/ir/interp"
)

// part is something of an input that can be drawn without the rest.
type part struct {
	kind   partKind
	param  int
	callee ir.Name
}

type partKind uint8

const (
	argPart    partKind = iota // with the object that it points to
	resultPart                 // of a function of another file
	gridPart
	fillerPart
)

func partsOf(in input) []part {
	parts := []part{{kind: fillerPart}}
	if in.call.Function.IsKernel() {
		parts = append(parts, part{kind: gridPart})
	}
	for i := range in.call.Args {
		parts = append(parts, part{kind: argPart, param: i})
	}
	for _, name := range sortedNames(in.world.Results) {
		parts = append(parts, part{kind: resultPart, callee: name})
	}
	return parts
}

// mix returns an input with the pinned parts of one, and the other parts of a fresh one.
func mix(fresh, old input, pinned map[part]bool) input {
	source := func(p part) *input {
		if pinned[p] {
			return &old
		}
		return &fresh
	}
	grid := source(part{kind: gridPart}).call
	mixed := input{call: interp.Call{Function: grid.Function, Group: grid.Group, Groups: grid.Groups}}
	mixed.world = interp.World{Filler: source(part{kind: fillerPart}).world.Filler, Results: maps.Clone(fresh.world.Results)}
	for name := range old.world.Results {
		mixed.world.Results[name] = source(part{kind: resultPart, callee: name}).world.Results[name]
	}
	type origin struct {
		input  *input
		object int
	}
	objects := map[origin]int{}
	for i := range fresh.call.Args {
		from := source(part{kind: argPart, param: i})
		arg := from.call.Args[i]
		if arg.Data == nil {
			o := origin{from, arg.Object}
			if _, placed := objects[o]; !placed {
				objects[o] = len(mixed.call.Objects)
				mixed.call.Objects = append(mixed.call.Objects, from.call.Objects[arg.Object])
			}
			arg.Object = objects[o]
		}
		mixed.call.Args = append(mixed.call.Args, arg)
	}
	return mixed
}
