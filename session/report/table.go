package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"wavestep/ir/launch"
	"wavestep/ir/source"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

// Option is one that varies, with its value in a run.
type Option struct{ Name, Value string }

// Run is one file under one choice of the options that vary.
type Run struct {
	File string
	// Label stands for the file where people read it.
	Label   string
	Options []Option
	// Root, if it is set, is the first run of the same folder of Triton's cache and the same options. Together they count as one file.
	Root *Run
	// Compiler is nil if Failure says why the file could not be opened so.
	Compiler compiler.Compiler
	Failure  error
	// Complete, if it is set, adds what the file knows to some launches.
	Complete func([]launch.Launch) error
}

func (r *Run) root() *Run { return cmp.Or(r.Root, r) }

// Request says what a [Table] is to hold.
type Request struct {
	// Function chooses every function that the name fits. For "", it is the kernels.
	Function   string
	Launches   []launch.Launch
	Limits     launch.Limits
	Thresholds []Threshold
	// Brief leaves out all but the figures of each kernel.
	Brief bool
	// Opened, if it is set, hears of each source file that is read.
	Opened func(path string)
	// Explain, if it is set, adds a remedy to a launch's error.
	Explain func(error) error
}

// Table is the kernels of some runs side by side.
type Table struct {
	// Rows has those of a group together.
	Rows  []*Row
	Brief bool
}

// Row is one kernel of one run, or a run that has failed.
type Row struct {
	*Run
	Function string
	// First is the first row of its group: the kernels that are versions of one.
	First *Row
	// Base is the row that its changes count from.
	Base    *Row
	Figures map[Figure]int
	// Summary and Source are nil if it was not compiled.
	Summary *view.Summary
	Source  *view.AnnotatedSource
	// Errors says what went wrong, and Unmet which thresholds it does not meet.
	Errors, Unmet []string

	annotation *view.Annotation
	answer     string
}

// Build compiles the kernels of the runs, and launches them. It fails only if there is nothing to report.
func Build(ctx context.Context, runs []*Run, request Request) (*Table, error) {
	t := &Table{Brief: request.Brief}
	var first error
	for _, run := range runs {
		rows, err := compileRun(ctx, run, request.Function)
		if err != nil {
			first = cmp.Or(first, err)
			rows = []*Row{{Run: run, Errors: []string{err.Error()}}}
		}
		t.Rows = append(t.Rows, rows...)
	}
	if ctx.Err() != nil || !slices.ContainsFunc(t.Rows, func(r *Row) bool { return r.Function != "" }) {
		return nil, cmp.Or(ctx.Err(), first)
	}
	t.Rows = paired(t.Rows)
	if err := t.launch(ctx, request); err != nil {
		return nil, err
	}
	files := map[*Run]*view.SourceFiles{}
	for _, r := range t.Rows {
		if r.Summary != nil {
			files[r.Run] = cmp.Or(files[r.Run], &view.SourceFiles{Input: r.Compiler.Input().Name, Opened: request.Opened})
			r.Source, r.answer = r.annotation.Source(files[r.Run]), answer(r.Summary, files[r.Run])
		}
		if r.Function != "" {
			r.Unmet = r.unmet(request.Thresholds)
		}
	}
	return t, ctx.Err()
}

// chosen returns the functions that a name fits, be they several.
func chosen(c compiler.Compiler, name string) ([]debugger.Function, error) {
	functions, err := c.Functions(name)
	if !errors.Is(err, symbol.ErrAmbiguous) {
		return functions, err
	}
	functions, err = c.Functions("")
	return slices.DeleteFunc(functions, func(f debugger.Function) bool { return !symbol.Names(name, f.Name) }), err
}

// compileRun returns a row for each kernel or, if there is none or a name is given, for each function.
func compileRun(ctx context.Context, run *Run, name string) (rows []*Row, err error) {
	if run.Failure != nil {
		return nil, run.Failure
	}
	functions, err := chosen(run.Compiler, name)
	if err != nil {
		return nil, err
	}
	var mutex sync.Mutex
	byName := map[string]*Row{}
	err = writeThese(ctx, io.Discard, run.Compiler, functions, func(_ io.Writer, t compiler.Compilation) error {
		row := measure(run, t)
		mutex.Lock()
		defer mutex.Unlock()
		byName[t.Function()] = row
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, f := range functions {
		if row := byName[f.Name]; row != nil {
			rows = append(rows, row)
		}
	}
	isCallee := func(r *Row) bool { return r.Summary != nil && !r.Summary.IsKernel }
	if kernels := slices.DeleteFunc(slices.Clone(rows), isCallee); name == "" && len(kernels) > 0 {
		return kernels, nil
	} else if rows == nil {
		return nil, fmt.Errorf("%s has no function with machine code", run.File)
	}
	return rows, nil
}

// measure returns nil for a function without registers, such as one that was inlined and removed.
func measure(run *Run, t compiler.Compilation) *Row {
	report, err := t.Report()
	if errors.Is(err, compiler.ErrNoRegisters) {
		return nil
	}
	row := &Row{Run: run, Function: t.Function(), Figures: map[Figure]int{}}
	if err = cmp.Or(err, t.Failure()); err != nil {
		row.Errors = []string{err.Error()}
	}
	if report == nil {
		return row
	}
	s := report.Peak()
	row.Summary, row.annotation = s, t.View().Annotation()
	s.Live = nil // it is long, and the lines stand for it
	for _, o := range run.Options {
		if o.Name == "mcpu" && o.Value != "" && !strings.HasPrefix(o.Value+":", s.CPU+":") {
			row.Errors = append(row.Errors, fmt.Sprintf("it names %s itself, so mcpu=%s does nothing; for IR, vary retarget", s.CPU, o.Value))
		}
	}
	if len(s.Unresolved) > 0 || s.Estimated {
		return row
	}
	costs := t.Costs()
	for figure, cost := range costFigures {
		if n, known := costs[cost]; known {
			row.Figures[figure] = n
		}
	}
	if s.Occupancy != nil {
		row.Figures[Occupancy], row.Figures[LDSBytes] = *s.Occupancy, int(s.LDSBytes)
	}
	return row
}

// Name returns the kernel's, without parameters.
func (r *Row) Name() string { return source.Printable(symbol.Short(r.Function)) }

// variant words the options of a run, but for some names.
func (r *Run) variant(except ...string) string {
	var words []string
	for _, o := range r.Options {
		if !slices.Contains(except, o.Name) {
			words = append(words, o.Name+"="+o.Value)
		}
	}
	return source.Printable(strings.Join(words, " "))
}

// Title tells the row from the others.
func (r *Row) Title() string {
	title := source.Printable(r.Label)
	if r.Function != "" {
		title = r.Name() + " in " + title
	}
	if r.Options != nil {
		title += ", " + r.variant()
	}
	return title
}

// Problems returns a line for each error, and for each threshold that is not met.
func (t *Table) Problems() (problems []string) {
	for _, r := range t.Rows {
		for _, problem := range slices.Concat(r.Errors, r.Unmet) {
			problems = append(problems, r.Title()+": "+problem)
		}
	}
	return problems
}

// Notes names each source file that is missing, once.
func (t *Table) Notes() (notes []string) {
	said := map[string]bool{}
	for _, r := range t.Rows {
		if r.Source == nil || t.Brief {
			continue
		}
		for _, file := range r.Source.Files {
			if file.Missing && !said[file.Path] {
				notes, said[file.Path] = append(notes, file.Title()), true
			}
		}
	}
	return notes
}
