package llvm

// This file makes a program print its passes.

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"wavestep/ir/lazy"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
)

// remarkFlags ask for every remark but those of size-info and asm-printer, which count instructions after each pass and in each block,
// and of stack-frame-layout, which crashes an llc that is told to stop early.
var remarkFlags = []string{"-pass-remarks=.", "-pass-remarks-missed=.", "-pass-remarks-analysis=^([^sa]|s[^it]|si[^z]|st[^a]|stack-[^f]|a[^s])"}

// print runs the program with its dumps going to a file, and returns its output.
func (c invocation) print(ctx context.Context, log *os.File, function string) (string, error) {
	if c.opt && slices.Contains(c.args, "-"+pipeline.LegacyPass) {
		return c.printLegacyPass(ctx, log)
	}
	if slices.Contains(c.args, showMIR) {
		if _, err := io.WriteString(log, logfile.StartHeader); err != nil {
			return "", err
		}
		return "", c.program.Run(ctx, c.text, io.Discard, log, c.args...)
	}
	printing := slices.Concat(remarkFlags, c.gateFlags(), []string{"-disable-symbolication"})
	if slices.Contains(printing, announcesPasses) {
		if _, err := io.WriteString(log, logfile.DisablesLine); err != nil {
			return "", err
		}
	}
	filtered := function != "" && !strings.Contains(function, ",") // the option would split such a name
	if filtered {
		printing = append(printing, "-filter-print-funcs="+function)
	}
	switch {
	case c.readsMIR():
		printing = append(printing, "-print-before-all", "-print-after-all")
	case !c.opt:
		printing = append(printing, c.planPrinting(ctx, log)...)
	default: // A pass that deletes its loop prints nothing, so what it did shows only before the next change.
		printing = append(printing, "-print-changed", "-print-before-changed", "-S")
	}
	if c.opt && c.version >= printsLoopFunction {
		printing = append(printing, "-print-loop-func-scope")
	}
	if c.opt && filtered { // its own first dump would lack the declarations
		if err := c.printInput(ctx, log); err != nil {
			return "", err
		}
	}
	var output strings.Builder
	err := c.program.Run(ctx, c.text, &output, log, c.with(printing...)...)
	return output.String(), err
}

const announcesPasses = "-opt-disable-enable-verbosity"

// gateFlags have LLVM announce each optional pass as it comes to it.
func (c invocation) gateFlags() []string {
	switch {
	case c.has("-opt-bisect-limit"):
		return nil
	case c.version < disablesPasses:
		return []string{"-opt-bisect-limit=-1"}
	}
	return []string{"-opt-disable=none", announcesPasses}
}

// printInput writes the module that opt starts from.
func (c invocation) printInput(ctx context.Context, log io.Writer) error {
	module, err := c.program.Output(ctx, c.text, append(withoutOptPasses(c.args), "-S")...)
	if err == nil {
		_, err = io.WriteString(log, logfile.StartHeader+module)
	}
	return err
}

// printLegacyPass writes the module before and after the pass, whose own dumps would lack the functions that it adds.
func (c invocation) printLegacyPass(ctx context.Context, log io.Writer) (string, error) {
	if err := c.printInput(ctx, log); err != nil {
		return "", err
	}
	var module strings.Builder
	if err := c.program.Run(ctx, c.text, &module, log, c.with("-S")...); err != nil {
		return "", err
	}
	_, err := fmt.Fprintf(log, "*** IR Dump After AMDGPU Rewrite Out Arguments (%s) ***\n%s", pipeline.LegacyPass, &module)
	return module.String(), err
}

// probe has a loop, so that every kind of pass prints it.
const probe = "define void @probe(i1 %c) {\nentry:\n  br label %loop\nloop:\n  br i1 %c, label %loop, label %exit\nexit:\n  ret void\n}\n"

var (
	modification = lazy.MustCompile(`Made Modification '(.*)' on `)
	startDump    = lazy.MustCompile(`(?s)\*\*\* IR Dump Before [^\n]*\n(; ModuleID.*?\n)\[`)
)

// planPrinting returns the options that make llc print its passes, and writes the module that they start from and their list.
//
// llc writes a dump token by token, each with a system call, and most dumps repeat the one before.
// -print-changed has neither fault, but covers only machine passes. For the IR passes, a run on
// a tiny function tells their names, and a run up to selection tells which of them change anything.
// Where that fails, as when the user's arguments choose the passes, everything is printed.
func (c invocation) planPrinting(ctx context.Context, start io.Writer) []string {
	everything := []string{"-print-after-all"}
	if c.resumes {
		if _, err := io.WriteString(start, logfile.LeftOutLine(sinkPass)); err != nil {
			return everything
		}
	}
	if slices.ContainsFunc(c.args, isStop) {
		return everything
	}
	upToSelection := slices.Clip(c.with("-stop-before=amdgpu-isel", "-filetype=null"))
	var executed bytes.Buffer
	// A run that fails leaves too little to go on, which is handled below; the real run reports it.
	listed, _ := c.program.Ask(ctx, probe, append(upToSelection, "-print-after-all")...)
	log, err := logfile.Read(strings.NewReader(listed))
	if err != nil || log.Close() != nil || len(log.Functions) == 0 {
		return everything
	}
	stages := log.Functions[0].Stages
	failure := c.program.Run(ctx, c.text, io.Discard, &executed, append(upToSelection, "-debug-pass=Executions", "-print-before="+stages[0].Pass.Name)...)
	if m := startDump.FindSubmatch(executed.Bytes()); m != nil {
		if _, err := fmt.Fprintf(start, "%s%s", logfile.StartHeader, m[1]); err != nil {
			return everything
		}
	}
	if failure != nil || c.version < printsChangedMIR {
		return everything
	}
	modified := map[string]bool{}
	for _, m := range modification.FindAllSubmatch(executed.Bytes(), -1) {
		modified[string(m[1])] = true
	}
	after, before := slices.Clone(ownPasses), []string{}
	var list strings.Builder
	for i, stage := range stages {
		if stage.Form != logfile.MIR && (i == 0 || stage.Pass != stages[i-1].Pass) {
			fmt.Fprintf(&list, "%s%s (%s)\n", logfile.PipelineLine, stage.Pass.Title, stage.Pass.Name)
		}
		// What a pass on loops or regions did is seen whole only before the next pass.
		followsPart := i > 0 && stages[i-1].Form == logfile.Loop && modified[stages[i-1].Pass.Title] && stage.Form == logfile.IR
		if followsPart {
			before = append(before, "-print-before="+stage.Pass.Name)
		}
		if followsPart || stage.Form != logfile.MIR && modified[stage.Pass.Title] {
			after = append(after, stage.Pass.Name)
		}
	}
	if _, err := io.WriteString(start, list.String()); err != nil {
		return everything
	}
	return append(before, "-print-changed", "-print-after="+strings.Join(after, ","))
}
