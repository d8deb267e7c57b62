package cli

import (
	"fmt"
	"os"
	"path/filepath"
)

// loadArray reads a file that the launch file names, and that stands beside it.
func (f *launchFlags) loadArray(name string) ([]byte, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(f.file), name)
	}
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", name)
	}
	f.arrays = append(f.arrays, name)
	return os.ReadFile(name)
}

// files returns all that the launches were read from.
func (f *launchFlags) files() []string {
	if f.file == "" {
		return nil
	}
	return append([]string{f.file}, f.arrays...)
}
