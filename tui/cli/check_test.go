package cli

import (
	"testing"

	"github.com/spf13/cobra"

	"wavestep/session/check"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

func TestADifferenceInMachineCodeOpensTheExecutionToo(t *testing.T) {
	verdict := &check.Verdict{Event: &view.Event{Function: "callee"}, Execution: &check.Execution{}}
	for want, args := range map[string][]string{
		"wavestep debug k.ll --mcpu=gfx942 --launch='my k.json' --ex 'check all' --ex run": {"--mcpu=gfx942", "--launch=my k.json"},
		"wavestep debug k.ll --seed=7 --ex 'function k' --ex check --ex run":               {"--seed=7", "--function=k"},
	} {
		cmd := &cobra.Command{}
		addLaunchFlags(cmd, "")
		cmd.Flags().Uint64("seed", 0, seedHelp)
		flags := addCompileFlags(cmd, pipeline.DefaultConfig())
		if err := cmd.ParseFlags(args); err != nil {
			t.Fatal(err)
		}
		if got := flags.debugLine("k.ll", verdict); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
