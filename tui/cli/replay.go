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
	if t.Renumbered() {
		warn(cmd, "another release recorded this, and numbered LLVM's events differently: the output is as recorded, but the numbers in it lead to other events")
	}
	ctx := cmd.Context()
	r, err := session.NewReplay(ctx, t)
	switch {
	case err != nil && (f.verify || f.export == "cast"):
		return err
	case err != nil:
		warn(cmd, fmt.Sprint("the session cannot be run again, so this is only what was recorded: ", err))
	case !f.verify && f.export == "" && f.output.path == "-" && isTerminal(cmd.OutOrStdout()):
		r.Protect(inputsOf(cmd, args))
		return tui.Replay(ctx, r)
	}
	var frames []string
	var divergence *transcript.Divergence
	if r != nil {
		if frames, err = f.play(ctx, r); err != nil {
			return err
		}
		divergence = r.Divergence()
	}
	if f.verify && divergence != nil {
		return errors.New(describeDivergence(divergence))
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

// play runs a replay as far as the flags need, and returns the screens of a cast.
func (f *replayFlags) play(ctx context.Context, r *command.Replay) (frames []string, err error) {
	if f.export == "cast" {
		frames = append(frames, tui.Frame(r.Session(), castWidth, castHeight, "", ""))
	}
	for i, record := range r.Records() {
		if err := r.Seek(ctx, i+1); err != nil {
			return nil, err
		}
		line := transcript.Printable(record.Command)
		if d := r.Divergence(); d != nil && (f.verify || f.export != "cast") {
			break
		} else if d != nil {
			line += fmt.Sprintf("  (diverged at command %d)", d.Index+1)
		}
		if f.export == "cast" {
			frames = append(frames, tui.Frame(r.Session(), castWidth, castHeight, line, record.Text()))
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
