package cli

import (
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"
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
