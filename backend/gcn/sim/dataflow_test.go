package sim

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"wavestep/backend/gcn/isa"
)

// cellsOfWave returns what each register holds, with a scalar in lane 0.
func cellsOfWave(w *Wave) map[isa.Reg]vector {
	cells := map[isa.Reg]vector{isa.SCC: {uint32(flag(w.scc))}}
	for r, value := range w.sgprs[:isa.FlatScratch] { // which s_setreg reaches unnamed
		cells[isa.Reg(r)] = vector{value}
	}
	for r := range w.machine.Registers() {
		if r.IsVector() {
			cells[r] = w.vgprs[r-isa.V0]
		}
	}
	return cells
}

func TestEveryChangeIsAmongTheWrites(t *testing.T) {
	paths, _ := filepath.Glob("testdata/scripts/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			w := startWave(t, mustLoadText(t, scriptText(file)))
			for before := cellsOfWave(w); !w.machine.Done(); {
				in, writes, written := w.machine.program.at(w.pc), w.AppendWrites(nil), map[isa.Reg]uint64{}
				for _, write := range writes {
					written[write.Reg] |= write.Lanes | flag(!write.Reg.IsVector())
					w.Sources(Cell{write.Reg, 1}) // which must leave the wave alone
				}
				if w.machine.Step() != nil {
					break
				}
				after := cellsOfWave(w)
				for r, lanes := range after {
					old := before[r]
					for lane := 0; lane < maxLanes && lanes != old; lane++ {
						if lanes[lane] != old[lane] && written[r]>>lane&1 == 0 {
							t.Errorf("%s/%s: %s changes lane %d of %v, and writes only %v", path, file.Name, in.String(), lane, r, writes)
							break
						}
					}
				}
				before = after
			}
		}
	}
}

func TestSourcesOfLaneFive(t *testing.T) {
	for body, want := range map[string]string{
		"v_add_u32 v1, s2, v0":                                                "s2 v0[5]",
		"v_fmac_f32 v1, v0, v0":                                               "v0[5] v0[5] v1[5]",
		"v_cndmask_b32 v1, 0, v0, vcc":                                        "v0[5] vcc_lo vcc_hi",
		"s_addc_u32 s1, s2, 0":                                                "s2 src_scc",
		"v_readlane_b32 s1, v0, 9":                                            "v0[9]",
		"v_add_u32_dpp v1, v0, v2 row_shr:2":                                  "v0[3] v2[5]",
		"v_mov_b32 v2, 28\nds_bpermute_b32 v1, v2, v0":                        "v2[5] v0[7]",
		"ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,2)":                        "v0[7]",
		"s_set_gpr_idx_on 3, gpr_idx(SRC0)\ns_nop 1\nv_mov_b32 v1, v4":        "v7[5]",
		"v_mov_b32 v2, 0\nglobal_load_dword v1, v2, s[4:5]":                   "v2[5] s4 s5",
		"v_mfma_f32_4x4x1f32 v[4:7], v0, v0, v[8:11]":                         "v8[5] and others",
		"v_mov_b32 v2, 28\nds_bpermute_b32 v1, v2, v2":                        "v2[5] and others",
		"v_add_f16_sdwa v1, v0, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE": "v0[5] v0[5] v1[5]",
	} {
		w := startWave(t, mustLoadText(t, kernelFor(isa.Named("gfx90a"), body)))
		code := w.machine.program.Code
		if err := w.machine.RunTo(uint64(len(code) - 2)); err != nil {
			t.Fatal(err)
		}
		cells, complete := w.Sources(Cell{w.AppendWrites(nil)[0].Reg, 5})
		var names []string
		for _, cell := range cells {
			names = append(names, cell.Reg.String()+fmt.Sprintf("[%d]", cell.Lane)[:3*flag(cell.Reg.IsVector())])
		}
		if !complete {
			names = append(names, "and others")
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}
