package accumulate_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// kernel carries some sums of 32 registers each round a loop, which it may skip.
func kernel(cpu string, sums, groupSize int) string {
	var phis, products, exits, stores strings.Builder
	for k := range sums {
		fmt.Fprintf(&phis, "%%c%[1]d = phi <32 x i32> [splat (i32 %[1]d), %%entry], [%%d%[1]d, %%loop]\n", k)
		fmt.Fprintf(&products, "%%d%[1]d = call <32 x i32> @llvm.amdgcn.mfma.i32.32x32x4i8(i32 %%x, i32 %[1]d, <32 x i32> %%c%[1]d, i32 0, i32 0, i32 0)\n", k)
		fmt.Fprintf(&exits, "%%e%[1]d = phi <32 x i32> [zeroinitializer, %%entry], [%%d%[1]d, %%loop]\n", k)
		fmt.Fprintf(&stores, "%%p%[1]d = getelementptr [64 x <32 x i32>], ptr addrspace(1) %%out, i32 %[1]d, i32 %%id\n", k)
		fmt.Fprintf(&stores, "store <32 x i32> %%e%[1]d, ptr addrspace(1) %%p%[1]d\n", k)
	}
	return fmt.Sprintf(`define amdgpu_kernel void @k(ptr addrspace(1) %%out) "target-cpu"=%q "amdgpu-flat-work-group-size"="64,%d" {
	entry:
		%%id = call i32 @llvm.amdgcn.workitem.id.x()
		%%group = call i32 @llvm.amdgcn.workgroup.id.x()
		%%first = icmp eq i32 %%group, 0
		br i1 %%first, label %%loop, label %%done
	loop:
		%%n = phi i32 [0, %%entry], [%%next, %%loop]
		%s%%x = add i32 %%id, %%n
		%s%%next = add i32 %%n, 1
		%%again = icmp ult i32 %%next, 2
		br i1 %%again, label %%loop, label %%done
	done:
		%s%sret void
	}`, cpu, groupSize, &phis, &products, &exits, &stores)
}

func TestSumsMoveOnlyWhereTheyMust(t *testing.T) {
	for _, c := range []struct {
		cpu                      string
		sums, groupSize, inAGPRs int
		spills                   bool
	}{
		{"gfx942", 7, 64, 0, false},
		{"gfx942", 10, 64, 3, false},
		{"gfx90a", 14, 64, 7, false},
		{"gfx942", 5, 1024, 0, true}, // AGPRs would come out of the same 128 registers.
		{"gfx908", 2, 64, 2, false},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			build, err := gcntest.Compile(kernel(c.cpu, c.sums, c.groupSize), target.Defaults())
			if err != nil {
				t.Fatal(err)
			}
			if got := strings.Count(build.Assembly, "i8 a["); got != c.inAGPRs {
				t.Errorf("%d sums are in AGPRs, want %d", got, c.inAGPRs)
			}
			if spills := strings.Contains(build.Assembly, "scratch_store") || strings.Contains(build.Assembly, "buffer_store"); spills != c.spills {
				t.Errorf("spilling is %v", spills)
			}
			l := launch.Launch{Kernel: "k", Grid: []uint32{64}, Group: []uint32{64}, Args: []launch.Arg{{Kind: launch.Buffer, Size: uint64(c.sums) << 13}}}
			cpu, _ := target.Lookup(c.cpu)
			want, err := interp.New(build.Module, (*ir.Global).Body, interp.Options{Hardware: interp.HardwareOf(cpu)}).Run(l, launch.Limits{})
			if err != nil {
				t.Fatal(err)
			}
			if got, err := build.Simulate(l); err != nil || !bytes.Equal(got.Buffers[0], want.Buffers[0]) {
				t.Errorf("the code computes other sums than the IR (%v)", err)
			}
		})
	}
}
