package isa

import (
	"sync"

	"wavestep/backend/gcn/isa/internal/table"
	"wavestep/ir/target"
)

// Set is the instruction set of one CPU in one wave size. It never changes.
type Set struct {
	CPU *target.CPU
	// WaveSize is the number of lanes.
	WaveSize int
	// SGPRs, VGPRs and AGPRs count the numbered registers that an instruction can name.
	SGPRs, VGPRs, AGPRs int
	Mask                Masks
	// Scratch is the format that reaches private memory: MUBUF or Scratch.
	Scratch Format

	edition  table.Edition
	waits    *counterModel
	layouts  []*layout
	rules    []uint8
	infos    [NumOps]*Info
	ops      []Op
	compares map[compareKey]Op
	// byName and byCode serve only reading and decoding, so they are built on first use.
	byName func() map[string]Op
	byCode func() *decodeIndex
}

// Masks says how a set computes with lane masks.
type Masks struct {
	Dwords    uint8
	Exec, VCC Operand
	// AndN2 and OrN2 complement the second source.
	Mov, Not, And, Or, Xor, Xnor, AndN2, OrN2, Select Op
	// These copy EXEC and combine it with their source, which N1 complements.
	AndSaveExec, OrSaveExec, XorSaveExec, AndN1SaveExec Op
	// FirstOne finds the lowest lane of a mask, and Count counts its lanes.
	ShiftLeft, FirstOne, Count Op
}

var (
	masks32 = Masks{1, R(Exec, 1), R(VCC, 1),
		SMovB32, SNotB32, SAndB32, SOrB32, SXorB32, SXnorB32, SAndn2B32, SOrn2B32, SCselectB32,
		SAndSaveexecB32, SOrSaveexecB32, SXorSaveexecB32, SAndn1SaveexecB32,
		SLshlB32, SFf1I32B32, SBcnt1I32B32}
	masks64 = Masks{2, R(Exec, 2), R(VCC, 2),
		SMovB64, SNotB64, SAndB64, SOrB64, SXorB64, SXnorB64, SAndn2B64, SOrn2B64, SCselectB64,
		SAndSaveexecB64, SOrSaveexecB64, SXorSaveexecB64, SAndn1SaveexecB64,
		SLshlB64, SFf1I32B64, SBcnt1I32B64}
)

type setKey struct {
	cpu      string
	waveSize int
}

var sets sync.Map // from setKey to func() *Set

// For returns the instruction set of a CPU in its wave size, or nil if there is no table for it.
func For(cpu *target.CPU) *Set { return lookupSet(setKey{cpu.Name, cpu.WaveSize}) }

// Named is [For] of the CPU with a name, in its usual wave size.
func Named(name string) *Set {
	cpu, err := target.Lookup(name)
	if err != nil {
		return nil
	}
	return For(cpu)
}

// WithWaveSize returns the set for waves of so many lanes, or nil if the CPU has none such.
func (s *Set) WithWaveSize(lanes int) *Set { return lookupSet(setKey{s.CPU.Name, lanes}) }

func lookupSet(key setKey) *Set {
	build, ok := sets.Load(key)
	if !ok {
		build, _ = sets.LoadOrStore(key, sync.OnceValue(func() *Set { return newSet(key) }))
	}
	return build.(func() *Set)()
}

func newSet(key setKey) *Set {
	cpu, err := target.Lookup(key.cpu)
	edition, ok := table.EditionOf(key.cpu)
	if err != nil || !ok || key.waveSize != 64 && (key.waveSize != 32 || !cpu.Has(target.Wave32)) {
		return nil
	}
	s := &Set{CPU: cpu, WaveSize: key.waveSize, SGPRs: cpu.SGPRs, VGPRs: cpu.VGPRs, Mask: masks64, Scratch: MUBUF,
		edition: edition, waits: counterModels[cpu.Generation], layouts: layoutsOf(edition)}
	if s.WaveSize == 32 {
		s.Mask = masks32
	}
	if cpu.Has(target.AccRegisters) {
		s.AGPRs = cpu.VGPRs
	}
	if cpu.Has(target.FlatScratch) {
		s.Scratch = Scratch
	}
	s.readRows()
	s.readRules()
	s.byName, s.byCode = sync.OnceValue(s.indexNames), sync.OnceValue(s.indexCodes)
	return s
}

func (s *Set) String() string { return s.CPU.Name }

// Ops lists the opcodes that the set has. Callers must not change the list.
func (s *Set) Ops() []Op { return s.ops }

// Has reports whether the set has an opcode.
func (s *Set) Has(op Op) bool { return s.infos[op] != nil }

var noInfo Info

// Info returns an opcode's row, which callers must not change. It is empty if the set lacks the opcode.
func (s *Set) Info(op Op) *Info {
	if info := s.infos[op]; info != nil {
		return info
	}
	return &noInfo
}

// Lookup returns the opcode with a mnemonic, its own or that of an earlier generation, or Invalid.
func (s *Set) Lookup(name string) Op { return s.byName()[name] }

type compareKey struct {
	format Format
	of     Type
	holds  Cond
}

// Compare returns the opcode of a format that compares two values of a type, or Invalid.
func (s *Set) Compare(format Format, of Type, holds Cond) Op {
	return s.compares[compareKey{format, of, holds}]
}

// Alignment returns the number whose multiples a tuple of so many registers may start at, in the file of r.
func (s *Set) Alignment(r Reg, size int) int {
	switch {
	case size == 1, r.IsVector() && !s.CPU.Has(target.AlignedVGPRs):
		return 1
	case size == 2, r.IsVector():
		return 2
	}
	return 4
}

// MaxScratchBytes returns the most private memory that a work-item can have.
func (s *Set) MaxScratchBytes() int64 {
	units, unitBytes := 1<<13-1, 1024
	switch s.CPU.Generation {
	case target.GFX11:
		units, unitBytes = 1<<15-1, 256
	case target.GFX12:
		units, unitBytes = 1<<18-1, 256
	default:
	}
	return int64(units * unitBytes / s.WaveSize)
}
