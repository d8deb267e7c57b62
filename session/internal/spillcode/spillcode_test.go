package spillcode

import (
	"cmp"
	"strings"
	"testing"

	"wavestep/session/view"
)

func TestSpillCode(t *testing.T) {
	code := []struct {
		text string
		want view.Transfer
	}{
		{"scratch_store_b32 v9, v1, off ; 4-byte Folded Spill", view.Spill},
		{"v_accvgpr_write_b32 a0, v1 ;  Reload Reuse", view.Spill},
		{"v_accvgpr_read_b32 v1, a0 ;  Reload Reuse", view.Reload},
		{"v_mov_b32 v0, 0 ; no Spill here", view.NoTransfer},
		{"v_readlane_b32 s4, v7, 1", view.Reload},
		{"v_writelane_b32 v7, s4, 1", view.Spill},
		{"v_readlane_b32 s4, v8, 63", view.NoTransfer},
		{"v_writelane_b32 v8, s4, m0", view.NoTransfer},
		{"scratch_store_dwordx4 off, v[0:3], off offset:16", view.Spill},
		{"scratch_load_b32 v0, off, s32", view.Reload},
		{"scratch_load_b32 v0, v1, off", view.NoTransfer},
		{"buffer_load_dword v0, off, s[0:3], 0 offset:4", view.NoTransfer},
	}
	lines := make([]view.OutputLine, len(code))
	for i, line := range code {
		lines[i].Text, _, _ = strings.Cut(line.text, " ;")
	}
	MarkLanes(lines)
	MarkSlots(lines)
	for i, line := range code {
		if got := cmp.Or(Noted(line.text), lines[i].Transfer); got != line.want {
			t.Errorf("%s: got %d, want %d", line.text, got, line.want)
		}
	}
}
