package command

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"strings"

	"wavestep/ir/source"
	"wavestep/session/pipeline"
)

// maxScripts is how deep scripts may source each other.
const maxScripts = 16

func (s *Session) source(c *call) error {
	path := strings.Trim(c.args, `"`)
	s.protectScript(path)
	text, err := readFile(path)
	if err != nil {
		return err
	}
	return s.runScript(c, path, text)
}

// Source is the command `source` for a script that has been read already.
func (s *Session) Source(ctx context.Context, script pipeline.Input) Result {
	return s.perform(ctx, "source "+script.Name, func(c *call) error { return s.runScript(c, script.Name, script.Text) })
}

// runScript stops at the first command that fails. The transcript gets the
// script's commands in place of the one that ran it, so that it stands alone.
func (s *Session) runScript(c *call, path, text string) error {
	if s.scripts == maxScripts {
		return fmt.Errorf("scripts nest more than %d deep", maxScripts)
	}
	s.scripts++
	defer func() { s.scripts-- }()
	c.unrecorded = true
	number, begun := 0, false
	for line := range scriptLines(text) {
		number++
		r := s.Do(c, line)
		c.printf("%s", r.Output)
		if r.Error != "" {
			if !begun { // It may be no script at all.
				if other, ok := errors.AsType[*source.Error](source.Blame(nil, path, text, source.Script)); ok {
					number, r.Error = other.Line, other.Message
				}
			}
			return fmt.Errorf("%s:%d: %s", path, number, r.Error)
		}
		begun = begun || r.Command != ""
		c.result.Quit = r.Quit
		if r.Quit || c.Err() != nil {
			break
		}
	}
	return c.Err()
}

func scriptLines(text string) iter.Seq[string] {
	return strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
}

// ProtectScripts looks ahead for the scripts that some commands will source, at any
// depth, so that no recording replaces one before its turn.
func (s *Session) ProtectScripts(commands string) {
	for line := range scriptLines(commands) {
		name, args := cutWord(strings.TrimSpace(line))
		if name == "" || name[0] == '#' {
			continue
		}
		cmd, err := lookupCommand(name)
		if err != nil {
			return // as the script will
		}
		if cmd.Name == "source" {
			s.protectScript(strings.Trim(args, `"`))
		}
	}
}

func (s *Session) protectScript(path string) {
	if !s.inputs.Add(path) {
		return
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // a pipe can be read only once
		text, _ := readFile(path) // a fault shows when the script runs
		s.ProtectScripts(text)
	}
}

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read
	text, err := source.Read(file)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	return text, nil
}
