package machine

import (
	"math/bits"

	"wavestep/backend/gcn/isa"
	"wavestep/ir"
	"wavestep/ir/target"
)

// Interface is what a function needs from its caller or from the dispatcher.
type Interface struct {
	// Inputs are what the function reads or passes on. A kernel's always include
	// WorkgroupIDX and WorkitemIDX, and unless scratch is architected, ScratchDescriptor and WaveOffset. Entry defines
	// no temp for ScratchDescriptor, FlatScratchInit or WaveOffset: a kernel's
	// prologue uses those up before anything else runs.
	Inputs Inputs
	// LocalBytes is the LDS that the variables of a kernel and its callees take.
	LocalBytes int64
	// DynamicLocal says that the dispatch adds LDS after that, for a variable of no size.
	DynamicLocal bool
	// OutgoingBytes is the most stack that one call's arguments take. They lie
	// from the stack pointer up.
	OutgoingBytes int64
	// DynamicStack is set if the function moves the stack pointer itself.
	DynamicStack bool
	// Descriptor is the first SGPR of the scratch descriptor: [ScratchRegs], unless the function builds its own.
	Descriptor isa.Reg
	// FlatFromDescriptor says that such a function must also set up flat scratch.
	FlatFromDescriptor bool
	// WholeWaveVGPRs is how many VGPRs must be set aside for [WholeWave].
	WholeWaveVGPRs int
	Shader         Shader
}

// Input is a value that arrives without being an argument.
type Input uint8

// The inputs, in the order in which the dispatcher fills a kernel's registers.
const (
	ScratchDescriptor Input = iota // the user SGPRs
	DispatchPtr
	QueuePtr
	KernargPtr
	DispatchID
	FlatScratchInit
	UserPadding  // as many as [FewInitialSGPRs] calls for
	WorkgroupIDX // the system SGPRs
	WorkgroupIDY
	WorkgroupIDZ
	WaveOffset  // of the wave's private memory; being last, it may be left off
	WorkitemIDX // the VGPRs
	WorkitemIDY
	WorkitemIDZ
	HiddenArgsPtr // a kernel works it out from KernargPtr

	NumInputs
)

var inputs = [NumInputs]struct {
	dwords int
	passed isa.Reg    // where a call passes it
	denial ir.AttrKey // the attribute of a function that does without
}{
	ScratchDescriptor: {dwords: 4},
	DispatchPtr:       {2, 4, "amdgpu-no-dispatch-ptr"},
	QueuePtr:          {2, 6, "amdgpu-no-queue-ptr"},
	KernargPtr:        {dwords: 2},
	DispatchID:        {2, 10, "amdgpu-no-dispatch-id"},
	FlatScratchInit:   {dwords: 2, denial: "amdgpu-no-flat-scratch-init"},
	WorkgroupIDX:      {1, 12, "amdgpu-no-workgroup-id-x"},
	WorkgroupIDY:      {1, 13, "amdgpu-no-workgroup-id-y"},
	WorkgroupIDZ:      {1, 14, "amdgpu-no-workgroup-id-z"},
	WaveOffset:        {dwords: 1},
	WorkitemIDX:       {1, PackedIDs, "amdgpu-no-workitem-id-x"},
	WorkitemIDY:       {1, PackedIDs, "amdgpu-no-workitem-id-y"},
	WorkitemIDZ:       {1, PackedIDs, "amdgpu-no-workitem-id-z"},
	HiddenArgsPtr:     {2, 8, "amdgpu-no-implicitarg-ptr"},
}

// Dwords returns how many registers the input takes.
func (in Input) Dwords() int { return inputs[in].dwords }

// Passed returns the register in which a call passes the input, if calls do.
func (in Input) Passed() (isa.Reg, bool) { return inputs[in].passed, inputs[in].passed != 0 }

// Inputs is a set of inputs. Above those it counts the dwords of a kernel's arguments that follow its other user SGPRs.
type Inputs uint32

// Preloaded returns that count.
func (set Inputs) Preloaded() int { return int(set >> NumInputs) }

// Preloading returns a set that had none with such a count.
func (set Inputs) Preloading(dwords int) Inputs { return set | Inputs(dwords)<<NumInputs }

// FirstPreloaded returns the SGPR of the first of them.
func (set Inputs) FirstPreloaded() isa.Reg { return set.KernelReg(UserPadding) }

// Has reports whether an input is in the set.
func (set Inputs) Has(in Input) bool { return set>>in&1 != 0 }

// Add puts inputs in the set.
func (set *Inputs) Add(more ...Input) {
	for _, in := range more {
		*set |= 1 << in
	}
}

// InputsAllowed returns the inputs that a function with these attributes may depend on.
func InputsAllowed(attrs ir.Attrs) Inputs {
	var set Inputs
	for in, row := range inputs {
		if row.denial != "" && !attrs.Has(row.denial) {
			set.Add(Input(in))
		}
	}
	return set
}

// KernelReg returns where an input arrives in a kernel that asks for this set.
func (set Inputs) KernelReg(in Input) isa.Reg {
	if in >= WorkitemIDX {
		return isa.V(int(in - WorkitemIDX))
	}
	reg := isa.S0
	if in > UserPadding {
		reg = isa.S(set.Preloaded())
	}
	for earlier := range in {
		switch {
		case !set.Has(earlier):
		case earlier == UserPadding:
			reg = max(reg, isa.S(leastInitialSGPRs-set.groupIDs()))
		default:
			reg += isa.Reg(earlier.Dwords())
		}
	}
	return reg
}

const leastInitialSGPRs = 16

func (set Inputs) groupIDs() int { return bits.OnesCount(uint(set >> WorkgroupIDX & 7)) }

// UserSGPRs returns how many SGPRs a kernel gets before the system's.
func (set Inputs) UserSGPRs() int { return int(set.KernelReg(WorkgroupIDX)) }

// LastWorkitemAxis returns the last work-item ID that a kernel asks for: 0, 1 or 2.
func (set Inputs) LastWorkitemAxis() int {
	for axis := 2; axis > 0; axis-- {
		if set.Has(WorkitemIDX + Input(axis)) {
			return axis
		}
	}
	return 0
}

// KernelArgument is the place of one explicit argument in the argument segment.
type KernelArgument struct {
	Offset, Size int64
	// ByRef is set if the IR argument is a pointer to this place, not its content.
	ByRef bool
}

// Segment is the layout of a kernel's argument segment.
type Segment struct {
	Args []KernelArgument
	// Bytes is where the explicit arguments end, and Hidden where the hidden ones start.
	Bytes, Hidden int64
	// Align is the greatest alignment of an argument, and at least 4.
	Align int64
}

// KernelArguments lays out a kernel's arguments.
func KernelArguments(kernel *ir.Global) Segment {
	layout, abi := kernel.Module.Layout, target.ABIOf(kernel.Module)
	start := abi.ExplicitOffset()
	segment := Segment{Bytes: start, Align: 4}
	for i, t := range kernel.ValueType.Fields {
		byRef, isByRef := kernel.Param(i).Get("byref")
		if isByRef {
			t = byRef.Type
		}
		align := layout.Align(t)
		if stated := kernel.Param(i).Number("align"); isByRef && stated != 0 {
			align = stated
		}
		arg := KernelArgument{start + ir.AlignUp(segment.Bytes-start, align), layout.Size(t), isByRef}
		segment.Args = append(segment.Args, arg)
		segment.Bytes, segment.Align = arg.Offset+arg.Size, max(segment.Align, align)
	}
	segment.Hidden = abi.HiddenOffset(segment.Bytes)
	return segment
}
