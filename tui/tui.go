// Package tui is the debugger's screen.
//
// It draws the plain data of a [command.Session], and changes the session only
// through its requests, so that keys and typed commands are recorded alike.
// One Bubble Tea model runs a screen; the debugger's screen is the panes of its target,
// each a plain struct that is given a rectangle of a canvas.
package tui

//go:generate go run ../docs/tools/picture -o ../docs/screen.svg sample:rsq rewrite "step 3"

import (
	"context"
	"errors"
	"image"

	"github.com/muesli/termenv"

	"wavestep/samples"
	"wavestep/session/command"
	"wavestep/session/diff"
	"wavestep/session/transcript"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
	"wavestep/tui/internal/theme"
)

// Debug shows a session until the user quits. intro, which may be empty, is one
// line on what to watch for or, after "error: ", on what went wrong before the screen opened.
func Debug(ctx context.Context, s *command.Session, intro string) error {
	return run(ctx, newDebugger(s, intro))
}

// Compare is Debug with a comparison of two runs open over it.
func Compare(ctx context.Context, s *command.Session, c *diff.Comparison) error {
	d := newDebugger(s, "")
	d.dialog = compareDialog(c)
	d.dialog.title = "Two runs"
	return run(ctx, d)
}

// Tour shows the picker of samples, and debugs those that the user chooses.
// It closes each session that open returns.
func Tour(ctx context.Context, open func(context.Context, samples.Sample) (*command.Session, error)) error {
	t := newTour(samples.All(), open)
	return errors.Join(run(ctx, t), t.close())
}

// Replay steps through a transcript on screen, and lets the user take over at any point.
func Replay(ctx context.Context, r *command.Replay) error { return run(ctx, newReplayer(r)) }

// Frame returns the screen for a session just after a command, in 256 colours
// for a dark terminal. The command, and what it printed, may be empty.
func Frame(s *command.Session, width, height int, line, output string) string {
	d := newDebugger(s, "")
	d.recall(transcript.Record{Command: line, Output: output})
	return still(paint(d, image.Pt(width, height)))
}

// ReplayFrame is [Frame] for a replay where it stands.
func ReplayFrame(r *command.Replay, width, height int) string {
	d := newReplayer(r)
	d.showPlayed()
	return still(paint(d, image.Pt(width, height)))
}

// RecordFrame is [Frame] for a recorded command alone, the one at an index, where there is no session to show.
func RecordFrame(index int, r transcript.Record, width, height int) string {
	c := canvas.New(width, height)
	var rows list.List
	rows.Set(list.Of(recordRows(index, r, nil)...))
	rows.Draw(c, nil)
	return still(c)
}

func still(c canvas.Canvas) string { return theme.New(termenv.ANSI256, true).Render(c) }
