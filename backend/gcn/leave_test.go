package gcn_test

import (
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/ir/launch"
)

// TestPairsLeaveLoops guards the phis that are made for packed results, after vectors have been split.
func TestPairsLeaveLoops(t *testing.T) {
	const kernel = `define amdgpu_kernel void @k(ptr addrspace(1) %p) {
	entry:
		%id = call i32 @llvm.amdgcn.workitem.id.x()
		%at = getelementptr PAIR, ptr addrspace(1) %p, i32 %id
		%first = load PAIR, ptr addrspace(1) %at
		%last = and i32 %id, 3
		br label %loop
	loop:
		%i = phi i32 [0, %entry], [%next, %loop]
		%sum = phi PAIR [%first, %entry], [%more, %loop]
		%more = ADD PAIR %sum, %first
		%next = add i32 %i, 1
		%done = icmp eq i32 %i, %last
		br i1 %done, label %end, label %loop
	end:
		%twice = ADD PAIR %more, %more
		store PAIR %twice, ptr addrspace(1) %at
		ret void
	}`
	const lanes = 16
	data := make([]byte, 8*lanes)
	for i := range data {
		data[i] = 0x30 + byte(i%13) // ordinary numbers in each format
	}
	run := launch.Launch{Kernel: "k", Grid: []uint32{lanes}, Group: []uint32{lanes}, Args: []launch.Arg{{Kind: launch.Buffer, Data: data}}}
	for pair, add := range map[string]string{"<2 x float>": "fadd", "<2 x half>": "fadd", "<2 x i16>": "add"} {
		for _, cpu := range []string{"gfx900", "gfx942", "gfx1100"} {
			build, err := gcntest.Compile(strings.NewReplacer("PAIR", pair, "ADD", add).Replace(kernel), gcntest.Options(cpu))
			if err == nil {
				err = build.Compare(run)
			}
			if err != nil {
				t.Errorf("%s on %s: %v", pair, cpu, err)
			}
		}
	}
}
