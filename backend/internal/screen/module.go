package screen

import (
	"fmt"
	"slices"
	"strings"

	"wavestep/backend/internal/code"
	"wavestep/ir"
)

// Module refuses what no back end writes into its file, and a linker or a loader would miss.
func Module(file code.Contents) error {
	m := file.Module
	for _, list := range [...]string{"llvm.linker.options", "llvm.dependent-libraries"} {
		if slices.ContainsFunc(m.NamedNodes(list), func(n *ir.Node) bool { return n.Text(0) != "" }) {
			return code.Refuse(nil, "instructions to the linker, in !%s", list)
		}
	}
	for _, c := range m.Comdats {
		if c.Selection != "any" && c.Selection != "nodeduplicate" {
			return code.Refuse(nil, "the kind %s of the comdat $%v, which ELF lacks", c.Selection, ir.Name{Text: c.Name})
		}
	}
	for g := range file.Globals() {
		if what := unwritten(g); what != "" {
			return code.Refuse(nil, "%s, in %v", what, g)
		}
	}
	return nil
}

// unwrittenAttrs move a global elsewhere, or change what stands around a function's code.
var unwrittenAttrs = []ir.AttrKey{"bss-section", "data-section", "relro-section", "rodata-section",
	"naked", "patchable-function", "patchable-function-entry", "patchable-function-prefix"}

// unwritten names what a file would lose of a global, or returns "".
func unwritten(g *ir.Global) string {
	_, partitioned := g.Clause("partition")
	isList := g.Init != nil && g.ValueType.Len > 0
	switch {
	case g.Name.Text == "llvm.global_ctors" && isList:
		return "global constructors"
	case g.Name.Text == "llvm.global_dtors" && isList:
		return "global destructors"
	case strings.HasPrefix(g.Name.Text, "llvm."):
		return ""
	case slices.ContainsFunc(g.Qualifiers, func(q string) bool { return strings.HasPrefix(q, "thread_local") }):
		return "thread-local storage"
	case g.Init == nil && g.Source == nil && g.SplitFrom == nil:
		return ""
	case g.Linkage == "appending":
		return "appending linkage"
	case partitioned:
		return "partitions"
	case g.Prefix != nil || g.Prologue != nil:
		return "prefix and prologue data"
	}
	for _, key := range unwrittenAttrs {
		if g.Attrs.Has(key) {
			return fmt.Sprint("the attribute ", key)
		}
	}
	for _, kind := range [...]ir.AttachmentKind{"associated", "exclude"} {
		if g.Meta.Get(kind) != nil {
			return fmt.Sprint("the metadata !", kind)
		}
	}
	return ""
}
