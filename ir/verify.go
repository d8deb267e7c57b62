package ir

import (
	"errors"
	"fmt"

	"wavestep/ir/graph"
)

// A function is verified in three sweeps, each of which relies on those before:
// the shape of its blocks and that every operand is its own; then types; then
// phis, landing pads and dominance. All are linear but for the dominator tree.

// VerifyError says which rule of the IR a function breaks, and where.
type VerifyError struct {
	Value    Local // the argument, block or instruction at fault; nil if the header is
	Message  string
	function *Global
}

func (e *VerifyError) Error() string {
	if e.Value == nil {
		return fmt.Sprintf("in %v: %s", e.function, e.Message)
	}
	at := e.Value.base().String()
	if inst, ok := e.Value.(*Inst); ok && inst.typ == Void {
		at = "the " + inst.Op.String()
	}
	return fmt.Sprintf("in %v, at %s: %s", e.function, at, e.Message)
}

// Verify checks a function and its parts, and returns a *[VerifyError] for the first fault.
func Verify(f *Function) error {
	for _, fn := range f.WithParts() {
		v := verifier{fn: fn}
		for _, sweep := range [...]func() (Local, error){v.header, v.shape, v.types, v.flow} {
			if at, err := sweep(); err != nil {
				return &VerifyError{function: fn.global, Value: at, Message: err.Error()}
			}
		}
	}
	return nil
}

// verifier checks one function. Each sweep returns the value at fault and what is wrong with it.
type verifier struct {
	fn     *Function
	blocks []*Block
	nodes  []int32 // a block's index in blocks, by ID
	cfg    *graph.Lists
	dom    *graph.Tree // nil until it is needed
}

func (v *verifier) header() (Local, error) {
	g := v.fn.global
	for _, arg := range v.fn.args {
		if err := checkValueAttrs(arg.Attrs(), arg.typ); err != nil {
			return arg, err
		}
	}
	if g.Intrinsic != NotIntrinsic {
		return nil, errors.New("a name that starts with 'llvm.' is an intrinsic's, which cannot have a body")
	}
	return nil, VerifyGlobal(g)
}

func (v *verifier) shape() (Local, error) {
	if v.fn.first == nil {
		return nil, errors.New("the function has no blocks")
	}
	v.nodes = make([]int32, v.fn.NumIDs())
	for b := v.fn.first; b != nil; b = b.next {
		v.nodes[b.id], v.blocks = int32(len(v.blocks)), append(v.blocks, b)
		if b.Terminator() == nil {
			return b, errors.New("the block does not end with a terminator")
		}
		for inst := b.first; inst != nil; inst = inst.next {
			if err := checkPlace(inst); err != nil {
				return inst, err
			}
			if err := v.checkOwnership(inst); err != nil {
				return inst, err
			}
		}
	}
	return nil, nil
}

func checkPlace(inst *Inst) error {
	atTop := inst.prev == nil || inst.prev.Op == Phi
	switch {
	case inst.Op.IsTerminator() && inst.next != nil:
		return fmt.Errorf("%v ends a block, but more instructions follow it", inst.Op)
	case inst.Op == Phi && !atTop:
		return errors.New("a phi must come before all other instructions of its block")
	case inst.Op.IsPad() && !atTop:
		return fmt.Errorf("a %v must be the first instruction of its block after the phis", inst.Op)
	}
	return nil
}

// checkOwnership refuses an instruction that mentions what is not in the function.
func (v *verifier) checkOwnership(inst *Inst) (err error) {
	note := func(used Value) Value {
		if err == nil {
			err = v.owns(used)
		}
		return used
	}
	for _, op := range inst.ops {
		note(op.value)
	}
	for _, pred := range inst.incoming {
		note(pred)
	}
	for _, record := range inst.records {
		for _, arg := range record.args {
			MapValues(arg, note)
		}
	}
	return err
}

func (v *verifier) owns(used Value) error {
	var owner *Function
	switch used := used.(type) {
	case nil:
		return errors.New("an operand is missing")
	case *Inst:
		if used.block != nil {
			owner = used.block.fn
		}
	case *Block:
		owner = used.fn
	case *Arg:
		owner = used.fn
	default:
		return nil
	}
	switch {
	case owner == nil:
		return fmt.Errorf("it uses %v, which has been erased", used)
	case owner != v.fn:
		return fmt.Errorf("it uses %v, which belongs to %v", used, owner.global)
	}
	return nil
}

func (v *verifier) types() (Local, error) {
	var operands []Value
	for _, b := range v.blocks {
		for inst := b.first; inst != nil; inst = inst.next {
			operands = operands[:0]
			for _, op := range inst.ops {
				operands = append(operands, op.value)
			}
			op := operation{&inst.Props, inst.typ, operands, v.fn.global}
			if err := op.check(); err != nil {
				return inst, err
			}
		}
	}
	return nil, nil
}

// VerifyGlobal checks all of a global but a function's body.
func VerifyGlobal(g *Global) error {
	if g.Kind != FunctionGlobal {
		if g.Kind == VariableGlobal && g.Init != nil {
			return checkSized(g.ValueType)
		}
		return nil
	}
	for _, t := range g.ValueType.Fields {
		if t == Label || t == Meta && g.Intrinsic == NotIntrinsic {
			return fmt.Errorf("a parameter cannot have the type %v", t)
		}
	}
	if g.IsKernel() && g.ValueType.Elem != Void {
		return fmt.Errorf("a kernel must return void, not %v", g.ValueType.Elem)
	}
	if g.Attrs.Has("noinline") && g.Attrs.Has("alwaysinline") {
		return errors.New("a function cannot be both noinline and alwaysinline")
	}
	return checkSignatureAttrs(&g.Signature, g.ValueType.Elem, len(g.ValueType.Fields), func(i int) *Type { return g.ValueType.Fields[i] })
}

// VerifyExpr checks the types in a constant expression, but not within its operands.
func VerifyExpr(c *Const) error {
	return (&operation{Props: c.expr, result: c.typ, args: c.elems}).check()
}
