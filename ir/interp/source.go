package interp

// This file says what the source calls places and objects.

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"wavestep/ir"
	"wavestep/ir/launch"
)

// site returns the wave's instruction. If that has no line, as in a library, it takes that
// of the nearest call, or else of an earlier instruction of its block.
func (w *wave) site() launch.Site {
	site := launch.Site{Inst: "(no instruction)", Code: launch.Position{File: w.run.module.File}}
	if w.frame != nil && w.frame.inst() != nil {
		inst := w.frame.inst()
		site.Inst, site.Code.Line = inst.Brief(), int(inst.Pos().Line)
	}
	for f := w.frame; f != nil && site.Line == 0; f = f.caller {
		if inst := f.inst(); inst != nil {
			site.File, site.Line = lineOf(inst.Meta.Get(ir.DebugLocation))
		}
	}
	if site.Line == 0 && w.frame != nil {
		for inst := w.frame.inst(); inst != nil && site.Line == 0; inst = inst.Prev() {
			site.File, site.Line = lineOf(inst.Meta.Get(ir.DebugLocation))
			site.Near = site.Line != 0
		}
	}
	return site
}

// lineOf reads a DILocation, which may be nil.
func lineOf(location *ir.Node) (file string, line int) {
	for ; location != nil; location = nodeField(location, "inlinedAt") {
		if line := numberField(location, "line"); line != 0 {
			return textField(nodeField(nodeField(location, "scope"), "file"), "filename"), line
		}
	}
	return "", 0
}

func nodeField(n *ir.Node, name string) *ir.Node {
	field, _ := n.Field(name).(*ir.Node)
	return field
}

func textField(n *ir.Node, name string) string {
	text, _ := n.Field(name).(ir.MDString)
	return string(text)
}

func numberField(n *ir.Node, name string) int {
	word, _ := n.Field(name).(ir.MDWord)
	number, _ := strconv.Atoi(string(word))
	return number
}

// sourceName returns the name that the source has for an object, or else the interpreter's.
func (r *run) sourceName(o *object) string {
	var name string
	switch {
	case o.alloca != nil:
		name = localName(o.alloca.Block().Function(), o.alloca)
	case o.global != nil:
		name = r.globalName(o.global)
	case o.param != 0:
		name = r.paramName(o.param - 1)
	}
	return cmp.Or(name, o.String())
}

// localName returns the name of the variable that debug records find in or at a value.
func localName(f *ir.Function, v ir.Local) string {
	for _, record := range f.RecordsOf(v) {
		for _, arg := range record.Args() {
			if variable, ok := arg.(*ir.Node); ok && variable.Class == "DILocalVariable" {
				return textField(variable, "name")
			}
		}
	}
	return ""
}

// globalName also knows how Clang names a function's static variables.
func (r *run) globalName(g *ir.Global) string {
	if name := textField(nodeField(g.Meta.Get(ir.DebugLocation), "var"), "name"); name != "" {
		return name
	}
	if name, err := demangle.ToString(g.Name.Text); err == nil {
		return name[strings.LastIndex(name, ":")+1:]
	}
	if name, ok := strings.CutPrefix(g.Name.Text, r.entry.global.Name.Text+"."); ok {
		return name
	}
	return ""
}

func (r *run) paramName(index int) string {
	kernel := r.functions[r.entry.global.Name]
	if kernel == nil {
		return ""
	}
	arg := kernel.body.Args()[index]
	return cmp.Or(localName(kernel.body, arg), kernel.global.Meta.Get("kernel_arg_name").Text(index), strings.TrimSuffix(arg.Name().Text, ".coerce"))
}
