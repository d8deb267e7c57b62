// Package binary offers code with no compilation behind it to the debugger and to the jobs:
// assembly, and code objects that stand alone, in an offload bundle or in a host's program.
package binary

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"wavestep/analysis"
	"wavestep/backend"
	"wavestep/backend/gcn/offload"
	"wavestep/ir/source"
	"wavestep/ir/target"
	"wavestep/session/pipeline"
	"wavestep/session/transcript"
)

// Container is a file with code objects, of which none has been read yet.
type Container struct {
	Name    string
	entries []offload.Entry
	file    *os.File // nil if they are in memory
}

// OpenPath returns the container at a path, or nil if something else is there. It reads nothing from a pipe.
func OpenPath(path string) (*Container, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil //nolint:nilerr // the reader of text reports it
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	c, err := scan(path, io.NewSectionReader(file, 0, info.Size()))
	if c == nil {
		return nil, errors.Join(err, file.Close())
	}
	c.file = file
	return c, nil
}

// InText is [OpenPath] for what has been read already.
func InText(in pipeline.Input) (*Container, error) {
	return scan(in.Name, io.NewSectionReader(strings.NewReader(in.Text), 0, int64(len(in.Text))))
}

func scan(name string, r *io.SectionReader) (*Container, error) {
	head := make([]byte, offload.HeadSize)
	n, _ := r.ReadAt(head, 0) // the reader of text reports a fault
	if !offload.Recognize(head[:n]) {
		return nil, nil
	}
	entries, err := offload.Scan(r)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return &Container{Name: name, entries: entries}, nil
}

// Close releases the file.
func (c *Container) Close() error {
	if c.file == nil {
		return nil
	}
	return c.file.Close()
}

// Targets lists the CPUs that there is code for, with their modes, in the order of the file.
func (c *Container) Targets() (targets []string) {
	for _, e := range c.entries {
		if !slices.Contains(targets, e.Target) {
			targets = append(targets, e.Target)
		}
	}
	return targets
}

// Choice says which code of a file is wanted.
type Choice struct {
	// CPU may be nil if the file has code for only one, or is assembly that names its own.
	CPU *target.CPU
	// Modes are as in "xnack+".
	Modes []string
	// Function, if it is set, limits a transcript to the code object that has it.
	Function string
	Dispatch analysis.Dispatch
}

// Open returns the code for one CPU. It takes over the container, unless it fails.
func (c *Container) Open(choice Choice) (*File, error) {
	entries, passedOver, err := c.choose(choice)
	if err != nil {
		return nil, err
	}
	f := &File{input: pipeline.Input{Name: c.Name}, choice: choice, container: c, entries: entries}
	if passedOver != "" {
		f.Note = fmt.Sprintf("this is the code for %s; --mcpu %s chooses the other", entries[0].Target, passedOver)
	}
	return f, nil
}

// choose takes the entries that can run on one GPU. Where a mode is left open, it is as the driver has it by default.
func (c *Container) choose(choice Choice) (entries []offload.Entry, passedOver string, err error) {
	all, cpu := strings.Join(c.Targets(), ", "), cpuOf(c.entries[0].Target)
	if choice.CPU != nil {
		cpu = choice.CPU.Name
	} else if slices.ContainsFunc(c.entries, func(e offload.Entry) bool { return cpuOf(e.Target) != cpu }) {
		return nil, "", fmt.Errorf("%s has code for several CPUs; choose one with --mcpu: %s", c.Name, all)
	}
	entries = slices.DeleteFunc(slices.Clone(c.entries), func(e offload.Entry) bool {
		return cpuOf(e.Target) != cpu || slices.ContainsFunc(choice.Modes, func(mode string) bool { return needs(e, opposite(mode)) })
	})
	if len(entries) == 0 {
		return nil, "", fmt.Errorf("%s has no code for %s; it has %s", c.Name, strings.Join(append([]string{cpu}, choice.Modes...), ":"), all)
	}
	for _, usual := range []string{"xnack-", "sramecc+"} {
		isUnusual := func(e offload.Entry) bool { return needs(e, opposite(usual)) }
		if i := slices.IndexFunc(entries, isUnusual); i >= 0 && slices.ContainsFunc(entries, func(e offload.Entry) bool { return needs(e, usual) }) {
			passedOver = entries[i].Target
			entries = slices.DeleteFunc(entries, isUnusual)
		}
	}
	return entries, passedOver, nil
}

func cpuOf(target string) string {
	cpu, _, _ := strings.Cut(target, ":")
	return cpu
}

func needs(e offload.Entry, mode string) bool { return strings.Contains(e.Target, ":"+mode) }

func opposite(mode string) string { return strings.NewReplacer("+", "-", "-", "+").Replace(mode) }

// File is the code of an input for one CPU, as a [compiler.Compiler]. It is safe for concurrent use.
type File struct {
	// Note says which code was passed over though it fits the choice, or is "".
	Note string

	input     pipeline.Input // with a text only for assembly
	choice    Choice
	container *Container
	entries   []offload.Entry
	assembly  *assembly

	mutex     sync.Mutex
	functions []function
	copies    map[string]int // how many functions have each symbol
	indexed   int            // how many units have their functions listed
	recent    []openUnit
}

// Assemble reads assembly.
func Assemble(in pipeline.Input, choice Choice) (*File, error) {
	program, err := backend.Assemble(in.Name, in.Text, choice.CPU)
	if errors.Is(err, backend.ErrOnlyRuns) {
		return nil, err
	} else if err != nil {
		return nil, source.Blame(err, in.Name, in.Text, source.Assembly)
	}
	return &File{input: in, choice: choice, assembly: newAssembly(program)}, nil
}

// Close releases the container.
func (f *File) Close() error {
	if f.container == nil {
		return nil
	}
	return f.container.Close()
}

// maxRecorded bounds the code objects in a transcript, in bytes.
const maxRecorded = 256 << 20

// Header has the assembly, or else the code objects of the session's functions.
func (f *File) Header() (transcript.Header, error) {
	h := transcript.Header{Options: pipeline.SpellDispatch(f.choice.Dispatch), File: f.input.Name, Input: f.input.Text, Assembly: f.assembly != nil}
	if f.choice.CPU != nil {
		h.Options["mcpu"] = f.choice.CPU.Name
	}
	if f.assembly != nil {
		return h, nil
	}
	units, err := f.unitsFor(f.choice.Function)
	if err != nil {
		return h, err
	}
	var total int64
	for _, unit := range units {
		total += f.entries[unit].Size
	}
	if total > maxRecorded {
		return h, fmt.Errorf("a transcript holds up to %d MiB of code objects, and these have %d; --function narrows them to one", maxRecorded>>20, total>>20)
	}
	for _, unit := range units {
		r, err := f.entries[unit].Open()
		if err != nil {
			return h, err
		}
		content, err := io.ReadAll(io.NewSectionReader(r, 0, r.Size()))
		if err != nil {
			return h, err
		}
		h.CodeObjects = append(h.CodeObjects, content)
	}
	return h, nil
}

// Unpack is the inverse of [File.Header].
func Unpack(h transcript.Header, config pipeline.Config) (*File, error) {
	choice := Choice{CPU: config.Options.CPU, Function: h.Function, Dispatch: config.Dispatch}
	if h.Assembly {
		return Assemble(pipeline.Input{Name: h.File, Text: h.Input}, choice)
	}
	c := &Container{Name: h.File}
	for _, content := range h.CodeObjects {
		entries, err := offload.Scan(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
		if err != nil {
			return nil, fmt.Errorf("a code object of the transcript: %w", err)
		}
		c.entries = append(c.entries, entries...)
	}
	return c.Open(choice)
}
