// Package draft makes a launch that runs from no more than a kernel's signature.
package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wavestep/backend/gcn/object"
	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/lazy"
	"wavestep/ir/target"
	"wavestep/session/pipeline"
	"wavestep/session/symbol"
	"wavestep/session/triton"
)

// Signature is what a kernel says about its launches.
type Signature struct {
	Kernel string
	// Args have their kind and, where known, their name and type. A value has its size.
	Args []launch.Arg
	// Group is the only size that it allows, or nil. Any other has from Least to Most work-items, along so many Axes at most.
	Group             []uint32
	Least, Most, Axes int
	// LDS is the dynamic LDS, if that is known. Otherwise RoomForLDS is the most that it can be, or 0 if the kernel takes none.
	LDS        *uint32
	RoomForLDS uint32
	StaticLDS  int64
	// Extra counts the arguments at the end that may be Triton's own.
	Extra int
}

// tritonArgs names the pointers that Triton passes after those of the author, as far as its version has them.
var tritonArgs = []string{"global_scratch", "profile_scratch"}

// OfIR returns the signature of a kernel.
func OfIR(g *ir.Global, cpu *target.CPU) Signature {
	s := Signature{Kernel: pipeline.FunctionName(g), Axes: 1}
	s.Least, s.Most = target.FlatWorkGroupSize(g)
	if size, ok := target.RequiredWorkGroupSize(g); ok {
		s.Group = groupOf(size[:])
	}
	for _, named := range pipeline.Reachable(g) {
		if m := axisIntrinsic.FindStringSubmatch(named.Name.Text); m != nil {
			s.Axes = max(s.Axes, 1+strings.Index("xyz", m[1]))
		}
		if named.Kind != ir.FunctionGlobal && named.Space == ir.LocalSpace {
			s.StaticLDS += ir.AlignUp(g.Module.Layout.Size(named.ValueType), 16)
		}
	}
	if pipeline.UsesDynamicLDS(g) {
		s.RoomForLDS = uint32(max(int64(cmp.Or(cpu.LDSBytes, launch.MaxLocalSize))-s.StaticLDS, 0))
	}
	body, _ := g.Body() // running it reports a fault
	for i := range g.ValueType.Fields {
		s.Args = append(s.Args, argOfIR(g, body, i))
	}
	s.typeFromName()
	if scope := g.Meta.Get(ir.DebugLocation); scope != nil {
		if unit, _ := scope.Field("unit").(*ir.Node); unit.Field("producer") == ir.MDString("triton") {
			s.assumeTriton()
		}
	}
	return s
}

var axisIntrinsic = lazy.MustCompile(`^llvm\.(?:amdgcn\.workitem\.id|r600\.read\.tidig)\.([xyz])$`)

func argOfIR(g *ir.Global, body *ir.Function, i int) launch.Arg {
	t := g.ValueType.Fields[i]
	if byref, ok := g.Param(i).Get("byref"); ok {
		t = byref.Type
	}
	arg := launch.Arg{Name: g.Meta.Get("kernel_arg_name").Text(i), Type: typeOfC(g.Meta.Get("kernel_arg_base_type").Text(i))}
	switch {
	case t.IsPointer() && t.Space == ir.LocalSpace:
		arg.Kind = launch.Local
	case !t.IsPointer() || g.Module.Layout.Size(t) > 8:
		arg.Kind, arg.Size, arg.Type = launch.Value, uint64(g.Module.Layout.Size(t)), cmp.Or(arg.Type, elementOf(t.Scalar()))
	}
	if body != nil {
		arg.Name = cmp.Or(arg.Name, strings.TrimSuffix(body.Args()[i].Name().Text, ".coerce"))
		if arg.Kind == launch.Buffer {
			arg.Type = cmp.Or(arg.Type, floatsBehind(body.Args()[i], 0))
		}
	}
	return arg
}

func elementOf(t *ir.Type) launch.Element {
	var e launch.Element
	switch {
	case t == ir.BFloat:
		e = "bf16"
	case t == ir.I1:
		e = "u8"
	case t.IsFloat():
		e = launch.Element(fmt.Sprint("f", t.Bits))
	case t.IsInt():
		e = launch.Element(fmt.Sprint("i", t.Bits))
	}
	if !slices.Contains(launch.Elements, e) {
		return ""
	}
	return e
}

// floatsBehind returns the type of the floats that are accessed through a pointer. Integers say nothing, as anything is copied as those.
func floatsBehind(pointer ir.Local, depth int) (e launch.Element) {
	const maxDepth = 4
	for _, use := range pointer.Uses() {
		switch user := use.User; {
		case e != "":
		case user.Address() == ir.Value(pointer) && user.AccessType().Scalar().IsFloat():
			e = elementOf(user.AccessType().Scalar())
		case (user.Op == ir.GetElementPtr || user.Op == ir.AddrSpaceCast) && depth < maxDepth:
			e = floatsBehind(user, depth+1)
		}
	}
	return e
}

// OfCode returns the signature in a kernel's metadata.
func OfCode(p *object.Program, k *object.Kernel) (Signature, error) {
	m := k.Metadata
	if m == nil {
		return Signature{}, fmt.Errorf("%s has no metadata that lists the arguments of %s", p.File, symbol.Short(k.Name))
	}
	s := Signature{Kernel: k.Name, Least: 1, Most: int(min(cmp.Or(max(m.MaxGroupSize, 0), target.MaxWorkGroupSize), target.MaxWorkGroupSize)),
		Axes: min(int(k.Settings[object.WorkItemIDs]), 2) + 1, Group: groupOf(m.RequiredGroupSize)}
	s.StaticLDS = int64(k.Settings[object.GroupSegmentSize])
	s.RoomForLDS = uint32(max(int64(p.Target.CPU.LDSBytes)-s.StaticLDS, 0))
	for _, described := range m.Args {
		arg := launch.Arg{Name: strings.TrimSuffix(string(described.Name), ".coerce"), Type: typeOfC(string(described.TypeName))}
		switch described.Kind {
		case object.LocalPointer:
			arg.Kind = launch.Local
		case object.ByValue:
			arg.Kind, arg.Size = launch.Value, uint64(described.Size)
		}
		if !described.Kind.IsHidden() {
			s.Args = append(s.Args, arg)
		}
	}
	s.typeFromName()
	if slices.ContainsFunc(p.Code, func(in object.Inst) bool { return in.Source != nil && strings.HasSuffix(in.Source.File, ".py") }) {
		s.assumeTriton()
	}
	return s, nil
}

// groupOf returns a required size without the axes at its end that have one work-item, or nil if it is none.
func groupOf[T int | int64](size []T) (group []uint32) {
	if len(size) != 3 || slices.Min(size) < 1 || slices.Max(size) > target.MaxWorkGroupSize {
		return nil
	}
	for _, n := range size {
		group = append(group, uint32(n))
	}
	for len(group) > 1 && group[len(group)-1] == 1 {
		group = group[:len(group)-1]
	}
	return group
}

// Narrow allows only groups of so many work-items. It refuses a size that the kernel does not.
func (s *Signature) Narrow(size int) error {
	name := symbol.Short(s.Kernel)
	switch {
	case s.Group != nil && items(s.Group) != size:
		return fmt.Errorf("%s is compiled for groups of %d work-items, not %d", name, items(s.Group), size)
	case s.Group == nil && (size < s.Least || size > s.Most):
		return fmt.Errorf("%s is compiled for groups of %d to %d work-items, not %d", name, s.Least, s.Most, size)
	}
	s.Least, s.Most = size, size
	return nil
}

// assumeTriton is for Triton's output without its metadata. The bound on a group is then its size.
func (s *Signature) assumeTriton() {
	s.Group, s.Extra = []uint32{uint32(s.Most)}, min(len(tritonArgs), len(s.Args))
}

// FromTriton adds what Triton's cache says.
func (s *Signature) FromTriton(k *triton.Kernel) {
	s.assumeTriton()
	s.Group, s.LDS = []uint32{uint32(k.Dispatch.GroupSize)}, k.Dispatch.LDS
	params, known := k.Params()
	if extra := len(s.Args) - len(params); known && extra >= 0 && extra <= len(tritonArgs) {
		s.Extra = extra
		for i, p := range params {
			s.Args[i].Name, s.Args[i].Type = p.Name, p.Type
		}
	}
}

// typeFromName takes the types from a C++ name, which has them even where nothing else does.
func (s *Signature) typeFromName() {
	list := strings.TrimSuffix(symbol.Full(s.Kernel), ")")
	var types []string
	for i, end, depth := len(list)-1, len(list), 0; i >= 0 && depth >= 0; i-- {
		depth += strings.Count(")>", list[i:i+1]) - strings.Count("(<", list[i:i+1])
		if depth < 0 || depth == 0 && list[i] == ',' {
			types, end = append(types, list[i+1:end]), i
		}
	}
	for i := 0; i < len(types) && len(types) == len(s.Args); i++ {
		s.Args[i].Type = cmp.Or(typeOfC(types[len(types)-1-i]), s.Args[i].Type)
	}
}

var (
	qualifiers = lazy.MustCompile(`\b(const|volatile|restrict|__restrict|AS\d)\b|\*\s*$| __attribute__.*|HIP_vector_type<|, \du?>`)
	vectorSize = lazy.MustCompile(`([a-z])(2|3|4|8|16)$`)
	cTypes     = map[string]launch.Element{
		"char": "i8", "signed char": "i8", "short": "i16", "int": "i32", "long": "i64", "long long": "i64",
		"bool": "u8", "uchar": "u8", "ushort": "u16", "uint": "u32", "ulong": "u64",
		"unsigned char": "u8", "unsigned short": "u16", "unsigned int": "u32", "unsigned long": "u64", "unsigned long long": "u64",
		"half": "f16", "__half": "f16", "_Float16": "f16", "__bf16": "bf16", "__hip_bfloat16": "bf16", "hip_bfloat16": "bf16", "float": "f32", "double": "f64",
	}
)

// typeOfC returns the element of a number, a vector or a pointer to one, in OpenCL or C++; or "".
func typeOfC(name string) launch.Element {
	name = strings.TrimSpace(qualifiers.ReplaceAllString(name, ""))
	return cmp.Or(cTypes[name], cTypes[vectorSize.ReplaceAllString(name, "$1")])
}
