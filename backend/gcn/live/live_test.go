package live

import (
	"slices"
	"strings"
	"testing"

	"wavestep/backend/gcn/object"
)

func spell(s Set) string {
	var runs []string
	for first, n := range s.Runs() {
		runs = append(runs, first.Range(n))
	}
	return strings.Join(runs, " ")
}

// Each comment has the vector registers that are live before its instruction or, if it names an SGPR, all.
// The code is a function, so anything may hold a value at its start.
var cases = map[string]string{
	"a write under a mask leaves the other lanes' value": `gfx900
		v_mov_b32 v1, 0                       ; v0
		s_and_saveexec_b64 s[0:1], vcc        ; v[0:1]
		v_mov_b32 v1, 1                       ; v0
		s_or_b64 exec, exec, s[0:1]           ; v[0:1]
		ds_write_b32 v0, v1
		s_endpgm`,
	"both sides of an else write": `gfx900
		s_and_saveexec_b64 s[0:1], vcc        ; v0 v[2:3]
		s_xor_b64 s[0:1], exec, s[0:1]
		v_mov_b32 v1, v2                      ; v0 v2
		s_andn2_saveexec_b64 s[0:1], s[0:1]   ; v[0:1]
		v_mov_b32 v1, v3                      ; v0 v3
		s_or_b64 exec, exec, s[0:1]
		ds_write_b32 v0, v1
		s_endpgm`,
	"an else in two steps": `gfx1030
		s_and_saveexec_b32 s0, vcc_lo         ; v0
		s_xor_b32 s0, exec_lo, s0
		s_cbranch_execz flow
		v_mov_b32 v1, 1
		flow: s_or_saveexec_b32 s0, s0
		v_mov_b32 v2, 0                       ; v[0:1]
		s_xor_b32 exec_lo, exec_lo, s0        ; v[0:2]
		v_mov_b32 v1, v2                      ; v0 v2
		s_or_b32 exec_lo, exec_lo, s0
		ds_write_b32 v0, v1
		s_endpgm`,
	"an inner restore does not wake the outer lanes for sure": `gfx1100
		s_mov_b32 s0, exec_lo                 ; v[0:1]
		v_cmpx_eq_u32 0, v0
		s_and_saveexec_b32 s1, s2
		s_or_b32 exec_lo, exec_lo, s1
		v_mov_b32 v1, 1                       ; v0
		s_or_b32 exec_lo, exec_lo, s0
		ds_store_b32 v0, v1
		s_endpgm`,
	"a lane that leaves a loop takes its result along": `gfx900
		loop: v_add_u32 v1, 1, v2             ; v0 v2
		v_add_u32 v2, 1, v2
		s_andn2_b64 exec, exec, s[0:1]        ; v[0:2]
		s_cbranch_execnz loop                 ; v0 v2
		s_or_b64 exec, exec, s[0:1]
		ds_write_b32 v0, v1
		s_endpgm`,
	"an unknown mask hides no value": `gfx942
		v_mov_b32 v1, 0
		s_mov_b64 exec, s[4:5]                ; v[0:1]
		ds_read_b32 v1, v0
		s_mov_b64 exec, s[6:7]
		ds_write_b32 v0, v1
		s_endpgm`,
	"code on the whole wave writes every lane": `gfx900
		s_or_saveexec_b64 s[0:1], -1          ; v0
		ds_read_b32 v1, v0
		s_mov_b64 exec, s[0:1]
		v_readlane_b32 s2, v1, 3              ; v1
		s_endpgm`,
	"halves are written one by one": `gfx1100
		ds_load_u16_d16 v1, v0                ; v0 v2
		ds_load_u16_d16_hi v1, v0             ; v[0:2]
		v_mov_b16 v2.h, v1.l                  ; v[0:2]
		v_dual_mov_b32 v4, v1 :: v_dual_mov_b32 v5, v2
		ds_store_b64 v0, v[4:5]               ; v0 v[4:5]
		s_endpgm`,
	"accumulators, and destinations that are read": `gfx90a
		v_mov_b32_dpp v1, v0 row_shr:1 row_mask:0xf bank_mask:0xf  ; v[0:2] a[0:3]
		v_fmac_f32 v2, v1, v1                 ; v[1:2] a[0:3]
		v_mfma_f32_4x4x1f32 a[0:3], v2, v2, a[0:3]  ; v2 a[0:3]
		s_endpgm`,
	"a call reads arguments, and a return results": `gfx900
		v_mov_b32 v40, 0                      ; s[4:5] s[30:31] v1
		s_swappc_b64 s[30:31], s[4:5]         ; s[4:5] s[30:31] v1 v40
		v_mov_b32 v1, v40                     ; s[30:31] v40
		s_setpc_b64 s[30:31]                  ; s[30:31] v1 v40`,
	"a long branch is an edge": `gfx900
		s_getpc_b64 s[0:1]                    ; v0
		after: s_add_u32 s0, s0, (far-after)&4294967295
		s_addc_u32 s1, s1, (far-after)>>32
		s_setpc_b64 s[0:1]
		ds_write_b32 v1, v1
		far: ds_write_b32 v0, v0
		s_endpgm`,
}

func analyze(t *testing.T, text string) *Function {
	cpu, code, _ := strings.Cut(text, "\n")
	p, err := object.Assemble("test.s", `.amdgcn_target "amdgcn-amd-amdhsa--`+cpu+"\"\n"+code)
	if err != nil {
		t.Fatal(err)
	}
	return Analyze(p.Code, nil)
}

func TestLiveRegisters(t *testing.T) {
	for name, text := range cases {
		t.Run(name, func(t *testing.T) {
			f, lines := analyze(t, text), strings.Split(text, "\n")
			for i, in := range f.Code {
				inst, want, stated := strings.Cut(lines[in.Line-1], "; ")
				got := f.Before(i)
				if !strings.HasPrefix(want, "s") {
					got = got.And(vectors)
				}
				if stated && spell(got) != want {
					t.Errorf("before %s: %s, want %s", strings.TrimSpace(inst), spell(got), want)
				}
			}
		})
	}
}

func TestWritersAndReadersFollowEachPath(t *testing.T) {
	f := analyze(t, cases["a lane that leaves a loop takes its result along"])
	var writers, readers []int
	for i := range f.Writers(0, f.Reads(0)) {
		writers = append(writers, i)
	}
	for i := range f.Readers(1, f.Writes(1)) {
		readers = append(readers, i)
	}
	if !slices.Equal(writers, []int{Entry, 1}) || !slices.Equal(readers, []int{0, 1}) {
		t.Errorf("v2 has the writers %v and the readers %v", writers, readers)
	}
}

func TestTheOtherSideOfAnElseIsNoWriter(t *testing.T) {
	f := analyze(t, strings.Replace(cases["both sides of an else write"], "v1, v3", "v1, v1", 1))
	for i := range f.Writers(4, f.Reads(4)) {
		if i != Entry {
			t.Errorf("instruction %d writes v1 only for other lanes", i)
		}
	}
}
