package llvm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"wavestep/ir/source"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
	"wavestep/session/symbol"
)

const (
	defaultTriple = pipeline.DefaultTriple
	// maxWholeModule is the largest IR, in bytes, of which every function is printed. Its log is some 200 times as large.
	maxWholeModule = 4 << 20
)

// Compile runs llc on an input; and opt before it or in its place, where the options or a lit test's RUN line name passes.
// If LLVM fails after it has printed something, that is kept, and [Run.Fault] has its message.
func Compile(ctx context.Context, in pipeline.Input, options Options) (*Run, error) {
	if len(in.Text) > maxWholeModule && options.Function == "" && strings.Count(in.Text, "\ndefine ") > 1 {
		return nil, fmt.Errorf("%s is larger than %d MiB, so LLVM's dumps of all of it would take gigabytes; choose one with --function", in.Name, maxWholeModule>>20)
	}
	if err := checkOutputs(options.Args, in.Name); err != nil {
		return nil, err
	}
	options = options.withCPUOfArgs()
	if err := options.checkCPU(in); err != nil {
		return nil, err
	}
	calls, err := options.plan(ctx, in)
	if err != nil {
		return nil, err
	}
	only, err := symbolIn(in.Text, options.Function)
	if err != nil {
		return nil, err
	}
	file, err := logfile.Scratch()
	if err != nil {
		return nil, err
	}
	calls, err = options.writeLog(ctx, calls, file, in, only)
	if err != nil {
		if ctx.Err() == nil {
			err = errors.New(strings.ReplaceAll(err.Error(), "<stdin>", in.Name))
		}
		if ctx.Err() == nil && !calls[0].readsMIR() {
			err = source.Blame(err, in.Name, in.Text, source.IR)
		}
		return nil, errors.Join(err, file.Close())
	}
	log, err := logfile.Index(file)
	if err != nil {
		return nil, err
	}
	if len(log.Functions) == 0 && log.Fault == "" {
		return nil, errors.Join(fmt.Errorf("%s printed no function of %s", calls[0].program.Name(), in.Name), log.Close())
	}
	run, err := newRun(in, options.Config, log)
	if err != nil {
		return nil, err
	}
	options.Notify = nil // a what-if runs under the screen
	run.calls, run.family.options, run.family.listed = calls, &options, listedOptions(calls, options)
	return run, nil
}

// writeLog runs each program on what the one before it wrote, until one fails. It returns those that the log is about.
func (o Options) writeLog(ctx context.Context, calls []invocation, file *os.File, in pipeline.Input, function string) ([]invocation, error) {
	var endOfOpt int64
	for i := range calls {
		call, last := &calls[i], i == len(calls)-1
		output, failure := call.print(ctx, file, function)
		switch {
		case ctx.Err() != nil:
			return calls, ctx.Err()
		case failure != nil && call.optional && !call.resumes:
			o.Note("llc cannot compile what the RUN line's opt leaves, so there is no machine code")
			return calls[:i], endLogAt(file, endOfOpt, call.text)
		case failure != nil:
			return calls, call.writeFailure(ctx, file, failure, in, i == 0)
		case !last:
			calls[i+1].text = irOf(output)
			info, err := file.Stat()
			if err != nil {
				return calls, err
			}
			endOfOpt = info.Size()
		case call.opt: // it may end in a pass that deletes a loop
			_, err := io.WriteString(file, logfile.StartHeader+output)
			return calls, err
		case strings.Contains(output, ",@function"):
			_, err := fmt.Fprintf(file, "\n%s\n%s", logfile.AssemblyHeader, output)
			return calls, err
		}
	}
	return calls, nil
}

// endLogAt cuts a log off, and ends it with the module that opt wrote.
func endLogAt(file *os.File, size int64, module string) error {
	if err := file.Truncate(size); err != nil {
		return err
	}
	_, err := file.WriteAt([]byte(logfile.StartHeader+module), size)
	return err
}

// irOf returns the IR that a file of machine IR starts with, and any other text as it is.
func irOf(text string) string {
	module, isMIR := strings.CutPrefix(text, "--- |\n")
	if !isMIR {
		return text
	}
	module, _, _ = strings.Cut(module, "\n...\n")
	return strings.ReplaceAll("\n"+module, "\n  ", "\n")[1:] + "\n"
}

// symbolIn returns the symbol that a C++ name stands for in some IR. Any other name is left for LLVM to find.
func symbolIn(text, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	var symbols []string
	for line := range strings.Lines(text) {
		if rest, defines := strings.CutPrefix(line, "define "); defines {
			_, rest, _ = strings.Cut(rest, "@")
			rest, _, _ = strings.Cut(rest, "(")
			symbols = append(symbols, symbol.Bare(rest))
		}
	}
	i, err := symbol.Find(symbols, name, "")
	switch {
	case err == nil:
		return symbols[i], nil
	case errors.Is(err, symbol.ErrAmbiguous):
		return "", err
	}
	return symbol.Bare(name), nil
}
