package command

import (
	"os"
	"path/filepath"
	"strings"

	"wavestep/ir/source"
	"wavestep/session/view"
)

// programText is the latest source file that was asked for.
type programText struct {
	path  string
	lines []string
}

// SourceLine returns the text of a line of the source program, or "" if its file
// is neither where the debug information says nor beside the input.
func (s *Session) SourceLine(at view.Location) string {
	if lines := s.SourceText(at); at.Line > 0 && at.Line <= len(lines) {
		return source.Printable(strings.TrimSpace(lines[at.Line-1]))
	}
	return ""
}

// SourceText returns the lines of a place's file, which may be the input itself, as they are; or nil.
func (s *Session) SourceText(at view.Location) []string {
	path := at.File
	if !filepath.IsAbs(path) {
		path = filepath.Join(at.Dir, path)
	}
	if at.Line > 0 && path != s.program.path {
		s.program = programText{path: path}
		if in := s.opened.Input(); at.Dir == "" && at.File == s.File() && in.Text != "" {
			s.program.lines = strings.Split(in.Text, "\n")
		}
		for _, candidate := range []string{path, filepath.Join(filepath.Dir(s.File()), filepath.Base(path))} {
			if info, err := os.Stat(candidate); err == nil && info.Mode().IsRegular() && info.Size() > 0 && s.program.lines == nil {
				s.inputs.Add(candidate)
				text, _ := readFile(candidate) // the line is only a comfort
				s.program.lines = strings.Split(text, "\n")
			}
		}
	}
	return s.program.lines
}
