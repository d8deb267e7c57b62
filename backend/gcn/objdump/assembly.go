package objdump

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
)

// Encode returns the code of a program from assembly as an assembler stores it: what
// only a linker knows is zero, and so is padding. Private labels have no symbols.
func Encode(p *object.Program) []Section {
	if len(p.Code) == 0 {
		return nil
	}
	last := &p.Code[len(p.Code)-1]
	s := Section{Name: ".text", Address: object.Base, Origin: object.Base, Size: last.Address + uint64(last.Bytes) - object.Base}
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
		return code, nil
	}
	return []Section{s}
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
