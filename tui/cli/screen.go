package cli

import (
	"io"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(file.Fd())
}

func needTerminal(cmd *cobra.Command) error {
	if !isTerminal(cmd.OutOrStdout()) {
		return usagef("the screen needs a terminal; for a script, use `wavestep debug FILE --batch --ex COMMAND`")
	}
	return nil
}
