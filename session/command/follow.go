package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir/trace"
	"wavestep/session/transcript"
)

// This file keeps a replay on the events that another release recorded. Their numbers mean nothing
// to this one, which has other stages, so an event is found by the words that the command printed for it.

// place is an event as [Session.Where] words it.
type place struct {
	pass, kind, sentence string
	inst                 string // the line after, if there is one
	lines                string // all of that, as printed
}

// placeOf returns where a command said that it left the cursor.
func placeOf(r transcript.Record) (at place, found bool) {
	lines := slices.Collect(strings.Lines(r.Output))
	for i, line := range slices.Backward(lines) {
		before, after, numbered := strings.Cut(line, fmt.Sprintf(" %d ", r.Seq))
		if !numbered || line[0] != '@' {
			continue
		}
		at.pass, at.lines = before[strings.LastIndexByte(before, ' ')+1:], line
		at.kind, at.sentence, found = strings.Cut(strings.TrimSpace(after), ": ")
		if i+1 < len(lines) && strings.HasPrefix(lines[i+1], "  ") {
			at.inst, at.lines = strings.TrimSpace(lines[i+1]), line+lines[i+1]
		}
		return at, found
	}
	return place{}, false
}

// follow moves to the event at which a recorded command ended, or notes that there is none like it.
// It moves by commands, so that a session which is taken over can itself be recorded.
func (r *Replay) follow(ctx context.Context, recorded, now transcript.Record) {
	at, said := placeOf(recorded)
	s := r.session
	if !said || s.Execution() != nil || s.IsFinishedCode() {
		if before := r.Played(); before.Seq != recorded.Seq || before.Function != recorded.Function && before.Function != "" {
			r.astray = now.Function != recorded.Function || now.Seq != recorded.Seq
		}
		return
	}
	if now.Function != recorded.Function {
		now = s.Do(ctx, "function "+recorded.Function).Record
	}
	seq, found := s.find(at)
	r.astray = !found || now.Function != recorded.Function
	if !r.astray && seq != now.Seq {
		s.Run(ctx, Goto(seq))
	}
}

// find returns the event of the current function that has the words of a place; of several, the nearest to the cursor.
func (s *Session) find(at place) (nearest int, found bool) {
	v := s.View()
	distance := func(seq int) int { return max(seq-v.Cursor(), v.Cursor()-seq) }
	for _, pass := range v.Passes() {
		for seq := pass.Begin; pass.Label == at.pass && seq <= pass.End; seq++ {
			kind := v.Raw(seq).Kind
			if kind.String() != at.kind || found && distance(seq) >= distance(nearest) {
				continue
			}
			e := v.Word(seq)
			if kind == trace.PassBegin || kind == trace.PassEnd || e.Sentence() == at.sentence && (at.inst == "" || at.inst == e.Inst) {
				nearest, found = seq, true
			}
		}
	}
	return nearest, found
}
