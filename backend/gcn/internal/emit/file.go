package emit

import (
	"fmt"
	"strings"

	"wavestep/backend/gcn/internal/isa"
	"wavestep/backend/internal/code"
	"wavestep/ir"
	"wavestep/ir/target"
)

// File returns what an assembly file holds besides its functions.
func File(m *ir.Module, cpu *target.CPU, functions []*code.Function) (code.File, error) {
	id := "amdgcn-amd-amdhsa--" + cpu.Name
	var before, after strings.Builder
	fmt.Fprintf(&before, "\t.amdgcn_target %q\n\t.amdhsa_code_object_version 5\n", id)
	for _, line := range m.Asm {
		before.WriteString(line + "\n")
	}
	for _, g := range m.Globals {
		if err := writeGlobal(&after, g); err != nil {
			return code.File{}, err
		}
	}
	var kernels strings.Builder
	for _, f := range functions {
		kernels.WriteString(f.Metadata)
	}
	list := " []\n"
	if kernels.Len() > 0 {
		list = "\n" + kernels.String()
	}
	fmt.Fprintf(&after, "\t.amdgpu_metadata\n---\namdhsa.kernels:%samdhsa.target: %s\namdhsa.version:\n  - 1\n  - 2\n...\n\t.end_amdgpu_metadata\n", list, id)
	return code.File{Before: before.String(), After: after.String()}, nil
}

func symbol(g *ir.Global) string { return isa.QuoteSymbol(code.SymbolName(g)) }

// writeBinding says who can see a symbol that the file defines.
func writeBinding(text *strings.Builder, g *ir.Global) {
	if g.Linkage.IsLocal() || g.Linkage == "available_externally" {
		return
	}
	if g.Visibility != "" {
		fmt.Fprintf(text, "\t.%s\t%s\n", g.Visibility, symbol(g))
	}
	binding := "weak"
	if g.Linkage == "" {
		binding = "globl"
	}
	fmt.Fprintf(text, "\t.%s\t%s\n", binding, symbol(g))
}

// writeGlobal defines a variable or an alias, or declares what the linker must know of another's symbol.
func writeGlobal(text *strings.Builder, g *ir.Global) error {
	switch {
	case g.Source != nil, strings.HasPrefix(g.Name.Text, "llvm."), g.Space == ir.LocalSpace, g.Space == ir.RegionSpace:
	case g.Kind == ir.IFuncGlobal:
		return code.Refuse(nil, "the ifunc %v", g)
	case g.Init == nil:
		if g.Linkage == "extern_weak" {
			writeBinding(text, g)
		} else if g.Visibility != "" { // The code counts on its being in the same code object.
			fmt.Fprintf(text, "\t.%s\t%s\n", g.Visibility, symbol(g))
		}
	case g.Kind == ir.AliasGlobal:
		value, ok := evaluate(g.Module.Layout, g.Init)
		if !ok {
			return code.Refuse(nil, "the target of the alias %v", g)
		}
		writeBinding(text, g)
		fmt.Fprintf(text, "\t.set %s, %v\n", symbol(g), value)
	default:
		return writeVariable(text, g)
	}
	return nil
}
