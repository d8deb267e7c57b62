package check

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math/bits"
	"math/rand/v2"
	"slices"

	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// The sizes of what generated pointers point to, in bytes.
const (
	objectSize       = 512
	kernelObjectSize = 4 << 10
	// The most that an object grows to: in global memory, and in the others.
	maxObjectSize      = 16 << 20
	maxSmallObjectSize = 16 << 10
)

// generator makes the inputs of one function. They depend only on the seed and the function.
type generator struct {
	numbers
	global   *ir.Global
	layout   *ir.DataLayout
	elements []*ir.Type // by parameter, the scalar that the function accesses through it
	scoped   bool       // alias scopes promise that some of its accesses are apart
	planned  []theme
	least    int // how many of those every function gets
	count    int
	rooms    []room       // by parameter, what its object has proved to need
	external []*ir.Global // functions of other files, whose results are a part of the input
}

// newGenerator takes the edges of its numbers from a function, and from the callees that get no inputs of their own.
func newGenerator(f *ir.Function, callees []*ir.Function, seed uint64) *generator {
	name := fnv.New64a()
	name.Write([]byte(f.Global().Name.String()))
	g := &generator{numbers: numbers{Rand: rand.New(rand.NewPCG(seed, name.Sum64()))}, global: f.Global(), layout: f.Layout(), elements: elementTypes(f)}
	g.rooms = make([]room, len(f.Args()))
	for _, callee := range f.Global().Mentions() {
		g.answer(callee)
	}
	g.scoped = hasAliasScopes(f) || slices.ContainsFunc(callees, hasAliasScopes)
	g.study(f)
	for _, callee := range callees {
		g.study(callee)
	}
	first, rest := g.themes()
	g.planned, g.least = append(first, rest...), len(first)
	return g
}

func hasAliasScopes(f *ir.Function) bool {
	return slices.ContainsFunc(f.InstList(), func(inst *ir.Inst) bool { return inst.Meta.Get("noalias") != nil })
}

// elementTypes guesses what each parameter points to from the first access through it.
func elementTypes(f *ir.Function) []*ir.Type {
	types := make([]*ir.Type, len(f.Args()))
	for _, arg := range f.Args() {
		types[arg.Index()] = cmp.Or(accessedThrough(arg, 0), ir.I32)
	}
	return types
}

func accessedThrough(pointer ir.Local, depth int) *ir.Type {
	const maxDepth = 4
	for _, use := range pointer.Uses() {
		var t *ir.Type
		switch user := use.User; {
		case user.Address() == ir.Value(pointer):
			t = elementOf(user.AccessType())
		case (user.Op == ir.GetElementPtr || user.Op == ir.AddrSpaceCast) && depth < maxDepth:
			t = accessedThrough(user, depth+1)
		}
		if t != nil && t.Bits > 0 && t.Bits <= 64 && (t.Bits&(t.Bits-1) == 0 || t.Bits%8 != 0) {
			return t
		}
	}
	return nil
}

// elementOf returns the scalar that memory holds a type as. Elements that are not whole bytes are packed into one.
func elementOf(t *ir.Type) *ir.Type {
	if t.IsVector() && t.Elem.Bits%8 != 0 {
		return ir.Int(t.Lanes() * t.Elem.Bits)
	}
	return t.Scalar()
}

// strideOf returns the bytes from one element of an object to the next.
func strideOf(element *ir.Type) int { return 1 << bits.Len(uint(element.Bits-1)/8) }

// answer makes what a function returns a part of later inputs, if another file defines it.
func (g *generator) answer(callee *ir.Global) {
	if isExternal(callee) && callee.ValueType.Elem != ir.Void && uncallable(callee) == "" && !slices.Contains(g.external, callee) {
		g.external = append(g.external, callee)
	}
}

// next returns another input.
func (g *generator) next() input {
	if g.count < len(g.planned) {
		return g.draw(g.planned[g.count])
	}
	return g.draw(g.randomTheme())
}

// draw returns an input with numbers of a theme.
func (g *generator) draw(theme theme) input {
	g.theme, g.turn = theme, 0
	g.count++
	in := input{call: g.call(), world: interp.World{Filler: byte(g.integer()), Results: map[ir.Name][]byte{}}}
	for _, callee := range g.external {
		result := make([]byte, g.layout.Size(callee.ValueType.Elem))
		g.fill(result, callee.ValueType.Elem, callee.ResultAttrs)
		in.world.Results[callee.Name] = result
	}
	return in
}

func (g *generator) call() interp.Call {
	call := interp.Call{Function: g.global, Group: g.group(), Args: make([]interp.Arg, len(g.elements))}
	for i := range call.Args {
		if t := valueType(g.global, i); !t.IsPointer() {
			call.Args[i].Data = make([]byte, g.layout.Size(t))
			g.fill(call.Args[i].Data, t, g.global.Param(i))
		}
	}
	var shared []interp.Arg // the pointers that further ones may alias
	for i, t := range g.global.ValueType.Fields {
		if call.Args[i].Data == nil {
			call.Args[i] = g.pointer(&call, &shared, i, t)
		}
	}
	return call
}

// group returns a work-group that the kernel allows: mostly its smallest, and at times two waves' worth.
func (g *generator) group() launch.Dim3 {
	if !g.global.IsKernel() {
		return launch.Dim3{}
	}
	if size, ok := target.RequiredWorkGroupSize(g.global); ok {
		return launch.Dim3{uint32(size[0]), uint32(size[1]), uint32(size[2])}
	}
	least, most := target.FlatWorkGroupSize(g.global)
	return launch.Dim3{uint32(max(least, min(most, []int{1, 64, 1, 1, 1, 1, 96, 1}[g.count%8]))), 1, 1}
}

func isConstantSpace(space ir.AddrSpace) bool {
	return space == ir.ConstantSpace || space == ir.Constant32Space
}

// pointer makes parameter i null, an alias of an earlier one, or the start of a new object.
func (g *generator) pointer(call *interp.Call, shared *[]interp.Arg, i int, t *ir.Type) interp.Arg {
	attrs := g.global.Param(i)
	needs := max(attrs.Number("dereferenceable"), attrs.Number("dereferenceable_or_null"))
	alone := attrs.Has("noalias") || g.scoped || isConstantSpace(t.Space)
	for _, key := range []ir.AttrKey{"byval", "byref", "sret"} {
		if a, ok := attrs.Get(key); ok {
			needs, alone = max(needs, g.layout.Size(a.Type)), true
		}
	}
	if t.Space > ir.Constant32Space || t.Space == ir.RegionSpace {
		return interp.Arg{Data: make([]byte, g.layout.Size(t))}
	}
	if needs == 0 && !attrs.Has("nonnull") && !g.theme.tame && len(g.theme.palette) == 0 && g.IntN(8) == 0 {
		null := make([]byte, g.layout.Size(t))
		if t.Space == ir.LocalSpace || t.Space == ir.PrivateSpace {
			binary.LittleEndian.PutUint32(null, ^uint32(0))
		}
		return interp.Arg{Data: null}
	}
	if aliasing := g.count%2 == 0 && len(g.theme.palette) == 0; aliasing && !alone {
		offset := pick(&g.numbers, []int64{0, 0, 0, max(attrs.Number("align"), 4)})
		for _, at := range g.Perm(len(*shared)) {
			alias := (*shared)[at]
			alias.Offset += int(offset)
			o := call.Objects[alias.Object]
			if (o.Space == t.Space || t.Space == ir.FlatSpace) && alias.Offset+int(needs) <= len(o.Data) && g.IntN(4) > 0 {
				return alias
			}
		}
	}
	room := g.rooms[i]
	room.after = max(room.after, int(needs))
	arg := interp.Arg{Object: len(call.Objects), Offset: room.before}
	if !alone {
		*shared = append(*shared, arg)
	}
	call.Objects = append(call.Objects, g.object(t.Space, g.elements[i], room))
	return arg
}

// room is how many bytes an object has before and after the place that its pointer points to.
type room struct{ before, after int }

func (g *generator) object(space ir.AddrSpace, element *ir.Type, room room) interp.Object {
	size := objectSize
	switch {
	case g.global.IsKernel() && space != ir.PrivateSpace:
		size = kernelObjectSize
	case space == ir.FlatSpace && g.layout.Bits(ir.Pointer(space)) == 64 && room.before+room.after <= maxSmallObjectSize:
		space = pick(&g.numbers, []ir.AddrSpace{ir.GlobalSpace, ir.GlobalSpace, ir.PrivateSpace, ir.LocalSpace})
	}
	data := make([]byte, ir.AlignUp(int64(min(room.before+max(size, room.after), maxObjectSize)), 8))
	g.turn = 0
	for at := 0; at < period(element); at += strideOf(element) {
		g.fill(data[room.before+at:], element, nil)
	}
	repeat(data, room.before, period(element))
	return interp.Object{Space: space, Data: data}
}

// period is after how many bytes an object's content repeats. It is no power of two.
func period(element *ir.Type) int { return 34 * strideOf(element) }

// repeat fills data, in both directions, with the run of bytes at an offset.
func repeat(data []byte, at, size int) {
	for done := size; at+done < len(data); done *= 2 {
		copy(data[at+done:], data[at:at+done])
	}
	for ; at > 0; at -= size {
		copy(data[max(at-size, 0):at], data[at+max(size-at, 0):])
	}
}

// fill writes a value of type t that honours its attributes. Pointers inside it stay zero.
func (g *generator) fill(data []byte, t *ir.Type, attrs ir.Attrs) {
	var bits uint64
	switch f, isFloat := formatOf(t); {
	case t.IsVector() && g.layout.Bits(t.Elem)%8 != 0:
		g.fill(data, ir.Int(int(g.layout.Bits(t))), nil)
		return
	case t.IsVector() || t.IsAggregate():
		for i := range t.Members() {
			g.fill(data[g.layout.MemberOffset(t, i):], t.Member(i), attrs)
		}
		return
	case isFloat:
		bits = g.float(f)
		for tries := 0; tries < 64 && len(attrs) > 0 && f.Is(bits, attrs.ExcludedClasses()); tries++ {
			bits = g.float(f)
		}
	case t == ir.I1:
		bits = g.Uint64N(2)
	case t.IsInt():
		bits = uint64(g.integer())
		if len(attrs) == 0 {
			break
		}
		mask := ^uint64(0) >> max(64-t.Bits, 0)
		if low, high, ok := attrs.Range(); ok && (high-low)&mask != 0 {
			bits = low + (bits-low)&mask%((high-low)&mask)
		}
	}
	for at := range int(g.layout.StoreSize(t)) {
		data[at] = byte(int64(bits)>>(8*at)) & (0xff >> max(8*(at+1)-t.Bits, 0))
	}
}

func formatOf(t *ir.Type) (fp.Format, bool) {
	if t == ir.BFloat {
		return fp.BFloat, true
	}
	return fp.OfWidth(t.Bits), t.IsFloat() && t.Bits <= 64
}

// maxValueSize bounds the parameters and results for which inputs are made.
const maxValueSize = 64 << 10

// uncallable says why no input can be made for a function, or returns "".
func uncallable(g *ir.Global) string {
	types := []*ir.Type{g.ValueType.Elem}
	for i, param := range g.ValueType.Fields {
		if param.IsPointer() && param.Space > ir.Constant32Space {
			return fmt.Sprintf("no input can be made with a buffer resource, as in %v; a launch of a kernel can make one", param)
		}
		if g.Param(i).Has("byref") && param.Space == ir.Constant32Space {
			return "no pointer of 32 bits reaches the kernel's arguments"
		}
		types = append(types, valueType(g, i))
	}
	for _, t := range types {
		if t.Scalable || t.Opaque || t.Kind > ir.StructKind || g.Module.Layout.Size(t) > maxValueSize {
			return fmt.Sprintf("no input can be made with a value of type %v", t)
		}
	}
	return ""
}
