package sim

import (
	"errors"
	"math/bits"
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

func scalarHandler(in *inst) handler {
	if counts, ok := in.Wait(); ok {
		return func(w *Wave, in *inst) error {
			w.pending.wait(in.Set, counts)
			return nil
		}
	}
	switch in.Op {
	case isa.SBranch, isa.SCbranchScc0, isa.SCbranchScc1, isa.SCbranchVccz, isa.SCbranchVccnz, isa.SCbranchExecz, isa.SCbranchExecnz,
		isa.SSetpcB64, isa.SSwappcB64, isa.SCallB64:
		return (*Wave).branch
	case isa.SNop, isa.SSleep, isa.SSleepVar, isa.SWakeup, isa.SSetprio, isa.SIcacheInv, isa.SInstPrefetch, isa.SClause, isa.SDelayAlu,
		isa.SWaitcntDepctr, isa.SVersion, isa.SIncperflevel, isa.SDecperflevel, isa.STtracedata, isa.STtracedataImm,
		isa.SCbranchCdbgsys, isa.SCbranchCdbguser, isa.SCbranchCdbgsysOrUser, isa.SCbranchCdbgsysAndUser:
		return doNothing // hints about timing, caches and tracing, and branches for a debugger
	case isa.SCvtF16F32:
		return (*Wave).narrowFloat
	default:
	}
	switch {
	case in.info.Is(isa.SideEffects | isa.Terminator | isa.Branch):
		return (*Wave).control
	case in.usesFloats():
		in.compute = semantics(in)
		return (*Wave).vectorALU
	}
	return (*Wave).scalarALU
}

func (in *inst) usesFloats() bool {
	isFloat := func(slot isa.Slot) bool { return slot.Type.IsFloat() }
	return slices.ContainsFunc(in.info.Src, isFloat) || slices.ContainsFunc(in.info.Dst, isFloat)
}

func (w *Wave) branch(in *inst) error {
	taken := true
	switch in.Op {
	case isa.SCbranchScc0, isa.SCbranchScc1:
		taken = w.scc == (in.Op == isa.SCbranchScc1)
	case isa.SCbranchVccz, isa.SCbranchVccnz:
		taken = (w.vcc() == 0) == (in.Op == isa.SCbranchVccz)
	case isa.SCbranchExecz, isa.SCbranchExecnz:
		taken = (w.exec() == 0) == (in.Op == isa.SCbranchExecz)
	default:
	}
	if !taken {
		return nil
	}
	address := in.Target
	if in.Src[0].Kind == isa.Register {
		address = w.scalar(in, 0)
	}
	if in.info.Is(isa.Call) {
		w.setScalar(&in.Dst[0], in.Address+uint64(in.Bytes))
	}
	if in.target != noTarget {
		w.pc = in.target
		return nil
	}
	return w.Jump(address)
}

// While indexing is on, M0 holds the index and the operands it applies to.
const (
	indexMask      = 0xff
	indexModeShift = 12
	indexModeMask  = 0xf << indexModeShift
)

// debugTrap is the number of llvm.debugtrap, which goes on when no debugger is attached.
const debugTrap = 3

// realTimeMessage asks for the clock.
const realTimeMessage = 131

// control executes the scalar instructions that act on the wave itself.
func (w *Wave) control(in *inst) error {
	a, m0 := uint32(w.scalar(in, 0)), &w.sgprs[isa.M0]
	switch in.Op {
	case isa.SEndpgm, isa.SEndpgmSaved:
		w.state = Ended
		w.noteEnd()
	case isa.SBarrier:
		w.noteArrival()
		return w.arrive()
	case isa.SBarrierSignal, isa.SBarrierSignalIsfirst, isa.SBarrierWait:
		return w.splitBarrier(in, int16(a))
	case isa.SSendmsg:
		w.issue(in, in.queues, 0) // nobody listens
	case isa.SSendmsgRtnB32, isa.SSendmsgRtnB64:
		if a != realTimeMessage {
			return unsupported("a reply to this message")
		}
		return w.readClock(in)
	case isa.SRoundMode:
		return w.setHardwareRegister(in, isa.HWReg{ID: isa.HWRegMode, Offset: roundingShift, Width: 4}, a)
	case isa.SDenormMode:
		return w.setHardwareRegister(in, isa.HWReg{ID: isa.HWRegMode, Offset: denormalShift, Width: 4}, a)
	case isa.SCodeEnd:
		return errors.New("execution reached the padding after the code")
	case isa.STrap:
		if a != debugTrap {
			return errors.New("the kernel trapped")
		}
	case isa.SSethalt, isa.SSetkill, isa.SSendmsghalt:
		if a&1 != 0 || in.Op == isa.SSendmsghalt {
			return errors.New("the wave is stopped, and nothing will resume it")
		}
	case isa.SGetregB32:
		return w.getHardwareRegister(in, isa.UnpackHWReg(int64(a)))
	case isa.SSetregB32, isa.SSetregImm32B32:
		return w.setHardwareRegister(in, isa.UnpackHWReg(int64(a)), uint32(w.scalar(in, 1)))
	case isa.SSetGprIdxOn:
		w.mode |= modeIndexing
		*m0 = *m0&^(indexMask|indexModeMask) | a&indexMask | uint32(in.constants[1])<<indexModeShift
	case isa.SSetGprIdxOff:
		w.mode &^= modeIndexing
	case isa.SSetGprIdxIdx:
		*m0 = *m0&^indexMask | a&indexMask
	case isa.SSetGprIdxMode:
		*m0 = *m0&^indexModeMask | a<<indexModeShift
	case isa.SMovrelsB32, isa.SMovrelsB64, isa.SMovreldB32, isa.SMovreldB64, isa.SMovrelsd2B32:
		w.moveRelative(in)
	default:
		return unsupported("%s", in.info.Name)
	}
	return nil
}

// splitBarrier executes the two halves of gfx12's barrier. The waves meet at the second, which is one of the ways they may run.
func (w *Wave) splitBarrier(in *inst, barrier int16) error {
	const groupBarrier = -1
	waits := in.Op == isa.SBarrierWait
	switch {
	case barrier != groupBarrier:
		return unsupported("a barrier other than the work-group's")
	case waits && !w.signalled:
		return errorf(launch.ErrBarrier, "it waits at a barrier that its wave has not signalled")
	case !waits && w.signalled:
		return errorf(launch.ErrBarrier, "it signals a barrier again before waiting at it")
	}
	if in.Op == isa.SBarrierSignalIsfirst {
		w.scc = !slices.ContainsFunc(w.machine.Waves(), func(other *Wave) bool { return other.signalled })
	}
	w.signalled = true
	if waits {
		return w.arrive()
	}
	w.noteArrival()
	return nil
}

// arrive makes the wave wait for the rest of its work-group.
func (w *Wave) arrive() error {
	if late := w.missed & w.exec(); late != 0 {
		return laneError{bits.TrailingZeros64(late), errorf(launch.ErrBarrier, "comes to this barrier after it missed one")}
	}
	w.missed = w.launched &^ w.exec()
	if w.missed != 0 && !w.machine.limits.EarlyExit {
		return laneError{bits.TrailingZeros64(w.missed), errorf(launch.ErrMissedBarrier, "does not reach this barrier with the rest of its wave")}
	}
	w.state = AtBarrier
	return nil
}

// moveRelative adds M0 to the number of the source or destination. Out of range,
// a source reads s0 and a destination is not written.
func (w *Wave) moveRelative(in *inst) {
	const fieldMask = 1<<10 - 1
	from, to := w.sgprs[isa.M0], w.sgprs[isa.M0]
	offset := func(o isa.Operand, index uint32) (isa.Operand, bool) {
		first := uint64(o.Reg) + uint64(index)
		if first+uint64(o.Size) > uint64(w.machine.owned.sgprs) {
			return isa.R(isa.S0, int(o.Size)), false
		}
		return isa.R(isa.Reg(first), int(o.Size)), true
	}
	if in.Op == isa.SMovrelsd2B32 {
		from, to = from&fieldMask, to>>16&fieldMask
	}
	value, src, dst, ok := w.scalar(in, 0), in.Src[0], in.Dst[0], true
	if in.Op != isa.SMovreldB32 && in.Op != isa.SMovreldB64 {
		src, _ = offset(in.Src[0], from)
		value = w.scalarRegister(&src)
	}
	if in.Op != isa.SMovrelsB32 && in.Op != isa.SMovrelsB64 {
		dst, ok = offset(dst, to)
	}
	if !ok {
		return
	}
	w.setScalar(&dst, value)
	if w.taint != nil {
		open, from := w.taint.scalar(&src)
		w.taint.setScalar(&dst, open, from)
	}
}

// From gfx10 on, these hardware registers hold the base of flat scratch memory, place the wave, and count cycles.
const (
	hwRegScratchLow  = 20
	hwRegScratchHigh = 21
	hwRegID1         = 23
	hwRegCycles      = 29
	hwRegCyclesHigh  = 30
)

func (w *Wave) getHardwareRegister(in *inst, field isa.HWReg) error {
	var value uint64
	switch generation, rdna := in.Set.CPU.Generation, in.Set.CPU.Generation >= target.GFX10; {
	case field.ID == isa.HWRegMode:
		value = uint64(w.mode &^ w.machine.fixedModes())
	case field.ID == isa.HWRegMemBases && generation < target.GFX12:
		value = launch.LocalAperture>>48<<16 | launch.PrivateAperture>>48
	case field.ID == isa.HWRegID && !rdna, field.ID == hwRegID1 && rdna:
		value = uint64(w.index) // every wave runs on the first SIMD of the first compute unit
	case (field.ID == hwRegScratchLow || field.ID == hwRegScratchHigh) && rdna:
		value = uint64(w.sgprs[isa.FlatScratch+isa.Reg(field.ID-hwRegScratchLow)])
	case field.ID == hwRegCycles && rdna:
		value = w.machine.clock()
	case field.ID == hwRegCyclesHigh && generation >= target.GFX12:
		value = w.machine.clock() >> 32
	default:
		return unsupported("reading this hardware register")
	}
	w.setScalar(&in.Dst[0], value>>field.Offset&(1<<field.Width-1))
	return nil
}

// fixedModes returns the bits of the mode that the CPU lacks, and acts as if they were set.
func (k *kernel) fixedModes() mode {
	return mode(flag(k.set.CPU.Generation >= target.GFX12)) * (modeIEEE | modeDX10Clamp)
}

func (w *Wave) setHardwareRegister(in *inst, field isa.HWReg, value uint32) error {
	mask := uint32(1<<field.Width-1) << field.Offset
	merge := func(old uint32) uint32 { return old&^mask | value<<field.Offset&mask }
	switch {
	case field.ID == isa.HWRegMode:
		w.mode = mode(merge(uint32(w.mode))) | w.machine.fixedModes()
		if in.Set.CPU.Generation > target.GFX9 {
			w.mode &^= modeIndexing | modeSkipping // the bits mean something else there
		}
	case (field.ID == hwRegScratchLow || field.ID == hwRegScratchHigh) && in.Set.CPU.Generation == target.GFX10:
		r := &w.sgprs[isa.FlatScratch+isa.Reg(field.ID-hwRegScratchLow)]
		*r = merge(*r)
	default:
		return unsupported("writing this hardware register")
	}
	if w.mode&modeSkipping != 0 {
		return unsupported("the VSKIP mode")
	}
	return nil
}
