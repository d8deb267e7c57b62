// Package session opens an input, and hands over a compiler's work on it or a debugger on that.
package session

import (
	"context"
	"errors"
	"io"

	"wavestep/session/command"
	"wavestep/session/compilation"
	"wavestep/session/compiler"
	"wavestep/session/llvm"
	"wavestep/session/pipeline"
)

// Options says how an input is read and compiled.
type Options struct {
	llvm.Options
	// UseLLVM takes the work from an installed llc, in place of our compiler.
	UseLLVM bool
	// NeedsCallees has LLVM print every function, whichever one is asked for.
	NeedsCallees bool
	// Given reports whether the user chose a setting. If it is set, a lit test's RUN line chooses the others.
	Given func(setting string) bool
}

// File is what a FILE argument holds: a text, or else work that has been done already.
type File struct {
	Text pipeline.Input
	Done compiler.Compiler
}

// Read reads a path, "-" for stdin, or sample:NAME.
func Read(ctx context.Context, arg string, stdin io.Reader, options Options) (File, error) {
	text, log, err := llvm.Read(ctx, arg, stdin, options.Options)
	if log != nil {
		return File{Done: log}, nil
	}
	return File{Text: text}, err
}

// Compiler returns the work on a file, which the caller must close.
func (f File) Compiler(ctx context.Context, options Options) (compiler.Compiler, error) {
	switch {
	case f.Done != nil:
		return f.Done, nil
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
	return s, nil
}
