package verify

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"wavestep/ir"
)

// NamedMetadata checks a list such as !llvm.module.flags, with all the lines that add to it.
// It returns the node at fault.
func NamedMetadata(m *ir.Module, name string) (*ir.Node, error) {
	var nodes []*ir.Node
	for _, named := range m.Named {
		if named.Name == name {
			nodes = append(nodes, named.Nodes...)
		}
	}
	if name == "llvm.module.flags" {
		return checkFlags(nodes)
	}
	for _, n := range nodes {
		if err := namedRules[name](n); err != nil {
			return n, fmt.Errorf("a member of !%s %w", name, err)
		}
	}
	return nil, nil
}

// CheckedNames are the lists that [NamedMetadata] has rules for.
var CheckedNames = append([]string{"llvm.module.flags"}, slices.Sorted(maps.Keys(namedRules))...)

var namedRules = map[string]func(*ir.Node) error{"llvm.ident": checkOneString, "llvm.commandline": checkOneString, "llvm.errno.tbaa": checkAccessTag}

func checkOneString(n *ir.Node) error {
	return require(len(n.Fields) == 1 && isTextAt(n, 0), "must hold one string")
}

// A module flag holds how to merge it with another module's, a name and a value.
const (
	flagBehavior = iota
	flagName
	flagValue
)

const (
	mergeRequire = 3
	lastMerge    = 8
)

// flagRule is what the value of a module flag must be.
type flagRule struct {
	fits func(flag *ir.Node, index int) bool
	want string
}

var (
	integerFlag = flagRule{isIntAt, "an integer"}
	listFlag    = flagRule{isNodeAt, "a node"}

	flagsByBehavior = map[uint64]flagRule{
		mergeRequire: {func(n *ir.Node, i int) bool { return isTextAt(nodeAt(n, i), 0) && len(nodeAt(n, i).Fields) == 2 }, "a pair of a flag's name and a value"},
		5:            listFlag, 6: listFlag, 7: integerFlag,
		8: {func(n *ir.Node, i int) bool { return isIntAt(n, i) && n.Const(i).Int() >= 0 }, "an integer that is not negative"},
	}
	flagsByName = map[string]flagRule{
		"wchar_size": integerFlag, "SemanticInterposition": integerFlag,
		"CG Profile": {func(n *ir.Node, i int) bool { return isNodeAt(n, i) && allFrom(nodeAt(n, i), 0, isCallCountAt) }, "a list of caller, callee and count"},
	}
)

func isCallCountAt(list *ir.Node, index int) bool {
	n := nodeAt(list, index)
	isEnd := func(i int) bool { return n.Fields[i].Value == nil || isFunction(valueAt(n, i)) }
	return n != nil && len(n.Fields) == 3 && isEnd(0) && isEnd(1) && isIntAt(n, 2)
}

func checkFlags(flags []*ir.Node) (*ir.Node, error) {
	values := map[string]ir.Metadata{}
	var requirements []*ir.Node
	for _, flag := range flags {
		if err := checkFlag(flag); err != nil {
			return flag, err
		}
		name := flag.Text(flagName)
		switch _, seen := values[name]; {
		case flag.Const(flagBehavior).Bits() == mergeRequire:
			requirements = append(requirements, nodeAt(flag, flagValue))
		case seen:
			return flag, fmt.Errorf("the module flag %q is given twice", name)
		default:
			values[name] = flag.Fields[flagValue].Value
		}
	}
	for _, wanted := range requirements {
		if value, ok := values[wanted.Text(0)]; !ok || !sameMetadata(value, wanted.Fields[1].Value, 0) {
			return wanted, fmt.Errorf("the module flag %q is required with a value that it does not have", wanted.Text(0))
		}
	}
	return nil, nil
}

func checkFlag(flag *ir.Node) error {
	if len(flag.Fields) != 3 || !isIntAt(flag, flagBehavior) || !isTextAt(flag, flagName) {
		return errors.New("a module flag must hold an integer that says how it merges, a name and a value")
	}
	behavior, name := flag.Const(flagBehavior).Bits(), flag.Text(flagName)
	for _, rule := range [...]flagRule{flagsByBehavior[behavior], flagsByName[name]} {
		if rule.fits != nil && !rule.fits(flag, flagValue) {
			return fmt.Errorf("the value of the module flag %q must be %s", name, rule.want)
		}
	}
	return require(1 <= behavior && behavior <= lastMerge, "a module flag merges in a way from 1 to %d, not %d", lastMerge, behavior)
}

// sameMetadata compares by content, which it follows only a few levels down, as nodes may form cycles.
func sameMetadata(a, b ir.Metadata, depth int) bool {
	switch a := a.(type) {
	case ir.MDValue:
		b, ok := b.(ir.MDValue)
		return ok && ir.Same(a.Value, b.Value)
	case *ir.Node:
		b, ok := b.(*ir.Node)
		return a == b || ok && !a.Distinct && !b.Distinct &&
			(depth > 2 || slices.EqualFunc(a.Fields, b.Fields, func(x, y ir.Field) bool { return sameMetadata(x.Value, y.Value, depth+1) }))
	}
	return a == b
}
