package isel

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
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

// signatureOf returns how a call passes its arguments. A known callee's attributes count as the call's own.
func signatureOf(call *ir.Inst, callee *ir.Global) *ir.Signature {
	signature := call.Site.Signature
	if callee == nil || callee.ValueType != call.Site.FuncType {
		return &signature
	}
	signature.ParamAttrs = make([]ir.Attrs, call.Site.NumArgs)
	for i := range signature.ParamAttrs {
		signature.ParamAttrs[i] = slices.Concat(call.Site.Param(i), callee.Param(i))
	}
	return &signature
}

func (s *selector) call(inst *ir.Inst) []word {
	callee := calleeOf(inst)
	if callee != nil && callee.StartsWave() {
		return s.refuse("a call of the kernel or shader %v", callee)
	}
	signature := signatureOf(inst, callee)
	p := s.passingOf(inst.Site.FuncType, signature)
	if s.err != nil {
		return nil
	}
	s.f.Interface.OutgoingBytes = max(s.f.Interface.OutgoingBytes, p.stackBytes)
	var resultArea *mir.FrameObject
	if p.inMemory {
		resultArea, p.results = s.newResultArea(inst), 0
	}
	address := slices.Clone(s.widePointer(s.words(inst.Operand(0))))
	// The lanes of one call must agree on its address and on its inreg arguments.
	var varying []*word
	if s.uniform.Divergent(inst.Operand(0)) {
		varying = pointersTo(address)
	}
	shared := make([][]word, len(p.args))
	for i := range inst.Site.FuncType.Fields {
		if arg, attrs := inst.Arg(i), signature.Param(i); attrs.Has("inreg") && !attrs.Has("byval") && s.uniform.Divergent(arg) {
			shared[i] = slices.Clone(s.pack(arg.Type(), s.words(arg), attrs))
			varying = append(varying, pointersTo(shared[i])...)
		}
	}
	if inst.Site.FuncType.Variadic {
		shared[len(shared)-1] = s.storeVariadic(inst)
	}
	c := mir.Content{Op: machine.Call, Extra: &machine.Callee{Function: callee, Conv: signature.Conv}}
	if len(varying) == 0 && s.isTailCall(inst, p) {
		c.Op, p.results = machine.TailCall, 0
	} else if inst.Flags.Has(ir.MustTail) && s.global.ValueType.Variadic {
		return s.refuse("a musttail call that hands on variable arguments")
	} else if inst.Flags.Has(ir.MustTail) && s.f.CodeOf(callee) == nil { // Elsewhere the frame that stays is counted.
		return s.refuse("a musttail call that may recur and cannot be a jump")
	}
	results := s.whileUniform(varying, func() []word {
		c.Args = append([]mir.Operand{s.joinIn(mir.Scalar, address...)}, s.passArguments(inst, signature, p, shared)...)
		c.Args = slices.Concat(c.Args, s.passInputs(inst), s.passDescriptor())
		if p.inMemory {
			c.Args = append(c.Args, s.fixed(s.frameAddress(resultArea, 0), machine.VectorArgRegs.First))
		}
		results := make([]word, p.results)
		for k := range results {
			results[k] = s.temp(machine.VGPRs(1))
			c.Defs = append(c.Defs, results[k].In(mir.Reg(machine.ResultRegs.First)+mir.Reg(k)))
		}
		s.insert(c)
		return results
	})
	switch {
	case p.inMemory:
		return s.loadResult(inst.Type(), resultArea)
	case p.results == 0:
		return nil
	}
	return s.unpack(inst.Type(), results, inst.Site.ResultAttrs)
}

func pointersTo(ws []word) (pointers []*word) {
	for k := range ws {
		pointers = append(pointers, &ws[k])
	}
	return pointers
}

// whileUniform runs body once for each distinct value of some words, which it sets to that value.
func (s *selector) whileUniform(varying []*word, body func() []word) []word {
	if len(varying) == 0 {
		return body()
	}
	ws := make([]word, len(varying))
	for k, w := range varying {
		ws[k] = *w
	}
	return s.forEachValue(ws, func(value []word) []word {
		for k, w := range varying {
			*w = value[k]
		}
		return body()
	})
}

// isTailCall reports whether a call can return straight to this function's caller.
// The tail mark promises that the callee uses none of this function's allocas.
func (s *selector) isTailCall(call *ir.Inst, p passing) bool {
	ret := call.Next()
	if s.global.Conv == ir.GraphicsConv || call.Site.Conv == ir.GraphicsConv { // The epilogue would restore the SGPRs of its arguments.
		isScalar := func(at []location) bool { return len(at) > 0 && !at[0].onStack && at[0].reg.IsSGPR() }
		if call.Site.Conv != s.global.Conv || slices.ContainsFunc(p.args, isScalar) {
			return false
		}
	}
	if s.global.StartsWave() || call.Flags&(ir.Tail|ir.MustTail) == 0 || ret.Op != ir.Ret || p.stackBytes > 0 || p.lendsCopies || p.inMemory || call.Site.FuncType.Variadic {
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
// packed has the dwords of those that are already at hand.
func (s *selector) passArguments(call *ir.Inst, signature *ir.Signature, p passing, packed [][]word) []mir.Operand {
	type passed struct {
		w   word
		reg isa.Reg
	}
	var inRegs []passed
	for i, locations := range p.args {
		if packed[i] == nil {
			arg, attrs := call.Arg(i), signature.Param(i)
			switch size, align, isCopied := s.byValue(attrs); {
			case !isCopied:
				packed[i] = s.pack(arg.Type(), s.words(arg), attrs)
			case !locations[0].onStack:
				lent := s.newObject(mir.LocalObject, "copy of "+arg.String(), max(size, 1), align)
				s.copyBytes(arg, func(past int64) address { return s.objectAddress(lent, past) }, size, align)
				packed[i] = []word{s.frameAddress(lent, 0)}
			default:
				s.copyBytes(arg, func(past int64) address { return s.outgoingAddress(locations[0].offset + past) }, size, align)
			}
		}
		for k, w := range packed[i] {
			if at := locations[k]; at.onStack {
				s.storeWord(s.outgoingAddress(at.offset), machine.Dword, w)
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

func (s *selector) copyBytes(from ir.Value, to func(past int64) address, size, align int64) {
	if size > mostByValue {
		s.refuse("a byval argument of %d bytes; the limit is %d", size, mostByValue)
		return
	}
	for done := int64(0); done < size; {
		kind, step := machine.Dword, int64(4)
		if align < 4 || size-done < 4 {
			kind, step = machine.Byte, 1
		}
		w := s.loadWord(s.addressPast(from, done), kind)
		s.storeWord(to(done), kind, w)
		done += step
	}
}

func (s *selector) passInputs(call *ir.Inst) []mir.Operand {
	var args []mir.Operand
	set, ids := s.passedInputs(call), off
	if s.global.IsShader() || s.global.Conv == ir.GraphicsConv {
		return nil
	}
	for in := range machine.NumInputs {
		switch reg, isPassed := in.Passed(); {
		case !isPassed || !set.Has(in) || s.isInTrapRegister(in):
		case reg != machine.PackedIDs:
			args = append(args, s.fixed(s.join(s.input(in)...), reg))
		case s.hasPackedIDs():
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
