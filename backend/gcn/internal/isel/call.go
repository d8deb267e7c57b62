package isel

import (
	"wavestep/backend/gcn/internal/isa"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// calleeOf returns the function that a call is sure to reach, or nil. It looks
// through an alias that no other module can replace.
func calleeOf(call *ir.Inst) *ir.Global {
	if alias, ok := call.Operand(0).(*ir.Global); ok && alias.Kind == ir.AliasGlobal && machine.IsFinal(alias) {
		if g, ok := alias.Init.(*ir.Global); ok && g.Kind == ir.FunctionGlobal && g.ValueType == call.Site.FuncType {
			return g
		}
	}
	return call.Callee()
}

func (s *selector) call(inst *ir.Inst) []word {
	callee := calleeOf(inst)
	if callee != nil && callee.IsKernel() {
		return s.refuse("a call of the kernel %v", callee)
	}
	p := s.passingOf(inst.Site.FuncType, &inst.Site.Signature)
	if s.err != nil {
		return nil
	}
	s.f.Interface.OutgoingBytes = max(s.f.Interface.OutgoingBytes, p.stackBytes)
	var resultArea *mir.FrameObject
	if p.inMemory {
		resultArea = s.newObject(mir.LocalObject, "result of "+inst.String(), int64(4*p.results), 4)
	}
	isDivergent := s.uniform.Divergent(inst.Operand(0))
	c := mir.Content{Op: machine.Call, Extra: &machine.Callee{Function: callee}}
	if !isDivergent && s.isTailCall(inst, p) {
		c.Op, p.results = machine.TailCall, 0
	}
	callAt := func(address []word) []word {
		c.Args = append([]mir.Operand{s.joinIn(mir.Scalar, address...)}, s.passArguments(inst, p)...)
		c.Args = append(c.Args, s.passInputs(inst)...)
		if p.inMemory {
			c.Args = append(c.Args, s.fixed(s.frameAddress(resultArea, 0), machine.VectorArgRegs.First))
		}
		results := make([]word, p.results)
		for k := 0; k < p.results && !p.inMemory; k++ {
			results[k] = s.temp(machine.VGPRs(1))
			c.Defs = append(c.Defs, results[k].In(mir.Reg(machine.ResultRegs.First)+mir.Reg(k)))
		}
		s.insert(c)
		for k := 0; k < p.results && p.inMemory; k++ {
			results[k] = s.privateLoad(framePlace(resultArea, int64(4*k)))
		}
		return results
	}
	var results []word
	if address := s.widePointer(s.words(inst.Operand(0))); isDivergent {
		results = s.forEachValue(address, callAt)
	} else {
		results = callAt(address)
	}
	if p.results == 0 {
		return nil
	}
	return s.unpack(inst.Type(), results, inst.Site.ResultAttrs)
}

// isTailCall reports whether a call can return straight to this function's caller.
// The tail mark promises that the callee uses none of this function's allocas.
func (s *selector) isTailCall(call *ir.Inst, p passing) bool {
	ret := call.Next()
	if s.global.IsKernel() || call.Flags&(ir.Tail|ir.MustTail) == 0 || ret.Op != ir.Ret || p.stackBytes > 0 || p.inMemory {
		return false
	}
	for _, extension := range [...]ir.AttrKey{"signext", "zeroext"} {
		if s.global.ResultAttrs.Has(extension) && !call.Site.ResultAttrs.Has(extension) {
			return false
		}
	}
	return ret.NumOperands() == 0 || ret.Operand(0) == ir.Value(call)
}

// passArguments stores the arguments that go on the stack, and returns the others.
func (s *selector) passArguments(call *ir.Inst, p passing) []mir.Operand {
	type passed struct {
		w   word
		reg isa.Reg
	}
	var inRegs []passed
	for i, locations := range p.args {
		arg, attrs := call.Arg(i), call.Site.Param(i)
		if size, align, ok := s.byValue(attrs); ok {
			s.copyToStack(arg, locations[0].offset, size, align)
			continue
		}
		for k, w := range s.pack(arg.Type(), s.words(arg), attrs) {
			if at := locations[k]; at.onStack {
				s.privateStore(s.outgoingPlace(at.offset), w)
			} else {
				inRegs = append(inRegs, passed{w, at.reg})
			}
		}
	}
	args := make([]mir.Operand, len(inRegs))
	for k, arg := range inRegs {
		args[k] = s.fixed(arg.w, arg.reg)
	}
	return args
}

// mostByValue bounds a byval argument, whose copy is written out in full.
const mostByValue = 1 << 16

func (s *selector) copyToStack(from ir.Value, to, size, align int64) {
	if size > mostByValue {
		s.refuse("a byval argument of %d bytes; the limit is %d", size, mostByValue)
		return
	}
	for done := int64(0); done < size; {
		kind, step := dwordAccess, int64(4)
		if align < 4 || size-done < 4 {
			kind, step = byteAccess, 1
		}
		source := s.place(from, done)
		w := s.access(families[source.format].load[kind], source, isa.Mods{})[0]
		s.access(families[isa.MUBUF].store[kind], s.outgoingPlace(to+done), isa.Mods{}, w)
		done += step
	}
}

func (s *selector) passInputs(call *ir.Inst) []mir.Operand {
	var args []mir.Operand
	set, ids := s.passedInputs(call), off
	for in := range machine.NumInputs {
		switch reg, isPassed := in.Passed(); {
		case !isPassed || !set.Has(in):
		case reg != machine.PackedIDs:
			args = append(args, s.fixed(s.join(s.input(in)...), reg))
		case !s.global.IsKernel():
			ids = s.inputs[in]
		default:
			if ids == off {
				ids = zero
			}
			ids = s.or(ids, s.shl(s.input(in)[0], imm(int(in-machine.WorkitemIDX)*machine.IDBits)))
		}
	}
	if ids != off {
		args = append(args, s.fixed(ids, machine.PackedIDs))
	}
	return args
}
