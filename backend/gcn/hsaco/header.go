package hsaco

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir/target"
)

// Header is the start of a code object.
type Header elf.Header64

// ErrNotCodeObject is the error for any other file.
var ErrNotCodeObject = errors.New("this is no code object for AMD's GCN, CDNA or RDNA")

// ReadHeader reads the start of a file, and fails unless that is a code object.
func ReadHeader(r io.ReaderAt) (*Header, error) {
	h := new(Header)
	err := binary.Read(io.NewSectionReader(r, 0, int64(binary.Size(h))), le, h)
	if err != nil || string(h.Ident[:len(elf.ELFMAG)]) != elf.ELFMAG || elf.Machine(h.Machine) != elf.EM_AMDGPU ||
		elf.Class(h.Ident[elf.EI_CLASS]) != elf.ELFCLASS64 || elf.Data(h.Ident[elf.EI_DATA]) != elf.ELFDATA2LSB {
		return nil, ErrNotCodeObject
	}
	return h, nil
}

// Size returns where the section headers end, which LLVM's tools put last.
func (h *Header) Size() uint64 {
	return min(h.Shoff, math.MaxInt64) + uint64(h.Shnum)*uint64(h.Shentsize)
}

// machines names the CPUs by the low byte of the flags.
var machines = map[uint8]string{
	0x20: "gfx600", 0x21: "gfx601", 0x22: "gfx700", 0x23: "gfx701", 0x24: "gfx702", 0x25: "gfx703", 0x26: "gfx704",
	0x28: "gfx801", 0x29: "gfx802", 0x2a: "gfx803", 0x2b: "gfx810", 0x2c: "gfx900", 0x2d: "gfx902", 0x2e: "gfx904",
	0x2f: "gfx906", 0x30: "gfx908", 0x31: "gfx909", 0x32: "gfx90c", 0x33: "gfx1010", 0x34: "gfx1011", 0x35: "gfx1012",
	0x36: "gfx1030", 0x37: "gfx1031", 0x38: "gfx1032", 0x39: "gfx1033", 0x3a: "gfx602", 0x3b: "gfx705", 0x3c: "gfx805",
	0x3d: "gfx1035", 0x3e: "gfx1034", 0x3f: "gfx90a", 0x40: "gfx940", 0x41: "gfx1100", 0x42: "gfx1013", 0x43: "gfx1150",
	0x44: "gfx1103", 0x45: "gfx1036", 0x46: "gfx1101", 0x47: "gfx1102", 0x48: "gfx1200", 0x49: "gfx1250", 0x4a: "gfx1151",
	0x4b: "gfx941", 0x4c: "gfx942", 0x4e: "gfx1201", 0x4f: "gfx950", 0x51: "gfx9-generic", 0x52: "gfx10-1-generic",
	0x53: "gfx10-3-generic", 0x54: "gfx11-generic", 0x55: "gfx1152", 0x58: "gfx1153", 0x59: "gfx12-generic",
	0x5a: "gfx1251", 0x5f: "gfx9-4-generic",
}

const hsaOSABI = 64

var systems = map[byte]target.OS{0: target.UnknownOS, hsaOSABI: target.HSA, 65: target.PAL, 66: target.Mesa}

func (h *Header) version() target.ObjectVersion {
	return target.ObjectVersion(h.Ident[elf.EI_ABIVERSION]) + 2
}

// TargetName returns the CPU with the modes that the code needs, as in "gfx90a:xnack-".
func (h *Header) TargetName() string {
	name, known := machines[uint8(h.Flags)]
	if !known {
		return fmt.Sprintf("unknown-%#x", uint8(h.Flags))
	}
	if h.Ident[elf.EI_OSABI] != hsaOSABI || !h.version().IsSupported() {
		return name
	}
	mode := func(name string, shift int) string {
		return [4]string{2: ":" + name + "-", 3: ":" + name + "+"}[h.Flags>>shift&3]
	}
	return name + mode("sramecc", 10) + mode("xnack", 8)
}

func (h *Header) describe() (id object.TargetID, abi target.ABI, err error) {
	os, known := systems[h.Ident[elf.EI_OSABI]]
	abi = target.ABI{OS: os}
	if os == target.HSA {
		abi.Version = h.version()
	}
	switch kind := elf.Type(h.Type); {
	case kind != elf.ET_DYN && kind != elf.ET_REL:
		return id, abi, fmt.Errorf("an ELF file of type %v is not supported; code objects are shared or relocatable", kind)
	case !known:
		return id, abi, fmt.Errorf("the code object is for an unknown OS, number %d", h.Ident[elf.EI_OSABI])
	case os == target.HSA && !abi.Version.IsSupported():
		return id, abi, fmt.Errorf("code object version %d is not supported; use 4, 5 or 6", abi.Version)
	}
	id, err = object.ParseTargetID(h.TargetName())
	if err != nil || isa.For(id.CPU) == nil {
		return id, abi, fmt.Errorf("the instruction set of %s is not supported", h.TargetName())
	}
	return id, abi, nil
}
