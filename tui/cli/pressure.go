package cli

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"wavestep/session"
	"wavestep/session/pipeline"
	"wavestep/session/report"
)

func pressureCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "pressure FILE", Short: "Report each function's occupancy, what limits it, and the source lines that hold its registers",
		Example: "  wavestep pressure gemm.hip --mcpu gfx1100 --llvm\n  wavestep pressure ~/.triton/cache --function attention"}
	cmd.Long = cmd.Short + ".\n\n" + fileHelp
	var style report.PressureStyle
	cmd.Flags().BoolVar(&style.JSON, "json", false, "print a line of JSON for each function")
	cmd.Flags().BoolVar(&style.Values, "values", false, "list every value that is live at the peak")
	output, flags := addOutputFlag(cmd), addCompileFlags(cmd, pipeline.DefaultConfig())
	write := func(w io.Writer, arg string) error {
		c, err := flags.load(cmd, arg)
		if err != nil {
			return err
		}
		defer release(c)
		return report.WritePressure(cmd.Context(), w, c, flags.function, style)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := output.check(cmd, args); err != nil {
			return err
		}
		options := flags.options()
		options.Notify, style.Notify = notifier(cmd), once(notifier(cmd))
		kernels, err := session.Cached(args[0], options)
		if err != nil {
			return err
		}
		return output.write(cmd, func(w io.Writer) (failure error) {
			if kernels == nil {
				return write(w, args[0])
			}
			for _, k := range kernels {
				if k.Dir() != args[0] && len(kernels) > 1 {
					style.Origin = k.Dir()
				}
				path, err := k.Path(options.WantsIR())
				if err == nil {
					err = write(w, path)
				}
				failure = cmp.Or(failure, err)
			}
			return failure
		})
	}
	flags.allowLLVM(cmd)
	cmd.PostRun = nil // the report itself names the CPU
	return cmd
}
