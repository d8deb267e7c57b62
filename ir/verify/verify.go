// Package verify refuses the IR that LLVM 22 refuses.
//
// A function is verified in sweeps, each of which relies on those before: the
// shape of its blocks and that every operand is its own; then each instruction
// alone; then phis, pads and dominance; then convergence tokens. All are linear
// but for the dominator tree. What only text can get wrong is left to the parser.
package verify

import (
	"cmp"
	"errors"
	"fmt"

	"wavestep/ir"
	"wavestep/ir/graph"
)

// Error says which rule of the IR a function breaks, and where.
type Error struct {
	Value    ir.Local // the argument, block or instruction at fault; nil if the header is
	Message  string
	function *ir.Global
}

func (e *Error) Error() string {
	if e.Value == nil {
		return fmt.Sprintf("in %v: %s", e.function, e.Message)
	}
	at := "%" + e.Value.Name().String()
	if inst, ok := e.Value.(*ir.Inst); ok && inst.Type() == ir.Void {
		at = "the " + inst.Op.String()
	}
	return fmt.Sprintf("in %v, at %s: %s", e.function, at, e.Message)
}

// Function checks a function and its parts, and returns an *[Error] for the first fault.
func Function(f *ir.Function) error {
	for _, fn := range f.WithParts() {
		v := verifier{fn: fn}
		for _, sweep := range [...]func() (ir.Local, error){v.header, v.shape, v.instructions, v.flow, v.convergence} {
			if at, err := sweep(); err != nil {
				return &Error{function: fn.Global(), Value: at, Message: err.Error()}
			}
		}
	}
	return nil
}

// Expr checks the types in a constant expression of a module, but not within its operands.
func Expr(m *ir.Module, c *ir.Const) error {
	props, operands := c.Expr()
	return (&operation{Props: props, result: c.Type(), args: operands, module: m}).check()
}

// require returns an error unless a rule holds. Its arguments are evaluated
// either way, so it suits the rules that few instructions meet.
func require(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// verifier checks one function. Each sweep returns the value at fault and what is wrong with it.
type verifier struct {
	fn     *ir.Function
	blocks []*ir.Block
	nodes  []int32 // a block's index in blocks, by ID
	cfg    *graph.Lists
	dom    *graph.Tree // nil until it is needed

	sound      map[ir.Attachment]bool // the metadata whose shape has been checked
	exception  *ir.Type               // of the first landingpad or resume
	unwinds    map[*ir.Inst]ir.Value  // for a funclet, the pad that exceptions leave it for
	cycles     *graph.Forest          // only if controlled
	controlled bool                   // whether any call makes or takes a convergence token
}

func (v *verifier) header() (ir.Local, error) {
	g := v.fn.Global()
	naked := g.Attrs.Has("naked")
	for _, arg := range v.fn.Args() {
		if naked && len(arg.Uses()) > 0 {
			return arg.Uses()[0].User, fmt.Errorf("a naked function cannot use its parameter %v", arg)
		}
		if !arg.Attrs().Has("swifterror") {
			continue
		}
		if err := checkSwiftError(arg); err != nil {
			return arg, err
		}
	}
	if g.Module.Lookup(g.Name) == g {
		return nil, nil // It is as the input has it, which was checked when it was read.
	}
	return nil, checkFunction(g)
}

func (v *verifier) shape() (ir.Local, error) {
	if v.fn.Entry() == nil {
		return nil, errors.New("the function has no blocks")
	}
	v.nodes = make([]int32, v.fn.NumIDs())
	for b := v.fn.Entry(); b != nil; b = b.Next() {
		v.nodes[b.ID()], v.blocks = int32(len(v.blocks)), append(v.blocks, b)
		if b.Terminator() == nil {
			return b, errors.New("the block does not end with a terminator")
		}
		for inst := b.First(); inst != nil; inst = inst.Next() {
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

func checkPlace(inst *ir.Inst) error {
	atTop := inst.Prev() == nil || inst.Prev().Op == ir.Phi
	switch {
	case inst.Op.IsTerminator() && inst.Next() != nil:
		return fmt.Errorf("%v ends a block, but more instructions follow it", inst.Op)
	case inst.Op == ir.Phi && !atTop:
		return errors.New("a phi must come before all other instructions of its block")
	case inst.Op.IsPad() && !atTop:
		return fmt.Errorf("a %v must be the first instruction of its block after the phis", inst.Op)
	}
	return nil
}

// checkOwnership refuses an instruction that mentions what is not in the function.
func (v *verifier) checkOwnership(inst *ir.Inst) (err error) {
	note := func(used ir.Value) ir.Value {
		if err == nil {
			err = v.owns(used)
		}
		return used
	}
	for index := range inst.NumOperands() {
		note(inst.Operand(index))
	}
	for _, pred := range inst.Incoming() {
		note(pred)
	}
	for _, record := range inst.Records() {
		for _, arg := range record.Args() {
			ir.MapValues(arg, note)
		}
	}
	return err
}

func (v *verifier) owns(used ir.Value) error {
	var owner *ir.Function
	switch used := used.(type) {
	case nil:
		return errors.New("an operand is missing")
	case *ir.Inst:
		if used.Block() != nil {
			owner = used.Block().Function()
		}
	case *ir.Block:
		owner = used.Function()
	case *ir.Arg:
		owner = used.Function()
	default:
		return nil
	}
	switch {
	case owner == nil:
		return fmt.Errorf("it uses %v, which has been erased", used)
	case owner != v.fn:
		return fmt.Errorf("it uses %v, which belongs to %v", used, owner.Global())
	}
	return nil
}

func (v *verifier) instructions() (ir.Local, error) {
	op := operation{module: v.fn.Global().Module, in: v.fn.Global()}
	for _, b := range v.blocks {
		for inst := b.First(); inst != nil; inst = inst.Next() {
			op.Props, op.result, op.args = inst.SharedProps, inst.Type(), op.args[:0]
			for index := range inst.NumOperands() {
				op.args = append(op.args, inst.Operand(index))
			}
			if err := op.check(); err != nil {
				return inst, err
			}
			if err := cmp.Or(v.checkInContext(inst), v.checkAttachments(inst)); err != nil {
				return inst, err
			}
		}
	}
	return nil, nil
}

// checkInContext applies the rules that look beyond the types of an instruction's operands.
func (v *verifier) checkInContext(inst *ir.Inst) error {
	switch {
	case inst.Op.IsCall():
		v.controlled = v.controlled || makesToken(inst) || bundleOperands(inst, convergenceBundle) != nil
		return checkCallSite(inst)
	case inst.Op == ir.Alloca && inst.Flags.Has(ir.SwiftError):
		return cmp.Or(require(inst.ElemType.IsPointer() && holdsOne(inst), "a swifterror alloca must hold one pointer"), checkSwiftError(inst))
	}
	return nil
}
