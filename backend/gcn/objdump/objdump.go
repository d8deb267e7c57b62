// Package objdump prints code as llvm-objdump -d does.
package objdump

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir/source"
)

var le = binary.LittleEndian

// Section is a stretch of code, with the addresses of a program.
type Section struct {
	Name          string
	Address, Size uint64
	// Origin is the address that is shown as 0.
	Origin uint64
	// Symbols are in order of address.
	Symbols []object.Symbol
	// SetAt returns the instruction set of the function that starts at an address.
	SetAt func(entry uint64) *isa.Set
	// Read may be called by several goroutines at once.
	Read func(address, size uint64) ([]byte, error)
}

// Options says what is printed.
type Options struct {
	// Only, if it has a size, is the one function to print.
	Only object.Symbol
	// Remark returns the comment on a symbol, or "".
	Remark func(symbol string) string
}

// run is the code from one symbol to the next.
type run struct {
	object.Symbol
	set *isa.Set
}

// runs cuts a section at its symbols. Of several at one address, the last gives its name.
func (s *Section) runs(only object.Symbol) (runs []run) {
	end := s.Address + s.Size
	runs = []run{{object.Symbol{Name: s.Name, Address: s.Address}, s.SetAt(s.Address)}}
	for _, symbol := range s.Symbols {
		last := runs[len(runs)-1]
		if last.Address == symbol.Address {
			runs = runs[:len(runs)-1]
		}
		if symbol.Kind == object.Function {
			last.set = s.SetAt(symbol.Address)
		}
		runs = append(runs, run{symbol, last.set})
	}
	if only.Size > 0 {
		end = min(end, only.Address+only.Size)
		runs = slices.DeleteFunc(runs, func(r run) bool { return r.Address < only.Address || r.Address >= end })
	}
	for i := len(runs) - 1; i >= 0; i-- {
		runs[i].Size, end = end-runs[i].Address, runs[i].Address
	}
	return runs
}

// Write prints the sections of one file.
func Write(w io.Writer, file string, sections []Section, options Options) error {
	if _, err := fmt.Fprintf(w, "\n%s:\tfile format elf64-amdgpu\n", source.Printable(file)); err != nil {
		return err
	}
	for i := range sections {
		s := &sections[i]
		runs := s.runs(options.Only)
		if len(runs) == 0 {
			continue
		}
		if _, err := fmt.Fprintf(w, "\nDisassembly of section %s:\n", source.Printable(s.Name)); err != nil {
			return err
		}
		if err := s.writeRuns(w, runs, options); err != nil {
			return err
		}
	}
	return nil
}

// batchBytes is about how much code one goroutine prints at a time.
const batchBytes = 32 << 10

// writeRuns prints batches of runs side by side, and writes them in order.
func (s *Section) writeRuns(w io.Writer, runs []run, options Options) (err error) {
	var waiting []chan *printer
	var spare [][]byte
	writeFirst := func() {
		p := <-waiting[0]
		waiting, spare = waiting[1:], append(spare, p.text[:0])
		if err = cmp.Or(err, p.err); err == nil {
			_, err = w.Write(p.text)
		}
	}
	for len(runs) > 0 && err == nil {
		n := 1
		for n < len(runs) && runs[n].Address-runs[0].Address < batchBytes {
			n++
		}
		p, done := &printer{Section: s, Options: options}, make(chan *printer, 1)
		if last := len(spare) - 1; last >= 0 {
			p.text, spare = spare[last], spare[:last]
		}
		go p.printAll(runs[:n], done)
		runs, waiting = runs[n:], append(waiting, done)
		if len(waiting) > 2*runtime.GOMAXPROCS(0) {
			writeFirst()
		}
	}
	for len(waiting) > 0 {
		writeFirst()
	}
	return err
}

type printer struct {
	*Section
	Options
	text []byte
	err  error
}

func (p *printer) printAll(runs []run, done chan<- *printer) {
	defer func() {
		if fault := recover(); fault != nil {
			p.err = fmt.Errorf("internal error: %v", fault)
		}
		done <- p
	}()
	start, last := runs[0].Address, runs[len(runs)-1]
	code, err := p.Read(start, last.Address+last.Size-start)
	p.err = err
	if err != nil {
		return
	}
	p.text = slices.Grow(p.text, len(code)*len("\tv_mov_b32_e32 v0, v1"))
	for _, r := range runs {
		p.printRun(r, code[r.Address-start:][:r.Size])
	}
}

// fewestSkipped is the shortest run of zero bytes that is left out.
const fewestSkipped = 8

func (p *printer) printRun(r run, code []byte) {
	p.text = fmt.Appendf(p.text, "\n%016x <%s>:\n", r.Address-p.Origin, source.Printable(r.Name))
	if p.Remark != nil {
		if remark := p.Remark(r.Name); remark != "" {
			p.text = fmt.Appendf(p.text, "; %s\n", source.Printable(remark))
		}
	}
	for at := 0; at < len(code); {
		zeros := 0
		for at+zeros < len(code) && code[at+zeros] == 0 {
			zeros++
		}
		if zeros >= fewestSkipped {
			p.text = append(p.text, "\t\t...\n"...)
			at += zeros &^ 3
			continue
		}
		in := object.Decode(r.set, code[at:], r.Address+uint64(at))
		p.printInst(&in, code[at:][:in.Bytes])
		at += int(in.Bytes)
	}
}

const padding = "                                                            "

func (p *printer) printInst(in *object.Inst, code []byte) {
	start, target := len(p.text), ""
	p.text = append(p.text, '\t')
	switch {
	case len(code) < 4:
		p.text = fmt.Appendf(p.text, ".byte % #x", code)
	case in.Op == isa.Invalid:
		p.text = fmt.Appendf(p.text, ".long 0x%08x", le.Uint32(code))
	default:
		if o := in.TargetOperand(); o != nil {
			target = p.nameTarget(o, in.Target)
		}
		p.text = in.Append(p.text)
	}
	p.text = append(p.text, padding[min(len(p.text)-start, len(padding)):]...)
	p.text = append(p.text, "// "...)
	p.text = append(appendHex(p.text, in.Address-p.Origin, 12), ':')
	for ; len(code) >= 4; code = code[4:] {
		p.text = appendHex(append(p.text, ' '), uint64(le.Uint32(code)), 8)
	}
	p.text = append(append(p.text, target...), '\n')
}

// nameTarget makes a label of a branch's operand if there is one, and otherwise returns a comment on where it leads.
func (p *printer) nameTarget(o *isa.Operand, target uint64) (comment string) {
	before := (&object.Program{Symbols: p.Symbols}).SymbolsIn(0, target+1)
	var label string
	for i := len(before) - 1; i >= 0 && before[i].Address == target; i-- {
		if before[i].Kind == object.Label {
			label = before[i].Name
		}
	}
	if label != "" {
		*o = isa.To(source.Printable(label))
	}
	if label != "" || len(before) == 0 {
		return ""
	}
	nearest := before[len(before)-1]
	comment = " <" + source.Printable(nearest.Name)
	if target > nearest.Address {
		comment += "+0x" + strconv.FormatUint(target-nearest.Address, 16)
	}
	return comment + ">"
}

func appendHex(text []byte, n uint64, digits int) []byte {
	for shift := 4 * (digits - 1); shift >= 0; shift -= 4 {
		text = append(text, "0123456789ABCDEF"[n>>shift&15])
	}
	return text
}
