package sim

import (
	"bytes"
	"errors"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"wavestep/ir/launch"
	"wavestep/ir/source"
)

func TestWavesOfAGroup(t *testing.T) {
	const reverse = `
		ds_write_b8 v0, v0
		s_waitcnt lgkmcnt(0)
		s_barrier
		v_sub_u32 v1, 129, v0
		ds_read_u8 v1, v1
		s_waitcnt lgkmcnt(0)
		global_store_byte v0, v1, s[4:5]`
	result, err := mustLoad(t, reverse).Run(launchOf(130), launch.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	if got := result.Buffers[0]; got[0] != 129 || got[100] != 29 || got[130] != 0 {
		t.Errorf("got % x", got[:131])
	}
}

func TestASpinningWaveLetsOthersRun(t *testing.T) {
	const handshake = `
		v_mov_b32 v1, 0
		v_cmp_lt_u32 vcc, 63, v0
		s_cbranch_vccz spin
		global_store_byte v1, v0, s[4:5]
	spin:	global_load_ubyte v2, v1, s[4:5] glc
		s_waitcnt vmcnt(0)
		v_cmp_eq_u32 vcc, 0, v2
		s_cbranch_vccnz spin`
	if _, err := mustLoad(t, handshake).Run(launchOf(128), launch.Limits{Steps: 4 * turnLength}); err != nil {
		t.Error(err)
	}
}

func TestUnwrittenStorageIsGarbage(t *testing.T) {
	const dump = `
		v_lshlrev_b32 v1, 4, v0
		v_mov_b32 v5, s20
		ds_read_b32 v6, v1
		buffer_load_dword v7, off, s[0:3], 0
		s_waitcnt 0
		global_store_dwordx4 v1, v[4:7], s[4:5]`
	result, err := mustLoad(t, dump).Run(launchOf(8), launch.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	if got := result.Buffers[0][:8*16]; bytes.Contains(got, make([]byte, 4)) {
		t.Errorf("a dword is zero: % x", got)
	}
}

func TestChangedVariablesAreReported(t *testing.T) {
	const body = `
		.comm zeroed, 2
		.section .own-data, #alloc, #write
		kept: .long 1
		changed: .zero 3, 7
		.text
		s_getpc_b64 s[10:11]
		s_add_u32 s10, s10, changed@rel32@lo+4
		s_addc_u32 s11, s11, changed@rel32@hi+12
		global_store_byte v0, v0, s[10:11] offset:1
		s_getpc_b64 s[10:11]
		s_add_u32 s10, s10, zeroed@rel32@lo+4
		s_addc_u32 s11, s11, zeroed@rel32@hi+12
		global_store_byte v0, v0, s[10:11]`
	result, err := mustLoad(t, body).Run(launchOf(2), launch.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	if want := map[string][]byte{"changed": {7, 0, 1}, "zeroed": {0, 1}}; !maps.EqualFunc(result.Variables, want, bytes.Equal) {
		t.Errorf("got %v, want %v", result.Variables, want)
	}
}

func TestRunErrors(t *testing.T) {
	other := launchOf(1)
	other.Kernel = "other"
	huge := launchOf(1)
	huge.Grid = []uint32{1 << 31}
	for _, test := range []struct {
		body   string
		launch launch.Launch
		limits launch.Limits
		cause  error
		want   string
	}{
		{"loop: s_branch loop", launchOf(1), launch.Limits{Steps: 100}, launch.ErrStepLimit, "test.s:5: s_branch loop: work-item (0, 0, 0): step limit"},
		{"", launchOf(1), launch.Limits{Memory: 1000}, launch.ErrMemoryLimit, "buffer 0 needs 1022 bytes"},
		{"loop: v_add_f64 v[0:1], 1.0, 1.0\ns_branch loop", launchOf(1), launch.Limits{Steps: 100}, launch.ErrStepLimit, "42 instructions have run"},
		{"", huge, launch.Limits{}, launch.ErrStepLimit, "(2147483648, 1, 1) work-groups"},
		{"", other, launch.Limits{}, nil, `no kernel "other"; it has k`},
		{"v_cmp_gt_u32 vcc, 64, v0\ns_cbranch_vccz 1\ns_barrier", launchOf(128), launch.Limits{}, launch.ErrMissedBarrier, "s_barrier: work-item (64, 0, 0): ended without reaching"},
		{"s_bitset0_b32 exec_lo, 9\ns_barrier\ns_bitset1_b32 exec_lo, 9\ns_barrier", launchOf(64), launch.Limits{EarlyExit: true}, nil, "(9, 0, 0): comes to this barrier after it missed one"},
		{".long 0xbf800000", launchOf(1), launch.Limits{}, errors.ErrUnsupported, "reached data in the code"},
		{".fill 1, 4, 0xbf810000", launchOf(1), launch.Limits{}, errors.ErrUnsupported, "reached data in the code"},
		{"s_branch 3\n.long 1, 2, 3, 4", launchOf(1), launch.Limits{}, nil, "where no instruction starts"},
		{"ds_read_u8 v1, v0\nv_not_b32 v1, v1", launchOf(1), launch.Limits{}, launch.ErrMissingWait, "v1 is read before"},
		{"s_branch 1\nback: v_mov_b32 v1, 0\nv_mov_b32_dpp v2, v1 row_mirror\ns_nop 7\ns_branch back", launchOf(1), launch.Limits{}, launch.ErrMissingWait, "needs s_nop 1"},
		{"v_mov_b32 v16, 0", launchOf(1), launch.Limits{}, nil, "v16 is beyond"},
	} {
		_, err := mustLoad(t, test.body).Run(test.launch, test.limits)
		if err == nil || !strings.Contains(err.Error(), test.want) || test.cause != nil && !errors.Is(err, test.cause) {
			t.Errorf("%q: got %v, want %q", test.body, err, test.want)
		}
	}
}

var badPrograms = map[string]string{
	"\n  v_frob v0":                 "2:3: error: v_frob is not a supported gfx900 instruction",
	"x: v_mov_b32 v0, v256":         "1:18: error: v256 is not a register",
	"s_branch nowhere":              "1:1: error: nowhere is not a label",
	"a:\na:":                        "2:1: error: a is already defined",
	"a = 1\n.set a, 2":              "2:6: error: a is already defined",
	".text":                         "1:1: error: the assembly holds no kernel or function",
	".p2align 17":                   "a power of two up to 65536",
	".macro m":                      "1:1: error: the directive .macro is not supported",
	".data\ns_nop 0":                "2:1: error: expected a directive",
	".data\n.zero 1<<40":            "a section holds",
	"s_nop 0\n.long a\n.set a, a+1": "2:7: error: a is defined by itself",
	"s_branch x\n.zero 0x40000\nx:": "beyond the reach of a branch",
	".amdgcn_target \"gfx90a\"\nk:\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n.amdhsa_accum_offset 6\n.end_amdhsa_kernel": "multiple of 4",

	".amdhsa_code_object_version 3": "version 3 is not supported",
	".amdhsa_kernel k":              "no .end_amdhsa_kernel follows",
	".amdgpu_metadata":              "no .end_amdgpu_metadata follows",

	".data\na: .byte 0\nb:\n.text\ns_mov_b32 s0, b-a":                                    "5:17: error: the address of a is not known here",
	".amdhsa_kernel k\n.end_amdhsa_kernel":                                               "k is not a label in the code",
	"s_nop 0\n.amdgpu_metadata\namdhsa.kernels:\n- .name: 'it''s'\n.end_amdgpu_metadata": `describes the kernel "it's"`,
	`.amdgcn_target "amdgcn-amd-amdhsa--gfx803"`:                                         "instruction set of gfx803 is not supported",
	"k:\n.amdhsa_kernel k\n.end_amdhsa_kernel":                                           "lacks .amdhsa_next_free_vgpr",
	"k:\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 257\n.end_amdhsa_kernel":               "3:24: error: .amdhsa_next_free_vgpr is 257",
	"k:\n.amdhsa_kernel k\n.amdhsa_accum_offset 4\n.end_amdhsa_kernel":                   "3:1: error: .amdhsa_accum_offset is not a field",
}

func TestLoadErrors(t *testing.T) {
	for text, want := range badPrograms {
		_, err := Load("test.s", text)
		if _, ok := errors.AsType[*source.Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// TestLLVMsCode compiles each archive's kernel.ll in several ways, runs its
// launch.json, and expects buffer 0 to start with the dwords in want.
func TestLLVMsCode(t *testing.T) {
	llc, err := exec.LookPath("llc-22")
	if err != nil {
		t.Skip("needs llc-22")
	}
	paths, _ := filepath.Glob("testdata/llvm/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		launches, err := launch.Parse("launch.json", string(archive.Files[1].Data))
		if err != nil {
			t.Fatal(err)
		}
		var want []byte
		for _, number := range strings.Fields(string(archive.Files[2].Data)) {
			want = le.AppendUint32(want, uint32(gfx900().Scanner(number).Expr()))
		}
		for _, flags := range []string{
			"-mcpu=gfx900 -O0", "-mcpu=gfx900 -amdgpu-atomic-optimizer-strategy=DPP", "-mcpu=gfx900 -global-isel",
			"-mcpu=gfx900 -mattr=+enable-flat-scratch -amdgpu-s-branch-bits=5", "-mcpu=gfx90a -O0", "-mcpu=gfx950",
			"-mcpu=gfx1200 -mattr=+wavefrontsize64 -amdgpu-atomic-optimizer-strategy=DPP", "-mcpu=gfx1030 -mattr=+wavefrontsize64",
		} {
			t.Run(filepath.Base(path)+" "+flags, func(t *testing.T) {
				cmd := exec.CommandContext(t.Context(), llc, strings.Fields("-mtriple=amdgcn-amd-amdhsa "+flags)...)
				cmd.Stdin = bytes.NewReader(archive.Files[0].Data)
				text, err := cmd.CombinedOutput()
				if err != nil {
					t.Fatalf("%v\n%s", err, text)
				}
				expectBuffer(t, string(text), launches[0], want)
			})
		}
	}
}

func expectBuffer(t *testing.T, text string, l launch.Launch, want []byte) {
	t.Helper()
	p, err := Load("llc.s", text)
	if err != nil {
		t.Fatal(err)
	}
	result, err := p.Run(l, launch.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	if got := result.Buffers[0]; !bytes.HasPrefix(got, want) {
		t.Errorf("got  % x\nwant % x", got, want)
	}
}

func FuzzLoadAndRun(f *testing.F) {
	for text := range badPrograms {
		f.Add(text)
	}
	for _, text := range scriptTexts(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Load("fuzz.s", text)
		if err != nil {
			if _, ok := errors.AsType[*source.Error](err); !ok {
				t.Fatalf("an error without a place: %v", err)
			}
			return
		}
		if result, err := p.Run(launchOf(70), launch.Limits{Steps: 1000, Memory: 1 << 20, Sanitized: true}); result == nil && err == nil {
			t.Fatalf("got %v and %v", result, err)
		}
	})
}

func BenchmarkLoop(b *testing.B) {
	const iterations, length = 1000, 10
	p := mustLoad(b, `
		s_movk_i32 s10, 1000
		v_lshlrev_b32 v1, 2, v0
		v_cvt_f32_u32 v5, v0
	loop:	global_load_dword v2, v1, s[4:5]
		v_add_co_u32 v3, vcc, s10, v0
		v_cmp_lt_u32 vcc, 7, v3
		v_fma_f32 v4, v5, v5, 1.0
		v_bfe_u32 v6, v3, 1, 3
		s_waitcnt vmcnt(0)
		v_xor_b32 v2, v2, v3
		s_add_i32 s10, s10, -1
		s_cmp_lg_u32 s10, 0
		s_cbranch_scc1 loop`)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := p.Run(launchOf(64), launch.Limits{}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*iterations*length), "ns/inst")
}
