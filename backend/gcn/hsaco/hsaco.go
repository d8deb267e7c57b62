// Package hsaco reads code objects: ELF files of GCN code, linked or relocatable.
//
// [Open] reads only the headers and the symbols. Code, data, metadata and line tables
// are read when a function needs them. Every size is held against that of the file.
package hsaco

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir/target"
)

var le = binary.LittleEndian

// maxImage bounds the addresses of a code object.
const maxImage = 2 << 30

// File is a code object. Its addresses count from [object.Base]. It is safe for concurrent use.
type File struct {
	Name   string
	Target object.TargetID
	ABI    target.ABI
	// Functions are in order of address, and each has a size.
	Functions []object.Symbol

	r           *io.SectionReader
	relocatable bool
	sections    []*section // by their index in the file
	loaded      []*section // in order of address
	symbols     []object.Symbol
	kernels     map[string]*object.Kernel
	byEntry     map[uint64]*object.Kernel
	// usualSet is for code outside the kernels.
	usualSet *isa.Set

	links    func() (*links, error)
	metadata func() (*metadata, error)
	lines    func() (lineTable, error)
	scopes   func() []object.Scope
}

// section has its place in the program, or the address 0 if it is not loaded.
type section struct {
	*elf.Section
	address uint64
}

func (s *section) isCode() bool {
	return s.address != 0 && s.Flags&elf.SHF_EXECINSTR != 0 && s.Type == elf.SHT_PROGBITS
}

func (s *section) end() uint64 { return s.address + s.Size }

// ErrMalformed is in the error for a file that breaks the rules of its format.
var ErrMalformed = errors.New("the code object is damaged")

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
}

// Open reads the outline of a code object. The name appears in the faults of its programs.
func Open(name string, r *io.SectionReader) (*File, error) {
	header, err := ReadHeader(r)
	if err != nil {
		return nil, err
	}
	f := &File{Name: name, r: r, relocatable: elf.Type(header.Type) == elf.ET_REL}
	if f.Target, f.ABI, err = header.describe(); err != nil {
		return nil, err
	}
	if size := header.Size(); size > uint64(r.Size()) {
		return nil, malformed("it is cut off after %d of its %d bytes", r.Size(), size)
	}
	parsed, err := elf.NewFile(r)
	if err != nil {
		return nil, malformed("%v", err)
	}
	if err := f.placeSections(parsed.Sections); err != nil {
		return nil, err
	}
	f.links, f.metadata, f.lines = sync.OnceValues(f.link), sync.OnceValues(f.readMetadata), sync.OnceValues(f.readLines)
	f.scopes = sync.OnceValue(f.readScopes)
	if err := f.readSymbols(); err != nil {
		return nil, err
	}
	if err := f.readKernels(); err != nil {
		return nil, err
	}
	f.listFunctions()
	return f, nil
}

// placeSections gives the loaded sections their addresses: the linker's, or else one after another.
func (f *File) placeSections(all []*elf.Section) error {
	const largestAlignment = 1 << 16
	var next, stored uint64
	for _, header := range all {
		s, size := &section{Section: header}, uint64(f.r.Size())
		f.sections = append(f.sections, s)
		if s.Type != elf.SHT_NOBITS && s.Type != elf.SHT_NULL {
			stored += s.FileSize
			if s.Offset > size || s.FileSize > size-s.Offset || stored > size {
				return malformed("the section %q does not fit in the file", s.Name)
			}
		}
		if s.Flags&elf.SHF_ALLOC == 0 || s.Type == elf.SHT_NULL {
			continue
		}
		start := s.Addr
		if f.relocatable {
			start = alignUp(next, min(max(s.Addralign, 4), largestAlignment))
		}
		if start > maxImage || s.Size > maxImage-start || s.Size != s.FileSize {
			return malformed("the section %q lies beyond the limit of %d GiB, or is compressed", s.Name, maxImage>>30)
		}
		s.address, next = object.Base+start, start+s.Size
		if s.Size > 0 {
			f.loaded = append(f.loaded, s)
		}
	}
	slices.SortStableFunc(f.loaded, func(a, b *section) int { return cmp.Compare(a.address, b.address) })
	for i := 1; i < len(f.loaded); i++ {
		if f.loaded[i].address < f.loaded[i-1].end() {
			return malformed("the sections %q and %q overlap", f.loaded[i-1].Name, f.loaded[i].Name)
		}
	}
	if len(all) == 0 {
		return errors.New("the code object has no section headers, so its code cannot be found")
	}
	return nil
}

func alignUp(n, unit uint64) uint64 { return (n + unit - 1) / unit * unit }

// sectionAt returns the loaded section that holds an address, or nil.
func (f *File) sectionAt(address uint64) *section {
	i, _ := slices.BinarySearchFunc(f.loaded, address+1, func(s *section, address uint64) int { return cmp.Compare(s.address, address) })
	if i > 0 && address < f.loaded[i-1].end() {
		return f.loaded[i-1]
	}
	return nil
}

// stored returns a part of a section as the file has it.
func (f *File) stored(s *section, offset, size uint64) ([]byte, error) {
	if s.Type == elf.SHT_NOBITS || s.Type == elf.SHT_NULL || offset > s.FileSize || size > s.FileSize-offset {
		return nil, malformed("the section %q has no %d bytes at offset %d", s.Name, size, offset)
	}
	data := make([]byte, size)
	if n, err := f.r.ReadAt(data, int64(s.Offset+offset)); n < len(data) {
		return nil, fmt.Errorf("cannot read the section %q: %w", s.Name, err)
	}
	return data, nil
}

// linked returns a part of a loaded section as the GPU sees it.
func (f *File) linked(s *section, address, size uint64) ([]byte, error) {
	l, err := f.links()
	if err != nil {
		return nil, err
	}
	data, err := f.stored(s, address-s.address, size)
	if err == nil {
		apply(l.patches, address, data)
	}
	return data, err
}
