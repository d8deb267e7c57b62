package verify

import (
	"strings"

	"wavestep/ir"
)

func archOf(m *ir.Module) string {
	arch, _, _ := strings.Cut(m.Triple, "-")
	return arch
}

// namesTarget reports whether LLVM would use the module's layout. If not, the layout depends on its
// command line, so only what is wrong both for our target and for none can be refused.
func namesTarget(m *ir.Module) bool {
	return m.LayoutText != "" || archOf(m) == "amdgcn" || archOf(m) == "r600"
}

// fitsAddress reports whether a type has integers of the width that the module's layout wants for an address.
func fitsAddress(m *ir.Module, t *ir.Type, want int) bool {
	const neutralBits = 64
	elem := t.Scalar()
	return elem.IsInt() && (elem.Bits == want || elem.Bits == neutralBits && !namesTarget(m))
}
