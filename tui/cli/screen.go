package cli

import (
	"context"
	"errors"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"wavestep/samples"
	"wavestep/session"
)

func onTerminal(cmd *cobra.Command) bool {
	out, ok := cmd.OutOrStdout().(*os.File)
	return ok && term.IsTerminal(out.Fd())
}

func needTerminal(cmd *cobra.Command) error {
	if !onTerminal(cmd) {
		return usagef("the screen needs a terminal; for a script, use `wavestep debug FILE --batch --ex COMMAND`")
	}
	return nil
}

var errNoScreen = errors.New("this build has no screen; use --batch")

func openDebugger(context.Context, *session.Session, string) error { return errNoScreen }
func openReplay(context.Context, *session.Replay) error            { return errNoScreen }

func openTour(context.Context, func(context.Context, samples.Sample) (*session.Session, error)) error {
	return errNoScreen
}

func drawFrame(s *session.Session, _, _ int, command, output string) string {
	return s.Where() + command + "\n" + output
}
