package binary

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"wavestep/backend/gcn/objdump"
	"wavestep/backend/gcn/object"
	"wavestep/ir/source"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/pipeline"
	"wavestep/session/symbol"
	"wavestep/session/view"
)

var _ compiler.Compiler = (*File)(nil)

// Open implements [debugger.Target].
func (f *File) Open(ctx context.Context, which debugger.Function, progress debugger.Progress) (debugger.Timeline, error) {
	return f.Compile(ctx, which, progress)
}

// Compile decodes and analyses one function.
func (f *File) Compile(ctx context.Context, which debugger.Function, progress debugger.Progress) (compiler.Compilation, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	progress("reading @" + symbol.Short(which.Name))
	chosen, u, program, err := f.read(which)
	if err != nil {
		return nil, err
	}
	c := newCode(program, chosen, f.choice.Dispatch)
	if a := f.assembly; a != nil {
		a.split.Do(func() { a.lines = strings.Split(f.input.Text, "\n") })
		c.text = a.lines
	}
	return newTimeline(c, u.LineFault()), nil
}

// Kernel returns a program with a function's code, and its kernel or nil.
func (f *File) Kernel(which debugger.Function) (*object.Program, *object.Kernel, error) {
	chosen, _, program, err := f.read(which)
	if err != nil {
		return nil, nil, err
	}
	return program, program.Kernel(chosen.Name), nil
}

func (f *File) read(which debugger.Function) (chosen function, u unit, program *object.Program, err error) {
	f.mutex.Lock()
	chosen = f.functions[which.Index]
	f.mutex.Unlock()
	u, err = f.unit(chosen.unit)
	if err != nil {
		return chosen, nil, nil, err
	}
	program, err = u.Function(chosen.Symbol)
	if err != nil {
		err = f.blame(chosen.unit, err)
	}
	return chosen, u, program, err
}

// PassNames implements [debugger.Target].
func (*File) PassNames() []string { return nil }

// Panes implements [debugger.Target].
func (*File) Panes() []view.Pane { return view.FinishedPanes() }

// Concurrent implements [compiler.Compiler].
func (*File) Concurrent() bool { return true }

// Input has a text only for assembly.
func (f *File) Input() pipeline.Input { return f.input }

// Title implements [compiler.Compiler].
func (f *File) Title() string {
	if f.container != nil && len(f.container.Targets()) > 1 {
		return source.Printable(f.input.Name + " for " + f.entries[0].Target)
	}
	return source.Printable(f.input.Name)
}

// AssumedCPU implements [compiler.Compiler].
func (f *File) AssumedCPU(string) string {
	if f.assembly != nil && f.assembly.program.Target.CPU.Assumed {
		return f.assembly.program.Target.CPU.Name
	}
	return ""
}

// Fault implements [compiler.Compiler].
func (*File) Fault() error { return nil }

// Work refuses, as there is no IR to hold the code against.
func (f *File) Work() (compiler.Work, error) { return compiler.Work{}, Refusal(f.input.Name, "check") }

// Refusal is the error of a subcommand that needs a compilation, for a file of finished code.
func Refusal(file, subcommand string) error {
	return fmt.Errorf("%s is machine code, and %s needs IR, such as 'clang -S -emit-llvm' writes; debug, run, pressure, report, diff and disassemble take machine code",
		file, subcommand)
}

// Link returns a program that can run the kernel of a name, and that kernel's symbol.
func (f *File) Link(kernel string) (*object.Program, string, error) {
	_, found, err := f.find(kernel)
	if f.assembly != nil && err != nil && !errors.Is(err, symbol.ErrAmbiguous) { // the simulator lists the kernels
		return f.assembly.program, kernel, nil
	} else if err != nil {
		return nil, "", err
	}
	u, err := f.unit(found.unit)
	if err != nil {
		return nil, "", err
	}
	program, err := u.Link(found.Symbol)
	if err != nil {
		return nil, "", f.blame(found.unit, err)
	}
	if program.Kernel(found.Name) == nil && len(f.entries) > 0 {
		return nil, "", fmt.Errorf("%s is no kernel: %s has no descriptor for it", symbol.Short(found.unique), f.input.Name)
	}
	return program, found.Name, nil
}

// Disassemble prints the function of a name or, for "", all the code.
func (f *File) Disassemble(w io.Writer, name string) error {
	first, end, options := 0, f.numUnits(), objdump.Options{Remark: demangled}
	if name != "" {
		_, found, err := f.find(name)
		if err != nil {
			return err
		}
		first, end, options.Only = found.unit, found.unit+1, found.Symbol
	}
	for index := first; index < end; index++ {
		u, err := f.unit(index)
		if err != nil {
			return err
		}
		if err := objdump.Write(w, f.nameOf(index), u.Text(), options); err != nil {
			return err
		}
	}
	return nil
}

// demangled returns the C++ name of a symbol, or "".
func demangled(name string) string {
	if full := symbol.Full(name); full != name {
		return full
	}
	return ""
}

// WriteFunctions prints a line for each function: its size in bytes, its symbol, and its C++ name.
func (f *File) WriteFunctions(w io.Writer) error {
	functions, err := f.index("")
	for i := 0; i < len(functions) && err == nil; i++ {
		line := fmt.Sprintf("%8d  %s", functions[i].Size, functions[i].unique)
		if name := demangled(functions[i].unique); name != "" {
			line += "  " + name
		}
		_, err = fmt.Fprintln(w, line)
	}
	return err
}

// WriteTargets prints a line for each CPU: how many code objects it has, and how large they are.
func (c *Container) WriteTargets(w io.Writer) error {
	objects, bytes := map[string]int{}, map[string]int64{}
	for _, e := range c.entries {
		objects[e.Target]++
		bytes[e.Target] += e.Size
	}
	var rows []string
	for _, target := range c.Targets() {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%d bytes", source.Printable(target), view.Count(objects[target], "code object"), bytes[target]))
	}
	_, err := io.WriteString(w, view.Columns(rows...))
	return err
}
