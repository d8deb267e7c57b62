// Package object holds a linked GCN program with its kernels, wherever it came from.
//
// [Assemble] makes one from text. The package also knows the two records by which
// a runtime starts a kernel, in both directions: the [Descriptor] and the [Metadata].
package object

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"sort"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/target"
)

// A program lies between these addresses, below the allocations of a launch.
// Address 0 and its neighbourhood stay unmapped.
const (
	Base = 1 << 32
	End  = 3 << 32
)

var le = binary.LittleEndian

// Program is linked code and data. Treat it as read-only.
type Program struct {
	// File names the input in errors.
	File   string
	Target TargetID
	ABI    target.ABI
	// Code, Data and Symbols are in order of address.
	Code    []Inst
	Data    []*Section
	Symbols []Symbol
	// Filling is the bytes that directives of assembly put between instructions, by their distance from [Base].
	Filling []Piece
	// Undefined has the symbols that are used without a definition, in order of
	// address. Each has some unmapped addresses, by which a fault can name it.
	Undefined []Symbol
	Kernels   []*Kernel
	Metadata  Metadata
	Scopes    []Scope
}

// Inst is an instruction in its place. With the opcode [isa.Invalid] it stands for bytes that are none.
type Inst struct {
	isa.Inst
	Address uint64
	// Target is where a branch or call leads, unless it goes through a register.
	Target uint64
	Bytes  uint32
	// Literal is the linked value of a symbol operand.
	Literal uint32
	// Line is its line in the assembly, or 0 if there is no text.
	Line int
	// Source is what the line table says of it, or nil.
	Source *Location
}

// Location is a position in the source of a program.
type Location struct {
	File         string
	Line, Column int
	// Call is where the function that has this position was inlined, or nil.
	Call *Location
}

// Symbol is a name for an address.
type Symbol struct {
	Name    string
	Kind    SymbolKind
	Address uint64
	// Size is 0 if it is not known.
	Size uint64
}

// SymbolKind says what a symbol names.
type SymbolKind uint8

// The kinds of symbol.
const (
	Label    SymbolKind = iota // an address within a function
	Function                   // a kernel too
	Variable
)

// Kernel is a function that a runtime can start.
type Kernel struct {
	Name       string
	Entry      uint64
	Descriptor Descriptor
	// Settings has the descriptor's fields. From assembly, its register counts are exact.
	Settings Settings
	// Metadata is nil if the program has none for the kernel.
	Metadata *KernelMetadata
}

// WaveSize returns the number of lanes in each of the kernel's waves.
func (k *Kernel) WaveSize() int { return 64 >> k.Settings[Wave32] }

// Kernel returns the kernel of that name, or nil.
func (p *Program) Kernel(name string) *Kernel {
	if i := slices.IndexFunc(p.Kernels, func(k *Kernel) bool { return k.Name == name }); i >= 0 {
		return p.Kernels[i]
	}
	return nil
}

// Find returns the index in Code of the first instruction at or after an address, and whether it starts there.
func (p *Program) Find(address uint64) (index int, exact bool) {
	return sort.Find(len(p.Code), func(i int) int { return cmp.Compare(address, p.Code[i].Address) })
}

// SymbolsIn returns the symbols from start up to, but not including, end.
func (p *Program) SymbolsIn(start, end uint64) []Symbol {
	return p.Symbols[firstFrom(p.Symbols, start):firstFrom(p.Symbols, end)]
}

func firstFrom(symbols []Symbol, address uint64) int {
	i, _ := slices.BinarySearchFunc(symbols, address, func(s Symbol, address uint64) int { return cmp.Compare(s.Address, address) })
	return i
}

// UndefinedAt returns the name of the undefined symbol that an address belongs to.
func (p *Program) UndefinedAt(address uint64) (name string, ok bool) {
	if i := firstFrom(p.Undefined, address+1) - 1; i >= 0 && address-p.Undefined[i].Address < p.Undefined[i].Size {
		return p.Undefined[i].Name, true
	}
	return "", false
}

// Body returns the code of a function. One of unknown size lasts until the next.
func (p *Program) Body(function Symbol) []Inst {
	end := function.Address + function.Size
	if function.Size == 0 {
		end = End
		later := p.SymbolsIn(function.Address+1, End)
		if i := slices.IndexFunc(later, func(s Symbol) bool { return s.Kind == Function }); i >= 0 {
			end = later[i].Address
		}
	}
	first, _ := p.Find(function.Address)
	last, _ := p.Find(end)
	return p.Code[first:last]
}

// Section is a run of data. It keeps its content as pieces, so that large
// zeroed or filled areas cost nothing until a launch needs them.
type Section struct {
	Name          string
	Writable      bool
	Address, Size uint64
	Pieces        []Piece
}

// Piece is Count copies of some bytes, at an offset in a section.
type Piece struct {
	Offset, Count uint64
	Bytes         []byte
}

// Contents returns a fresh copy of the section. What no piece covers is zero.
func (sec *Section) Contents() []byte {
	data := make([]byte, sec.Size)
	for _, p := range sec.Pieces {
		copy(data[p.Offset:], bytes.Repeat(p.Bytes, int(p.Count)))
	}
	return data
}
