package isel_test

import (
	"fmt"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/ir/target"
)

// Forty products, and then a store of each: the scheduler would rather store each as it is made.
func TestSchedulingBarriersStopWhatTheirMaskSays(t *testing.T) {
	var products, stores strings.Builder
	for k := range 40 {
		fmt.Fprintf(&products, "%%p%d = fmul float %%x, %d.0\n", k, k+5)
		fmt.Fprintf(&stores, "store volatile float %%p%d, ptr addrspace(3) %%to\n", k)
	}
	for mask, crosses := range map[int]bool{0: false, 1: true, 2: true, 4: false, 0x3f8: false} {
		text := fmt.Sprintf("define void @f(float %%x, ptr addrspace(3) %%to) {\n%scall void @llvm.amdgcn.sched.barrier(i32 %d)\n%sret void\n}", &products, mask, &stores)
		_, later, _ := strings.Cut(must(gcntest.Compile(text, target.Defaults()))(t).Assembly, "ds_write")
		if strings.Contains(later, "v_mul_f32") != crosses {
			t.Errorf("with the mask %#x, products follow the barrier: %v", mask, !crosses)
		}
	}
}

func TestAFenceWaitsForLoadsIntoLDS(t *testing.T) {
	for _, cpu := range []string{"gfx900", "gfx942", "gfx1030"} {
		text := fmt.Sprintf(`define void @f(ptr addrspace(1) %%from, ptr addrspace(3) inreg %%to) "target-cpu"=%q {
			call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %%from, ptr addrspace(3) %%to, i32 4, i32 0, i32 0)
			fence syncscope("workgroup") release
			call void @llvm.amdgcn.s.barrier()
			ret void
		}`, cpu)
		_, between, _ := strings.Cut(must(gcntest.Compile(text, target.Defaults()))(t).Assembly, "global_load")
		between, _, _ = strings.Cut(between, "s_barrier")
		if !strings.Contains(between, "vmcnt(0)") {
			t.Errorf("%s reaches the barrier with the load under way:%s", cpu, between)
		}
	}
}
