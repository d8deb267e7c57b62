package command

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"wavestep/ir/source"
	"wavestep/session/transcript"
)

// log adds a command to the history and to the transcript.
func (s *Session) log(r *transcript.Record) {
	kept, err := s.withRuns(*r)
	if err != nil {
		r.Error = strings.TrimSpace(fmt.Sprintf("%s\na transcript will lack this run: %v", r.Error, err))
	}
	s.history = append(s.history, kept)
	if s.recording != nil {
		if err := transcript.WriteLine(s.recording, kept); err != nil {
			r.Error = strings.TrimSpace(fmt.Sprintf("%s\nthe recording has stopped: %v", r.Error, errors.Join(err, s.stopRecording())))
		}
	}
	if s.observer != nil {
		s.observer(*r)
	}
}

// Protect names the files that the session was made from, so that no recording replaces them.
func (s *Session) Protect(inputs source.Inputs) { s.inputs = inputs }

// Record starts a transcript with all the commands so far, and writes each later
// one through. Unless asked to overwrite, it fails with [fs.ErrExist] on a file with content.
// It never overwrites an input.
func (s *Session) Record(path string, overwrite bool) error {
	if s.recording != nil {
		return fmt.Errorf("already recording to %s; `record --stop` ends that", s.Recording())
	}
	s.inputs.Add(s.opened.Input().Name)
	if err := s.inputs.CheckOutput(path); err != nil {
		return err
	}
	header, err := s.opened.Header()
	if err != nil {
		return err
	}
	header.Function = s.only
	s.plan.Pack(&header)
	file, err := transcript.Create(path, header, overwrite)
	if err != nil {
		return err
	}
	for _, r := range s.history {
		if err := transcript.WriteLine(file, r); err != nil {
			return errors.Join(err, file.Close())
		}
	}
	s.recording = file
	return nil
}

// Recording returns the file that the transcript goes to, or "".
func (s *Session) Recording() string {
	if s.recording == nil {
		return ""
	}
	return source.Printable(s.recording.Name())
}

func (s *Session) stopRecording() error {
	file := s.recording
	if file == nil {
		return nil
	}
	s.recording = nil
	return file.Close()
}

func (s *Session) record(c *call) error {
	if c.args == "--stop" {
		c.printf("Not recording.\n")
		return s.stopRecording()
	}
	path, overwrite := strings.CutPrefix(c.args, "--overwrite ")
	path = strings.Trim(path, ` "`)
	if strings.HasPrefix(path, "--") {
		return errors.New("usage: record [--overwrite] FILE, or record --stop")
	}
	err := s.Record(path, overwrite)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; `record --overwrite %[1]s` replaces it", path)
	} else if err == nil {
		c.printf("Recording to %s.\n", path)
	}
	return err
}
