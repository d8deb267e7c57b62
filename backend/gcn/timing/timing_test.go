package timing_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/backend/gcn/sim"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

var cpus = []string{"gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1200"}

// kernel is a body in gfx9's spelling, which starts on line 2 with the address of a buffer in s[4:5].
// WAIT in it waits for all loads, and BARRIER is a barrier.
type kernel struct {
	cpu, body     string
	waves, groups int
	vgprs, lds    uint32
}

func (k kernel) start(t *testing.T, timed bool) *sim.Machine {
	t.Helper()
	set := isa.Named(k.cpu)
	wait, barrier := "s_waitcnt vmcnt(0) lgkmcnt(0)", "s_barrier"
	if set.CPU.Generation >= target.GFX12 {
		wait, barrier = "s_wait_loadcnt_dscnt 0", "s_barrier_signal -1\ns_barrier_wait -1"
	}
	var descriptor strings.Builder
	object.Settings{
		object.SGPRKernargPtr: 1, object.GroupSegmentSize: max(k.lds, 1), object.NextFreeVGPR: max(k.vgprs, 24), object.AccumOffset: 24,
		object.NextFreeSGPR: 16, object.Wave32: uint32(64/set.WaveSize - 1),
	}.Write(&descriptor, set.CPU)
	text := fmt.Sprintf(`.amdgcn_target "amdgcn-amd-amdhsa--%s"
k: s_load_dwordx2 s[4:5], s[0:1], 0
s_waitcnt 0
%s
s_endpgm
.rodata
.amdhsa_kernel k
%s.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels: [{.name: k, .args: [{.offset: 0, .size: 8}]}]
.end_amdgpu_metadata
`, k.cpu, strings.NewReplacer("WAIT", wait, "BARRIER", barrier).Replace(k.body), &descriptor)
	p, err := sim.Load("test.s", text)
	if err != nil {
		t.Fatal(err)
	}
	items := uint32(max(k.waves, 1) * set.WaveSize)
	l := launch.Launch{Kernel: "k", Grid: []uint32{items * uint32(max(k.groups, 1))}, Group: []uint32{items}, Args: []launch.Arg{{Kind: launch.Buffer, Size: 1 << 17}}}
	m, err := p.Start(l, launch.Limits{Timed: timed}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func finish(t *testing.T, m *sim.Machine) *launch.Result {
	t.Helper()
	if err := m.RunTo(math.MaxUint64); err != nil {
		t.Fatal(err)
	}
	return m.Result()
}

func (k kernel) time(t *testing.T) *launch.Timing {
	t.Helper()
	return finish(t, k.start(t, true)).Timing
}

// repeated has a copy of the text for each number from 0 to n-1, which stands for #.
func repeated(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)) + "\n")
	}
	return b.String()
}

// strided gives each work-item an offset in v1.
func strided(bytes int) string { return fmt.Sprintf("v_mul_u32_u24 v1, %d, v0\n", bytes) }

// transpose writes the rows of a tile of 32 columns, and reads its columns.
func transpose(rowBytes int) kernel {
	return kernel{lds: 16 << 10, body: strided(4) + repeated(8, fmt.Sprintf("ds_write_b32 v1, v0 offset:#*%d", rowBytes)) + "WAIT\nBARRIER\n" +
		strided(rowBytes) + repeated(8, "ds_read_b32 v1#, v1 offset:#*4") + "WAIT"}
}

func TestPairsWhoseOrderIsKnown(t *testing.T) {
	const load = "global_load_dword v1#, v1, s[4:5] offset:#*256"
	chain := strided(4) + repeated(8, "ds_read_b32 v2, v1\nWAIT")
	for _, test := range []struct {
		name       string
		fast, slow kernel
		factor     float64
	}{
		{"a padded transpose", transpose(132), transpose(128), 1.1},
		{"coalesced loads", kernel{waves: 2, body: strided(4) + repeated(4, load)}, kernel{waves: 2, body: strided(1024) + repeated(4, load)}, 1.4},
		{"one wait", kernel{body: strided(4) + repeated(4, load) + "WAIT"}, kernel{body: strided(4) + repeated(4, load+"\nWAIT")}, 2},
		{"lines in the cache", kernel{body: strided(4) + repeated(4, "global_load_dword v2, v1, s[4:5]\nWAIT")}, kernel{body: strided(4) + repeated(4, load+"\nWAIT")}, 1.8},
		{"work before the wait", kernel{body: strided(4) + repeated(1, load) + repeated(100, "v_sqrt_f32 v2, v0") + "WAIT"},
			kernel{body: strided(4) + repeated(1, load) + "WAIT\n" + repeated(100, "v_sqrt_f32 v2, v0")}, 1.1},
		{"few registers", kernel{body: chain, groups: 64}, kernel{body: chain, groups: 64, vgprs: 256}, 1.1},
		{"little LDS", kernel{body: chain, groups: 64}, kernel{body: chain, groups: 64, lds: 64 << 10}, 2},
		{"floats", kernel{body: repeated(200, "v_mul_f32 v2, v0, v0")}, kernel{body: repeated(200, "v_rcp_f64 v[2:3], v[4:5]")}, 3},
	} {
		for _, cpu := range cpus {
			test.fast.cpu, test.slow.cpu = cpu, cpu
			test.fast.lds, test.slow.lds = max(test.fast.lds, 256), max(test.slow.lds, 256)
			if fast, slow := test.fast.time(t).Cycles, test.slow.time(t).Cycles; float64(slow) < test.factor*float64(fast) {
				t.Errorf("%s: %d cycles with %s and %d without, want a factor of %v", cpu, fast, test.name, slow, test.factor)
			}
		}
	}
}

func TestBankConflictsAndCacheLines(t *testing.T) {
	for _, test := range []struct {
		cpu, access              string
		stride                   int
		conflicts, lines, misses uint64
	}{
		{"gfx900", "ds_read_b32 v2, v1", 4, 0, 0, 0},
		{"gfx900", "ds_read_b32 v2, v1", 0, 0, 0, 0}, // a broadcast
		{"gfx900", "ds_read_u8 v2, v1", 1, 0, 0, 0},
		{"gfx900", "ds_read_b32 v2, v1", 8, 2, 0, 0},
		{"gfx900", "ds_read_b32 v2, v1", 128, 62, 0, 0},
		{"gfx900", "ds_read_b32 v2, v1", 132, 0, 0, 0},
		{"gfx900", "ds_read2_b32 v[2:3], v1 offset1:1", 8, 4, 0, 0},
		{"gfx900", "ds_read_b128 v[4:7], v1", 16, 0, 0, 0},
		{"gfx900", "ds_add_u32 v1, v0", 0, 62, 0, 0},
		{"gfx950", "ds_read_b32 v2, v1", 128, 30, 0, 0},
		{"gfx1100", "ds_read_b32 v2, v1", 128, 31, 0, 0},
		{"gfx900", "global_load_dword v2, v1, s[4:5]", 0, 0, 1, 1},
		{"gfx900", "global_load_dword v2, v1, s[4:5]", 4, 0, 4, 4},
		{"gfx900", "global_load_dword v2, v1, s[4:5] offset:2", 4, 0, 5, 5},
		{"gfx900", "global_load_dword v2, v1, s[4:5]", 256, 0, 64, 64},
		{"gfx900", "v_and_b32 v1, 64, v1\nglobal_load_dword v2, v1, s[4:5]", 64, 0, 2, 2},
		{"gfx900", "global_load_dword v3, v1, s[4:5]\nglobal_load_dword v2, v1, s[4:5]", 4, 0, 4, 0},
		{"gfx900", "global_load_dword v3, v1, s[4:5]\nglobal_load_dword v2, v1, s[4:5] glc", 4, 0, 4, 4},
		{"gfx942", "global_load_dword v2, v1, s[4:5]", 4, 0, 2, 2},
		{"gfx1200", "global_store_dword v1, v0, s[4:5]", 4, 0, 1, 0},
	} {
		insts := kernel{cpu: test.cpu, lds: 16 << 10, body: strided(test.stride) + test.access}.time(t).Insts
		if got := insts[len(insts)-2]; got.BankConflicts != test.conflicts || got.CacheLines != test.lines || got.Misses != test.misses {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

// added returns the cycles that more copies of a text add to the first, for each.
func added(t *testing.T, k kernel, text string) float64 {
	t.Helper()
	const copies = 10
	once, often := k, k
	once.body += repeated(1, text)
	often.body += repeated(1+copies, text)
	return float64(often.time(t).Cycles-once.time(t).Cycles) / copies
}

// The figures are published or measured ones: see the sources in isa/costs.go.
func TestRates(t *testing.T) {
	for _, test := range []struct {
		cpu           string
		waves, stride int
		text          string
		want          float64
	}{
		{"gfx942", 1, 4, "ds_read_b32 v2, v1", 4},
		{"gfx942", 1, 16, "ds_read_b128 v[4:7], v1", 16},
		{"gfx942", 1, 32, "ds_read_b32 v2, v1", 16},
		{"gfx942", 1, 128, "ds_read_b32 v2, v1", 64},
		{"gfx942", 1, 4, "ds_read_b32 v2, v1\nWAIT", 50 + 4},
		{"gfx1100", 1, 4, "ds_read_b32 v2, v1\nWAIT", 32 + 1},
		{"gfx900", 1, 0, "v_add_f32 v2, v2, v2", 4},
		{"gfx900", 4, 0, "v_add_f32 v2, v2, v2", 4}, // on four SIMDs
		{"gfx900", 8, 0, "v_add_f32 v2, v2, v2", 8},
		{"gfx900", 1, 0, "v_mul_lo_u32 v2, v0, v0", 16},
		{"gfx900", 1, 0, "v_lshlrev_b64 v[2:3], 1, v[2:3]", 8},
		{"gfx900", 1, 0, "v_fma_f64 v[2:3], v[2:3], v[2:3], v[2:3]", 64},
		{"gfx90a", 1, 0, "v_fma_f64 v[2:3], v[2:3], v[2:3], v[2:3]", 4},
		{"gfx90a", 1, 0, "v_pk_add_f32 v[2:3], v[2:3], v[2:3]", 4},
		{"gfx900", 1, 0, "s_nop 3", 16},
		{"gfx90a", 1, 0, "v_mfma_f32_16x16x16f16 v[4:7], v[8:9], v[8:9], v[4:7]", 32},
		{"gfx942", 1, 0, "v_mfma_f32_16x16x16_f16 v[4:7], v[8:9], v[8:9], v[4:7]\nv_mov_b32 v2, 0", 16},
		{"gfx1030", 1, 0, "v_add_f32 v2, v0, v0", 1},
		{"gfx1030", 1, 0, "v_add_f32 v2, v2, v2", 5},
		{"gfx1030", 8, 0, "v_add_f32 v2, v2, v2", 5},
		{"gfx1100", 8, 0, "s_delay_alu instid0(VALU_DEP_1)\nv_add_f32 v2, v2, v2", 5},
		{"gfx1100", 1, 0, "v_wmma_f32_16x16x16_f16 v[8:15], v[16:23], v[16:23], 0", 32},
		{"gfx1200", 1, 0, "v_wmma_f32_16x16x16_f16 v[8:15], v[16:19], v[16:19], 0", 16},
	} {
		k := kernel{cpu: test.cpu, waves: test.waves, lds: 16 << 10, body: strided(test.stride) + repeated(8, "v_mov_b32 v[16+#], 0") + "s_nop 7\n"}
		if got := added(t, k, test.text); got != test.want {
			t.Errorf("%+v: got %v cycles each", test, got)
		}
	}
}

func TestAnUnannouncedDependenceBlocksOtherWaves(t *testing.T) {
	// On each SIMD one wave runs a chain, and another has work for the gaps.
	cycles := func(hint string) uint64 {
		return kernel{cpu: "gfx1100", waves: 8, body: "v_cmp_gt_u32 vcc_lo, 128, v0\ns_cbranch_vccz other\n" +
			repeated(50, hint+"v_add_f32 v2, v2, v2") + "s_endpgm\nother:\n" + repeated(200, "v_add_f32 v2, v0, v0")}.time(t).Cycles
	}
	with, without := cycles("s_delay_alu instid0(VALU_DEP_1)\n"), cycles("")
	if with >= without {
		t.Errorf("got %v cycles with s_delay_alu and %v without", with, without)
	}
}

// uneven has waves that meet at a barrier after different amounts of work, and groups that take each other's places.
var uneven = kernel{waves: 2, groups: 6, lds: 48 << 10, body: strided(4) + `
	global_load_dword v2, v1, s[4:5]
	v_readfirstlane_b32 s6, v0
again:	s_sub_u32 s6, s6, 8
	s_cbranch_scc0 again
	WAIT
	v_xor_b32 v2, v0, v2
	ds_write_b32 v1, v2
	WAIT
	BARRIER
	global_store_dword v1, v2, s[4:5] offset:1024`}

func TestStallsNameTheirCause(t *testing.T) {
	k := uneven
	k.cpu, k.groups = "gfx900", 1
	result := finish(t, k.start(t, true))
	const firstLine = 2
	lines := map[int]launch.Profile{}
	for _, in := range result.Timing.Insts {
		lines[in.Line-firstLine] = in.Profile
	}
	for line, cause := range map[int]launch.StallCause{1: launch.OnScalarMemory, 8: launch.OnVectorMemory, 11: launch.OnLDS, 12: launch.OnBarrier} {
		if p := lines[line]; p.Stalls[cause] == 0 || p.Stalls[cause] != p.Stalled() {
			t.Errorf("line %d: got %+v, want stalls on %v", line+firstLine, p, cause)
		}
	}
	if load, wait := lines[4], lines[8]; load.Awaited != wait.Stalled() {
		t.Errorf("the load was awaited for %d cycles, its wait stalled for %d", load.Awaited, wait.Stalled())
	}
	if total := result.Timing.Total(); total.Count != result.Executed || lines[6].Count != 1+9 {
		t.Errorf("counted %d of %d instructions, and %d turns of the loop", total.Count, result.Executed, lines[6].Count)
	}
}

func TestAWaveAloneIssuesOrStallsAllTheTime(t *testing.T) {
	for _, cpu := range cpus {
		k := uneven
		k.cpu, k.waves, k.groups = cpu, 1, 1
		timing := k.time(t)
		if total := timing.Total(); total.Issue+total.Stalled() != timing.Cycles {
			t.Errorf("%s: %d cycles, but %+v", cpu, timing.Cycles, total)
		}
	}
}

func TestTimingChangesNoResultAndSurvivesSnapshots(t *testing.T) {
	for _, cpu := range []string{"gfx900", "gfx1200"} {
		k := uneven
		k.cpu = cpu
		untimed, want := finish(t, k.start(t, false)), finish(t, k.start(t, true))
		if untimed.Timing != nil || untimed.Executed != want.Executed || !reflect.DeepEqual(untimed.Buffers, want.Buffers) {
			t.Errorf("%s: the results differ", cpu)
		}
		m := k.start(t, true)
		var snapshots []*sim.Snapshot
		for !m.Done() {
			snapshots = append(snapshots, m.Snapshot())
			m.Result() // an estimate on the way must not disturb the rest
			if err := m.RunTo(m.Steps() + 37); err != nil {
				t.Fatal(err)
			}
		}
		for _, s := range append(snapshots, snapshots...) {
			if got := finish(t, m).Timing; !reflect.DeepEqual(got, want.Timing) {
				t.Fatalf("%s: before the snapshot of step %d: got %+v, want %+v", cpu, s.Steps(), got, want.Timing)
			}
			m.Restore(s)
		}
	}
}

func TestALongLaunchIsSampled(t *testing.T) {
	k := kernel{cpu: "gfx900", waves: 4, groups: 300, lds: 16 << 10, body: strided(8) + "ds_read_b32 v2, v1\n" + repeated(100, "s_add_u32 s6, s6, 1")}
	short := k.time(t)
	k.groups *= 10
	result := finish(t, k.start(t, true))
	long, total := result.Timing, result.Timing.Total()
	if short.Sampled != short.Total().Count || long.Sampled > result.Executed/2 || total.Count != result.Executed {
		t.Errorf("timed %d of %d instructions, and %d of %d", short.Sampled, short.Total().Count, long.Sampled, total.Count)
	}
	if ratio := float64(long.Cycles) / float64(short.Cycles); ratio < 9.5 || ratio > 10.5 || total.BankConflicts != 10*short.Total().BankConflicts {
		t.Errorf("ten times the groups take %.2f times the cycles, with %d cycles of conflicts", ratio, total.BankConflicts)
	}
}
