package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"wavestep/ir/source"
	"wavestep/session/pipeline"
)

// maxScripts is how deep scripts may source each other.
const maxScripts = 16

func (s *Session) source(c *call) error {
	path := strings.Trim(c.args, `"`)
	text, err := readFile(path)
	if err != nil {
		return err
	}
	return s.runScript(c, path, text)
}

// Source is the command `source` for a script that has been read already.
func (s *Session) Source(ctx context.Context, script pipeline.Input) Result {
	c := &call{Context: ctx}
	return s.conclude(c, "source "+script.Name, s.runScript(c, script.Name, script.Text))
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
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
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
		if c.result.Quit = r.Quit; r.Quit || c.Err() != nil {
			break
		}
	}
	return c.Err()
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
