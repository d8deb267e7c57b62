package sim

import (
	"errors"
	"fmt"
	"math"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
)

// The program lies below the allocations of launch.Memory, in areas of 4 GiB.
// Address 0 and its neighbourhood stay unmapped.
const (
	codeBase      = 1 << 32
	undefinedBase = codeBase + maxSectionSize // each undefined symbol has a gap here
	dataBase      = 2 << 32
	scratchBase   = launch.LowestAddress - 1<<32
	// sectionGap separates data sections, and is their alignment.
	sectionGap   = 1 << 16
	maxUndefined = (dataBase - undefinedBase) / sectionGap
)

// maxSymbolDepth bounds a chain of symbols that are defined by one another.
const maxSymbolDepth = 1000

// symbol is a label, or a name for an expression.
type symbol struct {
	// A label's value counts from the start of its section until that is placed.
	section *section
	value   int64
	// inst is the instruction that follows a label in the code.
	inst int

	expr        span
	known, busy bool
}

// resolve returns the value of a symbol.
func (l *loader) resolve(name string) (int64, error) {
	sym := l.symbols[name]
	switch {
	case sym == nil:
		return 0, fmt.Errorf("%s is not defined", name)
	case sym.section != nil:
		return int64(sym.section.base) + sym.value, nil
	case sym.known:
		return sym.value, nil
	case sym.busy || l.resolving >= maxSymbolDepth:
		return 0, fmt.Errorf("%s is defined by itself, or through more than %d symbols", name, maxSymbolDepth)
	}
	sym.busy = true
	l.resolving++
	s := l.scan(sym.expr)
	sym.value = s.Expr()
	s.ExpectEnd()
	l.resolving--
	sym.busy, sym.known = false, s.Err() == nil
	return sym.value, s.Err()
}

// resolveUnplaced is resolve for an operand that is evaluated before the data sections have addresses.
func (l *loader) resolveUnplaced(name string) (int64, error) {
	if sym := l.symbols[name]; sym != nil && sym.section != nil && sym.section != l.code {
		return 0, fmt.Errorf("the address of %s is not known here; give the whole expression a name with .set", name)
	}
	return l.resolve(name)
}

// address is resolve for a use that may never execute. An undefined symbol gets
// an unmapped address, by which a later fault names it.
func (l *loader) address(name string) (int64, error) {
	if p := l.program; l.symbols[name] == nil {
		if len(p.undefined) == maxUndefined {
			return 0, fmt.Errorf("more than %d symbols are undefined", maxUndefined)
		}
		l.symbols[name] = &symbol{known: true, value: undefinedBase + sectionGap*int64(len(p.undefined))}
		p.undefined = append(p.undefined, name)
	}
	return l.resolve(name)
}

// undefinedAt returns the error for using addr, if it belongs to an undefined symbol.
func (p *Program) undefinedAt(addr uint64) error {
	if i := (addr - undefinedBase) / sectionGap; i < uint64(len(p.undefined)) {
		return errorf(errors.ErrUnsupported, "%s is not defined in this file", p.undefined[i])
	}
	return nil
}

func (l *loader) link() error {
	p := l.program
	got := &section{name: "the global offset table"}
	p.data = append(p.data, got)
	next := uint64(dataBase)
	for _, sec := range p.data {
		sec.base = next
		if next += (sec.size/sectionGap + 2) * sectionGap; next > scratchBase-maxSectionSize {
			return l.errorAt(0, "the data sections exceed 3 GiB")
		}
	}
	// Descriptors come first: in them, an undefined symbol is an error.
	if err := l.linkKernels(); err != nil {
		return err
	}
	for _, f := range l.fixups {
		s := l.scan(f.expr)
		s.Resolve = l.address
		copy(f.into, le.AppendUint64(nil, uint64(s.Expr())))
		if err := l.check(s, f.expr); err != nil {
			return err
		}
	}
	var d decoder
	for i := range p.code {
		if in := &p.code[i]; in.run == nil {
			if err := l.linkOperands(in, got); err != nil {
				return l.errorAt(in.at, "%v", err)
			}
			d.decode(in)
		}
	}
	p.code = append(p.code, inst{
		line: l.lineNumber, address: codeBase + l.code.size,
		run: refuse(errors.New("execution ran past the last instruction")),
	})
	return nil
}

// linkOperands gives the instruction the values of its constants, symbols and label.
func (l *loader) linkOperands(in *inst, got *section) error {
	for i, slot := range in.Info().Src {
		switch o := &in.Src[i]; o.Kind {
		case isa.Constant:
			in.constants[i] = uint64(o.Value)
			if slot.Type == isa.Target {
				in.target = noTarget
			}
		case isa.Symbol:
			dword, err := l.relocate(o, int64(in.address)+4, got)
			if err != nil {
				return err
			}
			in.constants[i] = uint64(isa.FromLiteral(dword, slot.Type))
		case isa.Label:
			sym := l.symbols[o.Name]
			if sym == nil || sym.section != l.code {
				return fmt.Errorf("%s is not a label in the code", o.Name)
			}
			if dwords := (codeBase + sym.value - int64(in.address) - 4) / 4; dwords < math.MinInt16 || dwords > math.MaxInt16 {
				return fmt.Errorf("%s is %d dwords away, beyond the reach of a branch", o.Name, dwords)
			}
			in.target = sym.inst
		default:
		}
	}
	return nil
}

// relocate returns the literal, which lies at the given place, for a symbol operand.
func (l *loader) relocate(o *isa.Operand, place int64, got *section) (uint32, error) {
	value, err := l.address(o.Name)
	if err != nil {
		return 0, err
	}
	switch o.Reloc {
	case isa.GOTPCRel32Lo, isa.GOTPCRel32Hi:
		offset, ok := l.globalOffsets[o.Name]
		if !ok {
			offset, l.globalOffsets[o.Name] = got.size, got.size
			got.pieces = append(got.pieces, piece{offset, 1, le.AppendUint64(nil, uint64(value))})
			got.size += 8
		}
		value = int64(got.base+offset) - place
	case isa.Rel32Lo, isa.Rel32Hi:
		value -= place
	case isa.DiffLo, isa.DiffHi:
		var base int64
		base, err = l.resolve(o.Base)
		value -= base
	default:
	}
	value += o.Value
	if o.Reloc == isa.Abs32Hi || o.Reloc == isa.Rel32Hi || o.Reloc == isa.GOTPCRel32Hi || o.Reloc == isa.DiffHi {
		value >>= 32
	}
	return uint32(value), err
}
