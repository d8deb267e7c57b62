package session

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"runtime"

	"wavestep/ir"
	"wavestep/session/internal/recorded"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// A function's part of a report waits for its turn in at most so many chunks of so many bytes.
const waitingChunks, chunkBytes = 256, 64 << 10

// report is what one function adds to a report. Its errors are set before chunks is closed.
type report struct {
	ctx     context.Context
	chunks  chan []byte
	failure error // the function's compilation failed; the others go on
	fatal   error
}

func (r *report) Write(chunk []byte) (int, error) {
	select {
	case r.chunks <- bytes.Clone(chunk):
		return len(chunk), nil
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}

// writeReports records the function of a name, or every function, several at a
// time. It writes what describe makes of each in the order of the file.
func writeReports(ctx context.Context, w io.Writer, p *pipeline.Pipeline, function string, describe func(io.Writer, *pipeline.Run) error) error {
	functions, err := p.Functions(function)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	queue := make(chan *report, runtime.GOMAXPROCS(0))
	go func() {
		defer close(queue)
		for _, g := range functions {
			r := &report{ctx: ctx, chunks: make(chan []byte, waitingChunks)}
			select {
			case queue <- r:
				go r.fill(p, g, describe)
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
	return cmp.Or(ctx.Err(), failure)
}

func (r *report) fill(p *pipeline.Pipeline, g *ir.Global, describe func(io.Writer, *pipeline.Run) error) {
	defer close(r.chunks)
	defer catch(&r.fatal)
	run, err := p.Record(r.ctx, g, nil)
	if r.fatal = err; err == nil {
		text := bufio.NewWriterSize(r, chunkBytes)
		if err := describe(text, run); err != nil {
			r.failure = fmt.Errorf("%v: %w", g, err)
		}
		r.fatal = text.Flush()
	}
}

// catch, when deferred, turns a panic into an error.
func catch(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("internal error: %v", fault)
	}
}

func jsonLines(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// WriteTrace prints as JSON Lines the events of the function of a name or, for "",
// of every function. If a compilation fails, the rest are still printed.
func WriteTrace(ctx context.Context, w io.Writer, p *pipeline.Pipeline, function string) error {
	return writeReports(ctx, w, p, function, func(w io.Writer, run *pipeline.Run) error {
		return cmp.Or(writeEvents(w, recorded.View(run)), run.Err)
	})
}

func writeEvents(w io.Writer, v *view.Viewer) error {
	out := jsonLines(w)
	for seq := range v.Len() {
		if err := out.Encode(new(v.Word(seq))); err != nil {
			return err
		}
	}
	return nil
}
