package backend

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"wavestep/backend/internal/code"
	"wavestep/backend/internal/screen"
	"wavestep/ir"
	"wavestep/ir/debuginfo"
	"wavestep/ir/source"
	"wavestep/ir/target"
)

// Output says what [WriteModule] prints.
type Output struct {
	Options *target.Options
	// Only, if set, is the one function to print.
	Only *ir.Global
	// ShowEncoding adds each instruction's offset and bytes as a comment.
	ShowEncoding bool
	// Loadable refuses a module whose file would do for a simulator, but would have
	// another ABI or lack a part that a linker or a loader needs.
	Loadable bool
}

// WriteModule prints a module as an assembly file, and returns the code in it.
// It calls compile once for each definition, from several goroutines. If any call
// fails it prints nothing, and returns the error of the first in the file.
func WriteModule(w io.Writer, m *ir.Module, out Output, compile func(*ir.Global) (*Result, error)) ([]*Code, error) {
	definitions := []*ir.Global{out.Only}
	if out.Only == nil {
		definitions = slices.Collect(m.Definitions())
	}
	functions, err := compileAll(definitions, compile)
	if err != nil {
		return nil, err
	}
	file, err := fileAround(functions, m, out)
	if err != nil {
		return nil, err
	}
	// A bufio.Writer keeps its first error for Flush.
	text := bufio.NewWriterSize(w, 64<<10)
	_, _ = text.WriteString(file.Before)
	table := &lineTable{files: map[string]int{}}
	for _, f := range functions {
		writeFunction(text, f, out, table)
	}
	_, _ = text.WriteString(file.After)
	return functions, text.Flush()
}

// fileAround returns the rest of the file.
func fileAround(functions []*Code, m *ir.Module, out Output) (code.File, error) {
	contents := code.Contents{Module: m, Functions: functions, Retargeted: out.Options.Retarget != nil, Loadable: out.Loadable}
	var err error
	contents.CPU, err = cpuOf(contents, out.Options)
	if err != nil {
		return code.File{}, err
	}
	b, err := backEndFor(contents.CPU)
	if err != nil {
		return code.File{}, err
	}
	if out.Loadable {
		if err := screen.Module(contents); err != nil {
			return code.File{}, err
		}
	}
	return b.file(contents)
}

// cpuOf returns the one CPU of a file: that which its functions name, or else the module's.
func cpuOf(file code.Contents, options *target.Options) (*target.CPU, error) {
	var first *Code
	for _, f := range file.Functions {
		switch {
		case f.Global.Attrs.Value("target-cpu") == "":
		case first == nil:
			first = f
		case f.CPU.Name != first.CPU.Name && file.Loadable:
			return nil, code.Refuse(nil, "two CPUs in one file: %v is for %v and %v for %v; --retarget chooses one", first.Global, first.CPU, f.Global, f.CPU)
		}
	}
	if first != nil {
		return first.CPU, nil
	}
	return options.CPUFor(&ir.Global{Module: file.Module})
}

func compileAll(definitions []*ir.Global, compile func(*ir.Global) (*Result, error)) ([]*Code, error) {
	codes, errs := make([][]*Code, len(definitions)), make([]error, len(definitions))
	workers, ctx := errgroup.WithContext(context.Background())
	// A function waits for its callees, so there are more under way than there are cores.
	workers.SetLimit(4 * runtime.GOMAXPROCS(0))
	// Definitions start in order, so all before a failure are compiled too.
	for i := 0; i < len(definitions) && ctx.Err() == nil; i++ {
		workers.Go(func() error {
			result, err := compile(definitions[i])
			if err != nil {
				errs[i] = fmt.Errorf("%v: %w", definitions[i], err)
				return err
			}
			codes[i] = result.Functions
			return nil
		})
	}
	if workers.Wait() != nil {
		return nil, cmp.Or(errs...)
	}
	return slices.Concat(codes...), nil
}

func writeFunction(w *bufio.Writer, f *Code, out Output, table *lineTable) {
	before, after := f.Before, f.After
	if out.Loadable && f.Driven != nil {
		before, after = f.Driven.Before, f.Driven.After
	}
	_, _ = w.WriteString(before)
	for line := range f.Lines.All() {
		text := w.AvailableBuffer()
		if out.Loadable && line.Kind == Instruction {
			text = table.appendPlace(text, line.Place)
		}
		if line.Kind != Label {
			text = append(text, '\t')
		}
		if out.ShowEncoding && line.Kind == Instruction {
			text = fmt.Appendf(text, "%-56s ; %06x: % x", line.Text, line.Offset, line.Bytes)
		} else {
			text = append(text, line.Text...)
		}
		_, _ = w.Write(append(text, '\n'))
	}
	_, _ = w.WriteString(after)
}

// lineTable writes the directives from which an assembler makes one.
type lineTable struct {
	files map[string]int // numbered from 1
	// file and line are those of the last .loc.
	file, line int
}

// appendPlace adds a .loc if the next instruction is on another line, or on none.
func (t *lineTable) appendPlace(text []byte, place *ir.Node) []byte {
	name, line := debuginfo.Line(place)
	file := t.files[name]
	switch {
	case line <= 0 || name == "":
		file, line = t.file, 0
	case file == 0:
		file = len(t.files) + 1
		t.files[name] = file
		text = fmt.Appendf(text, "\t.file\t%d %q\n", file, source.Printable(name))
	}
	if file == t.file && line == t.line {
		return text
	}
	t.file, t.line = file, line
	return fmt.Appendf(text, "\t.loc\t%d %d\n", file, line)
}
