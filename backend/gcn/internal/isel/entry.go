package isel

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/rewrite"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

var inputIntrinsics = map[ir.Intrinsic]machine.Input{
	ir.GCNDispatchPtr: machine.DispatchPtr, ir.GCNQueuePtr: machine.QueuePtr, ir.GCNDispatchID: machine.DispatchID,
	ir.GCNKernargSegmentPtr: machine.KernargPtr, ir.GCNImplicitargPtr: machine.HiddenArgsPtr,
	ir.GCNWorkgroupIDX: machine.WorkgroupIDX, ir.GCNWorkgroupIDY: machine.WorkgroupIDY, ir.GCNWorkgroupIDZ: machine.WorkgroupIDZ,
	ir.GCNWorkitemIDX: machine.WorkitemIDX, ir.GCNWorkitemIDY: machine.WorkitemIDY, ir.GCNWorkitemIDZ: machine.WorkitemIDZ,
}

// passedInputs returns the inputs that a call must hand on.
func (s *selector) passedInputs(call *ir.Inst) machine.Inputs {
	if call.Site.Conv == ir.GraphicsConv {
		return 0
	}
	set := machine.InputsAllowed(s.global.Attrs) & machine.InputsAllowed(call.Site.Attrs)
	if callee := calleeOf(call); callee != nil {
		set &= machine.InputsAllowed(callee.Attrs)
	}
	return set
}

// neededInputs returns the inputs that the function reads or hands on.
func (s *selector) neededInputs() machine.Inputs {
	var set machine.Inputs
	for inst := range s.f.IR.Insts() {
		switch intrinsic := inst.Intrinsic(); {
		case intrinsic == ir.GCNAddrspacecastNonnull,
			inst.Op == ir.AddrSpaceCast && inst.Operand(0).Type().Space == ir.PrivateSpace:
			set.Add(machine.FlatScratchInit)
		case intrinsic != ir.NotIntrinsic:
			if in, ok := inputIntrinsics[intrinsic]; ok {
				set.Add(in)
			}
		case inst.Op == ir.Call:
			if asm, isAsm := inst.Operand(0).(*ir.InlineAsm); !isAsm {
				set |= s.passedInputs(inst)
				if inst.Site.FuncType.Variadic {
					set.Add(machine.FlatScratchInit)
				}
			} else if strings.Contains(asm.Constraints, "{flat_scratch") { // so that the wave owns the pair
				set.Add(machine.FlatScratchInit)
			}
		}
	}
	if s.f.Scratch().IsArchitected() {
		set &^= 1 << machine.FlatScratchInit
	}
	if s.global.IsKernel() {
		set.Add(machine.WorkgroupIDX, machine.WorkitemIDX)
		if !s.f.Scratch().IsArchitected() {
			set.Add(machine.ScratchDescriptor, machine.WaveOffset)
		}
		if s.f.Suffers(machine.FewInitialSGPRs) {
			set.Add(machine.UserPadding)
		}
		if s.local.Dynamic[s.global.Name] {
			set.Add(machine.HiddenArgsPtr) // only their list can say so
		}
		if set.Has(machine.HiddenArgsPtr) {
			set.Add(machine.KernargPtr)
		}
	}
	switch {
	case s.global.IsKernel() && s.f.BuildsDescriptor():
		return s.positionalInputs(set)
	case s.global.IsShader() || s.global.Conv == ir.GraphicsConv:
		s.f.Interface.FlatFromDescriptor = set.Has(machine.FlatScratchInit) && s.global.IsShader()
		return 0
	}
	return set
}

// arrivals collects the results of the entry instruction.
type arrivals struct {
	f    *machine.Function
	defs []mir.Operand
}

// in returns the temp that arrives in registers from reg on.
func (a *arrivals) in(reg isa.Reg, n int, holds ir.Local) mir.Operand {
	k := slices.IndexFunc(a.defs, func(def mir.Operand) bool { return def.Reg == mir.Reg(reg) })
	if k < 0 {
		k = len(a.defs)
		a.defs = append(a.defs, a.f.NewTemp(machine.Reg(reg, n).Class, holds).In(mir.Reg(reg)))
	}
	return a.f.Operand(a.defs[k].Temp())
}

// enter makes the blocks and defines what arrives.
func (s *selector) enter() {
	for b := range s.f.IR.Blocks() {
		s.blocks[b.ID()] = s.f.NewBlock(b.Name().String(), b)
		s.f.AppendBlock(s.blocks[b.ID()])
	}
	s.block = s.f.Blocks()[0]
	entry, arrived := s.insert(mir.Content{Op: mir.Entry}), &arrivals{f: s.f}
	set := s.withPreloaded(s.neededInputs())
	s.f.Interface.Inputs = set
	for in := range machine.NumInputs {
		reg, arrives := in.Passed()
		if s.global.IsKernel() {
			reg, arrives = set.KernelReg(in), in == machine.KernargPtr || arrives && in != machine.HiddenArgsPtr
		}
		if reg.IsVGPR() && s.global.IsKernel() && s.hasPackedIDs() {
			reg = isa.V0
		}
		if arrives && set.Has(in) && !s.isInTrapRegister(in) {
			s.inputs[in] = arrived.in(reg, in.Dwords(), nil)
		}
	}
	switch {
	case s.global.IsShader():
		s.reserveLocal()
		s.enterShader(arrived)
	case s.global.IsKernel():
		s.enterKernel()
		s.takePreloaded(arrived)
	default:
		s.takeArguments(arrived)
	}
	for inst := range s.f.IR.Insts() {
		if s.readsReturnAddress(inst) {
			s.returnAddress = arrived.in(machine.ReturnAddress, 2, nil)
		}
	}
	entry.Set(mir.Content{Op: mir.Entry, Defs: arrived.defs})
}

// readsReturnAddress reports whether an instruction asks for the one return address that is at hand.
func (s *selector) readsReturnAddress(inst *ir.Inst) bool {
	return inst.Intrinsic() == ir.LLVMReturnaddress && rewrite.IsInt(inst.Arg(0), 0) && !s.global.StartsWave()
}

func (s *selector) reserveLocal() {
	s.f.Interface.DynamicLocal = s.local.Dynamic[s.global.Name]
	bytes := s.local.Bytes[s.global.Name]
	s.f.Interface.LocalBytes = bytes
	if bytes > int64(s.f.CPU.LDSBytes) {
		s.refuse("%d bytes of LDS variables; the limit is %d", bytes, s.f.CPU.LDSBytes)
	}
}

func (s *selector) enterKernel() {
	s.reserveLocal()
	if s.f.BuildsDescriptor() {
		s.f.PlaceDescriptor(int(s.f.WaveOffset())+1, s.makesCalls())
	}
	for _, arg := range s.f.IR.Args() {
		if len(arg.Uses()) > 0 {
			s.refuse("a kernel that uses its argument %v directly", arg)
		}
	}
}

func (s *selector) takeArguments(arrived *arrivals) {
	p := s.passingOf(s.global.ValueType, &s.global.Signature)
	if p.inMemory {
		s.resultPtr = arrived.in(machine.VectorArgRegs.First, 1, nil)
	}
	for i, locations := range p.args {
		var arg ir.Local
		name := "..."
		if i < len(s.f.IR.Args()) {
			arg, name = s.f.IR.Args()[i], s.f.IR.Args()[i].String()
		}
		incoming := func(at location, size, align int64) *mir.FrameObject {
			object := s.newObject(mir.IncomingArgument, name, size, align)
			s.f.Place(object, at.offset)
			return object
		}
		if size, align, ok := s.byValue(s.global.Param(i)); ok && locations[0].onStack {
			s.objects[arg] = incoming(locations[0], size, align)
			continue
		}
		packed := make([]word, len(locations))
		for k, at := range locations {
			if at.onStack {
				packed[k] = s.loadWord(s.objectAddress(incoming(at, 4, 4), 0), machine.Dword)
			} else {
				packed[k] = arrived.in(at.reg, 1, arg)
			}
		}
		if arg == nil {
			s.variadic = packed
		} else if arg.Type() == ir.I1 && locations[0].onStack { // llc may write only its byte, whatever the attributes
			s.values[arg.ID()] = s.unpack(ir.I1, packed, nil)
		} else {
			s.values[arg.ID()] = s.unpack(arg.Type(), packed, s.global.Param(i))
		}
	}
}

// hasPackedIDs reports whether the three work-item IDs arrive in one register.
func (s *selector) hasPackedIDs() bool { return !s.global.IsKernel() || s.f.CPU.Has(target.PackedIDs) }

// From gfx12 on, every function finds the work-group's ID in trap registers.
const (
	groupXRegister  = isa.TTMP0 + 9
	groupYZRegister = isa.TTMP0 + 7
)

func (s *selector) isInTrapRegister(in machine.Input) bool {
	return s.f.CPU.Generation >= target.GFX12 && in >= machine.WorkgroupIDX && in <= machine.WorkgroupIDZ
}

// input returns the words of an input.
func (s *selector) input(in machine.Input) []word {
	isKernel := s.global.IsKernel()
	switch axis := int(in) - int(machine.WorkitemIDX); {
	case (s.global.IsShader() || s.global.Conv == ir.GraphicsConv) && !s.isInTrapRegister(in): // Nothing passes it, so it is undefined.
		return slices.Repeat([]word{zero}, in.Dwords())
	case in == machine.HiddenArgsPtr && isKernel:
		return s.offsetBy(s.input(machine.KernargPtr), machine.KernelArguments(s.global).Hidden)
	case in == machine.KernargPtr && !isKernel:
		return []word{zero, zero}
	case s.isInTrapRegister(in) && in == machine.WorkgroupIDX:
		return []word{s.in(machine.Reg(groupXRegister, 1), mir.Scalar)}
	case s.isInTrapRegister(in):
		return []word{s.field(s.in(machine.Reg(groupYZRegister, 1), mir.Scalar), 16*int(in-machine.WorkgroupIDY), 16)}
	case in >= machine.WorkitemIDX && in <= machine.WorkitemIDZ:
		id := s.inputs[in]
		if s.hasPackedIDs() && (!isKernel || s.f.Interface.Inputs.LastWorkitemAxis() > 0) {
			id = s.field(id, axis*machine.IDBits, machine.IDBits)
		}
		return []word{s.within(id, upTo(uint64(target.MaxWorkItemID(s.global, axis))))}
	}
	return s.split(s.inputs[in])
}

func (s *selector) ret(inst *ir.Inst) {
	if last := s.block.Last(); last != nil && last.Op == machine.TailCall {
		return
	}
	if s.global.IsShader() {
		s.leaveShader(inst)
		return
	}
	var args []mir.Operand
	switch t := s.global.ValueType.Elem; {
	case s.resultPtr.IsTemp():
		s.storeResult(t, s.words(inst.Operand(0)))
	case inst.NumOperands() > 0:
		for k, w := range s.pack(t, s.words(inst.Operand(0)), s.global.ResultAttrs) {
			args = append(args, s.fixed(w, machine.ResultRegs.First+isa.Reg(k)))
		}
	}
	s.insert(mir.Content{Op: machine.Return, Args: args})
}

// fixed returns an operand as a temp that must be in a register.
func (s *selector) fixed(o mir.Operand, reg isa.Reg) mir.Operand {
	return s.in(o, machine.Reg(reg, 1).Class.Bank).In(mir.Reg(reg))
}
