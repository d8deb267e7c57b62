package report

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"wavestep/session/compiler"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// WritePressure reports the register peak of the function of a name or, for "", of every function.
// It passes over those without registers, such as were inlined and removed, unless all are so.
func WritePressure(ctx context.Context, w io.Writer, c compiler.Compiler, function string, asJSON bool) error {
	var reported atomic.Bool
	var passedOver atomic.Pointer[error]
	err := writeEach(ctx, w, c, function, func(w io.Writer, t compiler.Compilation) error {
		report, failure := t.Report()
		if errors.Is(failure, compiler.ErrNoRegisters) {
			passedOver.Store(&failure)
			return nil
		}
		if report == nil {
			return failure
		}
		reported.Store(true)
		if asJSON {
			return cmp.Or(view.JSONLines(w).Encode(report), failure)
		}
		_, err := io.WriteString(w, transcript.Printable(report.String()))
		return cmp.Or(err, failure)
	})
	if why := passedOver.Load(); err == nil && why != nil && !reported.Load() {
		return *why
	}
	return err
}
