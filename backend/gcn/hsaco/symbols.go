package hsaco

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
)

// symbol is an entry of a symbol table.
type symbol struct {
	name    string
	kind    elf.SymType
	section *section // nil if the symbol is absolute or undefined
	defined bool
	// value is the address, or the offset in a section that is not loaded.
	value, size uint64
}

// longestName bounds the name of a symbol, in bytes.
const longestName = 1 << 16

// symbolTable reads a table. Its names share one string, however often the file repeats them.
func (f *File) symbolTable(table *section) ([]symbol, error) {
	if int(table.Link) >= len(f.sections) {
		return nil, malformed("the symbols in %q have no names", table.Name)
	}
	entries, err := f.stored(table, 0, table.FileSize/elf.Sym64Size*elf.Sym64Size)
	if err != nil {
		return nil, err
	}
	text, err := f.stored(f.sections[table.Link], 0, f.sections[table.Link].FileSize)
	if err != nil {
		return nil, err
	}
	names := string(text)
	symbols := make([]symbol, 0, len(entries)/elf.Sym64Size)
	for entry := range slices.Chunk(entries, elf.Sym64Size) {
		rest := names[min(uint64(le.Uint32(entry)), uint64(len(names))):]
		name, _, ended := strings.Cut(rest[:min(len(rest), longestName)], "\x00")
		if !ended {
			return nil, malformed("the name of symbol %d has no end within %d bytes", len(symbols), longestName)
		}
		s := symbol{name: name, kind: elf.ST_TYPE(entry[4]), value: le.Uint64(entry[8:]), size: le.Uint64(entry[16:])}
		index := elf.SectionIndex(le.Uint16(entry[6:]))
		s.defined = index == elf.SHN_ABS
		if index != elf.SHN_UNDEF && index < elf.SHN_LORESERVE && int(index) < len(f.sections) {
			s.section, s.defined = f.sections[index], true
			s.value += s.section.address - s.section.Addr
		}
		symbols = append(symbols, s)
	}
	return symbols, nil
}

// readSymbols takes those that lie in loaded sections from the full table or, if that is stripped, the loader's.
func (f *File) readSymbols() error {
	i := slices.IndexFunc(f.sections, func(s *section) bool { return s.Type == elf.SHT_SYMTAB })
	if i < 0 {
		i = slices.IndexFunc(f.sections, func(s *section) bool { return s.Type == elf.SHT_DYNSYM })
	}
	if i < 0 {
		return nil
	}
	table, err := f.symbolTable(f.sections[i])
	for _, s := range table {
		if s.section == nil || s.name == "" || s.kind == elf.STT_SECTION || f.sectionAt(s.value) != s.section {
			continue
		}
		kind := object.Variable
		switch {
		case s.section.isCode() && s.kind == elf.STT_FUNC:
			kind = object.Function
		case s.section.isCode() && s.kind == elf.STT_NOTYPE:
			kind = object.Label
		}
		f.symbols = append(f.symbols, object.Symbol{Name: s.name, Kind: kind, Address: s.value, Size: min(s.size, s.section.end()-s.value)})
	}
	slices.SortFunc(f.symbols, func(a, b object.Symbol) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.Name, b.Name))
	})
	return err
}

func (f *File) symbolsIn(start, end uint64) []object.Symbol {
	return (&object.Program{Symbols: f.symbols}).SymbolsIn(start, end)
}

// readKernels reads the descriptor at each symbol that ends in .kd.
func (f *File) readKernels() error {
	f.kernels, f.byEntry, f.usualSet = map[string]*object.Kernel{}, map[uint64]*object.Kernel{}, isa.For(f.Target.CPU)
	for _, s := range f.symbols {
		name, isDescriptor := strings.CutSuffix(s.Name, ".kd")
		if !isDescriptor || s.Kind != object.Variable {
			continue
		}
		k := &object.Kernel{Name: name}
		record, err := f.linked(f.sectionAt(s.Address), s.Address, uint64(len(k.Descriptor)))
		if err != nil {
			return err
		}
		copy(k.Descriptor[:], record)
		k.Entry = s.Address + uint64(k.Descriptor.EntryOffset())
		if code := f.sectionAt(k.Entry); code == nil || !code.isCode() {
			return malformed("the descriptor of %q points outside the code", name)
		}
		if len(f.kernels) == 0 {
			f.usualSet = f.setOf(k)
		}
		f.kernels[name], f.byEntry[k.Entry] = k, k
	}
	return nil
}

func (f *File) setOf(k *object.Kernel) *isa.Set {
	tuned := object.Kernel{Settings: k.Descriptor.Settings(f.Target.CPU)}
	return cmp.Or(f.usualSet.WithWaveSize(tuned.WaveSize()), f.usualSet)
}

// SetAt returns the instruction set of the function that starts at an address.
func (f *File) SetAt(entry uint64) *isa.Set {
	if k := f.byEntry[entry]; k != nil {
		return f.setOf(k)
	}
	return f.usualSet
}

// listFunctions takes a kernel's label for a function too. One without a size lasts until the next.
func (f *File) listFunctions() {
	for i := range f.symbols {
		s := &f.symbols[i]
		if k := f.kernels[s.Name]; k != nil && s.Kind == object.Label && k.Entry == s.Address {
			s.Kind = object.Function
		}
		if s.Kind == object.Function {
			f.Functions = append(f.Functions, *s)
		}
	}
	next := uint64(object.End)
	for i := len(f.Functions) - 1; i >= 0; i-- {
		s := &f.Functions[i]
		if i+1 < len(f.Functions) && f.Functions[i+1].Address > s.Address {
			next = f.Functions[i+1].Address
		}
		s.Size = cmp.Or(s.Size, min(next, f.sectionAt(s.Address).end())-s.Address)
	}
}

// nameAddress gives a symbol to the additions that follow an s_getpc_b64, if they lead to one outside the function.
func (f *File) nameAddress(code []object.Inst, function object.Symbol) {
	const longestIdiom = 6
	adding := func(op isa.Op, to isa.Reg) *object.Inst {
		i := slices.IndexFunc(code[:min(len(code), longestIdiom)], func(in object.Inst) bool {
			return in.Op == op && in.Src[0] == isa.R(to, 1) && in.Src[1].Kind == isa.Constant && in.Bytes == 8
		})
		if i < 0 {
			return nil
		}
		return &code[i]
	}
	low, high := adding(isa.SAddU32, code[0].Dst[0].Reg), adding(isa.SAddcU32, code[0].Dst[0].Reg+1)
	if low == nil || high == nil {
		return
	}
	low.Literal, high.Literal = uint32(low.Src[1].Value), uint32(high.Src[1].Value)
	pc := code[0].Address + uint64(code[0].Bytes)
	address, how := pc+uint64(high.Literal)<<32+uint64(low.Literal), [2]isa.Reloc{isa.Rel32Lo, isa.Rel32Hi}
	l, err := f.links()
	if err != nil || address-function.Address < function.Size {
		return
	}
	if content, ok := f.tableEntry(l, address); ok {
		address, how = content, [2]isa.Reloc{isa.GOTPCRel32Lo, isa.GOTPCRel32Hi}
	}
	for _, symbols := range [][]object.Symbol{f.symbols, l.undefined} {
		before := (&object.Program{Symbols: symbols}).SymbolsIn(0, address+1)
		if n := len(before); n > 0 && address-before[n-1].Address < max(before[n-1].Size, 1) {
			for i, in := range [...]*object.Inst{low, high} {
				in.Src[1] = isa.Sym(before[n-1].Name, how[i], int64(address-before[n-1].Address+in.Address+4-pc))
			}
		}
	}
}

// tableEntry returns what the global offset table has at an address.
func (f *File) tableEntry(l *links, address uint64) (content uint64, ok bool) {
	if offset := address - tableBase; offset < uint64(len(l.table)) && offset%8 == 0 {
		return le.Uint64(l.table[offset:]), true
	}
	if s := f.sectionAt(address); s != nil && s.Name == ".got" {
		if entry, err := f.linked(s, address, 8); err == nil {
			return le.Uint64(entry), true
		}
	}
	return 0, false
}
