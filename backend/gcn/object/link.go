package object

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"wavestep/backend/gcn/isa"
)

// Code and data have 4 GiB each.
const (
	undefinedBase = Base + maxSectionSize // each undefined symbol has a gap here
	dataBase      = 2 << 32
	// sectionGap separates data sections, and is their alignment.
	sectionGap   = 1 << 16
	maxUndefined = (dataBase - undefinedBase) / sectionGap
)

// scratchDescriptor starts the descriptor of private memory, which lies past the program and is swizzled.
const scratchDescriptor uint64 = End | 1<<63

// maxSymbolDepth bounds a chain of symbols that are defined by one another.
const maxSymbolDepth = 1000

// symbol is a label, or a name for an expression.
type symbol struct {
	// A label's value counts from the start of its section until that is placed.
	section *Section
	value   int64
	kind    SymbolKind

	expr        span
	known, busy bool
}

func (sym *symbol) address() uint64 { return sym.section.Address + uint64(sym.value) }

// resolve returns the value of a symbol.
func (a *assembler) resolve(name string) (int64, error) {
	sym := a.symbols[name]
	switch {
	case sym == nil:
		return 0, fmt.Errorf("%s is not defined", name)
	case sym.section != nil:
		return int64(sym.address()), nil
	case sym.known:
		return sym.value, nil
	case sym.busy || a.resolving >= maxSymbolDepth:
		return 0, fmt.Errorf("%s is defined by itself, or through more than %d symbols", name, maxSymbolDepth)
	}
	sym.busy = true
	a.resolving++
	s := a.scan(sym.expr)
	sym.value = s.Expr()
	s.ExpectEnd()
	a.resolving--
	sym.busy, sym.known = false, s.Err() == nil
	return sym.value, s.Err()
}

// resolveUnplaced is resolve for an operand that is evaluated before the data sections have addresses.
func (a *assembler) resolveUnplaced(name string) (int64, error) {
	if sym := a.symbols[name]; sym != nil && sym.section != nil && sym.section != a.code {
		return 0, fmt.Errorf("the address of %s is not known here; give the whole expression a name with .set", name)
	}
	return a.resolve(name)
}

// address is resolve for a use that may never execute. An undefined symbol gets
// an unmapped address, by which a later fault names it.
func (a *assembler) address(name string) (int64, error) {
	if half := slices.Index(isa.ScratchSymbols[:], name); half >= 0 && a.symbols[name] == nil {
		return int64(uint32(scratchDescriptor >> (32 * half))), nil
	}
	if p := a.program; a.symbols[name] == nil {
		if len(p.Undefined) == maxUndefined {
			return 0, fmt.Errorf("more than %d symbols are undefined", maxUndefined)
		}
		address := undefinedBase + sectionGap*uint64(len(p.Undefined))
		a.symbols[name] = &symbol{known: true, value: int64(address)}
		p.Undefined = append(p.Undefined, Symbol{Name: name, Address: address, Size: sectionGap})
	}
	return a.resolve(name)
}

func (a *assembler) link() error {
	p := a.program
	got := &Section{Name: "the global offset table"}
	p.Data = append(p.Data, got)
	next := uint64(dataBase)
	for _, sec := range p.Data {
		sec.Address = next
		next += (sec.Size/sectionGap + 2) * sectionGap
		if next > End-maxSectionSize {
			return a.errorAt(0, "the data sections exceed 3 GiB")
		}
	}
	// Descriptors come first: in them, an undefined symbol is an error.
	for i := range a.kernelBlocks {
		if err := a.linkKernel(&a.kernelBlocks[i]); err != nil {
			return err
		}
	}
	for _, block := range a.metadataBlocks {
		if err := p.Describe(block.Metadata); err != nil {
			return a.errorAt(block.at, "%v", err)
		}
	}
	for _, f := range a.fixups {
		s := a.scan(f.expr)
		s.Resolve = a.address
		copy(f.into, le.AppendUint64(nil, uint64(s.Expr())))
		if err := a.check(s, f.expr); err != nil {
			return err
		}
	}
	for i := range p.Code {
		if err := a.linkOperands(&p.Code[i], got); err != nil {
			return a.errorAt(a.offsets[i], "%v", err)
		}
	}
	a.listSymbols()
	p.Filling = a.code.Pieces
	return nil
}

func (a *assembler) listSymbols() {
	p := a.program
	for _, name := range a.labels {
		sym := a.symbols[name]
		if sym.kind == Label && a.functions[name] {
			sym.kind = Function
		}
		p.Symbols = append(p.Symbols, Symbol{Name: name, Kind: sym.kind, Address: sym.address()})
	}
	slices.SortStableFunc(p.Symbols, func(s, t Symbol) int { return cmp.Compare(s.Address, t.Address) })
}

// linkOperands gives the instruction its literal and its target.
func (a *assembler) linkOperands(in *Inst, got *Section) (err error) {
	next := in.Address + 4
	for i, slot := range in.Info().Src {
		switch o := &in.Src[i]; {
		case o.Kind == isa.Constant && slot.Type == isa.Target:
			in.Target = next + 4*uint64(int16(o.Value))
		case o.Kind == isa.Symbol:
			in.Literal, err = a.relocate(o, int64(in.Address)+int64(in.Bytes)-4, got)
		case o.Kind == isa.Label:
			in.Target, err = a.branchTarget(o.Name, next)
		}
	}
	return err
}

func (a *assembler) branchTarget(label string, from uint64) (uint64, error) {
	sym := a.symbols[label]
	if sym == nil || sym.section != a.code {
		return 0, fmt.Errorf("%s is not a label in the code", label)
	}
	if dwords := int64(sym.address()-from) / 4; dwords < math.MinInt16 || dwords > math.MaxInt16 {
		return 0, fmt.Errorf("%s is %d dwords away, beyond the reach of a branch", label, dwords)
	}
	return sym.address(), nil
}

// relocate returns the literal, which lies at the given place, for a symbol operand.
func (a *assembler) relocate(o *isa.Operand, place int64, got *Section) (uint32, error) {
	value, err := a.address(o.Name)
	if err != nil {
		return 0, err
	}
	switch o.Reloc {
	case isa.GOTPCRel32Lo, isa.GOTPCRel32Hi:
		offset, ok := a.globalOffsets[o.Name]
		if !ok {
			offset, a.globalOffsets[o.Name] = got.Size, got.Size
			got.Pieces = append(got.Pieces, Piece{offset, 1, le.AppendUint64(nil, uint64(value))})
			got.Size += 8
		}
		value = int64(got.Address+offset) - place
	case isa.Rel32Lo, isa.Rel32Hi:
		value -= place
	case isa.DiffLo, isa.DiffHi:
		var base int64
		base, err = a.resolve(o.Base)
		value -= base
	default:
	}
	value += o.Value
	if o.Reloc == isa.Abs32Hi || o.Reloc == isa.Rel32Hi || o.Reloc == isa.GOTPCRel32Hi || o.Reloc == isa.DiffHi {
		value >>= 32
	}
	return uint32(value), err
}
