package objdump

import (
	"slices"
	"sort"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
)

// Encode returns the code of a program from assembly as an assembler stores it: what
// only a linker knows is zero. Private labels have no symbols.
func Encode(p *object.Program) []Section {
	if len(p.Code) == 0 {
		return nil
	}
	last := &p.Code[len(p.Code)-1]
	s := Section{Name: ".text", Address: object.Base, Origin: object.Base, Size: last.Address + uint64(last.Bytes) - object.Base}
	if n := len(p.Filling); n > 0 {
		s.Size = max(s.Size, endOf(p.Filling[n-1]))
	}
	s.Symbols = slices.DeleteFunc(slices.Clone(p.SymbolsIn(s.Address, s.Address+s.Size)), func(symbol object.Symbol) bool {
		return strings.HasPrefix(symbol.Name, ".L") && symbol.Kind != object.Function
	})
	s.SetAt = func(entry uint64) *isa.Set {
		i, _ := p.Find(entry)
		return p.Code[min(i, len(p.Code)-1)].Set
	}
	s.Read = func(address, size uint64) ([]byte, error) {
		code := make([]byte, size)
		first, _ := p.Find(address)
		end, _ := p.Find(address + size)
		for _, in := range p.Code[first:end] {
			copy(code[in.Address-address:], encode(in))
		}
		fill(code, address-object.Base, p.Filling)
		return code, nil
	}
	return []Section{s}
}

func endOf(p object.Piece) uint64 { return p.Offset + p.Count*uint64(len(p.Bytes)) }

// fill copies some pieces, which are in order, to the code at an offset. None lies across a symbol.
func fill(code []byte, offset uint64, pieces []object.Piece) {
	first := sort.Search(len(pieces), func(i int) bool { return pieces[i].Offset >= offset })
	for _, p := range pieces[first:] {
		if p.Offset-offset >= uint64(len(code)) {
			return
		}
		for at := p.Offset - offset; at < min(endOf(p)-offset, uint64(len(code))); at += uint64(len(p.Bytes)) {
			copy(code[at:], p.Bytes)
		}
	}
}

func encode(in object.Inst) []byte {
	if in.Op == isa.Invalid {
		return nil
	}
	if o := in.TargetOperand(); o != nil {
		o.Value = int64(in.Target-in.Address-4) / 4
	}
	code := in.Encode(nil)
	if slices.ContainsFunc(in.Srcs(), func(o isa.Operand) bool { return o.Reloc == isa.DiffLo || o.Reloc == isa.DiffHi }) {
		return le.AppendUint32(code[:len(code)-4], in.Literal)
	}
	return code
}
