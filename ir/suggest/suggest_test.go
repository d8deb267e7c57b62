package suggest

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"rewrite", "replace", "dead.sweep", "amdgpu-codegenprepare"}
	for name, want := range map[string]string{
		"rewrit": "rewrite", "rewirte": "rewrite", "REPLACE": "replace", "dead_sweep": "dead.sweep", "codegen": "amdgpu-codegenprepare", "spill": "", "": "",
	} {
		if got, _ := Nearest(name, known); got != want {
			t.Errorf("%q is nearest to %q, want %q", name, got, want)
		}
	}
}
