package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"wavestep/session"
)

func disassembleCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "disassemble FILE", Short: "Print the instructions of a code object or of assembly, as llvm-objdump -d does",
		Example: "  wavestep disassemble kernel.hsaco\n  wavestep disassemble libkernels.so --list\n  wavestep disassemble libkernels.so --mcpu gfx942 --function scale"}
	cmd.Long = cmd.Short + ".\n\nFILE is a path, or - for standard input. It holds assembly, or code objects: alone, in an offload bundle, or in a host's program or library."
	list := cmd.Flags().Bool("list", false, "list the file's CPUs or, for one CPU, its functions")
	output, flags := addOutputFlag(cmd), addCodeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := output.check(cmd, args); err != nil {
			return err
		}
		file, err := flags.read(cmd, args[0])
		if err != nil {
			return err
		}
		defer release(file)
		if *list && file.Objects != nil && flags.config.Options.CPU == nil && len(file.Objects.Targets()) > 1 {
			return output.write(cmd, file.Objects.WriteTargets)
		}
		code, err := file.Code(flags.options())
		if errors.Is(err, session.ErrNoCode) {
			return fmt.Errorf("%s is neither assembly nor a code object; `wavestep compile` makes assembly from IR", args[0])
		} else if err != nil {
			return err
		}
		flags.noteChoice(cmd, code)
		if *list {
			return output.write(cmd, code.WriteFunctions)
		}
		return output.write(cmd, func(w io.Writer) error { return code.Disassemble(w, flags.function) })
	}
	return cmd
}
