package execution

import (
	"strings"
	"testing"

	"wavestep/backend"
	"wavestep/backend/gcn/isa"
	"wavestep/ir"
)

func TestWhySkipsNoStepThatMatters(t *testing.T) {
	longTurns := strings.Repeat("\ts_nop 0\n", 3*nearby) + "\ts_barrier"
	_, timeline := open(t, mirror(t, 2, 2, "\ts_barrier", longTurns))
	for _, asked := range []question{
		{Cell: backend.Cell{Reg: isa.V(4), Lane: 3}},
		{Cell: backend.Cell{Reg: isa.V(0)}},
		{dword: dword{ir.LocalSpace, 8, 4}},
		{dword: dword{ir.LocalSpace, 500, 4}},
	} {
		for _, asked.wave = range []WaveID{{0, 0}, {0, 1}, {1, 0}, {1, 1}} {
			q := &inquiry{Timeline: timeline, open: []question{asked}}
			latest, skipped := 0, 0
			for seq := range timeline.Sweep(0, timeline.Len()-1) {
				if q.matters() {
					latest = seq
				}
				to := q.skip(seq)
				if to < latest || to > seq {
					t.Fatalf("for %+v, it skips from %d to %d, and %d matters", asked, seq, to, latest)
				}
				skipped = max(skipped, seq-to)
			}
			if skipped < nearby {
				t.Errorf("for %+v, it skips at most %d steps", asked, skipped)
			}
		}
	}
}
