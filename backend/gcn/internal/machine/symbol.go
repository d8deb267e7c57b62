package machine

import (
	"strconv"

	"wavestep/ir"
)

// SymbolName returns the name that a global has for the linker.
func SymbolName(g *ir.Global) string {
	if g.Name.Text == "" {
		return "__unnamed_" + strconv.Itoa(g.Name.Number)
	}
	return g.Name.Text
}

// IsFinal reports whether no linker can put another definition in the place of a global's.
func IsFinal(g *ir.Global) bool { return g.Linkage.IsLocal() || g.Linkage == "" }
