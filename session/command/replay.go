package command

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"

	"wavestep/ir/source"
	"wavestep/session/compiler"
	"wavestep/session/execution"
	"wavestep/session/transcript"
)

// Replay runs a transcript's commands again, and compares what they do with what
// was recorded. It never runs a command that reads or writes a file. In a transcript from
// another release it moves on from each command to the event that was recorded.
type Replay struct {
	transcript *transcript.Transcript
	compiler   compiler.Compiler
	inputs     source.Inputs
	session    *Session
	position   int
	divergence *transcript.Divergence
	astray     bool
}

// NewReplay stands before the first command of a transcript, whose header the compiler was opened from.
func NewReplay(ctx context.Context, c compiler.Compiler, t *transcript.Transcript) (*Replay, error) {
	r := &Replay{transcript: t, compiler: c}
	if err := r.rewind(ctx); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Replay) rewind(ctx context.Context) error {
	fresh, err := Open(ctx, r.compiler, r.transcript.Function)
	if err != nil {
		return err
	}
	plan, err := execution.Unpack(r.transcript.Header)
	if err != nil {
		return err
	}
	if err := fresh.Plan(ctx, plan); err != nil {
		return err
	}
	fresh.Protect(r.inputs)
	r.session, r.position, r.astray = fresh, 0, false
	return nil
}

// Protect is [Session.Protect] for each of the replay's sessions.
func (r *Replay) Protect(inputs source.Inputs) {
	r.inputs = inputs
	r.session.Protect(inputs)
}

// Session returns the session after the commands played so far. To take over,
// run commands on it and play no more. A [Replay.Seek] backwards replaces it.
func (r *Replay) Session() *Session { return r.session }

// Records returns the recorded commands. Show them through [transcript.Record.Text]
// and [transcript.Printable], since they come from a file.
func (r *Replay) Records() []transcript.Record { return r.transcript.Records }

// OtherRelease is [transcript.Header.OtherRelease].
func (r *Replay) OtherRelease() bool { return r.transcript.OtherRelease() }

// Astray reports whether the transcript stands at an event that this release does not have. The session then shows something else.
func (r *Replay) Astray() bool { return r.astray }

// Played returns the record of the command played last, or an empty one.
func (r *Replay) Played() transcript.Record {
	if r.position == 0 {
		return transcript.Record{}
	}
	return r.Records()[r.position-1]
}

// Shown is [Replay.Played] for showing beside the session: the event at the cursor has this release's number.
func (r *Replay) Shown() transcript.Record {
	played := r.Played()
	if at, said := placeOf(played); said && r.OtherRelease() && !r.astray {
		played.Output = strings.Replace(played.Output, at.lines, r.session.Where(), 1)
	}
	return played
}

// Position returns how many commands have been played.
func (r *Replay) Position() int { return r.position }

// Divergence returns the first difference from the recording so far, or nil.
func (r *Replay) Divergence() *transcript.Divergence { return r.divergence }

// Seek plays until so many commands have been played; to go back, it starts over.
// It goes on past a divergence, and fails only if ctx ends.
func (r *Replay) Seek(ctx context.Context, position int) error {
	position = min(max(position, 0), len(r.Records()))
	if position < r.position {
		if err := r.rewind(ctx); err != nil {
			return err
		}
	}
	for ; r.position < position; r.position++ {
		if err := r.play(ctx, r.Records()[r.position]); err != nil {
			return err
		}
	}
	return nil
}

func (r *Replay) play(ctx context.Context, recorded transcript.Record) error {
	name, _ := cutWord(recorded.Command)
	switch cmd, err := lookupCommand(name); {
	case recorded.Interrupted || err == nil && cmd.external || readsSource(recorded.Command):
		r.session.log(&recorded)
		return nil
	case r.astray && err == nil && cmd.Name == Skip: // it would skip something else
		return nil
	}
	now := r.session.Do(ctx, recorded.Command).Record
	if now.Interrupted {
		return context.Canceled
	}
	same := now.Function == recorded.Function && now.Seq == recorded.Seq && now.Output == recorded.Output && now.Error == recorded.Error &&
		sameJSON(now.Data, recorded.Data)
	if !same && r.divergence == nil {
		r.divergence = &transcript.Divergence{Index: r.position, Recorded: recorded, Now: now}
	}
	if r.OtherRelease() {
		r.follow(ctx, recorded, now)
	}
	return nil
}

// sameJSON compares two values whatever their spacing, escapes and order of keys.
func sameJSON(a, b json.RawMessage) bool {
	var x, y any
	// What is absent or malformed stays nil.
	_, _ = json.Unmarshal(a, &x), json.Unmarshal(b, &y)
	return reflect.DeepEqual(x, y)
}
