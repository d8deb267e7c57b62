package dump

import (
	"slices"
	"testing"
)

func texts(f *Function) (all []string) {
	for _, line := range f.Lines {
		all = append(all, line.Text)
	}
	return all
}

func TestIR(t *testing.T) {
	f := ParseIR(`define i32 @"a b"(ptr byval(%struct.s) %0, %struct.s %named, i32 %1) #0 {
  %3 = tail call i32 @g(i32 %1), !dbg !7, !range !2
    #dbg_value(i32 %3, !8, !DIExpression(), !7)
  switch i32 %3, label %"x: y" [
    i32 0, label %4
  ]

"x: y":                                           ; preds = %2
  call void @llvm.dbg.value(metadata i32 %3, metadata !8, metadata !DIExpression())
  ret i32 0
}
`)
	want := []string{"2:", "%3 = tail call i32 @g(i32 %1), !range !2", `switch i32 %3, label %"x: y" [ i32 0, label %4 ]`, `"x: y":`, "ret i32 0"}
	if got := texts(f); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if call := f.Lines[1]; call.Name() != "%3" || call.Opcode(false) != "call" || call.DebugID != "!7" || f.Lines[3].Name() != `%"x: y"` {
		t.Errorf("got %+v", f.Lines)
	}
	if name, args := FunctionName(f.Header), Arguments(f.Header); name != "a b" || !slices.Equal(args, []string{"%0", "%named", "%1"}) {
		t.Errorf("got %q with %q", name, args)
	}
}

func TestMIR(t *testing.T) {
	f := ParseMIR("# Machine code for function f: NoPHIs\nFrame Objects:\n  fi#0: size=32, align=4, at location [SP+8]\n\n" +
		"0B\tbb.0.entry:\n\t  successors: %bb.1(0x80000000); %bb.1(100.00%)\n" +
		"16B\t  undef %1.sub0:vreg_64 = nofpexcept V_ADD killed %0:vgpr_32(tied-def 0), debug-location !5 :: (load (s32) from %ir.p); C:\\a b.cl:3:7 @[ k.cl:9:1 ]\n" +
		"\t  DBG_VALUE $vgpr0, $noreg\n")
	want := []string{"bb.0.entry:  ; -> %bb.1", "undef %1.sub0:vreg_64 = nofpexcept V_ADD %0 :: (load (s32) from %ir.p)"}
	if got := texts(f); !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
	add := f.Lines[1]
	operands := []Operand{{Name: "%1", Sub: "sub0", Class: "vreg_64", Def: true, Undef: true}, {Name: "%0", Class: "vgpr_32"}}
	if add.Name() != "%1" || add.Opcode(true) != "V_ADD" || add.Source != (Location{`C:\a b.cl`, 3, 7, "k.cl:9:1 ]"}) || !slices.Equal(add.Registers, operands) {
		t.Errorf("got %+v", add)
	}
	if !slices.Equal(f.Frame, []FrameObject{{"fi#0", 32, 4, "SP+8"}}) {
		t.Errorf("the frame is %v", f.Frame)
	}
}

func TestDebugInfo(t *testing.T) {
	info := ParseDebugInfo(`!1 = !DIFile(filename: "k.cl", directory: "/src")
!2 = distinct !DISubprogram(name: "k", scope: !1, file: !1, line: 1)
!3 = !DILocation(line: 12, column: 5, scope: !2)
`)
	if got := info.Location("!3"); got != (Location{"k.cl", 12, 5, ""}) {
		t.Errorf("got %v", got)
	}
}
