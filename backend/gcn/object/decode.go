package object

import "wavestep/backend/gcn/isa"

// Decode returns the instruction at the start of some code, which lies at an address. If there is none, it takes one dword.
func Decode(set *isa.Set, code []byte, address uint64) Inst {
	decoded, size, err := set.Decode(code)
	if err != nil {
		return Inst{Inst: isa.Inst{Set: set}, Address: address, Bytes: uint32(min(len(code), 4))}
	}
	in := Inst{Inst: decoded, Address: address, Bytes: uint32(size)}
	if o := in.TargetOperand(); o != nil {
		in.Target = address + 4 + 4*uint64(int16(o.Value))
	}
	return in
}

// TargetOperand returns the operand that says where a branch or call leads, or nil.
func (in *Inst) TargetOperand() *isa.Operand {
	for i, slot := range in.Info().Src {
		if slot.Type == isa.Target {
			return &in.Src[i]
		}
	}
	return nil
}
