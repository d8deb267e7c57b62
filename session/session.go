// Package session opens an input, and hands over a compiler's work on it or a debugger on that.
package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"wavestep/backend"
	"wavestep/ir/launch"
	"wavestep/ir/lazy"
	"wavestep/session/binary"
	"wavestep/session/command"
	"wavestep/session/compilation"
	"wavestep/session/compiler"
	"wavestep/session/execution"
	"wavestep/session/llvm"
	"wavestep/session/pipeline"
	"wavestep/session/triton"
)

// Options says how an input is read and compiled.
type Options struct {
	llvm.Options
	// UseLLVM takes the work from an installed llc, in place of our compiler.
	UseLLVM bool
	// NeedsCallees has LLVM print every function, whichever one is asked for.
	NeedsCallees bool
	// NeedsIR takes a kernel's IR from Triton's cache, and not its code. Launched chooses the kernel, if Function does not, and among its compilations.
	NeedsIR  bool
	Launched launch.Launch
	// Modes choose among the code objects for one CPU, as "xnack+" does.
	Modes []string
	// Given reports whether the user chose a setting. If it is set, a lit test's RUN line chooses the others.
	Given func(setting string) bool
}

// WantsIR reports whether the options ask for a compilation, which finished code cannot give.
func (o Options) WantsIR() bool {
	return o.NeedsIR || o.UseLLVM || o.Passes != "" || o.Config.Options.Retarget != nil
}

// File is what a FILE argument holds: a text, code objects, or else work that has been done already.
type File struct {
	Text    pipeline.Input
	Objects *binary.Container
	Done    compiler.Compiler
	// Triton is set if it is from Triton's cache.
	Triton *triton.Kernel

	cache string // the folder that was named, if one was
}

// Read reads a file, a folder of Triton's cache, "-" for stdin, or sample:NAME. Close the file, or else the compiler that it has given.
func Read(ctx context.Context, arg string, stdin io.Reader, options Options) (File, error) {
	path, kernel, err := locate(arg, options)
	if err != nil {
		return File{}, err
	}
	file, err := read(ctx, path, stdin, options)
	file.Triton = kernel
	if path != arg {
		file.cache = arg
	}
	return file, err
}

func read(ctx context.Context, arg string, stdin io.Reader, options Options) (File, error) {
	if arg != "-" && !strings.HasPrefix(arg, pipeline.SamplePrefix) {
		objects, err := binary.OpenPath(arg)
		if objects != nil || err != nil {
			return File{Objects: objects}, err
		}
	}
	text, log, err := llvm.Read(ctx, arg, stdin, options.Options)
	switch {
	case log != nil:
		return File{Done: log}, nil
	case err != nil:
		return File{}, err
	}
	if objects, err := binary.InText(text); objects != nil || err != nil {
		return File{Objects: objects}, err
	}
	if options.Modes != nil {
		return File{}, fmt.Errorf("modes such as %s only choose among code objects, and %s has none", options.Modes[0], text.Name)
	}
	return File{Text: text}, nil
}

// Close releases what is still open.
func (f File) Close() error {
	switch {
	case f.Objects != nil:
		return f.Objects.Close()
	case f.Done != nil:
		return f.Done.Close()
	}
	return nil
}

var (
	irDefinition = lazy.MustCompile(`(?m)^[ \t]*(define|declare|target|source_filename)\b`)
	assemblyLine = lazy.MustCompile(`(?m)^[ \t]*(\.(text|section|globl|p2align|amd\w+)|s_endpgm|s_setpc_b64|CF_END)\b`)
)

// IsCode reports whether the file is finished machine code. For a text its extension says so, or else its content.
func (f File) IsCode() bool {
	switch strings.ToLower(filepath.Ext(f.Text.Name)) {
	case ".s", ".asm", ".amdgcn":
		return true
	case ".ll":
		return false
	}
	// What is neither goes to the reader of IR, which says what it is.
	return f.Objects != nil || !irDefinition.MatchString(f.Text.Text) && assemblyLine.MatchString(f.Text.Text)
}

// IsMachineIR reports whether the file is one of LLVM's .mir files.
func (f File) IsMachineIR() bool { return backend.IsMachineIR(f.Text.Text) }

// ErrNoCode is the error of [File.Code] for any other file.
var ErrNoCode = errors.New("the file is no machine code")

// Code returns the finished code of a file for the chosen CPU.
func (f File) Code(options Options) (*binary.File, error) {
	config, err := f.Configure(options.Config)
	choice := binary.Choice{CPU: config.Options.CPU, Modes: options.Modes, Function: options.Function, Dispatch: config.Dispatch}
	switch {
	case err != nil:
		return nil, err
	case !f.IsCode():
		return nil, ErrNoCode
	case options.UseLLVM:
		return nil, binary.Refusal(f.Name(), "--llvm")
	case options.Config.Options.Retarget != nil:
		return nil, binary.Refusal(f.Name(), "--retarget")
	case f.Objects != nil:
		return f.Objects.Open(choice)
	}
	return binary.Assemble(f.Text, choice)
}

// Name returns that of a text or of code objects.
func (f File) Name() string {
	if f.Objects != nil {
		return f.Objects.Name
	}
	return f.Text.Name
}

// Executable is what runs a file's launches, with what the file was read as.
type Executable struct {
	Run  execution.Runner
	Code *binary.File       // if it is GCN code
	IR   *pipeline.Pipeline // if it is IR
}

// Executable reads a text or code objects for running.
func (f File) Executable(options Options) (e Executable, err error) {
	if f.IsMachineIR() {
		e.Run, err = execution.SimulateMachineIR(f.Text, options.Config)
		return e, err
	}
	e.Code, err = f.Code(options)
	switch {
	case err == nil:
		e.Run = execution.Simulate(e.Code)
	case errors.Is(err, backend.ErrOnlyRuns):
		e.Run, err = execution.SimulateText(f.Text)
	case errors.Is(err, ErrNoCode):
		e.IR, err = f.Pipeline(options.Config)
		e.Run = execution.Interpret(e.IR)
	}
	if f.cache != "" {
		e.Run = f.orElsewhere(e.Run, options)
	}
	return e, err
}

// Pipeline reads a text as IR.
func (f File) Pipeline(config pipeline.Config) (*pipeline.Pipeline, error) {
	config, err := f.Configure(config)
	if err != nil {
		return nil, err
	}
	return pipeline.Open(f.Text, config)
}

// Compiler returns the work on a file, which the caller must close.
func (f File) Compiler(ctx context.Context, options Options) (_ compiler.Compiler, err error) {
	options.Config, err = f.Configure(options.Config)
	switch {
	case err != nil:
		return nil, errors.Join(err, f.Close())
	case f.Done != nil:
		return f.Done, nil
	case f.IsCode():
		code, err := f.Code(options)
		if err != nil {
			_ = f.Close() // it was only read
			return nil, err
		}
		return code, nil
	case !options.UseLLVM:
		if options.Given != nil {
			options.Config.FollowRunLine(f.Text.Text, options.Given)
		}
		return compilation.Open(f.Text, options.Config)
	case options.NeedsCallees:
		options.Function = ""
	}
	run, err := llvm.Compile(ctx, f.Text, options.Options)
	if err != nil {
		return nil, err
	}
	return run, nil
}

// Open reads a path or sample:NAME, and starts a debugger on it.
func Open(ctx context.Context, arg string, options Options) (*command.Session, error) {
	file, err := Read(ctx, arg, nil, options)
	if err != nil {
		return nil, err
	}
	c, err := file.Compiler(ctx, options)
	if err != nil {
		return nil, err
	}
	s, err := command.Open(ctx, c, options.Function)
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return s, s.Plan(ctx, execution.Plan{Launches: execution.SampleLaunches(arg)})
}
