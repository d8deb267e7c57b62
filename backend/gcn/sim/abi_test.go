package sim_test

import (
	"strings"
	"testing"

	"wavestep/backend/gcn/sim"
	"wavestep/ir/launch"
)

func runEmpty(text, kernel string) error {
	program, err := sim.Load("test.s", text)
	if err == nil {
		_, err = program.Run(launch.Launch{Kernel: kernel, Grid: []uint32{1}, Group: []uint32{1}}, launch.Limits{})
	}
	return err
}

// llc quotes a name everywhere but after .amdhsa_kernel.
func TestBareKernelNames(t *testing.T) {
	const kernel = `"NAME":
s_endpgm
.rodata
.amdhsa_kernel NAME
.amdhsa_next_free_vgpr 1
.amdhsa_next_free_sgpr 1
.end_amdhsa_kernel
.text
`
	names, text := []string{"f", "f-1", "f<int, 2>", "f;g", "3d"}, ""
	for _, name := range names {
		text += strings.ReplaceAll(kernel, "NAME", name)
	}
	for _, name := range names {
		if err := runEmpty(text, name); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOtherSystemsAreNamed(t *testing.T) {
	for system, text := range map[string]string{
		"unknown": "k:\ns_endpgm\n.amd_amdgpu_isa \"amdgcn----gfx900\"",
		"mesa3d":  ".amdgpu_hsa_kernel k\nk:\n.amd_kernel_code_t",
		"amdpal":  "k:\ns_endpgm\n.amdgpu_pal_metadata\n---",
	} {
		if err := runEmpty(text, "k"); err == nil || !strings.Contains(err.Error(), "for the OS "+system) {
			t.Errorf("got %v, want the refusal of %s", err, system)
		}
	}
}
