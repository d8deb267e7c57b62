package isel

// Variable arguments lie in the caller's frame, each aligned to a dword. A flat pointer to them follows the fixed arguments.

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// parameters returns the types that a function of a type is passed.
func parameters(t *ir.Type) []*ir.Type {
	if t.Variadic {
		return append(slices.Clip(t.Fields), ir.Pointer(ir.FlatSpace))
	}
	return t.Fields
}

// storeVariadic lays out the variable arguments of a call, and returns the pointer to them.
func (s *selector) storeVariadic(call *ir.Inst) []word {
	first := len(call.Site.FuncType.Fields)
	args := call.Args()[first:]
	offsets := make([]int64, len(args)+1)
	for k, arg := range args {
		size, _, isCopied := s.byValue(call.Site.Param(first + k))
		if !isCopied {
			size = s.layout.Size(arg.Type())
		}
		if !s.supports(arg.Type()) || size > mostByValue || call.Site.Param(first+k).Has("byref") {
			s.refuse("the variable argument %v", arg)
			return []word{zero, zero}
		}
		offsets[k+1] = ir.AlignUp(offsets[k]+size, 4)
	}
	area := s.newObject(mir.LocalObject, "arguments of "+call.Operand(0).String(), max(offsets[len(args)], 4), 4)
	for k, arg := range args {
		at := func(past int64) address { return s.objectAddress(area, offsets[k]+past) }
		if size, align, isCopied := s.byValue(call.Site.Param(first + k)); isCopied {
			s.copyBytes(arg, at, size, align)
		} else {
			s.storeValue(arg.Type(), s.words(arg), at)
		}
	}
	return []word{s.frameAddress(area, 0), s.aperture(ir.PrivateSpace)}
}

// startVariadic selects va_start.
func (s *selector) startVariadic(call *ir.Inst) {
	for k, w := range s.variadic {
		s.storeWord(s.addressPast(call.Arg(0), int64(4*k)), machine.Dword, w)
	}
}
