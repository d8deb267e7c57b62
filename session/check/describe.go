package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/interp"
)

// shownElements is how many members of a value or a buffer an input shows.
const shownElements = 8

// scalarAt returns the scalar that covers an offset in a run of values of type t, and where it starts.
func scalarAt(layout *ir.DataLayout, t *ir.Type, offset int) (*ir.Type, int) {
	start := offset - offset%int(layout.Size(t))
	for t.IsAggregate() || t.IsVector() && layout.Bits(t.Elem)%8 == 0 {
		i := t.Members() - 1
		for i > 0 && start+int(layout.MemberOffset(t, i)) > offset {
			i--
		}
		if i < 0 {
			break
		}
		start, t = start+int(layout.MemberOffset(t, i)), t.Member(i)
	}
	if layout.Bits(t) > 64 || offset >= start+int(layout.StoreSize(t)) {
		return ir.I8, offset
	}
	return t, start
}

// spell returns the value of type t at an offset.
func spell(layout *ir.DataLayout, b interp.Bytes, at int, t *ir.Type) string {
	f, isFloat := formatOf(t)
	switch width := int(layout.Bits(t)); {
	case isFloat:
		return b.Float(at, f)
	case t.IsAggregate() || t.IsVector() && layout.Bits(t.Elem)%8 == 0:
		var members []string
		for i := range min(t.Members(), shownElements) {
			members = append(members, spell(layout, b, at+int(layout.MemberOffset(t, i)), t.Member(i)))
		}
		if t.Members() > shownElements {
			members = append(members, "...")
		}
		return "[" + strings.Join(members, ", ") + "]"
	case width > 64:
		return fmt.Sprintf("the bytes %x", b.Data[at:][:layout.StoreSize(t)])
	default:
		return b.Int(at, width)
	}
}

func (t *trial) describeMismatch(o observation, offset int) string {
	layout, name := t.module.Layout, o.name()
	scalar, at := scalarAt(layout, o.typ, offset)
	if at+int(layout.StoreSize(scalar)) > len(o.want.Data) {
		scalar, at = ir.I8, offset
	}
	if len(o.want.Data) > int(layout.StoreSize(scalar)) {
		name += fmt.Sprintf(", byte %d,", at-o.origin)
	}
	return fmt.Sprintf("%s was %s and is now %s", name, spell(layout, o.want, at, scalar), spell(layout, o.got, at, scalar))
}

// describeInput spells the input as a call.
func (t *trial) describeInput() string {
	if t.number > 0 {
		return fmt.Sprintf("launch %d, of %v", t.number, t.global)
	}
	var args []string
	for i, arg := range t.body.Args() {
		args = append(args, arg.String()+" = "+t.describeArg(i))
	}
	text := fmt.Sprintf("%v(%s)", t.global, strings.Join(args, ", "))
	if items := t.items(); items > 1 {
		text += fmt.Sprintf(" on %d work-items", items)
		if l := t.call.Grid(); len(l.Grid) > 1 || l.Grid[0] != l.Group[0] {
			text += fmt.Sprintf(", a grid of %v in groups of %v", l.Grid, l.Group)
		}
	}
	return text + t.describeWorld()
}

// describeWorld spells what the run was told from outside its module.
func (t *trial) describeWorld() (text string) {
	for _, name := range sortedNames(t.world.Results) {
		result := t.module.Lookup(name).ValueType.Elem
		text += fmt.Sprintf(", with @%v returning %s", name, spell(t.module.Layout, interp.Bytes{Data: t.world.Results[name]}, 0, result))
	}
	return text
}

func sortedNames[V any](m map[ir.Name]V) []ir.Name {
	return slices.SortedFunc(maps.Keys(m), func(a, b ir.Name) int { return strings.Compare(a.String(), b.String()) })
}

func (t *trial) describeArg(i int) string {
	layout, arg := t.module.Layout, t.call.Args[i]
	switch first := t.paramOf(arg.Object); {
	case arg.Data != nil && valueType(t.global, i).IsPointer():
		return "null"
	case arg.Data != nil:
		return spell(layout, interp.Bytes{Data: arg.Data}, 0, valueType(t.global, i))
	case first == i:
		return "&" + spell(layout, interp.Bytes{Data: t.call.Objects[arg.Object].Data}, arg.Offset, ir.Array(shownElements+1, t.elements[i]))
	case arg.Offset == t.call.Args[first].Offset:
		return t.body.Args()[first].String()
	default:
		return fmt.Sprintf("%v + %d bytes", t.body.Args()[first], arg.Offset-t.call.Args[first].Offset)
	}
}

// valueType returns the type of what a caller gives for a parameter.
func valueType(g *ir.Global, param int) *ir.Type {
	if byref, ok := g.Param(param).Get("byref"); ok && g.IsKernel() {
		return byref.Type
	}
	return g.ValueType.Fields[param]
}
