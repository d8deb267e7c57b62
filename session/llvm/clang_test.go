package llvm

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheFirstDeviceLibrariesThatKnowTheCPUAreTaken(t *testing.T) {
	root := t.TempDir()
	for dir, names := range map[string]string{
		"old":   "ocml oclc_isa_version_900 oclc_abi_version_500",
		"new":   "ocml oclc_isa_version_900 oclc_isa_version_1100 oclc_abi_version_500 oclc_abi_version_600",
		"stray": "oclc_isa_version_1200",
	} {
		for name := range strings.FieldsSeq(names) {
			if err := errors.Join(os.MkdirAll(filepath.Join(root, dir), 0o777), os.WriteFile(filepath.Join(root, dir, name+".bc"), nil, 0o666)); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, c := range []struct{ dirs, cpu, want string }{
		{"old new", "gfx900", "--rocm-device-lib-path=old -mcode-object-version=5; "},
		{"old n*", "gfx1100", "--rocm-device-lib-path=new; "},
		{"old stray", "gfx1200", "-nogpulib; the device libraries in old are too old for gfx1200"},
		{"none", "gfx900", "-nogpulib; no device libraries were found"},
	} {
		t.Chdir(root)
		args, absence := findLibraries(strings.Fields(c.dirs), c.cpu)
		if got := strings.Join(args, " ") + "; " + absence; got != c.want {
			t.Errorf("%s for %s: got %q, want %q", c.dirs, c.cpu, got, c.want)
		}
	}
}
