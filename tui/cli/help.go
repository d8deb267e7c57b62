package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"
)

// This file adjusts Cobra's help, and makes its own commands fail where they would succeed without doing what was asked.

// leaveFlagsToDebug keeps the flags, which are those of `debug`, from pushing the subcommands off the first page of help.
func leaveFlagsToDebug(root *cobra.Command) {
	const flags = "{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), flags,
		"{{if .HasParent}}"+flags+"{{else}}  those of debug, which `wavestep debug --help` lists, and --version{{end}}", 1))
}

// requireShell makes `completion` without a known shell wrong usage.
func requireShell(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.RunE = func(*cobra.Command, []string) error {
		return usagef("completion needs a shell: bash, zsh, fish or powershell")
	}
}

// requireTopic makes `help` on an unknown subcommand wrong usage.
func requireTopic(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		if _, unknown, _ := root.Find(args); len(unknown) > 0 {
			return usagef("there is no subcommand %q; `wavestep help` lists them, and `help` in the debugger its commands", unknown[0])
		}
		return nil
	}
}

// watchHelp returns where a failure to print help is left.
func watchHelp(root *cobra.Command) *error {
	var failure error
	printHelp, stdout := root.HelpFunc(), root.OutOrStdout()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		var text strings.Builder
		cmd.SetOut(&text)
		printHelp(cmd, args)
		_, failure = io.WriteString(stdout, text.String())
	})
	return &failure
}
