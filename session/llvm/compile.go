package llvm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"wavestep/ir/source"
	"wavestep/ir/target"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/llvm/internal/tool"
	"wavestep/session/pipeline"
	"wavestep/session/symbol"
)

const (
	defaultTriple = "amdgcn-amd-amdhsa"
	// maxWholeModule is the largest IR, in bytes, of which every function is printed. Its log is some 200 times as large.
	maxWholeModule = 4 << 20
)

// The first versions of LLVM that are relied on for a way of printing.
const (
	printsChangedMIR   = 17
	printsLoopFunction = 21
)

// lastTypedPointers is the version of LLVM that reads ptr only on request.
const lastTypedPointers = 14

var (
	opaquePointer = regexp.MustCompile(`(?m)^[^;\n]*[ (]ptr[ ,]`)
	ownTriple     = regexp.MustCompile(`(?m)^\s*target triple\s*=\s*"([^"]+)"`)
	ownCPU        = regexp.MustCompile(`"target-cpu"="([^"]+)"`)
	ownFeatures   = regexp.MustCompile(`"target-features"="[^"]*"`)
)

// invocation is a program with all that it is given but the options that make it print.
type invocation struct {
	program tool.Program
	version int
	opt     bool
	text    string
	args    []string
}

// Compile runs llc on an input; or opt, where the options or a lit test's RUN line name passes.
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
	call, err := options.invocation(ctx, in)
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
	if err := call.writeLog(ctx, file, only); err != nil {
		if ctx.Err() == nil {
			err = errors.New(strings.ReplaceAll(err.Error(), "<stdin>", in.Name))
		}
		if ctx.Err() == nil && !call.readsMIR() {
			err = source.Blame(err, in.Name, in.Text, source.IR)
		}
		return nil, errors.Join(err, file.Close())
	}
	log, err := logfile.Index(file)
	if err != nil {
		return nil, err
	}
	log.Fault = strings.ReplaceAll(log.Fault, "<stdin>", in.Name)
	if len(log.Functions) == 0 && log.Fault == "" {
		return nil, errors.Join(fmt.Errorf("%s printed no function of %s", call.program.Name(), in.Name), log.Close())
	}
	run, err := newRun(in, options.Config, log)
	if err == nil {
		run.call = &call
	}
	return run, err
}

func (c invocation) readsMIR() bool {
	return slices.ContainsFunc(c.args, func(arg string) bool { return arg == "mir" || strings.HasSuffix(arg, "-x=mir") })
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

func (o Options) invocation(ctx context.Context, in pipeline.Input) (call invocation, err error) {
	line := pipeline.ReadRunLine(in.Text)
	call.opt, call.text = o.Passes != "" || line.Opt, in.Text
	if call.program, err = o.llc(ctx); err == nil && call.opt {
		call.program, err = call.program.Beside("opt")
	}
	if err != nil {
		return call, err
	}
	if call.version, err = call.program.Version(ctx); err != nil {
		return call, err
	}
	own := func(field *regexp.Regexp) string {
		if m := field.FindStringSubmatch(call.text); m != nil {
			return m[1]
		}
		return ""
	}
	if cpu := o.Config.Options.Retarget; cpu != nil {
		call.text = ownFeatures.ReplaceAllString(ownCPU.ReplaceAllString(call.text, `"target-cpu"="`+cpu.Name+`"`), `"target-features"=""`)
	}
	triple, cpu := cmp.Or(own(ownTriple), o.Config.Triple, line.Value("mtriple"), line.Value("march"), defaultTriple), own(ownCPU)
	if chosen := cmp.Or(o.Config.Options.Retarget, o.Config.Options.CPU); chosen != nil {
		cpu = cmp.Or(cpu, chosen.Name)
	}
	if !strings.HasPrefix(triple, "amdgcn") {
		return call, fmt.Errorf("LLVM's pipeline can be opened only for amdgcn, and the triple is %s", triple)
	}
	flags := slices.Concat(line.Flags, []string{"-mtriple=" + triple, "-mcpu=" + cmp.Or(cpu, line.Value("mcpu"), target.DefaultCPU)}, o.sharedSettings())
	if o.Passes != "" {
		flags = append(flags, "-passes="+o.Passes)
	}
	if call.version == lastTypedPointers && opaquePointer.MatchString(call.text) {
		flags = append(flags, "-opaque-pointers")
	}
	if strings.HasSuffix(in.Name, ".mir") {
		flags = append(flags, "-x=mir")
	}
	call.args = overriding(flags, o.Args)
	return call, nil
}

// sharedSettings returns those of wavestep's settings that are LLVM's own options and are not at their defaults.
func (o Options) sharedSettings() (flags []string) {
	for _, s := range pipeline.Settings() {
		if value := s.Get(&o.Config); (strings.HasPrefix(s.Name, "amdgpu-") || s.Name == "enable-ipra") && value != s.Get(new(pipeline.DefaultConfig())) {
			flags = append(flags, "-"+s.Name+"="+value)
		}
	}
	return flags
}

// overriding joins flags and the user's arguments, without any flag that a later one sets again.
func overriding(flags, args []string) (kept []string) {
	key := func(flag string) string {
		name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		if len(name) == len("O2") && name[0] == 'O' {
			return "O"
		}
		return strings.Replace(name, "march", "mtriple", 1)
	}
	for i, flag := range flags {
		if !slices.ContainsFunc(slices.Concat(flags[i+1:], args), func(later string) bool { return key(later) == key(flag) }) {
			kept = append(kept, flag)
		}
	}
	return append(kept, args...)
}

// writeLog runs the program with its dumps going to a file, and adds its code or its failure.
func (c invocation) writeLog(ctx context.Context, file *os.File, function string) error {
	printing := []string{"-print-changed", "-disable-output"}
	if !c.opt {
		printing = c.planPrinting(ctx, file)
	}
	if c.opt && c.version >= printsLoopFunction {
		printing = append(printing, "-print-loop-func-scope")
	}
	if function != "" && !strings.Contains(function, ",") { // the option would split such a name
		printing = append(printing, "-filter-print-funcs="+function)
	}
	var code bytes.Buffer
	err := c.program.Run(ctx, c.text, &code, file, slices.Concat(c.args, printing)...)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		if !hasDump(file) { // Its words need not look like an error, so have them again on their own.
			if _, again := c.program.Output(ctx, c.text, c.args...); again != nil {
				return again
			}
		}
		_, err = fmt.Fprintf(file, "\n%s: error: it ended with %v\n", c.program.Name(), err)
	case bytes.Contains(code.Bytes(), []byte(",@function")):
		_, err = fmt.Fprintf(file, "\n%s\n%s", logfile.AssemblyHeader, code.Bytes())
	}
	return err
}

// hasDump reports whether a log starts with a dump.
func hasDump(file *os.File) bool {
	head := make([]byte, logfile.HeadSize)
	n, _ := file.ReadAt(head, 0) // it may well be shorter
	return logfile.Recognize(head[:n])
}

// probe has a loop, so that every kind of pass prints it.
const probe = "define void @probe(i1 %c) {\nentry:\n  br label %loop\nloop:\n  br i1 %c, label %loop, label %exit\nexit:\n  ret void\n}\n"

var (
	modification = regexp.MustCompile(`Made Modification '(.*)' on `)
	startDump    = regexp.MustCompile(`(?s)\*\*\* IR Dump Before [^\n]*\n(; ModuleID.*?\n)\[`)
)

// planPrinting returns the options that make llc print its passes, and writes the module that they start from.
//
// llc writes a dump token by token, each with a system call, and most dumps repeat the one before.
// -print-changed has neither fault, but covers only machine passes. For the IR passes, a run on
// a tiny function tells their names, and a run up to selection tells which of them change anything.
// Where that fails, as when the user's arguments choose the passes, everything is printed.
func (c invocation) planPrinting(ctx context.Context, start io.Writer) []string {
	everything := []string{"-print-after-all"}
	upToSelection := append(slices.Clip(c.args), "-stop-before=amdgpu-isel", "-filetype=null")
	var listed, executed bytes.Buffer
	// A run that fails leaves too little to go on, which is handled below; the real run reports it.
	_ = c.program.Run(ctx, probe, io.Discard, &listed, append(upToSelection, "-print-after-all")...)
	log, err := logfile.Read(&listed)
	if err != nil || log.Close() != nil || len(log.Functions) == 0 {
		return everything
	}
	stages := log.Functions[0].Stages
	failure := c.program.Run(ctx, c.text, io.Discard, &executed, append(upToSelection, "-debug-pass=Executions", "-print-before="+stages[0].Pass.Name)...)
	if m := startDump.FindSubmatch(executed.Bytes()); m != nil {
		if _, err := fmt.Fprintf(start, "*** IR Dump At Start ***\n%s", m[1]); err != nil {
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
	for i, stage := range stages {
		// What a pass on loops or regions did is seen whole only before the next pass.
		followsPart := i > 0 && stages[i-1].Form == logfile.Loop && modified[stages[i-1].Pass.Title] && stage.Form == logfile.IR
		if followsPart {
			before = append(before, "-print-before="+stage.Pass.Name)
		}
		if followsPart || stage.Form != logfile.MIR && modified[stage.Pass.Title] {
			after = append(after, stage.Pass.Name)
		}
	}
	return append(before, "-print-changed", "-print-after="+strings.Join(after, ","))
}
