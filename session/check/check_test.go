package check_test

import (
	"fmt"
	"strings"
	"testing"

	"wavestep/ir/launch"
	"wavestep/session/check"
	"wavestep/session/pipeline"
)

const irOnly, withBackEnd = false, true

func run(t testing.TB, text, bugs string, backEnd bool, request check.Request) *check.Report {
	t.Helper()
	config := pipeline.DefaultConfig()
	config.Backend = backEnd
	if err := config.Set("bugs", bugs); err != nil {
		t.Fatal(err)
	}
	p, err := pipeline.Open(pipeline.Input{Name: "test.ll", Text: text}, config)
	if err != nil {
		t.Fatal(err)
	}
	report, err := check.Run(t.Context(), p, request)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func describe(f *check.Finding) string {
	if f == nil {
		return "no finding"
	}
	e := f.Run.Timeline.Event(f.Seq)
	return fmt.Sprintf("%v %s %v %s: %s: %s", f.Run.Function.Global(), e.Pass, e.Kind, e.Rule, f.Input, f.Problem)
}

// Of the three divisions, only the middle one can meet the bug.
const quotients = `
define i32 @quotients(i8 %a, i8 %b) {
  %x = sext i8 %a to i32
  %y = sext i8 %b to i32
  %first = srem i32 %x, %y
  %middle = sdiv i32 %x, %y
  %last = udiv i32 %middle, %y
  %sum = add i32 %first, %middle
  %r = xor i32 %sum, %last
  ret i32 %r
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i8 %a, i8 %b) {
  %r = call i32 @quotients(i8 %a, i8 %b)
  store i32 %r, ptr addrspace(1) %out
  ret void
}
define void @unused() {
  ret void
}`

func launchOf(items uint32, args ...launch.Arg) []launch.Launch {
	return []launch.Launch{{Kernel: "k", Grid: []uint32{items}, Group: []uint32{items}, Args: args}}
}

func TestBlamesTheRewriteInTheCallee(t *testing.T) {
	request := check.Request{Launches: launchOf(1, launch.Arg{Size: 4}, launch.Arg{Kind: launch.Value, Data: []byte{0x80}}, launch.Arg{Kind: launch.Value, Data: []byte{0xff}})}
	f := run(t, quotients, "div-narrow-sign", irOnly, request).Finding
	if want := "@quotients amdgpu-codegenprepare rewrite div32: launch 1, of @k: memory at %out was 128 and is now -128"; describe(f) != want {
		t.Fatalf("got %s, want %s", describe(f), want)
	}
	if subject := f.Run.Timeline.Event(f.Seq).Subject; f.Run.Function.Value(subject.ID).Pos().Line != 6 {
		t.Errorf("blames %v, want %%middle", f.Run.Function.Value(subject.ID))
	}
	report := run(t, quotients, "none", irOnly, request)
	if covered := report.Functions; !report.Complete() || !covered[0].Executed || !covered[1].Executed || covered[2].Executed || covered[2].Gap != "no launch runs it" {
		t.Errorf("got %+v", covered)
	}
}

func TestSaysWhatItCouldNotExecute(t *testing.T) {
	for body, want := range map[string]string{
		`call void asm sideeffect "s_nop 0", ""()`:         "inline assembly",
		"%p = inttoptr i64 64 to ptr\nstore i32 0, ptr %p": "unmapped address",
		"br label %l\nl: br label %l\nx:":                  "the loop is endless",
	} {
		report := run(t, "define void @f() {\n"+body+"\nret void\n}", "none", irOnly, check.Request{})
		if f := report.Functions[0]; report.Finding != nil || report.Complete() || f.Executed || !strings.Contains(f.Gap, want) {
			t.Errorf("%s: got %+v, want %s", body, f, want)
		}
	}
}

func TestNoAlarmOnWhatTheIRAllows(t *testing.T) {
	for name, text := range map[string]string{
		"an approximation that steers a branch": `define i32 @f(float %a, float %b) {
  %q = fdiv float %a, %b, !fpmath !{float 2.5}
  %bits = bitcast float %q to i32
  %odd = trunc i32 %bits to i1
  br i1 %odd, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 2
}`,
		"an error that cancellation magnifies": `define float @f(float %a, float %b) {
  %q = fdiv float %a, %b, !fpmath !{float 2.5}
  %back = fmul float %q, %b
  %r = fsub float %back, %a
  ret float %r
}`,
		"an approximate exponential": `define float @f(float %x) {
  %far = fmul float %x, -7.0
  %r = call afn float @llvm.exp.f32(float %far)
  ret float %r
}`,
		"a vector of three at the end of its object": `@three = addrspace(3) global [3 x i16] poison, align 8
define i16 @f(<3 x i16> %v, i1 %store) {
  br i1 %store, label %yes, label %no
yes:
  %four = shufflevector <3 x i16> %v, <3 x i16> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  store <4 x i16> %four, ptr addrspace(3) @three, align 8
  br label %no
no:
  %r = load i16, ptr addrspace(3) @three
  ret i16 %r
}`,
		"a return before a barrier": `@slots = addrspace(3) global [64 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="96,96" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %stays = icmp ult i32 %id, 40
  br i1 %stays, label %work, label %done
work:
  %own = getelementptr i32, ptr addrspace(3) @slots, i32 %id
  store i32 %id, ptr addrspace(3) %own
  call void @llvm.amdgcn.s.barrier()
  %other = xor i32 %id, 1
  %theirs = getelementptr i32, ptr addrspace(3) @slots, i32 %other
  %r = load i32, ptr addrspace(3) %theirs
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %at
  br label %done
done:
  ret void
}`,
		"variables, one of them an address": `@count = addrspace(1) global i8 3
@where = addrspace(1) global ptr addrspace(1) @count
@0 = addrspace(1) global i32 0
define void @f(i8 %x) {
  %p = load ptr addrspace(1), ptr addrspace(1) @where
  store i8 %x, ptr addrspace(1) %p
  store i8 %x, ptr addrspace(1) @0
  ret void
}`,
		"a bfloat denormal, which the mode for floats flushes": `define bfloat @f(bfloat %x, bfloat %y) "denormal-fp-math-f32"="preserve-sign" {
  %r = fadd bfloat %x, %y
  ret bfloat %r
}`,
		"one instruction that becomes a long loop": `define i640 @f(i640 %x) {
  %r = urem i640 %x, 1000003
  ret i640 %r
}`,
		"pointers that must not alias": `define i32 @f(ptr addrspace(5) noalias %out, ptr addrspace(5) %in) {
  store i32 7, ptr addrspace(5) %out
  %r = load i32, ptr addrspace(5) %in
  ret i32 %r
}`,
		"an address that inlining moves": `define i32 @g() alwaysinline {
  %slot = alloca i32, addrspace(5)
  %r = ptrtoint ptr addrspace(5) %slot to i32
  ret i32 %r
}
define i32 @f(i32 range(i32 1, 9) %n) {
  %room = alloca i32, i32 %n, addrspace(5)
  %r = call i32 @g()
  ret i32 %r
}`,
	} {
		if report := run(t, text, "none", withBackEnd, check.Request{}); report.Finding != nil || !report.Functions[0].Executed {
			t.Errorf("%s: %s, %+v", name, describe(report.Finding), report.Functions)
		}
	}
}
