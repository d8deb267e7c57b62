package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"wavestep/ir/launch"
	"wavestep/session/check"
	"wavestep/session/compiler"
	"wavestep/session/pipeline"
)

// guarded returns a kernel in which a division that div-narrow-sign gets wrong stands behind
// some code, which defines %go. It may define %to as well.
func guarded(guard string) string {
	if !strings.Contains(guard, "%to =") {
		guard += "\n%to = getelementptr i8, ptr addrspace(1) %out, i32 0"
	}
	return `declare i32 @status()
define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, i8 %a, i8 %b, i32 %n, i32 %m, float %x, ptr addrspace(1) noalias %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
` + guard + `
  br i1 %go, label %work, label %done
work:
  %wa = sext i8 %a to i32
  %wb = sext i8 %b to i32
  %q = sdiv i32 %wa, %wb
  store i32 %q, ptr addrspace(1) %to
  br label %done
done:
  ret void
}`
}

func TestInputsPassGuards(t *testing.T) {
	for name, guard := range map[string]string{
		"a sum":                   "%s = add i32 %n, 77\n%go = icmp eq i32 %s, 100000",
		"a product":               "%s = mul i32 %n, 12\n%go = icmp eq i32 %s, 99996",
		"a high field":            "%s = lshr i32 %n, 20\n%t = add i32 %s, 9\n%go = icmp eq i32 %t, 700",
		"two arguments":           "%s = add i32 %n, 4321\n%go = icmp eq i32 %s, %m",
		"a float":                 "%go = fcmp oeq float %x, 1234.5",
		"a value in memory":       "%p = getelementptr i32, ptr addrspace(1) %in, i32 50\n%v = load i32, ptr addrspace(1) %p\n%s = add i32 %v, 3\n%go = icmp eq i32 %s, 55555",
		"a result from elsewhere": "%v = call i32 @status()\n%s = sub i32 %v, 1000\n%go = icmp eq i32 %s, 24",
		"a late work-item":        "%go = icmp eq i32 %id, 200",
		"another work-group":      "%g = call i32 @llvm.amdgcn.workgroup.id.y()\n%go = icmp eq i32 %g, 2",
		"a guard behind a guard":  "%s = add i32 %n, 5\n%first = icmp eq i32 %s, 9000\nbr i1 %first, label %second, label %done\nsecond:\n%t = sub i32 %m, 5\n%go = icmp eq i32 %t, -7000",
		"a long loop": `%none = icmp eq i32 %n, 0
br i1 %none, label %done, label %loop
loop:
%i = phi i32 [ 0, %entry ], [ %next, %loop ]
%next = add i32 %i, 1
%more = icmp ult i32 %next, 2000
br i1 %more, label %loop, label %after
after:
%go = icmp ne i32 %next, 0`,
		"a wide stride":     "%go = icmp ne i32 %n, 0\n%row = add i32 %id, 1\n%to = getelementptr [20000 x i8], ptr addrspace(1) %out, i32 %row",
		"a negative offset": "%go = icmp ne i32 %n, 0\n%to = getelementptr i32, ptr addrspace(1) %out, i32 -3000",
	} {
		t.Run(name, func(t *testing.T) {
			if got := describe(run(t, guarded(guard), "div-narrow-sign", irOnly, check.Request{}).Finding); !strings.Contains(got, "div32") {
				t.Errorf("with the bug: %s", got)
			}
			report := run(t, guarded(guard), "none", withBackEnd, check.Request{})
			if f := report.Functions[0]; report.Finding != nil || !report.Complete() || f.Share != 1 || !f.Simulated {
				t.Errorf("without: %s, %+v", describe(report.Finding), f)
			}
		})
	}
}

func TestTheOneFunctionsInputsPassTheGuardsOfItsCallees(t *testing.T) {
	text := strings.Replace(guarded("%go = icmp eq i32 %n, 4242"), "amdgpu_kernel void @k", "void @callee", 1) + `
define amdgpu_kernel void @k(ptr addrspace(1) %out, i8 %a, i8 %b, i32 %n) {
  call void @callee(ptr addrspace(1) %out, i8 %a, i8 %b, i32 %n, i32 0, float 0.0, ptr addrspace(1) null)
  ret void
}`
	config := pipeline.DefaultConfig()
	if err := config.Set("bugs", "div-narrow-sign"); err != nil {
		t.Fatal(err)
	}
	p, err := pipeline.Open(pipeline.Input{Name: "test.ll", Text: text}, config)
	if err != nil {
		t.Fatal(err)
	}
	kernel, err := p.Functions("k")
	if err != nil {
		t.Fatal(err)
	}
	report, err := check.Run(t.Context(), p, check.Request{Function: kernel[0]})
	if err != nil {
		t.Fatal(err)
	}
	if got := describe(report.Finding); !strings.HasPrefix(got, "@callee amdgpu-codegenprepare rewrite div32") {
		t.Error(got)
	}
}

func TestWildAccessesDoNotGrowAnObject(t *testing.T) {
	for _, body := range []string{
		"call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 -8, i1 false)",
		"%far = getelementptr i8, ptr %p, i64 4294967300\nstore i8 0, ptr %far",
	} {
		report := run(t, "define void @f(ptr %p) {\n"+body+"\nret void\n}", "none", irOnly, check.Request{})
		if report.Finding != nil || report.Complete() || !strings.Contains(report.Functions[0].Gap, "the original fails") {
			t.Errorf("%s: %s, %+v", body, describe(report.Finding), report.Functions)
		}
	}
}

func TestUnderHalfIsNotCompared(t *testing.T) {
	never := guarded("%go = icmp ugt i32 %id, 5000")
	report := run(t, never, "none", irOnly, check.Request{})
	if f := report.Functions[0]; !report.Complete() || f.Share != 0.5 || !slices.Equal(f.Unreached, []string{"%work"}) {
		t.Errorf("with half reached: %+v", f)
	}
	longer := strings.Replace(never, "work:", "work:\nfence seq_cst", 1)
	report = run(t, longer, "none", irOnly, check.Request{})
	if f := report.Functions[0]; report.Complete() || f.Executed || !strings.Contains(f.Gap, "under half") {
		t.Errorf("with less: %+v", f)
	}
}

func TestWhatIsLeftOutMakesItIncomplete(t *testing.T) {
	const store = "define amdgpu_kernel void @k(ptr addrspace(1) %p) {\nstore i64 1, ptr addrspace(1) %p\nret void\n}"
	for _, test := range []struct {
		text     string
		launches []launch.Launch
		want     string
	}{
		{store, append(launchOf(1, launch.Arg{Size: 8}), launchOf(1, launch.Arg{Size: 4})...), "launch 2: the original fails: out of bounds"},
		{"define void @f(i8 %x) {\nstore volatile i8 %x, ptr addrspace(3) undef\nret void\n}", nil, "the machine code was not compared"},
		{"define i32 @f(i32 %x) \"target-cpu\"=\"gfx900\" \"target-features\"=\"+gfx11-insts\" {\nret i32 %x\n}", nil, "the machine code was not compared"},
		{"define i32 @f(i32 %x) \"target-cpu\"=\"gfx700\" {\nret i32 %x\n}", nil, "the machine code was not compared"},
	} {
		report := run(t, test.text, "none", withBackEnd, check.Request{Launches: test.launches})
		if f := report.Functions[0]; report.Finding != nil || report.Complete() || !f.Executed || !strings.Contains(f.Gap, test.want) {
			t.Errorf("%s: got %+v, want %s", test.text, f, test.want)
		}
	}
	if run(t, "declare void @f()", "none", withBackEnd, check.Request{}).Complete() {
		t.Error("a module without code is complete")
	}
}

func TestWhatLeavesTheModuleIsCompared(t *testing.T) {
	const quotient = "declare void @sink(i32)\ndeclare i32 @pure(i32) nounwind willreturn memory(none)\n" +
		"define i32 @f(i8 %a, i8 %b) {\n%x = sext i8 %a to i32\n%y = sext i8 %b to i32\n%q = sdiv i32 %x, %y\n"
	for use, want := range map[string]string{
		"call void @sink(i32 %q)\nret i32 0":                                               "there was a call to @sink with 128, and is now a call to @sink with -128",
		"%r = call i32 @pure(i32 %q)\nret i32 %r":                                          "there is now a call to @pure with -128",
		"call void asm sideeffect \"; $0\", \"v\"(i32 %q)\nret i32 0":                      "inline assembly with -128",
		"%p = addrspacecast ptr addrspace(3) null to ptr\nstore i32 %q, ptr %p\nret i32 0": "a store to no object with -128",
		"store i32 %q, ptr addrspace(1) poison\nret i32 0":                                 "a store to no object with -128",
	} {
		if got := describe(run(t, quotient+use+"\n}", "div-narrow-sign", irOnly, check.Request{}).Finding); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", use, got, want)
		}
	}
}

func TestMachineCodeIsLinkedWithStandIns(t *testing.T) {
	const text = `@bias = external addrspace(1) global i32
declare <2 x half> @tell(i16 signext, ptr addrspace(5) byval(i64))
define amdgpu_kernel void @k(ptr addrspace(1) %out, i16 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %bias = load i32, ptr addrspace(1) @bias
  %mixed = xor i32 %id, %bias
  %scaled = mul i32 %mixed, 1001
  %wide = zext i32 %scaled to i64
  %copy = alloca i64, addrspace(5)
  store i64 %wide, ptr addrspace(5) %copy
  %r = call <2 x half> @tell(i16 signext %n, ptr addrspace(5) byval(i64) %copy)
  store <2 x half> %r, ptr addrspace(1) %out
  ret void
}`
	if report := run(t, text, "none", withBackEnd, check.Request{}); report.Finding != nil || !report.Complete() || !report.Functions[0].Simulated {
		t.Errorf("%s, %+v", describe(report.Finding), report.Functions)
	}
	if got := describe(run(t, text, "none", withBackEnd, check.Miscompiling("0x3e9", "0x3e8")).Finding); !strings.Contains(got, "a call to @tell") {
		t.Errorf("with a wrong argument: %s", got)
	}
}

func TestSkippedStageIsNotHidden(t *testing.T) {
	stage := func(pass, body string) compiler.Stage {
		return compiler.Stage{Pass: pass, Changed: []string{"f"}, Text: func() (string, error) { return "define i32 @f(i32 %x) {\n" + body + "\n}", nil }}
	}
	foreign := &compiler.Foreign{Stages: []compiler.Stage{
		stage("right", "ret i32 %x"),
		stage("opaque", "call void asm \"s_nop 0\", \"\"()\nret i32 0"),
		stage("innocent", "ret i32 0"),
	}}
	original, _ := foreign.Stages[0].Text()
	f := run(t, original, "none", irOnly, check.Request{Foreign: foreign}).Finding
	if f == nil || f.Stage != 2 || !strings.Contains(f.Problem, "the IR after opaque could not be compared") {
		t.Errorf("got %+v", f)
	}
	foreign.Stages = foreign.Stages[:2]
	report := run(t, original, "none", irOnly, check.Request{Foreign: foreign})
	if report.Finding != nil || report.Complete() || !strings.Contains(report.Functions[0].Gap, "the IR after opaque was not compared") {
		t.Errorf("got %+v", report.Functions)
	}
}

// BenchmarkCallChain should take about the same time for each function at every length.
func BenchmarkCallChain(b *testing.B) {
	for _, length := range []int{100, 400, 1600} {
		var text strings.Builder
		text.WriteString("define i32 @f0(i32 %x) {\nret i32 %x\n}\n")
		for i := 1; i < length; i++ {
			fmt.Fprintf(&text, "define i32 @f%d(i32 %%x) {\n%%y = call i32 @f%d(i32 %%x)\n%%r = add i32 %%y, %d\nret i32 %%r\n}\n", i, i-1, i)
		}
		b.Run(fmt.Sprint(length), func(b *testing.B) {
			for b.Loop() {
				run(b, text.String(), "none", withBackEnd, check.Request{})
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*length), "ms/function")
		})
	}
}
