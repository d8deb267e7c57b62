package mirexec

// Until prologepilog, a function has no code to set up its frame or to save its caller's
// registers. This file does both for it, and starts kernels as their argumentInfo asks.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/mirexec/mirtext"
	"wavestep/backend/gcn/object"
	"wavestep/backend/gcn/sim"
	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// frame is one call of a function.
type frame struct {
	function *function
	// scalars and vectors are the virtual registers.
	scalars []uint32
	vectors []sim.Lanes
	// incoming and locals are where, in a lane's private memory, its stack arguments and its own objects start.
	incoming, locals uint32
	// thenLanes were active before lanes last met again. nextExec is for G_BRCOND.
	thenLanes, nextExec uint64
	// held counts the vector registers of this frame and its callers'.
	held int
}

type objectID struct {
	kind mirtext.Kind
	id   int
}

type stackLayout struct {
	objects                          map[objectID]place
	fixedSize, localSize, localAlign int64
	// saved has the physical registers that the function may change, each with the virtual one that keeps its caller's value.
	saved []savedRegister
}

type savedRegister struct{ physical, copy place }

const (
	stackAlign = 16
	// junk is what a register holds before it is written.
	junk = 0xbad0_c0de
	// maxHeld bounds the vector registers of a wave's frames. A frame counts as one at least.
	maxHeld = 2 * maxVirtualDwords
)

var returnAddress, stackPointer = physical(isa.S(30), 2), physical(isa.S(32), 1)

func (f *function) layOutStack() {
	f.objects, f.fixedSize, f.localAlign = map[objectID]place{}, f.Info.StackArguments, stackAlign
	for _, o := range f.FixedStack {
		f.objects[objectID{mirtext.FixedStack, o.ID}] = place{bank: fixedAddress, value: o.Offset, bits: 32}
		f.fixedSize = max(f.fixedSize, o.Offset+o.Size)
	}
	for _, o := range f.Stack {
		if o.LocalOffset != nil {
			f.localSize = max(f.localSize, *o.LocalOffset+o.Size)
		}
	}
	for _, o := range f.Stack {
		offset := o.LocalOffset
		if offset == nil {
			offset = new(ir.AlignUp(f.localSize, max(o.Alignment, 1)))
			f.localSize = *offset + o.Size
		}
		f.objects[objectID{mirtext.Stack, o.ID}] = place{bank: localAddress, value: *offset, bits: 32}
		f.localAlign = max(f.localAlign, o.Alignment)
	}
}

// stackScale is what the stack pointer advances by for each byte of a lane.
func (f *function) stackScale() uint64 {
	if f.set.Scratch == isa.Scratch || strings.Contains(f.global.Attrs.Value("target-features"), "+enable-flat-scratch") {
		return 1
	}
	return uint64(f.set.WaveSize)
}

func (w *wave) push(f *function) error {
	held := 1 + f.vectorDwords
	if w.depth > 0 {
		held += w.held
	}
	if held > maxHeld {
		return fmt.Errorf("%w: the virtual registers of %d nested calls do not fit", launch.ErrMemoryLimit, w.depth)
	}
	if w.depth == len(w.frames) {
		w.frames = append(w.frames, &frame{})
	}
	w.frame = w.frames[w.depth]
	w.depth++
	w.function, w.held = f, held
	for len(w.scalars) < f.scalarDwords {
		w.scalars = append(w.scalars, junk)
	}
	for len(w.vectors) < f.vectorDwords {
		w.vectors = append(w.vectors, junkLanes)
	}
	return nil
}

var junkLanes = func() (lanes sim.Lanes) {
	for lane := range lanes {
		lanes[lane] = junk
	}
	return lanes
}()

func (w *wave) pop() {
	w.depth--
	w.frame = w.frames[max(w.depth-1, 0)]
}

// enter adds the steps that precede a function's code.
func (f *function) enter() {
	f.emit(func(w *wave) error {
		if f.global.IsKernel() {
			w.depth = 0
		}
		return w.push(f)
	})
	switch {
	case f.global.IsShader():
		f.startShader()
		return
	case f.global.IsKernel():
		f.startKernel()
	case !f.HasFrame():
		f.saveRegisters()
	}
	if !f.HasFrame() {
		f.reserveStack()
	}
	if f.isGeneric {
		f.keepArguments()
	}
}

func (f *function) keepArguments() {
	for _, name := range slices.Sorted(maps.Keys(f.Info.Arguments)) {
		if reg := f.Info.Arguments[name].Reg; reg != "" {
			f.arguments[name] = f.allocate(f.physical(reg))
			f.copy(f.arguments[name], f.physical(reg))
		}
	}
}

// pointerRegister returns the stack or frame pointer, of which a .mir file may leave out the placeholder.
func (f *function) pointerRegister(name, placeholder string) place {
	if name == "" {
		name = placeholder
	}
	return f.physical(name)
}

func (f *function) reserveStack() {
	sp, fp := f.pointerRegister(f.Info.StackPointer, "sp_reg"), f.pointerRegister(f.Info.FramePointer, "fp_reg")
	scale := f.stackScale()
	f.do(func(w *wave) {
		w.incoming = 0
		if !f.global.IsKernel() {
			w.incoming = uint32(w.get(&sp, 0) / scale)
		}
		w.locals = uint32(ir.AlignUp(int64(w.incoming)+f.fixedSize, f.localAlign))
		w.set(&fp, 0, uint64(w.incoming)*scale)
		top := uint64(ir.AlignUp(int64(w.locals)+f.localSize, stackAlign)) * scale
		w.set(&sp, 0, top)
		if sp.virtual { // a callee knows nothing of the placeholder
			w.set(&stackPointer, 0, top)
		}
	})
}

// saveRegisters keeps more than any calling convention asks for: all that the function writes, and some others.
func (f *function) saveRegisters(others ...isa.Reg) {
	written := map[isa.Reg]bool{isa.S(30): true, isa.S(31): true, isa.S(32): true, isa.S(33): true}
	for _, r := range others {
		written[r] = true
	}
	for in := range f.insts() {
		for i, o := range slices.Concat(in.Defs, in.Uses, in.Implicit) {
			if i < len(in.Defs) || o.Def {
				f.eachDword(o, func(r isa.Reg) { written[r] = true })
			}
		}
	}
	for _, r := range slices.Sorted(maps.Keys(written)) {
		f.saved = append(f.saved, savedRegister{physical(r, 1), f.allocate(physical(r, 1))})
	}
	f.do(func(w *wave) {
		for i := range f.saved {
			w.move(&f.saved[i].copy, &f.saved[i].physical, f.allLanes)
		}
	})
}

// eachDword visits the numbered physical registers of an operand.
func (f *function) eachDword(o mirtext.Operand, visit func(isa.Reg)) {
	if o.Kind != mirtext.Physical {
		return
	}
	if p, ok := f.lookupPhysical(o.Name); ok && p.isRegister() && !p.virtual && (p.reg().IsSGPR() || p.reg().IsVector()) {
		for i := range isa.Reg(p.dwords()) {
			visit(p.reg() + i)
		}
	}
}

// leave restores the caller's registers, but for those in which a return or a tail call passes values.
func (f *function) leave() func(*wave) {
	passed := map[isa.Reg]bool{}
	for _, o := range f.inst.Implicit {
		f.eachDword(o, func(r isa.Reg) { passed[r] = true })
	}
	restored := slices.DeleteFunc(slices.Clone(f.saved), func(s savedRegister) bool { return passed[s.physical.reg()] })
	return func(w *wave) {
		for i := range restored {
			w.move(&restored[i].physical, &restored[i].copy, f.allLanes)
		}
		w.pop()
	}
}

func (f *function) call() {
	f.real(f.instruction(isa.SSwappcB64, returnAddress, f.use(0)))
}

func (f *function) ret() {
	f.do(f.leave())
	f.real(f.instruction(isa.SSetpcB64, returnAddress))
}

func (f *function) tailCall() {
	callee, leave := f.use(0), f.leave()
	if f.immediate(2) != 0 {
		panic(unsupported("a tail call that moves the stack pointer"))
	}
	if f.HasFrame() {
		f.do(leave)
		f.real(f.instruction(isa.SSetpcB64, callee))
		return
	}
	f.emit(func(w *wave) error {
		address := w.uniform(&callee)
		leave(w)
		return w.Jump(address)
	})
}

// initialSGPRs is all that a descriptor can ask for, in the order in which the hardware loads it.
var initialSGPRs = [...]struct {
	argument string
	field    object.Field
	dwords   int
}{
	{"privateSegmentBuffer", object.SGPRPrivateSegmentBuffer, 4}, {"dispatchPtr", object.SGPRDispatchPtr, 2}, {"queuePtr", object.SGPRQueuePtr, 2},
	{"kernargSegmentPtr", object.SGPRKernargPtr, 2}, {"dispatchID", object.SGPRDispatchID, 2}, {"flatScratchInit", object.SGPRFlatScratchInit, 2},
	{"privateSegmentSize", object.SGPRPrivateSegmentSize, 1}, {"workGroupIDX", object.SGPRGroupIDX, 1}, {"workGroupIDY", object.SGPRGroupIDY, 1},
	{"workGroupIDZ", object.SGPRGroupIDZ, 1}, {"workGroupInfo", object.SGPRGroupInfo, 1}, {"privateSegmentWaveByteOffset", object.SGPRWaveOffset, 1},
}

// startKernel moves what the wave starts with to where the kernel expects it.
func (f *function) startKernel() {
	if os := target.ABIOf(f.Module).OS; os == target.PAL {
		panic(unsupported("a kernel for %v", os))
	}
	given, next := map[string]place{}, isa.S0
	for _, initial := range initialSGPRs {
		loaded := physical(next, initial.dwords)
		given[initial.argument], next = f.allocate(loaded), next+isa.Reg(initial.dwords)
		f.copy(given[initial.argument], loaded)
		f.copy(loaded, number(junk))
	}
	for _, initial := range initialSGPRs {
		if reg := f.Info.Arguments[initial.argument].Reg; reg != "" {
			f.copy(f.physical(reg), given[initial.argument])
		}
	}
	f.arguments["kernargSegmentPtr"] = given["kernargSegmentPtr"]
	if f.Info.Preloaded > 0 {
		first := f.physical(f.Info.Arguments["firstKernArgPreloadReg"].Reg).reg()
		if int(first)+f.Info.Preloaded > f.set.SGPRs {
			panic(unsupported("preloading %d SGPRs", f.Info.Preloaded))
		}
		f.load(physical(first, f.Info.Preloaded), given["kernargSegmentPtr"], ir.ConstantSpace, 0, 4*f.Info.Preloaded)
	}
	if f.HasFrame() {
		return
	}
	descriptor, offset := f.pointerRegister(f.Info.ScratchResource, "private_rsrc_reg"), given["privateSegmentWaveByteOffset"]
	f.copy(descriptor, given["privateSegmentBuffer"])
	f.compute(descriptor.part(0, 64), add, descriptor.part(0, 64), offset)
	f.compute(physical(isa.FlatScratch, 2), add, given["flatScratchInit"], offset)
}

// kernel returns a descriptor and metadata for the function.
func (f *function) kernel(entry uint64) *object.Kernel {
	cpu := f.set.CPU
	s := object.Settings{object.GroupSegmentSize: uint32(f.staticLDS()), object.Wave32: uint32(flag(f.set.WaveSize == 32))}
	allowAll(s, cpu)
	for _, initial := range initialSGPRs {
		s[initial.field] = 1
	}
	for axis, name := range [...]string{"workItemIDX", "workItemIDY", "workItemIDZ"} {
		if _, ok := f.Info.Arguments[name]; ok {
			s[object.WorkItemIDs] = uint32(axis)
		}
	}
	mode := func(name string) uint32 {
		on, stated := f.Info.Mode[name]
		return uint32(flag(on || !stated))
	}
	s[object.Round32], s[object.Round16And64], s[object.FP16Overflow] = 0, 0, 0
	s[object.Denorm32] = mode("fp32-input-denormals") | mode("fp32-output-denormals")<<1
	s[object.Denorm16And64] = mode("fp64-fp16-input-denormals") | mode("fp64-fp16-output-denormals")<<1
	if object.IEEEMode.ExistsOn(cpu) {
		s[object.IEEEMode], s[object.DX10Clamp] = mode("ieee"), mode("dx10-clamp")
	}
	metadata := &object.KernelMetadata{KernargAlign: stackAlign}
	for _, param := range launch.ParamsOf(f.global) {
		metadata.Args = append(metadata.Args, object.Argument{Offset: int64(param.Offset), Size: int64(param.Size), PointeeAlign: int64(param.Align)})
	}
	metadata.Args = metadata.Args[:f.explicitParams()]
	if slices.ContainsFunc(f.Module.Globals, f.isDynamic) {
		metadata.Args = append(metadata.Args, object.Argument{Kind: object.Hidden("dynamic_lds_size")})
	}
	return &object.Kernel{Name: f.Name, Entry: entry, Settings: s, Metadata: metadata}
}

// explicitParams counts a kernel's parameters, without the hidden arguments that have been added to be preloaded.
func (f *function) explicitParams() int {
	count := len(f.global.ValueType.Fields)
	for count > 0 && f.global.Param(count-1).Has("amdgpu-hidden-argument") {
		count--
	}
	return count
}

// hiddenOffset returns where a kernel's hidden arguments start.
func (f *function) hiddenOffset() int64 {
	abi := target.ABIOf(f.Module)
	end := abi.ExplicitOffset()
	if count := f.explicitParams(); count > 0 {
		last := launch.ParamsOf(f.global)[count-1]
		end = int64(last.Offset + last.Size)
	}
	return abi.HiddenOffset(end)
}
