package history

// This file makes events of what LLVM says in words.

import (
	"path"
	"strings"

	"wavestep/ir/trace"
	"wavestep/session/internal/dump"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/view"
)

// announceRemarks gives each of a pass's remarks the last instruction from its place in the source as its subject.
func (h *History) announceRemarks(pass Pass) {
	if h.rec == nil || len(pass.Remarks) == 0 {
		return
	}
	place := func(at dump.Location) dump.Location {
		at.File = path.Base(at.File)
		return at
	}
	subjects := map[dump.Location]trace.Ref{}
	for n := range h.shown.nodes() {
		if n.source.Line > 0 {
			subjects[place(n.source)] = n.ref
		}
	}
	for _, r := range pass.Remarks {
		text := r.Text
		if r.At.Line > 0 {
			text = view.Location{File: r.At.File, Line: int(r.At.Line), Column: int(r.At.Column)}.String() + ": " + text
		}
		h.rec.Say(trace.Remark, subjects[place(r.At)], "%s", text)
	}
}

// announceCulprit turns to the IR instruction that LLVM's failure is about, if this function still has it.
func (h *History) announceCulprit() {
	_, culprit, found := strings.Cut(h.log.Fault, "\n"+logfile.CulpritLine+h.function.Name+", at ")
	if !found {
		return
	}
	_, text, _ := strings.Cut(culprit, ": ")
	name := (&dump.Line{Text: text}).Name()
	for n := range h.ir.nodes() {
		if n.Brief() == text || name != "" && n.Name() == name {
			h.rec.Say(trace.Visit, n.ref, "LLVM fails on %s", n.Brief())
			return
		}
	}
}
