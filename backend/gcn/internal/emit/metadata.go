package emit

import (
	"fmt"
	"math"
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

// scalar spells a string in YAML.
func scalar(text string) string {
	if plainText.MatchString(text) && !keyword.MatchString(text) {
		return text
	}
	return "!str " + strconv.Quote(text)
}

// setText sets a key to a string, unless that is empty.
func (m *mapping) setText(key, text string) {
	if text != "" {
		m.set(key, scalar(text))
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
	if hiddenBytes(f) > 0 {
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
	m.set("kernarg_segment_align", segment.Align)
	m.set("kernarg_segment_size", argumentBytes(f, segment))
	m.set("max_flat_workgroup_size", items)
	m.set("sgpr_count", stats.SGPRs)
	m.set("sgpr_spill_count", stats.SGPRSpills)
	m.set("vgpr_count", stats.VGPRs)
	m.set("vgpr_spill_count", stats.VGPRSpills)
	m.set("wavefront_size", f.CPU.WaveSize)
	if declaresDynamicStack(g) {
		m.set("uses_dynamic_stack", stats.DynamicStack)
	}
	m.describeLaunch(g)
	m.describeSource(g)
	return "  " + strings.ReplaceAll(m.item(), "\n", "\n  ") + "\n"
}

// describeLaunch adds what a kernel demands of its launches.
func (m *mapping) describeLaunch(g *ir.Global) {
	if g.Attrs.Value("uniform-work-group-size") == "true" && target.ABIOf(g.Module).Version >= target.ObjectV5 {
		m.set("uniform_work_group_size", 1)
	}
	if size, ok := numbers(g.Meta.Get("reqd_work_group_size"), 3); ok {
		m.setList("reqd_workgroup_size", size)
	}
	if counts := strings.Split(g.Attrs.Value("amdgpu-max-num-workgroups"), ","); len(counts) == 3 {
		for axis, text := range counts {
			if n, err := strconv.ParseUint(strings.TrimSpace(text), 0, 32); err == nil && n != 0 && n != math.MaxUint32 {
				m.set("max_num_workgroups_"+"xyz"[axis:axis+1], n)
			}
		}
	}
	if g.Attrs.Has("device-init") {
		m.set("kind", "init")
	} else if g.Attrs.Has("device-fini") {
		m.set("kind", "fini")
	}
}

// describeSource adds what an OpenCL front end has said about a kernel.
func (m *mapping) describeSource(g *ir.Global) {
	if nodes := g.Module.NamedNodes("opencl.ocl.version"); len(nodes) > 0 {
		if version, ok := numbers(nodes[0], 2); ok {
			m.set("language", "OpenCL C")
			m.setList("language_version", version)
		}
	}
	if size, ok := numbers(g.Meta.Get("work_group_size_hint"), 3); ok {
		m.setList("workgroup_size_hint", size)
	}
	hint := g.Meta.Get("vec_type_hint")
	if signed := hint.Const(1); signed != nil {
		if example, ok := hint.Fields[0].Value.(ir.MDValue); ok {
			m.setText("vec_type_hint", openCLType(example.Value.Type(), !signed.IsZero()))
		}
	}
}

var openCLScalars = map[*ir.Type]string{
	ir.I8: "char", ir.I16: "short", ir.I32: "int", ir.I64: "long", ir.Half: "half", ir.Float: "float", ir.Double: "double",
}

func openCLType(t *ir.Type, signed bool) string {
	name, known := openCLScalars[t]
	switch {
	case t.IsVector():
		return fmt.Sprint(openCLType(t.Elem, signed), t.Len)
	case t.IsInt() && !signed:
		return "u" + openCLType(t, true)
	case t.IsInt() && !known:
		return t.String()
	case !known:
		return "unknown"
	}
	return name
}

// fileMetadata returns the document that describes a file to its runtime.
func fileMetadata(file code.Contents, targetID string) string {
	var kernels, formats strings.Builder
	for _, f := range file.Functions {
		kernels.WriteString(f.Metadata)
	}
	for _, format := range printFormats(file.Module) {
		if len(format.Fields) > 0 {
			formats.WriteString("  - " + scalar(format.Text(0)) + "\n")
		}
	}
	text := "amdhsa.kernels: []\n"
	if kernels.Len() > 0 {
		text = "amdhsa.kernels:\n" + kernels.String()
	}
	if formats.Len() > 0 {
		text += "amdhsa.printf:\n" + formats.String()
	}
	if strings.Contains(targetID, ":") {
		targetID = "'" + targetID + "'"
	}
	minor := 2
	if target.ABIOf(file.Module).Version < target.ObjectV5 {
		minor = 1
	}
	return fmt.Sprintf("---\n%samdhsa.target: %s\namdhsa.version:\n  - 1\n  - %d\n...\n", text, targetID, minor)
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
