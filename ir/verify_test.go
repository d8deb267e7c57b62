package ir_test

import (
	"strings"
	"testing"

	"wavestep/ir"
)

// The faults that text can spell are tested with the parser. These only a pass can make.
func TestVerifyFindsFaultyEdits(t *testing.T) {
	start := func(f *ir.Function) *ir.Inst { return f.Entry().First() }
	insert := func(props ir.Props, result *ir.Type, operands ...ir.Value) func(*ir.Function) {
		return func(f *ir.Function) { ir.Insert(ir.Before(start(f)), f.NewInst(props, result, operands...)) }
	}
	one, null := ir.ConstInt(ir.I32, 1), ir.Zero(ir.Pointer(ir.FlatSpace))
	for _, test := range []struct {
		want string
		edit func(*ir.Function)
	}{
		{"in @f, at the ret: it uses %start, which has been erased", func(f *ir.Function) {
			erased := start(f)
			erased.Erase()
			f.LastBlock().Last().SetOperand(0, erased)
		}},
		{"which belongs to @f", func(f *ir.Function) { start(f).SetOperand(0, body(t, loop).Args()[0]) }},
		{"at %done: the block does not end with a terminator", func(f *ir.Function) { f.LastBlock().Last().Erase() }},
		{"in @f: the function has no blocks", func(f *ir.Function) { f.SplitBody(f.Global()) }},
		{"at %start: an operand is missing", func(f *ir.Function) { start(f).SetOperand(0, nil) }},
		{"br can only lead to a block", func(f *ir.Function) { f.Entry().Last().SetOperand(0, one) }},
		{"more instructions follow it", insert(ir.Props{Op: ir.Unreachable}, ir.Void)},
		{"add cannot have 1 operands", insert(ir.Props{Op: ir.Add}, ir.I32, one)},
		{"the operands of add must have the type i64", insert(ir.Props{Op: ir.Add}, ir.I64, one, one)},
		{"icmp has no condition oeq", insert(ir.Props{Op: ir.ICmp, Pred: ir.FloatOEQ}, ir.I1, one, one)},
		{"power of two, not 0", insert(ir.Props{Op: ir.Load}, ir.I32, null)},
		{"inline assembly can only be called", insert(ir.Props{Op: ir.Freeze}, null.Type(), &ir.InlineAsm{})},
	} {
		f := body(t, loop)
		test.edit(f)
		if err := ir.Verify(f); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}
