package llvm

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"wavestep/ir/source"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/llvm/internal/tool"
	"wavestep/session/pipeline"
)

// Options says how LLVM's programs are run.
type Options struct {
	Config pipeline.Config // for the target, and for the options that LLVM has too
	// LLC is llc's path or exact name. For "", it is the newest on PATH.
	LLC       string
	Args      []string // for llc, or for opt if that is what runs
	ClangArgs []string
	// Passes, if set, is a pipeline of opt. llc follows if it ends in "llc", or if the configuration has a back end.
	Passes   string
	Function string // if set, only this function is printed
	// Notify, if it is set, hears of what was missing or taken for granted.
	Notify func(string)

	leftOut []string // the passes that `skip` has been used on
}

// bitcodeMagics start a file of bitcode, bare or in its wrapper.
var bitcodeMagics = []string{"BC\xc0\xde", "\xde\xc0\x17\x0b"}

// Read reads what a FILE argument names, as [pipeline.ReadInput] does. It passes bitcode through
// llvm-dis, and OpenCL and HIP through clang. For a log it returns a Run, and no input.
func Read(ctx context.Context, arg string, stdin io.Reader, options Options) (pipeline.Input, *Run, error) {
	if strings.HasPrefix(arg, pipeline.SamplePrefix) {
		in, err := pipeline.ReadInput(arg, stdin)
		return in, nil, err
	}
	in, r, inPlace := pipeline.Input{Name: "<stdin>"}, stdin, false
	if arg != "-" {
		file, err := os.Open(arg)
		if err != nil {
			return in, nil, err
		}
		defer file.Close() //nolint:errcheck // only read
		info, err := file.Stat()
		in.Name, r, inPlace = arg, file, err == nil && info.Mode().IsRegular()
	}
	buffered := bufio.NewReaderSize(r, logfile.HeadSize)
	head, _ := buffered.Peek(logfile.HeadSize) // a fault shows again when the rest is read
	var err error
	switch {
	case logfile.Recognize(head):
		var log *logfile.Log
		if inPlace {
			log, err = logfile.Open(arg)
		} else {
			log, err = logfile.Read(buffered)
		}
		if err != nil {
			break
		}
		var isIR bool
		if in.Text, isIR, err = log.PlainIR(); !isIR {
			run, err := newRun(in, options.Config, log)
			return pipeline.Input{}, run, err
		}
		err = errors.Join(err, log.Close())
	case slices.Contains(bitcodeMagics, string(head[:min(len(head), 4)])):
		in.Text, err = options.disassemble(ctx, buffered)
	case languageOf(arg) != nil && len(bytes.Trim(head, " \t\r\n\uFEFF")) > 0: // clang accepts an empty file
		in.Text, err = options.frontEnd(ctx, arg)
	case inPlace:
		in, err = pipeline.ReadInput(arg, nil)
		return in, nil, err
	default:
		in.Text, err = source.Read(buffered)
	}
	if err != nil {
		return pipeline.Input{}, nil, fmt.Errorf("cannot read %s: %w", in.Name, err)
	}
	return in, nil, nil
}

func (o Options) llc(ctx context.Context) (tool.Program, error) {
	if o.LLC == "" {
		return tool.Find(ctx, "llc")
	}
	return tool.At(o.LLC)
}

// program returns one of LLVM's other programs: that which belongs to the chosen llc, or else any.
func (o Options) program(ctx context.Context, name string) (tool.Program, error) {
	if llc, err := tool.At(o.LLC); err == nil {
		if beside, err := llc.Beside(name); err == nil {
			return beside, nil
		}
	}
	return tool.Find(ctx, name)
}

func (o Options) disassemble(ctx context.Context, r io.Reader) (string, error) {
	dis, err := o.program(ctx, "llvm-dis")
	if err != nil {
		return "", err
	}
	bitcode, err := source.Read(r) // with no byte order mark, the bytes stay as they are
	if err != nil {
		return "", err
	}
	return dis.Output(ctx, bitcode, "-o", "-")
}

// checkOutputs refuses the user's arguments for one of LLVM's programs if they name
// the input. The program is given that already, so they can only mean it as an output.
func checkOutputs(args []string, input string) error {
	var inputs source.Inputs
	inputs.Add(input)
	for _, arg := range args {
		_, value, _ := strings.Cut(arg, "=")
		if err := cmp.Or(inputs.CheckOutput(strings.TrimPrefix(arg, "-o")), inputs.CheckOutput(value)); err != nil {
			return err
		}
	}
	return nil
}
