// Package report prints what a compiler or a launch has done, for people and for programs.
package report

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"

	"wavestep/session/compiler"
	"wavestep/session/debugger"
)

// A function's part of a report waits for its turn in at most so many chunks of so many bytes.
const waitingChunks, chunkBytes = 256, 64 << 10

// section is what one function adds to a report. Its errors are set before chunks is closed.
type section struct {
	ctx     context.Context
	chunks  chan []byte
	failure error // the function's compilation failed; the others go on
	fatal   error
}

func (r *section) Write(chunk []byte) (int, error) {
	select {
	case r.chunks <- bytes.Clone(chunk):
		return len(chunk), nil
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}

// writeEach compiles the function of a name, or every function, several at a
// time if it may. It writes what describe makes of each in the order of the file.
func writeEach(ctx context.Context, w io.Writer, c compiler.Compiler, function string, describe describer) error {
	functions, err := c.Functions(function)
	if err != nil {
		return err
	}
	return writeThese(ctx, w, c, functions, describe)
}

func writeThese(ctx context.Context, w io.Writer, c compiler.Compiler, functions []debugger.Function, describe describer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ahead := 0
	if c.Concurrent() {
		ahead = runtime.GOMAXPROCS(0)
	}
	queue := make(chan *section, ahead)
	go func() {
		defer close(queue)
		for _, f := range functions {
			r := &section{ctx: ctx, chunks: make(chan []byte, waitingChunks)}
			select {
			case queue <- r:
				go r.fill(c, f, describe)
			case <-ctx.Done():
				return
			}
		}
	}()
	var failure error
	for r := range queue {
		for chunk := range r.chunks {
			if _, err := w.Write(chunk); err != nil {
				return err
			}
		}
		if r.fatal != nil {
			return r.fatal
		}
		failure = cmp.Or(failure, r.failure)
	}
	return cmp.Or(ctx.Err(), c.Fault(), failure)
}

// describer prints one function's section. Its error lets the other functions go on.
type describer func(io.Writer, compiler.Compilation) error

func (r *section) fill(c compiler.Compiler, f debugger.Function, describe describer) {
	defer close(r.chunks)
	defer func() {
		if fault := recover(); fault != nil {
			r.fatal = fmt.Errorf("internal error: %v", fault)
		}
	}()
	compilation, err := c.Compile(r.ctx, f, func(string) {})
	if err != nil {
		r.fatal = err
		return
	}
	text := bufio.NewWriterSize(r, chunkBytes)
	r.failure = describe(text, compilation)
	r.fatal = text.Flush()
}
