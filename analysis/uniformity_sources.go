package analysis

import (
	"math/bits"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/target"
)

// widestWave bounds the wave size. What is uniform over 64 lanes is so over 32.
const widestWave = 64

func isScalarArg(arg *ir.Arg) bool {
	g := arg.Function().Global()
	isShader := strings.HasPrefix(string(g.Conv), "amdgpu_")
	return g.IsKernel() || arg.Attrs().Has("inreg") || isShader && arg.Attrs().Has("byval")
}

// divergenceSource describes an instruction whose result may differ between lanes
// whatever its operands. For any other it returns "".
func divergenceSource(inst *ir.Inst) string {
	switch inst.Op {
	case ir.Load:
		switch inst.Address().Type().Space {
		case ir.PrivateSpace:
			return "a load from private memory, which each lane has its own of"
		case ir.FlatSpace:
			return "a flat load, which may read private memory"
		}
	case ir.AtomicRMW, ir.CmpXchg:
		return "an atomic operation, which lanes perform in turn"
	case ir.VAArg:
		return "a variadic argument"
	case ir.Call, ir.Invoke, ir.CallBr:
		if inst.Intrinsic() != ir.NotIntrinsic {
			return intrinsicSource(inst)
		}
		if _, ok := inst.Operand(0).(*ir.InlineAsm); ok {
			return "inline assembly with an output in VGPRs" // unless isAlwaysUniform objects
		}
		return "the result of a call"
	}
	return ""
}

// laneWords mark the names of target intrinsics, beyond those that ir knows, whose
// results differ between lanes.
var laneWords = []string{"atomic", "dpp", "permlane", "mfma", "smfmac", "wmma", "swmmac", "interp", ".ds.", ".lds.", ".live", "load.tr", "bvh"}

func intrinsicSource(call *ir.Inst) string {
	name := call.Callee().Name.Text
	switch in := call.Intrinsic(); in {
	case ir.GCNWorkitemIDY, ir.GCNWorkitemIDZ:
		size, known := target.RequiredWorkGroupSize(call.Block().Function().Global())
		own := size[1]
		if in == ir.GCNWorkitemIDZ {
			own = size[2]
		}
		if known && (own == 1 || bits.OnesCount(uint(size[0])) == 1 && size[0] >= widestWave) {
			return ""
		}
		fallthrough
	case ir.GCNWorkitemIDX, ir.R600ReadTidigX, ir.R600ReadTidigY, ir.R600ReadTidigZ:
		return "the work-item ID"
	case ir.LLVMReadRegister:
		if call.Type() == ir.I1 || !isScalarRegister(call.RegisterRead()) {
			return "the content of a VGPR or a lane mask"
		}
	case ir.GCNIf, ir.GCNElse, ir.GCNLoop:
		return "a test of the execution mask"
	default:
		if in.DiffersPerLane() || in == ir.UnknownIntrinsic && strings.HasPrefix(name, "llvm.amdgcn.") &&
			slices.ContainsFunc(laneWords, func(word string) bool { return strings.Contains(name, word) }) {
			return "an intrinsic whose result differs between lanes"
		}
	}
	return ""
}

func isScalarRegister(name string) bool {
	return strings.HasPrefix(name, "vcc") || name != "" && name[0] != 'v' && name[0] != 'a'
}

// isAlwaysUniform reports whether the result is uniform whatever the operands.
func isAlwaysUniform(inst *ir.Inst) bool {
	switch inst.Op {
	case ir.Call:
		if asm, ok := inst.Operand(0).(*ir.InlineAsm); ok {
			return !slices.Contains(scalarOutputs(asm), false)
		}
		return inst.Intrinsic().SamePerWave()
	case ir.ExtractValue:
		call := ir.As(inst.Operand(0), ir.Call)
		if call == nil || len(inst.Indices) != 1 {
			return false
		}
		if asm, ok := call.Operand(0).(*ir.InlineAsm); ok {
			outputs := scalarOutputs(asm)
			return inst.Indices[0] < len(outputs) && outputs[inst.Indices[0]]
		}
		isSavedMask := inst.Indices[0] == 1
		return isSavedMask && (call.Intrinsic() == ir.GCNIf || call.Intrinsic() == ir.GCNElse)
	case ir.LShr, ir.AShr, ir.And:
		return isWaveIndex(inst)
	}
	return false
}

// scalarOutputs tells for each result of inline assembly whether it is in SGPRs.
func scalarOutputs(asm *ir.InlineAsm) []bool {
	var scalar []bool
	for constraint := range strings.SplitSeq(asm.Constraints, ",") {
		if class, isOutput := strings.CutPrefix(constraint, "="); isOutput && !strings.HasPrefix(class, "*") {
			class = strings.TrimPrefix(class, "&")
			register, named := strings.CutPrefix(class, "{")
			scalar = append(scalar, class == "s" || class == "r" || named && isScalarRegister(register))
		}
	}
	return scalar
}

// isWaveIndex recognises a shift or mask that drops the lane from the x work-item
// ID, in a function whose work-groups have no wave that straddles two rows.
func isWaveIndex(inst *ir.Inst) bool {
	id, amount := inst.Operand(0), ir.Number(inst.Operand(1))
	if inst.Op == ir.And && amount == nil {
		id, amount = inst.Operand(1), ir.Number(inst.Operand(0))
	}
	if amount == nil || ir.AsIntrinsic(id, ir.GCNWorkitemIDX) == nil {
		return false
	}
	size, known := target.RequiredWorkGroupSize(inst.Block().Function().Global())
	if !known || max(size[1], size[2]) > 1 && bits.OnesCount(uint(size[0])) != 1 {
		return false
	}
	if inst.Op == ir.And {
		return amount.Bits()%widestWave == 0
	}
	return amount.Bits() >= uint64(bits.TrailingZeros(widestWave))
}
