package schedule_test

import (
	"fmt"
	"strings"
	"testing"

	"wavestep/backend"
	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/trace"
)

// sumOfLoads adds up so many vectors, each loaded just before it is needed.
func sumOfLoads(loads int, attributes, more string) string {
	var text strings.Builder
	fmt.Fprintf(&text, `@shared = addrspace(3) global [8192 x float] poison
		define amdgpu_kernel void @sum(ptr addrspace(1) %%all) %s {
		%s
		%%id = call i32 @llvm.amdgcn.workitem.id.x()
		%%at = getelementptr <4 x float>, ptr addrspace(1) %%all, i32 %%id
		%%sum0 = load <4 x float>, ptr addrspace(1) %%at
		`, attributes, more)
	for k := 1; k <= loads; k++ {
		fmt.Fprintf(&text, `%%at%[1]d = getelementptr <4 x float>, ptr addrspace(1) %%at, i32 %[1]d
			%%x%[1]d = load <4 x float>, ptr addrspace(1) %%at%[1]d
			%%sum%[1]d = fadd <4 x float> %%sum%[2]d, %%x%[1]d
			`, k, k-1)
	}
	fmt.Fprintf(&text, "store <4 x float> %%sum%d, ptr addrspace(1) %%at\nret void\n}", loads)
	return text.String()
}

func compile(t *testing.T, text, cpu string, skip ...trace.Decision) *gcntest.Build {
	t.Helper()
	build, err := gcntest.Compile(text, gcntest.Options(cpu), skip...)
	if err != nil {
		t.Fatal(err)
	}
	return build
}

// loadsInFlight counts the loads before the first addition.
func loadsInFlight(build *gcntest.Build) int {
	before, _, _ := strings.Cut(build.Assembly, "add_f32")
	return strings.Count(before, "global_load")
}

func TestLoadsStartEarlyButCostNoWave(t *testing.T) {
	const smallGroups = `"amdgpu-flat-work-group-size"="1,256"`
	for _, cpu := range gcntest.Targets {
		few, many := compile(t, sumOfLoads(1, smallGroups, ""), cpu), compile(t, sumOfLoads(60, smallGroups, ""), cpu)
		if got, want := many.Functions[0].Stats.Occupancy, few.Functions[0].Stats.Occupancy; got != want {
			t.Errorf("%s has %d waves with many loads, and %d with few", cpu, got, want)
		}
		if n := loadsInFlight(many); n < 4 {
			t.Errorf("%s starts only %d loads at once", cpu, n)
		}
	}
}

func TestTheBudgetTakesTheRegistersThatLDSLeavesIdle(t *testing.T) {
	const smallGroups = `"amdgpu-flat-work-group-size"="1,256"`
	plain := compile(t, sumOfLoads(60, smallGroups, ""), "gfx900")
	withLDS := compile(t, sumOfLoads(60, smallGroups, "store volatile float 0.0, ptr addrspace(3) @shared"), "gfx900")
	if few, many := loadsInFlight(plain), loadsInFlight(withLDS); many < 2*few {
		t.Errorf("%d loads start at once where LDS limits the waves, and %d without LDS", many, few)
	}
}

func TestHidingLatencyCausesNoSpill(t *testing.T) {
	for _, cpu := range gcntest.Targets {
		for _, vgprs := range []int{14, 17, 24, 33} {
			stats := compile(t, sumOfLoads(30, fmt.Sprintf(`"amdgpu-num-vgpr"="%d"`, vgprs), ""), cpu).Functions[0].Stats
			if stats.VGPRSpills > 0 {
				t.Errorf("%s spills %d VGPRs with a budget of %d", cpu, stats.VGPRSpills, vgprs)
			}
		}
	}
}

func TestReloadsComeInBatches(t *testing.T) {
	const values = 100
	var text strings.Builder
	text.WriteString("define amdgpu_kernel void @k(ptr addrspace(3) %p) {\n")
	for k := range values {
		fmt.Fprintf(&text, "%%x%d = load volatile float, ptr addrspace(3) %%p\n", k)
	}
	for k := range values {
		fmt.Fprintf(&text, "store volatile float %%x%d, ptr addrspace(3) %%p\n", k)
	}
	code := compile(t, text.String()+"ret void\n}", "gfx900").Assembly
	reloads, drains := strings.Count(code, "buffer_load"), strings.Count(code, "vmcnt(0)")
	if reloads == 0 || 4*drains > reloads {
		t.Errorf("%d reloads have %d waits for all of them", reloads, drains)
	}
}

func TestScheduledBlocksCanBeSkipped(t *testing.T) {
	text := sumOfLoads(4, "", "")
	module, err := parse.Module("test.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	f, err := module.Lookup(ir.Name{Text: "sum"}).Body()
	if err != nil {
		t.Fatal(err)
	}
	f.Record(trace.NewRecorder())
	options := gcntest.Options("gfx900")
	if _, err := backend.Compile(f, gcntest.Env(&options)); err != nil {
		t.Fatal(err)
	}
	var skip []trace.Decision
	for _, event := range f.Recorder().Timeline().Events() {
		if event.Rule == "schedule" {
			skip = append(skip, event.Decision())
		}
	}
	if with, without := loadsInFlight(compile(t, text, "gfx900")), loadsInFlight(compile(t, text, "gfx900", skip...)); with != 5 || without != 2 {
		t.Errorf("%d loads start at once, and %d in the order of the source; want 5 and 2", with, without)
	}
}

func TestPairsKeepToSchedulingBarriers(t *testing.T) {
	const kernel = `define void @k(float %%x, float %%y, ptr addrspace(1) %%p) {
		%%a = fadd float %%x, 1.0
		call void @llvm.amdgcn.sched.barrier(i32 %d)
		%%b = fmul float %%y, 4.0
		store volatile float %%a, ptr addrspace(1) %%p
		store volatile float %%b, ptr addrspace(1) %%p
		ret void
	}`
	for mask, want := range map[int]bool{0: false, 1: true, 2: true, 4: false} {
		code := compile(t, fmt.Sprintf(kernel, mask), "gfx1100").Assembly
		if got := strings.Contains(code, "v_dual_mul_f32"); got != want {
			t.Errorf("with a mask of %d, paired: %v, want %v\n%s", mask, got, want, code)
		}
	}
}

func TestASchedulingBarrierCostsNoBranch(t *testing.T) {
	const function = `define i32 @f(i1 %c, i32 %x) {
	entry:
		br i1 %c, label %then, label %end
	then:
		call void @llvm.amdgcn.sched.barrier(i32 0)
		%y = add i32 %x, 1
		br label %end
	end:
		%r = phi i32 [%x, %entry], [%y, %then]
		ret i32 %r
	}`
	if code := compile(t, function, "gfx1100").Assembly; strings.Contains(code, "s_cbranch") {
		t.Errorf("the code branches round one addition:\n%s", code)
	}
}
