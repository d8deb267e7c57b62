package tui

import (
	"context"
	"fmt"

	"wavestep/session/command"
	"wavestep/session/symbol"
	"wavestep/session/transcript"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
)

// newReplayer returns a debugger whose commands come from a transcript until the user takes over.
func newReplayer(r *command.Replay) *debugger {
	d := newDebugger(r.Session(), "")
	d.replay = r
	return d
}

func (d *debugger) replayBanner() canvas.Text {
	played, records := d.replay.Position(), d.replay.Records()
	text := canvas.Notice.Bold(fmt.Sprintf("Replay %d/%d  ", played, len(records)))
	if v := d.divergence(); v != nil {
		text = text.Add(canvas.Bad.Bold(fmt.Sprintf("diverges at command %d  ", v.Index+1)))
	}
	if d.replay.Astray() {
		text = text.Add(canvas.Bad.Text("from another release; this one lacks the event, so the panes show another  "))
	} else if d.replay.OtherRelease() {
		text = text.Add(canvas.Notice.Text("from another release; the panes are this one's  "))
	}
	if played == len(records) {
		return text.Add(canvas.Dim.Text("the end"))
	}
	return text.Add(canvas.Dim.Text("next: "), canvas.Plain.Text(records[played].Command))
}

// divergence returns the replay's, unless that is only to be expected.
func (d *debugger) divergence() *transcript.Divergence {
	if d.replay.OtherRelease() {
		return nil
	}
	return d.replay.Divergence()
}

// seek plays up to a position.
func (d *debugger) seek(ctx context.Context, position int) {
	err := d.replay.Seek(ctx, position)
	d.showPlayed()
	if err != nil {
		d.advise("The replay was interrupted.")
	}
}

// showPlayed shows what was recorded for the last command.
func (d *debugger) showPlayed() {
	d.follow(d.replay.Session())
	last, index := d.replay.Shown(), d.replay.Position()-1
	d.recall(last)
	switch v := d.divergence(); {
	case d.replay.Astray(): // it covers the panes, which would mislead
		d.dialog = &dialog{title: "As recorded", keys: readingKeys, wide: true, rows: fixed(list.Of(recordRows(index, last, nil)...))}
	case v != nil && v.Index == index:
		d.dialog = &dialog{title: "The replay diverges here", keys: readingKeys, rows: fixed(list.Of(recordRows(index, last, v)...))}
	}
}

func (d *debugger) playOne(ctx context.Context, by int) { d.seek(ctx, d.replay.Position()+by) }

func (d *debugger) playAll(ctx context.Context, by int) {
	if by < 0 {
		d.seek(ctx, 0)
		return
	}
	for d.replay.Position() < len(d.replay.Records()) && d.replay.Seek(ctx, d.replay.Position()+1) == nil {
		if v := d.divergence(); v != nil && v.Index == d.replay.Position()-1 {
			break
		}
	}
	d.seek(ctx, d.replay.Position())
}

func (d *debugger) takeOver(ctx context.Context) {
	if d.dialog != nil && d.dialog.choose != nil {
		d.enter(ctx)
		return
	}
	d.replay, d.dialog = nil, nil
	d.advise("You have taken over. The rest of the transcript is not played.")
}

// showTranscript lists every command with all that it printed when it was recorded.
func (d *debugger) showTranscript(context.Context) {
	var rows []list.Row
	var positions []int // of each row's command
	selected := 0
	for i, r := range d.replay.Records() {
		if i == d.replay.Position()-1 {
			selected = len(rows)
		}
		for _, row := range recordRows(i, r, d.divergence()) {
			rows, positions = append(rows, row), append(positions, i+1)
		}
	}
	all := list.Of(rows...)
	all.Empty = "the transcript has no commands"
	d.dialog = &dialog{title: "Transcript", keys: []string{"j/k", "select", "enter", "play to there"}, rows: fixed(all),
		choose: func(ctx context.Context, row int) { d.seek(ctx, positions[row]) }}
	d.dialog.list.Set(all)
	d.dialog.list.Select(selected)
}

// recordRows shows a recorded command and, if the replay diverges there, what it does now.
func recordRows(index int, r transcript.Record, divergence *transcript.Divergence) []list.Row {
	printed := func(head canvas.Text, r transcript.Record) []list.Row {
		rows := []list.Row{{Gutter: canvas.Spaces(1), Text: head.Add(canvas.Dim.Text(fmt.Sprintf("  then at @%s, event %d", symbol.Short(r.Function), r.Seq))), Wrap: true}}
		for _, line := range splitLines(r.Text()) {
			rows = append(rows, textRow("    "+line))
		}
		return rows
	}
	rows := printed(canvas.Accent.Bold(fmt.Sprintf("%d :%s", index+1, r.Command)), r)
	if divergence != nil && divergence.Index == index {
		rows = append(rows, printed(canvas.Bad.Bold("! this wavestep differs:"), divergence.Now)...)
	}
	return rows
}
