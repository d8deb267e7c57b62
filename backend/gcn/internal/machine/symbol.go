package machine

import "wavestep/ir"

// IsFinal reports whether no linker can put another definition in the place of a global's.
func IsFinal(g *ir.Global) bool { return g.Linkage.IsLocal() || g.Linkage == "" }
