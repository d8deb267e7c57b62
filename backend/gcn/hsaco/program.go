package hsaco

import (
	"debug/elf"
	"fmt"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/objdump"
	"wavestep/backend/gcn/object"
)

// maxDecoded bounds the code of one program, in bytes. Decoded, it takes about a hundred times as much.
const maxDecoded = 16 << 20

// Function returns a program with the code of one function and nothing else. It cannot run.
// Addresses that count from the program counter have their symbols, as in assembly.
func (f *File) Function(function object.Symbol) (*object.Program, error) {
	start, end := function.Address, function.Address+function.Size
	p, err := f.newProgram(function.Name, []piece{{start, end, true}})
	if err != nil {
		return nil, err
	}
	p.Symbols = f.symbolsIn(start, end)
	for i := range p.Code {
		if p.Code[i].Op == isa.SGetpcB64 {
			f.nameAddress(p.Code[i:], function)
		}
	}
	return p, nil
}

// Link returns a program that can run one kernel. It has all but the code of the other kernels.
func (f *File) Link(kernel object.Symbol) (*object.Program, error) {
	p, err := f.newProgram(kernel.Name, f.piecesFor(kernel))
	if err != nil {
		return nil, err
	}
	for _, s := range f.loaded {
		if s.isCode() || s.Type != elf.SHT_PROGBITS && s.Type != elf.SHT_NOBITS {
			continue
		}
		data := &object.Section{Name: s.Name, Writable: s.Flags&elf.SHF_WRITE != 0, Address: s.address, Size: s.Size}
		if s.Type == elf.SHT_PROGBITS {
			content, err := f.linked(s, s.address, s.Size)
			if err != nil {
				return nil, err
			}
			data.Pieces = []object.Piece{{Count: 1, Bytes: content}}
		}
		p.Data = append(p.Data, data)
	}
	l, err := f.links()
	if err != nil {
		return nil, err
	}
	if l.table != nil {
		p.Data = append(p.Data, &object.Section{Name: "the global offset table", Address: tableBase, Size: uint64(len(l.table)),
			Pieces: []object.Piece{{Count: 1, Bytes: l.table}}})
	}
	p.Symbols, p.Undefined, p.Scopes = f.symbols, l.undefined, f.scopes()
	return p, nil
}

// piece is a stretch of one section of code.
type piece struct {
	start, end uint64
	wanted     bool
}

// piecesFor cuts the code where each function starts. What follows another kernel, up to the next function, is not wanted.
func (f *File) piecesFor(kernel object.Symbol) (pieces []piece) {
	for _, s := range f.loaded {
		if !s.isCode() {
			continue
		}
		pieces = append(pieces, piece{s.address, s.end(), true})
		for _, symbol := range f.symbolsIn(s.address, s.end()) {
			if symbol.Kind == object.Function {
				pieces[len(pieces)-1].end = symbol.Address
				pieces = append(pieces, piece{symbol.Address, s.end(), symbol.Address == kernel.Address || f.byEntry[symbol.Address] == nil})
			}
		}
	}
	return pieces
}

func (f *File) newProgram(function string, pieces []piece) (*object.Program, error) {
	p, set := &object.Program{File: f.Name, Target: f.Target, ABI: f.ABI}, f.usualSet
	if known := f.kernels[function]; known != nil {
		k := *known
		k.Settings = k.Descriptor.Settings(f.Target.CPU)
		p.Kernels, set = []*object.Kernel{&k}, f.setOf(known)
		if err := f.describe(p, function); err != nil {
			return nil, err
		}
	}
	var size uint64
	for _, part := range pieces {
		if part.wanted {
			size += part.end - part.start
		}
	}
	if size > maxDecoded {
		return nil, fmt.Errorf("%q needs %d bytes of code, more than the limit of %d MiB", function, size, maxDecoded>>20)
	}
	p.Code = make([]object.Inst, 0, size/5)
	for _, part := range pieces {
		if err := f.decode(p, set, part); err != nil {
			return nil, err
		}
	}
	lines, _ := f.lines() // see LineFault
	lines.mark(p.Code)
	return p, nil
}

func (f *File) decode(p *object.Program, set *isa.Set, part piece) error {
	if part.start == part.end {
		return nil
	}
	if !part.wanted {
		p.Code = append(p.Code, object.Inst{Inst: isa.Inst{Set: set}, Address: part.start, Bytes: uint32(part.end - part.start)})
		return nil
	}
	code, err := f.linked(f.sectionAt(part.start), part.start, part.end-part.start)
	for at := 0; at < len(code); at += int(p.Code[len(p.Code)-1].Bytes) {
		p.Code = append(p.Code, object.Decode(set, code[at:], part.start+uint64(at)))
	}
	return err
}

// Text returns the sections of code as the file stores them, without relocations.
func (f *File) Text() (text []objdump.Section) {
	for _, s := range f.loaded {
		if !s.isCode() {
			continue
		}
		text = append(text, objdump.Section{Name: s.Name, Address: s.address, Size: s.Size, Origin: s.address - s.Addr,
			Symbols: f.symbolsIn(s.address, s.end()),
			SetAt:   f.SetAt,
			Read:    func(address, size uint64) ([]byte, error) { return f.stored(s, address-s.address, size) }})
	}
	return text
}
