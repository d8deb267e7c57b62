package verify

import (
	"errors"
	"fmt"
	"slices"

	"wavestep/ir"
)

// weightCounts returns how many branch weights an instruction can have, or nil.
func weightCounts(inst *ir.Inst) []int {
	switch inst.Op {
	case ir.Br, ir.Switch, ir.IndirectBr, ir.CallBr:
		return []int{len(inst.Block().Succs())}
	case ir.Invoke:
		return []int{1, 2}
	case ir.Call:
		return []int{1}
	case ir.Select:
		return []int{2}
	}
	return nil
}

// checkProfile checks the !prof of an instruction.
func checkProfile(n *ir.Node, inst *ir.Inst) error {
	kind, counts := n.Text(0), weightCounts(inst)
	switch {
	case kind == "VP":
		return checkValueProfile(n, inst)
	case kind != "branch_weights" && kind != "unknown":
		return errors.New(`must start with "branch_weights", "VP" or "unknown"`)
	case counts == nil:
		return fmt.Errorf("cannot give weights to %v", inst.Op)
	case kind == "unknown":
		return checkUnknownProfile(n)
	}
	first := 1
	if isTextAt(n, 1) { // where the weights come from
		first++
	}
	return require(slices.Contains(counts, len(n.Fields)-first) && allFrom(n, first, isIntAt),
		"must list integer weights: %s for this %v", either(counts), inst.Op)
}

func checkUnknownProfile(n *ir.Node) error {
	return require(len(n.Fields) == 2 && n.Text(1) != "", `must name one pass after "unknown"`)
}

func checkValueProfile(n *ir.Node, inst *ir.Inst) error {
	const virtualTables = 2 // the last kind, and the only one that is not about a call
	if len(n.Fields) < 3 || len(n.Fields)%2 == 0 || !isIntAt(n, 1) || n.Const(1).Bits() > virtualTables {
		return errors.New(`must follow "VP" with a kind from 0 to 2, a total, and pairs of a value and a count`)
	}
	return require(n.Const(1).Bits() == virtualTables || inst.Op.IsCall(), "can only count targets and sizes on a call")
}

// checkEntryCount checks the !prof of a function.
func checkEntryCount(n *ir.Node) error {
	kind := n.Text(0)
	if kind == "unknown" {
		return checkUnknownProfile(n)
	}
	return require((kind == "function_entry_count" || kind == "synthetic_function_entry_count") && valueAt(n, 1) != nil,
		`must hold "function_entry_count" and a number`)
}

func checkCallStack(n *ir.Node) error {
	return require(len(n.Fields) > 0 && allFrom(n, 0, isIntAt), "must list integers")
}

func checkMemoryProfile(n *ir.Node) error {
	isContext := func(n *ir.Node, i int) bool {
		context := nodeAt(n, i)
		return isNodeAt(context, 0) && checkCallStack(nodeAt(context, 0)) == nil && isTextAt(context, 1) && allFrom(context, 2, isNodeAt)
	}
	return require(len(n.Fields) > 0 && allFrom(n, 0, isContext), "must list nodes that hold a call stack and a string")
}
