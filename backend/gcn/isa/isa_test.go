package isa

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"wavestep/backend/internal/scan"
	"wavestep/ir/target"
)

var gfx900 = Named("gfx900")

func mustParse(t *testing.T, line string) Inst {
	t.Helper()
	in, err := gfx900.Parse(line)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return in
}

func TestRowsAreConsistent(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set) {
		type number struct {
			Format
			code uint16
		}
		if len(s.rules) > mostRules {
			t.Errorf("%d rules are too many", len(s.rules))
		}
		seen := map[number]Op{}
		for _, op := range s.Ops() {
			info := s.Info(op)
			if s.Lookup(info.Name) != op && !info.Is(saysLDS) || info.Format == 0 {
				t.Errorf("%s is not found by its name, %s", op, info.Name)
			}
			if other := seen[number{info.Format, info.Code}]; other != Invalid && !info.Is(onlyDual) {
				t.Errorf("%s has the number of %s", op, other)
			}
			if !info.Is(onlyDual) {
				seen[number{info.Format, info.Code}] = op
			}
			if info.Swapped == Invalid {
				continue
			}
			other := s.Info(info.Swapped)
			mirrored := info.Cond&(Equal|Unordered) | info.Cond&Less<<2 | info.Cond&Greater>>2
			if other.Swapped != op || other.Cond != mirrored || info.Src[0].Type != other.Src[1].Type {
				t.Errorf("%s does not swap with %s", op, info.Swapped)
			}
		}
	})
}

func TestEveryCPUFromGFX9HasASet(t *testing.T) {
	for _, cpu := range target.CPUs() {
		s := For(cpu)
		if isKnown := cpu.Generation >= target.GFX9 && !strings.HasPrefix(cpu.Name, "gfx125"); isKnown != (s != nil) {
			t.Errorf("%s has the set %v", cpu, s)
		} else if s != nil && (s.WithWaveSize(32) != nil) != cpu.Has(target.Wave32) {
			t.Errorf("%s is wrong about waves of 32", cpu)
		}
	}
}

// otherSpellings maps what the reader accepts to what the printer makes of it.
var otherSpellings = map[string]string{
	"v_add_f32 v0, 1.5, v1 ; comment":         "v_add_f32_e32 v0, 0x3fc00000, v1",
	"v_add_f32 v0, v1, s2":                    "v_add_f32_e64 v0, v1, s2",
	"V_MOV_B32 v[3], (1+2)*4":                 "v_mov_b32_e32 v3, 12",
	"s_mov_b32 s0, 0xffffffff":                "s_mov_b32 s0, -1",
	"v_mul_f32 v0, neg(abs(v1)), neg(2.0)":    "v_mul_f32_e64 v0, -|v1|, neg(2.0)",
	"v_cmp_lt_f64 1e1, v[0:1]":                "v_cmp_lt_f64_e32 vcc, 0x40240000, v[0:1]",
	"v_cndmask_b32 v0, 0, v1":                 "v_cndmask_b32_e32 v0, 0, v1, vcc",
	"v_fma_f32_e64 v0, v1, v2, scc":           "v_fma_f32 v0, v1, v2, src_scc",
	"v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0": "v_mov_b32_dpp v0, v1 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1",
	"s_waitcnt lgkmcnt(0) & vmcnt(40)":        "s_waitcnt vmcnt(40) lgkmcnt(0)",
	"s_sendmsg sendmsg(1, 0, 0)":              "s_sendmsg sendmsg(MSG_INTERRUPT)",
	"ds_swizzle_b32 v0, v1 offset:1055":       "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,1)",
	`s_add_u32 s0, s0, "a b"@rel32@lo + 4`:    `s_add_u32 s0, s0, "a b"@rel32@lo+4`,
	"s_addc_u32 s1, s1, (to - from) >> 32":    "s_addc_u32 s1, s1, (to-from)>>32",
}

func TestOtherSpellings(t *testing.T) {
	for line, want := range otherSpellings {
		if got := mustParse(t, line).String(); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for line, want := range map[string]string{
		"v_fmac_f32 v0, v1, v2":                       "not a supported gfx900 instruction",
		"s_mov_b32 s0":                                "too few operands",
		"s_mov_b32 s0, s1, s2":                        "s2 is not a supported modifier",
		"s_mov_b32 s0, v1":                            "must be an SGPR or an inline constant or a literal",
		"s_mov_b64 s[1:2], 0":                         "must start at a multiple of 2",
		"s_mov_b64 s[0:1], 0x100000000":               "does not fit a 32-bit literal",
		"s_mov_b32 scc, 0":                            "cannot be written",
		"s_add_u32 s0, 100, 200":                      "one literal",
		"v_add_f32 v0, s0, s1":                        "constant bus",
		"v_cndmask_b32 v0, s0, v1, vcc":               "constant bus",
		"v_div_fmas_f32 v0, s0, v1, v2":               "constant bus",
		"v_fma_f32 v0, 1.5, v1, v2":                   "must be an SGPR or a VGPR or an inline constant",
		"v_add_f32_e32 v0, v1, s0":                    "must be a VGPR",
		"v_add_co_u32_e32 v0, s[0:1], v1, v2":         "must be vcc",
		"v_and_b32 v0, -v1, v2":                       "neither neg nor abs",
		"v_add_f64 v0, v[0:1], v[2:3]":                "must have 64 bits",
		"v_add_u16 v0, 0x10000, v1":                   "does not fit in 16 bits",
		"v_cvt_f64_f32_sdwa v[0:1], v2":               "no _sdwa form",
		"v_mov_b32 v0, v1 row_bcast:7":                "does not take 7",
		"global_load_dword v0, v[0:1], s[0:1]":        "must have 32 bits",
		"global_atomic_add v0, v[0:1], v2, off":       "needs glc",
		"flat_load_dword v0, v[0:1] offset:-4":        "between 0 and 4095",
		"buffer_load_dword v0, v1, s[0:3], 0":         "must be off",
		"s_mov_b32 s0, 1/0":                           "division by zero",
		"s_mov_b32 s0, " + strings.Repeat("(", 1_000): "nested",
	} {
		if _, err := gfx900.Parse(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: got %v, want %q", line, err, want)
		}
	}
}

func TestEncode(t *testing.T) {
	for _, test := range []struct {
		in   Inst
		want string
	}{
		{gfx900.New(SEndpgm), "\x00\x00\x81\xbf"},
		{gfx900.New(VMovB32, R(V(1), 1), Imm(100)), "\xff\x02\x02\x7e\x64\x00\x00\x00"},
		{gfx900.New(SAddU32, R(S0, 1), R(S0, 1), Sym("f", Rel32Lo, 4)), "\x00\xff\x00\x80\x00\x00\x00\x00"},
		{gfx900.New(SBranch, Operand{Kind: Label, Name: "back", Value: -2}), "\xfe\xff\x82\xbf"},
	} {
		if got := test.in.Encode(nil); string(got) != test.want || test.in.Validate() != nil {
			t.Errorf("%s: got % x, want % x", test.in, got, test.want)
		}
	}
}

func TestHazards(t *testing.T) {
	for _, test := range []struct {
		before, next string
		missing      int
	}{
		{"v_readfirstlane_b32 s1, v0", "global_load_dword v0, v1, s[0:1]", 5},
		{"v_readfirstlane_b32 s1, v0|s_nop 2|s_mov_b32 s5, 0", "global_load_dword v0, v1, s[0:1]", 1},
		{"s_mov_b32 s1, 0", "global_load_dword v0, v1, s[0:1]", 0},
		{"v_readlane_b32 s1, v0, 0", "v_writelane_b32 v0, 0, s1", 4},
		{"v_readlane_b32 s1, v0, 0", "v_writelane_b32 v0, s1, 0", 0},
		{"v_cmp_lt_f32 vcc, 0, v0", "v_div_fmas_f32 v0, v1, v2, v3", 4},
		{"v_cmp_lt_f32 vcc, 0, v0", "v_mov_b32 v1, src_vccz", 5},
		{"v_cmpx_lt_f32 vcc, 0, v0|v_nop", "v_mov_b32 v1, src_execz", 4},
		{"v_cmpx_lt_f32 vcc, 0, v0", "v_mov_b32 v1, v2 row_shl:1", 5},
		{"v_mov_b32 v200, 0|v_nop", "v_mov_b32 v1, v200 row_shl:1", 1},
		{"v_mov_b32 v72, 0", "v_mov_b32 v1, v200 row_shl:1", 0},
		{"s_setreg_b32 hwreg(1, 0, 2), s0", "s_getreg_b32 s0, hwreg(1)", 2},
		{"s_mov_b32 m0, 1", "s_movrels_b32 s0, s1", 1},
		{"global_store_dwordx3 v[0:1], v[2:4], off", "v_mov_b32 v4, 0", 1},
		{"global_store_dwordx2 v[0:1], v[2:3], off", "v_mov_b32 v3, 0", 0},
		{"buffer_store_dwordx4 v[0:3], off, s[0:3], s4", "v_mov_b32 v3, 0", 0},
	} {
		var path, join Hazards
		for line := range strings.SplitSeq(test.before, "|") {
			in := mustParse(t, line)
			path.Issue(&in)
		}
		join.Merge(&path)
		next := mustParse(t, test.next)
		if got := join.Check(&next); got.Missing != test.missing {
			t.Errorf("%s, then %s: got %v, want %d", test.before, test.next, got, test.missing)
		}
		join.Wait(test.missing)
		if join.Check(&next).Missing != 0 {
			t.Errorf("%s, then %s: waiting does not clear it", test.before, test.next)
		}
	}
}

func TestHazardsOfLaterSets(t *testing.T) {
	const xdl, dgemm = "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31]", "v_mfma_f64_16x16x4f64 v[8:15], v[0:1], v[2:3], 0"
	const wmma = "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]"
	for _, test := range []struct {
		cpu, before, next string
		missing           int
		cure              Cure
	}{
		{"gfx908", xdl, "v_accvgpr_read_b32 v0, a3", 18, CureNop},
		{"gfx90a", xdl, "v_accvgpr_read_b32 v0, a3", 19, CureNop},
		{"gfx942", xdl, "v_accvgpr_read_b32 v0, a3", 11, CureNop},
		{"gfx950", xdl + "|s_nop 3", "global_store_dword v[0:1], a3, off", 8, CureNop},
		{"gfx942", xdl, "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[0:15]", 0, CureNop},
		{"gfx942", xdl, "v_mfma_f32_16x16x16f16 a[32:35], v[0:1], v[2:3], a[4:7]", 9, CureNop},
		{"gfx942", xdl, "v_accvgpr_write_b32 a20, 0", 7, CureNop},
		{"gfx942", dgemm, "v_mov_b32 v0, v9", 11, CureNop},
		{"gfx950", dgemm, "v_mov_b32 v0, v9", 19, CureNop},
		{"gfx90a", "v_mov_b32 v1, 0", xdl, 2, CureNop},
		{"gfx90a", "v_rcp_f32 v1, v0", "v_mov_b32 v2, v1", 0, CureNop},
		{"gfx942", "v_rcp_f32 v1, v0", "v_mov_b32 v2, v1", 1, CureNop},
		{"gfx942", "v_cmp_eq_u32 vcc, 0, v0", "v_cndmask_b32 v0, 0, v1, vcc", 0, CureNop},
		{"gfx1030", "v_readfirstlane_b32 s1, v0", "global_load_dword v0, v1, s[0:1]", 0, CureNop},
		{"gfx1100", wmma + "|s_nop 7", "v_wmma_f32_16x16x16_f16 v[24:31], v[0:7], v[16:23], 0", 1, CureVALU},
		{"gfx1100", wmma, wmma, 0, CureNop},
		{"gfx1100", "v_rcp_f32 v1, v0|v_nop", "v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v5, v4", 0, CureNop},
		{"gfx1100", "v_rcp_f32 v1, v0|v_nop", "v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v5, v1", 5, CureDrain},
		{"gfx1100", "v_rcp_f32 v1, v0|s_waitcnt_depctr 0xfff", "v_mov_b32 v2, v1", 0, CureNop},
		{"gfx1200", "v_cmpx_eq_u32 0, v0|v_nop", "v_permlane16_b32 v0, v1, s0, s1", 1, CureMove},
	} {
		var h Hazards
		parse := func(line string) *Inst {
			in, err := Named(test.cpu).Parse(line)
			if err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			return &in
		}
		for line := range strings.SplitSeq(test.before, "|") {
			h.Issue(parse(line))
		}
		if got := h.Check(parse(test.next)); got.Missing != test.missing || got.Cure != test.cure {
			t.Errorf("%s: %s, then %s: got %v, want %d", test.cpu, test.before, test.next, got, test.missing)
		}
	}
}

func TestMergeOfManyHazardsLosesNone(t *testing.T) {
	var join Hazards
	for r := range 256 {
		var path Hazards
		path.Issue(new(gfx900.New(VMovB32, R(V(r), 1), Imm(0))))
		join.Merge(&path)
	}
	for r := range 256 {
		if in := mustParse(t, fmt.Sprintf("v_mov_b32 v0, v%d row_shl:1", r)); join.Check(&in).Missing != 2 {
			t.Errorf("%s meets no hazard", in)
		}
	}
}

func TestWaits(t *testing.T) {
	wait := NoWait()
	wait[VMCnt], wait[VSCnt] = 17, 2
	for cpu, want := range map[string]string{
		"gfx900":  "[s_waitcnt vmcnt(17)]",
		"gfx1030": "[s_waitcnt vmcnt(17) s_waitcnt_vscnt null, 0x2]",
		"gfx1200": "[s_wait_loadcnt 0x11 s_wait_storecnt 0x2]",
	} {
		insts, total := Named(cpu).WaitInsts(wait), NoWait()
		for _, in := range insts {
			part, _ := in.Wait()
			total = total.And(part)
		}
		if got := fmt.Sprint(insts); got != want || Named(cpu).FormatWait(total) != Named(cpu).FormatWait(wait) {
			t.Errorf("%s: got %s, which waits for %v", cpu, got, total)
		}
	}
}

func FuzzParse(f *testing.F) {
	for line := range otherSpellings {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, cpu := range []string{"gfx900", "gfx950", "gfx1030", "gfx1200"} {
			checkReading(t, Named(cpu), line)
		}
	})
}

func checkReading(t *testing.T, s *Set, line string) {
	in, err := s.Parse(line)
	if err != nil {
		if syntax, ok := errors.AsType[*scan.Error](err); !ok || syntax.Offset > len(line) {
			t.Fatalf("an error without a place: %v", err)
		}
		return
	}
	if again, err := s.Parse(in.String()); err != nil || string(again.Encode(nil)) != string(in.Encode(nil)) {
		t.Fatalf("%q prints as %q, which reads as %q: %v", line, in, again, err)
	}
}
