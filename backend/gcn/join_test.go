package gcn_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/ir/launch"
)

// TestJoinedAccesses stores at some offsets, loads from them after a barrier, and compares code and result.
func TestJoinedAccesses(t *testing.T) {
	type access struct{ offset, align int }
	const aliasing, apart = "store i8 1, ptr addrspace(1) %out", "store i8 1, ptr addrspace(3) @lds"
	for _, c := range []struct {
		row, element, between string
		at                    []access
		want                  string
	}{
		{"global", "i8", "", []access{{1, 1}, {0, 1}, {3, 1}, {2, 1}}, "global_store_dword global_load_dword"},
		{"global", "i16", apart, []access{{0, 2}, {2, 2}}, "global_store_dword global_load_dword"},
		{"global", "i32", "", []access{{8, 4}, {12, 4}, {0, 4}, {4, 4}}, "global_store_dwordx4 global_load_dwordx4"},
		{"global", "i32", aliasing, []access{{0, 4}, {4, 4}}, "global_store_dword global_store_dword global_load_dword global_load_dword"},
		{"local", "i16", "", []access{{2, 2}, {4, 2}}, "ds_write_b16 ds_write_b16 ds_read_i16 ds_read_i16"},
		{"local", "i32", aliasing, []access{{4, 4}, {8, 4}}, "ds_write2_b32 ds_read2_b32"},
		{"local", "i32", "", []access{{0, 16}, {4, 4}, {8, 8}, {12, 4}}, "ds_write_b128 ds_read_b128"},
		{"local", "i32", "", []access{{0, 4}, {4096, 4}}, "ds_write2st64_b32 ds_read2st64_b32"},
		{"local", "i32", "", []access{{4100, 4}, {4108, 4}}, "ds_write2_b32 ds_read2_b32"},
	} {
		space := map[string]int{"global": 1, "local": 3}[c.row]
		var pointers, stores, loads string
		between := c.between
		for k, at := range c.at {
			pointer := fmt.Sprintf("ptr addrspace(%d) %%p%d, align %d\n", space, k, at.align)
			pointers += fmt.Sprintf("%%p%d = getelementptr i8, ptr addrspace(%d) %%%s, i32 %d\n", k, space, c.row, at.offset)
			stores += fmt.Sprintf("%%n%d = fptosi float %%f to %s\n", k, c.element)
			stores += fmt.Sprintf("%%v%d = add %s %%n%[1]d, %[1]d\nstore %[2]s %%v%[1]d, %[3]s%[4]s\n", k, c.element, pointer, between)
			loads += fmt.Sprintf("%%l%d = load %s, %s%s\n", k, c.element, pointer, between)
			loads += fmt.Sprintf("%%x%d = sitofp %s %%l%[1]d to float\n%%s%[3]d = call float @llvm.fma.f32(float %%s%[1]d, float 3.0, float %%x%[1]d)\n", k, c.element, k+1)
			between = ""
		}
		text := fmt.Sprintf(`target triple = "amdgcn-amd-amdhsa"
@lds = internal addrspace(3) global i8 poison
@rows = internal addrspace(3) global [8192 x i8] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %%memory, ptr addrspace(1) %%out) {
  %%id = call i32 @llvm.amdgcn.workitem.id.x()
  %%s0 = uitofp i32 %%id to float
  %%f = fsub float %%s0, 77.0
  %%global = getelementptr [16 x i8], ptr addrspace(1) %%memory, i32 %%id
  %%local = getelementptr [16 x i8], ptr addrspace(3) @rows, i32 %%id
%s%s  call void @llvm.amdgcn.s.barrier()
%s  %%bits = bitcast float %%s%d to i32
  %%old = atomicrmw xchg ptr addrspace(1) %%out, i32 %%bits monotonic
  ret void
}`, pointers, stores, loads, len(c.at))
		build, err := gcntest.Compile(text, gcntest.Options("gfx900"))
		if err == nil {
			buffer := launch.Arg{Kind: launch.Buffer, Size: 64}
			err = build.Compare(launch.Launch{Kernel: "k", Grid: []uint32{1}, Group: []uint32{1}, Args: []launch.Arg{buffer, buffer}})
		}
		if err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
		var got []string
		for _, op := range regexp.MustCompile(`(?:ds|global)_(?:load|store|read|write)\w*`).FindAllString(build.Assembly, -1) {
			if op != "global_store_byte" && op != "ds_write_b8" {
				got = append(got, op)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
