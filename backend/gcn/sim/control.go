package sim

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
)

func scalarHandler(in *inst) handler {
	if counts, ok := in.Wait(); ok {
		return func(w *Wave, in *inst) error {
			w.pending.wait(in.Set, counts)
			return nil
		}
	}
	switch {
	case in.info.Is(isa.Branch | isa.Call):
		return (*Wave).branch
	case in.info.Is(isa.SideEffects | isa.Terminator):
		return (*Wave).control
	}
	return (*Wave).scalarALU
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
	p := w.machine.program
	index, ok := p.landing(address)
	if !ok {
		return cmp.Or(p.undefinedAt(address), fmt.Errorf("jumps to %#x, where no instruction starts", address))
	}
	w.pc = index
	return nil
}

// While indexing is on, M0 holds the index and the operands it applies to.
const (
	indexMask      = 0xff
	indexModeShift = 12
	indexModeMask  = 0xf << indexModeShift
)

// debugTrap is the number of llvm.debugtrap, which goes on when no debugger is attached.
const debugTrap = 3

// control executes the scalar instructions that act on the wave itself.
func (w *Wave) control(in *inst) error {
	a, m0 := uint32(w.scalar(in, 0)), &w.sgprs[isa.M0]
	switch in.Op {
	case isa.SEndpgm:
		w.state = Ended
	case isa.SBarrier:
		return w.arrive()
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
		return w.setHardwareRegister(isa.UnpackHWReg(int64(a)), uint32(w.scalar(in, 1)))
	case isa.SSetGprIdxOn:
		w.mode |= modeIndexing
		*m0 = *m0&^(indexMask|indexModeMask) | a&indexMask | uint32(in.constants[1])<<indexModeShift
	case isa.SSetGprIdxOff:
		w.mode &^= modeIndexing
	case isa.SSetGprIdxIdx:
		*m0 = *m0&^indexMask | a&indexMask
	case isa.SSetGprIdxMode:
		*m0 = *m0&^indexModeMask | a<<indexModeShift
	case isa.SMovrelsB32, isa.SMovrelsB64, isa.SMovreldB32, isa.SMovreldB64:
		w.moveRelative(in)
	default:
		// The rest are hints about timing, caches and tracing.
	}
	return nil
}

// arrive makes the wave wait for the rest of its work-group.
func (w *Wave) arrive() error {
	if late := w.missed & w.exec(); late != 0 {
		return laneError{bits.TrailingZeros64(late), errors.New("comes to this barrier after it missed one")}
	}
	if w.missed = w.launched &^ w.exec(); w.missed != 0 && !w.machine.limits.EarlyExit {
		return laneError{bits.TrailingZeros64(w.missed), errorf(launch.ErrMissedBarrier, "does not reach this barrier with the rest of its wave")}
	}
	w.state = AtBarrier
	return nil
}

// moveRelative adds M0 to the number of the source or destination. Out of range,
// a source reads s0 and a destination is not written.
func (w *Wave) moveRelative(in *inst) {
	offset := func(o isa.Operand) (isa.Operand, bool) {
		first := uint64(o.Reg) + uint64(w.sgprs[isa.M0])
		if first+uint64(o.Size) > uint64(w.machine.owned.sgprs) {
			return isa.R(isa.S0, int(o.Size)), false
		}
		return isa.R(isa.Reg(first), int(o.Size)), true
	}
	if in.Op == isa.SMovrelsB32 || in.Op == isa.SMovrelsB64 {
		src, _ := offset(in.Src[0])
		w.setScalar(&in.Dst[0], w.scalarRegister(&src))
	} else if dst, ok := offset(in.Dst[0]); ok {
		w.setScalar(&dst, w.scalar(in, 0))
	}
}

func (w *Wave) getHardwareRegister(in *inst, field isa.HWReg) error {
	var value uint64
	switch field.ID {
	case isa.HWRegMode:
		value = uint64(w.mode)
	case isa.HWRegMemBases:
		value = launch.LocalAperture>>48<<16 | launch.PrivateAperture>>48
	case isa.HWRegID:
		value = uint64(w.index) // every wave runs on the first SIMD of the first compute unit
	default:
		return errorf(errors.ErrUnsupported, "reading %s is not supported", in.Set.Format(&in.Src[0], in.info.Src[0]))
	}
	w.setScalar(&in.Dst[0], value>>field.Offset&(1<<field.Width-1))
	return nil
}

func (w *Wave) setHardwareRegister(field isa.HWReg, value uint32) error {
	if field.ID != isa.HWRegMode {
		return errorf(errors.ErrUnsupported, "writing %s is not supported", field)
	}
	mask := mode(1<<field.Width-1) << field.Offset
	w.mode = w.mode&^mask | mode(value)<<field.Offset&mask
	if w.mode&modeUnsupported != 0 {
		return errorf(errors.ErrUnsupported, "the FP16_OVFL and VSKIP modes are not supported")
	}
	return nil
}
