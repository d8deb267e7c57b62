package debugger

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"wavestep/ir/suggest"
	"wavestep/session/view"
)

// fields is an event as a condition sees it. What the event lacks is empty or
// 0, and a missing cause is -1.
type fields struct {
	Function string `expr:"function"`
	Seq      int    `expr:"seq"`
	Pass     string `expr:"pass"`
	Kind     string `expr:"kind"`
	Text     string `expr:"text"`
	Cause    int    `expr:"cause"`
	Inst     string `expr:"inst"`
	Opcode   string `expr:"opcode"`
	Block    string `expr:"block"`
	Rule     string `expr:"rule"`
	Value    string `expr:"value"`
	Line     int    `expr:"line"`
	VGPRs    int    `expr:"vgprs"`
	SGPRs    int    `expr:"sgprs"`
}

func fieldsOf(e view.Event) fields {
	peak := cmp.Or(e.Registers, &view.Registers{})
	return fields{e.Function, e.Seq, e.Pass, e.Kind, e.Text, *cmp.Or(e.Cause, new(-1)), e.Inst, e.Opcode, e.Block, e.Rule, e.Value, e.Line, peak.VGPRs, peak.SGPRs}
}

// FieldNames lists what a condition may ask of an event.
func FieldNames() (names []string) {
	for field := range reflect.TypeFor[fields]().Fields() {
		names = append(names, field.Tag.Get("expr"))
	}
	return names
}

// Condition is a test of an event.
type Condition struct {
	text    string
	program *vm.Program
	machine vm.VM
	// Names are the fields that it mentions.
	Names []string
}

func (c *Condition) String() string { return c.text }

// NewCondition reads an expression over the fields of an event.
func NewCondition(text string) (*Condition, error) {
	return NewConditionOver(text, func(names []string) (any, error) {
		for _, name := range names {
			if !slices.Contains(FieldNames(), name) {
				return nil, UnknownField(name, FieldNames())
			}
		}
		return fields{}, nil
	})
}

// UnknownField is the error for a name that a condition cannot have.
func UnknownField(name string, known []string) error {
	return suggest.Unknown("field", name, known, `a text needs "quotes", and `+"`help break` lists the fields")
}

// NewConditionOver reads an expression. Given the names in it, scope returns a struct or a map that has their types.
func NewConditionOver(text string, scope func(names []string) (any, error)) (*Condition, error) {
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, conditionError(text, err)
	}
	var mentioned nameCheck
	ast.Walk(&tree.Node, &mentioned)
	example, err := scope(mentioned.names)
	if err = cmp.Or(err, mentioned.err); err != nil {
		return nil, err
	}
	// Without builtins a condition cannot read the clock, so a replay stops where the session did.
	program, err := expr.Compile(text, expr.Env(example), expr.AsBool(), expr.DisableAllBuiltins(), expr.EnableBuiltin("len"))
	if err != nil {
		return nil, conditionError(text, err)
	}
	return &Condition{text: text, program: program, Names: mentioned.names}, nil
}

func conditionError(text string, err error) error {
	if placed, ok := errors.AsType[*file.Error](err); ok {
		err = errors.New(placed.Message)
	}
	return fmt.Errorf("in the condition `%s`: %w", text, err)
}

// Holds evaluates the condition on values like those of its scope.
func (c *Condition) Holds(values any) (bool, error) {
	answer, err := c.machine.Run(c.program, values)
	if err != nil {
		return false, conditionError(c.text, err)
	}
	return answer == true, nil
}

// nameCheck collects the names in a condition, and finds the first misspelt kind.
type nameCheck struct {
	names []string
	err   error
}

// Visit implements [ast.Visitor].
func (n *nameCheck) Visit(node *ast.Node) {
	switch node := (*node).(type) {
	case *ast.IdentifierNode:
		n.names = append(n.names, node.Value)
	case *ast.BinaryNode:
		kind, isText := node.Right.(*ast.StringNode)
		if isText && node.Left.String() == "kind" && (node.Operator == "==" || node.Operator == "!=") && !slices.Contains(KindNames(), kind.Value) {
			n.err = cmp.Or(n.err, suggest.Unknown("kind", kind.Value, KindNames(), "`help break` lists them"))
		}
	}
}
