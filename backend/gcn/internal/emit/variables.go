package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/object"
	"wavestep/ir"
	"wavestep/ir/debuginfo"
	"wavestep/ir/source"
)

// writeVariables says in comments where the source's variables are. The simulator's findings take their names from there.
func writeVariables(text *strings.Builder, f *machine.Function) {
	write := func(name string, size int64, memory, home string) {
		fmt.Fprintf(text, "%s%s: %d bytes of %s at %s\n", object.VariableComment, source.Printable(name), size, memory, home)
	}
	if kernel := f.IR.Global(); kernel.IsKernel() {
		names := parameterNames(kernel)
		if slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
			text.WriteString(object.ParametersComment + strings.Join(names, ", ") + "\n")
		}
		layout, _ := f.Local.Layout(f.IR) // selection has had it
		for _, g := range layout.Variables[kernel.Name] {
			write(cmp.Or(debuginfo.Global(g, kernel), g.String()), g.Module.Layout.Size(g.ValueType), "LDS", fmt.Sprint("address ", layout.Address[g.Name]))
		}
	}
	for _, o := range f.Frame() {
		if o.Variable != "" && o.Size > 0 {
			write(o.Variable, o.Size, "scratch", o.Home())
		}
	}
}

// parameterNames reads the kernel as it was given, since lowering drops the debug records of its arguments.
func parameterNames(kernel *ir.Global) (names []string) {
	subprogram := kernel.Meta.Get(ir.DebugLocation)
	unit, _ := subprogram.Field("unit").(*ir.Node)
	if kind, _ := unit.Field("emissionKind").(ir.MDWord); kind != "FullDebug" {
		return nil
	}
	body, err := kernel.Body()
	if err != nil {
		return nil
	}
	for i := range body.Args() {
		names = append(names, source.Printable(debuginfo.Parameter(body, i)))
	}
	return names
}
