package machine

import (
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

// Where a shader takes its arguments and leaves its results. It has no stack to put more on.
var (
	ShaderSGPRs = RegRange{isa.S(0), isa.S(44)}
	ShaderVGPRs = RegRange{isa.V(0), isa.V(136)}
)

// Shader is what selection decides about the start of a shader.
type Shader struct {
	// WaveOffset is the SGPR in which the offset of the wave's private memory arrives.
	WaveOffset isa.Reg
	// SGPRs and VGPRs count the registers that the hardware or an earlier part fills.
	SGPRs, VGPRs int
	// Placed has a bit for each input of a pixel shader that has registers, and Enabled for each that the hardware must compute.
	Placed, Enabled uint32
	// Lanes, if set, is the mask that the shader starts with, or an SGPR that has the count of its lanes from CountBit on.
	Lanes    mir.Operand
	CountBit int64
	// Live, in a shader that runs whole quads, is where the prologue leaves the lanes that are no helpers.
	Live mir.Operand
}

// Convention is what a call may change.
type Convention struct {
	CalleeSaved, callerSaved mir.RegSet
	ScalarArgs, VectorArgs   RegRange
	Results                  RegRange
}

var (
	compute = Convention{CalleeSavedRegs, callerSavedRegs, ScalarArgRegs, VectorArgRegs, ResultRegs}
	// graphics keeps the SGPRs in which a shader's inputs are handed down.
	graphics = func() Convention {
		saved := mir.Run(mir.Reg(isa.S(4)), int(BasePointer)-4).Union(Files[mir.Scalar].Minus(Lowest(mir.Scalar, firstSavedByAll))).
			Union(CalleeSavedRegs.Minus(Files[mir.Scalar]))
		return Convention{saved, callerSavedRegs.Union(CalleeSavedRegs).Minus(saved),
			RegRange{isa.S(4), ReturnAddress}, RegRange{isa.V(0), isa.V(32)}, ShaderVGPRs}
	}()
)

// firstSavedByAll starts eight SGPRs that both conventions preserve.
const firstSavedByAll = 64

// ConventionOf returns the registers of a convention of callable functions.
func ConventionOf(conv ir.CallConv) *Convention {
	if conv == ir.GraphicsConv {
		return &graphics
	}
	return &compute
}

// Convention returns what the function owes its callers.
func (f *Function) Convention() *Convention { return ConventionOf(f.IR.Global().Conv) }

// OS returns the runtime that the function is for.
func (f *Function) OS() target.OS { return target.OSOf(f.IR.Global().Module.TripleInForce()) }

// BuildsDescriptor reports whether the function starts a wave and is not handed a scratch descriptor.
func (f *Function) BuildsDescriptor() bool {
	g := f.IR.Global()
	return g.IsShader() || g.IsKernel() && f.OS() != target.HSA && f.OS() != target.Mesa
}

// PlaceDescriptor chooses the SGPRs in which a function builds its scratch descriptor: past
// the first so many, which it takes or returns, and where its callees leave them alone.
func (f *Function) PlaceDescriptor(busy int, calls bool) {
	f.Interface.Descriptor = isa.S(ir.AlignUp(busy, 4))
	if calls {
		f.Interface.Descriptor = isa.S(firstSavedByAll)
	}
}

// WaveOffset returns the SGPR in which a kernel or a shader gets the offset of its wave's private memory.
func (f *Function) WaveOffset() isa.Reg {
	if f.IR.Global().IsShader() {
		return f.Interface.Shader.WaveOffset
	}
	return f.Interface.Inputs.KernelReg(WaveOffset)
}

// Epilog is the Extra of the s_nop with which a shader that has results ends. The driver appends the code that takes them.
type Epilog struct{}

func (Epilog) String() string { return "(goes on into the epilog)" }

// WholeQuads returns the opcode that adds to a mask the other lanes of each quad in it.
func (f *Function) WholeQuads() isa.Op {
	if f.Set.WaveSize == 32 {
		return isa.SWqmB32
	}
	return isa.SWqmB64
}
