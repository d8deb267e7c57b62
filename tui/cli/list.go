package cli

import (
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"wavestep/backend"
	"wavestep/ir/target"
	"wavestep/passes"
	"wavestep/samples"
	"wavestep/session/pipeline"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// listCommand returns a subcommand that prints a table, whose cells tabs separate.
func listCommand(name, short string, rows func() []string) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), view.Columns(rows()...))
			return err
		}}
}

func samplesCommand() *cobra.Command {
	cmd := listCommand("samples [NAME]", "List the built-in samples, or print one", func() (rows []string) {
		for _, sample := range samples.All() {
			rows = append(rows, sample.Name+"\t"+sample.Watch)
		}
		return rows
	})
	list := cmd.RunE
	cmd.Args, cmd.RunE = cobra.MaximumNArgs(1), func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return list(cmd, args)
		}
		in, err := pipeline.ReadInput(pipeline.SamplePrefix+strings.TrimPrefix(args[0], pipeline.SamplePrefix), nil)
		if err == nil {
			_, err = io.WriteString(cmd.OutOrStdout(), in.Text)
		}
		return err
	}
	return cmd
}

func passesCommand() *cobra.Command {
	return listCommand("passes", "List the IR passes and the machine stages, in order", func() (rows []string) {
		for _, pass := range passes.All() {
			rows = append(rows, fmt.Sprintf("%s\tIR\t%s", pass.Name, pass.Summary))
		}
		listed := map[target.Arch]bool{}
		for _, cpu := range target.CPUs() {
			if stages := backend.Stages(cpu); len(stages) > 0 && !listed[cpu.Arch()] {
				listed[cpu.Arch()] = true
				for _, stage := range stages {
					rows = append(rows, fmt.Sprintf("%s\t%s\t%s", stage.Name, cpu.Arch(), stage.Summary))
				}
			}
		}
		return rows
	})
}

func bugsCommand() *cobra.Command {
	return listCommand("bugs", "List the known bugs that --bugs can switch on", func() []string {
		rows := []string{"NAME\tIN LLVM 22.1\tSHOWN BY\tWRONG BEHAVIOUR"}
		for _, bug := range target.AllBugs() {
			inLLVM, sample := "no", "-"
			if bug.InLLVM22() {
				inLLVM = "yes"
			}
			if _, ok := samples.Lookup(bug.Sample()); ok {
				sample = pipeline.SamplePrefix + bug.Sample()
			}
			rows = append(rows, fmt.Sprintf("%v\t%s\t%s\t%s", bug, inLLVM, sample, bug.Symptom()))
		}
		return rows
	})
}

func versionCommand() *cobra.Command {
	return listCommand("version", "Print the version", func() []string { return []string{"wavestep version " + version()} })
}

func version() string {
	return fmt.Sprintf("%s (%s, %s/%s)", transcript.Release(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
