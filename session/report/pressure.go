package report

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"wavestep/session/compiler"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// PressureStyle says how [WritePressure] reports.
type PressureStyle struct {
	JSON   bool
	Values bool // list all that is live at the peak
	// Origin, if it is set, says where the functions are from, among several inputs.
	Origin string
	// Notify, if it is set, hears of each source file that is not found.
	Notify func(string)
}

// WritePressure reports the register peak of the function of a name or, for "", of every function.
// It passes over those without registers, such as were inlined and removed, unless all are so.
func WritePressure(ctx context.Context, w io.Writer, c compiler.Compiler, function string, style PressureStyle) error {
	var reading sync.Mutex
	files := &view.SourceFiles{Input: c.Input().Name}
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
		report.Peak().Origin = style.Origin
		if style.JSON {
			return cmp.Or(view.JSONLines(w).Encode(report), failure)
		}
		reading.Lock()
		text := answer(report.Peak(), files)
		reading.Unlock()
		_, err := io.WriteString(w, transcript.Printable(text+report.Details()+values(report.Peak(), style.Values)))
		return cmp.Or(err, failure)
	})
	for _, file := range files.Missing() {
		if style.Notify != nil {
			style.Notify(file.Title())
		}
	}
	if why := passedOver.Load(); err == nil && why != nil && !reported.Load() {
		return *why
	}
	return err
}
