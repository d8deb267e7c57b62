package machine

import (
	"math/bits"
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// Width indexes the loads and stores of a format. Those of more dwords follow [Dword].
type Width int

// The widths. The signed ones are only for loads.
const (
	Byte Width = iota
	SignedByte
	Short
	SignedShort
	Dword
)

// Accesses is the loads and stores of one format, by [Width].
type Accesses struct{ Load, Store [8]isa.Op }

// scratchField is a part of a private access.
type scratchField uint8

const (
	dataField scratchField = iota
	indexField
	descriptorField
	baseField
)

// scratchMethod is one way to private memory.
type scratchMethod struct {
	Accesses
	Format isa.Format
	// WidestDwords is the most that one instruction moves.
	WidestDwords int
	// NoBase stands for a base of 0.
	NoBase mir.Operand
	// descriptorDwords is how many SGPRs from [ScratchRegs] on describe the memory, if any do.
	descriptorDwords int
	// countsWave says that a base, and so the stack pointer, counts the bytes of the whole wave.
	countsWave bool
	// flagsIndex says that an index takes the modifier offen.
	flagsIndex bool
	// loadFields and storeFields are the arguments in order.
	loadFields, storeFields []scratchField
}

// scratchMethods has a row for each format that an [isa.Set] may name as its way to private memory.
var scratchMethods = map[isa.Format]*scratchMethod{
	isa.MUBUF: {
		Accesses: Accesses{
			Load:  [8]isa.Op{isa.BufferLoadUbyte, isa.BufferLoadSbyte, isa.BufferLoadUshort, isa.BufferLoadSshort, isa.BufferLoadDword},
			Store: [8]isa.Op{Byte: isa.BufferStoreByte, Short: isa.BufferStoreShort, Dword: isa.BufferStoreDword},
		},
		Format:           isa.MUBUF,
		WidestDwords:     1, // lanes are interleaved dword by dword
		NoBase:           mir.Imm(0, 1),
		descriptorDwords: 4,
		countsWave:       true,
		flagsIndex:       true,
		loadFields:       []scratchField{indexField, descriptorField, baseField},
		storeFields:      []scratchField{dataField, indexField, descriptorField, baseField},
	},
	isa.Scratch: {
		Accesses: Accesses{
			Load: [8]isa.Op{isa.ScratchLoadUbyte, isa.ScratchLoadSbyte, isa.ScratchLoadUshort, isa.ScratchLoadSshort,
				isa.ScratchLoadDword, isa.ScratchLoadDwordx2, isa.ScratchLoadDwordx3, isa.ScratchLoadDwordx4},
			Store: [8]isa.Op{Byte: isa.ScratchStoreByte, Short: isa.ScratchStoreShort,
				Dword: isa.ScratchStoreDword, isa.ScratchStoreDwordx2, isa.ScratchStoreDwordx3, isa.ScratchStoreDwordx4},
		},
		Format:       isa.Scratch,
		WidestDwords: 4,
		loadFields:   []scratchField{indexField, baseField},
		storeFields:  []scratchField{indexField, dataField, baseField},
	},
}

// Scratch is a target's way to private memory. Objects, stack arguments, spills and saves all take it.
type Scratch struct {
	*scratchMethod
	set   *isa.Set
	first isa.Reg // of the descriptor
}

// Scratch returns the function's way to private memory.
func (f *Function) Scratch() Scratch {
	return Scratch{scratchMethods[f.Set.Scratch], f.Set, f.Interface.Descriptor}
}

// ScratchAddress is the sum of three parts.
type ScratchAddress struct {
	Index  mir.Operand // a VGPR, or undefined
	Base   mir.Operand // in the units of the stack pointer; or a place in a frame object
	Offset int32
}

// Descriptor returns the SGPRs that every access reads, which no temp may have. There may be none.
func (s Scratch) Descriptor() mir.RegSet { return mir.Run(mir.Reg(s.first), s.descriptorDwords) }

// IsArchitected reports whether the hardware itself points each wave at its private memory.
func (s Scratch) IsArchitected() bool { return s.descriptorDwords == 0 }

// BaseShift returns the shift that turns a private address into the units of the stack pointer.
func (s Scratch) BaseShift() int64 {
	if !s.countsWave {
		return 0
	}
	return int64(bits.TrailingZeros(uint(s.set.WaveSize)))
}

// MaxOffset returns the largest immediate offset, which is also the mask of its bits.
func (s Scratch) MaxOffset() int64 {
	_, highest := s.set.OffsetRange(s.Load[Dword])
	return int64(highest)
}

// Reaches reports whether an instruction is an access that takes this way.
func (s Scratch) Reaches(inst *mir.Inst) bool { return inst.Memory.Regions() == mir.PrivateRegion }

// DataIndex returns which argument of a store is its data.
func (s Scratch) DataIndex() int { return slices.Index(s.storeFields, dataField) }

// Args returns the arguments of a load, or of a store of some data, and puts the rest of the address in mods.
func (s Scratch) Args(at ScratchAddress, mods *isa.Mods, data ...mir.Operand) []mir.Operand {
	mods.Offset = at.Offset
	mods.OffEn = s.flagsIndex && at.Index.Kind != mir.Undef
	fields := s.loadFields
	if len(data) > 0 {
		fields = s.storeFields
	}
	args := make([]mir.Operand, len(fields))
	for k, field := range fields {
		switch field {
		case dataField:
			args[k] = data[0]
		case indexField:
			args[k] = at.Index
		case descriptorField:
			args[k] = Reg(s.first, s.descriptorDwords)
		case baseField:
			args[k] = at.Base
		}
	}
	return args
}

func (s Scratch) argIndex(access *mir.Inst, field scratchField) int {
	if access.Memory.Writes() {
		return slices.Index(s.storeFields, field)
	}
	return slices.Index(s.loadFields, field)
}

// AddressOf returns the address of an access.
func (s Scratch) AddressOf(access *mir.Inst) ScratchAddress {
	return ScratchAddress{
		Index:  access.Args()[s.argIndex(access, indexField)],
		Base:   access.Args()[s.argIndex(access, baseField)],
		Offset: ModifiersOf(access).Offset,
	}
}

// Rebased returns the content of an access with another base and offset.
func (s Scratch) Rebased(access *mir.Inst, base mir.Operand, offset int32) mir.Content {
	content, mods := access.Clone(), ModifiersOf(access)
	content.Args[s.argIndex(access, baseField)] = base
	mods.Offset = offset
	content.Extra = &mods
	return content
}
