package llvm

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/session/check"
	"wavestep/session/compiler"
	"wavestep/session/pipeline"
)

// rounds has a divergent loop and branch, a frame, a call and a variable.
const rounds = `
@calls = addrspace(1) global i32 5
define internal i32 @pick(i32 %i, i32 %x) noinline {
  %table = alloca [4 x i32], addrspace(5)
  store volatile <4 x i32> <i32 3, i32 5, i32 7, i32 11>, ptr addrspace(5) %table, align 4
  %j = and i32 %i, 3
  %at = getelementptr i32, ptr addrspace(5) %table, i32 %j
  %factor = load volatile i32, ptr addrspace(5) %at
  %bias = load i32, ptr addrspace(1) @calls
  %product = mul i32 %factor, %x
  %r = add i32 %product, %bias
  ret i32 %r
}
define amdgpu_kernel void @rounds(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %limit = and i32 %lane, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ %lane, %entry ], [ %y, %loop ]
  %y = call i32 @pick(i32 %i, i32 %x)
  %next = add i32 %i, 1
  %small = icmp ult i32 %y, 700
  %again = icmp ult i32 %i, %limit
  br i1 %again, label %loop, label %exit
exit:
  br i1 %small, label %write, label %end
write:
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  %z = xor i32 %y, 12345
  store i32 %z, ptr addrspace(1) %at
  br label %end
end:
  ret void
}`

func workOn(t *testing.T, name, text string, args ...string) compiler.Work {
	t.Helper()
	if _, err := exec.LookPath(llc); err != nil {
		t.Skip(err)
	}
	run, err := Compile(t.Context(), pipeline.Input{Name: name, Text: text}, Options{Config: pipeline.DefaultConfig(), LLC: llc, Args: args})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = run.Close() })
	work, err := run.Work()
	if err != nil {
		t.Fatal(err)
	}
	return work
}

func verdictOn(t *testing.T, work compiler.Work) *check.Verdict {
	t.Helper()
	var options check.Options
	if work.Pipeline.Module().Lookup(ir.Name{Text: "rounds"}) != nil {
		options.Launches = []launch.Launch{{Kernel: "rounds", Grid: []uint32{8}, Group: []uint32{8}, Args: []launch.Arg{{Size: 32}}}}
	}
	verdict, err := check.Work(t.Context(), work, options)
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

func TestEveryStateComputesWhatTheIRDoes(t *testing.T) {
	for _, args := range [][]string{{"-mcpu=gfx900"}, {"-mcpu=gfx1100", "-global-isel"}} {
		work := workOn(t, "rounds.ll", rounds, args...)
		if len(work.Foreign.MachineStages) < 20 {
			t.Errorf("%v: only %d states", args, len(work.Foreign.MachineStages))
		}
		for _, stage := range work.Foreign.MachineStages {
			if v := verdictOn(t, compiler.Work{Pipeline: work.Pipeline, Foreign: stage.Alone()}); !v.OK || len(v.Simulated) != 2 {
				t.Errorf("%v, after %s: %v", args, stage.Pass, v)
			}
		}
	}
}

func TestThePassThatSpoilsTheCodeIsNamed(t *testing.T) {
	work := workOn(t, "rounds.ll", rounds, "-mcpu=gfx900")
	stages := work.Foreign.MachineStages
	bad := slices.IndexFunc(stages, func(s compiler.MachineStage) bool { return s.Pass == "si-lower-control-flow" })
	work.Foreign.Assembly = strings.ReplaceAll(work.Foreign.Assembly, "0x3039", "0x3038")
	for i, stage := range stages[bad:] {
		stages[bad+i].Text = func(ctx context.Context) (string, error) {
			text, err := stage.Text(ctx)
			return strings.ReplaceAll(text, " 12345", " 12344"), err
		}
	}
	if v := verdictOn(t, work); v.Event == nil || v.Event.Pass != "si-lower-control-flow" || !strings.Contains(v.Event.Inst, "12344") || len(v.Suspects) != 1 {
		t.Errorf("got %v", v)
	}
	stages[bad-1].Text = func(context.Context) (string, error) { return "", errors.New("lost") }
	if v := verdictOn(t, work); len(v.Suspects) != 2 || v.Suspects[0].Pass != "phi-node-elimination" || !strings.Contains(v.Problem, "lost") {
		t.Errorf("without the state before, got %v", v)
	}
}

func TestNoStateRunsAheadOfItsPass(t *testing.T) {
	const clause = `define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %a = load i32, ptr addrspace(1) %p
  store i32 %a, ptr addrspace(1) %q
  ret void
}`
	for _, stage := range workOn(t, "clause.ll", clause, "-mcpu=gfx900").Foreign.MachineStages {
		if stage.Pass == "virtregrewriter" {
			return
		}
		if text, err := stage.Text(t.Context()); err != nil || !strings.Contains(text, ":vgpr_32 = ") {
			t.Errorf("after %s, no virtual register is left: %v", stage.Pass, err)
		}
	}
	t.Error("no register is ever assigned")
}

func TestAStateWaitsForItsCallersLoads(t *testing.T) {
	const early = `define void @f(<4 x i32> %resource, i32 %x, i32 %start) {
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %x, <4 x i32> %resource, i32 8192, i32 %start, i32 0)
  ret void
}`
	work := workOn(t, "early.ll", early, "-mcpu=gfx908")
	for _, stage := range work.Foreign.MachineStages {
		if v := verdictOn(t, compiler.Work{Pipeline: work.Pipeline, Foreign: stage.Alone()}); v.Event != nil || len(v.Simulated) == 0 {
			t.Errorf("after %s: %v", stage.Pass, v)
		}
	}
}

func TestADirectedRoundingIsExecutedBeforeItsModeIsSet(t *testing.T) {
	const upward = `define half @f(float %x) {
  %r = call half @llvm.fptrunc.round.f16.f32(float %x, metadata !"round.upward")
  ret half %r
}`
	work := workOn(t, "upward.ll", upward, "-mcpu=gfx900")
	if v := verdictOn(t, compiler.Work{Pipeline: work.Pipeline, Foreign: work.Foreign.MachineStages[0].Alone()}); !v.OK {
		t.Error(v)
	}
}

func TestSoundCodeIsComparedWithoutAlarm(t *testing.T) {
	for name, c := range map[string]struct{ triple, text string }{
		"a kernel outside HSA":   {"amdgcn--", rounds},
		"a function outside HSA": {"amdgcn--", "define i32 @f(i32 %a, i32 %b) {\n  %r = mul i32 %a, %b\n  ret i32 %r\n}"},
		"a shader": {"amdgcn-amd-amdpal", `define amdgpu_ps {float, i32, <2 x half>} @f(i32 inreg %a, <2 x float> %b, ptr addrspace(1) inreg %p, <2 x half> %c) {
  %x = extractelement <2 x float> %b, i32 1
  store float %x, ptr addrspace(1) %p
  %y = mul i32 %a, 5
  %r0 = insertvalue {float, i32, <2 x half>} poison, float %x, 0
  %r1 = insertvalue {float, i32, <2 x half>} %r0, i32 %y, 1
  %r2 = insertvalue {float, i32, <2 x half>} %r1, <2 x half> %c, 2
  ret {float, i32, <2 x half>} %r2
}`},
		"constant memory through a flat pointer": {"amdgcn-amd-amdhsa", `define i32 @f(ptr addrspace(4) %p) {
  %flat = addrspacecast ptr addrspace(4) %p to ptr
  %r = load volatile i32, ptr %flat, !noalias.addrspace !{i32 1, i32 4}
  ret i32 %r
}`},
		"booleans in memory": {"amdgcn-amd-amdhsa", `define i32 @f(ptr addrspace(1) %one, ptr addrspace(1) %three) {
  %a = load i1, ptr addrspace(1) %one
  %b = load <3 x i1>, ptr addrspace(1) %three
  %packed = bitcast <3 x i1> %b to i3
  %x = zext i1 %a to i32
  %y = zext i3 %packed to i32
  %r = sub i32 %x, %y
  ret i32 %r
}`},
		"a copy for amdgpu_gfx": {"amdgcn-amd-amdpal", `declare amdgpu_gfx void @g(ptr addrspace(5) byval({i8, i32}))
define amdgpu_gfx i32 @f(ptr addrspace(5) byval({i8, i32}) %p, i32 %x) {
  call amdgpu_gfx void @g(ptr addrspace(5) byval({i8, i32}) %p)
  ret i32 %x
}`},
		"a copy for amdgpu_gfx beyond the registers": {"amdgcn-amd-amdpal", `define amdgpu_gfx i32 @f(<32 x i32> %v, ptr addrspace(5) byval(i32) %p) {
  %r = load i32, ptr addrspace(5) %p
  ret i32 %r
}`},
		"a scalar load that is not uniform": {"amdgcn-amd-amdpal", `define amdgpu_ps float @f(<4 x i32> inreg %resource, i32 %offset) "target-cpu"="gfx1100" {
  %r = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %resource, i32 %offset, i32 0)
  ret float %r
}`},
		"a copy that only the callee asks for": {"amdgcn-amd-amdhsa", `declare void @g(ptr addrspace(5) byval(i32))
define void @f(ptr addrspace(5) %p) {
  call void @g(ptr addrspace(5) %p)
  ret void
}`},
		"a comparison with no such predicate": {"amdgcn-amd-amdhsa", `define i64 @f(float %x) {
  %r = call i64 @llvm.amdgcn.fcmp.i64.f32(float %x, float 2.0, i32 31)
  ret i64 %r
}`},
		"a function that expects no NaN": {"amdgcn-amd-amdhsa", `define float @f(float %a, float %b, float %c) "no-nans-fp-math"="true" {
  %low = call float @llvm.minnum.f32(float %a, float %b)
  %high = call float @llvm.maxnum.f32(float %a, float %b)
  %capped = call float @llvm.minnum.f32(float %high, float %c)
  %r = call float @llvm.maxnum.f32(float %low, float %capped)
  ret float %r
}`},
		"llc may fuse everything": {"amdgcn-amd-amdhsa", `; RUN: llc -fp-contract=fast
define double @f(double %a, double %b, double %c) {
  %p = fmul double %a, %b
  %r = fadd double %p, %c
  ret double %r
}`},
		"a mode that is half dynamic": {"amdgcn-amd-amdhsa", `define float @f(float %a) "denormal-fp-math-f32"="dynamic,preserve-sign" {
  %r = fmul float %a, 0x47D0000000000000
  ret float %r
}`},
		"a legacy product of zero": {"amdgcn-amd-amdhsa", `define float @f(float %a, float %b) "target-cpu"="gfx1030" {
  %zero = call float @llvm.copysign.f32(float 0.0, float %a)
  %r = call float @llvm.amdgcn.fma.legacy(float %zero, float %b, float %zero)
  ret float %r
}`},
		"dynamic LDS under GlobalISel": {"amdgcn-amd-amdhsa", `; RUN: llc -global-isel
@rest = external addrspace(3) global [0 x i32]
define amdgpu_kernel void @k(i32 %x) {
  store i32 %x, ptr addrspace(3) @rest
  ret void
}`},
		"a shader for Mesa": {"amdgcn-mesa-mesa3d", "define amdgpu_cs void @f(i32 %v, ptr addrspace(1) inreg %p) {\n  store i32 %v, ptr addrspace(1) %p\n  ret void\n}"},
		"a pass adds a variable": {"amdgcn-amd-amdhsa", `define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) "amdgpu-flat-work-group-size"="1,64" {
  %table = alloca [4 x i32], addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %table, i8 7, i32 16, i1 false)
  %j = and i32 %i, 3
  %at = getelementptr inbounds [4 x i32], ptr addrspace(5) %table, i32 0, i32 %j
  %v = load i32, ptr addrspace(5) %at
  store i32 %v, ptr addrspace(1) %out
  ret void
}`},
	} {
		work := workOn(t, "sound.ll", c.text, "-mcpu=gfx900", "-mtriple="+c.triple, "-disable-promote-alloca-to-vector")
		if v := verdictOn(t, work); !v.OK || len(v.Simulated) == 0 {
			t.Errorf("%s: %v", name, v)
		}
	}
}

func TestWhatLLVMMayChangeIsLeftOutWithoutAlarm(t *testing.T) {
	for name, c := range map[string]struct{ why, text string }{
		"a library call is rewritten": {"by what their names promise", `; RUN: opt -passes=amdgpu-simplifylib %s | llc
declare float @_Z3powff(float, float)
define float @f(float %x) {
  %r = call fast float @_Z3powff(float %x, float 2.0)
  ret float %r
}`},
		"a double among variable arguments": {"alignment of a variable argument", `define internal double @second(...) {
  %list = alloca ptr, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %list to ptr
  call void @llvm.va_start.p0(ptr %flat)
  %first = load ptr, ptr %flat
  %at = getelementptr i8, ptr %first, i32 4
  %r = load double, ptr %at, align 4
  ret double %r
}
define double @f(i32 %x, double %y) {
  %r = call double (...) @second(i32 %x, double %y)
  ret double %r
}`},
		"a byte is read as a boolean": {"bits set beyond its type", `@byte = addrspace(1) global i8 6
define i32 @f() {
  %flag = load i1, ptr addrspace(1) @byte
  %r = zext i1 %flag to i32
  ret i32 %r
}`},
		"a callee asks for the kernel's arguments": {"outside a kernel", `define internal i1 @has() noinline {
  %p = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()
  %r = icmp ne ptr addrspace(4) %p, null
  ret i1 %r
}
define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %r = call i1 @has()
  store i1 %r, ptr addrspace(1) %out
  ret void
}`},
		"a callee is for another CPU": {"that the CPU cannot run", `define i32 @g() "target-features"="+gfx11-insts" {
  ret i32 3
}
define i32 @f() {
  %r = call i32 @g()
  ret i32 %r
}`},
		"a feature of another CPU": {"have waves start", `; RUN: llc -mattr=+xnack -mattr=+architected-sgprs
define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workgroup.id.x()
  store i32 %id, ptr addrspace(1) %out
  ret void
}`},
		"another way to private memory": {"changes the calling convention", `; RUN: llc -mattr=+enable-flat-scratch -global-isel
define void @f(ptr addrspace(5) %p) {
  store volatile <3 x i32> <i32 1234, i32 5678, i32 99>, ptr addrspace(5) %p, align 1
  ret void
}`},
		"a result beyond a function's registers": {"so large a result", `target triple = "amdgcn--amdpal"
define amdgpu_gfx <80 x i32> @f(i32 %x) {
  %r = insertelement <80 x i32> splat (i32 9), i32 %x, i32 70
  ret <80 x i32> %r
}`},
		"a denormal sum in memory": {"has lost a denormal", `define float @f(ptr addrspace(1) %p) "target-cpu"="gfx942" {
  store float 0.0, ptr addrspace(1) %p
  %old = atomicrmw fadd ptr addrspace(1) %p, float 0x3800000000000000 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{}
  ret float %old
}`},
		"a callee that llc cannot count": {"how many registers", `declare void @g(i32)
define amdgpu_kernel void @f(i32 %x) "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" {
  call void @g(i32 %x) "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z"
  ret void
}`},
		"an exchange of halves in half a wave": {"puts no bound on it", `define i32 @f() "target-cpu"="gfx1100" {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 77)
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %lane)
  %sum = add i32 %r, %lane
  ret i32 %sum
}`},
		"GlobalISel gives up": {"has given up", `; RUN: llc -global-isel -global-isel-abort=2 -stop-after=irtranslator
declare void @g(bfloat inreg)
define void @f(bfloat inreg %x) {
  call void @g(bfloat inreg %x)
  ret void
}`},
		"a kernel's vector of odd elements": {"not whole bytes", `; RUN: llc -amdgpu-ir-lower-kernel-arguments=0
define amdgpu_kernel void @f(ptr addrspace(1) %out, <2 x i15> %v) {
  store <2 x i15> %v, ptr addrspace(1) %out, align 4
  ret void
}`},
		"a shader with a call": {"a shader with a call", `target triple = "amdgcn--amdpal"
declare amdgpu_gfx float @g(float)
define amdgpu_ps float @f(float %x) {
  %r = call amdgpu_gfx float @g(float %x)
  ret float %r
}`},
		"flat scratch without an OS": {"who sets flat_scratch up", `target triple = "amdgcn--"
define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %x) {
  %cell = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %cell to ptr
  store volatile i32 %x, ptr %flat
  %v = load volatile i32, ptr %flat
  store i32 %v, ptr addrspace(1) %out
  ret void
}`},
	} {
		v := verdictOn(t, workOn(t, "excused.ll", c.text, "-mcpu=gfx900"))
		if v.OK || v.Event != nil || !strings.Contains(v.Partial["f"], c.why) {
			t.Errorf("%s: %v", name, v)
		}
	}
}

func TestAnExcusedDifferenceIsNeverASuccess(t *testing.T) {
	const text = `define void @f(ptr addrspace(1) %p, float %x) "target-cpu"="gfx942" {
  store float 0.0, ptr addrspace(1) %p
  %old = atomicrmw fadd ptr addrspace(1) %p, float %x syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{}
  ret void
}`
	if v := verdictOn(t, workOn(t, "some.ll", text, "-mcpu=gfx942")); v.OK || v.Event != nil || len(v.Simulated) == 0 {
		t.Errorf("most inputs agree, and a few lose a denormal, but: %v", v)
	}
}

func TestAnInputThatGraphicsCodeLacksIsNoAlarm(t *testing.T) {
	const text = `target triple = "amdgcn-amd-amdpal"
define amdgpu_gfx i32 @f(i32 %x) {
  %id = call i32 @llvm.amdgcn.workgroup.id.y()
  ret i32 %id
}`
	if v := verdictOn(t, workOn(t, "input.ll", text, "-mcpu=gfx900")); v.Event != nil || !strings.Contains(v.Unchecked["f"], "passes no workgroup.id.y") {
		t.Error(v)
	}
}

func TestLLCFollowsARunLineWithOnlyOpt(t *testing.T) {
	const runLine = "; RUN: opt -S -mtriple=amdgcn-amd-amdhsa -passes=instcombine %s\n"
	const sound = "define i32 @f(i32 %a) {\n  %r = mul i32 %a, 8\n  ret i32 %r\n}\n"
	if v := verdictOn(t, workOn(t, "opt.ll", runLine+sound)); !v.OK || len(v.Simulated) != 1 {
		t.Errorf("got %v", v)
	}
	const unselectable = "define float @g(i32 %a) {\n  %r = call float @llvm.amdgcn.cvt.f32.fp8(i32 %a, i32 0)\n  ret float %r\n}\n"
	work := workOn(t, "opt.ll", runLine+sound+unselectable, "-mcpu=gfx900")
	if v := verdictOn(t, work); work.Foreign.Machine || v.Event != nil || !slices.Contains(v.Executed, "f") {
		t.Errorf("where llc fails, got %v", v)
	}
}

func TestAStateIgnoresWhereTheCodeGoes(t *testing.T) {
	work := workOn(t, "rounds.ll", rounds, "-mcpu=gfx900", "-filetype", "null", "-o", os.DevNull)
	if text, err := work.Foreign.MachineStages[0].Text(t.Context()); err != nil || !strings.Contains(text, "S_ENDPGM") {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestPassesOnAMIRFileAreChecked(t *testing.T) {
	selected, err := workOn(t, "rounds.ll", rounds, "-mcpu=gfx900").Foreign.MachineStages[1].Text(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"-mcpu=gfx900", "-run-pass=si-i1-copies,finalize-isel"}
	if v := verdictOn(t, workOn(t, "rounds.mir", selected, args...)); !v.OK {
		t.Errorf("got %v", v)
	}
	spoilt := strings.Replace(selected, "S_MOV_B32 12345", "S_MOV_B32 1", 1)
	if v := verdictOn(t, workOn(t, "rounds.mir", spoilt, args...)); v.Event == nil || v.Event.Pass != "input" {
		t.Errorf("with wrong machine IR, got %v", v)
	}
}
