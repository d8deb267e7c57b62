package inline

import (
	"slices"

	"wavestep/ir"
)

// metadata returns the attachments for the copy of an instruction. Alias scopes and
// assignment IDs hold for one run of the callee, so copies cannot share them; a
// loop's description names the callee's source lines.
func (e *expansion) metadata(inst *ir.Inst) ir.Attachments {
	kept := slices.DeleteFunc(slices.Clone(inst.Meta), func(a ir.Attachment) bool {
		return a.Kind == "alias.scope" || a.Kind == "noalias" || a.Kind == "DIAssignID" ||
			a.Kind == "llvm.loop" && slices.ContainsFunc(a.Node.Fields, isLocation)
	})
	return kept.With(ir.DebugLocation, e.location(inst.Meta.Get(ir.DebugLocation)))
}

func isLocation(f ir.Field) bool {
	node, ok := f.Value.(*ir.Node)
	return ok && node.Class == "DILocation"
}

// location returns a location of the callee with the call at the end of its inlinedAt
// chain. It returns nil if either is missing.
func (e *expansion) location(inCallee *ir.Node) *ir.Node {
	site := e.call.Meta.Get(ir.DebugLocation)
	if site == nil || inCallee == nil {
		return nil
	}
	if known, ok := e.locations[inCallee]; ok {
		return known
	}
	e.locations[inCallee] = site // ends a chain that bites its tail
	if outer, ok := inCallee.Field("inlinedAt").(*ir.Node); ok {
		site = e.location(outer)
	}
	fields := slices.DeleteFunc(slices.Clone(inCallee.Fields), func(f ir.Field) bool { return f.Name == "inlinedAt" })
	e.locations[inCallee] = &ir.Node{Number: ir.InlineNode, Class: inCallee.Class, Fields: append(fields, ir.Field{Name: "inlinedAt", Value: site})}
	return e.locations[inCallee]
}

// copyRecords puts the debug records of one of the callee's instructions before one of the caller's.
func (e *expansion) copyRecords(from, to *ir.Inst) {
	for _, record := range from.Records() {
		kind, args := record.Kind, record.MapValues(e.copyOf)
		last := len(args) - 1
		inCallee, _ := args[last].(*ir.Node)
		location := e.location(inCallee)
		if location == nil {
			continue
		}
		if kind == "dbg_assign" { // without its ID, what is left is a value, a variable and an expression
			kind, last = "dbg_value", 3
		}
		to.AddRecord(kind, append(args[:last], location))
	}
}
