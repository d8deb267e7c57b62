package analysis

import (
	"strings"
	"testing"

	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/trace"
)

// function reads the first definition of a module.
func function(t *testing.T, text string) *ir.Function {
	t.Helper()
	module, err := parse.Module("test.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	for g := range module.Definitions() {
		f, err := g.Body()
		if err != nil {
			t.Fatal(err)
		}
		return f
	}
	t.Fatal("the module defines no function")
	return nil
}

func named[V ir.Local](t *testing.T, f *ir.Function, name string) V {
	t.Helper()
	for id := 1; id < f.NumIDs(); id++ {
		if v, ok := f.Value(trace.ID(id)).(V); ok && v.Name().Text == name {
			return v
		}
	}
	t.Fatalf("nothing is named %%%s", name)
	panic("unreachable")
}

// events returns the text of what act reports.
func events(f *ir.Function, act func()) string {
	rec := trace.NewRecorder()
	f.Record(rec)
	act()
	var text string
	for _, event := range rec.Timeline().Events() {
		text += event.Kind.String() + " " + event.Detail().String() + "\n"
	}
	return text
}

const kernelStart = `define amdgpu_kernel void @f(i1 %same, i32 %n, ptr addrspace(1) %p) {
entry:
  %d.id = call i32 @llvm.amdgcn.workitem.id.x()
  %d.c = icmp eq i32 %d.id, %n
`

// In these functions, exactly the values whose names start with "d." are divergent.
var uniformityCases = map[string]string{
	"sources": `define void @f(ptr %d.flat, ptr addrspace(1) inreg %p, ptr addrspace(5) inreg %stack) {
  %global = load i32, ptr addrspace(1) %p
  %d.private = load i32, ptr addrspace(5) %stack
  %d.atomic = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  %d.call = call i32 @g()
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %d.call)
  %scalar = call i32 asm "", "=s,v"(i32 %d.call)
  %d.pair = call { i32, i32 } asm "", "=v,={s4}"()
  %d.vector = extractvalue { i32, i32 } %d.pair, 0
  %second = extractvalue { i32, i32 } %d.pair, 1
  ret void
}
declare i32 @g()`,
	"group shape": `define amdgpu_kernel void @f() !reqd_work_group_size !{i32 128, i32 2, i32 1} {
  %d.x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %wave = lshr i32 %d.x, 6
  %d.quarter = lshr i32 %d.x, 4
  ret void
}`,
	"joins": kernelStart + `  br i1 %d.c, label %then, label %join
then:
  br i1 %same, label %inner, label %rejoin
inner:
  br label %rejoin
rejoin:
  %inside = phi i32 [ 1, %then ], [ 2, %inner ]
  br label %join
join:
  %d.merged = phi i32 [ %inside, %rejoin ], [ 0, %entry ]
  %agreed = phi i32 [ %n, %rejoin ], [ %n, %entry ]
  ret void
}`,
	"lanes leave a loop at different times": kernelStart + `  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, 1
  br i1 %same, label %exit, label %latch
latch:
  br i1 %d.c, label %exit, label %loop
exit:
  %d.way = phi i32 [ 1, %loop ], [ 2, %latch ]
  %d.count = add i32 %next, 0
  %unrelated = add i32 %n, 0
  ret void
}`,
	"only some lanes meet a uniform exit": kernelStart + `  br label %loop
loop:
  %d.way = phi i32 [ 0, %entry ], [ 1, %left ], [ 2, %right ]
  %i = add i32 %n, 1
  br i1 %d.c, label %left, label %right
left:
  br i1 %same, label %exit, label %loop
right:
  br label %loop
exit:
  %d.seen = add i32 %i, 0
  ret void
}`,
	"lanes meet again inside a loop": kernelStart + `  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %d.c, label %then, label %latch
then:
  br label %latch
latch:
  %next = add i32 %i, 1
  br i1 %same, label %exit, label %loop
exit:
  %count = add i32 %next, 0
  ret void
}`,
	"lanes enter a loop at two blocks": kernelStart + `  br i1 %d.c, label %a, label %b
a:
  %d.x = add i32 %n, 1
  br label %b
b:
  br i1 %same, label %a, label %exit
exit:
  %after = add i32 %n, 2
  ret void
}`,
	"a wave enters such a loop together": kernelStart + `  br i1 %same, label %a, label %b
a:
  %x = phi i32 [ 0, %entry ], [ %y, %b ]
  br label %b
b:
  %y = phi i32 [ 1, %entry ], [ %x, %a ]
  br label %a
}`,
}

func TestUniformity(t *testing.T) {
	for name, text := range uniformityCases {
		t.Run(name, func(t *testing.T) {
			f := function(t, text)
			u := NewUniformity(NewCFG(f))
			for id := 1; id < f.NumIDs(); id++ {
				v := f.Value(trace.ID(id))
				if name := v.Name().Text; name != "" && u.Divergent(v) != strings.HasPrefix(name, "d.") {
					t.Errorf("%v is %s", v, u.Explain(v))
				}
			}
		})
	}
}

func TestDivergentControlFlow(t *testing.T) {
	f := function(t, uniformityCases["lanes leave a loop at different times"])
	u := NewUniformity(NewCFG(f))
	for name, want := range map[string][2]bool{"loop": {false, false}, "latch": {true, false}, "exit": {false, true}} {
		b := named[*ir.Block](t, f, name)
		if got := [2]bool{u.DivergentBranch(b), u.DivergentJoin(b)}; got != want {
			t.Errorf("%v: divergent branch and join are %v, want %v", b, got, want)
		}
	}
	for _, use := range named[*ir.Inst](t, f, "next").Uses() {
		if want := use.User.Name().Text == "d.count"; u.divergentUse(use) != want {
			t.Errorf("the use in %v should be divergent: %v", use.User, want)
		}
	}
}

func TestQueriesReport(t *testing.T) {
	f := function(t, uniformityCases["joins"])
	cfg := NewCFG(f)
	got := events(f, func() {
		NewUniformity(cfg).QueryDivergent(named[*ir.Inst](t, f, "d.c"))
	})
	want := "uniform.query %d.c is divergent: depends on %d.id, the work-item ID\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
