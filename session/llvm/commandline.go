package llvm

import (
	"context"
	"errors"

	"wavestep/session/pipeline"
)

// CommandLine returns the words with which a lit test has LLVM do what [Compile] does, and the text to give it.
func CommandLine(ctx context.Context, in pipeline.Input, options Options) (words []string, text string, err error) {
	calls, err := options.withCPUOfArgs().plan(ctx, in)
	if err != nil {
		return nil, "", err
	}
	if len(calls) > 1 {
		return nil, "", errors.New("this takes several runs of LLVM; `save` in the debugger writes a test for one of them")
	}
	return calls[0].words(), calls[0].text, nil
}

// words returns the command as a RUN line has it, without its input and output.
func (c invocation) words() []string {
	if c.opt {
		return append([]string{"opt", "-S"}, c.with()...)
	}
	return append([]string{"llc"}, c.with()...)
}
