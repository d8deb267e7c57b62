package ir_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/trace"
)

// body returns the first function that a text defines.
func body(t rapid.TB, text string) *ir.Function {
	t.Helper()
	m, err := parse.Module("test.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	f, err := slices.Collect(m.Definitions())[0].Body()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

const loop = `
define i32 @f(i32 %n, i32) {
entry:
  %start = add i32 %n, %0
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %1, %loop ]
    #dbg_value(i32 %i, !0, !DIExpression(), !0)
  %1 = mul i32 %i, %i
    #dbg_value(!DIArgList(i32 %1, i32 %start), !0, !DIExpression(), !0)
  %more = icmp ult i32 %1, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %1
}
!0 = !{}`

// snapshot spells all that undoing must restore. It also checks that use lists
// mirror operands, and that each block knows its order and its phis.
func snapshot(t *rapid.T, f *ir.Function) string {
	var text strings.Builder
	text.WriteString(f.String())
	operands := map[ir.Use]ir.Value{}
	for _, fn := range f.WithParts() {
		for b := range fn.Blocks() {
			want := b.First()
			for phi := range b.Phis() {
				want = phi.Next()
			}
			if b.FirstNonPhi() != want {
				t.Fatalf("%v is wrong about where its phis end", b)
			}
		}
		for inst := range fn.Insts() {
			fmt.Fprintln(&text, inst.ID(), inst.Text())
			if next := inst.Next(); next != nil && (!inst.Precedes(next) || next.Precedes(inst) || next.Prev() != inst) {
				t.Fatalf("%v and %v are out of order", inst, next)
			}
			for index, v := range inst.Operands() {
				if _, ok := v.(ir.Local); ok {
					operands[ir.Use{User: inst, Index: index}] = v
				}
			}
		}
	}
	for id := 1; id < f.NumIDs(); id++ {
		v := f.Value(trace.ID(id))
		for _, use := range v.Uses() {
			if operands[use] != v {
				t.Fatalf("%v lists a use by %v that is none", v, use.User)
			}
			delete(operands, use)
		}
	}
	if len(operands) > 0 {
		t.Fatalf("uses are missing from their lists: %v", operands)
	}
	return text.String()
}

// editOnce applies one primitive at random. The result need not be valid IR.
func editOnce(t *rapid.T, f *ir.Function) {
	insts := slices.Collect(f.Insts())
	inst := rapid.SampledFrom(insts).Draw(t, "instruction")
	other := rapid.SampledFrom(insts).Draw(t, "other")
	values := []ir.Value{ir.ConstInt(ir.I32, 7), f.Args()[0]}
	for _, v := range insts {
		if v.Type() == ir.I32 {
			values = append(values, v)
		}
	}
	value := rapid.SampledFrom(values).Draw(t, "value")
	isPhi, computes := inst.Op == ir.Phi, inst.Type() == ir.I32
	switch kind := rapid.IntRange(0, 11).Draw(t, "edit"); {
	case kind == 0 && !inst.Op.IsTerminator():
		inst.Erase()
		if other.Type() != ir.Void && other != inst {
			ir.Inherit(other, inst)
		}
	case kind == 1 && !inst.Op.IsTerminator():
		inst.Move(ir.Before(other))
	case kind == 2 && computes && inst.NumOperands() > 0:
		inst.SetOperand(0, value)
	case kind == 3 && computes:
		ir.ReplaceUses(inst, value)
	case kind == 4 && computes:
		props := inst.Props()
		props.Flags ^= ir.NSW
		inst.SetProps(props)
	case kind == 5 && isPhi:
		inst.AddIncoming(value, other.Block())
		inst.SetIncoming(0, other.Block())
	case kind == 6 && isPhi && inst.NumOperands() > 0:
		inst.RemoveIncoming(0)
	case kind == 7:
		head := inst.Block()
		ir.Insert(ir.AtEnd(head), f.NewInst(ir.Props{Op: ir.Br}, ir.Void, ir.SplitBlock(inst, "tail")))
	case kind == 8:
		b := f.NewBlock("")
		f.InsertBlock(b, inst.Block().Next())
		ir.Insert(ir.AtEnd(b), f.NewInst(ir.Props{Op: ir.Ret}, ir.Void, value))
	case kind == 9 && inst.Block() != f.Entry() && len(inst.Block().Uses()) == 0:
		inst.Block().Erase()
	case kind == 10:
		inst.AddRecord("dbg_value", []ir.Metadata{ir.MDValue{Value: value}})
	default:
		ir.Insert(ir.Before(inst), f.NewInst(ir.Props{Op: ir.Xor}, ir.I32, value, value))
	}
}

func TestEditsUndoAndRedoExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, rec := body(t, loop), trace.NewRecorder()
		f.Record(rec)
		seqs, states := []trace.Seq{trace.NoEvent}, []string{snapshot(t, f)}
		edited := f
		for range rapid.IntRange(1, 25).Draw(t, "edits") {
			rec.Say(trace.Visit, trace.Ref{}, "one more edit")
			if edited == f && rapid.IntRange(0, 15).Draw(t, "split") == 15 {
				edited = f.SplitBody(f.Global())
			} else {
				editOnce(t, edited)
			}
			seqs, states = append(seqs, rec.Latest()), append(states, snapshot(t, f))
		}
		timeline := rec.Timeline()
		for _, step := range rapid.SliceOfN(rapid.IntRange(0, len(seqs)-1), 1, 20).Draw(t, "jumps") {
			timeline.Goto(seqs[step])
			if got := snapshot(t, f); got != states[step] {
				t.Fatalf("after edit %d the function was:\n%s\nbut going there gives:\n%s", step, states[step], got)
			}
		}
	})
}
