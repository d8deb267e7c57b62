package verify

import (
	"cmp"
	"fmt"
	"slices"

	"wavestep/ir"
)

var amdgpuRules = map[string][]callRule{
	"amdgcn.cs.chain": {
		calledFrom(chainConv, chainPreserveConv, "amdgpu_cs", "amdgpu_es", "amdgpu_gs", "amdgpu_hs", "amdgpu_ls", "amdgpu_vs"),
		holds("needs inreg on its SGPR arguments, and not on its VGPR arguments", func(c *ir.Inst) bool { return passesInReg(c, 2) && !passesInReg(c, 3) }),
		holds("must be followed by unreachable", func(c *ir.Inst) bool { return isDeadEnd(c.Next()) }),
	},
	"amdgcn.set.inactive.chain.arg": {
		calledFrom(chainConv, chainPreserveConv),
		holds("needs a parameter that is not inreg for the inactive lanes", func(c *ir.Inst) bool { return isParam(c.Arg(1), false) && !passesInReg(c, 1) }),
	},
	"amdgcn.init.exec.from.input": {holds("needs a parameter that is inreg", func(c *ir.Inst) bool { return isParam(c.Arg(0), true) })},
	"amdgcn.call.whole.wave":      {checkWholeWaveCall},
	"amdgcn.kill": {holds("needs, in a callbr, one indirect target that is unreachable", func(c *ir.Inst) bool {
		targets := c.Operands()[callOperands(c.Site):]
		return c.Op != ir.CallBr || len(targets) == 2 && isDeadEnd(targets[1].(*ir.Block).First())
	})},
	"amdgcn.s.prefetch.data": {holds("needs a pointer to flat, global or constant memory", func(c *ir.Inst) bool {
		return !slices.Contains([]ir.AddrSpace{ir.RegionSpace, ir.LocalSpace, ir.PrivateSpace, 7, 8, 9}, c.Arg(0).Type().Space)
	})},
	"amdgcn.mfma.scale.f32.16x16x128.f8f6f4 amdgcn.mfma.scale.f32.32x32x64.f8f6f4": {matrixInFormat(0, 3, 32), matrixInFormat(1, 4, 32)},
	`amdgcn.wmma.f32.16x16x128.f8f6f4 amdgcn.wmma.scale.f32.16x16x128.f8f6f4
	amdgcn.wmma.scale16.f32.16x16x128.f8f6f4`: {matrixInFormat(1, 0, 64), matrixInFormat(3, 2, 64)},
	"amdgcn.cooperative.atomic.load.32x4B amdgcn.cooperative.atomic.load.16x8B amdgcn.cooperative.atomic.load.8x16B":    {checkCooperative},
	"amdgcn.cooperative.atomic.store.32x4B amdgcn.cooperative.atomic.store.16x8B amdgcn.cooperative.atomic.store.8x16B": {checkCooperative},
}

func calledFrom(convs ...ir.CallConv) callRule {
	return holds("can only stand in a function that is "+either(convs), func(c *ir.Inst) bool { return slices.Contains(convs, callerOf(c).Conv) })
}

func passesInReg(call *ir.Inst, index int) bool { return has(call.Site.Param(index), "inreg") }

func isParam(v ir.Value, inReg bool) bool {
	param, ok := v.(*ir.Arg)
	return ok && has(param.Attrs(), "inreg") == inReg
}

func isDeadEnd(inst *ir.Inst) bool {
	return inst.Op == ir.Unreachable || inst.Intrinsic() == ir.GCNUnreachable
}

func checkWholeWaveCall(call *ir.Inst) error {
	callee, ok := call.Arg(0).(*ir.Global)
	if !ok || callee.Conv != wholeWaveConv {
		return fmt.Errorf("must name a function that is %s", wholeWaveConv)
	}
	// The callee's first parameter, the mask of active lanes, takes the place of its name.
	params := callee.ValueType.Fields
	fits := len(params) == call.Site.NumArgs
	for index := 1; fits && index < len(params); index++ {
		fits = params[index] == call.Arg(index).Type() && passesInReg(call, index) == has(callee.Param(index), "inreg")
	}
	return require(fits, "must pass the parameters of %v after its first, with their types and inreg", callee)
}

// formatBits gives the width of an element in each of the formats fp8, bf8, fp6, bf6 and fp4.
var formatBits = [...]int{8, 8, 6, 6, 4}

// matrixInFormat returns the rule that an argument has the registers for a lane's elements, in the format that another gives.
func matrixInFormat(matrix, format, elements int) callRule {
	return func(call *ir.Inst) error {
		t, code := call.Arg(matrix).Type(), immediate(call, format)
		if code >= uint64(len(formatBits)) {
			return fmt.Errorf("needs a format from 0 to %d as argument %d", len(formatBits)-1, format+1)
		}
		fits := func(bits int) bool { return bits >= formatBits[code] && t == ir.Vector(elements*bits/32, ir.I32) }
		return require(slices.ContainsFunc(formatBits[:], fits), "cannot take %v as a matrix in format %d", t, code)
	}
}

func checkCooperative(call *ir.Inst) error {
	scope, _ := metadataArg(call, call.Site.NumArgs-1).(*ir.Node)
	return cmp.Or(require(call.Arg(0).Type().Space <= ir.GlobalSpace, "needs a pointer to flat or global memory"),
		require(isTextAt(scope, 0), "needs a node with the name of a scope"))
}
