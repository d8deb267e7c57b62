// Package debuginfo says what the source calls the places and variables of IR.
package debuginfo

import (
	"path"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"wavestep/ir"
)

// Line reads a DILocation, which may be nil. The file comes with the directory of its compilation.
func Line(location *ir.Node) (file string, line int) {
	for ; location != nil; location = nodeField(location, "inlinedAt") {
		word, _ := location.Field("line").(ir.MDWord)
		if line, _ := strconv.Atoi(string(word)); line != 0 {
			return pathOf(nodeField(nodeField(location, "scope"), "file")), line
		}
	}
	return "", 0
}

func pathOf(file *ir.Node) string {
	name := textField(file, "filename")
	if path.IsAbs(name) {
		return name
	}
	return path.Join(textField(file, "directory"), name)
}

func nodeField(n *ir.Node, name string) *ir.Node {
	field, _ := n.Field(name).(*ir.Node)
	return field
}

func textField(n *ir.Node, name string) string {
	text, _ := n.Field(name).(ir.MDString)
	return string(text)
}

// Local returns the name of the variable that debug records find in or at a value, or "".
func Local(f *ir.Function, v ir.Local) string {
	for _, record := range f.RecordsOf(v) {
		for _, arg := range record.Args() {
			if variable, ok := arg.(*ir.Node); ok && variable.Class == "DILocalVariable" {
				return textField(variable, "name")
			}
		}
	}
	return ""
}

// Parameter is [Local] for an argument. Unoptimised code names only the alloca that it stores the argument in.
func Parameter(f *ir.Function, index int) string {
	arg := f.Args()[index]
	if name := Local(f, arg); name != "" {
		return name
	}
	uses := arg.Uses()
	if len(uses) != 1 || uses[0].User.Op != ir.Store {
		return ""
	}
	home, _ := uses[0].User.Address().(*ir.Inst)
	if home != nil && home.Op == ir.AddrSpaceCast {
		home, _ = home.Operand(0).(*ir.Inst)
	}
	if home == nil || home.Op != ir.Alloca {
		return ""
	}
	return Local(f, home)
}

// Global returns the name of a variable, or "". It also knows how Clang names the static variables of a kernel.
func Global(g, kernel *ir.Global) string {
	if name := textField(nodeField(g.Meta.Get(ir.DebugLocation), "var"), "name"); name != "" {
		return name
	}
	if name, err := demangle.ToString(g.Name.Text); err == nil {
		return name[strings.LastIndex(name, ":")+1:]
	}
	if name, ok := strings.CutPrefix(g.Name.Text, kernel.Name.Text+"."); ok {
		return name
	}
	return ""
}
