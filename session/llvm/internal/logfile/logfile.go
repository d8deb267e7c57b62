// Package logfile indexes what llc and opt print under -print-after-all,
// -print-before-all and -print-changed.
//
// One streaming read finds each dump of each function. The index keeps only
// where a dump is and a hash of it, so its size does not depend on the dumps'.
package logfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"wavestep/ir/lazy"
	"wavestep/ir/source"
)

// The limits of a log, in bytes once it is unpacked.
const (
	maxSize = 16 << 30
	maxLine = 256 << 20 // a large constant array is printed on one line
)

var errTooLarge = fmt.Errorf("the log is larger than the limit of %d GiB", maxSize>>30)

// AssemblyHeader opens a section that wavestep adds to a log: the code that llc wrote.
const AssemblyHeader = "*** Assembly ***"

// StartHeader opens the dump of the input.
const StartHeader = "*** IR Dump At Start ***\n"

// CulpritLine starts a line that wavestep adds to a failure: "in @f, at PLACE: INSTRUCTION".
const CulpritLine = "in @"

// Form says what a dump holds.
type Form uint8

// The forms of dump.
const (
	IR   Form = iota // a whole function
	Loop             // some of a function's blocks, as a pass on loops or regions prints them
	MIR              // a machine function
)

// Span is a range of bytes in the log.
type Span struct{ Start, End int64 }

// Dump is one printed state of a function.
type Dump struct {
	Span
	Form   Form
	Module *Span // the dump of a whole module that this is part of, if any
	hash   uint64
}

// Pass is one of LLVM's passes.
type Pass struct {
	Name  string // as on LLVM's command line, where the log gives that
	Title string
	// Class says that the name is that of a C++ class, as opt prints it.
	Class bool
	// Switch is the name by which -opt-disable leaves it out, if the log shows that it can.
	Switch string
}

// Stage is one run of a pass on a function, with the state that it left.
// A pass that printed the same text again shares the Dump of the stage before.
type Stage struct {
	Pass *Pass // nil for the state before the first pass
	*Dump
	// Context is the latest dump of the whole module at that time, or nil.
	Context *Span
	Remarks []*Remark
}

// Function is all that a log has of one function.
type Function struct {
	Name     string // without its @ and its quotes, and safe for a terminal
	Stages   []Stage
	Assembly Span // empty if the log has none

	pending *Pass     // printed before it ran, and not yet after
	remarks []*Remark // about it, which wait for its next stage
	unseen  int       // the stage of a pass whose changes no dump has shown yet, or 0
	listed  int       // how many passes of the log's pipeline it has been through
}

func (f *Function) last() *Stage { return &f.Stages[len(f.Stages)-1] }

// Log is an indexed log.
type Log struct {
	Functions []*Function // in the order of their first dumps
	Passes    []*Pass     // in the order of their first headers
	Assembly  Span        // of the whole module; empty if the log has none
	// Fault is what LLVM said when it failed, or that the log is cut off, or "".
	Fault string
	// Failed is set if the fault is LLVM's own.
	Failed bool
	// Disables says that LLVM announced the passes that -opt-disable can leave out.
	Disables bool
	// LeftOut has the [Pass.Switch] of each pass that was left out on request.
	LeftOut map[string]bool

	file                      *os.File
	size                      int64
	headers, commentedHeaders int
}

// HeadSize is how much of a file [Recognize] needs to see.
const HeadSize = 64 << 10

var (
	gzipMagic = []byte{0x1f, 0x8b}
	anyHeader = lazy.MustCompile(`(?m)(?:^|\r)(?:[#;] )?\*\*\* IR Dump (?:After|Before|At Start)`)
)

// Recognize reports whether a file that starts so is a log.
func Recognize(head []byte) bool {
	r, err := decode(head, bytes.NewReader(head))
	if err != nil {
		return false
	}
	text, _ := io.ReadAll(io.LimitReader(r, HeadSize)) // the head may end anywhere
	return bytes.Contains(text, []byte("*** IR Dump ")) && anyHeader.Match(text)
}

// decode unpacks r, which starts with head, and makes it UTF-8.
func decode(head []byte, r io.Reader) (io.Reader, error) {
	if bytes.HasPrefix(head, gzipMagic) {
		var err error
		if r, err = gzip.NewReader(r); err != nil {
			return nil, err
		}
	}
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nil
}

// Scratch returns a temporary file that has no name left, so that nothing stays
// behind however the program ends.
func Scratch() (*os.File, error) {
	file, err := os.CreateTemp("", "wavestep-*.log")
	if err == nil {
		_ = os.Remove(file.Name()) // it stays only where an open file cannot be removed
	}
	return file, err
}

// Open indexes a log file. One that is plain UTF-8 is read in place.
func Open(path string) (*Log, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	head := make([]byte, 1)
	// A byte order mark starts outside ASCII.
	if _, err := file.ReadAt(head, 0); err == nil && head[0] != gzipMagic[0] && head[0] < utf8.RuneSelf {
		return Index(file)
	}
	defer file.Close() //nolint:errcheck // only read
	return Read(file)
}

// Read indexes a log in any encoding, packed by gzip or not, through a temporary copy.
func Read(r io.Reader) (*Log, error) {
	head := make([]byte, len(gzipMagic))
	n, _ := io.ReadFull(r, head) // a fault shows again below
	text, err := decode(head, io.MultiReader(bytes.NewReader(head[:n]), r))
	if err != nil {
		return nil, err
	}
	file, err := Scratch()
	if err != nil {
		return nil, err
	}
	return index(file, io.TeeReader(text, file))
}

// Index indexes a file of UTF-8, which the log takes over.
func Index(file *os.File) (*Log, error) {
	info, err := file.Stat()
	if err == nil && info.Size() > maxSize {
		err = errTooLarge
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return index(file, io.NewSectionReader(file, 0, info.Size()))
}

// index reads a text that is in a file by the time that it has been read.
func index(file *os.File, text io.Reader) (*Log, error) {
	log := &Log{file: file, LeftOut: map[string]bool{}}
	if err := newScanner(log).scan(text); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return log, nil
}

// Text returns a part of the log, with Unix line ends.
func (l *Log) Text(span Span) (string, error) {
	var text strings.Builder
	text.Grow(int(span.End - span.Start))
	if _, err := io.CopyN(&text, io.NewSectionReader(l.file, span.Start, maxSize), span.End-span.Start); err != nil {
		return "", fmt.Errorf("cannot read the log again: %w", err)
	}
	return strings.ReplaceAll(text.String(), "\r\n", "\n"), nil
}

// PlainIR returns the whole text if that is no log after all, but IR that was cut
// out of one and still has its header as a comment.
func (l *Log) PlainIR() (text string, ok bool, err error) {
	if l.headers != 1 || l.commentedHeaders != 1 || l.Fault != "" {
		return "", false, nil
	}
	text, err = source.Read(io.NewSectionReader(l.file, 0, l.size))
	return text, true, err
}

// Pack writes the whole log through gzip, for [Read].
func (l *Log) Pack(w io.Writer) error {
	packer := gzip.NewWriter(w)
	_, err := io.Copy(packer, io.NewSectionReader(l.file, 0, l.size))
	return errors.Join(err, packer.Close())
}

// Close releases the file.
func (l *Log) Close() error { return l.file.Close() }
