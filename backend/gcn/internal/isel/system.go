package isel

import (
	"math"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

// controls has the intrinsics that are one scalar instruction with the same arguments.
var controls = map[ir.Intrinsic]isa.Op{
	ir.GCNSSleep: isa.SSleep, ir.GCNSNop: isa.SNop,
	ir.GCNSSetprio: isa.SSetprio, ir.GCNSGetreg: isa.SGetregB32, ir.GCNSSetreg: isa.SSetregB32,
	ir.GCNSGetpc: isa.SGetpcB64, ir.GCNSDcacheInv: isa.SDcacheInv, ir.GCNEndpgm: isa.SEndpgm,
	ir.GCNSMemtime: isa.SMemtime, ir.LLVMReadcyclecounter: isa.SMemtime,
	ir.GCNSMemrealtime: isa.SMemrealtime, ir.LLVMReadsteadycounter: isa.SMemrealtime,
	ir.GCNBufferWbinvl1: isa.BufferWbinvl1, ir.GCNBufferWbinvl1Vol: isa.BufferWbinvl1Vol,
}

// fitsField reports whether a word can be the 16-bit immediate of such an instruction.
func fitsField(w word) bool {
	return isConst(w) && math.MinInt16 <= w.Value() && w.Value() <= math.MaxUint16
}

// The arguments of s_trap that the HSA runtime understands.
const (
	abortTrap = 2
	debugTrap = 3
)

// systemIntrinsic selects the intrinsics that speak of the dispatch, the stack and the hardware.
func (s *selector) systemIntrinsic(call *ir.Inst) ([]word, bool) {
	in := call.Intrinsic()
	if input, ok := inputIntrinsics[in]; ok {
		return s.input(input), true
	}
	switch in {
	case ir.GCNWavefrontsize:
		return []word{imm(s.f.CPU.WaveSize)}, true
	case ir.GCNGroupstaticsize:
		return []word{imm(s.f.Interface.LocalBytes)}, s.global.StartsWave()
	case ir.GCNIsShared, ir.GCNIsPrivate:
		space := ir.LocalSpace
		if in == ir.GCNIsPrivate {
			space = ir.PrivateSpace
		}
		return []word{s.compare(ir.IntEQ, s.words(call.Arg(0))[1:], []word{s.aperture(space)})}, true
	case ir.GCNAddrspacecastNonnull:
		return s.castSpace(call.Arg(0), call.Type().Space, false), true
	case ir.LLVMVaStart:
		s.startVariadic(call)
		return nil, s.variadic != nil
	case ir.LLVMStacksave:
		return []word{s.stackTop()}, call.Type().Space == ir.PrivateSpace
	case ir.LLVMStackrestore:
		s.setStackTop(s.word(call.Arg(0)))
	case ir.LLVMReturnaddress, ir.LLVMFrameaddress:
		if s.readsReturnAddress(call) {
			return s.split(s.returnAddress), true
		}
		return s.zeros(call.Type()), true // "cannot be identified", as IR allows
	case ir.LLVMReadRegister:
		return s.readRegister(call)
	case ir.LLVMTrap, ir.LLVMUbsantrap:
		s.trap(abortTrap)
	case ir.LLVMDebugtrap:
		s.trap(debugTrap)
	case ir.GCNSSendmsg, ir.GCNSSendmsghalt:
		if !fitsField(s.word(call.Arg(0))) {
			return nil, false
		}
		s.insert(machine.Copy(machine.Reg(isa.M0, 1), s.scalars(s.words(call.Arg(1)))[0]))
		s.emit(map[ir.Intrinsic]isa.Op{ir.GCNSSendmsg: isa.SSendmsg, ir.GCNSSendmsghalt: isa.SSendmsghalt}[in], s.word(call.Arg(0)))
	case ir.LLVMReadcyclecounter: // where s_memtime is gone
		return s.cycles(), true
	case ir.LLVMReadsteadycounter:
		return s.split(s.op(isa.SSendmsgRtnB64, imm(getRealTime))), true
	case ir.GCNSBarrier:
		s.barrier()
	case ir.GCNSWaitcnt:
		// Triton clears a counter's bits in a word of ones.
		s.emit(isa.SWaitcnt, imm(s.word(call.Arg(0)).Value()&math.MaxUint16))
	case ir.GCNWaveBarrier:
		s.keepOrder()
	case ir.GCNSchedBarrier:
		s.insert(mir.Content{Op: machine.SchedBarrier, Args: s.words(call.Arg(0))})
	case ir.GCNSchedGroupBarrier, ir.GCNUnreachable:
	default:
		return s.zeros(call.Type()), in.IsHint()
	}
	return nil, true
}

// The messages and hardware registers of gfx11 and gfx12 that are used here.
const (
	interrupt, getDoorbell, getRealTime = 1, 128, 131
	cyclesLow, cyclesHigh               = 29, 30
)

// abort ends the dispatch. Where the trap may be ignored, the wave does what its handler would: it
// interrupts the host with its queue's doorbell and a bit that asks for the abort, and halts.
func (s *selector) abort() {
	const doorbellBits, abortBit, haltFatally = 10, 1 << 10, 5
	s.emit(isa.STrap, imm(abortTrap))
	if !s.f.Suffers(machine.IgnoredTrap) {
		return
	}
	doorbell := s.field(s.op(isa.SSendmsgRtnB32, imm(getDoorbell)), 0, doorbellBits)
	s.insert(machine.Copy(machine.Reg(isa.M0, 1), s.or(doorbell, imm(abortBit))))
	s.emit(isa.SSendmsg, imm(interrupt))
	s.emit(isa.SSethalt, imm(haltFatally))
}

// cycles reads the shader's own counter: 20 bits on gfx11, and two registers on gfx12, between which it may carry.
func (s *selector) cycles() []word {
	read := func(id, width uint8) word { return s.op(isa.SGetregB32, imm(isa.HWReg{ID: id, Width: width}.Pack())) }
	if s.f.CPU.Generation < target.GFX12 {
		return []word{read(cyclesLow, 20), zero}
	}
	before, low, high := read(cyclesHigh, 32), read(cyclesLow, 32), read(cyclesHigh, 32)
	return []word{s.pick(s.compare(ir.IntEQ, []word{before}, []word{high}), low, zero), high}
}

// barrier waits for the other waves of the work-group. From gfx12 on, arriving and waiting are two instructions.
func (s *selector) barrier() {
	const workgroupBarrier = -1
	if s.f.Set.Has(isa.SBarrier) {
		s.emit(isa.SBarrier)
		return
	}
	s.emit(isa.SBarrierSignal, imm(workgroupBarrier))
	s.emit(isa.SBarrierWait, imm(workgroupBarrier))
}

func (s *selector) readRegister(call *ir.Inst) ([]word, bool) {
	reg, n, ok := s.namedRegisters(call.RegisterRead())
	if !ok || reg.IsSGPR() || reg.IsVector() || n != s.count(call.Type()) || call.Type() == ir.I1 {
		return nil, false
	}
	return s.split(s.in(machine.Reg(reg, n), mir.Scalar)), true
}
