package cli

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"wavestep/ir/launch"
	"wavestep/session"
	"wavestep/session/binary"
	"wavestep/session/pipeline"
	"wavestep/session/report"
	"wavestep/session/symbol"
)

type reportFlags struct {
	*compileFlags
	launching   *launchFlags
	output      *outputFlag
	vary        []string
	most, least []string
	format      string
	brief       bool
}

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "report FILE...", Short: "Print one table of kernels and variants, with figures for each loop and source line"}
	cmd.Long = cmd.Short + ".\n\nIt exits with 1 if a kernel fails, or does not meet --max or --min.\n\n" + fileHelp
	cmd.Example = "  wavestep report gemm.hip --llvm --vary mcpu=gfx942,gfx1100 --vary -DTILE=32,64 -o gemm.html\n" +
		"  wavestep report old.s new.s --launch gemm.json\n  wavestep report ~/.triton/cache --brief --max spills=0 --min occupancy=2"
	f, flags := &reportFlags{}, cmd.Flags()
	f.launching = addLaunchFlags(cmd, "print a line of JSON for each row")
	flags.BoolVar(&f.launching.limits.EarlyExit, "early-exit", false, earlyExitHelp)
	flags.StringArrayVar(&f.vary, "vary", nil, "a row for each value in `option=A,B`: a flag's name, -DMACRO, clang, llvm, llc, or one of llc's flags")
	flags.StringSliceVar(&f.most, "max", nil, "the most that a figure may be, as `figure=N`, such as spills=0")
	flags.StringSliceVar(&f.least, "min", nil, "the least that a figure may be, as `figure=N`, such as occupancy=4")
	flags.StringVar(&f.format, "format", "", "text, json, markdown or html; without it, the `name` follows from the ending of -o")
	flags.BoolVar(&f.brief, "brief", false, "print only the table")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	f.output, f.compileFlags = addOutputFlag(cmd), addCompileFlags(cmd, pipeline.DefaultConfig())
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return usagef("report needs a FILE")
		}
		return nil
	}
	cmd.RunE = f.run
	f.allowLLVM(cmd)
	cmd.PostRun = nil // the report itself names the CPU
	return cmd
}

func (f *reportFlags) run(cmd *cobra.Command, files []string) error {
	format, err := f.chooseFormat()
	if err != nil {
		return err
	}
	f.needsCallees = f.launching.file != ""
	variants, err := f.variants(f.vary)
	if err != nil {
		return usageError{err}
	}
	if f.args != nil && !slices.ContainsFunc(variants, func(v variant) bool { return v.flags.llc != "" }) {
		return usagef("what follows -- is for llc, and needs --llvm")
	}
	if n := len(slices.DeleteFunc(slices.Clone(files), func(file string) bool { return file != "-" })); n*len(variants) > 1 || n > 0 && f.launching.file == "-" {
		return usagef("standard input can be read only once, so it takes no --vary, and cannot be two of the files")
	}
	request, err := f.request(cmd)
	if err != nil {
		return err
	}
	read := slices.Concat(files, f.launching.files())
	if err := f.output.check(cmd, read); err != nil {
		return err
	}
	var runs []*report.Run
	notify := once(notifier(cmd))
	for _, file := range files {
		for _, v := range variants {
			runs = append(runs, v.open(cmd, file, notify)...)
		}
	}
	defer func() {
		for _, run := range runs {
			if run.Compiler != nil {
				release(run.Compiler)
			}
		}
	}()
	request.Opened = func(path string) { read = append(read, path) }
	table, err := report.Build(cmd.Context(), runs, request)
	if err == nil {
		err = f.output.check(cmd, read)
	}
	if err == nil {
		err = f.output.write(cmd, func(w io.Writer) error { return format.Write(table, w) })
	}
	if err != nil && !errors.Is(err, syscall.EPIPE) { // the thresholds count even if nobody reads the table
		return err
	}
	for _, note := range table.Notes() {
		notify(note)
	}
	for _, problem := range table.Problems() {
		complain(cmd.ErrOrStderr(), errors.New(problem))
		err = errReported
	}
	return err
}

// once passes each note on only the first time.
func once(notify func(string)) func(string) {
	said := map[string]bool{}
	return func(note string) {
		if !said[note] {
			said[note] = true
			notify(note)
		}
	}
}

func (f *reportFlags) chooseFormat() (report.Format, error) {
	name, formats := f.format, report.Formats()
	if f.launching.json {
		name = "json"
	}
	ending := strings.ToLower(filepath.Ext(f.output.path))
	for _, format := range formats {
		if name == format.Name || name == "" && slices.Contains(format.Endings, ending) || slices.Contains(format.Endings, "."+name) {
			return format, nil
		}
	}
	if name != "" {
		return report.Format{}, usagef("--format takes text, json, markdown or html, not %q", name)
	}
	return formats[0], nil
}

func (f *reportFlags) request(cmd *cobra.Command) (request report.Request, err error) {
	request = report.Request{Function: f.function, Limits: f.launching.limits, Brief: f.brief, Explain: withRemedy}
	for i, text := range slices.Concat(f.most, f.least) {
		threshold, err := report.ParseThreshold(text, i >= len(f.most))
		if err != nil {
			return request, usageError{err}
		} else if threshold.NeedsLaunch() && f.launching.file == "" {
			return request, usagef("a threshold on %s needs --launch", threshold.Figure)
		}
		request.Thresholds = append(request.Thresholds, threshold)
	}
	request.Launches, err = f.launching.read(cmd, "")
	return request, err
}

// open returns the run of a FILE argument, or one for each kernel of a folder of Triton's cache.
func (v variant) open(cmd *cobra.Command, arg string, notify func(string)) (runs []*report.Run) {
	options := v.flags.options()
	options.Notify = notify
	kernels, err := session.Cached(arg, options)
	if kernels == nil {
		run := &report.Run{File: arg, Label: arg, Options: v.options, Failure: err}
		if err == nil {
			run.Failure = v.compile(cmd, run, arg, options)
		}
		return []*report.Run{run}
	}
	var root *report.Run
	for _, k := range slices.Backward(kernels) { // the oldest first, so that changes count from it
		run := &report.Run{File: k.Dir(), Label: arg, Options: v.options}
		root = cmp.Or(root, run)
		run.Root = root
		if len(kernels) > 1 {
			const shown = 8 // of a folder's name, which is a long hash
			name := filepath.Base(k.Dir())
			run.Label = filepath.Join(filepath.Base(arg), name[:min(len(name), shown)])
		}
		path, err := k.Path(options.WantsIR())
		if run.Failure = err; err == nil {
			run.Failure = v.compile(cmd, run, path, options)
		}
		runs = append(runs, run)
	}
	return runs
}

func (v variant) compile(cmd *cobra.Command, run *report.Run, path string, options session.Options) error {
	if err := v.flags.checkPasses(); err != nil {
		return err
	}
	file, err := session.Read(cmd.Context(), path, cmd.InOrStdin(), options)
	if err != nil {
		return err
	}
	if err := v.suits(file); err != nil {
		release(file)
		return err
	}
	c, err := file.Compiler(cmd.Context(), options)
	if errors.Is(err, symbol.ErrAmbiguous) { // the report takes all that the name fits
		options.Function = ""
		c, err = file.Compiler(cmd.Context(), options)
	}
	if err != nil {
		return err
	}
	if code, ok := c.(*binary.File); ok && code.Note != "" {
		options.Note(code.Note)
	}
	run.Compiler = c
	run.Complete = func(launches []launch.Launch) error { return session.Complete(launches, path, options) }
	return nil
}
