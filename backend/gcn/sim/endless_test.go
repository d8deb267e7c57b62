package sim

import (
	"errors"
	"strings"
	"testing"

	"wavestep/ir/launch"
)

func TestOnlyARepeatedStateIsCalledEndless(t *testing.T) {
	const countInMemory = "s_mov_b64 exec, 1\nv_mov_b32 v1, 0\nv_mov_b32 v2, 1\nloop: "
	for body, endless := range map[string]bool{
		"loop: s_branch loop":                                                              true,
		"loop: s_barrier\ns_branch loop":                                                   true,
		"loop: s_add_u32 s9, s9, 1\ns_and_b32 s9, s9, 3\ns_branch loop":                    true,
		countInMemory + "global_store_dword v1, v2, s[4:5]\ns_branch loop":                 true,
		"loop: s_add_u32 s9, s9, 1\ns_branch loop":                                         false,
		"loop: v_add_u32 v1, 1, v1\ns_branch loop":                                         false,
		countInMemory + "global_atomic_add v1, v2, s[4:5]\ns_branch loop":                  false,
		countInMemory + "ds_add_u32 v1, v2\ns_branch loop":                                 false,
		"loop: s_memtime s[8:9]\ns_waitcnt lgkmcnt(0)\ns_mov_b64 s[8:9], 0\ns_branch loop": false,
	} {
		_, err := mustLoad(t, body).Run(launchOf(128), launch.Limits{Steps: 500_000})
		if !errors.Is(err, launch.ErrStepLimit) || errors.Is(err, launch.ErrEndless) != endless {
			t.Errorf("%q: got %v", body, err)
		}
	}
}

func TestEachGroupHasItsOwnSteps(t *testing.T) {
	program, l := mustLoad(t, "s_nop 0\ns_nop 0"), launchOf(1)
	one, err := program.Run(l, launch.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	l.Grid = []uint32{10}
	if _, err := program.Run(l, launch.Limits{GroupSteps: one.Executed}); err != nil {
		t.Error(err)
	}
	if _, err := program.Run(l, launch.Limits{GroupSteps: one.Executed - 1}); !errors.Is(err, launch.ErrStepLimit) || !strings.Contains(err.Error(), "one work-group") {
		t.Errorf("got %v", err)
	}
}
