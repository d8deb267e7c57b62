package opt_test

import (
	"fmt"
	"strings"
	"testing"

	"wavestep/backend/opt/internal/deadstores"
	"wavestep/backend/opt/internal/forward"
	"wavestep/backend/opt/internal/hoistloads"
	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/trace"
	"wavestep/ir/verify"
)

type stage func(*ir.Function, func(*ir.Inst) bool)

// kernel has a place for a body, in which "G" stands for a pointer to global memory.
const kernel = `target triple = "amdgcn-amd-amdhsa"
@table = addrspace(4) constant [2 x i32] [i32 1, i32 2]
declare void @unknown()
declare void @reader() memory(read)
declare void @use(...) memory(none) nounwind willreturn
define amdgpu_kernel void @f(G %%p, G %%q, G noalias %%only, G noalias readonly %%fixed, i1 %%c, i32 %%n) {
entry:
  %%slot = alloca i32, addrspace(5)
%s
  ret void
}`

const (
	barrier = "call void @llvm.amdgcn.s.barrier()\n"
	// loop has a place for what it holds, with the counter %i.
	loop = "br label %%head\nhead:\n%%i = phi i32 [0, %%entry], [%%next, %%latch]\n%s\nbr label %%latch\nlatch:\n" +
		"%%next = add nsw i32 %%i, 1\n%%more = icmp slt i32 %%next, %%n\nbr i1 %%more, label %%head, label %%done\ndone:\n"
	branch = "br i1 %%c, label %%then, label %%else\nthen:\n%s\nbr label %%join\nelse:\n%s\nbr label %%join\njoin:\n"
)

func kernelWith(t *testing.T, body string) *ir.Function {
	t.Helper()
	module, err := parse.Module("test.ll", strings.ReplaceAll(fmt.Sprintf(kernel, body), "G ", "ptr addrspace(1) "))
	if err != nil {
		t.Fatal(err)
	}
	f, err := module.Lookup(ir.Name{Text: "f"}).Body()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// verdicts runs a stage, and returns its decisions in words, and whether it changed the function.
func verdicts(t *testing.T, run stage, body string, skip map[trace.Decision]bool) (events []trace.Event, text string, changed bool) {
	t.Helper()
	f := kernelWith(t, body)
	rec, before := trace.NewRecorder(), f.String()
	rec.Skip = skip
	f.Record(rec)
	run(f, func(*ir.Inst) bool { return true })
	if err := verify.Function(f); err != nil {
		t.Fatalf("%v\n%v", err, f)
	}
	changed = f.String() != before
	timeline := rec.Timeline()
	for _, e := range timeline.Events() {
		if (e.Kind == trace.Rewrite || e.Kind == trace.Decline) && !e.Required {
			timeline.Goto(e.Seq)
			events, text = append(events, e), text+fmt.Sprintf("%v: %v\n", e.Kind, e.Detail())
		}
	}
	return events, text, changed
}

// expect holds the decisions on each body against a part of their wording. It then skips all rewrites, which must leave the function alone.
func expect(t *testing.T, run stage, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		events, text, changed := verdicts(t, run, c[0], nil)
		fires := strings.HasPrefix(c[1], "rewrite")
		if !strings.Contains(text, c[1]) || changed != fires || !fires && strings.Contains(text, "rewrite") {
			t.Errorf("for\n%s\ngot (changed: %v)\n%swant %q", c[0], changed, text, c[1])
		}
		skip := map[trace.Decision]bool{}
		for _, e := range events {
			skip[e.Decision()] = true
		}
		if _, _, changed := verdicts(t, run, c[0], skip); changed {
			t.Errorf("skipping every decision still changes\n%s", c[0])
		}
	}
}

func TestForwarding(t *testing.T) {
	const store, load = "store i32 %n, G %p\n", "%v = load i32, G %p\ncall void (...) @use(i32 %v)\n"
	const found = "rewrite: %v reads %n"
	twice := func(pointer, between string) string {
		return fmt.Sprintf("%%u = load i32, G %s\n%s%%v = load i32, G %[1]s\n", pointer, between)
	}
	expect(t, forward.Run, [][2]string{
		{store + fmt.Sprintf(branch, "store i32 0, G %only", "") + load, found},
		{store + fmt.Sprintf(branch, "store i32 0, G %q", "") + load, "changed at the store to %q"},
		{fmt.Sprintf(branch, store, "") + load, "changed at the store to %p"},
		{fmt.Sprintf(branch, "%u = load i32, G %p", "") + load, "no access that always comes first"},
		{store + fmt.Sprintf(loop, load+"store i32 0, G %only"), found},
		{store + fmt.Sprintf(loop, load+"store i32 %i, G %p"), "changed at the store to %p"},
		{store + "fence release\n" + load, found},
		{store + "fence acquire\n" + load, "changed at the fence"},
		{store + "call void @reader()\n" + load, found},
		{store + "call void @unknown()\n" + load, "changed at the call to @unknown"},
		{store + "%a = atomicrmw add G %only, i32 1 monotonic\n" + load, found},
		{store + "%a = atomicrmw add G %q, i32 1 monotonic\n" + load, "changed at %a"},
		{store + "%a = load atomic i32, G %only acquire, align 4\n" + load, "changed at %a"},
		{"store volatile i32 %n, G %p\n" + load, "is volatile or atomic"},
		{"%u = load i32, G %p, !range !{i32 0, i32 9}\n" + load, "%u promises more"},
		{"store <2 x float> <float 1.0, float 2.0>, G %p\n%h = getelementptr i8, G %p, i32 4\n%v = load i32, G %h", "rewrite: %v reads bits of"},
		{"store i64 7, G %p\n%h = getelementptr i8, G %p, i32 2\n%v = load i32, G %h", "is no element"},
		{"store i16 7, G %p\n" + load, "changed at the store to %p"},
		// noalias says nothing of other work-items, which matter if the kernel writes there at all.
		{twice("%only", barrier), "rewrite: %v reads %u"},
		{twice("%only", barrier) + "store i32 0, G %only", "changed at the call to @llvm.amdgcn.s.barrier"},
		{twice("%only", barrier) + "fence acquire", "changed at the call to @llvm.amdgcn.s.barrier"},
		{twice("%only", "call void @unknown()\n"), "changed at the call to @unknown"},
		{twice("%fixed", "call void @unknown()\n"), "rewrite: %v reads %u"},
		{"store i32 %n, ptr addrspace(5) %slot\ncall void @unknown()\n%v = load i32, ptr addrspace(5) %slot", found},
	})
}

func TestForwardingSpreadsNoPoison(t *testing.T) {
	f := kernelWith(t, `%padded = insertelement <4 x i32> poison, i32 %n, i32 2
		store <4 x i32> %padded, G %p
		%high = getelementptr i8, G %p, i32 8
		%v = load <2 x i32>, G %high
		store <2 x i32> %v, G %q`)
	forward.Run(f, func(*ir.Inst) bool { return true })
	if text := f.String(); strings.Contains(text, "load") || strings.Contains(text, "x i64>") {
		t.Errorf("the load should give way to the lanes, and to no wider integer:\n%s", text)
	}
}

func TestHoistingLoads(t *testing.T) {
	const load, moves = "%a = getelementptr i32, G %p, i32 %n\n%v = load i32, G %a\n", "rewrite: %v reads the same"
	in := func(body string) string { return fmt.Sprintf(loop, body) }
	expect(t, hoistloads.Run, [][2]string{
		{in(load + "store i32 %v, G %only"), moves},
		{in(load + "store i32 %v, G %q"), "may change at the store to %q"},
		{in(load + "%b = getelementptr i32, G %p, i32 %i\nstore i32 %v, G %b"), "may change at the store to %b"},
		{"%a = getelementptr i32, G %p, i32 %n\n" + in("%v = load i32, G %a\n%b = getelementptr i32, G %a, i32 1\nstore i32 %v, G %b"), moves},
		{in(load+barrier) + "store i32 0, G %q", "may change at the call to @llvm.amdgcn.s.barrier"},
		{in(load+barrier) + "store i32 0, G %only", moves},
		{in("%v = load volatile i32, G %p"), "volatile or atomic"},
		{in("%v = load atomic i32, G %p monotonic, align 4"), "volatile or atomic"},
		{in(fmt.Sprintf(branch, load, "")), "it may never run"},
		{in(fmt.Sprintf(branch, "", "") + load), moves},
		{in("br i1 %c, label %done, label %on\non:\n" + load), "it may never run"},
		{in("call void @unknown()\n%v = load i32, G %fixed"), "because of the call to @unknown"},
		{in(fmt.Sprintf(branch, "%v = load i32, ptr addrspace(4) @table", "")), moves},
		{in(fmt.Sprintf(branch, "%v = load <3 x i32>, ptr addrspace(4) @table, align 4", "")), "it may never run"},
		{in("%v = load <32 x i32>, G %p"), "at most 64 bytes"},
	})
}

func TestDeadStores(t *testing.T) {
	const store, dies = "store i32 %n, G %p\n", "rewrite: the store to %p is overwritten"
	expect(t, deadstores.Run, [][2]string{
		{store + "load i32, G %only\nstore i64 0, G %p", dies},
		{store + "store i16 0, G %p", "on some path nothing overwrites"},
		{store + fmt.Sprintf(branch, store, store), dies},
		{store + fmt.Sprintf(branch, store, ""), "on some path nothing overwrites"},
		{store + fmt.Sprintf(loop, "load i32, G %only") + store, dies},
		{fmt.Sprintf(loop, "%a = getelementptr i32, G %p, i32 %i\nstore i32 0, G %a") + "store i32 1, G %a", "on some path nothing overwrites"},
		{store + "%v = load i8, G %q\n" + store, "seen at %v"},
		{store + "call void @reader()\n" + store, "seen at the call to @reader"},
		{store + "fence release\n" + store, "seen at the fence"},
		{store + "store volatile i32 0, G %only\n" + store, "seen at the store to %only"},
		{"store i32 0, G %only\n" + barrier + "store i32 1, G %only", "seen at the call to @llvm.amdgcn.s.barrier"},
		{"store volatile i32 0, G %p\n" + store, "on some path nothing overwrites"},
		{"store i32 0, ptr addrspace(5) %slot\n" + barrier, "rewrite: the store to %slot is never read"},
	})
}
