package isel

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

// exportReady is the operand with which s_wait_event waits for that event.
var exportReady = map[target.Generation]int{target.GFX11: 0, target.GFX12: 2}

// bySize has the opcodes of the intrinsics that take 32 bits or twice or half as many.
var bySize = map[string]map[int]isa.Op{
	"s.quadmask":    {32: isa.SQuadmaskB32, 64: isa.SQuadmaskB64},
	"s.wqm":         {32: isa.SWqmB32, 64: isa.SWqmB64},
	"s.sendmsg.rtn": {32: isa.SSendmsgRtnB32, 64: isa.SSendmsgRtnB64},
	"bitop3":        {16: isa.VBitop3B32, 32: isa.VBitop3B32},
}

var truthTable = immediate(256, func(d *draft, n uint8) { d.mods.BitOp = n })

// waveIntrinsic selects what is left: operations on masks, and messages to the scheduler and the caches.
func (s *selector) waveIntrinsic(call *ir.Inst, name string) ([]word, bool) {
	op, isSized := bySize[name][call.Type().Bits]
	if !isSized {
		op = map[string]isa.Op{
			"s.barrier.signal.isfirst": isa.SBarrierSignalIsfirst, "s.wait.event.export.ready": isa.SWaitEvent,
			"s.prefetch.data": isa.SPrefetchData, "s.buffer.prefetch.data": isa.SBufferPrefetchData,
		}[name]
	}
	switch {
	case name == "iglp.opt": // It names a strategy of LLVM's scheduler.
		return nil, true
	case name == "dead":
		return s.zeros(call.Type()), true
	case name == "wave.shuffle":
		return s.shuffle(call), true
	case name == "wave.id" && s.f.CPU.Generation >= target.GFX12:
		const offset, width = 25, 5
		return []word{s.field(s.in(machine.Reg(isa.TTMP0+8, 1), mir.Scalar), offset, width)}, true
	case op == isa.Invalid:
		return nil, false
	case !s.f.Set.Has(op):
		return s.lacks(call), true
	}
	switch op {
	case isa.SBarrierSignalIsfirst:
		return []word{s.signalIsFirst(s.word(call.Arg(0)))}, true
	case isa.SWaitEvent:
		s.emit(op, imm(exportReady[s.f.CPU.Generation]))
	case isa.SPrefetchData:
		if pointer := call.Arg(0); !isSegment(pointer.Type().Space) && s.count(pointer.Type()) <= 2 {
			s.prefetch(op, s.widePointer(s.words(pointer)), zero, s.word(call.Arg(1)))
		}
	case isa.SBufferPrefetchData:
		s.prefetch(op, s.words(call.Arg(0)), s.word(call.Arg(1)), s.word(call.Arg(2)))
	default:
		d := s.newDraft(op)
		d.take(call, source, source, source, truthTable)
		return d.result(call), true
	}
	return nil, true
}

// prefetch asks for some lines of the scalar cache. The instruction adds a register to an immediate for their count.
func (s *selector) prefetch(op isa.Op, base []word, offset, lines word) {
	const mostLines = 31
	inRegister, inField := machine.Reg(isa.Null, 1), imm(lines.Value()&mostLines)
	if !isConst(lines) {
		inRegister, inField = s.in(lines, mir.Scalar), zero
	}
	if _, highest := s.f.Set.OffsetRange(isa.SLoadDword); offset.Value() < 0 || offset.Value() > int64(highest) {
		return // It is only a hint.
	}
	s.emit(op, s.joinIn(mir.Scalar, base...), offset, inRegister, inField)
}

// signalIsFirst signals a barrier, and returns whether this wave is the first to. The answer arrives in SCC,
// like a message; a work-group of one wave gets none.
func (s *selector) signalIsFirst(barrier word) word {
	s.emit(isa.SCmpEqU32, zero, zero)
	s.emit(isa.SBarrierSignalIsfirst, barrier)
	s.emit(isa.SWaitKmcnt, zero)
	return s.op(s.f.Set.Mask.Select, s.f.AllLanes(), s.f.NoLanes())
}
