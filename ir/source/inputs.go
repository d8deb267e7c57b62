package source

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
)

// Inputs is the set of files that a run reads, and so must never write. The zero value is empty.
type Inputs struct {
	paths map[string]bool // looked up late, since an editor may put a new file there
	stdin fs.FileInfo
}

// Add adds a path, and reports whether it is new.
func (in *Inputs) Add(path string) bool {
	if in.paths == nil {
		in.paths = map[string]bool{}
	}
	known := in.paths[path]
	in.paths[path] = true
	return !known
}

// AddStdin adds the file that standard input comes from, if there is one.
func (in *Inputs) AddStdin(stdin io.Reader) {
	if file, ok := stdin.(fs.File); ok {
		in.stdin, _ = file.Stat() // what cannot be examined cannot be read either
	}
}

// CheckOutput returns an error if a path leads to one of the inputs, by whatever name or link.
func (in *Inputs) CheckOutput(path string) error {
	output, err := os.Stat(path)
	if err != nil || !output.Mode().IsRegular() {
		return nil //nolint:nilerr // a new file, a device or a pipe has nothing to lose
	}
	if os.SameFile(output, in.stdin) {
		return fmt.Errorf("writing to %s would overwrite the file on standard input", path)
	}
	for _, name := range slices.Sorted(maps.Keys(in.paths)) {
		if input, err := os.Stat(name); err == nil && os.SameFile(output, input) {
			return fmt.Errorf("writing to %s would overwrite the input %s", path, name)
		}
	}
	return nil
}
