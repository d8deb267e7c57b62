package command

import (
	"strings"

	"wavestep/ir/source"
	"wavestep/session/view"
)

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
	if at.Line < 1 {
		return nil
	}
	if in := s.opened.Input(); at.Dir == "" && at.File == s.File() && in.Text != "" {
		if s.ownLines == nil {
			s.ownLines = strings.Split(in.Text, "\n")
		}
		return s.ownLines
	}
	return s.sourceFiles().Lines(view.SourceLine{Dir: at.Dir, File: at.File}.Path())
}

func (s *Session) sourceFiles() *view.SourceFiles {
	s.sources.Input, s.sources.Opened = s.File(), func(path string) { s.inputs.Add(path) }
	return &s.sources
}
