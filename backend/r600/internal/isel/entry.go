package isel

import (
	"cmp"

	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/backend/r600/internal/machine"
	"wavestep/ir"
	"wavestep/ir/launch"
)

const (
	argumentsOffset = 4 * isa.ArgumentsWord
	implicitBytes   = 16
)

// idRegisters gives the channel in which each ID arrives.
var idRegisters = map[ir.Intrinsic]isa.Reg{
	ir.R600ReadTidigX: isa.T(isa.LocalIDRegister, 0), ir.R600ReadTidigY: isa.T(isa.LocalIDRegister, 1), ir.R600ReadTidigZ: isa.T(isa.LocalIDRegister, 2),
	ir.R600ReadTgidX: isa.T(isa.GroupIDRegister, 0), ir.R600ReadTgidY: isa.T(isa.GroupIDRegister, 1), ir.R600ReadTgidZ: isa.T(isa.GroupIDRegister, 2),
}

// sizeParameters gives the dword that holds each size of the launch.
var sizeParameters = map[ir.Intrinsic]int64{
	ir.R600ReadNgroupsX: isa.GroupCountWord, ir.R600ReadNgroupsY: isa.GroupCountWord + 1, ir.R600ReadNgroupsZ: isa.GroupCountWord + 2,
	ir.R600ReadGlobalSizeX: isa.GridSizeWord, ir.R600ReadGlobalSizeY: isa.GridSizeWord + 1, ir.R600ReadGlobalSizeZ: isa.GridSizeWord + 2,
	ir.R600ReadLocalSizeX: isa.GroupSizeWord, ir.R600ReadLocalSizeY: isa.GroupSizeWord + 1, ir.R600ReadLocalSizeZ: isa.GroupSizeWord + 2,
}

func (s *selector) parameter(dword int64) word { return s.f.AddressOf(machine.Parameter(dword), 0) }

// enter defines the IDs that the kernel reads, and its arguments.
func (s *selector) enter() {
	s.ids = map[isa.Reg]word{}
	entry := mir.Content{Op: mir.Entry}
	for inst := range s.f.IR.Insts() {
		if r, isID := idRegisters[inst.Intrinsic()]; isID && !s.ids[r].IsTemp() {
			s.ids[r] = s.f.NewTemp(machine.Word, inst)
			entry.Defs = append(entry.Defs, s.ids[r].In(mir.Reg(r)))
		}
	}
	s.emit(entry)

	const room = 4*machine.MaxParameters - argumentsOffset - implicitBytes
	var offset int64
	for _, arg := range s.f.IR.Args() {
		t, align := arg.Type(), s.layout.Align(arg.Type())
		byref, isByRef := arg.Attrs().Get("byref")
		if isByRef {
			t, align = byref.Type, cmp.Or(arg.Attrs().Number("align"), s.layout.Align(byref.Type))
		}
		offset = ir.AlignUp(offset, align)
		s.f.Params = append(s.f.Params, launch.Param{Offset: uint64(offset), Size: uint64(s.layout.Size(t))})
		switch {
		case offset+s.layout.Size(t) > room:
			s.refuse("more than %d bytes of kernel arguments", room)
			return
		case len(arg.Uses()) == 0:
		case isByRef:
			s.values[arg.ID()] = s.intoParameters(arg, argumentsOffset+offset)
		default:
			s.values[arg.ID()] = s.argument(t, 8*(argumentsOffset+offset))
		}
		offset += s.layout.Size(t)
	}
	s.implicit = argumentsOffset + ir.AlignUp(offset, 4)
}

// argument reads a value from the parameter buffer, at an offset in bits.
func (s *selector) argument(t *ir.Type, at int64) (parts words) {
	switch {
	case t.IsVector():
		for i := range int64(t.Len) {
			parts = append(parts, s.argument(t.Elem, at+i*s.layout.Bits(t.Elem))...)
		}
	case t.IsAggregate():
		for i := range t.Members() {
			parts = append(parts, s.argument(t.Member(i), at+8*s.layout.MemberOffset(t, i))...)
		}
	case t == ir.I1:
		return words{s.op(isa.BfeInt, s.parameter(at/32), imm(uint32(at%32)), imm(1))}
	default:
		for end := at + s.layout.Bits(t); at < end; at += 32 {
			part := s.parameter(at / 32)
			if at%32 != 0 {
				part = s.op(isa.BitAlignInt, s.parameter(at/32+1), part, imm(uint32(at%32)))
			}
			parts = append(parts, part)
		}
	}
	return parts
}

// intoParameters returns a pointer into the parameter buffer. That has addresses
// of its own, so each load must be seen to go there.
func (s *selector) intoParameters(pointer ir.Local, offset int64) words {
	if !onlyLoaded(pointer) {
		return s.refuse("any use of %v, which points at the kernel's arguments, but a load", pointer)
	}
	return words{imm(uint32(offset))}
}

func onlyLoaded(pointer ir.Local) bool {
	for _, use := range pointer.Uses() {
		if user := use.User; user.Op != ir.Load && (user.Op != ir.GetElementPtr || !onlyLoaded(user)) {
			return false
		}
	}
	return true
}

func isParameterPointer(v ir.Value) bool {
	arg, ok := v.(*ir.Arg)
	return ok && arg.Attrs().Has("byref") || ir.AsIntrinsic(v, ir.R600ImplicitargPtr) != nil
}
