package sim

import (
	"strings"
	"testing"

	"wavestep/ir/launch"
)

// A run may find its arguments better aligned than the runtime promises.
func TestReplayOfArgumentLoads(t *testing.T) {
	const code = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\nk: s_load_dwordx8 s[4:11], s[4:5], 0\n"
	for align, isSafe := range map[string]bool{"8": false, "32": true} {
		p, err := Load("test.s", code+strings.Replace(epilogue, ".name: k", ".name: k\n    .kernarg_segment_align: "+align, 1))
		if err != nil {
			t.Fatal(err)
		}
		_, err = p.Run(launchOf(1), launch.Limits{})
		if isSafe != (err == nil) || err != nil && !strings.Contains(err.Error(), "overwrites its own address") {
			t.Errorf("with arguments aligned to %s, got the error %v", align, err)
		}
	}
}
