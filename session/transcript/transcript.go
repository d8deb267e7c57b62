// Package transcript reads, writes and exports recordings of debugger sessions.
//
// A transcript is JSON Lines: a [Header] that holds the whole input, and then a
// [Record] for each command. Readers ignore fields that they do not know.
package transcript

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"wavestep/ir/source"
)

const (
	formatName    = "wavestep-transcript"
	formatVersion = 1
)

// Header is the first line: all that it takes to open the same session again.
type Header struct {
	Format   string            `json:"format"`
	Version  int               `json:"version"`
	Wavestep string            `json:"wavestep"`           // the version of the program that recorded it
	Edition  int               `json:"edition"`            // tells builds apart that have no version
	Options  map[string]string `json:"options"`            // by their names on the command line
	Function string            `json:"function,omitempty"` // as --function gave it
	File     string            `json:"file"`
	Input    string            `json:"input"`
	// RawInput takes the place of an Input that is not UTF-8, which JSON cannot hold.
	RawInput []byte `json:"input_base64,omitempty"`
	// LLVMLog is all that LLVM printed, through gzip, if the timelines are LLVM's.
	LLVMLog []byte `json:"llvm_log,omitempty"`
	// LLVMOptions is what `set` lists on such timelines, if LLVM was run and not only read.
	LLVMOptions map[string]string `json:"llvm_options,omitempty"`
	// Assembly says that the Input is that, and not IR.
	Assembly bool `json:"assembly,omitempty"`
	// CodeObjects takes the place of an Input that is binary, with only the ELF files that the session has.
	CodeObjects [][]byte `json:"code_objects,omitempty"`
	Inputs
}

// Inputs says what the session's code is executed on.
type Inputs struct {
	// Launch is a launch file that names no other file. Without it, inputs are made from Seed.
	Launch    json.RawMessage `json:"launch,omitempty"`
	Seed      uint64          `json:"seed,omitempty"`
	Steps     uint64          `json:"steps,omitempty"`
	Memory    uint64          `json:"memory,omitempty"`
	EarlyExit bool            `json:"early_exit,omitempty"`
}

// Record is one command, with the place of the cursor after it.
type Record struct {
	Command  string          `json:"command"`
	Function string          `json:"function"`
	Seq      int             `json:"seq"`
	Output   string          `json:"output"`
	Error    string          `json:"error,omitempty"`
	Data     json.RawMessage `json:"data,omitempty"` // for programs
	// Interrupted says that the user stopped the command, which then changed nothing.
	Interrupted bool `json:"interrupted,omitempty"`
	// Runs are those of LLVM that no earlier command had asked for.
	Runs []Run `json:"llvm_runs,omitempty"`
}

// Run is what came of running LLVM again, so that a replay need not.
type Run struct {
	WhatIf string `json:"what_if"`         // all that differs from the first run
	Log    []byte `json:"log,omitempty"`   // through gzip
	Error  string `json:"error,omitempty"` // why there is no log
}

// Text returns what the command printed, its error too, safe for a terminal.
func (r Record) Text() string {
	text := r.Output
	if r.Error != "" {
		text += "error: " + r.Error + "\n"
	}
	return Printable(text)
}

// Printable makes each line of a text safe for a terminal.
func Printable(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = source.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// Transcript is a whole recording.
type Transcript struct {
	Header
	Records []Record
	Warning string // set if the last line was cut off, and is left out
}

// Parse reads a transcript. The file name serves only messages.
func Parse(file, text string) (*Transcript, error) {
	t, offset, number := &Transcript{}, 0, 0
	for line := range strings.Lines(text) {
		start := offset
		offset, number = offset+len(line), number+1
		if strings.TrimSpace(line) == "" {
			continue
		}
		if t.Format == "" {
			if err := t.parseHeader(line); err != nil {
				return nil, source.Blame(source.ErrorAt(file, text, start, "%v", err), file, text, source.Transcript)
			}
			continue
		}
		var record Record
		err := json.NewDecoder(strings.NewReader(strings.TrimSpace(line))).Decode(&record)
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF) && strings.TrimSpace(text[offset:]) == "":
			t.Warning = fmt.Sprintf("%s:%d: the last line is cut off, and is skipped", file, number)
		case err != nil:
			return nil, source.ErrorAt(file, text, start, "this line is not a record: %v", err)
		case !json.Valid([]byte(line)) || record.Command == "":
			return nil, source.ErrorAt(file, text, start, `this line is not a record of the form {"command": ...}`)
		default:
			t.Records = append(t.Records, record)
		}
	}
	if t.Format == "" {
		return nil, source.ErrorAt(file, text, 0, "the file is empty, so it is not a transcript")
	}
	return t, nil
}

func (h *Header) parseHeader(line string) error {
	err := json.Unmarshal([]byte(line), h)
	switch {
	case h.Format == formatName && h.Version != formatVersion:
		return fmt.Errorf("this transcript has version %d, and this wavestep reads version %d", h.Version, formatVersion)
	case err != nil && strings.Contains(line, formatName):
		return fmt.Errorf("the first line of the transcript is damaged: %w", err)
	case h.Format != formatName:
		return errors.New("this is not a wavestep transcript; `wavestep debug FILE --record OUT` makes one")
	case h.RawInput != nil:
		h.Input, h.RawInput = string(h.RawInput), nil
	}
	return nil
}

// WriteLine writes a header or a record as one line, in one write.
func WriteLine[T Header | Record](w io.Writer, line T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line)
}

// Create starts a transcript file with its header. Unless asked to overwrite, it
// fails with [fs.ErrExist] if the file is there and holds anything.
func Create(path string, header Header, overwrite bool) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !overwrite {
		return nil, &fs.PathError{Op: "record to", Path: path, Err: fs.ErrExist}
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	header.Format, header.Version, header.Wavestep, header.Edition = formatName, formatVersion, Release(), edition
	if !utf8.ValidString(header.Input) {
		header.Input, header.RawInput = "", []byte(header.Input)
	}
	if err := WriteLine(file, header); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
