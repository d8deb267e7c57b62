package emit

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"wavestep/analysis"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/printf"
	"wavestep/backend/gcn/object"
	"wavestep/backend/internal/code"
	"wavestep/ir"
	"wavestep/ir/target"
)

// kernelMetadata returns a kernel's item in amdhsa.kernels.
func kernelMetadata(f *machine.Function, stats *code.Stats, numbered analysis.Registers) *object.KernelMetadata {
	g, segment := f.IR.Global(), machine.KernelArguments(f.IR.Global())
	_, items := target.FlatWorkGroupSize(g)
	name := object.Text(code.SymbolName(g))
	m := &object.KernelMetadata{
		Name: name, Symbol: name + ".kd",
		GroupSegmentSize: stats.LDSBytes, PrivateSize: stats.ScratchBytes,
		KernargAlign: segment.Align, KernargSize: argumentBytes(f, segment),
		MaxGroupSize: int64(items), WaveSize: int64(f.CPU.WaveSize),
		SGPRs: int64(stats.SGPRs), SGPRSpills: int64(stats.SGPRSpills),
		VGPRs: int64(stats.VGPRs), VGPRSpills: int64(stats.VGPRSpills),
	}
	if f.CPU.Has(target.AccRegisters) {
		m.AGPRs = new(int64(numbered.AGPRs))
	}
	if f.CPU.Has(target.WGPs) && target.ABIOf(g.Module).Version >= target.ObjectV5 {
		m.WGPMode = new(int64(flag(f.CPU.InWGPMode())))
	}
	for i, place := range segment.Args {
		m.Args = append(m.Args, describeArgument(f.IR, i, place))
	}
	if hiddenBytes(f) > 0 {
		m.Args = append(m.Args, describeHidden(f, segment.Hidden)...)
		m.KernargAlign = max(m.KernargAlign, 8)
	}
	if declaresDynamicStack(g) {
		m.DynamicStack = &stats.DynamicStack
	}
	describeLaunch(m, g)
	describeSource(m, g)
	return m
}

// describeLaunch adds what a kernel demands of its launches.
func describeLaunch(m *object.KernelMetadata, g *ir.Global) {
	if g.Attrs.Value("uniform-work-group-size") == "true" && target.ABIOf(g.Module).Version >= target.ObjectV5 {
		m.UniformGroupSize = 1
	}
	m.RequiredGroupSize = numbers(g.Meta.Get("reqd_work_group_size"), 3)
	if counts := strings.Split(g.Attrs.Value("amdgpu-max-num-workgroups"), ","); len(counts) == 3 {
		for axis, limit := range [...]*int64{&m.MaxGroupsX, &m.MaxGroupsY, &m.MaxGroupsZ} {
			if n, err := strconv.ParseUint(strings.TrimSpace(counts[axis]), 0, 32); err == nil && n != math.MaxUint32 {
				*limit = int64(n)
			}
		}
	}
	if g.Attrs.Has("device-init") {
		m.Kind = "init"
	} else if g.Attrs.Has("device-fini") {
		m.Kind = "fini"
	}
}

// describeSource adds what an OpenCL front end has said about a kernel.
func describeSource(m *object.KernelMetadata, g *ir.Global) {
	if nodes := g.Module.NamedNodes("opencl.ocl.version"); len(nodes) > 0 {
		m.LanguageVersion = numbers(nodes[0], 2)
	}
	if m.LanguageVersion != nil {
		m.Language = "OpenCL C"
	}
	m.GroupSizeHint = numbers(g.Meta.Get("work_group_size_hint"), 3)
	hint := g.Meta.Get("vec_type_hint")
	if signed := hint.Const(1); signed != nil {
		if example, ok := hint.Fields[0].Value.(ir.MDValue); ok {
			m.VectorTypeHint = object.Text(openCLType(example.Value.Type(), !signed.IsZero()))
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
	var kernels strings.Builder
	for _, f := range file.Functions {
		kernels.WriteString(f.Metadata)
	}
	m := object.Metadata{Target: object.TargetName(targetID), Version: []int64{1, 2}}
	if target.ABIOf(file.Module).Version < target.ObjectV5 {
		m.Version[1] = 1
	}
	for _, entry := range printf.FormatsOf(file.Module).Entries {
		m.Printf = append(m.Printf, object.Text(entry))
	}
	return m.Document(kernels.String())
}

// numbers returns the first n fields of a node, or nil unless they are numbers.
func numbers(node *ir.Node, n int) (items []int64) {
	for i := range n {
		c := node.Const(i)
		if c == nil {
			return nil
		}
		items = append(items, c.Int())
	}
	return items
}
