package machine

import (
	"fmt"
	"slices"

	"wavestep/backend/internal/code"
	"wavestep/backend/r600/internal/isa"
	"wavestep/ir"
)

// maxVariableBytes bounds one constant variable.
const maxVariableBytes = 1 << 20

// IsPrivate reports whether a pointer is to private memory. R600 has no flat
// pointers, and address space 0 was the private one before it had a number of its own.
func IsPrivate(t *ir.Type) bool { return t.Space == ir.PrivateSpace || t.Space == ir.FlatSpace }

// Symbol returns the name of a global in assembly.
func Symbol(g *ir.Global) string { return isa.Symbol(code.SymbolName(g)) }

// Unplaceable says why code cannot use the address of a global, or returns "". The
// only data that a kernel brings along is constants, which lie beside its code.
func Unplaceable(g *ir.Global) string {
	switch {
	case g.Kind == ir.FunctionGlobal || g.Kind == ir.AliasGlobal:
		return fmt.Sprint("the address of ", g)
	case g.Space != ir.ConstantSpace:
		return fmt.Sprintf("the variable %v outside the constant address space", g)
	case g.Init == nil:
		return fmt.Sprint("the external variable ", g)
	case holdsAddress(g.Init):
		return fmt.Sprint("an address in the initializer of ", g)
	case g.Module.Layout.Size(g.ValueType) > maxVariableBytes:
		return fmt.Sprintf("the variable %v of more than %d bytes", g, maxVariableBytes)
	}
	return ""
}

func holdsAddress(v ir.Value) bool {
	c, ok := v.(*ir.Const)
	if !ok || c.Kind() == ir.SpelledConst {
		return true
	}
	_, members := c.Expr()
	return slices.ContainsFunc(members, holdsAddress)
}
