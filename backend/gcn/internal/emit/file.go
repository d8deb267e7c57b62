package emit

import (
	"encoding/binary"
	"fmt"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
	"wavestep/ir"
	"wavestep/ir/target"
)

// File returns what an assembly file holds besides its functions.
func File(file code.Contents) (code.File, error) {
	if file.Loadable {
		if err := screenABI(file); err != nil {
			return code.File{}, err
		}
	}
	id, err := targetID(file)
	if err != nil {
		return code.File{}, err
	}
	m := file.Module
	var before strings.Builder
	abi := target.ABIOf(m)
	isDriven := file.Loadable && abi.OS != target.HSA
	if !isDriven {
		fmt.Fprintf(&before, "\t.amdgcn_target %q\n\t.amdhsa_code_object_version %d\n", id, abi.Version)
	}
	for _, line := range m.Asm {
		before.WriteString(line + "\n")
	}
	w := &globalWriter{sections: NewSections(m), table: newSectionTable(), loadable: file.Loadable}
	for _, f := range file.Functions {
		w.table.enter(w.sections.of(f.Global, textSection))
	}
	w.text.WriteString(codeEnd(file.CPU))
	for _, g := range m.Globals {
		if err := w.writeGlobal(g); err != nil {
			return code.File{}, err
		}
	}
	if !isDriven {
		fmt.Fprintf(&w.text, "\t.amdgpu_metadata\n%s\t.end_amdgpu_metadata\n", fileMetadata(file, id))
	} else if abi.OS == target.PAL {
		w.text.WriteString(palMetadata(file))
	}
	return code.File{Before: before.String(), After: w.text.String()}, nil
}

// codeEnd returns the padding after the last function, for CPUs that fetch instructions beyond it.
func codeEnd(cpu *target.CPU) string {
	set, lineBytes, lines := isa.For(cpu), int64(64), int64(3)
	var filler isa.Inst
	switch {
	case cpu.SharesVectorFile():
		filler, lines = set.New(isa.SNop, isa.Imm(0)), 16
	case set.Has(isa.SCodeEnd):
		filler = set.New(isa.SCodeEnd)
	default:
		return ""
	}
	if cpu.Generation >= target.GFX11 {
		lineBytes = 128
	}
	dword := binary.LittleEndian.Uint32(filler.Encode(nil))
	return fmt.Sprintf("%s\t.p2alignl %d, %d\n\t.fill %d, 4, %[3]d\n", textSection.directive(), log2(lineBytes), dword, lines*lineBytes/4)
}

// globalWriter writes the globals that are no functions.
type globalWriter struct {
	text     strings.Builder
	sections *Sections
	table    *sectionTable
	loadable bool
}

func symbol(g *ir.Global) string { return isa.QuoteSymbol(code.SymbolName(g)) }

func writeVisibility(text *strings.Builder, g *ir.Global) {
	if g.Visibility != "" {
		fmt.Fprintf(text, "\t.%s\t%s\n", g.Visibility, symbol(g))
	}
}

// writeBinding says who can see a symbol that the file defines.
func writeBinding(text *strings.Builder, g *ir.Global) {
	if g.Linkage.IsLocal() || g.Linkage == "available_externally" {
		return
	}
	writeVisibility(text, g)
	binding := "weak"
	if g.Linkage == "" {
		binding = "globl"
	}
	fmt.Fprintf(text, "\t.%s\t%s\n", binding, symbol(g))
}

// writeGlobal defines a variable or an alias, or declares what the linker must know of another's symbol.
func (w *globalWriter) writeGlobal(g *ir.Global) error {
	text := &w.text
	section, _ := g.Clause("section")
	switch {
	case g.Source != nil, g.Space == ir.LocalSpace, g.Space == ir.RegionSpace:
	case strings.HasPrefix(g.Name.Text, "llvm."), section == "llvm.metadata":
	case g.Kind == ir.IFuncGlobal:
		return code.Refuse(nil, "the ifunc %v", g)
	case g.Init == nil, g.Linkage == "available_externally" && w.loadable:
		if g.Linkage == "extern_weak" {
			writeBinding(text, g)
		} else { // The code may count on its being in the same code object.
			writeVisibility(text, g)
		}
	case g.Kind == ir.AliasGlobal:
		value, ok := evaluate(g.Module.Layout, g.Init)
		if !ok {
			return code.Refuse(nil, "the target of the alias %v", g)
		}
		writeBinding(text, g)
		fmt.Fprintf(text, "\t.set %s, %v\n", symbol(g), value)
	default:
		return w.writeVariable(g)
	}
	return nil
}
