package check_test

import (
	"regexp"
	"strings"
	"testing"

	"wavestep/ir/launch"
	"wavestep/samples"
	"wavestep/session/check"
	"wavestep/session/compiler"
)

// The only result is in a variable.
const fusable = `@total = addrspace(1) global [96 x i32] zeroinitializer
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %first = add i32 %x, %id
  %sum = add i32 %first, %x
  %masked = and i32 %sum, 48
  %both = or i32 %masked, %x
  %r = mul i32 %both, %x
  %to = getelementptr i32, ptr addrspace(1) @total, i32 %id
  store i32 %r, ptr addrspace(1) %to
  ret void
}`

func TestBlameInMachineCode(t *testing.T) {
	for _, test := range []struct{ right, wrong, want string }{
		{"no such text", "", "no finding"},
		{"v_add3_u32", "v_xad_u32", "combine rewrite .*in machine code, @total.* as v_add3_u32$"},
		{"v_and_or_b32", "v_or3_b32", "combine rewrite .*in machine code, @total.* as v_and_or_b32$"},
		{"s_waitcnt vmcnt(0)", "s_nop 0", "wait pass.begin .*needs s_waitcnt"},
		{"v_mul_lo_u32", "v_mul_hi_u32", "select pass.begin .*the cause may lie at another event"},
		{"global_store_dword", "; ", "select pass.begin .*@total"},
	} {
		f := run(t, fusable, "none", withBackEnd, check.Miscompiling(test.right, test.wrong)).Finding
		got := describe(f)
		if f != nil {
			got += ": " + f.Run.Timeline.Event(f.Seq).Detail().String()
		}
		if f != nil && (f.Execution == nil || f.Execution.Input != f.Input || strings.Contains(f.Execution.Assembly, test.right)) {
			t.Errorf("%s for %s: the finding lacks the wrong code with its input", test.wrong, test.right)
		}
		if !regexp.MustCompile(test.want).MatchString(got) {
			t.Errorf("%s for %s: got %s, want %s", test.wrong, test.right, got, test.want)
		}
	}
}

func TestFloatModesAndEstimatesAreHeldToTheIR(t *testing.T) {
	const product = `define amdgpu_kernel void @k(ptr addrspace(1) %p, float %a, float %b) "denormal-fp-math"="positive-zero,positive-zero" {
  %m = fmul float %a, %b
  store float %m, ptr addrspace(1) %p
  ret void
}`
	if report := run(t, product, "none", withBackEnd, check.Request{}); report.Finding != nil || !report.Complete() {
		t.Errorf("%s, %+v", describe(report.Finding), report.Functions)
	}
	flushing := check.Miscompiling("denorm_mode_32 3", "denorm_mode_32 0")
	if got := describe(run(t, product, "none", withBackEnd, flushing).Finding); !strings.Contains(got, "is now -0") {
		t.Errorf("with a mode that keeps the sign: %s", got)
	}

	function := func(body string) string { return "define double @f(double %x) {\n%r = " + body + "\nret double %r\n}" }
	quotient, estimate := function("fdiv double 1.0, %x"), function("call double @llvm.amdgcn.rcp(double %x)")
	for _, test := range []struct {
		before, after string
		wrong         bool
	}{{quotient, estimate, true}, {estimate, quotient, false}} {
		stage := compiler.Stage{Pass: "p", Changed: []string{"f"}, Text: func() (string, error) { return test.after, nil }}
		f := run(t, test.before, "none", irOnly, check.Request{Foreign: &compiler.Foreign{Stages: []compiler.Stage{stage}}}).Finding
		if (f != nil) != test.wrong || f != nil && f.Kind != check.WrongResult {
			t.Errorf("%s to %s: got %+v", test.before, test.after, f)
		}
	}
}

func TestFindingsHaveAKind(t *testing.T) {
	function := func(body string) string { return "define i8 @f(i8 %x) {\n" + body + "\n}" }
	for body, want := range map[string]check.Kind{
		"ret i8 0":    check.WrongResult,
		"unreachable": check.Fault,
		"br label %again\nagain:\nbr label %again": check.Hang,
	} {
		stage := compiler.Stage{Pass: "p", Changed: []string{"f"}, Text: func() (string, error) { return function(body), nil }}
		request := check.Request{Foreign: &compiler.Foreign{Stages: []compiler.Stage{stage}}, Limits: launch.Limits{Steps: 300_000}}
		if f := run(t, function("ret i8 %x"), "none", irOnly, request).Finding; f == nil || f.Kind != want {
			t.Errorf("%s: got %+v, want %s", body, f, want)
		}
	}
	sample, _ := samples.Lookup("out-arg-return-attrs")
	if f := run(t, sample.Text, sample.Name, irOnly, check.Request{}).Finding; f == nil || f.Kind != check.InvalidIR {
		t.Errorf("got %+v", f)
	}
}

func TestWhatTheIRLeavesOpenIsNoAlarm(t *testing.T) {
	atomicSum := func(hint string) string {
		return `define void @f(ptr addrspace(1) %p) "target-cpu"="gfx942" {
  store float 0.0, ptr addrspace(1) %p
  %old = atomicrmw fadd ptr addrspace(1) %p, float 0x3800000000000000 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{}` + hint + "\nret void\n}"
	}
	for name, text := range map[string]string{
		"a clamped root of a negative number": "define float @f(float %x) {\n%r = call float @llvm.amdgcn.rsq.clamp(float %x)\nret float %r\n}",
		"a denormal sum in memory":            atomicSum(""),
		"a denormal that memory need not flush": `define void @f(ptr addrspace(1) %p) "target-cpu"="gfx1200" "denormal-fp-math-f32"="preserve-sign" {
  store float 0x3810000000000000, ptr addrspace(1) %p
  %old = atomicrmw fadd ptr addrspace(1) %p, float 0x3800000000000000 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{}
  ret void
}`,
		"one that may be flushed": atomicSum(", !amdgpu.ignore.denormal.mode !{}"),
		"a resource with no format": `define float @f(<4 x i32> inreg %resource) {
  %r = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %resource, i32 0, i32 0, i32 0)
  ret float %r
}`,
		"a matrix with lanes off": `define amdgpu_kernel void @k(ptr addrspace(1) %p) "target-cpu"="gfx90a" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <4 x float>, ptr addrspace(1) %p, i32 %id
  %r = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float 2.0, float 3.0, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  store <4 x float> %r, ptr addrspace(1) %own
  ret void
}`,
		"a rounding that overflows": "define i32 @f(float %x) {\n%r = call i32 @llvm.lrint.i32.f32(float %x)\nret i32 %r\n}",
		"a zero written over poison": `@v = addrspace(1) global i32 poison
define amdgpu_kernel void @k() {
  store i32 0, ptr addrspace(1) @v
  ret void
}`,
		"a flat pointer taken for a global one": `define void @f(ptr %p) {
  %global = addrspacecast ptr %p to ptr addrspace(1)
  %flat = addrspacecast ptr addrspace(1) %global to ptr
  store i32 1, ptr %flat
  ret void
}`,
		"an object at address 0": `define amdgpu_kernel void @k(ptr addrspace(1) %out, i1 %c) {
  %object = alloca [40 x i32], addrspace(5)
  store volatile i32 1, ptr addrspace(5) %object
  %p = select i1 %c, ptr addrspace(5) null, ptr addrspace(5) %object
  %null = icmp eq ptr addrspace(5) %p, null
  store i1 %null, ptr addrspace(1) %out
  ret void
}`,
		"an input that was denied": `define i16 @f(i1 %c) "amdgpu-no-dispatch-ptr" {
  br i1 %c, label %read, label %done
read:
  %p = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %r = load i16, ptr addrspace(4) %p
  ret i16 %r
done:
  %wide = zext i1 %c to i16
  ret i16 %wide
}`,
		"an input that a kernel always has": `define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-no-workgroup-id-x" {
  %id = call i32 @llvm.amdgcn.workgroup.id.x()
  store i32 %id, ptr addrspace(1) %out
  ret void
}`,
		"a call that disagrees with its callee": `declare void @g(i32)
define void @f(i1 %c, i32 %x) {
  br i1 %c, label %call, label %done
call:
  call void @g(i32 inreg %x)
  ret void
done:
  ret void
}`,
		"a refused function beside it": "define ghccc void @refused() {\nret void\n}\ndefine i8 @f(i8 %x) {\nret i8 %x\n}",
	} {
		report := run(t, text, "none", withBackEnd, check.Request{})
		if last := report.Functions[len(report.Functions)-1]; report.Finding != nil || !last.Simulated {
			t.Errorf("%s: %s, %+v", name, describe(report.Finding), last)
		}
	}
}

func TestAccessesMayBeReorderedOnlyWhereScopesKeepThemApart(t *testing.T) {
	for scopes, blamed := range map[string]bool{"": true, ", !alias.scope !2, !noalias !2": false} {
		store, load := "store i32 77, ptr addrspace(1) %p"+scopes+"\n", "%r = load i32, ptr addrspace(1) %q"+scopes+"\n"
		function := func(body string) string {
			return "define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {\n" + body + "ret i32 %r\n}\n!0 = distinct !{!0}\n!1 = distinct !{!1, !0}\n!2 = !{!1}"
		}
		stage := compiler.Stage{Pass: "p", Changed: []string{"f"}, Text: func() (string, error) { return function(load + store), nil }}
		report := run(t, function(store+load), "none", irOnly, check.Request{Foreign: &compiler.Foreign{Stages: []compiler.Stage{stage}}})
		if (report.Finding != nil) != blamed {
			t.Errorf("with %q: %+v", scopes, report.Finding)
		}
	}
}

func TestOnlyCanonicalizeIsSureToQuietANaN(t *testing.T) {
	function := func(step string) string {
		return "define float @f() {\n%s = bitcast i32 2139095041 to float\n%n = " + step + "\n%r = call float @llvm.minnum.f32(float %n, float 2.0)\nret float %r\n}"
	}
	stage := compiler.Stage{Pass: "p", Changed: []string{"f"}, Text: func() (string, error) { return "define float @f() {\nret float 0x7FF8000000000000\n}", nil }}
	for step, blamed := range map[string]bool{"fmul float %s, 1.0": false, "call float @llvm.canonicalize.f32(float %s)": true} {
		report := run(t, function(step), "none", irOnly, check.Request{Foreign: &compiler.Foreign{Stages: []compiler.Stage{stage}}})
		if (report.Finding != nil) != blamed {
			t.Errorf("%s: %+v", step, report.Finding)
		}
	}
}

func TestAFunctionOfAnotherTypeIsNotCompared(t *testing.T) {
	stage := compiler.Stage{Pass: "swap", Changed: []string{"f"}, Text: func() (string, error) {
		return "define { i16, i8 } @f() {\nret { i16, i8 } { i16 2, i8 1 }\n}", nil
	}}
	report := run(t, "define { i8, i16 } @f() {\nret { i8, i16 } { i8 1, i16 2 }\n}", "none", irOnly,
		check.Request{Foreign: &compiler.Foreign{Stages: []compiler.Stage{stage}}})
	if report.Finding != nil || !strings.Contains(report.Functions[0].Gap, "its type is now { i16, i8 }") {
		t.Errorf("%+v, %+v", report.Finding, report.Functions)
	}
}

func TestALibraryCallMayBeReplacedOnlyByAPassThatKnowsIt(t *testing.T) {
	const call = "declare float @_Z4fabsf(float)\ndefine float @f(float %x) {\n%r = call float @_Z4fabsf(float %x)\nret float %r\n}"
	for pass, blamed := range map[string]bool{"amdgpu-simplifylib": false, "AddressSanitizerPass": false, "instcombine": true} {
		stage := compiler.Stage{Pass: pass, Changed: []string{"f"}, Text: func() (string, error) {
			return strings.Replace(call, "call float @_Z4fabsf", "call float @llvm.fabs", 1), nil
		}}
		report := run(t, call, "none", irOnly, check.Request{Foreign: &compiler.Foreign{Stages: []compiler.Stage{stage}}})
		if (report.Finding != nil) != blamed || !blamed && report.Complete() {
			t.Errorf("%s: %+v, %+v", pass, report.Finding, report.Functions)
		}
	}
}
