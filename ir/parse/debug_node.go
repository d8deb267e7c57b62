package parse

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir"
)

// Releases and forks of LLVM differ in the classes and fields of debug information
// that they know, so only what they agree on is checked.

// maxNamedFields is more than any class has. It bounds the search for a repeated field.
const maxNamedFields = 64

// requiredFields gives the fields that a node of each class must state.
var requiredFields = map[string][]string{
	"DICommonBlock": {"scope"}, "DICompileUnit": {"file"}, "DICompositeType": {"tag"},
	"DIDerivedType": {"tag", "baseType"}, "DIEnumerator": {"name", "value"}, "DIFile": {"filename", "directory"},
	"DIGlobalVariableExpression": {"var", "expr"}, "DIImportedEntity": {"tag", "scope"},
	"DILabel": {"scope", "name", "file", "line"}, "DILexicalBlock": {"scope"}, "DILexicalBlockFile": {"scope", "discriminator"},
	"DILocalVariable": {"scope"}, "DILocation": {"scope"}, "DIMacro": {"type", "name"}, "DIMacroFile": {"file"},
	"DIModule": {"scope", "name"}, "DINamespace": {"scope"}, "DISubroutineType": {"types"},
	"DITemplateTypeParameter": {"type"}, "DITemplateValueParameter": {"value"}, "GenericDINode": {"tag"},
}

// anchorFields gives, for some classes, the field that cannot be null.
var anchorFields = map[string]string{
	"DICompileUnit": "file", "DILabel": "scope", "DILexicalBlock": "scope", "DILexicalBlockFile": "scope",
	"DILocalVariable": "scope", "DILocation": "scope", "DISubrange": "count",
}

// fieldLimit returns the largest number that a field holds, or 0 if that is not checked.
func fieldLimit(class, name string) uint64 {
	switch name {
	case "arg", "language", "tag":
		return math.MaxUint16
	case "line", "scopeLine":
		return math.MaxUint32
	case "column":
		if class != "DILabel" {
			return math.MaxUint16
		}
	}
	return 0
}

// checkField holds a named field, which starts at an offset, against those before it.
func checkField(class string, earlier []ir.Field, f ir.Field, offset int) {
	if hasField(earlier, f.Name) {
		fail(offset, "the field '%s' is given twice", f.Name)
	}
	if f.Value == nil && anchorFields[class] == f.Name {
		fail(offset, "the field '%s' of !%s cannot be null", f.Name, class)
	}
	word, _ := f.Value.(ir.MDWord)
	limit := fieldLimit(class, f.Name)
	if limit == 0 || strings.HasPrefix(string(word), "DW_") {
		return
	}
	if n, err := strconv.ParseUint(string(word), 10, 64); err != nil || n > limit {
		fail(offset, "the field '%s' must be a number from 0 to %d", f.Name, limit)
	}
}

func hasField(fields []ir.Field, name string) bool {
	return slices.ContainsFunc(fields, func(f ir.Field) bool { return f.Name == name })
}

// checkDebugNode checks a specialized node, which starts at an offset, once it has all its fields.
func checkDebugNode(n *ir.Node, offset int) {
	for _, name := range requiredFields[n.Class] {
		if !hasField(n.Fields, name) {
			fail(offset, "!%s needs the field '%s'", n.Class, name)
		}
	}
	if !n.Distinct && hasIdentity(n) {
		fail(offset, "this !%s must be distinct", n.Class)
	}
}

// hasIdentity reports whether a node stands for itself, and cannot be merged with an equal one.
func hasIdentity(n *ir.Node) bool {
	if n.Class != "DISubprogram" {
		return n.Class == "DICompileUnit" || n.Class == "DIAssignID"
	}
	if flags, stated := n.Field("spFlags").(ir.MDWord); stated {
		return strings.Contains(string(flags), "DISPFlagDefinition")
	}
	return n.Field("isDefinition") != ir.MDWord("false")
}
