package view

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wavestep/ir/source"
)

// SourceFiles reads the files of the source program, each once. It is not safe for concurrent use.
type SourceFiles struct {
	// Input is the file that has the debug information. A source that has moved may stand beside it.
	Input string
	// Opened, if it is set, hears of each path that is read.
	Opened func(path string)

	lines map[string][]string
}

// Text returns a line without its indentation, or "" if its file is not found.
func (f *SourceFiles) Text(at SourceLine) string {
	if at.Line < 1 {
		return ""
	}
	lines := f.Lines(at.Path())
	if at.Line > len(lines) {
		return ""
	}
	return source.Printable(strings.TrimSpace(lines[at.Line-1]))
}

// Lines returns those of a file, as they are, or nil if it is not found.
func (f *SourceFiles) Lines(path string) []string {
	if f.lines == nil {
		f.lines = map[string][]string{}
	}
	if _, known := f.lines[path]; !known {
		f.lines[path] = f.read(path)
		if f.lines[path] == nil {
			f.lines[path] = f.read(filepath.Join(filepath.Dir(f.Input), filepath.Base(path)))
		}
	}
	return f.lines[path]
}

// Missing returns the files that were asked for and not found.
func (f *SourceFiles) Missing() (files []SourceFile) {
	for _, path := range slices.Sorted(maps.Keys(f.lines)) {
		if f.lines[path] == nil {
			files = append(files, SourceFile{Path: path, Missing: true})
		}
	}
	return files
}

func (f *SourceFiles) read(path string) []string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	if f.Opened != nil {
		f.Opened(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // only read
	text, err := source.Read(file)
	if err != nil {
		return nil
	}
	return strings.Split(text, "\n")
}
