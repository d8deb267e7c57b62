package isel

// This file passes the arguments and the results of shaders, which the hardware or the driver's code starts.

import (
	"math/bits"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

// leaves returns the scalars and the vectors that make up a type.
func leaves(t *ir.Type) (parts []*ir.Type) {
	if !t.IsAggregate() {
		return []*ir.Type{t}
	}
	for i := range t.Members() {
		parts = append(parts, leaves(t.Member(i))...)
	}
	return parts
}

// The first inputs of a pixel shader are the hardware's, and it computes only those that are asked for.
const (
	pixelInputs = 16
	// It hangs unless it computes some barycentric coordinates: for the position's w, some with perspective.
	anyBarycentrics, perspectiveBarycentrics, positionW = 0x7f, 0xf, 1 << 11
)

func hangsWith(inputs uint32) bool {
	return inputs&anyBarycentrics == 0 || inputs&positionW != 0 && inputs&perspectiveBarycentrics == 0
}

// choosePixelInputs decides which inputs a pixel shader gets. It reports whether the first is there only for the hardware's sake.
func (s *selector) choosePixelInputs() (padded bool) {
	shader, index := &s.f.Interface.Shader, 0
	for _, arg := range s.f.IR.Args() {
		for range leaves(arg.Type()) {
			if arg.Attrs().Has("inreg") || index == pixelInputs {
				break
			}
			if len(arg.Uses()) > 0 {
				shader.Enabled |= 1 << index
			}
			index++
		}
	}
	shader.Placed = uint32(s.global.Attrs.Number("InitialPSInputAddr")) | shader.Enabled
	padded = hangsWith(shader.Placed)
	if padded {
		shader.Placed |= 1
		shader.Enabled |= 1
	}
	if s.f.OS() == target.PAL && hangsWith(shader.Enabled) { // Other drivers add to the inputs themselves.
		shader.Enabled |= 1 << bits.TrailingZeros32(shader.Placed)
	}
	return padded
}

// mergedWaveOffset is where the wave's offset arrives in the stages that the hardware runs as one with the stage before.
const mergedWaveOffset = isa.S0 + 5

func (s *selector) enterShader(arrived *arrivals) {
	shader, isPixel := &s.f.Interface.Shader, s.global.Conv == ir.PixelConv
	scalars, vectors := machine.ShaderSGPRs, machine.ShaderVGPRs
	if s.f.OS() == target.Mesa {
		s.implicitBuffer = arrived.in(scalars.First, 2, nil)
		scalars.First += 2
	}
	padded := isPixel && s.choosePixelInputs()
	if padded {
		vectors.First += 2
	}
	input := 0
	for _, arg := range s.f.IR.Args() {
		if !s.supports(arg.Type()) {
			s.refuse("the type %v", arg.Type())
			return
		}
		var packed []word
		for _, part := range leaves(arg.Type()) {
			free, isPlaced := &vectors, true
			if arg.Attrs().Has("inreg") {
				free = &scalars
			} else if isPixel && input < pixelInputs {
				isPlaced = shader.Placed>>input&1 != 0 && (input > 0 || !padded)
				input++
			}
			for range s.dwords(part) {
				w := zero
				if isPlaced && len(arg.Uses()) > 0 {
					w = arrived.in(free.First, 1, arg)
				}
				if isPlaced {
					free.First++
				}
				if free.First > free.End {
					s.refuse("a shader with more arguments than registers, from %v on", arg)
					return
				}
				packed = append(packed, w)
			}
		}
		s.values[arg.ID()] = s.unpack(arg.Type(), packed, arg.Attrs())
	}
	shader.SGPRs, shader.VGPRs, shader.WaveOffset = int(scalars.First-isa.S0), int(vectors.First-isa.V0), scalars.First
	if s.global.Conv.IsMerged() {
		shader.WaveOffset = mergedWaveOffset
	}
	busy := ir.AlignUp(max(shader.SGPRs, int(shader.WaveOffset)+1), 2)
	if s.runsWholeQuads() {
		shader.Live = machine.Reg(isa.S(busy), int(s.f.Mask().Size))
		s.live = arrived.in(isa.S(busy), int(s.f.Mask().Size), nil)
		busy += 2
	}
	if busy > int(machine.StackPointer) && s.makesCalls() {
		s.refuse("a shader with calls whose arguments reach the stack pointer")
	}
	for _, reg := range s.shaderResultRegs() {
		if reg.IsSGPR() {
			busy = max(busy, int(reg)+1)
		}
	}
	s.f.PlaceDescriptor(busy, s.makesCalls())
}

// makesCalls reports whether the function calls another.
func (s *selector) makesCalls() bool {
	for inst := range s.f.IR.Insts() {
		if inst.Op != ir.Call || inst.Intrinsic() != ir.NotIntrinsic {
			continue
		}
		if _, isAsm := inst.Operand(0).(*ir.InlineAsm); !isAsm {
			return true
		}
	}
	return false
}

// shaderResultRegs returns a register for each dword of the result: a VGPR for a float of up to 32 bits, and else an SGPR.
func (s *selector) shaderResultRegs() (regs []isa.Reg) {
	t := s.global.ValueType.Elem
	if !s.supports(t) {
		s.refuse("the type %v", t)
		return nil
	}
	scalars, vectors := machine.ShaderSGPRs, machine.ShaderVGPRs
	for _, part := range leaves(t) {
		free := &scalars
		if elem := part.Scalar(); elem.IsFloat() && elem.Bits <= 32 {
			free = &vectors
		}
		for range s.dwords(part) {
			regs = append(regs, free.First)
			free.First++
		}
	}
	if scalars.First > scalars.End || vectors.First > vectors.End {
		s.refuse("a shader with more results than registers")
	}
	return regs
}

func (s *selector) leaveShader(ret *ir.Inst) {
	var args []mir.Operand
	if ret.NumOperands() > 0 {
		regs := s.shaderResultRegs()
		for k, w := range s.pack(s.global.ValueType.Elem, s.words(ret.Operand(0)), s.global.ResultAttrs) {
			args = append(args, s.fixed(w, regs[k]))
		}
	}
	s.insert(mir.Content{Op: machine.Return, Args: args})
}

// positionalInputs returns the inputs of a kernel whose driver has no descriptor to read. It
// must know which user SGPRs to fill from the kernel's attributes, whatever the code needs.
func (s *selector) positionalInputs(needed machine.Inputs) machine.Inputs {
	var user machine.Inputs
	user.Add(machine.DispatchPtr, machine.QueuePtr, machine.DispatchID)
	set := needed | user&machine.InputsAllowed(s.global.Attrs)
	if len(s.f.IR.Args()) > 0 || machine.InputsAllowed(s.global.Attrs).Has(machine.HiddenArgsPtr) {
		set.Add(machine.KernargPtr)
	}
	s.f.Interface.FlatFromDescriptor = needed.Has(machine.FlatScratchInit)
	return set &^ (1<<machine.ScratchDescriptor | 1<<machine.FlatScratchInit)
}

// passDescriptor returns the argument that hands a callee the scratch descriptor, if that is not in its place already.
func (s *selector) passDescriptor() []mir.Operand {
	dwords := s.f.Scratch().Descriptor().Len()
	if dwords == 0 || s.f.Interface.Descriptor == machine.ScratchRegs {
		return nil
	}
	return []mir.Operand{s.fixed(machine.Reg(s.f.Interface.Descriptor, dwords), machine.ScratchRegs)}
}

// absoluteAddress returns the address of a global for a loader that has no global offset table.
func (s *selector) absoluteAddress(name string) (ws []word) {
	for _, half := range [...]string{"abs32@lo", "abs32@hi"} {
		ws = append(ws, s.op(isa.SMovB32, s.f.AddressOf(&mir.Symbol{Name: name, Relocation: half}, 0)))
	}
	return ws
}

// trap stops the wave. Only HSA has a handler; elsewhere the wave ends, and a debugger's trap does nothing.
func (s *selector) trap(id int) {
	switch {
	case s.f.OS() == target.HSA && id == abortTrap:
		s.abort()
	case s.f.OS() == target.HSA:
		s.emit(isa.STrap, imm(id))
	case id == abortTrap:
		s.emit(isa.SEndpgm)
	}
}
