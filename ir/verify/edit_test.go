package verify_test

import (
	"strings"
	"testing"

	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/verify"
)

func sample(t *testing.T) *ir.Function {
	t.Helper()
	m, err := parse.Module("in.ll", `define i32 @f(i32 %n) {
		%start = add i32 %n, 1
		br label %done
	done:
		ret i32 %start
	}`)
	if err != nil {
		t.Fatal(err)
	}
	f, err := m.Globals[0].Body()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// The faults that text can spell are in testdata. These only a pass can make.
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
		{"which belongs to @f", func(f *ir.Function) { start(f).SetOperand(0, sample(t).Args()[0]) }},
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
		f := sample(t)
		test.edit(f)
		if err := verify.Function(f); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}
