package interp

import (
	"errors"

	"wavestep/ir/launch"
)

// findingsUpTo returns the findings of a run that stops at this wave.
func (w *wave) findingsUpTo(err error) (findings []launch.Finding) {
	kind, ok := launch.KindOf(err)
	if !ok {
		return findings
	}
	last := launch.Finding{Kind: kind, Text: err.Error(), Site: w.site()}
	lane := w.blamed()
	last.Step, last.WorkItem, last.Wave, last.Lane = w.run.steps, w.group.GlobalID(w.first+lane), w.index(), lane
	if fault, ok := errors.AsType[*UndefinedError](err); ok && fault.variable != nil {
		last.Variable = w.run.sourceName(fault.variable)
	}
	return append(findings, last)
}

func (w *wave) index() int { return w.first / w.run.cpu.waveSize }
