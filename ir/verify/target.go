package verify

import (
	"wavestep/ir"
	"wavestep/ir/target"
)

// namesTarget reports whether LLVM would use the module's layout. If not, the layout depends on its
// command line, so only what is wrong both for our target and for none can be refused.
func namesTarget(m *ir.Module) bool {
	arch := target.ArchOf(m.Triple)
	return m.LayoutText != "" || arch == target.GCN || arch == target.R600
}

// fitsAddress reports whether a type has integers of the width that the module's layout wants for an address.
func fitsAddress(m *ir.Module, t *ir.Type, want int) bool {
	const neutralBits = 64
	elem := t.Scalar()
	return elem.IsInt() && (elem.Bits == want || elem.Bits == neutralBits && !namesTarget(m))
}
