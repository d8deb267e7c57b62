// Package mirtext reads the .mir files that llc writes under -stop-after and -stop-before.
//
// It knows the syntax only. What an opcode or a register means is left to package mirexec.
package mirtext

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"wavestep/ir/lazy"
	"wavestep/ir/source"
)

// File is a module of IR with the machine IR of its functions.
type File struct {
	Name string
	// IR is empty if the file has none. It is on the lines that it has in the file.
	IR        string
	Functions []*Function
}

// Function is one machine function.
type Function struct {
	Name       string
	Legalized  bool
	FailedISel bool `yaml:"failedISel"`
	Registers  []struct {
		ID    int
		Class string
	}
	Frame struct {
		// MaxCallFrameSize is absent, or all ones, until the frame has been laid out.
		MaxCallFrameSize *uint32 `yaml:"maxCallFrameSize"`
	} `yaml:"frameInfo"`
	FixedStack []StackObject `yaml:"fixedStack"`
	Stack      []StackObject
	Info       Info `yaml:"machineFunctionInfo"`
	Body       yaml.Node

	Blocks []*Block `yaml:"-"`
}

// HasFrame reports whether the code itself sets up its frame and saves its callers' registers.
func (f *Function) HasFrame() bool {
	return f.Frame.MaxCallFrameSize != nil && *f.Frame.MaxCallFrameSize != 1<<32-1
}

// StackObject is what a frame index stands for.
type StackObject struct {
	ID                      int
	Offset, Size, Alignment int64
	// LocalOffset is its place in the block whose objects are reached from each other's addresses.
	LocalOffset *int64 `yaml:"local-offset"`
}

// Info is what the AMDGPU back end keeps about a function.
type Info struct {
	LDSSize         int64               `yaml:"ldsSize"`
	DynamicLDSAlign int64               `yaml:"dynLDSAlign"`
	StackArguments  int64               `yaml:"bytesInStackArgArea"`
	ScratchResource string              `yaml:"scratchRSrcReg"`
	FramePointer    string              `yaml:"frameOffsetReg"`
	StackPointer    string              `yaml:"stackPtrOffsetReg"`
	Preloaded       int                 `yaml:"numKernargPreloadSGPRs"`
	Arguments       map[string]Argument `yaml:"argumentInfo"`
	// Mode has the settings of the float mode. One that is absent is on.
	Mode map[string]bool
}

// Argument says where a function finds one of the values that the hardware or its caller supplies.
type Argument struct {
	Reg  string
	Mask uint32
}

// sniffedBytes is how far into a file its first document must start. A test may have long comments before.
const sniffedBytes = 1 << 20

var firstDocument = lazy.MustCompile(`\A(?:[ \t]*(?:#.*)?\r?\n)*---(?: \||\s+(?:#.*\s+)*name:)`)

// Recognize reports whether a text is a .mir file.
func Recognize(text string) bool {
	return firstDocument.MatchString(text[:min(len(text), sniffedBytes)])
}

// Parse reads a file. The name appears in errors.
func Parse(name, text string) (*File, error) {
	// YAML refuses these too, but does not say where.
	if at := strings.IndexFunc(text, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\r\n", r) }); at >= 0 {
		return nil, source.ErrorAt(name, text, at, "a .mir file cannot hold the control character %q", text[at])
	}
	file := &File{Name: name}
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return file, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		root := document.Content[0]
		if root.Kind == yaml.ScalarNode {
			if root.Value != "" {
				file.IR = strings.Repeat("\n", root.Line) + root.Value
			}
			continue
		}
		f := &Function{}
		if err := root.Decode(f); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if line, problem := f.parseBody(); problem != "" {
			lines := strings.Split(text, "\n")
			shown := lines[min(line, len(lines))-1]
			return nil, &source.Error{File: name, Line: line, Column: 1 + len(shown) - len(strings.TrimLeft(shown, " ")), Message: problem, LineText: shown}
		}
		file.Functions = append(file.Functions, f)
	}
}
