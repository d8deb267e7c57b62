package backend

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"wavestep/ir"
	"wavestep/ir/target"
)

// Output says what [WriteModule] prints.
type Output struct {
	Options *target.Options
	// Only, if set, is the one function to print.
	Only *ir.Global
	// ShowEncoding adds each instruction's offset and bytes as a comment.
	ShowEncoding bool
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
	cpu, err := out.Options.CPUFor(&ir.Global{Module: m})
	if len(functions) > 0 {
		cpu, err = functions[0].CPU, nil
	}
	if err != nil {
		return nil, err
	}
	b, err := backEndFor(cpu)
	if err != nil {
		return nil, err
	}
	file, err := b.file(m, cpu, functions)
	if err != nil {
		return nil, err
	}
	text := bufio.NewWriter(w)
	buffer := []byte(file.Before)
	for _, f := range functions {
		buffer = appendFunction(buffer, f, out.ShowEncoding)
		if _, err := text.Write(buffer); err != nil {
			return nil, err
		}
		buffer = buffer[:0]
	}
	if _, err := text.Write(append(buffer, file.After...)); err != nil {
		return nil, err
	}
	return functions, text.Flush()
}

func compileAll(definitions []*ir.Global, compile func(*ir.Global) (*Result, error)) ([]*Code, error) {
	codes, errs := make([][]*Code, len(definitions)), make([]error, len(definitions))
	var (
		workers sync.WaitGroup
		taken   atomic.Int64
		failed  atomic.Bool
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			// Definitions are taken in order, so all before a failure are compiled too.
			for !failed.Load() {
				i := taken.Add(1) - 1
				if int(i) >= len(definitions) {
					return
				}
				result, err := compile(definitions[i])
				if err != nil {
					errs[i] = fmt.Errorf("%v: %w", definitions[i], err)
					failed.Store(true)
					return
				}
				codes[i] = result.Functions
			}
		})
	}
	workers.Wait()
	return slices.Concat(codes...), cmp.Or(errs...)
}

func appendFunction(text []byte, f *Code, showEncoding bool) []byte {
	text = append(text, f.Before...)
	for _, line := range f.Lines {
		if line.Kind != Label {
			text = append(text, '\t')
		}
		if showEncoding && line.Kind == Instruction {
			text = fmt.Appendf(text, "%-56s ; %06x: % x", line.Text, line.Offset, line.Bytes)
		} else {
			text = append(text, line.Text...)
		}
		text = append(text, '\n')
	}
	return append(text, f.After...)
}
