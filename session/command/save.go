package command

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"wavestep/session/compiler"
)

func saves(s *Session, _ Name) error {
	if _, ok := s.core.Timeline().(compiler.Saver); !ok {
		return errors.New("save writes the state before a pass, and this timeline has no passes")
	}
	return nil
}

func (s *Session) save(c *call) error {
	path, overwrite := strings.CutPrefix(c.args, "--overwrite ")
	path = strings.Trim(path, ` "`)
	if strings.HasPrefix(path, "--") {
		return errors.New("usage: save [--overwrite] FILE")
	}
	s.inputs.Add(s.opened.Input().Name)
	if err := s.inputs.CheckOutput(path); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !overwrite {
		return fmt.Errorf("%s exists; `save --overwrite %[1]s` replaces it", path)
	}
	s.core.Busy("saving")
	defer s.core.Busy("")
	test, err := s.core.Timeline().(compiler.Saver).Save(c)
	if err != nil {
		return err
	}
	// llc tells the two forms apart by the name.
	if (filepath.Ext(path) == ".mir") != test.Machine {
		return fmt.Errorf("%s is %s, so the name must end in %s", test.State, test.Form(), test.Extension())
	}
	if err := writeFile(path, test.String()); err != nil {
		return err
	}
	c.printf("Saved %s to %s.\n  RUN: %s\n", test.State, path, test.Run)
	for _, note := range test.Notes {
		c.printf("  %s\n", note)
	}
	return nil
}

func writeFile(path, text string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, text)
	return errors.Join(err, file.Close())
}
