package check

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/session/pipeline"
)

// Machine code that uses what another file defines is linked with stand-ins. A variable is
// zeros. A function appends its number and its arguments to a log, and returns what a variable
// of its own holds. The callers are compiled as ever, knowing nothing of their callee: only
// the assembly gives a stand-in the other's name.

const (
	logSymbol = "wavestep.check.log"
	// The log starts with its length. Each record starts with a function's number.
	logHeader, recordHeader = 16, 16
	logSize                 = 64 << 10
	maxRecordSize           = 4 << 10
)

// isExternal reports whether a global is a function that another file defines.
func isExternal(g *ir.Global) bool {
	return g.Kind == ir.FunctionGlobal && g.Source == nil && !strings.HasPrefix(g.Name.Text, "llvm.")
}

// standIns has one for each function of another file that can have one.
type standIns struct {
	functions []standIn
	modes     string // the attributes that they share with their callers
}

type standIn struct {
	callee  *ir.Global
	types   []*ir.Type // of the logged values
	offsets []int      // of each in a record, and then the record's size
}

func newStandIns(functions []*ir.Global) *standIns {
	s := &standIns{}
	if len(functions) > 0 {
		s.modes = modeAttrs(functions[0])
	}
	for _, g := range reachable(functions) {
		if !isExternal(g) || g.ValueType.Variadic || g.IsKernel() || uncallable(g) != "" {
			continue
		}
		f := standIn{callee: g, offsets: []int{recordHeader}}
		for i, t := range g.ValueType.Fields {
			if byval, ok := g.Param(i).Get("byval"); ok {
				t = byval.Type
			}
			f.types = append(f.types, t)
			f.offsets = append(f.offsets, f.offsets[i]+int(ir.AlignUp(g.Module.Layout.Size(t), 16)))
		}
		if f.size() <= maxRecordSize {
			s.functions = append(s.functions, f)
		}
	}
	return s
}

func (f standIn) size() int { return f.offsets[len(f.types)] }

func standInSymbol(number int) string { return fmt.Sprint("wavestep.check.external.", number) }
func resultSymbol(number int) string  { return standInSymbol(number) + ".result" }

// text returns the stand-ins of the functions as IR.
func (s *standIns) text() string {
	if len(s.functions) == 0 {
		return ""
	}
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	line("\n@%s = internal addrspace(1) global [%d x i8] zeroinitializer, align 16", logSymbol, logHeader+logSize+maxRecordSize)
	for number, f := range s.functions {
		g, result := f.callee, f.callee.ValueType.Elem
		var params []string
		for i, t := range g.ValueType.Fields {
			params = append(params, fmt.Sprintf("%v %s %%arg%d", t, passingAttrs(g.Param(i)), i))
		}
		if result != ir.Void {
			line("@%s = internal addrspace(1) externally_initialized global %v zeroinitializer", resultSymbol(number), result)
		}
		line("define %s %s %v @%s(%s) %s {", g.Conv, passingAttrs(g.ResultAttrs), result, standInSymbol(number), strings.Join(params, ", "), s.modes)
		line("%%end = atomicrmw add ptr addrspace(1) @%s, i32 %d monotonic", logSymbol, f.size())
		line("%%start = call i32 @llvm.umin.i32(i32 %%end, i32 %d)", logSize)
		line("%%records = getelementptr i8, ptr addrspace(1) @%s, i32 %d", logSymbol, logHeader)
		line("%%record = getelementptr i8, ptr addrspace(1) %%records, i32 %%start")
		line("store i32 %d, ptr addrspace(1) %%record", number)
		for i, t := range f.types {
			value := fmt.Sprint("%arg", i)
			if g.Param(i).Has("byval") {
				line("%s.copy = load %v, %v %[1]s, align 1", value, t, g.ValueType.Fields[i])
				value += ".copy"
			}
			line("%%at%d = getelementptr i8, ptr addrspace(1) %%record, i32 %d", i, f.offsets[i])
			line("store %v %s, ptr addrspace(1) %%at%d, align 16", t, value, i)
		}
		if result == ir.Void {
			line("ret void\n}")
		} else {
			line("%%result = load %v, ptr addrspace(1) @%s\nret %[1]v %%result\n}", result, resultSymbol(number))
		}
	}
	return b.String()
}

// link returns the stand-ins that some kernels need, and the assembly that gives them their names.
// One that does not compile is left out, and the simulator then misses it by name.
func (s *standIns) link(compiler *pipeline.Pipeline, kernels []*ir.Global) (functions []*ir.Global, assembly string) {
	var b strings.Builder
	for _, g := range reachable(kernels) {
		if g.Kind == ir.VariableGlobal && g.Init == nil && g.Space != ir.LocalSpace && !g.ValueType.Opaque {
			fmt.Fprintf(&b, "\t.data\n\t.balign %d\n%q:\n\t.zero %d\n", max(g.Align, 16), g.Name.Text, g.Module.Layout.Size(g.ValueType))
		}
		if !isExternal(g) {
			continue
		}
		number := slices.IndexFunc(s.functions, func(f standIn) bool { return f.callee.Name == g.Name })
		if f := compiler.Module().Lookup(ir.Name{Text: standInSymbol(number)}); f != nil {
			if _, err := compiler.Compile(f); err == nil {
				functions = append(functions, f)
				fmt.Fprintf(&b, "\t.set %q, %s\n", g.Name.Text, standInSymbol(number))
			}
		}
	}
	return functions, b.String()
}

// results returns, by symbol, the variables from which the stand-ins take an input's results.
func (s *standIns) results(world interp.World) map[string][]byte {
	variables := map[string][]byte{}
	for number, f := range s.functions {
		if result, ok := world.Results[f.callee.Name]; ok {
			variables[resultSymbol(number)] = result
		}
	}
	return variables
}

// effects reads the log that a run has left.
func (s *standIns) effects(result *launch.Result) (effects []interp.Effect, err error) {
	log := result.Variables[logSymbol]
	if log == nil {
		return nil, nil
	}
	length := int(binary.LittleEndian.Uint32(log))
	if length > logSize {
		return nil, errors.New("it calls other files too often for the log")
	}
	for records := log[logHeader:][:length]; len(records) > 0; {
		number := int(binary.LittleEndian.Uint32(records))
		if number >= len(s.functions) || len(records) < s.functions[number].size() {
			return nil, errors.New("the log of calls to other files was overwritten")
		}
		f := s.functions[number]
		e := interp.Effect{Target: interp.Target{Callee: f.callee.Name}, WorkItem: anyWorkItem, Types: f.types}
		for i, t := range f.types {
			e.Values = append(e.Values, interp.Bytes{Data: records[f.offsets[i]:][:f.callee.Module.Layout.StoreSize(t)]})
		}
		if !f.callee.Attrs.Has("speculatable") {
			effects = append(effects, e)
		}
		records = records[f.size():]
	}
	return effects, nil
}
