package hsaco

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"

	"wavestep/backend/gcn/object"
)

// relocation says how a type of relocation computes its value, and which bits of that it stores.
type relocation struct {
	bytes, shift  uint8
	relative, got bool
}

const (
	noRelocation = 0
	fromBase     = 13 // R_AMDGPU_RELATIVE64
	branchOffset = 14 // R_AMDGPU_REL16
)

var relocations = map[uint32]relocation{
	1: {bytes: 4}, 2: {bytes: 4, shift: 32}, 3: {bytes: 8}, 6: {bytes: 4}, fromBase: {bytes: 8},
	4: {bytes: 4, relative: true}, 5: {bytes: 8, relative: true},
	10: {bytes: 4, relative: true}, 11: {bytes: 4, shift: 32, relative: true},
	7: {bytes: 4, relative: true, got: true}, 8: {bytes: 4, relative: true, got: true}, 9: {bytes: 4, shift: 32, relative: true, got: true},
	branchOffset: {bytes: 2, shift: 2, relative: true},
}

// patch is what a relocation stores.
type patch struct {
	place, value uint64
	bytes        uint8
}

// apply stores some patches, which are in order, in the data that lies at an address.
func apply(patches []patch, address uint64, data []byte) {
	first, _ := slices.BinarySearchFunc(patches, address, func(p patch, address uint64) int { return cmp.Compare(p.place, address) })
	for _, p := range patches[first:] {
		if p.place-address >= uint64(len(data)) {
			return
		}
		copy(data[p.place-address:], le.AppendUint64(nil, p.value)[:p.bytes])
	}
}

// The global offset table of a relocatable file follows the image. After it, each undefined symbol has a gap.
const (
	tableBase     = object.Base + maxImage + undefinedGap
	undefinedBase = object.Base + 2*maxImage
	undefinedGap  = 1 << 16
	maxUndefined  = (object.End - undefinedBase) / undefinedGap
)

// links is what a loader does to the file, and a linker too if it is relocatable.
type links struct {
	patches   []patch
	table     []byte
	undefined []object.Symbol

	slots  map[uint64]uint64 // in the table, by content
	gaps   map[string]uint64
	tables map[uint32][]symbol
}

func (f *File) link() (*links, error) {
	return f.relocate(func(table *section) (base uint64, applies bool) {
		if !f.relocatable {
			return object.Base, table.address != 0 // the others are left over from linking
		}
		if int(table.Info) >= len(f.sections) {
			return 0, false
		}
		base = f.sections[table.Info].address
		return base, base != 0
	})
}

// relocate works out the chosen tables of relocations, whose offsets count from a base.
func (f *File) relocate(choose func(table *section) (base uint64, applies bool)) (*links, error) {
	l := &links{slots: map[uint64]uint64{}, gaps: map[string]uint64{}, tables: map[uint32][]symbol{}}
	for _, table := range f.sections {
		base, applies := choose(table)
		if !applies {
			continue
		}
		switch table.Type {
		case elf.SHT_RELA:
			if err := l.add(f, table, base); err != nil {
				return nil, err
			}
		case elf.SHT_REL, packedRelocations:
			return nil, fmt.Errorf("the relocations in %q are not supported, as they have no addends", table.Name)
		default:
		}
	}
	slices.SortStableFunc(l.patches, func(a, b patch) int { return cmp.Compare(a.place, b.place) })
	return l, nil
}

const packedRelocations elf.SectionType = 19

const relocationSize = 24

func (l *links) add(f *File, table *section, base uint64) error {
	entries, err := f.stored(table, 0, table.FileSize/relocationSize*relocationSize)
	if err != nil {
		return err
	}
	for entry := range slices.Chunk(entries, relocationSize) {
		place, info, value := base+le.Uint64(entry), le.Uint64(entry[8:]), le.Uint64(entry[16:])
		kind := elf.R_TYPE64(info)
		how, known := relocations[kind]
		if kind == noRelocation {
			continue
		} else if !known {
			return fmt.Errorf("the relocation type %d in %q is not supported", kind, table.Name)
		}
		address, err := l.resolve(f, table.Link, elf.R_SYM64(info))
		if err != nil {
			return err
		}
		switch {
		case kind == fromBase:
			address = object.Base
		case kind == branchOffset:
			address -= 4
		case how.got:
			address = l.slotFor(address)
		}
		value += address
		if how.relative {
			value -= place
		}
		l.patches = append(l.patches, patch{place, value >> how.shift, how.bytes})
	}
	return nil
}

// resolve returns the address of a symbol. An undefined one gets unmapped addresses, by which a fault can name it.
func (l *links) resolve(f *File, table, index uint32) (address uint64, err error) {
	if index == 0 {
		return 0, nil
	}
	if l.tables[table] == nil && int(table) < len(f.sections) {
		if l.tables[table], err = f.symbolTable(f.sections[table]); err != nil {
			return 0, err
		}
	}
	if int(index) >= len(l.tables[table]) {
		return 0, malformed("a relocation names symbol %d, of %d", index, len(l.tables[table]))
	}
	s := l.tables[table][index]
	if s.defined {
		return s.value, nil
	}
	if l.gaps[s.name] == 0 {
		if len(l.undefined) == maxUndefined {
			return 0, fmt.Errorf("more than %d symbols are undefined", maxUndefined)
		}
		l.gaps[s.name] = undefinedBase + undefinedGap*uint64(len(l.undefined))
		l.undefined = append(l.undefined, object.Symbol{Name: s.name, Address: l.gaps[s.name], Size: undefinedGap})
	}
	return l.gaps[s.name], nil
}

func (l *links) slotFor(address uint64) uint64 {
	if l.slots[address] == 0 {
		l.slots[address] = tableBase + uint64(len(l.table))
		l.table = le.AppendUint64(l.table, address)
	}
	return l.slots[address]
}
