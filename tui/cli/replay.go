package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"wavestep/session"
	"wavestep/session/command"
	"wavestep/session/pipeline"
	"wavestep/session/symbol"
	"wavestep/session/transcript"
	"wavestep/session/view"
	"wavestep/tui"
)

// The size of the screen in a cast: the least that shows every pane.
const castWidth, castHeight = 160, 45

type replayFlags struct {
	verify bool
	export string
	output *outputFlag
}

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "replay TRANSCRIPT", Short: "Play, verify or export a recording", Args: oneArgument("TRANSCRIPT")}
	cmd.Long = cmd.Short + ".\n\nOn a terminal it plays on the screen, where you can take over. Otherwise it prints the recorded commands."
	f := &replayFlags{output: addOutputFlag(cmd)}
	cmd.Flags().BoolVar(&f.verify, "verify", false, "run the commands again, and exit with 1 at the first difference")
	cmd.Flags().StringVar(&f.export, "export", "", "print it in this `format`: md for a report, cast for asciicast v2")
	cmd.RunE = f.run
	return cmd
}

func (f *replayFlags) run(cmd *cobra.Command, args []string) error {
	if f.export != "" && f.export != "md" && f.export != "cast" {
		return usagef("unknown format %q for --export; it is md or cast", f.export)
	}
	if err := f.output.check(cmd, args); err != nil {
		return err
	}
	in, err := pipeline.ReadInput(args[0], cmd.InOrStdin())
	if err != nil {
		return err
	}
	t, err := transcript.Parse(in.Name, in.Text)
	if err != nil {
		return err
	}
	if t.Warning != "" {
		warn(cmd, t.Warning)
	}
	ctx := cmd.Context()
	onScreen := !f.verify && f.export == "" && f.output.path == "-" && isTerminal(cmd.OutOrStdout())
	var r *command.Replay
	if !t.OtherRelease() || onScreen || f.verify || f.export == "cast" {
		r, err = session.NewReplay(ctx, t)
	}
	switch {
	case err != nil && (f.verify || ctx.Err() != nil):
		return withReleases(t, err)
	case err != nil:
		warn(cmd, fmt.Sprint("the session cannot be run again, so this is only what was recorded: ", err))
	case onScreen:
		r.Protect(inputsOf(cmd, args))
		activityOf(cmd).leaveToScreen()
		return tui.Replay(ctx, r)
	}
	frames, err := f.play(ctx, t, r)
	if err != nil {
		return err
	}
	var divergence *transcript.Divergence
	if r != nil && (f.verify || !t.OtherRelease()) {
		divergence = r.Divergence()
	}
	if f.verify && divergence != nil {
		return withReleases(t, errors.New(describeDivergence(divergence)))
	}
	if t.OtherRelease() {
		notifier(cmd)(t.Releases())
	}
	return f.output.write(cmd, func(w io.Writer) error {
		switch {
		case f.export == "md":
			return t.WriteMarkdown(w, pipeline.DefaultConfig().Spelled(), divergence)
		case f.export == "cast":
			return t.WriteCast(w, castWidth, castHeight, frames)
		case f.verify:
			_, err := fmt.Fprintf(w, "verified %s: no difference\n", view.Count(len(t.Records), "command"))
			return err
		}
		return writeRecords(w, t, divergence)
	})
}

// withReleases leads an error with the likely reason, if another release made the transcript.
func withReleases(t *transcript.Transcript, err error) error {
	if t.OtherRelease() {
		return fmt.Errorf("%s, which may number and word events otherwise\n%w", t.Releases(), err)
	}
	return err
}

// play runs a replay, if there is one, as far as the flags need. It returns the screens of a cast.
func (f *replayFlags) play(ctx context.Context, t *transcript.Transcript, r *command.Replay) (frames []string, err error) {
	cast := f.export == "cast"
	if r == nil {
		for i := 0; cast && i < len(t.Records); i++ {
			frames = append(frames, tui.RecordFrame(i, t.Records[i], castWidth, castHeight))
		}
		return frames, nil
	}
	for position := range len(t.Records) + 1 {
		if err := r.Seek(ctx, position); err != nil {
			return nil, err
		}
		if r.Divergence() != nil && (f.verify || !cast) {
			break
		}
		if cast {
			frames = append(frames, tui.ReplayFrame(r, castWidth, castHeight))
		}
	}
	return frames, nil
}

func describeDivergence(d *transcript.Divergence) string {
	spell := func(r transcript.Record) string {
		return fmt.Sprintf("at @%s, event %d\n%s", symbol.Short(r.Function), r.Seq, r.Text())
	}
	recorded, now := spell(d.Recorded), spell(d.Now)
	if recorded == now {
		recorded, now = string(d.Recorded.Data)+"\n", string(d.Now.Data)+"\n"
	}
	return fmt.Sprintf("the replay diverges at command %d, `%s`\n%v", d.Index+1, d.Recorded.Command, view.NewDiff("recorded (-) and now (+)", recorded, now))
}

func writeRecords(w io.Writer, t *transcript.Transcript, divergence *transcript.Divergence) error {
	var text strings.Builder
	for i, r := range t.Records {
		text.WriteString("(wavestep) " + r.Command + "\n" + r.Text())
		if divergence != nil && divergence.Index == i {
			text.WriteString("!!! " + describeDivergence(divergence))
		}
	}
	_, err := io.WriteString(w, transcript.Printable(text.String()))
	return err
}

func warn(cmd *cobra.Command, text string) {
	cmd.PrintErrln("wavestep: warning: " + transcript.Printable(text))
}
