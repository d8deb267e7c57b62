package llvm

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/lazy"
	"wavestep/ir/parse"
	"wavestep/session/internal/dump"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
)

// writeFailure ends a log with how the program failed. If it has printed nothing, that is returned instead.
func (c invocation) writeFailure(ctx context.Context, log *os.File, failure error, in pipeline.Input, readsInput bool) error {
	if !hasDump(log) || slices.Contains(c.args, showMIR) { // Its words need not look like an error, so have them again on their own.
		if _, again := c.program.Output(ctx, c.text, c.with()...); again != nil {
			return again
		}
	}
	_, err := fmt.Fprintf(log, "\n%s: error: it ended with %v\n%s", c.program.Name(), failure, c.culprit(ctx, in, readsInput))
	return err
}

// hasDump reports whether a log starts with a dump.
func hasDump(file *os.File) bool {
	head := make([]byte, logfile.HeadSize)
	n, _ := file.ReadAt(head, 0) // it may well be shorter
	return logfile.Recognize(head[:n])
}

var (
	// placedFault matches a failure whose first line names a place in the source.
	placedFault = lazy.MustCompile(`(?m)^(?:LLVM ERROR|(?:\S+: )?error): .*?<stdin>:(\d+):1\b`)
	// intrinsicFault matches one that names only an intrinsic, and then the function.
	intrinsicFault = lazy.MustCompile(`(?m)^LLVM ERROR: .*?[%@](llvm\.[\w.]+)(?s:.*?)(?:\(in function: |on function '@)([^')\n]+)`)
)

// culprit returns a line that names the instruction that llc fails on, or "". LLVM's messages have only places
// in the source, so llc runs once more on IR in which each instruction has a line of its own.
// Of several calls of an intrinsic that LLVM only names, it takes the first.
func (c invocation) culprit(ctx context.Context, in pipeline.Input, readsInput bool) string {
	opt, err := c.program.Beside("opt")
	if c.opt || c.readsMIR() || err != nil {
		return ""
	}
	numbered, err := opt.Output(ctx, c.text, "-mtriple="+c.value("mtriple"), "-strip-debug", "-passes=debugify", "-debugify-level=locations", "-S")
	if err != nil {
		return ""
	}
	var complaint strings.Builder
	_ = c.program.Run(ctx, numbered, io.Discard, &complaint, c.with("-disable-symbolication")...) // it is meant to fail
	place, named := placedFault.FindStringSubmatch(complaint.String()), intrinsicFault.FindStringSubmatch(complaint.String())
	info := dump.ParseDebugInfo(numbered)
	isCulprit := func(function string, line dump.Line) bool {
		if place != nil {
			return strconv.Itoa(int(info.Location(line.DebugID).Line)) == place[1]
		}
		return named != nil && function == named[2] && (strings.Contains(line.Text, "@"+named[1]+"(") || strings.Contains(line.Text, "@"+named[1]+"."))
	}
	for _, text := range strings.Split(numbered, "\ndefine ")[1:] {
		body, _, _ := strings.Cut(text, "\n}\n")
		f := dump.ParseIR("define " + body)
		function := dump.FunctionName(f.Header)
		insts := slices.DeleteFunc(f.Lines, func(line dump.Line) bool { return line.Label })
		i := slices.IndexFunc(insts, func(line dump.Line) bool { return isCulprit(function, line) })
		if i < 0 {
			continue
		}
		at := "the start of llc"
		if readsInput {
			at = placeInInput(in, function, i, len(insts))
		}
		return fmt.Sprintf("%s%s, at %s: %s\n", logfile.CulpritLine, function, at, dump.Brief(insts[i].Text))
	}
	return ""
}

// placeInInput returns FILE:LINE for one of so many instructions of a function, or only the file if wavestep reads it otherwise.
func placeInInput(in pipeline.Input, function string, index, count int) string {
	module, err := parse.ModuleFor(in.Name, in.Text, defaultTriple)
	if err != nil {
		return in.Name
	}
	for g := range module.Definitions() {
		if pipeline.FunctionName(g) != function {
			continue
		}
		if body, err := g.Body(); err == nil {
			if insts := body.InstList(); len(insts) == count {
				return fmt.Sprint(in.Name, ":", insts[index].Pos().Line)
			}
		}
	}
	return in.Name
}
