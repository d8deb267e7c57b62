package emit

// This file describes a kernel's arguments, explicit and hidden, in its metadata.

import (
	"cmp"
	"slices"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/printf"
	"wavestep/backend/gcn/object"
	"wavestep/ir"
	"wavestep/ir/lazy"
	"wavestep/ir/target"
)

var spaceNames = map[ir.AddrSpace]object.Text{
	ir.FlatSpace: "generic", ir.GlobalSpace: "global", ir.RegionSpace: "region",
	ir.LocalSpace: "local", ir.ConstantSpace: "constant", ir.PrivateSpace: "private",
}

var imageType = lazy.MustCompile(`^image(1d(_array|_buffer)?|2d(_array)?(_msaa)?(_depth)?|3d)_t$`)

// kindOf classifies an argument by its type in OpenCL, where there is one, and in IR.
func kindOf(t *ir.Type, baseType string, qualifiers []string) object.ValueKind {
	switch {
	case slices.Contains(qualifiers, "pipe"):
		return object.Pipe
	case imageType.MatchString(baseType):
		return object.Image
	case baseType == "sampler_t":
		return object.Sampler
	case baseType == "queue_t":
		return object.Queue
	case !t.IsPointer():
		return object.ByValue
	case t.Space == ir.LocalSpace:
		return object.LocalPointer
	}
	return object.GlobalBuffer
}

func describeArgument(fn *ir.Function, index int, place machine.KernelArgument) object.Argument {
	g, arg := fn.Global(), fn.Args()[index]
	t, attrs := arg.Type(), g.Param(index)
	if byRef, ok := attrs.Get("byref"); ok {
		t = byRef.Type
	}
	// noted returns what an OpenCL front end has said about the argument.
	noted := func(kind ir.AttachmentKind) string { return g.Meta.Get(kind).Text(index) }
	qualifiers := strings.Fields(noted("kernel_arg_type_qual"))
	is := func(qualifier string) bool { return slices.Contains(qualifiers, qualifier) }
	m := object.Argument{
		Offset: place.Offset, Size: place.Size,
		Name:     object.Text(cmp.Or(noted("kernel_arg_name"), arg.Name().Text)),
		TypeName: object.Text(noted("kernel_arg_type")),
		Kind:     kindOf(t, noted("kernel_arg_base_type"), qualifiers),
		IsConst:  is("const"), IsRestrict: is("restrict"), IsVolatile: is("volatile"), IsPipe: is("pipe"),
	}
	if access := noted("kernel_arg_access_qual"); slices.Contains([]string{"read_only", "write_only", "read_write"}, access) {
		m.Access = object.Text(access)
	}
	switch {
	case !attrs.Has("noalias"):
	case attrs.Has("readonly") || attrs.Has("readnone"):
		m.ActualAccess = "read_only"
	case attrs.Has("writeonly"):
		m.ActualAccess = "write_only"
	}
	if m.Kind == object.GlobalBuffer || m.Kind == object.LocalPointer {
		m.AddressSpace = spaceNames[t.Space]
	}
	if m.Kind == object.LocalPointer {
		m.PointeeAlign = max(attrs.Number("align"), 1)
	}
	return m
}

// hiddenArgument is a value that the runtime passes if the metadata lists it.
type hiddenArgument struct {
	name         string
	offset, size int64
	wanted       func(*machine.Function) bool // nil for always
}

// unless returns the test for an argument that a kernel with some attribute does without.
func unless(denial ir.AttrKey) func(*machine.Function) bool {
	return func(f *machine.Function) bool { return !f.IR.Global().Attrs.Has(denial) }
}

func hasDynamicLocal(f *machine.Function) bool {
	isLocalPointer := func(t *ir.Type) bool { return t.IsPointer() && t.Space == ir.LocalSpace }
	return f.Interface.DynamicLocal || slices.ContainsFunc(f.IR.Global().ValueType.Fields, isLocalPointer)
}

func printsBuffered(f *machine.Function) bool {
	m := f.IR.Global().Module
	return len(m.NamedNodes("llvm.printf.fmts")) > 0 || printf.IsUsed(m)
}

// hiddenLayouts has HSA's layouts. Of the arguments at one offset, the first that is wanted gets it.
var hiddenLayouts = map[target.HiddenLayout]struct {
	bytes     int64
	arguments []hiddenArgument
}{
	target.HiddenV4: {56, []hiddenArgument{
		{"global_offset_x", 0, 8, nil}, {"global_offset_y", 8, 8, nil}, {"global_offset_z", 16, 8, nil},
		{"printf_buffer", 24, 8, printsBuffered}, {"hostcall_buffer", 24, 8, unless("amdgpu-no-hostcall-ptr")}, {"none", 24, 8, nil},
		{"default_queue", 32, 8, unless("amdgpu-no-default-queue")}, {"none", 32, 8, nil},
		{"completion_action", 40, 8, unless("amdgpu-no-completion-action")}, {"none", 40, 8, nil},
		{"multigrid_sync_arg", 48, 8, unless("amdgpu-no-multigrid-sync-arg")}, {"none", 48, 8, nil},
	}},
	target.HiddenV5: {256, []hiddenArgument{
		{"block_count_x", 0, 4, nil}, {"block_count_y", 4, 4, nil}, {"block_count_z", 8, 4, nil},
		{"group_size_x", 12, 2, nil}, {"group_size_y", 14, 2, nil}, {"group_size_z", 16, 2, nil},
		{"remainder_x", 18, 2, nil}, {"remainder_y", 20, 2, nil}, {"remainder_z", 22, 2, nil},
		{"global_offset_x", 40, 8, nil}, {"global_offset_y", 48, 8, nil}, {"global_offset_z", 56, 8, nil},
		{"grid_dims", 64, 2, nil},
		{"printf_buffer", 72, 8, printsBuffered},
		{"hostcall_buffer", 80, 8, unless("amdgpu-no-hostcall-ptr")},
		{"multigrid_sync_arg", 88, 8, unless("amdgpu-no-multigrid-sync-arg")},
		{"heap_v1", 96, 8, unless("amdgpu-no-heap-ptr")},
		{"default_queue", 104, 8, unless("amdgpu-no-default-queue")},
		{"completion_action", 112, 8, unless("amdgpu-no-completion-action")},
		{"dynamic_lds_size", 120, 4, hasDynamicLocal},
		{"queue_ptr", 200, 8, unless("amdgpu-no-queue-ptr")},
	}},
}

// hiddenBytes returns the size of a kernel's hidden arguments. A kernel that does not renounce
// them may reach them through the pointer to its own.
func hiddenBytes(f *machine.Function) int64 {
	g := f.IR.Global()
	const stated = "amdgpu-implicitarg-num-bytes"
	switch {
	case !(f.Interface.Inputs | machine.InputsAllowed(g.Attrs)).Has(machine.HiddenArgsPtr):
		return 0
	case g.Attrs.Has(stated):
		return max(g.Attrs.Number(stated), 0)
	case f.OS() == target.Mesa:
		return 4 * 4 // the number of dimensions, and the offset along each
	}
	return hiddenLayouts[target.ABIOf(g.Module).Hidden()].bytes
}

// argumentBytes returns the size of a kernel's argument segment.
func argumentBytes(f *machine.Function, segment machine.Segment) int64 {
	if hidden := hiddenBytes(f); hidden > 0 {
		return ir.AlignUp(segment.Hidden+hidden, 4)
	}
	return ir.AlignUp(segment.Bytes, 4)
}

func describeHidden(f *machine.Function, start int64) (items []object.Argument) {
	bytes, taken := hiddenBytes(f), int64(0)
	for _, h := range hiddenLayouts[target.ABIOf(f.IR.Global().Module).Hidden()].arguments {
		if end := h.offset + h.size; h.offset >= taken && end <= bytes && (h.wanted == nil || h.wanted(f)) {
			items = append(items, object.Argument{Offset: start + h.offset, Size: h.size, Kind: object.Hidden(h.name)})
			taken = end
		}
	}
	return items
}
