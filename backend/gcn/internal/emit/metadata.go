package emit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/internal/code"
	"wavestep/ir"
	"wavestep/ir/target"
)

// mapping is a YAML mapping, an entry for each key. An entry may have further, indented lines.
type mapping []string

func (m *mapping) set(key string, value any) { *m = append(*m, fmt.Sprintf(".%s: %v", key, value)) }

// plainText matches what YAML reads as a string without quotes, but for the words that mean true, false and null.
var (
	plainText = regexp.MustCompile(`^[A-Za-z_][\w.]*$`)
	keyword   = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null|nan|inf|infinity)$`)
)

// setText sets a key to a string, unless that is empty.
func (m *mapping) setText(key, text string) {
	switch {
	case text == "":
	case plainText.MatchString(text) && !keyword.MatchString(text):
		m.set(key, text)
	default:
		m.set(key, "!str "+strconv.Quote(text))
	}
}

func (m *mapping) setList(key string, items []string) {
	*m = append(*m, "."+key+":\n  "+strings.ReplaceAll(strings.Join(items, "\n"), "\n", "\n  "))
}

// item returns the mapping as an item of a list, with its keys in order.
func (m mapping) item() string {
	slices.Sort(m)
	return "- " + strings.ReplaceAll(strings.Join(m, "\n"), "\n", "\n  ")
}

// kernelMetadata returns a kernel's item in amdhsa.kernels.
func kernelMetadata(f *machine.Function, stats *code.Stats) string {
	g, segment := f.IR.Global(), machine.KernelArguments(f.IR.Global())
	var args []string
	for i, place := range segment.Args {
		args = append(args, describeArgument(f.IR, i, place).item())
	}
	if f.Interface.Inputs.Has(machine.HiddenArgsPtr) {
		args, segment.Align = append(args, describeHidden(f, segment.Hidden)...), max(segment.Align, 8)
	}
	var m mapping
	if len(args) > 0 {
		m.setList("args", args)
	}
	_, items := target.FlatWorkGroupSize(g)
	m.setText("name", code.SymbolName(g))
	m.setText("symbol", code.SymbolName(g)+".kd")
	m.set("group_segment_fixed_size", stats.LDSBytes)
	m.set("private_segment_fixed_size", stats.ScratchBytes)
	m.set("uses_dynamic_stack", stats.DynamicStack)
	m.set("kernarg_segment_align", segment.Align)
	m.set("kernarg_segment_size", argumentBytes(f, segment))
	m.set("max_flat_workgroup_size", items)
	m.set("sgpr_count", stats.SGPRs)
	m.set("sgpr_spill_count", stats.SGPRSpills)
	m.set("vgpr_count", stats.VGPRs)
	m.set("vgpr_spill_count", stats.VGPRSpills)
	m.set("wavefront_size", f.CPU.WaveSize)
	if g.Attrs.Value("uniform-work-group-size") == "true" {
		m.set("uniform_work_group_size", 1)
	}
	if size, ok := numbers(g.Meta.Get("reqd_work_group_size"), 3); ok {
		m.setList("reqd_workgroup_size", size)
	}
	for _, named := range g.Module.Named {
		if named.Name == "opencl.ocl.version" && len(named.Nodes) > 0 {
			if version, ok := numbers(named.Nodes[0], 2); ok {
				m.set("language", "OpenCL C")
				m.setList("language_version", version)
			}
		}
	}
	return "  " + strings.ReplaceAll(m.item(), "\n", "\n  ") + "\n"
}

// numbers returns the first n fields of a node as items of a list, if they are numbers.
func numbers(node *ir.Node, n int) (items []string, ok bool) {
	for i := range n {
		c := node.Const(i)
		if c == nil {
			return nil, false
		}
		items = append(items, fmt.Sprint("- ", c.Int()))
	}
	return items, true
}

var spaceNames = map[ir.AddrSpace]string{
	ir.FlatSpace: "generic", ir.GlobalSpace: "global", ir.RegionSpace: "region",
	ir.LocalSpace: "local", ir.ConstantSpace: "constant", ir.PrivateSpace: "private",
}

func describeArgument(fn *ir.Function, index int, place machine.KernelArgument) (m mapping) {
	g, arg := fn.Global(), fn.Args()[index]
	// noted returns what an OpenCL front end has said about the argument.
	noted := func(kind ir.AttachmentKind) string {
		var text ir.MDString
		if node := g.Meta.Get(kind); node != nil && index < len(node.Fields) {
			text, _ = node.Fields[index].Value.(ir.MDString)
		}
		return string(text)
	}
	m.set("offset", place.Offset)
	m.set("size", place.Size)
	m.setText("name", cmp.Or(noted("kernel_arg_name"), arg.Name().Text))
	m.setText("type_name", noted("kernel_arg_type"))
	for qualifier := range strings.FieldsSeq(noted("kernel_arg_type_qual")) {
		if slices.Contains([]string{"const", "restrict", "volatile", "pipe"}, qualifier) {
			m.set("is_"+qualifier, true)
		}
	}
	kind := "by_value"
	if t := arg.Type(); t.IsPointer() && !place.ByRef {
		m.setText("address_space", spaceNames[t.Space])
		if kind = "global_buffer"; t.Space == ir.LocalSpace {
			kind = "dynamic_shared_pointer"
			m.set("pointee_align", max(g.Param(index).Number("align"), 1))
		}
	}
	m.set("value_kind", kind)
	return m
}

const dynamicLocalSize = "dynamic_lds_size"

// hiddenArguments is the layout of code object version 5.
var hiddenArguments = [...]struct {
	name         string
	offset, size int64
	denial       ir.AttrKey // the attribute of a kernel that does without
}{
	{"block_count_x", 0, 4, ""}, {"block_count_y", 4, 4, ""}, {"block_count_z", 8, 4, ""},
	{"group_size_x", 12, 2, ""}, {"group_size_y", 14, 2, ""}, {"group_size_z", 16, 2, ""},
	{"remainder_x", 18, 2, ""}, {"remainder_y", 20, 2, ""}, {"remainder_z", 22, 2, ""},
	{"global_offset_x", 40, 8, ""}, {"global_offset_y", 48, 8, ""}, {"global_offset_z", 56, 8, ""},
	{"grid_dims", 64, 2, ""},
	{"hostcall_buffer", 80, 8, "amdgpu-no-hostcall-ptr"},
	{"multigrid_sync_arg", 88, 8, "amdgpu-no-multigrid-sync-arg"},
	{"heap_v1", 96, 8, "amdgpu-no-heap-ptr"},
	{"default_queue", 104, 8, "amdgpu-no-default-queue"},
	{"completion_action", 112, 8, "amdgpu-no-completion-action"},
	{dynamicLocalSize, 120, 4, ""},
	{"queue_ptr", 200, 8, "amdgpu-no-queue-ptr"},
}

func describeHidden(f *machine.Function, start int64) (items []string) {
	for _, h := range hiddenArguments {
		denied := h.denial != "" && f.IR.Global().Attrs.Has(h.denial)
		if !denied && (h.name != dynamicLocalSize || f.Interface.DynamicLocal) {
			var m mapping
			m.set("offset", start+h.offset)
			m.set("size", h.size)
			m.set("value_kind", "hidden_"+h.name)
			items = append(items, m.item())
		}
	}
	return items
}
