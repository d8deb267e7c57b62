package mirexec

// Nothing here launches a shader. One lane can call it, though, as if it were a plain function with no
// inreg parameter. This file moves the values between those registers and the shader's own.

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/mirexec/mirtext"
	"wavestep/ir"
	"wavestep/ir/lazy"
)

// passedDwords is how many a plain function takes or returns in registers, beside the work-item's ID.
const passedDwords = 31

// callingLane is the only one that is active in the call.
const callingLane = 0

// asksForLaunch matches the intrinsics that mean something else in a shader than in a kernel's callee.
var asksForLaunch = lazy.MustCompile(`^llvm\.amdgcn\.(?:workitem|workgroup|dispatch|implicitarg|queue|kernarg|init\.|wave\.id)`)

// dwordsOf returns how many registers a type takes, where shaders and functions agree on that.
func (f *function) dwordsOf(t *ir.Type) (count int) {
	switch {
	case t == ir.Void:
		return 0
	case t.IsAggregate():
		for i := range t.Members() {
			count += f.dwordsOf(t.Member(i))
		}
		return count
	}
	if bits := f.Module.Layout.Bits(t.Scalar()); bits != 16 && bits != 32 && bits != 64 || t.Scalar() == ir.BFloat {
		panic(unsupported("a shader that takes or returns %v", t))
	}
	return int(f.Module.Layout.Bits(t)+31) / 32
}

// refuseDriversPart refuses a shader that needs what only its driver or the rasteriser knows.
func (f *function) refuseDriversPart() {
	_, hasFlatScratch := f.Info.Arguments["flatScratchInit"]
	if len(f.Stack) > 0 || hasFlatScratch {
		panic(unsupported("a shader with a stack"))
	}
	for in := range f.insts() {
		if strings.Contains(in.Opcode, "SI_CALL") {
			panic(unsupported("a shader with a call"))
		}
	}
	for _, g := range f.global.Mentions() {
		if asksForLaunch.MatchString(g.Name.Text) {
			panic(unsupported("a shader that calls %v", g))
		}
	}
}

// shaderArguments returns the register of each dword of the parameters.
func (f *function) shaderArguments() (registers []isa.Reg) {
	body, err := f.global.Body()
	if err != nil {
		panic(unsupported("a shader whose IR cannot be read"))
	}
	scalar, vector := isa.S0, isa.V(0)
	if _, ok := f.Info.Arguments["implicitBufferPtr"]; ok {
		scalar += 2
	}
	for i, arg := range body.Args() {
		next := &vector
		switch attrs := f.global.Param(i); {
		case attrs.Has("byval") || attrs.Has("byref"):
			panic(unsupported("a shader with a parameter in memory"))
		case attrs.Has("inreg"):
			next = &scalar
		case f.global.Conv == ir.PixelConv && len(arg.Uses()) == 0: // whether it gets a register depends on the others
			panic(unsupported("a pixel shader with an unused input"))
		}
		for range f.dwordsOf(arg.Type()) {
			registers = append(registers, *next)
			*next++
		}
	}
	return registers
}

// asPassed returns the registers in which a plain function takes or returns some dwords.
func asPassed(count int) (registers []isa.Reg) {
	if count > passedDwords {
		panic(unsupported("a shader that takes or returns over %d dwords", passedDwords))
	}
	for i := range count {
		registers = append(registers, isa.V(i))
	}
	return registers
}

func (w *wave) gather(registers []isa.Reg) (dwords []uint64) {
	for _, r := range registers {
		dwords = append(dwords, w.get(new(physical(r, 1)), callingLane))
	}
	return dwords
}

func (w *wave) scatter(registers []isa.Reg, dwords []uint64) {
	for i, r := range registers {
		w.set(new(physical(r, 1)), callingLane, dwords[i])
	}
}

// startShader takes the place of a prologue. A shader starts with nothing in flight.
func (f *function) startShader() {
	f.refuseDriversPart()
	own := f.shaderArguments()
	passed := asPassed(len(own))
	f.saveRegisters(slices.Concat(own, []isa.Reg{isa.Exec, isa.ExecHi})...)
	f.do(func(w *wave) {
		w.Settle(f.set)
		w.scatter(own, w.gather(passed))
	})
}

// endShader returns to the caller, with the registers that the instruction names as the result.
func (f *function) endShader() {
	var own []isa.Reg
	for _, o := range slices.Concat(f.inst.Uses, f.inst.Implicit) {
		if o.Kind == mirtext.Physical && f.inst.Opcode != "S_ENDPGM" {
			f.eachDword(o, func(r isa.Reg) { own = append(own, r) })
		}
	}
	if len(own) != f.dwordsOf(f.global.ValueType.Elem) {
		f.refuseForm()
	}
	passed := asPassed(len(own))
	f.do(func(w *wave) {
		result := w.gather(own)
		for i := range f.saved {
			w.move(&f.saved[i].physical, &f.saved[i].copy, f.allLanes)
		}
		w.scatter(passed, result)
		w.Settle(f.set)
		w.pop()
	})
	f.real(f.instruction(isa.SSetpcB64, returnAddress))
}
