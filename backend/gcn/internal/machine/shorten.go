package machine

import "wavestep/backend/gcn/isa"

// Shorten gives an instruction a form of fewer bytes, where its registers allow one.
func Shorten(in *isa.Inst) {
	switch dst := in.Dst[0]; in.Op {
	case isa.SMovB32:
		if k, ok := shortConstant(in.Src[0]); ok {
			*in = in.Set.New(isa.SMovkI32, dst, k)
		}
		return
	case isa.SAddI32, isa.SMulI32:
		op := isa.SAddkI32
		if in.Op == isa.SMulI32 {
			op = isa.SMulkI32
		}
		for i := range 2 {
			if k, ok := shortConstant(in.Src[i]); ok && in.Src[1-i] == dst {
				*in = in.Set.New(op, dst, k)
				break
			}
		}
		return
	case isa.VMadF32, isa.VFmaF32, isa.VFmaF64:
		if short := Accumulating[in.Op]; in.Src[2] == dst && in.Set.Has(short) && in.Enc == isa.E32 {
			in.Op, in.Src[2] = short, isa.Operand{}
			in.Enc = in.Shortest()
		}
	default:
	}
	if swapped := in.Info().Swapped; in.Enc == isa.E64 && swapped != isa.Invalid {
		other := *in
		other.Op, other.Src[0], other.Src[1] = swapped, in.Src[1], in.Src[0]
		other.Enc = other.Shortest()
		if other.Enc == isa.E32 {
			*in = other
		}
	}
}

// shortConstant returns a constant that would take a literal as the 16-bit field of a SOPK instruction.
func shortConstant(o isa.Operand) (isa.Operand, bool) {
	value := int32(o.Value)
	return isa.Imm(int64(value)), o.Kind == isa.Constant && value == int32(int16(value)) && !isa.IsInline(o.Value, isa.B32)
}
