package verify

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"wavestep/ir"
)

// attachmentRule says where one kind of metadata may stand, and what it must hold.
type attachmentRule struct {
	on     []ir.Opcode // nil for any
	result *class      // nil for any
	// shape checks the node alone, so it runs once for each; fit holds it against the instruction.
	shape func(*ir.Node) error
	fit   func(*ir.Node, *ir.Inst) error
}

var (
	onLoad   = []ir.Opcode{ir.Load}
	onCalls  = []ir.Opcode{ir.Call, ir.Invoke, ir.CallBr}
	onMemory = []ir.Opcode{ir.Load, ir.Store, ir.AtomicRMW, ir.CmpXchg, ir.Call}

	dereferenceableRule = attachmentRule{on: []ir.Opcode{ir.Load, ir.IntToPtr}, result: &scalarPointer, shape: oneInteger(ir.I64)}
)

var attachmentRules = map[ir.AttachmentKind]attachmentRule{
	"range":                   {on: []ir.Opcode{ir.Load, ir.Call, ir.Invoke}, fit: func(n *ir.Node, inst *ir.Inst) error { return checkRanges(n, inst.Type().Scalar()) }},
	"noalias.addrspace":       {on: onMemory, shape: func(n *ir.Node) error { return checkRanges(n, ir.I32) }},
	"nonnull":                 {on: onLoad, result: &scalarPointer, shape: checkEmpty},
	"nofree":                  {on: []ir.Opcode{ir.IntToPtr}, result: &scalarPointer, shape: checkEmpty},
	"align":                   {on: onLoad, result: &scalarPointer, shape: checkAlignNode},
	"dereferenceable":         dereferenceableRule,
	"dereferenceable_or_null": dereferenceableRule,
	"fpmath":                  {result: &floats, shape: checkAccuracy},
	"invariant.group":         {on: []ir.Opcode{ir.Load, ir.Store}},
	"tbaa":                    {on: append([]ir.Opcode{ir.VAArg}, onMemory...), shape: checkAccessTag},
	"alias.scope":             {shape: checkScopes},
	"noalias":                 {shape: checkScopes},
	"llvm.access.group":       {shape: checkAccessGroups},
	"prof":                    {fit: checkProfile},
	"annotation":              {shape: checkAnnotation},
	"mmra":                    {on: append([]ir.Opcode{ir.Fence, ir.Invoke, ir.CallBr}, onMemory...), shape: checkRelaxations},
	"captures":                {on: []ir.Opcode{ir.Store}, shape: checkCaptures, fit: storesPointer},
	"callsite":                {on: onCalls, shape: checkCallStack},
	"memprof":                 {on: onCalls, shape: checkMemoryProfile},
	"callee_type":             {on: onCalls},
	"alloc_token":             {on: onCalls},
}

func (v *verifier) checkAttachments(inst *ir.Inst) error {
	for _, a := range inst.Meta {
		if err := v.checkAttachment(inst, a); err != nil {
			return fmt.Errorf("!%s %w", a.Kind, err)
		}
	}
	return nil
}

func (v *verifier) checkAttachment(inst *ir.Inst, a ir.Attachment) error {
	rule := attachmentRules[a.Kind]
	switch {
	case rule.on != nil && !slices.Contains(rule.on, inst.Op):
		return fmt.Errorf("cannot stand on %v, only on %s", inst.Op, either(rule.on))
	case rule.result != nil && !rule.result.holds(inst.Type()):
		return fmt.Errorf("needs a result that is %s, not %v", rule.result.name, inst.Type())
	}
	if rule.shape != nil && !v.sound[a] {
		if err := rule.shape(a.Node); err != nil {
			return err
		}
		if v.sound == nil {
			v.sound = map[ir.Attachment]bool{}
		}
		v.sound[a] = true
	}
	if rule.fit != nil {
		return rule.fit(a.Node, inst)
	}
	return nil
}

// either lists alternatives: "a, b or c".
func either[T any](items []T) string {
	text := fmt.Sprint(items[0])
	for i, item := range items[1:] {
		separator := ", "
		if i == len(items)-2 {
			separator = " or "
		}
		text += separator + fmt.Sprint(item)
	}
	return text
}

// operandAt returns an operand of a tuple if it is there and is a T.
func operandAt[T ir.Metadata](n *ir.Node, index int) (operand T, ok bool) {
	if n != nil && index < len(n.Fields) {
		operand, ok = n.Fields[index].Value.(T)
	}
	return operand, ok
}

func nodeAt(n *ir.Node, index int) *ir.Node {
	node, _ := operandAt[*ir.Node](n, index)
	return node
}

func valueAt(n *ir.Node, index int) ir.Value {
	v, _ := operandAt[ir.MDValue](n, index)
	return v.Value
}

func isTextAt(n *ir.Node, index int) bool {
	_, ok := operandAt[ir.MDString](n, index)
	return ok
}

func isNodeAt(n *ir.Node, index int) bool { return nodeAt(n, index) != nil }
func isIntAt(n *ir.Node, index int) bool {
	return valueAt(n, index) != nil && isConstInt(valueAt(n, index))
}

// allFrom reports whether every operand from an index on passes a test.
func allFrom(n *ir.Node, first int, passes func(*ir.Node, int) bool) bool {
	for index := first; index < len(n.Fields); index++ {
		if !passes(n, index) {
			return false
		}
	}
	return true
}

func checkEmpty(n *ir.Node) error { return require(len(n.Fields) == 0, "must be empty") }

func oneInteger(t *ir.Type) func(*ir.Node) error {
	return func(n *ir.Node) error {
		return require(len(n.Fields) == 1 && isIntAt(n, 0) && n.Const(0).Type() == t, "must hold one %v", t)
	}
}

func checkAlignNode(n *ir.Node) error {
	if err := oneInteger(ir.I64)(n); err != nil {
		return err
	}
	align := n.Const(0).Bits()
	return require(isPowerOfTwo(align) && align <= 1<<32, "must be a power of two up to 2^32, not %d", align)
}

func checkAccuracy(n *ir.Node) error {
	ulps := n.Const(0)
	return require(len(n.Fields) == 1 && ulps != nil && valueAt(n, 0).Type() == ir.Float && ulps.Float() > 0 && !math.IsInf(ulps.Float(), 0),
		"must hold one float that is positive and finite")
}

// checkRanges checks a list of half-open intervals, which may wrap.
func checkRanges(n *ir.Node, t *ir.Type) error {
	count := len(n.Fields)
	if count == 0 || count%2 != 0 || !allFrom(n, 0, func(n *ir.Node, i int) bool { return isIntAt(n, i) && n.Const(i).Type() == t }) {
		return fmt.Errorf("must list pairs of integers of the type %v", t)
	}
	for i := 0; i < count; i += 2 {
		low, high := n.Const(i), n.Const(i+1)
		next := (i + 2) % count
		switch {
		case ir.Same(low, high):
			return fmt.Errorf("cannot start and end an interval at %v", low)
		case next == i:
		case touches(low, high, n.Const(next)) || touches(n.Const(next), n.Const(next+1), low):
			return fmt.Errorf("has intervals that overlap or touch: those from %v and %v", low, n.Const(next))
		case next > i && n.Const(next).SignedBig().Cmp(low.SignedBig()) < 0:
			return fmt.Errorf("must list its intervals in signed order, but %v follows %v", n.Const(next), low)
		}
	}
	return nil
}

// touches reports whether a number is in an interval, or at its end.
func touches(low, high, number *ir.Const) bool {
	fromLow := func(c *ir.Const) *big.Int { return ir.ConstBig(c.Type(), new(big.Int).Sub(c.Big(), low.Big())).Big() }
	return fromLow(number).Cmp(fromLow(high)) <= 0
}

func checkScopes(list *ir.Node) error {
	// identifies reports whether a node starts with itself or a string, has some more operands, and may end with a string.
	identifies := func(n *ir.Node, more int) bool {
		return n != nil && (nodeAt(n, 0) == n || isTextAt(n, 0)) && (len(n.Fields) == 1+more || len(n.Fields) == 2+more && isTextAt(n, 1+more))
	}
	for index := range list.Fields {
		switch scope := nodeAt(list, index); {
		case !identifies(scope, 1):
			return errors.New("must list scopes, each of which holds itself or a string, a domain, and at most a name")
		case !identifies(nodeAt(scope, 1), 0):
			return errors.New("has a scope whose domain does not hold itself or a string, and at most a name")
		}
	}
	return nil
}

func checkAccessGroups(n *ir.Node) error {
	isGroup := func(n *ir.Node) bool { return n != nil && n.Distinct && len(n.Fields) == 0 }
	return require(allFrom(n, 0, func(n *ir.Node, i int) bool { return isGroup(nodeAt(n, i)) }), "must be a distinct empty node, or a list of such")
}

func checkAnnotation(n *ir.Node) error {
	isNote := func(n *ir.Node, i int) bool {
		return isTextAt(n, i) || isNodeAt(n, i) && allFrom(nodeAt(n, i), 0, isTextAt)
	}
	return require(len(n.Fields) > 0 && allFrom(n, 0, isNote), "must list strings, or tuples of strings")
}

func checkRelaxations(n *ir.Node) error {
	isTag := func(n *ir.Node) bool { return n != nil && len(n.Fields) == 2 && allFrom(n, 0, isTextAt) }
	return require(isTag(n) || allFrom(n, 0, func(n *ir.Node, i int) bool { return isTag(nodeAt(n, i)) }), "must be a pair of strings, or a list of such")
}

func checkCaptures(n *ir.Node) error {
	parts := []string{"address", "address_is_null", "provenance", "read_provenance"}
	return require(len(n.Fields) > 0 && allFrom(n, 0, func(n *ir.Node, i int) bool { return slices.Contains(parts, n.Text(i)) }),
		"must list some of %q", parts)
}

func storesPointer(_ *ir.Node, store *ir.Inst) error {
	return require(isPointer(store.Operand(0)), "can only stand on the store of a pointer")
}
