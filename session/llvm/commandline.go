package llvm

import (
	"context"

	"wavestep/session/pipeline"
)

// CommandLine returns the words with which a lit test has LLVM do what [Compile] does, and the text to give it.
func CommandLine(ctx context.Context, in pipeline.Input, options Options) (words []string, text string, err error) {
	call, err := options.withCPUOfArgs().invocation(ctx, in)
	words = []string{"llc"}
	if call.opt {
		words = []string{"opt", "-S"}
	}
	return append(words, call.args...), call.text, err
}
