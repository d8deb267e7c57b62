package pipeline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/analysis"
	"wavestep/backend"
	"wavestep/ir"
	"wavestep/ir/target"
)

var dispatchSettings = []Setting{
	{Name: "lds", Help: "the dynamic LDS of a kernel's launch in bytes, which counts towards its occupancy", Set: setLDS,
		Get: func(c *Config) string { return SpellDispatch(c.Dispatch)["lds"] }},
	{Name: "group-size", Help: "the work-items in a group of a kernel's launch, which count towards its occupancy", Set: setGroupSize,
		Get: func(c *Config) string { return SpellDispatch(c.Dispatch)["group-size"] }},
}

// SpellDispatch returns the settings that give a dispatch.
func SpellDispatch(d analysis.Dispatch) map[string]string {
	values := map[string]string{}
	if d.LDS != nil {
		values["lds"] = fmt.Sprint(*d.LDS)
	}
	if d.GroupSize > 0 {
		values["group-size"] = fmt.Sprint(d.GroupSize)
	}
	return values
}

func setLDS(c *Config, text string) error {
	switch n, err := strconv.ParseUint(text, 10, 32); {
	case text == "":
		c.Dispatch.LDS = nil
	case err != nil:
		return fmt.Errorf("want a whole number of bytes, found %q", text)
	default:
		c.Dispatch.LDS = new(uint32(n))
	}
	return nil
}

func setGroupSize(c *Config, text string) error {
	n, err := strconv.Atoi(text)
	if text != "" && (err != nil || n < 1 || n > target.MaxWorkGroupSize) {
		return fmt.Errorf("want a number of work-items from 1 to %d, found %q", target.MaxWorkGroupSize, text)
	}
	c.Dispatch.GroupSize = n
	return nil
}

// DispatchOf returns the dispatch if a function is a kernel. Any other has no launch of its own.
func (c Config) DispatchOf(g *ir.Global) analysis.Dispatch {
	if !g.IsKernel() {
		return analysis.Dispatch{}
	}
	return c.Dispatch
}

// dispatch gives finished kernels the occupancy that they have in their launch.
func (c Config) dispatch(finished []*backend.Code) {
	for _, code := range finished {
		if d := c.DispatchOf(code.Global); d != (analysis.Dispatch{}) {
			o := analysis.NewResidency(code.CPU, code.Global, code.Stats.LDSBytes).Under(d).Occupancy(code.Stats.Registers)
			code.Stats.Occupancy, code.Stats.LimitedBy = o.Waves, o.Limit
		}
	}
}

// Reachable returns a function and all that it names, itself or through its callees.
func Reachable(g *ir.Global) []*ir.Global {
	all, seen := []*ir.Global{g}, map[*ir.Global]bool{g: true}
	for i := 0; i < len(all); i++ {
		for _, named := range all[i].Mentions() {
			if !seen[named] {
				seen[named], all = true, append(all, named)
			}
		}
	}
	return all
}

// Unresolved returns the functions that g may call and its module does not define.
func Unresolved(g *ir.Global) (names []string) {
	for _, callee := range Reachable(g) {
		isBuiltIn := strings.HasPrefix(callee.Name.Text, "llvm.") || callee.Name.Text == "printf"
		if callee.Kind == ir.FunctionGlobal && callee.Source == nil && !isBuiltIn {
			names = append(names, FunctionName(callee))
		}
	}
	return names
}

// UsesDynamicLDS reports whether a function reaches LDS whose size only a launch gives.
func UsesDynamicLDS(g *ir.Global) bool {
	isLocal := func(t *ir.Type) bool { return t.IsPointer() && t.Space == ir.LocalSpace }
	return g.IsKernel() && slices.ContainsFunc(g.ValueType.Fields, isLocal) || slices.ContainsFunc(Reachable(g), func(v *ir.Global) bool {
		return v.Kind != ir.FunctionGlobal && v.Space == ir.LocalSpace && v.Init == nil && v.Module.Layout.Size(v.ValueType) == 0
	})
}
