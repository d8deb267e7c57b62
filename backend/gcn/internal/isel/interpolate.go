package isel

// Before gfx11 an interpolation reads the primitive's parameters from LDS itself. From then on they
// are loaded into the lanes of each quad, active or not, and so into a VGPR of whole-wave mode.

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

func (s *selector) interpolation(call *ir.Inst, name string) ([]word, bool) {
	switch name {
	case "interp.p1":
		return s.interpolate(call, isa.VInterpP1F32, s.in(s.word(call.Arg(0)), mir.Vector)), true
	case "interp.p2":
		return s.interpolate(call, isa.VInterpP2F32, s.in(s.word(call.Arg(1)), mir.Vector), s.in(s.word(call.Arg(0)), mir.Vector)), true
	case "interp.mov":
		const parameters = 3
		return s.interpolate(call, isa.VInterpMovF32, s.word(call.Arg(0))), uint64(s.word(call.Arg(0)).Value()) < parameters
	case "lds.param.load":
		return s.parameter(call), true
	case "interp.inreg.p10":
		return s.interpolateInQuad(call, isa.VInterpInregP10F32), true
	case "interp.inreg.p2":
		return s.interpolateInQuad(call, isa.VInterpInregP2F32), true
	}
	return nil, false
}

// attribute gives M0 the place of the parameters, and returns the operand that chooses among them.
// The call ends with the channel, the attribute and that place.
func (s *selector) attribute(call *ir.Inst) mir.Operand {
	const channels, attributes = 4, 33
	last := call.Site.NumArgs - 1
	channel, attribute := ir.Number(call.Arg(last-2)).Bits(), ir.Number(call.Arg(last-1)).Bits()
	if channel >= channels || attribute >= attributes {
		s.refuse("channel %d of attribute %d", channel, attribute)
	}
	s.setM0(s.word(call.Arg(last)))
	return imm(attribute*channels + channel)
}

func (s *selector) interpolate(call *ir.Inst, op isa.Op, source mir.Operand, sum ...mir.Operand) []word {
	if !s.f.Set.Has(op) {
		return s.lacks(call)
	}
	return s.emit(op, append([]mir.Operand{source, s.attribute(call), machine.Reg(isa.M0, 1)}, sum...)...)
}

// withParameter loads a parameter for one instruction, which use emits, and returns that one's result.
func (s *selector) withParameter(load *ir.Inst, use func(parameter word) word) []word {
	parameter := s.op(isa.LdsParamLoad, s.attribute(load))
	homes := map[mir.Temp]mir.Reg{parameter.Temp(): mir.Reg(isa.V0)}
	s.f.Interface.WholeWaveVGPRs = max(s.f.Interface.WholeWaveVGPRs, 1)
	s.wrap(s.def(parameter), homes, false)
	result := use(parameter)
	s.wrap(s.def(result), homes, true)
	return []word{result}
}

// parameter selects lds.param.load for the users that do not load it themselves.
func (s *selector) parameter(call *ir.Inst) []word {
	isPlain := func(use ir.Use) bool {
		return use.User.Op != ir.Call || !strings.HasPrefix(targetName(use.User), "interp.inreg.") ||
			use.User.Arg(0) != ir.Value(call) || use.User.Arg(1) == ir.Value(call)
	}
	switch {
	case !s.f.Set.Has(isa.LdsParamLoad):
		return s.lacks(call)
	case !s.global.IsShader():
		return s.refuse("%v outside a shader", call.Callee())
	case !slices.ContainsFunc(call.Uses(), isPlain):
		return []word{zero}
	}
	return s.withParameter(call, func(parameter word) word { return s.pseudo(mir.Copy, parameter.Class, parameter) })
}

// interpolateInQuad selects a step that takes the parameter, a coordinate, and the parameter again or the sum so far.
func (s *selector) interpolateInQuad(call *ir.Inst, op isa.Op) []word {
	load := ir.As(call.Arg(0), ir.Call)
	if load == nil || targetName(load) != "lds.param.load" || op == isa.VInterpInregP10F32 && call.Arg(2) != call.Arg(0) {
		return s.refuse("an interpolation of anything but the result of one lds.param.load")
	}
	coordinate, sum := s.in(s.word(call.Arg(1)), mir.Vector), s.in(s.word(call.Arg(2)), mir.Vector)
	return s.withParameter(load, func(parameter word) word {
		if call.Arg(2) == call.Arg(0) {
			sum = parameter
		}
		return s.op(op, parameter, coordinate, sum)
	})
}
