package sim

import (
	"math"
	"slices"
	"strings"
	"testing"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
)

// lastWave returns the last wave of a launch with several groups of 8×4×3, after it has run an empty kernel.
func lastWave(t *testing.T, cpu, directives string) *Wave {
	t.Helper()
	text := strings.Replace(kernelFor(setNamed(cpu), ""), ".end_amdhsa_kernel", directives+"\n.end_amdhsa_kernel", 1)
	l := launchOf(1)
	l.Grid, l.Group = []uint32{16, 12, 12}, []uint32{8, 4, 3}
	m, err := mustLoadText(t, text).Start(l, launch.Limits{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := m.RunTo(math.MaxUint64); err != nil {
		t.Fatal(err)
	}
	return m.Waves()[len(m.Waves())-1]
}

func TestInitialIDs(t *testing.T) {
	const all = ".amdhsa_system_vgpr_workitem_id 2\n.amdhsa_system_sgpr_workgroup_id_z 1"
	const packed = 5 | 1<<10 | 2<<20 // of lane 13
	for _, test := range []struct {
		cpu   string
		wave  int
		vgprs []uint32
		sgprs map[isa.Reg]uint64
	}{
		{"gfx1030", 2, []uint32{5, 1, 2}, map[isa.Reg]uint64{isa.S(8): 1, isa.S(9): 3, isa.Exec: math.MaxUint32}},
		{"gfx942", 1, []uint32{packed}, map[isa.Reg]uint64{isa.S(2): 1, isa.S(3): 3, isa.ExecHi: 0}},
		{"gfx1200", 2, []uint32{packed}, map[isa.Reg]uint64{isa.TTMP0 + 9: 1, isa.TTMP0 + 7: 3<<16 | 2, isa.TTMP0 + 8: 2 << 25}},
	} {
		w := lastWave(t, test.cpu, all)
		if w.Index() != test.wave {
			t.Errorf("%s: the last wave is %d", test.cpu, w.Index())
		}
		for i, want := range test.vgprs {
			if got := w.Vector(isa.V(i))[13]; got != want {
				t.Errorf("%s: v%d is %#x, want %#x", test.cpu, i, got, want)
			}
		}
		for r, want := range test.sgprs {
			if got := w.Scalar(isa.R(r, 1)); got != want {
				t.Errorf("%s: %v is %#x, want %#x", test.cpu, r, got, want)
			}
		}
	}
}

func TestPreloadedArguments(t *testing.T) {
	const text = `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	k:	s_trap 2
	.p2align 8
		s_endpgm
	.rodata
	.amdhsa_kernel k
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_kernarg_preload_length 2
		.amdhsa_user_sgpr_kernarg_preload_offset 1
		.amdhsa_next_free_vgpr 1
		.amdhsa_next_free_sgpr 5
		.amdhsa_accum_offset 4
	.end_amdhsa_kernel
	.amdgpu_metadata
amdhsa.kernels: [{.name: k, .args: [{.offset: 0, .size: 12}]}]
	.end_amdgpu_metadata`
	l := launchOf(1)
	l.Args = []launch.Arg{{Kind: launch.Value, Data: []byte{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0}}}
	m, err := mustLoadText(t, text).Start(l, launch.Limits{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := m.Current().sgprs[2:5]; !slices.Equal(got, []uint32{2, 3, 0}) {
		t.Errorf("s[2:4] are %v, want two arguments and the group's ID", got)
	}
	if err := m.Step(); err != nil || !m.Done() {
		t.Errorf("the kernel did not start after its first 256 bytes: %v", err)
	}
}

func TestDynamicLocalMemory(t *testing.T) {
	const body = "v_mov_b32 v1, 99996\nds_write_b32 v1, v0"
	for _, test := range []struct {
		cpu  string
		lds  uint32
		want string
	}{
		{"gfx950", 100000 - 1024, ""},
		{"gfx950", 100000 - 1025, "local memory, which has 99999"},
		{"gfx942", 100000 - 1024, "the limit is 65536"},
	} {
		l := launchOf(1)
		l.LDS = &test.lds
		_, err := mustLoadText(t, kernelFor(setNamed(test.cpu), body)).Run(l, launch.Limits{})
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s with %d bytes: got %v, want %q", test.cpu, test.lds, err, test.want)
		}
	}
}

func TestApproximateOpcodesAreListed(t *testing.T) {
	const body = "v_sin_f32 v1, v0\nv_fma_f32 v2, v0, v0, v0\nv_dot2acc_f32_f16 v3, v0, v0\nv_dot4_u32_u8 v4, v0, v0, v0\ns_branch 1\nv_rcp_f32 v1, v0"
	result, err := mustLoadText(t, kernelFor(setNamed("gfx1100"), body)).Run(launchOf(40), launch.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"v_dot2acc_f32_f16", "v_sin_f32"}; !slices.Equal(result.Approximate, want) || result.Executed != 2*10 {
		t.Errorf("got %v in %d instructions, want %v in 20", result.Approximate, result.Executed, want)
	}
}
