package legalize

// A lane that is killed branches to the shader's end. A shader that takes derivatives runs with
// helper lanes from its start to its end, and they branch around whatever others could observe.

import (
	"slices"
	"strings"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// gcnName returns the name of a target's intrinsic that an instruction calls, without its prefix and types, or "".
func gcnName(inst *ir.Inst) string {
	if inst.Intrinsic() == ir.NotIntrinsic {
		return ""
	}
	return strings.TrimPrefix(inst.Callee().IntrinsicName(), "llvm.amdgcn.")
}

// needsHelpers reports whether an instruction of a shader depends on the other lanes of its quad.
func needsHelpers(inst *ir.Inst) bool {
	name := gcnName(inst)
	words := strings.Split(name, ".")
	has := func(some ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(some, w) })
	}
	derives := words[0] == "image" && has("sample", "gather4", "gather4h", "getlod") && !has("l", "lz", "d", "cd")
	return name == "wqm" || derives && inst.Block().Function().Global().Conv == ir.PixelConv
}

// isObservable reports whether a helper lane must skip an instruction.
func isObservable(inst *ir.Inst) bool {
	if pointer := inst.Address(); pointer != nil {
		return inst.Op != ir.Load && pointer.Type().Space != ir.PrivateSpace
	}
	if inst.Op != ir.Call {
		return false
	}
	if inst.Intrinsic() == ir.NotIntrinsic {
		return inst.Effects().Any()&ir.Writes != 0
	}
	return slices.ContainsFunc(strings.Split(gcnName(inst), "."), func(word string) bool {
		return slices.Contains([]string{"exp", "store", "atomic", "append", "consume", "ordered", "trap"}, word)
	}) && inst.Intrinsic() != ir.LLVMExp && inst.Intrinsic() != ir.GCNFrexpExp
}

// pixels lowers what a shader says about the life of its lanes.
type pixels struct {
	f *ir.Function
	// live is a variable that holds in the lanes which are neither killed nor helpers.
	live       ir.Value
	hasHelpers bool
	// exit is where killed lanes go, and result its phi, if the shader returns something.
	exit   *ir.Block
	result *ir.Inst
}

func lowerPixels(f *ir.Function) {
	if !f.Global().IsShader() {
		return
	}
	insts := f.InstList()
	p := &pixels{f: f, hasHelpers: slices.ContainsFunc(insts, needsHelpers) || f.Global().Attrs.Has("amdgpu-ps-wqm-outputs")}
	concerns := func(inst *ir.Inst) bool {
		return slices.Contains([]string{"kill", "wqm.demote", "ps.live", "live.mask"}, gcnName(inst))
	}
	if !p.hasHelpers && !slices.ContainsFunc(insts, concerns) {
		return
	}
	rewrite.Step(f, "live-lanes", nil, p.frame, "%v keeps track of its live lanes, and ends without the others", f.Global())
	for _, inst := range slices.Backward(insts) { // so that each split moves little
		switch {
		case inst.Block() == nil:
		case concerns(inst):
			rewrite.Step(f, "live-lanes", inst, func() { p.lower(inst) }, "%v is expressed by the live lanes", inst)
		case p.hasHelpers && isObservable(inst):
			rewrite.Step(f, "helper-lanes", inst, func() { p.guard(inst) }, "helper lanes branch around %v", inst)
		}
	}
}

// frame makes the variable, and the one end of the shader.
func (p *pixels) frame() {
	b := rewrite.At(ir.AtStart(p.f.Entry()), nil)
	p.live = b.Add(ir.Props{Op: ir.Alloca, ElemType: ir.I1, Align: 1}, ir.Pointer(ir.PrivateSpace))
	var initial ir.Value = ir.ConstBool(true)
	if p.hasHelpers {
		initial = b.CallNamed("llvm.amdgcn.ps.live", ir.I1)
	}
	b.Store(initial, p.live, 1)

	blocks := slices.Collect(p.f.Blocks())
	p.exit = p.f.NewBlock("exit")
	p.f.InsertBlock(p.exit, nil)
	b = rewrite.At(ir.AtEnd(p.exit), nil)
	var results []ir.Value
	if t := p.f.Global().ValueType.Elem; t != ir.Void {
		p.result = b.Phi(t)
		results = append(results, p.result)
	}
	b.CallNamed("llvm.amdgcn.kill", ir.Void, b.Load(ir.I1, p.live, 1))
	b.Ret(results...)
	for _, block := range blocks {
		if end := block.Terminator(); end.Op == ir.Ret || end.Op == ir.Unreachable {
			p.leave(rewrite.Before(end), end.Operands()...)
			end.Erase()
		}
	}
}

// leave ends a block with a jump to the exit.
func (p *pixels) leave(b rewrite.Builder, result ...ir.Value) {
	b.Jump(p.exit)
	if p.result != nil {
		p.result.AddIncoming(append(result, ir.Poison(p.result.Type()))[0], b.At.Block())
	}
}

func (p *pixels) lower(call *ir.Inst) {
	b := rewrite.Before(call)
	if call.Type() != ir.Void {
		rewrite.Replace(call, b.Load(ir.I1, p.live, 1))
		return
	}
	stays := call.Arg(0)
	if p.hasHelpers && gcnName(call) == "wqm.demote" { // The lane helps for as long as its quad has a live one.
		live := b.Op(ir.And, b.Load(ir.I1, p.live, 1), stays)
		b.Store(live, p.live, 1)
		stays = b.CallNamed("llvm.amdgcn.wqm.vote", ir.I1, live)
	}
	before := call.Block()
	rest, killed := rewrite.SplitBefore(call, "alive"), p.f.NewBlock("killed")
	p.f.InsertBlock(killed, rest)
	rewrite.At(ir.AtEnd(before), call).Branch(stays, rest, killed)
	b = rewrite.At(ir.AtEnd(killed), call)
	b.Store(ir.ConstBool(false), p.live, 1)
	p.leave(b)
	call.Erase()
}

func (p *pixels) guard(inst *ir.Inst) {
	b := rewrite.Before(inst)
	either := func(v ir.Value) []ir.Value {
		if inst.Type() == ir.Void {
			return nil
		}
		return []ir.Value{v}
	}
	results := b.If(b.Load(ir.I1, p.live, 1),
		func() []ir.Value { return either(b.Add(inst.Props(), inst.Type(), inst.Operands()...)) },
		func() []ir.Value { return either(ir.Poison(inst.Type())) })
	rewrite.Replace(inst, append(results, nil)[0])
}
