package session

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"wavestep/session/binary"
	"wavestep/session/command"
	"wavestep/session/compilation"
	"wavestep/session/compiler"
	"wavestep/session/llvm"
	"wavestep/session/pipeline"
	"wavestep/session/transcript"
)

// NewReplay opens a transcript's input with its options, before the first command. It starts no other program.
func NewReplay(ctx context.Context, t *transcript.Transcript) (*command.Replay, error) {
	c, err := reopen(t)
	if err != nil {
		return nil, err
	}
	return command.NewReplay(ctx, c, t)
}

// reopen is the inverse of [compiler.Compiler.Header].
func reopen(t *transcript.Transcript) (compiler.Compiler, error) {
	h := t.Header
	config := pipeline.DefaultConfig()
	for _, name := range slices.Sorted(maps.Keys(h.Options)) {
		if err := config.Set(name, h.Options[name]); err != nil {
			return nil, fmt.Errorf("the transcript's options: %w", err)
		}
	}
	in := pipeline.Input{Name: h.File, Text: h.Input}
	switch {
	case h.LLVMLog != nil:
		return llvm.Unpack(t, in, config)
	case h.Assembly || len(h.CodeObjects) > 0:
		return binary.Unpack(h, config)
	}
	return compilation.Open(in, config)
}
